//! The full fit of one hypothesis: its ladders and its noise together, then the average of all its models.

use std::sync::Arc;

use ridge_basis_ridge::Band;

use super::constants::{LEFT_OUT, MOST_MEMBERS, PER_OCTAVE, SIMPLE, SINGLES_BY_ROWS};
use super::draft::Draft;
use super::findings::Findings;
use super::hypothesis::Hypothesis;
use super::member::{Average, Candidate, Member, log_total};
use super::problem::Problem;
use super::race::{Marks, Runner, best_of, race, tempering};
use super::scout::Scouted;
use super::terms::ladder::Ladder;
use super::widths::{Best, Scope, Widths};
use crate::error::Error;
use crate::noise::stack::NoiseStack;
use crate::noise::varying::Varying;

/// A hypothesis, fully fitted.
pub(super) struct Settled<'a> {
    pub(super) hypothesis: Hypothesis,
    pub(super) noise: NoiseStack<'a>,
    pub(super) problem: Problem,
    pub(super) average: Average,
    /// The equations of each of its members.
    pub(super) bands: Vec<Arc<Band>>,
    /// The single width of the first look.
    pub(super) best: Best,
    pub(super) findings: Findings,
    pub(super) log_evidence: f64,
    /// What its ladders, and the noise that they let vary, gained over the first look.
    pub(super) detail: f64,
    ln_prior: f64,
}

impl<'a> Settled<'a> {
    /// It stops early once its log weight cannot reach the `bar`.
    pub(super) fn new(scouted: Scouted<'a>, has_ladders: bool, bar: f64) -> Result<Self, Error> {
        let Scouted {
            hypothesis,
            mut noise,
            mut problem,
            best,
            trend,
            draft,
            fitted,
            first_look,
            is_steady,
            is_stand_in,
            ln_prior,
            ..
        } = scouted;
        let is_steady =
            is_steady && !hypothesis.is_varying && !Varying::is_shown_by(&fitted.on(noise.working(), true));
        let (noise_sd, ground) = (fitted.noise_sd / problem.ground.frame.unit, problem.ground);
        drop(fitted);
        let ladders = if ground.has_trend && has_ladders {
            Ladder::starts(&problem, &trend, noise_sd)
        } else {
            Vec::new()
        };
        let ladders: Vec<_> =
            ladders.into_iter().map(|ladder| Draft::new(ladder, &draft.terms[1..], noise_sd)).collect();
        let single = Some(draft).filter(|_| ladders.is_empty() || !is_stand_in);
        let marks = Marks { taught: is_steady.then_some(first_look), bar: bar - ln_prior };
        let runners = race(single, ladders, &mut noise, &mut problem, marks)?;

        let singles = singles(&runners[0], &problem, best)?;
        let ladders: Vec<_> = runners
            .iter()
            .filter(|runner| !runner.is_single)
            .map(|runner| runner.round().candidate.clone())
            .collect();
        let log_evidence = ladders.iter().map(|ladder| ladder.log_weight).fold(log_total(&singles), f64::max);
        let mut findings = Findings::default();
        best_of(&runners).draft.terms.iter().for_each(|term| term.report(ground.frame.unit, &mut findings));
        findings.periods.sort_by(|a, b| b.size.total_cmp(&a.size));
        drop(runners);
        let (members, bands) = members(singles, ladders, &problem)?.into_iter().unzip();
        let average = Average { patches: Arc::clone(&problem.patches), members };
        Ok(Self {
            hypothesis,
            noise,
            problem,
            average,
            bands,
            best,
            findings,
            log_evidence,
            detail: log_evidence - first_look,
            ln_prior,
        })
    }

    pub(super) fn log_weight(&self) -> f64 {
        self.log_evidence + self.ln_prior
    }

    /// Whether it bears out the first look, in which one width stood for the trend.
    pub(super) fn is_simple(&self) -> bool {
        self.detail.abs() < SIMPLE * self.problem.slack()
    }
}

/// The models of one width: the grid about the `best`, the first runner alone if no more would be kept, or none.
fn singles(single: &Runner, problem: &Problem, best: Best) -> Result<Vec<Candidate>, Error> {
    let wanted = SINGLES_BY_ROWS / problem.patches.rows();
    if !single.is_single {
        return Ok(Vec::new());
    }
    if wanted <= 1 {
        return Ok(vec![single.round().candidate.clone()]);
    }
    let scope = Scope::Near(best, PER_OCTAVE);
    let mut widths = Widths::explore(problem, &single.draft.terms[1..], single.draft.noise_sd, scope)?;
    widths.refine(true);
    Ok(thinned(widths.candidates(single.round().others_cost), wanted))
}

/// At most `most` candidates, each with the weight of a run of neighbours: systematic resampling.
fn thinned(candidates: Vec<Candidate>, most: usize) -> Vec<Candidate> {
    if candidates.len() <= most {
        return candidates;
    }
    let (total, mut so_far) = (log_total(&candidates), 0.0);
    let draw = |candidate: Candidate| {
        let before = f64::round(so_far);
        so_far += (candidate.log_weight - total).exp() * most as f64;
        let draws = f64::round(so_far) - before;
        (draws > 0.0).then(|| Candidate { log_weight: total + (draws / most as f64).ln(), ..candidate })
    };
    candidates.into_iter().filter_map(draw).collect()
}

/// The models that share the average, each with its equations.
fn members(
    singles: Vec<Candidate>,
    mut ladders: Vec<Candidate>,
    problem: &Problem,
) -> Result<Vec<(Member, Arc<Band>)>, Error> {
    let (single, freedom) =
        (log_total(if singles.is_empty() { &ladders } else { &singles }), problem.freedom());
    let even_odds = single - (ladders.len() as f64).ln();
    for ladder in &mut ladders {
        ladder.log_weight = even_odds + (ladder.log_weight - single) / tempering(problem);
    }

    let mut candidates: Vec<_> = singles.into_iter().chain(ladders).collect();
    candidates.sort_by(|a, b| b.log_weight.total_cmp(&a.log_weight));
    let top = candidates[0].log_weight;
    candidates.iter_mut().for_each(|candidate| candidate.log_weight -= top);
    let (all, mut left) = (log_total(&candidates), 1.0);
    candidates.retain(|candidate| {
        let is_needed = left > LEFT_OUT;
        left -= (candidate.log_weight - all).exp();
        is_needed
    });
    candidates.truncate(MOST_MEMBERS);
    let kept = log_total(&candidates);
    // Each fitted precision has used up about one degree of freedom.
    let member = |Candidate { band, gains, noise_sd, log_weight, parameters }| {
        let (share, noise_sd) = ((log_weight - kept).exp(), noise_sd * (1.0 + parameters / freedom).sqrt());
        (Member { share, basis: Arc::clone(band.basis()), gains, noise_sd }, band)
    };
    kept.is_finite()
        .then(|| candidates.into_iter().map(member).collect())
        .ok_or(ridge_basis_ridge::Error::Overflow.into())
}

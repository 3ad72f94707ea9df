//! The full fit of one hypothesis: its ladders and its noise together, then the average of all its models.

use std::sync::Arc;

use rayon::prelude::*;

use super::constants::{
    LAST_ROUND, LEFT_OUT, MOST_MEMBERS, ROUNDS, ROUNDS_AFTER_GROWTH, ROUNDS_BEFORE_VARYING, STEPS_A_ROUND,
};
use super::draft::{Draft, Round, joined};
use super::findings::Findings;
use super::hypothesis::Hypothesis;
use super::member::{Average, Candidate, Member, log_total};
use super::problem::Problem;
use super::scout::Scouted;
use super::terms::ladder::Ladder;
use super::terms::term::Revision;
use super::widths::Widths;
use crate::error::Error;
use crate::noise::stack::NoiseStack;

/// A hypothesis, fully fitted.
pub(super) struct Settled<'a> {
    pub(super) hypothesis: Hypothesis,
    pub(super) noise: NoiseStack<'a>,
    pub(super) problem: Problem,
    pub(super) average: Average,
    pub(super) findings: Findings,
    pub(super) log_evidence: f64,
    /// What its ladders, and the noise that they let vary, gained over the first look.
    pub(super) detail: f64,
    ln_prior: f64,
}

/// A draft, and how far it has come.
struct Runner {
    draft: Draft,
    round: Option<Round>,
    /// The round after which it stops, unless it grows or the noise changes.
    last: usize,
}

impl Runner {
    fn round(&self) -> &Round {
        self.round.as_ref().expect("every draft runs the first round")
    }

    fn run(&mut self, problem: &Problem, count: usize) -> Result<(), Error> {
        if count > self.last {
            return Ok(());
        }
        let round = self.draft.advance(problem, STEPS_A_ROUND, count < self.last)?;
        self.last = match round.revision {
            Revision::Grown => self.last.max(count + ROUNDS_AFTER_GROWTH).min(LAST_ROUND),
            _ if round.is_settled => count,
            _ => self.last,
        };
        self.round = Some(round);
        Ok(())
    }
}

impl<'a> Settled<'a> {
    pub(super) fn new(scouted: Scouted<'a>, has_ladders: bool) -> Result<Self, Error> {
        let Scouted { hypothesis, mut noise, mut problem, trend, others, round, ln_prior, .. } = scouted;
        let (noise_sd, ground) = (round.candidate.noise_sd, problem.ground);
        let ladders = if ground.has_trend && has_ladders {
            Ladder::starts(&problem, &trend, noise_sd)
        } else {
            Vec::new()
        };
        let ladders = ladders.into_iter().map(|ladder| Draft::new(ladder, &others, noise_sd));
        let drafts = [Draft::new(trend.clone(), &others, noise_sd)].into_iter().chain(ladders);
        let mut runners: Vec<_> = drafts.map(|draft| Runner { draft, round: None, last: ROUNDS }).collect();

        // The best draft's residuals teach the noise, and that noise serves them all.
        let (mut count, mut noise_rounds) = (0, 0);
        while runners.iter().any(|runner| count < runner.last) {
            count += 1;
            runners.par_iter_mut().with_max_len(1).try_for_each(|runner| runner.run(&problem, count))?;
            let best = best_of(&runners);
            let is_settled = best.round().revision != Revision::Grown || count >= ROUNDS_BEFORE_VARYING;
            if !is_settled || count == LAST_ROUND || noise_rounds == ROUNDS + 1 {
                continue;
            }
            noise_rounds += 1;
            if noise.update(&best.round().at_rows(noise.working().x), true) {
                problem = Problem::new(&noise, ground, &joined(&best.draft.terms[1..])?);
                for runner in &mut runners {
                    runner.draft.unbuild();
                    runner.last = runner.last.max(count + 1);
                }
            } else if best.last <= count {
                noise_rounds = ROUNDS + 1;
            }
        }

        let single = &runners[0];
        let mut widths =
            Widths::explore(&problem, &single.draft.terms[1..], single.draft.noise_sd, Some(&trend))?;
        widths.refine(true);
        let singles = widths.candidates(single.round().others_cost);
        let ladders: Vec<_> = runners[1..].iter().map(|runner| runner.round().candidate.clone()).collect();
        let log_evidence = ladders.iter().map(|ladder| ladder.log_weight).fold(log_total(&singles), f64::max);
        let mut findings = Findings::default();
        best_of(&runners).draft.terms.iter().for_each(|term| term.report(ground.frame.unit, &mut findings));
        findings.periods.sort_by(|a, b| b.size.total_cmp(&a.size));
        let average = Average {
            patches: Arc::clone(&problem.patches),
            members: members(singles, ladders, problem.freedom())?,
        };
        Ok(Self {
            hypothesis,
            noise,
            problem,
            average,
            findings,
            log_evidence,
            detail: log_evidence - round.candidate.log_weight,
            ln_prior,
        })
    }

    pub(super) fn log_weight(&self) -> f64 {
        self.log_evidence + self.ln_prior
    }
}

fn best_of(runners: &[Runner]) -> &Runner {
    let log_weight = |runner: &&Runner| runner.round().candidate.log_weight;
    runners.iter().max_by(|a, b| log_weight(a).total_cmp(&log_weight(b))).expect("there is always one width")
}

/// The models that share the average.
fn members(singles: Vec<Candidate>, mut ladders: Vec<Candidate>, freedom: f64) -> Result<Vec<Member>, Error> {
    // A ladder's evidence is approximate, and no model is the truth. So its odds are tempered by √N,
    // the size of the sampling error in a difference of log evidences.
    let single = log_total(&singles);
    let even_odds = single - (ladders.len() as f64).ln();
    ladders
        .iter_mut()
        .for_each(|ladder| ladder.log_weight = even_odds + (ladder.log_weight - single) / freedom.sqrt());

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
    let member = |Candidate { basis, gains, noise_sd, log_weight, parameters }| Member {
        share: (log_weight - kept).exp(),
        basis,
        gains,
        noise_sd: noise_sd * (1.0 + parameters / freedom).sqrt(),
    };
    kept.is_finite()
        .then(|| candidates.into_iter().map(member).collect())
        .ok_or(ridge_basis_ridge::Error::Overflow.into())
}

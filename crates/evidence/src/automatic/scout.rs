//! A first look at a hypothesis, with one width standing in for the whole trend.

use ridge_basis_basis::{Joined, Span};
use ridge_basis_ridge::Correlation;

use super::constants::{CALM, SCOUT_ROUNDS, SCOUTED, STEPS_A_ROUND};
use super::draft::{Draft, Round, Terms, joined};
use super::findings::Findings;
use super::hypothesis::{Hypothesis, Level, Setting};
use super::problem::Problem;
use super::terms::one_width::OneWidth;
use super::terms::term::Revision;
use super::widths::Widths;
use crate::error::Error;
use crate::noise::stack::{CurveAtRows, NoiseStack};

/// A hypothesis, roughly fitted.
pub(super) struct Scouted<'a> {
    pub(super) hypothesis: Hypothesis,
    pub(super) noise: NoiseStack<'a>,
    /// The rows under that noise.
    pub(super) problem: Problem,
    pub(super) trend: OneWidth,
    /// The other terms.
    pub(super) others: Terms,
    pub(super) round: Round,
    pub(super) fitted: CurveAtRows,
    /// Whether the noise has seen that curve, and stayed as it was.
    pub(super) is_steady: bool,
    /// Its log prior probability, with that of its constant.
    pub(super) ln_prior: f64,
}

impl<'a> Scouted<'a> {
    /// Fits the widths, the other terms and the noise in turn. A correlation begins at `start`. It
    /// gives up once its log weight cannot reach the `bar`.
    pub(super) fn new(
        setting: &'a Setting<'a>,
        hypothesis: Hypothesis,
        start: Option<Correlation>,
        bar: f64,
    ) -> Result<Self, Error> {
        let mut noise = setting.noise(&hypothesis, start);
        let ground = setting.ground(&hypothesis, &noise);
        let mut others = setting.terms(&hypothesis, ground, &noise);
        let mut problem = Problem::new(&noise, ground, &joined(&others)?);
        let (mut noise_sd, mut near) = (problem.noise_sd(3.0 * problem.jitter, 5.0), None);
        let (mut count, mut last_weight, mut last_gain) = (0, f64::NEG_INFINITY, f64::INFINITY);
        let has_cycles = !hypothesis.periods.is_empty();
        loop {
            count += 1;
            let mut widths = Widths::explore(&problem, &others, noise_sd, near.as_ref())?;
            widths.refine(false);
            let (trend, best_sd) = widths.best();
            let mut draft = Draft::new(trend.clone(), &others, best_sd);
            let round = draft.advance(&problem, if has_cycles { STEPS_A_ROUND } else { 2 }, has_cycles)?;
            (others, noise_sd) = (draft.terms.split_off(1), draft.noise_sd);
            let fitted = round.at_rows(noise.working().x);
            let gain =
                round.candidate.log_weight - std::mem::replace(&mut last_weight, round.candidate.log_weight);
            // Right after a large change, a small one may be chance.
            let is_calm = gain.abs() < SCOUTED * problem.slack() && last_gain.abs() < CALM * problem.slack();
            last_gain = gain;
            let ln_prior = setting.ln_prior(&hypothesis) - spread(&hypothesis, &noise, &fitted).ln();
            let is_beaten = last_weight + ln_prior + problem.still_to_gain(gain) < bar;
            let is_last = count == SCOUT_ROUNDS || is_calm || is_beaten;
            let has_moved = !is_last && noise.update(&fitted, false);
            if is_last || (!has_moved && round.revision != Revision::Grown) {
                let is_steady = !is_last;
                let mut scouted =
                    Self { hypothesis, noise, problem, trend, others, round, fitted, is_steady, ln_prior };
                scouted.hypothesis.periods =
                    scouted.findings().periods.iter().map(|cycle| cycle.period).collect();
                return Ok(scouted);
            }
            if has_moved {
                // Were the trend's detail condensed away, a correlation would take it on and never give it back.
                let kept = hypothesis.is_correlated.then(|| trend.rungs.basis());
                let needed = Joined::new(kept.into_iter().chain([joined(&others)?.into()]));
                problem = Problem::new(&noise, ground, &needed);
            }
            // The first fit had no good idea of the cycles or the correlation, and a width may have stood in for them.
            let starts_afresh = count == 1 && (has_cycles || hypothesis.is_correlated);
            near = (!starts_afresh).then_some(trend);
        }
    }

    pub(super) fn log_weight(&self) -> f64 {
        self.round.candidate.log_weight + self.ln_prior
    }

    fn findings(&self) -> Findings {
        let mut findings = Findings::default();
        self.others.iter().for_each(|term| term.report(1.0, &mut findings));
        findings
    }
}

impl Round {
    /// Its curve at the rows.
    pub(super) fn at_rows(&self, x: &[f64]) -> CurveAtRows {
        CurveAtRows::along(&self.curve, x, self.curve.components[0].noise_sd, self.gamma)
    }
}

/// How widely the constant of the curve might have lain. A flat prior has the units of its own scale of y,
/// so two scales compare only if each is spread over what the data show on it.
fn spread(hypothesis: &Hypothesis, noise: &NoiseStack, fitted: &CurveAtRows) -> f64 {
    let curve = Span::of(
        noise.working().kept().step_by(fitted.curve.len().div_ceil(4096)).map(|row| fitted.curve[row]),
    );
    let spread = curve.length() + 4.0 * fitted.noise_sd;
    // Zeros send the logarithm of counts far down, where it makes no difference.
    if hypothesis.level == Level::Counts { spread.min(10.0) } else { spread }
}

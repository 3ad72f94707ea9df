//! A first look at a hypothesis, with one width standing in for the whole trend.

use std::sync::Arc;

use ridge_basis_basis::{Basis, Joined, Span};
use ridge_basis_ridge::{Correlation, Rows, Weight};

use super::constants::{CALM, HALF_OCTAVE, MANY_REPEATS, SCOUT_ROUNDS, SCOUTED, STEPS_A_ROUND, STIFF};
use super::draft::{Draft, joined};
use super::findings::Findings;
use super::hypothesis::{Hypothesis, Level, Setting};
use super::problem::Problem;
use super::terms::one_width::OneWidth;
use super::terms::term::Revision;
use super::widths::{Best, Scope, Widths};
use crate::error::Error;
use crate::noise::stack::{CurveAtRows, NoiseStack};

/// A hypothesis, roughly fitted.
pub(super) struct Scouted<'a> {
    pub(super) hypothesis: Hypothesis,
    pub(super) noise: NoiseStack<'a>,
    /// The rows under that noise.
    pub(super) problem: Problem,
    pub(super) best: Best,
    pub(super) trend: OneWidth,
    /// That trend, then the other terms.
    pub(super) draft: Draft,
    /// The functions of its curve, and their weights.
    basis: Arc<Joined>,
    weights: Vec<Weight>,
    /// Its log evidence.
    pub(super) first_look: f64,
    pub(super) fitted: CurveAtRows,
    /// Whether the noise has seen that curve, and stayed as it was.
    pub(super) is_steady: bool,
    /// Whether it started from a held width, which only stands in for the ladders that a stretch has called for.
    pub(super) is_stand_in: bool,
    /// Its log prior probability, with that of its constant.
    pub(super) ln_prior: f64,
}

/// Where a first look begins.
#[derive(Clone, Copy)]
pub(super) struct Start {
    /// If the hypothesis has one.
    pub(super) correlation: Option<Correlation>,
    pub(super) widths: Scope,
}

impl Start {
    /// Any width, and neighbours that correlate by a half: a start from which a correlation can grow or fade.
    pub(super) fn afresh(setting: &Setting, hypothesis: &Hypothesis) -> Self {
        let x = setting.x(hypothesis);
        let length = 2.0 * (x[x.len() - 1] - x[0]) / setting.sampling.places as f64;
        Self { correlation: Some(Correlation { length, share: 0.9 }), widths: Scope::All }
    }
}

impl<'a> Scouted<'a> {
    /// Fits the widths, the other terms and the noise in turn. It gives up once its log weight cannot reach the `bar`.
    pub(super) fn new(
        setting: &'a Setting<'a>,
        hypothesis: Hypothesis,
        start: Start,
        bar: f64,
    ) -> Result<Self, Error> {
        let mut noise = setting.noise(&hypothesis, start.correlation);
        let ground = setting.ground(&hypothesis, &noise);
        let mut others = setting.terms(&hypothesis, ground, &noise);
        let mut problem = Problem::new(&noise, ground, &joined(&others)?);
        let (mut noise_sd, mut scope) = (problem.noise_sd(3.0 * problem.jitter, 5.0), start.widths);
        let (mut count, mut last_weight, mut last_gain) = (0, f64::NEG_INFINITY, f64::INFINITY);
        // A trend that can follow a new cycle would take its drift, and keep it.
        if let (Scope::All, Some(&period)) = (scope, hypothesis.periods.last())
            && (problem.narrowest..ground.span.length() / MANY_REPEATS).contains(&period)
            && !hypothesis.is_correlated
        {
            scope = Scope::Above(period);
        }
        // What a stand-in leaves can teach the noise nothing, but a link has to find its level.
        let is_stand_in = matches!(start.widths, Scope::Held(_));
        let is_reweighted = matches!(hypothesis.level, Level::Counts | Level::Growth);
        let rounds =
            if is_stand_in && !is_reweighted && hypothesis.periods.is_empty() { 1 } else { SCOUT_ROUNDS };
        let has_cycles = !hypothesis.periods.is_empty();
        loop {
            count += 1;
            let mut widths = Widths::explore(&problem, &others, noise_sd, scope)?;
            widths.refine(false);
            let (best, trend, mut draft) = widths.best(&others);
            let round = draft.advance(
                &problem,
                if has_cycles {
                    STEPS_A_ROUND
                } else if is_stand_in {
                    1
                } else {
                    2
                },
                true,
            )?;
            let fitted = round.at_rows(&noise, &problem)?;
            let gain =
                round.candidate.log_weight - std::mem::replace(&mut last_weight, round.candidate.log_weight);
            // Right after a large change, a small one may be chance.
            let is_calm = gain.abs() < SCOUTED * problem.slack() && last_gain.abs() < CALM * problem.slack();
            last_gain = gain;
            let ln_prior = setting.ln_prior(&hypothesis) - spread(&hypothesis, &noise, &fitted).ln();
            let is_beaten = last_weight + ln_prior + problem.still_to_gain(gain) < bar;
            let is_last = count == rounds || is_calm || is_beaten;
            let has_moved = !is_last && noise.update(&fitted, false);
            if is_last || (!has_moved && round.revision != Revision::Grown) {
                let mut findings = Findings::default();
                draft.terms.iter().for_each(|term| term.report(1.0, &mut findings));
                let periods = findings.periods.iter().map(|cycle| cycle.period).collect();
                return Ok(Self {
                    hypothesis: Hypothesis { periods, ..hypothesis },
                    noise,
                    problem,
                    best,
                    trend,
                    draft,
                    basis: Arc::clone(round.candidate.band.basis()),
                    weights: round.solution.weights,
                    first_look: last_weight,
                    fitted,
                    is_steady: !is_last,
                    is_stand_in,
                    ln_prior,
                });
            }
            (others, noise_sd) = (draft.terms.split_off(1), draft.noise_sd);
            if has_moved {
                // Were the trend's detail condensed away, a correlation would take it on and never give it back.
                let kept = hypothesis.is_correlated.then(|| trend.rungs.basis());
                let needed = Joined::new(kept.into_iter().chain([joined(&others)?.into()]));
                problem = Problem::new(&noise, ground, &needed);
            }
            // The first fit had no good idea of the cycles or the correlation, and a width may have stood in for them.
            let starts_afresh = matches!(scope, Scope::Above(_))
                || (count == 1 && trend.rungs.count() > STIFF && (has_cycles || hypothesis.is_correlated));
            let is_mild = gain.abs() < CALM * problem.slack();
            // A width that has stayed while the noise changed little will stay.
            scope = match scope {
                _ if starts_afresh => Scope::All,
                Scope::Near(last, _) | Scope::Held(last)
                    if last.width == best.width && is_mild && !hypothesis.is_correlated =>
                {
                    Scope::Held(best)
                }
                _ => Scope::Near(best, HALF_OCTAVE),
            };
        }
    }

    pub(super) fn log_weight(&self) -> f64 {
        self.first_look + self.ln_prior
    }

    /// The targets of some rows, less its cycles.
    pub(super) fn less_cycles(&self, Rows { x, t, .. }: Rows) -> Vec<f64> {
        let (mut rest, mut column) = (t.to_vec(), vec![0.0; t.len()]);
        for (function, weight) in
            self.weights.iter().enumerate().filter(|(function, _)| self.basis.is_cyclic(*function))
        {
            let (Span { low, high }, weight) =
                (self.basis.support(function), weight.mean * self.problem.ground.frame.unit);
            let rows = x.partition_point(|&x| x < low)..x.partition_point(|&x| x <= high);
            self.basis.column(function, &x[rows.clone()], &mut column[rows.clone()]);
            rest[rows.clone()]
                .iter_mut()
                .zip(&column[rows])
                .for_each(|(rest, value)| *rest -= weight * value);
        }
        rest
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

//! A cycle of any shape: harmonics of constant size, and wide Gaussians on each that let it drift.

use std::f64::consts::TAU;

use ridge_basis_basis::{Basis, Cycle, Family, Joined, Rung, Span};
use ridge_basis_ridge::Weight;

use super::term::{Cost, Revision, Term, Variance};
use crate::automatic::carriers::Carriers;
use crate::automatic::constants::{
    AGAINST_CYCLE, DRIFTING_HARMONICS, FIRST_HARMONICS, MOST_HARMONICS, OVERLAP, SCORE_VARIANCE,
};
use crate::automatic::findings::{Findings, Period};
use crate::automatic::problem::Ground;
use crate::automatic::residuals::Residuals;
use crate::automatic::sampling::Sampling;
use crate::error::Error;

/// See [`Variance`]. A harmonic or a drift that the data do not show keeps a tenth of its variance.
const FLOOR: f64 = 0.1;
/// A harmonic that is determined this well, among the highest, calls for more.
const WANTED: f64 = 0.8;
/// Drifts are this many times apart in width, from half the range down to a little over one period.
const DRIFT_RATIO: f64 = 3.0;
const NARROWEST_DRIFT: f64 = 1.2;
/// How many standard errors the mean score of a drift's functions must exceed 1 by, among so many speeds.
const DRIFT_SIGNAL: f64 = 1.5;
const USUAL_SPEEDS: f64 = 3.0;
/// A slower drift is taken first if its signal is this share of the clearest.
const NEARLY_AS_CLEAR: f64 = 0.5;
/// A step in the period of this score, which is five standard errors, shows that the residuals are mostly its own.
const CLEAR_ERROR: f64 = 25.0;
/// A drift is tried with its Gaussian taken as level over this part of its width.
const CELLS_A_WIDTH: f64 = 4.0;
/// A period within this many standard deviations of a whole number of rows is taken to be that.
const WHOLE: f64 = 3.0;

#[derive(Debug, Clone)]
pub(in crate::automatic) struct CycleTerm {
    period: f64,
    /// The standard deviation of the period; `None` if it was given.
    doubt: Option<f64>,
    span: Span,
    sampling: Sampling,
    harmonics: Vec<Variance>,
    /// The cosine's and the sine's weight of each, as last fitted.
    weights: Vec<f64>,
    drifts: Vec<Drift>,
}

#[derive(Debug, Clone)]
struct Drift {
    /// From 1.
    harmonic: usize,
    rung: Rung,
    variance: Variance,
}

impl CycleTerm {
    pub(in crate::automatic) fn new(
        period: f64,
        is_given: bool,
        Ground { span, size, .. }: Ground,
        sampling: Sampling,
    ) -> Self {
        let doubt = (!is_given).then(|| 0.1 * period * period / span.length());
        let mut term = Self {
            period,
            doubt,
            span,
            sampling,
            harmonics: Vec::new(),
            weights: Vec::new(),
            drifts: Vec::new(),
        };
        let first = |harmonic: usize| Variance::new(0.1 * (size / harmonic as f64).powi(2), FLOOR);
        term.harmonics = (1..=term.most_harmonics().min(FIRST_HARMONICS)).map(first).collect();
        term
    }

    fn most_harmonics(&self) -> usize {
        ((self.period / self.sampling.shortest_period + 0.05) as usize)
            .min(self.sampling.places / 3)
            .clamp(1, MOST_HARMONICS)
    }

    fn constant(&self) -> Result<Cycle, Error> {
        Ok(Cycle::new(self.period, self.harmonics.len())?.about(self.span.at(0.5)))
    }

    /// A step of Gauss and Newton in the frequency. Says whether the period has moved, and the score of the step.
    fn refine_period(&mut self, fit: &Residuals) -> Option<(bool, f64)> {
        let (cycle, middle, length) = (self.constant().ok()?, self.span.at(0.5), self.span.length());
        // How the curve moves if one more cycle goes into the range.
        let x = fit.problem.patches.nodes();
        let (mut slope, mut wave) = (vec![0.0; x.len()], vec![0.0; x.len()]);
        for (function, weight) in self.weights.iter().enumerate() {
            let share = (function / 2 + 1) as f64 * TAU * weight * if function % 2 == 0 { -1.0 } else { 1.0 };
            cycle.column(function ^ 1, x, &mut wave);
            slope.iter_mut().zip(&wave).for_each(|(out, wave)| *out += share * wave);
        }
        slope.iter_mut().zip(x).for_each(|(out, x)| *out *= (x - middle) / length);
        let trial = fit.try_out(slope)?;
        let repeats = length / self.period + trial.weight.clamp(-0.25, 0.25);
        let sd = (trial.variance + self.drift_of_repeats()).sqrt().min(repeats / 4.0);
        let (mut period, doubt) = (length / repeats, sd * length / (repeats * repeats));
        // Data are often taken so many times a day or a year.
        if let Some(step) = self.sampling.step.filter(|step| WHOLE * doubt < step / 2.0) {
            let whole = (period / step).round() * step;
            period = if (period - whole).abs() < WHOLE * doubt { whole } else { period };
        }
        let has_moved = (period - self.period).abs() > 0.05 * doubt;
        (self.period, self.doubt) = (if has_moved { period } else { self.period }, Some(doubt));
        Some((has_moved, trial.score()))
    }

    /// The variance that the drift of the phase adds to the number of cycles in the range.
    fn drift_of_repeats(&self) -> f64 {
        let power = |harmonic: usize| {
            self.weights.iter().skip(2 * (harmonic - 1)).take(2).map(|weight| weight * weight).sum::<f64>()
        };
        let strongest =
            (1..=self.harmonics.len()).max_by(|&a, &b| power(a).total_cmp(&power(b))).unwrap_or(1);
        let of_drift = |drift: &Drift| {
            // The slope of a line through as many independent phases as the range holds.
            let phases = (self.span.length() / (2.5 * drift.rung.width())).max(6.0);
            let wander = drift.variance.value * drift.rung.gain();
            wander / (power(strongest) + wander) * 12.0 / phases
        };
        self.drifts.iter().filter(|drift| drift.harmonic == strongest).map(of_drift).sum::<f64>()
            / (TAU * strongest as f64).powi(2)
    }

    /// Doubles the harmonics if the highest are wanted, and the patches can hold more.
    fn add_harmonics(&mut self, fit: &Residuals) -> Option<Revision> {
        let count = self.harmonics.len();
        let most = self
            .most_harmonics()
            .min((1.4 * self.period / fit.problem.longest_patch()) as usize)
            .min(2 * count);
        let highest = self.harmonics[count - (count / 4).max(2).min(count)..]
            .iter()
            .filter(|variance| variance.determined > WANTED);
        let variance = highest.map(|variance| variance.value).reduce(f64::min).filter(|_| most > count)?;
        self.harmonics.resize(most, Variance::new(variance / 2.0, FLOOR));
        Some(Revision::Grown)
    }

    /// Lets each harmonic drift at the new speed that the residuals most ask for. The first always may.
    fn add_drifts(&mut self, fit: &Residuals) -> Option<Revision> {
        let before = self.drifts.len();
        let widths = std::iter::successors(Some(self.span.length() / 2.0), |width| Some(width / DRIFT_RATIO));
        let widths: Vec<_> = widths.take_while(|&width| width >= NARROWEST_DRIFT * self.period).collect();
        // The more speeds there are, the more chances noise has.
        let needed = DRIFT_SIGNAL * (widths.len() as f64 / USUAL_SPEEDS).max(1.0);
        for mut rated in self.rate_drifts(fit, &widths)? {
            let slowest = rated.last().filter(|_| self.drifts.is_empty()).cloned();
            rated.retain(|(signal, _)| *signal > needed);
            // A faster drift can still be added later, but it would hide a slower one for good.
            let clearest = rated.iter().map(|(signal, _)| *signal).fold(0.0, f64::max);
            let best =
                rated.into_iter().rfind(|(signal, _)| *signal >= NEARLY_AS_CLEAR * clearest).or(slowest);
            self.drifts.extend(best.map(|(_, drift)| drift));
        }
        (self.drifts.len() > before).then_some(Revision::Grown)
    }

    /// For each harmonic, the drifts that it does not have, fastest first, each with the number of standard errors
    /// by which the residuals ask for it. `widths` descend.
    fn rate_drifts(&self, fit: &Residuals, widths: &[f64]) -> Option<Vec<Vec<(f64, Drift)>>> {
        let mut carriers = Carriers::new(fit, &self.constant().ok()?, widths.last()? / CELLS_A_WIDTH);
        let mut rated = vec![Vec::new(); self.harmonics.len().min(DRIFTING_HARMONICS)];
        for &width in widths.iter().rev() {
            carriers.coarsen(width / CELLS_A_WIDTH);
            let grid = fit.problem.grid(width, OVERLAP);
            let envelopes = grid.with_places(fit.problem.places(&grid));
            let inside = envelopes
                .places()
                .iter()
                .map(|&place| grid.bump(place))
                .filter(|bump| self.span.contains(bump.centre));
            // For each harmonic: how many trials there are, and the sums of their scores and their precisions.
            let mut sums = [[0.0; 3]; DRIFTING_HARMONICS];
            for (wave, trial) in inside.flat_map(|bump| carriers.try_out(bump).into_iter().enumerate()) {
                let own = trial.map_or([0.0; 3], |trial| [1.0, trial.score(), trial.variance.recip()]);
                sums[wave / 2].iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
            }
            for ((rated, harmonic), [count, scores, precisions]) in rated.iter_mut().zip(1..).zip(sums) {
                let is_known = |drift: &Drift| drift.harmonic == harmonic && drift.rung.width() == width;
                if count > 0.0 && !self.drifts.iter().any(is_known) {
                    let (excess, rung) =
                        (scores / count - 1.0, envelopes.clone().carrying(harmonic as f64 / self.period));
                    let variance = Variance::new(excess.max(FLOOR) * count / precisions, FLOOR);
                    rated
                        .push((excess / (SCORE_VARIANCE / count).sqrt(), Drift { harmonic, rung, variance }));
                }
            }
        }
        Some(rated)
    }
}

impl Term for CycleTerm {
    fn basis(&self) -> Result<Family, Error> {
        let drifts = self
            .drifts
            .iter()
            .map(|drift| drift.rung.clone().carrying(drift.harmonic as f64 / self.period).into());
        Ok(Joined::new([self.constant()?.into()].into_iter().chain(drifts)).into())
    }

    fn prior_sds(&self, _: f64) -> Vec<f64> {
        let constant = self.harmonics.iter().flat_map(|variance| [variance.value.sqrt(); 2]);
        constant
            .chain(self.drifts.iter().flat_map(|drift| vec![drift.variance.value.sqrt(); drift.rung.count()]))
            .collect()
    }

    fn reestimate(&mut self, weights: &[Weight]) -> Cost {
        let (constant, mut rest) = weights.split_at(2 * self.harmonics.len());
        self.weights = constant.iter().map(|weight| weight.mean).collect();
        // The prior on the period is even in its logarithm, over all that the rows could show.
        let ln_range = (self.span.length() / self.sampling.shortest_period).ln().max(1.0);
        let picking = |doubt: f64| {
            AGAINST_CYCLE + (ln_range * self.period / (TAU.sqrt() * doubt)).ln().clamp(0.0, 30.0)
        };
        let mut cost = Cost { log_evidence: self.doubt.map_or(0.0, picking), parameters: 0.0 };
        for (variance, pair) in self.harmonics.iter_mut().zip(constant.chunks(2)) {
            cost += variance.reestimate(pair);
        }
        for drift in &mut self.drifts {
            cost += drift
                .variance
                .reestimate(rest.split_off(..drift.rung.count()).expect("a weight for each function"));
        }
        cost
    }

    fn revise<'a>(&mut self, fit: &dyn Fn() -> &'a Residuals<'a>) -> Revision {
        let fit = fit();
        let before = self.period;
        let (has_moved, score) = self.doubt.and_then(|_| self.refine_period(fit)).unwrap_or_default();
        let moved = has_moved.then_some(Revision::Changed);
        // An error in the period would pass for drift.
        let is_steady = (self.span.length() / self.period - self.span.length() / before).abs() < 0.03
            && (!has_moved || score < CLEAR_ERROR);
        let drifted =
            if is_steady || !self.drifts.is_empty() { self.add_drifts(fit) } else { Some(Revision::Grown) };
        [moved, drifted, self.add_harmonics(fit)].into_iter().flatten().max().unwrap_or(Revision::Unchanged)
    }

    fn report(&self, unit: f64, findings: &mut Findings) {
        let wave = |function: usize, turn: f64| {
            (TAU * ((function / 2 + 1) as f64 * turn - 0.25 * (function % 2) as f64)).cos()
        };
        let shape = |turn: f64| {
            self.weights
                .iter()
                .enumerate()
                .map(|(function, weight)| weight * wave(function, turn))
                .sum::<f64>()
        };
        let steady =
            Span::of(Span::from(0.0..=1.0).grid(16 * self.harmonics.len() + 1).into_iter().map(shape))
                .length();
        // A sine of this variance rises by √8 standard deviations.
        let drifting =
            8.0 * self.drifts.iter().map(|drift| drift.variance.value * drift.rung.gain()).sum::<f64>();
        findings.periods.push(Period {
            period: self.period,
            sd: self.doubt.unwrap_or(0.0),
            size: unit * (steady * steady + drifting).sqrt(),
        });
    }

    fn boxed(&self) -> Box<dyn Term> {
        Box::new(self.clone())
    }
}

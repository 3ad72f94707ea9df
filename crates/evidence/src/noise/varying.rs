//! Noise whose size changes along x: its log precision follows a random walk over bins of the rows.

use std::ops::Range;

use ridge_basis_ridge::Filter;
use ridge_basis_ridge::parallel::{self, ROWS_A_TASK};

use super::model::NoiseModel;
use super::part::{NoisePart, RowFit, Working};
use super::profile::{Knot, NoiseProfile};
use crate::tune::walk::{Tally, Walk};

const MOST_BINS: usize = 256;
/// The variance of a step of the walk, at most. With longer steps the noise takes over the misfit at a
/// peak, and then keeps it.
const LOOSEST: f64 = 0.2;
/// The most that the noise may differ along x, as a ratio of standard deviations. A run of equal
/// readings would otherwise take its noise to zero.
const RANGE: f64 = 1e3;
/// The log of the prior odds against varying, where it was not asked for.
const LN_ODDS: f64 = 3.0;
/// A change in a log precision that no band would show.
const SETTLED: f64 = 0.02;

/// See [`Noise::Varying`](crate::Noise::Varying).
#[derive(Debug, Clone)]
pub(crate) struct Varying {
    is_asked: bool,
    is_active: bool,
    /// Runs of rows that part no equal x.
    bins: Vec<Range<usize>>,
    /// How many rows a bin is meant to hold.
    usual_rows: usize,
    /// ln β in each bin, about a mean of zero.
    logs: Vec<f64>,
    step_variance: f64,
    walk: Walk,
}

impl Varying {
    /// Constant at first, on rows at `x`. Unless it `is_asked` for, it varies only if the evidence says so.
    pub(crate) fn new(x: &[f64], is_asked: bool) -> Self {
        let (usual_rows, mut bins, mut start) = (x.len().div_ceil(MOST_BINS), Vec::new(), 0);
        while start < x.len() {
            let last = x[(start + usual_rows).min(x.len()) - 1];
            let end = x.partition_point(|&x| x <= last);
            bins.push(start..end);
            start = end;
        }
        let (logs, step_variance) = (vec![0.0; bins.len()], 4.0 * usual_rows as f64 / x.len() as f64);
        Self { is_asked, is_active: false, bins, usual_rows, logs, step_variance, walk: Walk::default() }
    }

    /// What the residuals say of each bin, as if its weight had been 1.
    fn tallies(&self, fit: &RowFit) -> Vec<Tally> {
        let of_bins = |bins: Range<usize>| {
            let (mut filter, mut state) = (fit.working.correlation.map(Filter::new), 0.0);
            let of_bin = |bin: usize| {
                let mut tally = Tally::default();
                for row in self.bins[bin].clone().filter(|&row| fit.working.root_weight(row) > 0.0) {
                    let residual = fit.residual(row);
                    let surprise = filter.as_mut().map_or(residual, |filter| {
                        filter.advance(fit.working.x[row]).whiten(residual, &mut state)
                    });
                    tally += Tally { freedom: 1.0 - fit.leverage(row), energy: surprise * surprise };
                }
                let weight = if self.is_active { self.logs[bin].exp() } else { 1.0 };
                Tally { energy: tally.energy / weight, ..tally }
            };
            bins.map(of_bin).collect()
        };
        parallel::gather(0..self.bins.len(), ROWS_A_TASK / self.usual_rows, of_bins)
    }

    fn reestimate(&mut self, tallies: &[Tally], most: f64) {
        let distance = |bin: usize| {
            (self.bins[bin].len() + self.bins[bin + 1].len()) as f64 / (2 * self.usual_rows) as f64
        };
        for _ in 0..8 {
            self.walk = Walk::step(&mut self.logs, tallies, |bin| self.step_variance * distance(bin));
            let rescaled = self.step_variance / self.walk.roughness.precision();
            self.step_variance = rescaled.clamp(1e-4 / tallies.len() as f64, LOOSEST);
        }
        let noisiest = self.logs.iter().copied().fold(f64::INFINITY, f64::min);
        self.logs.iter_mut().for_each(|log| *log = log.min(most).min(noisiest + 2.0 * RANGE.ln()));
    }

    /// By how much the log evidence of these tallies exceeds what one constant precision gives.
    fn gain(&self, tallies: &[Tally], most: f64) -> f64 {
        let total: Tally = tallies.iter().copied().sum();
        let log_density = |tally: &Tally, log: f64| (tally.freedom * log - tally.energy * log.exp()) / 2.0;
        let varying: f64 = tallies.iter().zip(&self.logs).map(|(tally, &log)| log_density(tally, log)).sum();
        varying - self.walk.cost - log_density(&total, total.precision().ln().min(most))
    }

    /// Whether these residuals would make it vary unasked.
    pub(crate) fn is_shown_by(fit: &RowFit) -> bool {
        let mut trial = Self::new(fit.working.x, false);
        trial.update(fit.working, fit);
        trial.is_active
    }
}

impl NoisePart for Varying {
    fn apply(&self, working: &mut Working) {
        if self.is_active {
            let root_weights = working.root_weights_mut();
            for (bin, log) in self.bins.iter().zip(&self.logs) {
                let root = (log / 2.0).exp();
                root_weights[bin.clone()].iter_mut().for_each(|weight| *weight *= root);
            }
        }
    }

    fn update(&mut self, before: &Working, fit: &RowFit) -> bool {
        // Structure goes to the curve first.
        if !fit.is_settled || self.bins.len() < 2 {
            return false;
        }
        let (tallies, most) = (self.tallies(fit), 2.0 * (fit.noise_sd / before.least_sd).ln());
        let (old_logs, was_active) = (self.logs.clone(), self.is_active);
        self.reestimate(&tallies, most);
        self.is_active = self.is_asked || self.gain(&tallies, most) > if was_active { 0.0 } else { LN_ODDS };
        let mean = self.bins.iter().zip(&self.logs).map(|(bin, log)| bin.len() as f64 * log).sum::<f64>()
            / before.count() as f64;
        self.logs.iter_mut().for_each(|log| *log -= mean);
        let has_moved = self.logs.iter().zip(old_logs).any(|(new, old)| (new - old).abs() > SETTLED);
        self.is_active != was_active || (self.is_active && has_moved)
    }

    fn ln_correction(&self, _: &Working) -> f64 {
        if self.is_active { -self.walk.cost } else { 0.0 }
    }

    fn describe(&self, fit: &RowFit, model: &mut NoiseModel) {
        // The variance is the posterior mean, not the mode.
        let knot = |((bin, log), variance): ((&Range<usize>, &f64), &f64)| Knot {
            x: fit.working.x[bin.start].midpoint(fit.working.x[bin.end - 1]),
            ln_sd: (variance.min(4.0) / 2.0 - log) / 2.0,
        };
        let knots = || self.bins.iter().zip(&self.logs).zip(&self.walk.variances).map(knot).collect();
        model.profile = self.is_active.then(|| NoiseProfile { knots: knots() });
    }
}

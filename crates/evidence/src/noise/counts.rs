//! Noise whose variance is proportional to the level, under a log link: counts, and amounts with zeros.
//!
//! The working rows are those of iteratively reweighted least squares (PRML 4.3.3).

use std::f64::consts::TAU;

use super::model::{Link, NoiseModel};
use super::part::{NoisePart, RowFit, Working};
use super::ties::Resolution;

/// The least level, over the mean. Zeros would otherwise send the curve to −∞.
const LEAST_LEVEL: f64 = 1e-9;
/// The most that the log of the level may rise in one update. Newton's method overshoots from below.
const LONGEST_RISE: f64 = 3.0;
/// A change in the curve, in standard deviations of a row, that leaves eight digits of it alone: the next
/// is about its square.
const SETTLED: f64 = 1e-4;
/// Real counts have longer tails than Poisson's, and to set them aside would bias the mean. So a row is
/// judged by its deviance residual over this.
const TAIL: f64 = 2.0;

/// See [`Noise::Counts`](crate::Noise::Counts).
#[derive(Debug, Clone)]
pub(crate) struct Counts<'a> {
    t: &'a [f64],
    resolution: Resolution,
    /// The mean of t. A row at this level has weight 1.
    mean: f64,
    /// The curve at each row, over `mean`.
    levels: Vec<f64>,
    /// The variance of a row at the mean level, over the square of that.
    dispersion: f64,
    /// See [`Working::rows_per_event`].
    rows_per_event: f64,
}

impl<'a> Counts<'a> {
    /// Starts from the local means of `t`, less the rows that are `aside`, which ascend. Some other row
    /// must be positive. Rows that are not `ordered` have no neighbours.
    pub(crate) fn new(t: &'a [f64], aside: &[usize], resolution: Resolution, ordered: bool) -> Self {
        let kept = |row: usize| aside.binary_search(&row).is_err().then(|| t[row].max(0.0));
        let count = (t.len() - aside.len()) as f64;
        let mean = (0..t.len()).filter_map(kept).map(|t| t / count).sum::<f64>().max(f64::MIN_POSITIVE);
        let pairs = (1..t.len()).filter_map(|row| Some((kept(row - 1)? / mean, kept(row)? / mean)));
        // The level beside a typical event: far above the mean in a peak, but not on a day of rain.
        let beside_events = pairs.clone().map(|(a, b)| a * b / count).sum::<f64>().max(1.0);
        let (squares, total) = pairs
            .filter(|(a, b)| a + b > 0.0)
            .fold((0.0, 1e-300), |(squares, total), (a, b)| (squares + (a - b).powi(2), total + a + b));
        let dispersion = (squares / total).max(1e-12);
        // A Gamma prior on each level is worth one event, and keeps zeros off zero.
        let level = |row: usize| {
            let near = if ordered { row.saturating_sub(1)..t.len().min(row + 2) } else { row..row + 1 };
            let (sum, count) =
                near.filter_map(kept).fold((0.0, 0.0), |(sum, count), t| (sum + t / mean, count + 1.0));
            (sum + dispersion) / (count + dispersion)
        };
        let rows_per_event = (dispersion / beside_events).max(1.0);
        Self { t, resolution, mean, levels: (0..t.len()).map(level).collect(), dispersion, rows_per_event }
    }

    /// Poisson's deviance of a row, in units of the mean.
    fn deviance(&self, row: usize) -> f64 {
        let (t, level) = (self.t[row] / self.mean, self.levels[row]);
        match t {
            0.0 => 2.0 * level,
            _ if t < 0.0 => f64::MAX,
            _ => (2.0 * (t * (t / level).ln() - (t - level))).max(0.0),
        }
    }

    fn deviation(&self, row: usize) -> f64 {
        self.deviance(row).sqrt().min(1e100).copysign(self.t[row] / self.mean - self.levels[row]) / TAIL
    }

    /// Pearson's estimate. A row where hardly any event is expected says little of it.
    fn reestimate_dispersion(&mut self, before: &Working, fit: &RowFit) {
        let (mut energy, mut freedom) = (0.0, 0.0);
        for row in fit.working.kept() {
            let level = self.levels[row];
            let reliability = level / (level + self.dispersion);
            energy += (before.root_weight(row) * (self.t[row] / self.mean - level)).powi(2)
                / (level + self.dispersion);
            freedom += reliability * (1.0 - fit.leverage(row));
        }
        let least = (self.resolution.step * self.resolution.belief / self.mean).max(1e-20);
        self.dispersion = (energy / freedom.max(1e-3)).max(least);
    }
}

impl NoisePart for Counts<'_> {
    fn apply(&self, working: &mut Working) {
        let (ln_mean, rows) = (self.mean.ln(), 0..self.t.len());
        working.targets = rows
            .clone()
            .map(|row| ln_mean + self.levels[row].ln() + self.t[row] / self.mean / self.levels[row] - 1.0)
            .collect();
        working.deviations = Some(rows.map(|row| self.deviation(row) * working.root_weight(row)).collect());
        working
            .root_weights_mut()
            .iter_mut()
            .zip(&self.levels)
            .for_each(|(weight, level)| *weight *= level.sqrt());
        working.rows_per_event = self.rows_per_event;
        (working.least_sd, working.known_sd) = (0.0, Some(self.dispersion.sqrt()));
    }

    fn update(&mut self, before: &Working, fit: &RowFit) -> bool {
        let (mut change, ln_mean) = (0f64, self.mean.ln());
        for (level, curve) in self.levels.iter_mut().zip(fit.curve) {
            let next = (curve - ln_mean).min(level.ln() + LONGEST_RISE).exp().max(LEAST_LEVEL);
            change = change.max((next.sqrt() - level.sqrt()).abs());
            *level = next;
        }
        self.reestimate_dispersion(before, fit);
        2.0 * change > SETTLED * self.dispersion.sqrt()
    }

    /// A positive row has the saddle-point density of Nelder and Pregibon (1987), and a zero the chance of
    /// no event.
    fn ln_correction(&self, working: &Working) -> f64 {
        let step = self.resolution.step * self.resolution.belief / self.mean;
        // It takes two zeros to show that zero is a value of its own, and not one reading among others.
        let has_zeros = self.t.iter().filter(|&&t| t == 0.0).nth(1).is_some();
        let zero_width = self
            .resolution
            .width_of_ties()
            .filter(|_| has_zeros)
            .map_or(self.dispersion, |width| width / self.mean);
        let (mut ln_widths, mut relief) = (0.0, 0.0);
        for (row, (t, &level)) in self.t.iter().map(|t| t / self.mean).zip(&self.levels).enumerate() {
            if working.root_weight(row) == 0.0 {
                ln_widths += (self.deviation(row) / (t - level)).abs().max(1e-300).ln() - level.ln() / 2.0;
                continue;
            }
            let width = if t > 0.0 { (TAU * self.dispersion * (t + step / 6.0)).sqrt() } else { zero_width };
            ln_widths += ((TAU * self.dispersion / level).sqrt() / width).ln();
            relief += ((t - level).powi(2) / level - self.deviance(row)) / (2.0 * self.dispersion);
        }
        // The relief gives back what Pearson's squares have cost, and correlated rows have not paid those.
        let relief = if working.correlation.is_some() { relief.min(0.0) } else { relief };
        ln_widths + relief - self.t.len() as f64 * self.mean.ln()
    }

    fn describe(&self, _: &RowFit, model: &mut NoiseModel) {
        model.link = Link::Counts { mean: self.mean };
    }
}

//! A curve that is fitted to ln y, mostly as the noise is in proportion to the level.

use super::model::{Link, NoiseModel};
use super::part::{NoisePart, RowFit, Working};
use super::profile::{Knot, NoiseProfile};

/// How far above all the others a row with no logarithm is put, where it can only be set aside.
const FAR: f64 = 30.0;
/// Constant noise changes along x on this scale, and is recorded at so many places.
const MOST_KNOTS: usize = 256;
/// A row that is under a third of the curve is beyond what this scale can stand for, and counts as this slope.
const LEAST_SLOPE: f64 = 0.05;
/// A change in the log evidence that is not worth another fit.
const SETTLED: f64 = 0.5;

/// A log scale of y.
#[derive(Debug, Clone)]
pub(crate) struct Logarithm {
    logs: Vec<f64>,
    size: Size,
    /// What weighting each row by its own reading adds to the log density, at the last fit.
    ln_stretch: f64,
}

/// How large the noise is, in the units of y.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Size {
    /// In proportion to the level.
    Relative,
    /// As the rows' error bars say.
    Given,
    /// The same at every level.
    Constant,
}

impl Logarithm {
    /// For the targets `t`, of which some are positive.
    pub(crate) fn new(t: &[f64], size: Size) -> Self {
        let far = t.iter().copied().fold(f64::MIN_POSITIVE, f64::max).ln() + FAR;
        Self { logs: t.iter().map(|&t| if t > 0.0 { t.ln() } else { far }).collect(), size, ln_stretch: 0.0 }
    }

    fn mean_log(&self) -> f64 {
        self.logs.iter().sum::<f64>() / self.logs.len() as f64
    }
}

impl NoisePart for Logarithm {
    fn apply(&self, working: &mut Working) {
        let mean_log = self.mean_log();
        working.least_sd /= mean_log.exp();
        if self.size != Size::Relative {
            working
                .root_weights_mut()
                .iter_mut()
                .zip(&self.logs)
                .for_each(|(weight, log)| *weight *= (log - mean_log).exp());
            working.known_sd = working.known_sd.map(|sd| sd / mean_log.exp());
        }
        working.targets = self.logs.clone().into();
    }

    /// A row that is weighted by its own reading has the residual `t (ln t − curve)`, whose slope in t is 1
    /// only on the curve. Without that slope, a curve far above the rows would seem to fit them closely.
    fn update(&mut self, _: &Working, fit: &RowFit) -> bool {
        let ln_slope = |row: usize| (1.0 + self.logs[row] - fit.curve[row]).max(LEAST_SLOPE).ln();
        let ln_stretch =
            if self.size == Size::Constant { fit.working.kept().map(ln_slope).sum() } else { 0.0 };
        (ln_stretch - std::mem::replace(&mut self.ln_stretch, ln_stretch)).abs() > SETTLED
    }

    fn ln_correction(&self, _: &Working) -> f64 {
        self.ln_stretch - self.logs.iter().sum::<f64>()
    }

    fn describe(&self, fit: &RowFit, model: &mut NoiseModel) {
        // Duan's smearing estimate takes the curve from the typical y to the mean, whatever the noise's shape.
        let ratios = fit.working.kept().map(|row| (self.logs[row] - fit.curve[row]).exp());
        let (sum, count) = ratios.fold((0.0, 0.0), |(sum, count), ratio| (sum + ratio, count + 1.0));
        model.link = Link::Log { gain: if self.size == Size::Relative { sum / count } else { 1.0 } };
        if self.size == Size::Constant {
            let (mean_log, count) = (self.mean_log(), self.logs.len());
            let knot = |row: usize| Knot { x: fit.working.x[row], ln_sd: mean_log - fit.curve[row] };
            let rows = (0..count).step_by(count.div_ceil(MOST_KNOTS)).chain([count - 1]);
            let mut knots: Vec<_> = rows.map(knot).collect();
            knots.dedup_by_key(|knot| knot.x);
            model.profile = Some(NoiseProfile { knots });
            model.even_sd = Some(fit.noise_sd * mean_log.exp());
        }
    }
}

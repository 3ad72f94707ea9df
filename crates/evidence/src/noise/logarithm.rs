//! Noise in proportion to the level: the curve is fitted to ln y.

use super::model::{Link, NoiseModel};
use super::part::{NoisePart, RowFit, Working};

/// How far above all the others a row with no logarithm is put, where it can only be set aside.
const FAR: f64 = 30.0;

/// A log scale of y.
#[derive(Debug, Clone)]
pub(crate) struct Logarithm {
    logs: Vec<f64>,
    /// Whether the rows' weights are error bars in the units of y.
    has_error_bars: bool,
}

impl Logarithm {
    /// For the targets `t`, of which some are positive.
    pub(crate) fn new(t: &[f64], has_error_bars: bool) -> Self {
        let far = t.iter().copied().fold(f64::MIN_POSITIVE, f64::max).ln() + FAR;
        Self { logs: t.iter().map(|&t| if t > 0.0 { t.ln() } else { far }).collect(), has_error_bars }
    }

    fn mean_log(&self) -> f64 {
        self.logs.iter().sum::<f64>() / self.logs.len() as f64
    }
}

impl NoisePart for Logarithm {
    fn apply(&self, working: &mut Working) {
        let mean_log = self.mean_log();
        working.least_sd /= mean_log.exp();
        if self.has_error_bars {
            working
                .root_weights_mut()
                .iter_mut()
                .zip(&self.logs)
                .for_each(|(weight, log)| *weight *= (log - mean_log).exp());
            working.known_sd = working.known_sd.map(|sd| sd / mean_log.exp());
        }
        working.targets = self.logs.clone().into();
    }

    fn update(&mut self, _: &Working, _: &RowFit) -> bool {
        false
    }

    fn ln_correction(&self, _: &Working) -> f64 {
        -self.logs.iter().sum::<f64>()
    }

    fn describe(&self, fit: &RowFit, model: &mut NoiseModel) {
        // Duan's smearing estimate takes the curve from the typical y to the mean, whatever the noise's shape.
        let ratios = fit.working.kept().map(|row| (self.logs[row] - fit.curve[row]).exp());
        let (sum, count) = ratios.fold((0.0, 0.0), |(sum, count), ratio| (sum + ratio, count + 1.0));
        model.link = Link::Log { gain: if self.has_error_bars { 1.0 } else { sum / count } };
    }
}

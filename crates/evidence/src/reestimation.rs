use ridge_basis_ridge::{Spectrum, Units};

use crate::tuning::{Choice, Held, Scale};
use crate::{Stop, Tally};

/// The most steps of re-estimation that may be asked for, and the limit when it runs to convergence.
pub const MAX_ITERATIONS: usize = 100_000;

/// PRML's iteration for α and β (section 3.5.2). It finds the maximum nearest its start.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Reestimation {
    /// The first α. By default, the one that leaves the strongest direction nearly free.
    pub start_alpha: Option<f64>,
    /// The first β. By default, the one that takes all of y for noise.
    pub start_beta: Option<f64>,
    /// Exactly this many steps. By default, until nothing changes.
    pub iterations: Option<usize>,
}

/// One step of re-estimation.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Step {
    /// The γ of the old precisions (PRML 3.91), a free bias included.
    pub gamma: f64,
    /// The new α (PRML 3.92).
    #[cfg_attr(feature = "serde", serde(with = "crate::unbounded"))]
    pub alpha: f64,
    /// The new β (PRML 3.95).
    #[cfg_attr(feature = "serde", serde(with = "crate::unbounded"))]
    pub beta: f64,
}

impl Reestimation {
    pub(crate) fn run(self, spectrum: &Spectrum, held: Held, units: Units) -> Choice {
        let total = spectrum.quick_terms(f64::INFINITY).rss;
        let Some((smallest, largest)) = spectrum.extremes().filter(|_| total > 0.0) else {
            return crate::search::maximise(spectrum, held, units);
        };
        let scale = Scale::new(units);
        let mut beta = held
            .beta
            .or(self.start_beta.map(|beta| scale.beta.inward(beta)))
            .unwrap_or(units.freedom / total);
        let mut alpha = held
            .alpha
            .or(self.start_alpha.map(|alpha| scale.alpha.inward(alpha)))
            .unwrap_or(1e-3 * largest * beta);
        let (mut trace, mut stop) =
            (Vec::new(), if self.iterations.is_some() { Stop::StepsTaken } else { Stop::StepLimit });
        while trace.len() < self.iterations.unwrap_or(MAX_ITERATIONS) {
            let terms = spectrum.quick_terms(alpha / beta);
            let before = [alpha, beta];
            alpha =
                held.alpha.unwrap_or(Tally { freedom: terms.gamma, energy: terms.weight_square }.precision());
            beta = held
                .beta
                .unwrap_or(Tally { freedom: units.freedom - terms.gamma, energy: terms.rss }.precision());
            trace.push(Step { gamma: terms.gamma, alpha, beta });
            let open_ended = self.iterations.is_none();
            let range = if open_ended { 1e16 } else { 1e100 };
            let settled = before.iter().zip([alpha, beta]).all(|(old, new)| (new / old - 1.0).abs() < 1e-13);
            stop = match alpha / beta {
                lambda if held.alpha.is_none() && (alpha.is_infinite() || lambda > range * largest) => {
                    Stop::NoSignal
                }
                lambda if held.beta.is_none() && lambda < smallest / range && terms.rss < 1e-24 * total => {
                    Stop::NoNoise
                }
                _ if beta.is_infinite() => Stop::NoNoise,
                _ if settled && open_ended => Stop::Converged,
                _ => continue,
            };
            break;
        }
        let least = crate::search::least_penalty(spectrum, units).filter(|_| stop == Stop::NoNoise);
        let best_beta = |lambda: f64| held.beta_at(lambda, spectrum.quick_terms(lambda), units.freedom);
        let (lambda, beta, stop) = match (stop, least) {
            (_, Some(lambda)) => (lambda, best_beta(lambda), Stop::TooFewRows),
            (Stop::NoNoise, None) => (0.0, f64::INFINITY, stop),
            (Stop::NoSignal, None) => (f64::INFINITY, best_beta(f64::INFINITY), stop),
            _ => (alpha / beta, beta, stop),
        };
        Choice { trace, ..Choice::new(lambda, beta, spectrum.terms(lambda), units, stop) }
    }
}

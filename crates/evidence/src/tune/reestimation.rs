use ridge_basis_ridge::Path;

use super::choice::{Choice, Held, Scale};
use super::search;
use super::tuning::{Step, Stop};
use super::walk::Tally;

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

impl Reestimation {
    pub(crate) fn run<P: Path>(self, path: &P, held: Held) -> Choice {
        let units = path.units();
        let total = path.terms_but_ln_det(f64::INFINITY).rss;
        let Some((smallest, largest)) = path.extremes().filter(|_| total > 0.0) else {
            return search::maximise(path, held);
        };
        let scale = Scale::new(units);
        let mut beta = held
            .beta
            .or(self.start_beta.map(|beta| scale.beta.inward(beta)))
            .unwrap_or(units.freedom() / total);
        let mut alpha = held
            .alpha
            .or(self.start_alpha.map(|alpha| scale.alpha.inward(alpha)))
            .unwrap_or(1e-3 * largest * beta);
        let (mut trace, mut stop) =
            (Vec::new(), if self.iterations.is_some() { Stop::StepsTaken } else { Stop::StepLimit });
        let mut last_change = f64::INFINITY;
        while trace.len() < self.iterations.unwrap_or(MAX_ITERATIONS) {
            let terms = path.terms_but_ln_det(alpha / beta);
            let before = [alpha, beta];
            alpha =
                held.alpha.unwrap_or(Tally { freedom: terms.gamma, energy: terms.weight_square }.precision());
            beta = held
                .beta
                .unwrap_or(Tally { freedom: units.freedom() - terms.gamma, energy: terms.rss }.precision());
            trace.push(Step { gamma: terms.gamma, alpha, beta });
            let open_ended = self.iterations.is_none();
            let range = if open_ended { 1e16 } else { 1e100 };
            let change = before
                .iter()
                .zip([alpha, beta])
                .map(|(old, new)| (new / old - 1.0).abs())
                .fold(0.0, f64::max);
            // A small change that has stopped shrinking is rounding error.
            let settled = change < 1e-13 || (change < 1e-10 && change >= last_change);
            last_change = change;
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
        let least = search::least_penalty(path).filter(|_| stop == Stop::NoNoise);
        let best_beta = |lambda: f64| held.beta_at(lambda, path.terms_but_ln_det(lambda), units.freedom());
        let (lambda, beta, stop) = match (stop, least) {
            (_, Some(lambda)) => (lambda, best_beta(lambda), Stop::TooFewRows),
            (Stop::NoNoise, None) => (0.0, f64::INFINITY, stop),
            (Stop::NoSignal, None) => (f64::INFINITY, best_beta(f64::INFINITY), stop),
            _ => (alpha / beta, beta, stop),
        };
        Choice { trace, ..Choice::new(lambda, beta, path.terms(lambda), units, stop) }
    }
}

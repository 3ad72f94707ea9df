//! Automatic relevance determination: a precision for each function (PRML 7.2).

use ndarray::{Array1, Zip};
use ridge_basis_ridge::{Path, Solution, System};

use super::choice::{Choice, Held};
use super::search;
use super::tuning::Stop;
use super::walk::Tally;
use crate::error::Error;

const MOST_STEPS: usize = 2_000;

/// A solution, the system that it solves, and the precisions that go with it.
pub(super) struct Solved<S: System> {
    pub(super) system: S,
    pub(super) solution: Solution<S::Root>,
    pub(super) choice: Choice,
}

/// The system with each column scaled by its prior width, its solution, and the noise that goes with it.
///
/// It starts from the best common precision, and iterates PRML 7.87 and 7.88. A function is dropped,
/// exactly, once its precision is growing without bound: when `qᵢ² ≤ sᵢ` in PRML 7.101.
pub(super) fn determine<S: System>(system: &S, held: Held) -> Result<Solved<S>, Error> {
    let (units, path) = (system.units(), system.path()?);
    let start = search::maximise(&path, held);
    let (total, largest) =
        (path.terms_but_ln_det(f64::INFINITY).rss, path.extremes().map_or(0.0, |(_, largest)| largest));
    if total == 0.0 || largest == 0.0 {
        return Ok(Solved { system: system.clone(), solution: path.solve(start.lambda), choice: start });
    }
    // A few relevant functions can hide among many, so "no signal" in common is not yet the answer.
    let lambda = start.lambda.clamp(1e-20 * largest, largest);
    let mut system = system.rescaled(Array1::from_elem(system.columns(), lambda.sqrt().recip()).view());
    let most_beta = 1e24 / total;
    let (mut last_evidence, mut step) = (f64::NEG_INFINITY, 0);
    loop {
        // The scaling carries each penalty, so λ is 1 throughout.
        let solution = system.solve(1.0)?;
        let (terms, variances) = (solution.terms, system.variances(&solution));
        let beta = held.beta_at(1.0, terms, units.freedom()).min(most_beta);
        let mut choice = Choice::new(1.0, beta, terms, units, Stop::Converged);
        let settled = (choice.log_evidence - last_evidence).abs() < 1e-7;
        let gammas = variances.mapv(|variance| (1.0 - variance).max(0.0));
        let faint = if settled { 1.0 } else { 1e-3 * gammas.fold(0.0, |most, &gamma| gamma.max(most)) };
        let mut factors = Zip::from(&gammas).and(&variances).and(&solution.weights).map_collect(
            |&gamma, variance, weight| {
                let tally = Tally { freedom: gamma, energy: beta * weight * weight };
                let is_idle = tally.energy <= gamma * variance;
                if gamma < 1e-12 || (is_idle && gamma <= faint) {
                    0.0
                } else {
                    tally.precision().sqrt().recip()
                }
            },
        );
        let dropped = factors.iter().any(|&factor| factor == 0.0);
        // With as many functions as rows the evidence can rise all the way to interpolation.
        let exhausted = held.beta.is_none() && units.freedom() - terms.gamma < 1.0;
        if exhausted {
            let mean =
                factors.iter().zip(&gammas).map(|(factor, gamma)| gamma * factor.max(1e-3).ln()).sum::<f64>()
                    / terms.gamma;
            factors /= mean.max(0.0).exp();
        }
        step += 1;
        if (settled && !dropped) || step == MOST_STEPS {
            choice.stop = match () {
                () if system.columns() == 0 => Stop::NoSignal,
                () if exhausted || (held.beta.is_none() && terms.gamma > units.freedom() * 2.0 / 3.0) => {
                    Stop::TooFewRows
                }
                () if beta == most_beta => Stop::NoNoise,
                () if !settled => Stop::StepLimit,
                () => Stop::Converged,
            };
            return Ok(Solved { system, solution, choice });
        }
        last_evidence = choice.log_evidence;
        system = system.rescaled(factors.view());
    }
}

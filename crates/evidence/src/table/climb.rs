//! Maximises a log posterior of log variances and log widths, by L-BFGS (Nocedal and Wright, algorithm 7.4).
//!
//! Its first guess at the curvature makes the first step PRML's re-estimation (3.92).

use ndarray::Array1;
use ridge_basis_ridge::Balance;

const MOST_STEPS: usize = 60;
/// The steps from which the curvature is learnt.
const MEMORY: usize = 6;
/// The most that a logarithm moves in a step, as far from its maximum the evidence is nothing like a parabola.
const LONGEST_STEP: f64 = 2.5;
/// A step that promises less than this in log probability ends the climb, and so much more for each effective
/// parameter: the more there are, the dearer is a step, and the less does it change the curve.
const SETTLED: f64 = 0.02;
const SETTLED_EACH: f64 = 0.003;

/// A log probability about a point.
#[derive(Debug, Clone)]
pub(super) struct Height {
    pub(super) value: f64,
    pub(super) slopes: Array1<f64>,
    /// Roughly, minus the second derivatives.
    pub(super) curvatures: Array1<f64>,
    /// The effective number of parameters.
    pub(super) gamma: f64,
}

impl Height {
    /// The log evidence about some log variances, of which each has one of the `balances`. The last is
    /// that of the noise.
    pub(super) fn of(value: f64, balances: &[Balance]) -> Self {
        let logarithmic_mean = |&Balance { freedom, energy }: &Balance| {
            let (low, high) = (freedom.min(energy).max(1e-12), freedom.max(energy).max(1e-12));
            if high > 1.001 * low { (high - low) / (high / low).ln() } else { high }
        };
        Self {
            value,
            slopes: balances.iter().map(|own| (own.energy - own.freedom) / 2.0).collect(),
            curvatures: balances.iter().map(|own| logarithmic_mean(own) / 2.0).collect(),
            gamma: balances.iter().rev().skip(1).map(|own| own.freedom).sum(),
        }
    }
}

/// A point, its height, and what was solved to find that.
pub(super) struct Summit<T> {
    pub(super) point: Array1<f64>,
    pub(super) height: Height,
    pub(super) solved: T,
}

/// The maximum nearest `start`. `None` if `measure` fails there.
pub(super) fn climb<T>(
    start: Array1<f64>,
    measure: impl Fn(&Array1<f64>) -> Option<(Height, T)>,
) -> Option<Summit<T>> {
    let visit = |point: Array1<f64>| measure(&point).map(|(height, solved)| Summit { point, height, solved });
    let (mut best, mut history) = (visit(start)?, Vec::new());
    for _ in 0..MOST_STEPS {
        let least = SETTLED + SETTLED_EACH * best.height.gamma;
        // What was learnt far away can hide a way up, so the first guess has the last word.
        let steps =
            [&history[history.len().saturating_sub(MEMORY)..], &[]].map(|own| direction(&best.height, own));
        let Some(mut step) = steps.into_iter().find(|step| step.dot(&best.height.slopes) / 2.0 > least)
        else {
            break;
        };
        step *= (LONGEST_STEP / step.fold(0.0, |most, entry| entry.abs().max(most))).min(1.0);
        let mut trials =
            [1.0, 0.3, 0.1, 0.01].into_iter().filter_map(|share| visit(&best.point + share * &step));
        let Some(next) = trials.find(|next| next.height.value > best.height.value) else { break };
        let (moved, fall) = (&next.point - &best.point, &best.height.slopes - &next.height.slopes);
        if moved.dot(&fall) > 0.0 {
            history.push((moved, fall));
        }
        best = next;
    }
    Some(best)
}

/// The two-loop recursion, given each earlier step and the fall in the slopes over it.
fn direction(height: &Height, history: &[(Array1<f64>, Array1<f64>)]) -> Array1<f64> {
    let (mut step, mut shares) = (height.slopes.clone(), Vec::new());
    for (moved, fall) in history.iter().rev() {
        let share = moved.dot(&step) / moved.dot(fall);
        step.scaled_add(-share, fall);
        shares.push(share);
    }
    step /= &height.curvatures;
    for ((moved, fall), share) in history.iter().zip(shares.into_iter().rev()) {
        let back = fall.dot(&step) / moved.dot(fall);
        step.scaled_add(share - back, moved);
    }
    step
}

//! Re-estimation for many precisions at once: of functions, of rungs, and of the noise along x.

use std::ops::AddAssign;

/// What the posterior says about one precision.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Tally {
    /// The degrees of freedom that it governs: γ for weights, N − γ for residuals.
    pub(crate) freedom: f64,
    /// Their sum of squares.
    pub(crate) energy: f64,
}

impl Tally {
    /// The re-estimate (PRML 3.92, 3.95, 7.87). It is infinite where there is nothing to measure.
    pub(crate) fn precision(self) -> f64 {
        if self.freedom > 0.0 { self.freedom / self.energy } else { f64::INFINITY }
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.freedom += other.freedom;
        self.energy += other.energy;
    }
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |mut sum, tally| {
            sum += tally;
            sum
        })
    }
}

/// Log precisions in a row, under the prior that they follow a random walk.
///
/// The derivative of the log evidence by one of them is `(freedom − precision · energy) / 2`. A step
/// moves them all towards the point where that balances the prior. With a stiff walk it is PRML's
/// re-estimation of one shared precision; with a loose one, of each on its own.
#[derive(Debug, Clone, Default)]
pub(crate) struct Walk {
    /// The posterior variance of each log precision.
    pub(crate) variances: Vec<f64>,
    /// What the posterior says about the precision of the walk's own steps.
    pub(crate) roughness: Tally,
    /// What the freedom of the walk costs in log evidence, by Laplace's method, beyond one shared value.
    pub(crate) cost: f64,
    /// The curvature of the log evidence along the shared value.
    pub(crate) information: f64,
}

impl Walk {
    /// Re-estimates `logs` in place. `step_variance(i)` is that of the step from entry i to the next.
    pub(crate) fn step(logs: &mut [f64], tallies: &[Tally], step_variance: impl Fn(usize) -> f64) -> Self {
        // Each tally acts as a Gaussian observation of its own re-estimate, with the right slope here.
        let observe = |(&log, tally): (&f64, &Tally)| {
            let (freedom, spent) = (tally.freedom.max(1e-12), (tally.energy * log.exp()).max(1e-12));
            let shift = (freedom / spent).ln().clamp(-3.0, 3.0);
            let curvature = if shift.abs() > 1e-6 { (freedom - spent) / shift } else { freedom } / 2.0;
            (log + shift, curvature)
        };
        // A Kalman filter in information form, then its smoother.
        let mut filtered = Vec::with_capacity(logs.len());
        let (mut mean, mut precision, mut cost, mut information) = (0.0, 0.0, 0.0, 0.0);
        for (index, (value, curvature)) in logs.iter().zip(tallies).map(observe).enumerate() {
            if let Some(before) = index.checked_sub(1) {
                let loosening = 1.0 + precision * step_variance(before);
                precision /= loosening;
                cost += loosening.ln() / 2.0;
            }
            precision += curvature;
            information += curvature;
            mean += (value - mean) * curvature / precision;
            filtered.push((mean, precision));
        }
        let mut walk =
            Self { variances: vec![precision.recip(); logs.len()], information, ..Self::default() };
        walk.cost = cost + (precision / information).ln() / 2.0;
        logs[logs.len() - 1] = mean;
        for (index, &(mean, precision)) in filtered.iter().enumerate().rev().skip(1) {
            let (variance, later) = (step_variance(index), walk.variances[index + 1]);
            let pull = (1.0 + precision * variance).recip();
            logs[index] = mean + pull * (logs[index + 1] - mean);
            walk.variances[index] = pull * (variance + pull * later);
            let energy = (logs[index + 1] - logs[index]).powi(2) / variance;
            let freedom = (1.0 - pull) * (1.0 - precision * pull * later);
            walk.roughness += Tally { freedom: freedom.max(0.0), energy };
            walk.cost += energy / 2.0;
        }
        walk
    }
}

#[cfg(test)]
mod tests;

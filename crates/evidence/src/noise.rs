use crate::precisions::{Tally, Walk};

/// Whether the noise may change along x.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Noise {
    /// One level everywhere.
    Constant,
    /// A level that changes smoothly, as far as the evidence supports.
    Varying,
}

/// The noise along x relative to its typical level: piecewise linear in its logarithm, and constant
/// beyond the data.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NoiseProfile {
    /// `[x, ln of the relative standard deviation]`, in order of x.
    knots: Vec<[f64; 2]>,
}

impl NoiseProfile {
    /// The standard deviation at `x` over the typical one.
    pub fn at(&self, x: f64) -> f64 {
        let next = self.knots.partition_point(|knot| knot[0] <= x);
        match (self.knots[..next].last(), self.knots.get(next)) {
            (Some(&[x0, low]), Some(&[x1, high])) => (low + (high - low) * ((x - x0) / (x1 - x0))).exp(),
            (Some(knot), None) | (None, Some(knot)) => knot[1].exp(),
            (None, None) => 1.0,
        }
    }

    /// The same profile relative to `typical` times the level.
    #[must_use]
    pub fn over(mut self, typical: f64) -> Self {
        self.knots.iter_mut().for_each(|knot| knot[1] -= typical.ln());
        self
    }

    /// `(x, relative standard deviation)` where the noise is least, and where it is most.
    pub fn extremes(&self) -> [(f64, f64); 2] {
        let order = |a: &&[f64; 2], b: &&[f64; 2]| a[1].total_cmp(&b[1]);
        [self.knots.iter().min_by(order), self.knots.iter().max_by(order)]
            .map(|knot| knot.map_or((0.0, 1.0), |knot| (knot[0], knot[1].exp())))
    }
}

/// The noise precision in consecutive bins of x, while it is being estimated.
#[derive(Debug, Clone)]
pub struct NoiseField {
    centres: Vec<f64>,
    /// ln β in each bin.
    pub(crate) logs: Vec<f64>,
    /// The variance of the step in ln β from one bin to the next.
    step_variance: f64,
    pub(crate) walk: Walk,
}

impl NoiseField {
    /// The most bins that the rows should be cut into.
    pub const MOST_BINS: usize = 256;

    /// A constant precision in bins with the given centres, which ascend.
    pub fn new(centres: Vec<f64>, beta: f64) -> Self {
        let bins = centres.len();
        Self { centres, logs: vec![beta.ln(); bins], step_variance: 4.0 / bins as f64, walk: Walk::default() }
    }

    /// Re-estimates the precisions, and how fast they change, from each bin's residuals.
    /// Returns the largest change in a logarithm.
    pub fn update(&mut self, tallies: &[Tally]) -> f64 {
        // With longer steps than this the noise takes over the misfit at a peak, and then keeps it.
        const LOOSEST: f64 = 0.2;
        let before = self.logs.clone();
        for _ in 0..4 {
            self.walk = Walk::step(&mut self.logs, tallies, |_| self.step_variance);
            let rescaled = self.step_variance / self.walk.roughness.precision();
            self.step_variance = rescaled.clamp(1e-4 / tallies.len() as f64, LOOSEST);
        }
        self.logs.iter().zip(before).map(|(new, old)| (new - old).abs()).fold(0.0, f64::max)
    }

    /// By how much the log evidence of these tallies exceeds what one constant precision gives.
    pub(crate) fn gain(&self, tallies: &[Tally]) -> f64 {
        let total: Tally = tallies.iter().copied().sum();
        let log_density = |tally: &Tally, log: f64| (tally.freedom * log - tally.energy * log.exp()) / 2.0;
        let varying: f64 = tallies.iter().zip(&self.logs).map(|(tally, &log)| log_density(tally, log)).sum();
        varying - self.walk.cost - log_density(&total, total.precision().ln())
    }

    /// The mean of ln β.
    pub(crate) fn mean_log(&self) -> f64 {
        self.logs.iter().sum::<f64>() / self.logs.len() as f64
    }

    /// The noise relative to its geometric mean. Its variance is the posterior mean, not the mode.
    pub fn profile(&self) -> NoiseProfile {
        let mean = self.mean_log();
        let doubt = |bin: usize| self.walk.variances.get(bin).map_or(0.0, |variance| variance.min(4.0) / 2.0);
        let knot = |(bin, &x): (usize, &f64)| [x, (mean - self.logs[bin] + doubt(bin)) / 2.0];
        NoiseProfile { knots: self.centres.iter().enumerate().map(knot).collect() }
    }
}

//! Correlated rows, and the filter that makes them independent.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;

/// A state below this becomes zero, or it would end among the subnormal numbers, which are slow.
const DIED_AWAY: f64 = 1e-100;

/// Noise of variance 1, of which a share is correlated as `exp(−|Δx| / length)` and the rest is white.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Correlation {
    /// The distance over which the correlation falls to 1/e.
    pub length: f64,
    /// Below 1, so that rows at one x can differ.
    pub share: f64,
}

impl Correlation {
    /// One that is `factor` times as long, with the same ratio of correlated to white noise between neighbours.
    #[must_use]
    pub fn lengthened(self, factor: f64) -> Self {
        let Self { length, share } = self;
        Self { length: factor * length, share: factor * share / (1.0 - share + factor * share) }
    }
}

/// Kalman's filter for a [`Correlation`], along rows in order of x. It applies the inverse of the
/// Cholesky factor of their covariance, with one number of state for each column that it whitens.
#[derive(Debug, Clone, Copy)]
pub struct Filter {
    correlation: Correlation,
    /// The last row's x.
    pub(crate) x: f64,
    /// The variance of the correlated part there, given the rows so far.
    pub(crate) variance: f64,
    /// The last step in x and its decay: on an even grid `exp` is needed once.
    last_step: f64,
    last_decay: f64,
}

/// What the [`Filter`] does at one row.
#[derive(Debug, Clone, Copy)]
pub struct Gain {
    /// The correlation with the row before.
    pub decay: f64,
    /// The share of a surprise that goes to the state.
    pub share: f64,
    /// One over the standard deviation of a surprise.
    pub scale: f64,
}

impl Filter {
    /// Steps that agree this closely differ by the rounding of x.
    const SAME_STEP: f64 = 1e-12;

    /// The filter before any row.
    pub fn new(correlation: Correlation) -> Self {
        Self {
            correlation,
            x: f64::NEG_INFINITY,
            variance: correlation.share,
            last_step: 0.0,
            last_decay: 1.0,
        }
    }

    /// What it filters.
    pub fn correlation(&self) -> Correlation {
        self.correlation
    }

    /// The variance of the correlated part at the last row, given the rows so far.
    pub fn variance(&self) -> f64 {
        self.variance
    }

    /// Goes on from a row at `x` that left this variance.
    pub(crate) fn resume(&mut self, x: f64, variance: f64) {
        *self = Self { x, variance, ..Self::new(self.correlation) };
    }

    /// Moves on to a row at `x`.
    #[inline]
    pub fn advance(&mut self, x: f64) -> Gain {
        let (Correlation { length, share }, step) = (self.correlation, x - self.x);
        let is_same = (step - self.last_step).abs() < Self::SAME_STEP * self.last_step;
        if !is_same {
            (self.last_step, self.last_decay) = (step, (-step / length).exp());
        }
        self.x = x;
        Gain::next(share, self.last_decay, &mut self.variance)
    }
}

impl Gain {
    /// That of independent rows.
    pub(crate) const NONE: Self = Self { decay: 0.0, share: 0.0, scale: 1.0 };

    /// That of a row, under a correlation of this `share`. The filter's `variance` moves on to it.
    #[inline(always)]
    pub(super) fn next(share: f64, decay: f64, variance: &mut f64) -> Self {
        let expected = share + decay * decay * (*variance - share);
        let per_total = (expected + (1.0 - share)).recip();
        *variance = expected * (1.0 - share) * per_total;
        Self { decay, share: expected * per_total, scale: per_total.sqrt() }
    }

    /// A column's whitened value at this row. `state` is the column's own, and starts at zero.
    #[inline(always)]
    pub fn whiten(self, value: f64, state: &mut f64) -> f64 {
        let (surprise, next) = self.step(value, *state);
        *state = if next.abs() < DIED_AWAY { 0.0 } else { next };
        surprise
    }

    /// The same for a vector of columns.
    #[inline(always)]
    pub(crate) fn whiten_all<S: Simd>(self, values: S::f64s, states: &mut S::f64s) -> S::f64s {
        let (surprises, next) = self.step(values, *states);
        *states = next.abs().simd_lt(DIED_AWAY).select(next * 0.0, next);
        surprises
    }

    /// The whitened value, and the next state.
    #[inline(always)]
    fn step<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f64, Output = T>>(
        self,
        value: T,
        state: T,
    ) -> (T, T) {
        ((value - state * self.decay) * self.scale, state * self.memory() + value * self.share)
    }

    /// What is left of the state after this row, if the column is zero there.
    #[inline(always)]
    pub(crate) fn memory(self) -> f64 {
        self.decay * (1.0 - self.share)
    }
}

use std::f64::consts::TAU;

use crate::simd;
use crate::span::Span;

/// One cosine or sine.
#[derive(Debug, Clone, Copy)]
pub(super) struct Wave {
    pub(super) origin: f64,
    /// In cycles for each unit of x.
    pub(super) frequency: f64,
    pub(super) is_sine: bool,
}

impl Wave {
    /// The width of a Gaussian that is as sharp as a wave of this frequency.
    pub(super) fn scale(frequency: f64) -> f64 {
        3.0 / (TAU * frequency)
    }

    /// By how many turns it lags a cosine.
    fn lag(self) -> f64 {
        if self.is_sine { 0.25 } else { 0.0 }
    }

    /// Its derivative of any order; −1 gives an antiderivative.
    pub(super) fn derivative(self, order: i32, x: f64) -> f64 {
        let turns = ((x - self.origin) * self.frequency).fract() - self.lag() + 0.25 * f64::from(order);
        (TAU * self.frequency).powi(order) * (TAU * turns).cos()
    }

    pub(super) fn integral(self, span: Span) -> f64 {
        self.derivative(-1, span.high) - self.derivative(-1, span.low)
    }

    /// Multiplies each of `out` by the wave at its x.
    pub(super) fn modulate(self, x: &[f64], out: &mut [f64]) {
        simd::modulate(self.origin, self.frequency, self.lag(), x, out);
    }
}

use super::wave::Wave;
use crate::basis::Basis;
use crate::error::{Error, positive, sized};
use crate::span::Span;

/// The most harmonics that a [`Cycle`] may have.
pub const MAX_HARMONICS: usize = 5_000;

/// A periodic basis: the cosine, then the sine, of each harmonic `2πk(x − origin) / period`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(tag = "kind", rename = "cycle")
)]
pub struct Cycle {
    period: f64,
    harmonics: usize,
    origin: f64,
}

impl Cycle {
    /// The first `harmonics` harmonics of `period`, with phases counted from x = 0.
    ///
    /// # Errors
    /// The period is not positive, or the harmonics are none or above [`MAX_HARMONICS`].
    pub fn new(period: f64, harmonics: usize) -> Result<Self, Error> {
        let basis = Self { period, harmonics, origin: 0.0 };
        basis.validate().map(|()| basis)
    }

    /// The same with phases counted from `origin`, which keeps their digits where x is far from zero.
    #[must_use]
    pub fn about(self, origin: f64) -> Self {
        Self { origin, ..self }
    }

    /// The period.
    pub fn period(&self) -> f64 {
        self.period
    }

    fn wave(&self, function: usize) -> Wave {
        Wave {
            origin: self.origin,
            frequency: (function / 2 + 1) as f64 / self.period,
            is_sine: function % 2 == 1,
        }
    }
}

impl Basis for Cycle {
    fn count(&self) -> usize {
        2 * self.harmonics
    }

    fn value(&self, function: usize, x: &[f64]) -> f64 {
        self.wave(function).derivative(0, x[0])
    }

    fn finest_scale(&self, _: Span) -> Option<f64> {
        Some(Wave::scale(self.harmonics as f64 / self.period))
    }

    fn is_cyclic(&self, _: usize) -> bool {
        true
    }

    fn column(&self, function: usize, x: &[f64], out: &mut [f64]) {
        out.fill(1.0);
        self.wave(function).modulate(x, out);
    }

    fn derivative(&self, function: usize, order: usize, x: f64, _: Span) -> f64 {
        self.wave(function).derivative(order as i32, x)
    }

    fn integral(&self, function: usize, span: Span) -> f64 {
        self.wave(function).integral(span)
    }

    fn validate(&self) -> Result<(), Error> {
        sized("harmonics", self.harmonics, 1, MAX_HARMONICS)?;
        positive("period", self.period)
    }
}

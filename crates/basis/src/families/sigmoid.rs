use super::centres::Centres;
use super::logistic;
use crate::basis::Basis;
use crate::error::{Error, positive};
use crate::simd;
use crate::span::Span;

/// The most functions that a sigmoid basis may have.
pub const MAX_FUNCTIONS: usize = 10_000;

/// Evenly spaced logistic steps of one scale `s`: `1 / (1 + exp(−(x − μ)/s))` (PRML 3.5, 3.6).
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(tag = "kind", rename = "sigmoid")
)]
pub struct Sigmoid {
    centres: Centres,
    scale: f64,
}

impl Sigmoid {
    /// `count` steps of the given scale, centred from one end of `span` to the other.
    ///
    /// # Errors
    /// The span is empty, the scale is not positive, or the count is 0 or above
    /// [`MAX_FUNCTIONS`].
    pub fn spanning(span: impl Into<Span>, count: usize, scale: f64) -> Result<Self, Error> {
        let basis = Self { centres: Centres { span: span.into(), count }, scale };
        basis.validate().map(|()| basis)
    }

    /// The centres μ.
    pub fn centres(&self) -> Vec<f64> {
        self.centres.all()
    }

    /// The scale `s`.
    pub fn scale(&self) -> f64 {
        self.scale
    }
}

impl Basis for Sigmoid {
    fn count(&self) -> usize {
        self.centres.count
    }

    fn value(&self, function: usize, x: &[f64]) -> f64 {
        self.derivative(function, 0, x[0], Span::ALL)
    }

    fn finest_scale(&self, _: Span) -> Option<f64> {
        Some(logistic::SHARPNESS * self.scale)
    }

    fn column(&self, function: usize, x: &[f64], out: &mut [f64]) {
        simd::sigmoid(self.centres.get(function), self.scale, x, out);
    }

    fn derivative(&self, function: usize, order: usize, x: f64, _: Span) -> f64 {
        logistic::derivative(self.centres.get(function), self.scale, order, x)
    }

    fn integral(&self, function: usize, span: Span) -> f64 {
        logistic::integral(self.centres.get(function), self.scale, span)
    }

    fn validate(&self) -> Result<(), Error> {
        self.centres.validate(MAX_FUNCTIONS)?;
        positive("scale", self.scale)
    }
}

use std::f64::consts::SQRT_2;

use super::bump::Bump;
use super::centres::Centres;
use crate::basis::Basis;
use crate::error::{Error, positive};
use crate::span::Span;

/// The most functions that a Gaussian basis may have. So many must be narrow.
pub const MAX_GAUSSIANS: usize = 1_000_000;

/// Evenly spaced Gaussians of one width `w`: `exp(−((x − μ)/w)²)` (PRML 3.4, where `s = w/√2`).
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(tag = "kind", rename = "gaussian")
)]
pub struct Gaussian {
    centres: Centres,
    width: f64,
}

impl Gaussian {
    /// `count` Gaussians of the given width, centred from one end of `span` to the other.
    ///
    /// # Errors
    /// The span is empty, the width is not positive, or the count is 0 or above
    /// [`MAX_GAUSSIANS`].
    pub fn spanning(span: impl Into<Span>, count: usize, width: f64) -> Result<Self, Error> {
        let basis = Self { centres: Centres { span: span.into(), count }, width };
        basis.validate().map(|()| basis)
    }

    /// The same by PRML's scale `s`: `exp(−(x − μ)² / 2s²)`.
    ///
    /// # Errors
    /// As [`spanning`](Self::spanning).
    pub fn with_scale(span: impl Into<Span>, count: usize, scale: f64) -> Result<Self, Error> {
        positive("scale", scale)?;
        Self::spanning(span, count, scale * SQRT_2)
    }

    /// The centres μ.
    pub fn centres(&self) -> Vec<f64> {
        self.centres.all()
    }

    /// The width `w`.
    pub fn width(&self) -> f64 {
        self.width
    }

    fn bump(&self, function: usize) -> Bump {
        Bump { centre: self.centres.get(function), width: self.width }
    }
}

impl Basis for Gaussian {
    fn count(&self) -> usize {
        self.centres.count
    }

    fn value(&self, function: usize, x: &[f64]) -> f64 {
        self.bump(function).derivative(0, x[0])
    }

    fn finest_scale(&self, _: Span) -> Option<f64> {
        Some(self.width)
    }

    fn support(&self, function: usize) -> Span {
        // exp(−6.5²) is far below rounding error.
        Span::around(self.centres.get(function), 6.5 * self.width)
    }

    fn column(&self, function: usize, x: &[f64], out: &mut [f64]) {
        self.bump(function).column(x, out);
    }

    fn derivative(&self, function: usize, order: usize, x: f64, _: Span) -> f64 {
        self.bump(function).derivative(order, x)
    }

    fn integral(&self, function: usize, span: Span) -> f64 {
        self.bump(function).integral(span)
    }

    fn validate(&self) -> Result<(), Error> {
        self.centres.validate(MAX_GAUSSIANS)?;
        positive("width", self.width)
    }
}

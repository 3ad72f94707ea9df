use super::bump::Bump;
use crate::basis::Basis;
use crate::error::{Error, positive};
use crate::span::Span;

/// Gaussians of several widths, each at its own centre and cut off at its [reach](Bump::REACH).
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(tag = "kind", rename = "multiscale")
)]
pub struct Multiscale {
    bumps: Vec<Bump>,
}

impl Multiscale {
    /// A basis of the given Gaussians, in that order.
    ///
    /// # Errors
    /// A width is not positive, or a centre is not finite.
    pub fn new(bumps: Vec<Bump>) -> Result<Self, Error> {
        let basis = Self { bumps };
        basis.validate().map(|()| basis)
    }

    /// The functions.
    pub fn bumps(&self) -> &[Bump] {
        &self.bumps
    }
}

impl Basis for Multiscale {
    fn count(&self) -> usize {
        self.bumps.len()
    }

    fn value(&self, function: usize, x: &[f64]) -> f64 {
        self.bumps[function].derivative(0, x[0])
    }

    fn finest_scale(&self, span: Span) -> Option<f64> {
        let near = (0..self.count()).filter(|&function| self.support(function).overlaps(span));
        Some(near.map(|function| self.bumps[function].width).fold(f64::INFINITY, f64::min))
    }

    fn support(&self, function: usize) -> Span {
        self.bumps[function].support()
    }

    fn column(&self, function: usize, x: &[f64], out: &mut [f64]) {
        self.bumps[function].column(x, out);
    }

    fn derivative(&self, function: usize, order: usize, x: f64, _: Span) -> f64 {
        self.bumps[function].derivative(order, x)
    }

    fn integral(&self, function: usize, span: Span) -> f64 {
        self.bumps[function].integral(span)
    }

    fn validate(&self) -> Result<(), Error> {
        (0..self.count()).try_for_each(|function| {
            positive("width", self.bumps[function].width)?;
            self.support(function).validate()
        })
    }
}

use super::polynomial::{MAX_DEGREE, markov_scale};
use crate::basis::Basis;
use crate::error::{Error, sized};
use crate::span::Span;

/// The book's raw powers `x, x², … x^degree`. The bias is `x⁰`.
///
/// One prior precision for all powers suits few data sets: prefer [`Polynomial`](crate::Polynomial).
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(tag = "kind", rename = "monomial")
)]
pub struct Monomial {
    degree: usize,
}

impl Monomial {
    /// Powers up to `degree`.
    ///
    /// # Errors
    /// The degree is above [`MAX_DEGREE`].
    pub fn new(degree: usize) -> Result<Self, Error> {
        let basis = Self { degree };
        basis.validate().map(|()| basis)
    }

    /// The highest power.
    pub fn degree(&self) -> usize {
        self.degree
    }
}

impl Basis for Monomial {
    fn count(&self) -> usize {
        self.degree
    }

    fn value(&self, function: usize, x: &[f64]) -> f64 {
        x[0].powi(function as i32 + 1)
    }

    fn finest_scale(&self, span: Span) -> Option<f64> {
        Some(markov_scale(span, self.degree))
    }

    fn derivative(&self, function: usize, order: usize, x: f64, _: Span) -> f64 {
        let power = function + 1;
        power
            .checked_sub(order)
            .map_or(0.0, |left| (left + 1..=power).product::<usize>() as f64 * x.powi(left as i32))
    }

    fn integral(&self, function: usize, span: Span) -> f64 {
        // The difference of the two powers, factored so that nothing cancels far from zero.
        let power = function as i32 + 1;
        let mean = (0..=power).map(|k| span.low.powi(k) * span.high.powi(power - k)).sum::<f64>()
            / f64::from(power + 1);
        span.length() * mean
    }

    fn validate(&self) -> Result<(), Error> {
        sized("degree", self.degree, 0, MAX_DEGREE)
    }
}

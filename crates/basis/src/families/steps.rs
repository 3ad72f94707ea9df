use super::logistic;
use crate::basis::Basis;
use crate::error::{Error, positive};
use crate::simd;
use crate::span::Span;

/// One logistic step, `1 / (1 + exp(−(x − centre) / scale))`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Edge {
    /// Where it is half way.
    pub centre: f64,
    /// A quarter of the distance over which its steepest slope would rise by 1.
    pub scale: f64,
}

impl Edge {
    /// Beyond this many scales it is within 10⁻¹⁰ of 0 or 1.
    const REACH: f64 = 23.0;

    /// Its value at many points.
    pub fn column(self, x: &[f64], out: &mut [f64]) {
        simd::sigmoid(self.centre, self.scale, x, out);
    }

    /// Where it is neither 0 nor 1.
    pub fn rise(self) -> Span {
        Span::around(self.centre, Self::REACH * self.scale)
    }
}

/// Logistic steps, each at its own centre and of its own scale.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(tag = "kind", rename = "steps")
)]
pub struct Steps {
    edges: Vec<Edge>,
}

impl Steps {
    /// A basis of the given steps, in that order.
    ///
    /// # Errors
    /// A scale is not positive, or a centre is not finite.
    pub fn new(edges: Vec<Edge>) -> Result<Self, Error> {
        let basis = Self { edges };
        basis.validate().map(|()| basis)
    }

    /// The functions.
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }
}

impl Basis for Steps {
    fn count(&self) -> usize {
        self.edges.len()
    }

    fn value(&self, function: usize, x: &[f64]) -> f64 {
        self.derivative(function, 0, x[0], Span::ALL)
    }

    fn finest_scale(&self, span: Span) -> Option<f64> {
        let near = self.edges.iter().filter(|edge| edge.rise().overlaps(span));
        Some(near.map(|edge| logistic::SHARPNESS * edge.scale).fold(f64::INFINITY, f64::min))
    }

    fn support(&self, function: usize) -> Span {
        Span { low: self.edges[function].rise().low, high: f64::INFINITY }
    }

    fn column(&self, function: usize, x: &[f64], out: &mut [f64]) {
        self.edges[function].column(x, out);
    }

    fn derivative(&self, function: usize, order: usize, x: f64, _: Span) -> f64 {
        let Edge { centre, scale } = self.edges[function];
        logistic::derivative(centre, scale, order, x)
    }

    fn integral(&self, function: usize, span: Span) -> f64 {
        let Edge { centre, scale } = self.edges[function];
        logistic::integral(centre, scale, span)
    }

    fn validate(&self) -> Result<(), Error> {
        self.edges.iter().try_for_each(|edge| positive("scale", edge.scale).and(edge.rise().validate()))
    }
}

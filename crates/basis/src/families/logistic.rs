//! One logistic step, `1 / (1 + exp(−(x − centre) / scale))`.

use crate::span::Span;

/// The width of a Gaussian that is as sharp as a step of scale 1. It is set by the poles at ±iπ, which
/// limit how well a polynomial can follow the step.
pub(super) const SHARPNESS: f64 = 1.7;

pub(super) fn derivative(centre: f64, scale: f64, order: usize, x: f64) -> f64 {
    let logistic = |u: f64| 1.0 / (1.0 + (-u).exp());
    let u = (x - centre) / scale;
    match order {
        0 => logistic(u),
        1 => logistic(u) * logistic(-u) / scale,
        _ => logistic(u) * logistic(-u) * (logistic(-u) - logistic(u)) / scale / scale,
    }
}

pub(super) fn integral(centre: f64, scale: f64, span: Span) -> f64 {
    let softplus = |x: f64| (x - centre).max(0.0) + scale * (-((x - centre) / scale).abs()).exp().ln_1p();
    softplus(span.high) - softplus(span.low)
}

use crate::basis::Basis;
use crate::error::Error;
use crate::span::Span;

/// One function: a straight line that rises by 1 across a span, and is 0 at its middle.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(tag = "kind", rename = "trend")
)]
pub struct Trend {
    span: Span,
    damped: bool,
}

impl Trend {
    /// The line across `span`. Beyond the span a `damped` one levels off, after rising by as much again.
    ///
    /// # Errors
    /// The span is empty.
    pub fn new(span: Span, damped: bool) -> Result<Self, Error> {
        span.validate().map(|()| Self { span, damped })
    }

    /// The straight part of the line at `x`, and how far past that the damped part has gone.
    fn split(&self, x: f64) -> (f64, f64) {
        let line = (x - self.span.at(0.5)) / self.span.length();
        let straight = if self.damped { line.clamp(-0.5, 0.5) } else { line };
        (straight, line - straight)
    }
}

impl Basis for Trend {
    fn count(&self) -> usize {
        1
    }

    fn value(&self, _: usize, x: &[f64]) -> f64 {
        let (straight, beyond) = self.split(x[0]);
        if beyond == 0.0 { straight } else { straight + beyond.tanh() }
    }

    fn finest_scale(&self, _: Span) -> Option<f64> {
        Some(if self.damped { self.span.length() } else { f64::INFINITY })
    }

    fn derivative(&self, function: usize, order: usize, x: f64, _: Span) -> f64 {
        let ((_, beyond), length) = (self.split(x), self.span.length());
        let slope = (1.0 - beyond.tanh().powi(2)) / length;
        match order {
            0 => self.value(function, &[x]),
            1 => slope,
            _ => -2.0 * beyond.tanh() * slope / length,
        }
    }

    fn integral(&self, _: usize, span: Span) -> f64 {
        let antiderivative = |x: f64| {
            let (straight, beyond) = self.split(x);
            let ln_cosh = beyond.abs() + ((-2.0 * beyond.abs()).exp_m1() / 2.0).ln_1p();
            straight * (straight / 2.0 + beyond) + ln_cosh
        };
        (antiderivative(span.high) - antiderivative(span.low)) * self.span.length()
    }

    fn validate(&self) -> Result<(), Error> {
        self.span.validate()
    }
}

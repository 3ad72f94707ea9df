use std::f64::consts::PI;

use crate::simd;
use crate::span::Span;

/// One Gaussian, `exp(−((x − centre) / width)²)`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Bump {
    /// Where it peaks.
    pub centre: f64,
    /// The distance at which it has fallen to 1/e.
    pub width: f64,
}

impl Bump {
    /// Beyond this many widths, a Gaussian of the automatic fit counts as zero. It has fallen to 10⁻⁷ by
    /// then, and the cost of a fit grows with the square of the reach.
    pub const REACH: f64 = 4.0;

    /// The interval within its [`REACH`](Self::REACH).
    pub fn support(self) -> Span {
        Span::around(self.centre, Self::REACH * self.width)
    }

    /// Its value at many points.
    pub fn column(self, x: &[f64], out: &mut [f64]) {
        simd::gaussian(self.centre, self.width, x, out);
    }

    /// Its value, or its first or second derivative.
    pub fn derivative(self, order: usize, x: f64) -> f64 {
        let u = ((x - self.centre) / self.width).clamp(-40.0, 40.0);
        let value = (-u * u).exp();
        match order {
            0 => value,
            1 => -2.0 * u * value / self.width,
            _ => (4.0 * u * u - 2.0) * value / self.width / self.width,
        }
    }

    /// Its integral over `span`.
    pub fn integral(self, span: Span) -> f64 {
        let erf = |x: f64| libm::erf((x - self.centre) / self.width);
        self.width * PI.sqrt() / 2.0 * (erf(span.high) - erf(span.low))
    }
}

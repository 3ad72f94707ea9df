use crate::centres::Centres;
use crate::error::positive;
use crate::{Basis, Error, Span, simd};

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
    /// [`MAX_FUNCTIONS`](crate::MAX_FUNCTIONS).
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

    fn argument(&self, function: usize, x: f64) -> f64 {
        (x - self.centres.get(function)) / self.scale
    }
}

fn logistic(u: f64) -> f64 {
    1.0 / (1.0 + (-u).exp())
}

impl Basis for Sigmoid {
    fn count(&self) -> usize {
        self.centres.count
    }

    fn value(&self, function: usize, x: &[f64]) -> f64 {
        logistic(self.argument(function, x[0]))
    }

    fn finest_scale(&self, _: Span) -> Option<f64> {
        // Set by the poles at ±iπs, which limit how well a polynomial can follow the step.
        Some(1.7 * self.scale)
    }

    fn column(&self, function: usize, x: &[f64], out: &mut [f64]) {
        simd::sigmoid(self.centres.get(function), self.scale, x, out);
    }

    fn derivative(&self, function: usize, order: usize, x: f64, _: Span) -> f64 {
        let u = self.argument(function, x);
        let (up, down) = (logistic(u), logistic(-u));
        match order {
            0 => up,
            1 => up * down / self.scale,
            _ => up * down * (down - up) / self.scale / self.scale,
        }
    }

    fn integral(&self, function: usize, span: Span) -> f64 {
        let softplus = |x: f64| {
            let ramp = (x - self.centres.get(function)).max(0.0);
            ramp + self.scale * (-self.argument(function, x).abs()).exp().ln_1p()
        };
        softplus(span.high) - softplus(span.low)
    }

    fn validate(&self) -> Result<(), Error> {
        self.centres.validate()?;
        positive("scale", self.scale)
    }
}

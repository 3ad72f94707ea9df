//! The two usual shapes of a line in a spectrum.

use std::f64::consts::PI;

use ridge_basis_basis::Span;

/// A peak as a line, whose shape may be Gaussian, Lorentzian or a mix of them.
#[derive(Debug, Clone, Copy)]
pub(super) struct Line {
    pub(super) centre: f64,
    pub(super) height: f64,
    /// At half its height.
    pub(super) half_width: f64,
}

impl Line {
    pub(super) fn gaussian(self, x: f64) -> f64 {
        self.height * (-self.reduced(x).powi(2)).exp2()
    }

    pub(super) fn lorentzian(self, x: f64) -> f64 {
        self.height / (1.0 + self.reduced(x).powi(2))
    }

    /// The area of the Lorentzian on both sides of `span`, to any distance.
    pub(super) fn area_beyond(self, span: Span) -> f64 {
        self.height * self.half_width * (PI + self.reduced(span.low).atan() - self.reduced(span.high).atan())
    }

    fn reduced(self, x: f64) -> f64 {
        (x - self.centre) / self.half_width
    }
}

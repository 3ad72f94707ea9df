//! Student's distribution, for tails that are heavier than Gaussian.

use std::f64::consts::PI;

/// Student's t of scale 1. With very many degrees of freedom it is Gaussian.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Student {
    pub(super) freedom: f64,
    ln_peak: f64,
}

impl Student {
    pub(super) fn new(freedom: f64) -> Self {
        let ln_peak =
            libm::lgamma((freedom + 1.0) / 2.0) - libm::lgamma(freedom / 2.0) - (freedom * PI).ln() / 2.0;
        Self { freedom, ln_peak }
    }

    pub(super) fn ln_density(self, value: f64) -> f64 {
        self.ln_peak - (self.freedom + 1.0) / 2.0 * (value * value / self.freedom).ln_1p()
    }

    /// The expected precision of a row with this residual (PRML exercise 12.24).
    pub(super) fn weight(self, value: f64) -> f64 {
        (self.freedom + 1.0) / (self.freedom + value * value)
    }

    /// Fisher's information on the location.
    pub(super) fn information(self) -> f64 {
        (self.freedom + 1.0) / (self.freedom + 3.0)
    }
}

use std::ops::RangeInclusive;

use ridge_basis_basis::{Bump, Span};

/// Evenly spaced places for Gaussians of one width, with one at the middle of the data.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rung {
    pub(super) width: f64,
    spacing: f64,
    data: Span,
}

impl Rung {
    /// `overlap` is the width in spacings.
    pub(super) fn new(data: Span, width: f64, overlap: f64) -> Self {
        Self { width, spacing: width / overlap, data }
    }

    pub(super) fn bump(self, place: i64) -> Bump {
        Bump { centre: self.data.at(0.5) + place as f64 * self.spacing, width: self.width }
    }

    /// The place nearest to `x`.
    pub(super) fn place_of(self, x: f64) -> i64 {
        ((x - self.data.at(0.5)) / self.spacing).round() as i64
    }

    /// The places over the data and far enough beyond that the prior does not sag at the ends.
    pub(super) fn places(self) -> RangeInclusive<i64> {
        let last = ((self.data.length() / 2.0 + 2.0 * self.width) / self.spacing + 1e-3) as i64;
        -last..=last
    }

    /// The prior variance of the curve, if each weight has variance 1.
    pub(super) fn gain(self) -> f64 {
        self.width / self.spacing * std::f64::consts::FRAC_PI_2.sqrt()
    }
}

use std::ops::RangeInclusive;

use ridge_basis_basis::{Bump, Multiscale, Span};

/// At this many widths a Gaussian is clear of a row.
const CLEAR: f64 = Multiscale::REACH + 1.0;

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

    /// The runs of places about the `nodes`, and far enough beyond the ends that the prior does not sag
    /// there. Only a gap of very many widths parts two runs.
    fn runs(self, nodes: &[f64]) -> Vec<RangeInclusive<i64>> {
        let last = ((self.data.length() / 2.0 + 2.0 * self.width) / self.spacing + 1e-3) as i64;
        let (mut runs, mut first) = (Vec::new(), -last);
        for gap in nodes.windows(2).filter(|pair| pair[1] - pair[0] > 64.0 * self.width) {
            runs.push(first..=self.place_of(gap[0] + CLEAR * self.width));
            first = self.place_of(gap[1] - CLEAR * self.width);
        }
        runs.push(first..=last);
        runs
    }

    pub(super) fn places(self, nodes: &[f64]) -> impl Iterator<Item = i64> {
        self.runs(nodes).into_iter().flatten()
    }

    /// A Gaussian at each place, in order of their ends. Between runs are ever wider ones, which reach
    /// no row and only keep up the prior's variance.
    pub(super) fn bumps(self, nodes: &[f64]) -> Vec<Bump> {
        let runs = self.runs(nodes);
        let mut bumps: Vec<_> = runs.iter().cloned().flatten().map(|place| self.bump(place)).collect();
        for pair in runs.windows(2) {
            let (left, right) = (self.bump(*pair[0].end()).centre, self.bump(*pair[1].start()).centre);
            let (mut distance, mut width) = (self.spacing, self.width);
            while distance < (right - left) / 2.0 {
                bumps.extend([left + distance, right - distance].map(|centre| Bump { centre, width }));
                width = self.width + distance / CLEAR;
                distance += width * self.spacing / self.width;
            }
        }
        bumps.sort_by(|&a, &b| Multiscale::end_of(a).total_cmp(&Multiscale::end_of(b)));
        bumps
    }

    /// The prior variance of the curve, if each weight has variance 1.
    pub(super) fn gain(self) -> f64 {
        self.width / self.spacing * std::f64::consts::FRAC_PI_2.sqrt()
    }
}

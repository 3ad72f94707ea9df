//! One piece of a baseline.

use ridge_basis_ridge::Estimate;

use super::line::Line;

/// The polynomial through a profile at a pair of feet, and at up to one more point beyond each, less the
/// tails that the lines over it have at those points.
#[derive(Debug, Clone)]
pub(super) struct Bridge {
    /// Indices into the profile's grid.
    pub(super) feet: [usize; 2],
    /// The `(x, y)` of the feet, then of the others.
    points: Vec<(f64, f64)>,
    lines: Vec<Line>,
    /// The share of the lines that is Lorentzian.
    pub(super) share: Estimate,
    /// What they would add at each point if all of them were.
    lifts: Vec<f64>,
}

impl Bridge {
    /// One with no tails.
    pub(super) fn new(feet: [usize; 2], points: Vec<(f64, f64)>) -> Self {
        Self { feet, points, lines: Vec::new(), share: Estimate::default(), lifts: Vec::new() }
    }

    pub(super) fn set_tails(&mut self, lines: Vec<Line>, share: Estimate) {
        (self.lines, self.share) = (lines, share);
        self.lifts = self.points.iter().map(|&(x, _)| self.lorentzian(x)).collect();
    }

    fn lorentzian(&self, x: f64) -> f64 {
        self.lines.iter().map(|line| line.lorentzian(x)).sum()
    }

    pub(super) fn level(&self, x: f64) -> f64 {
        let through: f64 = self.terms(x, 1.0).zip(&self.points).map(|((_, weight), (_, y))| weight * y).sum();
        through - self.share.mean * self.lift(x)
    }

    /// How far wholly Lorentzian lines would lift the polynomial through the profile at `x`.
    pub(super) fn lift(&self, x: f64) -> f64 {
        self.lifts.iter().zip(self.terms(x, 1.0)).map(|(lift, (_, weight))| weight * lift).sum()
    }

    /// A size that was measured from that polynomial, and to which such lines would add `lifted`.
    pub(super) fn with_tails(&self, size: Estimate, lifted: f64) -> Estimate {
        Estimate { mean: size.mean + self.share.mean * lifted, sd: size.sd.hypot(self.share.sd * lifted) }
    }

    fn spans(&self, x: f64) -> bool {
        self.points[0].0 < x && x < self.points[1].0
    }

    /// The x of each point, with its weight in `factor` times the polynomial at `x`, by Lagrange's formula.
    pub(super) fn terms(&self, x: f64, factor: f64) -> impl Iterator<Item = (f64, f64)> {
        self.points.iter().map(move |&(own, _)| {
            let others = self.points.iter().filter(|(other, _)| *other != own);
            (own, factor * others.map(|(other, _)| (x - other) / (own - other)).product::<f64>())
        })
    }

    /// The same for the profile's height above it.
    pub(super) fn net_terms(&self, x: f64, factor: f64) -> impl Iterator<Item = (f64, f64)> {
        self.terms(x, -factor).chain([(x, factor)])
    }
}

/// Of bridges in order of x, the one that spans a point of the grid, or else the next, or else the last.
pub(super) fn bridge_for(bridges: &[Bridge], index: usize) -> &Bridge {
    &bridges[bridges.partition_point(|bridge| bridge.feet[1] < index).min(bridges.len() - 1)]
}

/// The one that has `x` between its feet.
pub(super) fn bridge_over(bridges: &[Bridge], x: f64) -> Option<&Bridge> {
    bridges.get(bridges.partition_point(|bridge| bridge.points[1].0 <= x)).filter(|bridge| bridge.spans(x))
}

/// The tails at `x` of the lines over those `bridges` that do not span it.
pub(super) fn tails_at(bridges: &[Bridge], x: f64) -> f64 {
    let others = bridges.iter().filter(|bridge| bridge.share.mean > 0.0 && !bridge.spans(x));
    others.map(|bridge| bridge.share.mean * bridge.lorentzian(x)).sum()
}

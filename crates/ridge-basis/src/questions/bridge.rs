//! One piece of a baseline.

/// The polynomial through a profile at a pair of feet, and at up to one more point beyond each.
#[derive(Debug, Clone)]
pub(super) struct Bridge {
    /// Indices into the profile's grid.
    pub(super) feet: [usize; 2],
    /// The `(x, y)` of the feet, then of the others.
    pub(super) points: Vec<(f64, f64)>,
}

impl Bridge {
    pub(super) fn level(&self, x: f64) -> f64 {
        self.terms(x, 1.0).zip(&self.points).map(|((_, weight), (_, y))| weight * y).sum()
    }

    /// The x of each point, with its weight in `factor` times the level at `x`, by Lagrange's formula.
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
    bridges
        .get(bridges.partition_point(|bridge| bridge.points[1].0 <= x))
        .filter(|bridge| bridge.points[0].0 < x)
}

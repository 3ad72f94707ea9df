/// The noise along x relative to its typical level: piecewise linear in its logarithm, and constant
/// beyond the data.
#[derive(Debug, Clone, PartialEq)]
pub struct NoiseProfile {
    /// In order of x.
    pub knots: Vec<Knot>,
}

/// One point of a [`NoiseProfile`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Knot {
    /// Where it is.
    pub x: f64,
    /// The logarithm of the relative standard deviation there.
    pub ln_sd: f64,
}

impl NoiseProfile {
    /// The standard deviation at `x` over the typical one.
    pub fn at(&self, x: f64) -> f64 {
        let next = self.knots.partition_point(|knot| knot.x <= x);
        match (self.knots[..next].last(), self.knots.get(next)) {
            (Some(low), Some(high)) => {
                (low.ln_sd + (high.ln_sd - low.ln_sd) * ((x - low.x) / (high.x - low.x))).exp()
            }
            (Some(knot), None) | (None, Some(knot)) => knot.ln_sd.exp(),
            (None, None) => 1.0,
        }
    }

    /// Where the noise is least, and where it is most.
    pub fn extremes(&self) -> Option<[Knot; 2]> {
        let order = |a: &&Knot, b: &&Knot| a.ln_sd.total_cmp(&b.ln_sd);
        Some([*self.knots.iter().min_by(order)?, *self.knots.iter().max_by(order)?])
    }
}

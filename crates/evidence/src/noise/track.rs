//! What the rows show of correlated noise, between them and a little way beyond.

use std::sync::OnceLock;

use ridge_basis_ridge::{Correlation, Filter};

/// The residuals of a fit under correlated noise, in standard deviations.
#[derive(Debug, Clone)]
pub struct Track {
    /// Their correlation.
    pub correlation: Correlation,
    /// Where they are, ascending.
    pub x: Vec<f64>,
    /// What they are.
    pub residuals: Vec<f64>,
    /// What is known at each row from the rows up to it, and from the rows down to it.
    filtered: OnceLock<[Vec<Belief>; 2]>,
}

/// What is known of the correlated part somewhere.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Belief {
    /// Its mean.
    pub mean: f64,
    /// Its variance.
    pub variance: f64,
    /// The share of an error in the curve, if that is the same at the rows, that the mean makes up for.
    pub pull: f64,
}

impl Track {
    /// `x` ascends, and is as long as `residuals`.
    pub fn new(correlation: Correlation, x: Vec<f64>, residuals: Vec<f64>) -> Self {
        Self { correlation, x, residuals, filtered: OnceLock::new() }
    }

    fn filter(&self, rows: impl Iterator<Item = usize>, direction: f64) -> Vec<Belief> {
        let (mut filter, mut mean, mut pull) = (Filter::new(self.correlation), 0.0, 0.0);
        let step = |row: usize| {
            let gain = filter.advance(direction * self.x[row]);
            gain.whiten(self.residuals[row], &mut mean);
            gain.whiten(1.0, &mut pull);
            Belief { mean, variance: filter.variance(), pull }
        };
        rows.map(step).collect()
    }

    /// The correlated part at `x`, from the rows on both sides.
    pub fn at(&self, x: f64) -> Belief {
        let (count, Correlation { length, share }) = (self.x.len(), self.correlation);
        let [up, down] =
            self.filtered.get_or_init(|| [self.filter(0..count, 1.0), self.filter((0..count).rev(), -1.0)]);
        let next = self.x.partition_point(|&own| own <= x);
        let left = next.checked_sub(1).map(|row| (up[row], x - self.x[row]));
        let right = self.x.get(next).map(|own| (down[count - 1 - next], own - x));
        // Each side includes the prior, which must count once.
        let (mut precision, mut mean, mut pull) = (share.recip(), 0.0, 0.0);
        for (side, distance) in left.into_iter().chain(right) {
            let decay = (-distance / length).exp();
            let variance = share + decay * decay * (side.variance - share);
            precision += variance.recip() - share.recip();
            mean += decay * side.mean / variance;
            pull += decay * side.pull / variance;
        }
        Belief { mean: mean / precision, variance: precision.recip(), pull: pull / precision }
    }

    /// The x of the row that is nearest to `x`.
    pub fn nearest(&self, x: f64) -> f64 {
        let next = self.x.partition_point(|&own| own <= x);
        let around = self.x[next.saturating_sub(1)..].iter().take(2);
        around.copied().min_by(|a, b| (a - x).abs().total_cmp(&(b - x).abs())).unwrap_or(x)
    }
}

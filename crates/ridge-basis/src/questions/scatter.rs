//! How far the targets scatter with no curve at all, which R² compares the residuals with.

use std::ops::Range;

use ndarray::{Array1, s};
use ridge_basis_basis::Bias;
use ridge_basis_ridge::{Data, parallel};

/// Rows that stay in the cache between the pass for their mean and the pass for their squares.
const PIECE_ROWS: usize = 2048;
/// Rows that are worth a thread's task.
const TASK_ROWS: usize = 1 << 16;

/// The share of the targets' weighted sum of squares that a fit with this residual explains. As in R's
/// `lm`, the squares are about the weighted mean, or about zero if the model has no constant. `None` if
/// there is nothing to explain.
pub(crate) fn r_squared(data: &Data, bias: Bias, rmse: f64) -> Option<f64> {
    let targets = data.t_span();
    let origin = if bias == Bias::None { 0.0 } else { targets.at(0.5) };
    let unit = (targets.high - origin).abs().max((targets.low - origin).abs());
    if !unit.is_normal() {
        return None;
    }
    let task = |rows: Range<usize>| {
        let pieces = parallel::pieces(rows, PIECE_ROWS).map(|rows| Scatter::of(data, rows, origin, unit));
        pieces.fold(Scatter::default(), Scatter::merge)
    };
    let Scatter { weight, mean, squares } =
        parallel::reduce(0..data.t().len(), TASK_ROWS, &task, &Scatter::merge);
    let total = if bias == Bias::None { squares + weight * mean * mean } else { squares };
    Some(1.0 - data.rows() as f64 * (rmse / unit).powi(2) / total)
}

/// Some targets' total weight, their mean, and their sum of squares about it.
#[derive(Clone, Copy, Default)]
struct Scatter {
    weight: f64,
    mean: f64,
    squares: f64,
}

impl Scatter {
    /// The targets are measured from `origin` in `unit`s, so that no square overflows.
    fn of(data: &Data, rows: Range<usize>, origin: f64, unit: f64) -> Self {
        let per_unit = unit.recip();
        let mut t = data.t().slice(s![rows.clone()]).mapv(|t| (t - origin) * per_unit);
        let Some(root_weights) = data.root_weights(rows).map(Array1::from) else {
            let mean = t.mean().unwrap_or(0.0);
            t -= mean;
            return Self { weight: t.len() as f64, mean, squares: t.dot(&t) };
        };
        // A deleted row may hold any target at all.
        t.zip_mut_with(&root_weights, |t, &root| *t = if root > 0.0 { *t * root } else { 0.0 });
        let weight = root_weights.dot(&root_weights);
        let mean = if weight > 0.0 { t.dot(&root_weights) / weight } else { 0.0 };
        t.scaled_add(-mean, &root_weights);
        Self { weight, mean, squares: t.dot(&t) }
    }

    /// Chan, Golub and LeVeque's pairwise update, in which nothing cancels.
    fn merge(self, other: Self) -> Self {
        let (weight, step) = (self.weight + other.weight, other.mean - self.mean);
        let share = if weight > 0.0 { other.weight / weight } else { 0.0 };
        let between = self.weight * share * step * step;
        Self { weight, mean: self.mean + share * step, squares: self.squares + other.squares + between }
    }
}

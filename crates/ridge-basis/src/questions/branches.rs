//! Rows whose x doubles back onto another curve, as in a hysteresis loop or stacked series.

use ridge_basis_basis::Basis;
use ridge_basis_ridge::Data;

use super::warning::Warning;
use crate::model::Model;

/// x has turned once it is back by this share of its range, which jitter in x is not.
const TURN: f64 = 0.2;
/// Branches have at least so many rows on average. Rows in no order turn every second or third.
const FEWEST_ROWS: usize = 5;
/// So many more branches than that allows may come early.
const EARLY_TURNS: usize = 1000;
/// The branches differ if their residuals are rougher in order of x than in their own by this factor, and
/// by so many over the root of the number of rows in its logarithm, which is about five standard errors.
const ROUGHER: f64 = 1.3;
const CLEARLY: f64 = 4.0;

impl<B: Basis> Model<B> {
    /// The warning, if the rows have branches that differ.
    pub(super) fn branches(&self, data: &Data) -> Option<Warning> {
        if !self.is_curve() || data.rows() < data.t().len() {
            return None;
        }
        let (x, _) = data.columns(0..data.rows());
        let starts = starts(&x, TURN * data.span().length(), x.len() / FEWEST_ROWS)?;
        let residuals = self.residuals(data.x(), data.t()).ok()?;
        let step = |one: usize, other: usize| (residuals[one] - residuals[other]).abs();
        let within =
            (1..x.len()).filter(|row| starts.binary_search(row).is_err()).map(|row| step(row - 1, row));
        let own = within.sum::<f64>() / (x.len() - 1 - starts.len()) as f64;
        let mut order: Vec<_> = (0..x.len()).collect();
        order.sort_by(|&one, &other| x[one].total_cmp(&x[other]));
        let along_x = order.windows(2).map(|pair| step(pair[0], pair[1])).sum::<f64>() / (x.len() - 1) as f64;
        let factor = ROUGHER.max((CLEARLY / (x.len() as f64).sqrt()).exp());
        // Residuals at the level of rounding say nothing.
        let is_visible = along_x > 1e-8 * data.t_span().length();
        (is_visible && along_x > factor * own).then_some(Warning::Branches { starts, rows: x.len() })
    }
}

/// The first row of each branch but the first; `None` if there is one branch, or more than `most`.
fn starts(x: &[f64], turn: f64, most: usize) -> Option<Vec<usize>> {
    let first_move = x.iter().map(|own| own - x[0]).find(|moved| moved.abs() > turn)?;
    let (mut starts, mut direction, mut furthest) = (Vec::new(), first_move.signum(), 0);
    for row in 1..x.len() {
        let advance = direction * (x[row] - x[furthest]);
        if advance >= 0.0 {
            furthest = row;
        } else if advance < -turn {
            // A series that starts again has flown back in one step, which is no branch.
            if starts.last() != Some(&furthest) {
                starts.push(furthest + 1);
            }
            (direction, furthest) = (-direction, row);
            // Rows in no order show as much long before their end.
            (starts.len() < most.min(EARLY_TURNS + row / FEWEST_ROWS)).then_some(())?;
        }
    }
    (!starts.is_empty()).then_some(starts)
}

//! What the residuals of a fit under plain noise show of the other kinds, by those kinds' own likelihoods.

use ridge_basis_ridge::Filter;

use super::correlated::Correlated;
use super::part::{NoisePart, RowFit};
use super::robust::Robust;
use super::ties::Resolution;
use super::varying::Varying;
use super::wild::Verdict;
use crate::request::spacing_of;

/// The gain in log likelihood at which a correlation is clear, and the least that matters between neighbours.
const CLEAR: f64 = 6.0;
const MATTERS: f64 = 0.2;

/// The kinds of noise that some residuals show.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Signs {
    /// The rows that a robust noise would set aside, worst first.
    pub wild: Vec<usize>,
    /// Whether the tails are heavy.
    pub has_heavy_tails: bool,
    /// The correlation of neighbours, if it is clear and matters.
    pub correlation: Option<f64>,
    /// Whether the size varies along x.
    pub varies: bool,
}

impl Signs {
    /// Looks at a fit. Rows that are not `ordered` in x have no neighbours.
    pub fn of(fit: &RowFit, ordered: bool) -> Self {
        let observed = super::part::Working {
            least_sd: Resolution::of(&fit.working.targets).least_sd(),
            ..fit.working.clone()
        };
        let (mut robust, mut working) =
            (Robust::new(&observed.targets, Verdict::default(), ordered), observed.clone());
        // The second look knows how common wild rows are.
        for _ in 0..2 {
            robust.update(&observed, fit);
        }
        robust.apply(&mut working);
        let mut wild = robust.wild().to_vec();
        wild.sort_by(|&a, &b| fit.residual(b).abs().total_cmp(&fit.residual(a).abs()));
        let mut signs = Self { wild, has_heavy_tails: robust.has_heavy_tails(), ..Self::default() };
        let (x, fit) = (working.x, RowFit { working: &working, ..*fit });
        if let Some(spacing) = ordered.then(|| spacing_of(x)).flatten() {
            signs.correlation = clear_correlation(&fit, spacing);
            signs.varies = signs.correlation.is_none() && Varying::is_shown_by(&fit);
        }
        signs
    }
}

/// The correlation of rows that are `spacing` apart, if it is clear and matters.
fn clear_correlation(fit: &RowFit, spacing: f64) -> Option<f64> {
    let (x, rows) = (fit.working.x, 1..fit.working.count());
    let shared: f64 = rows.clone().map(|row| fit.residual(row) * fit.residual(row - 1)).sum();
    // One that matters shows plainly in neighbours, which spares most fits the search.
    if shared < MATTERS / 2.0 * rows.map(|row| fit.residual(row).powi(2)).sum::<f64>() {
        return None;
    }
    let (correlation, gain) = Correlated::new(spacing, x[x.len() - 1] - x[0], None).estimate(fit);
    let mut filter = Filter::new(correlation);
    filter.advance(0.0);
    let of_neighbours = correlation.share * filter.advance(spacing).decay;
    (gain > CLEAR && of_neighbours > MATTERS).then_some(of_neighbours)
}

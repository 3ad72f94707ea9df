//! Leave-one-out error, and the λ at which it or the generalised score is least.

use ridge_basis_basis::Basis;
use ridge_basis_ridge::{Cells, Data, Path};

use super::search::least_penalty;
use super::tuning::Stop;

/// The sum of the squared errors of predicting each row from the others, given its residual and one less
/// its leverage. It is infinite if some row alone decides its own fit.
pub fn left_out_square(residuals: &[f64], freedoms: &[f64]) -> f64 {
    // Eight sums side by side, with no branch, make vector code.
    let square = |(residual, &freedom): (&f64, &f64)| {
        let square = (residual / freedom).powi(2);
        if freedom > 0.0 { square } else { f64::INFINITY }
    };
    let ((residuals, last_residuals), (freedoms, last_freedoms)) =
        (residuals.as_chunks::<8>(), freedoms.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (residuals, freedoms) in residuals.iter().zip(freedoms) {
        sums = std::array::from_fn(|lane| sums[lane] + square((&residuals[lane], &freedoms[lane])));
    }
    sums.iter().sum::<f64>() + last_residuals.iter().zip(last_freedoms).map(square).sum::<f64>()
}

/// The basis and rows behind a system, for what needs a second pass.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a, 'd> {
    pub(super) basis: &'a dyn Basis,
    pub(super) data: &'a Data<'d>,
    /// What may stand for the rows, where bases are only compared.
    pub(super) cells: Option<&'a Cells>,
}

impl Rows<'_, '_> {
    /// The weighted root-mean-square leave-one-out error at each penalty, in the system's units.
    pub(super) fn leave_one_out(self, path: &impl Path, lambdas: &[f64]) -> Vec<f64> {
        let Self { basis, data, cells } = self;
        let sums = match cells {
            Some(cells) => path.sum_over_cells(basis, data, cells, lambdas, left_out_square),
            None => path.sum_over_rows(basis, data, lambdas, left_out_square),
        };
        let root_mean =
            |sum: f64| if sum.is_nan() { f64::INFINITY } else { (sum / data.rows() as f64).sqrt() };
        sums.into_iter().map(root_mean).collect()
    }
}

/// The least cross-validated error.
pub(super) struct Minimum {
    pub(super) lambda: f64,
    pub(super) error: f64,
    pub(super) stop: Stop,
}

/// The global minimum of `errors`, which rates many penalties at a time: each call may be a pass over
/// the rows.
pub(super) fn minimise(path: &impl Path, errors: impl Fn(&[f64]) -> Vec<f64>) -> Minimum {
    let minimum = |ln_lambda: f64, error: f64, stop: Stop| Minimum { lambda: ln_lambda.exp(), error, stop };
    let Some((smallest, largest)) = path.extremes() else {
        return minimum(f64::INFINITY, errors(&[f64::INFINITY])[0], Stop::Optimum);
    };
    let least = least_penalty(path);
    let (low, high) = (least.map_or(smallest.ln() - 16.0, f64::ln), largest.ln() + 8.0);
    let grid = |low: f64, high: f64, steps: usize| {
        (0..=steps).map(move |step| low + (high - low) * step as f64 / steps as f64)
    };
    let best_of = |points: &[f64]| {
        let errors = errors(&points.iter().map(|ln_lambda| ln_lambda.exp()).collect::<Vec<_>>());
        ((0..points.len()).min_by(|&a, &b| errors[a].total_cmp(&errors[b])).expect("not empty"), errors)
    };

    let coarse: Vec<_> =
        grid(low, high, ((high - low) / 0.4).ceil() as usize).chain([f64::INFINITY]).collect();
    let (best, coarse_errors) = best_of(&coarse);
    if best + 2 >= coarse.len() {
        let stop = if coarse[best].is_finite() { Stop::Optimum } else { Stop::NoSignal };
        return minimum(coarse[best], coarse_errors[best], stop);
    }
    let fine: Vec<_> = grid(coarse[best.saturating_sub(1)], coarse[best + 1], 32).collect();
    let (best, errors) = best_of(&fine);
    match best.checked_sub(1).and_then(|before| errors.get(before..before + 3)) {
        Some(&[before, at, after]) if before + after > 2.0 * at && (before + after).is_finite() => {
            let vertex = (before - after) / (2.0 * (before - 2.0 * at + after));
            minimum(fine[best] + vertex * (fine[1] - fine[0]), at, Stop::Optimum)
        }
        _ if fine[best] == low && least.is_some() => minimum(low, errors[best], Stop::TooFewRows),
        _ => minimum(fine[best], errors[best], Stop::Optimum),
    }
}

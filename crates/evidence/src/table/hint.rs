//! A glance at the residuals of a plane: would curves do far better?
//!
//! It cuts each column, the fitted value and each pair of a few columns into cells, and takes out the means of
//! the cells wherever they are worth their parameters.

use ndarray::{ArrayView1, ArrayView2};

use super::rows::sample;

/// The cells of one column, and of each of a pair. Few rows get fewer.
const CELLS: usize = 9;
const PAIRED_CELLS: usize = 3;
const ROWS_PER_CELL: usize = 6;
/// Pairs are looked at among at most so many columns.
const MOST_PAIRED: usize = 8;
/// So many values say where the cells end.
const PROBES: usize = 48;
/// A small bend may show only once the large ones are out.
const SWEEPS: usize = 2;

/// The share of the root mean square of `residuals` that curves would leave, at most. The fit had `gamma`
/// effective parameters on these rows.
pub fn left_by_curves(x: ArrayView2<f64>, fitted: &[f64], residuals: &[f64], gamma: f64) -> f64 {
    let (rows, cells) = (residuals.len() as f64, (residuals.len() / ROWS_PER_CELL).min(CELLS));
    if cells < PAIRED_CELLS {
        return 1.0;
    }
    let alone = x.columns().into_iter().chain([fitted.into()]);
    let mut cuts: Vec<_> = alone.map(|values| cut(values, cells)).collect();
    if x.ncols() <= MOST_PAIRED && cells == CELLS {
        let thirds: Vec<_> = x.columns().into_iter().map(|values| cut(values, PAIRED_CELLS)).collect();
        for (index, one) in thirds.iter().enumerate() {
            let crossed =
                |other: &Vec<u8>| one.iter().zip(other).map(|(a, b)| a * PAIRED_CELLS as u8 + b).collect();
            cuts.extend(thirds[..index].iter().map(crossed));
        }
    }

    let square = |residuals: &[f64]| residuals.iter().map(|residual| residual * residual).sum::<f64>();
    // Schwarz's price of the parameters, and that of picking the best of many.
    let price = (cells - 1) as f64 / 2.0 * (rows / cells as f64).ln() + (cuts.len() as f64).ln();
    let (mut left, mut freedom, mut unexplained) = (residuals.to_vec(), rows - gamma, square(residuals));
    for _ in 0..SWEEPS {
        let before = freedom;
        for cut in &cuts {
            let (means, explained) = means(cut, &left);
            let spare = (freedom - cells as f64).max(0.0);
            if -spare / 2.0 * (1.0 - explained / unexplained).max(0.0).ln() > price {
                left.iter_mut().zip(cut).for_each(|(residual, &cell)| *residual -= means[usize::from(cell)]);
                (freedom, unexplained) = (freedom - (cells - 1) as f64, square(&left));
            }
        }
        if freedom == before {
            break;
        }
    }
    (unexplained / freedom / (square(residuals) / (rows - gamma))).sqrt().min(1.0)
}

/// Each value's cell, of so many that hold about as many values each.
fn cut(values: ArrayView1<f64>, cells: usize) -> Vec<u8> {
    let mut probes: Vec<_> = sample(values.len(), PROBES).into_iter().map(|row| values[row]).collect();
    probes.sort_unstable_by(f64::total_cmp);
    let ends: [f64; CELLS - 1] = std::array::from_fn(|cell| {
        probes.get((cell + 1) * probes.len() / cells).copied().unwrap_or(f64::INFINITY)
    });
    values.iter().map(|value| ends.iter().map(|end| u8::from(value >= end)).sum()).collect()
}

/// The mean residual in each cell, and the sum of squares that those explain.
fn means(cut: &[u8], residuals: &[f64]) -> ([f64; CELLS], f64) {
    let (mut sums, mut counts) = ([0.0; CELLS], [0f64; CELLS]);
    for (&cell, residual) in cut.iter().zip(residuals) {
        sums[usize::from(cell)] += residual;
        counts[usize::from(cell)] += 1.0;
    }
    let means = std::array::from_fn(|cell| sums[cell] / counts[cell].max(1.0));
    (means, means.iter().zip(sums).map(|(mean, sum)| mean * sum).sum())
}

//! Sums and comparisons along the rows of a matrix.

use fearless_simd::dispatch;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use ridge_basis_basis::simd::level;

use super::parallel;
use super::scaling::unit_near;

pub(crate) fn by_rows(matrix: Array2<f64>) -> Array2<f64> {
    if matrix.is_standard_layout() { matrix } else { matrix.as_standard_layout().into_owned() }
}

/// `==`, which costs nothing for two views of one array, and otherwise runs on vectors.
#[doc(hidden)]
pub fn are_equal(one: ArrayView2<f64>, other: ArrayView2<f64>) -> bool {
    match (one.to_slice(), other.to_slice()) {
        (Some(left), Some(right)) if one.dim() == other.dim() => {
            std::ptr::eq(left, right)
                || dispatch!(level(), _simd => left.iter().zip(right).fold(true, |all, (a, b)| all & (a == b)))
        }
        _ => one == other,
    }
}

/// The logarithm of a triangle's determinant.
pub(crate) fn ln_det(triangle: &Array2<f64>) -> f64 {
    triangle.diag().fold(0.0, |sum, pivot| sum + pivot.ln())
}

/// The sum of the rows, each times its share.
pub(crate) fn combine_rows(rows: ArrayView2<f64>, shares: ArrayView1<f64>) -> Array1<f64> {
    let task = |run: std::ops::Range<usize>| {
        let mut sum = Array1::zeros(rows.ncols());
        match (rows.to_slice(), sum.as_slice_mut()) {
            (Some(entries), Some(sum)) => dispatch!(level(), _simd => for row in run {
                let (share, own) = (shares[row], &entries[row * sum.len()..][..sum.len()]);
                sum.iter_mut().zip(own).for_each(|(sum, entry)| *sum += share * entry);
            }),
            _ => run.for_each(|row| sum.scaled_add(shares[row], &rows.row(row))),
        }
        sum
    };
    parallel::reduce(0..rows.nrows(), ((1 << 18) / rows.ncols().max(1)).max(32), &task, &|a, b| a + b)
}

pub(crate) fn row_squares(matrix: ArrayView2<f64>) -> Array1<f64> {
    if matrix.strides()[1] == 1 {
        return matrix.map_axis(Axis(1), |row| row.dot(&row));
    }
    let task = |columns: std::ops::Range<usize>| {
        let mut squares = Array1::zeros(matrix.nrows());
        columns.for_each(|column| {
            squares.zip_mut_with(&matrix.column(column), |square, entry| *square += entry * entry)
        });
        squares
    };
    parallel::reduce(0..matrix.ncols(), ((1 << 19) / matrix.nrows().max(1)).max(32), &task, &|a, b| a + b)
}

/// The length of each row, where squares would overflow or underflow too.
pub(crate) fn row_lengths(matrix: ArrayView2<f64>) -> Array1<f64> {
    let mut lengths = row_squares(matrix).sqrt();
    for (row, length) in
        lengths.iter_mut().enumerate().filter(|(_, length)| !(1e-140..1e140).contains(*length))
    {
        let row = matrix.row(row);
        let unit = unit_near(row.fold(0.0, |most, entry| entry.abs().max(most)));
        *length = row.fold(0.0, |sum, entry| sum + (entry / unit).powi(2)).sqrt() * unit;
    }
    lengths
}

//! QR decompositions whose `Q` is formed: for products with many vectors, and for matrices of low rank.

use fearless_simd::{dispatch, prelude::*};
use ndarray::{Array2, ArrayView1, ArrayView2, ShapeBuilder};
use ridge_basis_basis::simd::level;

use super::block::Block;
use super::vector::dot;

/// A square below this counts as zero, as in a Householder update.
const LEAST_SQUARE: f64 = 1e-280;

/// Replaces the columns of `block` by those of `Q`, and gives the upper triangle `R`. The columns of `Q` are
/// orthonormal, but for zeros in place of those that depend on the ones before.
///
/// Gram and Schmidt's process is exact if done twice. A remainder that the second time still halves was
/// rounding error (Parlett, *The Symmetric Eigenvalue Problem*, after Kahan).
pub(crate) fn orthonormalise(block: &mut Block) -> Array2<f64> {
    dispatch!(level(), simd => sweep(simd, block))
}

#[inline(always)]
fn sweep<S: Simd>(simd: S, block: &mut Block) -> Array2<f64> {
    let (stride, size) = (block.stride(), block.columns().len());
    let mut triangle = Array2::zeros((size, size));
    for j in 0..size {
        let (axes, rest) = block.entries_mut().split_at_mut(j * stride);
        let (column, mut squares) = (&mut rest[..stride], [0.0; 2]);
        for square in &mut squares {
            for (i, axis) in axes.chunks_exact(stride).enumerate() {
                triangle[[i, j]] += take_out(simd, column, axis);
            }
            *square = dot(simd, column, column);
        }
        if squares[1] > (squares[0] / 4.0).max(LEAST_SQUARE) {
            triangle[[j, j]] = squares[1].sqrt();
            let per_length = triangle[[j, j]].recip();
            column.iter_mut().for_each(|entry| *entry *= per_length);
        } else {
            column.fill(0.0);
        }
    }
    triangle
}

/// Orthonormal columns `Q` and rows `R` whose product misses each column of `matrix` by less than its
/// `tolerance`, unless that takes more than `most`. The longest remainder gives each next column.
pub(crate) fn low_rank(
    matrix: ArrayView2<f64>,
    tolerance: ArrayView1<f64>,
    most: usize,
) -> Option<[Array2<f64>; 2]> {
    let mut block = Block::of(matrix);
    let (axes, shares) = dispatch!(level(), simd => pivot(simd, &mut block, tolerance, most))?;
    let (stride, rank) = (block.stride(), axes.len() / block.stride());
    let q = Array2::from_shape_fn((matrix.nrows(), rank).f(), |(row, axis)| axes[axis * stride + row]);
    Some([q, Array2::from_shape_vec((rank, matrix.ncols()), shares).expect("a row an axis")])
}

#[inline(always)]
fn pivot<S: Simd>(
    simd: S,
    block: &mut Block,
    tolerance: ArrayView1<f64>,
    most: usize,
) -> Option<(Vec<f64>, Vec<f64>)> {
    let (stride, mut axes, mut shares) = (block.stride(), Vec::new(), Vec::new());
    let mut squares: Vec<_> = block.columns().map(|column| dot(simd, column, column)).collect();
    for _ in 0..=most {
        let left = (0..squares.len()).filter(|&j| squares[j] > tolerance[j].powi(2).max(LEAST_SQUARE));
        let Some(longest) = left.max_by(|&one, &other| squares[one].total_cmp(&squares[other])) else {
            return Some((axes, shares));
        };
        let mut axis = block.entries()[longest * stride..][..stride].to_vec();
        for earlier in axes.chunks_exact(stride) {
            take_out(simd, &mut axis, earlier);
        }
        let square = dot(simd, &axis, &axis);
        (square > squares[longest] / 4.0).then_some(())?;
        axis.iter_mut().for_each(|entry| *entry /= square.sqrt());
        for (column, square) in block.columns_mut().zip(&mut squares) {
            shares.push(take_out(simd, column, &axis));
            *square = dot(simd, column, column);
        }
        axes.extend(axis);
    }
    None
}

/// Takes from `column` its share of an `axis` of length 1, and gives that.
#[inline(always)]
fn take_out<S: Simd>(simd: S, column: &mut [f64], axis: &[f64]) -> f64 {
    let share = dot(simd, axis, column);
    for (own, axis) in column.chunks_exact_mut(S::f64s::LEN).zip(axis.chunks_exact(S::f64s::LEN)) {
        S::f64s::from_slice(simd, axis).mul_add(-share, S::f64s::from_slice(simd, own)).store_slice(own);
    }
    share
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Wide Gaussians, repeats and a column of zeros.
    fn dependent() -> Array2<f64> {
        Array2::from_shape_fn((45, 30), |(row, column)| match column {
            7 => 0.0,
            _ => (-(row as f64 / 45.0 - (column % 27) as f64 / 27.0).powi(2)).exp(),
        })
    }

    #[track_caller]
    fn assert_small(errors: [Array2<f64>; 2]) {
        assert!(errors.iter().flatten().all(|entry| entry.abs() < 1e-14), "{errors:?}");
    }

    #[test]
    fn a_low_rank_is_found_or_refused() {
        let (matrix, tolerance) = (dependent(), ndarray::Array1::from_elem(30, 1e-14));
        let [q, r] = low_rank(matrix.view(), tolerance.view(), 15).unwrap();
        assert_small([q.dot(&r) - &matrix, q.t().dot(&q) - Array2::<f64>::eye(q.ncols())]);
        assert!(low_rank(matrix.view(), tolerance.view(), q.ncols() - 1).is_none());
    }

    #[test]
    fn dependent_columns_leave_the_others_orthonormal() {
        let matrix = dependent();
        let mut block = Block::of(matrix.view());
        let (r, q) = (orthonormalise(&mut block), block.view_mut());
        let kept = Array2::from_diag(&r.diag().mapv(|entry| f64::from(entry > 0.0)));
        assert_small([q.dot(&r) - &matrix, q.t().dot(&q) - kept]);
    }
}

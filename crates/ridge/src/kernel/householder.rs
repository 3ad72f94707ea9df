//! Updating a triangular factor with more rows: the kernel under every route but the Gram matrix.

use fearless_simd::{dispatch, prelude::*};
use ndarray::{Array2, ArrayView2, Axis};
use ridge_basis_basis::simd::level;

use super::block::{Block, LANES};
use super::vector::dot;

/// How many rows to fold at a time, so that a block stays in the nearest cache that can hold it.
pub(crate) fn block_rows(columns: usize) -> usize {
    let fitting = if columns <= 56 { 3_600 / columns } else { (48_000 / columns).min(128) };
    fitting.clamp(32, 512) / LANES * LANES
}

/// Replaces the upper triangle `R`, stored by rows, with one whose Gram matrix is `RᵀR + BᵀB`.
///
/// One Householder reflection a column (Golub and Van Loan, section 5.2), so the result is backward
/// stable column by column. The diagonal stays non-negative. `block` is used up. The squares of the
/// entries must not overflow; entries below 10⁻¹⁴⁰ count as zero.
pub(crate) fn fold(triangle: &mut [f64], block: &mut Block) {
    fold_leading(triangle, block, block.entries().len() / block.stride());
}

/// [`fold`] for the first `pivots` rows of the triangle alone. The later columns of `block` are left
/// holding what the first ones cannot fit of them, so each of many targets costs the same as one.
pub(crate) fn fold_leading(triangle: &mut [f64], block: &mut Block, pivots: usize) {
    let stride = block.stride();
    dispatch!(level(), simd => reflect_all(simd, triangle, block.entries_mut(), stride, pivots));
}

/// [`fold`] for rows in any layout.
pub(crate) fn fold_rows(triangle: &mut Array2<f64>, rows: ArrayView2<f64>) {
    let mut block = Block::default();
    for rows in rows.axis_chunks_iter(Axis(0), block_rows(rows.ncols())) {
        block.reshape(rows.nrows(), rows.ncols());
        block.view_mut().assign(&rows);
        fold(triangle.as_slice_mut().expect("triangles are stored by rows"), &mut block);
    }
}

/// The triangle of the rows behind both triangles.
pub(crate) fn merge(mut triangle: Array2<f64>, other: Array2<f64>) -> Array2<f64> {
    fold_rows(&mut triangle, other.view());
    triangle
}

#[inline(always)]
fn reflect_all<S: Simd>(simd: S, triangle: &mut [f64], block: &mut [f64], stride: usize, pivots: usize) {
    let size = block.len() / stride;
    let Some(first) = block.iter().position(|&entry| entry != 0.0).map(|index| index / stride) else {
        return;
    };
    let (mut on_stack, mut on_heap) = ([0.0; 32], Vec::new());
    // Entry k is the pivot column's dot product with column k, then the multiple of it to subtract.
    let work = on_stack.get_mut(..size).unwrap_or_else(|| {
        on_heap.resize(size, 0.0);
        &mut on_heap
    });
    let pivot = &block[first * stride..][..stride];
    for (work, column) in work[first..].iter_mut().zip(block[first * stride..].chunks_exact(stride)) {
        *work = dot(simd, pivot, column);
    }
    for j in first..pivots {
        let row = &mut triangle[j * size..][j..size];
        let (diagonal, below) = (row[0], work[j]);
        let work = &mut work[j + 1..];
        if below > 1e-280 {
            let norm = (diagonal * diagonal + below).sqrt();
            let (per_norm, per_head) = (norm.recip(), (norm + diagonal).recip());
            row[0] = norm;
            for (entry, work) in row[1..].iter_mut().zip(work.iter_mut()) {
                let updated = (diagonal * *entry + *work) * per_norm;
                (*entry, *work) = (updated, (*entry + updated) * per_head);
            }
        } else {
            work.fill(0.0);
        }
        let (pivot, rest) = block[j * stride..].split_at_mut(stride);
        sweep(simd, pivot, rest, work);
    }
}

/// Subtracts `work[k]` times the pivot from each later column, and in the same pass over memory
/// replaces `work[k]` by that column's dot product with the next pivot.
#[inline(always)]
fn sweep<S: Simd>(simd: S, pivot: &[f64], columns: &mut [f64], work: &mut [f64]) {
    const GROUP: usize = 5;
    macro_rules! by_size {
        ($leads:literal, $next:expr, $columns:expr, $work:expr) => {
            match $work.len() {
                0 => (),
                1 => group::<S, 1, $leads>(simd, pivot, $next, $columns, $work),
                2 => group::<S, 2, $leads>(simd, pivot, $next, $columns, $work),
                3 => group::<S, 3, $leads>(simd, pivot, $next, $columns, $work),
                4 => group::<S, 4, $leads>(simd, pivot, $next, $columns, $work),
                _ => group::<S, GROUP, $leads>(simd, pivot, $next, $columns, $work),
            }
        };
    }
    let stride = pivot.len();
    let (leading_work, work) = work.split_at_mut(work.len().min(GROUP));
    let (leading, columns) = columns.split_at_mut(leading_work.len() * stride);
    by_size!(true, pivot, leading, leading_work);
    for (columns, work) in columns.chunks_mut(GROUP * stride).zip(work.chunks_mut(GROUP)) {
        by_size!(false, &leading[..stride], columns, work);
    }
}

/// [`sweep`] for `N` columns held in registers. If the group `LEADS`, its first is the next pivot.
#[inline(always)]
fn group<S: Simd, const N: usize, const LEADS: bool>(
    simd: S,
    pivot: &[f64],
    next: &[f64],
    columns: &mut [f64],
    work: &mut [f64],
) {
    let (lanes, stride) = (S::f64s::LEN, pivot.len());
    let mut columns = columns;
    let columns: [_; N] = std::array::from_fn(|_| {
        let (column, rest) = std::mem::take(&mut columns).split_at_mut(stride);
        columns = rest;
        column
    });
    let next = &next[..stride];
    let mut sums = [S::f64s::splat(simd, 0.0); N];
    let mut multiples = sums;
    for k in 0..N {
        multiples[k] = S::f64s::splat(simd, -work[k]);
    }
    for vector in 0..stride / lanes {
        let at = vector * lanes..(vector + 1) * lanes;
        let pivot = S::f64s::from_slice(simd, &pivot[at.clone()]);
        let mut next = S::f64s::from_slice(simd, &next[at.clone()]);
        for k in 0..N {
            let entries = &mut columns[k][at.clone()];
            let updated = pivot.mul_add(multiples[k], S::f64s::from_slice(simd, entries));
            updated.store_slice(entries);
            if LEADS && k == 0 {
                next = updated;
            }
            sums[k] = updated.mul_add(next, sums[k]);
        }
    }
    for k in 0..N {
        work[k] = sums[k].reduce_sum();
    }
}

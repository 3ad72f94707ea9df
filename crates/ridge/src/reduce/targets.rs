//! The plain route for many targets on the same rows, by one QR decomposition.

use std::ops::Range;

use fearless_simd::dispatch;
use ndarray::{Array2, ArrayView1, ArrayViewMut2, Axis, aview1, s};
use rayon::prelude::*;
use ridge_basis_basis::Basis;
use ridge_basis_basis::simd::level;

use super::every_row::Rows;
use super::root::fold_targets;
use super::solver::TRUSTED_CONDITION;
use crate::kernel::block::Block;
use crate::kernel::gram_schmidt::orthonormalise;
use crate::kernel::householder::block_rows;
use crate::kernel::vector::square;
use crate::kernel::{backend, parallel};
use crate::rows::data::{Data, contiguous};

/// Forming `Q` pays with so many targets to a function: a product with it is half the work of the reflections.
const TARGETS_A_FUNCTION: usize = 4;
/// It is formed for so many rows at a time, which are many beside its columns and still fit a cache.
const PROJECTED_ROWS: usize = 2048;
/// So many targets go into one product, and so many are worth a thread's task.
const TARGETS_A_PRODUCT: usize = 48;
const TARGETS_A_TASK: usize = 6 * TARGETS_A_PRODUCT;

/// The triangle of `[1 Φ]`, then for each target the last column of its own root. The rows outnumber the
/// functions.
pub(super) fn reduce(basis: &dyn Basis, targets: &[Data]) -> Array2<f64> {
    let (rows, width) = (Rows::new(basis, &targets[0]), basis.count() + 1);
    let (all, columns) = (0..targets[0].t().len(), width + targets.len());
    let triangle = if targets.len() >= TARGETS_A_FUNCTION * width {
        let parts = parallel::pieces(all, PROJECTED_ROWS).map(|run| project(&rows, run, targets, width));
        let merge = |mut triangle, part: Array2<f64>| {
            fold_targets(&mut triangle, &mut Block::of(part.view()));
            triangle
        };
        parts.reduce(merge).expect("there are rows")
    } else {
        let (mut triangle, mut block) = (Array2::zeros((width + 1, columns)), Block::default());
        for run in parallel::pieces(all, block_rows(columns)) {
            block.reshape(run.len(), columns);
            rows.fill(run.clone(), block.view_mut().slice_move(s![.., ..=width]));
            fill_targets(targets, run, block.columns_mut().skip(width));
            fold_targets(&mut triangle, &mut block);
        }
        triangle
    };
    rows.in_user_units(triangle, targets)
}

/// `Qᵀ[1 Φ T]` for a run of rows, and a last row of the lengths that `Q` leaves over.
fn project(rows: &Rows, run: Range<usize>, targets: &[Data], width: usize) -> Array2<f64> {
    let (mut design, mut triangle) = (Block::default(), Array2::zeros((width + 1, width + targets.len())));
    design.reshape(run.len(), width + 1);
    rows.fill(run.clone(), design.view_mut());
    design.reshape(run.len(), width);
    triangle.slice_mut(s![..width, ..width]).assign(&orthonormalise(&mut design));
    let axes = design.padded().as_standard_layout().into_owned();
    // Its memory is still in the cache, and serves the targets next.
    drop(design);
    let task = |(mut out, targets): (ArrayViewMut2<f64>, &[Data])| {
        let mut block = Block::default();
        for (mut out, few) in
            out.axis_chunks_iter_mut(Axis(1), TARGETS_A_PRODUCT).zip(targets.chunks(TARGETS_A_PRODUCT))
        {
            block.reshape(run.len(), few.len());
            fill_targets(few, run.clone(), block.columns_mut());
            let shares = backend::multiply(axes.t(), block.padded());
            out.slice_mut(s![..width, ..]).assign(&shares);
            for ((length, target), shares) in
                out.row_mut(width).iter_mut().zip(block.columns()).zip(shares.columns())
            {
                *length = leftover(&axes, target, shares).sqrt();
            }
        }
    };
    let mut of_targets = triangle.slice_mut(s![.., width..]);
    let tasks: Vec<_> = of_targets
        .axis_chunks_iter_mut(Axis(1), TARGETS_A_TASK)
        .zip(targets.chunks(TARGETS_A_TASK))
        .collect();
    tasks.into_par_iter().for_each(task);
    triangle
}

/// The square of what its `shares` of the axes leave of a target.
fn leftover(axes: &Array2<f64>, target: &[f64], shares: ArrayView1<f64>) -> f64 {
    let whole = square(target);
    let by_pythagoras = whole - shares.dot(&shares);
    // That loses the digits of a target that is fitted closely.
    if by_pythagoras * TRUSTED_CONDITION < whole {
        (axes.dot(&shares) - aview1(target)).pow2().sum()
    } else {
        by_pythagoras
    }
}

/// Writes a run of each target, weighted and in its own frame, to a column.
fn fill_targets<'a>(targets: &[Data], run: Range<usize>, columns: impl Iterator<Item = &'a mut [f64]>) {
    let root_weights = targets[0].root_weights(run.clone()).unwrap_or_default();
    for (column, own) in columns.zip(targets) {
        let (t, frame) = (contiguous(own.t(), run.clone()), own.target_frame());
        let (origin, per_unit) = (frame.level, frame.unit.recip());
        dispatch!(level(), _simd => {
            column.iter_mut().zip(t.iter()).for_each(|(out, t)| *out = (t - origin) * per_unit);
        });
        for (out, &weight) in column.iter_mut().zip(&root_weights) {
            *out = if weight > 0.0 { *out * weight } else { 0.0 };
        }
    }
}

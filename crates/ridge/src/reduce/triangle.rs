//! A summary's root from [`Patches`].

use std::ops::Range;

use ndarray::{Array1, Array2, s};
use ridge_basis_basis::Basis;

use super::panel::TERMS;
use super::patches::{Designer, Patches};
use super::root::{eliminate_constant, restore};
use crate::kernel::block::Block;
use crate::kernel::householder::{block_rows, fold, merge};
use crate::kernel::parallel;

pub(super) fn reduce(patches: &Patches, basis: &dyn Basis) -> Array2<f64> {
    let (columns, last) = (basis.count() + 2, basis.count() + 1);
    let root = if patches.nodes().len() + 1 < columns {
        trapezoid(patches, basis)
    } else {
        triangle(patches, basis)
    };
    let (mut origin, mut units) = (Array1::zeros(columns), Array1::ones(columns));
    (origin[last], units[last]) = (patches.frame().level, patches.frame().unit);
    restore(root, &origin, &units)
}

fn triangle(patches: &Patches, basis: &dyn Basis) -> Array2<f64> {
    let (columns, count) = (basis.count() + 2, patches.list().len());
    // A narrow basis gives a band, which costs less to make than two triangles cost to merge.
    let is_banded =
        columns > 2 && patches.touching_near(basis.support(basis.count() / 2), 0..0).len() < count / 4;
    let longest = if is_banded || patches.correlation().is_some() {
        count
    } else {
        ((1 << 18) / (columns * columns)).max(columns / 2).max(count.div_ceil(8))
    };
    let mut triangle =
        parallel::reduce(0..count, longest, &|run| triangle_of_run(patches, run, basis), &merge);
    let last = columns - 1;
    triangle[[last, last]] = triangle[[last, last]].hypot(patches.leftover().sqrt());
    with_constant_first(triangle)
}

/// With fewer equations than functions, the equations themselves and a row for the leftover.
fn trapezoid(patches: &Patches, basis: &dyn Basis) -> Array2<f64> {
    let (rows, count, mut design) = (patches.nodes().len(), basis.count(), Block::default());
    let functions: Vec<_> = (0..count).collect();
    Designer::new(patches, basis).fill(0..patches.list().len(), &functions, &[patches], &mut design);
    let mut root = Array2::zeros((rows + 1, count + 2));
    for (place, column) in (1..=count).chain([0, count + 1]).zip(design.columns()) {
        root.slice_mut(s![..rows, place]).assign(&ndarray::aview1(&column[..rows]));
    }
    root[[rows, count + 1]] = patches.leftover().sqrt();
    eliminate_constant(root)
}

/// The triangle of `[Φ 1 t]` on a run of patches. A group of them changes only the part of it from
/// the first function that reaches the group to the last that has been reached so far.
fn triangle_of_run(patches: &Patches, run: Range<usize>, basis: &dyn Basis) -> Array2<f64> {
    const GROUP_EQUATIONS: usize = 32 * TERMS;
    let (count, list) = (basis.count(), patches.list());
    let each = list[run.start].equations.len();
    let reaches = patches.reaches((0..count).map(|function| basis.support(function)));
    let (mut designer, mut block) = (Designer::new(patches, basis), Block::default());
    let (mut whole, mut end) = (Array2::zeros((count + 2, count + 2)), 0);
    for group in parallel::pieces(run, GROUP_EQUATIONS / each) {
        let span = list[group.start].span.join(list[group.end - 1].span);
        end = end.max(reaches.iter().rposition(|reach| reach.overlaps(span)).map_or(0, |last| last + 1));
        let start = reaches.iter().position(|reach| reach.overlaps(span)).unwrap_or(end);
        let places: Vec<_> = (start..end).chain([count, count + 1]).collect();
        let fold_group = |triangle: &mut Array2<f64>| {
            for run in parallel::pieces(group, block_rows(places.len()) / each) {
                designer.fill(run, &places[..end - start], &[patches], &mut block);
                fold(triangle.as_slice_mut().expect("owned"), &mut block);
            }
        };
        if places.len() == count + 2 {
            fold_group(&mut whole);
        } else {
            let mut part =
                Array2::from_shape_fn((places.len(), places.len()), |(i, j)| whole[[places[i], places[j]]]);
            fold_group(&mut part);
            part.indexed_iter().for_each(|((i, j), &entry)| whole[[places[i], places[j]]] = entry);
        }
    }
    whole
}

/// The triangle of `[1 Φ t]` from that of `[Φ 1 t]`, by Givens rotations from the bottom up.
fn with_constant_first(mut triangle: Array2<f64>) -> Array2<f64> {
    let size = triangle.ncols();
    let entries = triangle.as_slice_mut().expect("stored by rows");
    entries.chunks_exact_mut(size).for_each(|row| row[..size - 1].rotate_right(1));
    for row in (1..size - 1).rev() {
        let (upper, lower) = entries[(row - 1) * size..][..2 * size].split_at_mut(size);
        let norm = upper[0].hypot(lower[0]);
        let (cosine, sine) = if norm > 0.0 { (upper[0] / norm, lower[0] / norm) } else { (0.0, 1.0) };
        (upper[0], lower[0]) = (norm, 0.0);
        // A reflection, so that the new diagonal entry is not negative.
        for (a, b) in upper[row..].iter_mut().zip(&mut lower[row..]) {
            (*a, *b) = (cosine * *a + sine * *b, sine * *a - cosine * *b);
        }
    }
    triangle
}

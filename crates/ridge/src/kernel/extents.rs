//! The quick first look at an array: its extent, and whether it is all finite.

use fearless_simd::{dispatch, prelude::*};
use ndarray::{ArrayView1, ArrayView2, s};
use ridge_basis_basis::Span;
use ridge_basis_basis::simd::level;

use super::parallel;
use crate::error::Error;

/// The extent of each column, or the place of the first entry that is not finite.
pub(crate) fn extents(name: &'static str, values: ArrayView2<f64>) -> Result<Vec<Span>, Error> {
    let piece = |rows: std::ops::Range<usize>| {
        let piece = values.slice(s![rows, ..]);
        match piece.to_slice() {
            Some(entries) if values.ncols() > 1 => {
                dispatch!(level(), _simd => row_extents(entries, values.ncols()))
            }
            _ => piece.columns().into_iter().map(column_extent).collect(),
        }
    };
    let join = |a: Option<Vec<Span>>, b: Option<Vec<Span>>| {
        Some(a?.into_iter().zip(b?).map(|(a, b)| a.join(b)).collect())
    };
    let longest = ((1 << 17) / values.ncols().max(1)).max(64).max(values.nrows() / 32);
    parallel::reduce(0..values.nrows(), longest, &piece, &join).ok_or_else(|| {
        let ((row, _), &value) =
            values.indexed_iter().find(|(_, value)| !value.is_finite()).expect("one was seen");
        Error::NotFinite { name, row, value }
    })
}

pub(crate) fn column_extent(column: ArrayView1<f64>) -> Option<Span> {
    match column.as_slice_memory_order() {
        Some(entries) => dispatch!(level(), simd => slice_extent(simd, entries)),
        None => column.iter().try_fold(Span::EMPTY, |span, &value| {
            value.is_finite().then(|| span.join(Span::around(value, 0.0)))
        }),
    }
}

#[inline(always)]
fn row_extents(entries: &[f64], columns: usize) -> Option<Vec<Span>> {
    // Short rows are taken several at a time, so that they fill whole vectors.
    let width = if columns < 256 && entries.len() >= 64 * columns {
        32 * columns / (1 << columns.trailing_zeros().min(5))
    } else {
        columns
    };
    let (mut lows, mut highs, mut zeros) =
        (vec![f64::INFINITY; width], vec![f64::NEG_INFINITY; width], vec![0.0; width]);
    // Two lots at a time halve the traffic to the running extremes. An odd one is paired with itself.
    let pairs = entries.chunks_exact(2 * width);
    let odd = pairs.remainder().chunks(width).map(|lot| (lot, lot));
    for (first, second) in pairs.map(|pair| pair.split_at(width)).chain(odd) {
        for ((((&a, &b), low), high), zero) in
            first.iter().zip(second).zip(&mut lows).zip(&mut highs).zip(&mut zeros)
        {
            let (least, most) = if a < b { (a, b) } else { (b, a) };
            *low = if least < *low { least } else { *low };
            *high = if most > *high { most } else { *high };
            *zero += a * 0.0 + b * 0.0;
        }
    }
    let of_column = |column: usize| {
        (column..width)
            .step_by(columns)
            .fold(Span::EMPTY, |span, at| span.join(Span { low: lows[at], high: highs[at] }))
    };
    zeros.iter().all(|&zero| zero == 0.0).then(|| (0..columns).map(of_column).collect())
}

#[inline(always)]
fn slice_extent<S: Simd>(simd: S, values: &[f64]) -> Option<Span> {
    let splat = |value: f64| S::f64s::splat(simd, value);
    let (mut low, mut high, mut zero) =
        ([splat(f64::INFINITY); 2], [splat(f64::NEG_INFINITY); 2], [splat(0.0); 2]);
    let pairs = values.chunks_exact(2 * S::f64s::LEN);
    let tail = pairs.remainder();
    for pair in pairs {
        for (k, vector) in pair.chunks_exact(S::f64s::LEN).enumerate() {
            let vector = S::f64s::from_slice(simd, vector);
            // Zero times anything but a finite number is NaN, which then sticks.
            (low[k], high[k], zero[k]) =
                (low[k].min(vector), high[k].max(vector), vector.mul_add(0.0, zero[k]));
        }
    }
    let span = Span { low: low[0].min(low[1]).reduce_min(), high: high[0].max(high[1]).reduce_max() };
    let finite = (zero[0] + zero[1]).reduce_sum() == 0.0 && tail.iter().all(|value| value.is_finite());
    finite.then(|| span.join(Span::of(tail.iter().copied())))
}

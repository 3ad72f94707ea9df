//! The quick first look at an array: its extent, and whether it is all finite.

use fearless_simd::{dispatch, prelude::*};
use ndarray::{ArrayView2, s};
use ridge_basis_basis::Span;
use ridge_basis_basis::simd::level;

use crate::{Error, parallel};

/// The smallest and largest entry, or the place of the first that is not finite.
pub(crate) fn extent(name: &'static str, values: ArrayView2<f64>) -> Result<Span, Error> {
    let values_by_lane = if values.t().is_standard_layout() && values.ncols() > 1 { values.t() } else { values };
    let piece = |rows: std::ops::Range<usize>| {
        let piece = values_by_lane.slice(s![rows, ..]);
        match piece.as_slice_memory_order() {
            Some(entries) => dispatch!(level(), simd => slice_extent(simd, entries)),
            None => piece.iter().try_fold(Span::EMPTY, |span, &value| {
                value.is_finite().then(|| span.join(Span::around(value, 0.0)))
            }),
        }
    };
    let longest = (1 << 17) / values_by_lane.ncols().max(1);
    parallel::reduce(0..values_by_lane.nrows(), longest, &piece, &|a, b| Some(a?.join(b?))).ok_or_else(|| {
        let ((row, _), &value) = values.indexed_iter().find(|(_, value)| !value.is_finite()).expect("one was seen");
        Error::NotFinite { name, row, value }
    })
}

#[inline(always)]
fn slice_extent<S: Simd>(simd: S, values: &[f64]) -> Option<Span> {
    let splat = |value: f64| S::f64s::splat(simd, value);
    let (mut low, mut high, mut zero) = ([splat(f64::INFINITY); 2], [splat(f64::NEG_INFINITY); 2], [splat(0.0); 2]);
    let pairs = values.chunks_exact(2 * S::f64s::LEN);
    let tail = pairs.remainder();
    for pair in pairs {
        for (k, vector) in pair.chunks_exact(S::f64s::LEN).enumerate() {
            let vector = S::f64s::from_slice(simd, vector);
            // Zero times anything but a finite number is NaN, which then sticks.
            (low[k], high[k], zero[k]) = (low[k].min(vector), high[k].max(vector), vector.mul_add(0.0, zero[k]));
        }
    }
    let span = Span { low: low[0].min(low[1]).reduce_min(), high: high[0].max(high[1]).reduce_max() };
    let finite = (zero[0] + zero[1]).reduce_sum() == 0.0 && tail.iter().all(|value| value.is_finite());
    finite.then(|| tail.iter().fold(span, |span, &value| span.join(Span::around(value, 0.0))))
}

/// A power of two near `size`, or 1 for zero. Dividing by it is exact, and its inverse is finite.
pub(crate) fn unit_near(size: f64) -> f64 {
    const EXPONENT: u64 = 0x7ff << 52;
    if size == 0.0 { 1.0 } else { f64::from_bits(size.to_bits() & EXPONENT).clamp(f64::MIN_POSITIVE, 2f64.powi(1022)) }
}

/// [`unit_near`] the largest magnitude in each column.
pub(crate) fn column_units(matrix: ArrayView2<f64>) -> ndarray::Array1<f64> {
    let mut largest = ndarray::Array1::<f64>::zeros(matrix.ncols());
    for row in matrix.rows() {
        largest.zip_mut_with(&row, |largest, entry| *largest = largest.max(entry.abs()));
    }
    largest.mapv_into(unit_near)
}

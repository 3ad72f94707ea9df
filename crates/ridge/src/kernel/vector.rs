//! Vector code on the columns of a [`Block`](super::block::Block), which are whole vectors long.

use fearless_simd::{dispatch, prelude::*};
use ridge_basis_basis::simd::level;

/// Sums in flight, to hide the latency of an addition.
const STREAMS: usize = 4;

pub(crate) fn square(column: &[f64]) -> f64 {
    dispatch!(level(), simd => dot(simd, column, column))
}

#[inline(always)]
pub(crate) fn dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let (lanes, mut sums) = (S::f64s::LEN, [S::f64s::splat(simd, 0.0); STREAMS]);
    let (long_a, long_b) = (a.chunks_exact(STREAMS * lanes), b.chunks_exact(STREAMS * lanes));
    for (a, b) in long_a.remainder().chunks_exact(lanes).zip(long_b.remainder().chunks_exact(lanes)) {
        sums[0] = S::f64s::from_slice(simd, a).mul_add(S::f64s::from_slice(simd, b), sums[0]);
    }
    for (a, b) in long_a.zip(long_b) {
        for (k, sum) in sums.iter_mut().enumerate() {
            let at = k * lanes..(k + 1) * lanes;
            *sum = S::f64s::from_slice(simd, &a[at.clone()]).mul_add(S::f64s::from_slice(simd, &b[at]), *sum);
        }
    }
    ((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum()
}

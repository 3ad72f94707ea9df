//! Small matrix products in registers, on rows of one length that is a multiple of [`LANES`].

use fearless_simd::prelude::*;

use super::block::{Block, LANES};

/// A product is formed so many rows at a time. With three vectors each, they fill the registers of AVX2.
pub(crate) const TALL: usize = 4;

/// Row i of the [`TALL`] in `out` gains, or loses, `Σₖ left(k)[i] · right[k]`, from the column `from` on.
/// That must be a multiple of [`LANES`].
#[inline(always)]
pub(crate) fn accumulate<S: Simd, const SUBTRACTS: bool>(
    simd: S,
    left: impl Fn(usize) -> [f64; TALL],
    right: &[f64],
    out: &mut [f64],
    mut from: usize,
) {
    let (lanes, stride) = (S::f64s::LEN, out.len() / TALL);
    while from < stride {
        from += match (stride - from) / lanes {
            1 => tile::<S, 1, SUBTRACTS>(simd, &left, right, out, from),
            2 | 4 => tile::<S, 2, SUBTRACTS>(simd, &left, right, out, from),
            _ => tile::<S, 3, SUBTRACTS>(simd, &left, right, out, from),
        };
    }
}

/// The same for the products of the columns of `rows` with the [`TALL`] from `first` on: a band of `RᵀR`.
#[inline(always)]
pub(crate) fn accumulate_gram<S: Simd, const SUBTRACTS: bool>(
    simd: S,
    rows: &[f64],
    first: usize,
    out: &mut [f64],
) {
    let (stride, quads) = (out.len() / TALL, rows.as_chunks::<TALL>().0);
    let left = |row: usize| quads[row * (stride / TALL) + first / TALL];
    accumulate::<S, SUBTRACTS>(simd, left, rows, out, first / LANES * LANES);
}

/// [`accumulate`] on `WIDE` vectors. Gives the columns that it did.
#[inline(always)]
fn tile<S: Simd, const WIDE: usize, const SUBTRACTS: bool>(
    simd: S,
    left: &impl Fn(usize) -> [f64; TALL],
    right: &[f64],
    out: &mut [f64],
    from: usize,
) -> usize {
    let (lanes, stride) = (S::f64s::LEN, out.len() / TALL);
    let mut sums = [[S::f64s::splat(simd, 0.0); WIDE]; TALL];
    let (mut k, mut rest) = (0, right);
    while let Some((row, after)) = rest.split_at_checked(stride) {
        let (shares, row) = (left(k), &row[from..][..WIDE * lanes]);
        for vector in 0..WIDE {
            let entries = S::f64s::from_slice(simd, &row[vector * lanes..][..lanes]);
            for i in 0..TALL {
                sums[i][vector] = entries.mul_add(S::f64s::splat(simd, shares[i]), sums[i][vector]);
            }
        }
        (k, rest) = (k + 1, after);
    }
    for (i, sums) in sums.into_iter().enumerate() {
        let out = &mut out[i * stride + from..][..WIDE * lanes];
        for (vector, sum) in sums.into_iter().enumerate() {
            let out = &mut out[vector * lanes..][..lanes];
            let old = S::f64s::from_slice(simd, out);
            (if SUBTRACTS { old - sum } else { old + sum }).store_slice(out);
        }
    }
    WIDE * lanes
}

/// Writes the [`LANES`] columns of `panel` across the rows of `out`, from the entry `at` of each.
#[inline(always)]
pub(crate) fn transpose<S: Simd>(simd: S, panel: &Block, out: &mut Block, at: usize) {
    let (lanes, length, stride) = (S::f64s::LEN, panel.stride(), out.stride());
    let (from, to) = (panel.entries(), out.entries_mut());
    for column in (0..LANES / lanes).map(|group| group * lanes) {
        for row in (0..length / lanes).map(|group| group * lanes) {
            let mut square = [S::f64s::splat(simd, 0.0); LANES];
            for (k, vector) in square[..lanes].iter_mut().enumerate() {
                *vector = S::f64s::from_slice(simd, &from[(column + k) * length + row..][..lanes]);
            }
            // As many perfect shuffles as an index has bits exchange the two indices.
            for _ in 0..lanes.ilog2() {
                let old = square;
                for k in 0..lanes / 2 {
                    (square[2 * k], square[2 * k + 1]) = old[k].interleave(old[k + lanes / 2]);
                }
            }
            for (k, vector) in square[..lanes].iter().enumerate() {
                vector.store_slice(&mut to[(row + k) * stride + at + column..][..lanes]);
            }
        }
    }
}

//! The symmetric matrix of one link's front: its normal equations on the way out, its covariance on the way back.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};
use ridge_basis_basis::simd::level;

use super::layout::Section;
use crate::kernel::block::{Block, LANES};
use crate::kernel::tiles::{TALL, accumulate, accumulate_gram};
use crate::kernel::vector::dot;

/// A row and a column for each place of a [`Section`]'s front, then for the target.
#[derive(Debug, Default)]
pub(super) struct Front {
    now: Block,
    /// The last link's, or scratch.
    spare: Block,
}

impl Front {
    /// The length of a row for this section.
    pub(super) fn stride_of(section: &Section) -> usize {
        (section.front.len() + 1).next_multiple_of(LANES)
    }

    /// The rows, one after another.
    pub(super) fn entries(&self) -> &[f64] {
        self.now.entries()
    }

    pub(super) fn entries_mut(&mut self) -> &mut [f64] {
        self.now.entries_mut()
    }

    /// Starts on a section with zeros.
    pub(super) fn clear(&mut self, section: &Section) {
        std::mem::swap(&mut self.now, &mut self.spare);
        self.now.reshape(Self::stride_of(section), (section.front.len() + 1).next_multiple_of(TALL));
        self.now.entries_mut().fill(0.0);
    }

    /// Goes on from one section to the next, with the upper triangle of the places that are in both.
    pub(super) fn advance(&mut self, from: &Section, to: &Section) {
        self.clear(to);
        let (old_stride, stride) = (self.spare.stride(), self.now.stride());
        let (old, new) = (self.spare.entries(), self.now.entries_mut());
        for (k, &row) in to.carried.iter().enumerate() {
            let (old, new) =
                (&old[(from.ending + k) * (old_stride + 1)..], &mut new[row * stride..][..stride]);
            to.carried[k..].iter().zip(old).for_each(|(&column, &entry)| new[column] = entry);
        }
    }

    /// Goes back from one section to the one before, with all that is between the places that are in both.
    pub(super) fn retreat(&mut self, from: &Section, to: &Section) {
        self.clear(to);
        let (old_stride, stride) = (self.spare.stride(), self.now.stride());
        let (old, new) = (self.spare.entries(), self.now.entries_mut());
        for (k, &row) in from.carried.iter().enumerate() {
            let (old, new) = (&old[row * old_stride..][..old_stride], &mut new[(to.ending + k) * stride..]);
            new[to.ending..].iter_mut().zip(&from.carried).for_each(|(out, &column)| *out = old[column]);
        }
    }

    /// Adds to the leading rows.
    pub(super) fn add(&mut self, rows: &[f64]) {
        dispatch!(level(), _simd => self.now.entries_mut().iter_mut().zip(rows).for_each(|(entry, own)| *entry += own));
    }

    /// Adds `XᵀX` to the upper triangle, for the rows X of a design.
    pub(super) fn add_squares(&mut self, rows: &[f64]) {
        let stride = self.now.stride();
        dispatch!(level(), simd => {
            for (band, out) in self.now.entries_mut().chunks_exact_mut(TALL * stride).enumerate() {
                accumulate_gram::<_, false>(simd, rows, band * TALL, out);
            }
        });
    }

    /// Cholesky's method on the upper triangle, as far as `ending`. Those rows become the factor's, and the
    /// others what is left to factor. A pivot that is not positive leaves NaN.
    pub(super) fn eliminate(&mut self, ending: usize) {
        let stride = self.now.stride();
        dispatch!(level(), simd => eliminate(simd, self.now.entries_mut(), stride, ending));
    }

    /// Given the covariance of the places that go on, fills in that of those which end with the `factor`'s rows.
    /// These are the recurrences of Takahashi, Fagan and Chen (1973).
    pub(super) fn invert(&mut self, factor: &[f64]) {
        self.spare.reshape(self.now.stride(), TALL);
        let (covariance, sums) = (self.now.entries_mut(), self.spare.entries_mut());
        dispatch!(level(), simd => invert(simd, factor, covariance, sums));
    }

    /// For each of the `rows` x of a design, which come in whole bands, `xᵀm` and `xᵀΣx`.
    pub(super) fn meet(&mut self, rows: &[f64], mean: &[f64], out: &mut Vec<[f64; 2]>) {
        let stride = self.now.stride();
        self.spare.reshape(stride, TALL);
        let (covariance, products) = (self.now.entries(), self.spare.entries_mut());
        dispatch!(level(), simd => {
            for band in rows.chunks_exact(TALL * stride) {
                let rows: [_; TALL] = std::array::from_fn(|i| &band[i * stride..][..stride]);
                products.fill(0.0);
                let left = |k: usize| [rows[0][k], rows[1][k], rows[2][k], rows[3][k]];
                accumulate::<_, false>(simd, left, covariance, products, 0);
                for (row, product) in rows.into_iter().zip(products.chunks_exact(stride)) {
                    out.push([dot(simd, row, mean), dot(simd, row, product)]);
                }
            }
        });
    }
}

/// Solves for the leading places of `mean`, given the `factor`'s rows for them. They must be zero, and the
/// target's entry −1.
pub(super) fn back_substitute(factor: &[f64], mean: &mut [f64]) {
    dispatch!(level(), simd => {
        for (place, row) in factor.chunks_exact(mean.len()).enumerate().rev() {
            let from = place / LANES * LANES;
            mean[place] = -dot(simd, &row[from..], &mean[from..]) * row[place].recip();
        }
    });
}

#[inline(always)]
fn eliminate<S: Simd>(simd: S, entries: &mut [f64], stride: usize, ending: usize) {
    for first in (0..entries.len() / stride).step_by(TALL) {
        let (done, rest) = entries.split_at_mut(first * stride);
        let band = &mut rest[..TALL * stride];
        if first.min(ending) > 0 {
            accumulate_gram::<S, true>(simd, &done[..first.min(ending) * stride], first, band);
        }
        if first < ending {
            factor_band(simd, band, first, ending - first);
        }
    }
}

/// Eliminates up to `pivots` of a band's rows from each other. Its corner is factored first, so that the rows
/// need one pass.
#[inline(always)]
fn factor_band<S: Simd>(simd: S, band: &mut [f64], first: usize, pivots: usize) {
    let (lanes, stride) = (S::f64s::LEN, band.len() / TALL);
    let mut corner = [[0.0; TALL]; TALL];
    for (p, row) in corner.iter_mut().enumerate() {
        row.copy_from_slice(&band[p * stride + first..][..TALL]);
    }
    let (mut shares, mut scales) = ([[0.0; TALL]; TALL], [1.0; TALL]);
    for p in 0..TALL {
        if p < pivots {
            let (row, per_pivot) = (corner[p], corner[p][p].recip());
            scales[p] = per_pivot.sqrt();
            for q in p + 1..TALL {
                shares[p][q] = -row[q] * per_pivot;
                (q..TALL).for_each(|r| corner[q][r] += shares[p][q] * row[r]);
            }
        }
    }
    for vector in first / lanes..stride / lanes {
        let mut rows = [S::f64s::splat(simd, 0.0); TALL];
        for (p, row) in rows.iter_mut().enumerate() {
            *row = S::f64s::from_slice(simd, &band[p * stride + vector * lanes..][..lanes]);
        }
        for p in 0..TALL {
            for q in p + 1..TALL {
                rows[q] = rows[p].mul_add(S::f64s::splat(simd, shares[p][q]), rows[q]);
            }
            (rows[p] * scales[p]).store_slice(&mut band[p * stride + vector * lanes..][..lanes]);
        }
    }
}

/// `RΣ = R⁻ᵀ` is zero above its diagonal, which gives each row of Σ from those below it. The entries that
/// are not yet known are zero, so sums may start at a whole vector.
#[inline(always)]
fn invert<S: Simd>(simd: S, factor: &[f64], covariance: &mut [f64], sums: &mut [f64]) {
    let stride = sums.len() / TALL;
    let ending = factor.len() / stride;
    for first in (0..ending).step_by(TALL).rev() {
        let end = ending.min(first + TALL);
        let rows: [_; TALL] = std::array::from_fn(|p| &factor[(first + p).min(end - 1) * stride..][..stride]);
        let (open, known) = covariance.split_at_mut(end * stride);
        let later = rows.map(|row| &row[end..][..known.len() / stride]);
        sums.fill(0.0);
        let left = |k: usize| [later[0][k], later[1][k], later[2][k], later[3][k]];
        accumulate::<S, true>(simd, left, known, sums, end / LANES * LANES);
        let corner = invert_band(simd, rows, first..end, sums);

        let band = open[first * stride..].chunks_exact_mut(stride);
        for ((row, sums), corner) in band.zip(sums.chunks_exact(stride)).zip(corner) {
            row.copy_from_slice(sums);
            row[first..end].iter_mut().zip(corner).for_each(|(out, entry)| *out = entry);
        }
        let columns: [_; TALL] = std::array::from_fn(|p| &sums[p * stride..][end..stride]);
        for (k, row) in known.chunks_exact_mut(stride).enumerate() {
            let entries = [columns[0][k], columns[1][k], columns[2][k], columns[3][k]];
            match &mut row[first..end] {
                [a, b, c, d] => [*a, *b, *c, *d] = entries,
                fewer => fewer.iter_mut().zip(entries).for_each(|(out, entry)| *out = entry),
            }
        }
    }
}

/// Turns `sums`, which are minus a band's `rows` of the factor times the later rows of Σ, into its rows of Σ beyond
/// its own `places`. Gives the corner that is on those.
#[inline(always)]
fn invert_band<S: Simd>(
    simd: S,
    rows: [&[f64]; TALL],
    places: Range<usize>,
    sums: &mut [f64],
) -> [[f64; TALL]; TALL] {
    let (lanes, stride, zero) = (S::f64s::LEN, sums.len() / TALL, S::f64s::splat(simd, 0.0));
    // The rows that the band lacks get no share of anything.
    let (mut upper, mut per_pivot) = ([[0.0; TALL]; TALL], [0.0; TALL]);
    for p in 0..TALL {
        if p < places.len() {
            upper[p].copy_from_slice(&rows[p][places.start..][..TALL]);
            per_pivot[p] = upper[p][p].recip();
        }
    }
    let mut products = [[zero; TALL]; TALL];
    for at in (places.end / lanes..stride / lanes).map(|vector| vector * lanes) {
        let mut solved = [zero; TALL];
        for p in (0..TALL).rev() {
            let out = &mut sums[p * stride + at..][..lanes];
            let mut sum = S::f64s::from_slice(simd, out);
            for q in p + 1..TALL {
                sum = solved[q].mul_add(-upper[p][q], sum);
            }
            solved[p] = sum * per_pivot[p];
            solved[p].store_slice(out);
            let row = S::f64s::from_slice(simd, &rows[p][at..][..lanes]);
            for q in p..TALL {
                products[p][q] = row.mul_add(solved[q], products[p][q]);
            }
        }
    }
    let mut corner = [[0.0; TALL]; TALL];
    for p in (0..TALL).rev() {
        for q in (0..TALL).rev() {
            if q >= p {
                let mut rest = if p == q { per_pivot[p] } else { 0.0 } - products[p][q].reduce_sum();
                for k in p + 1..TALL {
                    rest -= upper[p][k] * corner[k][q];
                }
                (corner[p][q], corner[q][p]) = (rest * per_pivot[p], rest * per_pivot[p]);
            }
        }
    }
    corner
}

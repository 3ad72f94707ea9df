//! The rows on one stretch of x, as the triangle of `[T₀(u) … T₁₁(u) t]`.

use fearless_simd::{dispatch, prelude::*};
use ridge_basis_basis::Span;
use ridge_basis_basis::simd::level;

use crate::kernel::block::Block;
use crate::kernel::householder::fold;
use crate::kernel::parallel;
use crate::kernel::scaling::Frame;
use crate::rows::sorted::Rows;

/// How many polynomials stand for the basis on a panel.
pub const TERMS: usize = 12;
const COLUMNS: usize = TERMS + 1;
/// The most rows folded at once: their block fits the first-level cache.
pub(crate) const BUFFER: usize = 248;

/// What is kept of one panel's rows.
#[derive(Debug, Clone)]
pub struct Panel {
    /// The factor of the weighted Chebyshev polynomials and the target.
    pub triangle: [[f64; COLUMNS]; COLUMNS],
    pub(crate) rows: usize,
}

impl Panel {
    pub(crate) const EMPTY: Self = Self { triangle: [[0.0; COLUMNS]; COLUMNS], rows: 0 };

    /// The panel from the first of `rows` to the last.
    pub fn of(rows: Rows, frame: Frame) -> Self {
        let (mut panel, mut block) = (Self { rows: rows.count(), ..Self::EMPTY }, Block::default());
        for run in parallel::pieces(0..rows.count(), BUFFER) {
            Self::expand_rows(rows.slice(run), rows.span(), frame, &mut block);
            fold(panel.triangle.as_flattened_mut(), &mut block);
        }
        panel
    }

    /// The sum of squares that no polynomial of the panel can fit.
    pub fn leftover(&self) -> f64 {
        self.triangle[TERMS][TERMS].powi(2)
    }

    /// Fills `block` with the weighted polynomials and target of at most [`BUFFER`] rows in `span`.
    pub(crate) fn expand_rows(rows: Rows, span: Span, frame: Frame, block: &mut Block) {
        let mut buffer = [[0.0; 3]; BUFFER];
        for (row, out) in buffer[..rows.count()].iter_mut().enumerate() {
            *out = [rows.x[row], rows.t[row], rows.root_weight(row)];
        }
        block.reshape(rows.count(), COLUMNS);
        dispatch!(level(), simd => expand(simd, &buffer[..rows.count()], span, frame, block));
    }

    /// Takes in at most [`BUFFER`] rows of `[x, t]` or `[x, t, √weight]` that lie in `span`.
    pub(crate) fn absorb<const N: usize>(
        &mut self,
        rows: &[[f64; N]],
        span: Span,
        frame: Frame,
        block: &mut Block,
    ) {
        block.reshape(rows.len(), COLUMNS);
        dispatch!(level(), simd => expand(simd, rows, span, frame, block));
        fold(self.triangle.as_flattened_mut(), block);
        self.rows += rows.len();
    }

    pub(crate) fn merge(&mut self, other: &Self, block: &mut Block) {
        if other.rows > 0 {
            block.reshape(COLUMNS, COLUMNS);
            block.view_mut().assign(&ndarray::aview2(&other.triangle));
            fold(self.triangle.as_flattened_mut(), block);
            self.rows += other.rows;
        }
    }
}

/// Writes the weighted polynomials and target of each row.
#[inline(always)]
fn expand<S: Simd, const N: usize>(
    simd: S,
    rows: &[[f64; N]],
    span: Span,
    Frame { level, unit }: Frame,
    block: &mut Block,
) {
    let (middle, gain, per_unit) = (span.at(0.5), 2.0 / span.length(), unit.recip());
    let (stride, lanes) = (block.stride(), S::f64s::LEN);
    let (polynomials, targets) = block.entries_mut().split_at_mut(TERMS * stride);
    let (weights, rest) = polynomials.split_at_mut(stride);
    for (((row, weight), u), target) in rows.iter().zip(weights).zip(rest).zip(targets) {
        *weight = row.get(2).copied().unwrap_or(1.0);
        *u = (row[0] - middle) * gain;
        *target = (row[1] - level) * per_unit * *weight;
    }
    for at in (0..stride).step_by(lanes) {
        let u = S::f64s::from_slice(simd, &polynomials[stride + at..][..lanes]);
        let mut before = S::f64s::from_slice(simd, &polynomials[at..][..lanes]);
        let (mut last, twice) = (before * u, u + u);
        for term in 1..TERMS {
            last.store_slice(&mut polynomials[term * stride + at..][..lanes]);
            (before, last) = (last, twice.mul_sub(last, before));
        }
    }
}

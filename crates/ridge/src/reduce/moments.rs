//! A panel's normal equations in its own Chebyshev polynomials.
//!
//! Products of them are sums of them, so the Gram matrix needs only `2K − 1` sums where a Householder
//! update needs `K²` products. Rows that are spread over a panel make that matrix nearly orthogonal,
//! and then it loses nothing. Whether they were is checked afterwards.

use fearless_simd::{dispatch, prelude::*};
use ridge_basis_basis::Span;
use ridge_basis_basis::simd::level;

use super::panel::{BUFFER, Panel, TERMS};
use crate::kernel::scaling::Frame;

const SUMS: usize = 2 * TERMS - 1;
/// Vectors in flight, to hide the latency of the recurrence.
const STREAMS: usize = 4;

#[derive(Clone, Default)]
pub(crate) struct Moments {
    /// `Σ w Tₖ`.
    plain: [f64; SUMS],
    /// `Σ w t Tₖ` and `Σ w t²`, with `origin` taken from t.
    with_target: [f64; TERMS],
    square: f64,
    origin: f64,
    pub(crate) rows: usize,
}

impl Moments {
    /// As [`Panel::absorb`].
    pub(crate) fn absorb<const N: usize>(&mut self, rows: &[[f64; N]], span: Span, frame: Frame) {
        if self.rows == 0 {
            self.origin = frame.inward(rows[0][1]);
        }
        self.rows += rows.len();
        dispatch!(level(), simd => self.accumulate(simd, rows, span, frame));
    }

    #[inline(always)]
    fn accumulate<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        rows: &[[f64; N]],
        span: Span,
        Frame { level, unit }: Frame,
    ) {
        const ROOM: usize = BUFFER.next_multiple_of(8 * STREAMS);
        let (middle, gain, per_unit, lanes) = (span.at(0.5), 2.0 / span.length(), unit.recip(), S::f64s::LEN);
        let (mut us, mut ts, mut weights) = ([0.0; ROOM], [0.0; ROOM], [0.0; ROOM]);
        for (((row, u), t), weight) in rows.iter().zip(&mut us).zip(&mut ts).zip(&mut weights) {
            *u = (row[0] - middle) * gain;
            *t = (row[1] - level) * per_unit - self.origin;
            *weight = row.get(2).map_or(1.0, |root| root * root);
        }
        let zero = S::f64s::splat(simd, 0.0);
        let (mut plain, mut with_target, mut square) = ([zero; SUMS], [zero; TERMS], zero);
        for start in (0..rows.len()).step_by(STREAMS * lanes) {
            let [mut twice, mut t, mut before, mut last] = [[zero; STREAMS]; 4];
            for s in 0..STREAMS {
                let at = start + s * lanes..start + (s + 1) * lanes;
                let u = S::f64s::from_slice(simd, &us[at.clone()]);
                (t[s], last[s]) =
                    (S::f64s::from_slice(simd, &ts[at.clone()]), S::f64s::from_slice(simd, &weights[at]));
                // T₋₁ is T₁, which starts the recurrence.
                (twice[s], before[s]) = (u + u, u * last[s]);
                square = (last[s] * t[s]).mul_add(t[s], square);
            }
            for k in 0..SUMS {
                plain[k] += (last[0] + last[1]) + (last[2] + last[3]);
                for s in 0..STREAMS {
                    if k < TERMS {
                        with_target[k] = last[s].mul_add(t[s], with_target[k]);
                    }
                    (before[s], last[s]) = (last[s], twice[s].mul_sub(last[s], before[s]));
                }
            }
        }
        for (sum, lanes) in
            self.plain.iter_mut().zip(plain).chain(self.with_target.iter_mut().zip(with_target))
        {
            *sum += lanes.reduce_sum();
        }
        self.square += square.reduce_sum();
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        if self.rows == 0 {
            self.origin = other.origin;
        }
        let shift = other.origin - self.origin;
        self.square += other.square + shift * (2.0 * other.with_target[0] + shift * other.plain[0]);
        (0..TERMS).for_each(|k| self.with_target[k] += other.with_target[k] + shift * other.plain[k]);
        (0..SUMS).for_each(|k| self.plain[k] += other.plain[k]);
        self.rows += other.rows;
    }

    /// The panel's triangle by Cholesky's method, if that keeps twelve digits of the polynomials' and
    /// ten of the residual's.
    pub(crate) fn panel(&self) -> Option<Panel> {
        let mut r = Panel::EMPTY.triangle;
        // Rows of R⁻ᵀ, whose squares bound the condition number.
        let mut inverse = [[0.0; TERMS]; TERMS];
        for i in 0..TERMS {
            let mut row: [f64; TERMS + 1] = std::array::from_fn(|j| match j {
                TERMS => self.with_target[i],
                _ => (self.plain[i + j] + self.plain[i.abs_diff(j)]) / 2.0,
            });
            inverse[i][i] = 1.0;
            for k in 0..i {
                (0..=TERMS).for_each(|j| row[j] -= r[k][i] * r[k][j]);
                (0..=k).for_each(|j| inverse[i][j] -= r[k][i] * inverse[k][j]);
            }
            let per_pivot = row[i].sqrt().recip();
            (i..=TERMS).for_each(|j| r[i][j] = row[j] * per_pivot);
            inverse[i].iter_mut().for_each(|entry| *entry *= per_pivot);
        }
        let condition = self.plain[0] * inverse.as_flattened().iter().map(|entry| entry * entry).sum::<f64>();
        let leftover = self.square - r[..TERMS].iter().map(|row| row[TERMS] * row[TERMS]).sum::<f64>();
        r[TERMS][TERMS] = leftover.sqrt();
        r[0][TERMS] += self.origin * r[0][0];
        (condition < 1e4 && leftover >= 1e-6 * self.square).then_some(Panel { triangle: r, rows: self.rows })
    }
}

//! Least squares to the last digit: iterative refinement with residuals in doubled precision.

use std::ops::Range;

use fearless_simd::dispatch;
use ndarray::{Array1, Axis};
use ridge_basis_basis::simd::level;
use ridge_basis_basis::{Basis, Doubled, Family};

use super::problem::Dense;
use crate::kernel::block::LANES;
use crate::kernel::parallel;
use crate::posterior::spread::Spread;
use crate::rows::data::Data;
use crate::solve::system::Solution;

/// Least-squares coefficients beyond double precision.
#[derive(Debug, Clone)]
pub struct Refined {
    /// The bias, then each function's weight, in the user's units.
    pub coefficients: Vec<Doubled>,
    /// The weighted residual sum of squares, in the system's units.
    pub rss: f64,
}

impl Dense {
    /// Improves `start`, the coefficients of a solution at λ = 0, until they stop changing.
    ///
    /// Each step forms `Φᵀr` in doubled precision and solves for a correction with the factor at hand
    /// (Björck's corrected semi-normal equations). `None` if that does not converge.
    pub fn refine(
        &self,
        solution: &Solution<Spread>,
        start: &[f64],
        basis: &Family,
        data: &Data,
    ) -> Option<Refined> {
        let mut coefficients: Vec<Doubled> = start.iter().map(|&value| value.into()).collect();
        let (unit, mut last_size) = (self.units.target, f64::INFINITY);
        let condition = (solution.root.diagonal() * self.design.lengths.pow2()).sum();
        for step in 0..12 {
            let task =
                |rows| dispatch!(level(), _simd => gradient(basis, data, rows, &coefficients, unit.recip()));
            let (slopes, rss) =
                parallel::reduce(0..data.t().len(), (1 << 17) / start.len() + 256, &task, &add);
            let centred =
                |(&place, gain): (&usize, &f64)| (slopes[place] - slopes[0] * self.centre[place]).high * gain;
            let whitened = solution.root.whiten(
                Array1::from_iter(self.places.iter().zip(&self.gains).map(centred))
                    .insert_axis(Axis(0))
                    .view(),
            );
            // How far the correction moves the fitted values.
            let size = (whitened.pow2().sum() + slopes[0].high.powi(2) * self.bias_variance).sqrt();
            let mut entries = whitened.iter();
            let correction =
                solution.root.colour(&mut || *entries.next().expect("as many as whitening gave"));
            let mut bias = slopes[0].high * self.bias_variance * unit;
            for (&place, change) in self.places.iter().zip(correction * &self.gains * unit) {
                coefficients[place] = coefficients[place] + change.into();
                bias -= change * self.centre[place];
            }
            coefficients[0] = coefficients[0] + bias.into();
            // The error shrinks by about the same factor each step, and at best by the rounding of the factor.
            let left = size * (size / last_size).max(f64::EPSILON * condition);
            if left < 1e-29 || (step > 1 && size > last_size / 4.0) {
                return (size < 1e-13).then(|| Refined { coefficients, rss: (rss - size * size).max(0.0) });
            }
            last_size = size;
        }
        None
    }
}

fn add(
    (slopes, rss): (Vec<Doubled>, f64),
    (more_slopes, more_rss): (Vec<Doubled>, f64),
) -> (Vec<Doubled>, f64) {
    (slopes.into_iter().zip(more_slopes).map(|(a, b)| a + b).collect(), rss + more_rss)
}

/// `[1 Φ]ᵀ W r` and `rᵀ W r` over some rows, with the residual `r` multiplied by `per_unit`.
#[inline(always)]
fn gradient(
    basis: &Family,
    data: &Data,
    rows: Range<usize>,
    coefficients: &[Doubled],
    per_unit: f64,
) -> (Vec<Doubled>, f64) {
    let mut values = vec![[Doubled::from(1.0); LANES]; basis.count() + 1];
    let (mut sums, mut rss) = (vec![[Doubled::ZERO; LANES]; basis.count() + 1], 0.0);
    let mut kept = rows.filter(|&row| data.root_weight(row) > 0.0);
    while let Some(first) = kept.next() {
        // A short last group repeats its first row with no weight.
        let group: [_; LANES] = std::array::from_fn(|lane| if lane == 0 { Some(first) } else { kept.next() });
        let rows = group.map(|row| row.unwrap_or(first));
        let weights = group.map(|row| row.map_or(0.0, |row| data.root_weight(row).powi(2)));
        basis.doubled(data.x(), rows, &mut values[1..]);
        let mut residuals = rows.map(|row| Doubled::from(data.t()[row]));
        for (values, &coefficient) in values.iter().zip(coefficients) {
            for lane in 0..LANES {
                residuals[lane] = residuals[lane] - values[lane] * coefficient;
            }
        }
        for lane in 0..LANES {
            rss += (residuals[lane].high * per_unit).powi(2) * weights[lane];
            residuals[lane] = residuals[lane] * (per_unit * weights[lane]);
        }
        for (sums, values) in sums.iter_mut().zip(&values) {
            for lane in 0..LANES {
                sums[lane] = sums[lane] + values[lane] * residuals[lane];
            }
        }
    }
    (sums.iter().map(|lanes| lanes.iter().fold(Doubled::ZERO, |sum, &lane| sum + lane)).collect(), rss)
}

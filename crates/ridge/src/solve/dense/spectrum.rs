use fearless_simd::{dispatch, prelude::*};
use ndarray::{Array1, s};
use ridge_basis_basis::Basis;
use ridge_basis_basis::simd::level;

use super::design::Decomposition;
use super::leverages::Leverages;
use super::problem::Dense;
use crate::error::Error;
use crate::posterior::spread::Spread;
use crate::reduce::cells::Cells;
use crate::rows::data::Data;
use crate::solve::system::{Measure, Path, Solution, Terms, Units};

/// A [`Dense`] system along its singular vectors, where every penalty costs O(M).
#[derive(Debug)]
pub struct Spectrum<'a> {
    system: &'a Dense,
    decomposition: &'a Decomposition,
    /// The target's projection `zᵢ` on each direction.
    projections: Array1<f64>,
    /// The sum of squares that no weights can fit, `r₀`.
    leftover: f64,
}

impl<'a> Spectrum<'a> {
    pub(super) fn new(system: &'a Dense) -> Result<Self, Error> {
        let decomposition = system.design.decomposition()?;
        let ((all, rest), rank) = (decomposition.project(&system.z), decomposition.values.len());
        let leftover = system.beyond_rounding(system.leftover + rest + all.slice(s![rank..]).pow2().sum());
        Ok(Self { system, decomposition, projections: all.slice_move(s![..rank]), leftover })
    }

    fn leverages<'b>(&'b self, basis: &'b dyn Basis, lambdas: &[f64], measure: Measure) -> Leverages<'b> {
        Leverages::new(self.system, self.decomposition, &self.projections, basis, lambdas, measure)
    }
}

impl Path for Spectrum<'_> {
    type Root = Spread;
    const IS_COSTLY: bool = false;

    fn units(&self) -> Units {
        self.system.units
    }

    fn rank(&self) -> usize {
        self.projections.len()
    }

    fn extremes(&self) -> Option<(f64, f64)> {
        let values = &self.decomposition.values;
        Some((values.last()?.powi(2), values.first()?.powi(2)))
    }

    fn terms_but_ln_det(&self, lambda: f64) -> Terms {
        let [values, projections] =
            [&self.decomposition.values, &self.projections].map(|own| own.as_slice().expect("owned"));
        let [gamma, rss, weight_square, penalty] =
            dispatch!(level(), simd => sums(simd, values, projections, lambda));
        Terms { gamma, rss: self.leftover + rss, weight_square, penalty, ..Terms::default() }
    }

    fn terms(&self, lambda: f64) -> Terms {
        let ln_det = sum_of_ln_1p(self.decomposition.values.iter().map(|s| s * s / lambda));
        Terms { ln_det, ..self.terms_but_ln_det(lambda) }
    }

    fn solve(&self, lambda: f64) -> Solution<Spread> {
        let Decomposition { values, axes, .. } = self.decomposition;
        let is_whole = self.rank() == axes.dimension();
        let (axes, per_sum) = (
            if is_whole { self.decomposition.formed() } else { axes },
            values.mapv(|s| (s * s + lambda).recip()),
        );
        let weights = axes.combine(&(values * &self.projections * &per_sum));
        let rest_sd = if lambda > 0.0 && !is_whole { lambda.sqrt().recip() } else { 0.0 };
        let root = Spread::LowRank { axes: axes.clone(), sd: per_sum.sqrt(), rest_sd };
        Solution { terms: self.terms(lambda), weights, rank: Some(self.rank()), root }
    }

    fn sum_over_rows(&self, basis: &dyn Basis, data: &Data, lambdas: &[f64], measure: Measure) -> Vec<f64> {
        self.leverages(basis, lambdas, measure).over_rows(data).to_vec()
    }

    fn sum_over_cells(
        &self,
        basis: &dyn Basis,
        data: &Data,
        cells: &Cells,
        lambdas: &[f64],
        measure: Measure,
    ) -> Vec<f64> {
        self.leverages(basis, lambdas, measure).over_cells(data, cells).to_vec()
    }
}

/// `Σ ln(1 + r)`, with few logarithms. Products are held less 1, so that small ratios keep their digits.
fn sum_of_ln_1p(ratios: impl Iterator<Item = f64>) -> f64 {
    let (mut sum, mut product) = (0.0, 0.0f64);
    for ratio in ratios {
        let next = product + ratio + product * ratio;
        (sum, product) = if next.is_finite() { (sum, next) } else { (sum + product.ln_1p(), ratio) };
    }
    sum + product.ln_1p()
}

/// γ, the fitted part of the residual, ‖w‖² and λ‖w‖². A search takes these some hundred times for each
/// target, so each lane of a vector keeps its own sums.
#[inline(always)]
fn sums<S: Simd>(simd: S, values: &[f64], projections: &[f64], lambda: f64) -> [f64; 4] {
    let (lanes, zero) = (S::f64s::LEN, S::f64s::splat(simd, 0.0));
    let mut sums = [zero; 4];
    for (s, z) in values.chunks(lanes).zip(projections.chunks(lanes)) {
        let (s, z) = (padded(simd, s), padded(simd, z));
        // The floor is for the padding at λ = 0.
        let per_sum = (zero + 1.0) / (s * s + lambda).max(zero + f64::MIN_POSITIVE);
        // Never as 1 − s²/(s² + λ), which cancels to zero and invents a maximum.
        let (fitted, left) = (s * s * per_sum, if lambda.is_finite() { z * (per_sum * lambda) } else { z });
        let weight = s * z * per_sum;
        sums =
            [sums[0] + fitted, sums[1] + left * left, sums[2] + weight * weight, sums[3] + z * left * fitted];
    }
    [sums[0].reduce_sum(), sums[1].reduce_sum(), sums[2].reduce_sum(), sums[3].reduce_sum()]
}

/// A vector of these values, then zeros.
#[inline(always)]
fn padded<S: Simd>(simd: S, values: &[f64]) -> S::f64s {
    if values.len() == S::f64s::LEN {
        return S::f64s::from_slice(simd, values);
    }
    S::f64s::from_fn(simd, |lane| values.get(lane).copied().unwrap_or(0.0))
}

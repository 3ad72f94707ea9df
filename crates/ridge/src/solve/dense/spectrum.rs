use fearless_simd::dispatch;
use ndarray::{Array1, s};
use ridge_basis_basis::Basis;
use ridge_basis_basis::simd::level;

use super::design::Decomposition;
use super::leverages;
use super::problem::Dense;
use crate::error::Error;
use crate::kernel::block::LANES;
use crate::posterior::spread::Spread;
use crate::rows::data::Data;
use crate::solve::system::{Path, Solution, Terms, Units};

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
        let (all, rank) = (decomposition.left.dot(&system.z), decomposition.values.len());
        let leftover = system.beyond_rounding(system.leftover + all.slice(s![rank..]).pow2().sum());
        Ok(Self { system, decomposition, projections: all.slice_move(s![..rank]), leftover })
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
            dispatch!(level(), _simd => sums(values, projections, lambda));
        Terms { gamma, rss: self.leftover + rss, weight_square, penalty, ..Terms::default() }
    }

    fn terms(&self, lambda: f64) -> Terms {
        let ln_det = self.decomposition.values.iter().map(|s| (s * s / lambda).ln_1p()).sum();
        Terms { ln_det, ..self.terms_but_ln_det(lambda) }
    }

    fn solve(&self, lambda: f64) -> Solution<Spread> {
        let Decomposition { values, axes, .. } = self.decomposition;
        let per_sum = values.mapv(|s| (s * s + lambda).recip());
        let (weights, sd) = (axes.combine(&(values * &self.projections * &per_sum)), per_sum.sqrt());
        let root = if self.rank() == weights.len() {
            Spread::LowRank { axes: self.decomposition.formed().clone(), sd, rest_sd: 0.0 }
        } else {
            Spread::LowRank {
                axes: axes.clone(),
                sd,
                rest_sd: if lambda > 0.0 { lambda.sqrt().recip() } else { 0.0 },
            }
        };
        Solution { terms: self.terms(lambda), weights, rank: Some(self.rank()), root }
    }

    fn sum_over_rows(
        &self,
        basis: &dyn Basis,
        data: &Data,
        lambdas: &[f64],
        measure: fn(&[f64], &[f64]) -> f64,
    ) -> Vec<f64> {
        leverages::sum_over_rows(
            self.system,
            self.decomposition,
            &self.projections,
            basis,
            data,
            lambdas,
            measure,
        )
    }
}

/// γ, the fitted part of the residual, ‖w‖² and λ‖w‖². A search takes these some hundred times for each
/// target, so each lane of a vector keeps its own sums.
#[inline(always)]
fn sums(values: &[f64], projections: &[f64], lambda: f64) -> [f64; 4] {
    let shares = |s: f64, z: f64| {
        let per_sum = (s * s + lambda).recip();
        // Never as 1 − s²/(s² + λ), which cancels to zero and invents a maximum.
        let (fitted, shrunk) = (s * s * per_sum, if lambda.is_finite() { lambda * per_sum } else { 1.0 });
        [fitted, (z * shrunk).powi(2), (s * z * per_sum).powi(2), z * z * shrunk * fitted]
    };
    let mut sums = [[0.0; LANES]; 4];
    let mut add = |lane: usize, s: f64, z: f64| {
        sums.iter_mut().zip(shares(s, z)).for_each(|(sum, share)| sum[lane] += share);
    };
    let ((values, last_values), (projections, last_projections)) =
        (values.as_chunks::<LANES>(), projections.as_chunks::<LANES>());
    for (s, z) in values.iter().zip(projections) {
        (0..LANES).for_each(|lane| add(lane, s[lane], z[lane]));
    }
    let mut totals = sums.map(|lanes| lanes.iter().sum::<f64>());
    for (&s, &z) in last_values.iter().zip(last_projections) {
        totals.iter_mut().zip(shares(s, z)).for_each(|(total, share)| *total += share);
    }
    totals
}

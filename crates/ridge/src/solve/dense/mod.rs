//! The system of any functions, through one singular value decomposition.

mod design;
mod leverages;
pub(crate) mod problem;
pub(crate) mod refine;
mod spectrum;

use ndarray::{Array1, Array2, ArrayView1, ShapeBuilder, s};

use self::problem::Dense;
use self::spectrum::Spectrum;
use super::system::{Path, Solution, System, Terms, Units};
use crate::error::Error;
use crate::kernel::backend;
use crate::kernel::householder::fold_rows;
use crate::posterior::coefficients::Posterior;
use crate::posterior::spread::Spread;
use crate::reduce::solver::Solver;

impl System for Dense {
    type Root = Spread;
    type Path<'a> = Spectrum<'a>;

    fn units(&self) -> Units {
        self.units
    }

    fn columns(&self) -> usize {
        self.places.len()
    }

    fn rescaled(&self, factors: ArrayView1<f64>) -> Self {
        self.with_columns_scaled(factors)
    }

    fn solve(&self, lambda: f64) -> Result<Solution<Spread>, Error> {
        let ordinary = lambda == 0.0 || (1e-200..1e200).contains(&lambda);
        match (ordinary && self.design.solver != Solver::Svd).then(|| self.safe_inverse()).flatten() {
            Some(inverse) => Ok(self.back_substitute(lambda, inverse)),
            None => Ok(self.path()?.solve(lambda)),
        }
    }

    fn path(&self) -> Result<Spectrum<'_>, Error> {
        Spectrum::new(self)
    }

    fn variances(&self, solution: &Solution<Spread>) -> Array1<f64> {
        solution.root.diagonal()
    }

    fn posterior(
        &self,
        solution: Solution<Spread>,
        noise_sd: f64,
        prior_sd: f64,
    ) -> Result<Posterior, Error> {
        self.posterior_of(solution, noise_sd, prior_sd)
    }
}

impl Dense {
    /// The triangle's inverse, if that shows it to be of full rank by a wide margin.
    fn safe_inverse(&self) -> Option<Array2<f64>> {
        let invertible = self.design.triangular
            && !self.design.a.is_empty()
            && self.design.a.diag().iter().all(|&entry| entry > 1e-100);
        let inverse = invertible.then(|| backend::invert_upper(self.design.a.view()))?;
        let rows = inverse.rows().into_iter().zip(&self.design.rounding);
        (rows.map(|(row, rounding)| row.dot(&row) * rounding * rounding).sum::<f64>() < 1e-6)
            .then_some(inverse)
    }

    /// Folds `√λ I` into the triangle. This is Cholesky's solution without its squared condition.
    fn back_substitute(&self, lambda: f64, mut inverse: Array2<f64>) -> Solution<Spread> {
        let size = self.columns();
        let mut triangle = Array2::zeros((size + 1, size + 1));
        triangle.slice_mut(s![..size, ..size]).assign(&self.design.a);
        triangle.slice_mut(s![..size, size]).assign(&self.z);
        if lambda > 0.0 {
            let mut prior = Array2::zeros((size, size + 1).f());
            prior.diag_mut().fill(lambda.sqrt());
            fold_rows(&mut triangle, prior.view());
            inverse = backend::invert_upper(triangle.slice(s![..size, ..size]));
        }
        let mut weights = triangle.slice(s![..size, size]).to_owned();
        for j in (0..size).rev() {
            let known = triangle.slice(s![j, j + 1..size]).dot(&weights.slice(s![j + 1..]));
            weights[j] = (weights[j] - known) / triangle[[j, j]];
        }
        let misfit = if lambda > 0.0 { (self.design.a.dot(&weights) - &self.z).pow2().sum() } else { 0.0 };
        let weight_square = weights.dot(&weights);
        let terms = Terms {
            gamma: (size as f64 - lambda * inverse.fold(0.0, |sum, entry| sum + entry * entry)).max(0.0),
            rss: misfit + self.beyond_rounding(self.leftover),
            weight_square,
            penalty: lambda * weight_square,
            ln_det: triangle.diag().iter().take(size).map(|entry| (entry * entry / lambda).ln()).sum(),
        };
        Solution { terms, weights, rank: Some(size), root: Spread::Dense { root: inverse } }
    }
}

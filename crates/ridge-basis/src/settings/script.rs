use std::fmt;

use ndarray::{Array1, Array2};
use ridge_basis_basis::{Bias, Family};
use ridge_basis_ridge::{Data, Solver, Summary};

use super::builder::Fit;
use crate::error::Error;
use crate::model::Model;
use crate::rounded::Rounded;

/// The fit of the lab script `Ridge-Gauusian.py`: evenly spaced Gaussians, no bias, a given penalty.
///
/// Its `Display` is the script's printout, from the settings on. Coefficients are written in full,
/// since on a nearly singular design ten digits no longer give the curve.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct GaussScript {
    /// The fit.
    pub model: Model,
    /// `Φᵀy`.
    pub si: Array1<f64>,
    /// `ΦᵀΦ + λI`.
    pub sij: Array2<f64>,
}

impl GaussScript {
    /// Fits `count` Gaussians of the given width with penalty `lambda`.
    ///
    /// # Errors
    /// As [`Fit::fit_data`].
    pub fn fit(data: &Data, count: usize, width: f64, lambda: f64) -> Result<Self, Error> {
        let model =
            Fit::gaussian().count(count).width(width).bias(Bias::None).lambda(lambda).fit_data(data)?;
        let (mut sij, si) = Summary::new(model.basis(), data, Solver::Auto)?.normal_equations();
        sij.diag_mut().mapv_inplace(|entry| entry + lambda);
        Ok(Self { model, si, sij })
    }
}

impl fmt::Display for GaussScript {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (Family::Gaussian(basis), tuning) = (self.model.basis(), self.model.tuning()) else {
            return Err(fmt::Error);
        };
        writeln!(
            out,
            "nGauss={}\nwidth={:?}\nlambda={:?}",
            self.si.len(),
            basis.width(),
            tuning.lambda.unwrap_or(0.0)
        )?;
        // Like NumPy, ndarray leaves out the middle of a large array.
        writeln!(out, "Si=\n{:.6e}\nSij=\n{:.6e}", self.si, self.sij)?;
        for (index, (centre, coefficient)) in
            basis.centres().iter().zip(self.model.coefficients()).enumerate()
        {
            writeln!(out, "x0[{index}]= {}: c[{index}]= {coefficient:?}", Rounded(*centre, 15))?;
        }
        writeln!(out, "rank={}\nrmse={}", tuning.rank.unwrap_or(0), Rounded(tuning.rmse, 6))
    }
}

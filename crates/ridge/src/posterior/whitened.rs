//! The coefficients as their mean plus `Lz`, where `z` is standard normal and `L` is in the storage's unit.

use ndarray::{ArcArray1, Array1, Array2, Axis, concatenate, s};

use super::centred::Centred;
use super::coefficients::{Posterior, Storage};
use super::spread::Spread;
use crate::error::Error;
use crate::kernel::householder::fold_rows;
use crate::kernel::matrix::by_rows;

impl Posterior {
    /// Each row, which is a functional of the coefficients, times `L`.
    pub(super) fn whiten(&self, mut functionals: Array2<f64>) -> Array2<f64> {
        match self.storage() {
            Storage::Sparse(sparse) => sparse.whiten(functionals),
            Storage::Centred(centred) => {
                let bias = &functionals.slice(s![.., ..1]) * centred.bias_sd;
                let weights = centred.spread.whiten(centred.apply(self.mean(), &mut functionals).1);
                concatenate![Axis(1), weights, bias]
            }
        }
    }

    /// `L` times successive `values`.
    pub(super) fn colour(&self, values: &mut dyn FnMut() -> f64) -> Array1<f64> {
        match self.storage() {
            Storage::Sparse(sparse) => sparse.colour(values),
            Storage::Centred(centred) => {
                let mut deviation = Array1::zeros(self.mean().len());
                let weights = centred.spread.colour(values) * &centred.gains;
                centred.places.iter().zip(weights).for_each(|(&place, weight)| deviation[place] = weight);
                deviation[0] += centred.bias_sd * values() - centred.centre.dot(&deviation);
                deviation
            }
        }
    }

    /// The same curve on the constant and the functions of which its own are these
    /// [`shares`](ridge_basis_basis::Recombined::shares).
    ///
    /// # Errors
    /// A coefficient is too large for a double.
    pub fn expanded(&self, shares: &[Vec<(usize, f64)>]) -> Result<Self, Error> {
        let size = self.mean().len();
        let mut expansion = Array2::zeros((size, size));
        expansion[[0, 0]] = 1.0;
        for (function, shares) in shares.iter().enumerate() {
            shares.iter().for_each(|&(place, share)| expansion[[place, function + 1]] = share);
        }
        let (mean, mut triangle) = (expansion.dot(&self.mean()), Array2::zeros((size, size)));
        fold_rows(&mut triangle, self.whiten(expansion).t());
        let centred = Centred {
            centre: ArcArray1::zeros(size),
            level: None,
            bias_sd: 0.0,
            places: (0..size).collect(),
            gains: ArcArray1::ones(size),
            spread: Spread::Dense { root: by_rows(triangle.reversed_axes()) },
        };
        Self::new(mean, self.unit(), Storage::Centred(Box::new(centred)))
    }
}

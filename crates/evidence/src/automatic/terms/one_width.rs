//! Gaussians of one width under one precision: a Gaussian process with a squared-exponential kernel.

use ridge_basis_basis::{Basis, Family, Rung};

use super::term::{Cost, Term, Weight};
use crate::error::Error;

/// One point of the grid of widths and ratios of signal to noise, which `widths` sums over.
#[derive(Debug, Clone)]
pub(in crate::automatic) struct OneWidth {
    pub(in crate::automatic) rung: Rung,
    /// The prior standard deviation of a weight, over the noise.
    pub(in crate::automatic) gain: f64,
    /// What takes the log evidence at this point to that of the whole grid.
    pub(in crate::automatic) cost: f64,
}

impl Term for OneWidth {
    fn basis(&self) -> Result<Family, Error> {
        Ok(self.rung.clone().into())
    }

    fn prior_sds(&self, noise_sd: f64) -> Vec<f64> {
        vec![self.gain * noise_sd; self.rung.count()]
    }

    fn reestimate(&mut self, _: &[Weight]) -> Cost {
        Cost { log_evidence: self.cost, parameters: 0.0 }
    }

    fn boxed(&self) -> Box<dyn Term> {
        Box::new(self.clone())
    }
}

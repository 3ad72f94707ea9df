//! Gaussians of one width under one precision: a Gaussian process with a squared-exponential kernel.

use ridge_basis_basis::{Basis, Family, Joined, Rung};
use ridge_basis_ridge::Weight;

use super::term::{Cost, Term};
use crate::automatic::constants::{OVERLAP, SMOOTH_OVERLAP};
use crate::automatic::problem::Problem;
use crate::error::Error;

/// One point of the grid of widths and ratios of signal to noise, which `widths` sums over.
#[derive(Debug, Clone)]
pub(in crate::automatic) struct OneWidth {
    pub(in crate::automatic) rungs: Graded,
    /// The prior standard deviation of a weight, over the noise.
    pub(in crate::automatic) gain: f64,
    /// What takes the log evidence at this point to that of the whole grid.
    pub(in crate::automatic) cost: f64,
}

/// Gaussians of one width wherever the patches can hold them. Rows that were condensed have no such
/// detail, and get the narrowest that serve there.
#[derive(Debug, Clone)]
pub(in crate::automatic) struct Graded {
    /// Octaves apart, narrowest first. The last is whole.
    rungs: Vec<Rung>,
}

impl Graded {
    pub(in crate::automatic) fn new(problem: &Problem, width: f64) -> Self {
        let (mut grid, mut rungs, mut served) = (problem.grid(width, SMOOTH_OVERLAP), Vec::new(), -1.0);
        if !problem.ground.has_trend {
            return Self { rungs: vec![grid] };
        }
        let everywhere = problem.longest_patch() / 2.0;
        while grid.width() < 0.999 * everywhere {
            rungs.push(grid.with_places(problem.places_on_patches(&grid, served..=2.0 * grid.width())));
            // The next rung also takes the longest patches of this one, which may not reach their ends.
            (served, grid) = (grid.width(), problem.grid(2.0 * grid.width(), OVERLAP));
        }
        rungs.push(grid.with_places(problem.places(&grid)));
        Self { rungs }
    }

    /// The rung of the width itself.
    pub(in crate::automatic) fn own(&self) -> &Rung {
        &self.rungs[0]
    }

    /// The narrowest width that is everywhere.
    pub(in crate::automatic) fn whole_width(&self) -> f64 {
        self.rungs[self.rungs.len() - 1].width()
    }

    pub(in crate::automatic) fn count(&self) -> usize {
        self.rungs.iter().map(Rung::count).sum()
    }

    pub(in crate::automatic) fn basis(&self) -> Family {
        Joined::new(self.rungs.iter().cloned().map(Family::from)).into()
    }
}

impl Term for OneWidth {
    fn basis(&self) -> Result<Family, Error> {
        Ok(self.rungs.basis())
    }

    fn prior_sds(&self, noise_sd: f64) -> Vec<f64> {
        vec![self.gain * noise_sd; self.rungs.count()]
    }

    fn reestimate(&mut self, _: &[Weight]) -> Cost {
        Cost { log_evidence: self.cost, parameters: 0.0 }
    }

    fn boxed(&self) -> Box<dyn Term> {
        Box::new(self.clone())
    }
}

//! What a fit leaves, and what one more function would do with it.

use std::ops::Range;

use ridge_basis_basis::Span;
use ridge_basis_ridge::FittedEquations;

use super::problem::Problem;

/// The noise about an equation is measured on this many to each side.
const NEIGHBOURS: usize = 20;
/// The least of an equation that is taken to be unexplained.
const LEAST_FREEDOM: f64 = 0.05;

/// How a posterior meets the equations.
pub(super) struct Residuals<'a> {
    pub(super) problem: &'a Problem,
    fitted: FittedEquations,
    pub(super) noise_variance: f64,
    /// The constant's entry in each equation.
    constant: Vec<f64>,
    /// Running sums of half the squared step from each residual to the next.
    jitter: Vec<f64>,
}

/// A function that is not in the model, fitted alone to the residuals.
pub(super) struct Trial {
    pub(super) equations: Range<usize>,
    /// Its weight.
    pub(super) weight: f64,
    /// That weight's variance.
    pub(super) variance: f64,
}

impl Trial {
    /// The weight's square over its variance: χ² on one degree, if the function is not wanted.
    pub(super) fn score(&self) -> f64 {
        self.weight * self.weight / self.variance
    }
}

impl<'a> Residuals<'a> {
    pub(super) fn new(problem: &'a Problem, fitted: FittedEquations, noise_sd: f64) -> Self {
        let mut jitter = vec![0.0];
        for pair in fitted.residuals.windows(2) {
            jitter.push(jitter[jitter.len() - 1] + (pair[1] - pair[0]).powi(2) / 2.0);
        }
        let mut constant = vec![1.0; fitted.residuals.len()];
        problem.patches.mix(0..problem.patches.list().len(), &mut constant, &mut 0.0);
        Self { problem, fitted, noise_variance: noise_sd * noise_sd, constant, jitter }
    }

    /// What a function that lives on `span` would do, by its quality and sparsity (PRML 7.98, 7.99).
    /// `values` fills in its value at some points, and `column` is scratch.
    pub(super) fn try_out(
        &self,
        span: Span,
        column: &mut Vec<f64>,
        values: impl FnOnce(&[f64], &mut [f64]),
    ) -> Option<Trial> {
        let patches = &self.problem.patches;
        let near = patches.touching(span);
        let equations = patches.equations(near.clone());
        if equations.len() < 3 {
            return None;
        }
        column.resize(equations.len(), 0.0);
        values(&patches.nodes()[equations.clone()], column);
        patches.mix(near, column, &mut 0.0);
        let (mut quality, mut sparsity) = (0.0, 0.0);
        let (residuals, leverages) =
            (&self.fitted.residuals[equations.clone()], &self.fitted.leverages[equations.clone()]);
        for ((entry, residual), leverage) in column.iter().zip(residuals).zip(leverages) {
            quality += entry * residual;
            sparsity += entry * entry * (1.0 - leverage).max(LEAST_FREEDOM);
        }
        let noise = self.noise_near(equations.start.midpoint(equations.end));
        (sparsity > 1e-100).then(|| Trial {
            equations,
            weight: quality / sparsity,
            variance: noise / sparsity,
        })
    }

    /// The noise variance about an equation: the model's, or more where the residuals are jittery.
    /// Smooth misfit hardly adds to that, so a noisy stretch is not mistaken for detail.
    fn noise_near(&self, equation: usize) -> f64 {
        let (first, last) =
            (equation.saturating_sub(NEIGHBOURS), (equation + NEIGHBOURS).min(self.jitter.len() - 1));
        self.noise_variance.max((self.jitter[last] - self.jitter[first]) / (last - first) as f64)
    }

    /// The variance of the curve at the rows nearest to `x`.
    pub(super) fn curve_variance(&self, x: f64) -> f64 {
        let patches = &self.problem.patches;
        let nearest = patches.touching(Span::around(x, 0.0)).start.min(patches.list().len() - 1);
        let equations = patches.list()[nearest].equations.clone();
        let weight: f64 = self.constant[equations.clone()].iter().map(|entry| entry * entry).sum();
        self.fitted.leverages[equations].iter().sum::<f64>() * self.noise_variance / weight
    }
}

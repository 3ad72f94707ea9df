//! What a fit leaves, and what one more function would do with it.

use std::ops::Range;

use ridge_basis_basis::{Bump, Span};
use ridge_basis_ridge::{FittedEquations, Patch};

use super::constants::TRIED_WIDTHS;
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

/// What a wave would do with the residuals on a short stretch of x.
#[derive(Clone, Copy)]
struct Cell {
    x: f64,
    equation: usize,
    quality: f64,
    sparsity: f64,
}

/// A wave laid over the residuals, so that slow envelopes can be tried on it without a pass over the rows.
pub(super) struct Carrier<'a> {
    fit: &'a Residuals<'a>,
    cells: Vec<Cell>,
}

impl Carrier<'_> {
    /// What the wave times a Gaussian would do.
    pub(super) fn try_out(&self, envelope: Bump) -> Option<Trial> {
        let Span { low, high } = Span::around(envelope.centre, TRIED_WIDTHS * envelope.width);
        let before = |x: f64| self.cells.partition_point(|cell| cell.x < x);
        let (cells, mut quality, mut sparsity) = (&self.cells[before(low)..before(high)], 0.0, 0.0);
        for cell in cells {
            let height = envelope.derivative(0, cell.x);
            quality += height * cell.quality;
            sparsity += height * height * cell.sparsity;
        }
        self.fit.trial(cells.first()?.equation..cells.last()?.equation + 1, quality, sparsity)
    }

    /// The same on cells up to this long.
    pub(super) fn coarsen(&mut self, length: f64) {
        let mut start = f64::NEG_INFINITY;
        self.cells.dedup_by(|next, cell| {
            start = if cell.x - start > length { cell.x } else { start };
            let is_near = next.x - start < length;
            if is_near {
                cell.sparsity += next.sparsity;
                cell.quality += next.quality;
                cell.x += (next.x - cell.x) * next.sparsity / cell.sparsity.max(f64::MIN_POSITIVE);
            } else {
                start = next.x;
            }
            is_near
        });
    }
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
        let (quality, sparsity) = self.quality_and_sparsity(equations.clone(), column);
        self.trial(equations, quality, sparsity)
    }

    /// Lays a wave over the residuals. `values` fills in its value at some points.
    pub(super) fn carrier(&self, values: impl FnOnce(&[f64], &mut [f64])) -> Carrier<'_> {
        let patches = &self.problem.patches;
        let mut column = vec![0.0; patches.nodes().len()];
        values(patches.nodes(), &mut column);
        patches.mix(0..patches.list().len(), &mut column, &mut 0.0);
        let cell = |patch: &Patch| {
            let own = patch.equations.clone();
            let (quality, sparsity) = self.quality_and_sparsity(own.clone(), &column[own]);
            Cell { x: patch.span.at(0.5), equation: patch.equations.start, quality, sparsity }
        };
        Carrier { fit: self, cells: patches.list().iter().map(cell).collect() }
    }

    /// Those of a function with these `entries` in some equations.
    #[inline]
    fn quality_and_sparsity(&self, equations: Range<usize>, entries: &[f64]) -> (f64, f64) {
        let (mut quality, mut sparsity) = (0.0, 0.0);
        let (residuals, leverages) =
            (&self.fitted.residuals[equations.clone()], &self.fitted.leverages[equations]);
        for ((entry, residual), leverage) in entries.iter().zip(residuals).zip(leverages) {
            quality += entry * residual;
            sparsity += entry * entry * (1.0 - leverage).max(LEAST_FREEDOM);
        }
        (quality, sparsity)
    }

    fn trial(&self, equations: Range<usize>, quality: f64, sparsity: f64) -> Option<Trial> {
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

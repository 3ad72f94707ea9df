//! What a fit leaves, and what one more function would do with it.

use std::ops::Range;

use ridge_basis_basis::{Basis, Rung, Span};
use ridge_basis_ridge::{Across, FittedEquations};

use super::constants::TRIED_WIDTHS;
use super::problem::Problem;

/// The noise about an equation is measured on this many to each side.
const NEIGHBOURS: usize = 20;
/// The least of an equation that is taken to be unexplained.
const LEAST_FREEDOM: f64 = 0.05;
/// So many neighbouring Gaussians are tried together: with the target, they fill a vector.
const TOGETHER: usize = 7;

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

/// The quality and the sparsity (PRML 7.98, 7.99) of `N` functions that are not in the model, over some equations.
#[derive(Clone, Copy)]
pub(super) struct Factors<const N: usize> {
    pub(super) quality: [f64; N],
    pub(super) sparsity: [f64; N],
}

/// One such function, fitted alone to the residuals.
pub(super) struct Trial {
    pub(super) equations: Range<usize>,
    /// Its weight.
    pub(super) weight: f64,
    /// That weight's variance.
    pub(super) variance: f64,
}

impl<const N: usize> Factors<N> {
    pub(super) const NONE: Self = Self { quality: [0.0; N], sparsity: [0.0; N] };

    /// Takes in those of other equations, on which the functions are `height` times as large.
    #[inline]
    pub(super) fn add(&mut self, other: &Self, height: f64) {
        for k in 0..N {
            self.quality[k] += height * other.quality[k];
            self.sparsity[k] += height * height * other.sparsity[k];
        }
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
        let mut total = 0.0;
        let sums = fitted.residuals.windows(2).map(|pair| {
            total += (pair[1] - pair[0]).powi(2) / 2.0;
            total
        });
        let jitter = [0.0].into_iter().chain(sums).collect();
        let mut constant = vec![1.0; fitted.residuals.len()];
        problem.patches.mix(0..problem.patches.list().len(), &mut constant, &mut 0.0);
        Self { problem, fitted, noise_variance: noise_sd * noise_sd, constant, jitter }
    }

    /// What a function would do that has these `values` at all the nodes.
    pub(super) fn try_out(&self, mut values: Vec<f64>) -> Option<Trial> {
        let (patches, mut factors) = (&self.problem.patches, Factors::<1>::NONE);
        patches.mix(0..patches.list().len(), &mut values, &mut 0.0);
        self.gather(&mut factors, 0..values.len(), values.chunks_exact(1));
        self.trials(0..values.len(), &factors).next()?
    }

    /// What each Gaussian of a rung would do, by its place.
    pub(super) fn try_rung(&self, rung: &Rung) -> Vec<(i64, Trial)> {
        let (patches, mut across, mut states) = (&self.problem.patches, Across::new(rung), Vec::new());
        let (mut trials, mut first, mut near) = (Vec::with_capacity(rung.count()), 0, 0..0);
        let runs = rung.places().chunk_by(|a, b| b - a < TOGETHER as i64);
        for group in runs.flat_map(|run| run.chunks(TOGETHER)) {
            let mut own = [const { 0..0 }; TOGETHER];
            for (own, &place) in own.iter_mut().zip(group) {
                near = patches.touching_near(
                    Span::around(rung.bump(place).centre, TRIED_WIDTHS * rung.width()),
                    near.clone(),
                );
                *own = near.clone();
            }
            let (places, mut factors): ([_; TOGETHER], _) =
                (std::array::from_fn(|k| first + k + 1), Factors::<{ TOGETHER + 1 }>::NONE);
            states.clear();
            for run in patches.runs(own[0].start..near.end) {
                let rows = across.equations(patches, run.clone(), &places[..group.len()], &mut states).rows();
                self.gather(&mut factors, patches.equations(run), rows);
            }
            for (k, (&place, own)) in group.iter().zip(own).enumerate() {
                let equations = patches.equations(own);
                let trial = (equations.len() >= 3)
                    .then(|| self.trial(equations, factors.quality[k], factors.sparsity[k]));
                trials.extend(trial.flatten().map(|trial| (place, trial)));
            }
            first += group.len();
        }
        trials
    }

    /// Adds to `factors` what some equations give, in which the functions have the leading entries of `rows`.
    #[inline]
    pub(super) fn gather<'r, const N: usize>(
        &self,
        factors: &mut Factors<N>,
        equations: Range<usize>,
        rows: impl Iterator<Item = &'r [f64]>,
    ) {
        let (residuals, leverages) =
            (&self.fitted.residuals[equations.clone()], &self.fitted.leverages[equations]);
        let mut sums = *factors;
        for ((residual, leverage), row) in residuals.iter().zip(leverages).zip(rows) {
            let (row, freedom) = (&row[..N], (1.0 - leverage).max(LEAST_FREEDOM));
            for (k, entry) in row.iter().enumerate() {
                sums.quality[k] += entry * residual;
                sums.sparsity[k] += entry * entry * freedom;
            }
        }
        *factors = sums;
    }

    /// What each of some functions that live on the same equations would do.
    pub(super) fn trials<const N: usize>(
        &self,
        equations: Range<usize>,
        factors: &Factors<N>,
    ) -> impl Iterator<Item = Option<Trial>> {
        (0..N).map(move |k| self.trial(equations.clone(), factors.quality[k], factors.sparsity[k]))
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

    /// The variance of the curve at the rows nearest to `x`. The search starts from the patches `near`, and moves them.
    pub(super) fn curve_variance(&self, x: f64, near: &mut Range<usize>) -> f64 {
        let patches = &self.problem.patches;
        *near = patches.touching_near(Span::around(x, 0.0), near.clone());
        let equations = patches.list()[near.start.min(patches.list().len() - 1)].equations.clone();
        let weight: f64 = self.constant[equations.clone()].iter().map(|entry| entry * entry).sum();
        self.fitted.leverages[equations].iter().sum::<f64>() * self.noise_variance / weight
    }
}

//! The [`System`] of many local functions, by the square-root information filter.

use std::sync::{Arc, OnceLock};

use ndarray::{Array1, ArrayView1, s};
use rayon::prelude::*;
use ridge_basis_basis::{Basis, Bias, Span};

use super::chain::{Chain, Factored, Stage, Target};
use super::layout::LINK_SIZE;
use crate::error::Error;
use crate::kernel::block::Block;
use crate::kernel::matrix::row_squares;
use crate::kernel::scaling::{Frame, ROUNDING};
use crate::kernel::{backend, parallel};
use crate::posterior::coefficients::{Posterior, Storage};
use crate::posterior::reading::Reading;
use crate::posterior::sparse::Sparse;
use crate::reduce::patches::{Designer, Patches};
use crate::rows::data::Data;
use crate::solve::system::{Path, Solution, System, Terms, Units};

/// The least λ, over the largest square of a column. Below it the variances are rounding error.
const LEAST_PENALTY: f64 = 1e-24;

/// A [`System`] that is banded along x, with a dense border for the functions that reach everywhere.
#[derive(Debug, Clone)]
pub struct Banded {
    chain: Arc<Chain>,
    /// The square of each place's column.
    squares: Arc<[f64]>,
    target: Target,
    /// What was taken from the target.
    level: f64,
    /// The part of its sum of squares that the patches leave over.
    leftover: f64,
    /// For each place, what its column is multiplied by: zero if it is dropped, infinite if it is free.
    gains: Vec<f64>,
    units: Units,
    unpenalised: OnceLock<Unpenalised>,
}

/// What the least penalty shows.
#[derive(Debug, Clone, Copy)]
struct Unpenalised {
    terms: Terms,
    /// The trace of the inverse, which bounds the smallest `sᵢ²` from below.
    trace: f64,
}

/// A solution's factor, and each place's mean and variance.
#[derive(Debug, Clone)]
pub struct Root {
    sparse: Sparse,
    mean: Array1<f64>,
    variances: Array1<f64>,
}

/// How a solution meets each equation.
#[derive(Debug, Clone)]
pub struct Fitted {
    /// The residual.
    pub residuals: Vec<f64>,
    /// The variance of the fitted value over that of the noise.
    pub leverages: Vec<f64>,
}

impl Banded {
    /// States the problem. The basis must be smooth on each patch.
    pub fn new(patches: &Patches, basis: &dyn Basis, bias: Bias, known_noise: Option<f64>) -> Self {
        Self::of_targets(&[patches], basis, bias, known_noise).swap_remove(0)
    }

    /// The same for several targets, each with its patches of the same rows. They share one design.
    pub fn of_targets(
        targets: &[&Patches],
        basis: &dyn Basis,
        bias: Bias,
        known_noise: Option<f64>,
    ) -> Vec<Self> {
        let chain = Arc::new(Chain::new(targets, basis));
        let (squares, is_free): (Arc<[f64]>, _) = (chain.squares().into(), bias == Bias::Free);
        let mut gains = vec![1.0; chain.places];
        gains[0] = match bias {
            Bias::Free => f64::INFINITY,
            Bias::Penalized => 1.0,
            _ => 0.0,
        };
        let system = |(index, patches): (usize, &&Patches)| {
            let Frame { level, unit } = patches.frame();
            let bias_weight = is_free.then_some(squares[0]);
            Self {
                chain: Arc::clone(&chain),
                squares: Arc::clone(&squares),
                target: Target { index, shift: if is_free { 0.0 } else { level / unit } },
                level: if is_free { level } else { 0.0 },
                leftover: patches.leftover(),
                gains: gains.clone(),
                units: Units {
                    target: unit,
                    root_lambda: 1.0,
                    known_noise,
                    rows: patches.rows(),
                    bias_weight,
                    ln_det: patches.ln_det(),
                },
                unpenalised: OnceLock::new(),
            }
        };
        targets.iter().enumerate().map(system).collect()
    }

    /// How many functions of a basis would share a link, at most.
    pub fn bandwidth(basis: &dyn Basis) -> usize {
        let supports: Vec<Span> = (0..basis.count()).map(|function| basis.support(function)).collect();
        let [mut starts, mut ends]: [Vec<_>; 2] =
            [supports.iter().map(|span| span.low).collect(), supports.iter().map(|span| span.high).collect()];
        starts.sort_by(f64::total_cmp);
        ends.sort_by(f64::total_cmp);
        let open = |(index, &start): (usize, &f64)| {
            (index + 1).saturating_sub(ends.partition_point(|&end| end < start))
        };
        starts.iter().enumerate().map(open).max().unwrap_or(0) + LINK_SIZE
    }

    /// Whether the columns are of ordinary size, and the factor keeps its digits at this penalty.
    pub fn can_solve(&self, lambda: f64) -> bool {
        let is_ordinary = (1e-60..1e60).contains(&self.largest_square())
            && self.squares.iter().all(|square| square.is_finite());
        is_ordinary && (lambda.max(self.unpenalised().trace.recip()) > 1e12 * self.least_penalty())
    }

    /// The terms at λ = 1 that the evidence needs, with the whole misfit in `rss`. No solution is formed.
    pub fn misfit_and_ln_det(&self) -> Terms {
        self.terms_but_gamma(1.0)
    }

    /// How a solution meets each equation of the patches and basis that the system was made from.
    pub fn fitted(&self, solution: &Solution<Root>, patches: &Patches, basis: &dyn Basis) -> Fitted {
        let Root { sparse, mean, .. } = &solution.root;
        let (mut designer, mut block) = (Designer::new(patches, basis), Block::default());
        let (mut residuals, mut leverages) =
            (Vec::with_capacity(patches.nodes().len()), Vec::with_capacity(patches.nodes().len()));
        for (stage, root) in self.chain.stages.iter().zip(sparse.roots()) {
            let functions = stage.section.functions();
            for run in patches.runs(stage.section.patches.clone()) {
                let equations = patches.equations(run.clone());
                designer.fill(run, &functions, &[], &mut block);
                residuals.extend_from_slice(&patches.targets()[equations.clone()]);
                for (&place, column) in stage.section.front.iter().zip(block.columns()) {
                    let weight = mean[place] - if place == 0 { self.target.shift } else { 0.0 };
                    residuals[equations.clone()]
                        .iter_mut()
                        .zip(column)
                        .for_each(|(residual, entry)| *residual -= weight * entry);
                }
                let whitened = backend::multiply(block.padded(), root.view());
                leverages.extend(row_squares(whitened.view()).iter().take(equations.len()));
            }
        }
        Fitted { residuals, leverages }
    }

    /// The places of the penalised weights.
    fn penalised(&self) -> impl Iterator<Item = usize> {
        (0..self.gains.len()).filter(|&place| self.gains[place] > 0.0 && self.gains[place].is_finite())
    }

    fn largest_square(&self) -> f64 {
        self.penalised().map(|place| self.squares[place] * self.gains[place].powi(2)).fold(0.0, f64::max)
    }

    fn least_penalty(&self) -> f64 {
        (LEAST_PENALTY * self.largest_square()).max(1e-120)
    }

    fn root_alpha(&self, lambda: f64) -> Vec<f64> {
        let root = lambda.sqrt();
        self.gains
            .iter()
            .map(|&gain| if gain.is_infinite() { 0.0 } else { (root / gain).min(Sparse::DROPPED) })
            .collect()
    }

    /// A link's share of `ln det A − Σ ln α`, given its front and its pivots.
    fn ln_det_of(&self, root_alpha: &[f64], front: &[usize], pivots: ArrayView1<f64>) -> f64 {
        let ratio = |(&place, pivot): (&usize, &f64)| match self.units.bias_weight {
            Some(weight) if place == 0 => pivot / weight.sqrt(),
            _ => pivot / root_alpha[place],
        };
        // No ratio exceeds 10¹², so a product of a few needs one logarithm.
        let ratios: Vec<_> = front.iter().zip(pivots).map(ratio).collect();
        2.0 * ratios.chunks(8).map(|few| few.iter().product::<f64>().ln()).sum::<f64>()
    }

    fn unpenalised(&self) -> Unpenalised {
        *self.unpenalised.get_or_init(|| {
            let solution = self.solution(0.0);
            Unpenalised { terms: solution.terms, trace: self.variances(&solution).sum() }
        })
    }

    fn solution(&self, asked: f64) -> Solution<Root> {
        let lambda = asked.max(self.least_penalty());
        let root_alpha = self.root_alpha(lambda);
        let Factored { sparse, mut mean } = self.chain.factor(&root_alpha, self.target);
        mean.iter_mut()
            .zip(&root_alpha)
            .filter(|(_, root)| **root == Sparse::DROPPED)
            .for_each(|(mean, _)| *mean = 0.0);
        let variances = sparse.diagonal();
        let weights: Array1<f64> = self.penalised().map(|place| mean[place] / self.gains[place]).collect();
        let (mut gamma, mut penalty) = (0.0, 0.0);
        for place in self.penalised().filter(|&place| root_alpha[place] < Sparse::DROPPED) {
            gamma += (1.0 - root_alpha[place].powi(2) * variances[place]).clamp(0.0, 1.0);
            penalty += (root_alpha[place] * mean[place]).powi(2);
        }
        let ln_det: f64 = sparse
            .links()
            .iter()
            .map(|link| self.ln_det_of(&root_alpha, &link.front, link.rows.diag()))
            .sum();
        let rss = self.chain.rss(&mean, self.target) + self.leftover;
        let exact = ROUNDING.powi(2) * self.squares[0] * (1.0 + self.target.shift.powi(2));
        let terms = Terms {
            gamma,
            rss: if rss > exact { rss } else { 0.0 },
            weight_square: weights.dot(&weights),
            penalty: if asked < lambda { penalty * asked / lambda } else { penalty },
            ln_det: if asked < lambda { ln_det + gamma * (lambda / asked).ln() } else { ln_det },
        };
        let rank = self.unpenalised.get().map(|unpenalised| unpenalised.terms.gamma.round() as usize);
        Solution { terms, weights, rank, root: Root { sparse, mean, variances } }
    }
}

impl System for Banded {
    type Root = Root;
    type Path<'a> = &'a Self;

    fn units(&self) -> Units {
        self.units
    }

    fn columns(&self) -> usize {
        self.penalised().count()
    }

    fn rescaled(&self, factors: ArrayView1<f64>) -> Self {
        let mut gains = self.gains.clone();
        self.penalised().zip(factors).for_each(|(place, factor)| gains[place] *= factor);
        let (chain, squares) = (Arc::clone(&self.chain), Arc::clone(&self.squares));
        Self { chain, squares, gains, unpenalised: OnceLock::new(), ..*self }
    }

    fn solve(&self, lambda: f64) -> Result<Solution<Root>, Error> {
        Ok(self.solution(lambda))
    }

    fn path(&self) -> Result<&Self, Error> {
        Ok(self)
    }

    fn variances(&self, solution: &Solution<Root>) -> Array1<f64> {
        self.penalised().map(|place| solution.root.variances[place] / self.gains[place].powi(2)).collect()
    }

    fn posterior(&self, solution: Solution<Root>, noise_sd: f64, _: f64) -> Result<Posterior, Error> {
        let mut mean = solution.root.mean * self.units.target;
        mean[0] += self.level;
        Posterior::new(
            mean,
            noise_sd.is_finite().then_some(noise_sd * self.units.target),
            Storage::Sparse(solution.root.sparse),
        )
    }
}

impl Path for &Banded {
    type Root = Root;
    const IS_COSTLY: bool = true;

    fn units(&self) -> Units {
        self.units
    }

    fn rank(&self) -> usize {
        self.unpenalised().terms.gamma.round() as usize
    }

    fn extremes(&self) -> Option<(f64, f64)> {
        // No column overlaps more others than share a front.
        let widest = self.chain.stages.iter().map(|stage| stage.section.front.len()).max()?;
        (self.rank() > 0).then(|| {
            (
                self.unpenalised().trace.recip().max(self.least_penalty()),
                2.0 * widest as f64 * self.largest_square(),
            )
        })
    }

    fn terms(&self, lambda: f64) -> Terms {
        if lambda == 0.0 { self.unpenalised().terms } else { self.solution(lambda).terms }
    }

    fn terms_but_gamma(&self, lambda: f64) -> Terms {
        let (root_alpha, mut ln_det) = (self.root_alpha(lambda.max(self.least_penalty())), 0.0);
        let visit = |stage: &Stage, done: ndarray::ArrayView2<f64>| {
            ln_det += self.ln_det_of(&root_alpha, &stage.section.front, done.diag())
        };
        let misfit = self.chain.eliminate(&root_alpha, self.target, visit) + self.leftover;
        Terms { rss: misfit, ln_det, ..Terms::default() }
    }

    fn solve(&self, lambda: f64) -> Solution<Root> {
        self.solution(lambda)
    }

    fn sum_over_rows(
        &self,
        basis: &dyn Basis,
        data: &Data,
        lambdas: &[f64],
        measure: fn(&[f64], &[f64]) -> f64,
    ) -> Vec<f64> {
        let unit = self.units.target;
        let at_penalty = |&lambda: &f64| {
            let Ok(posterior) = self.posterior(self.solution(lambda), 1.0, 0.0) else { return f64::INFINITY };
            let of_run = |rows: std::ops::Range<usize>| {
                let curve =
                    posterior.at(basis, data.x().slice(s![rows.clone(), ..]), Reading::VALUE, data.span());
                let meet = |(row, curve): (usize, crate::posterior::estimate::Estimate)| match data
                    .root_weight(row)
                    / unit
                {
                    0.0 => (0.0, 1.0),
                    weight => (weight * (data.t()[row] - curve.mean), 1.0 - (weight * curve.sd).powi(2)),
                };
                let (residuals, freedoms): (Vec<_>, Vec<_>) = rows.zip(curve).map(meet).unzip();
                measure(&residuals, &freedoms)
            };
            parallel::pieces(0..data.t().len(), 1 << 17).map(of_run).sum()
        };
        lambdas.par_iter().map(at_penalty).collect()
    }
}

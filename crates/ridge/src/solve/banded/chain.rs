//! The design of many local functions, link by link, and its square-root information filter.

use ndarray::{Array1, Array2, ArrayView2, s};
use rayon::prelude::*;
use ridge_basis_basis::Basis;

use super::layout::{Layout, Section};
use crate::kernel::block::Block;
use crate::kernel::householder::{fold, fold_leading};
use crate::posterior::sparse::{Link, Sparse};
use crate::reduce::patches::{Designer, Patches};

/// The entries of the design that are worth a thread's task.
const TASK: usize = 1 << 17;

/// What a banded system needs that depends on no precision.
#[derive(Debug)]
pub(super) struct Chain {
    edges: Vec<f64>,
    pub(super) stages: Vec<Stage>,
    /// The constant and the functions.
    pub(super) places: usize,
}

/// One link's equations.
#[derive(Debug)]
pub(super) struct Stage {
    pub(super) section: Section,
    /// A column for each of the front, then for each target, with no more rows than are needed.
    pub(super) design: Block,
    /// For each target, the sum of squares that is not in `design`.
    pub(super) leftovers: Vec<f64>,
}

/// One target of a chain.
#[derive(Debug, Clone, Copy)]
pub(super) struct Target {
    pub(super) index: usize,
    /// What is added to it in every row.
    pub(super) shift: f64,
}

/// A [`Chain`] factored at given precisions.
pub(super) struct Factored {
    pub(super) sparse: Sparse,
    /// The mean of each coefficient, bias first.
    pub(super) mean: Array1<f64>,
}

impl Chain {
    /// Lays the links. Each of `targets` must be the same rows with its own t.
    pub(super) fn new(targets: &[&Patches], basis: &dyn Basis) -> Self {
        let patches = targets[0];
        let Layout { edges, sections } =
            Layout::new(patches, (0..basis.count()).map(|function| basis.support(function)), [usize::MAX; 2]);
        let empty = |section| Stage { section, design: Block::default(), leftovers: Vec::new() };
        let mut stages: Vec<_> = sections.into_iter().map(empty).collect();
        let entries: usize = stages
            .iter()
            .map(|stage| patches.equations(stage.section.patches.clone()).len() * stage.section.front.len())
            .sum();
        let reduce = |stages: &mut [Stage]| {
            let (mut designer, mut block) = (Designer::new(patches, basis), Block::default());
            stages.iter_mut().for_each(|stage| stage.reduce(&mut designer, targets, &mut block));
        };
        if patches.correlation().is_some() || entries < 2 * TASK {
            reduce(&mut stages);
        } else {
            let each = stages.len().div_ceil(entries / TASK);
            stages.par_chunks_mut(each).for_each(reduce);
        }
        Self { edges, stages, places: basis.count() + 1 }
    }

    /// Factors `A = diag(α) + ΦᵀΦ`, given √α for each place, and returns the least sum of squares.
    /// `visit` gets each stage's finished rows of the factor, with the target's projections beside them.
    pub(super) fn eliminate(
        &self,
        root_alpha: &[f64],
        target: Target,
        mut visit: impl FnMut(&Stage, ArrayView2<f64>),
    ) -> f64 {
        let (mut before, mut triangle, mut block) = (vec![0.0], Vec::new(), Block::default());
        let (mut before_size, mut before_ending, mut leftover) = (1, 0, 0.0);
        for stage in &self.stages {
            let size = stage.section.front.len() + 1;
            triangle.clear();
            triangle.resize(size * size, 0.0);
            for (j, &place) in stage.section.front.iter().enumerate() {
                triangle[j * (size + 1)] = root_alpha[place];
            }
            for (k, &row) in stage.section.carried.iter().enumerate() {
                let (from, to) =
                    (&before[(before_ending + k) * (before_size + 1)..], &mut triangle[row * size..][..size]);
                stage.section.carried[k..].iter().zip(from).for_each(|(&column, &entry)| to[column] = entry);
            }
            stage.equations(target, &mut block);
            fold(&mut triangle, &mut block);
            leftover += stage.leftovers[target.index];
            visit(
                stage,
                ArrayView2::from_shape(
                    (stage.section.ending, size),
                    &triangle[..stage.section.ending * size],
                )
                .expect("sized above"),
            );
            std::mem::swap(&mut before, &mut triangle);
            (before_size, before_ending) = (size, stage.section.ending);
        }
        before[before.len() - 1].powi(2) + leftover
    }

    /// The whole factor, and the solution.
    pub(super) fn factor(&self, root_alpha: &[f64], target: Target) -> Factored {
        let (mut links, mut mean) = (Vec::with_capacity(self.stages.len()), Array1::zeros(self.places));
        self.eliminate(root_alpha, target, |stage, done| {
            stage
                .section
                .front
                .iter()
                .zip(done.slice(s![.., -1]))
                .for_each(|(&place, &projection)| mean[place] = projection);
            let mut rows = Array2::zeros((stage.section.ending, stage.section.front.len()));
            rows.assign(&done.slice(s![.., ..-1]));
            links.push(Link { front: stage.section.front.clone(), rows });
        });
        let sparse = Sparse::new(self.edges.clone(), links);
        sparse.back_substitute(&mut mean);
        Factored { sparse, mean }
    }

    /// The residual sum of squares of these coefficients.
    pub(super) fn rss(&self, mean: &Array1<f64>, target: Target) -> f64 {
        let mut residuals = Vec::new();
        let of_stage = |stage: &Stage| {
            residuals.clear();
            residuals.extend(stage.target(target));
            for (&place, column) in stage.section.front.iter().zip(stage.design.columns()) {
                let weight = mean[place];
                residuals.iter_mut().zip(column).for_each(|(residual, entry)| *residual -= weight * entry);
            }
            residuals.iter().map(|residual| residual * residual).sum::<f64>() + stage.leftovers[target.index]
        };
        self.stages.iter().map(of_stage).sum()
    }

    /// The square of each place's column.
    pub(super) fn squares(&self) -> Vec<f64> {
        let mut squares = vec![0.0; self.places];
        for stage in &self.stages {
            for (&place, column) in stage.section.front.iter().zip(stage.design.columns()) {
                squares[place] += ndarray::aview1(column).dot(&ndarray::aview1(column));
            }
        }
        squares
    }
}

impl Stage {
    /// Finds the equations, and folds them into a triangle if they outnumber the coefficients.
    fn reduce(&mut self, designer: &mut Designer, targets: &[&Patches], block: &mut Block) {
        let (functions, width) = (self.section.functions(), self.section.front.len());
        self.leftovers = vec![0.0; targets.len()];
        if targets[0].equations(self.section.patches.clone()).len() <= width + width / 2 {
            return designer.fill(self.section.patches.clone(), &functions, targets, &mut self.design);
        }
        let mut triangle = Array2::zeros((width, width + targets.len()));
        for run in targets[0].runs(self.section.patches.clone()) {
            designer.fill(run, &functions, targets, block);
            fold_leading(triangle.as_slice_mut().expect("owned"), block, width);
            for (leftover, rest) in self.leftovers.iter_mut().zip(block.columns().skip(width)) {
                *leftover += ndarray::aview1(rest).dot(&ndarray::aview1(rest));
            }
        }
        self.design.reshape(width, triangle.ncols());
        self.design.view_mut().assign(&triangle);
    }

    fn target(&self, target: Target) -> impl Iterator<Item = f64> {
        let column = |index: usize| self.design.columns().nth(index).expect("a column for each target");
        let (constant, own) =
            (column(self.section.front.len() - 1), column(self.section.front.len() + target.index));
        own.iter().zip(constant).map(move |(own, constant)| own + target.shift * constant)
    }

    /// The front's columns and one target's.
    fn equations(&self, target: Target, block: &mut Block) {
        block.reshape(self.design.rows(), self.section.front.len() + 1);
        let length = self.section.front.len() * block.stride();
        let (front, last) = block.entries_mut().split_at_mut(length);
        front.copy_from_slice(&self.design.entries()[..length]);
        last.iter_mut().zip(self.target(target)).for_each(|(out, value)| *out = value);
    }
}

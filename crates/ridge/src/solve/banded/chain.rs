//! The design of many local functions, cut along x into links that only a few of them reach.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, s};
use rayon::prelude::*;
use ridge_basis_basis::{Basis, Span};

use crate::kernel::block::Block;
use crate::kernel::householder::{block_rows, fold, fold_leading};
use crate::kernel::parallel;
use crate::posterior::sparse::{Link, Sparse, positions};
use crate::reduce::patches::{Designer, Patches};

/// A link closes once this many functions have begun in it, and this share of those that it took over. Each
/// link copies and stores the square of its front, so a wide band wants long links.
pub(super) const LINK_SIZE: usize = 16;
const LINK_SHARE: f64 = 0.35;
/// The entries of the design that are worth a thread's task.
const TASK: usize = 1 << 17;

/// What a banded system needs that depends on no precision. Functions that reach everywhere, such as
/// the constant, are in every link: they are the band's dense border.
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
    pub(super) patches: Range<usize>,
    /// The places of the coefficients that reach it, in order of where they end, then 0 for the bias.
    pub(super) front: Vec<usize>,
    /// How many at the head of the front end here.
    ending: usize,
    /// Where the last stage's kept coefficients stand in the front, then where its target does.
    carried: Vec<usize>,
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
        let reaches: Vec<_> =
            (0..basis.count()).map(|function| patches.reach(basis.support(function))).collect();
        let (edges, mut stages) = lay(patches, &reaches);
        let entries: usize = stages
            .iter()
            .map(|stage| patches.equations(stage.patches.clone()).len() * stage.front.len())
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
            let size = stage.front.len() + 1;
            triangle.clear();
            triangle.resize(size * size, 0.0);
            for (j, &place) in stage.front.iter().enumerate() {
                triangle[j * (size + 1)] = root_alpha[place];
            }
            for (k, &row) in stage.carried.iter().enumerate() {
                let (from, to) =
                    (&before[(before_ending + k) * (before_size + 1)..], &mut triangle[row * size..][..size]);
                stage.carried[k..].iter().zip(from).for_each(|(&column, &entry)| to[column] = entry);
            }
            stage.equations(target, &mut block);
            fold(&mut triangle, &mut block);
            leftover += stage.leftovers[target.index];
            visit(
                stage,
                ArrayView2::from_shape((stage.ending, size), &triangle[..stage.ending * size])
                    .expect("sized above"),
            );
            std::mem::swap(&mut before, &mut triangle);
            (before_size, before_ending) = (size, stage.ending);
        }
        before[before.len() - 1].powi(2) + leftover
    }

    /// The whole factor, and the solution.
    pub(super) fn factor(&self, root_alpha: &[f64], target: Target) -> Factored {
        let (mut links, mut mean) = (Vec::with_capacity(self.stages.len()), Array1::zeros(self.places));
        self.eliminate(root_alpha, target, |stage, done| {
            stage
                .front
                .iter()
                .zip(done.slice(s![.., -1]))
                .for_each(|(&place, &projection)| mean[place] = projection);
            let mut rows = Array2::zeros((stage.ending, stage.front.len()));
            rows.assign(&done.slice(s![.., ..-1]));
            links.push(Link { front: stage.front.clone(), rows });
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
            for (&place, column) in stage.front.iter().zip(stage.design.columns()) {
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
            for (&place, column) in stage.front.iter().zip(stage.design.columns()) {
                squares[place] += ndarray::aview1(column).dot(&ndarray::aview1(column));
            }
        }
        squares
    }
}

impl Stage {
    /// The functions in the front.
    pub(super) fn functions(&self) -> Vec<usize> {
        self.front.iter().filter_map(|place| place.checked_sub(1)).collect()
    }

    /// Runs of its patches whose equations fit the cache.
    pub(super) fn runs(&self, patches: &Patches) -> impl Iterator<Item = Range<usize>> + use<> {
        let equations = patches.equations(self.patches.clone()).len().max(1);
        parallel::pieces(self.patches.clone(), block_rows(self.front.len()) * self.patches.len() / equations)
    }

    /// Finds the equations, and folds them into a triangle if they outnumber the coefficients.
    fn reduce(&mut self, designer: &mut Designer, targets: &[&Patches], block: &mut Block) {
        let (functions, width) = (self.functions(), self.front.len());
        self.leftovers = vec![0.0; targets.len()];
        if targets[0].equations(self.patches.clone()).len() <= width + width / 2 {
            return designer.fill(self.patches.clone(), &functions, targets, &mut self.design);
        }
        let mut triangle = Array2::zeros((width, width + targets.len()));
        for run in self.runs(targets[0]) {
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
        let (constant, own) = (column(self.front.len() - 1), column(self.front.len() + target.index));
        own.iter().zip(constant).map(move |(own, constant)| own + target.shift * constant)
    }

    /// The front's columns and one target's.
    fn equations(&self, target: Target, block: &mut Block) {
        block.reshape(self.design.rows(), self.front.len() + 1);
        let length = self.front.len() * block.stride();
        let (front, last) = block.entries_mut().split_at_mut(length);
        front.copy_from_slice(&self.design.entries()[..length]);
        last.iter_mut().zip(self.target(target)).for_each(|(out, value)| *out = value);
    }
}

/// Where each link but the last ends, and the links with no equations yet.
fn lay(patches: &Patches, reaches: &[Span]) -> (Vec<f64>, Vec<Stage>) {
    let mut by_start: Vec<_> = (0..reaches.len()).collect();
    by_start.sort_by(|&a, &b| reaches[a].low.total_cmp(&reaches[b].low));
    let starts: Vec<_> = by_start.iter().map(|&function| reaches[function].low).collect();
    let mut ends: Vec<_> = reaches.iter().map(|reach| reach.high).collect();
    ends.sort_by(f64::total_cmp);
    let mut waiting = by_start.into_iter().peekable();
    let (mut edges, mut stages, mut functions, mut first) = (Vec::new(), Vec::<Stage>::new(), Vec::new(), 0);
    for Cut { edge, patches: end } in cuts(patches, &starts, &ends) {
        let is_last = edge == f64::INFINITY;
        functions.extend(std::iter::from_fn(|| {
            waiting.next_if(|&function| is_last || reaches[function].low <= edge)
        }));
        functions.sort_by(|&a, &b| reaches[a].high.total_cmp(&reaches[b].high).then(a.cmp(&b)));
        let front: Vec<_> = functions.iter().map(|function| function + 1).chain([0]).collect();
        let ending = if is_last {
            front.len()
        } else {
            functions.partition_point(|&function| reaches[function].high <= edge)
        };
        let mut carried =
            stages.last().map_or_else(Vec::new, |last| positions(&last.front[last.ending..], &front));
        carried.push(front.len());
        functions.drain(..ending.min(functions.len()));
        stages.push(Stage {
            patches: first..end,
            front,
            ending,
            carried,
            design: Block::default(),
            leftovers: Vec::new(),
        });
        edges.extend((!is_last).then_some(edge));
        first = end;
    }
    (edges, stages)
}

/// The end of a link.
struct Cut {
    edge: f64,
    /// How many patches lie before it.
    patches: usize,
}

/// `starts` and `ends` are where the functions begin and end, ascending. A gap in the data, or a stretch beyond them, gets
/// links of its own, so no front grows large.
fn cuts(patches: &Patches, starts: &[f64], ends: &[f64]) -> Vec<Cut> {
    let (list, mut cuts) = (patches.list(), Vec::new());
    // Functions that begin in the first few of their widths before the data need no link to themselves.
    let before_data =
        starts.partition_point(|&start| start <= list.first().map_or(f64::INFINITY, |first| first.span.low));
    let mut begun =
        before_data.min(16 * LINK_SIZE).max(starts.partition_point(|&start| start == f64::NEG_INFINITY));
    let size_after = |begun: usize, edge: f64| {
        let open = begun.saturating_sub(ends.partition_point(|&end| end <= edge));
        LINK_SIZE.max((LINK_SHARE * open as f64) as usize)
    };
    let (mut last_end, mut size) = (f64::NEG_INFINITY, size_after(begun, f64::NEG_INFINITY));
    for (index, span) in list.iter().map(|patch| patch.span).chain([Span::EMPTY]).enumerate() {
        while let Some(&start) =
            starts.get(begun + size).filter(|&&start| start < span.low && last_end <= span.low)
        {
            let edge = start.max(last_end);
            cuts.push(Cut { edge, patches: index });
            begun = starts.partition_point(|&start| start <= edge);
            size = size_after(begun, edge);
        }
        last_end = span.high;
    }
    cuts.push(Cut { edge: f64::INFINITY, patches: list.len() });
    cuts
}

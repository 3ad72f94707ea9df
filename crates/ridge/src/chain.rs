use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, s};
use ridge_basis_basis::{Basis, Span};

use crate::block::Block;
use crate::householder::fold;
use crate::sparse::{Link, Sparse, positions};
use crate::spread::row_squares;
use crate::{Error, Patch, Patches, Posterior, backend};

/// A link closes once it has this many equations, or this many functions have begun in it.
const LINK_SIZE: usize = 32;

/// The problem of many local functions and a free bias on [`Patches`], in time and memory linear in
/// both. Each function has its own prior precision, and each patch its own noise precision.
#[derive(Debug)]
pub struct Chain<'a> {
    patches: &'a Patches,
    edges: Vec<f64>,
    stages: Vec<Stage>,
    functions: usize,
}

/// What a link needs that depends on no precision.
#[derive(Debug)]
struct Stage {
    patches: Range<usize>,
    front: Vec<usize>,
    /// How many at the head of the front end here.
    ending: usize,
    /// Where the last stage's kept coefficients stand in the front, then where its target does.
    carried: Vec<usize>,
    design: Block,
}

/// A [`Chain`] factored at given precisions.
#[derive(Debug, Clone)]
pub struct Factored {
    sparse: Sparse,
    projections: Array1<f64>,
    /// `Σ βₙrₙ² + Σ αⱼmⱼ²`, twice PRML's `E(m)` (3.82).
    pub misfit: f64,
    /// `ln det A − Σ ln αⱼ`, with the bias in `A`.
    pub ln_det: f64,
}

/// The marginal results of a [`Factored`] chain, in the patches' units.
#[derive(Debug, Clone)]
pub struct Smoothed {
    /// The mean of each coefficient, bias first.
    pub mean: Array1<f64>,
    /// The variance of each.
    pub variance: Array1<f64>,
    /// Each equation's residual.
    pub residual: Vec<f64>,
    /// The variance of each equation's fitted value.
    pub fitted_variance: Vec<f64>,
}

impl<'a> Chain<'a> {
    /// Lays the links. The functions must be in order of where their supports end.
    pub fn new(patches: &'a Patches, basis: &dyn Basis) -> Self {
        let supports: Vec<Span> = (0..basis.count()).map(|function| basis.support(function)).collect();
        debug_assert!(supports.is_sorted_by_key(|support| support.high));
        let mut by_start: Vec<_> = (0..supports.len()).collect();
        by_start.sort_by(|&a, &b| supports[a].low.total_cmp(&supports[b].low));
        let cuts =
            cuts(patches, &by_start.iter().map(|&function| supports[function].low).collect::<Vec<_>>());

        let mut waiting = by_start.into_iter().peekable();
        let (mut stages, mut functions, mut first) = (Vec::<Stage>::new(), Vec::new(), 0);
        for &(edge, end) in &cuts {
            functions
                .extend(std::iter::from_fn(|| waiting.next_if(|&function| supports[function].low <= edge)));
            functions.sort_unstable();
            let front: Vec<_> = functions.iter().map(|function| function + 1).chain([0]).collect();
            let ending = functions.partition_point(|&function| supports[function].high <= edge);
            let mut carried =
                stages.last().map_or_else(Vec::new, |last| positions(&last.front[last.ending..], &front));
            carried.push(front.len());
            let design = patches.design(first..end, basis, &functions);
            functions.drain(..ending);
            let ending = ending + usize::from(edge == f64::INFINITY);
            stages.push(Stage { patches: first..end, front, ending, carried, design });
            first = end;
        }
        let edges = cuts[..cuts.len() - 1].iter().map(|cut| cut.0).collect();
        Self { patches, edges, stages, functions: supports.len() }
    }

    /// Factors `A = diag(α) + Φᵀ diag(β) Φ`, given √α for each function and √β for each patch.
    pub fn factor(&self, root_alpha: &[f64], root_beta: &[f64]) -> Factored {
        let (mut links, mut projections) =
            (Vec::with_capacity(self.stages.len()), Array1::zeros(self.functions + 1));
        let (mut before, mut triangle, mut block, mut weights) =
            (vec![0.0], Vec::new(), Block::default(), Vec::new());
        let (mut before_size, mut before_ending, mut ln_det) = (1, 0, 0.0);
        for stage in &self.stages {
            let size = stage.front.len() + 1;
            triangle.clear();
            triangle.resize(size * size, 0.0);
            for (j, place) in stage.front[..size - 2].iter().enumerate() {
                triangle[j * (size + 1)] = root_alpha[place - 1];
            }
            for (k, &row) in stage.carried.iter().enumerate() {
                let (from, to) =
                    (&before[(before_ending + k) * (before_size + 1)..], &mut triangle[row * size..][..size]);
                stage.carried[k..].iter().zip(from).for_each(|(&column, &entry)| to[column] = entry);
            }

            weights.clear();
            for patch in stage.patches.clone() {
                weights.extend(self.patches.list()[patch].equations.clone().map(|_| root_beta[patch]));
            }
            block.reshape(stage.design.rows(), size);
            for (to, from) in block.columns_mut().zip(stage.design.columns()) {
                to.iter_mut().zip(from).zip(&weights).for_each(|((to, from), weight)| *to = from * weight);
            }
            fold(&mut triangle, &mut block);

            let done = ArrayView2::from_shape((stage.ending, size), &triangle[..stage.ending * size])
                .expect("sized above");
            for (j, &place) in stage.front[..stage.ending].iter().enumerate() {
                projections[place] = done[[j, size - 1]];
                ln_det += 2.0
                    * (done[[j, j]] / place.checked_sub(1).map_or(1.0, |function| root_alpha[function])).ln();
            }
            let mut rows = Array2::zeros((stage.ending, size - 1));
            rows.assign(&done.slice(s![.., ..size - 1]));
            links.push(Link { front: stage.front.clone(), rows });
            std::mem::swap(&mut before, &mut triangle);
            (before_size, before_ending) = (size, stage.ending);
        }
        let leftover: f64 =
            self.patches.list().iter().zip(root_beta).map(|(patch, root)| patch.leftover * root * root).sum();
        let sparse = Sparse { edges: self.edges.clone(), links, roots: Default::default() };
        Factored { sparse, projections, misfit: before[before.len() - 1].powi(2) + leftover, ln_det }
    }

    /// The means, variances and residuals, by a pass in the other direction.
    pub fn smooth(&self, factored: &Factored) -> Smoothed {
        let (mean, mut variance) = (factored.mean(), Array1::zeros(self.functions + 1));
        let mut residual = self.patches.targets().to_vec();
        let mut fitted_variance = vec![0.0; residual.len()];
        factored.sparse.sweep_back(|index, root| {
            let stage = &self.stages[index];
            let equations = self.patches.equations(stage.patches.clone());
            for (&place, row) in stage.front[..stage.ending].iter().zip(root.rows()) {
                variance[place] = row.dot(&row);
            }
            for (&place, column) in stage.front.iter().zip(stage.design.columns()) {
                let weight = mean[place];
                residual[equations.clone()]
                    .iter_mut()
                    .zip(column)
                    .for_each(|(residual, entry)| *residual -= weight * entry);
            }
            let whitened =
                backend::multiply(stage.design.padded().slice(s![.., ..stage.front.len()]), root.view());
            fitted_variance[equations]
                .iter_mut()
                .zip(row_squares(whitened.view()))
                .for_each(|(out, square)| *out = square);
        });
        Smoothed { mean, variance, residual, fitted_variance }
    }
}

impl Smoothed {
    /// The sum of the fitted variances on a patch. Times the patch's β, it is its leverage.
    pub fn variance_on(&self, patch: &Patch) -> f64 {
        self.fitted_variance[patch.equations.clone()].iter().sum()
    }
}

impl Factored {
    fn mean(&self) -> Array1<f64> {
        let mut mean = self.projections.clone();
        self.sparse.back_substitute(&mut mean);
        mean
    }

    /// The posterior in the user's units, with every standard deviation multiplied by `widening`.
    ///
    /// # Errors
    /// A coefficient is too large for a double.
    pub fn posterior(self, patches: &Patches, widening: f64) -> Result<Posterior, Error> {
        let mut mean = self.mean() * patches.unit();
        mean[0] += patches.level();
        Posterior::sparse(mean, self.sparse, patches.unit() * widening)
    }
}

/// For each link, the x at which it ends and how many patches lie before that. `starts` are where the
/// functions begin, ascending. A gap in the data gets links of its own, so no front grows large.
fn cuts(patches: &Patches, starts: &[f64]) -> Vec<(f64, usize)> {
    let list = patches.list();
    let (mut cuts, mut first) = (Vec::new(), 0);
    let mut begun = starts.partition_point(|&start| start <= list[0].span.low);
    for (index, patch) in list.iter().enumerate().skip(1) {
        let last_end = list[index - 1].span.high;
        if patches.equations(first..index + 1).len()
            > LINK_SIZE + LINK_SIZE / 4 * usize::from(patch.equations.len() > 1)
        {
            cuts.push((last_end, index));
            (first, begun) = (index, starts.partition_point(|&start| start <= last_end));
        }
        while let Some(&start) = starts.get(begun + LINK_SIZE).filter(|&&start| start < patch.span.low) {
            let edge = start.max(last_end);
            cuts.push((edge, index));
            (first, begun) = (index, starts.partition_point(|&start| start <= edge));
        }
    }
    cuts.push((f64::INFINITY, list.len()));
    cuts
}

//! The passes over the rows of a table. None holds more than a block of the design.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, aview1, s};
use rayon::prelude::*;
use ridge_basis_basis::Ruler;

use super::grid::Grid;
use super::whitened::{Whitened, ranges, side_by_side};
use crate::kernel::matrix::{combine_rows, row_squares};
use crate::kernel::{backend, parallel};

/// Rows whose functions stay in the cache.
const BLOCK: usize = 248;
/// A pass is cut into at most so many tasks, as each has sums of its own.
const MOST_TASKS: usize = 4;
/// Above so many rows, terms of one column each are read from a grid.
const GRID_ROWS: usize = 2_000;

/// Whitened terms on some rows.
#[derive(Debug, Clone)]
pub struct Design<'a> {
    x: ArrayView2<'a, f64>,
    terms: Vec<Whitened>,
    grid: Option<Grid>,
}

impl<'a> Design<'a> {
    /// `rulers` has one for each column, on whose scale that column's terms are smooth.
    pub fn new(x: ArrayView2<'a, f64>, terms: Vec<Whitened>, rulers: &[Ruler]) -> Self {
        let is_additive = terms.iter().all(|own| own.term().column().is_some());
        let grid = (is_additive && x.nrows() > GRID_ROWS).then(|| Grid::new(x, &terms, rulers));
        Self { x, terms, grid }
    }

    /// The design of some of the terms alone, whose indices ascend.
    #[must_use]
    pub fn of_terms(self, terms: &[usize]) -> Self {
        let ranges = self.ranges();
        let functions: Vec<_> = terms.iter().flat_map(|&term| ranges[term].clone()).collect();
        let terms = terms.iter().map(|&term| self.terms[term].clone()).collect();
        Self { x: self.x, terms, grid: self.grid.map(|grid| grid.of_functions(&functions)) }
    }

    /// The terms.
    pub fn terms(&self) -> &[Whitened] {
        &self.terms
    }

    /// The functions of each term.
    pub fn ranges(&self) -> Vec<Range<usize>> {
        ranges(self.terms.iter().map(Whitened::count))
    }

    /// How many functions there are.
    pub fn count(&self) -> usize {
        self.terms.iter().map(Whitened::count).sum()
    }

    /// The upper triangle of `ΦᵀWΦ`.
    pub(super) fn gram(&self, weights: &[f64]) -> Array2<f64> {
        if let Some(grid) = &self.grid {
            return grid.gram(weights, self.count());
        }
        // A weight may be negative, where a sum is being corrected.
        let gram_of = |sign: f64| {
            let rows: Vec<_> = (0..weights.len()).filter(|&row| sign * weights[row] > 0.0).collect();
            let task = |part: Range<usize>| {
                let mut gram = Array2::zeros((self.count(), self.count()));
                for rows in rows[part].chunks(BLOCK) {
                    let mut block = side_by_side(&self.terms, self.x.select(Axis(0), rows).view());
                    let roots: Array1<_> = rows.iter().map(|&row| weights[row].abs().sqrt()).collect();
                    block.columns_mut().into_iter().for_each(|mut column| column *= &roots);
                    backend::add_gram(&mut gram, block.view(), 0..rows.len());
                }
                gram
            };
            parallel::reduce(0..rows.len(), task_rows(rows.len()), &task, &|a, b| a + b)
        };
        if weights.iter().any(|&weight| weight < 0.0) { gram_of(1.0) - gram_of(-1.0) } else { gram_of(1.0) }
    }

    /// `Φᵀv` for each of two vectors.
    pub(super) fn sums(&self, vectors: [&[f64]; 2]) -> [Array1<f64>; 2] {
        if let Some(grid) = &self.grid {
            return vectors.map(|values| grid.sums(values, self.count()));
        }
        let mut sums = [(); 2].map(|()| Array1::zeros(self.count()));
        for (own, functions) in self.terms.iter().zip(self.ranges()) {
            let task = |rows: Range<usize>| {
                let mut sums = Array2::zeros((2, own.count()));
                for rows in parallel::pieces(rows, BLOCK) {
                    let block = own.term().at(self.x.slice(s![rows.clone(), ..]));
                    for (mut sum, values) in sums.rows_mut().into_iter().zip(vectors) {
                        sum += &block.t().dot(&aview1(&values[rows.clone()]));
                    }
                }
                sums
            };
            let plain = parallel::reduce(0..self.x.nrows(), task_rows(self.x.nrows()), &task, &|a, b| a + b);
            for (sum, plain) in sums.iter_mut().zip(plain.rows()) {
                sum.slice_mut(s![functions.clone()]).assign(&own.whiten(plain.to_owned()));
            }
        }
        sums
    }

    /// `level + Φw` at each row.
    pub(super) fn curve(&self, level: f64, weights: ArrayView1<f64>) -> Vec<f64> {
        if let Some(grid) = &self.grid {
            return grid.curve(level, weights);
        }
        let plain = self.colour(weights.insert_axis(Axis(1)));
        self.by_blocks(|x| {
            let mut curve = Array1::from_elem(x.nrows(), level);
            for (own, functions) in self.terms.iter().zip(self.ranges()) {
                curve += &combine_rows(own.term().at(x).t(), plain.slice(s![functions, 0]));
            }
            curve
        })
    }

    /// The square of the length of `(φ − centre) root` at each row.
    pub(super) fn squares(&self, centre: ArrayView1<f64>, root: ArrayView2<f64>) -> Vec<f64> {
        self.by_blocks(|x| {
            let mut block = side_by_side(&self.terms, x);
            block.columns_mut().into_iter().zip(centre).for_each(|(mut column, &mean)| column -= mean);
            row_squares(backend::multiply(block.view(), root).view())
        })
    }

    /// Weights of the terms' own functions, from those of the whitened ones: a column for each set.
    pub(super) fn colour(&self, weights: ArrayView2<f64>) -> Array2<f64> {
        let mut plain = Array2::zeros(weights.dim());
        for (own, functions) in self.terms.iter().zip(self.ranges()) {
            plain.slice_mut(s![functions.clone(), ..]).assign(&own.colour(weights.slice(s![functions, ..])));
        }
        plain
    }

    /// Sums of the terms' own functions over some rows, from those of the whitened ones.
    pub(super) fn plain_sums(&self, sums: ArrayView1<f64>) -> Array1<f64> {
        let of_term =
            |(own, functions): (&Whitened, Range<usize>)| own.unwhiten(sums.slice(s![functions]).to_owned());
        self.terms.iter().zip(self.ranges()).flat_map(of_term).collect()
    }

    fn by_blocks(&self, of_block: impl Fn(ArrayView2<f64>) -> Array1<f64> + Sync) -> Vec<f64> {
        let blocks: Vec<_> = self.x.axis_chunks_iter(Axis(0), BLOCK).collect();
        blocks.into_par_iter().flat_map_iter(&of_block).collect()
    }
}

fn task_rows(rows: usize) -> usize {
    rows.div_ceil(MOST_TASKS).max(2 * BLOCK)
}

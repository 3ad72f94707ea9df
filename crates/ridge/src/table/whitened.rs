//! A term in the coordinates in which the prior of its weights is the identity.
//!
//! Gaussians `k(x)` on some centres, with the prior precision `K = RᵀR` of their values at those centres,
//! have the covariance of the Gaussians themselves (PRML 6.4) wherever centres are close enough. `k(x)R⁻¹`
//! are the same functions with independent weights.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, Axis, ShapeBuilder, s};
use ridge_basis_basis::{Basis, Radial, Term};

use crate::kernel::matrix::row_squares;
use crate::kernel::{backend, parallel};

/// Added to the diagonal of `K`, which is 1, so that close centres cannot make it singular.
const JITTER: f64 = 1e-10;
/// The triangle is multiplied in panels of so many columns, which skips most of its zeros.
const PANEL: usize = 96;

/// A [`Term`], and the change of its weights that makes them independent.
#[derive(Debug, Clone)]
pub struct Whitened {
    term: Term,
    /// The columns of `R⁻¹` down to the diagonal. Empty for a line or levels, which need no change.
    panels: Vec<Array2<f64>>,
}

impl Whitened {
    /// `None` if the Gaussians are not finite at their own centres.
    pub fn new(term: Term) -> Option<Self> {
        let Term::Gaussians(radial) = &term else { return Some(Self { term, panels: Vec::new() }) };
        let panels = panels_of(root_of(radial)?.view());
        Some(Self { term, panels })
    }

    /// The Gaussians of the first centres alone: up to the last at which those before it miss more than
    /// `tolerance` of the prior variance.
    pub fn leading(radial: &Radial, tolerance: f64) -> Option<Self> {
        let root = root_of(radial)?;
        let count = root.diag().iter().rposition(|pivot| pivot * pivot > tolerance).unwrap_or(0) + 1;
        if count < radial.count() {
            // Factored anew, so that it rounds as it will when it is loaded.
            return Self::new(Term::Gaussians(radial.moved(radial.centres().slice(s![..count, ..]))));
        }
        Some(Self { term: Term::Gaussians(radial.clone()), panels: panels_of(root.view()) })
    }

    /// The functions before the change.
    pub fn term(&self) -> &Term {
        &self.term
    }

    /// How many functions there are.
    pub fn count(&self) -> usize {
        self.term.count()
    }

    /// The whitened functions at each row, stored by columns.
    pub fn at(&self, x: ArrayView2<f64>) -> Array2<f64> {
        self.whiten_rows(self.term.at(x))
    }

    fn whiten_rows(&self, mut values: Array2<f64>) -> Array2<f64> {
        // From the right, so that each panel reads columns that are still as they were.
        for (panel, own) in self.panels().rev() {
            let product = backend::multiply(values.slice(s![.., ..own.end]), panel.view());
            values.slice_mut(s![.., own]).assign(&product);
        }
        values
    }

    /// The share of the prior variance at each row that the centres are too far away to carry.
    pub fn missed(&self, x: ArrayView2<f64>) -> Array1<f64> {
        if self.panels.is_empty() {
            return Array1::zeros(x.nrows());
        }
        row_squares(self.at(x).view()).mapv(|reached| (1.0 - reached).max(0.0))
    }

    /// The same for the mean of the term over `rows`, with each `x` in turn in one of their columns.
    pub fn missed_along(&self, column: usize, x: &[f64], rows: ArrayView2<f64>) -> Array1<f64> {
        let Term::Gaussians(radial) = &self.term else { return Array1::zeros(x.len()) };
        let mut level = rows.to_owned();
        level.column_mut(column).fill(0.0);
        let prior = radial.moved(level.view()).averaged(column, &[0.0], rows).mean().unwrap_or(0.0);
        let whitened = self.whiten_rows(radial.averaged(column, x, rows));
        row_squares(whitened.view()).mapv(|reached| (prior - reached).max(0.0))
    }

    /// Weights of the term's own functions, from those of the whitened ones: a column for each set.
    pub(super) fn colour(&self, weights: ArrayView2<f64>) -> Array2<f64> {
        if self.panels.is_empty() {
            return weights.to_owned();
        }
        let mut coloured = Array2::zeros(weights.dim().f());
        for (panel, own) in self.panels() {
            let mut reached = coloured.slice_mut(s![..own.end, ..]);
            reached += &backend::multiply(panel.view(), weights.slice(s![own, ..]));
        }
        coloured
    }

    /// Sums of the whitened functions over some rows, from those of the term's own.
    pub(super) fn whiten(&self, mut sums: Array1<f64>) -> Array1<f64> {
        for (panel, own) in self.panels().rev() {
            let whitened = backend::multiply(sums.slice(s![..own.end]).insert_axis(Axis(0)), panel.view());
            sums.slice_mut(s![own]).assign(&whitened.row(0));
        }
        sums
    }

    /// The reverse of that.
    pub(super) fn unwhiten(&self, mut sums: Array1<f64>) -> Array1<f64> {
        for (panel, own) in self.panels() {
            for (j, column) in own.zip(panel.columns()) {
                sums[j] = (sums[j] - column.slice(s![..j]).dot(&sums.slice(s![..j]))) / column[j];
            }
        }
        sums
    }

    fn panels(&self) -> impl DoubleEndedIterator<Item = (&Array2<f64>, Range<usize>)> {
        self.panels.iter().map(|panel| (panel, panel.nrows() - panel.ncols()..panel.nrows()))
    }
}

fn root_of(radial: &Radial) -> Option<Array2<f64>> {
    let mut gram = Array2::zeros((radial.count(), radial.count()).f());
    radial.design(radial.centres().view(), gram.view_mut());
    gram.diag_mut().mapv_inplace(|one| one + JITTER);
    gram.iter().all(|entry| entry.is_finite()).then(|| backend::cholesky(gram.t()))?
}

fn panels_of(root: ArrayView2<f64>) -> Vec<Array2<f64>> {
    let inverse = backend::invert_upper(root);
    parallel::pieces(0..root.ncols(), PANEL).map(|own| inverse.slice(s![..own.end, own]).to_owned()).collect()
}

/// The places of terms of these sizes, side by side.
pub(super) fn ranges(sizes: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    let next = |end: &mut usize, size: usize| {
        *end += size;
        Some(*end - size..*end)
    };
    sizes.scan(0, next).collect()
}

/// The functions of every term at each row, stored by columns.
pub(super) fn side_by_side(terms: &[Whitened], x: ArrayView2<f64>) -> Array2<f64> {
    let mut entries = Vec::with_capacity(x.nrows() * terms.iter().map(Whitened::count).sum::<usize>());
    terms
        .iter()
        .for_each(|own| entries.extend(own.at(x).as_slice_memory_order().expect("stored by columns")));
    Array2::from_shape_vec((x.nrows(), entries.len() / x.nrows()).f(), entries).expect("whole columns")
}

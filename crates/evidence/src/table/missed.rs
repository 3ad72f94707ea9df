//! The prior variance that a term's centres are too far away to carry. It keeps the band wide away from the rows.

use ndarray::{ArrayView2, Axis};
use ridge_basis_basis::{Tabular, Term};
use ridge_basis_ridge::{Estimate, Whitened};

use super::draft::Draft;
use super::rows::sample;

/// So many rows show what is usually missed.
const ROWS: usize = 256;

/// What one term of Gaussians leaves out.
#[derive(Debug, Clone)]
pub struct Missed {
    /// Its index among the terms.
    pub term: usize,
    /// Its prior standard deviation, on the scale of the fit.
    pub sd: f64,
    /// The mean share of the variance that is missed at the rows. The noise has taken that up.
    pub usual: f64,
    whitened: Whitened,
}

impl Missed {
    /// For one of `terms`. `None` unless that is sound Gaussians.
    pub fn new(terms: &Tabular, term: usize, sd: f64, usual: f64) -> Option<Self> {
        let (own, _) = terms.terms().nth(term).filter(|(own, _)| matches!(own, Term::Gaussians(_)))?;
        Some(Self { term, sd, usual, whitened: Whitened::new(own.clone())? })
    }

    pub(super) fn of(draft: &Draft, x: ArrayView2<f64>) -> Vec<Self> {
        let rows = x.select(Axis(0), &sample(x.nrows(), ROWS));
        let pieces = draft.pieces().into_iter().enumerate();
        let gaussians = pieces.filter(|(_, piece)| matches!(piece.term.term(), Term::Gaussians(_)));
        gaussians
            .map(|(term, piece)| Self {
                term,
                sd: draft.scale.frame.unit * (piece.log / 2.0).exp(),
                usual: piece.term.missed(rows.view()).mean().unwrap_or(0.0),
                whitened: piece.term,
            })
            .collect()
    }

    /// The term's column, unless it has several.
    pub(super) fn column(&self) -> Option<usize> {
        self.whitened.term().column()
    }

    /// Adds it to the standard deviation of a column's effect at each `x`. The other columns are averaged
    /// over `rows`.
    pub(super) fn widen_along(&self, column: usize, x: &[f64], rows: ArrayView2<f64>, sd: &mut [f64]) {
        let own = self.whitened.missed_along(column, x, rows).mapv(|share| self.sd * share.sqrt());
        sd.iter_mut().zip(own).for_each(|(sd, own)| *sd = Estimate::in_quadrature(*sd, own));
    }

    /// Adds it to the curve's standard deviation at each row of `x`.
    pub fn widen(&self, x: ArrayView2<f64>, sd: &mut [f64]) {
        let own = self.whitened.missed(x).mapv(|share| self.sd * (share - self.usual).max(0.0).sqrt());
        sd.iter_mut().zip(own).for_each(|(sd, own)| *sd = Estimate::in_quadrature(*sd, own));
    }
}

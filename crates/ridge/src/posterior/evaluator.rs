//! The curve at many points, through an interpolant where that pays.

use std::ops::Range;

use ndarray::{ArrayView2, Axis, s};
use rayon::prelude::*;
use ridge_basis_basis::{Basis, Span};

use super::estimate::Estimate;
use super::interpolant::{Care, Interpolant};
use super::mixture::Mixture;
use super::reading::{Reading, Shares};
use super::shared::SharedRows;
use crate::kernel::memory;

/// What an [`Evaluator`] gives for each point.
#[derive(Debug, Clone, Copy)]
pub enum Quantity {
    /// A reading of the curve, and its standard deviation.
    Curve(Shares),
    /// The curve, and the root of the leverage that a row of weight 1 has there.
    Leverage,
    /// The curve alone, which is quicker. Its standard deviation is left at zero.
    Mean,
    /// The same for its cycles.
    MeanOfCycles,
}

/// A [`Mixture`] at runs of given rows.
pub struct Evaluator<'a, B> {
    mixture: &'a Mixture<B>,
    x: ArrayView2<'a, f64>,
    quantity: Quantity,
    interpolant: Option<Interpolant>,
    shared: Option<&'a SharedRows>,
}

impl<'a, B: Basis> Evaluator<'a, B> {
    /// `span` is that of the first column of `x`.
    pub fn new(mixture: &'a Mixture<B>, x: ArrayView2<'a, f64>, span: Span, quantity: Quantity) -> Self {
        let mut evaluator = Self { mixture, x, quantity, interpolant: None, shared: None };
        // A sparse posterior cuts its functions off, which shows where nothing else is left.
        let (own, is_sparse) = (mixture.spans[0], mixture.components[0].posterior.is_sparse());
        let reach = if is_sparse { own } else { Span::around(own.at(0.5), 2.0 * own.length()) };
        if let Some(span) = span.meet(reach).filter(|span| mixture.spans.len() == 1 && span.low < span.high) {
            let exact = |x: &[f64]| mixture.in_tasks(x, |_, x| evaluator.exact(x));
            evaluator.interpolant =
                Interpolant::new(span, x.nrows(), Care::EXACT, |span| mixture.finest_scale(span), exact);
        }
        evaluator
    }

    /// [`Quantity::Leverage`] at the rows that were fitted, from what is `shared` there if anything is.
    pub fn leverages(
        mixture: &'a Mixture<B>,
        x: ArrayView2<'a, f64>,
        span: Span,
        shared: Option<&'a SharedRows>,
    ) -> Self {
        match shared {
            Some(_) => Self { mixture, x, quantity: Quantity::Leverage, interpolant: None, shared },
            None => Self::new(mixture, x, span, Quantity::Leverage),
        }
    }

    fn exact(&self, x: ArrayView2<f64>) -> Vec<Estimate> {
        match self.quantity {
            Quantity::Curve(shares) => self.mixture.at(x, Reading::Even(shares)),
            Quantity::Leverage => self.mixture.leverages(x),
            Quantity::Mean => self.mixture.means(x, |_, _| true),
            Quantity::MeanOfCycles => {
                self.mixture.means(x, |basis, place| place > 0 && basis.is_cyclic(place - 1))
            }
        }
    }

    /// How many rows are worth a thread's task.
    pub fn task_rows(&self) -> usize {
        if self.interpolant.is_some() || self.shared.is_some() { 1 << 14 } else { self.mixture.task_rows() }
    }

    /// Evaluates some rows, on this thread.
    pub fn fill(&self, rows: Range<usize>, mean: &mut [f64], sd: &mut [f64]) {
        if self.shared.and_then(|shared| shared.fill(self.mixture, rows.clone(), mean, sd)).is_some() {
            return;
        }
        let x = self.x.slice(s![rows, ..]);
        let Some(interpolant) = &self.interpolant else {
            for (row, estimate) in self.exact(x).into_iter().enumerate() {
                (mean[row], sd[row]) = (estimate.mean, estimate.sd);
            }
            return;
        };
        if !interpolant.look_up(x.as_standard_layout().as_slice().expect("standard layout"), mean, sd) {
            let holes: Vec<_> = (0..x.nrows()).filter(|&row| sd[row].is_nan()).collect();
            for (&row, estimate) in holes.iter().zip(self.exact(x.select(Axis(0), &holes).view())) {
                (mean[row], sd[row]) = (estimate.mean, estimate.sd);
            }
        }
    }

    /// Both numbers for every row, on all threads.
    pub fn all(&self) -> [Vec<f64>; 2] {
        let ([mut mean, mut sd], length) =
            ([(); 2].map(|()| memory::zeros(self.x.nrows())), self.task_rows());
        let task = |(index, (mean, sd)): (usize, (&mut [f64], &mut [f64]))| {
            self.fill(index * length..index * length + mean.len(), mean, sd)
        };
        if mean.len() <= length {
            task((0, (&mut mean, &mut sd)));
        } else {
            mean.par_chunks_mut(length).zip(sd.par_chunks_mut(length)).enumerate().for_each(task);
        }
        [mean, sd]
    }
}

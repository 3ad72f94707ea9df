//! The posterior of the curve: one basis, or an average of several.

use ndarray::{Array2, ArrayView2, Axis, aview1};
use rayon::prelude::*;
use ridge_basis_basis::{Basis, Span};

use super::coefficients::Posterior;
use super::estimate::Estimate;
use super::reading::{Reading, Shares};
use super::unseen::Unseen;

/// Curves, each with its share of the probability.
#[derive(Debug, Clone)]
pub struct Mixture<B> {
    /// At least one, most probable first.
    pub components: Vec<Component<B>>,
    /// The range of the data in each x column.
    pub spans: Vec<Span>,
    /// What is added to every one of them beyond the data.
    pub unseen: Unseen,
}

/// One curve of a [`Mixture`].
#[derive(Debug, Clone)]
pub struct Component<B> {
    /// Its probability.
    pub share: f64,
    /// Its functions.
    pub basis: B,
    /// The posterior of their weights.
    pub posterior: Posterior,
    /// The standard deviation of a row of weight 1, as the posterior has it.
    pub noise_sd: f64,
}

impl<B> Mixture<B> {
    /// The same curves on another type of basis.
    pub fn map<C>(self, mut convert: impl FnMut(B) -> C) -> Mixture<C> {
        let converted = |Component { share, basis, posterior, noise_sd }| Component {
            share,
            basis: convert(basis),
            posterior,
            noise_sd,
        };
        Mixture {
            components: self.components.into_iter().map(converted).collect(),
            spans: self.spans,
            unseen: self.unseen,
        }
    }
}

impl<B: Basis> Mixture<B> {
    /// One curve alone.
    pub fn of(basis: B, posterior: Posterior, noise_sd: f64, spans: Vec<Span>) -> Self {
        Self {
            components: vec![Component { share: 1.0, basis, posterior, noise_sd }],
            spans,
            unseen: Unseen::default(),
        }
    }

    pub(super) fn mix(&self, of_component: impl Fn(&Component<B>) -> Vec<Estimate>) -> Vec<Estimate> {
        if let [only] = &self.components[..] {
            return of_component(only);
        }
        let all: Vec<_> = self.components.iter().map(of_component).collect();
        let shares = || self.components.iter().map(|component| component.share);
        (0..all[0].len()).map(|row| Estimate::average(shares().zip(all.iter().map(|own| own[row])))).collect()
    }

    /// A reading of the curve at each row, on this thread.
    pub fn at(&self, x: ArrayView2<f64>, reading: Reading) -> Vec<Estimate> {
        let mut estimates = self.mix(|own| own.posterior.at(&own.basis, x, reading, self.spans[0]));
        if !self.unseen.bumps.is_empty() {
            self.unseen.widen(&x.column(0).to_vec(), reading, &mut estimates);
        }
        estimates
    }

    /// The curve at each row, with the root of the leverage of a row of weight 1 in place of its `sd`.
    pub(crate) fn leverages(&self, x: ArrayView2<f64>) -> Vec<Estimate> {
        let mut sums = vec![Estimate::default(); x.nrows()];
        for own in &self.components {
            for (sum, at) in
                sums.iter_mut().zip(own.posterior.at(&own.basis, x, Reading::VALUE, self.spans[0]))
            {
                sum.mean += own.share * at.mean;
                sum.sd += if at.sd > 0.0 { own.share * (at.sd / own.noise_sd).powi(2) } else { 0.0 };
            }
        }
        sums.iter_mut().for_each(|sum| sum.sd = sum.sd.sqrt());
        sums
    }

    /// The curve that the places which `is_counted` picks give at each row, with no standard deviation.
    pub(crate) fn means(&self, x: ArrayView2<f64>, is_counted: impl Fn(&B, usize) -> bool) -> Vec<Estimate> {
        let mut sums = vec![Estimate::default(); x.nrows()];
        for own in &self.components {
            let coefficient =
                |place| if is_counted(&own.basis, place) { own.posterior.mean()[place] } else { 0.0 };
            let curve = own.posterior.curve_of(&own.basis, coefficient, x);
            sums.iter_mut().zip(curve).for_each(|(sum, value)| sum.mean += own.share * value);
        }
        sums
    }

    /// How many rows are worth a thread's task when each is evaluated in full.
    pub(crate) fn task_rows(&self) -> usize {
        let first = &self.components[0];
        if first.posterior.is_sparse() {
            1024
        } else {
            ((1 << 22) / (first.basis.count() + 32).pow(2)).max(64)
        }
    }

    /// [`at`](Self::at) for one column, on all threads.
    pub fn along(&self, x: &[f64], reading: Reading) -> Vec<Estimate> {
        self.in_tasks(x, |first, x| self.at(x, reading.from(first)))
    }

    /// Calls `evaluate` on runs of `x`, with the first row of each.
    pub(crate) fn in_tasks(
        &self,
        x: &[f64],
        evaluate: impl Fn(usize, ArrayView2<f64>) -> Vec<Estimate> + Sync,
    ) -> Vec<Estimate> {
        let length = self.task_rows();
        let task = |(index, x): (usize, &[f64])| evaluate(index * length, aview1(x).insert_axis(Axis(1)));
        if x.len() <= length {
            task((0, x))
        } else {
            x.par_chunks(length).enumerate().flat_map_iter(task).collect()
        }
    }

    /// The finest scale of any of the bases on `span`.
    pub fn finest_scale(&self, span: Span) -> Option<f64> {
        let near = self.unseen.bumps.iter().filter(|own| own.bump.support().overlaps(span));
        let unseen = near.map(|own| own.bump.width).fold(f64::INFINITY, f64::min);
        self.components.iter().try_fold(unseen, |finest, own| Some(finest.min(own.basis.finest_scale(span)?)))
    }

    /// The integral over `span` of the shares of the value in `shares`.
    pub fn integral(&self, span: Span, shares: Shares) -> Estimate {
        let entry = |basis: &B, place: usize| match place.checked_sub(1) {
            None => shares.trend[0] * span.length(),
            Some(function) => shares.apply(basis.is_cyclic(function), |_| basis.integral(function, span)),
        };
        let row = |basis: &B| Array2::from_shape_fn((1, basis.count() + 1), |(_, place)| entry(basis, place));
        let Estimate { mean, sd } = self.mix(|own| own.posterior.of(row(&own.basis)))[0];
        let unseen_sd = self.unseen.sd_of(|bump| shares.trend[0] * bump.integral(span));
        Estimate { mean, sd: Estimate::in_quadrature(sd, unseen_sd) }
    }

    /// The index of the component that a uniform number draws.
    pub fn pick(&self, mut uniform: f64) -> usize {
        let is_drawn = |own: &Component<B>| {
            uniform -= own.share;
            uniform < 0.0
        };
        self.components.iter().position(is_drawn).unwrap_or(0)
    }
}

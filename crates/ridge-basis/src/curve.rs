//! The posterior of the curve itself: one basis, or an average of several.

use std::sync::OnceLock;

use ndarray::{Array2, ArrayView2, Axis, aview1};
use rayon::prelude::*;
use ridge_basis_basis::{Basis, Span};
use ridge_basis_ridge::{Estimate, Posterior, Table};

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Curve<B> {
    pub(crate) parts: Vec<Part<B>>,
    /// The range of the data in each x column.
    pub(crate) spans: Vec<Span>,
    /// Whether the band is kept from narrowing beyond the data, where local functions run out.
    widens: bool,
    /// For each side, the greatest standard deviation up to each of [`distances`](Self::distances).
    #[cfg_attr(feature = "serde", serde(skip))]
    envelope: OnceLock<[Vec<f64>; 2]>,
}

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Part<B> {
    pub(crate) share: f64,
    pub(crate) basis: B,
    pub(crate) posterior: Posterior,
}

/// The mean and standard deviation of a mixture, given each part's share.
pub(crate) fn average(parts: impl Iterator<Item = (f64, Estimate)> + Clone) -> Estimate {
    let parts = parts.filter(|(share, _)| *share > 0.0);
    let first = parts.clone().next().map_or(0.0, |(_, part)| part.mean);
    let mean = first + parts.clone().map(|(share, part)| share * (part.mean - first)).sum::<f64>();
    let spread = parts.map(|(share, part)| share.sqrt() * Estimate::in_quadrature(part.sd, part.mean - mean));
    Estimate { mean, sd: spread.reduce(Estimate::in_quadrature).unwrap_or(0.0) }
}

impl<B: Basis> Curve<B> {
    pub(crate) fn new(parts: Vec<Part<B>>, spans: Vec<Span>, widens: bool) -> Self {
        Self { parts, spans, widens, envelope: OnceLock::new() }
    }

    pub(crate) fn map<C: Basis>(self, convert: impl Fn(B) -> C) -> Curve<C> {
        let parts = self.parts.into_iter().map(|Part { share, basis, posterior }| Part {
            share,
            basis: convert(basis),
            posterior,
        });
        Curve::new(parts.collect(), self.spans, self.widens)
    }

    fn mix(&self, of_part: impl Fn(&Part<B>) -> Vec<Estimate>) -> Vec<Estimate> {
        if let [only] = &self.parts[..] {
            return of_part(only);
        }
        let all: Vec<_> = self.parts.iter().map(|part| (part.share, of_part(part))).collect();
        (0..all[0].1.len()).map(|row| average(all.iter().map(|(share, part)| (*share, part[row])))).collect()
    }

    fn unwidened(&self, x: ArrayView2<f64>, order: usize) -> Vec<Estimate> {
        self.mix(|part| part.posterior.at(&part.basis, x, order, self.spans[0]))
    }

    /// The curve or a derivative at each row, on this thread.
    pub(crate) fn at(&self, x: ArrayView2<f64>, order: usize) -> Vec<Estimate> {
        let mut estimates = self.unwidened(x, order);
        if self.widens && order == 0 {
            let outside = estimates.iter_mut().zip(x.column(0)).filter(|(_, x)| !self.spans[0].contains(**x));
            outside.for_each(|(estimate, &x)| estimate.sd = self.sd_outside(x));
        }
        estimates
    }

    /// How many rows are worth a thread's task when each is evaluated in full.
    pub(crate) fn task_rows(&self) -> usize {
        if self.widens { 1024 } else { ((1 << 22) / (self.parts[0].basis.count() + 32).pow(2)).max(64) }
    }

    /// [`at`](Self::at) for one column, on all threads.
    pub(crate) fn along(&self, x: &[f64], order: usize) -> Vec<Estimate> {
        let piece = |x: &[f64]| self.at(aview1(x).insert_axis(Axis(1)), order);
        if x.len() <= self.task_rows() {
            piece(x)
        } else {
            x.par_chunks(self.task_rows()).flat_map_iter(piece).collect()
        }
    }

    pub(crate) fn finest_scale(&self, span: Span) -> Option<f64> {
        self.parts
            .iter()
            .try_fold(f64::INFINITY, |finest, part| Some(finest.min(part.basis.finest_scale(span)?)))
    }

    /// A table for so many points in `span`, if it pays. It stays within the data if the band widens.
    pub(crate) fn table(&self, span: Span, points: usize, order: usize) -> Option<Table> {
        let own = self.spans[0];
        let reach = if self.widens { own } else { Span::around(own.at(0.5), 2.0 * own.length()) };
        let span = Span { low: span.low.max(reach.low), high: span.high.min(reach.high) };
        let exact = |x: &[f64]| self.along(x, order);
        (self.spans.len() == 1 && span.low < span.high)
            .then(|| Table::new(span, points, |span| self.finest_scale(span), exact))?
    }

    pub(crate) fn integral(&self, span: Span) -> Estimate {
        self.mix(|part| {
            let entry = |(_, place): (usize, usize)| {
                place.checked_sub(1).map_or(span.length(), |function| part.basis.integral(function, span))
            };
            part.posterior.of(Array2::from_shape_fn((1, part.basis.count() + 1), entry))
        })[0]
    }

    /// Distances from the edge of the data, from 0 to where the widest function has died away.
    fn distances(&self) -> impl Iterator<Item = f64> {
        [0.0]
            .into_iter()
            .chain((-120..=32).map(|step| self.spans[0].length() * (f64::from(step) / 6.0).exp2()))
    }

    fn sd_outside(&self, x: f64) -> f64 {
        let Span { low, high } = self.spans[0];
        let envelope = self.envelope.get_or_init(|| {
            [(low, -1.0), (high, 1.0)].map(|(edge, sign)| {
                let x: Vec<_> = self.distances().map(|distance| edge + sign * distance).collect();
                let estimates = self.unwidened(aview1(&x).insert_axis(Axis(1)), 0).into_iter();
                let mut sds: Vec<_> = estimates.map(|estimate| estimate.sd).collect();
                (1..sds.len()).for_each(|index| sds[index] = sds[index].max(sds[index - 1]));
                sds
            })
        });
        let (sds, distance) = if x < low { (&envelope[0], low - x) } else { (&envelope[1], x - high) };
        let mut before = (0.0, sds[0]);
        for (next, &sd) in self.distances().zip(sds).skip(1) {
            if distance < next {
                return before.1 + (sd - before.1) * ((distance - before.0) / (next - before.0));
            }
            before = (next, sd);
        }
        before.1
    }
}

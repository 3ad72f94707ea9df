//! The curves and leverages of many targets that were fitted on one decomposition.

use std::ops::Range;

use fearless_simd::dispatch;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, ShapeBuilder, s};
use ridge_basis_basis::Basis;
use ridge_basis_basis::simd::level;

use super::axes::Axes;
use super::centred::Centred;
use super::coefficients::{Storage, design};
use super::mixture::{Component, Mixture};
use super::spread::Spread;
use crate::kernel::matrix::row_squares;

/// The most numbers of a design that are kept. More outgrow the cache, and are as quick to make again.
const MOST_ENTRIES: usize = 1 << 20;

/// What the posteriors on one decomposition have in common at its rows. They differ only in their means
/// and in their variances along its axes.
#[derive(Debug)]
pub struct SharedRows {
    axes: Axes,
    /// The centred functions, stored by columns.
    design: Array2<f64>,
    /// The square of each row's share of each axis, then of what is left of it.
    squares: Array2<f64>,
}

/// The parts of a curve that is one posterior along axes: the last are the standard deviations along them
/// and across them.
fn parts<B>(curve: &Mixture<B>) -> Option<(&Component<B>, &Centred, &Axes, Array1<f64>)> {
    let [only] = &curve.components[..] else { return None };
    let Storage::Centred(centred) = only.posterior.storage() else { return None };
    let Spread::LowRank { axes, sd, rest_sd } = &centred.spread else { return None };
    Some((only, centred, axes, sd.iter().chain([rest_sd]).copied().collect()))
}

impl SharedRows {
    /// Whether two curves were fitted on one decomposition, and so to the same `x`.
    pub fn serves_both<B>(one: &Mixture<B>, other: &Mixture<B>) -> bool {
        parts(one).zip(parts(other)).is_some_and(|((.., one, _), (.., other, _))| one.is(other))
    }

    /// That of a curve at the rows `x` that it was fitted to, unless it has no axes or is too large.
    pub fn new<B: Basis>(curve: &Mixture<B>, x: ArrayView2<f64>) -> Option<Self> {
        let (own, centred, axes, _) = parts(curve)?;
        (x.nrows() * centred.centre.len() <= MOST_ENTRIES).then_some(())?;
        let design = (design(&own.basis, x) - &centred.centre).select(Axis(1), &centred.places);
        let scaled = &design * &centred.gains;
        let along = axes.along(scaled.view());
        let mut squares = Array2::zeros((x.nrows(), along.ncols() + 1).f());
        squares.slice_mut(s![.., ..-1]).assign(&along.pow2());
        squares.slice_mut(s![.., -1]).assign(&row_squares((scaled - axes.back(along.view())).view()));
        let mut by_columns = Array2::zeros(design.raw_dim().f());
        by_columns.assign(&design);
        squares.iter().all(|square| square.is_finite()).then(|| Self {
            axes: axes.clone(),
            design: by_columns,
            squares,
        })
    }

    /// Writes [`Quantity::Leverage`](crate::Quantity::Leverage) at some rows, if `curve` shares them.
    pub(super) fn fill<B>(
        &self,
        curve: &Mixture<B>,
        rows: Range<usize>,
        mean: &mut [f64],
        root_leverage: &mut [f64],
    ) -> Option<()> {
        let (own, centred, _, sd) = parts(curve).filter(|(.., axes, _)| self.axes.is(axes))?;
        let (coefficients, per_noise) = (own.posterior.mean(), own.posterior.unit()? / own.noise_sd);
        let weight = |&place: &usize| if place > 0 { coefficients[place] } else { 0.0 };
        let weights: Array1<f64> = centred.places.iter().map(weight).collect();
        mean.fill(centred.level.unwrap_or(coefficients[0]));
        add_columns(self.design.slice(s![rows.clone(), ..]), weights.view(), mean);
        root_leverage.fill((centred.bias_sd * per_noise).powi(2));
        add_columns(self.squares.slice(s![rows, ..]), (sd * per_noise).pow2().view(), root_leverage);
        root_leverage.iter_mut().for_each(|leverage| *leverage = leverage.sqrt());
        Some(())
    }
}

/// Adds each column times its share to `sums`.
fn add_columns(matrix: ArrayView2<f64>, shares: ArrayView1<f64>, sums: &mut [f64]) {
    for (column, &share) in matrix.columns().into_iter().zip(shares) {
        let column = column.to_slice().expect("stored by columns");
        dispatch!(level(), _simd => sums.iter_mut().zip(column).for_each(|(sum, entry)| *sum += share * entry));
    }
}

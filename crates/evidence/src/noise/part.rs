//! The interface of a kind of noise.

use std::borrow::Cow;

use ridge_basis_ridge::{Correlation, Rows, Sorted};

use super::model::NoiseModel;

/// One trait of the noise, while it is being estimated.
///
/// It turns the rows that the parts before it have left into rows under Gaussian noise, and learns
/// from how a curve meets them.
pub trait NoisePart: Send + Sync {
    /// Changes the working rows by what it knows so far.
    fn apply(&self, working: &mut Working);

    /// Learns from a fit. `before` are the rows as the parts before it now leave them. Says whether it
    /// has changed enough for the curve to be fitted again.
    fn update(&mut self, before: &Working, fit: &RowFit) -> bool;

    /// What must be added to the Gaussian log evidence of the finished working rows to make it that of
    /// the rows themselves, with the cost of this part's own freedom taken off.
    fn ln_correction(&self, _working: &Working) -> f64 {
        0.0
    }

    /// Writes what it has found, and what a prediction needs of it.
    fn describe(&self, fit: &RowFit, model: &mut NoiseModel);
}

/// Rows under Gaussian noise, in order of x if that has one column.
#[derive(Debug, Clone)]
pub struct Working<'a> {
    /// The first x column.
    pub x: &'a [f64],
    /// The targets.
    pub targets: Cow<'a, [f64]>,
    /// The square root of each weight, unless all are 1. Zero sets a row aside.
    pub root_weights: Option<Cow<'a, [f64]>>,
    /// Their correlation, if they have any.
    pub correlation: Option<Correlation>,
    /// The least that the standard deviation of a row of weight 1 can be.
    pub least_sd: f64,
    /// That standard deviation, if it is known better than the residuals would tell.
    pub known_sd: Option<f64>,
    /// Where the noise is skewed, residuals that are not: a row is judged by these.
    pub deviations: Option<Vec<f64>>,
    /// How many rows it takes to show the level: more than one where most are empty.
    pub rows_per_event: f64,
}

impl<'a> Working<'a> {
    /// The rows as they are.
    pub fn new(rows: Rows<'a>) -> Self {
        let (targets, root_weights) = (rows.t.into(), rows.root_weights.map(Cow::Borrowed));
        Self {
            x: rows.x,
            targets,
            root_weights,
            correlation: None,
            least_sd: 0.0,
            known_sd: None,
            rows_per_event: 1.0,
            deviations: None,
        }
    }

    /// How many rows there are, those set aside included.
    pub fn count(&self) -> usize {
        self.x.len()
    }

    /// The square root of a row's weight.
    #[inline]
    pub fn root_weight(&self, row: usize) -> f64 {
        self.root_weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// All of those, to change.
    pub fn root_weights_mut(&mut self) -> &mut [f64] {
        self.root_weights.get_or_insert_with(|| vec![1.0; self.x.len()].into()).to_mut()
    }

    /// A row's weighted residual from a curve.
    #[inline]
    pub fn residual(&self, row: usize, curve: &[f64]) -> f64 {
        match self.root_weight(row) {
            0.0 => 0.0,
            root_weight => root_weight * (self.targets[row] - curve[row]),
        }
    }

    /// The rows that are not set aside.
    pub fn kept(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.count()).filter(|&row| self.root_weight(row) > 0.0)
    }

    /// Calls `work` with those rows side by side.
    pub fn with_kept<T>(&self, work: impl FnOnce(Rows) -> T) -> T {
        let root_weights = self.root_weights.as_deref();
        if !root_weights.is_some_and(|weights| weights.contains(&0.0)) {
            return work(Rows { x: self.x, t: &self.targets, root_weights });
        }
        let pick = |values: &[f64]| self.kept().map(|row| values[row]).collect();
        work(Sorted { x: pick(self.x), t: pick(&self.targets), root_weights: root_weights.map(pick) }.rows())
    }
}

/// How a curve meets the working rows that it was fitted to.
#[derive(Debug, Clone, Copy)]
pub struct RowFit<'a> {
    /// The rows.
    pub working: &'a Working<'a>,
    /// The curve at each.
    pub curve: &'a [f64],
    /// Its standard deviation there, over `noise_sd`.
    pub spread: &'a [f64],
    /// The standard deviation of a row of weight 1: positive and finite.
    pub noise_sd: f64,
    /// The effective number of parameters.
    pub gamma: f64,
    /// Whether the curve has stopped growing, so that what it leaves is noise.
    pub is_settled: bool,
}

impl RowFit<'_> {
    /// A row's residual in standard deviations.
    #[inline]
    pub fn residual(&self, row: usize) -> f64 {
        self.working.residual(row, self.curve) / self.noise_sd
    }

    /// The share that a row has in its own fit.
    #[inline]
    pub fn leverage(&self, row: usize) -> f64 {
        let leverage = (self.working.root_weight(row) * self.spread[row]).powi(2);
        // The curve's variance is then mostly shared with the neighbours, and not the row's own doing.
        if self.working.correlation.is_some() {
            leverage.min(self.gamma / self.working.count() as f64)
        } else {
            leverage.min(1.0)
        }
    }
}

//! A whole noise: its parts, applied in turn.

use super::model::NoiseModel;
use super::part::{NoisePart, RowFit, Working};

/// The parts of a noise on some rows, and the working rows that they make.
pub struct NoiseStack<'a> {
    observed: Working<'a>,
    parts: Vec<Box<dyn NoisePart + 'a>>,
    working: Working<'a>,
}

/// A curve at the rows: a [`RowFit`] but for the rows themselves.
#[derive(Debug, Clone)]
pub struct CurveAtRows {
    /// See [`RowFit::curve`].
    pub curve: Vec<f64>,
    /// See [`RowFit::spread`].
    pub spread: Vec<f64>,
    /// See [`RowFit::noise_sd`], but this may be zero or infinite.
    pub noise_sd: f64,
    /// See [`RowFit::gamma`].
    pub gamma: f64,
}

impl CurveAtRows {
    /// How it meets `working`.
    pub fn on<'a>(&'a self, working: &'a Working<'a>, is_settled: bool) -> RowFit<'a> {
        RowFit {
            working,
            curve: &self.curve,
            spread: &self.spread,
            noise_sd: self.noise_sd,
            gamma: self.gamma,
            is_settled,
        }
    }
}

impl<'a> NoiseStack<'a> {
    /// Applies `parts` to the `observed` rows, first to last.
    pub fn new(observed: Working<'a>, parts: Vec<Box<dyn NoisePart + 'a>>) -> Self {
        let mut working = observed.clone();
        parts.iter().for_each(|part| part.apply(&mut working));
        Self { observed, parts, working }
    }

    /// The rows that a solver should fit.
    pub fn working(&self) -> &Working<'a> {
        &self.working
    }

    /// Lets every part learn from a fit to the [working](Self::working) rows, and says whether those changed.
    pub fn update(&mut self, fitted: &CurveAtRows, is_settled: bool) -> bool {
        if !fitted.noise_sd.is_normal() || !fitted.curve.iter().all(|value| value.is_finite()) {
            return false;
        }
        let (fit, mut next, mut has_moved) =
            (fitted.on(&self.working, is_settled), self.observed.clone(), false);
        for part in &mut self.parts {
            has_moved |= part.update(&next, &fit);
            part.apply(&mut next);
        }
        // What moved too little to matter stays out of the rows, so that they are still those of the fit.
        if has_moved {
            self.working = next;
        }
        has_moved
    }

    /// The log density of the rows less that of the working rows, were those unweighted by the solver.
    pub fn ln_correction(&self) -> f64 {
        self.parts.iter().map(|part| part.ln_correction(&self.working)).sum()
    }

    /// What the noise is, given the last fit.
    pub fn model(&self, fitted: &CurveAtRows) -> NoiseModel {
        let (fit, mut model) = (fitted.on(&self.working, true), NoiseModel::plain(fitted.noise_sd));
        self.parts.iter().for_each(|part| part.describe(&fit, &mut model));
        model
    }
}

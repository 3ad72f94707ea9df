//! The fit under one link: the curves alone, and then with their interactions.

use std::ops::Range;

use ndarray::ArrayView2;
use ridge_basis_basis::{Family, Ruler, Tabular};
use ridge_basis_ridge::{Data, Error as RidgeError, Estimate, Mixture};

use super::column::Column;
use super::constants::{
    AGAINST_FEATURE, AGAINST_TAILS, CONVINCING, MORE_FUNCTIONS, MOST_CENTRES, MOST_INTERACTING, ROWS_EACH,
};
use super::curves::{by_column, finer_pieces, first_pieces, wanted_terms};
use super::draft::{Draft, Scale, Targets};
use super::missed::Missed;
use super::prior::Cost;
use super::rows::Kept;
use super::surface::Surface;
use crate::error::Error;
use crate::noise::kinds::Noise;
use crate::noise::recipe::{Readings, Recipe};
use crate::noise::stack::NoiseStack;
use crate::outcome::{Outcome, SetAside};
use crate::tune::tuning::Tuning;

/// The interactions start with so many centres for each effective parameter, and get more if they use over
/// half of them.
const CENTRES_EACH: f64 = 10.0;
const LEAST_CENTRES: usize = 128;
/// The widths are sought again if learning the noise has changed its size by more than this factor.
const NOISE_MOVED: f64 = 2.0;
const MOST_SEARCHES: usize = 3;

/// A finished model.
pub(super) struct Candidate {
    pub(super) outcome: Outcome<Family>,
    pub(super) missed: Vec<Missed>,
    /// For each of the columns.
    pub(super) gains: Vec<Gains>,
    /// What interactions add to the log evidence, if they were tried.
    pub(super) interaction_gain: Option<f64>,
    /// The root mean square of the change that they make to the curve.
    pub(super) interaction_size: f64,
    /// The curve at each row, in units of y.
    pub(super) curve: Vec<f64>,
}

impl Candidate {
    /// The likelier of these curves alone and the fit with their interactions.
    fn or(self, together: Self, plain_evidence: f64) -> Self {
        let evidence = together.outcome.tuning.log_evidence;
        let keeps_rows = 2 * together.outcome.set_aside.wild.len() < self.outcome.set_aside.wild.len();
        let as_feature =
            if keeps_rows { evidence - plain_evidence - AGAINST_FEATURE } else { f64::NEG_INFINITY };
        let gain = as_feature.max(evidence - self.outcome.tuning.log_evidence);
        if gain <= 0.0 {
            return Self { interaction_gain: Some(gain), ..self };
        }
        let changes: Vec<_> = together.curve.iter().zip(&self.curve).map(|(a, b)| a - b).collect();
        let interaction_size = Estimate::length(&changes) / (changes.len() as f64).sqrt();
        Self { gains: self.gains, interaction_gain: Some(gain), interaction_size, ..together }
    }
}

/// What a column adds to the log evidence of the curves alone.
#[derive(Debug, Clone, Copy)]
pub(super) struct Gains {
    pub(super) whole: f64,
    /// What its Gaussians add to its line.
    pub(super) bend: f64,
}

/// Some rows, and what every model of them shares.
pub(super) struct Search<'a, 'd> {
    pub(super) data: &'a Data<'d>,
    pub(super) kept: &'a Kept<'d>,
    pub(super) readings: Readings<'a>,
    pub(super) columns: &'a [Column],
    pub(super) interactions: bool,
}

impl Search<'_, '_> {
    pub(super) fn under(&self, recipe: &Recipe) -> Result<Candidate, Error> {
        let mut noise = self.noise(recipe);
        let (draft, plain_evidence) = self.curves_alone(recipe, &mut noise)?;
        let gains_of = |terms: Range<usize>| Gains {
            bend: if terms.len() > 1 { draft.gain_of(terms.start + 1..terms.end) } else { 0.0 },
            whole: draft.gain_of(terms),
        };
        let gains: Vec<_> = by_column(draft.design.terms()).into_iter().map(gains_of).collect();
        let may_interact = self.interactions && !draft.is_exact();
        let surface = may_interact.then(|| self.first_surface(&draft, &gains)).flatten();
        let alone = Candidate { gains, ..self.finished(draft, &noise, Cost::default())? };
        let Some(surface) = surface else { return Ok(alone) };

        // To the curves alone, a peak in two columns is a cluster of wild rows, so the noise starts afresh. But
        // counts need the level that they have found.
        let noise = if recipe.kinds.contains(Noise::Counts) { noise } else { self.noise(recipe) };
        Ok(alone.or(self.with_interactions(surface, recipe, noise)?, plain_evidence))
    }

    /// The curves, and their log evidence before the noise had learnt anything.
    fn curves_alone<'s>(
        &'s self,
        recipe: &Recipe,
        noise: &mut NoiseStack<'s>,
    ) -> Result<(Draft<'s>, f64), Error> {
        let rows = self.readings.rows.count();
        let has_link = recipe.log_y.is_some() || recipe.kinds.contains(Noise::Counts);
        let pieces = first_pieces(self.columns, rows, has_link).ok_or(RidgeError::Overflow)?;
        let draft =
            Draft::new(self.x(), &self.rulers(), pieces, Scale::prior().expected(None), noise.working())?;
        let most_functions = draft.design.count() + (rows / ROWS_EACH).min(MORE_FUNCTIONS);
        // Detail goes to the curves before the noise may take it for wild rows.
        let draft = self.refined(draft, most_functions, noise)?;
        let plain_evidence = draft.ln_evidence() + noise.ln_correction();
        let draft = self.settled(draft, recipe, noise)?;
        Ok((self.refined(draft, most_functions, noise)?, plain_evidence))
    }

    fn refined<'s>(
        &'s self,
        mut draft: Draft<'s>,
        most_functions: usize,
        noise: &NoiseStack,
    ) -> Result<Draft<'s>, Error> {
        while let Some(pieces) = finer_pieces(&draft, self.columns, most_functions) {
            draft = Draft::new(self.x(), &self.rulers(), pieces, draft.noise_log(), noise.working())?;
        }
        Ok(draft)
    }

    /// `None` unless two columns may interact.
    fn first_surface(&self, draft: &Draft, gains: &[Gains]) -> Option<Surface> {
        let mut strongest: Vec<_> = (0..self.columns.len()).collect();
        strongest.sort_by(|&a, &b| gains[b].whole.total_cmp(&gains[a].whole));
        if strongest.len() > MOST_INTERACTING {
            // The best of many idle columns have been picked for fitting the noise.
            let least = CONVINCING + (strongest.len() as f64).ln();
            strongest.truncate(MOST_INTERACTING);
            strongest.retain(|&index| gains[index].whole > least);
        }
        let rulers: Vec<_> = strongest.iter().map(|&index| self.columns[index].ruler).collect();
        // What the curves left out for noise may show once the interactions have taken their part of it.
        let spare_rungs = usize::from(self.columns.len() <= MOST_INTERACTING);
        let (pieces, wanted) = (draft.pieces(), wanted_terms(draft, spare_rungs));
        let curves = wanted.into_iter().map(|term| pieces[term].clone()).collect();
        (rulers.len() > 1).then(|| Surface::new(rulers, curves, draft.noise_log()))
    }

    fn with_interactions<'s>(
        &'s self,
        mut surface: Surface,
        recipe: &Recipe,
        mut noise: NoiseStack<'s>,
    ) -> Result<Candidate, Error> {
        let mut searches = 0;
        loop {
            let targets = Targets::of(noise.working());
            surface = surface.tuned(self.x(), &targets).ok_or(RidgeError::Overflow)?;
            let draft = self.on_enough_centres(&surface, &targets, &noise)?;
            let noise_sd = |draft: &Draft| draft.noise().sqrt() * draft.scale.frame.unit;
            let (before, draft) = (noise_sd(&draft), self.settled(draft, recipe, &mut noise)?);
            searches += 1;
            if searches == MOST_SEARCHES || (noise_sd(&draft) / before).ln().abs() < NOISE_MOVED.ln() {
                return self.finished(draft, &noise, surface.cost);
            }
        }
    }

    /// The draft once the noise has learnt from it, unless the noise has only made up for a loose curve.
    fn settled<'s>(
        &'s self,
        draft: Draft<'s>,
        recipe: &Recipe,
        noise: &mut NoiseStack<'s>,
    ) -> Result<Draft<'s>, Error> {
        let (before, logs) = (draft.ln_evidence() + noise.ln_correction(), draft.summit.point.clone());
        let is_fresh = noise.ln_correction() == self.noise(recipe).ln_correction();
        let is_trial = is_fresh && !recipe.is_asked && !recipe.kinds.contains(Noise::Counts);
        let draft = draft.settled(noise)?;
        let gain = draft.ln_evidence() + noise.ln_correction() - before;
        if !is_trial || gain == 0.0 || gain > AGAINST_TAILS * draft.gamma() {
            return Ok(draft);
        }
        *noise = self.noise(recipe);
        draft.on(noise.working(), logs)
    }

    fn on_enough_centres(
        &self,
        surface: &Surface,
        targets: &Targets,
        noise: &NoiseStack,
    ) -> Result<Draft<'_>, Error> {
        let for_gamma = |gamma: f64| ((CENTRES_EACH * gamma) as usize).clamp(LEAST_CENTRES, MOST_CENTRES);
        let mut centres = for_gamma(surface.gamma);
        loop {
            let pieces = surface.pieces(self.x(), targets, centres).ok_or(RidgeError::Overflow)?;
            let (last, is_full) =
                (pieces.len() - 1, pieces.last().is_some_and(|own| own.term.count() == centres));
            let draft = Draft::new(self.x(), &self.rulers(), pieces, surface.noise_log(), noise.working())?;
            let gamma = draft.solved().balances[last].freedom;
            if !is_full || centres == MOST_CENTRES || 2.0 * gamma < centres as f64 {
                return Ok(draft);
            }
            centres = for_gamma(gamma);
        }
    }

    /// `held` is the cost of what was tuned before the draft.
    fn finished(&self, draft: Draft, noise: &NoiseStack, held: Cost) -> Result<Candidate, Error> {
        let wanted = wanted_terms(&draft, 0);
        let draft = draft.of_terms(&wanted)?;
        let (mut fitted, frame, data) = (draft.at_rows(), draft.scale.frame, self.data);
        // The variances and widths were fitted to the same rows, which leaves fewer to show the noise.
        let spare = (draft.scale.rows - fitted.gamma).max(draft.scale.rows / 2.0);
        let used = draft.cost().freedom + held.freedom;
        if self.readings.known_sd.is_none() {
            fitted.noise_sd *= if data.t_span().length() > 0.0 { (1.0 + used / spare).sqrt() } else { 0.0 };
        }
        let posterior =
            draft.normal.posterior(&draft.design, draft.solved(), fitted.noise_sd / frame.unit, frame)?;
        let terms = draft.design.terms().iter().map(|own| own.term().clone()).collect();
        let basis = Tabular::new(self.x().ncols(), terms).into();
        let curve = Mixture::of(basis, posterior, fitted.noise_sd, data.spans().to_vec());
        let log_evidence = draft.ln_evidence() - held.ln_odds + noise.ln_correction();
        let tuning = Tuning::averaged(data.rows(), fitted.gamma, log_evidence, fitted.noise_sd);
        let mut outcome = Outcome::new(curve, tuning, data, self.readings.rows, noise, &fitted);
        let wild = (0..self.kept.places.len()).filter(|&row| noise.working().root_weight(row) == 0.0);
        outcome.set_aside = SetAside::new(data, wild.map(|row| self.kept.places[row]).collect());
        let missed = Missed::of(&draft, self.x());
        let (gains, link) = (Vec::new(), outcome.noise.link);
        let curve = fitted.curve.into_iter().map(|value| link.mean(value)).collect();
        Ok(Candidate { outcome, missed, gains, interaction_gain: None, interaction_size: 0.0, curve })
    }

    fn noise(&self, recipe: &Recipe) -> NoiseStack<'_> {
        recipe.clone().stack(&self.readings, self.readings.rows.x)
    }

    fn x(&self) -> ArrayView2<'_, f64> {
        self.kept.x.view()
    }

    fn rulers(&self) -> Vec<Ruler> {
        self.columns.iter().map(|column| column.ruler).collect()
    }
}

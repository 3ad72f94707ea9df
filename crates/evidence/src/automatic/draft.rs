//! A list of terms, while the evidence re-estimates their priors.

use std::cell::LazyCell;
use std::sync::Arc;

use ridge_basis_basis::{Basis, Joined};
use ridge_basis_ridge::{Band, BandSolution, Weight};

use super::constants::{MOST_GAIN, SETTLED};
use super::member::Candidate;
use super::problem::{Problem, slack};
use super::residuals::Residuals;
use super::terms::term::{Cost, Revision, Term};
use crate::error::Error;
use crate::noise::stack::{CurveAtRows, NoiseStack};

pub(super) type Terms = Vec<Box<dyn Term>>;

/// The terms side by side.
pub(super) fn joined(terms: &[Box<dyn Term>]) -> Result<Joined, Error> {
    Ok(Joined::new(terms.iter().map(|term| term.basis()).collect::<Result<Vec<_>, _>>()?))
}

/// The prior standard deviation of each weight of the terms, over the noise.
pub(super) fn gains(terms: &[Box<dyn Term>], noise_sd: f64) -> Vec<f64> {
    terms
        .iter()
        .flat_map(|term| term.prior_sds(noise_sd))
        .map(|sd| (sd / noise_sd).clamp(1e-30, MOST_GAIN))
        .collect()
}

pub(super) struct Draft {
    /// The trend's Gaussians, then the others.
    pub(super) terms: Terms,
    pub(super) noise_sd: f64,
    /// The equations of the terms as they stand, if those are at hand.
    pub(super) band: Option<Arc<Band>>,
}

/// Where a round of re-estimation ended, before the terms were revised.
pub(super) struct Round {
    pub(super) candidate: Candidate,
    /// What the terms after the first cost.
    pub(super) others_cost: Cost,
    pub(super) solution: BandSolution,
    /// The effective number of parameters, with the constant.
    pub(super) gamma: f64,
    /// Whether the evidence had stopped rising.
    pub(super) is_settled: bool,
    pub(super) revision: Revision,
}

impl Round {
    /// Its curve at the rows.
    pub(super) fn at_rows(&self, noise: &NoiseStack, problem: &Problem) -> Result<CurveAtRows, Error> {
        let [curve, spread] = self.solution.along(noise.working().x)?;
        let noise_sd = self.candidate.noise_sd * problem.ground.frame.unit;
        Ok(CurveAtRows { curve, spread, noise_sd, gamma: self.gamma })
    }
}

impl Draft {
    pub(super) fn new(trend: impl Term + 'static, others: &[Box<dyn Term>], noise_sd: f64) -> Self {
        let terms = [Box::new(trend) as Box<dyn Term>]
            .into_iter()
            .chain(others.iter().map(|term| term.boxed()))
            .collect();
        Self { terms, noise_sd, band: None }
    }

    /// Re-estimates every prior and the noise for at most `steps` steps, then revises the terms if it may.
    pub(super) fn advance(
        &mut self,
        problem: &Problem,
        steps: usize,
        may_revise: bool,
    ) -> Result<Round, Error> {
        let bases = self.terms.iter().map(|term| term.basis()).collect::<Result<Vec<_>, _>>()?;
        let counts: Vec<_> = bases.iter().map(Basis::count).collect();
        let band = self
            .band
            .take()
            .unwrap_or_else(|| problem.trimmed_band(Joined::new(bases), &gains(&self.terms, self.noise_sd)));
        let (mut step, mut last_weight) = (0, f64::NEG_INFINITY);
        loop {
            step += 1;
            let (gains, noise_sd) = (gains(&self.terms, self.noise_sd), self.noise_sd);
            let solution = band.solve(&gains)?;
            let terms = solution.terms;
            let (mut cost, others_cost) = self.reestimate(&solution.weights, &counts);
            cost += others_cost;
            self.noise_sd = problem.noise_sd(terms.rss, problem.freedom() - terms.gamma);
            let log_weight = problem.log_evidence(band.units(), terms) - cost.log_evidence;
            let gain = log_weight - std::mem::replace(&mut last_weight, log_weight);
            let is_settled = gain.abs() < SETTLED * slack(problem.patches.nodes().len());
            if !is_settled && step < steps {
                continue;
            }

            let mut revision = Revision::Unchanged;
            if may_revise {
                let residuals = LazyCell::new(|| Residuals::new(problem, solution.fitted(), noise_sd));
                revision =
                    self.terms.iter_mut().map(|term| term.revise(&|| &residuals)).max().unwrap_or(revision);
            }
            let noise_sd = problem.noise_sd(terms.misfit(), problem.freedom());
            self.band = (revision == Revision::Unchanged).then(|| Arc::clone(&band));
            let candidate = Candidate { band, gains, noise_sd, log_weight, parameters: cost.parameters };
            return Ok(Round {
                candidate,
                others_cost,
                solution,
                gamma: terms.gamma + 1.0,
                is_settled,
                revision,
            });
        }
    }

    /// What the first term costs, and what the others do.
    fn reestimate(&mut self, mut weights: &[Weight], counts: &[usize]) -> (Cost, Cost) {
        let (mut first, mut others) = (Cost::default(), Cost::default());
        for (index, (term, &count)) in self.terms.iter_mut().zip(counts).enumerate() {
            *(if index == 0 { &mut first } else { &mut others }) +=
                term.reestimate(weights.split_off(..count).expect("a weight for each function"));
        }
        (first, others)
    }
}

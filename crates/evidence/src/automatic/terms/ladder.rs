//! Gaussians on a ladder of widths an octave apart, with a precision that changes along each rung.
//!
//! Functions that the data do not want are dropped, and finer ones are added where the residuals show
//! structure. So the ladder is sharp at peaks and calm between them, and its size follows the detail.

use std::f64::consts::SQRT_2;

use rayon::prelude::*;
use ridge_basis_basis::{Family, Joined};
use ridge_basis_ridge::Weight;

use super::level::{Function, Level};
use super::one_width::OneWidth;
use super::term::{Cost, Revision, Term};
use crate::automatic::constants::{DEAR, FINEST, LONG, LOOSEST_STEP, OVERLAP, USUAL_STEP};
use crate::automatic::problem::Problem;
use crate::automatic::residuals::Residuals;
use crate::error::Error;
use crate::tune::walk::Tally;

/// Where a ladder starts, relative to the best single width.
#[derive(Debug, Clone, Copy)]
struct Start {
    /// The width of one of its rungs.
    anchor: f64,
    /// How many rungs below that are filled at first.
    finer: i32,
    /// The narrowest that may be, in spacings of the data. Narrower rungs grow where they are needed.
    narrowest: f64,
}

/// Re-estimation is local, so there are three ladders: one starts smooth, one ready for roughness
/// everywhere, with its rungs between the first's, and one coarse, for a few sharp features.
const SMOOTH: Start = Start { anchor: 1.0, finer: 1, narrowest: FINEST };
const ROUGH: Start = Start { anchor: SQRT_2, finer: 3, narrowest: FINEST };
const COARSE: Start = Start { anchor: 1.0, finer: 1, narrowest: 15.0 };
/// A large problem takes the rough start if that has no more functions than this share of its equations.
const ROUGH_SHARE: f64 = 0.25;
/// The share of the signal that a coarser rung starts with, and of what could just matter for a finer one.
const FIRST_SHARE: f64 = 0.3;
/// Under correlated noise a rung starts filled only if it is this many of the noise's lengths wide.
const ABOVE_NOISE: f64 = 4.0;
/// A function of this score, which is ten standard errors, shows a feature that the curve lacks.
const GLARING: f64 = 100.0;
/// So many rungs above the anchor start filled, and of the wider ones only one in so many: the cost of a fit
/// grows with the square of their number.
const NEAR_RUNGS: i32 = 4;
const FAR_STRIDE: i32 = 3;

#[derive(Debug, Clone)]
pub(in crate::automatic) struct Ladder {
    /// Widest first.
    levels: Vec<Level>,
    step_variance: f64,
}

impl Ladder {
    /// The ladders that start from the best single width.
    pub(in crate::automatic) fn starts(problem: &Problem, single: &OneWidth, noise_sd: f64) -> Vec<Self> {
        let (equations, new) =
            (problem.patches.nodes().len(), |start| Self::new(problem, single, noise_sd, start));
        let finest_rough = single.rungs.whole_width() * ROUGH.anchor * 0.5f64.powi(ROUGH.finer);
        let functions = 2.0 * OVERLAP * equations as f64 * problem.spacing / finest_rough;
        // A large problem can afford one.
        if equations > LONG {
            return vec![new(if functions < ROUGH_SHARE * equations as f64 { ROUGH } else { COARSE })];
        }
        let has_room = functions < DEAR.max(equations) as f64;
        // If the single width is wide, the coarse start is the smooth one again.
        let is_narrow = single.rungs.whole_width() < 2.0 * COARSE.narrowest * problem.spacing;
        [SMOOTH]
            .into_iter()
            .chain(has_room.then_some(ROUGH))
            .chain(is_narrow.then_some(COARSE))
            .map(new)
            .collect()
    }

    fn new(problem: &Problem, single: &OneWidth, noise_sd: f64, start: Start) -> Self {
        let (length, anchor) = (problem.ground.span.length(), single.rungs.whole_width() * start.anchor);
        let (signal, noise) = ((single.gain * noise_sd).powi(2), noise_sd.powi(2));
        let of_noise = problem
            .patches
            .correlation()
            .map_or(0.0, |correlation| (ABOVE_NOISE * correlation.length).min(single.rungs.whole_width()));
        let narrowest = (start.narrowest * problem.spacing).min(length / 7.0).max(of_noise);
        // The odd offset keeps rounding from deciding, since the widths are simple fractions of the range.
        let coarser = ((length / anchor).log2() - 0.499).max(0.0) as i32;
        let level = |index: i32| {
            let grid = problem.grid(anchor * 0.5f64.powi(index), OVERLAP);
            let rows = (problem.freedom() * grid.width() / length).clamp(1.0, problem.freedom());
            let variance = match index {
                ..0 => FIRST_SHARE * signal,
                0 => signal,
                1.. => FIRST_SHARE * noise / rows,
            };
            let is_skipped = index < -NEAR_RUNGS && (index + coarser) % FAR_STRIDE != 0;
            let mut places = if !is_skipped && index <= start.finer && grid.width() >= narrowest {
                problem.places(&grid)
            } else {
                Vec::new()
            };
            places.retain(|&place| index <= 0 || problem.resolves(grid.bump(place)));
            Level {
                grid,
                functions: places.into_iter().map(|place| Function::new(place, variance)).collect(),
            }
        };
        let threes =
            problem.patches.nodes().windows(3).filter(|three| three[0] < three[1] && three[1] < three[2]);
        let closest =
            threes.map(|three| three[2] - three[0]).fold(length.min(2.0 * problem.spacing), f64::min) / 2.0;
        let finest = FINEST * closest * (problem.event_spacing / problem.spacing);
        let finer = (anchor / finest).log2().clamp(0.0, 40.0) as i32;
        Self { levels: (-coarser..=finer).map(level).collect(), step_variance: USUAL_STEP }
    }

    fn filled(&self) -> impl Iterator<Item = &Level> {
        self.levels.iter().filter(|level| !level.functions.is_empty())
    }
}

impl Term for Ladder {
    fn basis(&self) -> Result<Family, Error> {
        Ok(Joined::new(self.filled().map(|level| level.rung().into())).into())
    }

    fn prior_sds(&self, _: f64) -> Vec<f64> {
        self.filled()
            .flat_map(|level| &level.functions)
            .map(|function| (-function.ln_alpha / 2.0).exp())
            .collect()
    }

    /// Re-estimates every α, and how fast they change along x.
    fn reestimate(&mut self, weights: &[Weight]) -> Cost {
        for (function, weight) in self.levels.iter_mut().flat_map(|level| &mut level.functions).zip(weights) {
            function.tally = Tally { freedom: weight.gamma, energy: weight.mean.powi(2) };
        }
        let (mut cost, mut roughness) = (Cost::default(), Tally::default());
        for level in self.levels.iter_mut().filter(|level| !level.functions.is_empty()) {
            let walk = level.reestimate(self.step_variance);
            cost += Cost::of_precision(walk.information);
            cost += Cost { log_evidence: walk.cost, parameters: walk.roughness.freedom };
            roughness += walk.roughness;
        }
        let step_variance = (self.step_variance * roughness.energy + USUAL_STEP) / (roughness.freedom + 1.0);
        self.step_variance = step_variance.clamp(1e-4, LOOSEST_STEP);
        cost
    }

    fn revise<'a>(&mut self, fit: &dyn Fn() -> &'a Residuals<'a>) -> Revision {
        let fit = fit();
        let review = |level: &mut Level| (level.prune(fit), level.trials(fit));
        let reviews: Vec<_> = self.levels.par_iter_mut().map(review).collect();
        let (mut revision, mut claims) = (Revision::Unchanged, vec![0.0; fit.problem.patches.nodes().len()]);
        // A feature that the curve has yet to follow makes it ring, and that would pass for roughness everywhere.
        let may_fill =
            reviews.iter().flat_map(|(_, trials)| trials).all(|(_, trial)| trial.score() < GLARING);
        for (level, (has_shrunk, trials)) in self.levels.iter_mut().zip(reviews) {
            if level.grow(fit, &trials, may_fill, &mut claims) {
                revision = Revision::Grown;
            } else if has_shrunk {
                revision = revision.max(Revision::Changed);
            }
        }
        revision
    }

    fn boxed(&self) -> Box<dyn Term> {
        Box::new(self.clone())
    }
}

//! Gaussians on a ladder of widths an octave apart, with a precision that changes along each rung.
//!
//! Functions that the data do not want are dropped, and finer ones are added where the residuals show
//! structure. So the ladder is sharp at peaks and calm between them, and its size follows the detail.

use std::sync::Arc;

use ridge_basis_basis::Multiscale;
use ridge_basis_ridge::Chain;

use super::level::{Function, Level, Residuals};
use super::problem::{Candidate, Problem};
use super::rung::Rung;
use crate::{Error, Noise, NoiseField, Tally};

/// The width in spacings: the least at which the functions join up smoothly.
const OVERLAP: f64 = 1.3;
/// The narrowest rung, in spacings of the data.
pub(super) const FINEST: f64 = 0.6;
/// Steps after which the precisions are taken as they are. More gain evidence but predict no better.
const STEPS: usize = 16;
/// The ladder is pruned and grown once in so many steps, and at most for so many.
const REVISE_EVERY: usize = 4;
const LAST_GROWTH: usize = 80;
/// The typical and the greatest variance of the step in ln α from one place to the next.
const USUAL_STEP: f64 = 0.5;
const LOOSEST_STEP: f64 = 2.0;
/// With a prior any wider beside the noise, the leverages would be rounding error.
const LEAST_ROOT_ALPHA: f64 = 1e-11;
/// The most that the noise may differ along x, as a ratio of standard deviations.
const NOISE_RANGE: f64 = 1e3;
/// The gain in log evidence for which the noise is let vary.
const VARYING_GAIN: f64 = 3.0;

/// Where a ladder starts, relative to the best single width.
#[derive(Debug, Clone, Copy)]
pub(super) struct Start {
    /// The width of one of its rungs.
    pub(super) anchor: f64,
    /// How many rungs below that are filled at first.
    pub(super) finer: i32,
    /// The narrowest that may be, in spacings of the data. Narrower rungs grow where they are needed.
    pub(super) narrowest: f64,
}

pub(super) struct Ladder<'a> {
    problem: &'a Problem<'a>,
    levels: Vec<Level>,
    step_variance: f64,
    field: NoiseField,
    varying: bool,
}

/// The basis of a ladder as it stands, and for each function its level and its index there.
struct Built<'a> {
    basis: Multiscale,
    owners: Vec<(usize, usize)>,
    chain: Chain<'a>,
}

impl<'a> Ladder<'a> {
    pub(super) fn new(problem: &'a Problem<'a>, single: &Candidate, start: Start) -> Self {
        let (span, anchor) = (problem.span, single.basis.bumps()[0].width * start.anchor);
        let noise_variance = single.noise_variance;
        let signal = noise_variance / single.root_alpha[0].powi(2);
        let level = |index: i32| {
            let rung = Rung::new(span, anchor * 0.5f64.powi(index), OVERLAP);
            // A finer rung starts with each function just able to matter.
            let rows = (problem.units.freedom * rung.width / span.length()).clamp(1.0, problem.units.freedom);
            let variance = [0.3 * signal, signal, 0.3 * noise_variance / rows][(index.signum() + 1) as usize];
            let is_filled = index <= start.finer
                && (rung.width >= start.narrowest * problem.spacing || rung.width > span.length() / 7.0);
            let places = is_filled.then(|| rung.places(problem.patches.nodes())).into_iter().flatten();
            let usable = places.filter(|&place| index <= 0 || problem.resolves(rung.bump(place)));
            Level { rung, functions: usable.map(|place| Function::new(place, variance)).collect() }
        };
        let closest =
            problem.patches.nodes().windows(3).map(|three| three[2] - three[0]).fold(span.length(), f64::min)
                / 2.0;
        // The odd offset keeps rounding from deciding, since the widths are simple fractions of the range.
        let coarser = ((span.length() / anchor).log2() - 0.499).max(0.0) as i32;
        let finer = (anchor / (FINEST * closest)).log2().clamp(0.0, 40.0) as i32;
        let (levels, field) =
            ((-coarser..=finer).map(level).collect(), problem.noise_field(noise_variance.recip()));
        Self { problem, levels, step_variance: USUAL_STEP, field, varying: false }
    }

    /// Re-estimates until the evidence settles. Returns the model, and its noise if that varies.
    pub(super) fn fit(mut self, noise: Option<Noise>) -> Result<(Candidate, Option<NoiseField>), Error> {
        let (problem, mut built) = (self.problem, self.build()?);
        let (mut last_score, mut step, mut last_step) = (f64::NEG_INFINITY, 0, STEPS);
        loop {
            step += 1;
            let field = self.varying.then(|| self.field.clone());
            let (weights, noise_variance) =
                (problem.relative_weights(&self.field), (-self.field.mean_log()).exp());
            let root_of = |&(level, index): &(usize, usize)| {
                (self.levels[level].functions[index].ln_alpha.exp() * noise_variance)
                    .sqrt()
                    .max(LEAST_ROOT_ALPHA)
            };
            let root_alpha: Vec<_> = built.owners.iter().map(root_of).collect();
            let factored = built.chain.factor(&root_alpha, &weights);
            let smoothed = built.chain.smooth(&factored);
            for (function, &(level, index)) in built.owners.iter().enumerate() {
                let gamma = 1.0 - root_alpha[function].powi(2) * smoothed.variance[function + 1];
                self.levels[level].functions[index].tally =
                    Tally { freedom: gamma.max(0.0), energy: smoothed.mean[function + 1].powi(2) };
            }
            let (cost, precisions) = self.update_alpha();
            let log_weight = problem.log_evidence(&factored, &weights) - cost;
            let score = log_weight - field.as_ref().map_or(0.0, |field| field.walk.cost);
            let settled = (score - std::mem::replace(&mut last_score, score)).abs() < 0.1;

            let (mut pruned, mut grown) = (false, false);
            let revising = settled || step % REVISE_EVERY == 0;
            if revising {
                let fit = Residuals::new(problem, &smoothed, &weights, noise_variance);
                let mut claims = vec![0.0; smoothed.residual.len()];
                for level in &mut self.levels {
                    pruned |= level.prune(&fit);
                    grown |= step < LAST_GROWTH && level.grow(&fit, &mut claims);
                }
                last_step = last_step.max(if grown { step + 2 * REVISE_EVERY } else { 0 });
            }
            // Structure goes to the curve first: the noise may vary only once the ladder stops growing,
            // or has had time to, since noise that varies keeps it growing too.
            let may_vary = self.varying || (revising && !grown) || step >= 3 * REVISE_EVERY;
            let noise = if may_vary { noise } else { Some(Noise::Constant) };
            self.update_beta(problem.noise_tallies(&smoothed, &weights), noise);
            if (settled && !grown && field.is_some() == self.varying) || step == last_step {
                // Each fitted precision has used up about one degree of freedom.
                let widening = 1.0 + precisions / problem.units.freedom;
                return Ok((
                    Candidate {
                        basis: Arc::new(built.basis),
                        root_alpha,
                        noise_variance,
                        log_weight,
                        cost,
                        widening,
                    },
                    field,
                ));
            }
            if pruned || grown {
                built = self.build()?;
            }
        }
    }

    fn build(&self) -> Result<Built<'a>, Error> {
        let of_level = |(level, own): (usize, &'_ Level)| {
            own.functions
                .iter()
                .enumerate()
                .map(|(index, function)| (own.rung.bump(function.place), (level, index)))
                .collect::<Vec<_>>()
        };
        let mut functions: Vec<_> = self.levels.iter().enumerate().flat_map(of_level).collect();
        functions.sort_by(|a, b| Multiscale::end_of(a.0).total_cmp(&Multiscale::end_of(b.0)));
        let (bumps, owners) = functions.into_iter().unzip();
        let basis = Multiscale::new(bumps)?;
        Ok(Built { chain: Chain::new(self.problem.patches, &basis), basis, owners })
    }

    /// Re-estimates every α, and how fast they change along x. Returns what their freedom costs in log
    /// evidence, and their effective number.
    fn update_alpha(&mut self) -> (f64, f64) {
        let (mut cost, mut rungs, mut roughness) = (0.0, 0.0, Tally::default());
        for level in self.levels.iter_mut().filter(|level| !level.functions.is_empty()) {
            let walk = level.reestimate(self.step_variance);
            // The rung's own level has a prior standard deviation of 2.
            cost += walk.cost + (4.0 * walk.information).ln_1p() / 2.0;
            rungs += walk.information / (0.5 + walk.information);
            roughness += walk.roughness;
        }
        let step_variance = (self.step_variance * roughness.energy + USUAL_STEP) / (roughness.freedom + 1.0);
        self.step_variance = step_variance.clamp(1e-4, LOOSEST_STEP);
        (cost, rungs + roughness.freedom)
    }

    /// Re-estimates the noise, which starts to vary if it is told to or the evidence asks for it.
    fn update_beta(&mut self, mut tallies: Vec<Tally>, noise: Option<Noise>) {
        if self.problem.held_beta.is_some() {
            return;
        }
        // Two degrees of freedom fewer give the posterior mean of the variance, not its mode, and keep
        // the curve from interpolating a few rows.
        let kept = (1.0 - 2.0 / tallies.iter().map(|tally| tally.freedom).sum::<f64>().max(2.0)).max(0.25);
        tallies.iter_mut().for_each(|tally| tally.freedom *= kept);
        if !self.varying {
            self.field.logs.fill(
                tallies
                    .iter()
                    .copied()
                    .sum::<Tally>()
                    .precision()
                    .clamp(1e-24, self.problem.least_variance.recip())
                    .ln(),
            );
        }
        if noise != Some(Noise::Constant) {
            let mut field = self.field.clone();
            field.update(&tallies);
            // A run of equal readings would take its noise to zero.
            let noisiest = field.logs.iter().copied().fold(f64::INFINITY, f64::min);
            let most = (noisiest + 2.0 * NOISE_RANGE.ln()).min(-self.problem.least_variance.ln());
            field.logs.iter_mut().for_each(|log| *log = log.min(most));
            if self.varying || noise.is_some() || field.gain(&tallies) > VARYING_GAIN {
                (self.field, self.varying) = (field, true);
            }
        }
    }
}

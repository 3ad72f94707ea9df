//! The fit that needs no settings. `docs/method.md` gives the reasons for each part.

mod ladder;
mod level;
mod one_width;
mod problem;
mod rung;

use std::f64::consts::SQRT_2;
use std::sync::Arc;

use ndarray::Axis;
use rayon::prelude::*;
use ridge_basis_basis::Multiscale;
use ridge_basis_ridge::{Chain, Data, Patches, Posterior, Smoothed};

use self::ladder::{FINEST, Ladder, Start};
use self::problem::{Candidate, Problem};
use crate::shape::span_of;
use crate::{Error, Noise, NoiseField, NoiseProfile, Stop, Tuning};

/// Re-estimation is local, so there are three ladders: one starts smooth, one ready for roughness
/// everywhere, with its rungs between the first's, and one coarse, for a few sharp features.
const STARTS: [Start; 3] = [
    Start { anchor: 1.0, finer: 1, narrowest: FINEST },
    Start { anchor: SQRT_2, finer: 3, narrowest: FINEST },
    Start { anchor: 1.0, finer: 1, narrowest: 15.0 },
];
/// The least probable models, up to this share in all, are left out of the average.
const LEFT_OUT: f64 = 0.02;
const MOST_COMPONENTS: usize = 48;

/// One model in the automatic fit's average.
#[derive(Debug, Clone)]
pub struct Component {
    /// Its share of the average.
    pub share: f64,
    /// Its Gaussians.
    pub basis: Multiscale,
    /// The posterior of their weights.
    pub posterior: Posterior,
}

/// An average, by evidence, of models made of Gaussians: many of one width each, and ladders of
/// widths whose precisions change along x.
#[derive(Debug, Clone)]
pub struct Automatic {
    /// The models, most probable first.
    pub components: Vec<Component>,
    /// The noise level, the effective number of parameters and the evidence.
    pub tuning: Tuning,
    /// How the noise changes along x, if it does.
    pub noise: Option<NoiseProfile>,
    /// The weighted root-mean-square leave-one-out error, with the precisions held. Rows in a smooth
    /// stretch share its mean leverage.
    pub loo_rmse: f64,
    /// The rows that stand alone far from their neighbours. They shape neither the curve nor the noise,
    /// but count in the errors.
    pub spikes: Vec<usize>,
}

impl Automatic {
    /// Fits one x column. `noise` is decided by the evidence unless it is given or the rows have
    /// weights. `noise_sd` holds the noise at a known level.
    ///
    /// # Errors
    /// There are no rows, x has several columns or is constant, or the numbers overflow.
    pub fn fit(data: &Data, noise: Option<Noise>, noise_sd: Option<f64>) -> Result<Self, Error> {
        let span = span_of(None, data)?;
        let noise_sd = noise_sd.or(data.known_noise());
        let (patches, spikes) = Patches::condense(data);
        let problem = Problem::new(&patches, span, noise_sd)?;
        let is_constant = noise_sd.is_none() && data.t_span().length() == 0.0;
        let (candidates, field, log_evidence) = if is_constant {
            let basis = Arc::new(Multiscale::new(Vec::new())?);
            (
                vec![Candidate {
                    basis,
                    root_alpha: Vec::new(),
                    noise_variance: 0.0,
                    log_weight: 0.0,
                    cost: 0.0,
                    widening: 1.0,
                }],
                None,
                f64::INFINITY,
            )
        } else {
            compete(&problem, noise.or(data.has_own_errors().then_some(Noise::Constant)))?
        };

        let weights = field
            .as_ref()
            .map_or_else(|| vec![1.0; patches.list().len()], |field| problem.relative_weights(field));
        let solve = |candidate: Candidate| -> Result<_, Error> {
            let chain = Chain::new(&patches, &*candidate.basis);
            let factored = chain.factor(&candidate.root_alpha, &weights);
            let (smoothed, variance) =
                (chain.smooth(&factored), problem.noise_variance(factored.misfit) * candidate.widening);
            let posterior = factored.posterior(&patches, variance.sqrt())?;
            let component = Component {
                share: candidate.log_weight.exp(),
                basis: Arc::unwrap_or_clone(candidate.basis),
                posterior,
            };
            Ok((component, (smoothed, variance)))
        };
        let (components, fits): (Vec<_>, Vec<_>) =
            candidates.into_par_iter().map(solve).collect::<Result<Vec<_>, _>>()?.into_iter().unzip();
        let shared = || components.iter().map(|component| component.share).zip(&fits);
        let [gamma, rss, loo] = averaged_errors(
            &patches,
            &weights,
            &shared().map(|(share, fit)| (share, &fit.0)).collect::<Vec<_>>(),
        );
        let noise_sd = noise_sd
            .unwrap_or(shared().map(|(share, fit)| share * fit.1).sum::<f64>().sqrt() * patches.unit());
        let x = data.x().select(Axis(0), &spikes);
        let mut misses = data.t().select(Axis(0), &spikes);
        for Component { share, basis, posterior } in &components {
            misses
                .iter_mut()
                .zip(posterior.at(basis, x.view(), 0, span))
                .for_each(|(miss, curve)| *miss -= share * curve.mean);
        }
        let missed: f64 = spikes
            .iter()
            .zip(misses)
            .map(|(&row, miss)| (miss / patches.unit() * data.root_weight(row)).powi(2))
            .sum();
        let root_mean = |square: f64| ((square + missed) / data.rows() as f64).sqrt() * patches.unit();
        let tuning = Tuning {
            lambda: None,
            alpha: None,
            beta: field.is_none().then(|| if data.known_noise().is_some() { 1.0 } else { noise_sd.powi(-2) }),
            gamma,
            log_evidence,
            two_alpha_ew: gamma - 1.0,
            noise_sd,
            noise_is_given: problem.held_beta.is_some(),
            rmse: root_mean(rss),
            rows: data.rows(),
            rank: None,
            stop: if is_constant { Stop::NoNoise } else { Stop::Optimum },
            trace: Vec::new(),
        };
        Ok(Self {
            components,
            tuning,
            noise: field.map(|field| field.profile()),
            loo_rmse: root_mean(loo),
            spikes,
        })
    }
}

/// The models that share the average, their noise if it varies, and the log evidence.
fn compete(
    problem: &Problem,
    noise: Option<Noise>,
) -> Result<(Vec<Candidate>, Option<NoiseField>, f64), Error> {
    let even = vec![1.0; problem.patches.list().len()];
    let mut singles = one_width::scan(problem, &even, None)?;
    // If the best single width is wide, the coarse start is the smooth one again.
    let is_narrow = singles[0].basis.bumps()[0].width < 2.0 * STARTS[2].narrowest * problem.spacing;
    let starts = STARTS[..2 + usize::from(is_narrow)].par_iter().with_max_len(1);
    let fits = starts
        .map(|&start| Ladder::new(problem, &singles[0], start).fit(noise))
        .collect::<Result<Vec<_>, _>>()?;
    let noise_cost = |field: &Option<NoiseField>| field.as_ref().map_or(0.0, |field| field.walk.cost);
    let score = |(ladder, field): &&(Candidate, Option<NoiseField>)| ladder.log_weight - noise_cost(field);

    // The best ladder's noise serves every model, so they are all weighed again under it.
    let (best, field) =
        fits.iter().max_by(|a, b| score(a).total_cmp(&score(b))).expect("there are starts").clone();
    let weights = field.as_ref().map_or(even, |field| problem.relative_weights(field));
    let weigh_again = |(mut ladder, _): (Candidate, _)| {
        ladder
            .root_alpha
            .iter_mut()
            .for_each(|root| *root *= (best.noise_variance / ladder.noise_variance).sqrt());
        let factored = Chain::new(problem.patches, &*ladder.basis).factor(&ladder.root_alpha, &weights);
        Candidate { log_weight: problem.log_evidence(&factored, &weights) - ladder.cost, ..ladder }
    };
    let mut ladders: Vec<_> = fits.into_par_iter().map(weigh_again).collect();
    if field.is_some() {
        singles = one_width::scan(problem, &weights, Some(&singles[0]))?;
    }

    // A ladder's evidence is approximate, and no model is the truth. So its odds are tempered by √N,
    // the size of the sampling error in a difference of log evidences.
    let (temperature, single) = (problem.units.freedom.sqrt(), log_total(&singles));
    let log_evidence = single.max(best.log_weight) - noise_cost(&field);
    let even_odds = single - (ladders.len() as f64).ln();
    ladders
        .iter_mut()
        .for_each(|ladder| ladder.log_weight = even_odds + (ladder.log_weight - single) / temperature);

    let mut candidates: Vec<_> = singles.into_iter().chain(ladders).collect();
    candidates.sort_by(|a, b| b.log_weight.total_cmp(&a.log_weight));
    let top = candidates[0].log_weight;
    candidates.iter_mut().for_each(|candidate| candidate.log_weight -= top);
    let (all, mut left) = (log_total(&candidates), 1.0);
    candidates.retain(|candidate| {
        let is_needed = left > LEFT_OUT;
        left -= (candidate.log_weight - all).exp();
        is_needed
    });
    candidates.truncate(MOST_COMPONENTS);
    let kept = log_total(&candidates);
    candidates.iter_mut().for_each(|candidate| candidate.log_weight -= kept);
    kept.is_finite()
        .then_some((candidates, field, log_evidence))
        .ok_or(ridge_basis_ridge::Error::Overflow.into())
}

fn log_total(candidates: &[Candidate]) -> f64 {
    let top = candidates.iter().map(|candidate| candidate.log_weight).fold(f64::NEG_INFINITY, f64::max);
    top + candidates.iter().map(|candidate| (candidate.log_weight - top).exp()).sum::<f64>().ln()
}

/// γ, the residual sum of squares and its leave-one-out counterpart, for an average of fits with shares.
fn averaged_errors(patches: &Patches, weights: &[f64], fits: &[(f64, &Smoothed)]) -> [f64; 3] {
    let (mut gamma, mut rss, mut loo, mut gains) = (0.0, 0.0, 0.0, Vec::new());
    for (patch, weight) in patches.list().iter().zip(weights) {
        gains.clear();
        for (share, fit) in fits {
            let leverage = weight * weight * fit.variance_on(patch);
            let leverage = leverage.min(patch.equations.len() as f64);
            gamma += share * leverage;
            gains.push(share / (1.0 - leverage / patch.rows as f64).max(f64::EPSILON));
        }
        rss += patch.leftover;
        loo += patch.leftover * gains.iter().sum::<f64>().powi(2);
        for equation in patch.equations.clone() {
            rss += fits.iter().map(|(share, fit)| share * fit.residual[equation]).sum::<f64>().powi(2);
            loo += fits
                .iter()
                .zip(&gains)
                .map(|((_, fit), gain)| gain * fit.residual[equation])
                .sum::<f64>()
                .powi(2);
        }
    }
    [gamma, rss, loo]
}

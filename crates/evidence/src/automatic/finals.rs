//! The end of a search: the best hypothesis is fitted in full, and so are its rivals unless that bears out the first look.

use rayon::prelude::*;

use super::constants::{
    FINEST_WANDER, HIDING_SHARE, LONGEST_NOISE, LONGEST_NOISE_IN_MANY, MANY_REPEATS, RIVAL_GAIN,
};
use super::hypothesis::{Hypothesis, Level, Setting};
use super::rivals::Standing;
use super::scout::{Scouted, Start};
use super::settle::Settled;
use super::widths::Scope;
use crate::error::Error;
use crate::noise::stack::NoiseStack;

/// A rival that gets a second chance.
enum Finalist<'a> {
    /// It was once the best.
    Scouted(Box<Scouted<'a>>),
    Unseen(Hypothesis, Start),
}

/// The likeliest hypothesis, fully fitted. On a stretch of a long recording, a correlation of any length is noise.
pub(super) fn finals(mut standing: Standing<'_>, is_stretch: bool) -> Result<Settled<'_>, Error> {
    let (setting, mut former) = (standing.setting, std::mem::take(&mut standing.former));
    let finalist = |rival: Hypothesis| match former
        .iter()
        .position(|former| setting.are_alike(&former.hypothesis, &rival))
    {
        Some(index) => Finalist::Scouted(Box::new(former.swap_remove(index))),
        None => Finalist::Unseen(rival.clone(), Start::afresh(setting, &rival)),
    };
    let mut finalists: Vec<_> = rivals(&standing).into_iter().map(finalist).collect();
    drop(former);

    let (length, best) = (standing.best.problem.ground.span.length(), standing.best);
    let longest = match is_stretch || setting.plainest().is_correlated {
        true => f64::INFINITY,
        false if setting.can_wander() => LONGEST_NOISE_IN_MANY * length,
        false => LONGEST_NOISE * length,
    };
    let is_noise = |noise: &NoiseStack| noise.working().correlation.is_none_or(|own| own.length <= longest);
    let (first_look, wandering) = (best.log_weight(), wandering(&best));
    let first = is_noise(&best.noise).then(|| settle(setting, best, f64::NEG_INFINITY)).transpose()?;
    let first = first.filter(|settled| is_noise(&settled.noise));
    let (mut bar, to_beat) =
        (f64::NEG_INFINITY, first.as_ref().map_or(f64::NEG_INFINITY, Settled::log_weight));
    match &first {
        Some(first) if first.is_simple() => finalists.clear(),
        Some(first) => bar = first_look - RIVAL_GAIN * first.detail.abs(),
        None if setting.can_wander() => finalists = vec![wandering],
        None => (),
    }
    let run = |finalist| {
        let scouted = match finalist {
            Finalist::Scouted(scouted) => *scouted,
            Finalist::Unseen(rival, start) => Scouted::new(setting, rival, start, bar)?,
        };
        (scouted.log_weight() >= bar).then(|| settle(setting, scouted, to_beat)).transpose()
    };
    let (mut best, mut failure) = (first, None);
    for result in finalists.into_par_iter().map(run).collect::<Vec<Result<_, Error>>>() {
        match result {
            Ok(rival) => {
                best = best.into_iter().chain(rival).max_by(|a, b| a.log_weight().total_cmp(&b.log_weight()))
            }
            Err(error) => failure = failure.or(Some(error)),
        }
    }
    best.ok_or_else(|| failure.unwrap_or(ridge_basis_ridge::Error::Overflow.into()))
}

/// The same hypothesis with its correlation held short, so that the curve takes the rest.
fn wandering<'a>(best: &Scouted) -> Finalist<'a> {
    let length = FINEST_WANDER * best.problem.ground.span.length();
    let correlation = best.noise.working().correlation.map(|own| own.lengthened(length / own.length));
    Finalist::Unseen(
        Hypothesis { wanders: true, ..best.hypothesis.clone() },
        Start { correlation, widths: Scope::All },
    )
}

/// One width favours whatever makes up for its own stiffness, so these get a second chance: the plainer
/// hypotheses and, where the curve may hide how the noise changes, the other noises on a log scale.
fn rivals(Standing { setting, plainest, best, losers, .. }: &Standing) -> Vec<Hypothesis> {
    let (mut plain, length) = (plainest.clone(), best.problem.ground.span.length());
    let white = Hypothesis { is_correlated: plain.is_correlated, ..best.hypothesis.clone() };
    if setting.periods.is_none() {
        plain.periods =
            white.periods.iter().copied().filter(|period| length > MANY_REPEATS * period).collect();
    }
    // On crowded rows, a ladder would only make the logarithm over again.
    if setting.is_crowded() {
        plain.warp = white.warp;
    }
    let mut rivals = vec![white.clone(), plain];
    let may_hide = best.fitted.gamma > HIDING_SHARE * setting.sampling.places as f64;
    if may_hide && white.level != Level::Not && setting.request.noise.is_none() {
        let is_rival =
            |level: &Level| *level != white.level && losers.iter().any(|loser| loser.level == *level);
        let links = [Level::Counts, Level::Log, Level::Growth].into_iter().filter(is_rival);
        rivals.extend(links.map(|level| Hypothesis { level, ..white.clone() }));
        rivals.extend((white.level == Level::Log).then_some(Hypothesis { is_varying: true, ..white }));
    }
    rivals.dedup();
    rivals.retain(|rival| *rival != best.hypothesis);
    rivals
}

/// Fits a hypothesis in full. Ladders are judged on the working rows, and where those stand poorly for the
/// real ones, they can lead the noise astray and end below the first look. Then one width does without them.
fn settle<'a>(setting: &'a Setting<'a>, scouted: Scouted<'a>, bar: f64) -> Result<Settled<'a>, Error> {
    let start = Start { correlation: scouted.noise.working().correlation, widths: Scope::All };
    let settled = Settled::new(scouted, true, bar)?;
    if settled.detail > 0.0 || settled.is_simple() {
        return Ok(settled);
    }
    let again = Scouted::new(setting, settled.hypothesis.clone(), start, f64::NEG_INFINITY)?;
    let plain = Settled::new(again, false, bar)?;
    Ok(if plain.log_weight() > settled.log_weight() { plain } else { settled })
}

//! The search among hypotheses: one change at a time, kept if the evidence rises.
//!
//! A cheap sign says whether a change is worth trying. Only the evidence says whether it stays.

use rayon::iter::Either;
use rayon::prelude::*;
use ridge_basis_basis::Span;
use ridge_basis_ridge::{Correlation, Evaluator, Quantity, Rows, parallel};

use super::constants::{
    CORRELATED_RESIDUALS, CROWDED, HIDING_SHARE, LEVELS_DIFFER, LONGEST_NOISE, LONGEST_NOISE_IN_MANY,
    MANY_REPEATS, MOST_CYCLES, RIVAL_GAIN, SLOWER, WIGGLY, WIGGLY_SHARE,
};
use super::hypothesis::{Hypothesis, Level, Setting};
use super::jumps;
use super::periodogram::{self, is_harmonic};
use super::scout::Scouted;
use super::settle::Settled;
use crate::error::Error;
use crate::noise::stack::NoiseStack;

/// Where a search starts. It goes back to nothing plainer.
pub(super) struct Outset {
    pub(super) hypothesis: Hypothesis,
    pub(super) correlation: Option<Correlation>,
    /// The hypotheses that are known to lose.
    pub(super) losers: Vec<Hypothesis>,
    /// Whether the rows are one stretch of a long recording. What is too slow to be noise here may be noise there.
    pub(super) is_stretch: bool,
}

impl Outset {
    /// From what the user asked for, and nothing more.
    pub(super) fn plain(setting: &Setting) -> Self {
        Self { hypothesis: setting.plainest(), correlation: None, losers: Vec::new(), is_stretch: false }
    }
}

/// The likeliest hypothesis, fully fitted.
pub(super) fn search<'a>(setting: &'a Setting<'a>, outset: Outset) -> Result<Settled<'a>, Error> {
    let Outset { hypothesis: plainest, correlation, losers, is_stretch } = outset;
    let start = correlation.unwrap_or_else(|| short_correlation(setting, &plainest));
    let best = Scouted::new(setting, plainest.clone(), Some(start), f64::NEG_INFINITY)?;
    let mut search = Search { setting, plainest, best, losers };
    search.try_steps();
    search.try_correlation();
    search.try_cycles();
    let changed_level = search.try_levels();
    if search.try_warps() {
        search.try_levels();
    }
    if changed_level {
        search.try_cycles();
    }
    search.try_without();
    if is_stretch {
        search.try_slower();
    }
    search.finish(match is_stretch || setting.plainest().is_correlated {
        true => f64::INFINITY,
        false if setting.can_wander() => LONGEST_NOISE_IN_MANY,
        false => LONGEST_NOISE,
    })
}

/// Neighbours that correlate by a half: a start from which a correlation can grow or fade.
fn short_correlation(setting: &Setting, hypothesis: &Hypothesis) -> Correlation {
    let x = setting.x(hypothesis);
    Correlation { length: 2.0 * (x[x.len() - 1] - x[0]) / setting.sampling.places as f64, share: 0.9 }
}

struct Search<'a> {
    setting: &'a Setting<'a>,
    plainest: Hypothesis,
    best: Scouted<'a>,
    /// The hypotheses that have been tried and lost.
    losers: Vec<Hypothesis>,
}

impl<'a> Search<'a> {
    /// Scouts rivals of the best, and says whether one of them won. One that cannot be fitted loses.
    fn challenge(&mut self, rivals: impl IntoIterator<Item = Hypothesis>) -> bool {
        let start = |rival: &Hypothesis| {
            let own =
                self.best.noise.working().correlation.filter(|_| rival.warp == self.best.hypothesis.warp);
            own.unwrap_or_else(|| short_correlation(self.setting, rival))
        };
        let is_new = |rival: &Hypothesis| *rival != self.best.hypothesis && !self.losers.contains(rival);
        let rivals: Vec<_> = rivals.into_iter().filter(is_new).map(|rival| (start(&rival), rival)).collect();
        let bar = self.best.log_weight();
        let scouted: Vec<_> = rivals
            .into_par_iter()
            .filter_map(|(start, rival)| Scouted::new(self.setting, rival, Some(start), bar).ok())
            .collect();
        let mut has_changed = false;
        for mut rival in scouted {
            if rival.log_weight() > self.best.log_weight() {
                std::mem::swap(&mut self.best, &mut rival);
                has_changed = true;
            }
            self.losers.push(rival.hypothesis);
        }
        has_changed
    }

    fn current(&self) -> Hypothesis {
        self.best.hypothesis.clone()
    }

    fn try_steps(&mut self) {
        let (working, frame) = (self.best.noise.working(), self.best.problem.ground.frame);
        if working.with_kept(|rows| !jumps::proposals(rows, frame, working.least_sd).is_empty()) {
            self.challenge([Hypothesis { has_steps: true, ..self.current() }]);
        }
    }

    fn try_correlation(&mut self) {
        let Scouted { hypothesis, noise, problem, fitted, .. } = &self.best;
        let has_room = self.setting.sampling.places as f64 * LONGEST_NOISE > 1.0;
        let is_open = self.setting.request.noise.is_none() && !hypothesis.is_correlated;
        if !is_open || !has_room || !fitted.noise_sd.is_normal() {
            return;
        }
        let (_, gain) =
            self.setting.correlated(hypothesis, None).estimate(&fitted.on(noise.working(), false));
        if gain > CORRELATED_RESIDUALS * problem.slack().sqrt()
            || fitted.gamma > WIGGLY.max(WIGGLY_SHARE * self.setting.sampling.places as f64)
        {
            self.challenge([Hypothesis { is_correlated: true, ..self.current() }]);
        }
    }

    fn try_cycles(&mut self) {
        while self.setting.periods.is_none()
            && self.best.hypothesis.warp.is_none()
            && self.best.hypothesis.periods.len() < MOST_CYCLES
        {
            let (mut periods, length) = (self.new_periods(), self.best.problem.ground.span.length());
            periods.dedup_by(|next, first| is_harmonic(*next, *first, length, 1.0));
            let rivals: Vec<_> = periods.into_iter().take(2).map(|period| self.with_period(period)).collect();
            if !rivals.into_iter().any(|rival| self.challenge([rival])) {
                return;
            }
            // Correlated noise that the cycle has uncovered would pass for more cycles.
            self.try_correlation();
        }
    }

    /// The periods that the rows may hold beside the cycles that the best hypothesis has.
    fn new_periods(&self) -> Vec<f64> {
        let Scouted { hypothesis, noise, problem, round, .. } = &self.best;
        let (sampling, length) = (self.setting.sampling, problem.ground.span.length());
        // Rows that were condensed hold no cycle that is much shorter than their patches.
        let cells = sampling.cells(length).min((16 * problem.patches.nodes().len()).max(1 << 14));
        let is_new = |period: &f64| {
            !hypothesis.periods.iter().any(|&known| is_harmonic(*period, known, length, f64::INFINITY))
        };
        let new_in =
            |rows: Rows| periodogram::proposals(rows, problem.ground.frame, cells).into_iter().filter(is_new);
        noise.working().with_kept(|rows| {
            if hypothesis.periods.is_empty() {
                return new_in(rows).collect();
            }
            let x = ndarray::aview1(rows.x).insert_axis(ndarray::Axis(1));
            let [mut rest, _] = Evaluator::new(&round.curve, x, rows.span(), Quantity::MeanOfCycles).all();
            rest.iter_mut().zip(rows.t).for_each(|(cycles, t)| *cycles = t - *cycles);
            // The known cycles hide weaker ones, but once taken out, their drift may have taken a near one along.
            new_in(rows).take(1).chain(new_in(Rows { t: &rest, ..rows })).collect()
        })
    }

    /// The best hypothesis with one more cycle, which takes over any that is a low harmonic of it.
    fn with_period(&self, period: f64) -> Hypothesis {
        let mut hypothesis = self.current();
        hypothesis
            .periods
            .retain(|&known| !is_harmonic(known, period, self.best.problem.ground.span.length(), 4.0));
        hypothesis.periods.push(period);
        hypothesis
    }

    fn try_levels(&mut self) -> bool {
        let Setting { readings, request, .. } = self.setting;
        if request.noise.is_some()
            || request.log_y.is_some()
            || readings.has_error_bars
            || readings.known_sd.is_some()
        {
            return false;
        }
        let levels = readings.levels();
        if levels.low < 0.0 || levels.high < LEVELS_DIFFER * levels.low {
            return false;
        }
        let tried =
            [Level::Log, Level::Counts].into_iter().filter(|&level| level != Level::Log || levels.low > 0.0);
        let mut rivals: Vec<_> = tried.map(|level| Hypothesis { level, ..self.current() }).collect();
        // A correlation may have been taken on only for the noise of the high rows.
        let white = |rival: &Hypothesis| Hypothesis { is_correlated: false, ..rival.clone() };
        rivals.extend(rivals.iter().filter(|rival| rival.is_correlated).map(white).collect::<Vec<_>>());
        let has_changed = self.challenge(rivals);
        // The link may have won by its simpler curve, and in spite of its noise. Where a cycle grows with the
        // level, so does the noise.
        if has_changed && levels.low > 0.0 && self.best.hypothesis.periods.is_empty() {
            self.challenge([Hypothesis { level: Level::Growth, ..self.current() }]);
        }
        has_changed
    }

    fn try_warps(&mut self) -> bool {
        let Scouted { hypothesis, fitted, .. } = &self.best;
        if self.setting.request.log_x.is_some()
            || self.setting.periods.is_some_and(|periods| !periods.is_empty())
        {
            return false;
        }
        let x = self.setting.readings.rows.x;
        let early = early_rows(x);
        let travel =
            |curve: &[f64]| parallel::sum(curve.len() - 1, |row| (curve[row + 1] - curve[row]).abs());
        let is_crowded = early as f64 > CROWDED * x.len() as f64
            || travel(&fitted.curve[..x.len().min(early + 1)]) > CROWDED * travel(&fitted.curve);
        // A link may have been taken on only to straighten what the warp does.
        let levels = [hypothesis.level, self.plainest.level];
        let warped = |warp: usize| {
            levels.map(|level| Hypothesis {
                warp: Some(warp),
                level,
                periods: Vec::new(),
                ..hypothesis.clone()
            })
        };
        let mut rivals: Vec<_> =
            (0..if is_crowded { self.setting.warps.len() } else { 0 }).flat_map(warped).collect();
        rivals.dedup();
        self.challenge(rivals)
    }

    /// A change that came later may explain what a correlation or steps were taken on for.
    fn try_without(&mut self) {
        let best = self.current();
        if best.is_correlated != self.plainest.is_correlated {
            self.challenge([Hypothesis { is_correlated: false, ..best.clone() }]);
        } else if (Hypothesis { has_steps: false, ..best.clone() }) != self.plainest {
            self.try_correlation();
        }
        if best.has_steps {
            self.challenge([Hypothesis { has_steps: false, ..self.current() }]);
        }
    }

    /// A wiggly curve takes the slow part of a correlation, and what it leaves then looks short. So the same
    /// hypothesis is scouted again from a slow start.
    fn try_slower(&mut self) {
        let Scouted { noise, fitted, .. } = &self.best;
        let Some(own) = noise.working().correlation.filter(|_| fitted.gamma > WIGGLY) else { return };
        let bar = self.best.log_weight();
        let slower = Scouted::new(self.setting, self.current(), Some(own.lengthened(SLOWER)), bar);
        if let Some(slower) = slower.ok().filter(|slower| slower.log_weight() > bar) {
            self.best = slower;
        }
    }

    /// Fits the best hypothesis in full, and its rivals too unless that bears out the first look. A
    /// correlation over more than the share `longest_noise` of the range is the curve's.
    fn finish(self, longest_noise: f64) -> Result<Settled<'a>, Error> {
        let (setting, mut rivals, first_look) = (self.setting, self.final_rivals(), self.best.log_weight());
        let longest = longest_noise * self.best.problem.ground.span.length();
        let is_noise =
            |noise: &NoiseStack| noise.working().correlation.is_none_or(|own| own.length <= longest);
        let wandering = Hypothesis { wanders: true, ..self.current() };
        let first =
            is_noise(&self.best.noise).then(|| settle(setting, self.best, f64::NEG_INFINITY)).transpose()?;
        let first = first.filter(|settled| is_noise(&settled.noise));
        let to_beat = first.as_ref().map_or(f64::NEG_INFINITY, Settled::log_weight);
        let mut bar = f64::NEG_INFINITY;
        match &first {
            Some(first) if first.is_simple() => rivals.clear(),
            Some(first) => bar = first_look - RIVAL_GAIN * first.detail.abs(),
            None if setting.can_wander() => rivals = vec![wandering],
            None => (),
        }
        let settle_rival = |rival: Hypothesis| {
            let start = short_correlation(setting, &rival);
            match Scouted::new(setting, rival, Some(start), bar) {
                Ok(scouted) => (scouted.log_weight() >= bar).then(|| settle(setting, scouted, to_beat)),
                Err(error) => Some(Err(error)),
            }
        };
        let (settled, mut failed): (Vec<_>, Vec<_>) = rivals
            .into_par_iter()
            .filter_map(settle_rival)
            .partition_map(|result| result.map_or_else(Either::Right, Either::Left));
        let best = first.into_iter().chain(settled).max_by(|a, b| a.log_weight().total_cmp(&b.log_weight()));
        best.ok_or_else(|| failed.swap_remove(0))
    }

    /// One width favours whatever makes up for its own stiffness, so these get a second chance: the plainer
    /// hypotheses and, where the curve may hide how the noise changes, the other noises on a log scale.
    fn final_rivals(&self) -> Vec<Hypothesis> {
        let Self { setting, plainest, best, losers } = self;
        let (mut plain, length) = (plainest.clone(), best.problem.ground.span.length());
        let white = Hypothesis { is_correlated: plain.is_correlated, ..best.hypothesis.clone() };
        if setting.periods.is_none() {
            plain.periods =
                white.periods.iter().copied().filter(|period| length > MANY_REPEATS * period).collect();
        }
        // On crowded rows, a ladder would only make the logarithm over again.
        let x = setting.readings.rows.x;
        if early_rows(x) as f64 > CROWDED * x.len() as f64 {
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
}

/// Fits a hypothesis in full. Ladders are judged on the working rows, and where those stand poorly for the
/// real ones, they can lead the noise astray and end below the first look. Then one width does without them.
fn settle<'a>(setting: &'a Setting<'a>, scouted: Scouted<'a>, bar: f64) -> Result<Settled<'a>, Error> {
    let start = scouted.noise.working().correlation;
    let settled = Settled::new(scouted, true, bar)?;
    if settled.detail > 0.0 || settled.is_simple() {
        return Ok(settled);
    }
    let again = Scouted::new(setting, settled.hypothesis.clone(), start, f64::NEG_INFINITY)?;
    let plain = Settled::new(again, false, bar)?;
    Ok(if plain.log_weight() > settled.log_weight() { plain } else { settled })
}

/// How many of the ascending `x` lie in the first tenth of their range.
fn early_rows(x: &[f64]) -> usize {
    let end = Span { low: x[0], high: x[x.len() - 1] }.at(0.1);
    x.partition_point(|&own| own <= end)
}

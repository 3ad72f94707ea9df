//! The changes that a hypothesis may undergo.
//!
//! A cheap sign says whether one is worth trying. Only the evidence says whether it stays.

use std::collections::VecDeque;

use ridge_basis_ridge::{Rows, parallel};

use super::constants::{
    CORRELATED_RESIDUALS, CROWDED, LONGEST_NOISE, MOST_CYCLES, PER_OCTAVE, SLOWER, WIGGLY, WIGGLY_SHARE,
};
use super::hypothesis::{Hypothesis, Level, Setting};
use super::jumps;
use super::periodogram::{self, is_harmonic};
use super::scout::{Scouted, Start};
use super::widths::Scope;

/// One way in which a rival differs from the best.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    Steps,
    Correlation,
    Cycle,
    Link,
    /// The link may have won by its simpler curve, and in spite of its noise.
    Growth,
    Warp,
    /// A change that came later may explain what a correlation was taken on for, or uncover one.
    CorrelationAgain,
    NoSteps,
    /// A wiggly curve takes the slow part of a correlation, and what it leaves then looks short. So the same
    /// hypothesis is scouted again from a slow start.
    Slower,
}

impl Change {
    /// Those that every search tries, in order.
    pub(super) const ALL: [Self; 7] = [
        Self::Steps,
        Self::Correlation,
        Self::Cycle,
        Self::Link,
        Self::Warp,
        Self::CorrelationAgain,
        Self::NoSteps,
    ];

    /// Adds to the `agenda` what is worth another try, now that this change has won.
    pub(super) fn follow_up(self, agenda: &mut VecDeque<Self>) {
        match self {
            // Correlated noise that the cycle has uncovered would pass for more cycles.
            Self::Cycle => {
                [Self::Cycle, Self::Correlation].into_iter().for_each(|next| agenda.push_front(next))
            }
            Self::Link => {
                if let Some(warp) = agenda.iter().position(|&next| next == Self::Warp) {
                    agenda.insert(warp + 1, Self::Cycle);
                }
                agenda.push_front(Self::Growth);
            }
            Self::Warp => agenda.push_front(Self::Link),
            _ => (),
        }
    }
}

/// How a search stands.
pub(super) struct Standing<'a> {
    pub(super) setting: &'a Setting<'a>,
    pub(super) plainest: Hypothesis,
    pub(super) best: Scouted<'a>,
    /// The hypotheses that have been tried and lost.
    pub(super) losers: Vec<Hypothesis>,
    /// Those of them that were once the best, and may get a second chance.
    pub(super) former: Vec<Scouted<'a>>,
}

impl Standing<'_> {
    /// The rivals that are worth scouting, each with its start. A later heat runs only if none has won.
    pub(super) fn heats(&self, change: Change) -> Vec<Vec<(Hypothesis, Start)>> {
        let best = self.current();
        let entered = |rivals: Vec<Hypothesis>| -> Vec<_> {
            let new = rivals.into_iter().filter(|rival| self.is_new(rival));
            new.map(|rival| (rival.clone(), self.start_of(&rival))).collect()
        };
        let rivals = match change {
            Change::Steps => self.with_steps().into_iter().collect(),
            Change::Correlation => self.with_correlation().into_iter().collect(),
            Change::Cycle => {
                return self.with_cycles().into_iter().map(|rival| entered(vec![rival])).collect();
            }
            Change::Link => self.with_links(),
            // Where a cycle grows with the level, so does the noise.
            Change::Growth if best.periods.is_empty() && self.setting.may_take_log() => {
                vec![Hypothesis { level: Level::Growth, ..best }]
            }
            Change::Growth => Vec::new(),
            Change::Warp => self.with_warps(),
            Change::CorrelationAgain if best.is_correlated != self.plainest.is_correlated => {
                vec![Hypothesis { is_correlated: false, ..best }]
            }
            Change::CorrelationAgain => {
                let has_changed = Hypothesis { has_steps: false, ..best } != self.plainest;
                has_changed.then(|| self.with_correlation()).flatten().into_iter().collect()
            }
            Change::NoSteps => vec![Hypothesis { has_steps: false, ..best }],
            Change::Slower => {
                let own = self.best.noise.working().correlation.filter(|_| self.best.fitted.gamma > WIGGLY);
                let start =
                    own.map(|own| Start { correlation: Some(own.lengthened(SLOWER)), widths: Scope::All });
                return vec![start.map(|start| (best, start)).into_iter().collect()];
            }
        };
        vec![entered(rivals)]
    }

    fn current(&self) -> Hypothesis {
        self.best.hypothesis.clone()
    }

    fn is_new(&self, rival: &Hypothesis) -> bool {
        !self.losers.iter().chain([&self.best.hypothesis]).any(|known| self.setting.are_alike(known, rival))
    }

    /// A rival starts from what it shares with the best. Steps leave the width about where it was.
    fn start_of(&self, rival: &Hypothesis) -> Start {
        let Scouted { hypothesis, noise, best, .. } = &self.best;
        let is_alike = Hypothesis { has_steps: rival.has_steps, ..hypothesis.clone() } == *rival;
        let own = noise.working().correlation.filter(|_| rival.warp == hypothesis.warp);
        Start {
            correlation: own.or(Start::afresh(self.setting, rival).correlation),
            widths: if is_alike { Scope::Near(*best, PER_OCTAVE) } else { Scope::All },
        }
    }

    fn with_steps(&self) -> Option<Hypothesis> {
        let (working, frame) = (self.best.noise.working(), self.best.problem.ground.frame);
        let has_jumps = |rows: Rows| !jumps::proposals(rows, frame, working.least_sd).is_empty();
        Some(Hypothesis { has_steps: true, ..self.current() })
            .filter(|rival| self.is_new(rival) && working.with_kept(has_jumps))
    }

    fn with_correlation(&self) -> Option<Hypothesis> {
        let (Scouted { hypothesis, noise, problem, fitted, .. }, setting) = (&self.best, self.setting);
        let (rival, places) =
            (Hypothesis { is_correlated: true, ..self.current() }, setting.sampling.places as f64);
        let is_open = setting.request.noise.is_none() && self.is_new(&rival) && fitted.noise_sd.is_normal();
        let gain = || setting.correlated(hypothesis, None).estimate(&fitted.on(noise.working(), false)).1;
        let is_suspect = || {
            fitted.gamma > WIGGLY.max(WIGGLY_SHARE * places)
                || gain() > CORRELATED_RESIDUALS * problem.slack().sqrt()
        };
        (is_open && places * LONGEST_NOISE > 1.0 && is_suspect()).then_some(rival)
    }

    /// The best hypothesis with one more cycle, which takes over any that is a low harmonic of it.
    fn with_cycles(&self) -> Vec<Hypothesis> {
        let (best, length) = (&self.best.hypothesis, self.best.problem.ground.span.length());
        if self.setting.periods.is_some() || best.warp.is_some() || best.periods.len() == MOST_CYCLES {
            return Vec::new();
        }
        let mut periods = self.new_periods();
        periods.dedup_by(|next, first| is_harmonic(*next, *first, length, 1.0));
        let rival = |period: f64| {
            let kept = best.periods.iter().copied().filter(|&known| !is_harmonic(known, period, length, 4.0));
            Hypothesis { periods: kept.chain([period]).collect(), ..best.clone() }
        };
        periods.into_iter().take(2).map(rival).collect()
    }

    /// The periods that the rows may hold beside the cycles that the best hypothesis has.
    fn new_periods(&self) -> Vec<f64> {
        let Scouted { hypothesis, noise, problem, .. } = &self.best;
        let (sampling, length) = (self.setting.sampling, problem.ground.span.length());
        // Rows that were condensed hold no cycle that is much shorter than their patches.
        let cells = sampling.cells(length).min((16 * problem.patches.nodes().len()).max(1 << 14));
        let is_new = |period: &f64| {
            !hypothesis.periods.iter().any(|&known| is_harmonic(*period, known, length, f64::INFINITY))
        };
        let new_in = |rows: Rows| {
            periodogram::proposals(rows, problem.ground.frame, cells, &self.setting.planner)
                .into_iter()
                .filter(is_new)
        };
        noise.working().with_kept(|rows| {
            if hypothesis.periods.is_empty() {
                return new_in(rows).collect();
            }
            // The known cycles hide weaker ones, but once taken out, their drift may have taken a near one along.
            let (strongest, weaker) = rayon::join(
                || new_in(rows).next(),
                || new_in(Rows { t: &self.best.less_cycles(rows), ..rows }),
            );
            strongest.into_iter().chain(weaker).collect()
        })
    }

    fn with_links(&self) -> Vec<Hypothesis> {
        let tried = self
            .setting
            .may_take_log()
            .then_some(Level::Log)
            .into_iter()
            .chain(self.setting.levels.map(|_| Level::Counts));
        let mut rivals: Vec<_> = tried.map(|level| Hypothesis { level, ..self.current() }).collect();
        // A correlation may have been taken on only for the noise of the high rows.
        let white = |rival: &Hypothesis| Hypothesis { is_correlated: false, ..rival.clone() };
        rivals.extend(rivals.iter().filter(|rival| rival.is_correlated).map(white).collect::<Vec<_>>());
        rivals
    }

    fn with_warps(&self) -> Vec<Hypothesis> {
        let Scouted { hypothesis, fitted, .. } = &self.best;
        if self.setting.request.log_x.is_some()
            || self.setting.periods.is_some_and(|periods| !periods.is_empty())
        {
            return Vec::new();
        }
        let x = self.setting.readings.rows.x;
        let early = self.setting.early_rows();
        let travel =
            |curve: &[f64]| parallel::sum(curve.len() - 1, |row| (curve[row + 1] - curve[row]).abs());
        let is_crowded = self.setting.is_crowded()
            || travel(&fitted.curve[..x.len().min(early + 1)]) > CROWDED * travel(&fitted.curve);
        if !is_crowded {
            return Vec::new();
        }
        let warped =
            |warp, level| Hypothesis { warp: Some(warp), level, periods: Vec::new(), ..hypothesis.clone() };
        // A link may have been taken on only to straighten what the warp does.
        let levels = [hypothesis.level, self.plainest.level];
        let mut rivals: Vec<_> =
            (0..self.setting.warps.len()).flat_map(|warp| levels.map(|level| warped(warp, level))).collect();
        rivals.dedup();
        // A power law is straight under both logarithms, and worse under either alone.
        if self.setting.may_take_log() && !rivals.is_empty() && hypothesis.level != Level::Log {
            rivals.push(warped(0, Level::Log));
        }
        rivals
    }
}

//! What the automatic fit may take the data for: their scales, their kind of noise, their cycles and steps.

use std::sync::OnceLock;

use ridge_basis_basis::{Span, Warp};
use ridge_basis_ridge::{Correlation, Frame, Rows};

use super::constants::{
    AGAINST_CORRELATION, AGAINST_POWER, AGAINST_SHIFT, AGAINST_VARYING, AGAINST_WARP, CLOSED_REPEATS,
    CROWDED, FINEST_WANDER, LEVELS_DIFFER, LONGEST_NOISE,
};
use super::draft::Terms;
use super::jumps;
use super::periodogram::{Planner, is_harmonic};
use super::problem::Ground;
use super::sampling::Sampling;
use super::terms::cycle::CycleTerm;
use super::terms::line::Line;
use super::terms::steps::StepsTerm;
use crate::noise::correlated::Correlated;
use crate::noise::kinds::{Noise, Noises};
use crate::noise::logarithm::Size;
use crate::noise::recipe::{Readings, Recipe};
use crate::noise::stack::NoiseStack;
use crate::noise::ties::Resolution;
use crate::noise::wild::Verdict;
use crate::request::{Request, spacing_of};

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Hypothesis {
    /// Which of the [`Setting`]'s warps x is on.
    pub(super) warp: Option<usize>,
    pub(super) level: Level,
    pub(super) is_correlated: bool,
    /// Whether the correlation is held short, so that the curve takes all that is slower.
    pub(super) wanders: bool,
    /// Whether the noise varies from the start, and not only once the residuals show it.
    pub(super) is_varying: bool,
    pub(super) has_steps: bool,
    pub(super) periods: Vec<f64>,
}

/// How the noise depends on the curve's level.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    Not,
    /// Its variance is in proportion.
    Counts,
    /// Its size is in proportion.
    Log,
    /// It does not, but the curve is simpler on a log scale, as growth and decay are.
    Growth,
}

/// The rows and the user's wishes: all that every hypothesis shares.
pub(super) struct Setting<'a> {
    pub(super) readings: Readings<'a>,
    pub(super) request: Request,
    /// The periods, if the user has given them.
    pub(super) periods: Option<&'a [f64]>,
    pub(super) sampling: Sampling,
    /// The range of y, if its scale is in question.
    pub(super) levels: Option<Span>,
    /// The scales of x that may be tried.
    pub(super) warps: Vec<Warped>,
    pub(super) planner: Planner,
}

/// The rows that are wild before any curve is fitted, unless `request` keeps every row.
pub(super) fn first_verdict(request: Request, rows: Rows, resolution: Resolution) -> Verdict {
    let may_set_aside = request.noise.is_none() || request.asks(Noise::Robust);
    if may_set_aside { Verdict::first(rows, resolution) } else { Verdict::default() }
}

/// The range of y, if a log link is worth trying and nothing that the user gave rules it out.
pub(super) fn open_levels(request: Request, readings: &Readings) -> Option<Span> {
    let is_open = request.noise.is_none() && request.log_y.is_none();
    (is_open && !readings.has_error_bars && readings.known_sd.is_none())
        .then(|| readings.levels())
        .filter(|levels| levels.low >= 0.0 && levels.high >= LEVELS_DIFFER * levels.low)
}

/// A scale of x, with the rows' x on it once it has been tried.
pub(super) struct Warped {
    pub(super) warp: Warp,
    pub(super) x: OnceLock<Vec<f64>>,
}

impl Setting<'_> {
    /// What the user asked for, and nothing more.
    pub(super) fn plainest(&self) -> Hypothesis {
        let level = match (self.request.log_y, self.request.asks(Noise::Counts)) {
            (Some(true), _) => Level::Log,
            (_, true) => Level::Counts,
            _ => Level::Not,
        };
        let (warp, is_correlated) = (self.request.warp().map(|_| 0), self.request.asks(Noise::Correlated));
        Hypothesis {
            warp,
            level,
            is_correlated,
            wanders: false,
            is_varying: self.request.asks(Noise::Varying),
            has_steps: false,
            periods: self.periods.unwrap_or_default().to_vec(),
        }
    }

    /// Whether two hypotheses are one, but for differences in their periods that the rows could not show.
    pub(super) fn are_alike(&self, a: &Hypothesis, b: &Hypothesis) -> bool {
        let length = self.readings.rows.span().length();
        let is_near = |(&a, &b): (&f64, &f64)| is_harmonic(a, b, length, 1.0);
        let have_same_cycles =
            a.periods.len() == b.periods.len() && a.periods.iter().zip(&b.periods).all(is_near);
        have_same_cycles && Hypothesis { periods: b.periods.clone(), ..a.clone() } == *b
    }

    /// Whether y is in question, and could have its logarithm taken.
    pub(super) fn may_take_log(&self) -> bool {
        self.levels.is_some_and(|levels| levels.low > 0.0)
    }

    /// How many rows lie in the first tenth of the range of x.
    pub(super) fn early_rows(&self) -> usize {
        let end = self.readings.rows.span().at(0.1);
        self.readings.rows.x.partition_point(|&x| x <= end)
    }

    pub(super) fn is_crowded(&self) -> bool {
        self.early_rows() as f64 > CROWDED * self.readings.rows.count() as f64
    }

    /// Whether the rows are so many that a curve which wanders leaves some of their correlation as noise.
    pub(super) fn can_wander(&self) -> bool {
        self.sampling.places as f64 * FINEST_WANDER > 2.0
    }

    pub(super) fn x(&self, hypothesis: &Hypothesis) -> &[f64] {
        let x = self.readings.rows.x;
        let Some(Warped { warp, x: warped }) = hypothesis.warp.map(|index| &self.warps[index]) else {
            return x;
        };
        warped.get_or_init(|| x.iter().map(|&x| warp.apply(x)).collect())
    }

    /// The correlated noise of a hypothesis, from a start. Unless the user asked for it, it may grow too
    /// slow to be noise, and then stands in for a rough curve.
    pub(super) fn correlated(&self, hypothesis: &Hypothesis, start: Option<Correlation>) -> Correlated {
        let x = self.x(hypothesis);
        let length = x[x.len() - 1] - x[0];
        let spacing = self
            .sampling
            .step
            .filter(|_| hypothesis.warp.is_none())
            .or_else(|| spacing_of(x))
            .unwrap_or(length);
        let longest = match (hypothesis.wanders, self.request.asks(Noise::Correlated)) {
            (true, _) => FINEST_WANDER,
            (false, true) => LONGEST_NOISE,
            (false, false) => 1.0,
        };
        Correlated::new(spacing, longest * length, start)
    }

    pub(super) fn noise(&self, hypothesis: &Hypothesis, start: Option<Correlation>) -> NoiseStack<'_> {
        let may_vary = !self.readings.has_error_bars && self.readings.known_sd.is_none();
        let unasked = match hypothesis.level {
            Level::Counts => Noise::Robust | Noise::Counts,
            Level::Not | Level::Log if may_vary => Noise::Robust | Noise::Varying,
            _ => Noises::from(Noise::Robust),
        };
        let recipe = Recipe {
            kinds: self.request.noise.unwrap_or(unasked),
            is_asked: hypothesis.is_varying,
            log_y: match hypothesis.level {
                Level::Log => Some(Size::Relative),
                Level::Growth => Some(Size::Constant),
                Level::Not | Level::Counts => None,
            },
            correlated: hypothesis.is_correlated.then(|| self.correlated(hypothesis, start)),
        };
        recipe.stack(&self.readings, self.x(hypothesis))
    }

    pub(super) fn ground(&self, hypothesis: &Hypothesis, noise: &NoiseStack) -> Ground {
        let working = noise.working();
        let span = Span { low: working.x[0], high: working.x[working.count() - 1] };
        let is_angle =
            self.periods.unwrap_or_default().iter().any(|period| span.length() < CLOSED_REPEATS * period);
        let targets = working.with_kept(|rows| Span::of_slice(rows.t));
        let frame = Frame::of(targets);
        let size = (targets.high / frame.unit - targets.low / frame.unit).max(1.0) / 2.0;
        Ground { span, frame, size, has_trend: !(is_angle && hypothesis.warp.is_none()) }
    }

    /// The terms of a hypothesis beside the trend's Gaussians.
    pub(super) fn terms(&self, hypothesis: &Hypothesis, ground: Ground, noise: &NoiseStack) -> Terms {
        let mut terms = Terms::new();
        if ground.has_trend {
            terms.push(Box::new(Line::new(ground, hypothesis.level != Level::Not)));
        }
        if hypothesis.has_steps {
            let jumps = noise
                .working()
                .with_kept(|rows| jumps::proposals(rows, ground.frame, noise.working().least_sd));
            terms.push(Box::new(StepsTerm::new(jumps, self.sampling.places)));
        }
        for &period in &hypothesis.periods {
            terms.push(Box::new(CycleTerm::new(period, self.periods.is_some(), ground, self.sampling)));
        }
        terms
    }

    /// The log prior probability of a hypothesis, less that of the plainest. Cycles and steps pay for themselves.
    pub(super) fn ln_prior(&self, hypothesis: &Hypothesis) -> f64 {
        let odds = [
            (hypothesis.warp.is_some(), AGAINST_WARP - self.evenness(hypothesis).clamp(0.0, AGAINST_WARP)),
            (hypothesis.warp.is_some_and(|index| index > 0), AGAINST_SHIFT),
            (matches!(hypothesis.level, Level::Counts | Level::Growth), AGAINST_POWER),
            (hypothesis.level == Level::Log, 2.0 * AGAINST_POWER),
            (hypothesis.is_correlated, AGAINST_CORRELATION),
            (hypothesis.is_varying, AGAINST_VARYING),
        ];
        -odds.into_iter().filter(|(holds, _)| *holds).map(|(_, against)| against).sum::<f64>()
    }

    /// The log of how much likelier the x are if they were spread evenly on a hypothesis's scale, and not on
    /// their own. People measure at even steps of the scale that suits their curve.
    fn evenness(&self, hypothesis: &Hypothesis) -> f64 {
        let Some(Warped { warp, .. }) = hypothesis.warp.map(|index| &self.warps[index]) else { return 0.0 };
        let x = self.readings.rows.x;
        let (low, high) = (x[0], x[x.len() - 1]);
        let ln_mean_slope = ((warp.apply(high) - warp.apply(low)) / (high - low)).ln();
        // The scale is a logarithm, so the log of its slope is minus itself.
        x.iter().step_by(x.len().div_ceil(256)).map(|&x| -warp.apply(x) - ln_mean_slope).sum()
    }
}

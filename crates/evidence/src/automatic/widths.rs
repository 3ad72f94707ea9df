//! The grid of single widths and ratios of signal to noise, with the other terms' priors held.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use ridge_basis_basis::Joined;
use ridge_basis_ridge::Band;

use super::constants::{
    HALF_OCTAVE, LARGEST_PRIOR, NEGLIGIBLE_WEIGHT, NOTHING_FINER, PER_OCTAVE, RATIO_STEP, RATIOS, TAIL,
    WIDEST, WIDTH_POWER,
};
use super::draft::{Draft, gains, joined};
use super::member::Candidate;
use super::problem::Problem;
use super::terms::one_width::{Graded, OneWidth};
use super::terms::term::{Cost, Term};
use crate::error::Error;

/// The part of the grid that has been explored.
pub(super) struct Widths<'a> {
    problem: &'a Problem,
    others: Joined,
    others_gains: Vec<f64>,
    /// By index: the width is `WIDEST · 2^(−index / PER_OCTAVE)` times the range.
    columns: BTreeMap<i32, Column>,
    /// The index of the narrowest width that the rows allow.
    last: i32,
    /// How many indices apart the columns that matter are.
    stride: i32,
    /// What the widths that were not tried are taken to add to the log weight.
    ln_untried: f64,
    /// Whether the best ratio is roughly known, and with it how far the Gaussians matter.
    is_near: bool,
}

/// One width, and the ratios tried so far.
struct Column {
    rungs: Graded,
    /// The log prior probability of its width.
    ln_prior: f64,
    band: Arc<Band>,
    tried: BTreeMap<i32, Point>,
}

#[derive(Clone, Copy)]
struct Point {
    ratio: i32,
    log_weight: f64,
    noise_sd: f64,
}

/// Which widths to try.
#[derive(Clone, Copy)]
pub(super) enum Scope {
    /// All that could matter, an octave apart.
    All,
    /// Those of them that are no narrower than this.
    Above(f64),
    /// Those about an earlier best, so many indices apart.
    Near(Best, i32),
    /// That width alone.
    Held(Best),
}

/// Where the best point of a grid was.
#[derive(Debug, Clone, Copy)]
pub(super) struct Best {
    pub(super) width: f64,
    ratio: i32,
    /// The log of the weight of all the widths, over its own.
    ln_widths: f64,
}

impl<'a> Widths<'a> {
    /// Tries the widths of a `scope`.
    pub(super) fn explore(
        problem: &'a Problem,
        others: &[Box<dyn Term>],
        noise_sd: f64,
        scope: Scope,
    ) -> Result<Self, Error> {
        let index_of =
            |width: f64| f64::from(PER_OCTAVE) * (WIDEST * problem.ground.span.length() / width).log2();
        let last =
            if problem.ground.has_trend { (index_of(problem.narrowest) + 1e-3).max(0.0) as i32 } else { 0 };
        let (others_gains, others) = (gains(others, noise_sd), joined(others)?);
        let mut widths = Self {
            problem,
            others,
            others_gains,
            columns: BTreeMap::new(),
            last,
            stride: PER_OCTAVE,
            ln_untried: 0.0,
            is_near: matches!(scope, Scope::Near(..) | Scope::Held(_)),
        };
        let nearest = |best: Best| (index_of(best.width).round() as i32).clamp(0, last);
        match scope {
            Scope::All => widths.descend(last),
            Scope::Above(width) => widths.descend((index_of(width) as i32).max(last % PER_OCTAVE).min(last)),
            Scope::Near(best, stride) => widths.climb_from(nearest(best), best.ratio, stride),
            Scope::Held(best) => {
                widths.columns.insert(nearest(best), widths.column(nearest(best), best.ratio));
                (widths.stride, widths.ln_untried) = (HALF_OCTAVE, best.ln_widths);
            }
        }
        widths.top().is_finite().then_some(widths).ok_or(ridge_basis_ridge::Error::Overflow.into())
    }

    /// From the widest down to the index `end`, or until narrower ones lose and nothing finer is left for them.
    fn descend(&mut self, end: i32) {
        let (mut ratio, mut losses) = (2, 0);
        for index in (self.last % PER_OCTAVE..=end).step_by(PER_OCTAVE as usize) {
            let column = self.column(index, ratio);
            let best = column.best();
            let is_all_noise = best.noise_sd.powi(2) < NOTHING_FINER * self.problem.jitter;
            losses = if best.log_weight < self.top() - 1.0 { losses + 1 } else { 0 };
            ratio = best.ratio.max(0);
            self.columns.insert(index, column);
            if is_all_noise && (losses > 2 || best.log_weight < self.top() - 2.0 * NEGLIGIBLE_WEIGHT) {
                return;
            }
        }
    }

    /// A stride at a time in each direction, while the widths still matter.
    fn climb_from(&mut self, start: i32, ratio: i32, stride: i32) {
        let around = [start + stride, start, start - stride].into_par_iter();
        let around = around.filter(|index| (0..=self.last).contains(index));
        (self.columns, self.stride) =
            (around.map(|index| (index, self.column(index, ratio))).collect(), stride);
        for step in [-stride, stride] {
            let mut index = start + step;
            while (0..=self.last).contains(&(index + step))
                && self.columns[&index].best().log_weight > self.top() - NEGLIGIBLE_WEIGHT / 2.0
            {
                let column = self.column(index + step, self.columns[&index].best().ratio);
                index += step;
                self.columns.insert(index, column);
            }
        }
    }

    /// Tries the widths between, around those that matter: to half an octave, and to a quarter if
    /// `finely` and few of them do.
    pub(super) fn refine(&mut self, finely: bool) {
        while self.stride > 1 {
            let floor = self.top() - if finely { NEGLIGIBLE_WEIGHT } else { 1e-9 };
            let good: Vec<_> =
                self.columns.iter().filter(|(_, column)| column.best().log_weight > floor).collect();
            if self.stride < PER_OCTAVE && (!finely || good.len() > 2) {
                break;
            }
            let stride = self.stride / 2;
            let around = good.iter().flat_map(|&(index, column)| {
                [index - stride, index + stride].map(|index| (index, column.best().ratio))
            });
            let wanted: BTreeMap<_, _> = around
                .filter(|(index, _)| (0..=self.last).contains(index) && !self.columns.contains_key(index))
                .collect();
            let added: Vec<_> =
                wanted.into_par_iter().map(|(index, ratio)| (index, self.column(index, ratio))).collect();
            self.columns.extend(added);
            self.stride = stride;
        }
    }

    fn top(&self) -> f64 {
        self.columns.values().map(|column| column.best().log_weight).fold(f64::NEG_INFINITY, f64::max)
    }

    /// The log of the size of one cell of the grid.
    fn ln_cell(&self) -> f64 {
        (f64::from(self.stride.min(self.last + 1)) * RATIO_STEP).ln()
    }

    /// The best point, and a draft of it beside the `others` that were explored.
    pub(super) fn best(self, others: &[Box<dyn Term>]) -> (Best, OneWidth, Draft) {
        /// The log of the number of ratios that matter about the best, roughly.
        const LN_RATIOS: f64 = 1.0;
        let by_weight = |a: &&Column, b: &&Column| a.best().log_weight.total_cmp(&b.best().log_weight);
        let column = self.columns.values().max_by(by_weight).expect("a width has been tried");
        let Point { ratio, log_weight, noise_sd } = column.best();
        let shares = self.columns.values().map(|other| (other.best().log_weight - log_weight).exp());
        let ln_widths = shares.sum::<f64>().ln() + self.ln_untried;
        let cost = -(ln_prior(ratio) + column.ln_prior + self.ln_cell() + LN_RATIOS + ln_widths);
        let trend = OneWidth { rungs: column.rungs.clone(), gain: gain_at(&column.rungs, ratio), cost };
        let draft =
            Draft { band: Some(Arc::clone(&column.band)), ..Draft::new(trend.clone(), others, noise_sd) };
        (Best { width: column.rungs.own().width(), ratio, ln_widths }, trend, draft)
    }

    /// Every point that matters, given what the other terms cost.
    pub(super) fn candidates(mut self, others_cost: Cost) -> Vec<Candidate> {
        let (floor, ln_cell) = (self.top() - NEGLIGIBLE_WEIGHT, self.ln_cell());
        let mut good: Vec<_> = std::mem::take(&mut self.columns)
            .into_values()
            .filter(|column| column.best().log_weight > floor - 2.0)
            .collect();
        good.par_iter_mut().for_each(|column| self.fill(column, floor));
        let mut candidates = Vec::new();
        for column in &good {
            let candidate = |point: &Point| Candidate {
                band: Arc::clone(&column.band),
                gains: self.gains(&column.rungs, point.ratio),
                noise_sd: point.noise_sd,
                log_weight: point.log_weight + ln_cell - others_cost.log_evidence,
                parameters: 0.0,
            };
            candidates.extend(column.tried.values().filter(|point| point.log_weight >= floor).map(candidate));
        }
        candidates
    }

    /// One width, climbed from `ratio` in strides that double while they gain, to within two steps of the top.
    fn column(&self, index: i32, mut ratio: i32) -> Column {
        let width =
            WIDEST * self.problem.ground.span.length() * (-f64::from(index) / f64::from(PER_OCTAVE)).exp2();
        let rungs = Graded::new(self.problem, width);
        let basis = Joined::new([rungs.basis(), self.others.clone().into()]);
        let band = match self.is_near {
            true => self.problem.trimmed_band(basis, &self.gains(&rungs, ratio)),
            false => self.problem.band(basis),
        };
        let mut column = Column {
            rungs,
            ln_prior: (width_odds(index) / (0..=self.last).map(width_odds).sum::<f64>()).ln(),
            band,
            tried: BTreeMap::new(),
        };
        let mut stride: i32 = 2;
        loop {
            let here = self.log_weight(&mut column, ratio);
            let noise_sd = column.tried[&ratio].noise_sd;
            let is_sensible = |&step: &i32| {
                step < 0 || (f64::from(ratio + step) * RATIO_STEP).exp() * noise_sd < LARGEST_PRIOR
            };
            match [stride, -stride]
                .into_iter()
                .filter(is_sensible)
                .find(|step| self.log_weight(&mut column, ratio + step) > here)
            {
                Some(step) => {
                    (ratio, stride) =
                        (ratio + step, if step.abs() < 8 && column.tried.len() > 3 { 2 * step } else { step })
                }
                None if stride.abs() > 2 => stride /= 2,
                None => return column,
            }
        }
    }

    /// Tries every ratio whose log weight is above `floor`. With no Gaussians, they are all one model.
    fn fill(&self, column: &mut Column, floor: f64) {
        let best = column.best().ratio;
        for step in [-1, 1].into_iter().filter(|_| self.problem.ground.has_trend) {
            let mut ratio = best + step;
            while self.log_weight(column, ratio) > floor {
                ratio += step;
            }
        }
    }

    fn gains(&self, rungs: &Graded, ratio: i32) -> Vec<f64> {
        std::iter::repeat_n(gain_at(rungs, ratio), rungs.count())
            .chain(self.others_gains.iter().copied())
            .collect()
    }

    fn log_weight(&self, column: &mut Column, ratio: i32) -> f64 {
        if !RATIOS.contains(&ratio) {
            return f64::NEG_INFINITY;
        }
        if !column.tried.contains_key(&ratio) {
            let terms = column.band.misfit_and_ln_det(&self.gains(&column.rungs, ratio));
            let log_weight =
                self.problem.log_evidence(column.band.units(), terms) + ln_prior(ratio) + column.ln_prior;
            let noise_sd = self.problem.noise_sd(terms.misfit(), self.problem.freedom());
            column.tried.insert(
                ratio,
                Point {
                    ratio,
                    log_weight: if log_weight.is_nan() { f64::NEG_INFINITY } else { log_weight },
                    noise_sd,
                },
            );
        }
        column.tried[&ratio].log_weight
    }
}

impl Column {
    fn best(&self) -> Point {
        *self
            .tried
            .values()
            .max_by(|a, b| a.log_weight.total_cmp(&b.log_weight))
            .expect("a column is climbed when it is made")
    }
}

/// The prior standard deviation of a weight, over the noise, at a ratio of signal to noise.
fn gain_at(rungs: &Graded, ratio: i32) -> f64 {
    (f64::from(ratio) * RATIO_STEP).exp() / rungs.own().gain().sqrt()
}

/// The prior odds of the width at an index, beside one as wide as the range.
fn width_odds(index: i32) -> f64 {
    (WIDEST * (-f64::from(index) / f64::from(PER_OCTAVE)).exp2()).min(1.0).powf(WIDTH_POWER)
}

/// The prior density of the log ratio of signal to noise, which falls quickly below 1 and slowly above.
fn ln_prior(ratio: i32) -> f64 {
    let log_ratio = f64::from(ratio) * RATIO_STEP;
    TAIL.ln() + log_ratio - (1.0 + TAIL) * log_ratio.exp().ln_1p()
}

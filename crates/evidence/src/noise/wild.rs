//! Which rows are wild: a likelihood for each run of large residuals.
//!
//! A run is either wild, or a feature that the curve has not yet followed. On the scale `asinh(residual)`
//! a feature rises and falls by steps of moderate size, where a wild value jumps anywhere and back.

use std::f64::consts::{SQRT_2, TAU};
use std::ops::Range;

use ridge_basis_basis::Span;
use ridge_basis_ridge::Rows;
use ridge_basis_ridge::parallel::{self, ROWS_A_TASK};

use super::student::Student;
use super::ties::Resolution;

/// The median of `asinh |residual|` among wild values. Their density falls only as its square, so that
/// no fill value is too large.
const WILD_SIZE: f64 = 8.0;
/// How many wild runs and how many features a file is expected to have before any is seen.
const PRIOR_WILD: f64 = 0.1;
const PRIOR_FEATURES: f64 = 0.3;
/// The scale of a feature's steps, and the freedom of their distribution.
const FEATURE_STEP: f64 = 1.5;
const FEATURE_FREEDOM: f64 = 4.0;
/// The chances that a wild run goes on with a new value, and at the same offset. A feature stays level
/// more readily, so a long plateau is one.
const GOES_ON: f64 = 0.05;
const WILD_STAYS: f64 = 0.15;
const FEATURE_STAYS: f64 = 0.3;
/// What stands for the infinite density of a reading that repeats the last exactly: a mark for missing data.
const REPEATS: f64 = 1e3;
/// The first look at the rows takes the median of this many, and their scale from this many.
const MEDIAN_ROWS: usize = 11;
const SCALE_ROWS: usize = 64;

/// The log density of a wild residual, in standard deviations of the rest.
pub(super) fn ln_wild_density(residual: f64) -> f64 {
    ln_size_density(residual.asinh()) - residual.hypot(1.0).ln()
}

fn ln_size_density(size: f64) -> f64 {
    -(2.0 * WILD_SIZE).ln() - 2.0 * (size.abs() / WILD_SIZE).ln_1p()
}

/// What the runs of large residuals are.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Verdict {
    /// The wild rows, ascending.
    pub(crate) wild: Vec<usize>,
    /// The runs that are features.
    pub(super) features: Vec<Range<usize>>,
    /// How many runs are wild.
    pub(super) wild_runs: usize,
    /// The log probability that those rows are wild, and the log density of their residuals.
    pub(super) ln_density: f64,
    /// The size of the first row of each wild run.
    sizes: Vec<f64>,
}

/// What the wild rows of a file have in common. One cause often makes them all of about one size.
struct Likeness {
    /// The probability that another is like them.
    share: f64,
    mean: f64,
    sd: f64,
}

impl Likeness {
    fn of(sizes: &[f64]) -> Self {
        /// So many runs are as likely as not to show the size of the next, and sizes differ by at least this.
        const CONVINCING: f64 = 4.0;
        const LEAST_SD: f64 = 0.3;
        let count = sizes.len().max(1) as f64;
        let mean = sizes.iter().sum::<f64>() / count;
        let variance = sizes.iter().map(|size| (size - mean).powi(2)).sum::<f64>() / count;
        Self { share: (count - 1.0) / (count - 1.0 + CONVINCING), mean, sd: variance.sqrt().hypot(LEAST_SD) }
    }

    fn density(&self, size: f64) -> f64 {
        let alike = (-((size - self.mean) / self.sd).powi(2) / 2.0).exp() / (self.sd * TAU.sqrt());
        self.share * alike + (1.0 - self.share) * ln_size_density(size).exp()
    }
}

/// Residuals in standard deviations, to be judged.
pub(super) struct Trial<'a> {
    pub(super) residuals: &'a [f64],
    /// The readings, in which exact repeats show.
    pub(super) t: &'a [f64],
    /// The distribution of the ordinary residuals.
    pub(super) ordinary: Student,
    /// Whether rows that follow each other are neighbours.
    pub(super) ordered: bool,
}

impl Trial<'_> {
    /// Judges every run, with the rates that the `last` verdict shows.
    pub(super) fn judge(&self, last: &Verdict) -> Verdict {
        let count = self.residuals.len();
        // A run must not vouch for itself.
        let rate = |seen: usize, prior: f64| (seen.saturating_sub(1) as f64 + prior) / count as f64;
        let (wild_rate, feature_rate) =
            (rate(last.wild_runs, PRIOR_WILD), rate(last.features.len(), PRIOR_FEATURES));
        let is_likelier_wild =
            |size: &f64| wild_rate.ln() + ln_wild_density(*size) > self.ordinary.ln_density(*size);
        let bound = std::iter::successors(Some(2.5), |size| Some(size * 1.02))
            .take(2000)
            .find(is_likelier_wild)
            .unwrap_or(f64::INFINITY);

        let (likeness, unknown) = (Likeness::of(&last.sizes), Likeness::of(&[]));
        let (mut verdict, mut start) = (Verdict::default(), 0);
        while let Some(skipped) = self.residuals[start..].iter().position(|residual| residual.abs() > bound) {
            start += skipped;
            let length = if self.ordered {
                self.residuals[start..].iter().take_while(|residual| residual.abs() > bound).count()
            } else {
                1
            };
            let run = start..start + length;
            start = run.end;
            let ln_wild = |sizes: &Likeness| wild_rate.ln() + self.ln_wild(run.clone(), wild_rate, sizes);
            if self.ordered
                && feature_rate.ln() + self.ln_feature(run.clone())
                    > ln_wild(&likeness) + self.ln_shoulders(&run)
            {
                verdict.features.push(run);
                continue;
            }
            // The likeness was fitted to these very rows, so the evidence takes no credit for it.
            verdict.sizes.push(self.size(run.start));
            verdict.ln_density +=
                ln_wild(&unknown) - run.clone().map(|row| self.ln_stretch(row)).sum::<f64>();
            verdict.wild_runs += 1;
            verdict.wild.extend(run);
        }
        verdict
    }

    fn size(&self, row: usize) -> f64 {
        self.residuals[row].asinh()
    }

    /// What a log density gains on going from a residual to its size.
    fn ln_stretch(&self, row: usize) -> f64 {
        self.residuals[row].hypot(1.0).ln()
    }

    /// The density of a row's size if it keeps the offset of the row before.
    fn staying(&self, row: usize) -> f64 {
        let step = (self.residuals[row] - self.residuals[row - 1]) / SQRT_2;
        (self.ordinary.ln_density(step) + self.ln_stretch(row)).exp() / SQRT_2
    }

    fn ln_wild(&self, run: Range<usize>, rate: f64, sizes: &Likeness) -> f64 {
        let going_on = |row: usize| match self.t[row] == self.t[row - 1] {
            true => REPEATS * self.residuals[row].hypot(1.0),
            false => WILD_STAYS * self.staying(row) + (GOES_ON + rate) * sizes.density(self.size(row)),
        };
        sizes.density(self.size(run.start)).ln() + run.skip(1).map(|row| going_on(row).ln()).sum::<f64>()
    }

    /// The log density of the rows on each side of a run, if they are ordinary.
    fn ln_shoulders(&self, run: &Range<usize>) -> f64 {
        let sides = run
            .start
            .checked_sub(1)
            .into_iter()
            .chain(Some(run.end).filter(|&end| end < self.residuals.len()));
        sides.map(|row| self.ordinary.ln_density(self.residuals[row]) + self.ln_stretch(row)).sum()
    }

    /// The log density of a run and of the rows on each side, if they are a feature.
    fn ln_feature(&self, run: Range<usize>) -> f64 {
        let steps = Student::new(FEATURE_FREEDOM);
        let stepping = |step: f64| steps.ln_density(step / FEATURE_STEP).exp() / FEATURE_STEP;
        let rows = run.start.saturating_sub(1)..self.residuals.len().min(run.end + 1);
        let ln_first =
            if run.start == 0 { ln_size_density(self.size(0)) } else { stepping(self.size(rows.start)).ln() };
        // Cut off by the end of the rows, a feature has not had to come down, and the walk would favour it for that.
        let ln_last = if run.end == rows.end && run.start > 0 {
            ln_size_density(self.size(run.end - 1)) - stepping(self.size(rows.start)).ln()
        } else {
            0.0
        };
        let step = |row: usize| {
            (1.0 - FEATURE_STAYS) * stepping(self.size(row) - self.size(row - 1))
                + FEATURE_STAYS * self.staying(row)
        };
        ln_first + ln_last + rows.skip(1).map(|row| step(row).ln()).sum::<f64>()
    }
}

impl Verdict {
    /// Whether a row lies in a feature.
    pub(super) fn is_feature(&self, row: usize) -> bool {
        let next = self.features.partition_point(|run| run.end <= row);
        self.features.get(next).is_some_and(|run| run.contains(&row))
    }

    /// The wild rows before any curve is fitted, by their distance from a running median, which they
    /// cannot pull. A run of equal readings counts as one there, however long it is.
    pub(crate) fn first(rows: Rows, resolution: Resolution) -> Self {
        let repeats = resolution.has_ties();
        let is_start = |&row: &usize| row == 0 || rows.t[row] != rows.t[row - 1];
        let starts: Vec<_> = if repeats { (0..rows.count()).filter(is_start).collect() } else { Vec::new() };
        let distinct: Vec<_> = starts.iter().map(|&row| rows.t[row]).collect();
        let values = if repeats { &distinct } else { rows.t };
        if values.len() <= MEDIAN_ROWS {
            return Self::default();
        }
        let mut residuals = vec![0.0; rows.count()];
        for (index, residual) in far_from_median(values) {
            let run = if repeats {
                starts[index]..starts.get(index + 1).copied().unwrap_or(rows.count())
            } else {
                index..index + 1
            };
            // A row with a large error bar may stray that much further.
            run.for_each(|row| residuals[row] = residual * rows.root_weight(row).min(1.0));
        }
        let ordinary = Student::new(values.len().min(SCALE_ROWS) as f64 / 2.0);
        let trial = Trial { residuals: &residuals, t: rows.t, ordinary, ordered: true };
        let verdict = trial.judge(&Self::default());
        if verdict == Self::default() { verdict } else { trial.judge(&verdict) }
    }
}

/// `(index, residual)` in each stretch of `values` that has a large step, in standard deviations.
fn far_from_median(values: &[f64]) -> Vec<(usize, f64)> {
    /// The standard deviation of Gaussian noise over the median step between neighbours.
    const PER_STEP: f64 = 1.048;
    /// No wild value makes a smaller step than so many standard deviations.
    const LARGE: f64 = 5.0;
    let count = values.len();
    let look_at = |halves: Range<usize>| {
        let (mut found, mut steps) = (Vec::new(), Vec::new());
        for start in halves.map(|half| half * SCALE_ROWS / 2) {
            let first = start.saturating_sub(SCALE_ROWS / 4).min(count.saturating_sub(SCALE_ROWS));
            let near = &values[first..count.min(first + SCALE_ROWS)];
            steps.clear();
            steps.extend(near[1..].iter().zip(near).map(|(next, last)| (next - last).abs()));
            let bound = Span::of_slice(&steps).high / (LARGE * PER_STEP);
            if 2 * steps.iter().filter(|&&step| step < bound).count() < steps.len() {
                continue;
            }
            let sd = PER_STEP * median(&mut steps);
            for index in start..count.min(start + SCALE_ROWS / 2) {
                let first = index.saturating_sub(MEDIAN_ROWS / 2).min(count - MEDIAN_ROWS);
                let window: [f64; MEDIAN_ROWS] = std::array::from_fn(|offset| values[first + offset]);
                found.push((index, ((values[index] - middle_of(window)) / sd).clamp(-1e100, 1e100)));
            }
        }
        found
    };
    parallel::gather(0..count.div_ceil(SCALE_ROWS / 2), 2 * ROWS_A_TASK / SCALE_ROWS, look_at)
}

/// The median of a few values, by an odd–even sort, which has no branch to mispredict.
fn middle_of<const N: usize>(mut values: [f64; N]) -> f64 {
    for round in 0..N {
        for at in (round % 2..N - 1).step_by(2) {
            let (left, right) = (values[at], values[at + 1]);
            values[at] = if left < right { left } else { right };
            values[at + 1] = if left > right { left } else { right };
        }
    }
    values[N / 2]
}

/// The middle one of some values, which are reordered.
pub(crate) fn median(values: &mut [f64]) -> f64 {
    let (_, middle, _) = values.select_nth_unstable_by(values.len() / 2, f64::total_cmp);
    *middle
}

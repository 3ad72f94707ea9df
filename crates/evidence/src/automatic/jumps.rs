//! Candidate steps: places where a line with a sigmoid fits the rows nearby, and a polynomial does not.
//!
//! They are only proposals. The evidence decides.

use std::ops::Range;

use ridge_basis_basis::Edge;
use ridge_basis_ridge::parallel::{self, ROWS_A_TASK};
use ridge_basis_ridge::{Frame, Panel, Rows, TERMS, memory};

use super::constants::MOST_STEPS;
use crate::noise::wild::median;

/// Means over so many rows are compared. Longer windows find fainter or softer steps.
const WINDOWS: [usize; 6] = [2, 5, 12, 30, 75, 190];
/// A step is fitted on this many windows to each side.
const SIDES: usize = 4;
/// Beside a step the curve changes by less than this share of it. Beside the flank of a peak it does not.
const FLAT: f64 = 0.6;
/// The polynomial that a step must beat has this many terms: one more than the step's model has parameters.
const RIVAL_TERMS: usize = 6;
/// A step between two rows has this scale, in their distance. It is then within 10⁻⁸ of its levels at both.
const SHARP: f64 = 1.0 / 40.0;

/// A step that the rows may hold.
#[derive(Debug, Clone, Copy)]
pub(super) struct Jump {
    pub(super) edge: Edge,
    /// In the frame of the targets.
    pub(super) height: f64,
    /// The distance between the rows on each side of it.
    pub(super) gap: f64,
}

/// The steps that the rows may hold, in order of x. No noise is below `least_sd`.
pub(super) fn proposals(rows: Rows, frame: Frame, least_sd: f64) -> Vec<Jump> {
    let count = rows.count();
    if count < TERMS {
        return Vec::new();
    }
    let differences = (1..count)
        .step_by(count.div_ceil(4096))
        .map(|row| ((rows.t[row] - rows.t[row - 1]) / frame.unit).abs());
    let noise_sd =
        (1.048 * median(&mut differences.collect::<Vec<_>>())).max(least_sd / frame.unit).max(1e-7);
    let mut sums = memory::zeros(count + 1);
    let (mut total, per_unit) = (0.0, frame.unit.recip());
    for (sum, t) in sums[1..].iter_mut().zip(rows.t) {
        total += (t - frame.level) * per_unit;
        *sum = total;
    }
    let mut found: Vec<(usize, Jump)> = Vec::new();
    for window in WINDOWS.into_iter().filter(|window| 4 * window < count) {
        let mut tried: Vec<usize> = Vec::new();
        let noise_sd = noise_sd.max(slow_noise(&sums, window));
        for row in contrasts(&sums, window, noise_sd) {
            let is_apart = |other: usize| other.abs_diff(row) > 2 * window;
            if found.len() < MOST_STEPS
                && tried.len() < 2 * MOST_STEPS
                && tried.iter().chain(found.iter().map(|(row, _)| row)).copied().all(is_apart)
            {
                tried.push(row);
                // The rows nearby stop short of any other step.
                let first = found
                    .iter()
                    .map(|(other, _)| *other)
                    .filter(|&other| other < row)
                    .fold(row.saturating_sub(SIDES * window), usize::max);
                let end = found
                    .iter()
                    .map(|(other, _)| *other)
                    .filter(|&other| other > row)
                    .fold(count.min(row + SIDES * window), usize::min);
                let cost = 2.0 * (count as f64).ln();
                found.extend(
                    fit_step(rows.slice(first..end), frame, row - first, window, noise_sd, cost)
                        .map(|jump| (row, jump)),
                );
            }
        }
    }
    found.sort_by_key(|(row, _)| *row);
    found.into_iter().map(|(_, jump)| jump).collect()
}

/// The sums over the two windows before a row, and over the two from it on.
#[inline(always)]
fn windows_about(sums: &[f64], row: usize, window: usize) -> [f64; 4] {
    let sum_from = |first: usize| sums[first + window] - sums[first];
    [sum_from(row - 2 * window), sum_from(row - window), sum_from(row), sum_from(row + window)]
}

/// The jump between those that no parabola explains. Its noise is √5 times that of one sum.
#[inline(always)]
fn jump_of([far_left, left, right, far_right]: [f64; 4]) -> f64 {
    (1.5 * (right - left) - 0.5 * (far_right - far_left)).abs()
}

/// The white noise that would make the means over a window jump as they usually do, if there are enough of
/// them to tell. It is far more than neighbours differ by if the noise is correlated.
fn slow_noise(sums: &[f64], window: usize) -> f64 {
    const FEWEST_WINDOWS: usize = 64;
    /// A little above the lower quartile of the size of a standard normal number, which steps do not move.
    const QUARTILE: f64 = 0.36;
    if sums.len() < FEWEST_WINDOWS * window {
        return 0.0;
    }
    let rows = (2 * window..sums.len() - 2 * window).step_by(window.max(sums.len() / 1024));
    let mut jumps: Vec<_> = rows.map(|row| jump_of(windows_about(sums, row, window))).collect();
    let quartile = jumps.len() / 4;
    *jumps.select_nth_unstable_by(quartile, f64::total_cmp).1 / (QUARTILE * (5.0 * window as f64).sqrt())
}

/// The rows before which the mean jumps by more than a parabola and noise allow, clearest first.
fn contrasts(sums: &[f64], window: usize, noise_sd: f64) -> Vec<usize> {
    let sd = noise_sd * (window as f64).sqrt();
    let threshold = ((2.0 * (sums.len() as f64).ln()).sqrt() + 0.5) * 5f64.sqrt() * sd;
    let stride = window.div_ceil(3);
    let among = |places: Range<usize>| {
        let mut found = Vec::new();
        for row in places.map(|place| 2 * window + place * stride) {
            let windows @ [far_left, left, right, far_right] = windows_about(sums, row, window);
            let is_flat_beside = || {
                (left - far_left).abs() + (far_right - right).abs() < FLAT * (right - left).abs() + 3.0 * sd
            };
            if jump_of(windows) > threshold && is_flat_beside() {
                found.push((row, jump_of(windows)));
            }
        }
        found
    };
    let mut found = parallel::gather(0..(sums.len() - 4 * window).div_ceil(stride), ROWS_A_TASK, among);
    found.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    found.into_iter().map(|(row, _)| row).take(1 << 12).collect()
}

/// The best sigmoid on a line, within `window` of the row `near`, if it leaves noise and gains `cost`
/// variances over the polynomial.
fn fit_step(rows: Rows, frame: Frame, near: usize, window: usize, noise_sd: f64, cost: f64) -> Option<Jump> {
    let (count, span) = (rows.count(), rows.span());
    if count < 2 * RIVAL_TERMS - 4 || span.length() <= (1e-11 * span.low.abs()).max(1e-300) {
        return None;
    }
    let line = Line::new(rows.x);
    let mut targets: Vec<_> = rows.t.iter().map(|&t| frame.inward(t)).collect();
    let total = line.remove(&mut targets);
    let mut column = vec![0.0; count];
    let mut rated = |row: usize, scale: f64, offset: f64| {
        let gap = rows.x[row] - rows.x[row - 1];
        let edge = Edge { centre: rows.x[row - 1] + offset * gap, scale: scale.max(SHARP * gap) };
        edge.column(rows.x, &mut column);
        let square = line.remove(&mut column);
        let height = column.iter().zip(&targets).map(|(a, b)| a * b).sum::<f64>() / square;
        (gap > 1e-11 * edge.centre.abs() && height.is_finite()).then_some((
            height * height * square,
            row,
            Jump { edge, height, gap },
        ))
    };
    let better = |a: &(f64, usize, Jump), b: &(f64, usize, Jump)| a.0.total_cmp(&b.0);
    let around = |row: usize, reach: usize| row.saturating_sub(reach).max(2)..=(row + reach).min(count - 2);
    let sharp = around(near, window).filter_map(|row| rated(row, 0.0, 0.5)).max_by(better)?;
    let mut soft = sharp;
    let scales = std::iter::successors(Some(span.length() / count as f64 / 6.0), |scale| Some(scale * 1.3));
    for scale in scales.take_while(|&scale| scale < span.length() / 20.0) {
        let (_, middle, _) = soft;
        let centres = around(middle, 1 + window / 12)
            .flat_map(|row| [0.1, 0.3, 0.5, 0.7, 0.9].map(|offset| (row, offset)));
        let best = centres
            .step_by(1 + window / 6)
            .filter_map(|(row, offset)| rated(row, scale, offset))
            .max_by(better);
        soft = best.into_iter().chain([soft]).max_by(better)?;
    }
    let ((sharp_gain, _, sharp), (soft_gain, _, soft)) = (sharp, soft);
    // A scale and a place between the rows are two more parameters.
    let (gain, jump) =
        if soft_gain > sharp_gain + 8.0 * noise_sd.powi(2) { (soft_gain, soft) } else { (sharp_gain, sharp) };
    let Panel { triangle, .. } = Panel::of(Rows { root_weights: None, ..rows }, frame);
    let rival: f64 = triangle[RIVAL_TERMS..].iter().map(|row| row[TERMS].powi(2)).sum();
    let left = (total - gain).max(0.0);
    (rival - left > cost / 2.0 * (left / count as f64).max(noise_sd.powi(2))).then_some(jump)
}

/// A straight line on some x, as a unit vector that is orthogonal to the constant.
struct Line(Vec<f64>);

impl Line {
    fn new(x: &[f64]) -> Self {
        let length = x[x.len() - 1] - x[0];
        let mut slope = ndarray::aview1(x).mapv(|own| (own - x[0]) / length);
        slope -= slope.mean().unwrap_or(0.0);
        Self((&slope / slope.dot(&slope).sqrt()).to_vec())
    }

    /// Takes the best line out of `values`, and gives the square of what is left.
    fn remove(&self, values: &mut [f64]) -> f64 {
        let Self(slope) = self;
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let along: f64 = values.iter().zip(slope).map(|(value, slope)| value * slope).sum();
        values.iter_mut().zip(slope).for_each(|(value, slope)| *value -= mean + along * slope);
        values.iter().map(|value| value * value).sum()
    }
}

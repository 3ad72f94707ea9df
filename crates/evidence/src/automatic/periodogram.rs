//! Candidate periods: the peaks of a periodogram that stand above its own background.
//!
//! They are only proposals. The evidence decides.

use std::f64::consts::{LN_2, PI};
use std::sync::Mutex;

use realfft::RealFftPlanner;
use ridge_basis_ridge::{Frame, Panel, Rows, TERMS};

use super::constants::{AGAINST_CYCLE, FEWEST_REPEATS};
use crate::noise::wild::median;

/// The trend that is taken out first has this many terms. A taper deals with what is left of it.
const TREND_TERMS: usize = 3;
/// The share of the range that the taper takes at each end.
const TAPER: f64 = 0.1;
/// The background is a median over at least this many independent frequencies, and this share of its own.
const BACKGROUND: f64 = 12.0;
const BACKGROUND_SHARE: f64 = 0.5;
/// How far a peak must stand above the highest that noise gives.
const ABOVE_CHANCE: f64 = 2.5;
/// The highest harmonic that may be taken for the strongest of a longer cycle.
const HIGHEST_LEAD: usize = 6;
/// A power over the background at which a harmonic of known frequency is there: once in 1,000 by chance.
const PRESENT: f64 = 7.0;
/// The search tries two of those that are new, and a sharp cycle has several harmonics among them.
const MOST_PROPOSALS: usize = 8;

/// Planning a transform takes longer than running it, so a fit keeps its plans.
pub(super) type Planner = Mutex<RealFftPlanner<f64>>;

struct Periodogram {
    power: Vec<f64>,
    /// The background, at some places.
    knots: Vec<[f64; 2]>,
    /// How many entries go to one more cycle in the range.
    per_repeat: f64,
}

/// The periods that the rows may hold, strongest first. They are binned on at most `cells` even steps.
pub(super) fn proposals(rows: Rows, frame: Frame, cells: usize, planner: &Planner) -> Vec<f64> {
    if rows.count() <= TERMS || cells < TERMS || rows.span().length() == 0.0 {
        return Vec::new();
    }
    let periodogram = Periodogram::new(&binned(rows, frame, cells), planner);
    let Periodogram { power, per_repeat, .. } = &periodogram;
    let (first, reach) = ((FEWEST_REPEATS * per_repeat).ceil() as usize, (1.5 * per_repeat) as usize);
    // The largest of n exponential numbers is about ln n.
    let ln_count = (cells as f64 / 2.0).ln();
    // A peak must also pay for the picking of its period, which costs more the shorter that is.
    let price = |at: usize| AGAINST_CYCLE + (ln_count * at as f64 / per_repeat).ln();
    let lowest = periodogram.knots.iter().map(|knot| knot[1]).fold(f64::INFINITY, f64::min);
    let is_peak = |&at: &usize| {
        let around = &power[at - reach..power.len().min(at + reach + 1)];
        power[at] >= power[at - 1]
            && power[at] > (ln_count + ABOVE_CHANCE) * lowest
            && around.iter().all(|&other| other <= power[at])
            && periodogram.ratio(at as f64) > price(at).max(ln_count + ABOVE_CHANCE)
    };
    let mut peaks: Vec<_> = (first..power.len()).filter(is_peak).collect();
    peaks.sort_by(|&a, &b| power[b].total_cmp(&power[a]));
    let period =
        |&at: &usize| rows.span().length() * per_repeat / periodogram.fundamental(periodogram.summit(at));
    // A strong peak has side lobes, whose power falls at least as the square of their distance.
    let is_lobe_of = |at: usize, strong: usize| {
        power[at] * (PI * at.abs_diff(strong) as f64 / per_repeat).powi(2) < power[strong]
    };
    let mut own: Vec<usize> = Vec::new();
    for at in peaks {
        if own.len() < MOST_PROPOSALS && !own.iter().any(|&strong| is_lobe_of(at, strong)) {
            own.push(at);
        }
    }
    own.iter().map(period).collect()
}

/// Whether the rows of a range of this `length` cannot tell `short` from a harmonic of `long`, up to the `highest`.
pub(super) fn is_harmonic(short: f64, long: f64, length: f64, highest: f64) -> bool {
    let harmonic = (long / short).round().clamp(1.0, highest);
    (length / short - harmonic * length / long).abs() < 1.0
}

/// The rows less their trend, tapered, and shared out between the two nearest of `cells + 1` even points.
fn binned(rows: Rows, frame: Frame, cells: usize) -> Vec<f64> {
    let (span, per_unit) = (rows.span(), frame.unit.recip());
    let gain = (cells as f64 / span.length()).min(f64::MAX);
    let place = |x: f64| ((x - span.low) * gain).min(cells as f64);
    // Many rows to a cell are summed in registers: their weight, its moment, and both times t.
    let (mut sums, mut weights, mut row) = (vec![0.0; cells + 2], vec![0.0; cells + 2], 0);
    while row < rows.count() {
        let (cell, mut totals) = (place(rows.x[row]) as usize, [0.0; 4]);
        while let Some(share) = rows.x.get(row).map(|&x| place(x) - cell as f64).filter(|&share| share < 1.0)
        {
            let (weight, t) = (rows.root_weight(row).powi(2), (rows.t[row] - frame.level) * per_unit);
            let terms = [weight, weight * share, weight * t, weight * share * t];
            totals.iter_mut().zip(terms).for_each(|(total, term)| *total += term);
            row += 1;
        }
        for (out, all, next) in [(&mut weights, totals[0], totals[1]), (&mut sums, totals[2], totals[3])] {
            out[cell] += all - next;
            out[cell + 1] += next;
        }
    }
    let x: Vec<_> = (0..=cells).map(|cell| cell as f64).collect();
    let means: Vec<_> =
        (0..=cells).map(|cell| if weights[cell] > 0.0 { sums[cell] / weights[cell] } else { 0.0 }).collect();
    let root_weights: Vec<_> = weights[..=cells].iter().map(|weight| weight.max(0.0).sqrt()).collect();
    let Panel { triangle, .. } = Panel::of(
        Rows { x: &x, t: &means, root_weights: Some(&root_weights) },
        Frame { level: 0.0, unit: 1.0 },
    );
    let mut c = [0.0; TREND_TERMS];
    for j in (0..TREND_TERMS).rev().filter(|&j| triangle[j][j] > 0.0) {
        c[j] = (triangle[j][TERMS] - (j + 1..TREND_TERMS).map(|k| triangle[j][k] * c[k]).sum::<f64>())
            / triangle[j][j];
    }
    // Where a cell holds many rows, their number beats with the cells, and the trend would leak in at that rate.
    if 2 * rows.count() > 3 * cells {
        let mut filled: Vec<_> = weights.iter().copied().filter(|&weight| weight > 0.0).collect();
        let most = 0.9 * median(&mut filled);
        weights.iter_mut().for_each(|weight| *weight = weight.min(most));
    }
    let tapered = |cell: usize| {
        let u = 2.0 * cell as f64 / cells as f64 - 1.0;
        let from_end = (1.0 - u.abs()) / (2.0 * TAPER);
        let taper = if from_end < 1.0 { (PI / 2.0 * from_end).sin().powi(2) } else { 1.0 };
        taper * weights[cell] * (means[cell] - c[0] - c[1] * u - c[2] * (2.0 * u * u - 1.0))
    };
    (0..=cells).map(tapered).collect()
}

impl Periodogram {
    fn new(values: &[f64], planner: &Planner) -> Self {
        let size = (values.len() * if values.len() < 1 << 13 { 4 } else { 2 } - 2).next_power_of_two();
        let transform = planner.lock().expect("planning does not panic").plan_fft_forward(size);
        let (mut input, mut spectrum) = (transform.make_input_vec(), transform.make_output_vec());
        input[..values.len()].copy_from_slice(values);
        transform.process(&mut input, &mut spectrum).expect("the buffers are the transform's own");
        let power: Vec<_> = spectrum.iter().map(|entry| entry.norm_sqr()).collect();
        let per_repeat = size as f64 / (values.len() - 1) as f64;

        // Below this the power is rounding error.
        let least = 1e-20 * power.iter().copied().fold(1e-200, f64::max);
        let (mut knots, mut start) = (Vec::new(), per_repeat as usize);
        while start < power.len() {
            let length =
                ((BACKGROUND * per_repeat).max(BACKGROUND_SHARE * start as f64) as usize).min(power.len());
            let first = start.min(power.len() - length);
            let mut window: Vec<_> =
                power[first..first + length].iter().step_by(length.div_ceil(512)).copied().collect();
            knots.push([(first + length / 2) as f64, median(&mut window).max(least) / LN_2]);
            start = if first < start { power.len() } else { start + length / 2 };
        }
        Self { power, knots, per_repeat }
    }

    /// The power at a place over the background there.
    fn ratio(&self, at: f64) -> f64 {
        let next = self.knots.partition_point(|knot| knot[0] <= at);
        let background = match (self.knots[..next].last(), self.knots.get(next)) {
            (Some(&[from, low]), Some(&[to, high])) => low * (high / low).powf((at - from) / (to - from)),
            (Some(&[_, level]), None) | (None, Some(&[_, level])) => level,
            (None, None) => f64::INFINITY,
        };
        self.power.get(at.round() as usize).map_or(0.0, |power| power / background)
    }

    /// The top of the parabola through a peak and its neighbours.
    fn summit(&self, at: usize) -> f64 {
        let Some(&[before, top, after]) = self.power.get(at - 1..at + 2) else { return at as f64 };
        at as f64 + ((before - after) / (2.0 * (before - 2.0 * top + after))).clamp(-0.5, 0.5).max(-0.5)
    }

    /// The place of the cycle whose harmonic the peak is: its own, unless those between are there too.
    fn fundamental(&self, peak: f64) -> f64 {
        let presence = |lead: usize| {
            let between = (1..2 * lead).filter(|harmonic| harmonic % lead != 0);
            between
                .map(
                    |harmonic| {
                        if self.ratio(peak * harmonic as f64 / lead as f64) > PRESENT { 1.0 } else { -0.9 }
                    },
                )
                .sum::<f64>()
        };
        let leads = (2..=HIGHEST_LEAD)
            .filter(|&lead| peak / lead as f64 >= FEWEST_REPEATS * self.per_repeat && presence(lead) > 0.0);
        peak / leads.max_by(|&a, &b| presence(a).total_cmp(&presence(b))).unwrap_or(1) as f64
    }
}

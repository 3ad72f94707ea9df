//! Heavy tails and wild rows: the residuals are Student's, but for a few that could be anything.
//!
//! Wild rows are set aside. The others are drawn in by Fisher's scoring, after which they are Gaussian
//! enough for the evidence and the bands.

use std::f64::consts::TAU;
use std::ops::Range;

use rayon::prelude::*;
use ridge_basis_ridge::parallel::{self, ROWS_A_TASK};

use super::model::{NoiseModel, Tails};
use super::part::{NoisePart, RowFit, Working};
use super::shape::{Bin, Shape};
use super::student::Student;
use super::wild::{Trial, Verdict, median};

/// The degrees of freedom that are tried, after [`GAUSSIAN`].
const FREEDOMS: [f64; 5] = [8.0, 5.0, 3.0, 2.0, 1.3];
const GAUSSIAN: f64 = 1e6;
/// The log of the prior odds against heavy tails.
const LN_ODDS: f64 = 5.0;
/// The tails are estimated on at most this many rows.
const SAMPLE: usize = 2048;
/// In a moment of the residuals, none counts for more than so many standard deviations.
const FAR: f64 = 6.0;
/// The local size of the residuals comes from at least this many rows, and counts only so far as it is
/// off by more than the factor, which it seldom is by chance.
const LOCAL_ROWS: usize = 40;
const LOCAL_SLACK: f64 = 1.4;
/// The standard deviation of Gaussian noise over its median size.
const PER_MEDIAN: f64 = 1.4826;
/// The least that one less a leverage is taken to be: that of an average of models is approximate.
const LEAST_FREEDOM: f64 = 0.1;
/// A change in a working target, in standard deviations, that is not worth another fit.
const SETTLED: f64 = 0.02;
/// Likewise in what it adds to the log evidence, which a fit takes in only when it is made again.
const SETTLED_EVIDENCE: f64 = 0.5;

/// See [`Noise::Robust`](crate::Noise::Robust).
#[derive(Debug, Clone)]
pub(crate) struct Robust<'a> {
    t: &'a [f64],
    ordered: bool,
    verdict: Verdict,
    tails: Option<Heavy>,
    ln_correction: f64,
}

/// Tails that are heavy, and the working targets that they give.
#[derive(Debug, Clone)]
struct Heavy {
    freedom: f64,
    /// Student's scale, and the root mean square of the rows that are kept, over the working noise.
    scale: f64,
    spread: f64,
    targets: Vec<f64>,
}

impl<'a> Robust<'a> {
    /// For the readings `t`, from a first verdict on them. Rows that are not `ordered` have no neighbours.
    pub(crate) fn new(t: &'a [f64], first: Verdict, ordered: bool) -> Self {
        Self { t, ordered, verdict: first, tails: None, ln_correction: 0.0 }
    }

    /// The rows that it has set aside.
    pub(crate) fn wild(&self) -> &[usize] {
        &self.verdict.wild
    }

    pub(super) fn has_heavy_tails(&self) -> bool {
        self.tails.is_some()
    }

    /// Each row's residual from what the others predict, in standard deviations of the working noise.
    fn residuals(before: &Working, fit: &RowFit) -> Vec<f64> {
        let of_row = |row: usize| {
            let residual = before
                .deviations
                .as_ref()
                .map_or_else(|| before.residual(row, fit.curve), |deviations| deviations[row]);
            (residual / (fit.noise_sd * residual_variance(before, fit, row).sqrt())).clamp(-1e100, 1e100)
        };
        parallel::tabulate(before.count(), of_row)
    }

    /// Divides the residuals by their local size, so that a noisy stretch is not taken for heavy tails.
    /// Returns how many rows each size serves, and the sizes.
    fn localise(&self, residuals: &mut [f64], least: f64) -> (usize, Vec<f64>) {
        let count = residuals.len();
        let length = if self.ordered { LOCAL_ROWS.max(count / 256).min(count) } else { count };
        let each = if self.ordered { length.div_ceil(2) } else { count };
        let size_near = |start: usize| {
            let first = start.saturating_sub((length - each) / 2).min(count - length);
            let mut sizes: Vec<_> = residuals[first..first + length]
                .iter()
                .step_by(length.div_ceil(256))
                .map(|residual| residual.abs())
                .collect();
            let size = PER_MEDIAN * median(&mut sizes);
            (size * LOCAL_SLACK).min(1.0).max(size / LOCAL_SLACK).max(least)
        };
        let sizes_of = |runs: Range<usize>| runs.map(|run| size_near(run * each)).collect();
        let sizes = parallel::gather(0..count.div_ceil(each), ROWS_A_TASK / each.min(256), sizes_of);
        for (run, size) in residuals.chunks_mut(each).zip(&sizes).filter(|(_, size)| **size != 1.0) {
            run.iter_mut().for_each(|residual| *residual /= size);
        }
        (each, sizes)
    }

    /// The likeliest heavy tails, if they beat Gaussian ones. `independent` is the share of the rows that are.
    fn heavy_shape(&self, residuals: &[f64], fit: &RowFit, independent: f64) -> Option<Shape> {
        let rows = (0..residuals.len()).step_by(residuals.len().div_ceil(SAMPLE));
        let is_noise = |&row: &usize| !self.verdict.is_feature(row) && shows_noise(fit, row);
        let sample: Vec<_> = rows.filter(is_noise).map(|row| residuals[row]).collect();
        // Heavy tails that could beat the odds raise the kurtosis by some standard errors.
        let moment = |power: i32| {
            sample.iter().map(|residual| residual.abs().min(FAR).powi(power)).sum::<f64>()
                / sample.len() as f64
        };
        let is_suspect = moment(4) / moment(2).powi(2) > 3.0 + 3.0 * (24.0 / sample.len() as f64).sqrt();
        if !is_suspect || (self.ordered && !fit.is_settled && is_smooth_misfit(residuals, fit)) {
            return None;
        }
        let bins = Bin::all(sample);
        let gaussian = Shape::fitted(GAUSSIAN, 1.0, &bins);
        let mut best = gaussian;
        for freedom in FREEDOMS {
            let next = Shape::fitted(freedom, best.scale, &bins);
            if next.ln_likelihood < best.ln_likelihood {
                break;
            }
            best = next;
        }
        ((best.ln_likelihood - gaussian.ln_likelihood) * independent > LN_ODDS).then_some(best)
    }

    /// The working targets under heavy tails, and what they add to the log density.
    fn draw_in(
        &self,
        shape: Shape,
        before: &Working,
        fit: &RowFit,
        residuals: &[f64],
        (each, sizes): (usize, &[f64]),
    ) -> (Heavy, f64) {
        let mut is_ordinary: Vec<_> =
            (0..before.count()).map(|row| before.root_weight(row) > 0.0 && shows_noise(fit, row)).collect();
        let others = self.verdict.features.iter().cloned().flatten().chain(self.verdict.wild.iter().copied());
        others.for_each(|row| is_ordinary[row] = false);
        let mut targets = before.targets.to_vec();
        // How many rows there are, and the sums of their log densities, their drawn squares and their own.
        let draw_run = |(run, (targets, size)): (usize, (&mut [f64], &f64))| {
            let ([mut count, mut ln_density, mut drawn_square, mut square], scale) =
                ([0.0; 4], shape.scale * size);
            for (row, target) in (run * each..).zip(targets).filter(|(row, _)| is_ordinary[*row]) {
                let own = before.residual(row, fit.curve) / fit.noise_sd;
                let pull = shape.student.weight(residuals[row] / shape.scale) / shape.student.information();
                // A row that decides its own fit would overshoot.
                let pull = pull / (1.0 + fit.leverage(row) * (pull - 1.0).max(0.0));
                *target = fit.curve[row] + pull * (*target - fit.curve[row]);
                count += 1.0;
                ln_density += shape.student.ln_density(own / scale);
                drawn_square += (pull * own).powi(2);
                square += own * own;
            }
            [count, ln_density - count * scale.ln(), drawn_square, square]
        };
        let runs =
            targets.par_chunks_mut(each).zip(sizes).enumerate().with_min_len(ROWS_A_TASK.div_ceil(4 * each));
        let sums: Vec<_> = runs.map(draw_run).collect();
        let [count, ln_density, drawn_square, square] =
            std::array::from_fn(|k| sums.iter().map(|own| own[k]).sum::<f64>());
        let working_sd = (drawn_square / count).sqrt();
        let ln_gaussian = -count * ((TAU.ln() + 1.0) / 2.0 + working_sd.ln());
        let heavy = Heavy {
            freedom: shape.student.freedom,
            scale: shape.scale / working_sd,
            spread: (square / drawn_square).sqrt(),
            targets,
        };
        (heavy, ln_density - ln_gaussian - LN_ODDS)
    }
}

/// The variance of a row's residual over that of its noise. One that is set aside has the curve's as well.
#[inline]
fn residual_variance(before: &Working, fit: &RowFit, row: usize) -> f64 {
    match fit.working.root_weight(row) {
        0.0 => 1.0 + (before.root_weight(row) * fit.spread[row]).powi(2),
        _ => (1.0 - fit.leverage(row)).max(LEAST_FREEDOM),
    }
}

/// Whether neighbours share most of their residuals, under a noise by which they should not. The long tails
/// are then peaks that the curve has yet to follow.
fn is_smooth_misfit(residuals: &[f64], fit: &RowFit) -> bool {
    let pairs = residuals.windows(2).step_by(residuals.len().div_ceil(SAMPLE));
    let pairs = pairs.map(|pair| [pair[0], pair[1]].map(|residual| residual.clamp(-FAR, FAR)));
    let (shared, all) = pairs.fold((0.0, 0.0), |(shared, all), [a, b]| (shared + a * b, all + a * a));
    fit.working.correlation.is_none() && shared > all / 2.0
}

/// Whether the curve leaves a row free to miss it. The tiny residuals of the others would pass for the
/// sharp middle of a heavy-tailed noise.
fn shows_noise(fit: &RowFit, row: usize) -> bool {
    fit.leverage(row) < 0.5
}

impl NoisePart for Robust<'_> {
    fn apply(&self, working: &mut Working) {
        if let Some(heavy) = &self.tails {
            working.targets = heavy.targets.clone().into();
        }
        for &row in &self.verdict.wild {
            working.root_weights_mut()[row] = 0.0;
        }
    }

    fn update(&mut self, before: &Working, fit: &RowFit) -> bool {
        let mut residuals = Self::residuals(before, fit);
        // Known noise is no smaller than it is known to be, and rounded readings may all be off by a step.
        let least =
            if before.known_sd.is_some() { 1.0 } else { (2.0 * before.least_sd / fit.noise_sd).max(1e-3) };
        let (each, sizes) = self.localise(&mut residuals, least);
        let independent = fit.working.correlation.map_or(1.0, |correlation| 1.0 - 0.8 * correlation.share);
        let shape =
            before.known_sd.is_none().then(|| self.heavy_shape(&residuals, fit, independent)).flatten();

        // The noise's size is itself uncertain, which on few rows makes even Gaussian tails long.
        let spare = (before.count() as f64 - fit.gamma).clamp(1.0, GAUSSIAN);
        let ordinary = Student::new(shape.map_or(spare, |shape| shape.student.freedom.min(spare)));
        let scale = shape.map_or(1.0, |shape| shape.scale);
        let scaled: Vec<_>;
        let judged = if shape.is_some() {
            scaled = residuals.iter().map(|residual| residual / scale).collect();
            &scaled
        } else {
            &residuals
        };
        let mut verdict =
            Trial { residuals: judged, t: self.t, ordinary, ordered: self.ordered }.judge(&self.verdict);
        // If half of the rows were wild, they would be the curve.
        if 2 * verdict.wild.len() >= before.count() {
            verdict = Verdict::default();
        }
        let mut has_moved = verdict.wild != self.verdict.wild || shape.is_some() != self.tails.is_some();
        let old_correction = self.ln_correction;
        let ln_sd = |&row: &usize| {
            let sd = fit.noise_sd * residual_variance(before, fit, row).max(1.0).sqrt();
            (sd * scale * sizes[row / each] / before.root_weight(row)).ln()
        };
        self.ln_correction =
            verdict.ln_density - verdict.wild.iter().map(ln_sd).sum::<f64>() - verdict.wild_runs as f64;
        self.verdict = verdict;

        self.tails = shape.map(|shape| {
            let (heavy, ln_density) = self.draw_in(shape, before, fit, &residuals, (each, &sizes));
            let change = |row: usize| {
                fit.working.root_weight(row) * (heavy.targets[row] - fit.working.targets[row]).abs()
            };
            has_moved |= fit.working.kept().any(|row| change(row) > SETTLED * fit.noise_sd);
            self.ln_correction += ln_density;
            heavy
        });
        has_moved || (self.ln_correction - old_correction).abs() > SETTLED_EVIDENCE
    }

    fn ln_correction(&self, _: &Working) -> f64 {
        self.ln_correction
    }

    fn describe(&self, _: &RowFit, model: &mut NoiseModel) {
        model.tails =
            self.tails.as_ref().map(|&Heavy { freedom, scale, spread, .. }| Tails { freedom, scale, spread });
    }
}

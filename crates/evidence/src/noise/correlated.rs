//! Noise that neighbours share: a part correlated as `exp(−|Δx| / length)`, beside a white part.

use std::f64::consts::PI;

use ridge_basis_basis::Span;
use ridge_basis_ridge::{Correlation, Filter};

use super::model::NoiseModel;
use super::part::{NoisePart, RowFit, Working};
use super::track::Track;

/// The length and the share are estimated on at most so many runs of so many consecutive rows.
const RUNS: usize = 4;
const RUN: usize = 4096;
/// The log odds of the correlated share: from a twentieth of the variance to all but 10⁻⁴ of it.
const LOG_ODDS: Span = Span { low: -3.0, high: 9.0 };
/// The shortest length, in spacings of the rows. Neighbours then correlate by 0.04.
const SHORTEST: f64 = 0.3;
/// What its two parameters cost in log evidence.
const COST: f64 = 2.0;
/// A gain in log likelihood that is not worth another fit.
const SETTLED: f64 = 0.05;

/// See [`Noise::Correlated`](crate::Noise::Correlated).
#[derive(Debug, Clone)]
pub struct Correlated {
    correlation: Option<Correlation>,
    /// The bounds of the logarithm of the length.
    lengths: Span,
}

/// The logarithm of the length and the log odds of the share, in which the likelihood is rounder.
type Place = [f64; 2];

fn correlation_at([ln_length, log_odds]: Place) -> Correlation {
    Correlation { length: ln_length.exp(), share: (1.0 + (-log_odds).exp()).recip() }
}

impl Correlated {
    /// For rows about `spacing` apart. With no `start`, the first fit takes them for independent.
    pub fn new(spacing: f64, longest: f64, start: Option<Correlation>) -> Self {
        let low = (SHORTEST * spacing).ln();
        let lengths = Span { low, high: longest.ln().max(low) };
        Self {
            correlation: start
                .map(|start| Correlation { length: start.length.min(lengths.high.exp()), ..start }),
            lengths,
        }
    }

    /// The most likely correlation of these residuals, and its log likelihood over that of independence.
    pub fn estimate(&self, fit: &RowFit) -> (Correlation, f64) {
        let sample = Sample::new(fit.working, fit);
        let (place, likelihood) = self.climb(&sample);
        (correlation_at(place), likelihood - sample.ln_likelihood(Correlation { length: 1.0, share: 0.0 }))
    }

    /// A compass search, from the last estimate or else from the best of a few lengths.
    fn climb(&self, sample: &Sample) -> (Place, f64) {
        let rated = |[ln_length, log_odds]: Place| {
            let place = [
                ln_length.clamp(self.lengths.low, self.lengths.high),
                log_odds.clamp(LOG_ODDS.low, LOG_ODDS.high),
            ];
            (place, sample.ln_likelihood(correlation_at(place)))
        };
        let best_of = |places: &mut dyn Iterator<Item = Place>| {
            places.map(rated).max_by(|(_, a), (_, b)| a.total_cmp(b)).expect("not empty")
        };
        let (mut place, mut best) = match self.correlation {
            Some(Correlation { length, share }) => rated([length.ln(), (share / (1.0 - share)).ln()]),
            None => best_of(
                &mut [[1.0, 3.0], [2.5, 3.0], [2.5, -1.0], [4.5, 3.0], [4.5, -1.0]]
                    .into_iter()
                    .map(|[above, odds]| [self.lengths.low + above, odds]),
            ),
        };
        let mut stride = 0.8;
        while stride > 0.04 {
            // A longer length with a larger share gives much the same neighbours, hence the diagonals.
            let steps = [[1.0, 0.0], [-1.0, 0.0], [0.0, 2.0], [0.0, -2.0], [0.5, -2.0], [-0.5, 2.0]];
            let (next, value) = best_of(
                &mut steps
                    .into_iter()
                    .map(|[along, across]| [place[0] + stride * along, place[1] + stride * across]),
            );
            if value > best + 0.01 {
                (place, best) = (next, value);
            } else {
                stride /= 4.0;
            }
        }
        (place, best)
    }
}

/// Runs of residuals, with what their likelihood must know of the curve that was taken from them.
struct Sample {
    runs: Vec<Vec<Entry>>,
    rows: f64,
    /// Their share of the curve's effective parameters.
    gamma: f64,
    /// Whether the noise's size is known, and so is 1.
    is_known: bool,
}

struct Entry {
    x: f64,
    residual: f64,
    /// A wave in the middle of the frequencies that the curve can follow.
    probe: f64,
}

impl Sample {
    fn new(rows: &Working, fit: &RowFit) -> Self {
        let count = rows.count();
        let (each, length) = if count <= RUNS * RUN { (count, count) } else { (count.div_ceil(RUNS), RUN) };
        let frequency = PI * (fit.gamma - 1.0).max(0.0) / (2 * count) as f64;
        let entry = |row: usize| Entry {
            x: rows.x[row],
            residual: rows.residual(row, fit.curve) / fit.noise_sd,
            probe: (frequency * row as f64).cos(),
        };
        let run = |first: usize| {
            (first..count.min(first + length)).filter(|&row| rows.root_weight(row) > 0.0).map(entry).collect()
        };
        let runs: Vec<Vec<_>> = (0..count).step_by(each).map(run).collect();
        let rows = runs.iter().map(Vec::len).sum::<usize>() as f64;
        Self {
            runs,
            rows,
            gamma: (fit.gamma * rows / count as f64).min(rows - 1.0),
            is_known: fit.working.known_sd.is_some(),
        }
    }

    /// The restricted log likelihood, with the noise's size at its best.
    ///
    /// The curve has taken γ directions from the residuals, and what `ln det A` does for each is taken to
    /// be what it would do for the probe.
    fn ln_likelihood(&self, correlation: Correlation) -> f64 {
        let (mut ln_scale, mut misfit, mut probe_square) = (0.0, 0.0, 0.0);
        for run in &self.runs {
            let (mut filter, mut residual_state, mut probe_state) = (Filter::new(correlation), 0.0, 0.0);
            for few in run.chunks(32) {
                let mut scales = 1.0;
                for entry in few {
                    let gain = filter.advance(entry.x);
                    scales *= gain.scale;
                    misfit += gain.whiten(entry.residual, &mut residual_state).powi(2);
                    probe_square += gain.whiten(entry.probe, &mut probe_state).powi(2);
                }
                ln_scale += scales.ln();
            }
        }
        let size = if self.is_known { misfit } else { (self.rows - self.gamma) * misfit.ln() };
        ln_scale - (size + self.gamma * probe_square.ln()) / 2.0
    }
}

impl NoisePart for Correlated {
    fn apply(&self, working: &mut Working) {
        working.correlation = self.correlation;
    }

    fn update(&mut self, before: &Working, fit: &RowFit) -> bool {
        let sample = Sample::new(before, fit);
        let (place, likelihood) = self.climb(&sample);
        let has_moved = self.correlation.is_none_or(|old| likelihood > sample.ln_likelihood(old) + SETTLED);
        if has_moved {
            self.correlation = Some(correlation_at(place));
        }
        has_moved
    }

    fn ln_correction(&self, _: &Working) -> f64 {
        -COST
    }

    fn describe(&self, fit: &RowFit, model: &mut NoiseModel) {
        let (x, residuals) = fit.working.kept().map(|row| (fit.working.x[row], fit.residual(row))).unzip();
        model.track = fit
            .working
            .correlation
            .filter(|_| fit.noise_sd.is_normal())
            .map(|correlation| Track::new(correlation, x, residuals));
    }
}

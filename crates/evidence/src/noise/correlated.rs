//! Noise that neighbours share: a part correlated as `exp(−|Δx| / length)`, beside a white part.

use std::f64::consts::PI;

use ridge_basis_basis::Span;
use ridge_basis_ridge::{Correlation, Whitening};

use super::model::NoiseModel;
use super::part::{NoisePart, RowFit, Working};
use super::track::Track;

/// The length and the share are estimated on so many runs of so many consecutive rows.
const RUNS: usize = 4;
const RUN: usize = 4096;
/// A slow correlation gets longer runs, of so many of its lengths.
const LENGTHS_A_RUN: f64 = 32.0;
/// Runs of so many show whether there is any correlation.
const GLANCE: usize = 1024;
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

/// Where the search may start, from the shortest length: three lengths, each strong and faint.
const STARTS: [Place; 6] = [[1.0, 3.0], [1.0, -2.0], [2.5, 3.0], [2.5, -2.5], [4.5, 3.0], [4.5, -3.0]];
/// Its steps. The diagonals keep what neighbours share if the correlation is faint, and what they differ by
/// if it is strong.
const STEPS: [Place; 8] =
    [[1.0, 0.0], [-1.0, 0.0], [0.0, 2.0], [0.0, -2.0], [0.5, -2.0], [-0.5, 2.0], [1.0, 1.0], [-1.0, -1.0]];

fn correlation_at([ln_length, log_odds]: Place) -> Correlation {
    Correlation { length: ln_length.exp(), share: (1.0 + (-log_odds).exp()).recip() }
}

impl Correlated {
    /// For rows about `spacing` apart. With no `start`, the first fit takes them for independent.
    pub fn new(spacing: f64, longest: f64, start: Option<Correlation>) -> Self {
        let low = (SHORTEST * spacing).ln();
        let lengths = Span { low, high: longest.ln().max(low) };
        let most_share = correlation_at([0.0, LOG_ODDS.high]).share;
        Self {
            correlation: start.map(|start| Correlation {
                length: start.length.min(lengths.high.exp()),
                share: start.share.min(most_share),
            }),
            lengths,
        }
    }

    /// The most likely correlation of these residuals, and its log likelihood over that of independence.
    pub fn estimate(&self, fit: &RowFit) -> (Correlation, f64) {
        let sample = Sample::new(fit.working, fit, GLANCE);
        let independent = sample.ln_likelihood(Correlation { length: 1.0, share: 0.0 });
        let start @ (_, likelihood) = self.start(&sample);
        // If even the faint starts lose, there is nothing to climb to.
        let (place, likelihood) = if likelihood > independent { self.climb(&sample, start) } else { start };
        (correlation_at(place), likelihood - independent)
    }

    /// The last estimate, or else the best of the [`STARTS`], with its log likelihood.
    fn start(&self, sample: &Sample) -> (Place, f64) {
        match self.correlation {
            Some(Correlation { length, share }) => {
                self.best_of(sample, [[length.ln(), (share / (1.0 - share)).ln()]])
            }
            None => self.best_of(sample, STARTS.map(|[above, odds]| [self.lengths.low + above, odds])),
        }
    }

    /// A compass search.
    fn climb(&self, sample: &Sample, (mut place, mut best): (Place, f64)) -> (Place, f64) {
        let mut stride = 0.8;
        while stride > 0.04 {
            let around = STEPS.map(|[along, across]| [place[0] + stride * along, place[1] + stride * across]);
            let (next, value) = self.best_of(sample, around);
            if value > best + 0.01 {
                (place, best) = (next, value);
            } else {
                stride /= 4.0;
            }
        }
        (place, best)
    }

    /// The likeliest of some places, once they are within bounds, and its log likelihood.
    fn best_of<const N: usize>(&self, sample: &Sample, places: [Place; N]) -> (Place, f64) {
        let places = places.map(|[ln_length, log_odds]| {
            [
                ln_length.clamp(self.lengths.low, self.lengths.high),
                log_odds.clamp(LOG_ODDS.low, LOG_ODDS.high),
            ]
        });
        let rated = places.into_iter().zip(sample.ln_likelihoods(places.map(correlation_at)));
        rated.max_by(|(_, a), (_, b)| a.total_cmp(b)).expect("there are places")
    }
}

/// Runs of residuals, with what their likelihood must know of the curve that was taken from them.
struct Sample {
    /// Each row's x and residual, and a probe: a wave in the middle of the frequencies that the curve can follow.
    runs: Vec<Vec<[f64; 3]>>,
    rows: f64,
    /// Their share of the curve's effective parameters.
    gamma: f64,
    /// Whether the noise's size is known, and so is 1.
    is_known: bool,
}

impl Sample {
    fn new(rows: &Working, fit: &RowFit, run: usize) -> Self {
        let count = rows.count();
        let (each, length) = if count <= RUNS * run { (count, count) } else { (count.div_ceil(RUNS), run) };
        let frequency = PI * (fit.gamma - 1.0).max(0.0) / (2 * count) as f64;
        let entry = |row: usize| {
            [rows.x[row], rows.residual(row, fit.curve) / fit.noise_sd, (frequency * row as f64).cos()]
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
        self.ln_likelihoods([correlation])[0]
    }

    /// The same for up to eight, which cost no more than one.
    fn ln_likelihoods<const N: usize>(&self, correlations: [Correlation; N]) -> [f64; N] {
        let Whitening { ln_scales, squares: [misfits, probe_squares] } =
            Whitening::of(std::array::from_fn(|own| correlations[own % N]), &self.runs);
        std::array::from_fn(|own| {
            let size =
                if self.is_known { misfits[own] } else { (self.rows - self.gamma) * misfits[own].ln() };
            ln_scales[own] - (size + self.gamma * probe_squares[own].ln()) / 2.0
        })
    }
}

impl NoisePart for Correlated {
    fn apply(&self, working: &mut Working) {
        working.correlation = self.correlation;
    }

    fn update(&mut self, before: &Working, fit: &RowFit) -> bool {
        let spacing = (before.x[before.count() - 1] - before.x[0]) / before.count() as f64;
        let rows = self.correlation.map_or(0.0, |own| LENGTHS_A_RUN * own.length / spacing);
        let sample = Sample::new(before, fit, (rows as usize).clamp(RUN, 8 * RUN));
        let start @ (_, before) = self.start(&sample);
        let (place, likelihood) = self.climb(&sample, start);
        let has_moved = self.correlation.is_none() || likelihood > before + SETTLED;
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

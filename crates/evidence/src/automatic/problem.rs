use std::ops::RangeInclusive;
use std::sync::Arc;

use ridge_basis_basis::{Basis, Bias, Bump, Rung, Span};
use ridge_basis_ridge::{Banded, Frame, Patches, Terms, Units};

use super::condense::condense;
use super::constants::{GAINS_TO_COME, ROWS_ABOVE_NOISE, SURPRISE, TOLERANT_ROWS};
use crate::noise::stack::NoiseStack;
use crate::request::spacing_of;
use crate::tune::choice::log_evidence;

/// Gaussians go on for so many widths beyond the rows that they serve.
const MARGIN: f64 = 2.0;

/// What a tolerance on the log evidence of so many rows is multiplied by.
pub(super) fn slack(rows: usize) -> f64 {
    (rows as f64 / TOLERANT_ROWS).sqrt().max(1.0)
}

/// What stays the same while one hypothesis is fitted.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ground {
    /// The range of x, on the hypothesis's scale.
    pub(super) span: Span,
    /// The units of every variance.
    pub(super) frame: Frame,
    /// Whether the model has a trend beside its cycles.
    pub(super) has_trend: bool,
}

/// The working rows, condensed, and what every model of them shares.
pub(super) struct Problem {
    pub(super) patches: Arc<Patches>,
    pub(super) ground: Ground,
    /// The mean distance between equations, with rare wide gaps cut short.
    pub(super) spacing: f64,
    /// The narrowest lone width that this noise cannot pass for.
    pub(super) narrowest: f64,
    /// The mean distance between events: see [`Working::rows_per_event`](crate::Working::rows_per_event).
    pub(super) event_spacing: f64,
    /// The noise variance that would explain the steps between neighbours. The true one is no more.
    pub(super) jitter: f64,
    known_variance: Option<f64>,
    least_variance: f64,
    /// What takes the log evidence of the equations to that of the rows.
    ln_constant: f64,
}

impl Problem {
    /// The equations must hold every function of `needed`.
    pub(super) fn new(noise: &NoiseStack, ground: Ground, needed: &dyn Basis) -> Self {
        let (working, unit) = (noise.working(), ground.frame.unit);
        let (patches, ln_weights, jitter) = working.with_kept(|rows| {
            let ln_of_few = |few: &[f64]| few.iter().product::<f64>().ln();
            let ln_weights = rows.root_weights.map_or(0.0, |weights| weights.chunks(4).map(ln_of_few).sum());
            let sampled = (1..rows.count()).step_by(rows.count().div_ceil(4096));
            let variance = |row: usize| rows.root_weight(row).powi(-2);
            let shared = |row: usize| {
                working
                    .correlation
                    .map_or(0.0, |own| own.share * ((rows.x[row - 1] - rows.x[row]) / own.length).exp())
            };
            let square = |row: usize| {
                let expected = (variance(row) + variance(row - 1)) * (1.0 - shared(row));
                (rows.t[row] / unit - rows.t[row - 1] / unit).powi(2) / expected
            };
            let jitter = sampled.clone().map(square).sum::<f64>() / sampled.count().max(1) as f64;
            (condense(rows, ground.frame, working.correlation, needed), ln_weights, jitter)
        });
        let spacing = spacing_of(patches.nodes()).unwrap_or(ground.span.length());
        let nodes_per_row = patches.nodes().len() as f64 / patches.rows() as f64;
        let length_of = |rows: f64| spacing * (rows * nodes_per_row).max(1.0);
        let fewest_rows = working.rows_per_event.max(working.correlation.map_or(1.0, |_| ROWS_ABOVE_NOISE));
        Self {
            spacing,
            narrowest: narrowest(&patches, length_of(fewest_rows), fewest_rows),
            event_spacing: length_of(working.rows_per_event),
            patches: Arc::new(patches),
            ground,
            jitter,
            known_variance: working.known_sd.map(|sd| (sd / unit).powi(2).clamp(1e-100, 1e100)),
            least_variance: (working.least_sd / unit).powi(2).clamp(1e-24, 1e100),
            ln_constant: ln_weights + noise.ln_correction(),
        }
    }

    /// The rows, less one for the constant.
    pub(super) fn freedom(&self) -> f64 {
        (self.patches.rows() - 1) as f64
    }

    /// The [`slack`] of its rows.
    pub(super) fn slack(&self) -> f64 {
        slack(self.patches.rows())
    }

    /// The most that a model's log evidence is likely to rise by, after a round in which it rose by `gain`.
    pub(super) fn still_to_gain(&self, gain: f64) -> f64 {
        GAINS_TO_COME * gain.abs() + SURPRISE * self.slack()
    }

    /// The system of a basis, with every weight's prior as wide as the noise.
    pub(super) fn system(&self, basis: &dyn Basis) -> Banded {
        Banded::new(&self.patches, basis, Bias::Free, None)
    }

    /// The log evidence of the rows, given a system's terms at λ = 1.
    pub(super) fn log_evidence(&self, units: Units, terms: Terms) -> f64 {
        let variance =
            self.known_variance.unwrap_or((terms.misfit() / self.freedom()).max(self.least_variance));
        log_evidence(units, terms, variance.recip()) + self.ln_constant
    }

    /// The noise's standard deviation, given a sum of squares and its degrees of freedom.
    ///
    /// Two degrees fewer give the posterior mean of the variance, not its mode, and keep the curve from
    /// interpolating a few rows.
    pub(super) fn noise_sd(&self, energy: f64, freedom: f64) -> f64 {
        let freedom = (freedom - 2.0).max(freedom / 4.0).max(0.25);
        self.known_variance.unwrap_or((energy / freedom).max(self.least_variance)).sqrt()
    }

    /// Whether doubles can place a function of this scale on `span`, and the patches' polynomials follow it.
    pub(super) fn resolves(&self, Bump { centre, width }: Bump, span: Span) -> bool {
        let near = &self.patches.list()[self.patches.touching(span)];
        // Far from the centre there is only a faint tail to hold.
        let holds =
            |span: Span| span.length() <= 3.0 * width + (span.low - centre).max(centre - span.high).max(0.0);
        width > (1e-13 * centre.abs()).max(1e-300) && near.iter().all(|patch| holds(patch.span))
    }

    /// The length of the longest patch.
    pub(super) fn longest_patch(&self) -> f64 {
        self.patches.list().iter().map(|patch| patch.span.length()).fold(0.0, f64::max)
    }

    /// A grid of places for Gaussians, with one at the middle of the data.
    pub(super) fn grid(&self, width: f64, overlap: f64) -> Rung {
        Rung::new(self.ground.span.at(0.5), width, overlap)
    }

    /// The places of `grid` that the patches can hold, on and beside those of these `lengths`.
    pub(super) fn places_on_patches(&self, grid: &Rung, lengths: RangeInclusive<f64>) -> Vec<i64> {
        let (mut places, margin) = (Vec::new(), MARGIN * grid.width());
        for patch in self.patches.list().iter().filter(|patch| lengths.contains(&patch.span.length())) {
            let [first, last] =
                [patch.span.low - margin, patch.span.high + margin].map(|x| grid.place_at(x).round() as i64);
            places.extend(places.last().map_or(first, |taken: &i64| first.max(taken + 1))..=last);
        }
        places.retain(|&place| self.resolves(grid.bump(place), grid.bump(place).support()));
        places
    }

    /// The places of `grid` about the data, and far enough beyond the ends that the prior does not sag
    /// there. Only a gap of very many widths is left out.
    pub(super) fn places(&self, grid: &Rung) -> Vec<i64> {
        /// In widths: the shortest gap left out, and the margin in it.
        const GAP: f64 = 64.0;
        const CLEAR: f64 = Bump::REACH + 1.0;
        let width = grid.width();
        let last = (grid.place_at(self.ground.span.high + MARGIN * width) + 1e-3) as i64;
        let (mut places, mut first) = (Vec::new(), -last);
        // Rows that were set aside may leave a gap at an end.
        let nodes = self.patches.nodes();
        let gaps = nodes.windows(2).map(|pair| [pair[0], pair[1]]);
        let gaps = [[self.ground.span.low, nodes[0]]]
            .into_iter()
            .chain(gaps)
            .chain([[nodes[nodes.len() - 1], self.ground.span.high]]);
        for [from, to] in gaps.filter(|[from, to]| to - from > GAP * width) {
            places.extend(first..=grid.place_at(from + CLEAR * width).round() as i64);
            first = grid.place_at(to - CLEAR * width).round() as i64;
        }
        places.extend(first..=last);
        places
    }
}

/// The narrowest lone width on `patches`: the `usual` one, or that of so many `rows` where they are single
/// among condensed ones, or what the shortest patch can hold.
fn narrowest(patches: &Patches, usual: f64, rows: f64) -> f64 {
    let spans = || patches.list().iter().map(|patch| patch.span);
    let single: Vec<_> = spans().filter(|span| span.length() == 0.0).map(|span| span.low).collect();
    if single.len() == patches.list().len() {
        return usual;
    }
    match spacing_of(&single) {
        Some(spacing) => usual.min(rows * spacing),
        None => spans()
            .map(Span::length)
            .filter(|&length| length > 0.0)
            .reduce(f64::min)
            .map_or(usual, |shortest| shortest / 2.0),
    }
}

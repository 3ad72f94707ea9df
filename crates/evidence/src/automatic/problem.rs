use std::ops::RangeInclusive;
use std::sync::Arc;

use ridge_basis_basis::{Basis, Bump, Joined, Rung, Span};
use ridge_basis_ridge::{Band, Frame, Patches, Terms, Units, first_where};

use super::condense::condense;
use super::constants::{GAINS_TO_COME, ROWS_ABOVE_NOISE, SURPRISE, TOLERANT_ROWS};
use crate::noise::stack::NoiseStack;
use crate::request::spacing_of;
use crate::tune::choice::log_evidence;

/// Gaussians go on for so many widths beyond the rows that they serve.
const MARGIN: f64 = 2.0;
/// Fewer functions than this all overlap, whether they are trimmed or not.
const FEWEST_TRIMMED: usize = 50;
/// A Gaussian is cut off where it is this many times smaller than the rows could see, as its weight may yet grow,
/// and no nearer than so many widths, where it has fallen to a two-hundredth.
const TRIM_MARGIN: f64 = 15.0;
const LEAST_REACH: f64 = 2.3;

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
    /// Half the range of the targets in those units. They are a power of two, so priors start from this.
    pub(super) size: f64,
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
    /// The patches that are longer than a point.
    stretches: Vec<Span>,
    /// The longest distance from one equation to the next, or to an end.
    widest_gap: f64,
    /// How many times more clearly than a typical row any can show a jump, by its weight or its neighbours.
    sharpness: f64,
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
        let heaviest = working.root_weights.as_deref().map_or(1.0, |weights| Span::of_slice(weights).high);
        let spans = patches.list().iter().map(|patch| patch.span);
        Self {
            stretches: spans.filter(|span| span.length() > 0.0).collect(),
            widest_gap: gaps(ground.span, patches.nodes()).map(Span::length).fold(0.0, f64::max),
            sharpness: heaviest * working.correlation.map_or(1.0, |own| (1.0 - own.share).sqrt().recip()),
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

    /// Its equations on a basis.
    pub(super) fn band(&self, basis: Joined) -> Arc<Band> {
        Band::new(Arc::clone(&self.patches), Arc::new(basis))
    }

    /// The same for weights of about these `gains`, with each Gaussian cut off where the rows could not see it. The
    /// work goes as the square of their reach.
    pub(super) fn trimmed_band(&self, basis: Joined, gains: &[f64]) -> Arc<Band> {
        if basis.count() < FEWEST_TRIMMED {
            return self.band(basis);
        }
        let (basis, rows_a_unit) = (Arc::new(basis), self.freedom() / self.ground.span.length());
        let support = |function: usize| {
            let whole = basis.support(function);
            let width = whole.length() / (2.0 * Bump::REACH);
            let visibility = gains[function] * self.sharpness * (rows_a_unit * width).max(1.0).sqrt();
            let reach = (TRIM_MARGIN * visibility).ln().max(LEAST_REACH.powi(2)).sqrt();
            if reach < Bump::REACH { Span::around(whole.at(0.5), reach * width) } else { whole }
        };
        Band::trimmed(Arc::clone(&self.patches), Arc::clone(&basis), support)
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

    /// Whether doubles can place a Gaussian, and the patches' polynomials follow it.
    pub(super) fn resolves(&self, bump @ Bump { centre, width }: Bump) -> bool {
        // Far from the centre there is only a faint tail to hold.
        let holds =
            |span: &Span| span.length() <= 3.0 * width + (span.low - centre).max(centre - span.high).max(0.0);
        let Span { low, high } = bump.support();
        let later = &self.stretches[self.stretches.partition_point(|span| span.high < low)..];
        width > (1e-13 * centre.abs()).max(1e-300)
            && later.iter().take_while(|span| span.low <= high).all(holds)
    }

    /// The length of the longest patch.
    pub(super) fn longest_patch(&self) -> f64 {
        self.stretches.iter().map(|span| span.length()).fold(0.0, f64::max)
    }

    /// A grid of places for Gaussians, with one at the middle of the data.
    pub(super) fn grid(&self, width: f64, overlap: f64) -> Rung {
        Rung::new(self.ground.span.at(0.5), width, overlap)
    }

    /// The places of `grid` that the patches can hold, on and beside those of these `lengths`.
    pub(super) fn places_on_patches(&self, grid: &Rung, lengths: RangeInclusive<f64>) -> Vec<i64> {
        let (mut places, margin) = (Vec::new(), MARGIN * grid.width());
        for patch in self.patches.list().iter().filter(|patch| lengths.contains(&patch.span.length())) {
            let [first, last] = [patch.span.low - margin, patch.span.high + margin].map(|x| grid.nearest(x));
            places.extend(places.last().map_or(first, |taken: &i64| first.max(taken + 1))..=last);
        }
        places.retain(|&place| self.resolves(grid.bump(place)));
        places
    }

    /// The places of `grid` that are nearest to some equation.
    pub(super) fn places_at_nodes(&self, grid: &Rung) -> Vec<i64> {
        let (mut places, mut nodes, mut stride) = (Vec::new(), self.patches.nodes(), 1);
        while let Some(place) = nodes.first().map(|&x| grid.nearest(x)) {
            places.push(place);
            stride = first_where(nodes, stride, |&x| grid.nearest(x) > place);
            nodes = &nodes[stride..];
        }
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
        if self.widest_gap > GAP * width {
            for gap in gaps(self.ground.span, self.patches.nodes()).filter(|gap| gap.length() > GAP * width) {
                places.extend(first..=grid.nearest(gap.low + CLEAR * width));
                first = grid.nearest(gap.high - CLEAR * width);
            }
        }
        places.extend(first..=last);
        places
    }
}

/// What lies between the `nodes`. Rows that were set aside may leave a gap at an end of the `span` too.
fn gaps(span: Span, nodes: &[f64]) -> impl Iterator<Item = Span> {
    let ends = nodes.iter().copied().chain([span.high]);
    [span.low].into_iter().chain(nodes.iter().copied()).zip(ends).map(|(low, high)| Span { low, high })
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

use std::sync::Arc;

use ridge_basis_basis::{Bump, Multiscale, Span};
use ridge_basis_ridge::{Factored, Patches, Smoothed, Units};

use crate::{Error, NoiseField, Tally};

/// The condensed rows, and what every model of them shares. Numbers are in the patches' units.
pub(super) struct Problem<'a> {
    pub(super) patches: &'a Patches,
    pub(super) span: Span,
    pub(super) units: Units,
    /// β, if the noise is known.
    pub(super) held_beta: Option<f64>,
    /// The mean distance between equations, with rare wide gaps cut short.
    pub(super) spacing: f64,
    /// The variance of the readings' rounding error, below which no noise can be.
    pub(super) least_variance: f64,
    /// For each patch, its bin of the noise.
    bins: Vec<usize>,
}

/// A model that competes for a share of the average.
#[derive(Debug, Clone)]
pub(super) struct Candidate {
    pub(super) basis: Arc<Multiscale>,
    /// √α for each function, in units where the typical β is 1.
    pub(super) root_alpha: Vec<f64>,
    /// The noise variance that goes with it.
    pub(super) noise_variance: f64,
    /// The log of its evidence times its prior probability.
    pub(super) log_weight: f64,
    /// What the freedom of its precisions took from that.
    pub(super) cost: f64,
    /// What its variances are multiplied by, for precisions that were fitted rather than averaged over.
    pub(super) widening: f64,
}

impl<'a> Problem<'a> {
    pub(super) fn new(patches: &'a Patches, span: Span, noise_sd: Option<f64>) -> Result<Self, Error> {
        Span::around(span.at(0.5), 32.0 * span.length())
            .validate()
            .map_err(|_| ridge_basis_ridge::Error::Overflow)?;
        let list = patches.list();
        let rows: usize = list.iter().map(|patch| patch.rows).sum();
        let per_bin = rows.div_ceil(NoiseField::MOST_BINS);
        let mut held = 0;
        let mut bin = 0;
        let bin_of = |patch: &ridge_basis_ridge::Patch| {
            if held >= per_bin {
                (bin, held) = (bin + 1, 0);
            }
            held += patch.rows;
            bin
        };
        let bins = list.iter().map(bin_of).collect();
        // The chain's determinant includes the bias, and so the sum of the weights.
        let units = Units::new(patches.unit(), rows, Some(1.0), None);
        let held_beta = noise_sd.map(|sd| (patches.unit() / sd).powi(2).clamp(1e-100, 1e100));
        let (nodes, tail) = (patches.nodes(), patches.nodes().len() / 10);
        if tail > 0 && nodes[nodes.len() - 1 - tail] - nodes[tail] < 1e-12 * span.length() {
            return Err(Error::FarX(if nodes[tail] - span.low > span.length() / 2.0 {
                span.low
            } else {
                span.high
            }));
        }
        let mut gaps: Vec<_> = patches.nodes().windows(2).map(|pair| pair[1] - pair[0]).collect();
        let upper_quartile = gaps.len() * 3 / 4;
        let widest = 32.0 * *gaps.select_nth_unstable_by(upper_quartile, f64::total_cmp).1;
        let spacing = (gaps.iter().map(|gap| gap.min(widest)).sum::<f64>() / gaps.len() as f64)
            .max(1e-12 * span.length());
        let least_variance = (patches.resolution().powi(2) / 12.0).max(1e-24);
        Ok(Self { patches, span, units, held_beta, spacing, least_variance, bins })
    }

    /// The log evidence of a chain factored with the given √β for each patch, up to a common factor.
    pub(super) fn log_evidence(&self, factored: &Factored, weights: &[f64]) -> f64 {
        let terms =
            ridge_basis_ridge::Terms { rss: factored.misfit, ln_det: factored.ln_det, ..Default::default() };
        let beta =
            self.held_beta.unwrap_or((self.units.freedom / factored.misfit).min(self.least_variance.recip()));
        let unequal = self.patches.list().iter().zip(weights).filter(|(_, weight)| **weight != 1.0);
        crate::tuning::log_evidence(self.units, terms, beta)
            + unequal.map(|(patch, weight)| patch.rows as f64 * weight.ln()).sum::<f64>()
    }

    /// The posterior mean of the noise variance, which allows for its own uncertainty.
    pub(super) fn noise_variance(&self, misfit: f64) -> f64 {
        let floor = if misfit > 0.0 { self.least_variance } else { 0.0 };
        self.held_beta.map_or((misfit / (self.units.freedom - 2.0).max(1.0)).max(floor), f64::recip)
    }

    /// Whether doubles can place this Gaussian, and the polynomials of the patches can follow it.
    pub(super) fn resolves(&self, bump: Bump) -> bool {
        let near = &self.patches.list()
            [self.patches.touching(Span::around(bump.centre, Multiscale::REACH * bump.width))];
        // Far from the centre there is only a faint tail to hold.
        let holds = |span: Span| {
            span.length() <= 3.0 * bump.width + (span.low - bump.centre).max(bump.centre - span.high).max(0.0)
        };
        bump.width > (1e-13 * bump.centre.abs()).max(1e-300) && near.iter().all(|patch| holds(patch.span))
    }

    /// A constant noise field over the bins.
    pub(super) fn noise_field(&self, beta: f64) -> NoiseField {
        let mut spans = vec![Span::EMPTY; self.bins[self.bins.len() - 1] + 1];
        self.patches
            .list()
            .iter()
            .zip(&self.bins)
            .for_each(|(patch, &bin)| spans[bin] = spans[bin].join(patch.span));
        NoiseField::new(spans.iter().map(|span| span.at(0.5)).collect(), beta)
    }

    /// √β for each patch, over its typical value.
    pub(super) fn relative_weights(&self, field: &NoiseField) -> Vec<f64> {
        let mean = field.mean_log();
        let per_bin: Vec<_> = field.logs.iter().map(|log| ((log - mean) / 2.0).exp()).collect();
        self.bins.iter().map(|&bin| per_bin[bin]).collect()
    }

    /// What the residuals say about the noise in each bin, after a fit with these √β.
    pub(super) fn noise_tallies(&self, smoothed: &Smoothed, weights: &[f64]) -> Vec<Tally> {
        let mut tallies = vec![Tally::default(); self.bins[self.bins.len() - 1] + 1];
        for ((patch, &bin), weight) in self.patches.list().iter().zip(&self.bins).zip(weights) {
            let fitted = smoothed.variance_on(patch);
            let energy: f64 =
                smoothed.residual[patch.equations.clone()].iter().map(|residual| residual * residual).sum();
            tallies[bin] += Tally {
                freedom: patch.rows as f64 - weight * weight * fitted,
                energy: energy + patch.leftover,
            };
        }
        tallies
    }
}

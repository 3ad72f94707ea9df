//! The second pass over the rows: leave-one-out error, and where the model's assumptions fail.

use std::ops::Range;

use ndarray::Axis;
use ridge_basis_basis::Basis;
use ridge_basis_ridge::{Data, parallel};

use crate::predict::Evaluator;
use crate::scatter::r_squared;
use crate::{Error, Model, Warning};

/// A residual is gross beyond this many robust standard deviations of its neighbours'.
const GROSS: f64 = 6.0;
/// A residual is scaled up for its leverage no further than this: that of an average is approximate.
const LEAST_FREEDOM: f64 = 0.2;
/// How many neighbours make a robust standard deviation.
const NEIGHBOURS: usize = 24;

/// How well a model fits the rows that it was fitted to.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Diagnostics {
    /// The weighted root-mean-square error of predicting each row from the others, with the basis and
    /// the precisions held. It is infinite if some row alone decides its own fit.
    pub loo_rmse: f64,
    /// The share of the targets' weighted sum of squares that the curve explains, as in R's `lm`: about
    /// their mean, or about zero if the model has no constant. `None` if that sum is zero.
    pub r_squared: Option<f64>,
    /// With absolute σ, `Σ(residual/σ)²` over the [degrees of freedom](Model::degrees_of_freedom), if
    /// any are left. It is near 1 when the curve and the error bars agree.
    pub reduced_chi_squared: Option<f64>,
    /// What the user should know, with the model's own [`warnings`](Model::warnings) first.
    pub warnings: Vec<Warning>,
}

/// Some rows in order of x: runs of consecutive ones, so that sorted data keep their neighbours.
struct Sample {
    x: Vec<f64>,
    /// Each residual over its own standard deviation, in units of the typical noise.
    residuals: Vec<f64>,
    /// Each residual over the noise at its x.
    relative: Vec<f64>,
}

impl<B: Basis> Model<B> {
    /// Looks at the residuals of `data`, which should be the rows that were fitted.
    ///
    /// # Errors
    /// `data` has other columns than the model.
    pub fn diagnose(&self, data: &Data) -> Result<Diagnostics, Error> {
        data.suit(self.basis())?;
        let (mut warnings, noise_sd) = (self.warnings(), self.tuning.noise_sd);
        let r_squared = r_squared(data, self.bias, self.tuning.rmse);
        let reduced_chi_squared = self.reduced_chi_squared(data);
        if noise_sd == 0.0 || noise_sd.is_infinite() || data.rows() == 0 {
            return Ok(Diagnostics { loo_rmse: noise_sd, r_squared, reduced_chi_squared, warnings });
        }
        let sample = self.sample(data);
        let bounds = outlier_bounds(&sample.residuals, self.spans().len() == 1);
        let least_bound = bounds.iter().copied().fold(f64::INFINITY, f64::min);
        let bound_at = |x: f64| {
            // The automatic fit's noise is inflated by no spike, so it can be believed.
            let by_model = if self.is_automatic() { GROSS * self.noise_sd_at(x) / noise_sd } else { 0.0 };
            by_model.max(
                bounds[(sample.x.partition_point(|&other| other < x) / NEIGHBOURS).min(bounds.len() - 1)],
            )
        };

        let evaluator = Evaluator::new(self, data.x().reborrow(), data.span(), 0);
        let task = |rows: Range<usize>| {
            let (mut sum, mut outliers) = (0.0, Vec::new());
            let (mut residuals, mut freedoms) =
                (vec![0.0; rows.len().min(2048)], vec![0.0; rows.len().min(2048)]);
            for rows in parallel::pieces(rows, 2048) {
                let (residuals, freedoms) = (&mut residuals[..rows.len()], &mut freedoms[..rows.len()]);
                evaluator.fill(rows.clone(), residuals, freedoms);
                let (x, t) = data.columns(rows.clone());
                self.standardise(&x, &t, data.root_weights(rows.clone()).as_deref(), residuals, freedoms);
                let pairs = || residuals.iter().zip(&*freedoms);
                if pairs().fold(false, |any, (r, freedom)| {
                    any | (r * r > least_bound * least_bound * freedom.max(LEAST_FREEDOM))
                }) {
                    let sizes =
                        pairs().map(|(r, freedom)| r.abs() / freedom.max(LEAST_FREEDOM).sqrt()).zip(x.iter());
                    let gross =
                        sizes.zip(rows).filter(|&((size, &x), _)| size > least_bound && size > bound_at(x));
                    outliers.extend(gross.map(|((size, _), row)| (size, row)));
                }
                residuals.iter_mut().zip(&*freedoms).for_each(|(r, &freedom)| {
                    *r = if freedom > 1e-13 { *r / freedom } else { f64::INFINITY }
                });
                sum += ndarray::aview1(residuals).dot(&ndarray::aview1(residuals));
            }
            (sum, outliers)
        };
        let (sum, mut outliers) =
            parallel::reduce(0..data.t().len(), 4 * evaluator.task_rows(), &task, &|mut a, b| {
                a.1.extend(b.1);
                (a.0 + b.0, a.1)
            });

        // Residuals at the level of rounding say nothing about the noise.
        let targets = data.t_span();
        if noise_sd > (1e-8 * targets.length()).max(1e-13 * targets.high.abs()) {
            warnings.extend(
                correlation(&sample.relative).filter(|_| self.spans().len() == 1).map(Warning::Correlated),
            );
            outliers.retain(|outlier| self.spikes.binary_search(&outlier.1).is_err());
            outliers.sort_by(|a, b| b.0.total_cmp(&a.0));
            warnings.extend(
                (!outliers.is_empty())
                    .then(|| Warning::Outliers(outliers.iter().map(|outlier| outlier.1).collect())),
            );
        }
        Ok(Diagnostics {
            loo_rmse: self.loo_rmse.unwrap_or(noise_sd * (sum / data.rows() as f64).sqrt()),
            r_squared,
            reduced_chi_squared,
            warnings,
        })
    }

    fn reduced_chi_squared(&self, data: &Data) -> Option<f64> {
        let chi_squared = data.rows() as f64 * (self.tuning.rmse / data.known_noise()?).powi(2);
        let freedom = self.degrees_of_freedom();
        (freedom > 0.0).then(|| chi_squared / freedom)
    }

    /// Turns the curve's mean and standard deviation into each row's weighted residual over the typical
    /// noise, and one less its leverage. A deleted row gets 0 and 1.
    fn standardise(
        &self,
        x: &[f64],
        t: &[f64],
        root_weights: Option<&[f64]>,
        mean: &mut [f64],
        sd: &mut [f64],
    ) {
        let per_noise = self.tuning.noise_sd.recip();
        mean.iter_mut().zip(t).for_each(|(mean, t)| *mean = (t - *mean) * per_noise);
        for ((mean, sd), &weight) in mean.iter_mut().zip(sd.iter_mut()).zip(root_weights.unwrap_or_default())
        {
            (*mean, *sd) = if weight > 0.0 { (*mean * weight, *sd * weight) } else { (0.0, 0.0) };
        }
        if let Some(profile) = &self.noise {
            sd.iter_mut().zip(x).for_each(|(sd, &x)| *sd /= profile.at(x));
        }
        sd.iter_mut().for_each(|sd| *sd = 1.0 - (*sd * per_noise).powi(2));
    }

    fn sample(&self, data: &Data) -> Sample {
        const RUN: usize = 128;
        let (all, length) = (data.x(), data.t().len());
        let runs = parallel::pieces(0..length, length.div_ceil(48).max(RUN)).flat_map(|rows| rows.take(RUN));
        let mut rows: Vec<_> = runs.filter(|&row| data.root_weight(row) > 0.0).collect();
        rows.sort_by(|&a, &b| all[[a, 0]].total_cmp(&all[[b, 0]]));
        let x = all.select(Axis(0), &rows);
        let (mut residuals, mut freedoms): (Vec<_>, Vec<_>) =
            self.curve.at(x.view(), 0).iter().map(|at| (at.mean, at.sd)).unzip();
        let (t, weights): (Vec<_>, Vec<_>) =
            rows.iter().map(|&row| (data.t()[row], data.root_weight(row))).unzip();
        let x = x.column(0).to_vec();
        self.standardise(&x, &t, Some(&weights), &mut residuals, &mut freedoms);
        let relative = residuals
            .iter()
            .zip(&x)
            .map(|(residual, &x)| residual * self.tuning.noise_sd / self.noise_sd_at(x))
            .collect();
        residuals
            .iter_mut()
            .zip(freedoms)
            .for_each(|(residual, freedom)| *residual /= freedom.max(LEAST_FREEDOM).sqrt());
        Sample { x, residuals, relative }
    }
}

/// For each group of neighbours, the size beyond which a residual is gross. Medians decide, since an
/// outlier inflates the fitted noise about itself.
fn outlier_bounds(residuals: &[f64], is_local: bool) -> Vec<f64> {
    let robust_sd = |residuals: &[f64]| {
        let mut sizes: Vec<_> = residuals.iter().map(|residual| residual.abs()).collect();
        1.4826 * *sizes.select_nth_unstable_by(residuals.len() / 2, f64::total_cmp).1
    };
    if residuals.len() < 12 {
        return vec![f64::INFINITY];
    }
    // Rounded readings can make most residuals tiny, and the rest are not therefore gross.
    let overall = robust_sd(residuals).max(0.2);
    let local: Vec<_> = residuals
        .chunks(NEIGHBOURS)
        .filter(|group| is_local && group.len() >= NEIGHBOURS / 2)
        .map(robust_sd)
        .collect();
    let near = |group: usize| {
        local[group.saturating_sub(1)..(group + 2).min(local.len())].iter().copied().fold(overall, f64::max)
    };
    (0..local.len().max(1)).map(|group| GROSS * near(group)).collect()
}

/// The correlation of neighbours, if it is both clear and large enough to matter.
fn correlation(residuals: &[f64]) -> Option<f64> {
    let lagged: f64 = residuals.windows(2).map(|pair| pair[0] * pair[1]).sum();
    let correlation = lagged / residuals.iter().map(|residual| residual * residual).sum::<f64>();
    (correlation > (3.0 / (residuals.len() as f64).sqrt()).max(0.2)).then_some(correlation)
}

//! The second pass over the rows: leave-one-out error, and where the model's assumptions fail.

use std::ops::Range;

use ndarray::{ArrayView2, Axis, CowArray};
use ridge_basis_basis::Basis;
use ridge_basis_evidence::table::sample_of;
use ridge_basis_evidence::{Noise, RowFit, Signs, Working, left_out_square};
use ridge_basis_ridge::{Data, Evaluator, Rows, SharedRows, parallel};

use super::scatter::r_squared;
use super::warning::Warning;
use crate::error::Error;
use crate::model::Model;

/// The kind of noise is judged on at most so many runs of so many consecutive rows.
const RUNS: usize = 24;
const RUN: usize = 128;
/// Among the other rows, one that is this many standard deviations out is named.
const GROSS: f64 = 7.0;
/// Wild rows are few if there are at least so many rows to each.
const ROWS_PER_WILD: usize = 50;
/// Rows that stay in the cache through the pass.
const PIECE_ROWS: usize = 2048;
/// The automatic fit of a table finds the leverages of at most so many rows. They cost far more than its fit.
const LEVERAGE_ROWS: usize = 10_000;
/// A leverage this close to 1 is 1.
const ROUNDING: f64 = 1e-13;
/// A left-out error of this many times the noise dwarfs it, unless it is below this share of the range of y.
const DWARFS: f64 = 3.0;
const MATTERS: f64 = 1e-2;

/// How well a model fits the rows that it was fitted to. Rows that it set aside are left out.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Diagnostics {
    /// The weighted root-mean-square error of the curve at each row when it is fitted to the others, with
    /// the basis and the precisions held. It is infinite if some row alone decides its own fit. For
    /// the automatic fit of a table of over 10,000 rows, it is estimated on so many.
    pub loo_rmse: f64,
    /// The share of the targets' weighted sum of squares that the curve explains, as in R's `lm`: about
    /// their mean, or about zero if the model has no constant. `None` if that sum is zero.
    pub r_squared: Option<f64>,
    /// With absolute σ, `Σ(residual/σ)²` over the [degrees of freedom](Model::degrees_of_freedom), if
    /// any are left. It is near 1 when the curve and the error bars agree.
    pub reduced_chi_squared: Option<f64>,
    /// What the user should know, the model's own [`warnings`](Model::warnings) included.
    pub warnings: Vec<Warning>,
}

/// What the pass finds in some rows.
#[derive(Default)]
struct Pass {
    /// The sum of the squared left-out errors, in units of the typical noise.
    square: f64,
    gross: Vec<usize>,
    /// The rows on which the kind of noise is judged.
    sample: Vec<Sampled>,
}

/// A row, the fitted curve there, and the root of the leverage that weight 1 would give it.
#[derive(Clone, Copy)]
struct Sampled {
    row: usize,
    curve: f64,
    spread: f64,
}

impl<B: Basis> Model<B> {
    /// Looks at the residuals of `data`, which should be the rows that were fitted.
    ///
    /// # Errors
    /// `data` has other columns than the model.
    pub fn diagnose(&self, data: &Data) -> Result<Diagnostics, Error> {
        self.diagnose_sharing(data, None)
    }

    /// The same, where the model's rows are `shared` with others.
    pub(crate) fn diagnose_sharing(
        &self,
        data: &Data,
        shared: Option<&SharedRows>,
    ) -> Result<Diagnostics, Error> {
        data.suit(self.basis())?;
        let mut diagnostics = if self.outliers().is_empty() {
            self.diagnose_kept(data, shared)?
        } else {
            self.diagnose_but_outliers(data)?
        };
        // It comes first, as the cause of whatever else is wrong.
        diagnostics.warnings.splice(..0, self.branches(data));
        Ok(diagnostics)
    }

    fn diagnose_but_outliers(&self, data: &Data) -> Result<Diagnostics, Error> {
        let mut weights: Vec<_> = (0..data.t().len()).map(|row| data.root_weight(row).powi(2)).collect();
        self.outliers().iter().filter(|&&row| row < data.t().len()).for_each(|&row| weights[row] = 0.0);
        let mut diagnostics = self.diagnose_kept(&Data::new(data.x(), data.t())?.weights(&weights)?, None)?;
        diagnostics.reduced_chi_squared = self.reduced_chi_squared(data);
        Ok(diagnostics)
    }

    fn diagnose_kept(&self, data: &Data, shared: Option<&SharedRows>) -> Result<Diagnostics, Error> {
        let (noise_sd, rmse) = (self.noise_sd(), self.tuning().rmse);
        let mut diagnostics = Diagnostics {
            loo_rmse: noise_sd,
            r_squared: r_squared(data, self.bias, rmse),
            reduced_chi_squared: self.reduced_chi_squared(data),
            warnings: self.warnings(),
        };
        if noise_sd == 0.0 || noise_sd.is_infinite() || data.rows() == 0 {
            return Ok(diagnostics);
        }
        // A deleted row may have an x that the scale cannot take.
        let u: CowArray<f64, _> = self
            .fit
            .warp
            .map_or(data.x().into(), |warp| data.x().mapv(|x| warp.apply(x.max(data.span().low))).into());
        let pass = if self.effects().is_some() && data.rows() > LEVERAGE_ROWS {
            diagnostics.loo_rmse = rmse * self.left_out_over_fitted(data)?;
            Pass::default()
        } else {
            let pass = self.whole_pass(data, u.view(), shared);
            diagnostics.loo_rmse = noise_sd * (pass.square / data.rows() as f64).sqrt();
            pass
        };

        let (targets, loo_rmse) = (data.t_span(), diagnostics.loo_rmse);
        if loo_rmse > DWARFS * noise_sd.max(rmse) && loo_rmse > MATTERS * targets.length() {
            diagnostics.warnings.push(Warning::Overfitted(loo_rmse / noise_sd));
        }
        // Residuals at the level of rounding say nothing about the noise.
        if !self.is_automatic() && noise_sd > (1e-8 * targets.length()).max(1e-13 * targets.high.abs()) {
            diagnostics.warnings.extend(self.wants_curves(data));
            diagnostics.warnings.extend(self.failed_assumptions(data, u.view(), pass));
        }
        Ok(diagnostics)
    }

    fn whole_pass(&self, data: &Data, u: ArrayView2<f64>, shared: Option<&SharedRows>) -> Pass {
        let evaluator =
            Evaluator::leverages(&self.fit.curve, u.view(), self.warped_span(data.span()), shared);
        let task = |rows: Range<usize>| {
            parallel::pieces(rows, PIECE_ROWS)
                .map(|rows| self.pass(data, u.view(), &evaluator, rows))
                .fold(Pass::default(), Pass::merge)
        };
        parallel::reduce(0..data.t().len(), 4 * evaluator.task_rows(), &task, &Pass::merge)
    }

    /// The left-out error of a table over its fitted error, on a sample of its rows.
    fn left_out_over_fitted(&self, data: &Data) -> Result<f64, Error> {
        let kept: Vec<_> = (0..data.t().len()).filter(|&row| data.root_weight(row) > 0.0).collect();
        let rows = sample_of(&kept, LEVERAGE_ROWS);
        let (x, t) = (data.x().select(Axis(0), &rows), data.t().select(Axis(0), &rows));
        let weights: Vec<_> = rows.iter().map(|&row| data.root_weight(row).powi(2)).collect();
        let some = Data::new(&x, &t)?.weights(&weights)?;
        let residuals = self.residuals(&x, &t)? / self.noise_sd();
        let square = |(row, residual): (usize, &f64)| (some.root_weight(row) * residual).powi(2);
        let fitted: f64 = residuals.iter().enumerate().map(square).sum();
        Ok(if fitted > 0.0 { (self.whole_pass(&some, x.view(), None).square / fitted).sqrt() } else { 1.0 })
    }

    fn reduced_chi_squared(&self, data: &Data) -> Option<f64> {
        let rows = data.rows().saturating_sub(self.outliers().len()) as f64;
        let (chi_squared, freedom) =
            (rows * (self.tuning().rmse / data.known_noise()?).powi(2), self.degrees_of_freedom());
        (freedom > 0.0).then(|| chi_squared / freedom)
    }

    fn pass(&self, data: &Data, u: ArrayView2<f64>, evaluator: &Evaluator<B>, rows: Range<usize>) -> Pass {
        let (noise, per_noise) = (&self.fit.noise, self.noise_sd().recip());
        let (mut residuals, mut freedoms) = ([0.0; PIECE_ROWS], [0.0; PIECE_ROWS]);
        let (residuals, freedoms) = (&mut residuals[..rows.len()], &mut freedoms[..rows.len()]);
        evaluator.fill(rows.clone(), residuals, freedoms);
        let sampled = |row: usize| Sampled {
            row,
            curve: residuals[row - rows.start],
            spread: freedoms[row - rows.start],
        };
        let sample = sample_among(rows.clone(), data).map(sampled).collect();
        if !noise.is_plain() {
            let most = if noise.track.is_some() {
                (self.tuning().gamma / data.rows() as f64).sqrt()
            } else {
                f64::INFINITY
            };
            for ((curve, spread), row) in residuals.iter_mut().zip(freedoms.iter_mut()).zip(rows.clone()) {
                *spread = (*spread * noise.sd / noise.working_sd(u[[row, 0]], *curve)).min(most);
                *curve = noise.link.mean(*curve);
            }
        }
        let (_, t) = data.columns(rows.clone());
        residuals.iter_mut().zip(t.iter()).for_each(|(curve, t)| *curve = (t - *curve) * per_noise);
        for ((residual, spread), weight) in residuals
            .iter_mut()
            .zip(freedoms.iter_mut())
            .zip(data.root_weights(rows.clone()).unwrap_or_default())
        {
            (*residual, *spread) =
                if weight > 0.0 { (*residual * weight, *spread * weight) } else { (0.0, 0.0) };
        }
        freedoms.iter_mut().for_each(|spread| {
            *spread = if *spread * *spread < 1.0 - ROUNDING { 1.0 - *spread * *spread } else { 0.0 }
        });
        let has_gross =
            noise.is_plain() && residuals.iter().fold(false, |any, residual| any | (residual.abs() > GROSS));
        let gross = rows.zip(&*residuals).filter(|(_, residual)| residual.abs() > GROSS).map(|(row, _)| row);
        Pass {
            square: left_out_square(residuals, freedoms),
            gross: if has_gross { gross.collect() } else { Vec::new() },
            sample,
        }
    }

    /// What the residuals show that the fit's noise did not allow for.
    fn failed_assumptions(&self, data: &Data, u: ArrayView2<f64>, pass: Pass) -> Vec<Warning> {
        let (Pass { gross, mut sample, .. }, ordered) = (pass, self.is_curve());
        let has = |noise| self.noise().contains(noise);
        if sample.len() < 4 {
            return Vec::new();
        }
        let rows: Vec<_> = sample.iter().map(|own| own.row).collect();
        sample.sort_by(|a, b| u[[a.row, 0]].total_cmp(&u[[b.row, 0]]));
        let Signs { wild, has_heavy_tails, correlation, varies } = self.signs(data, u, &sample);

        let mut outliers: Vec<_> = wild.into_iter().map(|index| sample[index].row).collect();
        if !varies && !has_heavy_tails {
            outliers.extend(gross.into_iter().filter(|row| rows.binary_search(row).is_err()));
        }
        let is_plain_size = !has(Noise::Varying) && !has(Noise::Counts) && !self.tuning().noise_is_given;
        let span = data.span();
        let early = rows.iter().filter(|&&row| data.x()[[row, 0]] < span.at(0.1)).count();
        let is_crowded = ordered && self.fit.warp.is_none() && span.low > 0.0 && 2 * early > rows.len();
        let fits_poorly = correlation.is_some() || self.tuning().rmse > 0.1 * data.t_span().length();
        let warnings = [
            correlation.filter(|_| !has(Noise::Correlated)).map(Warning::Correlated),
            (!outliers.is_empty() && !has(Noise::Robust) && !has(Noise::Counts))
                .then_some(Warning::Outliers(outliers)),
            (has_heavy_tails && !has(Noise::Robust) && !has(Noise::Counts)).then_some(Warning::HeavyTails),
            (varies && is_plain_size)
                .then_some(Warning::Uneven { is_positive: data.t_span().low >= 0.0 && !self.log_y() }),
            (is_crowded && fits_poorly).then_some(Warning::Crowded),
        ];
        warnings.into_iter().flatten().collect()
    }

    /// The kinds of noise that some rows show, beyond the size that the model gives each.
    fn signs(&self, data: &Data, u: ArrayView2<f64>, sample: &[Sampled]) -> Signs {
        let noise = &self.fit.noise;
        let column = |of: &dyn Fn(&Sampled) -> f64| sample.iter().map(of).collect::<Vec<_>>();
        let (x, curve, spread) =
            (column(&|own| u[[own.row, 0]]), column(&|own| own.curve), column(&|own| own.spread));
        let t = column(&|own| noise.link.working_target(data.t()[own.row], own.curve));
        let root_weights = column(&|own| {
            data.root_weight(own.row) * noise.sd / noise.working_sd(u[[own.row, 0]], own.curve)
        });
        if [&t, &root_weights, &curve, &spread].into_iter().flatten().any(|value| !value.is_finite()) {
            return Signs::default();
        }
        let working = Working::new(Rows { x: &x, t: &t, root_weights: Some(&root_weights) });
        let gamma = self.tuning().gamma * sample.len() as f64 / data.rows() as f64;
        let fit = RowFit {
            working: &working,
            curve: &curve,
            spread: &spread,
            noise_sd: noise.sd,
            gamma,
            is_settled: true,
        };
        let signs = Signs::of(&fit, self.is_curve());
        let residual = |index: usize| root_weights[index] * (t[index] - curve[index]) / noise.sd;
        let wild = overwhelming(&(0..sample.len()).map(residual).collect::<Vec<_>>());
        // Such rows pull the curve off the others, whose residuals then look correlated or heavy-tailed.
        if wild.is_empty() || signs.varies || !noise.is_plain() {
            signs
        } else {
            Signs { wild, ..Signs::default() }
        }
    }
}

/// Those of `rows` on which the kind of noise is judged. They come in runs, so that sorted data keep their
/// neighbours.
fn sample_among(rows: Range<usize>, data: &Data) -> impl Iterator<Item = usize> {
    let stride = data.t().len().div_ceil(RUNS).max(RUN);
    let starts = (rows.start / stride * stride..rows.end).step_by(stride);
    let runs = starts.flat_map(move |start| start.max(rows.start)..rows.end.min(start + RUN));
    runs.filter(|&row| data.root_weight(row) > 0.0)
}

/// The few lone residuals that are gross beside the rest and outweigh them all together, worst first.
fn overwhelming(residuals: &[f64]) -> Vec<usize> {
    let square = |index: &usize| residuals[*index].powi(2);
    let (mut order, most) = (Vec::from_iter(0..residuals.len()), residuals.len() / ROWS_PER_WILD);
    let worse = |a: &usize, b: &usize| square(b).total_cmp(&square(a));
    order.select_nth_unstable_by(most, worse).0.sort_by(worse);
    let ordinary: f64 = order[most..].iter().map(square).sum();
    let stands_out = |count: &usize| {
        let (worst, others) = order[..most].split_at(*count);
        let rest_square = ordinary + others.iter().map(square).sum::<f64>();
        square(&worst[count - 1]) > GROSS * GROSS * rest_square / (order.len() - count) as f64
            && worst.iter().map(square).sum::<f64>() > rest_square
    };
    let count = (1..=most).rev().find(stands_out).unwrap_or(0);
    order.truncate(count);
    // Neighbours that stand out together may be a feature that the curve misses.
    if order.iter().any(|index| order.contains(&(index + 1))) { Vec::new() } else { order }
}

impl Pass {
    fn merge(mut self, other: Self) -> Self {
        self.gross.extend(other.gross);
        self.sample.extend(other.sample);
        Self { square: self.square + other.square, ..self }
    }
}

//! Monotone curves. The fit is the free one, moved to the most probable curve that has the shape.

use std::f64::consts::SQRT_2;

use ndarray::Array1;
use rayon::prelude::*;
use ridge_basis_basis::{Basis, Doubled, Family, Span};
use ridge_basis_evidence::automatic::Member;
use ridge_basis_evidence::{Outcome, Track};
use ridge_basis_ridge::{Component, Data, Estimate, Posterior, Reading, Rising};

use super::builder::{Fit, Select};
use crate::constraint::{Constraint, Monotone};
use crate::error::Error;
use crate::model::{Automatic, Model, Source};

/// The shape is imposed on so many steps for each of the fine grid.
const SUBSTEPS: usize = 8;
/// The share of a step that the first and the last take.
const END_STEP: f64 = 1.0 / 256.0;
/// The most times that a basis is made finer for the sake of its shape.
const MOST_REFINEMENTS: usize = 16;
/// The evidence is not smooth in a size, so the search goes on until so many bases could not have won.
const MOST_MISSES: usize = 3;
/// Nor does it go beyond the most functions that the search of a free fit tries.
const MOST_FUNCTIONS: usize = 256;
/// If the truth has the shape, the strain is below a χ² on γ degrees of freedom. It contradicts the shape if
/// it exceeds the mean of that by so many standard deviations.
const CONTRADICTS: f64 = 5.0;

impl Monotone {
    fn impose(self, posterior: &Posterior, basis: &dyn Basis, grid: &[f64]) -> Result<Rising, Error> {
        posterior
            .rising(basis, grid, if self == Self::Increasing { 1.0 } else { -1.0 })
            .ok_or(Error::Shape(self))
    }
}

impl Fit {
    /// The fit with its shape. A width or a degree that suits the free curve may be too stiff to take the
    /// shape, so finer ones are tried for as long as their evidence could win.
    pub(super) fn fit_shaped(&self, shape: Monotone, data: &Data) -> Result<Model, Error> {
        let free = self.fit_free(data)?;
        let (mut finer, mut best) = (self.finer_than(&free), free.shaped(Some(shape), data)?);
        let mut misses = 0;
        for _ in 0..MOST_REFINEMENTS {
            let is_worth_trying = misses < MOST_MISSES && best.merit() < best.tuning().log_evidence;
            let next = finer.filter(|_| is_worth_trying).and_then(|settings| settings.fit_free(data).ok());
            let Some(free) = next else { break };
            finer = self.finer_than(&free);
            if free.merit() <= best.merit() {
                misses += 1;
            } else if let Ok(shaped) = free.shaped(Some(shape), data) {
                best = if shaped.merit() > best.merit() { shaped } else { best };
            }
        }
        Ok(best)
    }

    /// The settings for the next finer basis, if these leave that to the evidence.
    fn finer_than(&self, model: &Model) -> Option<Self> {
        let is_open = self.width.or(self.scale).is_none() && self.degree.is_none();
        let by_evidence =
            self.select.is_none_or(|select| select == Select::Evidence) && self.lambda != Some(0.0);
        // A count that is left open must not be what stiffens the curve.
        let spaced = |spacing: f64| {
            let enough = (model.fit.curve.spans[0].length() / spacing).ceil() + 1.0;
            let count = self.count.unwrap_or((enough as usize).max(model.basis().count()));
            (enough <= model.tuning().rows.min(MOST_FUNCTIONS) as f64).then(|| self.count(count))
        };
        match model.basis() {
            _ if !(is_open && by_evidence) => None,
            Family::Gaussian(basis) => Some(spaced(basis.width() / 2.0)?.width(basis.width() / SQRT_2)),
            Family::Sigmoid(basis) => Some(spaced(basis.scale())?.scale(basis.scale() / SQRT_2)),
            basis @ (Family::Polynomial(_) | Family::Monomial(_)) => {
                (basis.count() + 3 < model.tuning().rows).then(|| self.degree(basis.count() + 1))
            }
            _ => None,
        }
    }
}

impl<B: Basis> Model<B> {
    /// The shape that the curve was given, if any.
    pub fn shape(&self) -> Option<Monotone> {
        self.constraint.map(|constraint| constraint.shape)
    }

    /// This model of `data`, given a shape. Every scale of x and y rises, so the shape is the same on them.
    pub(super) fn shaped(mut self, shape: Option<Monotone>, data: &Data) -> Result<Self, Error> {
        let Some(shape) = shape else { return Ok(self) };
        self.one_column("a shape")?;
        let grid = self.shape_grid();
        let impose = |own: &Component<B>| shape.impose(&own.posterior, &own.basis, &grid);
        let moved: Vec<_> = self.components().par_iter().map(impose).collect();
        let free = self.curve_along_track();
        let strain = self.reweigh(moved.into_iter().collect::<Result<_, _>>()?);
        self.constraint = Some(Constraint { shape, strain });
        if strain > 0.0 {
            self.fit.tuning.rmse = self.rmse_of(data)?;
        }
        // The strain adds to the misfit, and the shape gives back at most γ degrees of freedom.
        let (spare, gamma) = (self.degrees_of_freedom(), self.tuning().gamma);
        let is_noisier = strain > gamma && !self.tuning().noise_is_given;
        let factor = if is_noisier { ((spare + strain) / (spare + gamma)).sqrt() } else { 1.0 };
        self.retrace(&free, factor);
        if is_noisier {
            self.widen(factor);
        }
        Ok(self)
    }

    /// The fitted curve at each row that shows correlated noise.
    fn curve_along_track(&self) -> Vec<Estimate> {
        let along = |track: &Track| self.fit.curve.along(&track.x, Reading::VALUE);
        self.fit.noise.track.as_ref().map(along).unwrap_or_default()
    }

    /// Makes the residuals there those of this curve, not the `free` one, in a noise `factor` times as large.
    fn retrace(&mut self, free: &[Estimate], factor: f64) {
        let (shaped, noise) = (self.curve_along_track(), &mut self.fit.noise);
        let Some(Track { correlation, x, mut residuals, .. }) = noise.track.take() else { return };
        for (row, residual) in residuals.iter_mut().enumerate() {
            let moved = (shaped[row].mean - free[row].mean) / noise.working_sd(x[row], shaped[row].mean);
            *residual = (*residual - moved) / factor;
        }
        noise.track = Some(Track::new(correlation, x, residuals));
    }

    /// Multiplies the noise by `factor`, and with it every band.
    fn widen(&mut self, factor: f64) {
        let Outcome { curve, noise, tuning, .. } = &mut self.fit;
        curve.components.iter_mut().for_each(|own| own.posterior.widen(factor));
        let members = match self.automatic.as_deref_mut() {
            Some(Automatic { source: Source::Average(average), .. }) => &mut average.members[..],
            _ => &mut [],
        };
        let sds = curve.components.iter_mut().map(|own| &mut own.noise_sd);
        let sds = sds.chain(members.iter_mut().map(|own| &mut own.noise_sd)).chain(&mut noise.even_sd);
        sds.chain([&mut noise.sd, &mut tuning.noise_sd]).for_each(|sd| *sd *= factor);
        // The free fit's precisions no longer describe the noise.
        (tuning.lambda, tuning.beta) = (None, None);
    }

    /// Takes the components' new posteriors, and gives their mean strain. Each loses probability as its
    /// posterior density does on the way, so that the average leans on those that take the shape easily.
    fn reweigh(&mut self, moved: Vec<Rising>) -> f64 {
        let least = moved.iter().map(|own| own.strain).fold(f64::INFINITY, f64::min);
        let mut ranked = Vec::new();
        for (place, (own, Rising { posterior, strain })) in
            self.fit.curve.components.drain(..).zip(moved).enumerate()
        {
            let share = own.share * (-(strain - least) / 2.0).exp();
            ranked.push((place, strain, Component { share, posterior, ..own }));
        }
        ranked.retain(|(.., own)| own.share.is_normal());
        ranked.sort_by(|(.., one), (.., other)| other.share.total_cmp(&one.share));
        let total: f64 = ranked.iter().map(|(.., own)| own.share).sum();
        ranked.iter_mut().for_each(|(.., own)| own.share /= total);
        if let Some(Automatic { source: Source::Average(average), .. }) = self.automatic.as_deref_mut() {
            let member = |(place, _, own): &(usize, _, Component<B>)| Member {
                share: own.share,
                ..average.members[*place].clone()
            };
            average.members = ranked.iter().map(member).collect();
        }
        let strain = ranked.iter().map(|(_, strain, own)| own.share * strain).sum();
        self.fit.curve.components = ranked.into_iter().map(|(.., own)| own).collect();
        strain
    }

    /// The log evidence, less what the shape costs.
    fn merit(&self) -> f64 {
        self.tuning().log_evidence - self.constraint.map_or(0.0, |constraint| constraint.strain / 2.0)
    }

    fn rmse_of(&self, data: &Data) -> Result<f64, Error> {
        let is_kept =
            |row: &usize| data.root_weight(*row) > 0.0 && self.outliers().binary_search(row).is_err();
        let kept: Vec<_> = (0..data.t().len()).filter(is_kept).collect();
        let (x, t): (Vec<_>, Vec<_>) = kept.iter().map(|&row| (data.x()[[row, 0]], data.t()[row])).unzip();
        let weighted =
            self.residuals(&x, &t)?.into_iter().zip(&kept).map(|(own, &row)| own * data.root_weight(row));
        Ok(Estimate::length(weighted) / (kept.len() as f64).sqrt())
    }

    fn shape_grid(&self) -> Vec<f64> {
        let grid = self.warped_grid(self.fit.curve.spans[0]);
        let substeps =
            |ends: &[f64]| Span { low: ends[0], high: ends[1] }.grid(SUBSTEPS + 1).into_iter().skip(1);
        let mut grid: Vec<_> = grid[..1].iter().copied().chain(grid.windows(2).flat_map(substeps)).collect();
        // No step beyond an end holds the slope up there, so the last is short.
        for (end, next) in [(grid.len() - 1, grid.len() - 2), (0, 1)] {
            grid.insert(end.max(next), grid[end] + (grid[next] - grid[end]) * END_STEP);
        }
        grid
    }

    /// The shape, if the rows clearly go against it.
    pub(crate) fn contradicted_shape(&self) -> Option<Monotone> {
        let (Constraint { shape, strain }, gamma) = (self.constraint?, self.tuning().gamma);
        (strain > gamma + CONTRADICTS * (2.0 * gamma).sqrt()).then_some(shape)
    }

    /// Coefficients that were drawn from a component's posterior, given any shape as its mean was.
    pub(crate) fn in_shape(&self, own: &Component<B>, drawn: Array1<f64>) -> Result<Array1<f64>, Error> {
        let Some(shape) = self.shape() else { return Ok(drawn) };
        let free = own.posterior.clone().with_mean(&Vec::from_iter(drawn.into_iter().map(Doubled::from)));
        Ok(shape.impose(&free, &own.basis, &self.shape_grid())?.posterior.mean().to_owned())
    }
}

//! Which x columns matter, and what each of them does.

use ndarray::{Array2, ArrayView2, AsArray, Axis, ShapeBuilder, s};
use rayon::prelude::*;
use ridge_basis_basis::{Basis, Factor, Family, Tabular};
use ridge_basis_evidence::Link;
use ridge_basis_evidence::table::{
    Effects, Influence, Interactions, MAX_AUTOMATIC_COLUMNS, left_by_curves, sample,
};
use ridge_basis_ridge::{Data, Error as DataError, Estimate, Storage};

use super::curve::{Band, is_sound};
use super::warning::Warning;
use crate::error::Error;
use crate::model::{Model, Source};

/// Points whose functions stay in the cache.
const BLOCK: usize = 248;
/// The most rows in which bends are looked for.
const GLANCED_ROWS: usize = 512;
/// Curves do far better if they leave less than this share of the error.
const FAR_BETTER: f64 = 0.8;

impl<B: Basis> Model<B> {
    /// How much each x column matters to the automatic fit of several. Any other model has none.
    pub fn influences(&self) -> &[Influence] {
        self.effects().map_or(&[], |effects| &effects.influences)
    }

    /// What the columns' interactions add to their curves, if the automatic fit has tried them.
    pub fn interactions(&self) -> Option<Interactions> {
        self.effects()?.interactions
    }

    /// The x columns that are [factors](Data::factors), with the levels that were fitted.
    pub fn factors(&self) -> &[Factor] {
        &self.factors
    }

    /// So many evenly spaced values across an x column, counted from 0; or all its levels, if it is a factor.
    ///
    /// # Errors
    /// There is no such column.
    pub fn grid_of(&self, column: usize, count: usize) -> Result<Vec<f64>, Error> {
        let columns = self.spans().len();
        let span = self.spans().get(column).ok_or(DataError::NoColumn { column, columns })?;
        Ok(self.factor(column).map_or_else(|| span.grid(count), Factor::values))
    }

    /// The columns that have an influence, the largest first.
    #[cfg(any(feature = "io", feature = "plot"))]
    pub(crate) fn ranked_columns(&self) -> Vec<usize> {
        let influences = self.influences();
        let mut columns: Vec<_> = (0..influences.len()).collect();
        columns.sort_by(|&a, &b| influences[b].size.total_cmp(&influences[a].size));
        columns
    }

    pub(crate) fn factor(&self, column: usize) -> Option<&Factor> {
        self.factors.iter().find(|factor| factor.column == column)
    }

    pub(crate) fn effects(&self) -> Option<&Effects> {
        match &self.automatic.as_ref()?.source {
            Source::Table(effects) => Some(effects),
            _ => None,
        }
    }

    /// Says so if a glance at the residuals of several columns shows that curves would do far better.
    pub(super) fn wants_curves(&self, data: &Data) -> Option<Warning> {
        if !(2..=MAX_AUTOMATIC_COLUMNS).contains(&self.spans().len()) {
            return None;
        }
        let mut rows = sample(data.t().len(), GLANCED_ROWS);
        rows.retain(|&row| data.root_weight(row) > 0.0);
        let (x, link) = (data.x().select(Axis(0), &rows), self.fit.noise.link);
        let (mut design, mean) =
            (Array2::zeros((rows.len(), self.basis().count())), self.components()[0].posterior.mean());
        self.basis().design(x.view(), design.view_mut());
        let fitted = (design.dot(&mean.slice(s![1..])) + mean[0]).to_vec();
        let residual = |(&row, &curve): (&usize, &f64)| {
            let sd = self.fit.noise.working_sd(0.0, curve) / data.root_weight(row);
            (link.working_target(data.t()[row], curve) - curve) / sd
        };
        let residuals: Vec<_> = rows.iter().zip(&fitted).map(residual).collect();
        let gamma = self.tuning().gamma * rows.len() as f64 / data.rows() as f64;
        let left = left_by_curves(x.view(), &fitted, &residuals, gamma);
        (left < FAR_BETTER).then_some(Warning::Curved(left))
    }

    /// Refuses a level that was not fitted.
    pub(super) fn check_levels(&self, x: ArrayView2<f64>) -> Result<(), Error> {
        self.factors.iter().try_for_each(|factor| check_levels(factor, x.column(factor.column)))
    }

    /// Adds the prior variance that the Gaussians of a table are too far from each point to carry.
    pub(super) fn add_missed(&self, x: ArrayView2<f64>, sd: &mut [f64]) {
        self.effects().iter().flat_map(|effects| &effects.missed).for_each(|missed| missed.widen(x, sd));
    }

    /// The effect of a column in the automatic fit of a table, at values that have been checked.
    pub(crate) fn effect_of(&self, effects: &Effects, column: usize, x: &[f64]) -> Result<Band, Error> {
        self.effect_by(column, x, |x| effects.at(&self.components()[0].posterior, column, x))
    }

    fn effect_by(
        &self,
        column: usize,
        x: &[f64],
        at: impl Fn(&[f64]) -> Vec<Estimate> + Sync,
    ) -> Result<Band, Error> {
        let estimates: Vec<_> = x.par_chunks(BLOCK).flat_map_iter(&at).collect();
        let (mean, sd): (Vec<_>, Vec<_>) = estimates.into_iter().map(|own| (own.mean, own.sd)).unzip();
        if !is_sound(&mean, &sd) {
            return Err(DataError::Overflow.into());
        }
        let outside = x.iter().filter(|&&x| !self.spans()[column].contains(x)).count();
        Ok(Band { mean: mean.into(), sd: sd.into(), outside, errors: self.errors(), link: Link::Identity })
    }
}

impl Model {
    /// The effect of an x column, counted from 0, at each of its values `x`: the mean of the curve over the
    /// rows if they all had that value. It is in units of y, and is shifted to average zero over the rows.
    ///
    /// ```
    /// use ridge_basis::ndarray::Array2;
    /// use ridge_basis::{BasisKind, Fit};
    ///
    /// let x = Array2::from_shape_fn((120, 2), |(row, column)| ((row * (7 + 6 * column)) % 121) as f64 / 120.0);
    /// let t: Vec<f64> = x.rows().into_iter().map(|x| (6.0 * x[0]).sin() + x[1]).collect();
    /// let model = Fit::new().basis(BasisKind::Auto).fit(&x, &t)?;
    /// let effect = model.effect(1, &[0.0, 1.0])?;
    /// assert!((effect.mean[1] - effect.mean[0] - 1.0).abs() < 0.01);
    /// # Ok::<(), ridge_basis::Error>(())
    /// ```
    ///
    /// # Errors
    /// There is no such column; a value is not finite, or is a level that was not fitted; or the model is
    /// neither the automatic fit of a table, nor linear with a free constant and no logarithm.
    pub fn effect<'a>(&self, column: usize, x: impl AsArray<'a, f64>) -> Result<Band, Error> {
        let x = x.into().to_vec();
        self.grid_of(column, 0)?;
        Data::new(&x, &x)?;
        self.factor(column).map_or(Ok(()), |factor| check_levels(factor, &x))?;
        match self.effects() {
            Some(effects) => self.effect_of(effects, column, &x),
            None => self.linear_effect(column, &x),
        }
    }

    fn linear_effect(&self, column: usize, x: &[f64]) -> Result<Band, Error> {
        const OTHER: Error = Error::NotApplicable {
            setting: "a column's effect",
            basis: "this model; it needs the automatic fit of several columns, or a linear one with a free constant and no logarithm",
        };
        let (posterior, inputs) = (&self.components()[0].posterior, self.spans().len());
        let basis = match self.basis() {
            Family::Linear(_) => &Tabular::linear(inputs, &[], false),
            Family::Tabular(basis) => basis,
            _ => return Err(OTHER),
        };
        let Storage::Centred(centred) = posterior.storage() else { return Err(OTHER) };
        let term = basis.terms().find(|(term, _)| term.column() == Some(column));
        let is_plain = centred.level.is_some() && !self.log_y() && self.log_x().is_none();
        let (term, own) = term.filter(|_| is_plain).ok_or(OTHER)?;
        let places = own.start + 1..own.end + 1;
        self.effect_by(column, x, |x| {
            let mut functionals = Array2::zeros((x.len(), basis.count() + 1).f());
            let centred = term.along(x, inputs) - centred.centre.slice(s![places.clone()]);
            functionals.slice_mut(s![.., places.clone()]).assign(&centred);
            posterior.of(functionals)
        })
    }
}

fn check_levels<'a>(factor: &Factor, x: impl IntoIterator<Item = &'a f64>) -> Result<(), Error> {
    let unseen = x.into_iter().find(|&&x| !factor.has(x));
    unseen.map_or(Ok(()), |&level| Err(Error::UnseenLevel { column: factor.column, level }))
}

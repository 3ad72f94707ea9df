//! Fits of rows that are not one curve: several x columns, or factors.

use ridge_basis_basis::{Bias, Family, Tabular};
use ridge_basis_evidence::automatic::Findings;
use ridge_basis_evidence::{Error as MethodError, Method, Noise, Penalty, Route, Shape, table};
use ridge_basis_ridge::Data;

use super::builder::{BasisKind, Fit};
use super::plan::first_given;
use crate::error::Error;
use crate::model::{Automatic, Model, Source};

/// Whether the rows have one x column, of numbers.
pub(super) fn is_curve(data: &Data) -> bool {
    data.x().ncols() == 1 && !data.has_factors()
}

/// The basis of a linear fit of rows that have factors.
///
/// Under a penalty every level has a weight, so that none is special. Least squares cannot tell so many from
/// the constant, and counts from the first level, as R's `lm` does.
pub(super) fn basis_with_factors(
    shape: Shape,
    method: &Method,
    data: &Data,
) -> Result<Option<Family>, Error> {
    if !data.has_factors() {
        return Ok(None);
    }
    if shape != Shape::Linear {
        return Err(Error::NotApplicable { setting: "a factor", basis: "any basis but linear and auto" });
    }
    let contrasts = method.penalty == Penalty::Fixed(0.0) && method.bias != Bias::None;
    Ok(Some(Tabular::linear(data.x().ncols(), &data.levels(), contrasts).into()))
}

/// The basis that is `given`, or else the best of `shape`, with its solver.
pub(super) fn choose(
    given: Option<&Family>,
    shape: Shape,
    method: &Method,
    data: &Data,
) -> Result<(Family, Route), MethodError> {
    match given {
        Some(basis) => Ok((basis.clone(), method.route(basis, data)?)),
        None => shape.choose(method, data),
    }
}

impl Fit {
    /// These settings for `data`. Factors are fitted linearly by default, and have no order.
    pub(super) fn for_factors_of(&self, data: &Data) -> Result<Self, Error> {
        if !data.has_factors() {
            return Ok(*self);
        }
        if self.basis.is_none() {
            self.allow(
                "a factor, whose default fit is linear; the auto basis fits curves beside it",
                &["standardize"],
            )?;
        }
        let request = self.request();
        let ordered = [
            ("varying noise", request.asks(Noise::Varying)),
            ("correlated noise", request.asks(Noise::Correlated)),
            ("log-x", request.log_x == Some(true)),
        ];
        match first_given(&ordered) {
            Some(setting) => Err(Error::conflict(setting, "a factor")),
            None => Ok(self.basis(self.basis.unwrap_or(BasisKind::Linear))),
        }
    }

    /// The automatic fit of a table.
    pub(super) fn fit_table(&self, data: &Data) -> Result<Model, Error> {
        if self.given_periods()?.is_some_and(|periods| !periods.is_empty()) {
            return Err(Error::NotApplicable { setting: "period", basis: "several x columns" });
        }
        let (fit, effects) = table::fit(data, self.request(), self.interactions.unwrap_or(true))?;
        let automatic = Automatic { findings: Findings::default(), source: Source::Table(effects) };
        Ok(Model { automatic: Some(Box::new(automatic)), ..Model::given(fit, Bias::Free) })
    }
}

//! From settings as they were given to what will be done.

use std::f64::consts::SQRT_2;

use ridge_basis_basis::{Bias, Family, Gaussian, Monomial, Polynomial, Sigmoid, Span};
use ridge_basis_evidence::{Beta, Method, Noise, Penalty, Request, Shape};
use ridge_basis_ridge::Solver;

use super::builder::{BasisKind, Fit, MAX_PERIODS, Select};
use crate::error::Error;

/// Settings with every default resolved and every conflict ruled out.
pub(crate) enum Plan {
    Automatic,
    Shaped(Shape, Method),
}

impl Fit {
    /// The basis that these settings describe with no data. By default it has 11 functions, or degree 10,
    /// on −1…1.
    ///
    /// # Errors
    /// A size or length is out of range, or a setting is not about the basis.
    pub fn to_basis(&self) -> Result<Family, Error> {
        let Self { basis, count, degree, range, width, scale, .. } = *self;
        if *self != (Self { basis, count, degree, range, width, scale, ..Self::new() }) {
            return Err(Error::NotApplicable {
                setting: self.penalty_setting().unwrap_or("a setting of the bias, noise, shape or solver"),
                basis: "a basis without data",
            });
        }
        let (span, count, degree) =
            (range.unwrap_or((-1.0..=1.0).into()), count.unwrap_or(11), degree.unwrap_or(10));
        let spacing = span.length() / count.saturating_sub(1).max(1) as f64;
        let kind =
            basis.unwrap_or(if self.degree.is_some() { BasisKind::Polynomial } else { BasisKind::Gaussian });
        // Here a range also says where to look, so it applies to raw powers too.
        let settings = Self { range: range.filter(|_| kind != BasisKind::Monomial), ..self.basis(kind) };
        Ok(match settings.plan(1)? {
            Plan::Shaped(Shape::Gaussian { width, .. }, _) => {
                Gaussian::spanning(span, count, width.unwrap_or(SQRT_2 * spacing))?.into()
            }
            Plan::Shaped(Shape::Sigmoid { scale, .. }, _) => {
                Sigmoid::spanning(span, count, scale.unwrap_or(spacing / 2.0))?.into()
            }
            Plan::Shaped(Shape::Polynomial { .. }, _) => Polynomial::spanning(span, degree)?.into(),
            Plan::Shaped(Shape::Monomial { .. }, _) => Monomial::new(degree)?.into(),
            _ => return Err(Error::Missing("a gaussian, sigmoid, polynomial or monomial basis")),
        })
    }

    /// The first setting given that sets the penalty.
    pub(crate) fn penalty_setting(&self) -> Option<&'static str> {
        first_given(&[
            ("lambda", self.lambda.is_some()),
            ("alpha", self.alpha.is_some()),
            ("select", self.select.is_some()),
            ("ard", self.ard),
            ("re-estimation", self.reestimation.is_some()),
        ])
    }

    /// The first setting given that makes Gaussians the default.
    fn gaussian_setting(&self) -> Option<&'static str> {
        let sizes = [
            ("count", self.count.is_some()),
            ("width", self.width.is_some()),
            ("scale", self.scale.is_some()),
        ];
        first_given(&sizes).or(self.penalty_setting())
    }

    /// Where nobody chose the basis, blames what made it the default in its place.
    fn blame(&self, error: Error, columns: usize) -> Error {
        const SEVERAL: &str =
            "several x columns, whose default fit is linear; the auto basis gives each a curve";
        match (error, self.degree.map(|_| "degree").or(self.gaussian_setting())) {
            (error, _) if self.basis.is_some() => error,
            (Error::NotApplicable { setting, .. }, _) if columns != 1 => {
                Error::NotApplicable { setting, basis: SEVERAL }
            }
            (Error::NotApplicable { setting, .. }, Some(cause)) => Error::conflict(setting, cause),
            (error, _) => error,
        }
    }

    pub(crate) fn kind(&self, columns: usize) -> BasisKind {
        self.basis.unwrap_or(match () {
            () if columns != 1 => BasisKind::Linear,
            () if self.degree.is_some() => BasisKind::Polynomial,
            () if self.gaussian_setting().is_some() => BasisKind::Gaussian,
            () => BasisKind::Auto,
        })
    }

    /// Refuses any setting of the shape that is not among `allowed`.
    pub(crate) fn allow(&self, basis: &'static str, allowed: &[&str]) -> Result<(), Error> {
        let given = [
            ("count", self.count.is_some()),
            ("degree", self.degree.is_some()),
            ("range", self.range.is_some()),
            ("width", self.width.is_some()),
            ("scale", self.scale.is_some()),
            ("standardize", self.standardize.is_some()),
            ("no-interactions", self.interactions == Some(false)),
            ("interactions", self.interactions == Some(true)),
            ("period", self.periods.is_some_and(|periods| periods.count > 0)),
        ];
        let refused = first_given(&given.map(|(name, given)| (name, given && !allowed.contains(&name))));
        refused.map_or(Ok(()), |setting| Err(Error::NotApplicable { setting, basis }))
    }

    pub(crate) fn plan(&self, columns: usize) -> Result<Plan, Error> {
        let (Self { count, degree, scale, .. }, range) = (*self, self.warped_range()?);
        let (shape, name, allowed): (_, _, &[_]) = match self.kind(columns) {
            BasisKind::Auto => return self.automatic_plan(),
            BasisKind::Gaussian => {
                let width = match (self.width, scale) {
                    (Some(_), Some(_)) => return Err(Error::conflict("width", "scale")),
                    (_, Some(scale)) => Some(Gaussian::with_scale(0.0..=1.0, 1, scale)?.width()),
                    (width, None) => width,
                };
                (
                    Shape::Gaussian { range, count, width },
                    "a gaussian basis",
                    &["count", "range", "width", "scale"],
                )
            }
            BasisKind::Sigmoid => {
                (Shape::Sigmoid { range, count, scale }, "a sigmoid basis", &["count", "range", "scale"])
            }
            BasisKind::Polynomial => {
                (Shape::Polynomial { range, degree }, "a polynomial basis", &["degree", "range"])
            }
            BasisKind::Monomial => (Shape::Monomial { degree }, "a monomial basis", &["degree"]),
            BasisKind::Linear => (Shape::Linear, "a linear basis", &["standardize"]),
        };
        self.allow(name, allowed).map_err(|error| self.blame(error, columns))?;
        Ok(Plan::Shaped(shape, self.method(shape == Shape::Linear)?))
    }

    fn automatic_plan(&self) -> Result<Plan, Error> {
        const NAME: &str = "the automatic fit; choose a basis";
        self.allow(NAME, &["period", "interactions", "no-interactions"])?;
        let others = [
            ("bias", self.bias != Bias::Free),
            ("solver", self.solver != Solver::Auto),
            ("beta ml", self.beta == Beta::MaximumLikelihood),
        ];
        if let Some(setting) = self.penalty_setting().or(first_given(&others)) {
            return Err(Error::NotApplicable { setting, basis: NAME });
        }
        self.method(false)?;
        Ok(Plan::Automatic)
    }

    /// The range on the scale of x of the fit.
    fn warped_range(&self) -> Result<Option<Span>, Error> {
        match self.range {
            Some(range) if self.log_x == Some(true) && range.low <= 0.0 => {
                Err(Error::out_of_range("a range under log-x", "above zero", range.low))
            }
            Some(range) if self.log_x == Some(true) => {
                Ok(Some(Span { low: range.low.ln(), high: range.high.ln() }))
            }
            range => Ok(range),
        }
    }

    /// What is asked of the noise and the scales.
    pub(crate) fn request(&self) -> Request {
        let noise_sd = if let Beta::Held(beta) = self.beta { Some(beta.sqrt().recip()) } else { None };
        Request { noise: self.noise, log_x: self.log_x, log_y: self.log_y, noise_sd }
    }

    pub(crate) fn given_periods(&self) -> Result<Option<&[f64]>, Error> {
        let too_many = |count: usize| Error::out_of_range("the number of periods", "at most 8", count as f64);
        const _: () = assert!(MAX_PERIODS == 8, "the message names the limit");
        match (&self.periods, self.shape) {
            (Some(periods), Some(_)) if periods.count > 0 => Err(Error::conflict("period", "shape")),
            (_, Some(_)) => Ok(Some(&[])),
            (Some(periods), None) => {
                periods.kept.get(..periods.count).ok_or(too_many(periods.count)).map(Some)
            }
            (None, None) => Ok(None),
        }
    }

    pub(crate) fn method(&self, standardize_by_default: bool) -> Result<Method, Error> {
        let select = |select| match select {
            Select::Evidence => Penalty::Evidence,
            Select::LeaveOneOut => Penalty::LeaveOneOut,
            Select::Gcv => Penalty::Gcv,
        };
        // Re-estimation and relevance are ways to maximise the evidence, so they may name it.
        let is_implied =
            |select: &Select| *select == Select::Evidence && (self.ard || self.reestimation.is_some());
        let ways = [
            ("lambda", self.lambda.map(Penalty::Fixed)),
            ("select", self.select.filter(|select| !is_implied(select)).map(select)),
            ("ard", self.ard.then_some(Penalty::Relevance)),
            ("re-estimation", self.reestimation.map(Penalty::Reestimated)),
        ];
        let mut given = ways.into_iter().filter_map(|(name, penalty)| Some((name, penalty?)));
        let penalty = match (given.next(), given.next()) {
            (Some((one, _)), Some((other, _))) => return Err(Error::conflict(one, other)),
            (only, _) => only.map_or(Penalty::Evidence, |(_, penalty)| penalty),
        };
        if self.request().asks(Noise::Varying) && self.beta != Beta::Estimated {
            return Err(Error::conflict("beta", "varying noise"));
        }
        if self.request().asks(Noise::Correlated) && penalty == Penalty::LeaveOneOut {
            return Err(Error::conflict("selection by leave-one-out error", "correlated noise"));
        }
        let standardize = self.standardize.unwrap_or(standardize_by_default);
        let method = Method {
            bias: self.bias,
            standardize,
            solver: self.solver,
            penalty,
            alpha: self.alpha,
            beta: self.beta,
        };
        method.validate()?;
        Ok(method)
    }
}

/// The name of the first of `settings` that is given.
pub(super) fn first_given(settings: &[(&'static str, bool)]) -> Option<&'static str> {
    settings.iter().find(|(_, given)| *given).map(|(name, _)| *name)
}

use ndarray::AsArray;
use ridge_basis_basis::{Basis, Bias, Family, Recombined};
use ridge_basis_evidence::{Beta, Error as MethodError, Given, Method, automatic, fit_given};
use ridge_basis_ridge::{Data, Points};

use super::builder::Fit;
use super::plan::Plan;
use super::table::{basis_with_factors, choose, is_curve};
use crate::error::Error;
use crate::model::{Automatic, Model, Source};

/// Fits a curve with no settings: the automatic fit for one x column, or a linear one for several.
///
/// ```
/// let x: Vec<f64> = (0..100).map(|i| f64::from(i) / 10.0).collect();
/// let t: Vec<f64> = x.iter().map(|x| x.sin()).collect();
/// let model = ridge_basis::fit(&x, &t)?;
/// assert!((model.predict(&[2.55])?.mean[0] - 2.55f64.sin()).abs() < 1e-4);
/// # Ok::<(), ridge_basis::Error>(())
/// ```
///
/// # Errors
/// There are no rows, the lengths differ, a value is not finite, or every x is the same.
pub fn fit<'x, 't>(x: impl Points<'x>, t: impl AsArray<'t, f64>) -> Result<Model, Error> {
    Fit::new().fit(x, t)
}

impl Fit {
    /// Fits rows of equal weight.
    ///
    /// # Errors
    /// The rows are not valid [`Data`], or as [`fit_data`](Self::fit_data).
    pub fn fit<'x, 't>(&self, x: impl Points<'x>, t: impl AsArray<'t, f64>) -> Result<Model, Error> {
        self.fit_data(&Data::new(x, t)?)
    }

    /// Fits rows that may have weights or error bars.
    ///
    /// # Errors
    /// A setting is out of range, does not apply or conflicts with another; there are no rows, or every
    /// x is the same; the size is past the [`limits`](crate::limits); or the result overflows.
    pub fn fit_data(&self, data: &Data) -> Result<Model, Error> {
        if data.has_factors() && self.shape.is_some() {
            return Err(Error::NotApplicable { setting: "a shape", basis: "a factor" });
        }
        let settings = self.for_factors_of(data)?;
        let model =
            self.shape.map_or_else(|| settings.fit_free(data), |shape| self.fit_shaped(shape, data))?;
        Ok(Model { factors: data.levels(), ..model })
    }

    /// The fit before it is given any shape.
    pub(super) fn fit_free(&self, data: &Data) -> Result<Model, Error> {
        self.suit(data)?;
        Ok(match self.plan(data.x().ncols())? {
            Plan::Automatic if !is_curve(data) => self.fit_table(data)?,
            Plan::Automatic if self.interactions.is_some() => {
                return Err(Error::NotApplicable {
                    setting: "a choice of interactions",
                    basis: "one x column",
                });
            }
            Plan::Automatic => {
                let (fit, automatic::Automatic { average, findings }) =
                    automatic::fit(data, self.request(), self.given_periods()?)?;
                let automatic = Automatic { findings, source: Source::Average(average) };
                Model { automatic: Some(Box::new(automatic)), ..Model::given(fit, Bias::Free) }
            }
            Plan::Shaped(shape, method) => {
                let given = basis_with_factors(shape, &method, data)?;
                let fit = |data: &Data, kept: Option<&Family>| -> Result<_, MethodError> {
                    let (basis, route) = choose(kept.or(given.as_ref()), shape, &method, data)?;
                    Ok(Given { fitted: method.fit_family(&route, &basis, data)?, basis })
                };
                Model::given(fit_given(data, self.request(), shape.is_slow_to_choose(), fit)?, method.bias)
            }
        })
    }

    /// Fits rows on a basis of your own, or on a built-in one that you have made.
    ///
    /// # Errors
    /// A setting describes another basis, the basis is not finite at some row, or as
    /// [`fit_data`](Self::fit_data).
    pub fn fit_basis<B: Basis>(&self, basis: B, data: &Data) -> Result<Model<B>, Error> {
        self.suit(data)?;
        let method = self.method_for_given_basis()?;
        let stand_in =
            ridge_basis_basis::Polynomial::in_place_of(&basis).filter(|_| method.bias == Bias::None);
        let basis = match (stand_in, basis.without_constant()) {
            (None, _) => basis,
            (Some(_), Some(own)) => own.basis,
            // What is behind a reference or a box cannot be replaced, so the fit is expanded in its functions.
            (Some(Recombined { basis: polynomial, shares }), None) => {
                let mut model = self.fit_basis(polynomial, data)?;
                for own in &mut model.fit.curve.components {
                    own.posterior = own.posterior.expanded(&shares)?;
                }
                return Ok(model.on(basis));
            }
        };
        let fit = |data: &Data, _: Option<&_>| {
            Ok(Given {
                fitted: method.fit(&method.route(&basis, data)?, Some((&basis, data)))?,
                basis: &basis,
            })
        };
        let free = Model::given(fit_given(data, self.request(), false, fit)?.map(|_| ()), method.bias);
        Model { factors: data.levels(), ..free }.on(basis).shaped(self.shape, data)
    }

    pub(crate) fn method_for_given_basis(&self) -> Result<Method, Error> {
        const NAME: &str = "a basis that is given whole";
        if self.basis.is_some() {
            return Err(Error::NotApplicable { setting: "the kind of basis", basis: NAME });
        }
        self.allow(NAME, &["standardize"])?;
        self.method(false)
    }

    fn suit(&self, data: &Data) -> Result<(), Error> {
        let conflicts = data.known_noise().is_some() && self.beta != Beta::Estimated;
        if conflicts { Err(Error::conflict("beta", "absolute sigma")) } else { Ok(()) }
    }
}

use ndarray::{AsArray, Ix2};
use rayon::prelude::*;
use ridge_basis_basis::{Basis, Bias};
use ridge_basis_evidence::{Beta, Error as MethodError, Given, Method, automatic, fit_given};
use ridge_basis_ridge::{Data, Points};

use super::builder::Fit;
use super::plan::Plan;
use crate::error::Error;
use crate::model::{Automatic, Model, Source};

/// So many targets share a pass over the basis: enough to hide its cost, and few enough for the cache.
const TARGETS_AT_ONCE: usize = 128;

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
        self.suit(data)?;
        match self.plan(data.x().ncols())? {
            Plan::Automatic => {
                let (fit, automatic::Automatic { average, findings }) =
                    automatic::fit(data, self.request(), self.given_periods()?)?;
                let automatic = Automatic { findings, source: Source::Average(average) };
                Ok(Model { fit, bias: Bias::Free, automatic: Some(Box::new(automatic)) })
            }
            Plan::Shaped(shape, method) => {
                let fit = |data: &Data| -> Result<_, MethodError> {
                    let (basis, route) = shape.choose(&method, data)?;
                    Ok(Given { fitted: method.fit_family(&route, &basis, data)?, basis })
                };
                Ok(Model::given(fit_given(data, self.request(), fit)?, method.bias))
            }
        }
    }

    /// Fits each column of `targets` against the same `x`, on all threads. Each model equals its own
    /// [`fit`](Self::fit), to rounding. Where the basis is given whole and the noise is plain, they share
    /// the reduction of the rows and its decomposition.
    ///
    /// ```
    /// use ridge_basis::Fit;
    /// use ridge_basis::ndarray::Array2;
    ///
    /// let x: Vec<f64> = (0..50).map(f64::from).collect();
    /// let targets = Array2::from_shape_fn((50, 3), |(row, curve)| (x[row] / (5.0 + curve as f64)).sin());
    /// assert_eq!(Fit::gaussian().count(12).width(8.0).fit_targets(&x, &targets)?.len(), 3);
    /// # Ok::<(), ridge_basis::Error>(())
    /// ```
    ///
    /// # Errors
    /// The first that [`fit`](Self::fit) would give for any column.
    pub fn fit_targets<'x, 't>(
        &self,
        x: impl Points<'x>,
        targets: impl AsArray<'t, f64, Ix2>,
    ) -> Result<Vec<Model>, Error> {
        let (x, targets) = (x.into_rows(), targets.into());
        let all = targets.columns().into_iter().map(|t| Data::new(x, t)).collect::<Result<Vec<_>, _>>()?;
        let (shape, method) = match self.plan(x.ncols())? {
            Plan::Shaped(shape, method) if shape.is_given() && self.request().is_plain() && all.len() > 1 => {
                (shape, method)
            }
            _ => {
                return all
                    .par_iter()
                    .map(|data| self.fit_data(data))
                    .collect::<Vec<_>>()
                    .into_iter()
                    .collect();
            }
        };
        let (basis, _) = shape.choose(&method, &all[0])?;
        let fit_some = |some: &[Data]| -> Result<Vec<_>, Error> {
            let fit = |(route, data): (_, &Data)| {
                let given = Given { fitted: method.fit_family(&route, &basis, data)?, basis: basis.clone() };
                Ok(Model::given(given.plain(data.spans().to_vec()), method.bias))
            };
            method.routes(&basis, some)?.into_iter().zip(some).map(fit).collect()
        };
        let groups: Vec<_> = all.par_chunks(TARGETS_AT_ONCE).map(fit_some).collect();
        Ok(groups.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    }

    /// Fits rows on a basis of your own, or on a built-in one that you have made.
    ///
    /// # Errors
    /// A setting describes another basis, the basis is not finite at some row, or as
    /// [`fit_data`](Self::fit_data).
    pub fn fit_basis<B: Basis>(&self, basis: B, data: &Data) -> Result<Model<B>, Error> {
        self.suit(data)?;
        let method = self.method_for_given_basis()?;
        let basis = method.suited(basis)?;
        let fit = |data: &Data| {
            Ok(Given {
                fitted: method.fit(&method.route(&basis, data)?, Some((&basis, data)))?,
                basis: &basis,
            })
        };
        let without_basis = fit_given(data, self.request(), fit)?.map(|_| ());
        let mut basis = Some(basis);
        Ok(Model::given(
            without_basis.map(|()| basis.take().expect("a given basis is one component")),
            method.bias,
        ))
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

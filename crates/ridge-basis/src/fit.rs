use ndarray::AsArray;
use ridge_basis_basis::{Basis, Family};
use ridge_basis_evidence::{Automatic, Beta, Method, Noise, Shape};
use ridge_basis_ridge::{Data, Points, Summary};

use crate::plan::Plan;
use crate::{Error, Fit, Model, varying};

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
            Plan::Automatic { noise_sd } => {
                Ok(Model::automatic(Automatic::fit(data, self.noise, noise_sd)?, data))
            }
            Plan::Shaped(shape, method) => self.with_noise(data, |data| fit_shape(shape, &method, data)),
        }
    }

    /// Fits rows on a basis of your own, or on a built-in one that you have made.
    ///
    /// # Errors
    /// A setting describes another basis, the basis is not finite at some row, or as
    /// [`fit_data`](Self::fit_data).
    pub fn fit_basis<B: Basis + Clone>(&self, basis: B, data: &Data) -> Result<Model<B>, Error> {
        self.suit(data)?;
        let method = self.method_for_given_basis()?;
        let basis = method.suited(basis);
        self.with_noise(data, |data| {
            let summary = Summary::new(&basis, data, method.solver)?;
            let fitted = method.fit(&summary, Some((&basis, data)))?;
            Ok(Model::new(basis.clone(), method.bias, fitted, &summary))
        })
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
        match (data.known_noise(), self.noise, self.beta) {
            (None, ..) | (_, None | Some(Noise::Constant), Beta::Estimated) => Ok(()),
            (_, Some(Noise::Varying), _) => Err(Error::conflict("varying noise", "absolute sigma")),
            _ => Err(Error::conflict("beta", "absolute sigma")),
        }
    }

    fn with_noise<B: Basis>(
        &self,
        data: &Data,
        fit: impl Fn(&Data) -> Result<Model<B>, Error>,
    ) -> Result<Model<B>, Error> {
        if self.noise == Some(Noise::Varying) { varying::fit(data, fit) } else { fit(data) }
    }
}

fn fit_shape(shape: Shape, method: &Method, data: &Data) -> Result<Model<Family>, Error> {
    let (basis, summary) = shape.choose(method, data)?;
    let fitted = method.fit_family(&summary, &basis, data)?;
    Ok(Model::new(basis, method.bias, fitted, &summary))
}

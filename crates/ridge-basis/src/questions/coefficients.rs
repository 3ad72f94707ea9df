//! The weights of the functions, and a polynomial in powers of x.

use ndarray::{Array1, Array2, s};
use ridge_basis_basis::{Basis, Doubled, Family};
use ridge_basis_ridge::{Estimate, MAX_RANK};

use crate::error::Error;
use crate::model::Model;

/// Above this degree, powers of x cannot hold a curve in doubles.
const MOST_POWERS: usize = 100;

/// A polynomial fit in powers of the user's x, constant first.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Powers {
    /// The coefficient of each power.
    pub coefficients: Array1<f64>,
    /// The standard deviation of each.
    pub sd: Array1<f64>,
}

impl<B: Basis> Model<B> {
    /// The posterior mean of the coefficients, in your units or on the logarithmic scales of the fit: the bias first, if there is one, then a
    /// weight for each function. The automatic fit lists each of its [`bases`](Self::bases) in turn,
    /// times its share, so the sum is still the curve.
    pub fn coefficients(&self) -> Array1<f64> {
        self.estimates().map(|estimate| estimate.mean).collect()
    }

    /// The standard deviation of each of the [`coefficients`](Self::coefficients).
    pub fn coefficient_sd(&self) -> Array1<f64> {
        self.estimates().map(|estimate| estimate.sd).collect()
    }

    fn estimates(&self) -> impl Iterator<Item = Estimate> {
        let parts = self.components();
        let sds: Vec<_> = parts.iter().map(|part| part.posterior.sd()).collect();
        let biases = parts
            .iter()
            .zip(&sds)
            .map(|(part, sd)| (part.share, Estimate { mean: part.posterior.mean()[0], sd: sd[0] }));
        let bias = self.has_constant().then(|| Estimate::average(biases));
        // Within an average, a weight is zero whenever another part is the true one.
        let weights = parts.iter().zip(sds).flat_map(|(part, sd)| {
            (1..sd.len()).map(move |place| {
                let own = Estimate { mean: part.posterior.mean()[place], sd: sd[place] };
                Estimate::average([(part.share, own), (1.0 - part.share, Estimate::default())].into_iter())
            })
        });
        bias.into_iter().chain(weights)
    }

    /// The covariance of the [`coefficients`](Self::coefficients): a square matrix of their number.
    ///
    /// # Errors
    /// The model is an average of several, or has more than
    /// [`MAX_RANK`](crate::limits::MAX_RANK) functions.
    pub fn covariance(&self) -> Result<Array2<f64>, Error> {
        let (size, first) = (self.basis().count() + 1, usize::from(!self.has_constant()));
        match self.components() {
            [only] if size <= MAX_RANK + 1 => {
                Ok(only.posterior.covariance(Array2::eye(size).slice_move(s![first.., ..])))
            }
            [_] => Err(Error::NotApplicable { setting: "a full covariance", basis: "so many functions" }),
            _ => Err(Error::NotApplicable {
                setting: "a full covariance",
                basis: "an average of several bases",
            }),
        }
    }
}

impl Model {
    /// For a polynomial of degree up to 100, the same curve in powers of x, if doubles can hold them.
    pub fn powers(&self) -> Option<Powers> {
        self.powers_about(0.0)
    }

    /// The same in powers of `x − origin`.
    pub(crate) fn powers_about(&self, origin: f64) -> Option<Powers> {
        let posterior = &self.components()[0].posterior;
        let in_powers = match self.basis() {
            Family::Polynomial(basis) if basis.degree() <= MOST_POWERS => basis.in_powers(origin),
            Family::Monomial(_) if origin == 0.0 => {
                return Some(Powers { coefficients: posterior.mean().to_owned(), sd: posterior.sd() });
            }
            _ => return None,
        };
        let (size, mean) = (in_powers.len(), posterior.mean());
        let weight =
            |k: usize| Doubled { high: mean[k], low: posterior.low_parts().get(k).copied().unwrap_or(0.0) };
        let power = |j: usize| (0..size).fold(Doubled::ZERO, |sum, k| sum + in_powers[k][j] * weight(k)).high;
        let coefficients = Array1::from_shape_fn(size, power);
        let functionals = Array2::from_shape_fn((size, size), |(j, k)| in_powers[k][j].high);
        let representable = coefficients.iter().all(|value| value.is_finite())
            && functionals[[size - 1, size - 1]].is_normal();
        representable.then(|| Powers {
            coefficients,
            sd: posterior.of(functionals).iter().map(|estimate| estimate.sd).collect(),
        })
    }
}

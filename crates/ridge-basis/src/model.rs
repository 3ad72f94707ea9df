use ndarray::{Array1, Array2, s};
use ridge_basis_basis::{Basis, Bias, Doubled, Family, Span};
use ridge_basis_evidence::{Automatic, Fitted, NoiseProfile, Tuning};
use ridge_basis_ridge::{Data, Estimate, Summary};

use crate::Error;
use crate::curve::{Curve, Part};

/// Above this degree, powers of x cannot hold a curve in doubles.
const MOST_POWERS: usize = 100;

/// A fitted model: the posterior of a curve, and the noise about it.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Model<B = Family> {
    pub(crate) curve: Curve<B>,
    pub(crate) bias: Bias,
    pub(crate) tuning: Tuning,
    /// How the noise changes along x, relative to `tuning.noise_sd`.
    pub(crate) noise: Option<NoiseProfile>,
    /// The automatic fit measures this itself, as each of its parts has its own leverage.
    #[cfg_attr(feature = "serde", serde(with = "ridge_basis_evidence::unbounded::optional"))]
    pub(crate) loo_rmse: Option<f64>,
    /// The rows that the automatic fit set aside.
    pub(crate) spikes: Vec<usize>,
    /// What refinement added to each coefficient beyond double precision, if it ran.
    pub(crate) low_parts: Vec<f64>,
}

/// A polynomial fit in powers of the user's x, constant first.
#[derive(Debug, Clone, PartialEq)]
pub struct Powers {
    /// The coefficient of each power.
    pub coefficients: Array1<f64>,
    /// The standard deviation of each.
    pub sd: Array1<f64>,
}

impl<B: Basis> Model<B> {
    pub(crate) fn new(basis: B, bias: Bias, fitted: Fitted, summary: &Summary) -> Self {
        let Fitted { posterior, tuning, refined } = fitted;
        let curve = Curve::new(vec![Part { share: 1.0, basis, posterior }], summary.spans().to_vec(), false);
        let low_parts = refined.iter().flatten().map(|value| value.low).collect();
        Self { curve, bias, tuning, noise: None, loo_rmse: None, spikes: Vec::new(), low_parts }
    }

    /// The precisions that the fit used, its evidence, its residual and why its search stopped.
    pub fn tuning(&self) -> &Tuning {
        &self.tuning
    }

    /// The basis. The automatic fit averages several, and this is the most probable.
    pub fn basis(&self) -> &B {
        &self.curve.parts[0].basis
    }

    /// Every basis with its share of the average, in the order of the coefficients.
    pub fn bases(&self) -> impl Iterator<Item = (f64, &B)> {
        self.curve.parts.iter().map(|part| (part.share, &part.basis))
    }

    /// How the constant term was treated.
    pub fn bias(&self) -> Bias {
        self.bias
    }

    /// The smallest and largest value that was fitted, in each x column.
    pub fn spans(&self) -> &[Span] {
        &self.curve.spans
    }

    /// The standard deviation of a typical observation about the curve.
    pub fn noise_sd(&self) -> f64 {
        self.tuning.noise_sd
    }

    /// The same at one x, for noise that may vary along it.
    #[inline]
    pub fn noise_sd_at(&self, x: f64) -> f64 {
        self.noise.as_ref().map_or(self.tuning.noise_sd, |profile| self.tuning.noise_sd * profile.at(x))
    }

    /// The posterior mean of the coefficients, in your units: the bias first, if there is one, then a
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
        let parts = &self.curve.parts;
        let sds: Vec<_> = parts.iter().map(|part| part.posterior.sd()).collect();
        let biases = parts
            .iter()
            .zip(&sds)
            .map(|(part, sd)| (part.share, Estimate { mean: part.posterior.mean()[0], sd: sd[0] }));
        let bias = (self.bias != Bias::None).then(|| crate::curve::average(biases));
        // Within an average, a weight is zero whenever another part is the true one.
        let weights = parts.iter().zip(sds).flat_map(|(part, sd)| {
            (1..sd.len()).map(move |place| {
                let own = Estimate { mean: part.posterior.mean()[place], sd: sd[place] };
                crate::curve::average(
                    [(part.share, own), (1.0 - part.share, Estimate::default())].into_iter(),
                )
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
        let (size, first) = (self.basis().count() + 1, usize::from(self.bias == Bias::None));
        match &self.curve.parts[..] {
            [only] if size <= crate::limits::MAX_RANK + 1 => {
                Ok(only.posterior.covariance(Array2::eye(size).slice_move(s![first.., ..])))
            }
            [_] => Err(Error::NotApplicable { setting: "a full covariance", basis: "so many functions" }),
            _ => Err(Error::NotApplicable {
                setting: "a full covariance",
                basis: "an average of several bases",
            }),
        }
    }

    /// The same model on a [`Family`], which can also describe itself and give a polynomial's powers.
    pub fn into_family(self) -> Model
    where
        B: Into<Family>,
    {
        let Self { curve, bias, tuning, noise, loo_rmse, spikes, low_parts } = self;
        Model { curve: curve.map(B::into), bias, tuning, noise, loo_rmse, spikes, low_parts }
    }

    pub(crate) fn is_automatic(&self) -> bool {
        self.loo_rmse.is_some()
    }

    pub(crate) fn one_column(&self, setting: &'static str) -> Result<Span, Error> {
        match *self.spans() {
            [span] => Ok(span),
            _ => Err(Error::NotApplicable { setting, basis: "several x columns" }),
        }
    }
}

impl Model {
    pub(crate) fn automatic(fit: Automatic, data: &Data) -> Self {
        let parts = fit.components.into_iter().map(|one| Part {
            share: one.share,
            basis: one.basis.into(),
            posterior: one.posterior,
        });
        let curve = Curve::new(parts.collect(), data.spans().to_vec(), true);
        Self {
            curve,
            bias: Bias::Free,
            tuning: fit.tuning,
            noise: fit.noise,
            loo_rmse: Some(fit.loo_rmse),
            spikes: fit.spikes,
            low_parts: Vec::new(),
        }
    }

    /// For a polynomial of degree up to 100, the same curve in powers of x, if doubles can hold them.
    pub fn powers(&self) -> Option<Powers> {
        self.powers_about(0.0)
    }

    /// The same in powers of `x − origin`.
    pub(crate) fn powers_about(&self, origin: f64) -> Option<Powers> {
        let posterior = &self.curve.parts[0].posterior;
        let in_powers = match self.basis() {
            Family::Polynomial(basis) if basis.degree() <= MOST_POWERS => basis.in_powers(origin),
            Family::Monomial(_) if origin == 0.0 => {
                return Some(Powers { coefficients: posterior.mean().to_owned(), sd: posterior.sd() });
            }
            _ => return None,
        };
        let (size, mean) = (in_powers.len(), posterior.mean());
        let weight = |k: usize| Doubled { high: mean[k], low: self.low_parts.get(k).copied().unwrap_or(0.0) };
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

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, ShapeBuilder, s};
use ridge_basis_basis::{Basis, Doubled, Span};

use super::centred::Centred;
use super::estimate::Estimate;
use super::reading::Reading;
use super::sparse::Sparse;
use crate::error::Error;
use crate::kernel::backend;
use crate::kernel::matrix::{combine_rows, row_lengths};

/// The Gaussian posterior of the coefficients: the bias, which is zero if there is none, then a
/// weight for each function.
///
/// It is stored dense, low-rank or sparse. Every variance is a sum of squares, so none is negative.
#[derive(Debug, Clone)]
pub struct Posterior {
    mean: Array1<f64>,
    /// What refinement added to each mean beyond double precision, if it ran.
    low_parts: Vec<f64>,
    /// The unit of the storage's standard deviations; `None` if they are unbounded.
    unit: Option<f64>,
    storage: Storage,
}

/// How a [`Posterior`] holds its covariance.
#[derive(Debug, Clone)]
pub enum Storage {
    /// By a dense or low-rank root.
    Centred(Box<Centred>),
    /// By a sparse factor of its inverse.
    Sparse(Sparse),
}

impl Posterior {
    /// `unit` is that of the storage's standard deviations, or `None` if they are unbounded.
    ///
    /// # Errors
    /// A number is too large for a double.
    pub fn new(mean: Array1<f64>, unit: Option<f64>, storage: Storage) -> Result<Self, Error> {
        let gains = if let Storage::Centred(centred) = &storage { Some(&centred.gains) } else { None };
        let is_finite =
            mean.iter().chain(gains.into_iter().flatten()).chain(&unit).all(|value| value.is_finite());
        is_finite.then_some(Self { mean, low_parts: Vec::new(), unit, storage }).ok_or(Error::Overflow)
    }

    /// The unit of the storage's standard deviations; `None` if they are unbounded.
    pub fn unit(&self) -> Option<f64> {
        self.unit
    }

    /// The covariance, in that unit.
    pub fn storage(&self) -> &Storage {
        &self.storage
    }

    /// Whether it came from a banded system.
    pub fn is_sparse(&self) -> bool {
        matches!(self.storage, Storage::Sparse(_))
    }

    /// The mean of the coefficients, bias first.
    pub fn mean(&self) -> ArrayView1<'_, f64> {
        self.mean.view()
    }

    /// The same posterior about a mean that goes beyond double precision.
    #[must_use]
    pub fn with_mean(self, mean: &[Doubled]) -> Self {
        Self {
            mean: mean.iter().map(|value| value.high).collect(),
            low_parts: mean.iter().map(|value| value.low).collect(),
            ..self
        }
    }

    /// Multiplies every standard deviation by `factor`.
    pub fn widen(&mut self, factor: f64) {
        self.unit = self.unit.map(|unit| unit * factor);
    }

    /// What that adds to each of [`mean`](Self::mean); empty if nothing does.
    pub fn low_parts(&self) -> &[f64] {
        &self.low_parts
    }

    pub(super) fn in_user_units(&self, sd: f64) -> f64 {
        if sd == 0.0 { 0.0 } else { sd * self.unit.unwrap_or(f64::INFINITY) }
    }

    /// The standard deviation of each coefficient: the root of the diagonal of `A⁻¹`.
    pub fn sd(&self) -> Array1<f64> {
        let centred = match &self.storage {
            Storage::Sparse(sparse) => {
                return sparse.diagonal().mapv(|variance| self.in_user_units(variance.sqrt()));
            }
            Storage::Centred(centred) => centred,
        };
        let mut sd = Array1::zeros(self.mean.len());
        for ((&place, gain), variance) in
            centred.places.iter().zip(&centred.gains).zip(centred.spread.diagonal())
        {
            sd[place] = self.in_user_units(gain * variance.sqrt());
        }
        sd[0] = self.of(Array2::from_shape_fn((1, sd.len()), |(_, place)| f64::from(place == 0)))[0].sd;
        sd
    }

    /// The estimates of linear functionals of the coefficients, given one a row.
    pub fn of(&self, mut functionals: Array2<f64>) -> Vec<Estimate> {
        let (means, lengths) = match &self.storage {
            Storage::Sparse(sparse) => {
                (functionals.dot(&self.mean), row_lengths(sparse.whiten(functionals).view()))
            }
            Storage::Centred(centred) => {
                let bias = &functionals.column(0) * centred.bias_sd;
                let (means, rest) = centred.apply(self.mean.view(), &mut functionals);
                let mut lengths = centred.spread.lengths(rest);
                lengths.zip_mut_with(&bias, |length, &bias| *length = Estimate::in_quadrature(*length, bias));
                (means, lengths)
            }
        };
        means
            .iter()
            .zip(lengths)
            .map(|(&mean, length)| Estimate { mean, sd: self.in_user_units(length) })
            .collect()
    }

    /// The covariance of linear functionals of the coefficients, given one a row.
    pub fn covariance(&self, functionals: Array2<f64>) -> Array2<f64> {
        let whitened = self.whiten(functionals);
        backend::multiply(whitened.view(), whitened.t())
            .mapv(|entry| self.in_user_units(self.in_user_units(entry)))
    }

    /// A reading of the curve at each row of `x` (PRML 3.58, and 3.59 less the noise). `span` is the range
    /// of the data. With several columns, only the value can be read.
    pub fn at(&self, basis: &dyn Basis, x: ArrayView2<f64>, reading: Reading, span: Span) -> Vec<Estimate> {
        if let Storage::Sparse(sparse) = &self.storage {
            let mut estimates = sparse.at(self.mean.view(), x.column(0), reading.columns(basis, span));
            estimates.iter_mut().for_each(|estimate| estimate.sd = self.in_user_units(estimate.sd));
            return estimates;
        }
        let length = self.block_rows();
        let block = |(index, x): (usize, ArrayView2<f64>)| {
            if reading == Reading::VALUE {
                return self.of(design(basis, x));
            }
            let (rows, x): (Vec<_>, _) = ((index * length..).take(x.nrows()).collect(), x.column(0).to_vec());
            let mut functionals = Array2::zeros((x.len(), self.mean.len()).f());
            for (place, out) in functionals.columns_mut().into_iter().enumerate() {
                reading.column(basis, place, span, &rows, &x, out.into_slice().expect("stored by columns"));
            }
            self.of(functionals)
        };
        x.axis_chunks_iter(Axis(0), length).enumerate().flat_map(block).collect()
    }

    /// The curve at each row of `x`, given the coefficient at each place.
    pub(crate) fn curve_of(
        &self,
        basis: &dyn Basis,
        coefficient: impl Fn(usize) -> f64,
        x: ArrayView2<f64>,
    ) -> Vec<f64> {
        if let Storage::Sparse(sparse) = &self.storage {
            return sparse.curve_of(coefficient, x.column(0), Reading::VALUE.columns(basis, Span::ALL));
        }
        let coefficients = Array1::from_shape_fn(self.mean.len(), coefficient);
        x.axis_chunks_iter(Axis(0), self.block_rows())
            .flat_map(|x| combine_rows(design(basis, x).t(), coefficients.view()))
            .collect()
    }

    /// How many rows of the design fit the cache.
    fn block_rows(&self) -> usize {
        ((1 << 21) / self.mean.len()).clamp(64, 248)
    }

    /// Coefficients drawn from the posterior, given a source of standard normal numbers.
    pub fn draw(&self, normal: &mut dyn FnMut() -> f64) -> Array1<f64> {
        self.colour(normal).mapv(|deviation| self.in_user_units(deviation)) + &self.mean
    }

    /// Checks a posterior that was read from a file.
    ///
    /// # Errors
    /// [`Error::Damaged`] unless its parts fit each other and this basis.
    pub fn validate(&self, basis: &dyn Basis) -> Result<(), Error> {
        let size = self.mean.len();
        let sound = size == basis.count() + 1
            && self.unit.is_none_or(|unit| unit >= 0.0)
            && match &self.storage {
                Storage::Sparse(sparse) => basis.inputs() == 1 && sparse.is_sound(size),
                Storage::Centred(centred) => centred.is_sound(size),
            };
        sound.then_some(()).ok_or(Error::Damaged("posterior"))
    }
}

/// `[1 Φ]`, stored by columns.
pub(crate) fn design(basis: &dyn Basis, x: ArrayView2<f64>) -> Array2<f64> {
    let mut rows = Array2::ones((x.nrows(), basis.count() + 1).f());
    basis.design(x, rows.slice_mut(s![.., 1..]));
    rows
}

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, ShapeBuilder, concatenate, s};
use ridge_basis_basis::{Basis, Span};

use crate::axes::by_rows;
use crate::sparse::Sparse;
use crate::spread::{Spread, row_lengths};
use crate::{Error, Estimate, backend};

/// The Gaussian posterior of the coefficients: the bias, which is zero if there is none, then a
/// weight for each function.
///
/// It is stored dense, low-rank or sparse. Every variance is a sum of squares, so none is negative.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Posterior {
    mean: Array1<f64>,
    /// The unit of the storage's standard deviations; `None` if they are unbounded.
    unit: Option<f64>,
    storage: Storage,
}

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
enum Storage {
    Centred(Box<Centred>),
    Sparse(Sparse),
}

/// The curve as `level + (φ − centre)·w`, where the level is independent of the weights.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Centred {
    pub(crate) centre: Array1<f64>,
    /// Without a free bias the centre is zero, and the level is the bias itself.
    pub(crate) level: Option<f64>,
    pub(crate) bias_sd: f64,
    /// The coefficients that `spread` covers, and the factor from its weights to them.
    pub(crate) places: Vec<usize>,
    pub(crate) gains: Array1<f64>,
    pub(crate) spread: Spread,
}

impl Centred {
    /// The means of functionals, a row each, and what is left of them for `spread`.
    fn apply<'a>(
        &self,
        mean: ArrayView1<f64>,
        rows: &'a mut Array2<f64>,
    ) -> (Array1<f64>, ArrayView2<'a, f64>) {
        let constants = rows.column(0).to_vec();
        if !rows.t().is_standard_layout() {
            *rows = by_rows(std::mem::take(rows).reversed_axes()).reversed_axes();
        }
        let mut means: Vec<_> =
            constants.iter().map(|constant| constant * self.level.unwrap_or(mean[0])).collect();
        // Each column moves left to its index in `spread`, after what stood there has been used.
        let (height, mut kept) = (rows.nrows(), self.places.iter().zip(&self.gains).enumerate().peekable());
        let entries = rows.as_slice_memory_order_mut().expect("functionals are stored by columns");
        for (place, &centre) in self.centre.iter().enumerate() {
            let Some((index, (_, &gain))) = kept.next_if(|(_, (kept, _))| **kept == place) else { continue };
            let weight = if place > 0 { mean[place] } else { 0.0 };
            for ((entry, mean), constant) in
                entries[place * height..][..height].iter_mut().zip(&mut means).zip(&constants)
            {
                let centred = *entry - centre * constant;
                *mean += weight * centred;
                *entry = centred * gain;
            }
            entries.copy_within(place * height..(place + 1) * height, index * height);
        }
        (means.into(), rows.slice(s![.., ..self.places.len()]))
    }
}

impl Posterior {
    pub(crate) fn centred(mean: Array1<f64>, centred: Centred, unit: Option<f64>) -> Result<Self, Error> {
        let finite = mean.iter().chain(&centred.gains).chain(&unit).all(|value| value.is_finite());
        finite
            .then(|| Self { mean, unit, storage: Storage::Centred(Box::new(centred)) })
            .ok_or(Error::Overflow)
    }

    pub(crate) fn sparse(mean: Array1<f64>, sparse: Sparse, unit: f64) -> Result<Self, Error> {
        let finite = mean.iter().all(|value| value.is_finite()) && unit.is_finite();
        finite
            .then_some(Self { mean, unit: Some(unit), storage: Storage::Sparse(sparse) })
            .ok_or(Error::Overflow)
    }

    /// The mean of the coefficients, bias first.
    pub fn mean(&self) -> ArrayView1<'_, f64> {
        self.mean.view()
    }

    /// The same posterior about a more accurate mean.
    pub fn with_mean(self, mean: Array1<f64>) -> Self {
        Self { mean, ..self }
    }

    fn in_user_units(&self, sd: f64) -> f64 {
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
    pub fn covariance(&self, mut functionals: Array2<f64>) -> Array2<f64> {
        let whitened = match &self.storage {
            Storage::Sparse(sparse) => sparse.whiten(functionals),
            Storage::Centred(centred) => {
                let bias = &functionals.slice(s![.., ..1]) * centred.bias_sd;
                concatenate![
                    Axis(1),
                    bias,
                    centred.spread.whiten(centred.apply(self.mean.view(), &mut functionals).1)
                ]
            }
        };
        backend::multiply(whitened.view(), whitened.t())
            .mapv(|entry| self.in_user_units(self.in_user_units(entry)))
    }

    /// The curve, or a derivative of it, at each row of `x` (PRML 3.58, and 3.59 less the noise).
    /// `span` is the range of the data.
    pub fn at(&self, basis: &dyn Basis, x: ArrayView2<f64>, order: usize, span: Span) -> Vec<Estimate> {
        let constant = f64::from(order == 0);
        let column = |function: usize, x: &[f64], out: &mut [f64]| match order {
            0 => basis.column(function, x, out),
            _ => {
                out.iter_mut().zip(x).for_each(|(out, &x)| *out = basis.derivative(function, order, x, span))
            }
        };
        if let Storage::Sparse(sparse) = &self.storage {
            let mut estimates = sparse.at(self.mean.view(), x.column(0), constant, column);
            estimates.iter_mut().for_each(|estimate| estimate.sd = self.in_user_units(estimate.sd));
            return estimates;
        }
        let block = |x: ArrayView2<f64>| {
            let mut rows = Array2::from_elem((x.nrows(), self.mean.len()).f(), constant);
            let mut functions = rows.slice_mut(s![.., 1..]);
            if order == 0 {
                basis.design(x, functions);
            } else {
                let x = x.column(0).to_vec();
                for (function, out) in functions.columns_mut().into_iter().enumerate() {
                    column(function, &x, out.into_slice().expect("stored by columns"));
                }
            }
            self.of(rows)
        };
        x.axis_chunks_iter(Axis(0), ((1 << 21) / self.mean.len()).clamp(64, 248)).flat_map(block).collect()
    }

    /// Coefficients drawn from the posterior, given a source of standard normal numbers.
    pub fn draw(&self, normal: &mut dyn FnMut() -> f64) -> Array1<f64> {
        let deviation = match &self.storage {
            Storage::Sparse(sparse) => sparse.colour(normal),
            Storage::Centred(centred) => {
                let (mut deviation, weights) =
                    (Array1::zeros(self.mean.len()), centred.spread.colour(normal) * &centred.gains);
                centred.places.iter().zip(weights).for_each(|(&place, weight)| deviation[place] = weight);
                deviation[0] += centred.bias_sd * normal() - centred.centre.dot(&deviation);
                deviation
            }
        };
        deviation.mapv(|deviation| self.in_user_units(deviation)) + &self.mean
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
                Storage::Centred(centred) => {
                    centred.centre.len() == size
                        && centred.places.is_sorted_by(|a, b| a < b)
                        && centred.places.iter().all(|&place| place < size)
                        && centred.gains.len() == centred.places.len()
                        && centred.gains.iter().all(|&gain| gain >= 0.0)
                        && centred.spread.is_sound(centred.places.len())
                }
            };
        sound.then_some(()).ok_or(Error::Damaged("posterior"))
    }
}

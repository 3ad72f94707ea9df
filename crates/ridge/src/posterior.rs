use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, ShapeBuilder, Zip, concatenate, s};
use ridge_basis_basis::{Basis, Span};

use crate::sparse::Sparse;
use crate::survey::unit_near;
use crate::{Error, backend};

/// A value and its standard deviation.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Estimate {
    /// The posterior mean.
    pub mean: f64,
    /// The posterior standard deviation.
    pub sd: f64,
}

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

/// A covariance, by a square root.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub(crate) enum Spread {
    /// `root rootᵀ`.
    Dense { root: Array2<f64> },
    /// `sd` along the orthonormal `axes`, and `rest_sd` in every other direction.
    LowRank { axes: Array2<f64>, sd: Array1<f64>, rest_sd: f64 },
}

impl Spread {
    pub(crate) fn scaled(self, noise_sd: f64, prior_sd: f64) -> Self {
        match self {
            Self::Dense { root } => Self::Dense { root: root * noise_sd },
            Self::LowRank { axes, sd, .. } => Self::LowRank { axes, sd: sd * noise_sd, rest_sd: prior_sd },
        }
    }

    /// For each row, a row whose dot products with the others are the covariances.
    pub(crate) fn whiten(&self, rows: ArrayView2<f64>) -> Array2<f64> {
        match self {
            Self::Dense { root } => backend::multiply(rows, root.view()),
            Self::LowRank { axes, sd, rest_sd } => {
                let along = backend::multiply(rows, axes.view());
                if *rest_sd == 0.0 {
                    return along * sd;
                }
                let rest = (&rows - &backend::multiply(along.view(), axes.t())) * *rest_sd;
                concatenate![Axis(1), along * sd, rest]
            }
        }
    }

    /// The transpose of [`whiten`](Self::whiten), applied to successive `values`.
    pub(crate) fn colour(&self, values: &mut dyn FnMut() -> f64) -> Array1<f64> {
        let mut take = |count: usize| Array1::from_shape_simple_fn(count, &mut *values);
        match self {
            Self::Dense { root } => root.dot(&take(root.ncols())),
            Self::LowRank { axes, sd, rest_sd } => {
                let along = take(sd.len()) * sd;
                let rest = take(if *rest_sd == 0.0 { 0 } else { axes.nrows() }) * *rest_sd;
                if rest.is_empty() {
                    axes.dot(&along)
                } else {
                    axes.dot(&(along - axes.t().dot(&rest))) + rest
                }
            }
        }
    }

    pub(crate) fn diagonal(&self) -> Array1<f64> {
        match self {
            Self::Dense { root } => row_squares(root.view()),
            Self::LowRank { axes, sd, rest_sd } => {
                let (mut along, mut reached) = (Array1::zeros(axes.nrows()), Array1::zeros(axes.nrows()));
                for (axis, sd) in axes.columns().into_iter().zip(sd) {
                    Zip::from(&mut along).and(&mut reached).and(axis).for_each(|along, reached, share| {
                        *along += (share * sd).powi(2);
                        *reached += share * share;
                    });
                }
                along + reached.mapv(|reached: f64| (1.0 - reached).max(0.0) * rest_sd * rest_sd)
            }
        }
    }

    fn is_sound(&self, size: usize) -> bool {
        match self {
            Self::Dense { root } => root.dim() == (size, size),
            Self::LowRank { axes, sd, rest_sd } => axes.dim() == (size, sd.len()) && rest_sd.is_finite(),
        }
    }
}

pub(crate) fn row_squares(matrix: ArrayView2<f64>) -> Array1<f64> {
    if matrix.is_standard_layout() {
        return matrix.map_axis(Axis(1), |row| row.dot(&row));
    }
    let mut squares = Array1::zeros(matrix.nrows());
    for column in matrix.columns() {
        squares.zip_mut_with(&column, |square, entry| *square += entry * entry);
    }
    squares
}

/// The length of each row, where squares would overflow or underflow too.
pub(crate) fn row_lengths(matrix: ArrayView2<f64>) -> Array1<f64> {
    let mut lengths = row_squares(matrix).sqrt();
    for (length, row) in
        lengths.iter_mut().zip(matrix.rows()).filter(|(length, _)| !(1e-140..1e140).contains(*length))
    {
        let unit = unit_near(row.fold(0.0, |most, entry| entry.abs().max(most)));
        *length = row.fold(0.0, |sum, entry| sum + (entry / unit).powi(2)).sqrt() * unit;
    }
    lengths
}

impl Centred {
    /// The means of functionals, a row each, and their whitened rows less the bias's own share.
    fn apply(&self, mean: ArrayView1<f64>, mut rows: Array2<f64>) -> (Array1<f64>, Array2<f64>) {
        let constants = rows.column(0).to_owned();
        let mut means = &constants * self.level.unwrap_or(mean[0]);
        for (place, mut column) in rows.columns_mut().into_iter().enumerate() {
            column.scaled_add(-self.centre[place], &constants);
            if place > 0 {
                means.scaled_add(mean[place], &column);
            }
        }
        for (index, (&place, &gain)) in self.places.iter().zip(&self.gains).enumerate() {
            if index == place {
                rows.column_mut(index).mapv_inplace(|entry| entry * gain);
            } else {
                let (to, from) = rows.multi_slice_mut((s![.., index], s![.., place]));
                Zip::from(to).and(&from).for_each(|to, from| *to = from * gain);
            }
        }
        (means, self.spread.whiten(rows.slice(s![.., ..self.places.len()])))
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
    pub fn of(&self, functionals: Array2<f64>) -> Vec<Estimate> {
        let (means, lengths) = match &self.storage {
            Storage::Sparse(sparse) => {
                (functionals.dot(&self.mean), row_lengths(sparse.whiten(functionals).view()))
            }
            Storage::Centred(centred) => {
                let bias = &functionals.column(0) * centred.bias_sd;
                let (means, whitened) = centred.apply(self.mean.view(), functionals);
                let mut lengths = row_lengths(whitened.view());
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
        let whitened = match &self.storage {
            Storage::Sparse(sparse) => sparse.whiten(functionals),
            Storage::Centred(centred) => {
                let bias = &functionals.slice(s![.., ..1]) * centred.bias_sd;
                concatenate![Axis(1), bias, centred.apply(self.mean.view(), functionals).1]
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
            let mut estimates = sparse.at(self.mean.view(), x.column(0), constant, &column);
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
        x.axis_chunks_iter(Axis(0), ((1 << 21) / self.mean.len()).clamp(16, 248)).flat_map(block).collect()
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

impl Estimate {
    /// `√(a² + b²)`, with the slow careful function only where the squares need it.
    #[inline]
    #[doc(hidden)]
    pub fn in_quadrature(a: f64, b: f64) -> f64 {
        let square = a * a + b * b;
        if (1e-280..1e280).contains(&square) { square.sqrt() } else { a.hypot(b) }
    }
}

use ndarray::{Array1, Array2, ArrayView2, Axis, Zip, concatenate};

use super::axes::Axes;
use crate::kernel::backend;
use crate::kernel::matrix::{by_rows, row_lengths, row_squares};

/// A covariance, by a square root.
#[derive(Debug, Clone)]
#[expect(missing_docs, reason = "each variant names its fields")]
pub enum Spread {
    /// `root rootᵀ`.
    Dense { root: Array2<f64> },
    /// `sd` along the `axes`, and `rest_sd` in every other direction, if there is one.
    LowRank { axes: Axes, sd: Array1<f64>, rest_sd: f64 },
}

impl Spread {
    pub(crate) fn scaled(self, noise_sd: f64, prior_sd: f64) -> Self {
        match self {
            // A loaded model is stored by rows, and must round the same way.
            Self::Dense { root } => Self::Dense { root: by_rows(root * noise_sd) },
            Self::LowRank { axes, sd, .. } => {
                let rest_sd = if sd.len() < axes.dimension() { prior_sd } else { 0.0 };
                Self::LowRank { axes, sd: sd * noise_sd, rest_sd }
            }
        }
    }

    /// For each row, a row whose dot products with the others are the covariances.
    pub(crate) fn whiten(&self, rows: ArrayView2<f64>) -> Array2<f64> {
        match self {
            Self::Dense { root } => backend::multiply(rows, root.view()),
            Self::LowRank { axes, sd, rest_sd } => {
                let along = axes.along(rows);
                if *rest_sd == 0.0 {
                    return scale_columns(along, sd);
                }
                let mut rest = axes.back(along.view());
                rest.zip_mut_with(&rows, |rest, whole| *rest = (whole - *rest) * rest_sd);
                concatenate![Axis(1), scale_columns(along, sd), rest]
            }
        }
    }

    /// The length of each whitened row.
    pub(crate) fn lengths(&self, rows: ArrayView2<f64>) -> Array1<f64> {
        if let Self::LowRank { axes, sd, rest_sd } = self
            && *rest_sd != 0.0
        {
            // By Pythagoras the rest needs no second product, unless little of a row is left for it.
            let along = axes.along(rows);
            let (whole, reached, fitted) =
                (row_squares(rows), row_squares(along.view()), row_squares(scale_columns(along, sd).view()));
            let variances = (&whole - &reached) * (rest_sd * rest_sd) + fitted;
            let is_safe = |whole: &f64, variance: &f64| {
                (1e-200..1e200).contains(variance) && *variance > 1e-4 * whole * rest_sd * rest_sd
            };
            if Zip::from(&whole).and(&variances).all(is_safe) {
                return variances.sqrt();
            }
        }
        row_lengths(self.whiten(rows).view())
    }

    /// The transpose of [`whiten`](Self::whiten), applied to successive `values`.
    pub(crate) fn colour(&self, values: &mut dyn FnMut() -> f64) -> Array1<f64> {
        let mut take = |count: usize| Array1::from_shape_simple_fn(count, &mut *values);
        match self {
            Self::Dense { root } => root.dot(&take(root.ncols())),
            Self::LowRank { axes, sd, rest_sd } => {
                let along = take(sd.len()) * sd;
                if *rest_sd == 0.0 {
                    return axes.combine(&along);
                }
                let rest = take(axes.dimension()) * *rest_sd;
                axes.combine(&(along - axes.along(rest.view().insert_axis(Axis(0))).row(0))) + rest
            }
        }
    }

    pub(crate) fn diagonal(&self) -> Array1<f64> {
        match self {
            Self::Dense { root } => row_squares(root.view()),
            Self::LowRank { axes, sd, rest_sd } => {
                let axes = axes.columns();
                let rest =
                    row_squares(axes.view()).mapv(|reached| (1.0 - reached).max(0.0) * rest_sd * rest_sd);
                row_squares(scale_columns(axes, sd).view()) + rest
            }
        }
    }

    pub(crate) fn is_sound(&self, size: usize) -> bool {
        match self {
            Self::Dense { root } => root.dim() == (size, size),
            Self::LowRank { axes, sd, rest_sd } => axes.has_shape(size, sd.len()) && rest_sd.is_finite(),
        }
    }
}

/// A column at a time, as products are stored. Broadcasting would go across them.
fn scale_columns(mut matrix: Array2<f64>, factors: &Array1<f64>) -> Array2<f64> {
    matrix.columns_mut().into_iter().zip(factors).for_each(|(mut column, &factor)| column *= factor);
    matrix
}

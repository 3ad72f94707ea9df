use ndarray::{Array1, Array2, ArrayView2, Axis, Zip, concatenate};

use crate::axes::{Axes, by_rows};
use crate::survey::unit_near;
use crate::{backend, parallel};

/// A covariance, by a square root.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub(crate) enum Spread {
    /// `root rootᵀ`.
    Dense { root: Array2<f64> },
    /// `sd` along the `axes`, and `rest_sd` in every other direction.
    LowRank { axes: Axes, sd: Array1<f64>, rest_sd: f64 },
}

impl Spread {
    pub(crate) fn scaled(self, noise_sd: f64, prior_sd: f64) -> Self {
        match self {
            // A loaded model is stored by rows, and must round the same way.
            Self::Dense { root } => Self::Dense { root: by_rows(root * noise_sd) },
            Self::LowRank { axes, sd, .. } => Self::LowRank { axes, sd: sd * noise_sd, rest_sd: prior_sd },
        }
    }

    /// For each row, a row whose dot products with the others are the covariances.
    pub(crate) fn whiten(&self, rows: ArrayView2<f64>) -> Array2<f64> {
        match self {
            Self::Dense { root } => backend::multiply(rows, root.view()),
            Self::LowRank { axes, sd, rest_sd } => {
                let along = axes.along(rows);
                if *rest_sd == 0.0 {
                    return along * sd;
                }
                let mut rest = axes.back(along.view());
                rest.zip_mut_with(&rows, |rest, whole| *rest = (whole - *rest) * rest_sd);
                concatenate![Axis(1), along * sd, rest]
            }
        }
    }

    /// The length of each whitened row.
    pub(crate) fn lengths(&self, rows: ArrayView2<f64>) -> Array1<f64> {
        if let Self::LowRank { axes, sd, rest_sd } = self {
            // By Pythagoras the rest needs no second product, unless little of a row is left for it.
            let along = axes.along(rows);
            let (whole, reached, fitted) =
                (row_squares(rows), row_squares(along.view()), row_squares((along * sd).view()));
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
                let mut axes = axes.columns();
                let rest =
                    row_squares(axes.view()).mapv(|reached| (1.0 - reached).max(0.0) * rest_sd * rest_sd);
                axes.columns_mut().into_iter().zip(sd).for_each(|(mut axis, &sd)| axis *= sd);
                row_squares(axes.view()) + rest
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

pub(crate) fn row_squares(matrix: ArrayView2<f64>) -> Array1<f64> {
    if matrix.strides()[1] == 1 {
        return matrix.map_axis(Axis(1), |row| row.dot(&row));
    }
    let task = |columns: std::ops::Range<usize>| {
        let mut squares = Array1::zeros(matrix.nrows());
        columns.for_each(|column| {
            squares.zip_mut_with(&matrix.column(column), |square, entry| *square += entry * entry)
        });
        squares
    };
    parallel::reduce(0..matrix.ncols(), ((1 << 19) / matrix.nrows().max(1)).max(32), &task, &|a, b| a + b)
}

/// The length of each row, where squares would overflow or underflow too.
pub(crate) fn row_lengths(matrix: ArrayView2<f64>) -> Array1<f64> {
    let mut lengths = row_squares(matrix).sqrt();
    for (row, length) in
        lengths.iter_mut().enumerate().filter(|(_, length)| !(1e-140..1e140).contains(*length))
    {
        let row = matrix.row(row);
        let unit = unit_near(row.fold(0.0, |most, entry| entry.abs().max(most)));
        *length = row.fold(0.0, |sum, entry| sum + (entry / unit).powi(2)).sqrt() * unit;
    }
    lengths
}

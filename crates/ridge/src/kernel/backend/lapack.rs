use std::ops::Range;

use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView2, ShapeBuilder, s};
use ndarray_linalg::{CholeskyInto, Diag, EighInto, JobSvd, SVDDCInto, SolveTriangularInto, UPLO};

use super::svd::Svd;
use crate::error::Error;

/// The linear-algebra library in use.
pub const BACKEND: &str = "lapack";

/// LAPACK's own layout, which spares every call a transposition and its effect on `UPLO`.
fn by_columns(a: ArrayView2<f64>) -> Array2<f64> {
    Array2::from_shape_fn(a.dim().f(), |index| a[index])
}

/// `A B`, stored by columns.
pub(crate) fn multiply(a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
    let mut product = Array2::zeros((a.nrows(), b.ncols()).f());
    general_mat_mul(1.0, &a, &b, 0.0, &mut product);
    product
}

/// Adds `AᵀA` over some rows to the upper triangle of `gram`. The lower triangle is unspecified.
pub(crate) fn add_gram(gram: &mut Array2<f64>, a: ArrayView2<f64>, rows: Range<usize>) {
    let a = a.slice(s![rows, ..]);
    general_mat_mul(1.0, &a.t(), &a, 1.0, gram);
}

/// The upper triangle `R` with `RᵀR = A`, from the upper triangle of a positive definite `A`.
pub(crate) fn cholesky(a: ArrayView2<f64>) -> Option<Array2<f64>> {
    let factor = by_columns(a).cholesky_into(UPLO::Upper).ok()?;
    Some(factor.as_standard_layout().into_owned())
}

/// The inverse of an upper triangle with no zero on its diagonal.
pub(crate) fn invert_upper(a: ArrayView2<f64>) -> Array2<f64> {
    let identity = Array2::eye(a.nrows()).reversed_axes();
    let inverse = by_columns(a).solve_triangular_into(UPLO::Upper, Diag::NonUnit, identity);
    inverse.expect("the diagonal has no zero").as_standard_layout().into_owned()
}

/// Eigenvalues, smallest first, and eigenvectors, from the upper triangle of a symmetric matrix.
pub(crate) fn eigen(a: ArrayView2<f64>) -> Result<(Array1<f64>, Array2<f64>), Error> {
    by_columns(a).eigh_into(UPLO::Upper).map_err(|_| Error::NoConvergence)
}

pub(crate) fn svd(a: ArrayView2<f64>) -> Result<Svd, Error> {
    match by_columns(a).svddc_into(JobSvd::Some) {
        Ok((Some(u), values, Some(vt))) => Ok(Svd { u, values, v: vt.reversed_axes() }),
        _ => Err(Error::NoConvergence),
    }
}

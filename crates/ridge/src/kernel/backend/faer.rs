use std::ops::Range;

use faer::diag::DiagMut;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::linalg::matmul::triangular::BlockStructure::{Rectangular, TriangularUpper};
use faer::linalg::matmul::{matmul, triangular};
use faer::linalg::svd::{ComputeSvdVectors::Thin, SvdParams, svd_scratch};
use faer::linalg::triangular_inverse::invert_upper_triangular;
use faer::{Accum, Auto, MatMut, MatRef, Par};
use ndarray::{Array1, Array2, ArrayView2, CowArray, Ix2, ShapeBuilder, s};

use super::svd::Svd;
use crate::error::Error;

/// The linear-algebra library in use.
pub const BACKEND: &str = "faer";

fn contiguous(a: ArrayView2<f64>) -> CowArray<f64, Ix2> {
    if a.is_standard_layout() || a.t().is_standard_layout() {
        a.into()
    } else {
        a.as_standard_layout().into_owned().into()
    }
}

fn shared<'a>(a: &'a CowArray<f64, Ix2>) -> MatRef<'a, f64> {
    let (rows, columns) = a.dim();
    match a.as_slice() {
        Some(entries) => MatRef::from_row_major_slice(entries, rows, columns),
        None => MatRef::from_column_major_slice(a.t().to_slice().expect("made contiguous"), rows, columns),
    }
}

fn exclusive(a: &mut Array2<f64>) -> MatMut<'_, f64> {
    let (rows, columns) = a.dim();
    if a.is_standard_layout() {
        MatMut::from_row_major_slice_mut(a.as_slice_mut().expect("standard layout"), rows, columns)
    } else {
        MatMut::from_column_major_slice_mut(
            a.as_slice_memory_order_mut().expect("made contiguous"),
            rows,
            columns,
        )
    }
}

/// `A B`, stored by columns.
pub(crate) fn multiply(a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
    let mut product = Array2::zeros((a.nrows(), b.ncols()).f());
    matmul(
        exclusive(&mut product),
        Accum::Replace,
        shared(&contiguous(a)),
        shared(&contiguous(b)),
        1.0,
        Par::Seq,
    );
    product
}

/// Adds `AᵀA` over some rows to the upper triangle of `gram`. The lower triangle is unspecified.
pub(crate) fn add_gram(gram: &mut Array2<f64>, a: ArrayView2<f64>, rows: Range<usize>) {
    let a = contiguous(a);
    let (sum, a) = (exclusive(gram), shared(&a).subrows(rows.start, rows.len()));
    triangular::matmul(
        sum,
        TriangularUpper,
        Accum::Add,
        a.transpose(),
        Rectangular,
        a,
        Rectangular,
        1.0,
        Par::Seq,
    );
}

/// The upper triangle `R` with `RᵀR = A`, from the upper triangle of a positive definite `A`.
pub(crate) fn cholesky(a: ArrayView2<f64>) -> Option<Array2<f64>> {
    let mut factor = a.as_standard_layout().into_owned();
    let mut memory =
        MemBuffer::new(cholesky_in_place_scratch::<f64>(a.nrows(), Par::Seq, Default::default()));
    let lower = exclusive(&mut factor).transpose_mut();
    cholesky_in_place(lower, Default::default(), Par::Seq, MemStack::new(&mut memory), Default::default())
        .ok()?;
    (0..a.nrows()).for_each(|row| factor.slice_mut(s![row, ..row]).fill(0.0));
    Some(factor)
}

/// The inverse of an upper triangle with no zero on its diagonal.
pub(crate) fn invert_upper(a: ArrayView2<f64>) -> Array2<f64> {
    let mut inverse = Array2::zeros(a.dim());
    invert_upper_triangular(exclusive(&mut inverse), shared(&contiguous(a)), Par::Seq);
    inverse
}

/// Eigenvalues, smallest first, and eigenvectors, from the upper triangle of a symmetric matrix.
pub(crate) fn eigen(a: ArrayView2<f64>) -> Result<(Array1<f64>, Array2<f64>), Error> {
    let size = a.nrows();
    let (mut values, mut vectors) = (vec![0.0; size], Array2::zeros((size, size).f()));
    let mut memory = MemBuffer::new(self_adjoint_evd_scratch::<f64>(
        size,
        ComputeEigenvectors::Yes,
        Par::Seq,
        Default::default(),
    ));
    self_adjoint_evd(
        shared(&contiguous(a)).transpose(),
        DiagMut::from_slice_mut(&mut values),
        Some(exclusive(&mut vectors)),
        Par::Seq,
        MemStack::new(&mut memory),
        Default::default(),
    )
    .map_err(|_| Error::NoConvergence)?;
    Ok((values.into(), vectors))
}

/// Above 128 columns faer 0.24 divides and conquers. That is three times faster than QR iteration but
/// can be silently wrong, so its result is checked.
pub(crate) fn svd(a: ArrayView2<f64>) -> Result<Svd, Error> {
    let quick = (a.nrows().min(a.ncols()) > 128).then(|| decompose(a, 128).ok()).flatten();
    quick.filter(|svd| reproduces(svd, a)).map_or_else(|| decompose(a, usize::MAX), Ok)
}

/// Whether the factors are orthonormal and give back `a`, as far as an irregular vector can tell.
fn reproduces(Svd { u, values, v }: &Svd, a: ArrayView2<f64>) -> bool {
    let probe = Array1::from_shape_fn(values.len(), |index| ((index * index) as f64 + 1.0).sin());
    let tolerance = 8.0 * f64::EPSILON * (values.len() as f64).sqrt() * probe.dot(&probe).sqrt();
    let (left, right) = (u.dot(&probe), v.dot(&probe));
    let errors = [
        (a.dot(&right) - u.dot(&(values * &probe))) / values[0],
        u.t().dot(&left) - &probe,
        v.t().dot(&right) - &probe,
    ];
    errors.iter().all(|error| error.dot(error).sqrt() <= tolerance)
}

fn decompose(a: ArrayView2<f64>, recursion_threshold: usize) -> Result<Svd, Error> {
    // Its shortcut through QR drops small column remainders, which costs a tall design four digits.
    let safe = SvdParams { recursion_threshold, qr_ratio_threshold: f64::INFINITY, ..Auto::<f64>::auto() };
    let (rows, columns) = a.dim();
    let size = rows.min(columns);
    let (mut u, mut values, mut v) =
        (Array2::zeros((rows, size).f()), vec![0.0; size], Array2::zeros((columns, size).f()));
    let mut memory = MemBuffer::new(svd_scratch::<f64>(rows, columns, Thin, Thin, Par::Seq, safe.into()));
    faer::linalg::svd::svd(
        shared(&contiguous(a)),
        DiagMut::from_slice_mut(&mut values),
        Some(exclusive(&mut u)),
        Some(exclusive(&mut v)),
        Par::Seq,
        MemStack::new(&mut memory),
        safe.into(),
    )
    .map_err(|_| Error::NoConvergence)?;
    Ok(Svd { u, values: values.into(), v })
}

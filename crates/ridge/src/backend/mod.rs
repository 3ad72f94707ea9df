//! The linear-algebra seam: the only place that knows which library does the work.
//!
//! Callers pass finite matrices that are not empty, scaled so that their largest entries are near 1.

#[cfg_attr(feature = "lapack", path = "lapack.rs")]
#[cfg_attr(not(feature = "lapack"), path = "faer.rs")]
mod library;

pub use library::BACKEND;
pub(crate) use library::{add_gram, cholesky, eigen, invert_upper, multiply, svd};
use ndarray::{Array1, Array2};

/// A thin singular value decomposition `A = U diag(values) Vᵀ`, largest value first.
pub(crate) struct Svd {
    pub(crate) u: Array2<f64>,
    pub(crate) values: Array1<f64>,
    pub(crate) v: Array2<f64>,
}

#[cfg(test)]
mod tests;

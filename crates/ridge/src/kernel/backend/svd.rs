use ndarray::{Array1, Array2};

/// A thin singular value decomposition `A = U diag(values) Vᵀ`, largest value first.
pub(crate) struct Svd {
    pub(crate) u: Array2<f64>,
    pub(crate) values: Array1<f64>,
    pub(crate) v: Array2<f64>,
}

use ndarray::{ArcArray2, Array1, Array2, ArrayView2};

use crate::kernel::backend::multiply;
use crate::kernel::matrix::{by_rows, combine_rows};

/// Orthonormal directions among the weights: the columns of `V`.
///
/// With many more columns than rows, forming `V` would cost more than the rest of the fit. It is then
/// kept as a small mix of the data's own rows. Both are stored by rows, as a loaded model is.
#[derive(Debug, Clone)]
pub struct Axes {
    /// `Vᵀ`, or rows that span it.
    pub rows: ArcArray2<f64>,
    /// `V = rowsᵀ · mix`.
    pub mix: Option<Array2<f64>>,
}

impl Axes {
    /// From `Vᵀ`.
    pub(crate) fn new(rows: Array2<f64>) -> Self {
        Self { rows: by_rows(rows).into(), mix: None }
    }

    pub(crate) fn mixed(rows: ArcArray2<f64>, mix: Array2<f64>) -> Self {
        debug_assert!(rows.is_standard_layout());
        Self { rows, mix: Some(by_rows(mix)) }
    }

    /// Whether both are the axes of one decomposition, and not merely equal.
    pub(crate) fn is(&self, other: &Self) -> bool {
        !self.rows.is_empty() && self.rows.as_ptr() == other.rows.as_ptr()
    }

    /// How many weights there are.
    pub(crate) fn dimension(&self) -> usize {
        self.rows.ncols()
    }

    pub(crate) fn has_shape(&self, dimension: usize, count: usize) -> bool {
        let (height, width) = self.mix.as_ref().map_or((count, count), |mix| mix.dim());
        self.rows.dim() == (height, dimension) && width == count
    }

    /// `V` itself.
    pub(crate) fn columns(&self) -> Array2<f64> {
        self.mix.as_ref().map_or_else(|| self.rows.t().to_owned(), |mix| multiply(self.rows.t(), mix.view()))
    }

    /// `V c`.
    pub(crate) fn combine(&self, coordinates: &Array1<f64>) -> Array1<f64> {
        let shares = self.mix.as_ref().map_or_else(|| coordinates.clone(), |mix| mix.dot(coordinates));
        combine_rows(self.rows.view(), shares.view())
    }

    /// `B V`: the coordinates of each row.
    pub(crate) fn along(&self, rows: ArrayView2<f64>) -> Array2<f64> {
        let products = multiply(rows, self.rows.t());
        if let Some(mix) = &self.mix { multiply(products.view(), mix.view()) } else { products }
    }

    /// `C Vᵀ`: the rows that have these coordinates.
    pub(crate) fn back(&self, coordinates: ArrayView2<f64>) -> Array2<f64> {
        let shares = self.mix.as_ref().map(|mix| multiply(coordinates, mix.t()));
        multiply(shares.as_ref().map_or(coordinates.view(), |shares| shares.view()), self.rows.view())
    }
}

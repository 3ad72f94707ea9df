use ndarray::{ArcArray2, Array1, Array2, ArrayView1, ArrayView2};

use crate::backend::multiply;
use crate::parallel;

/// Orthonormal directions among the weights: the columns of `V`.
///
/// With many more columns than rows, forming `V` would cost more than the rest of the fit. It is then
/// kept as a small mix of the data's own rows. Both are stored by rows, as a loaded model is.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Axes {
    /// `Vᵀ`, or rows that span it.
    rows: ArcArray2<f64>,
    /// `V = rowsᵀ · mix`.
    mix: Option<Array2<f64>>,
}

pub(crate) fn by_rows(matrix: Array2<f64>) -> Array2<f64> {
    if matrix.is_standard_layout() { matrix } else { matrix.as_standard_layout().into_owned() }
}

/// The sum of the rows, each times its share.
pub(crate) fn combine_rows(rows: ArrayView2<f64>, shares: ArrayView1<f64>) -> Array1<f64> {
    let task = |run: std::ops::Range<usize>| {
        let mut sum = Array1::zeros(rows.ncols());
        run.for_each(|row| sum.scaled_add(shares[row], &rows.row(row)));
        sum
    };
    parallel::reduce(0..rows.nrows(), ((1 << 18) / rows.ncols().max(1)).max(32), &task, &|a, b| a + b)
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

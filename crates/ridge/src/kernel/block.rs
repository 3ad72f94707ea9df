use ndarray::{ArrayView2, ArrayViewMut2, ShapeBuilder, s};

/// Doubles in the widest vector, and in a cache line.
pub(crate) const LANES: usize = 8;

/// Some rows of a matrix, stored by columns, each aligned and padded with zeros to whole vectors.
#[derive(Debug, Default)]
pub(crate) struct Block {
    storage: Vec<f64>,
    start: usize,
    rows: usize,
    columns: usize,
}

impl Block {
    pub(crate) fn of(matrix: ArrayView2<f64>) -> Self {
        let mut block = Self::default();
        block.reshape(matrix.nrows(), matrix.ncols());
        block.view_mut().assign(&matrix);
        block
    }

    /// Reuses the storage for another shape. The padding is zeroed; the entries are unspecified.
    pub(crate) fn reshape(&mut self, rows: usize, columns: usize) {
        // Nothing writes to the padding but zeros.
        if std::mem::replace(&mut self.rows, rows) == rows
            && columns <= self.columns
            && !self.storage.is_empty()
        {
            self.columns = columns;
            return;
        }
        self.columns = columns;
        let needed = self.stride() * columns + LANES;
        if self.storage.len() < needed {
            self.storage = vec![0.0; needed.max(self.storage.len() * 3 / 2)];
            self.start = self.storage.as_ptr().align_offset(LANES * size_of::<f64>()).min(LANES);
        } else if self.stride() > rows {
            self.columns_mut().for_each(|column| column[rows..].fill(0.0));
        }
    }

    pub(crate) fn rows(&self) -> usize {
        self.rows
    }

    /// The length of a column with its padding.
    pub(crate) fn stride(&self) -> usize {
        self.rows.max(1).next_multiple_of(LANES)
    }

    pub(crate) fn entries(&self) -> &[f64] {
        &self.storage[self.start..][..self.stride() * self.columns]
    }

    pub(crate) fn entries_mut(&mut self) -> &mut [f64] {
        let length = self.stride() * self.columns;
        &mut self.storage[self.start..][..length]
    }

    /// The columns, padding included.
    pub(crate) fn columns(&self) -> std::slice::ChunksExact<'_, f64> {
        self.entries().chunks_exact(self.stride())
    }

    pub(crate) fn columns_mut(&mut self) -> std::slice::ChunksExactMut<'_, f64> {
        let stride = self.stride();
        self.entries_mut().chunks_exact_mut(stride)
    }

    /// The matrix with its padding rows, which keeps it contiguous.
    pub(crate) fn padded(&self) -> ArrayView2<'_, f64> {
        ArrayView2::from_shape((self.stride(), self.columns).f(), self.entries()).expect("sized by reshape")
    }

    pub(crate) fn view_mut(&mut self) -> ArrayViewMut2<'_, f64> {
        let (shape, rows) = ((self.stride(), self.columns).f(), self.rows);
        ArrayViewMut2::from_shape(shape, self.entries_mut())
            .expect("sized by reshape")
            .slice_move(s![..rows, ..])
    }
}

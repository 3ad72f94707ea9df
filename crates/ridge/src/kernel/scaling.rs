//! Units that bring numbers near 1 and cost no digit.

use ndarray::ArrayView2;
use ridge_basis_basis::Span;

/// What rounding leaves of a column that is exactly fitted, relative to its length.
pub(crate) const ROUNDING: f64 = 32.0 * f64::EPSILON;

/// A power of two near `size`, or 1 for zero. Dividing by it is exact, and its inverse is finite.
pub(crate) fn unit_near(size: f64) -> f64 {
    const EXPONENT: u64 = 0x7ff << 52;
    if size == 0.0 {
        1.0
    } else {
        f64::from_bits(size.to_bits() & EXPONENT).clamp(f64::MIN_POSITIVE, 2f64.powi(1022))
    }
}

/// [`unit_near`] the largest magnitude in each column.
pub(crate) fn column_units(matrix: ArrayView2<f64>) -> ndarray::Array1<f64> {
    let mut largest = ndarray::Array1::<f64>::zeros(matrix.ncols());
    for row in matrix.rows() {
        largest.zip_mut_with(&row, |largest, entry| *largest = largest.max(entry.abs()));
    }
    largest.mapv_into(unit_near)
}

/// A level and a unit that bring values to about −1…1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Frame {
    /// What is subtracted.
    pub level: f64,
    /// What the rest is divided by: a power of two.
    pub unit: f64,
}

impl Frame {
    /// The frame of values in this span.
    pub fn of(Span { low, high }: Span) -> Self {
        // Zero stays the level where it can, since rows of great weight may lie close to it.
        let level = 0f64.clamp(low, high);
        Self { level, unit: unit_near((high - level).max(level - low)) }
    }

    /// A value in this frame.
    #[inline]
    pub fn inward(self, value: f64) -> f64 {
        (value - self.level) / self.unit
    }
}

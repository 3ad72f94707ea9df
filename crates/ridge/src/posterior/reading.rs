//! What is asked of the curve at a point: a linear functional of its coefficients.

use ridge_basis_basis::{Basis, Span};

use super::sparse::Column;

/// The share of the value, the first and the second derivative, of the trend and of the cycles.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Shares {
    /// Of the constant, and of every function that is not cyclic.
    pub trend: [f64; 3],
    /// Of the cyclic functions.
    pub cycle: [f64; 3],
}

impl Shares {
    /// A derivative of the whole curve. Order 0 is its value.
    pub const fn derivative(order: usize) -> Self {
        let mut shares = [0.0; 3];
        shares[order] = 1.0;
        Self { trend: shares, cycle: shares }
    }

    /// The reading of one function, given its derivatives.
    pub(crate) fn apply(self, is_cyclic: bool, derivative: impl Fn(usize) -> f64) -> f64 {
        let shares = if is_cyclic { self.cycle } else { self.trend };
        (0..3).filter(|&order| shares[order] != 0.0).map(|order| shares[order] * derivative(order)).sum()
    }
}

/// The [`Shares`] at each of some points.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reading<'a> {
    /// The same everywhere.
    Even(Shares),
    /// Their own.
    ByRow(&'a [Shares]),
}

impl Reading<'_> {
    /// The curve itself.
    pub const VALUE: Self = Self::Even(Shares::derivative(0));

    pub(crate) fn at(self, row: usize) -> Shares {
        match self {
            Self::Even(shares) => shares,
            Self::ByRow(shares) => shares[row],
        }
    }

    /// The same from the row `first` on.
    pub(crate) fn from(self, first: usize) -> Self {
        if let Self::ByRow(shares) = self { Self::ByRow(&shares[first..]) } else { self }
    }

    /// Its [`column`](Self::column) for every place of a basis.
    pub(super) fn columns(self, basis: &dyn Basis, span: Span) -> impl Column {
        move |place: usize, rows: &[usize], x: &[f64], out: &mut [f64]| {
            self.column(basis, place, span, rows, x, out)
        }
    }

    /// Its column for the coefficient at `place`, at some of its `rows`, which lie at `x`.
    /// `span` is the range of the data.
    pub(crate) fn column(
        self,
        basis: &dyn Basis,
        place: usize,
        span: Span,
        rows: &[usize],
        x: &[f64],
        out: &mut [f64],
    ) {
        match place.checked_sub(1) {
            None => out.iter_mut().zip(rows).for_each(|(out, &row)| *out = self.at(row).trend[0]),
            Some(function) if self == Self::VALUE => basis.column(function, x, out),
            Some(function) => {
                let is_cyclic = basis.is_cyclic(function);
                basis.column(function, x, out);
                for ((out, &row), &x) in out.iter_mut().zip(rows).zip(x) {
                    let value = *out;
                    *out = self.at(row).apply(is_cyclic, |order| {
                        if order == 0 { value } else { basis.derivative(function, order, x, span) }
                    });
                }
            }
        }
    }
}

use ndarray::{ArrayView2, ArrayViewMut2, Axis};

use crate::basis::Basis;
use crate::error::{Error, sized};
use crate::span::Span;

/// The most x columns that a linear basis may have.
pub const MAX_COLUMNS: usize = 1_000_000;

/// The x columns themselves (PRML 3.1): for a design matrix of your own.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(tag = "kind", rename = "linear")
)]
pub struct Linear {
    columns: usize,
}

impl Linear {
    /// One function for each of `columns` x columns.
    ///
    /// # Errors
    /// There are none, or more than [`MAX_COLUMNS`].
    pub fn new(columns: usize) -> Result<Self, Error> {
        let basis = Self { columns };
        basis.validate().map(|()| basis)
    }
}

impl Basis for Linear {
    fn count(&self) -> usize {
        self.columns
    }

    fn value(&self, function: usize, x: &[f64]) -> f64 {
        x[function]
    }

    fn inputs(&self) -> usize {
        self.columns
    }

    fn design(&self, x: ArrayView2<f64>, mut out: ArrayViewMut2<f64>) {
        // ndarray copies entry by entry unless both arrays are contiguous as a whole.
        let along = Axis(usize::from(out.strides()[1] == 1));
        for (mut to, from) in out.lanes_mut(along).into_iter().zip(x.lanes(along)) {
            match (to.as_slice_mut(), from.as_slice()) {
                (Some(to), Some(from)) => to.copy_from_slice(from),
                _ => to.assign(&from),
            }
        }
    }

    fn derivative(&self, _: usize, order: usize, x: f64, _: Span) -> f64 {
        [x, 1.0, 0.0][order.min(2)]
    }

    fn integral(&self, _: usize, span: Span) -> f64 {
        span.length() * span.at(0.5)
    }

    fn validate(&self) -> Result<(), Error> {
        sized("the number of x columns", self.columns, 1, MAX_COLUMNS)
    }
}

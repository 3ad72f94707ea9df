use crate::error::{Error, sized};
use crate::span::Span;

/// Evenly spaced centres, both ends of the span included.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Centres {
    pub(crate) span: Span,
    pub(crate) count: usize,
}

impl Centres {
    pub(crate) fn get(self, index: usize) -> f64 {
        self.span.grid_point(index, self.count)
    }

    pub(crate) fn all(self) -> Vec<f64> {
        self.span.grid(self.count)
    }

    pub(crate) fn validate(self, most: usize) -> Result<(), Error> {
        sized("count", self.count, 1, most)?;
        self.span.validate()
    }
}

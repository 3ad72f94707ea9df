use crate::error::sized;
use crate::{Error, MAX_FUNCTIONS, Span};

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

    pub(crate) fn validate(self) -> Result<(), Error> {
        sized("count", self.count, 1, MAX_FUNCTIONS)?;
        self.span.validate()
    }
}

use super::axes::Dimension;
use crate::questions::curve::Part;

/// A part of the curve, or a derivative of it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Trace {
    pub(super) part: Part,
    pub(super) order: usize,
}

impl Trace {
    pub(super) const CURVE: Self = Self { part: Part::Whole, order: 0 };

    pub(super) fn name(self) -> String {
        let order = ["slope", "second derivative"][usize::from(self.order > 1)];
        match self {
            Self { part, order: 0 } => part.to_string(),
            Self { part: Part::Whole, .. } => order.into(),
            Self { part, .. } => format!("{order} of {part}"),
        }
    }

    /// What it measures, given what the curve does.
    pub(super) fn of(self, y: &Dimension) -> Dimension {
        if self == Self::CURVE {
            y.clone()
        } else {
            Dimension::numbers(format!("{} of {}", self.name(), y.name))
        }
    }
}

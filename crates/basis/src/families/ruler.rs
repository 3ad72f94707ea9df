use ndarray::ArrayView2;

use crate::error::{Error, positive, sized};

/// How distance is measured along one x column of several.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Ruler {
    /// The column, from 0.
    pub column: usize,
    /// The x whose place is zero.
    pub origin: f64,
    /// If present, x is read as `asinh((x − origin) / knee)`, which draws long tails in.
    pub knee: Option<f64>,
    /// The distance that counts as 1, on that scale.
    pub width: f64,
    /// Whether the column numbers the levels of a factor. Any two of those are 1 apart, before the width.
    pub is_factor: bool,
}

impl Ruler {
    /// A column as it is.
    pub fn plain(column: usize) -> Self {
        Self { column, origin: 0.0, knee: None, width: 1.0, is_factor: false }
    }

    /// Where `x` is, in widths.
    #[inline]
    pub fn place(self, x: f64) -> f64 {
        let offset = x - self.origin;
        self.knee.map_or(offset, |knee| (offset / knee).asinh()) / self.width
    }

    /// The place of each row of a table.
    pub fn places(self, x: ArrayView2<f64>) -> Vec<f64> {
        x.column(self.column).iter().map(|&x| self.place(x)).collect()
    }

    /// The x that has this place.
    pub fn undo(self, place: f64) -> f64 {
        let offset = place * self.width;
        self.origin + self.knee.map_or(offset, |knee| knee * offset.sinh())
    }

    /// The square of the distance between two places.
    #[inline(always)]
    pub fn square(self, one: f64, other: f64) -> f64 {
        let most = if self.is_factor { self.width.powi(-2) } else { f64::MAX };
        let square = (one - other) * (one - other);
        if square < most { square } else { most }
    }

    /// The same ruler with its width multiplied.
    #[must_use]
    pub fn widened(self, factor: f64) -> Self {
        Self { width: self.width * factor, ..self }
    }

    pub(crate) fn validate(self, inputs: usize) -> Result<(), Error> {
        sized("a term's column", self.column, 0, inputs.saturating_sub(1))?;
        positive("width", self.width)?;
        self.knee.map_or(Ok(()), |knee| positive("knee", knee))
    }
}

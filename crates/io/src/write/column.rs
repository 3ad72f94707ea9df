//! The columns of a table that is written.

use ndarray::ArrayView1;

use crate::{Column, Kind};

/// A column to write.
#[derive(Clone, Copy, Debug)]
pub struct OutColumn<'a> {
    /// Its header, which is always written as text.
    pub name: &'a str,
    /// How its values are shown.
    pub kind: Kind,
    /// NaN is written as an empty cell, and so are the rows below a column shorter than the others.
    pub values: ArrayView1<'a, f64>,
    /// For [`Kind::Level`], the text that each value stands for.
    pub levels: &'a [String],
}

impl<'a> OutColumn<'a> {
    /// A column of plain numbers.
    pub fn number(name: &'a str, values: impl Into<ArrayView1<'a, f64>>) -> Self {
        Self { name, kind: Kind::Number, values: values.into(), levels: &[] }
    }

    /// Values of a column that was read, under its name.
    pub fn of(column: &'a Column, values: impl Into<ArrayView1<'a, f64>>) -> Self {
        Self { name: &column.name, kind: column.kind, values: values.into(), levels: &column.levels }
    }

    /// Whether some value is not a whole number of days.
    pub(super) fn has_clock(&self) -> bool {
        self.kind == Kind::Date && self.values.iter().any(|days| days.fract().abs() > 0.0)
    }
}

pub(super) fn row_count(columns: &[OutColumn]) -> usize {
    columns.iter().map(|column| column.values.len()).max().unwrap_or(0)
}

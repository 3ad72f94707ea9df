//! Writing tables.

mod atomic;
mod chart;
mod csv;
mod xlsx;

use std::path::Path;

pub use atomic::{check_output, is_standard_output, write_atomically};
pub use chart::{Chart, Series, SeriesStyle};
pub(crate) use csv::unguarded;
pub use csv::write_csv;
use ndarray::ArrayView1;
pub use xlsx::{Setting, Workbook, check_sheet_size};

use crate::{Column, Error, Kind};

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
    fn has_clock(&self) -> bool {
        self.kind == Kind::Date && self.values.iter().any(|days| days.fract().abs() > 0.0)
    }
}

fn row_count(columns: &[OutColumn]) -> usize {
    columns.iter().map(|column| column.values.len()).max().unwrap_or(0)
}

/// The formats in which a table can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableFormat {
    /// See [`write_csv`].
    Csv,
    /// See [`Workbook`].
    Xlsx,
}

impl TableFormat {
    /// The format that a path's extension names, in any letter case. Standard output takes csv.
    ///
    /// # Errors
    /// The extension is neither `csv` nor `xlsx`.
    pub fn of(path: impl AsRef<Path>) -> Result<Self, Error> {
        match path.as_ref().extension() {
            Some(extension) if extension.eq_ignore_ascii_case("csv") => Ok(Self::Csv),
            Some(extension) if extension.eq_ignore_ascii_case("xlsx") => Ok(Self::Xlsx),
            _ if is_standard_output(path.as_ref()) => Ok(Self::Csv),
            _ => Err(Error::UnknownFormat(path.as_ref().to_owned())),
        }
    }
}

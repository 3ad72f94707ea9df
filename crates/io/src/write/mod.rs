//! Writing tables.

mod atomic;
mod chart;
mod column;
mod csv;
mod xlsx;

use std::path::Path;

pub use atomic::{check_output, is_standard_output, write_atomically};
pub use chart::{Chart, Series, SeriesStyle};
pub use column::OutColumn;
pub(crate) use csv::unguarded;
pub use csv::write_csv;
pub use xlsx::{Setting, Workbook, check_sheet_size};

use crate::Error;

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

//! What a table is written in, and how its places are named.

use std::ops::RangeInclusive;

use crate::row::{Row, excerpt, letters};
use crate::{Delimiter, Place, Quote, ReadOptions};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Medium {
    /// `None` for a sheet.
    pub(crate) delimiter: Option<Delimiter>,
    /// The table's rows are the file's columns.
    pub(crate) is_transposed: bool,
}

impl Medium {
    pub(crate) const SHEET: Self = Self { delimiter: None, is_transposed: false };

    pub(crate) fn text(delimiter: Delimiter) -> Self {
        Self { delimiter: Some(delimiter), is_transposed: false }
    }

    pub(crate) fn is_sheet(self) -> bool {
        self.delimiter.is_none()
    }

    /// The delimiter, if the table's rows are lines that were cut at it, and so may have been cut wrongly.
    pub(crate) fn cut_at(self) -> Option<Delimiter> {
        self.delimiter.filter(|_| !self.is_transposed)
    }

    /// The lines to read. Transposing has dealt with `options.rows` already.
    pub(crate) fn lines(self, options: &ReadOptions) -> RangeInclusive<usize> {
        options.rows.clone().filter(|_| !self.is_transposed).unwrap_or(1..=usize::MAX)
    }

    /// A cell of the table, at its place in the file.
    pub(crate) fn quote(self, row: &Row, column: usize) -> Quote {
        let text = row.get(column).map(|raw| excerpt(&raw.shown())).unwrap_or_default();
        let (line, column) = if self.is_transposed { (column + 1, row.line) } else { (row.line, column + 1) };
        Quote { text, place: Place { line, column, in_sheet: self.is_sheet() } }
    }

    /// What a row of the table is in the file.
    pub(crate) fn row_noun(self) -> &'static str {
        match (self.is_transposed, self.is_sheet()) {
            (true, _) => "column",
            (false, true) => "row",
            (false, false) => "line",
        }
    }

    /// What the user calls the table's row on `line`.
    pub(crate) fn row_label(self, line: usize) -> String {
        if self.is_sheet() && self.is_transposed { letters(line) } else { line.to_string() }
    }

    /// What the user calls the table's column, given from 0.
    pub(crate) fn column_label(self, column: usize) -> String {
        if self.is_sheet() && !self.is_transposed { letters(column + 1) } else { (column + 1).to_string() }
    }
}

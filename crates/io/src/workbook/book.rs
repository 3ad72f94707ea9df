//! What a workbook of any format gives: its sheets, cell by cell.

use std::io::BufReader;
use std::ops::ControlFlow;

use quick_xml::events::BytesStart;

use crate::Error;
use crate::find::Visitor;
use crate::input::Input;
use crate::row::{Raw, Row};

/// The largest sheet of any of the formats.
pub(super) const ROWS: usize = 1 << 20;

pub(super) const COLUMNS: usize = 1 << 14;

pub(super) type Bytes = BufReader<Box<dyn Input>>;

pub(super) struct SheetName {
    pub(super) name: String,
    pub(super) is_visible: bool,
}

/// A workbook of any format.
pub(super) trait Book {
    fn sheets(&mut self) -> Result<Vec<SheetName>, Error>;

    /// Passes the sheet's cells to `rows`, row by row, until it breaks.
    fn read_sheet(&mut self, name: &str, rows: &mut RowBuilder) -> Result<(), Error>;
}

/// Gathers cells into rows.
pub(super) struct RowBuilder<'a, 'v> {
    pub(super) row: Row<'static>,
    pub(super) visit: &'a mut Visitor<'v>,
    /// The visitor has seen enough.
    pub(super) is_done: bool,
}

impl RowBuilder<'_, '_> {
    /// `row` and `column` count from 0.
    pub(super) fn push(&mut self, row: usize, column: usize, cell: Raw<'static>) -> Result<(), Error> {
        // Cells out of order would pair one row's x with another's y.
        if row >= ROWS || column >= COLUMNS || (row + 1, column) < (self.row.line, self.row.width) {
            return Err(damaged("a cell is out of place"));
        }
        if row + 1 != self.row.line {
            self.end_row();
            self.row.line = row + 1;
        }
        self.row.cells.push((column, cell));
        self.row.width = column + 1;
        Ok(())
    }

    pub(super) fn end_row(&mut self) {
        if !self.is_done && !self.row.cells.is_empty() {
            self.is_done = (self.visit)(&self.row) == ControlFlow::Break(());
        }
        self.row.cells.clear();
    }
}

/// The value of an XML tag's attribute.
pub(super) fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let value = tag.try_get_attribute(name).ok()??.value;
    Some(quick_xml::escape::unescape(&value).ok()?.into_owned())
}

pub(super) fn damaged(cause: impl ToString) -> Error {
    Error::Damaged(crate::row::excerpt(&cause.to_string()))
}

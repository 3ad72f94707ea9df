//! Workbooks of results, with native charts.

use std::path::Path;

use ndarray::{Array1, aview1};
use rust_xlsxwriter::{self as xlsx, Format, XlsxError};

use super::atomic::write_atomically;
use super::column::{OutColumn, row_count};
use crate::cell::date::EPOCH_SERIAL;
use crate::{Error, Kind};

/// Checks, before any work is done, that a table of this size fits on a sheet below its header.
///
/// # Errors
/// There are more than 1,048,575 rows or 16,384 columns.
pub fn check_sheet_size(rows: usize, columns: usize) -> Result<(), Error> {
    let sizes = [("rows", rows, (1 << 20) - 1), ("columns", columns, 1 << 14)];
    let excess = sizes.into_iter().find(|(_, size, limit)| size > limit);
    excess.map_or(Ok(()), |(what, size, limit)| Err(Error::SheetFull { what, size, limit }))
}

/// A value on a sheet of settings.
#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    /// Written as text, whatever it looks like.
    Text(String),
    /// NaN is written as an empty cell.
    Number(f64),
}

/// An xlsx workbook in the making. Sheets appear in the order in which they are added.
#[derive(Default)]
pub struct Workbook {
    pub(super) book: xlsx::Workbook,
    tables: Vec<Written>,
}

/// What a chart needs to know of a table.
pub(super) struct Written {
    pub(super) sheet: String,
    pub(super) rows: usize,
    pub(super) columns: Vec<WrittenColumn>,
}

pub(super) struct WrittenColumn {
    pub(super) name: String,
    pub(super) kind: Kind,
    /// The values of dates and times. A chart takes plain numbers from the sheet, so those are not kept.
    pub(super) days: Array1<f64>,
}

impl From<&OutColumn<'_>> for WrittenColumn {
    fn from(&OutColumn { name, kind, values, .. }: &OutColumn) -> Self {
        let days =
            if matches!(kind, Kind::Number | Kind::Level) { Array1::zeros(0) } else { values.to_owned() };
        Self { name: name.to_owned(), kind, days }
    }
}

impl Workbook {
    /// A workbook with no sheets.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a sheet with a header row and the columns below it.
    ///
    /// # Errors
    /// The table fails [`check_sheet_size`], or Excel does not allow the name.
    pub fn add_table(&mut self, name: &str, columns: &[OutColumn]) -> Result<(), Error> {
        let rows = row_count(columns);
        check_sheet_size(rows, columns.len())?;
        let format =
            |column: &OutColumn| Format::new().set_num_format(number_format(column.kind, column.has_clock()));
        let formats: Vec<_> = columns.iter().map(format).collect();
        let placed = || (0..).zip(columns);
        // Rows go to a temporary file as they are written, which pays only for a large table.
        let is_large = rows * columns.len() > 100_000;
        let sheet = if is_large {
            self.book.add_worksheet_with_constant_memory()?
        } else {
            self.book.add_worksheet()
        };
        sheet.set_name(name)?.set_freeze_panes(1, 0)?;
        for (index, column) in placed() {
            sheet.write_string_with_format(0, index, column.name, &Format::new().set_bold())?;
            let widest = column
                .levels
                .iter()
                .map(String::as_str)
                .chain([column.name])
                .map(|text| text.chars().count())
                .max();
            sheet.set_column_width(index, widest.unwrap_or(0).clamp(18, 40) as f64 + 2.0)?;
        }
        for row in 0..rows {
            for ((index, column), format) in placed().zip(&formats) {
                let Some(&value) = column.values.get(row).filter(|value| !value.is_nan()) else { continue };
                let row = row as u32 + 1;
                if let Some(name) = column.levels.get(value as usize) {
                    sheet.write_string(row, index, name)?;
                    continue;
                }
                match serial(column.kind, value) {
                    Some(number) if column.kind == Kind::Number => sheet.write_number(row, index, number)?,
                    Some(number) => sheet.write_number_with_format(row, index, number, format)?,
                    None => sheet.write_string(row, index, column.kind.format(value))?,
                };
            }
        }
        self.tables.push(Written {
            sheet: name.to_owned(),
            rows,
            columns: columns.iter().map(WrittenColumn::from).collect(),
        });
        Ok(())
    }

    /// Adds a sheet like [`add_table`](Self::add_table), with one more column that names each row.
    ///
    /// # Errors
    /// As `add_table`, or a name is longer than a cell holds.
    pub fn add_named_rows(
        &mut self,
        name: &str,
        columns: &[OutColumn],
        heading: &str,
        names: &[String],
    ) -> Result<(), Error> {
        let codes: Vec<_> = (0..names.len()).map(|row| row as f64).collect();
        let last = OutColumn { name: heading, kind: Kind::Level, values: aview1(&codes), levels: names };
        let others = columns.iter().map(|&OutColumn { name, kind, values, levels }| OutColumn {
            name,
            kind,
            values: values.reborrow(),
            levels,
        });
        self.add_table(name, &others.chain([last]).collect::<Vec<_>>())
    }

    /// Adds a sheet with a name and a value in each row.
    ///
    /// # Errors
    /// Excel does not allow the sheet's name, or a text is longer than a cell holds.
    pub fn add_settings(&mut self, name: &str, settings: &[(&str, Setting)]) -> Result<(), Error> {
        let sheet = self.book.add_worksheet().set_name(name)?;
        let left = Format::new().set_align(xlsx::FormatAlign::Left);
        for (row, (name, setting)) in (0..).zip(settings) {
            sheet.write_string(row, 0, *name)?;
            match *setting {
                Setting::Text(ref text) => sheet.write_string(row, 1, text)?,
                Setting::Number(number) if number.is_nan() => continue,
                Setting::Number(number) if number.is_infinite() => {
                    sheet.write_string(row, 1, number.to_string())?
                }
                Setting::Number(number) => sheet.write_number_with_format(row, 1, number, &left)?,
            };
        }
        sheet.set_column_range_width(0, 1, 28)?;
        Ok(())
    }

    /// Writes the workbook with [`write_atomically`].
    ///
    /// # Errors
    /// Two sheets have one name, or the file cannot be written.
    pub fn save(mut self, path: &Path) -> Result<(), Error> {
        let bytes = self.book.save_to_buffer()?;
        write_atomically(path, |out| out.write_all(&bytes))
    }

    pub(super) fn table(&self, sheet: &str, column: usize) -> Result<&Written, Error> {
        let table = self.tables.iter().find(|table| table.sheet == sheet && column < table.columns.len());
        table.ok_or_else(|| {
            Error::Workbook(format!("there is no table \"{sheet}\" with a column at index {column}"))
        })
    }
}

impl From<XlsxError> for Error {
    fn from(error: XlsxError) -> Self {
        Self::Workbook(error.to_string())
    }
}

pub(super) fn number_format(kind: Kind, with_clock: bool) -> &'static str {
    match kind {
        Kind::Number | Kind::Level => "General",
        Kind::Date if with_clock => "yyyy-mm-dd hh:mm:ss",
        Kind::Date => "yyyy-mm-dd",
        Kind::Time | Kind::Duration => "[hh]:mm:ss",
    }
}

/// The number that a sheet stores, if it can show this value: it has no infinity, no negative time and
/// no sound date before March 1900.
pub(super) fn serial(kind: Kind, value: f64) -> Option<f64> {
    match kind {
        Kind::Number | Kind::Level => value.is_finite().then_some(value),
        Kind::Date => Some(value + EPOCH_SERIAL as f64).filter(|serial| (61.0..2_958_466.0).contains(serial)),
        Kind::Time | Kind::Duration => (0.0..2_958_466.0).contains(&value).then_some(value),
    }
}

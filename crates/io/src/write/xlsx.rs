//! Workbooks of results, with native charts.

use std::path::Path;

use rust_xlsxwriter::{
    self as xlsx, ChartFormat, ChartLine, ChartMarker, ChartMarkerType, Format, XlsxError,
};

use super::{OutColumn, row_count, write_atomically};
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

/// A scatter chart of columns that are already in the workbook.
#[derive(Clone, Copy, Debug)]
pub struct Chart<'a> {
    /// The title of the horizontal axis.
    pub x_title: &'a str,
    /// The title of the vertical axis.
    pub y_title: &'a str,
    /// Drawn in this order.
    pub series: &'a [Series<'a>],
}

/// One column against another, named in the legend by the header of `y`.
#[derive(Clone, Copy, Debug)]
pub struct Series<'a> {
    /// The name given to [`Workbook::add_table`].
    pub sheet: &'a str,
    /// An index into that table's columns.
    pub x: usize,
    /// An index into that table's columns.
    pub y: usize,
    /// How it is drawn.
    pub style: SeriesStyle,
}

/// How a [`Series`] is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SeriesStyle {
    /// Points, for data.
    Markers,
    /// A solid line, for a curve.
    Line,
    /// A thin dashed line, for the edge of a band.
    Dashed,
}

/// An xlsx workbook in the making. Sheets appear in the order in which they are added.
#[derive(Default)]
pub struct Workbook {
    book: xlsx::Workbook,
    tables: Vec<Written>,
}

/// What a chart needs to know of a table.
struct Written {
    sheet: String,
    rows: usize,
    number_formats: Vec<&'static str>,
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
        self.add_sheet(name, columns, None)
    }

    fn add_sheet(
        &mut self,
        name: &str,
        columns: &[OutColumn],
        names: Option<(&str, &[String])>,
    ) -> Result<(), Error> {
        let rows = row_count(columns);
        check_sheet_size(rows, columns.len())?;
        let number_formats: Vec<_> = columns.iter().map(number_format).collect();
        let formats: Vec<_> = number_formats.iter().map(|&code| Format::new().set_num_format(code)).collect();
        // Rows go to a temporary file as they are written, which pays only for a large table.
        let is_large = rows * columns.len() > 100_000;
        let sheet = if is_large {
            self.book.add_worksheet_with_constant_memory()?
        } else {
            self.book.add_worksheet()
        };
        sheet.set_name(name)?.set_freeze_panes(1, 0)?;
        for (index, column) in (0..).zip(columns) {
            sheet.write_string_with_format(0, index, column.name, &Format::new().set_bold())?;
            sheet.set_column_width(index, column.name.chars().count().clamp(18, 40) as f64 + 2.0)?;
        }
        let last = columns.len() as u16;
        if let Some((heading, _)) = names {
            sheet
                .write_string_with_format(0, last, heading, &Format::new().set_bold())?
                .set_column_width(last, 40)?;
        }
        for row in 0..rows {
            if let Some(name) = names.and_then(|(_, names)| names.get(row)) {
                sheet.write_string(row as u32 + 1, last, name)?;
            }
            for ((index, column), format) in (0..).zip(columns).zip(&formats) {
                let Some(&value) = column.values.get(row).filter(|value| !value.is_nan()) else { continue };
                let row = row as u32 + 1;
                match serial(column.kind, value) {
                    Some(number) if column.kind == Kind::Number => sheet.write_number(row, index, number)?,
                    Some(number) => sheet.write_number_with_format(row, index, number, format)?,
                    None => sheet.write_string(row, index, column.kind.format(value))?,
                };
            }
        }
        self.tables.push(Written { sheet: name.to_owned(), rows, number_formats });
        Ok(())
    }

    /// Adds a sheet like [`add_table`](Self::add_table), with a last column that names each row.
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
        self.add_sheet(name, columns, Some((heading, names)))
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

    /// Puts a chart beside the table on `sheet`.
    ///
    /// # Errors
    /// The chart has no series, or names a sheet or a column that was not added.
    pub fn add_chart(&mut self, sheet: &str, chart: &Chart) -> Result<(), Error> {
        let mut drawn = xlsx::Chart::new(xlsx::ChartType::ScatterStraightWithMarkers);
        for series in chart.series {
            let table = self.table(series.sheet, series.x.max(series.y))?;
            let cells =
                |column: usize| (series.sheet, 1, column as u16, table.rows.max(1) as u32, column as u16);
            drawn.x_axis().set_num_format(table.number_formats[series.x]);
            let added = drawn.add_series().set_name((series.sheet, 0, series.y as u16));
            style(added.set_categories(cells(series.x)).set_values(cells(series.y)), series.style);
        }
        label(drawn.x_axis(), chart.x_title);
        label(drawn.y_axis(), chart.y_title);
        drawn.title().set_hidden();
        drawn.legend().set_position(xlsx::ChartLegendPosition::Bottom);
        drawn.set_width(720).set_height(440);
        let beside = self.table(sheet, 0)?.number_formats.len() as u16 + 1;
        self.book.worksheet_from_name(sheet)?.insert_chart(1, beside, &drawn)?;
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

    fn table(&self, sheet: &str, column: usize) -> Result<&Written, Error> {
        let table =
            self.tables.iter().find(|table| table.sheet == sheet && column < table.number_formats.len());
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

fn label(axis: &mut xlsx::ChartAxis, title: &str) {
    // `Sheet1!A1` would be taken as a reference, and cannot be escaped; a full-width mark keeps it text.
    axis.set_name(&title.replace('!', "！"));
    axis.set_major_gridlines(false).set_label_position(xlsx::ChartAxisLabelPosition::Low);
}

fn style(series: &mut xlsx::ChartSeries, style: SeriesStyle) {
    let (mut line, mut marker) = (ChartLine::new(), ChartMarker::new());
    match style {
        SeriesStyle::Markers => {
            line.set_hidden(true);
            let mut fill = xlsx::ChartSolidFill::new();
            let mut format = ChartFormat::new();
            format.set_no_border().set_solid_fill(fill.set_color("#404040"));
            marker.set_type(ChartMarkerType::Circle).set_size(4).set_format(&mut format);
        }
        SeriesStyle::Line => {
            line.set_color("#0072B2").set_width(2.0);
            marker.set_none();
        }
        SeriesStyle::Dashed => {
            line.set_color("#56B4E9").set_width(1.0).set_dash_type(xlsx::ChartLineDashType::Dash);
            marker.set_none();
        }
    }
    series.set_format(ChartFormat::new().set_line(&line)).set_marker(&marker);
}

fn number_format(column: &OutColumn) -> &'static str {
    match column.kind {
        Kind::Number => "General",
        Kind::Date if column.has_clock() => "yyyy-mm-dd hh:mm:ss",
        Kind::Date => "yyyy-mm-dd",
        Kind::Time | Kind::Duration => "[hh]:mm:ss",
    }
}

/// The number that a sheet stores, if it can show this value: it has no infinity, no negative time and
/// no sound date before March 1900.
fn serial(kind: Kind, value: f64) -> Option<f64> {
    match kind {
        Kind::Number => value.is_finite().then_some(value),
        Kind::Date => Some(value + EPOCH_SERIAL as f64).filter(|serial| (61.0..2_958_466.0).contains(serial)),
        Kind::Time | Kind::Duration => (0.0..2_958_466.0).contains(&value).then_some(value),
    }
}

//! OpenDocument spreadsheets, streamed.
//!
//! Calamine holds each of their sheets as a full rectangle, so one far-away cell would cost gigabytes.

use std::collections::HashSet;
use std::io::{BufReader, Read};

use jiff::{Span, SpanRelativeTo};
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::book::{Book, Bytes, COLUMNS, RowBuilder, SheetName, attribute, damaged};
use crate::cell::date;
use crate::row::Raw;
use crate::{Error, Kind, limits};

pub(super) const CONTENT: &str = "content.xml";

pub(super) struct Ods(pub(super) ZipArchive<Bytes>);

impl Ods {
    /// Shows each XML event, outside drawings and notes, to `visit` for as long as it returns true.
    fn events(&mut self, mut visit: impl FnMut(Event) -> Result<bool, Error>) -> Result<(), Error> {
        let content = self.0.by_name(CONTENT).map_err(damaged)?.take(limits::SHEET_BYTES);
        let (mut xml, mut buffer) = (quick_xml::Reader::from_reader(BufReader::new(content)), Vec::new());
        xml.config_mut().expand_empty_elements = true;
        let (mut depth, mut aside) = (0_usize, Vec::new());
        loop {
            buffer.clear();
            let event = xml.read_event_into(&mut buffer).map_err(damaged)?;
            match &event {
                Event::Start(tag) if is_aside(tag.name().as_ref()) => {
                    xml.read_to_end_into(tag.name(), &mut aside).map_err(damaged)?;
                    continue;
                }
                Event::Start(_) => depth += 1,
                Event::End(_) if depth <= 1 => return Ok(()),
                Event::End(_) => depth -= 1,
                Event::Eof => return Err(damaged("its content is cut off")),
                _ => {}
            }
            if !visit(event)? {
                return Ok(());
            }
        }
    }
}

/// Elements whose paragraphs and tables are not the sheet's own, though they may be anchored to a cell.
fn is_aside(element: &str) -> bool {
    const ASIDES: [&str; 5] =
        ["draw:", "dr3d:", "office:annotation", "table:dde-links", "table:tracked-changes"];
    ASIDES.iter().any(|start| element.starts_with(start))
}

impl Book for Ods {
    fn sheets(&mut self) -> Result<Vec<SheetName>, Error> {
        let (mut sheets, mut style, mut hidden_styles) = (Vec::new(), None, HashSet::new());
        self.events(|event| {
            let Event::Start(tag) = event else { return Ok(true) };
            match tag.name().as_ref() {
                "style:style" => style = attribute(&tag, "style:name"),
                "style:table-properties" if attribute(&tag, "table:display").as_deref() == Some("false") => {
                    hidden_styles.extend(style.take());
                }
                "table:table" => sheets.push(SheetName {
                    name: attribute(&tag, "table:name").unwrap_or_default(),
                    is_visible: attribute(&tag, "table:style-name")
                        .is_none_or(|style| !hidden_styles.contains(&style)),
                }),
                _ => {}
            }
            Ok(true)
        })?;
        Ok(sheets)
    }

    fn read_sheet(&mut self, name: &str, rows: &mut RowBuilder) -> Result<(), Error> {
        let mut sheet: Option<SheetReader> = None;
        self.events(|event| match (&mut sheet, event) {
            (Some(_), Event::End(tag)) if tag.name().as_ref() == "table:table" => Ok(false),
            (Some(sheet), event) => sheet.take(event, rows).map(|()| !rows.is_done),
            (None, Event::Start(tag)) if tag.name().as_ref() == "table:table" => {
                sheet =
                    (attribute(&tag, "table:name").unwrap_or_default() == name).then(SheetReader::default);
                Ok(true)
            }
            (None, _) => Ok(true),
        })
    }
}

#[derive(Default)]
struct SheetReader {
    row: usize,
    row_repeats: usize,
    cells: Vec<(usize, Raw<'static>)>,
    column: usize,
    column_repeats: usize,
    /// The open cell's typed value, and its text.
    value: Option<Raw<'static>>,
    text: String,
}

impl SheetReader {
    fn take(&mut self, event: Event, rows: &mut RowBuilder) -> Result<(), Error> {
        let repeats = |tag, name| attribute(tag, name).and_then(|count| count.parse().ok()).unwrap_or(1);
        match &event {
            Event::Start(tag) => match tag.name().as_ref() {
                "table:table-row" => {
                    (self.row_repeats, self.column) = (repeats(tag, "table:number-rows-repeated"), 0)
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    self.column_repeats = repeats(tag, "table:number-columns-repeated");
                    self.value = typed_value(tag);
                    self.text.clear();
                }
                "text:p" | "text:h" => {
                    // Even an empty paragraph is a formula's result.
                    self.value.take_if(|value| *value == Raw::Uncalculated);
                    self.text.push(' ');
                }
                "text:s" | "text:tab" | "text:line-break" => self.text.push(' '),
                _ => {}
            },
            Event::End(tag) => match tag.name().as_ref() {
                "table:table-row" => self.end_row(rows)?,
                "table:table-cell" | "table:covered-table-cell" => self.end_cell(),
                _ => {}
            },
            Event::Text(text) => self.text.push_str(text),
            Event::GeneralRef(name) => {
                self.text.push_str(&quick_xml::escape::unescape(&format!("&{};", &**name)).map_err(damaged)?);
            }
            _ => {}
        }
        limits::check("bytes in a cell", self.text.len() as u64, limits::LINE_BYTES)
    }

    fn end_cell(&mut self) {
        let end = self.column.saturating_add(self.column_repeats);
        // A repeated cell is copied, so its text is kept short.
        let text = if self.column_repeats > 1 { crate::row::excerpt(&self.text) } else { self.text.clone() };
        if let Some(raw) = self.value.take().or_else(|| Raw::text(text.into())) {
            self.cells.extend((self.column..end.min(COLUMNS)).map(|column| (column, raw.clone())));
        }
        self.column = end;
    }

    fn end_row(&mut self, rows: &mut RowBuilder) -> Result<(), Error> {
        const MOST_REPEATED_CELLS: u64 = 1 << 24;
        let cells = self.cells.len().saturating_mul(self.row_repeats);
        limits::check("repeated cells", cells as u64, MOST_REPEATED_CELLS)?;
        for index in 0..cells {
            let (column, raw) = &self.cells[index % self.cells.len()];
            rows.push(self.row.saturating_add(index / self.cells.len()), *column, raw.clone())?;
        }
        self.row = self.row.saturating_add(self.row_repeats);
        self.cells.clear();
        Ok(())
    }
}

/// `None` if the cell's text is its value.
fn typed_value(cell: &BytesStart) -> Option<Raw<'static>> {
    if attribute(cell, "calcext:value-type").as_deref() == Some("error") {
        return Raw::text("#N/A".into());
    }
    match attribute(cell, "office:value-type").as_deref() {
        Some("float" | "percentage" | "currency") => {
            Some(Raw::Value(Kind::Number, attribute(cell, "office:value")?.parse().ok()?))
        }
        Some("date") => Raw::text(attribute(cell, "office:date-value")?.into()),
        Some("time") => {
            // The cell's text is no fallback, since a clock's format drops whole days.
            let time = attribute(cell, "office:time-value")?;
            days_in(&time).map(|days| Raw::Value(Kind::Time, days)).or_else(|| Raw::text(time.into()))
        }
        Some(_) => None,
        None => attribute(cell, "table:formula").map(|_| Raw::Uncalculated),
    }
}

/// The length of an ISO 8601 duration, such as `P1DT12H`.
fn days_in(duration: &str) -> Option<f64> {
    let duration = duration.parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
    Some(date::in_days(0, duration.as_nanos().try_into().ok()?))
}

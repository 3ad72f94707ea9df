//! Excel's formats, through calamine.

use std::io::{BufReader, Read, Seek};

use calamine::{Data, DataRef, Reader, SheetType, SheetVisible, Xls, XlsOptions, Xlsb, Xlsx};
use quick_xml::events::Event;
use zip::ZipArchive;

use super::book::{Book, Bytes, RowBuilder, SheetName, attribute, damaged};
use crate::row::Raw;
use crate::{Error, Kind, limits};

pub(super) fn open_xlsx(mut archive: ZipArchive<Bytes>) -> Result<Box<dyn Book>, Error> {
    let habits = Habits::of(&mut archive)?;
    Ok(Box::new(XmlBook { book: Xlsx::new(rewound(archive)?).map_err(damaged)?, habits }))
}

pub(super) fn open_xlsb(archive: ZipArchive<Bytes>) -> Result<Box<dyn Book>, Error> {
    Ok(Box::new(Xlsb::new(rewound(archive)?).map_err(damaged)?))
}

pub(super) fn open_xls(bytes: Bytes) -> Result<Box<dyn Book>, Error> {
    let mut options = XlsOptions::default();
    options.max_cells = limits::XLS_CELLS as usize;
    Ok(Box::new(Xls::new_with_options(bytes, options).map_err(damaged)?))
}

fn rewound(archive: ZipArchive<Bytes>) -> Result<Bytes, Error> {
    let mut bytes = archive.into_inner();
    bytes.rewind()?;
    Ok(bytes)
}

/// How the program that wrote an xlsx file stores things, from settings that calamine does not report.
#[derive(Default)]
struct Habits {
    /// Libraries that cannot calculate store 0 as each formula's result, and ask for a recalculation.
    stores_zeros: bool,
    /// XlsxWriter, which does so under Excel's name, counts dates before 1900 back from 31 December 1899.
    /// The others count from the 30th.
    counts_back_from_new_years_eve: bool,
}

impl Habits {
    fn of(archive: &mut ZipArchive<Bytes>) -> Result<Self, Error> {
        let Ok(part) = archive.by_name("xl/workbook.xml") else { return Ok(Self::default()) };
        let mut xml = quick_xml::Reader::from_reader(BufReader::new(part.take(limits::HELD_BYTES)));
        let (mut buffer, mut program, mut recalculation) = (Vec::new(), None, None);
        loop {
            match xml.read_event_into(&mut buffer).map_err(damaged)? {
                Event::Start(tag) | Event::Empty(tag) => match tag.local_name().as_ref() {
                    "fileVersion" => program = attribute(&tag, "appName"),
                    "calcPr" => recalculation = attribute(&tag, "fullCalcOnLoad"),
                    _ => {}
                },
                Event::Eof => break,
                _ => {}
            }
            buffer.clear();
        }
        let stores_zeros = matches!(recalculation.as_deref(), Some("1" | "true"));
        Ok(Self {
            stores_zeros,
            counts_back_from_new_years_eve: stores_zeros && program.as_deref() == Some("xl"),
        })
    }
}

struct XmlBook {
    book: Xlsx<Bytes>,
    habits: Habits,
}

impl Book for XmlBook {
    fn sheets(&mut self) -> Result<Vec<SheetName>, Error> {
        Ok(worksheets(&self.book))
    }

    fn read_sheet(&mut self, name: &str, rows: &mut RowBuilder) -> Result<(), Error> {
        let since_1904 = self.book.has_1904_epoch();
        let is_a_day_short = self.habits.counts_back_from_new_years_eve && !since_1904;
        let mut cells = self.book.worksheet_cells_reader(name).map_err(damaged)?;
        while !rows.is_done
            && let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)?
        {
            let may_be_stand_in = self.habits.stores_zeros && cell.formula.is_some();
            let raw = match cell.value {
                DataRef::Float(0.0) if may_be_stand_in => Some(Raw::Uncalculated),
                DataRef::DateTime(time) if may_be_stand_in && time.as_f64() == 0.0 => Some(Raw::Uncalculated),
                DataRef::Float(number) => Some(Raw::Value(Kind::Number, number)),
                DataRef::DateTime(time) if is_a_day_short && !time.is_duration() && time.as_f64() <= -2.0 => {
                    Some(Raw::Serial { serial: time.as_f64() + 1.0, since_1904 })
                }
                DataRef::Empty if cell.formula.is_some() => Some(Raw::Uncalculated),
                data => raw(data.into(), since_1904),
            };
            raw.map_or(Ok(()), |raw| rows.push(cell.pos.0 as usize, cell.pos.1 as usize, raw))?;
        }
        Ok(())
    }
}

impl Book for Xlsb<Bytes> {
    fn sheets(&mut self) -> Result<Vec<SheetName>, Error> {
        Ok(worksheets(self))
    }

    fn read_sheet(&mut self, name: &str, rows: &mut RowBuilder) -> Result<(), Error> {
        let since_1904 = self.has_1904_epoch();
        let mut cells = self.worksheet_cells_reader(name).map_err(damaged)?;
        while !rows.is_done
            && let Some(cell) = cells.next_cell().map_err(damaged)?
        {
            let (row, column) = cell.get_position();
            let raw = raw(cell.get_value().clone().into(), since_1904);
            raw.map_or(Ok(()), |raw| rows.push(row as usize, column as usize, raw))?;
        }
        Ok(())
    }
}

impl Book for Xls<Bytes> {
    fn sheets(&mut self) -> Result<Vec<SheetName>, Error> {
        Ok(worksheets(self))
    }

    fn read_sheet(&mut self, name: &str, rows: &mut RowBuilder) -> Result<(), Error> {
        let range = self.worksheet_range(name).map_err(damaged)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, data) in range.used_cells() {
            if let Some(raw) = raw(data.clone(), self.has_1904_epoch()) {
                rows.push(top as usize + row, left as usize + column, raw)?;
            }
        }
        Ok(())
    }
}

fn worksheets(book: &impl Reader<Bytes>) -> Vec<SheetName> {
    let sheets = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    sheets
        .map(|sheet| SheetName {
            name: sheet.name.clone(),
            is_visible: sheet.visible == SheetVisible::Visible,
        })
        .collect()
}

fn raw(data: Data, since_1904: bool) -> Option<Raw<'static>> {
    match data {
        Data::Empty => None,
        Data::Float(number) => Some(Raw::Value(Kind::Number, number)),
        Data::Int(number) => Some(Raw::Value(Kind::Number, number as f64)),
        Data::DateTime(time) if time.is_duration() => Some(Raw::Value(Kind::Duration, time.as_f64())),
        Data::DateTime(time) => Some(Raw::Serial { serial: time.as_f64(), since_1904 }),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => Raw::text(text.into()),
        Data::Bool(truth) => Raw::text(if truth { "TRUE" } else { "FALSE" }.into()),
        Data::Error(_) => Raw::text("#N/A".into()),
    }
}

//! Workbooks: xlsx, xlsm, xlsb, xls and ods.

mod book;
mod excel;
mod ods;

use std::io::{BufReader, Seek, SeekFrom};

use zip::ZipArchive;

use self::book::{Book, Bytes, RowBuilder, SheetName, damaged};
use crate::error::list;
use crate::find::{self, Candidate, Found, Grid, Request, Visitor};
use crate::input::{Input, first_bytes};
use crate::medium::Medium;
use crate::row::Row;
use crate::{Error, limits};

#[derive(Clone, Copy)]
pub(crate) enum Container {
    Zip,
    CompoundFile,
}

/// `None` for text. Names mislead: instruments write text and call it `.xls`.
pub(crate) fn container_of(input: &mut dyn Input) -> Result<Option<Container>, Error> {
    Ok(match first_bytes(input, 4)?[..] {
        [b'P', b'K', 3, 4] => Some(Container::Zip),
        [0xd0, 0xcf, 0x11, 0xe0] => Some(Container::CompoundFile),
        _ => None,
    })
}

/// Reads the sheet asked for, or else the first visible one that holds a table.
pub(crate) fn read(input: Box<dyn Input>, container: Container, request: &Request) -> Result<Found, Error> {
    let mut book = open(BufReader::new(input), container)?;
    let sheets = book.sheets()?;
    let names = match &request.options.sheet {
        Some(name) => vec![sheet_named(&sheets, name)?],
        None => sheets.iter().filter(|sheet| sheet.is_visible).map(|sheet| sheet.name.as_str()).collect(),
    };
    let mut best: Option<(&str, Candidate)> = None;
    for &name in &names {
        let found = find::survey(&mut *sheet(&mut *book, name, request)?, request, find::GLANCE)?;
        if let Some(found) =
            found.filter(|found| best.as_ref().is_none_or(|(_, best)| found.score > best.score))
        {
            // A cover sheet with a few numbers on it counts only if there is nothing better.
            let is_table = found.score >= 2.0;
            best = Some((name, found));
            if is_table {
                break;
            }
        }
    }
    let Some((name, glimpse)) = best else {
        let may_be_hidden = request.options.sheet.is_none() && names.len() < sheets.len();
        let hint = if may_be_hidden { "; hidden sheets are read only if --sheet names them" } else { "" };
        let first = names.first().ok_or(Error::NoTable { hint })?;
        return Err(find::why_no_table(&mut *sheet(&mut *book, first, request)?, request, hint));
    };
    let found = find::extract(&mut *sheet(&mut *book, name, request)?, glimpse, request);
    let mut found = found.map_err(|error| error.within(&format!("{}, sheet \"{name}\"", request.file)))?;
    found.source.sheet = Some(name.to_owned());
    Ok(found)
}

fn sheet<'a>(book: &'a mut dyn Book, name: &'a str, request: &Request) -> Result<Box<dyn Grid + 'a>, Error> {
    find::oriented(Sheet { book, name }, request.options)
}

fn sheet_named<'a>(sheets: &'a [SheetName], name: &str) -> Result<&'a str, Error> {
    let mut names = sheets.iter().map(|sheet| sheet.name.as_str());
    let found = names.clone().find(|sheet| *sheet == name);
    let found = found
        .or_else(|| names.clone().find(|sheet| sheet.trim().to_lowercase() == name.trim().to_lowercase()));
    found.ok_or_else(|| Error::NoSuchSheet {
        name: name.to_owned(),
        sheets: list(names.by_ref().map(|name| format!("\"{name}\""))),
    })
}

fn open(mut bytes: Bytes, container: Container) -> Result<Box<dyn Book>, Error> {
    if let Container::CompoundFile = container {
        limits::check("bytes in an xls file", bytes.seek(SeekFrom::End(0))?, limits::HELD_BYTES)?;
        bytes.rewind()?;
        return excel::open_xls(bytes);
    }
    let mut archive = ZipArchive::new(bytes).map_err(damaged)?;
    check_unpacked_sizes(&mut archive)?;
    if archive.index_for_name(ods::CONTENT).is_some() {
        return Ok(Box::new(ods::Ods(archive)));
    }
    if archive.index_for_name("xl/workbook.bin").is_some() {
        return excel::open_xlsb(archive);
    }
    excel::open_xlsx(archive)
}

fn check_unpacked_sizes(archive: &mut ZipArchive<Bytes>) -> Result<(), Error> {
    for index in 0..archive.len() {
        let part = archive.by_index_raw(index).map_err(damaged)?;
        let name = String::from_utf8_lossy(part.name_raw()).to_lowercase();
        if ["sharedstrings.", "styles.", "workbook."].iter().any(|held| name.contains(held)) {
            limits::check("unpacked bytes of strings or styles", part.size(), limits::HELD_BYTES)?;
        } else {
            limits::check("unpacked bytes in a sheet", part.size(), limits::SHEET_BYTES)?;
        }
    }
    Ok(())
}

struct Sheet<'a> {
    book: &'a mut dyn Book,
    name: &'a str,
}

impl Grid for Sheet<'_> {
    fn medium(&self) -> Medium {
        Medium::SHEET
    }

    fn visit(&mut self, visit: &mut Visitor) -> Result<(), Error> {
        let mut rows = RowBuilder { row: Row::default(), visit, is_done: false };
        self.book.read_sheet(self.name, &mut rows)?;
        rows.end_row();
        Ok(())
    }
}

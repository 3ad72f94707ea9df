//! Excel's formats, through calamine.

use calamine::{Data, DataRef, Reader, SheetType, SheetVisible, Xls, XlsOptions, Xlsb, Xlsx};

use super::{Book, Bytes, RowBuilder, SheetName, damaged};
use crate::row::Raw;
use crate::{Error, Kind, limits};

pub(super) fn open_xlsx(bytes: Bytes) -> Result<Box<dyn Book>, Error> {
    Ok(Box::new(Xlsx::new(bytes).map_err(damaged)?))
}

pub(super) fn open_xlsb(bytes: Bytes) -> Result<Box<dyn Book>, Error> {
    Ok(Box::new(Xlsb::new(bytes).map_err(damaged)?))
}

pub(super) fn open_xls(bytes: Bytes) -> Result<Box<dyn Book>, Error> {
    let mut options = XlsOptions::default();
    options.max_cells = limits::XLS_CELLS as usize;
    Ok(Box::new(Xls::new_with_options(bytes, options).map_err(damaged)?))
}

impl Book for Xlsx<Bytes> {
    fn sheets(&mut self) -> Result<Vec<SheetName>, Error> {
        Ok(worksheets(self))
    }

    fn read_sheet(&mut self, name: &str, rows: &mut RowBuilder) -> Result<(), Error> {
        let since_1904 = self.has_1904_epoch();
        let mut cells = self.worksheet_cells_reader(name).map_err(damaged)?;
        while !rows.is_done
            && let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)?
        {
            let raw = match cell.value {
                DataRef::Float(number) => Some(Raw::Value(Kind::Number, number)),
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

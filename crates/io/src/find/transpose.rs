//! A file whose series lie in rows, turned so that they lie in columns.

use std::ops::ControlFlow;

use super::convention::{self, Evidence};
use super::grid::{Grid, Visitor};
use crate::cell::{CellReader, Content};
use crate::medium::Medium;
use crate::row::{Raw, Row};
use crate::{Delimiter, Error, ReadOptions, limits};

/// The grid as it is, or transposed if the options say so.
pub(crate) fn oriented<'a>(
    mut grid: impl Grid + 'a,
    options: &ReadOptions,
) -> Result<Box<dyn Grid + 'a>, Error> {
    if !options.transpose {
        return Ok(Box::new(grid));
    }
    let medium = Medium { is_transposed: true, ..grid.medium() };
    let mut lines = held_lines(&mut grid, options)?;
    if medium.delimiter == Some(Delimiter::Spaces) {
        let reader =
            CellReader::new(convention::guess(&Evidence::default(), options, medium), &options.missing);
        lines.iter_mut().for_each(|line| join_label(line, &reader));
    }
    // Titles and settings are the short lines above the series. Turned, they would be the first columns.
    let longest = lines.iter().map(|line| line.cells.len()).max().unwrap_or(0);
    let series = lines.into_iter().skip_while(|line| 2 * line.cells.len() <= longest);
    Ok(Box::new(Transposed { rows: turned(series), medium }))
}

struct Transposed {
    rows: Vec<Row<'static>>,
    medium: Medium,
}

impl Grid for Transposed {
    fn medium(&self) -> Medium {
        self.medium
    }

    fn visit(&mut self, visit: &mut Visitor) -> Result<(), Error> {
        let _ = self.rows.iter().try_for_each(visit);
        Ok(())
    }
}

/// The lines asked for, without comments and rules.
fn held_lines(grid: &mut dyn Grid, options: &ReadOptions) -> Result<Vec<Row<'static>>, Error> {
    let wanted = grid.medium().lines(options);
    let (mut lines, mut cells, mut bytes, mut outcome) = (Vec::new(), 0, 0, Ok(()));
    grid.visit(&mut |row| {
        let labelled = row.as_labelled();
        let row = labelled.as_ref().unwrap_or(row);
        if wanted.contains(&row.line) && !row.is_comment && !row.is_blank() {
            for (_, raw) in &row.cells {
                cells += 1;
                bytes += if let Raw::Text(text) = raw { text.len() as u64 } else { 0 };
            }
            outcome = limits::check("lines to transpose", row.line as u64, limits::COLUMNS)
                .and(limits::check("cells to transpose", cells, limits::TRANSPOSED_CELLS))
                .and(limits::check("bytes to transpose", bytes, limits::HELD_BYTES));
            lines.push(row.to_owned());
        }
        if outcome.is_err() || row.line >= *wanted.end() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    outcome.map(|()| lines)
}

/// Mends a label such as `Time [s]`, which was cut at its space and would shift its series along.
fn join_label(line: &mut Row<'static>, reader: &CellReader) {
    let words = line.cells.iter().take_while(|(_, raw)| reader.read(raw, None) == Content::Text).count();
    if words > 1 {
        let label: Vec<_> = line.cells.drain(..words).map(|(_, raw)| raw.shown().into_owned()).collect();
        line.cells.iter_mut().for_each(|(column, _)| *column -= words - 1);
        line.cells.insert(0, (0, Raw::Text(label.join(" ").into())));
    }
}

/// Each cell keeps its line and its column, with their parts exchanged.
fn turned(lines: impl Iterator<Item = Row<'static>>) -> Vec<Row<'static>> {
    let mut rows: Vec<Row> = Vec::new();
    for line in lines {
        for (column, raw) in line.cells {
            rows.extend((rows.len()..=column).map(|index| Row { line: index + 1, ..Row::default() }));
            rows[column].cells.push((line.line - 1, raw));
            rows[column].width = line.line;
        }
    }
    rows
}

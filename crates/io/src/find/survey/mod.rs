//! A first look at the rows, before any column is chosen: which run of them is most like a table?

mod candidate;
mod header;
mod heading;
pub(super) mod sample;
mod tally;

use std::collections::HashSet;
use std::ops::{ControlFlow, RangeInclusive};

pub(crate) use candidate::Candidate;
pub(super) use header::{is_new_caption, mentions};
pub(crate) use sample::GLANCE;
pub(super) use tally::Tally;

use self::sample::Axis;
use super::convention::{self, Evidence};
use super::grid::Grid;
use super::request::Request;
use crate::cell::{CellReader, Content};
use crate::medium::Medium;
use crate::row::{Raw, Row};
use crate::{Error, Quote};

/// Rows kept from above a run: room for names, units, a line or two after them, and what precedes them.
const ROWS_ABOVE: usize = 6;

/// The most table-like run of rows, reading no further once one has `enough` of them.
pub(crate) fn survey(
    grid: &mut dyn Grid,
    request: &Request,
    enough: usize,
) -> Result<Option<Candidate>, Error> {
    let needed = request.model.map_or(2, |model| model.len().min(2));
    let best = Survey::new(request, grid.medium(), needed, enough).of(grid)?;
    if needed == 1 || best.as_ref().is_some_and(|best| best.score >= 1.0) {
        return Ok(best);
    }
    // One column of numbers is a table only for want of a better, so its score stays below 1.
    let single = Survey::new(request, grid.medium(), 1, enough).of(grid)?;
    let Some(mut single) = single.filter(|run| !run.has_two_columns()) else {
        return Ok(best);
    };
    single.score /= 1.0 + single.score;
    let is_longer = |best: &Candidate| best.has_two_columns() && best.full_rows >= single.rows;
    Ok(best.filter(|best| is_longer(best) || best.outranks(&single)).or(Some(single)))
}

/// The error for a grid with no table. It quotes a cell that was probably meant as a value, or gives `hint`.
pub(crate) fn why_no_table(grid: &mut dyn Grid, request: &Request, hint: &'static str) -> Error {
    match unread_cell(grid, request) {
        Ok(Some(cell)) => Error::NoValues(cell),
        Ok(None) if request.options.rows.is_some() => Error::NoTable { hint: " within --rows" },
        Ok(None) => Error::NoTable { hint },
        Err(error) => error,
    }
}

/// The first text with a digit in it that has another such above it.
fn unread_cell(grid: &mut dyn Grid, request: &Request) -> Result<Option<Quote>, Error> {
    let (medium, mut above, mut found) = (grid.medium(), None, None);
    let lines = medium.lines(request.options);
    grid.visit(&mut |row| {
        let mut cells = row.cells.iter().filter(|_| !row.is_comment && lines.contains(&row.line));
        let column = cells
            .find(|(_, raw)| raw.shown().contains(|c: char| c.is_ascii_digit()))
            .map(|(column, _)| *column);
        found = column.filter(|_| column == above).map(|column| medium.quote(row, column));
        above = column;
        if found.is_some() || row.line >= *lines.end() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    Ok(found)
}

struct Survey<'a> {
    reader: CellReader<'a>,
    medium: Medium,
    lines: RangeInclusive<usize>,
    /// Values that make a row full.
    needed: usize,
    enough: usize,
    /// Column names that the caller asks for.
    names: Vec<&'a str>,
    /// The levels of a model's factors. They count as values, since its points may have nothing else.
    levels: HashSet<&'a str>,
    /// The headers of those factors.
    factors: Vec<&'a str>,
    /// What each cell of the row in hand holds.
    contents: Vec<Content>,
    /// The last line that was neither blank nor a comment within a run.
    previous_line: usize,
    above: Vec<Row<'static>>,
    open: Option<Candidate>,
    /// The last row of words that left a run open. It heads the next, if that starts right below it.
    note: Option<Row<'static>>,
    /// Each row of the open run started with `#`.
    is_all_hashed: bool,
    best: Option<Candidate>,
}

impl<'a> Survey<'a> {
    fn new(request: &Request<'a>, medium: Medium, needed: usize, enough: usize) -> Self {
        // A few names tell the table, and thousands would be slow to look for.
        const MOST_NAMES: usize = 16;
        let options = request.options;
        let flags = options.by.iter().chain(&options.y).chain(&options.sigma).chain(&options.x);
        let model = request.model.into_iter().flatten().filter_map(|column| column.header.as_deref());
        let names = flags.flat_map(|flag| flag.split(',')).chain(model).take(MOST_NAMES);
        let factors = request.model.into_iter().flatten().filter(|column| !column.levels.is_empty());
        Self {
            reader: CellReader::new(
                convention::guess(&Evidence::default(), options, medium),
                &options.missing,
            ),
            medium,
            lines: medium.lines(options),
            needed,
            enough,
            names: names.filter(|name| name.parse::<f64>().is_err()).collect(),
            levels: factors.clone().flat_map(|column| &column.levels).map(String::as_str).collect(),
            factors: factors.filter_map(|column| column.header.as_deref()).collect(),
            contents: Vec::new(),
            previous_line: 0,
            above: Vec::new(),
            open: None,
            note: None,
            is_all_hashed: false,
            best: None,
        }
    }

    fn of(mut self, grid: &mut dyn Grid) -> Result<Option<Candidate>, Error> {
        grid.visit(&mut |row| {
            if row.line > *self.lines.end() {
                return ControlFlow::Break(());
            }
            self.push(row);
            if self.open.as_ref().is_some_and(|run| run.is_partial) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        self.close_run();
        Ok(self.best)
    }

    fn push(&mut self, row: &Row) {
        let is_repeat = |run: &Candidate| run.above.iter().any(|above| above.cells == row.cells);
        if row.is_blank() || self.open.as_ref().is_some_and(is_repeat) {
            return;
        }
        if row.is_comment {
            return self.push_comment(row);
        }
        let values = self.read(row);
        if values >= self.needed
            || self.contents[0].is_value()
            || (values > 0 && !self.contents.contains(&Content::Text))
        {
            self.end_run_before(row);
            self.extend_run(row, values);
            self.is_all_hashed = false;
        } else if self.open.as_ref().is_none_or(|run| run.is_interrupted_by(row, &self.contents)) {
            self.set_above(row);
        } else {
            self.note = Some(row.to_owned());
        }
        self.previous_line = row.line;
    }

    fn push_comment(&mut self, row: &Row) {
        if let Some(labelled) = row.as_labelled().filter(|row| self.may_take_label(row)) {
            let values = self.read(&labelled);
            if values >= self.needed {
                self.is_all_hashed |= self.open.is_none();
                self.previous_line = row.line;
                return self.extend_run(&labelled, values);
            }
        }
        let heads_new_run = |run: &Candidate| {
            row.line > self.previous_line + 1
                && run.above.last().is_some_and(|header| is_new_caption(row, header, &self.reader))
        };
        if self.open.as_ref().is_none_or(heads_new_run) {
            self.set_above(row);
            self.previous_line = row.line;
        }
    }

    /// Whether a row that starts with a label fits the open run, or else the header that it follows.
    fn may_take_label(&self, row: &Row) -> bool {
        match &self.open {
            Some(run) => run.starts_with_labels() && row.width == run.first_row.width,
            None => self.above.last().is_some_and(|header| !header.is_comment && header.width == row.width),
        }
    }

    /// Reads the row into `contents`, and returns how many values it has.
    fn read(&mut self, row: &Row) -> usize {
        self.contents.clear();
        self.contents.extend(row.cells.iter().map(|(_, raw)| self.reader.read(raw, None)));
        // Below the factors' names, a text that is none of their levels is data too, and is refused as such.
        let names = self.open.as_ref().map_or(&self.above, |run| &run.above).last();
        let is_factor = |column: usize| {
            names
                .and_then(|names| names.get(column))
                .is_some_and(|name| self.factors.contains(&&*name.shown()))
        };
        let is_level = |(column, raw): &(usize, Raw)| {
            !self.levels.is_empty() && (self.levels.contains(&*raw.shown()) || is_factor(*column))
        };
        row.cells
            .iter()
            .zip(&self.contents)
            .filter(|(cell, content)| content.is_value() || is_level(cell))
            .count()
    }

    fn set_above(&mut self, row: &Row) {
        self.close_run();
        if self.above.len() == ROWS_ABOVE {
            self.above.remove(0);
        }
        self.above.push(row.to_owned());
    }

    /// Ends the open run if this row of values cannot belong to it.
    fn end_run_before(&mut self, row: &Row) {
        let has_no_label = row.get(0).is_some() && self.contents[0].is_value();
        if let Some(run) = self.open.take_if(|_| self.is_all_hashed && has_no_label) {
            // Its rows were commented out, and its header is this row's.
            self.above = run.above;
        } else if self.open.as_ref().is_some_and(|run| run.is_ended_by(row, &self.contents)) {
            self.close_run();
            self.above.extend(self.note.take().filter(|note| note.line == self.previous_line));
        }
    }

    fn extend_run(&mut self, row: &Row, values: usize) {
        let run = self.open.get_or_insert_with(|| Candidate::new(std::mem::take(&mut self.above), row));
        // Rows before those asked for only keep the run, and so its header, alive.
        if row.line >= *self.lines.start() {
            run.count(row, &self.contents, self.medium);
            run.full_rows += usize::from(values >= self.needed);
            run.is_partial = run.has_shown_all(self.enough);
        }
    }

    fn close_run(&mut self) {
        let Some(mut run) = self.open.take().filter(|run| run.rows > 0) else { return };
        run.axis = Axis::of(&run.first_row, &self.reader);
        run.header = heading::find(&run, &self.reader, &self.names, self.medium);
        if run.header.last_line() == run.first_line() && self.lines.contains(&run.first_line()) {
            run.sample.drop_first_row();
        }
        let borne = self.names.iter().filter(|name| run.header.mentions(name));
        run.asked_names = borne.map(|&name| name.to_owned()).collect();
        run.score = run.likeness(self.medium);
        if self.best.as_ref().is_none_or(|best| run.outranks(best)) {
            self.best = Some(run);
        }
    }
}

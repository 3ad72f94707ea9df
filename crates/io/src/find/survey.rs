//! A first look at the rows, before any column is chosen: which run of them is most like a table?

use std::collections::BTreeMap;
use std::ops::{ControlFlow, RangeInclusive};

use super::convention::{self, Evidence};
use super::header::{Header, is_new_caption};
use super::{Medium, Request};
use crate::cell::{CellReader, Content, resembles_number};
use crate::row::{Quote, Raw, Row};
use crate::{Delimiter, Kind};

/// Rows that show what each column holds.
pub(crate) const GLANCE: usize = 256;
/// Rows kept from above a run, in which to look for its header.
const ROWS_ABOVE: usize = 4;

/// What the cells of one column hold.
#[derive(Clone, Default)]
pub(super) struct Tally {
    numbers: usize,
    dates: usize,
    times: usize,
    /// Cells that mark a missing value.
    pub(super) marks: usize,
    pub(super) texts: usize,
    /// Texts that resemble numbers.
    pub(super) near_misses: usize,
    pub(super) first_text: Option<Box<Quote>>,
    /// Whether some number is not whole, or some date has a time of day.
    pub(super) has_fraction: bool,
    /// Values that are one more than the value before, or that start a count at 0 or 1.
    steps: usize,
    last: Option<f64>,
}

impl Tally {
    pub(super) fn values(&self) -> usize {
        self.numbers + self.dates + self.times
    }

    /// By majority, so that one typo never moves the choice of columns.
    pub(super) fn is_numeric(&self) -> bool {
        self.values() > 0 && self.values() + self.near_misses.min(1) > self.texts
    }

    pub(super) fn kind(&self) -> Kind {
        if self.numbers >= self.dates + self.times {
            Kind::Number
        } else if self.dates >= self.times {
            Kind::Date
        } else {
            Kind::Time
        }
    }

    pub(super) fn counts_rows(&self) -> bool {
        self.numbers > 1 && self.steps == self.values()
    }

    fn add_value(&mut self, kind: Kind, number: f64) {
        match kind {
            Kind::Number => self.numbers += 1,
            Kind::Date => self.dates += 1,
            Kind::Time | Kind::Duration => self.times += 1,
        }
        self.has_fraction |= number.fract() != 0.0;
        self.steps +=
            usize::from(self.last.map_or(number == 0.0 || number == 1.0, |last| number == last + 1.0));
        self.last = Some(number);
    }
}

/// A run of rows that may be the table.
#[derive(Default)]
pub(crate) struct Candidate {
    /// The last few rows before it, and then its own first row.
    pub(super) top: Vec<Row<'static>>,
    pub(super) header: Header,
    pub(super) tallies: Vec<Tally>,
    pub(super) evidence: Evidence,
    pub(super) last_line: usize,
    pub(super) rows: usize,
    /// Rows with values enough for x and y.
    full_rows: usize,
    /// Rows that start with text.
    labelled_rows: usize,
    /// Rows with a cell that looks like several, cut at the wrong delimiter.
    miscut_rows: usize,
    /// How many rows have each number of cells.
    widths: BTreeMap<usize, usize>,
    /// Whether the survey stopped before the run did.
    pub(crate) is_partial: bool,
    /// How much it is like a table: about its number of rows, or far less if it is like settings.
    pub(crate) score: f64,
}

impl Candidate {
    pub(super) fn first_line(&self) -> usize {
        self.top.last().map_or(0, |row| row.line)
    }

    /// The usual number of cells in a row.
    pub(super) fn width(&self) -> usize {
        self.widths.iter().rev().max_by_key(|(_, rows)| **rows).map_or(0, |(width, _)| *width)
    }

    pub(super) fn numeric_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.tallies.len()).filter(|&column| self.tallies[column].is_numeric())
    }

    /// Whether pairs of whole numbers under a single word may be one column with decimal commas.
    pub(super) fn may_be_one_column(&self) -> bool {
        let [title, first] = &self.top[..] else { return false };
        let is_name = title.width == 1 && !title.is_comment && title.line + 1 == first.line;
        let are_whole = |tally: &Tally| tally.numbers == self.rows && !tally.has_fraction;
        is_name && self.width() == 2 && self.evidence.is_empty() && are_whole(&self.tallies[0])
    }

    /// Whether the first column, having held only labels or only values, now holds the other.
    fn is_ended_by(&self, row: &Row, contents: &[Content]) -> bool {
        let (Some(tally), Some((0, raw))) = (self.tallies.first(), row.cells.first()) else { return false };
        match contents[0] {
            Content::Value(_) => tally.texts >= 3 && tally.values() == 0 && tally.near_misses == 0,
            Content::Text => tally.values() >= 3 && tally.texts == 0 && !resembles_number(&raw.shown()),
            _ => false,
        }
    }

    fn count(&mut self, row: &Row, contents: &[Content], in_sheet: bool) {
        let width = row.cells.last().map_or(0, |cell| cell.0 + 1);
        if width > self.tallies.len() {
            self.tallies.resize_with(width, Tally::default);
        }
        for ((column, raw), content) in row.cells.iter().zip(contents) {
            let tally = &mut self.tallies[*column];
            let quote = || Quote::new(row, *column, in_sheet);
            match *content {
                Content::Value(value) => {
                    tally.add_value(value.kind, value.number);
                    self.evidence.note(value.clue, quote);
                }
                Content::Uncalculated => tally.numbers += 1,
                Content::Missing => tally.marks += 1,
                Content::Text => {
                    tally.texts += 1;
                    tally.near_misses += usize::from(resembles_number(&raw.shown()));
                    tally.first_text.get_or_insert_with(|| Box::new(quote()));
                }
            }
        }
        *self.widths.entry(row.width).or_default() += 1;
        self.labelled_rows += usize::from(contents[0] == Content::Text);
        self.last_line = row.line;
        self.rows += 1;
    }
}

pub(crate) struct Survey<'a> {
    reader: CellReader<'a>,
    delimiter: Option<Delimiter>,
    lines: RangeInclusive<usize>,
    /// Values that make a row full.
    needed: usize,
    enough: usize,
    /// Column names that the caller asks for.
    names: Vec<&'a str>,
    contents: Vec<Content>,
    /// The last line that was neither blank nor a comment within a run.
    previous_line: usize,
    above: Vec<Row<'static>>,
    open: Option<Candidate>,
    best: Option<Candidate>,
}

impl<'a> Survey<'a> {
    pub(crate) fn new(request: &Request<'a>, medium: Medium, enough: usize) -> Self {
        let options = request.options;
        let flags = options.x.iter().chain(&options.y).chain(&options.sigma);
        let model = request.model.into_iter().flatten().take(1).filter_map(|column| column.header.as_deref());
        let names = flags.flat_map(|flag| flag.split(',').take(4)).take(16).chain(model);
        Self {
            reader: CellReader::new(
                convention::guess(&Evidence::default(), options, medium),
                &options.missing,
            ),
            delimiter: if let Medium::Text(delimiter) = medium { Some(delimiter) } else { None },
            lines: options.lines(),
            needed: request.model.map_or(2, |model| model.len().min(2)),
            enough,
            names: names.filter(|name| name.parse::<f64>().is_err()).collect(),
            contents: Vec::new(),
            previous_line: 0,
            above: Vec::new(),
            open: None,
            best: None,
        }
    }

    pub(crate) fn push(&mut self, row: &Row) -> ControlFlow<()> {
        if row.line > *self.lines.end() {
            return ControlFlow::Break(());
        }
        if row.is_blank() {
            return ControlFlow::Continue(());
        }
        let follows_blank = row.line > self.previous_line + 1;
        if let Some(run) = &self.open {
            let mut above = run.top.iter().rev().skip(1);
            if above.clone().any(|above| above.cells == row.cells) {
                return ControlFlow::Continue(());
            }
            if row.is_comment {
                if !(follows_blank
                    && above.next().is_some_and(|header| is_new_caption(row, header, &self.reader)))
                {
                    return ControlFlow::Continue(());
                }
                self.close_run();
            }
        }
        self.previous_line = row.line;
        self.contents.clear();
        self.contents.extend(row.cells.iter().map(|(_, raw)| self.reader.read(raw, None)));
        let is_value = |content: &Content| matches!(content, Content::Value(_) | Content::Uncalculated);
        let values = self.contents.iter().filter(|content| is_value(content)).count();
        let has_text = self.contents.contains(&Content::Text);

        if !row.is_comment
            && (values >= self.needed || is_value(&self.contents[0]) || (values > 0 && !has_text))
        {
            return self.extend_run(row, values >= self.needed);
        }
        // A row with a typo or a gap, or a note beside the table, leaves the run open.
        let interrupts = |run: &Candidate| {
            let mut cells = row.cells.iter().zip(&self.contents);
            let in_table = |column: usize| run.tallies.get(column).is_none_or(Tally::is_numeric);
            let holds_words =
                cells.clone().any(|(cell, content)| *content == Content::Text && in_table(cell.0));
            holds_words && !cells.any(|(cell, content)| is_value(content) && in_table(cell.0))
        };
        if self.open.as_ref().is_none_or(interrupts) {
            self.close_run();
            if self.above.len() == ROWS_ABOVE {
                self.above.remove(0);
            }
            self.above.push(row.to_owned());
        }
        ControlFlow::Continue(())
    }

    fn extend_run(&mut self, row: &Row, is_full: bool) -> ControlFlow<()> {
        if self.open.as_ref().is_some_and(|run| run.is_ended_by(row, &self.contents)) {
            self.close_run();
        }
        let run = self.open.get_or_insert_with(|| {
            self.above.push(row.to_owned());
            Candidate { top: std::mem::take(&mut self.above), ..Candidate::default() }
        });
        // Rows before those asked for only keep the run, and so its header, alive.
        if row.line < *self.lines.start() {
            return ControlFlow::Continue(());
        }
        run.count(row, &self.contents, self.delimiter.is_none());
        run.full_rows += usize::from(is_full);
        if let Some(delimiter) = self.delimiter {
            let mut cells = row.cells.iter().zip(&self.contents);
            run.miscut_rows +=
                usize::from(cells.any(|(cell, content)| is_miscut(&cell.1, content, delimiter)));
        }
        // Settings can run to hundreds of labelled lines, and a few very wide rows show all there is.
        let patience = if 2 * run.labelled_rows > run.rows { 8 } else { 1 };
        let is_wide = run.full_rows >= 8 && run.full_rows * row.cells.len() / 256 >= self.enough;
        run.is_partial = is_wide || run.full_rows / patience >= self.enough;
        if run.is_partial { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn close_run(&mut self) {
        let Some(mut run) = self.open.take().filter(|run| run.rows > 0) else { return };
        run.header = Header::find(&run, &self.reader, &self.names, self.delimiter);
        let is_headed = !run.header.rows.is_empty();
        let like_settings = !is_headed && (run.rows < 3 || 2 * run.labelled_rows > run.rows);
        let factors = [
            (like_settings, 1e-3),
            (run.numeric_columns().nth(1).is_none(), 0.5),
            (2 * run.miscut_rows > run.rows, 0.25),
            // Tabs that only align the columns give uneven rows, unless they are read as spaces.
            (matches!(self.delimiter, Some(Delimiter::Tab | Delimiter::Spaces)) && run.widths.len() > 1, 0.7),
            (self.names.iter().any(|name| run.header.mentions(name)), 1e3),
        ];
        let weight: f64 = factors.iter().filter(|factor| factor.0).map(|factor| factor.1).product();
        run.score = weight * (run.full_rows as f64 + 1e-6 * run.rows as f64);
        if self.best.as_ref().is_none_or(|best| run.score > best.score) {
            self.best = Some(run);
        }
    }

    pub(crate) fn finish(mut self) -> Option<Candidate> {
        self.close_run();
        self.best
    }
}

/// Whether a cell looks like several, as `5;1` does when `0,5;1,2` is cut at its commas.
fn is_miscut(raw: &Raw, content: &Content, delimiter: Delimiter) -> bool {
    let Raw::Text(text) = raw else { return false };
    match (content, delimiter) {
        (Content::Text, Delimiter::Spaces) => text.contains([',', ';', '|']),
        (Content::Text, _) => {
            text.split_once([' ', '\t', ',', ';', '|']).is_some_and(|(start, _)| start.parse::<f64>().is_ok())
        }
        (Content::Value(value), Delimiter::Comma) => value.kind == Kind::Number && text.contains(' '),
        _ => false,
    }
}

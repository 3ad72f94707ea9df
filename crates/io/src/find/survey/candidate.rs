//! A run of rows that may be the table, and how much it is like one.

use std::collections::BTreeMap;

use super::header::Header;
use super::sample::{Axis, Sample};
use super::tally::Tally;
use crate::cell::{Content, resembles_number};
use crate::find::convention::Evidence;
use crate::medium::Medium;
use crate::row::{Raw, Row};
use crate::{Delimiter, Kind};

#[derive(Default)]
pub(crate) struct Candidate {
    /// The last few rows before it.
    pub(super) above: Vec<Row<'static>>,
    pub(super) first_row: Row<'static>,
    /// The first row, if its values run along an axis.
    pub(crate) axis: Option<Axis>,
    pub(crate) header: Header,
    /// Those of the caller's names that the header has.
    pub(crate) asked_names: Vec<String>,
    pub(crate) tallies: Vec<Tally>,
    pub(crate) sample: Sample,
    pub(crate) evidence: Evidence,
    pub(crate) last_line: usize,
    pub(crate) last_width: usize,
    pub(crate) rows: usize,
    cells: usize,
    /// Rows with values enough for x and y.
    pub(super) full_rows: usize,
    /// Rows that start with text.
    labelled_rows: usize,
    /// Rows with a cell that looks like several, cut at the wrong delimiter.
    miscut_rows: usize,
    /// How many rows have each number of cells.
    widths: BTreeMap<usize, usize>,
    /// Whether the survey stopped before the run did.
    pub(crate) is_partial: bool,
    /// How much it is like a table: about its number of rows, or below 1 if it is like settings.
    pub(crate) score: f64,
}

impl Candidate {
    pub(super) fn new(above: Vec<Row<'static>>, first_row: &Row) -> Self {
        Self { above, first_row: first_row.to_owned(), ..Self::default() }
    }

    pub(crate) fn first_line(&self) -> usize {
        self.first_row.line
    }

    /// The usual number of cells in a row.
    pub(crate) fn width(&self) -> usize {
        self.widths.iter().rev().max_by_key(|(_, rows)| **rows).map_or(0, |(width, _)| *width)
    }

    pub(crate) fn numeric_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.tallies.len()).filter(|&column| self.tallies[column].is_numeric())
    }

    pub(crate) fn kind(&self, column: usize) -> Kind {
        self.tallies.get(column).map_or(Kind::Number, Tally::kind)
    }

    /// Whether it has numbers enough for x and y.
    pub(crate) fn has_two_columns(&self) -> bool {
        self.numeric_columns().nth(1).is_some()
    }

    /// Whether most rows seem to be cut at the wrong delimiter.
    pub(crate) fn is_miscut(&self) -> bool {
        2 * self.miscut_rows > self.rows
    }

    /// Whether most rows start with text.
    pub(crate) fn is_labelled(&self) -> bool {
        2 * self.labelled_rows > self.rows
    }

    /// Whether the file's first column holds labels.
    pub(crate) fn starts_with_labels(&self) -> bool {
        self.tallies.first().is_some_and(|first| first.texts > 0 && !first.is_numeric())
    }

    /// Whether pairs of whole numbers under a single word may be one column with decimal commas.
    pub(crate) fn may_be_one_column(&self) -> bool {
        let [title] = &self.above[..] else { return false };
        let is_name = title.width == 1 && !title.is_comment && title.line + 1 == self.first_line();
        let are_whole = |tally: &Tally| tally.numbers == self.rows && !tally.has_fraction;
        is_name && self.width() == 2 && self.evidence.is_empty() && are_whole(&self.tallies[0])
    }

    /// Whether the first column, having held only labels or only values, now holds the other.
    pub(super) fn is_ended_by(&self, row: &Row, contents: &[Content]) -> bool {
        let (Some(tally), Some((0, raw))) = (self.tallies.first(), row.cells.first()) else { return false };
        match contents[0] {
            Content::Value(_) => {
                (tally.texts >= 3 || (tally.texts > 0 && row.width == 1))
                    && tally.values() + tally.near_misses == 0
            }
            Content::Text => tally.values() >= 3 && tally.texts == 0 && !resembles_number(&raw.shown()),
            _ => false,
        }
    }

    /// Whether the row has words, and no value, where the run has values. A typo, a gap or a note beside
    /// the table leaves the run open.
    pub(super) fn is_interrupted_by(&self, row: &Row, contents: &[Content]) -> bool {
        let cells = row.cells.iter().zip(contents);
        let mut within =
            cells.filter(|((column, _), _)| self.tallies.get(*column).is_none_or(Tally::is_numeric));
        within.clone().any(|(_, content)| *content == Content::Text)
            && !within.any(|(_, content)| content.is_value())
    }

    pub(super) fn count(&mut self, row: &Row, contents: &[Content], medium: Medium) {
        let width = row.cells.last().map_or(0, |(column, _)| column + 1);
        if width > self.tallies.len() {
            self.tallies.resize_with(width, Tally::default);
        }
        let mut is_any_miscut = false;
        for ((column, raw), &content) in row.cells.iter().zip(contents) {
            let quote = || medium.quote(row, *column);
            self.tallies[*column].add(raw, content, quote);
            if let Content::Value(value) = content {
                self.evidence.note(value.clue, quote);
            }
            is_any_miscut = is_any_miscut || medium.cut_at().is_some_and(|cut| is_miscut(raw, &content, cut));
        }
        self.sample.add(row, contents);
        *self.widths.entry(row.width).or_default() += 1;
        self.miscut_rows += usize::from(is_any_miscut);
        self.labelled_rows += usize::from(contents[0] == Content::Text);
        (self.last_line, self.last_width) = (row.line, row.width);
        self.cells += row.cells.len();
        self.rows += 1;
    }

    /// Whether more rows would tell nothing new, if `enough` ordinary ones would not.
    pub(super) fn has_shown_all(&self, enough: usize) -> bool {
        /// Settings and lists above a table can run to hundreds of lines.
        const PATIENCE: usize = 8;
        /// A row of so many cells shows as much as several, though a few rows are always needed.
        const WIDE: usize = 256;
        const FEWEST_ROWS: usize = 8;
        if self.full_rows == 0 {
            return self.first_row.width == 1 && self.rows / PATIENCE >= enough;
        }
        let patience = if self.is_labelled() { PATIENCE } else { 1 };
        self.full_rows / patience >= enough || (self.full_rows >= FEWEST_ROWS && self.cells / WIDE >= enough)
    }

    /// The score, once the header is known.
    pub(super) fn likeness(&self, medium: Medium) -> f64 {
        let is_like_settings = self.header.rows.is_empty() && (self.rows < 3 || self.is_labelled());
        // Tabs that only align the columns give uneven rows, unless they are read as spaces.
        let is_uneven =
            matches!(medium.cut_at(), Some(Delimiter::Tab | Delimiter::Spaces)) && self.widths.len() > 1;
        let factors = [
            (is_like_settings, 1e-3),
            (!self.has_two_columns(), 0.5),
            (self.is_miscut(), 0.25),
            (is_uneven, 0.7),
            (!self.asked_names.is_empty(), 1e3),
        ];
        let weight: f64 = factors.iter().filter_map(|&(applies, factor)| applies.then_some(factor)).product();
        weight * (self.full_rows as f64 + 1e-6 * self.rows as f64)
    }

    /// The table with more of the names asked for is the one meant, however short it is.
    pub(crate) fn outranks(&self, other: &Self) -> bool {
        (self.asked_names.len(), self.score) > (other.asked_names.len(), other.score)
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

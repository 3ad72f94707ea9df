//! Sorting a row by its chosen cells, with no regard to the rows around it.

use std::ops::RangeInclusive;

use super::columns::Choice;
use super::convention::Evidence;
use super::header::is_new_caption;
use super::{Candidate, Medium};
use crate::cell::{CellReader, Clue, Content, Convention, is_summary_label, resembles_number};
use crate::row::{Raw, Row};
use crate::{Column, Decimal, Delimiter, Error, Place, Quote, ReadOptions};

/// What a row, or a run of good rows, turned out to be. Blank lines and comments leave no trace.
pub(super) enum Sorted {
    Data(Run),
    /// Some chosen cell is missing. With no value at all, it counts only between rows of data.
    Gap {
        place: Place,
        has_value: bool,
    },
    /// Meant as data, but unusable.
    Flaw(Box<Error>),
    /// A title, a setting, a header or a footer.
    Words(Words),
    /// The table's header again.
    Repeat(Words),
    /// A comment that heads another table, if it follows a blank line.
    Caption(Words),
}

/// Rows of data on consecutive lines.
#[derive(Default)]
pub(super) struct Run {
    pub(super) rows: usize,
    pub(super) evidence: Evidence,
    /// A single row with a label such as `Total`.
    pub(super) is_summary: bool,
    /// A single row, cut at spaces, whose number of cells is not the usual one.
    pub(super) is_uneven: bool,
}

#[derive(Clone)]
pub(super) struct Words {
    pub(super) cell: Quote,
    /// Each chosen column has a name of its own.
    pub(super) is_header: bool,
    /// Another chosen cell holds a value.
    pub(super) has_value: bool,
}

/// Consecutive rows, sorted.
#[derive(Default)]
pub(crate) struct Batch {
    /// Each with its first line.
    pub(super) sorted: Vec<(usize, Sorted)>,
    /// The chosen values of each row of data, row after row.
    pub(crate) values: Vec<f64>,
    /// The clues of the row in hand, by column. It is here to be allocated once.
    clues: Vec<(usize, Clue)>,
}

impl Batch {
    /// The run that a row of data on `line` would continue.
    fn run_before(&mut self, line: usize) -> Option<&mut Run> {
        match self.sorted.last_mut()? {
            (first, Sorted::Data(run)) if *first + run.rows == line && !run.is_summary && !run.is_uneven => {
                Some(run)
            }
            _ => None,
        }
    }

    /// Records ordinary rows, whose values have been pushed.
    pub(crate) fn add_rows(&mut self, line: usize, rows: usize) {
        match self.run_before(line) {
            Some(run) => run.rows += rows,
            None => self.sorted.push((line, Sorted::Data(Run { rows, ..Run::default() }))),
        }
    }
}

pub(crate) struct Plan<'a> {
    pub(crate) columns: &'a [Column],
    pub(crate) has_sigma: bool,
    pub(crate) reader: CellReader<'a>,
    pub(crate) lines: RangeInclusive<usize>,
    /// The usual number of cells in a row.
    pub(crate) width: usize,
    header: &'a [Row<'static>],
    /// With more cells than this, a comma may have split a number.
    most_cells: usize,
    /// The last column holds labels, so that a split number pushes text beyond it.
    ends_in_labels: bool,
    decimal: Decimal,
    /// The options or the first rows leave no doubt of `decimal`.
    is_decimal_shown: bool,
    is_spaced: bool,
    in_sheet: bool,
}

impl<'a> Plan<'a> {
    pub(super) fn new(
        table: &'a Candidate,
        choice: &'a Choice,
        convention: Convention,
        options: &'a ReadOptions,
        medium: Medium,
    ) -> Self {
        let most_cells = match (medium, options.delimiter) {
            (Medium::Text(Delimiter::Comma), None) if table.header.has_names() => table.header.width(),
            (Medium::Text(Delimiter::Comma), None) if table.may_be_one_column() => 1,
            (Medium::Text(Delimiter::Comma), None) => table.width(),
            _ => usize::MAX,
        };
        Self {
            columns: &choice.columns,
            has_sigma: options.sigma.is_some(),
            reader: CellReader::new(convention, &options.missing),
            lines: options.lines(),
            width: table.width(),
            header: &table.header.rows,
            most_cells,
            ends_in_labels: table.tallies.get(most_cells - 1).is_some_and(|last| last.texts > last.values()),
            decimal: convention.decimal,
            is_decimal_shown: options.decimal.or(table.evidence.sole_mark()) == Some(convention.decimal),
            is_spaced: medium == Medium::Text(Delimiter::Spaces),
            in_sheet: medium.is_sheet(),
        }
    }

    /// The lines on which a row of the usual width, with plain numbers where chosen, is surely data.
    pub(crate) fn plain_lines(&self) -> RangeInclusive<usize> {
        let below_header = self.header.last().map_or(1, |row| row.line + 1);
        below_header.max(*self.lines.start())..=*self.lines.end()
    }

    /// The decimal mark, if one more number with it on `line` would tell nothing new.
    pub(crate) fn plain_mark(&self, line: usize, batch: &mut Batch) -> Option<u8> {
        let is_shown = |run: &mut Run| run.evidence.cell_with(Clue::Only(self.decimal)).is_some();
        let mark = if self.decimal == Decimal::Point { b'.' } else { b',' };
        (self.is_decimal_shown || batch.run_before(line).is_some_and(is_shown)).then_some(mark)
    }

    /// Whether the cell at this index is beyond the header, where a digit may be a split number's.
    pub(crate) fn is_surplus(&self, column: usize) -> bool {
        column >= self.most_cells
    }

    pub(crate) fn sort(&self, row: &Row, batch: &mut Batch) {
        if row.is_blank() || !self.lines.contains(&row.line) {
            return;
        }
        if row.is_comment {
            if self.header.first().is_some_and(|header| is_new_caption(row, header, &self.reader)) {
                let words =
                    Words { cell: self.quote(row, &self.columns[0]), is_header: true, has_value: false };
                batch.sorted.push((row.line, Sorted::Caption(words)));
            }
            return;
        }
        let start = batch.values.len();
        batch.clues.clear();
        let is_header = self.header.iter().any(|header| header.line == row.line);
        for column in self.columns {
            match self.content(row, column) {
                Content::Value(value) if !is_header => {
                    batch.values.push(value.number);
                    batch.clues.extend(value.clue.map(|clue| (column.position - 1, clue)));
                }
                _ => {
                    batch.values.truncate(start);
                    return batch.sorted.push((row.line, self.sort_odd(row, is_header)));
                }
            }
        }
        if let Some(flaw) = self.flaw_in_values(row, &batch.values[start..]) {
            batch.values.truncate(start);
            return batch.sorted.push((row.line, Sorted::Flaw(Box::new(flaw))));
        }

        let is_summary = matches!(&row.cells[0].1, Raw::Text(label) if is_summary_label(label));
        let is_uneven = self.is_spaced && row.width != self.width;
        if is_summary || is_uneven || batch.run_before(row.line).is_none() {
            batch.sorted.push((row.line, Sorted::Data(Run { is_summary, is_uneven, ..Run::default() })));
        }
        if let Some((_, Sorted::Data(run))) = batch.sorted.last_mut() {
            run.rows += 1;
            for &(column, clue) in &batch.clues {
                run.evidence.note(Some(clue), || Quote::new(row, column, self.in_sheet));
            }
        }
    }

    fn content(&self, row: &Row, column: &Column) -> Content {
        match row.get(column.position - 1).map(|raw| self.reader.read(raw, Some(column.kind))) {
            Some(Content::Value(value)) if !value.kind.agrees_with(column.kind) => Content::Text,
            Some(content) => content,
            None => Content::Missing,
        }
    }

    fn quote(&self, row: &Row, column: &Column) -> Quote {
        Quote::new(row, column.position - 1, self.in_sheet)
    }

    fn flaw_in_values(&self, row: &Row, values: &[f64]) -> Option<Error> {
        let last = values.len() - 1;
        if self.has_sigma && values[last] <= 0.0 {
            return Some(Error::BadSigma(self.quote(row, &self.columns[last])));
        }
        self.may_split_number(row).then_some(Error::SplitNumber {
            line: row.line,
            cells: row.width,
            width: self.most_cells,
        })
    }

    /// Whether the row has a surplus cell, and two neighbours that could be the halves of a number.
    fn may_split_number(&self, row: &Row) -> bool {
        let Some((_, last)) = row.cells.last().filter(|cell| self.is_surplus(cell.0)) else { return false };
        let are_halves = |[(left, whole), (right, rest)]: [&(usize, Raw); 2]| {
            left + 1 == *right
                && whole.shown().parse::<i64>().is_ok()
                && rest.shown().starts_with(|c: char| c.is_ascii_digit())
        };
        (self.ends_in_labels || resembles_number(&last.shown()))
            && row.cells.windows(2).any(|pair| are_halves([&pair[0], &pair[1]]))
    }

    /// A row in which some chosen cell is no value.
    fn sort_odd(&self, row: &Row, is_header: bool) -> Sorted {
        let contents: Vec<_> = self.columns.iter().map(|column| self.content(row, column)).collect();
        let holding = |wanted: Content| {
            self.columns.iter().zip(&contents).filter(move |pair| *pair.1 == wanted).map(|pair| pair.0)
        };
        let has_value = contents.iter().any(|content| matches!(content, Content::Value(_)));
        let texts: Vec<_> = holding(Content::Text)
            .filter_map(|column| row.get(column.position - 1))
            .map(Raw::shown)
            .collect();
        let culprit = holding(Content::Text).next();
        // `OVER,OVER` is a reading gone wrong, even where it stands above the longest run of rows.
        let is_one_word = texts.len() > 1 && texts.iter().all(|text| *text == texts[0]);

        if is_header || self.header.iter().any(|header| header.cells == row.cells) {
            let cell = self.quote(row, culprit.unwrap_or(&self.columns[0]));
            let words = Words { cell, is_header: !is_one_word, has_value: false };
            return if is_header { Sorted::Words(words) } else { Sorted::Repeat(words) };
        }
        let Some(culprit) = culprit else {
            return match (holding(Content::Uncalculated).next(), holding(Content::Missing).next()) {
                (Some(column), _) => {
                    Sorted::Flaw(Box::new(Error::Uncalculated(self.quote(row, column).place)))
                }
                (None, column) => Sorted::Gap {
                    place: self.quote(row, column.unwrap_or(&self.columns[0])).place,
                    has_value,
                },
            };
        };
        let cell = self.quote(row, culprit);
        let are_near_misses = texts.iter().all(|text| resembles_number(text));
        let is_all_text = texts.len() == contents.len();
        if matches!(contents[0], Content::Value(_)) || (are_near_misses && (has_value || is_all_text)) {
            return Sorted::Flaw(Box::new(Error::BadCell { cell, wanted: culprit.kind }));
        }
        // Any sentence has words in each column once it is cut at spaces.
        let is_header = is_all_text && !is_one_word && (!self.is_spaced || row.width == self.width);
        Sorted::Words(Words { cell, is_header, has_value })
    }
}

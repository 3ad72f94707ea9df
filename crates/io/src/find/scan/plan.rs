//! Sorting a row by its chosen cells, with no regard to the rows around it.

use std::ops::{Range, RangeInclusive};

use super::batch::{Batch, Oddity, Run, Sorted, Words};
use crate::cell::{CellReader, Clue, Content, Convention, Value, is_summary_label, resembles_number};
use crate::find::Candidate;
use crate::find::choose::Choice;
use crate::find::survey::{Tally, is_new_caption, mentions};
use crate::medium::Medium;
use crate::row::{Raw, Row};
use crate::{Column, Decimal, Delimiter, Error, Kind, Quote, ReadOptions};

pub(crate) struct Plan<'a> {
    pub(crate) columns: &'a [Column],
    /// Where the y columns are among those. A row needs a value in only one of them.
    y_places: Range<usize>,
    pub(crate) has_sigma: bool,
    pub(crate) reader: CellReader<'a>,
    pub(crate) lines: RangeInclusive<usize>,
    /// The usual number of cells in a row.
    pub(crate) width: usize,
    table: &'a Candidate,
    starts_with_labels: bool,
    /// With more cells than this, a comma may have split a number.
    most_cells: usize,
    /// The last column holds labels, so that a split number pushes text beyond it.
    ends_in_labels: bool,
    decimal: Decimal,
    /// The options or the first rows leave no doubt of `decimal`.
    is_decimal_shown: bool,
    medium: Medium,
}

impl<'a> Plan<'a> {
    pub(super) fn new(
        table: &'a Candidate,
        choice: &'a Choice,
        convention: Convention,
        options: &'a ReadOptions,
        medium: Medium,
    ) -> Self {
        let most_cells = match (medium.cut_at(), options.delimiter) {
            (Some(Delimiter::Comma), None) if table.header.has_names() => table.header.width(),
            (Some(Delimiter::Comma), None) if table.may_be_one_column() => 1,
            (Some(Delimiter::Comma), None) => table.width(),
            _ => usize::MAX,
        };
        Self {
            columns: &choice.columns,
            y_places: choice.x_count..choice.x_count + choice.y_count,
            has_sigma: choice.has_sigma,
            reader: CellReader::new(convention, &options.missing),
            lines: medium.lines(options),
            width: table.width(),
            table,
            starts_with_labels: table.starts_with_labels(),
            most_cells,
            ends_in_labels: table.tallies.get(most_cells - 1).is_some_and(|last| last.texts > last.values()),
            decimal: convention.decimal,
            is_decimal_shown: options.decimal.or(table.evidence.sole_mark()) == Some(convention.decimal),
            medium,
        }
    }

    /// The lines on which a row of the usual width, with plain numbers where chosen, is surely data.
    pub(crate) fn plain_lines(&self) -> RangeInclusive<usize> {
        let below_header = self.table.header.last_line() + 1;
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
            return self.sort_comment(row, batch);
        }
        let is_uneven = self.is_spaced() && row.width != self.width;
        let oddity =
            if is_summary(row) { Some(Oddity::Summary) } else { is_uneven.then_some(Oddity::Uneven) };
        self.sort_cells(row, oddity, batch);
    }

    fn sort_comment(&self, row: &Row, batch: &mut Batch) {
        let header = &self.table.header;
        if header.rows.first().is_some_and(|header| is_new_caption(row, header, &self.reader)) {
            let words = self.words(row, &self.columns[0]);
            return batch.sorted.push((row.line, Sorted::Caption(Words { is_header: true, ..words })));
        }
        let contents = || self.columns.iter().map(|column| self.content(row, column));
        let is_like_data = row.line > header.last_line()
            && row.width == self.width
            && self.columns.iter().all(|column| column.position > 1)
            && contents().all(|content| content != Content::Text)
            && contents().any(|content| content.is_value());
        match row.as_labelled() {
            _ if !is_like_data => {}
            Some(labelled) if self.starts_with_labels => {
                self.sort_cells(&labelled, Some(Oddity::Hashed), batch)
            }
            None if !self.starts_with_labels => {}
            _ => batch.sorted.push((row.line, Sorted::CommentedOut)),
        }
    }

    /// `oddity` is what is odd about the row, if it turns out to be data.
    fn sort_cells(&self, row: &Row, oddity: Option<Oddity>, batch: &mut Batch) {
        let start = batch.values.len();
        batch.clues.clear();
        let is_header = self.table.header.rows.iter().any(|header| header.line == row.line);
        let mut spare_y = self.y_places.len().saturating_sub(1);
        for (place, column) in self.columns.iter().enumerate() {
            match self.content(row, column) {
                Content::Value(_) if !is_header && column.kind == Kind::Level => {
                    let name = row.get(column.position - 1).map(Raw::shown).unwrap_or_default();
                    batch.values.push(batch.levels.code(&name));
                }
                Content::Missing if !is_header && spare_y > 0 && self.y_places.contains(&place) => {
                    batch.values.push(f64::NAN);
                    spare_y -= 1;
                }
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

        if oddity.is_some() || batch.run_before(row.line).is_none() {
            batch.sorted.push((row.line, Sorted::Data(Run { oddity, ..Run::default() })));
        }
        if let Some((_, Sorted::Data(run))) = batch.sorted.last_mut() {
            run.rows += 1;
            for &(column, clue) in &batch.clues {
                run.evidence.note(Some(clue), || self.medium.quote(row, column));
            }
        }
    }

    /// A value of another kind or currency than its column's is text.
    fn content(&self, row: &Row, column: &Column) -> Content {
        let index = column.position - 1;
        if column.kind == Kind::Level {
            return match row.get(index).filter(|raw| !self.reader.is_missing_level(raw)) {
                Some(Raw::Uncalculated) => Content::Uncalculated,
                Some(_) => Content::Value(Value::new(Kind::Level, 0.0)),
                None => Content::Missing,
            };
        }
        let currency = || self.table.tallies.get(index).and_then(Tally::currency);
        match row.get(index).map(|raw| self.reader.read(raw, Some(column.kind))) {
            Some(Content::Value(value)) if !value.kind.agrees_with(column.kind) => Content::Text,
            Some(Content::Value(value)) if value.currency.is_some() && value.currency != currency() => {
                Content::Text
            }
            Some(content) => content,
            None => Content::Missing,
        }
    }

    fn is_spaced(&self) -> bool {
        self.medium.cut_at() == Some(Delimiter::Spaces)
    }

    fn quote(&self, row: &Row, column: &Column) -> Quote {
        self.medium.quote(row, column.position - 1)
    }

    /// The row as words that head nothing, quoted at `column`.
    fn words(&self, row: &Row, column: &Column) -> Words {
        let has_asked_names = self.table.asked_names.iter().all(|name| mentions(row, name));
        Words { cell: self.quote(row, column), is_header: false, has_asked_names, has_value: false }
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
        // Any word is a level, so it shows nothing of what the row is.
        let (columns, contents): (Vec<_>, Vec<_>) = (self.columns.iter())
            .map(|column| (column, self.content(row, column)))
            .filter(|(column, content)| column.kind != Kind::Level || !matches!(content, Content::Value(_)))
            .unzip();
        let holding = |wanted: Content| {
            let pairs = columns.iter().copied().zip(&contents);
            pairs.filter_map(move |(column, content)| (*content == wanted).then_some(column))
        };
        let starts_with_value = match columns[..] {
            // With one column chosen, the row's first cell says what x would.
            [only] => row.cells.first().is_some_and(|(column, raw)| {
                column + 1 < only.position && self.reader.read(raw, None).is_value()
            }),
            _ => matches!(contents.first(), Some(Content::Value(_))),
        };
        let has_value =
            starts_with_value || contents.iter().any(|content| matches!(content, Content::Value(_)));
        let texts: Vec<_> = holding(Content::Text)
            .filter_map(|column| row.get(column.position - 1))
            .map(Raw::shown)
            .collect();
        let culprit = holding(Content::Text).next();
        // `OVER,OVER` is a reading gone wrong, even where it stands above the longest run of rows.
        let is_one_word = texts.len() > 1 && texts.iter().all(|text| *text == texts[0]);

        if is_header || self.table.header.rows.iter().any(|header| header.cells == row.cells) {
            let words =
                Words { is_header: !is_one_word, ..self.words(row, culprit.unwrap_or(&self.columns[0])) };
            return if is_header { Sorted::Words(words) } else { Sorted::Repeat(words) };
        }
        let Some(culprit) = culprit else {
            let place = |column: Option<&Column>| self.quote(row, column.unwrap_or(&self.columns[0])).place;
            return match holding(Content::Uncalculated).next() {
                formula @ Some(_) if !is_summary(row) => {
                    Sorted::Flaw(Box::new(Error::Uncalculated(place(formula))))
                }
                formula => {
                    Sorted::Gap { place: place(holding(Content::Missing).next().or(formula)), has_value }
                }
            };
        };
        let are_near_misses = texts.iter().all(|text| resembles_number(text));
        let is_all_text = texts.len() == contents.len();
        if starts_with_value || (are_near_misses && (has_value || is_all_text)) {
            return Sorted::Flaw(Box::new(self.bad_cell(row, culprit)));
        }
        // Any sentence has words in each column once it is cut at spaces, and one word is no header.
        let is_like_names = row.cells.len() > 1 && (!self.is_spaced() || row.width == self.width);
        let is_header = is_all_text && !is_one_word && is_like_names;
        Sorted::Words(Words { is_header, has_value, ..self.words(row, culprit) })
    }

    fn bad_cell(&self, row: &Row, column: &Column) -> Error {
        let cell = self.quote(row, column);
        let inside = cell.text.strip_prefix('(').and_then(|text| text.strip_suffix(')'));
        if inside.is_some_and(|inside| self.reader.read(&Raw::Text(inside.into()), None).is_value()) {
            return Error::Bracketed(cell);
        }
        match row.get(column.position - 1).map(|raw| self.reader.read(raw, None)) {
            Some(Content::Value(value)) if value.currency.is_some() => Error::OtherCurrency(cell),
            _ => Error::BadCell { cell, wanted: column.kind },
        }
    }
}

fn is_summary(row: &Row) -> bool {
    matches!(row.cells.first(), Some((_, Raw::Text(label))) if is_summary_label(label))
}

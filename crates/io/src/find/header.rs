//! The names of a table's columns.

use std::collections::HashMap;

use super::Candidate;
use crate::Delimiter;
use crate::cell::{CellReader, Content, resembles_number};
use crate::row::{Raw, Row};
use crate::write::unguarded;

#[derive(Default)]
pub(super) struct Header {
    /// The rows that head the table, as the file has them.
    pub(super) rows: Vec<Row<'static>>,
    /// Each is lined up with the table's columns, and is empty if there is no such row.
    names: Row<'static>,
    units: Row<'static>,
    /// The row above the names. It may hold the true names, if the row below has unfamiliar units.
    upper: Row<'static>,
}

impl Header {
    /// `asked` are names that the caller expects.
    pub(super) fn find(
        run: &Candidate,
        reader: &CellReader,
        asked: &[&str],
        delimiter: Option<Delimiter>,
    ) -> Self {
        let finder = Finder { run, reader, asked, delimiter, numeric: run.numeric_columns().collect() };
        finder.above().or_else(|| finder.first_row()).unwrap_or_default()
    }

    pub(super) fn has_names(&self) -> bool {
        !self.names.cells.is_empty()
    }

    pub(super) fn width(&self) -> usize {
        self.names.width
    }

    pub(super) fn bare_name(&self, column: usize) -> Option<String> {
        self.names.get(column).map(one_line)
    }

    /// The name with its unit.
    pub(super) fn name(&self, column: usize) -> Option<String> {
        let name = self.bare_name(column)?;
        Some(match self.units.get(column).map(one_line) {
            Some(unit) if is_bracketed(&unit) => format!("{name} {unit}"),
            Some(unit) if unit != "-" && unit != "#" => format!("{name} ({unit})"),
            _ => name,
        })
    }

    pub(super) fn mentions(&self, name: &str) -> bool {
        [&self.names, &self.upper].iter().any(|row| mentions(row, name))
    }

    /// The columns that go by each name, after `normal` has been applied to the names.
    pub(super) fn index(&self, normal: fn(String) -> String) -> HashMap<String, Vec<usize>> {
        let mut index = HashMap::<_, Vec<_>>::new();
        for &(column, ref raw) in &self.names.cells {
            let with_unit = self.units.get(column).and_then(|_| self.name(column));
            for name in with_unit.into_iter().chain([one_line(raw)]) {
                let columns = index.entry(normal(name)).or_default();
                if columns.last() != Some(&column) {
                    columns.push(column);
                }
            }
        }
        let mut others = HashMap::<_, Vec<_>>::new();
        for (column, raw) in self.upper.cells.iter().chain(&self.units.cells) {
            others.entry(normal(one_line(raw))).or_default().push(*column);
        }
        for (header, columns) in &index {
            others.extend(unguarded(header).map(|name| (name.to_owned(), columns.clone())));
        }
        others.extend(index);
        others
    }
}

struct Finder<'a> {
    run: &'a Candidate,
    reader: &'a CellReader<'a>,
    asked: &'a [&'a str],
    delimiter: Option<Delimiter>,
    numeric: Vec<usize>,
}

impl Finder<'_> {
    /// A row of names above the run, with perhaps a row of units below it.
    fn above(&self) -> Option<Header> {
        let above = &self.run.top[..self.run.top.len() - 1];
        // Remarks, rules and flawed rows of data may come between the header and the first full row.
        let mut rows = above.iter().rev().skip_while(|row| {
            let is_remark =
                row.is_comment && above.iter().any(|row| !row.is_comment && self.names_in(row).is_some());
            // At the very top, even `2theta,10mM` are names.
            let is_all_text =
                row.line == above[0].line && self.numeric.iter().all(|&column| self.is_text(row, column));
            is_remark
                || (row.is_comment && self.names_in(row).is_none())
                || (self.words_in(row) == 0 && !(is_all_text && self.numeric.len() > 1))
        });
        let lower = rows.next()?;
        let upper = rows.next().filter(|upper| upper.line + 1 == lower.line);
        let upper_names = upper.and_then(|upper| self.names_in(upper));
        match (upper.zip(upper_names), self.names_in(lower)) {
            (Some((upper, names)), _) if holds_units(lower) => {
                let units = self.lined_up(lower).unwrap_or_default();
                Some(Header { rows: vec![upper.clone(), lower.clone()], names, units, upper: Row::default() })
            }
            (Some((upper, upper_names)), Some(names)) => Some(Header {
                rows: vec![upper.clone(), lower.clone()],
                names,
                upper: upper_names,
                ..Header::default()
            }),
            (_, names) => Some(Header { rows: vec![lower.clone()], names: names?, ..Header::default() }),
        }
    }

    /// The run's own first row, if it is a header that holds numbers, such as wavelengths or years.
    fn first_row(&self) -> Option<Header> {
        let row = self.run.top.last().filter(|_| self.run.rows > 1)?;
        let values: Vec<f64> = (row.cells.iter())
            .filter_map(|(_, raw)| match self.reader.read(raw, None) {
                Content::Value(value) => Some(value.number),
                _ => None,
            })
            .collect();
        let is_axis = values.is_sorted_by(|a, b| a < b) || values.is_sorted_by(|a, b| a > b);
        let (&first, &last) = (self.numeric.first()?, self.numeric.last()?);
        let has_corner = self.is_word(row, first) || (first == 0 && row.get(0).is_none());
        let names_target = values.len() >= 3 && self.is_word(row, last);
        let is_header = (is_axis && (has_corner || names_target))
            || self.words_in(row) >= 2
            || self.asked.iter().any(|name| mentions(row, name));
        is_header.then(|| Header { rows: vec![row.clone()], names: row.clone(), ..Header::default() })
    }

    /// The row as names, if it names most of the numeric columns.
    fn names_in(&self, row: &Row<'static>) -> Option<Row<'static>> {
        let names = self.lined_up(row)?;
        let named = self.numeric.iter().filter(|&&column| self.is_text(&names, column)).count();
        let has_index = self.numeric.first().is_some_and(|&first| names.get(first).is_none());
        // `Time,220` is a header at the top of a file, where `Points,220` is one of many settings.
        let is_alone =
            self.run.top.len() == 2 && self.numeric.iter().all(|&column| names.get(column).is_some());
        let fits = named >= 2
            || (named == 1 && (is_alone || self.numeric.len() == 1 + usize::from(has_index)))
            || self.asked.iter().any(|name| mentions(&names, name));
        (fits && !(row.is_comment && names.width != self.run.width())).then_some(names)
    }

    /// The row with each cell over its column, if that can be told.
    fn lined_up(&self, row: &Row<'static>) -> Option<Row<'static>> {
        let width = self.run.width();
        let is_spaced = self.delimiter == Some(Delimiter::Spaces);
        let mut row = if is_spaced && row.width != width { with_units_attached(row) } else { row.clone() };
        if row.width + 1 == width && self.has_row_names() {
            row.cells.iter_mut().for_each(|cell| cell.0 += 1);
            row.width = width;
        }
        (!is_spaced || row.width == width).then_some(row)
    }

    /// Whether the first column may be R's row names, over which it writes no header cell.
    fn has_row_names(&self) -> bool {
        let (tallies, width) = (&self.run.tallies, self.run.width());
        // With commas and whole numbers only, the extra cell is more likely half of a decimal.
        let may_be_split = self.delimiter == Some(Delimiter::Comma) && self.run.evidence.is_empty();
        let is_full_width = self.delimiter.is_some() && width > 2 && tallies.len() == width;
        is_full_width && (tallies[0].values() == 0 || (tallies[0].counts_rows() && !may_be_split))
    }

    fn is_text(&self, row: &Row, column: usize) -> bool {
        row.get(column)
            .is_some_and(|raw| matches!(self.reader.read(raw, None), Content::Text | Content::Missing))
    }

    fn is_word(&self, row: &Row, column: usize) -> bool {
        row.get(column).is_some_and(|raw| {
            self.reader.read(raw, None) == Content::Text && !resembles_number(&raw.shown())
        })
    }

    fn words_in(&self, row: &Row) -> usize {
        self.numeric.iter().filter(|&&column| self.is_word(row, column)).count()
    }
}

/// Whether a comment gives other names to the columns that the comment `header` named.
pub(super) fn is_new_caption(comment: &Row, header: &Row, reader: &CellReader) -> bool {
    let are_words = || comment.cells.iter().all(|(_, raw)| reader.read(raw, None) == Content::Text);
    header.is_comment && comment.width == header.width && comment.cells != header.cells && are_words()
}

fn mentions(row: &Row, name: &str) -> bool {
    row.cells.iter().any(|(_, raw)| matches!(raw, Raw::Text(text) if text == name))
}

fn one_line(raw: &Raw) -> String {
    let text = raw.shown();
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// Mends `Time (s)`, which was cut at its space.
fn with_units_attached(row: &Row) -> Row<'static> {
    let mut names: Vec<String> = Vec::new();
    for (_, raw) in &row.cells {
        match (raw.shown(), names.last_mut()) {
            (unit, Some(name)) if is_bracketed(&unit) => *name += &format!(" {unit}"),
            (name, _) => names.push(name.into_owned()),
        }
    }
    let cells: Vec<_> = names.into_iter().map(|name| Raw::Text(name.into())).enumerate().collect();
    Row { line: row.line, width: cells.len(), cells, is_comment: row.is_comment }
}

fn is_bracketed(text: &str) -> bool {
    text.starts_with(['(', '[', '（']) && text.ends_with([')', ']', '）'])
}

/// Whether at least half of the cells are units.
fn holds_units(row: &Row) -> bool {
    const PREFIXES: [&str; 11] = ["", "p", "n", "u", "µ", "μ", "m", "c", "k", "M", "G"];
    const UNITS: &str = "- # s sec min h d day days yr m g l L mol A V W J N K C F Pa bar Torr Hz eV Oe ohm Ohm Ω \
                         rad deg degC dB ppm ppb rpm psi cps counts a.u. emu";
    let is_unit = |text: &str| {
        let mut symbols = PREFIXES.iter().filter_map(|prefix| text.strip_prefix(prefix));
        is_bracketed(text)
            || (text.len() <= 8 && text.contains(['/', '%', '°', '℃', '^']))
            || symbols.any(|symbol| UNITS.split(' ').any(|unit| unit == symbol))
    };
    2 * row.cells.iter().filter(|(_, raw)| is_unit(&raw.shown())).count() >= row.cells.len()
}

//! The names of a table's columns.

use std::collections::HashMap;

use crate::cell::{CellReader, Content};
use crate::row::{Raw, Row};
use crate::write::unguarded;

#[derive(Default)]
pub(crate) struct Header {
    /// The rows that head the table, as the file has them.
    pub(crate) rows: Vec<Row<'static>>,
    /// Each is lined up with the table's columns, and is empty if there is no such row.
    pub(super) names: Row<'static>,
    pub(super) units: Row<'static>,
    /// Other rows of a tall header. One may hold the true names, above unfamiliar units or a logger's remarks.
    pub(super) others: Vec<Row<'static>>,
}

impl Header {
    /// Its last line, or 0 if there is no header.
    pub(crate) fn last_line(&self) -> usize {
        self.rows.last().map_or(0, |row| row.line)
    }

    pub(crate) fn has_names(&self) -> bool {
        !self.names.cells.is_empty()
    }

    pub(crate) fn width(&self) -> usize {
        self.names.width
    }

    pub(crate) fn bare_name(&self, column: usize) -> Option<String> {
        self.names.get(column).map(one_line)
    }

    /// The name with its unit.
    pub(crate) fn name(&self, column: usize) -> Option<String> {
        let name = self.bare_name(column)?;
        Some(match self.units.get(column).map(one_line) {
            Some(unit) if is_bracketed(&unit) => format!("{name} {unit}"),
            Some(unit) if unit != "-" && unit != "#" => format!("{name} ({unit})"),
            _ => name,
        })
    }

    pub(crate) fn mentions(&self, name: &str) -> bool {
        self.others.iter().chain([&self.names]).any(|row| mentions(row, name))
    }

    /// The columns that go by each name, after `normal` has been applied to the names.
    pub(crate) fn index(&self, normal: fn(String) -> String) -> HashMap<String, Vec<usize>> {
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
        for (column, raw) in self.others.iter().chain([&self.units]).flat_map(|row| &row.cells) {
            others.entry(normal(one_line(raw))).or_default().push(*column);
        }
        for (header, columns) in &index {
            others.extend(unguarded(header).map(|name| (name.to_owned(), columns.clone())));
        }
        others.extend(index);
        others
    }
}

/// Whether a comment gives other names to the columns that the comment `header` named.
pub(crate) fn is_new_caption(comment: &Row, header: &Row, reader: &CellReader) -> bool {
    let are_words = || comment.cells.iter().all(|(_, raw)| reader.read(raw, None) == Content::Text);
    header.is_comment && comment.width == header.width && comment.cells != header.cells && are_words()
}

/// Whether a cell of the row is `name` in any case, or is `name` without its unit.
pub(crate) fn mentions(row: &Row, name: &str) -> bool {
    row.cells.iter().any(|(_, raw)| {
        let Raw::Text(text) = raw else { return false };
        let Some((start, unit)) = name.split_at_checked(text.len()) else { return false };
        start.eq_ignore_ascii_case(text)
            && (unit.is_empty() || unit.strip_prefix(' ').is_some_and(is_bracketed))
    })
}

fn one_line(raw: &Raw) -> String {
    let text = raw.shown();
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

pub(super) fn is_bracketed(text: &str) -> bool {
    text.starts_with(['(', '[', '（']) && text.ends_with([')', ']', '）'])
}

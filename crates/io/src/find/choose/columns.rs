//! A table's columns, as the user names them and as messages list them.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::layout;
use crate::error::list;
use crate::find::Candidate;
use crate::find::survey::Tally;
use crate::medium::Medium;
use crate::options::invalid;
use crate::row::{excerpt, position_of_letters};
use crate::{Column, Error, Kind};

type Index = HashMap<String, Vec<usize>>;

/// What an x is read from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pick {
    Column(usize),
    RowNumber,
}

pub(super) struct Columns<'a> {
    pub(super) table: &'a Candidate,
    medium: Medium,
    exact: OnceCell<Index>,
    caseless: OnceCell<Index>,
}

impl<'a> Columns<'a> {
    pub(super) fn new(table: &'a Candidate, medium: Medium) -> Self {
        Self { table, medium, exact: OnceCell::new(), caseless: OnceCell::new() }
    }

    pub(super) fn width(&self) -> usize {
        self.table.tallies.len().max(self.table.header.width())
    }

    pub(super) fn is_named(&self, column: usize) -> bool {
        // Pandas gives this name to its index once it has read its own file back.
        self.table.header.bare_name(column).is_some_and(|name| name != "Unnamed: 0")
    }

    /// The columns that hold data, as opposed to labels or a few settings beside the table.
    pub(super) fn data_columns(&self) -> impl Iterator<Item = usize> {
        self.table.numeric_columns().filter(|&column| {
            let tally = &self.table.tallies[column];
            2 * (tally.values() + tally.marks + tally.texts) >= self.table.rows || self.is_named(column)
        })
    }

    pub(super) fn has_clock_beside(&self, column: usize) -> bool {
        let is_bare_date = self.table.kind(column) == Kind::Date && !self.table.tallies[column].has_fraction;
        is_bare_date && self.table.kind(column + 1) == Kind::Time
    }

    pub(super) fn named_exactly(&self, name: &str) -> Option<&Vec<usize>> {
        self.exact.get_or_init(|| self.table.header.index(|name| name)).get(name)
    }

    pub(super) fn named_caselessly(&self, name: &str) -> Option<&Vec<usize>> {
        self.caseless
            .get_or_init(|| self.table.header.index(|name| name.to_lowercase()))
            .get(&name.to_lowercase())
    }

    fn at_position(&self, position: usize) -> Option<usize> {
        position.checked_sub(1).filter(|&column| column < self.width())
    }

    /// A position, a header name, a sheet letter or a name without its unit, in that order of precedence.
    pub(super) fn resolve(&self, name: &str) -> Result<usize, Error> {
        let name = name.trim();
        let by_letter = |letters: &str| {
            self.at_position(position_of_letters(letters)?).filter(|_| !self.medium.is_transposed)
        };
        if let Some(column) = name.parse().ok().and_then(|position| self.at_position(position)) {
            return Ok(column);
        }
        let named = self
            .named_exactly(name)
            .or_else(|| self.named_caselessly(name).filter(|_| by_letter(name).is_none()));
        let letters = if self.medium.is_sheet() { name.to_uppercase() } else { name.to_owned() };
        let found = named.cloned().or_else(|| Some(vec![by_letter(&letters)?])).unwrap_or_else(|| {
            (0..self.width()).filter(|&column| self.describe(column, String::new()).is_called(name)).collect()
        });
        match found[..] {
            [column] => Ok(column),
            [] => Err(Error::NoSuchColumn { name: name.to_owned(), columns: self.listing() }),
            _ => Err(Error::AmbiguousName { name: name.to_owned() }),
        }
    }

    /// The entry of `-x`: one name, or a list of names and ranges.
    pub(super) fn resolve_list(&self, entry: &str, picks: &mut Vec<Pick>) -> Result<(), Error> {
        let is_name = |text: &str| self.named_caselessly(text.trim()).is_some();
        let is_position = |text: &str| text.trim().parse::<usize>().is_ok();
        let items = if is_name(entry) { vec![entry] } else { entry.split(',').collect() };
        for item in items {
            match item.split_once('-') {
                Some((first, last)) if is_position(first) && is_position(last) && !is_name(item) => {
                    let range = self.resolve(first)?..=self.resolve(last)?;
                    if range.is_empty() {
                        return Err(invalid(item, "a range of columns; put the smaller position first"));
                    }
                    picks.extend(range.map(Pick::Column));
                }
                _ if item.trim() == Column::ROW => picks.push(self.row_number()?),
                _ => picks.push(Pick::Column(self.resolve(item)?)),
            }
        }
        Ok(())
    }

    /// The entries of a flag that takes a list, but not the row's number.
    pub(super) fn resolve_all(&self, entries: &[String]) -> Result<Vec<usize>, Error> {
        let mut picks = Vec::new();
        entries.iter().try_for_each(|entry| self.resolve_list(entry, &mut picks))?;
        let column =
            |pick| if let Pick::Column(column) = pick { Ok(column) } else { self.resolve(Column::ROW) };
        picks.into_iter().map(column).collect()
    }

    /// The row's number, unless a column has that name.
    pub(super) fn row_number(&self) -> Result<Pick, Error> {
        match self.named_caselessly(Column::ROW) {
            Some(_) => self.resolve(Column::ROW).map(Pick::Column),
            None => Ok(Pick::RowNumber),
        }
    }

    pub(super) fn describe(&self, column: usize, fallback: String) -> Column {
        let header = &self.table.header;
        let name = header.name(column).unwrap_or(fallback);
        Column {
            header: header.bare_name(column),
            ..Column::named(name, self.table.kind(column), column + 1)
        }
    }

    pub(super) fn label(&self, column: usize) -> String {
        let position = self.medium.column_label(column);
        match self.table.header.name(column) {
            Some(name) => format!("{position} \"{}\"", excerpt(&name)),
            None => position,
        }
    }

    pub(super) fn lies_in_rows(&self) -> bool {
        !self.medium.is_transposed && layout::lies_in_rows(self.table)
    }

    /// The end of an error message about the columns.
    pub(super) fn hint(&self) -> &'static str {
        if self.lies_in_rows() { "; if the series lie in rows, give --transpose" } else { "" }
    }

    pub(super) fn too_few(&self) -> Error {
        let is_y_alone = self.data_columns().map(|column| self.table.kind(column)).eq([Kind::Number]);
        let hint = if is_y_alone { "; to take the row's number as x, give -x row" } else { "" };
        Error::TooFewColumns { columns: self.listing() + hint }
    }

    /// The columns, for the end of an error message.
    pub(super) fn listing(&self) -> String {
        self.bare_listing() + self.hint()
    }

    pub(super) fn bare_listing(&self) -> String {
        list((0..self.width()).filter_map(|column| {
            let remark = match self.table.tallies.get(column) {
                Some(tally) if tally.is_numeric() => String::new(),
                Some(Tally { first_text: Some(cell), .. }) => format!(" (text, such as {cell})"),
                _ if self.is_named(column) => " (empty)".to_owned(),
                _ => return None,
            };
            Some(self.label(column) + &remark)
        }))
    }
}

/// The choice while it is being made. Columns count from 0.
#[derive(Default)]
pub(super) struct Picks {
    pub(super) x: Vec<Pick>,
    pub(super) y: Vec<usize>,
    pub(super) by: Option<usize>,
    pub(super) sigma: Option<usize>,
    /// The columns that are read as levels.
    pub(super) levels: Vec<usize>,
    pub(super) is_provisional: bool,
    pub(super) warnings: Vec<String>,
}

impl Picks {
    pub(super) fn x_columns(&self) -> impl Iterator<Item = usize> {
        self.x.iter().filter_map(|pick| if let Pick::Column(column) = *pick { Some(column) } else { None })
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = usize> {
        self.x_columns().chain(self.y.iter().copied()).chain(self.by).chain(self.sigma)
    }
}

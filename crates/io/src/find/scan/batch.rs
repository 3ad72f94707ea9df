//! Rows once they are sorted.

use crate::cell::Clue;
use crate::find::convention::Evidence;
use crate::levels::Levels;
use crate::{Error, Place, Quote};

/// What a row, or a run of good rows, turned out to be. Blank lines and most comments leave no trace.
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
    /// A comment that would be a row of data, if its `#` were part of a label.
    CommentedOut,
}

/// Rows of data on consecutive lines.
#[derive(Default)]
pub(super) struct Run {
    pub(super) rows: usize,
    pub(super) evidence: Evidence,
    /// An odd row is a run of its own.
    pub(super) oddity: Option<Oddity>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Oddity {
    /// It has a label such as `Total`.
    Summary,
    /// It was cut at spaces, and its number of cells is not the usual one.
    Uneven,
    /// Its label starts with `#`, so it may have been meant as a comment.
    Hashed,
}

#[derive(Clone)]
pub(super) struct Words {
    pub(super) cell: Quote,
    /// Each chosen column has a name of its own.
    pub(super) is_header: bool,
    /// It has every name by which the caller chose columns.
    pub(super) has_asked_names: bool,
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
    /// What the codes among those values stand for.
    pub(super) levels: Levels,
    /// The clues of the row in hand, by column. It is here to be allocated once.
    pub(super) clues: Vec<(usize, Clue)>,
}

impl Batch {
    /// The run that a row of data on `line` would continue.
    pub(super) fn run_before(&mut self, line: usize) -> Option<&mut Run> {
        match self.sorted.last_mut()? {
            (first, Sorted::Data(run)) if *first + run.rows == line && run.oddity.is_none() => Some(run),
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

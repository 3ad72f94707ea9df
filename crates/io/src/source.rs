//! Where a table's rows came from.

use std::fmt;

use crate::medium::Medium;

/// The file, sheet and rows that a table was read from, and what was left out.
#[derive(Clone, Debug)]
pub struct Source {
    pub(crate) file: String,
    pub(crate) sheet: Option<String>,
    pub(crate) curve: Option<String>,
    pub(crate) medium: Medium,
    pub(crate) lines: LineMap,
    pub(crate) skipped: usize,
    pub(crate) warnings: Vec<String>,
}

impl Source {
    /// The file's path as given, or `standard input`.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The name of the sheet, for a workbook.
    pub fn sheet(&self) -> Option<&str> {
        self.sheet.as_deref()
    }

    /// The name of the curve, if it is one of [many](crate::read_curves).
    pub fn curve(&self) -> Option<&str> {
        self.curve.as_deref()
    }

    /// How many rows of the table were left out for a missing value.
    pub fn skipped(&self) -> usize {
        self.skipped
    }

    /// What the user should know of how the file was read.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }

    /// What [`line_of`](Self::line_of) counts: `line`, `row`, or `column` if the table was transposed.
    pub fn line_noun(&self) -> &'static str {
        self.medium.row_noun()
    }

    /// The line or sheet row, from 1, of the table's row `row`, from 0; if transposed, its column.
    pub fn line_of(&self, row: usize) -> usize {
        self.lines.line_of(row)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.file)?;
        if let Some(sheet) = &self.sheet {
            write!(f, ", sheet \"{sheet}\"")?;
        }
        let [first, last] = [0, self.lines.rows - 1].map(|row| self.medium.row_label(self.line_of(row)));
        write!(f, ", {}s {first} to {last}", self.line_noun())
    }
}

/// The line of each row, at a cost only where lines are passed over.
#[derive(Clone, Debug, Default)]
pub(crate) struct LineMap {
    /// The first row and first line of each run. `limits::LINES` keeps both within 32 bits.
    runs: Vec<(u32, u32)>,
    pub(crate) rows: usize,
}

impl LineMap {
    /// Adds `count` rows on consecutive lines.
    pub(crate) fn push(&mut self, line: usize, count: usize) {
        if self.rows == 0 || self.line_of(self.rows) != line {
            self.runs.push((self.rows as u32, line as u32));
        }
        self.rows += count;
    }

    pub(crate) fn line_of(&self, row: usize) -> usize {
        let (first_row, first_line) = self.runs[self.runs.partition_point(|run| run.0 as usize <= row) - 1];
        (row - first_row as usize).saturating_add(first_line as usize)
    }
}

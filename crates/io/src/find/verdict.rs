//! Which stretch of data is the table, and whether the others may be left out.

use super::Candidate;
use super::assemble::{Assembly, Interruption, Stretch};
use super::columns::Choice;
use super::convention::Evidence;
use crate::Error;
use crate::cell::is_summary_label;
use crate::error::list;
use crate::source::LineMap;

/// So many numeric lines can be part of a preamble.
const A_FEW: usize = 5;

pub(super) struct Accepted {
    pub(super) values: [Vec<f64>; 3],
    pub(super) lines: LineMap,
    pub(super) skipped: usize,
    pub(super) evidence: Evidence,
    pub(super) warnings: Vec<String>,
}

pub(super) fn table_of(
    assembly: Assembly,
    surveyed: &Candidate,
    choice: &Choice,
    in_sheet: bool,
) -> Result<Accepted, Error> {
    let Assembly { mut values, mut stretches, x_kind, .. } = assembly;
    let was_surveyed = |stretch: &Stretch| {
        stretch.first_line <= surveyed.last_line && stretch.last_line >= surveyed.first_line()
    };
    let mut flawed =
        stretches.iter_mut().filter(|stretch| was_surveyed(stretch) && !stretch.is_above(surveyed));
    if let Some(flaw) = flawed.find_map(|stretch| stretch.flaw.take()) {
        return Err(*flaw);
    }
    stretches.retain(|stretch| stretch.rows() > 0);
    let surveyed_indices = (0..stretches.len()).rev().filter(|&index| was_surveyed(&stretches[index]));
    let Some(index) = surveyed_indices.max_by_key(|&index| stretches[index].rows()) else {
        return Err(Error::NoRows {
            columns: list(choice.columns.iter().map(|column| format!("\"{}\"", column.name))),
        });
    };

    if let Some(words) = stray_words(&stretches, index) {
        return Err(Error::BadCell { cell: words.first.cell.clone(), wanted: x_kind });
    }
    let table = &stretches[index];
    let rivals: Vec<_> =
        stretches.iter().filter(|other| std::ptr::eq(*other, table) || other.rivals(table)).collect();
    if rivals.len() > 1 {
        return Err(Error::SeveralTables { choices: list(rivals.iter().map(|rival| rival.as_option())) });
    }
    let unit = if in_sheet { "row" } else { "line" };
    let others =
        stretches.iter().filter(|other| !std::ptr::eq(*other, table) && !other.is_preamble_of(table));
    let others = list(others.map(Stretch::as_option));
    let mut warnings = Vec::new();
    if !others.is_empty() {
        warnings.push(format!("numbers outside the table were left out; to read them, give {others}"));
    }

    let mut table = stretches.swap_remove(index);
    if let Some(flaw) = table.flaw {
        return Err(*flaw);
    }
    if table.summary_rows > 0 && 2 * table.summary_rows < table.rows() {
        table.lines.rows -= table.summary_rows;
        let line = table.lines.line_of(table.rows());
        warnings.push(format!("{unit} {line} sums up the table, so the table ends before it"));
    }
    warnings.extend(table.warnings());
    for (values, width) in values.iter_mut().zip([choice.x_count, 1, 1]).filter(|pair| !pair.0.is_empty()) {
        values.truncate((table.offset + table.rows()) * width);
        values.drain(..table.offset * width);
        values.shrink_to_fit();
    }
    Ok(Accepted {
        values,
        lines: table.lines,
        skipped: table.skipped.rows,
        evidence: table.evidence,
        warnings,
    })
}

/// Words with data hard against them on both sides, and no header to start a new table.
fn stray_words(stretches: &[Stretch], table: usize) -> Option<&Interruption> {
    let interruption_above = |index: usize| {
        let words = stretches.get(index)?.before.as_ref()?;
        (index > 0 && words.header_line.is_none() && !words.is_set_apart).then_some(words)
    };
    let above = interruption_above(table).filter(|words| {
        let earlier = &stretches[table - 1];
        words.first.has_value
            || earlier.is_headed()
            || earlier.rows() > A_FEW
            || earlier.rivals(&stretches[table])
    });
    above.or(interruption_above(table + 1))
}

impl Stretch {
    fn rows(&self) -> usize {
        self.lines.rows
    }

    /// The line of a header right above it.
    fn header_line(&self) -> Option<usize> {
        self.before.as_ref()?.header_line.filter(|line| line + 3 >= self.first_line)
    }

    fn is_headed(&self) -> bool {
        self.header_line().is_some()
    }

    fn is_above(&self, surveyed: &Candidate) -> bool {
        surveyed.header.rows.last().is_some_and(|header| self.last_line < header.line)
    }

    fn is_preamble_of(&self, table: &Self) -> bool {
        let is_short = self.rows() <= A_FEW && self.rows() < table.rows();
        is_short && self.offset < table.offset && table.is_headed() && !self.is_headed()
    }

    /// Whether it is long enough to be what the user meant. The more it is like a table, the less that takes.
    fn rivals(&self, table: &Self) -> bool {
        let factor = match self.rows() {
            1 => 1,
            3..=10 if self.is_headed() => 3,
            ..=10 => 2,
            _ => 10,
        };
        factor * self.rows() >= table.rows() && !self.is_preamble_of(table)
    }

    fn as_option(&self) -> String {
        format!("--rows {}:{}", self.header_line().unwrap_or(self.first_line), self.last_line)
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        let places: Vec<_> = self.skipped.places.iter().map(ToString::to_string).collect();
        let (places, more) = (places.join("; "), if self.skipped.rows > places.len() { "; …" } else { "" });
        match self.skipped.rows {
            0 => {}
            1 => warnings.push(format!("skipped 1 row with a missing value ({places})")),
            rows => warnings.push(format!("skipped {rows} rows with a missing value ({places}{more})")),
        }
        let above = self
            .before
            .as_ref()
            .map(|words| &words.last)
            .filter(|words| words.cell.place.line + 1 == self.first_line);
        for words in above.into_iter().chain(&self.after) {
            if words.has_value && !is_summary_label(&words.cell.text) {
                warnings.push(format!("the row with {} was taken to lie outside the table", words.cell));
            }
        }
        if let Some(line) = self.first_uneven_line {
            warnings.push(format!(
                "line {line} has an unusual number of cells; between spaces an empty cell cannot be seen, \
                 so check that its columns line up"
            ));
        }
        warnings
    }
}

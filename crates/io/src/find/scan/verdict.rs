//! Which stretch of data is the table, and whether the others may be left out.

use super::assemble::{Assembly, Interruption, OddLines, Stretch};
use crate::Error;
use crate::cell::is_summary_label;
use crate::error::list;
use crate::find::Candidate;
use crate::find::choose::Choice;
use crate::find::convention::Evidence;
use crate::levels::Levels;
use crate::medium::Medium;
use crate::source::LineMap;

pub(in crate::find) struct Scanned {
    /// The blocks of [`Choice::widths`], row after row.
    pub(in crate::find) values: [Vec<f64>; 3],
    pub(in crate::find) levels: Levels,
    pub(in crate::find) lines: LineMap,
    /// The number of each row in the table, in which skipped rows count too.
    pub(in crate::find) row_numbers: LineMap,
    pub(in crate::find) skipped: usize,
    pub(in crate::find) evidence: Evidence,
    pub(in crate::find) warnings: Vec<String>,
}

/// So many numeric lines can be part of a preamble.
const A_FEW: usize = 5;

pub(super) fn table_of(
    assembly: Assembly,
    surveyed: &Candidate,
    choice: &Choice,
    medium: Medium,
) -> Result<Scanned, Error> {
    let Assembly { mut values, mut stretches, x_kind, levels, .. } = assembly;
    let mut flawed =
        stretches.iter_mut().filter(|stretch| stretch.overlaps(surveyed) && !stretch.is_above(surveyed));
    if let Some(flaw) = flawed.find_map(|stretch| stretch.flaw.take()) {
        return Err(*flaw);
    }
    stretches.retain(|stretch| stretch.rows() > 0);
    let surveyed_indices = (0..stretches.len()).rev().filter(|&index| stretches[index].overlaps(surveyed));
    let Some(index) = surveyed_indices.max_by_key(|&index| stretches[index].rows()) else {
        return Err(Error::NoRows {
            columns: list(choice.columns.iter().map(|column| format!("\"{}\"", column.name))),
        });
    };
    // `--rows` cannot choose among transposed stretches, so any words between them are a fault.
    let between = stretches.get(1).filter(|_| medium.is_transposed).and_then(|second| second.before.as_ref());
    if let Some(words) = between.or(stray_words(&stretches, index)) {
        return Err(Error::BadCell { cell: words.first.cell.clone(), wanted: x_kind });
    }
    let mut warnings = Vec::from_iter(judge_others(&stretches, &stretches[index])?);

    let mut table = stretches.swap_remove(index);
    if let Some(flaw) = table.flaw {
        return Err(*flaw);
    }
    warnings.extend(table.drop_summary(medium));
    warnings.extend(table.warnings());
    for (values, width) in values.iter_mut().zip(choice.widths()).filter(|(values, _)| !values.is_empty()) {
        values.truncate((table.offset + table.rows()) * width);
        values.drain(..table.offset * width);
        values.shrink_to_fit();
    }
    let Stretch { lines, row_numbers, skipped, evidence, .. } = table;
    Ok(Scanned { values, levels, lines, row_numbers, skipped: skipped.rows, evidence, warnings })
}

/// Refuses if another stretch may be the table that was meant, and warns of any that are left out.
fn judge_others(stretches: &[Stretch], table: &Stretch) -> Result<Option<String>, Error> {
    let is_table = |other: &Stretch| other.offset == table.offset;
    let is_rival = |other: &Stretch| other.rivals(table) && !other.is_ruled_out_by_names(table);
    let rivals: Vec<_> = stretches.iter().filter(|other| is_table(other) || is_rival(other)).collect();
    if rivals.len() > 1 {
        return Err(Error::SeveralTables { choices: list(rivals.into_iter().map(Stretch::as_option)) });
    }
    let others = stretches.iter().filter(|other| !is_table(other) && !other.is_preamble_of(table));
    let others = list(others.map(Stretch::as_option));
    Ok((!others.is_empty())
        .then(|| format!("numbers outside the table were left out; to read them, give {others}")))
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

    fn overlaps(&self, surveyed: &Candidate) -> bool {
        self.first_line <= surveyed.last_line && self.last_line >= surveyed.first_line()
    }

    fn is_above(&self, surveyed: &Candidate) -> bool {
        self.last_line < surveyed.header.last_line()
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

    /// Whether its own header lacks the names asked for. Words hard below the table may be a mere remark.
    fn is_ruled_out_by_names(&self, table: &Self) -> bool {
        let Some(words) = self.before.as_ref().filter(|_| self.is_headed()) else { return false };
        let is_one_line = words.first.cell == words.last.cell;
        !words.has_asked_names && (self.offset < table.offset || words.is_set_apart || !is_one_line)
    }

    /// Leaves out closing rows such as `Total`, and says so.
    fn drop_summary(&mut self, medium: Medium) -> Option<String> {
        if self.summary_rows == 0 || 2 * self.summary_rows >= self.rows() {
            return None;
        }
        self.lines.rows -= self.summary_rows;
        self.row_numbers.rows = self.lines.rows;
        let line = medium.row_label(self.lines.line_of(self.rows()));
        Some(format!("{} {line} sums up the table, so the table ends before it", medium.row_noun()))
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
            .filter(|words| words.last_line + 1 == self.first_line)
            .map(|words| &words.last);
        for words in above.into_iter().chain(&self.after) {
            if words.has_value && !is_summary_label(&words.cell.text) {
                warnings.push(format!("the row with {} was taken to lie outside the table", words.cell));
            }
        }
        if let Some(lines) = self.hashed.named().filter(|_| self.hashed.count < self.rows()) {
            warnings.push(format!(
                "the # on {lines} was read as part of a label; for a comment, put a space after it"
            ));
        }
        if let Some(lines) = self.commented_out.named() {
            warnings.push(format!(
                "the # on {lines} was read as starting a comment; if it is part of a label, put that in quotes"
            ));
        }
        if let Some(line) = self.uneven.first {
            warnings.push(format!(
                "line {line} has an unusual number of cells; between spaces an empty cell cannot be seen, \
                 so check that its columns line up"
            ));
        }
        warnings
    }
}

impl OddLines {
    /// `line 7 and 2 more`, if there are any.
    fn named(&self) -> Option<String> {
        self.first.map(|line| match self.count - 1 {
            0 => format!("line {line}"),
            more => format!("line {line} and {more} more"),
        })
    }
}

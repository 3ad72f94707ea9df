//! Tables that do not have one point to a row, so that their first two columns are not x and y.

use crate::find::Candidate;
use crate::find::survey::sample::{is_ordered, is_strictly_ordered, steps};

/// Fewer numbers on a line are far more often a plain table than a wrapped list.
const FEWEST_WRAPPED: usize = 5;
/// Fewer rows show no pattern.
const FEWEST_ROWS: usize = 3;

/// Whether the first row is x, and each row below it a series.
pub(super) fn lies_in_rows(table: &Candidate) -> bool {
    const FEWEST_POINTS: usize = 4;
    let Some(axis) = table.axis.as_ref().filter(|axis| axis.values.len() >= FEWEST_POINTS) else {
        return false;
    };
    let is_wide = axis.values.len() > 2 * table.rows;
    let is_header = table.header.last_line() == table.first_line();
    let is_under_names = table.header.has_names() && !is_header;
    match table.is_labelled() {
        _ if table.rows < 2 => false,
        true if is_under_names => axis.is_regular(),
        true => is_header || is_wide || axis.is_regular(),
        false => is_wide && !table.header.has_names(),
    }
}

/// How the points are wrapped, if each line holds several.
pub(super) fn wrapping(table: &Candidate) -> Option<&'static str> {
    let columns: Vec<_> = table.numeric_columns().collect();
    let rows = table.sample.rows_of(&columns);
    if rows.len() < FEWEST_ROWS || table.is_labelled() {
        return None;
    }
    let name = |index: usize| table.header.bare_name(columns[index]);
    // A point is one to three cells: `20,944` with a comma that passed as decimal, x and y, or those and σ.
    if (1..=3).any(|size| runs_across_lines(&rows, size) && name(0) == name(size)) {
        return Some("x and y in turns");
    }
    if table.header.has_names() || columns.len() < FEWEST_WRAPPED {
        return None;
    }
    let first: Vec<_> = rows.iter().map(|row| row[0]).collect();
    if steps(&first).all(|step| step.abs() == (columns.len() - 1) as f64) {
        return Some("one x, then the y of it and of those that follow");
    }
    let are_counts = rows.iter().flatten().all(|value| value.fract() == 0.0);
    let ends_short = !table.is_partial && table.last_width < table.width();
    ((ends_short || are_counts && !is_ordered(&first)) && are_alike(&rows)).then_some("a list of y, wrapped")
}

/// Whether the first of each `size` cells rises or falls along a line, and on to the next at a like pace.
fn runs_across_lines(rows: &[Vec<f64>], size: usize) -> bool {
    // Channels that are read one after another differ by far less than their rows do.
    const LEAST_PACE: f64 = 0.3;
    let width = rows[0].len();
    let points = width / size;
    if width < 4 || points < 2 || points * size != width {
        return false;
    }
    let x: Vec<_> = rows.iter().flatten().step_by(size).copied().collect();
    let along: f64 = rows.iter().map(|row| row[width - size] - row[0]).sum();
    let pace_along = along / (rows.len() * (points - 1)) as f64;
    let pace = (x[x.len() - 1] - x[0]) / (x.len() - 1) as f64;
    is_strictly_ordered(&x) && pace_along / pace > LEAST_PACE
}

/// Whether the ranges of all the columns overlap, as they do if they hold one quantity.
fn are_alike(rows: &[Vec<f64>]) -> bool {
    let (mut highest_low, mut lowest_high) = (f64::MIN, f64::MAX);
    for column in 0..rows[0].len() {
        let values = rows.iter().map(|row| row[column]);
        highest_low = highest_low.max(values.clone().fold(f64::MAX, f64::min));
        lowest_high = lowest_high.min(values.fold(f64::MIN, f64::max));
    }
    highest_low <= lowest_high
}

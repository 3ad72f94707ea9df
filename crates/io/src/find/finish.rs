//! From the scanned values to the columns that were asked for.

use ndarray::{Array2, ArrayView1};

use super::choose::Choice;
use super::request::{Found, Request};
use super::scan::Scanned;
use crate::cell::Clue;
use crate::cell::date::{NANOS_A_DAY, in_days};
use crate::medium::Medium;
use crate::source::LineMap;
use crate::{Column, Error, Kind, Source};

pub(super) fn finish(
    scanned: Scanned,
    choice: Choice,
    medium: Medium,
    request: &Request,
) -> Result<Found, Error> {
    let Scanned { values: [mut x, y, sigma], levels, lines, row_numbers, skipped, evidence, mut warnings } =
        scanned;
    let [_, y_width, _] = choice.widths();
    let Choice { mut columns, mut x_count, .. } = choice;
    if choice.joins_clock {
        x = join_clock(&x);
        columns.remove(1);
        x_count = 1;
    }
    if let Some(index) = choice.row_number_at {
        warnings.extend(review_row_numbers(&lines, &row_numbers, medium));
        x = with_row_numbers(&x, x_count, index, &row_numbers);
        columns.insert(index, Column::row_number());
        x_count += 1;
    }
    let [mut x, mut y] = [(x, x_count), (y, y_width)].map(|(values, width)| {
        Array2::from_shape_vec((lines.rows, width), values).expect("each row is whole")
    });

    for (column, values) in columns.iter_mut().zip(x.columns_mut().into_iter().chain(y.columns_mut())) {
        match (column.kind, evidence.cell_with(Clue::MonthAndShortYear)) {
            (Kind::Level, _) => column.levels = levels.renumber(values),
            (Kind::Time, _) => warnings.extend(review_times(column, values.view())),
            (Kind::Date, Some(cell)) if steps_by_years(values.view()) => {
                return Err(Error::MonthOrDay(cell.clone()));
            }
            _ => {}
        }
    }
    for (index, (column, codes)) in columns.iter_mut().zip(x.columns_mut()).enumerate() {
        match request.model {
            _ if column.kind != Kind::Level => {}
            Some(model) => column.recode(codes, &model[index])?,
            None => column.refuse_label(lines.rows, format!("{} {}", medium.row_noun(), lines.line_of(0)))?,
        }
    }
    warnings.extend(choice.warnings);
    let source =
        Source { file: request.file.to_owned(), sheet: None, curve: None, medium, lines, skipped, warnings };
    Ok(Found { x, y, sigma, columns, source })
}

/// Adds each time of day to the date before it.
fn join_clock(pairs: &[f64]) -> Vec<f64> {
    let join =
        |&[date, time]: &[f64; 2]| in_days(date.floor() as i64, (time * NANOS_A_DAY as f64).round() as i64);
    pairs.as_chunks().0.iter().map(join).collect()
}

/// Puts its number at `index` in each row of `width` values.
fn with_row_numbers(x: &[f64], width: usize, index: usize, numbers: &LineMap) -> Vec<f64> {
    let mut wider = Vec::with_capacity(x.len() + numbers.rows);
    for row in 0..numbers.rows {
        let (before, after) = x[row * width..][..width].split_at(index);
        wider.extend(before.iter().chain(&[numbers.line_of(row) as f64]).chain(after));
    }
    wider
}

/// A blank line may stand for a missing value, and then shifts the numbers of the rows after it.
fn review_row_numbers(lines: &LineMap, numbers: &LineMap, medium: Medium) -> Option<String> {
    let span = |map: &LineMap| map.line_of(map.rows - 1) - map.line_of(0);
    (span(lines) > span(numbers)).then(|| {
        format!(
            "x does not count the table's blank {}s or comments; write NA for a missing value",
            medium.row_noun()
        )
    })
}

/// Times that leave the day are durations. Times of day that pass midnight get a warning.
fn review_times(column: &mut Column, days: ArrayView1<f64>) -> Option<String> {
    if days.iter().any(|days| *days < 0.0 || *days >= 1.0) {
        column.kind = Kind::Duration;
        return None;
    }
    let mut drops = steps(&days).filter(|&step| step < 0.0).peekable();
    (drops.peek().is_some() && drops.all(|step| step < -0.5)).then(|| {
        format!(
            "the times in \"{}\" seem to pass midnight, but were read as one day; add their dates",
            column.name
        )
    })
}

/// Whether most steps are a year or more, as when the days `Jan-15`, `Jan-16` are read as months.
fn steps_by_years(days: ArrayView1<f64>) -> bool {
    let moves = || steps(&days).filter(|&step| step != 0.0);
    2 * moves().filter(|step| step.abs() >= 365.0).count() > moves().count()
}

fn steps(days: &ArrayView1<f64>) -> impl Iterator<Item = f64> {
    days.windows(2).into_iter().map(|pair| pair[1] - pair[0])
}

//! x and y where no flag gives them: the first two columns that hold measurements, if they can be meant.

use std::collections::HashSet;

use super::columns::{Columns, Pick, Picks};
use super::layout;
use crate::cell::date::is_year;
use crate::find::survey::sample::{is_ordered, steps};
use crate::{Error, Kind};

/// Warnings of columns that were passed over.
const MOST_WARNINGS: usize = 3;

pub(super) fn fill(columns: &Columns, picks: &mut Picks) -> Result<(), Error> {
    let (lacks_x, lacks_y) = (picks.x.is_empty(), picks.y.is_empty());
    if !lacks_x && !lacks_y {
        return Ok(());
    }
    check_layout(columns, picks)?;
    if lacks_x && is_one_column(columns, picks.by) {
        picks.x.push(Pick::RowNumber);
    }
    let free = free_columns(columns, picks)?;
    let mut rest = free.iter().copied();
    if picks.x.is_empty() {
        picks.x.push(Pick::Column(rest.next().ok_or_else(|| columns.too_few())?));
    }
    if lacks_y {
        // A second column of dates or times is hardly ever what was measured.
        let number = rest.clone().find(|&column| columns.table.kind(column) == Kind::Number);
        picks.y.push(number.or(rest.next()).ok_or_else(|| columns.too_few())?);
    }
    if let ([Pick::Column(x)], &[y]) = (&picks.x[..], &picks.y[..])
        && lacks_x
        && lacks_y
        && free.len() > 2
        && let Some(reason) = doubt_about(columns, *x, y)
    {
        return Err(Error::UnlikelyColumns { reason, columns: columns.listing() });
    }
    let last_default = if lacks_y { picks.y.first().copied() } else { picks.x_columns().next() };
    note_passed_over(columns, last_default.unwrap_or(0), picks);
    picks.warnings.extend(replicates_left_out(columns, picks).filter(|_| lacks_y));
    Ok(())
}

/// A warning if y is the first of some columns whose names differ only in a number, as `Abs 1` and `Abs 2` do.
/// One letter is not enough, as the wells of a plate have that.
fn replicates_left_out(columns: &Columns, picks: &Picks) -> Option<String> {
    let stem = |column: usize| {
        let name = columns.table.header.bare_name(column)?;
        Some(name.replace(|c: char| c.is_ascii_digit(), ""))
            .filter(|stem| stem.matches(char::is_alphabetic).count() > 1)
    };
    let y = *picks.y.first()?;
    let own = Some(stem(y)?);
    let last = (y + 1..columns.width()).take_while(|&column| stem(column) == own).last()?;
    // Names such as col1, col2 and col3 say nothing of what they hold.
    picks.columns().all(|column| column == y || stem(column) != own).then(|| {
        let (label, list) = (columns.label(y), format!("-y {}-{}", y + 1, last + 1));
        format!("only column {label} of those named alike was used; {list} gives a curve for each, and {list} --pool one from all")
    })
}

/// The first columns that hold anything, with no judgement of them.
pub(super) fn take_first_two(columns: &Columns, picks: &mut Picks) -> Result<(), Error> {
    let (tallies, taken) = (&columns.table.tallies, picks.columns().collect::<HashSet<_>>());
    let mut free =
        (0..tallies.len()).filter(|column| !tallies[*column].is_empty() && !taken.contains(column));
    let mut last_default = 0;
    if picks.x.is_empty() {
        last_default = free.next().ok_or_else(|| columns.too_few())?;
        picks.x.push(Pick::Column(last_default));
    }
    if picks.y.is_empty() {
        last_default = free.next().ok_or_else(|| columns.too_few())?;
        picks.y.push(last_default);
    }
    note_passed_over(columns, last_default, picks);
    Ok(())
}

fn check_layout(columns: &Columns, picks: &Picks) -> Result<(), Error> {
    if picks.x.is_empty() && columns.lies_in_rows() {
        return Err(Error::SeriesInRows { columns: columns.bare_listing() });
    }
    match layout::wrapping(columns.table).filter(|_| picks.y.is_empty()) {
        Some(layout) => {
            Err(Error::SeveralPointsOnALine { layout, hint: ", or give -x and -y if they are columns" })
        }
        None => Ok(()),
    }
}

/// Whether there is a column of numbers and no other, not even one that is not understood, but
/// for the one that the rows are grouped `by`.
fn is_one_column(columns: &Columns, by: Option<usize>) -> bool {
    let tallies = &columns.table.tallies;
    let is_used = |&column: &usize| {
        columns.is_named(column) || tallies.get(column).is_some_and(|tally| !tally.is_empty())
    };
    let mut used = (0..columns.width()).filter(is_used).filter(|&column| by != Some(column));
    used.next().is_some_and(|only| columns.table.kind(only) == Kind::Number) && used.next().is_none()
}

/// The columns of data that no flag names, less those that only keep count of the rows.
fn free_columns(columns: &Columns, picks: &mut Picks) -> Result<Vec<usize>, Error> {
    let needed = usize::from(picks.x.is_empty()) + usize::from(picks.y.is_empty());
    let taken: HashSet<_> = picks.columns().collect();
    let mut free: Vec<_> = columns.data_columns().filter(|column| !taken.contains(column)).collect();

    for column in beside_timestamp(columns, picks) {
        let is_number = |&other: &usize| other != column && columns.table.kind(other) == Kind::Number;
        if free.contains(&column)
            && free.len() > needed
            && (!picks.y.is_empty() || free.iter().any(is_number))
        {
            free.retain(|&other| other != column);
            if columns.is_named(column) && !is_called_counter(columns, column) {
                let label = columns.label(column);
                picks
                    .warnings
                    .push(format!("column {label} only identifies the rows, so a later column was used"));
            }
        }
    }

    let Some(leading) = columns.data_columns().next().filter(|leading| free.first() == Some(leading)) else {
        return Ok(free);
    };
    let is_counter = columns.table.sample.counts_rows(leading)
        || (is_called_counter(columns, leading) && counts_records(&columns.table.sample.column(leading)));
    if is_counter && free.len() > needed {
        if !columns.is_named(leading) && columns.is_named(free[1]) {
            free.remove(0);
        } else if free.len() > 2 || !picks.x.is_empty() {
            return Err(Error::RowCounter { columns: columns.listing() });
        }
    }
    Ok(free)
}

/// What loggers write around a timestamp: a station's or a record's number before it, or a record's after it.
fn beside_timestamp(columns: &Columns, picks: &Picks) -> Vec<usize> {
    let table = columns.table;
    let Some(timestamp) = columns.data_columns().find(|&column| is_timestamp(columns, column)) else {
        return Vec::new();
    };
    if picks.y.contains(&timestamp) {
        return Vec::new();
    }
    let is_identifier = |&column: &usize| {
        let values = table.sample.column(column);
        counts_records(&values)
            || (are_whole(&values) && values.len() > 1 && steps(&values).all(|step| step == 0.0))
    };
    let before = columns.data_columns().take_while(|&column| column < timestamp).filter(is_identifier);
    let after =
        columns.data_columns().find(|&column| column > timestamp && table.kind(column) == Kind::Number);
    before.chain(after.filter(|&column| counts_records(&table.sample.column(column)))).collect()
}

/// Dates, or times in order. Other times are measurements, such as those of laps.
fn is_timestamp(columns: &Columns, column: usize) -> bool {
    match columns.table.kind(column) {
        Kind::Number | Kind::Level => false,
        Kind::Date => true,
        Kind::Time | Kind::Duration => is_ordered(&columns.table.sample.column(column)),
    }
}

/// Whether the values count up by one from any start, though a few records may be lost.
fn counts_records(values: &[f64]) -> bool {
    let ones = steps(values).filter(|&step| step == 1.0).count();
    ones > 1
        && 4 * ones >= 3 * (values.len() - 1)
        && are_whole(values)
        && steps(values).all(|step| step > 0.0)
}

fn is_called_counter(columns: &Columns, column: usize) -> bool {
    const NAMES: [&str; 10] = ["#", "no", "nr", "number", "index", "id", "record", "rec", "scan", "pt"];
    let name = columns.table.header.bare_name(column).unwrap_or_default().to_lowercase();
    NAMES.contains(&name.trim_end_matches('.'))
}

fn are_whole(values: &[f64]) -> bool {
    values.iter().all(|value| value.fract() == 0.0)
}

/// Why y against x can hardly be meant, in a table that has other columns to offer.
fn doubt_about(columns: &Columns, x: usize, y: usize) -> Option<String> {
    let rows = columns.table.sample.rows_of(&[x, y]);
    let [xs, ys] = [0, 1].map(|index| rows.iter().map(|row| row[index]).collect::<Vec<_>>());
    let (x_label, y_label) = (columns.label(x), columns.label(y));
    let are_parts = |slow, fast| turn_as_wheels(slow, fast) || is_year_of(slow, fast);
    if are_parts(&xs, &ys) || are_parts(&ys, &xs) {
        return Some(format!("columns {x_label} and {y_label} seem to be parts of one date or index"));
    }
    let date =
        columns.data_columns().find(|&column| x < column && column < y && is_timestamp(columns, column))?;
    (columns.table.kind(x) == Kind::Number && !is_ordered(&xs))
        .then(|| format!("x may be column {x_label} or column {}", columns.label(date)))
}

/// Whether they turn as years and months do: `slow` mostly stands while `fast` goes on, and moves as it starts again.
fn turn_as_wheels(slow: &[f64], fast: &[f64]) -> bool {
    const FEWEST_ROWS: usize = 4;
    const DAYS_OF_A_YEAR: f64 = 366.0;
    let is_wheel = are_whole(fast) && fast.iter().all(|value| (0.0..=DAYS_OF_A_YEAR).contains(value));
    if !is_wheel || !are_whole(slow) || slow.len() < FEWEST_ROWS {
        return false;
    }
    let both = steps(slow).zip(steps(fast));
    let stands = both.clone().filter(|&(slow, _)| slow == 0.0).count();
    let turns = |way: f64| both.clone().all(|(slow, fast)| (slow == 0.0) == (way * fast >= 0.0));
    2 * stands >= slow.len() - 1 && (turns(1.0) || turns(-1.0))
}

/// Whether `years` repeat the whole part of decimal years, or recur beside months, in any order of rows.
fn is_year_of(years: &[f64], finer: &[f64]) -> bool {
    let distinct: HashSet<_> = years.iter().map(|year| year.to_bits()).collect();
    let are_months = are_whole(finer) && finer.iter().all(|month| (1.0..=12.0).contains(month));
    let are_decimal = years.iter().zip(finer).all(|(&year, decimal)| decimal.floor() == year);
    years.len() > 1
        && years.iter().all(|&year| is_year(year))
        && (are_decimal || are_months && 2 * distinct.len() <= years.len())
}

/// Warns of columns before `end` that the user may have meant, but that hold no numbers.
fn note_passed_over(columns: &Columns, end: usize, picks: &mut Picks) {
    let first = picks.columns().next().unwrap_or(0);
    let taken: HashSet<_> = picks.columns().collect();
    for column in (0..end).filter(|column| !taken.contains(column)) {
        let tally = &columns.table.tallies[column];
        picks.is_provisional |= tally.is_empty() && (first < column || columns.is_named(column));
        let reason = match &tally.first_text {
            Some(cell) if !tally.is_numeric() && 2 * (tally.near_misses + tally.values()) > tally.texts => {
                format!("holds text such as {cell}")
            }
            None if tally.is_empty() && columns.is_named(column) => "has no values".to_owned(),
            _ => continue,
        };
        if picks.warnings.len() < MOST_WARNINGS {
            picks
                .warnings
                .push(format!("column {} {reason}, so a later column was used", columns.label(column)));
        }
    }
}

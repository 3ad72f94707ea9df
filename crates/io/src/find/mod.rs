//! Finding the table among the rows of a text file or a sheet.
//!
//! 1. `survey` reads until it has seen enough of a table to know what each column holds.
//! 2. `header` names the columns, and `columns` chooses among them.
//! 3. `plan` sorts every row of the file by its chosen cells alone, so rows can be shared among threads.
//! 4. `assemble` puts the sorted rows together in order, and `verdict` says which of them are the table.
//! 5. `convention` settles the decimal mark and the date order. If the guess was wrong, 3 and 4 run again.

mod assemble;
mod columns;
mod convention;
mod header;
mod plan;
mod survey;
mod verdict;

use std::ops::ControlFlow;

use ndarray::{Array2, ArrayView1};

pub(crate) use assemble::Assembly;
pub(crate) use plan::{Batch, Plan};
pub(crate) use survey::{Candidate, GLANCE, Survey};

use crate::cell::date::{NANOS_A_DAY, in_days};
use crate::row::Row;
use crate::{Column, Delimiter, Error, Kind, ReadOptions, Source};

/// What the caller is after.
pub(crate) struct Request<'a> {
    pub(crate) options: &'a ReadOptions,
    /// The x columns of a model, if only those are wanted.
    pub(crate) model: Option<&'a [Column]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Medium<'a> {
    Text(Delimiter),
    Sheet(&'a str),
}

impl Medium<'_> {
    fn is_sheet(self) -> bool {
        matches!(self, Self::Sheet(_))
    }
}

pub(crate) type Visitor<'a> = dyn FnMut(&Row) -> ControlFlow<()> + 'a;

/// Rows that can be read from the top any number of times.
pub(crate) trait Grid {
    fn medium(&self) -> Medium<'_>;

    /// Shows each row to `visit` until it breaks.
    fn visit(&mut self, visit: &mut Visitor) -> Result<(), Error>;

    /// Sorts every row by `plan`, and adds them to `assembly` in order.
    fn scan(&mut self, plan: &Plan, assembly: &mut Assembly) -> Result<(), Error> {
        const BATCH_ROWS: usize = 1024;
        let (mut batch, mut rows, mut outcome) = (Batch::default(), 0, Ok(()));
        self.visit(&mut |row| {
            plan.sort(row, &mut batch);
            rows += 1;
            if rows % BATCH_ROWS == 0 {
                outcome = assembly.add(&mut batch);
            }
            if outcome.is_err() || row.line >= *plan.lines.end() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        outcome.and_then(|()| assembly.add(&mut batch))
    }
}

/// The chosen columns, in the order x, y, σ. Those not asked for are empty.
pub(crate) struct Found {
    pub(crate) x: Array2<f64>,
    pub(crate) y: Vec<f64>,
    pub(crate) sigma: Vec<f64>,
    pub(crate) columns: Vec<Column>,
    pub(crate) source: Source,
}

/// The most table-like run of rows, reading no further once one has `enough` of them.
pub(crate) fn survey(
    grid: &mut dyn Grid,
    request: &Request,
    enough: usize,
) -> Result<Option<Candidate>, Error> {
    let mut survey = Survey::new(request, grid.medium(), enough);
    grid.visit(&mut |row| survey.push(row))?;
    Ok(survey.finish())
}

/// Reads the table that `candidate` is the start of.
pub(crate) fn extract(
    grid: &mut dyn Grid,
    mut candidate: Candidate,
    file: &str,
    request: &Request,
) -> Result<Found, Error> {
    let in_sheet = grid.medium().is_sheet();
    let mut choice = columns::choose(&candidate, request, in_sheet);
    if candidate.is_partial && choice.as_ref().is_ok_and(|choice| choice.is_provisional) {
        candidate = survey(grid, request, usize::MAX)?.unwrap_or(candidate);
        choice = columns::choose(&candidate, request, in_sheet);
    }
    let mut choice = choice?;

    let mut convention = convention::guess(&candidate.evidence, request.options, grid.medium());
    let mut is_guess = true;
    let (mut table, notes) = loop {
        let plan = Plan::new(&candidate, &choice, convention, request.options, grid.medium());
        let mut assembly = Assembly::new(&choice);
        grid.scan(&plan, &mut assembly)?;
        let table = verdict::table_of(assembly, &candidate, &choice, in_sheet)?;
        let (settled, notes) = convention::settle(
            &table.evidence,
            &candidate.evidence,
            convention,
            request.options,
            grid.medium(),
        )?;
        if settled == convention || !is_guess {
            break (table, notes);
        }
        (convention, is_guess) = (settled, false);
    };

    let [mut x, y, sigma] = table.values;
    if choice.joins_clock {
        x = join_clock(&x);
        choice.columns.remove(1);
        choice.x_count = 1;
    }
    let x = Array2::from_shape_vec((table.lines.rows, choice.x_count), x).expect("each row has every x");
    let values = x.columns().into_iter().chain([y.as_slice().into()]);
    for (column, days) in choice.columns.iter_mut().zip(values).filter(|pair| pair.0.kind == Kind::Time) {
        table.warnings.extend(review_times(column, days));
    }
    table.warnings.extend(choice.warnings.into_iter().chain(notes));
    let sheet = if let Medium::Sheet(name) = grid.medium() { Some(name.to_owned()) } else { None };
    let (lines, skipped, warnings) = (table.lines, table.skipped, table.warnings);
    let source = Source { file: file.to_owned(), sheet, lines, skipped, warnings };
    Ok(Found { x, y, sigma, columns: choice.columns, source })
}

/// Times that leave the day are durations. Times of day that pass midnight get a warning.
fn review_times(column: &mut Column, days: ArrayView1<f64>) -> Option<String> {
    if days.iter().any(|days| !(0.0..1.0).contains(days)) {
        column.kind = Kind::Duration;
        return None;
    }
    let mut drops =
        days.windows(2).into_iter().map(|pair| pair[0] - pair[1]).filter(|&drop| drop > 0.0).peekable();
    (drops.peek().is_some() && drops.all(|drop| drop > 0.5)).then(|| {
        format!(
            "the times in \"{}\" seem to pass midnight, but were read as one day; add their dates",
            column.name
        )
    })
}

/// Adds each time of day to the date before it.
fn join_clock(pairs: &[f64]) -> Vec<f64> {
    let join =
        |&[date, time]: &[f64; 2]| in_days(date.floor() as i64, (time * NANOS_A_DAY as f64).round() as i64);
    pairs.as_chunks().0.iter().map(join).collect()
}

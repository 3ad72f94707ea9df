//! Finding the table among the rows of a text file or a sheet.
//!
//! A file comes as a `grid` of rows, which `transpose` may turn. Then there are three steps:
//!
//! 1. `survey` reads just enough to know where the table starts, and what its columns hold and are called.
//! 2. `choose` says which columns are x, y and σ.
//! 3. `scan` reads those columns from every row, and judges whatever else it meets.
//!
//! `convention` settles the decimal mark and the date order. If the guess was wrong, the scan runs again.
//! `finish` turns the scanned values into the columns that were asked for.

mod choose;
mod convention;
mod finish;
mod grid;
mod request;
mod scan;
mod survey;
mod transpose;

pub(crate) use grid::{Grid, Visitor};
pub(crate) use request::{Found, Request};
pub(crate) use scan::{Assembly, Batch, Plan};
pub(crate) use survey::{Candidate, GLANCE, survey, why_no_table};
pub(crate) use transpose::oriented;

use self::choose::Choice;
use self::scan::Scanned;
use crate::{Error, ReadOptions};

/// Reads the table that `glimpse`, from a survey of the first rows, is the start of.
pub(crate) fn extract(grid: &mut dyn Grid, glimpse: Candidate, request: &Request) -> Result<Found, Error> {
    let (table, choice) = choose_columns(grid, glimpse, request)?;
    let scanned = scan_until_settled(grid, &table, &choice, request.options)?;
    finish::finish(scanned, choice, grid.medium(), request)
}

/// Surveys the whole file only if its first rows leave the choice open.
fn choose_columns(
    grid: &mut dyn Grid,
    glimpse: Candidate,
    request: &Request,
) -> Result<(Candidate, Choice), Error> {
    let choice = choose::choose(&glimpse, request, grid.medium());
    let may_lie_further_down = match &choice {
        Ok(choice) => choice.is_provisional,
        Err(error) => matches!(
            error,
            Error::NoSuchColumn { .. } | Error::LacksColumns { .. } | Error::TooFewColumns { .. }
        ),
    };
    if !(glimpse.is_partial && may_lie_further_down) {
        return Ok((glimpse, choice?));
    }
    let table = survey(grid, request, usize::MAX)?.unwrap_or(glimpse);
    let choice = choose::choose(&table, request, grid.medium())?;
    Ok((table, choice))
}

/// Scans by the convention of the first rows, and once more if later rows show another.
fn scan_until_settled(
    grid: &mut dyn Grid,
    table: &Candidate,
    choice: &Choice,
    options: &ReadOptions,
) -> Result<Scanned, Error> {
    let medium = grid.medium();
    let mut convention = convention::guess(&table.evidence, options, medium);
    let mut is_guess = true;
    loop {
        let mut scanned = scan::scan(grid, table, choice, convention, options)?;
        let (settled, note) =
            convention::settle(&scanned.evidence, &table.evidence, convention, options, medium)?;
        if settled == convention || !is_guess {
            scanned.warnings.extend(note);
            return Ok(scanned);
        }
        (convention, is_guess) = (settled, false);
    }
}

//! Reading the chosen columns from every row.
//!
//! The `plan` sorts each row on its own into a `batch`, so rows can be shared among threads. `assemble` joins
//! the batches in order into stretches of data, and the `verdict` says which stretch is the table.

pub(super) mod assemble;
pub(super) mod batch;
pub(super) mod plan;
mod verdict;

pub(crate) use assemble::Assembly;
pub(crate) use batch::Batch;
pub(crate) use plan::Plan;
pub(super) use verdict::Scanned;

use super::choose::Choice;
use super::grid::Grid;
use super::survey::Candidate;
use crate::cell::Convention;
use crate::{Error, ReadOptions};

pub(super) fn scan(
    grid: &mut dyn Grid,
    table: &Candidate,
    choice: &Choice,
    convention: Convention,
    options: &ReadOptions,
) -> Result<Scanned, Error> {
    let plan = Plan::new(table, choice, convention, options, grid.medium());
    let mut assembly = Assembly::new(choice);
    grid.scan(&plan, &mut assembly)?;
    verdict::table_of(assembly, table, choice, grid.medium())
}

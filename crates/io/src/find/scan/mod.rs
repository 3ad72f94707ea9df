//! Reading the chosen columns from every row.
//!
//! The `plan` sorts each row on its own into a `batch`, so rows can be shared among threads. `assemble` joins
//! the batches in order into stretches of data, and the `verdict` says which stretch is the table.

mod assemble;
mod batch;
mod plan;
mod verdict;

pub(crate) use assemble::Assembly;
pub(crate) use batch::Batch;
pub(crate) use plan::Plan;

use super::choose::Choice;
use super::convention::Evidence;
use super::{Candidate, Grid};
use crate::cell::Convention;
use crate::levels::Levels;
use crate::source::LineMap;
use crate::{Error, ReadOptions};

pub(super) struct Scanned {
    /// The blocks of [`Choice::widths`], row after row.
    pub(super) values: [Vec<f64>; 3],
    pub(super) levels: Levels,
    pub(super) lines: LineMap,
    /// The number of each row in the table, in which skipped rows count too.
    pub(super) row_numbers: LineMap,
    pub(super) skipped: usize,
    pub(super) evidence: Evidence,
    pub(super) warnings: Vec<String>,
}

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

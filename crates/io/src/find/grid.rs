//! What text files and sheets have in common.

use std::ops::ControlFlow;

use super::scan::assemble::Assembly;
use super::scan::batch::Batch;
use super::scan::plan::Plan;
use crate::Error;
use crate::medium::Medium;
use crate::row::Row;

pub(crate) type Visitor<'a> = dyn FnMut(&Row) -> ControlFlow<()> + 'a;

/// Rows that can be read from the top any number of times.
pub(crate) trait Grid {
    fn medium(&self) -> Medium;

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

//! Threads whose results do not depend on how many there are.

use std::ops::Range;
use std::sync::OnceLock;

use ndarray::{ArrayViewMut2, Axis};
use rayon::prelude::*;

use super::memory;

/// Halves `range` until its pieces are at most `longest`, maps each, and merges them in order.
///
/// The tree depends on the lengths alone, and a single piece starts no thread.
pub fn reduce<T: Send>(
    range: Range<usize>,
    longest: usize,
    map: &(impl Fn(Range<usize>) -> T + Sync),
    merge: &(impl Fn(T, T) -> T + Sync),
) -> T {
    if range.len() <= longest.max(1) {
        return map(range);
    }
    let middle = range.start + range.len() / 2;
    let (left, right) = rayon::join(
        || reduce(range.start..middle, longest, map, merge),
        || reduce(middle..range.end, longest, map, merge),
    );
    merge(left, right)
}

/// So many rows of light work are worth a thread's task.
pub const ROWS_A_TASK: usize = 1 << 15;

/// The sum of `term` over the rows up to `count`.
pub fn sum(count: usize, term: impl Fn(usize) -> f64 + Sync) -> f64 {
    reduce(0..count, ROWS_A_TASK, &|rows| rows.map(&term).sum::<f64>(), &|a, b| a + b)
}

/// `value` at each of the rows up to `count`.
pub fn tabulate(count: usize, value: impl Fn(usize) -> f64 + Sync) -> Vec<f64> {
    if count <= ROWS_A_TASK {
        return (0..count).map(value).collect();
    }
    let mut values = memory::zeros(count);
    values.par_chunks_mut(ROWS_A_TASK).enumerate().for_each(|(task, values)| {
        values.iter_mut().zip(task * ROWS_A_TASK..).for_each(|(out, row)| *out = value(row));
    });
    values
}

/// What `find` gives for the pieces of `range`, of at most `longest`, one after another.
pub fn gather<T: Send>(
    range: Range<usize>,
    longest: usize,
    find: impl Fn(Range<usize>) -> Vec<T> + Sync,
) -> Vec<T> {
    reduce(range, longest, &find, &|mut found, more| {
        found.extend(more);
        found
    })
}

/// `range` in consecutive pieces of at most `length`.
pub fn pieces(range: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> {
    let end = range.end;
    range.step_by(length.max(1)).map(move |start| start..end.min(start + length.max(1)))
}

/// Calls `work` on runs of the matrix's rows, with the first row of each; on all threads if it is large.
pub(crate) fn for_rows(mut matrix: ArrayViewMut2<f64>, work: impl Fn(usize, ArrayViewMut2<f64>) + Sync) {
    let each = ((1 << 17) / matrix.ncols().max(1)).max(1);
    if matrix.nrows() <= each {
        return work(0, matrix);
    }
    let runs: Vec<_> = matrix.axis_chunks_iter_mut(Axis(0), each).collect();
    runs.into_par_iter().enumerate().for_each(|(index, run)| work(index * each, run));
}

/// Like `get_or_init`, but it never waits: a thread whose tasks are making the value may take up another that needs it.
pub(crate) fn kept<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = make();
        cell.get_or_init(|| value)
    })
}

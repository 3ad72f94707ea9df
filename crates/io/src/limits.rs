//! The largest input that is read. Anything larger is refused with [`Error::TooLarge`].

use crate::Error;

/// Bytes in a file.
pub const FILE_BYTES: u64 = 16 << 30;
/// Lines in a text file.
pub const LINES: u64 = 1_000_000_000;
/// Bytes in a line of a text file.
pub const LINE_BYTES: u64 = 16 << 20;
/// Columns in a text file.
pub const COLUMNS: u64 = 500_000;
/// Unpacked bytes in a sheet of a workbook, which is streamed, or in a gzip file.
pub const SHEET_BYTES: u64 = 2 << 30;
/// Bytes in a part of a workbook that is held in memory: its strings, its styles, or a whole xls file.
/// Also the bytes of text in a table that is transposed.
pub const HELD_BYTES: u64 = 128 << 20;
/// Cells in the rectangles that the sheets of an xls file span.
pub const XLS_CELLS: u64 = 17_000_000;
/// Filled cells in a table that is transposed, which is held in memory.
pub const TRANSPOSED_CELLS: u64 = 4_000_000;

pub(crate) fn check(what: &'static str, size: u64, limit: u64) -> Result<(), Error> {
    if size > limit { Err(Error::TooLarge { what, limit }) } else { Ok(()) }
}

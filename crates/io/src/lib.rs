//! Tables in and out of text files and workbooks, for ridge-basis.
//!
//! [`read`] finds the table in a file as people and instruments save it, among titles, settings and
//! footers. Where a file allows two readings, the error names the option that settles it.
//!
//! ```
//! use ridge_basis_io::{ReadOptions, read};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("run.csv");
//! std::fs::write(&path, "Sample 7\n\nT;R\n[K];[ohm]\n0,5;1,25\n1,5;n/a\n2,5;3,75\nTotal;5\n")?;
//! let table = read(&path, &ReadOptions::default())?;
//! assert_eq!(table.y, [1.25, 3.75]);
//! assert_eq!(table.y_column.name, "R [ohm]");
//! assert_eq!(table.source.skipped(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`write_csv`] and [`Workbook`] write results, and [`write_atomically`] puts them on disk.

// Reading goes one way: `text` and `workbook` turn a file into rows, `cell` says what each cell
// holds, and `find` picks the table out of the rows by one set of rules for both.
mod cell;
mod curves;
mod error;
mod find;
mod input;
mod kind;
mod levels;
pub mod limits;
mod medium;
mod notation;
mod options;
mod read;
mod row;
mod source;
mod table;
mod text;
mod workbook;
mod write;

pub use curves::{Curves, read_curves};
pub use error::Error;
pub use kind::Kind;
pub use options::{DateOrder, Decimal, Delimiter, ReadOptions};
pub use read::{read, read_inputs};
pub use row::{Place, Quote};
pub use source::Source;
pub use table::{Column, Inputs, Table};
pub use write::{
    Chart, OutColumn, Series, SeriesStyle, Setting, TableFormat, Workbook, check_output, check_sheet_size,
    is_standard_output, write_atomically, write_csv,
};

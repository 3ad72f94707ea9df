//! What can go wrong, and what to do about it.

use std::path::PathBuf;

use crate::{Kind, Quote};

/// Why a table could not be read or written. Messages name the flags of the `ridge` command, which
/// are the fields of [`ReadOptions`](crate::ReadOptions).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    /// Any fault in reading, with the file and sheet where it lies.
    #[error("{origin}: {cause}")]
    In { origin: String, cause: Box<Error> },
    /// The system refused to read or write.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// One of the [`limits`](crate::limits) is passed.
    #[error("more than {limit} {what}, which is the limit; split the file or export fewer columns")]
    TooLarge { what: &'static str, limit: u64 },
    /// The chosen columns do not fit in memory.
    #[error("the table does not fit in memory; choose fewer columns, or part of it with --rows")]
    OutOfMemory,
    /// An option has a value that means nothing.
    #[error("\"{value}\" is not {wanted}")]
    Invalid { value: String, wanted: &'static str },
    /// An option means nothing for this file or this job.
    #[error("{flag} does not apply to {subject}; leave it out")]
    Inapplicable { flag: &'static str, subject: &'static str },

    /// A workbook cannot be unpacked.
    #[error("not a readable workbook ({0}); if it opens in a spreadsheet, save it again with no password")]
    Damaged(String),
    /// A gzip file cannot be unpacked.
    #[error("the gzip data are damaged or cut off ({0}); copy or download the file again")]
    DamagedGzip(std::io::Error),
    /// The sheet asked for does not exist.
    #[error("no sheet is named \"{name}\"; the sheets are {sheets}")]
    NoSuchSheet { name: String, sheets: String },
    /// The file is in some binary format.
    #[error("neither text nor a workbook; export it as CSV, or give --encoding if it is text")]
    Binary,
    /// The file has no bytes.
    #[error("the file is empty")]
    Empty,
    /// Nothing looks like a table.
    #[error("found no rows with columns of numbers{hint}")]
    NoTable { hint: &'static str },
    /// Nothing looks like a table, since the cells that might be values are not understood.
    #[error("found no rows with columns of numbers: {0} is neither a number nor a date in a known form")]
    NoValues(Quote),
    /// The file has a point after a point along each line.
    #[error("each line holds several points ({layout}); export the data with one point to a line{hint}")]
    SeveralPointsOnALine { layout: &'static str, hint: &'static str },
    /// A JCAMP-DX file stores its values divided by a factor.
    #[error("the values of this JCAMP-DX file are scaled ({0}); export the data as plain x and y")]
    ScaledValues(String),
    /// The table's first row is an axis, and no columns were chosen.
    #[error("the series seem to lie in rows; give --transpose, or choose -x and -y from {columns}")]
    SeriesInRows { columns: String },
    /// No row has a value in every chosen column.
    #[error("no row has a value in each of the columns {columns}; choose others with -x and -y")]
    NoRows { columns: String },
    /// Several tables of comparable length share the chosen columns.
    #[error("there is more than one table; choose with {choices}")]
    SeveralTables { choices: String },

    /// The table has too few numeric columns.
    #[error("x and y need a column of numbers each, but the columns are {columns}")]
    TooFewColumns { columns: String },
    /// The first column may be x, or may only number the rows.
    #[error(
        "the first column counts the rows, so it may or may not be data; choose -x and -y from {columns}"
    )]
    RowCounter { columns: String },
    /// The first two columns can hardly be meant as x and y.
    #[error("{reason}; choose -x and -y from {columns}")]
    UnlikelyColumns { reason: String, columns: String },
    /// A chosen column holds no value that is understood.
    #[error("column {column} holds neither numbers nor dates, but text such as {cell}{hint}")]
    TextColumn { column: String, cell: Quote, hint: &'static str },
    /// An x column has a new text in nearly every row.
    #[error(
        "column \"{column}\" holds neither numbers nor dates, but {levels} different texts in {rows} rows, such as \"{cell}\" at {first}, so it is a label and no factor; leave it out of -x"
    )]
    Label { column: String, cell: String, levels: usize, rows: usize, first: String },
    /// A factor has a level that the model's does not.
    #[error("{level} is not a level that column {column} had in the fit; those are {levels}")]
    UnknownLevel { column: String, level: String, levels: String },
    /// A column asked for does not exist.
    #[error("there is no column \"{name}\"; the columns are {columns}")]
    NoSuchColumn { name: String, columns: String },
    /// Several columns have the name asked for.
    #[error("more than one column is named \"{name}\"; give its position instead")]
    AmbiguousName { name: String },
    /// A column is chosen twice.
    #[error("column {column} is chosen twice; give each of -x, -y, --by and --sigma columns of its own")]
    ChosenTwice { column: String },
    /// A file lacks the columns that a model was fitted to.
    #[error("the model needs {lacking}, but the columns are {columns}; rename them, or choose with -x")]
    LacksColumns { lacking: String, columns: String },
    /// The number of x columns is not the model's.
    #[error("-x gives {given} columns, but the model has {wanted}")]
    ColumnCount { given: usize, wanted: usize },
    /// A column holds dates where the model had numbers, or the like.
    #[error("column {column} must hold {} in each row, as it did when the model was fitted", wanted.noun())]
    WrongKind { column: String, wanted: Kind },

    /// A cell of the table holds something else than its column does.
    #[error(
        "{cell} is not {}; correct it, name it with --missing, or leave its row out with --rows",
        wanted.noun()
    )]
    BadCell { cell: Quote, wanted: Kind },
    /// A number is in brackets, which may mean that it is negative, uncertain or an error bar.
    #[error("{0} is in brackets; write it with a minus if it is negative, and without them if not")]
    Bracketed(Quote),
    /// An amount is in another currency than the rest of its column.
    #[error("{0} has a currency that the rest of its column does not; write the column in one currency")]
    OtherCurrency(Quote),
    /// A formula was saved without its result.
    #[error("{0} is a formula with no stored result; open the workbook, recalculate all and save it")]
    Uncalculated(crate::Place),
    /// A standard deviation is zero or negative.
    #[error("sigma must be positive, but is {0}; correct it, or empty the cell to skip its row")]
    BadSigma(Quote),
    /// A row has surplus cells, as when a number holds a comma and no quotes.
    #[error(
        "line {line} has {cells} cells where the table has {width}, as if a comma split a number; \
         put such numbers in quotes, or give --decimal comma if there is one column, \
         or --delimiter comma if the cells are right"
    )]
    SplitNumber { line: usize, cells: usize, width: usize },
    /// No cell shows which is the decimal mark.
    #[error("{0} may have a decimal comma or grouped thousands; give --decimal comma or --decimal point")]
    AmbiguousDecimal(Quote),
    /// No cell shows the order of day, month and year.
    #[error("{0} can be read as more than one date; give --date-order dmy, mdy or ymd")]
    AmbiguousDate(Quote),
    /// Cells like `Jan-15` step from day to day, if they do not step from year to year.
    #[error("{0} may be a month of a year or a day of a month; write the dates with four-digit years")]
    MonthOrDay(Quote),
    /// Two cells follow different conventions.
    #[error("{} and {} are written in different ways; correct the one that {flag} would not fit", cells[0], cells[1])]
    Disagreement { cells: Box<[Quote; 2]>, flag: &'static str },
    /// A cell does not follow the convention given.
    #[error("{cell} does not fit the {flag} given; correct one or the other")]
    Contradiction { cell: Quote, flag: &'static str },

    /// An output would replace an input.
    #[error("{} is also the input; choose another name for the output", .0.display())]
    OverwritesInput(PathBuf),
    /// An output cannot be written.
    #[error("cannot write {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: std::io::Error },
    /// An output's extension names no table format.
    #[error("cannot tell the format of {}; end its name with .csv or .xlsx", .0.display())]
    UnknownFormat(PathBuf),
    /// A table is larger than a sheet.
    #[error("a sheet holds at most {limit} {what}, and this table has {size}; write a .csv file instead")]
    SheetFull { what: &'static str, size: usize, limit: usize },
    /// A workbook cannot be put together.
    #[error("cannot make the workbook: {0}")]
    Workbook(String),
}

impl Error {
    /// The fault itself, without the file that it lies in.
    pub fn cause(&self) -> &Self {
        match self {
            Self::In { cause, .. } => cause,
            other => other,
        }
    }

    /// Says where the fault lies, unless that is known already.
    pub(crate) fn within(self, origin: &str) -> Self {
        match self {
            Self::In { .. } => self,
            cause => Self::In { origin: origin.to_owned(), cause: Box::new(cause) },
        }
    }
}

/// Joins the first few items, so that a message stays short however wide the table is.
pub(crate) fn list(items: impl IntoIterator<Item = String>) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(12).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

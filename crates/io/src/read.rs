//! Reading a table from a file of any format.

use std::path::Path;

use crate::find::{self, Found, Request};
use crate::text::TextFile;
use crate::{Column, Error, Inputs, ReadOptions, Table, input, workbook};

/// Reads x, y and σ from a text file or a workbook, either of which may be gzipped. The path `-` is standard input.
///
/// The format is told from the content, not from the name. A row with a missing value is skipped, and
/// reported in [`Source::warnings`](crate::Source::warnings).
///
/// # Errors
/// The file cannot be read, holds no table, holds text where a number belongs, allows more than one
/// reading, or passes one of the [`limits`](crate::limits); or an option does not fit the file.
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Table, Error> {
    const SUBJECT: &str = "a job that takes one curve";
    refuse_given(&[("--by", options.by.is_some()), ("--pool", options.pool)], SUBJECT)?;
    let found = find_in(path.as_ref(), options, None)?;
    refuse_given(&[("a list in -y", found.y.ncols() > 1)], SUBJECT)?;
    Ok(found.into_table())
}

impl Found {
    /// The table of its one y column.
    pub(crate) fn into_table(self) -> Table {
        let Self { x, y, sigma, mut columns, source } = self;
        let sigma_column = columns.pop_if(|_| !sigma.is_empty());
        let (y, y_column) = (y.into_raw_vec_and_offset().0, columns.remove(x.ncols()));
        let sigma = sigma_column.is_some().then_some(sigma);
        Table { x, y, sigma, x_columns: columns, y_column, sigma_column, source }
    }
}

/// Reads the x columns that a model was fitted to, `wanted`, from another file.
///
/// They are `options.x` if given, and are otherwise matched by name. Positions count only where the
/// model's columns had no header, or where the file has none and just that many numeric columns.
///
/// # Errors
/// As for [`read`]; or the file lacks a column, or has numbers where the model had dates or the like.
pub fn read_inputs(
    path: impl AsRef<Path>,
    options: &ReadOptions,
    wanted: &[Column],
) -> Result<Inputs, Error> {
    let subject = "a file to predict at";
    refuse_given(
        &[
            ("-y", options.y.is_some()),
            ("--pool", options.pool),
            ("--by", options.by.is_some()),
            ("--sigma", options.sigma.is_some()),
        ],
        subject,
    )?;
    if wanted.is_empty() {
        return Err(Error::ColumnCount { given: options.x.len(), wanted: 0 });
    }
    let Found { x, mut columns, source, .. } = find_in(path.as_ref(), options, Some(wanted))?;
    columns.truncate(x.ncols());
    Ok(Inputs { x, x_columns: columns, source })
}

pub(crate) fn find_in(path: &Path, options: &ReadOptions, model: Option<&[Column]>) -> Result<Found, Error> {
    if let Some(rows) = options.rows.as_ref().filter(|rows| rows.is_empty() || *rows.start() == 0) {
        let rows = format!("{}:{}", rows.start(), rows.end());
        return Err(crate::options::invalid(&rows, "a range for --rows; give FIRST:LAST, counted from 1"));
    }
    let file = input::name_of(path);
    read_any(path, &Request { options, model, file: &file }).map_err(|error| error.within(&file))
}

fn read_any(path: &Path, request: &Request) -> Result<Found, Error> {
    let (options, mut input) = (request.options, input::open(path)?);
    if let Some(container) = workbook::container_of(&mut input)? {
        let text_flags =
            [("--delimiter", options.delimiter.is_some()), ("--encoding", options.encoding.is_some())];
        refuse_given(&text_flags, "a workbook")?;
        return workbook::read(input, container, request);
    }
    refuse_given(&[("--sheet", options.sheet.is_some())], "a text file")?;
    // UTF-16 with no byte-order mark has a zero in every other byte.
    let has_zeros = options.encoding.is_none() && input::first_bytes(&mut input, 2)?.contains(&0);
    let mut text = find::oriented(TextFile::new(input, request)?, options)?;
    match find::survey(&mut *text, request, find::GLANCE)? {
        Some(glimpse) => find::extract(&mut *text, glimpse, request),
        None if has_zeros => Err(Error::Binary),
        None => Err(find::why_no_table(&mut *text, request, "")),
    }
}

pub(crate) fn refuse_given(flags: &[(&'static str, bool)], subject: &'static str) -> Result<(), Error> {
    flags.iter().find(|flag| flag.1).map_or(Ok(()), |&(flag, _)| Err(Error::Inapplicable { flag, subject }))
}

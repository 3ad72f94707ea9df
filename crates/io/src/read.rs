//! Reading a table from a file of any format.

use std::path::Path;

use crate::find::{self, Found, Request};
use crate::text::TextFile;
use crate::{Column, Error, Inputs, ReadOptions, Table, input, workbook};

/// Reads x, y and σ from a text file or a workbook. The path `-` is standard input.
///
/// The format is told from the content, not from the name. A row with a missing value is skipped, and
/// reported in [`Source::warnings`](crate::Source::warnings).
///
/// # Errors
/// The file cannot be read, holds no table, holds text where a number belongs, allows more than one
/// reading, or passes one of the [`limits`](crate::limits); or an option does not fit the file.
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Table, Error> {
    let Found { x, y, sigma, mut columns, source } =
        find_in(path.as_ref(), &Request { options, model: None })?;
    let sigma_column = columns.pop_if(|_| options.sigma.is_some());
    let y_column = columns.remove(x.ncols());
    let sigma = sigma_column.is_some().then_some(sigma);
    Ok(Table { x, y, sigma, x_columns: columns, y_column, sigma_column, source })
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
    refuse_given(&[("-y", options.y.is_some()), ("--sigma", options.sigma.is_some())], subject)?;
    if wanted.is_empty() {
        return Err(Error::ColumnCount { given: options.x.len(), wanted: 0 });
    }
    let found = find_in(path.as_ref(), &Request { options, model: Some(wanted) })?;
    Ok(Inputs { x: found.x, x_columns: found.columns, source: found.source })
}

fn find_in(path: &Path, request: &Request) -> Result<Found, Error> {
    let options = request.options;
    if let Some(rows) = options.rows.as_ref().filter(|rows| rows.is_empty() || *rows.start() == 0) {
        let rows = format!("{}:{}", rows.start(), rows.end());
        return Err(crate::options::invalid(&rows, "a range for --rows; give FIRST:LAST, counted from 1"));
    }
    let file = input::name_of(path);
    let found = input::open(path).and_then(|mut input| {
        if let Some(container) = workbook::container_of(&mut input)? {
            let text_flags =
                [("--delimiter", options.delimiter.is_some()), ("--encoding", options.encoding.is_some())];
            refuse_given(&text_flags, "a workbook")?;
            return workbook::read(input, container, &file, request);
        }
        refuse_given(&[("--sheet", options.sheet.is_some())], "a text file")?;
        let mut text = TextFile::new(input, request)?;
        let hint = "; if there are some, check --rows, --delimiter and --encoding";
        let candidate = find::survey(&mut text, request, find::GLANCE)?.ok_or(Error::NoTable { hint })?;
        find::extract(&mut text, candidate, &file, request)
    });
    found.map_err(|error| error.within(&file))
}

fn refuse_given(flags: &[(&'static str, bool)], subject: &'static str) -> Result<(), Error> {
    flags.iter().find(|flag| flag.1).map_or(Ok(()), |&(flag, _)| Err(Error::Inapplicable { flag, subject }))
}

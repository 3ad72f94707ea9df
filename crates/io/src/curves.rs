//! Many curves from one run: one for each file, each group of rows and each y column.

use std::collections::HashSet;
use std::path::Path;

use ndarray::Axis;
use rayon::prelude::*;

use crate::find::Found;
use crate::read::find_in;
use crate::row::excerpt;
use crate::source::LineMap;
use crate::{Column, Error, ReadOptions, Source, Table, input, levels};

/// What [`read_curves`] gives.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Curves {
    /// A table for each curve, in order of file, group and y column. [`Source::curve`] is its name, unless
    /// only one curve was asked for.
    pub tables: Vec<Table>,
    /// The files that cannot be read, and the curves that have no rows.
    pub failures: Vec<Error>,
    /// What the user should know of how a file of several curves was read.
    pub warnings: Vec<String>,
}

/// Reads a curve for each file, each level of `options.by` and each column in `options.y`. A missing y
/// skips its row for that curve alone.
///
/// A curve is named by whichever of those three there are several of, as in `run.csv / control / height`.
///
/// # Errors
/// There is one file, and [`read`](crate::read) would refuse it. Of several, such a file is one of the
/// `failures`.
pub fn read_curves(paths: &[impl AsRef<Path> + Sync], options: &ReadOptions) -> Result<Curves, Error> {
    let read_file = |path: &Path| {
        let name = (paths.len() > 1).then(|| input::name_of(path));
        Ok(split(find_in(path, options, None)?, name, options.by.is_some()))
    };
    if let [only] = paths {
        return read_file(only.as_ref());
    }
    let mut all = Curves::default();
    for file in paths.par_iter().map(|path| read_file(path.as_ref())).collect::<Vec<_>>() {
        let Curves { tables, failures, warnings } =
            file.unwrap_or_else(|error| Curves { failures: vec![error], ..Curves::default() });
        all.tables.extend(tables);
        all.failures.extend(failures);
        all.warnings.extend(warnings);
    }
    levels::share(&mut all.tables);
    Ok(all)
}

/// Some rows of a file, and the name that they add to a curve's.
struct Group<'a> {
    name: Option<&'a str>,
    rows: Vec<usize>,
}

fn split(mut found: Found, file: Option<String>, is_grouped: bool) -> Curves {
    if found.y.ncols() == 1 {
        found.source.curve = file;
        return Curves { tables: vec![found.into_table()], ..Curves::default() };
    }
    let in_file = |warning: String| file.iter().fold(warning, |warning, file| format!("{file}: {warning}"));
    let warnings = std::mem::take(&mut found.source.warnings).into_iter().map(in_file).collect();
    let y_count = found.y.ncols() - usize::from(is_grouped);
    let y_names = distinct_names(&found.columns[found.x.ncols()..][..y_count]);
    let groups = if is_grouped {
        found.groups()
    } else {
        vec![Group { name: None, rows: (0..found.x.nrows()).collect() }]
    };
    let curve = |index: usize| {
        let (group, y) = (&groups[index / y_count], index % y_count);
        let parts = [file.as_deref(), group.name, (y_count > 1).then_some(&*y_names[y])];
        found.curve(parts.into_iter().flatten().collect::<Vec<_>>().join(" / "), group, y)
    };
    let (tables, failures) =
        (0..groups.len() * y_count).into_par_iter().map(curve).partition_map(|curve| match curve {
            Ok(table) => rayon::iter::Either::Left(table),
            Err(error) => rayon::iter::Either::Right(error),
        });
    Curves { tables, failures, warnings }
}

/// A header that an earlier column has too is told apart by its position.
fn distinct_names(columns: &[Column]) -> Vec<String> {
    let mut seen = HashSet::new();
    let name = |Column { name, position, .. }: &Column| {
        if seen.insert(name.clone()) { name.clone() } else { format!("{name} (column {position})") }
    };
    columns.iter().map(name).collect()
}

impl Found {
    fn groups(&self) -> Vec<Group<'_>> {
        let last = self.y.ncols() - 1;
        let levels = &self.columns[self.x.ncols() + last].levels;
        let mut groups: Vec<_> =
            levels.iter().map(|name| Group { name: Some(name), rows: Vec::new() }).collect();
        self.y.column(last).iter().enumerate().for_each(|(row, &code)| groups[code as usize].rows.push(row));
        groups
    }

    /// The table of one y column in one group.
    fn curve(&self, name: String, group: &Group, y: usize) -> Result<Table, Error> {
        let (values, y_column) = (self.y.column(y), self.columns[self.x.ncols() + y].clone());
        let (rows, missing): (Vec<_>, Vec<_>) = group.rows.iter().partition(|&&row| !values[row].is_nan());
        if rows.is_empty() {
            let columns = format!("x and \"{}\"", y_column.name);
            return Err(Error::NoRows { columns }.within(&format!("curve \"{}\"", excerpt(&name))));
        }
        let is_whole = rows.len() == values.len();
        let mut lines = if is_whole { self.source.lines.clone() } else { LineMap::default() };
        rows.iter().filter(|_| !is_whole).for_each(|&row| lines.push(self.source.line_of(row), 1));
        let warning = missing.first().map(|&row| {
            let (noun, line) = (self.source.line_noun(), self.source.line_of(row));
            format!("skipped {} of its rows for a missing value, the first at {noun} {line}", missing.len())
        });
        // The rows that the file skipped belong to no group.
        let skipped = missing.len() + if group.name.is_none() { self.source.skipped } else { 0 };
        let Source { file, sheet, medium, .. } = &self.source;
        let (file, sheet, warnings) = (file.clone(), sheet.clone(), Vec::from_iter(warning));
        let sigma = (!self.sigma.is_empty()).then(|| rows.iter().map(|&row| self.sigma[row]).collect());
        Ok(Table {
            x: if is_whole { self.x.clone() } else { self.x.select(Axis(0), &rows) },
            y: rows.iter().map(|&row| values[row]).collect(),
            x_columns: self.columns[..self.x.ncols()].to_vec(),
            y_column,
            sigma_column: self.columns.last().filter(|_| sigma.is_some()).cloned(),
            sigma,
            source: Source { file, sheet, curve: Some(name), medium: *medium, lines, skipped, warnings },
        })
    }
}

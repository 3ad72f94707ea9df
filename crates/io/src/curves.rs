//! Many curves from one run: one for each file, each group of rows and each y column.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use ndarray::Axis;
use rayon::prelude::*;

use crate::find::Found;
use crate::read::{find_in, refuse_given};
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
/// skips its row for that curve alone. With `options.pool`, those columns make one curve.
///
/// A curve is named by whichever of those three there are several of, as in `run.csv / control / height`.
///
/// # Errors
/// There is one file, and [`read`](crate::read) would refuse it. Of several, such a file is one of the
/// `failures`.
pub fn read_curves(paths: &[impl AsRef<Path> + Sync], options: &ReadOptions) -> Result<Curves, Error> {
    read_all(&paths.iter().map(AsRef::as_ref).collect::<Vec<_>>(), options)
}

fn read_all(paths: &[&Path], options: &ReadOptions) -> Result<Curves, Error> {
    let read_file = |path: &Path| {
        let name = (paths.len() > 1).then(|| input::name_of(path));
        split(find_in(path, options, None)?, name, options)
    };
    if let [only] = paths {
        return read_file(only);
    }
    let mut all = Curves::default();
    for file in paths.par_iter().map(|path| read_file(path)).collect::<Vec<_>>() {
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

fn split(mut found: Found, file: Option<String>, options: &ReadOptions) -> Result<Curves, Error> {
    let is_grouped = options.by.is_some();
    let y_count = found.y.ncols() - usize::from(is_grouped);
    refuse_given(&[("--pool", options.pool && y_count == 1)], "one y column; list the replicates in -y")?;
    if found.y.ncols() == 1 {
        found.source.curve = file;
        return Ok(Curves { tables: vec![found.into_table()], ..Curves::default() });
    }
    let in_file = |warning: String| file.iter().fold(warning, |warning, file| format!("{file}: {warning}"));
    let warnings = std::mem::take(&mut found.source.warnings).into_iter().map(in_file).collect();
    let y_names = distinct_names(&found.columns[found.x.ncols()..][..y_count]);
    let (each, per_group) = if options.pool { (y_count, 1) } else { (1, y_count) };
    let groups = if is_grouped {
        found.groups()
    } else {
        vec![Group { name: None, rows: (0..found.x.nrows()).collect() }]
    };
    let curve = |index: usize| {
        let (group, y) = (&groups[index / per_group], index % per_group);
        let parts = [file.as_deref(), group.name, (per_group > 1).then_some(&*y_names[y])];
        let name = parts.into_iter().flatten().map(String::from).reduce(|name, part| name + " / " + &part);
        found.curve(name, group, y..y + each)
    };
    let (tables, failures) =
        (0..groups.len() * per_group).into_par_iter().map(curve).partition_map(|curve| match curve {
            Ok(table) => rayon::iter::Either::Left(table),
            Err(error) => rayon::iter::Either::Right(error),
        });
    Ok(Curves { tables, failures, warnings })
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

    /// The table of some y columns in one group, with a row for each of their cells.
    fn curve(&self, name: Option<String>, group: &Group, ys: Range<usize>) -> Result<Table, Error> {
        let y_column = match &self.columns[self.x.ncols()..][ys.clone()] {
            [first, .., last] => Column::named(format!("{} to {}", first.name, last.name), first.kind, 0),
            only => only[0].clone(),
        };
        let cells = group.rows.len() * ys.len();
        let (mut rows, mut y, mut missing) =
            (Vec::with_capacity(cells), Vec::with_capacity(cells), Vec::new());
        for (row, column) in group.rows.iter().flat_map(|&row| ys.clone().map(move |column| (row, column))) {
            let value = Some(self.y[[row, column]]).filter(|value| !value.is_nan());
            if value.is_some() { &mut rows } else { &mut missing }.push(row);
            y.extend(value);
        }
        if rows.is_empty() {
            let error = Error::NoRows { columns: format!("x and \"{}\"", y_column.name) };
            return Err(name
                .iter()
                .fold(error, |error, name| error.within(&format!("curve \"{}\"", excerpt(name)))));
        }
        let is_whole = ys.len() == 1 && rows.len() == self.y.nrows();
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
            y,
            x_columns: self.columns[..self.x.ncols()].to_vec(),
            y_column,
            sigma_column: self.columns.last().filter(|_| sigma.is_some()).cloned(),
            sigma,
            source: Source { file, sheet, curve: name, medium: *medium, lines, skipped, warnings },
        })
    }
}

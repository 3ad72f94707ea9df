//! Reading and writing, through the public interface only.

mod cells;
mod columns;
mod curves;
mod dates;
mod dialects;
mod large;
mod layout;
mod series;
mod workbooks;
mod writing;

use std::io::Write;

use ridge_basis_io::{Error, ReadOptions, Table, read};
use tempfile::NamedTempFile;

/// Three rows that most tests dress up in their own way.
const ROWS: [(f64, f64); 3] = [(0.5, 1.25), (1.5, -2.5), (2.5, 3.75)];
const BODY: &str = "0.5,1.25\n1.5,-2.5\n2.5,3.75\n";

fn file(content: impl AsRef<[u8]>) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(content.as_ref()).unwrap();
    file
}

/// Options as they would be typed.
fn options(flags: &str) -> ReadOptions {
    let mut options = ReadOptions::default();
    let mut words = flags.split_whitespace();
    while let Some(flag) = words.next() {
        if let "--transpose" | "--pool" = flag {
            *if flag == "--pool" { &mut options.pool } else { &mut options.transpose } = true;
            continue;
        }
        let value = words.next().unwrap().to_owned();
        match flag {
            "-x" => options.x.push(value),
            "-y" => options.y = Some(value),
            "--by" => options.by = Some(value),
            "--levels" => options.levels.push(value),
            "--sigma" => options.sigma = Some(value),
            "--sheet" => options.sheet = Some(value),
            "--missing" => options.missing.push(value),
            "--encoding" => options.encoding = Some(value),
            "--delimiter" => options.delimiter = Some(value.parse().unwrap()),
            "--decimal" => options.decimal = Some(value.parse().unwrap()),
            "--date-order" => options.date_order = Some(value.parse().unwrap()),
            "--rows" => {
                options.rows = value.split_once(':').map(|(a, b)| a.parse().unwrap()..=b.parse().unwrap())
            }
            flag => panic!("unknown flag {flag}"),
        }
    }
    options
}

fn attempt(content: impl AsRef<[u8]>, flags: &str) -> Result<Table, Error> {
    read(file(content).path(), &options(flags))
}

#[track_caller]
fn table(content: impl AsRef<[u8]>, flags: &str) -> Table {
    match attempt(&content, flags) {
        Ok(table) => table,
        Err(error) => panic!("{error}\nin {:.300}", String::from_utf8_lossy(content.as_ref())),
    }
}

fn pairs(table: &Table) -> Vec<(f64, f64)> {
    table.x.column(0).iter().copied().zip(table.y.iter().copied()).collect()
}

fn names(table: &Table) -> [&str; 2] {
    [&table.x_columns[0].name, &table.y_column.name]
}

/// `count` lines, each made from its index.
fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[track_caller]
fn assert_rows(content: impl AsRef<[u8]>, flags: &str) {
    assert_eq!(pairs(&table(&content, flags)), ROWS, "{}", String::from_utf8_lossy(content.as_ref()));
}

#[track_caller]
fn assert_refused(content: impl AsRef<[u8]>, flags: &str, naming: &str) {
    let outcome = attempt(&content, flags).map(|table| table.y.len()).map_err(|error| error.to_string());
    let shown = String::from_utf8_lossy(content.as_ref());
    assert!(
        outcome.as_ref().is_err_and(|error| error.contains(naming)),
        "{outcome:?} lacks {naming}, in {shown:.300}"
    );
}

#[track_caller]
fn assert_warns(table: &Table, naming: &str) {
    let warnings = table.source.warnings();
    assert!(warnings.iter().any(|warning| warning.contains(naming)), "{warnings:?} lacks {naming}");
}

//! A table of results, for one curve or many.

use std::io::Write;
use std::path::Path;

use ridge_basis_io::{Column, Kind, OutColumn, Setting, TableFormat, Workbook, write_atomically, write_csv};
use serde_json::{Map, Value};

use crate::error::Error;

/// Columns of equal length. With many curves the first is `curve`, which names the one that each row is of.
#[derive(Debug, Clone, Default)]
pub struct Results {
    pub(crate) fields: Vec<Field>,
}

#[derive(Debug, Clone)]
pub(crate) struct Field {
    column: Column,
    /// Its header where curves disagree about that.
    role: &'static str,
    values: Vec<f64>,
}

impl Field {
    pub(crate) fn new(name: impl Into<String>, kind: Kind, values: impl IntoIterator<Item = f64>) -> Self {
        Self { column: Column::named(name, kind, 0), role: "value", values: values.into_iter().collect() }
    }

    pub(crate) fn number(name: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        Self::new(name, Kind::Number, values)
    }

    /// Values of one of the user's columns, whose `role` is `x`, `y` or `sigma`.
    pub(crate) fn of(column: &Column, role: &'static str, values: impl IntoIterator<Item = f64>) -> Self {
        Self { column: column.clone(), role, values: values.into_iter().collect() }
    }

    /// A text for each row.
    pub(crate) fn text(name: &str, texts: Vec<String>) -> Self {
        let mut field = Self::new(name, Kind::Level, (0..texts.len()).map(|row| row as f64));
        field.column.levels = texts;
        field
    }

    /// Adds the rows of `other`, from the row `start` on.
    fn append(&mut self, start: usize, other: Self) {
        if self.column.name != other.column.name {
            self.column.name = self.role.into();
        }
        if self.column.kind != other.column.kind {
            self.column.kind = Kind::Number;
        }
        let mut offset = 0.0;
        if self.column.levels != other.column.levels {
            offset = self.column.levels.len() as f64;
            self.column.levels.extend(other.column.levels);
        }
        self.values.resize(start, f64::NAN);
        self.values.extend(other.values.into_iter().map(|value| value + offset));
    }

    fn to_json(&self, row: usize) -> Value {
        let (Column { kind, levels, .. }, value) = (&self.column, self.values[row]);
        match levels.get(value as usize) {
            _ if !value.is_finite() => Value::Null,
            Some(name) => name.as_str().into(),
            None if *kind == Kind::Number => value.into(),
            None => kind.format(value).into(),
        }
    }
}

impl Results {
    /// The tables of several curves, one below another, after a column of their names. One that has no name
    /// is the only curve, and its table stays as it is.
    pub(crate) fn stack<'a>(tables: impl IntoIterator<Item = (Option<&'a str>, Self)>) -> Self {
        let (mut curve, mut fields) = (Field::text("curve", Vec::new()), Vec::<Field>::new());
        for (name, table) in tables {
            let Some(name) = name else { return table };
            let (start, code) = (curve.values.len(), curve.column.levels.len() as f64);
            curve.values.resize(start + table.rows(), code);
            curve.column.levels.push(name.to_owned());
            for (place, field) in table.fields.into_iter().enumerate() {
                if place == fields.len() {
                    fields.push(Field { column: field.column.clone(), role: field.role, values: Vec::new() });
                }
                fields[place].append(start, field);
            }
        }
        fields.iter_mut().for_each(|field| field.values.resize(curve.values.len(), f64::NAN));
        Self { fields: [curve].into_iter().chain(fields).collect() }
    }

    /// How many rows there are.
    pub fn rows(&self) -> usize {
        self.fields.first().map_or(0, |field| field.values.len())
    }

    /// The columns.
    pub fn columns(&self) -> Vec<OutColumn<'_>> {
        self.fields.iter().map(|field| OutColumn::of(&field.column, &field.values)).collect()
    }

    /// The values of the last column of this name.
    pub fn column(&self, name: &str) -> Option<&[f64]> {
        self.fields.iter().rfind(|field| field.column.name == name).map(|field| &field.values[..])
    }

    /// Writes it as CSV.
    ///
    /// # Errors
    /// `out` fails.
    pub fn write_csv(&self, out: &mut dyn Write) -> std::io::Result<()> {
        write_csv(out, &self.columns())
    }

    /// A list with an object for each row. Dates and times are text, and what is not finite is null. A column
    /// of the user's that has the name of a result gets an underscore after it.
    pub fn to_json(&self) -> Value {
        let mut keys: Vec<String> = Vec::new();
        for field in self.fields.iter().rev() {
            let mut key = field.column.name.clone();
            while keys.contains(&key) {
                key.push('_');
            }
            keys.push(key);
        }
        let object = |row: usize| -> Map<_, _> {
            keys.iter().rev().cloned().zip(self.fields.iter().map(|field| field.to_json(row))).collect()
        };
        (0..self.rows()).map(object).collect()
    }

    /// Writes it as CSV, or saves the workbook that `fill` makes, by the extension.
    pub(crate) fn save_or(
        &self,
        path: &Path,
        fill: impl FnOnce(&mut Workbook) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if TableFormat::of(path)? == TableFormat::Csv {
            return Ok(write_atomically(path, |out| self.write_csv(out))?);
        }
        let mut book = Workbook::new();
        fill(&mut book)?;
        Ok(book.save(path)?)
    }
}

/// Adds a sheet of the warnings and the curves that failed, if there are any.
pub(crate) fn add_notes(book: &mut Workbook, warnings: &[String], failures: &[Error]) -> Result<(), Error> {
    let failures = failures.iter().map(|failure| ("error", Setting::Text(failure.to_string())));
    let notes: Vec<_> =
        failures.chain(warnings.iter().map(|text| ("warning", Setting::Text(text.clone())))).collect();
    if notes.is_empty() { Ok(()) } else { Ok(book.add_settings("Notes", &notes)?) }
}

//! A model together with the names and kinds of its columns.

use std::io::Read;
use std::path::Path;

use ndarray::Array2;
use ridge_basis_io::{Column, Inputs, Kind, ReadOptions, Table, read_inputs, write_atomically};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::model::Model;
use crate::rounded::Rounded;
use crate::saved::Saved;
use crate::saved::many::{self, SavedCurves};

/// A model that knows its columns: what `ridge fit --save` writes and `ridge predict` reads.
#[derive(Debug, Clone)]
pub struct Labelled {
    /// The model.
    pub model: Model,
    columns: Columns,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Columns {
    x: Vec<Column>,
    y: Column,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    curve: Option<String>,
}

impl Labelled {
    /// Labels a model with the columns of the table that it was fitted to.
    pub fn new(model: Model, table: &Table) -> Self {
        let curve = table.source.curve().map(str::to_owned);
        Self { model, columns: Columns { x: table.x_columns.clone(), y: table.y_column.clone(), curve } }
    }

    /// Reads a saved model, from standard input if the path is `-`. One from [`Model::to_json`] has columns with no names.
    ///
    /// # Errors
    /// The file cannot be read or holds several curves, or as [`Model::from_json`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let only = <[Self; 1]>::try_from(Self::load_all(&path)?).map(|[only]| only);
        only.map_err(|all| bad_file(path.as_ref(), &format!("it holds {} curves; use load_all", all.len())))
    }

    /// Reads every curve of a saved file, of which there is at least one.
    ///
    /// # Errors
    /// The file cannot be read, or as [`Model::from_json`].
    pub fn load_all(path: impl AsRef<Path>) -> Result<Vec<Self>, Error> {
        Self::load_from(path.as_ref())
    }

    // Not generic, or each program that loads a model would compile every saved format again.
    fn load_from(path: &Path) -> Result<Vec<Self>, Error> {
        let json = read_bytes(path).map_err(|error| bad_file(path, &error))?;
        let all = many::parse(&json).map_err(|error| bad_file(path, &error))?;
        let labelled: Option<_> = all.into_iter().map(Self::of_saved).collect();
        labelled.ok_or_else(|| bad_file(path, &"its columns do not match its basis"))
    }

    fn of_saved(Saved { model, columns, .. }: Saved<Model, Columns>) -> Option<Self> {
        let inputs = model.spans().len();
        let unnamed =
            |name: String, position| Column { header: None, ..Column::named(name, Kind::Number, position) };
        let columns = columns.unwrap_or_else(|| Columns {
            x: (1..=inputs)
                .map(|at| unnamed(if inputs == 1 { "x".into() } else { format!("x{at}") }, at))
                .collect(),
            y: unnamed("y".into(), inputs + 1),
            curve: None,
        });
        (columns.x.len() == inputs).then_some(Self { model, columns })
    }

    /// Writes the model as JSON, to standard output if the path is `-`. An earlier file stays whole if that fails.
    ///
    /// # Errors
    /// The file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.save_to(path.as_ref())
    }

    fn save_to(&self, path: &Path) -> Result<(), Error> {
        write_json(path, &self.saved())
    }

    /// Writes several curves to one file.
    pub(crate) fn save_all(curves: &[&Self], path: &Path) -> Result<(), Error> {
        write_json(path, &SavedCurves::new(curves.iter().map(|curve| curve.saved()).collect()))
    }

    fn saved(&self) -> Saved<&Model, &Columns> {
        Saved::new(&self.model, Some(&self.columns))
    }

    /// The name of the curve, if it is one of many.
    pub fn name(&self) -> Option<&str> {
        self.columns.curve.as_deref()
    }

    /// A message about this curve, with its name if it has one.
    pub(crate) fn about(&self, message: String) -> String {
        match self.name() {
            Some(name) => format!("curve \"{}\": {message}", name.replace(char::is_control, " ")),
            None => message,
        }
    }

    /// The x columns.
    pub fn x_columns(&self) -> &[Column] {
        &self.columns.x
    }

    /// The y column.
    pub fn y_column(&self) -> &Column {
        &self.columns.y
    }

    /// Reads this model's x columns from another file, by their names.
    ///
    /// # Errors
    /// The file cannot be read, or lacks one of them.
    pub fn read_inputs(&self, path: impl AsRef<Path>, options: &ReadOptions) -> Result<Inputs, Error> {
        Ok(read_inputs(path, options, &self.columns.x)?)
    }

    /// Points from typed values, numbers, dates or levels: as many for each point as there are x columns.
    ///
    /// # Errors
    /// A value cannot be read, or the last point is incomplete.
    pub fn parse_points(&self, values: &[impl AsRef<str>]) -> Result<Array2<f64>, Error> {
        self.parse_points_of(None, values)
    }

    /// The same for the [columns](Self::columns_asked) of a question, which may be about one `effect`.
    ///
    /// # Errors
    /// As [`parse_points`](Self::parse_points).
    pub fn parse_points_of(
        &self,
        effect: Option<usize>,
        values: &[impl AsRef<str>],
    ) -> Result<Array2<f64>, Error> {
        let asked = self.columns_asked(effect);
        let (columns, parsed) = (
            asked.len(),
            values.iter().zip(asked.iter().cycle()).map(|(value, column)| column.parse(value.as_ref())),
        );
        Array2::from_shape_vec((values.len() / columns, columns), parsed.collect::<Result<_, _>>()?).map_err(
            |_| {
                Error::out_of_range(
                    "the number of values",
                    "a multiple of the model's x columns",
                    values.len() as f64,
                )
            },
        )
    }

    /// A value of x for people to read: to about a millionth of the range, and a time to the second.
    pub(crate) fn place(&self, x: f64) -> String {
        const SECONDS: f64 = 86_400.0;
        let length = self.model.spans()[0].length();
        match self.columns.x[0].kind {
            Kind::Number => Rounded(x, 6 + (x.abs() / length).log10().clamp(0.0, 10.0) as usize).to_string(),
            kind => kind.format(if length * SECONDS > 1e3 { (x * SECONDS).round() / SECONDS } else { x }),
        }
    }

    /// A distance in x for people to read, to so many digits. For dates and times it has its unit.
    pub(crate) fn length(&self, length: f64, digits: usize) -> String {
        const UNITS: [(&str, f64); 5] = [
            ("years", 365.2425),
            ("days", 1.0),
            ("hours", 1.0 / 24.0),
            ("minutes", 1.0 / 1440.0),
            ("seconds", 1.0 / 86_400.0),
        ];
        if self.columns.x[0].kind == Kind::Number {
            return Rounded(length, digits).to_string();
        }
        let (name, days) =
            UNITS.into_iter().find(|(_, days)| length >= 1.5 * days).unwrap_or(UNITS[UNITS.len() - 1]);
        format!("{} {name}", Rounded(length / days, digits))
    }
}

fn bad_file(path: &Path, reason: &dyn std::fmt::Display) -> Error {
    let path = if path == Path::new("-") { "standard input".into() } else { path.into() };
    Error::ModelFile { path, reason: reason.to_string() }
}

fn write_json(path: &Path, value: &impl Serialize) -> Result<(), Error> {
    Ok(write_atomically(path, |out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })?)
}

fn read_bytes(path: &Path) -> std::io::Result<Vec<u8>> {
    if path != Path::new("-") {
        return std::fs::read(path);
    }
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    Ok(bytes)
}

//! A fit of a file: the model together with the names and places that the user knows.

use std::io::Read;
use std::path::Path;

use ndarray::Array2;
use ridge_basis_basis::{Basis, Bump, Family};
use ridge_basis_io::{Column, Inputs, Kind, ReadOptions, Table, read_inputs, write_atomically};
use ridge_basis_ridge::Data;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::model::Model;
use crate::questions::diagnostics::Diagnostics;
use crate::questions::interval::Level;
use crate::rounded::Rounded;
use crate::saved::Saved;
use crate::saved::many::{self, SavedCurves};
use crate::settings::builder::Fit;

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
        let path = path.as_ref();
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
        write_json(path.as_ref(), &self.saved())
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

    fn names_of(&self, basis: &Family) -> Vec<String> {
        let place = |u: f64| self.place(self.model.unwarped(u));
        let bump =
            |Bump { centre, width }| format!("Gaussian at {}, width {}", place(centre), Rounded(width, 4));
        let wave = |function: usize| if function.is_multiple_of(2) { "cosine" } else { "sine" };
        let functions = 0..basis.count();
        match basis {
            Family::Linear(_) if self.model.log_x().is_some() => {
                vec![format!("ln({})", self.columns.x[0].name)]
            }
            Family::Linear(_) => self.columns.x.iter().map(|column| column.name.clone()).collect(),
            Family::Gaussian(basis) => {
                basis.centres().into_iter().map(|centre| format!("Gaussian at {}", place(centre))).collect()
            }
            Family::Sigmoid(basis) => {
                basis.centres().into_iter().map(|centre| format!("sigmoid at {}", place(centre))).collect()
            }
            Family::Monomial(_) => functions.map(|function| format!("x^{}", function + 1)).collect(),
            Family::Polynomial(basis) if basis.is_through_origin() => {
                functions.map(|degree| format!("x × Legendre P{degree}")).collect()
            }
            Family::Polynomial(_) => {
                functions.map(|function| format!("Legendre P{}", function + 1)).collect()
            }
            Family::Multiscale(basis) => basis.bumps().iter().copied().map(bump).collect(),
            Family::Rung(rung) if rung.is_cyclic(0) => functions
                .map(|function| {
                    format!("{} × {}", wave(function), bump(rung.bump(rung.places()[function / 2])))
                })
                .collect(),
            Family::Rung(rung) => rung.places().iter().map(|&at| bump(rung.bump(at))).collect(),
            Family::Cycle(cycle) => functions
                .map(|function| {
                    format!(
                        "{} {} of period {}",
                        wave(function),
                        function / 2 + 1,
                        self.length(cycle.period(), 6)
                    )
                })
                .collect(),
            Family::Steps(steps) => {
                steps.edges().iter().map(|edge| format!("step at {}", place(edge.centre))).collect()
            }
            Family::Tabular(basis) => self.names_of_terms(basis),
            Family::Trend(_) => vec!["line".into()],
            Family::Joined(joined) => joined.terms().iter().flat_map(|term| self.names_of(term)).collect(),
            _ => functions.map(|function| format!("function {}", function + 1)).collect(),
        }
    }

    /// A name for each of the model's [`coefficients`](Model::coefficients).
    pub fn coefficient_names(&self) -> Vec<String> {
        let names = |(_, basis): (f64, &Family)| self.names_of(basis);
        // The weight of P₀ is the curve's mean level, which nobody means by a polynomial's constant.
        let constant =
            if let Family::Polynomial(_) = self.model.basis() { "Legendre P0" } else { "constant" };
        let bias = self.model.has_constant().then(|| constant.to_owned());
        bias.into_iter().chain(self.model.bases().flat_map(names)).collect()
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

/// A table, its fit, and how good that is: everything that `ridge fit` reports.
///
/// ```
/// use ridge_basis::io::{ReadOptions, read};
/// use ridge_basis::{Analysis, Fit};
///
/// let table = read("docs/data/prml.csv", &ReadOptions::default())?;
/// let analysis = Analysis::fit(&table, &Fit::polynomial().degree(3))?;
/// assert!(analysis.to_string().contains("degree 3"));
/// # Ok::<(), ridge_basis::Error>(())
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Analysis<'a> {
    /// What was read.
    pub table: &'a Table,
    /// What was fitted.
    pub fitted: Labelled,
    /// How well.
    pub diagnostics: Diagnostics,
    /// The table's rows, as they were fitted.
    pub data: Data<'a>,
    /// The level of every interval in the report, the tables and the figure.
    pub level: Level,
}

impl<'a> Analysis<'a> {
    /// Fits a table, with its σ, if it has one, taken up to a common factor.
    ///
    /// # Errors
    /// As [`Fit::fit_data`].
    pub fn fit(table: &'a Table, settings: &Fit) -> Result<Self, Error> {
        let data = Self::data_of(table, false)?;
        let model = Self::fit_rows(table, &data, settings)?;
        Self::new(table, data, model)
    }

    /// Fits the [rows](Self::data_of) of a table. An error about one of them names its place in the file.
    ///
    /// # Errors
    /// As [`Fit::fit_data`].
    pub fn fit_rows(table: &Table, data: &Data, settings: &Fit) -> Result<Model, Error> {
        settings.fit_data(data).map_err(|error| Self::placed(error, table))
    }

    /// An error about a row, with its place in the file.
    pub(crate) fn placed(error: Error, table: &Table) -> Error {
        match error {
            Error::Method(ridge_basis_evidence::Error::Unsuited { name, row, value, needs }) => {
                let column = if name == "x" { &table.x_columns[0] } else { &table.y_column };
                let place = format!("{} {}", table.source.line_noun(), table.source.line_of(row));
                Error::Unsuited { name: column.name.clone(), place, value, needs }
            }
            error => error,
        }
    }

    /// The rows of a table, with its σ taken as absolute or not.
    ///
    /// # Errors
    /// Absolute σ is asked of a table with none, or the table was changed and is no longer valid.
    pub fn data_of(table: &Table, absolute_sigma: bool) -> Result<Data<'_>, Error> {
        Self::data_on(&table.x, table, absolute_sigma)
    }

    /// The same, with an `x` that equals the table's own.
    pub(crate) fn data_on<'t>(
        x: &'t Array2<f64>,
        table: &'t Table,
        absolute_sigma: bool,
    ) -> Result<Data<'t>, Error> {
        let factors =
            (0..table.x_columns.len()).filter(|&column| table.x_columns[column].kind == Kind::Level);
        let data = Data::new(x, &table.y)?.factors(&factors.collect::<Vec<_>>())?;
        Ok(match (&table.sigma, absolute_sigma) {
            (Some(sigma), true) => data.absolute_sigma(sigma)?,
            (Some(sigma), false) => data.sigma(sigma)?,
            (None, true) => return Err(Error::Missing("a sigma column")),
            (None, false) => data,
        })
    }

    /// Diagnoses a model of a table's [rows](Self::data_of).
    ///
    /// # Errors
    /// The model has other columns.
    pub fn new(table: &'a Table, data: Data<'a>, model: Model) -> Result<Self, Error> {
        let diagnostics = model.diagnose(&data)?;
        Ok(Self { table, diagnostics, data, fitted: Labelled::new(model, table), level: Level::default() })
    }

    /// The same, with its intervals at another level than 95%.
    #[must_use]
    pub fn at_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.fitted.model
    }

    /// What the user should know about the file and the fit, with rows numbered as in the file.
    pub fn warnings(&self) -> Vec<String> {
        let source = &self.table.source;
        let noun = source.line_noun();
        let of_fit =
            self.diagnostics.warnings.iter().map(|warning| warning.describe(noun, |row| source.line_of(row)));
        source.warnings().into_iter().chain(of_fit).collect()
    }
}

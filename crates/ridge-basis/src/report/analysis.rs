//! A fit of a file: the table, its model and their diagnostics.

use ndarray::Array2;
use ridge_basis_io::{Kind, Table};
use ridge_basis_ridge::Data;

use super::labelled::Labelled;
use crate::error::Error;
use crate::model::Model;
use crate::questions::diagnostics::Diagnostics;
use crate::questions::interval::Level;
use crate::questions::warning::Warning;
use crate::settings::builder::Fit;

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
        let model = settings.fit_data(&data).map_err(|error| Self::placed(error, table))?;
        Self::new(table, data, model)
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
        Ok(Self::diagnosed(table, data, model, diagnostics))
    }

    pub(super) fn diagnosed(
        table: &'a Table,
        data: Data<'a>,
        model: Model,
        diagnostics: Diagnostics,
    ) -> Self {
        Self { table, diagnostics, data, fitted: Labelled::new(model, table), level: Level::default() }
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
        let of_fit = self.diagnostics.warnings.iter().map(|warning| {
            let words = warning.describe(noun, |row| source.line_of(row));
            match (warning, &self.table.x_columns[..]) {
                // The columns may not be those that were meant, and an answer does not name them.
                (Warning::NoTrend, [x]) => {
                    format!("{words} (x is \"{}\", y is \"{}\")", x.name, self.table.y_column.name)
                }
                _ => words,
            }
        });
        source.warnings().into_iter().chain(of_fit).collect()
    }
}

//! A fit's results as a table or a workbook.

use std::path::Path;

use ndarray::{Array1, aview1};
use ridge_basis_io::{
    Chart, OutColumn, Series, SeriesStyle, Setting, Table, TableFormat, Workbook, check_sheet_size,
};

use super::analysis::Analysis;
use super::results::{Field, Results};
use crate::error::Error;
use crate::questions::interval::Level;
use crate::questions::predict::Prediction;

/// The most columns that a table of results has besides x: the curve's name, y, σ and ten results.
const MOST_RESULTS: usize = 13;
/// The most points of a curve that a workbook has. A spreadsheet draws more only slowly.
pub(super) const MOST_POINTS: usize = 20_001;

impl Prediction {
    /// The columns that follow the standard deviations in a table of predictions, with their headers.
    pub(crate) fn interval_columns(&self, level: Level) -> [(&'static str, Array1<f64>); 5] {
        let (curve, new) = (self.interval(level), self.predictive_interval(level));
        [
            ("lower", curve.lower),
            ("upper", curve.upper),
            ("predictive_mean", self.predictive_mean().to_owned()),
            ("predictive_lower", new.lower),
            ("predictive_upper", new.upper),
        ]
    }
}

impl<'a> Analysis<'a> {
    /// The columns of a table as they were understood: x, y, then σ if there is one.
    #[doc(hidden)]
    pub fn columns_of(table: &'a Table) -> Vec<OutColumn<'a>> {
        let x = table.x_columns.iter().zip(table.x.columns());
        let sigma = table.sigma_column.iter().zip(table.sigma.as_deref().map(aview1));
        let all = x.chain([(&table.y_column, aview1(&table.y))]).chain(sigma);
        all.map(|(column, values)| OutColumn::of(column, values)).collect()
    }

    /// Checks, before any work, that the results for `table` can be written in the format of `path`.
    ///
    /// # Errors
    /// The extension is neither csv nor xlsx, or a sheet cannot hold so much.
    #[doc(hidden)]
    pub fn check_table(table: &Table, path: impl AsRef<Path>) -> Result<(), Error> {
        check_tables(std::slice::from_ref(table), path)
    }

    /// Writes each row with its fit, uncertainties, residual and intervals, as csv or xlsx by the
    /// extension; the path `-` is csv on standard output. A workbook also gets the curve on a grid, the
    /// coefficients, the settings and a chart.
    ///
    /// # Errors
    /// As [`check_table`](Self::check_table), or the file cannot be written. An earlier file stays whole.
    pub fn write_table(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let rows = self.rows()?;
        rows.save_or(path.as_ref(), |book| self.fill_workbook(book, &rows))
    }

    /// Each row with its fit.
    pub(super) fn rows(&self) -> Result<Results, Error> {
        let table = self.table;
        let fit = self.model().predict(&table.x)?;
        let (residual, intervals) = (&aview1(&table.y) - &fit.mean, fit.interval_columns(self.level));
        let outlier =
            (0..residual.len()).map(|row| f64::from(self.model().outliers().binary_search(&row).is_ok()));
        let x = table.x_columns.iter().zip(table.x.columns());
        let mut fields: Vec<_> =
            x.map(|(column, values)| Field::of(column, "x", values.iter().copied())).collect();
        fields.push(Field::of(&table.y_column, "y", table.y.iter().copied()));
        let sigma = table.sigma_column.iter().zip(&table.sigma);
        fields.extend(sigma.map(|(column, values)| Field::of(column, "sigma", values.iter().copied())));
        fields.extend(self.moments(fit));
        fields.push(Field::number("residual", residual));
        fields.extend(intervals.map(|(name, values)| Field::new(name, table.y_column.kind, values)));
        fields.push(Field::number("outlier", outlier));
        Ok(Results { fields })
    }

    fn moments(&self, fit: Prediction) -> [Field; 3] {
        [
            Field::new("fit", self.table.y_column.kind, fit.mean),
            Field::number("sd", fit.sd),
            Field::number("predictive_sd", fit.predictive_sd),
        ]
    }

    fn fill_workbook(&self, book: &mut Workbook, rows: &Results) -> Result<(), Error> {
        let (table, y_name) = (self.table, &*self.table.y_column.name);
        let markers = |x, y| Series { sheet: "Fit", x, y, style: SeriesStyle::Markers };
        book.add_table("Fit", &rows.columns())?;
        let (x_title, y_title, series) = if self.model().is_curve() {
            (&*table.x_columns[0].name, y_name, [vec![markers(0, 1)], self.add_curve(book)?].concat())
        } else {
            (y_name, "fit", vec![markers(table.x_columns.len(), Analysis::columns_of(table).len())])
        };
        book.add_table("Coefficients", &self.coefficients().columns())?;
        self.add_settings(book)?;
        Ok(book.add_chart("Fit", &Chart { x_title, y_title, series: &series })?)
    }

    /// The curve on a grid of at most so many points.
    pub(super) fn curve(&self, most: usize) -> Result<Results, Error> {
        const FEWEST: usize = 401;
        let model = self.model();
        let grid = model.grid(model.fine_grid(model.one_column("a grid")?).len().max(FEWEST).min(most))?;
        let curve = model.predict(&grid)?;
        let intervals = curve.interval_columns(self.level).map(|(name, values)| {
            let name = if name.ends_with("mean") { name.to_owned() } else { self.with_level(name) };
            Field::new(name, self.table.y_column.kind, values)
        });
        let x = Field::of(&self.table.x_columns[0], "x", grid);
        Ok(Results { fields: [x].into_iter().chain(self.moments(curve)).chain(intervals).collect() })
    }

    /// Adds the curve on a grid, and gives the lines that draw it.
    fn add_curve(&self, book: &mut Workbook) -> Result<Vec<Series<'static>>, Error> {
        let curve = self.curve(MOST_POINTS)?;
        let columns = curve.columns();
        book.add_table("Curve", &columns)?;
        let (fit, lower, upper) = (1, 4, 5);
        let lines = [(fit, SeriesStyle::Line), (lower, SeriesStyle::Dashed), (upper, SeriesStyle::Dashed)];
        // A chart would draw an unbounded band at zero.
        let bounded = lines.into_iter().filter(|&(y, _)| columns[y].values.iter().all(|y| y.is_finite()));
        Ok(bounded.map(|(y, style)| Series { sheet: "Curve", x: 0, y, style }).collect())
    }

    fn with_level(&self, name: &str) -> String {
        format!("{name} {}", self.level)
    }

    pub(super) fn coefficients(&self) -> Results {
        let formula = self.formula_terms();
        let unit = self.unit_of_x().filter(|_| formula.is_some());
        let heading = unit.map_or_else(|| "term".to_owned(), |unit| format!("term ({unit})"));
        let terms = formula.unwrap_or_else(|| self.basis_terms());
        let fields = vec![
            Field::number("coefficient", terms.values),
            Field::number("sd", terms.sd),
            Field::text(&heading, terms.names),
            Field::number(self.with_level("lower"), terms.interval.lower),
            Field::number(self.with_level("upper"), terms.interval.upper),
        ];
        Results { fields }
    }

    fn add_settings(&self, book: &mut Workbook) -> Result<(), Error> {
        let model = self.model();
        let tuning = model.tuning();
        let figures = [
            ("lambda", tuning.lambda),
            ("alpha", tuning.alpha),
            ("beta", tuning.beta),
            ("gamma", Some(tuning.gamma)),
            ("log_evidence", Some(tuning.log_evidence)),
            ("noise_sd", Some(tuning.noise_sd)),
            ("rmse", Some(tuning.rmse)),
            ("loo_rmse", Some(self.diagnostics.loo_rmse)),
            ("r_squared", self.diagnostics.r_squared),
            ("degrees_of_freedom", Some(model.degrees_of_freedom())),
            ("reduced_chi_squared", self.diagnostics.reduced_chi_squared),
            ("level", Some(self.level.probability())),
        ];
        let words = self
            .describe()
            .into_iter()
            .chain(self.warnings().into_iter().map(|warning| ("warning", warning)));
        let figures = figures.into_iter().filter_map(|(name, value)| Some((name, Setting::Number(value?))));
        let settings: Vec<_> =
            words.map(|(topic, text)| (topic, Setting::Text(text))).chain(figures).collect();
        Ok(book.add_settings("Settings", &settings)?)
    }
}

/// Checks that the results for `tables` can be written in the format of `path`.
pub(super) fn check_tables(tables: &[Table], path: impl AsRef<Path>) -> Result<(), Error> {
    let rows = tables.iter().map(|table| table.y.len()).sum();
    let inputs = tables.iter().map(|table| table.x_columns.len()).max().unwrap_or(0);
    match TableFormat::of(path)? {
        TableFormat::Csv => Ok(()),
        TableFormat::Xlsx => Ok(check_sheet_size(rows, inputs + MOST_RESULTS)?),
    }
}

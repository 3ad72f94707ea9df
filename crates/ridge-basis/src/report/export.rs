//! A fit's results as a table or a workbook.

use std::path::Path;

use ndarray::{Array1, aview1};
use ridge_basis_basis::Span;
use ridge_basis_io::{
    Chart, OutColumn, RowNames, Series, SeriesStyle, Setting, Table, TableFormat, Workbook, check_sheet_size,
    write_atomically, write_csv,
};

use super::analysis::Analysis;
use crate::error::Error;
use crate::questions::interval::Level;
use crate::questions::predict::Prediction;

/// The most columns that a table of results has besides x: y, σ and ten results.
const MOST_RESULTS: usize = 12;

impl Prediction {
    /// The columns that follow the standard deviations in a table of predictions, with their headers.
    pub fn interval_columns(&self, level: Level) -> [(&'static str, Array1<f64>); 5] {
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
    pub fn columns_of(table: &'a Table) -> Vec<OutColumn<'a>> {
        let x = table.x_columns.iter().zip(table.x.columns());
        let sigma = table.sigma_column.iter().zip(table.sigma.as_deref().map(aview1));
        let all = x.chain([(&table.y_column, aview1(&table.y))]).chain(sigma);
        all.map(|(column, values)| OutColumn { name: &column.name, kind: column.kind, values }).collect()
    }

    /// Checks, before any work, that the results for `table` can be written in the format of `path`.
    ///
    /// # Errors
    /// The extension is neither csv nor xlsx, or a sheet cannot hold so much.
    pub fn check_table(table: &Table, path: impl AsRef<Path>) -> Result<(), Error> {
        match TableFormat::of(path)? {
            TableFormat::Csv => Ok(()),
            TableFormat::Xlsx => Ok(check_sheet_size(table.y.len(), table.x_columns.len() + MOST_RESULTS)?),
        }
    }

    /// Writes each row with its fit, uncertainties, residual and intervals, as csv or xlsx by the
    /// extension; the path `-` is csv on standard output. A workbook also gets the curve on a grid, the
    /// coefficients, the settings and a chart.
    ///
    /// # Errors
    /// As [`check_table`](Self::check_table), or the file cannot be written. An earlier file stays whole.
    pub fn write_table(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let (path, table) = (path.as_ref(), self.table);
        let fit = self.model().predict(&table.x)?;
        let residual = &aview1(&table.y) - &fit.mean;
        let intervals = fit.interval_columns(self.level);
        let mut outlier = Array1::zeros(residual.len());
        self.model()
            .outliers()
            .iter()
            .filter(|&&row| row < residual.len())
            .for_each(|&row| outlier[row] = 1.0);
        let mut columns = Analysis::columns_of(table);
        let fit_column = columns.len();
        columns.extend([
            self.in_y("fit", &fit.mean),
            OutColumn::number("sd", &fit.sd),
            OutColumn::number("predictive_sd", &fit.predictive_sd),
            OutColumn::number("residual", &residual),
        ]);
        columns.extend(intervals.iter().map(|(name, values)| self.in_y(name, values)));
        columns.push(OutColumn::number("outlier", &outlier));
        match TableFormat::of(path)? {
            TableFormat::Csv => Ok(write_atomically(path, |out| write_csv(out, &columns))?),
            TableFormat::Xlsx => Ok(self.workbook(&columns, fit_column)?.save(path)?),
        }
    }

    /// A column of values of y, which may be dates or times.
    fn in_y<'b>(&self, name: &'b str, values: &'b Array1<f64>) -> OutColumn<'b> {
        OutColumn { name, kind: self.table.y_column.kind, values: values.view() }
    }

    fn workbook(&self, rows: &[OutColumn], fit_column: usize) -> Result<Workbook, Error> {
        let (table, mut book) = (self.table, Workbook::new());
        let y_name = &*table.y_column.name;
        let markers = |x, y| Series { sheet: "Fit", x, y, style: SeriesStyle::Markers };
        book.add_table("Fit", rows)?;
        let (x_title, y_title, series) = if let [span] = *self.model().spans() {
            let lines = self.add_curve(&mut book, span)?;
            (&*table.x_columns[0].name, y_name, [vec![markers(0, 1)], lines].concat())
        } else {
            (y_name, "fit", vec![markers(table.x_columns.len(), fit_column)])
        };
        self.add_coefficients(&mut book)?;
        self.add_settings(&mut book)?;
        book.add_chart("Fit", &Chart { x_title, y_title, series: &series })?;
        Ok(book)
    }

    /// Adds the curve on a grid, and gives the lines that draw it.
    fn add_curve(&self, book: &mut Workbook, span: Span) -> Result<Vec<Series<'static>>, Error> {
        let (model, x) = (self.model(), &self.table.x_columns[0]);
        let even = model.warped_span(span).grid(model.fine_grid(span).len().clamp(401, 20_001));
        let grid: Vec<_> = even.into_iter().map(|u| model.unwarped(u).clamp(span.low, span.high)).collect();
        let curve = model.predict(&grid)?;
        let intervals = curve.interval_columns(self.level).map(|(name, values)| {
            (if name.ends_with("mean") { name.to_owned() } else { self.with_level(name) }, values)
        });
        let mut columns = vec![
            OutColumn { kind: x.kind, ..OutColumn::number(&x.name, &grid) },
            self.in_y("fit", &curve.mean),
            OutColumn::number("sd", &curve.sd),
            OutColumn::number("predictive_sd", &curve.predictive_sd),
        ];
        let (fit, lower, upper) = (1, columns.len(), columns.len() + 1);
        columns.extend(intervals.iter().map(|(name, values)| self.in_y(name, values)));
        book.add_table("Curve", &columns)?;
        let lines = [(fit, SeriesStyle::Line), (lower, SeriesStyle::Dashed), (upper, SeriesStyle::Dashed)];
        // A chart would draw an unbounded band at zero.
        let bounded = lines.into_iter().filter(|&(y, _)| columns[y].values.iter().all(|y| y.is_finite()));
        Ok(bounded.map(|(y, style)| Series { sheet: "Curve", x: 0, y, style }).collect())
    }

    fn with_level(&self, name: &str) -> String {
        format!("{name} {}", self.level)
    }

    fn add_coefficients(&self, book: &mut Workbook) -> Result<(), Error> {
        let formula = self.formula_terms();
        let unit = self.unit_of_x().filter(|_| formula.is_some());
        let heading = unit.map_or_else(|| "term".to_owned(), |unit| format!("term ({unit})"));
        let terms = formula.unwrap_or_else(|| self.basis_terms());
        let [lower, upper] = ["lower", "upper"].map(|end| self.with_level(end));
        let before = [OutColumn::number("coefficient", &terms.values), OutColumn::number("sd", &terms.sd)];
        let after = [
            OutColumn::number(&lower, &terms.interval.lower),
            OutColumn::number(&upper, &terms.interval.upper),
        ];
        let names = RowNames { heading: &heading, names: &terms.names, position: before.len() };
        Ok(book.add_named_rows("Coefficients", &[before, after].concat(), names)?)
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

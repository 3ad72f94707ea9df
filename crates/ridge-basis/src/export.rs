//! A fit's results as a table or a workbook.

use std::path::Path;

use ndarray::aview1;
use ridge_basis_io::{
    Chart, OutColumn, Series, SeriesStyle, Setting, Table, TableFormat, Workbook, check_sheet_size,
    write_atomically, write_csv,
};

use crate::{Analysis, Error};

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
            TableFormat::Xlsx => Ok(check_sheet_size(table.y.len(), table.x_columns.len() + 6)?),
        }
    }

    /// Writes each row with its fit, uncertainties and residual, as csv or xlsx by the extension. A
    /// workbook also gets the curve on a grid, the coefficients, the settings and a chart.
    ///
    /// # Errors
    /// As [`check_table`](Self::check_table), or the file cannot be written. An earlier file stays whole.
    pub fn write_table(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let (path, table) = (path.as_ref(), self.table);
        let fit = self.model().predict(&table.x)?;
        let residual = &aview1(&table.y) - &fit.mean;
        let mut columns = Analysis::columns_of(table);
        let fit_column = columns.len();
        columns.extend([
            OutColumn { kind: table.y_column.kind, ..OutColumn::number("fit", &fit.mean) },
            OutColumn::number("sd", &fit.sd),
            OutColumn::number("predictive_sd", &fit.predictive_sd),
            OutColumn::number("residual", &residual),
        ]);
        match TableFormat::of(path)? {
            TableFormat::Csv => Ok(write_atomically(path, |out| write_csv(out, &columns))?),
            TableFormat::Xlsx => Ok(self.workbook(&columns, fit_column)?.save(path)?),
        }
    }

    fn workbook(&self, rows: &[OutColumn], fit_column: usize) -> Result<Workbook, Error> {
        let (model, table, mut book) = (self.model(), self.table, Workbook::new());
        let (x, y_title) = (&table.x_columns[0], &*table.y_column.name);
        let series = |sheet, x, y, style| Series { sheet, x, y, style };
        book.add_table("Fit", rows)?;
        if let [span] = *model.spans() {
            let grid = span.grid(model.fine_grid(span).len().clamp(401, 20_001));
            let curve = model.predict(&grid)?;
            let (low, high) = (&curve.mean - &(1.96 * &curve.sd), &curve.mean + &(1.96 * &curve.sd));
            let columns = [
                OutColumn { kind: x.kind, ..OutColumn::number(&x.name, &grid) },
                OutColumn::number("fit", &curve.mean),
                OutColumn::number("sd", &curve.sd),
                OutColumn::number("predictive_sd", &curve.predictive_sd),
                OutColumn::number("lower 95%", &low),
                OutColumn::number("upper 95%", &high),
            ];
            book.add_table("Curve", &columns)?;
            let [fit, low, high] = [1, 4, 5].map(|column| series("Curve", 0, column, SeriesStyle::Line));
            book.add_chart(
                "Fit",
                &Chart {
                    x_title: &x.name,
                    y_title,
                    series: &[series("Fit", 0, 1, SeriesStyle::Markers), fit, low, high],
                },
            )?;
        } else {
            let against = series("Fit", table.x_columns.len(), fit_column, SeriesStyle::Markers);
            book.add_chart("Fit", &Chart { x_title: y_title, y_title: "fit", series: &[against] })?;
        }
        let (values, sds) = (model.coefficients(), model.coefficient_sd());
        let columns = [OutColumn::number("coefficient", &values), OutColumn::number("sd", &sds)];
        book.add_named_rows("Coefficients", &columns, "term", &self.fitted.coefficient_names())?;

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
        ];
        let words = self
            .describe()
            .into_iter()
            .chain(self.warnings().into_iter().map(|warning| ("warning", warning)));
        let figures = figures.into_iter().filter_map(|(name, value)| Some((name, Setting::Number(value?))));
        book.add_settings(
            "Settings",
            &words.map(|(topic, text)| (topic, Setting::Text(text))).chain(figures).collect::<Vec<_>>(),
        )?;
        Ok(book)
    }
}

//! The report of a fit, in words and as JSON.

use ndarray::{Array1, Axis};
use ridge_basis_basis::{Basis, Bias, Family};
use ridge_basis_evidence::table::sample;
use ridge_basis_evidence::{Noise, Stop};
use ridge_basis_io::{Column, Kind};
use serde_json::{Value, json};

use super::analysis::Analysis;
use super::describe::{SET_ASIDE, counted, write_lines};
use crate::questions::interval::Interval;
use crate::questions::warning::list_rows;
use crate::rounded::Rounded;

/// Enough rows to find the typical width of a band.
const SAMPLED: usize = 201;

impl Analysis<'_> {
    /// The report of `ridge fit --json`, in which an infinite value is null.
    pub fn to_json(&self) -> Value {
        let (model, table) = (self.model(), self.table);
        let tuning = model.tuning();
        let trace = tuning
            .trace
            .iter()
            .map(|step| json!({"gamma": step.gamma, "alpha": step.alpha, "beta": step.beta}));
        let (coefficients, coefficient_sd) = (model.coefficients(), model.coefficient_sd());
        let interval = model.intervals(&coefficients, &coefficient_sd, self.level);
        let mut report = json!({
            "source": table.source.to_string(),
            "x": table.x_columns.iter().map(|column| &column.name).collect::<Vec<_>>(),
            "y": table.y_column.name,
            "rows": tuning.rows,
            "skipped": table.source.skipped(),
            "basis": match model.basis() {
                Family::Gaussian(basis) => json!({"kind": "gaussian", "width": basis.width(), "centres": basis.centres()}),
                Family::Sigmoid(basis) => json!({"kind": "sigmoid", "scale": basis.scale(), "centres": basis.centres()}),
                Family::Polynomial(basis) => json!({"kind": "polynomial", "degree": basis.degree()}),
                Family::Monomial(basis) => json!({"kind": "monomial", "degree": basis.degree()}),
                _ if model.is_linear() => json!({"kind": "linear"}),
                _ => json!({"kind": "auto", "models": model.bases().count(), "functions": model.basis().count()}),
            },
            "coefficients": coefficients.as_slice(),
            "coefficient_sd": coefficient_sd.as_slice(),
            "level": self.level.probability(),
            "coefficient_lower": interval.lower.as_slice(),
            "coefficient_upper": interval.upper.as_slice(),
            "lambda": tuning.lambda,
            "alpha": tuning.alpha,
            "beta": tuning.beta,
            "gamma": tuning.gamma,
            "log_evidence": tuning.log_evidence,
            "rank": tuning.rank,
            "stop": (tuning.stop != Stop::Averaged).then(|| tuning.stop.to_string()),
            "noise_sd": tuning.noise_sd,
            "rmse": tuning.rmse,
            "loo_rmse": self.diagnostics.loo_rmse,
            "gcv": tuning.gcv(),
            "r_squared": self.diagnostics.r_squared,
            "degrees_of_freedom": model.degrees_of_freedom(),
            "trace": trace.collect::<Vec<_>>(),
            "warnings": self.warnings(),
        });
        let (periods, noise) = (model.periods(), &model.fit.noise);
        report["periods"] = periods.iter().map(|cycle| cycle.period).collect();
        report["period_sd"] = periods.iter().map(|cycle| cycle.sd).collect();
        report["period_size"] = periods.iter().map(|cycle| cycle.size).collect();
        report["steps"] = model.steps().into();
        report["outliers"] = model.outliers().iter().map(|&row| table.source.line_of(row)).collect();
        report["noise"] = model.noise().iter().map(|noise| noise.to_string()).collect();
        report["correlation_length"] = noise.track.as_ref().map(|track| track.correlation.length).into();
        report["log_x_origin"] = model.log_x().into();
        report["shape"] = model.shape().map(|shape| shape.to_string()).into();
        if let Some(name) = self.fitted.name() {
            report["curve"] = name.into();
        }
        self.fitted.add_columns(&mut report);
        report["log_y"] = model.log_y().into();
        if self.data.known_noise().is_some() {
            report["reduced_chi_squared"] = json!(self.diagnostics.reduced_chi_squared);
        }
        if let Some(powers) = model.powers() {
            let interval = model.intervals(&powers.coefficients, &powers.sd, self.level);
            report["powers"] = json!(powers.coefficients.to_vec());
            report["powers_sd"] = json!(powers.sd.to_vec());
            report["powers_lower"] = json!(interval.lower.to_vec());
            report["powers_upper"] = json!(interval.upper.to_vec());
        }
        report
    }

    /// The report, as `(topic, sentence)`.
    pub fn describe(&self) -> Vec<(&'static str, String)> {
        let (table, model) = (self.table, self.model());
        let place = |x: f64| self.fitted.place(x);
        let column = |column: &Column| {
            if column.is_row_number() {
                "the row's number".into()
            } else if column.position == 0 {
                column.name.clone()
            } else {
                format!("{} (column {})", column.name, column.position)
            }
        };
        let x = match &table.x_columns[..] {
            [only] if model.is_curve() => format!(
                "{}, from {} to {}",
                column(only),
                place(model.spans()[0].low),
                place(model.spans()[0].high)
            ),
            [first, .., last] if table.x_columns.len() > 4 => {
                format!("{} columns, {} to {}", table.x_columns.len(), column(first), column(last))
            }
            all => all.iter().map(column).collect::<Vec<_>>().join(", "),
        };
        let skipped = Some(table.source.skipped())
            .filter(|&rows| rows > 0)
            .map_or_else(String::new, |rows| format!(", {rows} skipped"));
        let mut lines = vec![
            ("data", format!("{}: {} rows{skipped}", table.source, table.y.len())),
            ("x", x),
            ("y", column(&table.y_column)),
        ];
        lines.extend(table.sigma_column.as_ref().map(|sigma| ("sigma", column(sigma))));
        lines.extend(model.describe_in(&place, &|length, digits| self.fitted.length(length, digits)));
        for (_, words) in lines.iter_mut().filter(|(topic, _)| *topic == SET_ASIDE) {
            let rows = list_rows(model.outliers(), table.source.line_noun(), |row| table.source.line_of(row));
            *words += &format!(", at {rows}");
        }
        let (rmse, loo_rmse) = (Rounded(model.tuning().rmse, 4), Rounded(self.diagnostics.loo_rmse, 4));
        lines.push((
            "error",
            format!("{rmse} on the fitted rows, {loo_rmse} on each row left out (root mean square)"),
        ));
        lines.push(("quality", self.quality()));
        lines.extend(self.trust().map(|words| ("trust", words)));
        let counting = self.unit_of_x().map_or_else(String::new, |unit| format!("   ({unit})"));
        lines.extend(model.equation().map(|equation| ("equation", format!("y = {equation}{counting}"))));
        lines
    }

    /// What x counts in a formula, where a spreadsheet would count otherwise.
    pub(crate) fn unit_of_x(&self) -> Option<&'static str> {
        let has_dates = self.table.x_columns.iter().any(|column| column.kind == Kind::Date);
        has_dates.then_some("x in days since 1970-01-01")
    }

    /// How wide the bands are at a typical row, and whether the residuals bear them out.
    fn trust(&self) -> Option<String> {
        let rows = self.table.x.select(Axis(0), &sample(self.table.y.len(), SAMPLED));
        let fit = self.model().predict(&rows).ok()?;
        let reach = |Interval { lower, upper }: Interval<Array1<f64>>| {
            let mut widths = (upper - lower).to_vec();
            widths.sort_unstable_by(f64::total_cmp);
            Some(widths[widths.len() / 2] / 2.0)
                .filter(|reach| reach.is_finite())
                .map(|reach| Rounded(reach, 2))
        };
        // Correlated noise is all but known at a row, so a new observation is taken to share none of it.
        let new = if self.model().noise().contains(Noise::Correlated) {
            let sd = rows.iter().zip(&fit.sd).map(|(&x, sd)| sd.hypot(self.model().noise_sd_at(x)));
            self.model().intervals(&fit.mean, &Array1::from_iter(sd), self.level)
        } else {
            fit.predictive_interval(self.level)
        };
        let Some((curve, new)) = reach(fit.interval(self.level)).zip(reach(new)) else {
            return Some("unknown, as no row is left to check the fit by".into());
        };
        let caveat = if self.diagnostics.warnings.is_empty() { "" } else { "; but see the warnings" };
        Some(format!(
            "the fit to ± {curve} and a new observation to ± {new}, at a typical row ({}){caveat}",
            self.level
        ))
    }

    fn quality(&self) -> String {
        let mut figures = Vec::new();
        if let Some(r_squared) = self.diagnostics.r_squared {
            // Close to 1, the digits that matter are those after the nines.
            let nines = (-(1.0 - r_squared).log10()).clamp(0.0, 9.0) as usize;
            let about = if self.model().bias() == Bias::None { " (about zero)" } else { "" };
            figures.push(format!("R² = {}{about}", Rounded(r_squared, 3 + nines)));
        }
        if let Some(chi_squared) = self.diagnostics.reduced_chi_squared {
            figures.push(format!("reduced χ² = {}", Rounded(chi_squared, 4)));
        }
        let freedom = (10.0 * self.model().degrees_of_freedom()).round() / 10.0;
        figures.push(counted(freedom, "degree") + " of freedom");
        figures.join(", ")
    }
}

impl std::fmt::Display for Analysis<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write_lines(out, &self.describe())?;
        let table =
            self.formula_terms().map(|terms| terms.to_string()).or_else(|| self.fitted.influence_table());
        table.map_or(Ok(()), |table| write!(out, "\n{table}"))
    }
}

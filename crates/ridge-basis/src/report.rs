//! The report of a fit, in words and as JSON.

use ridge_basis_basis::Family;
use ridge_basis_io::{Column, Kind};
use serde_json::{Value, json};

use crate::{Analysis, Rounded};

impl Analysis<'_> {
    /// The report of `ridge fit --json`, in which an infinite value is null.
    pub fn to_json(&self) -> Value {
        let (model, table) = (self.model(), self.table);
        let tuning = model.tuning();
        let trace = tuning
            .trace
            .iter()
            .map(|step| json!({"gamma": step.gamma, "alpha": step.alpha, "beta": step.beta}));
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
                Family::Linear(_) => json!({"kind": "linear"}),
                _ => json!({"kind": "auto"}),
            },
            "coefficients": model.coefficients().to_vec(),
            "coefficient_sd": model.coefficient_sd().to_vec(),
            "lambda": tuning.lambda,
            "alpha": tuning.alpha,
            "beta": tuning.beta,
            "gamma": tuning.gamma,
            "log_evidence": tuning.log_evidence,
            "rank": tuning.rank,
            "stop": tuning.stop,
            "noise_sd": tuning.noise_sd,
            "rmse": tuning.rmse,
            "loo_rmse": self.diagnostics.loo_rmse,
            "gcv": tuning.gcv(),
            "trace": trace.collect::<Vec<_>>(),
            "warnings": self.warnings(),
        });
        if let Some(powers) = model.powers() {
            report["powers"] = json!(powers.coefficients.to_vec());
            report["powers_sd"] = json!(powers.sd.to_vec());
        }
        report
    }

    /// The report, as `(topic, sentence)`.
    pub fn describe(&self) -> Vec<(&'static str, String)> {
        let (table, model) = (self.table, self.model());
        let place = |x: f64| self.fitted.place(x);
        let column = |column: &Column| format!("{} (column {})", column.name, column.position);
        let x = match &table.x_columns[..] {
            [only] => format!(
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
        lines.extend(model.describe(place));
        let (rmse, loo_rmse) = (Rounded(model.tuning().rmse, 4), Rounded(self.diagnostics.loo_rmse, 4));
        lines.push((
            "error",
            format!("{rmse} on the fitted rows, {loo_rmse} on each row left out (root mean square)"),
        ));
        let counting =
            if table.x_columns[0].kind == Kind::Date { "   (x in days since 1970-01-01)" } else { "" };
        lines.extend(model.equation().map(|equation| ("equation", format!("y = {equation}{counting}"))));
        lines
    }
}

impl std::fmt::Display for Analysis<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        const MOST_LISTED: usize = 30;
        self.describe().iter().try_for_each(|(topic, text)| writeln!(out, "{topic:<11}{text}"))?;
        let model = self.model();
        let (names, values, sds) = match (model.basis(), model.powers()) {
            (Family::Linear(_), _) => {
                (self.fitted.coefficient_names(), model.coefficients(), model.coefficient_sd())
            }
            (_, Some(powers)) => (
                (0..powers.sd.len()).map(|power| format!("x^{power}")).collect(),
                powers.coefficients,
                powers.sd,
            ),
            _ => return Ok(()),
        };
        // Of many coefficients, those that stand out most from their errors are listed.
        let mut listed: Vec<_> =
            (0..values.len()).filter(|&k| values[k] != 0.0 || values.len() <= MOST_LISTED).collect();
        listed.sort_by(|&a, &b| (values[b] / sds[b]).abs().total_cmp(&(values[a] / sds[a]).abs()));
        listed.truncate(MOST_LISTED);
        listed.sort_unstable();
        writeln!(out, "\n{:>18}  {:>14}  term", "coefficient", "standard error")?;
        listed.iter().try_for_each(|&k| {
            writeln!(out, "{:>18}  {:>14}  {}", Rounded(values[k], 10), Rounded(sds[k], 4), names[k])
        })?;
        match values.len() - listed.len() {
            0 => Ok(()),
            more => writeln!(out, "{:>18}  and {more} more that stand out less", "…"),
        }
    }
}

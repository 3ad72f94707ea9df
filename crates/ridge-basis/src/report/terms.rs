//! The coefficients as people read them, in the report and in the workbook alike.

use std::fmt;

use ndarray::Array1;

use super::analysis::Analysis;
use crate::questions::coefficients::Powers;
use crate::questions::interval::{Interval, Level};
use crate::rounded::Rounded;

/// The most coefficients that a report lists.
const MOST_LISTED: usize = 30;

pub(crate) struct Terms {
    pub(crate) names: Vec<String>,
    pub(crate) values: Array1<f64>,
    pub(crate) sd: Array1<f64>,
    pub(crate) interval: Interval<Array1<f64>>,
    level: Level,
}

impl Analysis<'_> {
    /// The terms of a formula in the user's own x: a linear fit's columns, or a polynomial's powers.
    pub(crate) fn formula_terms(&self) -> Option<Terms> {
        if self.model().is_linear() {
            return Some(self.basis_terms());
        }
        let Powers { coefficients, sd } = self.model().powers()?;
        let x = if self.model().log_x().is_some() { "ln(x)" } else { "x" };
        let names = (0..sd.len()).map(|power| format!("{x}^{power}")).collect();
        Some(self.terms(names, coefficients, sd))
    }

    /// The weight of each basis function.
    pub(crate) fn basis_terms(&self) -> Terms {
        self.terms(
            self.fitted.coefficient_names(),
            self.model().coefficients(),
            self.model().coefficient_sd(),
        )
    }

    fn terms(&self, names: Vec<String>, values: Array1<f64>, sd: Array1<f64>) -> Terms {
        let interval = self.model().intervals(&values, &sd, self.level);
        Terms { names, values, sd, interval, level: self.level }
    }
}

impl Terms {
    /// Of many coefficients, those that stand out most from their errors.
    fn listed(&self) -> Vec<usize> {
        let count = self.values.len();
        let clarity = |k: usize| (self.values[k] / self.sd[k]).abs();
        let mut listed: Vec<_> =
            (0..count).filter(|&k| self.values[k] != 0.0 || count <= MOST_LISTED).collect();
        listed.sort_by(|&a, &b| clarity(b).total_cmp(&clarity(a)));
        listed.truncate(MOST_LISTED);
        listed.sort_unstable();
        listed
    }

    /// Enough significant digits to show a term's interval to three digits of its width.
    fn digits(&self, term: usize) -> usize {
        let width = self.interval.upper[term] - self.interval.lower[term];
        4 + (self.values[term].abs() / width).log10().clamp(0.0, 6.0) as usize
    }
}

impl fmt::Display for Terms {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [lower, upper] = ["lower", "upper"].map(|end| format!("{end} {}", self.level));
        writeln!(out, "{:>18}  {:>14}  {lower:>14}  {upper:>14}  term", "coefficient", "standard error")?;
        let listed = self.listed();
        for &k in &listed {
            let (value, sd) = (Rounded(self.values[k], 10), Rounded(self.sd[k], 4));
            let [lower, upper] =
                [self.interval.lower[k], self.interval.upper[k]].map(|end| Rounded(end, self.digits(k)));
            writeln!(out, "{value:>18}  {sd:>14}  {lower:>14}  {upper:>14}  {}", self.names[k])?;
        }
        match self.values.len() - listed.len() {
            0 => Ok(()),
            more => writeln!(out, "{:>18}  and {more} more that stand out less", "…"),
        }
    }
}

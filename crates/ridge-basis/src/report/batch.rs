//! The fits of all the curves of a run, and their results in one table, one workbook and one file.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use ridge_basis_io::Table;
use ridge_basis_ridge::{Data, SharedRows, are_equal};
use serde_json::Value;

use super::analysis::Analysis;
use super::export::{MOST_POINTS, check_tables};
use super::labelled::Labelled;
use super::results::{Field, Results, add_notes};
use crate::error::Error;
use crate::model::Model;
use crate::questions::interval::Level;
use crate::settings::builder::Fit;

/// The curves of a workbook share so many points, which is half of what a sheet holds.
const POINTS_IN_ALL: usize = 1 << 19;
/// Rows are shared among at least so many curves, beside whose targets they take little time and memory.
const FEWEST_SHARING: usize = 32;

/// The fits of the tables from [`read_curves`](crate::io::read_curves). If that gave one curve with no name,
/// every result is that of its [`Analysis`].
///
/// ```
/// use ridge_basis::io::{ReadOptions, read_curves};
/// use ridge_basis::{Answer, Batch, Fit, Query, Question};
///
/// let by_run = ReadOptions { by: Some("run".into()), ..ReadOptions::default() };
/// let curves = read_curves(&["docs/data/assay.csv"], &by_run)?;
/// let batch = Batch::fit(&curves.tables, &Fit::new(), false, |_| ())?;
/// let answer = Answer::of(&batch.models(), &Query::new(Question::Solve(vec![1.0])))?;
/// assert_eq!(answer.table.rows(), curves.tables.len());
/// # Ok::<(), ridge_basis::Error>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Batch<'a> {
    /// The curves that were fitted, in order.
    pub analyses: Vec<Analysis<'a>>,
    /// Those that were not, each by name.
    pub failures: Vec<Error>,
    /// The time that the fits took.
    pub fitting: Duration,
    /// The time that their diagnostics took.
    pub checking: Duration,
}

/// Parts the results of curves from their failures. It is an error if the only curve failed, or if the
/// settings are at fault for all.
pub(super) fn sort_out<'a, T>(
    outcomes: impl IntoIterator<Item = (Option<&'a str>, Result<T, Error>)>,
) -> Result<(Vec<T>, Vec<Error>), Error> {
    let (mut results, mut failures) = (Vec::new(), Vec::new());
    for outcome in outcomes {
        match outcome {
            (_, Ok(result)) => results.push(result),
            (Some(name), Err(cause)) => failures.push((name, cause)),
            (None, Err(cause)) => return Err(cause),
        }
    }
    if results.is_empty() && failures.iter().all(|(_, cause)| cause.is_usage()) {
        return failures.pop().map_or(Ok((results, Vec::new())), |(_, cause)| Err(cause));
    }
    let named = |(name, cause): (&str, Error)| Error::Curve { name: name.into(), cause: Box::new(cause) };
    Ok((results, failures.into_iter().map(named).collect()))
}

/// For each model of `rows`, what it shares there with many of its neighbours.
fn shared_rows(models: &[Result<Model, Error>], rows: &[Data]) -> Vec<Option<Arc<SharedRows>>> {
    let curves: Vec<_> =
        models.iter().map(|model| model.as_ref().ok().map(|model| &model.fit.curve)).zip(rows).collect();
    let runs = curves.par_chunk_by(|(one, _), (other, _)| {
        one.zip(*other).is_some_and(|(one, other)| SharedRows::serves_both(one, other))
    });
    runs.flat_map_iter(|run| {
        let (curve, data) = run[0];
        let shared =
            curve.filter(|_| run.len() >= FEWEST_SHARING).and_then(|curve| SharedRows::new(curve, data.x()));
        std::iter::repeat_n(shared.map(Arc::new), run.len())
    })
    .collect()
}

impl<'a> Batch<'a> {
    /// Fits and diagnoses each table by [`Fit::fit_each`], with its σ taken as absolute or not.
    ///
    /// # Errors
    /// The settings are at fault, or there is one curve and it fails. Otherwise see `failures`.
    pub fn fit(
        tables: &'a [Table],
        settings: &Fit,
        absolute_sigma: bool,
        on_fitted: impl Fn(usize) + Sync,
    ) -> Result<Self, Error> {
        Self::fit_counting(tables, settings, absolute_sigma, &on_fitted)
    }

    // Not generic, so that it is compiled and optimised here, once.
    fn fit_counting(
        tables: &'a [Table],
        settings: &Fit,
        absolute_sigma: bool,
        on_fitted: &(dyn Fn(usize) + Sync),
    ) -> Result<Self, Error> {
        let start = Instant::now();
        let rows_of = |table: &'a Table| {
            // Curves that share one array of x find it in the cache.
            let x = if are_equal(tables[0].x.view(), table.x.view()) { &tables[0].x } else { &table.x };
            (table.source.curve(), Analysis::data_on(x, table, absolute_sigma).map(|data| (table, data)))
        };
        let (sound, mut failures) = sort_out(tables.par_iter().map(rows_of).collect::<Vec<_>>())?;
        let (tables, rows): (Vec<_>, Vec<_>) = sound.into_iter().unzip();
        let models = settings.fit_each(&rows, on_fitted);
        let fitting = start.elapsed();
        let shared = shared_rows(&models, &rows);
        let outcomes = (tables, rows, models, shared).into_par_iter().map(|(table, data, model, shared)| {
            let analysis = model.map_err(|error| Analysis::placed(error, table)).and_then(|model| {
                let diagnostics = model.diagnose_sharing(&data, shared.as_deref())?;
                Ok(Analysis::diagnosed(table, data, model, diagnostics))
            });
            (table.source.curve(), analysis)
        });
        let (analyses, unfitted) = sort_out(outcomes.collect::<Vec<_>>())?;
        failures.extend(unfitted);
        Ok(Self { analyses, failures, fitting, checking: start.elapsed() - fitting })
    }

    /// The same, with its intervals at another level than 95%.
    #[must_use]
    pub fn at_level(mut self, level: Level) -> Self {
        self.analyses.iter_mut().for_each(|analysis| analysis.level = level);
        self
    }

    /// The analysis, if only one curve was asked for.
    pub fn only(&self) -> Option<&Analysis<'a>> {
        self.analyses.first().filter(|first| self.analyses.len() == 1 && first.fitted.name().is_none())
    }

    /// The models, to put a [`Query`](crate::Query) to.
    pub fn models(&self) -> Vec<&Labelled> {
        self.analyses.iter().map(|analysis| &analysis.fitted).collect()
    }

    /// The warnings of each curve, with its name.
    pub fn warnings(&self) -> Vec<String> {
        let own = self.analyses.iter().map(|analysis| (&analysis.fitted, analysis.warnings()));
        own.flat_map(|(fitted, warnings)| warnings.into_iter().map(|warning| fitted.about(warning))).collect()
    }

    /// The list of the curves' [reports](Analysis::to_json), or the only one.
    pub fn to_json(&self) -> Value {
        let all = || Value::Array(self.analyses.par_iter().map(Analysis::to_json).collect());
        self.only().map_or_else(all, Analysis::to_json)
    }

    /// A row for each curve: how well it fits, then the terms of its formula if it has one.
    pub fn summary(&self) -> Results {
        Results::stack(self.analyses.iter().map(|analysis| (analysis.fitted.name(), analysis.summary())))
    }

    /// Writes every model to one file, for [`Labelled::load_all`].
    ///
    /// # Errors
    /// As [`Labelled::save`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        match self.only() {
            Some(only) => only.fitted.save(path),
            None => Labelled::save_all(&self.models(), path.as_ref()),
        }
    }

    /// Checks, before any work, that the results for `tables` can be written in the format of `path`.
    ///
    /// # Errors
    /// The extension is neither csv nor xlsx, or a sheet cannot hold so much.
    pub fn check_table(tables: &[Table], path: impl AsRef<Path>) -> Result<(), Error> {
        check_tables(tables, path)
    }

    /// Writes [each row with its fit](Analysis::write_table). A workbook also gets the summary, the curves
    /// on grids, the coefficients and any warnings and failures.
    ///
    /// # Errors
    /// As [`check_table`](Self::check_table), or the file cannot be written.
    pub fn write_table(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.write_table_to(path.as_ref())
    }

    fn write_table_to(&self, path: &Path) -> Result<(), Error> {
        if let Some(only) = self.only() {
            return only.write_table(path);
        }
        let rows = self.stack(Analysis::rows)?;
        rows.save_or(path, |book| {
            book.add_table("Summary", &self.summary().columns())?;
            book.add_table("Fit", &rows.columns())?;
            if self.analyses.iter().all(|analysis| analysis.model().is_curve()) {
                let most = (POINTS_IN_ALL / self.analyses.len().max(1)).min(MOST_POINTS);
                book.add_table("Curve", &self.stack(|analysis| analysis.curve(most))?.columns())?;
            }
            // Those of an automatic fit are thousands, and mean nothing one by one.
            if self.analyses.iter().all(|analysis| !analysis.model().is_automatic()) {
                book.add_table(
                    "Coefficients",
                    &self.stack(|analysis| Ok(analysis.coefficients()))?.columns(),
                )?;
            }
            add_notes(book, &self.warnings(), &self.failures)
        })
    }

    fn stack(
        &self,
        table: impl Fn(&Analysis<'a>) -> Result<Results, Error> + Sync,
    ) -> Result<Results, Error> {
        let tables = self.analyses.par_iter().map(|analysis| Ok((analysis.fitted.name(), table(analysis)?)));
        Ok(Results::stack(tables.collect::<Result<Vec<_>, Error>>()?))
    }
}

impl Analysis<'_> {
    fn summary(&self) -> Results {
        let (model, tuning) = (self.model(), self.model().tuning());
        let figures = [
            ("rows", tuning.rows as f64),
            ("set_aside", model.outliers().len() as f64),
            ("noise_sd", tuning.noise_sd),
            ("rmse", tuning.rmse),
            ("loo_rmse", self.diagnostics.loo_rmse),
            ("r_squared", self.diagnostics.r_squared.unwrap_or(f64::NAN)),
            ("degrees_of_freedom", model.degrees_of_freedom()),
            ("log_evidence", tuning.log_evidence),
        ];
        let mut fields = Vec::from(figures.map(|(name, value)| Field::number(name, [value])));
        if self.data.known_noise().is_some() {
            let chi_squared = self.diagnostics.reduced_chi_squared.unwrap_or(f64::NAN);
            fields.push(Field::number("reduced_chi_squared", [chi_squared]));
        }
        if let Some(terms) = self.formula_terms() {
            for ((name, value), sd) in terms.names.iter().zip(terms.values).zip(terms.sd) {
                fields.extend([Field::number(name, [value]), Field::number(format!("{name}_sd"), [sd])]);
            }
        }
        Results { fields }
    }
}

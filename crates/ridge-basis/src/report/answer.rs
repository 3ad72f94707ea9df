//! A question put to one curve or many, and its answer as a table.

use std::ops::RangeInclusive;
use std::path::Path;

use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;
use ridge_basis_basis::{Family, Span};
use ridge_basis_io::Kind;
use ridge_basis_ridge::Points;

use super::batch::sort_out;
use super::labelled::Labelled;
use super::results::{Field, Results, add_notes};
use crate::error::Error;
use crate::questions::crossings::{Crossing, Inverse};
use crate::questions::curve::{Band, Part};
use crate::questions::interval::{Interval, Level};
use crate::questions::peaks::{Extremes, Peak};
use crate::rounded::Rounded;

/// What is asked of a curve.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Question {
    /// Its value at these points, one a row.
    At(Array2<f64>),
    /// Its value on a [grid](crate::Model::grid) of so many points.
    Grid(usize),
    /// Its integral from one x to another.
    Integral(f64, f64),
    /// Where it crosses each of these values.
    Solve(Vec<f64>),
    /// Its peaks or its dips.
    Extremes(Extremes),
}

/// A question, and what it is asked of. A field that the question cannot use is an error.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Query {
    /// The question.
    pub question: Question,
    /// The part of the curve.
    pub part: Part,
    /// For values, gives the [effect](crate::Model::effect) of this x column, counted from 0, in place of the
    /// curve. The points then have that column alone.
    pub effect: Option<usize>,
    /// The order of the derivative, or 0 for the curve.
    pub derivative: usize,
    /// The level of the intervals.
    pub level: Level,
    /// For [`Question::Solve`], how many [readings](Inverse::readings) each value is the mean of.
    pub readings: Option<usize>,
    /// For values, gives the baseline of these in place of the curve.
    pub baseline: Option<Extremes>,
    /// For [`Question::Grid`], what it spans in place of the data.
    pub range: Option<RangeInclusive<f64>>,
}

impl Query {
    /// The question about the whole curve, at 95%.
    pub fn new(question: Question) -> Self {
        Self {
            question,
            part: Part::Whole,
            effect: None,
            derivative: 0,
            level: Level::default(),
            readings: None,
            baseline: None,
            range: None,
        }
    }

    /// The range, ascending.
    pub(super) fn span(&self) -> Option<Span> {
        self.range.as_ref().map(|range| Span::of([*range.start(), *range.end()]))
    }

    /// Whether it asks about a derivative, a part or a baseline in place of the curve.
    fn is_derived(&self) -> bool {
        self.derivative > 0 || self.part != Part::Whole || self.baseline.is_some()
    }

    fn check(&self) -> Result<(), Error> {
        self.range.iter().try_for_each(|range| Error::check_range("x-range", range))?;
        let (setting, basis) = match self.question {
            _ if self.effect.is_some() && self.is_derived() => {
                ("a column's effect", "a derivative, a baseline or a part of the curve")
            }
            _ if self.range.is_some() && !matches!(self.question, Question::Grid(_)) => {
                ("x-range", "any question but a grid")
            }
            Question::Integral(..) if self.derivative > 0 => ("a derivative", "an integral"),
            Question::Integral(..) | Question::Solve(_) | Question::Extremes(_)
                if self.baseline.is_some() =>
            {
                ("baseline", "an integral, peaks or reading back")
            }
            Question::Solve(_) => return Ok(()),
            _ if self.readings.is_some() => ("readings", "any question but reading back"),
            _ => return Ok(()),
        };
        Err(Error::NotApplicable { setting, basis })
    }
}

/// The answers of one curve or many to a [`Query`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Answer {
    /// The numbers.
    pub table: Results,
    /// What they do not show: why a curve has no row, an interval that does not close, points beyond the data.
    pub warnings: Vec<String>,
    /// The curves that have no answer, each by name.
    pub failures: Vec<Error>,
}

/// One curve's table, and its warnings.
type Reply = (Vec<Field>, Vec<String>);

impl Answer {
    /// Asks each of `curves`, on all threads.
    ///
    /// # Errors
    /// The query is at fault, or there is one curve and it has no answer. Otherwise see `failures`.
    pub fn of(curves: &[&Labelled], query: &Query) -> Result<Self, Error> {
        query.check()?;
        let outcomes = curves.par_iter().map(|&curve| {
            (curve.name(), curve.reply(query).map(|reply| (curve, reply)).map_err(|error| curve.named(error)))
        });
        let (replies, failures) = sort_out(outcomes.collect::<Vec<_>>())?;
        let mut warnings = Vec::new();
        let table = Results::stack(replies.into_iter().map(|(curve, (fields, own))| {
            warnings.extend(own.into_iter().map(|warning| curve.about(warning)));
            (curve.name(), Results { fields })
        }));
        Ok(Self { table, warnings, failures })
    }

    /// Writes the table as csv or xlsx, by the extension; the path `-` is csv on standard output. A workbook
    /// also gets the warnings and failures.
    ///
    /// # Errors
    /// The extension is neither, a sheet cannot hold so much, or the file cannot be written.
    pub fn write_table(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.table.save_or(path.as_ref(), |book| {
            book.add_table("Answer", &self.table.columns())?;
            add_notes(book, &self.warnings, &self.failures)
        })
    }
}

fn band_columns(band: Band, level: Level) -> Vec<(&'static str, Array1<f64>)> {
    let Interval { lower, upper } = band.interval(level);
    vec![("mean", band.mean), ("sd", band.sd), ("lower", lower), ("upper", upper)]
}

impl Labelled {
    fn reply(&self, query: &Query) -> Result<Reply, Error> {
        if let Some(column) = query.effect {
            let (x, band) = self.effect(column, query)?;
            return Ok(self.at_points(&x, query, band.outside, band_columns(band, query.level)));
        }
        match query.question {
            Question::At(ref x) => self.values(x, query),
            Question::Grid(count) => {
                let grid = self.model.grid_across(query.span().unwrap_or(self.model.spans()[0]), count)?;
                self.values(&Array1::from(grid).insert_axis(Axis(1)), query)
            }
            Question::Integral(from, to) => self.integral(from, to, query),
            Question::Solve(ref values) => self.crossings(values, query),
            Question::Extremes(extremes) => self.extremes(extremes, query),
        }
    }

    /// The values that a query asks of a column's effect, and the effect there.
    fn effect(&self, column: usize, query: &Query) -> Result<(Array2<f64>, Band), Error> {
        let x = match query.question {
            Question::At(ref x) if x.ncols() == 1 => x.column(0).to_owned(),
            Question::Grid(count) => self.model.effect_grid(column, query.span(), count)?.into(),
            _ => {
                return Err(Error::NotApplicable {
                    setting: "a column's effect",
                    basis: "an integral, peaks or reading back; tabulate it on a grid, or draw it",
                });
            }
        };
        let band = self.model.effect(column, &x)?;
        Ok((x.insert_axis(Axis(1)), band))
    }

    /// The part, derivative or baseline that a query is about.
    pub(super) fn band<'x>(&self, x: impl Points<'x>, query: &Query) -> Result<Band, Error> {
        let curve = self.model.part(query.part);
        match query.baseline {
            Some(extremes) => curve.peak_table(extremes, query.derivative)?.baseline(x),
            None => curve.derivative(query.derivative, x),
        }
    }

    fn values(&self, x: &Array2<f64>, query: &Query) -> Result<Reply, Error> {
        let (outside, results) = if query.is_derived() {
            let band = self.band(x, query)?;
            (band.outside, band_columns(band, query.level))
        } else {
            let band = self.model.predict(x)?;
            let intervals = band.interval_columns(query.level);
            let moments = [("mean", band.mean), ("sd", band.sd), ("predictive_sd", band.predictive_sd)];
            (band.outside, moments.into_iter().chain(intervals).collect())
        };
        Ok(self.at_points(x, query, outside, results))
    }

    /// The table of some results at the points `x`, of which so many are `outside` the data.
    fn at_points(
        &self,
        x: &Array2<f64>,
        query: &Query,
        outside: usize,
        results: Vec<(&str, Array1<f64>)>,
    ) -> Reply {
        let inputs = self
            .columns_asked(query.effect)
            .iter()
            .zip(x.columns())
            .map(|(column, x)| Field::of(column, "x", x.to_vec()));
        let results =
            results.into_iter().map(|(name, values)| Field::number(name, values.into_raw_vec_and_offset().0));
        (inputs.chain(results).collect(), self.warn_outside(outside, &format!("{} points", x.nrows())))
    }

    fn integral(&self, from: f64, to: f64, query: &Query) -> Result<Reply, Error> {
        let area = self.model.part(query.part).integral(from, to)?;
        let Interval { lower, upper } = self.model.interval(area, query.level);
        let ends = [("from", from), ("to", to)].map(|(name, x)| Field::new(name, self.x_kind(), [x]));
        let results = [("mean", area.mean), ("sd", area.sd), ("lower", lower), ("upper", upper)];
        let fields = ends.into_iter().chain(results.map(|(name, value)| Field::number(name, [value])));
        Ok((
            fields.collect(),
            self.warn_outside(self.model.predict(&[from, to])?.outside, "ends of the integral"),
        ))
    }

    pub(super) fn inverse(&self, query: &Query) -> Result<Inverse<'_, Family>, Error> {
        let inverse = self.model.part(query.part).inverse(query.derivative, query.level)?;
        match query.readings {
            Some(count) => inverse.readings(count),
            None => Ok(inverse),
        }
    }

    fn crossings(&self, values: &[f64], query: &Query) -> Result<Reply, Error> {
        let (inverse, mut all, mut warnings) = (self.inverse(query)?, Vec::new(), Vec::new());
        let y_kind = if query.derivative == 0 { self.y_column().kind } else { Kind::Number };
        let value =
            |y: f64| if y_kind == Kind::Number { Rounded(y, 6).to_string() } else { y_kind.format(y) };
        for &y in values {
            let crossings = inverse.solve(y)?;
            warnings.extend(crossings.is_empty().then(|| inverse.why_none(y, value)));
            warnings.extend(crossings.iter().filter_map(|crossing| crossing.why_open(|x| self.place(x))));
            all.extend(crossings);
        }
        let field = |name, kind, of: fn(&Crossing) -> f64| Field::new(name, kind, all.iter().map(of));
        let fields = vec![
            field("y", y_kind, |own| own.y),
            field("x", self.x_kind(), |own| own.x),
            field("x_sd", Kind::Number, |own| own.x_sd),
            field("lower", self.x_kind(), |own| own.lower),
            field("upper", self.x_kind(), |own| own.upper),
        ];
        Ok((fields, warnings))
    }

    fn extremes(&self, extremes: Extremes, query: &Query) -> Result<Reply, Error> {
        let table = self.model.part(query.part).peak_table(extremes, query.derivative)?;
        let field = |name, of: fn(&Peak) -> f64| Field::number(name, table.peaks().iter().map(of));
        let fields = vec![
            Field::new("x", self.x_kind(), table.peaks().iter().map(|peak| peak.x)),
            field("x_sd", |peak| peak.x_sd),
            field("mean", |peak| peak.mean),
            field("sd", |peak| peak.sd),
            field("height", |peak| peak.height),
            field("height_sd", |peak| peak.height_sd),
            field("width", |peak| peak.width),
            field("width_sd", |peak| peak.width_sd),
            field("area", |peak| peak.area),
            field("area_sd", |peak| peak.area_sd),
        ];
        let hidden = table.peaks().iter().filter(|peak| peak.width.is_nan());
        let no_width = |peak: &Peak| {
            format!("no width at {}: its neighbours hide both of its sides", self.place(peak.x))
        };
        Ok((fields, hidden.map(no_width).chain(table.why_empty(|x| self.place(x))).collect()))
    }

    fn x_kind(&self) -> Kind {
        self.x_columns()[0].kind
    }

    fn warn_outside(&self, outside: usize, of: &str) -> Vec<String> {
        let range = match self.model.spans() {
            [span] => format!("({} to {})", self.x_kind().format(span.low), self.x_kind().format(span.high)),
            _ => "in some column".into(),
        };
        Vec::from_iter(
            (outside > 0)
                .then(|| format!("outside the data {range}, the curve is a guess: {outside} of the {of}")),
        )
    }
}

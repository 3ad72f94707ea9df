//! The questions that `fit` and `predict` both take.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use ridge_basis::io::{Kind, ReadOptions, read_inputs};
use ridge_basis::{Extremes, Labelled, Level, Part, Query, Question};

use crate::console::{busy, warn};
use crate::failure::Failure;
use crate::figure::FigureFlags;
use crate::flags::{interval, level, one_of};

#[derive(Args)]
#[command(next_help_heading = "Question", group = ArgGroup::new("question"))]
pub(crate) struct QuestionFlags {
    /// The curve at these values of x, numbers, dates or levels
    #[arg(long, group = "question", value_name = "X,X,…", value_delimiter = ',', allow_hyphen_values = true)]
    at: Vec<String>,
    /// The curve at the rows of a file with the model's x columns
    #[arg(long, group = "question", value_name = "FILE")]
    pub(crate) at_file: Option<PathBuf>,
    /// The curve at this many points across the data, or across --x-range
    #[arg(long, group = "question", value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000_000))]
    grid: Option<u32>,
    /// The integral of the curve from A to B; write A..B for times of day
    #[arg(long, group = "question", value_name = "A:B", allow_hyphen_values = true)]
    integral: Option<String>,
    /// Every x at which the curve crosses these values
    #[arg(long, group = "question", value_name = "Y,Y,…", value_delimiter = ',', allow_hyphen_values = true)]
    solve: Vec<String>,
    /// Each of those values is the mean of this many new observations
    #[arg(long, value_name = "N", requires = "solve")]
    readings: Option<usize>,
    /// The maxima that clearly stand out, with their height, width and area
    #[arg(long, group = "question")]
    peaks: bool,
    /// The same for the minima
    #[arg(long, group = "question")]
    dips: bool,
    /// Ask about the first or second derivative
    #[arg(long, value_name = "K", requires = "question", conflicts_with = "integral")]
    derivative: Option<usize>,
    /// Ask about trend, cycle, or the effect of the x column of this name
    #[arg(long, value_name = "PART", requires = "question")]
    part: Option<String>,
    /// Give the baseline in place of the curve
    #[arg(long, value_name = "OF", requires = "question", value_parser = one_of::<Extremes>(Extremes::NAMES))]
    baseline: Option<Extremes>,
    /// The probability that each interval and band holds the truth [default: 0.95]
    #[arg(long, value_name = "P", allow_hyphen_values = true, value_parser = level)]
    level: Option<Level>,
}

impl QuestionFlags {
    pub(crate) fn level(&self) -> Level {
        self.level.unwrap_or_default()
    }

    pub(crate) fn is_asked(&self) -> bool {
        let has_points = !self.at.is_empty() || self.at_file.is_some() || self.grid.is_some();
        has_points || self.integral.is_some() || !self.solve.is_empty() || self.peaks || self.dips
    }

    /// Refuses a level or a range that would set nothing.
    pub(crate) fn check(&self, figure: &FigureFlags) -> Result<(), Failure> {
        if self.grid.is_none() {
            figure.check_range()?;
        }
        if self.level.is_some() && (self.peaks || self.dips) && !figure.is_wanted() {
            return Err(Failure::Usage(
                "--level does not apply to a table of peaks, which has standard deviations".into(),
            ));
        }
        Ok(())
    }

    /// The query for curves with the columns of `first`. `points` is a file of them, to be read by `options`.
    pub(crate) fn query(
        &self,
        first: &Labelled,
        points: Option<&Path>,
        options: &ReadOptions,
        figure: &FigureFlags,
    ) -> Result<Query, Failure> {
        let derivative = self.derivative.unwrap_or(0);
        let (part, effect) =
            self.part.as_deref().map_or(Ok((Part::Whole, None)), |name| first.part_named(name))?;
        let question = if let Some(file) = points {
            let inputs = busy("reading", || read_inputs(file, options, first.columns_asked(effect)))?;
            warn(inputs.source.warnings());
            Question::At(inputs.x)
        } else if let Some(count) = self.grid {
            Question::Grid(count as usize)
        } else if let Some(text) = &self.integral {
            let (from, to) = interval("--integral", text, first.x_columns()[0].kind)?.into_inner();
            Question::Integral(from, to)
        } else if !self.solve.is_empty() {
            let kind = if derivative == 0 { first.y_column().kind } else { Kind::Number };
            Question::Solve(self.solve.iter().map(|text| kind.parse(text)).collect::<Result<_, _>>()?)
        } else if self.peaks || self.dips {
            Question::Extremes(if self.peaks { Extremes::Peaks } else { Extremes::Dips })
        } else {
            Question::At(first.parse_points_of(effect, &self.at)?)
        };
        let mut query = Query::new(question);
        (query.part, query.effect, query.derivative, query.level) = (part, effect, derivative, self.level());
        (query.readings, query.baseline) = (self.readings, self.baseline);
        query.range = figure.x_range(first.columns_asked(effect)[0].kind)?.filter(|_| self.grid.is_some());
        Ok(query)
    }
}

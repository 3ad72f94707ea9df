//! The flags that several subcommands share, and the library settings that they stand for.

use std::ops::RangeInclusive;
use std::str::FromStr;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ridge_basis::io::{DateOrder, Decimal, Delimiter, Kind, ReadOptions};
use ridge_basis::{BasisKind, Beta, Bias, Fit, Level, Monotone, Noise, Noises, Select, Solver};

use crate::failure::Failure;

/// A heading of the help that gathers flags from several groups.
pub(crate) const PRML: &str = "Bases and precisions (PRML chapter 3)";

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Input")]
pub(crate) struct InputFlags {
    /// The x columns, by position, header or sheet letter, as in 1-6,9; or row
    #[arg(short, value_name = "COLS")]
    pub(crate) x: Vec<String>,
    /// The x columns to read as factors though they hold numbers
    #[arg(long, value_name = "COLS")]
    factor: Vec<String>,
    /// The y column; for `fit`, a list gives a curve for each
    #[arg(short, value_name = "COLS")]
    pub(crate) y: Option<String>,
    /// For `fit`, the y columns are replicates: one curve from all
    #[arg(long, requires = "y")]
    pool: bool,
    /// For `fit`, a curve for each name in this column
    #[arg(long, value_name = "COL")]
    by: Option<String>,
    /// The column of each row's standard deviation, up to a common factor
    #[arg(long, value_name = "COL")]
    pub(crate) sigma: Option<String>,
    /// Take those standard deviations exactly as given
    #[arg(long, requires = "sigma")]
    pub(crate) sigma_absolute: bool,
    /// The sheet of a workbook [default: the first visible one with a table]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Only these lines or sheet rows, counted from 1
    #[arg(long, value_name = "A:B", value_parser = rows)]
    rows: Option<RangeInclusive<usize>>,
    /// The series lie in rows, as plate readers write them
    #[arg(long)]
    transpose: bool,
    /// One more marker for a missing value, such as -99.99
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// comma, semicolon, tab, bar or space
    #[arg(long, value_name = "MARK")]
    delimiter: Option<Delimiter>,
    /// point or comma
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,
    /// Such as shift_jis or windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// dmy, mdy or ymd, for dates such as 01/02/2024
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
}

impl InputFlags {
    /// How cells are written, which holds for a second file too.
    pub(crate) fn dialect(&self) -> ReadOptions {
        let ReadOptions { missing, decimal, date_order, .. } = self.options();
        ReadOptions { missing, decimal, date_order, ..ReadOptions::default() }
    }

    pub(crate) fn options(&self) -> ReadOptions {
        ReadOptions {
            x: self.x.clone(),
            y: self.y.clone(),
            pool: self.pool,
            by: self.by.clone(),
            levels: self.factor.clone(),
            sigma: self.sigma.clone(),
            sheet: self.sheet.clone(),
            rows: self.rows.clone(),
            transpose: self.transpose,
            missing: self.missing.clone(),
            delimiter: self.delimiter,
            decimal: self.decimal,
            encoding: self.encoding.clone(),
            date_order: self.date_order,
            ..ReadOptions::default()
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Model (whatever is left out is chosen by evidence)")]
pub(crate) struct ModelFlags {
    /// auto, polynomial, linear, gaussian, sigmoid or monomial
    #[arg(long, value_parser = one_of::<BasisKind>(BasisKind::NAMES), hide_possible_values = true)]
    basis: Option<BasisKind>,
    /// How many Gaussians or sigmoids
    #[arg(long, value_name = "N", allow_hyphen_values = true, help_heading = PRML)]
    count: Option<usize>,
    /// The degree of a polynomial
    #[arg(long, value_name = "D", allow_hyphen_values = true)]
    degree: Option<usize>,
    /// Where the centres lie [default: the range of x]
    #[arg(long, value_name = "A:B", allow_hyphen_values = true, help_heading = PRML)]
    range: Option<String>,
    /// The Gaussians' w in exp(−((x−μ)/w)²)
    #[arg(long, value_name = "W", allow_hyphen_values = true, help_heading = PRML)]
    width: Option<f64>,
    /// PRML's s: w/√2 for Gaussians, or the sigmoids' scale
    #[arg(long, value_name = "S", allow_hyphen_values = true, help_heading = PRML)]
    scale: Option<f64>,
    /// The constant term: free (default), penalized or none
    #[arg(long, value_parser = one_of::<Bias>(Bias::NAMES), help_heading = PRML, hide_possible_values = true)]
    bias: Option<Bias>,
    /// A fixed penalty; 0 is least squares
    #[arg(long, value_name = "L", allow_hyphen_values = true)]
    lambda: Option<f64>,
    /// What chooses the penalty: evidence (default), loo or gcv
    #[arg(long, value_parser = one_of::<Select>(Select::NAMES), help_heading = PRML, hide_possible_values = true)]
    select: Option<Select>,
    /// Hold the prior precision
    #[arg(long, value_name = "A", allow_hyphen_values = true, help_heading = PRML)]
    alpha: Option<f64>,
    /// Hold the noise precision; ml is N/RSS of the least-squares fit
    #[arg(long, value_name = "B|ml", allow_hyphen_values = true, value_parser = beta, help_heading = PRML)]
    beta: Option<Beta>,
    /// Run PRML's re-estimation from this α
    #[arg(long, value_name = "A", allow_hyphen_values = true, help_heading = PRML)]
    start_alpha: Option<f64>,
    /// Run PRML's re-estimation from this β
    #[arg(long, value_name = "B", allow_hyphen_values = true, help_heading = PRML)]
    start_beta: Option<f64>,
    /// Run exactly this many steps of it
    #[arg(long, value_name = "K", help_heading = PRML)]
    iterations: Option<usize>,
    /// One precision for each function, with irrelevant ones dropped
    #[arg(long, help_heading = PRML)]
    ard: bool,
    /// Exactly these: constant or varying, and any of correlated, robust, counts
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = one_of::<Noise>(Noise::NAMES), hide_possible_values = true)]
    noise: Vec<Noise>,
    /// Fit a curve of ln x
    #[arg(long)]
    log_x: bool,
    /// Fit the curve to ln y; answers stay in the units of y
    #[arg(long)]
    log_y: bool,
    /// Keep auto from changing the scale of x or y
    #[arg(long, conflicts_with_all = ["log_x", "log_y"])]
    no_log: bool,
    /// Cycles of these periods, in units of x (days, for dates); or none
    #[arg(long, value_name = "P,P,…", allow_hyphen_values = true, value_parser = periods)]
    period: Option<::std::vec::Vec<f64>>,
    /// A curve that is increasing, or decreasing
    #[arg(long, value_parser = one_of::<Monotone>(Monotone::NAMES), hide_possible_values = true)]
    shape: Option<Monotone>,
    /// With --basis auto and several x columns, a curve for each and no more
    #[arg(long)]
    no_interactions: bool,
    /// Penalise a linear fit's raw columns, as scikit-learn does
    #[arg(long, help_heading = PRML)]
    no_standardize: bool,
    /// The numerical route: auto (default), normal or svd
    #[arg(long, value_parser = one_of::<Solver>(Solver::NAMES), help_heading = PRML, hide_possible_values = true)]
    solver: Option<Solver>,
}

impl ModelFlags {
    /// `--range`, for x of this kind.
    pub(crate) fn range(&self, kind: Kind) -> Result<Option<RangeInclusive<f64>>, Failure> {
        self.range.as_deref().map(|text| interval("--range", text, kind)).transpose()
    }

    /// The settings, for x of this kind.
    pub(crate) fn settings(&self, kind: Kind) -> Result<Fit, Failure> {
        let mut fit = Fit::new();
        macro_rules! set {
            ($($flag:ident),*) => { $(fit = self.$flag.map_or(fit, |value| fit.$flag(value));)* };
        }
        set!(basis, count, degree, width, scale, bias, lambda, select, alpha, beta);
        set!(start_alpha, start_beta, iterations, shape, solver);
        if !self.noise.is_empty() {
            fit = fit.noise(self.noise.iter().copied().collect::<Noises>());
        }
        fit = if self.log_x || self.no_log { fit.log_x(self.log_x) } else { fit };
        fit = if self.log_y || self.no_log { fit.log_y(self.log_y) } else { fit };
        fit = self.period.as_deref().map_or(fit, |periods| fit.periods(periods));
        fit = self.range(kind)?.map_or(fit, |range| fit.range(range));
        fit = if self.no_interactions { fit.interactions(false) } else { fit };
        fit = if self.ard { fit.ard() } else { fit };
        Ok(if self.no_standardize { fit.standardize(false) } else { fit })
    }
}

/// A parser of one of several named values, which help and completions list.
pub(crate) fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err: std::error::Error + Send + Sync> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}

fn periods(text: &str) -> Result<Vec<f64>, &'static str> {
    let numbers = text.split(',').filter(|_| text != "none").map(|period| period.trim().parse());
    numbers.collect::<Result<_, _>>().map_err(|_| "write numbers with commas between them, or none")
}

/// `A:B`, or `A..B` where the ends hold colons themselves.
pub(crate) fn interval(flag: &str, text: &str, kind: Kind) -> Result<RangeInclusive<f64>, Failure> {
    let colons: Vec<_> = text.match_indices(':').map(|(at, _)| at).collect();
    let at_middle_colon = colons
        .get(colons.len() / 2)
        .filter(|_| colons.len() % 2 == 1)
        .map(|&at| (&text[..at], &text[at + 1..]));
    let ends = text.split_once("..").or(at_middle_colon);
    let (from, to) = ends.ok_or_else(|| Failure::Usage(format!("{flag} takes A:B or A..B, not {text:?}")))?;
    let parse = |end| kind.parse(end).map_err(|error| Failure::Usage(format!("{flag}: {error}")));
    Ok(parse(from)?..=parse(to)?)
}

fn rows(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let end = |end: &str, open: usize| if end.is_empty() { Some(open) } else { end.parse().ok() };
    let range = text.split_once(':').and_then(|(first, last)| Some(end(first, 1)?..=end(last, usize::MAX)?));
    range
        .filter(|range| *range.start() > 0 && !range.is_empty())
        .ok_or("write the first and last row, counted from 1, as in 8:120")
}

pub(crate) fn level(text: &str) -> Result<Level, String> {
    let probability = text.parse().map_err(|_| "write a probability, such as 0.95")?;
    Level::new(probability).map_err(|error| error.to_string())
}

fn beta(text: &str) -> Result<Beta, &'static str> {
    if text == "ml" {
        Ok(Beta::MaximumLikelihood)
    } else {
        text.parse().map(Beta::Held).map_err(|_| "write a number, or ml")
    }
}

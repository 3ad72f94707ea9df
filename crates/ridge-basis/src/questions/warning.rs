use std::fmt;

use ridge_basis_basis::{Basis, Bias, Span};
use ridge_basis_evidence::Stop;
use ridge_basis_evidence::table::Influence;
use ridge_basis_ridge::Reading;

use crate::constraint::Monotone;
use crate::model::Model;
use crate::rounded::Rounded;

/// Something about a fit that the user should know.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// The search ended at an extreme, or did not end.
    Stopped(Stop),
    /// No degree of freedom is left for the noise, so the bands are unbounded.
    UnknownNoise,
    /// At λ = 0 the functions are not independent on the data, so the solution is the one of least norm.
    RankDeficient {
        /// The independent directions.
        rank: usize,
        /// The coefficients.
        coefficients: usize,
    },
    /// Residuals at neighbouring x have this correlation.
    Correlated(f64),
    /// These rows, counted from 0, lie far from the curve; worst first.
    Outliers(Vec<usize>),
    /// These rows, counted from 0, are wild, so the fit set them aside.
    Spikes(Vec<usize>),
    /// The rows that were set aside mostly hold this value, which is a mark for missing data.
    Mark(f64),
    /// So many rows repeat another exactly, and were taken for one reading entered twice.
    Copies(usize),
    /// The residuals have heavier tails than Gaussian noise.
    HeavyTails,
    /// The size of the residuals changes along x.
    Uneven {
        /// Whether no y is negative, so that the size may follow the level.
        is_positive: bool,
    },
    /// Most rows lie in the first tenth of the range of x, and the curve fits poorly.
    Crowded,
    /// Curves in the several x columns would leave about this share of the error, or less.
    Curved(f64),
    /// The automatic fit found nothing but noise about a constant.
    NoTrend,
    /// Hardly a degree of freedom is left for the noise.
    NoFreedom,
    /// The error on rows that are left out is this many times the noise.
    Overfitted(f64),
    /// The residuals are this many times as large as the noise that was given.
    NoiseMismatch(f64),
    /// x doubles back and the branches differ, as in a hysteresis loop or stacked series.
    Branches {
        /// The first row of each branch but the first, counted from 0.
        starts: Vec<usize>,
        /// How many rows there are in all.
        rows: usize,
    },
    /// The basis has no curve of the shape that was asked for near the rows.
    Contradicted(Monotone),
    /// The rows cover under half of this period, so it may be in other units than x.
    LongPeriod(f64),
}

impl Warning {
    /// The message, with `place` giving the user's own number for a row, and `noun` what that counts.
    pub fn describe(&self, noun: &str, place: impl Fn(usize) -> usize) -> String {
        match self {
            Self::Stopped(Stop::NoSignal) => "no signal: on this basis the data look like noise alone, so the fit is flat".into(),
            Self::Stopped(Stop::NoNoise) => "no noise: the curve passes through every point".into(),
            Self::Stopped(Stop::TooFewRows) => {
                "too few rows to tell the noise from the curve, so the bands may be too narrow".into()
            }
            Self::Stopped(_) => "the iteration was still moving at its limit of steps".into(),
            Self::UnknownNoise => "the curve passes through every point with none to spare, so the noise and the bands are unknown".into(),
            Self::RankDeficient { rank, coefficients } => {
                format!("the design has rank {rank} of {coefficients}; of the many solutions, this is the one of least norm")
            }
            Self::Correlated(correlation) => format!(
                "neighbouring residuals are correlated ({correlation:.2}): the curve misses structure or the noise is not independent, so the bands are too narrow; --noise correlated allows for it"
            ),
            Self::Outliers(rows) | Self::Spikes(rows) => {
                let outliers = if rows.len() == 1 { "a gross outlier" } else { "gross outliers" };
                let effect = match self {
                    Self::Spikes(_) => "set aside, where --noise constant would keep every row",
                    _ => "the fit assumes Gaussian noise, where --noise robust would set wild rows aside",
                };
                format!("{outliers} at {}; {effect}", list_rows(rows, noun, place))
            }
            Self::Mark(value) => format!("{value:?} looks like a mark for missing data; if it is, pass --missing {value:?}"),
            Self::Copies(count) => format!("{count} of the rows repeat another exactly, and count as one reading entered twice; --noise constant counts every row"),
            Self::HeavyTails => "the residuals have heavy tails; --noise robust allows for them".into(),
            Self::Uneven { is_positive } => {
                let by_level = if *is_positive { ", or if it grows with the level, --log-x --log-y together (--log-y alone or --noise counts would bend a line into an exponential)" } else { "" };
                format!("the size of the residuals changes along x; --noise varying allows for it{by_level}")
            }
            Self::Crowded => "most rows lie in the first tenth of the range of x, and the curve fits poorly; try --log-x".into(),
            Self::Curved(left) => format!(
                "the residuals bend with the x columns: curves would cut the error by about {:.0}% or more; --basis auto fits them",
                100.0 * (1.0 - left)
            ),
            Self::NoTrend => "no trend was found: the data look like noise about a constant".into(),
            Self::NoFreedom => "the fit has no freedom to spare, so its noise and its bands cannot be trusted".into(),
            Self::Overfitted(ratio) => format!(
                "rows that are left out are missed by {} times the noise, so between the rows the curve is less sure than at them",
                Rounded(*ratio, 2)
            ),
            Self::Branches { starts, rows } => {
                let second = starts.first().copied().unwrap_or(0);
                let third = starts.get(1).unwrap_or(rows);
                let [one, other] = [(0, second), (second, *third)]
                    .map(|(start, end)| format!("--rows {}:{}", place(start), place(end.saturating_sub(1))));
                format!(
                    "x doubles back at {noun} {}, and the {} branches differ, as in a hysteresis loop or stacked series, so the curve averages them; part them with --by and a column that names them, or with {one} and {other}",
                    place(second),
                    starts.len() + 1
                )
            }
            Self::Contradicted(shape) => {
                format!("no {shape} curve on this basis is near the rows, so the bands are too narrow; try the other --shape or none, or a finer basis")
            }
            Self::LongPeriod(period) => format!("x covers under half of the period {period}; --period is in units of x, or in days for dates"),
            Self::NoiseMismatch(ratio) => format!("the residuals are {} times the size of the noise that was given", Rounded(*ratio, 2)),
        }
    }
}

/// The first few of some rows, as in "lines 4, 9".
pub(crate) fn list_rows(rows: &[usize], noun: &str, place: impl Fn(usize) -> usize) -> String {
    const MOST_LISTED: usize = 5;
    let places: Vec<_> = rows.iter().take(MOST_LISTED).map(|&row| place(row).to_string()).collect();
    let more = if rows.len() > MOST_LISTED {
        format!(" and {} more", rows.len() - MOST_LISTED)
    } else {
        String::new()
    };
    format!("{noun}{} {}{more}", if rows.len() == 1 { "" } else { "s" }, places.join(", "))
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.describe("row", |row| row))
    }
}

impl<B: Basis> Model<B> {
    /// What is worth saying about the fit without another look at the rows.
    pub fn warnings(&self) -> Vec<Warning> {
        let tuning = self.tuning();
        let coefficients = self.basis().count() + usize::from(self.bias != Bias::None);
        let is_extreme =
            matches!(tuning.stop, Stop::NoSignal | Stop::NoNoise | Stop::TooFewRows | Stop::StepLimit);
        let rank = tuning.rank.filter(|&rank| {
            rank < coefficients && tuning.lambda.or(tuning.alpha) == Some(0.0) && tuning.stop == Stop::Given
        });
        let scatter = tuning.rmse / tuning.noise_sd / (1.0 - tuning.gamma / tuning.rows as f64).sqrt();
        let doubt = (4.0 / (2.0 * (tuning.rows as f64 - tuning.gamma)).sqrt()).max(0.2);
        let is_mismatched =
            tuning.noise_is_given && !self.log_y() && scatter.is_normal() && (scatter - 1.0).abs() > doubt;
        let has_noise =
            tuning.noise_sd > 0.0 && tuning.noise_sd.is_finite() && !tuning.noise_is_given && !is_extreme;
        let set_aside = &self.fit.set_aside;
        [
            is_extreme.then_some(Warning::Stopped(tuning.stop)),
            tuning.noise_sd.is_infinite().then_some(Warning::UnknownNoise),
            (has_noise && self.degrees_of_freedom() < 1.0 - 1e-6).then_some(Warning::NoFreedom),
            rank.map(|rank| Warning::RankDeficient { rank, coefficients }),
            self.contradicted_shape().map(Warning::Contradicted),
            self.periods()
                .iter()
                .map(|cycle| cycle.period)
                .find(|period| self.spans()[0].length() < period / 2.0)
                .map(Warning::LongPeriod),
            is_mismatched.then_some(Warning::NoiseMismatch(scatter)),
            (!set_aside.wild.is_empty()).then(|| Warning::Spikes(set_aside.wild.clone())),
            set_aside.mark.map(Warning::Mark),
            (set_aside.copies > 0).then_some(Warning::Copies(set_aside.copies)),
            (self.is_automatic() && tuning.noise_sd > 0.0 && self.is_flat()).then_some(Warning::NoTrend),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    /// Whether one level lies within two standard deviations of the whole curve; or, of several columns, whether
    /// none matters.
    pub(crate) fn is_flat(&self) -> bool {
        /// A curve of more effective parameters has found something, even between the points looked at.
        const MOST_GAMMA: f64 = 12.0;
        if !self.is_curve() {
            return !self.influences().iter().any(Influence::matters);
        }
        if self.tuning().gamma > MOST_GAMMA || !self.periods().is_empty() {
            return false;
        }
        let band = self.fit.curve.along(&self.warped_grid(self.fit.curve.spans[0]), Reading::VALUE);
        band.iter()
            .try_fold(Span::ALL, |common, at| common.meet(Span::around(at.mean, 2.0 * at.sd)))
            .is_some()
    }
}

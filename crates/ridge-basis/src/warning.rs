use std::fmt;

use ridge_basis_basis::Basis;
use ridge_basis_evidence::Stop;

use crate::{Model, Rounded};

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
    /// These rows, counted from 0, stand alone far from their neighbours, so the automatic fit set them aside.
    Spikes(Vec<usize>),
    /// The residuals are this many times as large as the noise that was given.
    NoiseMismatch(f64),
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
                "neighbouring residuals are correlated ({correlation:.2}): the curve misses structure or the noise is not independent, so the bands are too narrow"
            ),
            Self::Outliers(rows) | Self::Spikes(rows) => {
                let places: Vec<_> = rows.iter().take(5).map(|&row| place(row).to_string()).collect();
                let more = if rows.len() > 5 { format!(" and {} more", rows.len() - 5) } else { String::new() };
                let (outliers, plural) = if rows.len() == 1 { ("a gross outlier", "") } else { ("gross outliers", "s") };
                let effect = match self {
                    Self::Spikes(_) => "the automatic fit sets lone spikes aside, where any other basis uses every row",
                    _ => "the fit assumes Gaussian noise",
                };
                format!("{outliers} at {noun}{plural} {}{more}; {effect}", places.join(", "))
            }
            Self::NoiseMismatch(ratio) => format!("the residuals are {} times the size of the noise that was given", Rounded(*ratio, 2)),
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.describe("row", |row| row))
    }
}

impl<B: Basis> Model<B> {
    /// What is worth saying about the fit without another look at the rows.
    pub fn warnings(&self) -> Vec<Warning> {
        let tuning = &self.tuning;
        let coefficients = self.basis().count() + usize::from(self.bias != crate::Bias::None);
        let is_extreme =
            matches!(tuning.stop, Stop::NoSignal | Stop::NoNoise | Stop::TooFewRows | Stop::StepLimit);
        let rank = tuning.rank.filter(|&rank| {
            rank < coefficients && tuning.lambda.or(tuning.alpha) == Some(0.0) && tuning.stop == Stop::Given
        });
        let scatter = tuning.rmse / tuning.noise_sd / (1.0 - tuning.gamma / tuning.rows as f64).sqrt();
        let doubt = (4.0 / (2.0 * (tuning.rows as f64 - tuning.gamma)).sqrt()).max(0.2);
        let is_mismatched = tuning.noise_is_given
            && self.spikes.is_empty()
            && scatter.is_normal()
            && (scatter - 1.0).abs() > doubt;
        [
            is_extreme.then_some(Warning::Stopped(tuning.stop)),
            tuning.noise_sd.is_infinite().then_some(Warning::UnknownNoise),
            rank.map(|rank| Warning::RankDeficient { rank, coefficients }),
            is_mismatched.then_some(Warning::NoiseMismatch(scatter)),
            (!self.spikes.is_empty()).then(|| Warning::Spikes(self.spikes.clone())),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}

//! The one place where a mean and a standard deviation become an interval.

use std::fmt;

use ndarray::{Array1, ArrayView1, Zip};
use ridge_basis_basis::Basis;
use ridge_basis_evidence::Link;
use ridge_basis_ridge::Estimate;

use super::curve::Band;
use super::predict::Prediction;
use super::student::Student;
use crate::error::Error;
use crate::model::Model;
use crate::rounded::Rounded;

/// The probability that an interval holds the truth. The default is 0.95.
///
/// ```
/// use ridge_basis::Level;
///
/// assert_eq!(Level::new(0.683)?.to_string(), "68.3%");
/// assert!(Level::new(95.0).is_err());
/// # Ok::<(), ridge_basis::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Level(f64);

impl Level {
    /// The level of this probability.
    ///
    /// # Errors
    /// It is not strictly between 0 and 1.
    pub fn new(probability: f64) -> Result<Self, Error> {
        if probability > 0.0 && probability < 1.0 {
            Ok(Self(probability))
        } else {
            Err(Error::out_of_range("the level", "between 0 and 1, such as 0.95", probability))
        }
    }

    /// The probability, between 0 and 1.
    pub fn probability(self) -> f64 {
        self.0
    }
}

impl Default for Level {
    fn default() -> Self {
        Self(0.95)
    }
}

impl fmt::Display for Level {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}%", Rounded(100.0 * self.0, f64::DIGITS as usize))
    }
}

/// The ends of a central interval, or of one for each of several points. Where the noise is unknown
/// they are infinite.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interval<T = f64> {
    /// The lower end.
    pub lower: T,
    /// The upper end.
    pub upper: T,
}

/// The intervals about some estimates, given the ends of each.
fn about(
    mean: ArrayView1<f64>,
    sd: ArrayView1<f64>,
    ends: impl Fn(Estimate) -> [f64; 2],
) -> Interval<Array1<f64>> {
    let (mut lower, mut upper) = (Array1::zeros(mean.len()), Array1::zeros(mean.len()));
    Zip::from(&mut lower)
        .and(&mut upper)
        .and(mean)
        .and(sd)
        .for_each(|lower, upper, &mean, &sd| [*lower, *upper] = ends(Estimate { mean, sd }));
    Interval { lower, upper }
}

impl Prediction {
    /// Where the curve lies at each point.
    pub fn interval(&self, level: Level) -> Interval<Array1<f64>> {
        let quantile = self.errors.central_quantile(level.probability());
        about(self.mean.view(), self.sd.view(), |estimate| self.link.interval(estimate, quantile))
    }

    /// Where a new observation falls at each point.
    pub fn predictive_interval(&self, level: Level) -> Interval<Array1<f64>> {
        let (freedom, scale) =
            self.tails.map_or((f64::INFINITY, 1.0), |tails| (tails.freedom, tails.scale / tails.spread));
        let quantile = scale
            * Student { freedom: freedom.min(self.errors.freedom) }.central_quantile(level.probability());
        about(self.predictive_mean(), self.predictive_sd.view(), |estimate| {
            self.link.predictive_interval(estimate, quantile)
        })
    }
}

impl Band {
    /// Where the part or the derivative lies at each point.
    pub fn interval(&self, level: Level) -> Interval<Array1<f64>> {
        let quantile = self.errors.central_quantile(level.probability());
        about(self.mean.view(), self.sd.view(), |estimate| self.link.interval(estimate, quantile))
    }
}

impl<B: Basis> Model<B> {
    /// The interval about one of this model's estimates, such as an [`integral`](Self::integral).
    ///
    /// Every interval is Student's on the [`degrees_of_freedom`](Self::degrees_of_freedom), or normal
    /// if the noise was given.
    pub fn interval(&self, estimate: Estimate, level: Level) -> Interval {
        let Interval { lower, upper } = self.intervals(&[estimate.mean], &[estimate.sd], level);
        Interval { lower: lower[0], upper: upper[0] }
    }

    /// The [`interval`](Self::interval) about each of several estimates, such as the
    /// [`coefficients`](Self::coefficients) or a polynomial's [`powers`](Model::powers).
    ///
    /// # Panics
    /// The lengths differ.
    pub fn intervals<'a>(
        &self,
        mean: impl Into<ArrayView1<'a, f64>>,
        sd: impl Into<ArrayView1<'a, f64>>,
        level: Level,
    ) -> Interval<Array1<f64>> {
        let quantile = self.errors().central_quantile(level.probability());
        about(mean.into(), sd.into(), |estimate| Link::Identity.interval(estimate, quantile))
    }
}

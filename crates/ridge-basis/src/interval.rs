//! The one place where a mean and a standard deviation become an interval.

use std::fmt;

use ndarray::{Array1, ArrayView1, Zip};
use ridge_basis_basis::Basis;
use ridge_basis_ridge::Estimate;

use crate::student::Student;
use crate::{Band, Error, Model, Prediction, Rounded};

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

/// The intervals about values whose errors, over their standard deviations, follow `errors`.
fn about(errors: Student, level: Level, mean: ArrayView1<f64>, sd: ArrayView1<f64>) -> Interval<Array1<f64>> {
    let quantile = errors.central_quantile(level.probability());
    // What is known exactly stays so, even with no degree of freedom.
    let reach = |sd: f64| if sd == 0.0 { 0.0 } else { quantile * sd };
    let end = |sign: f64| Zip::from(mean).and(sd).map_collect(|mean, &sd| mean + sign * reach(sd));
    Interval { lower: end(-1.0), upper: end(1.0) }
}

impl Prediction {
    /// Where the curve lies at each point.
    pub fn interval(&self, level: Level) -> Interval<Array1<f64>> {
        about(self.errors, level, self.mean.view(), self.sd.view())
    }

    /// Where a new observation falls at each point.
    pub fn predictive_interval(&self, level: Level) -> Interval<Array1<f64>> {
        about(self.errors, level, self.predictive_mean(), self.predictive_sd.view())
    }
}

impl Band {
    /// Where the derivative lies at each point.
    pub fn interval(&self, level: Level) -> Interval<Array1<f64>> {
        about(self.errors, level, self.mean.view(), self.sd.view())
    }
}

impl<B: Basis> Model<B> {
    /// The rows less the effective parameters, N − γ: what is left to estimate the noise.
    pub fn degrees_of_freedom(&self) -> f64 {
        (self.tuning.rows as f64 - self.tuning.gamma).max(0.0)
    }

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
        about(self.errors(), level, mean.into(), sd.into())
    }

    /// The distribution of an estimate's error over its standard deviation.
    pub(crate) fn errors(&self) -> Student {
        Student {
            freedom: if self.tuning.noise_is_given { f64::INFINITY } else { self.degrees_of_freedom() },
        }
    }
}

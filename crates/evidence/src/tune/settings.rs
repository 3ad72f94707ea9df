//! Everything about a fit on a given basis but the basis and the rows.

use ridge_basis_basis::{Basis, Bias};
use ridge_basis_ridge::Solver;

use super::reestimation::{MAX_ITERATIONS, Reestimation};
use crate::error::{Error, positive};

/// How the penalty λ = α/β is set.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub enum Penalty {
    /// At the global maximum of the evidence.
    #[default]
    Evidence,
    /// By PRML's re-estimation.
    Reestimated(Reestimation),
    /// As given. Zero is least squares.
    Fixed(f64),
    /// At the least leave-one-out error.
    LeaveOneOut,
    /// At the least generalised cross-validation score.
    Gcv,
    /// One precision for each function, by the evidence; irrelevant functions are dropped (PRML 7.2).
    Relevance,
}

/// How the noise precision β is set.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub enum Beta {
    /// Together with the penalty.
    #[default]
    Estimated,
    /// As given.
    Held(f64),
    /// At N/RSS of the least-squares fit (PRML 3.21).
    MaximumLikelihood,
}

impl From<f64> for Beta {
    fn from(beta: f64) -> Self {
        Self::Held(beta)
    }
}

/// Everything about a fit but its basis and its rows.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Method {
    /// The constant term.
    pub bias: Bias,
    /// Whether the penalty is on columns scaled to unit variance.
    pub standardize: bool,
    /// The numerical route.
    pub solver: Solver,
    /// How λ is set.
    pub penalty: Penalty,
    /// A prior precision to hold.
    pub alpha: Option<f64>,
    /// How β is set.
    pub beta: Beta,
}

impl Method {
    /// Checks the settings.
    ///
    /// # Errors
    /// One is out of range, or two conflict.
    pub fn validate(&self) -> Result<(), Error> {
        positive("alpha", self.alpha)?;
        if let Beta::Held(beta) = self.beta {
            positive("beta", Some(beta))?;
        }
        match (self.penalty, self.alpha) {
            (Penalty::Fixed(value), _) if !(0.0..f64::INFINITY).contains(&value) => {
                Err(Error::OutOfRange { name: "lambda", rule: "a finite number, zero or more", value })
            }
            (Penalty::Fixed(_), Some(_)) => Err(Error::Conflict("lambda", "alpha")),
            (Penalty::LeaveOneOut | Penalty::Gcv, Some(_)) => {
                Err(Error::Conflict("alpha", "selection by cross-validation"))
            }
            (Penalty::Relevance, Some(_)) => Err(Error::Conflict("alpha", "ard")),
            (Penalty::Reestimated(Reestimation { start_alpha, start_beta, iterations }), _) => {
                positive("start-alpha", start_alpha)?;
                positive("start-beta", start_beta)?;
                match iterations {
                    _ if start_alpha.is_some() && self.alpha.is_some() => {
                        Err(Error::Conflict("start-alpha", "a held alpha"))
                    }
                    _ if start_beta.is_some() && self.beta != Beta::Estimated => {
                        Err(Error::Conflict("start-beta", "a held beta"))
                    }
                    Some(steps) if steps > MAX_ITERATIONS => Err(Error::OutOfRange {
                        name: "iterations",
                        rule: "at most 100000",
                        value: steps as f64,
                    }),
                    _ => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }

    /// The basis that is fitted for this one: with no constant, a polynomial goes through the origin.
    ///
    /// # Errors
    /// It is a polynomial behind a reference or a box, which cannot be replaced.
    pub fn suited<B: Basis>(&self, basis: B) -> Result<B, Error> {
        if self.bias != Bias::None || basis.legendre().is_none() {
            return Ok(basis);
        }
        let stand_in = basis
            .without_constant()
            .ok_or(Error::Conflict("no constant", "a borrowed or boxed polynomial; pass it by value"))?;
        Ok(stand_in.basis)
    }
}

//! A straight line, which carries the trend on beyond the data.

use ridge_basis_basis::{Family, Span, Trend};
use ridge_basis_ridge::Weight;

use super::term::{Cost, Term, Variance};
use crate::automatic::problem::Ground;
use crate::error::Error;

/// A slope that the data do not show still keeps about a quarter of its least-squares variance.
const FLOOR: f64 = 0.3;
/// Its prior starts wide enough to take the whole range of the targets with ease.
const FIRST_SIZE: f64 = 1.5;

#[derive(Debug, Clone)]
pub(in crate::automatic) struct Line {
    span: Span,
    /// Under a log link the line levels off, so that growth does not run away.
    damped: bool,
    variance: Variance,
}

impl Line {
    pub(in crate::automatic) fn new(Ground { span, size, .. }: Ground, damped: bool) -> Self {
        Self { span, damped, variance: Variance::new((FIRST_SIZE * size).powi(2), FLOOR) }
    }
}

impl Term for Line {
    fn basis(&self) -> Result<Family, Error> {
        Ok(Trend::new(self.span, self.damped)?.into())
    }

    fn prior_sds(&self, _: f64) -> Vec<f64> {
        vec![self.variance.value.sqrt()]
    }

    fn reestimate(&mut self, weights: &[Weight]) -> Cost {
        self.variance.reestimate(weights)
    }

    fn boxed(&self) -> Box<dyn Term> {
        Box::new(self.clone())
    }
}

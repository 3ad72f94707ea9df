//! Terms of several columns, each with a prior variance of its own.
//!
//! `whitened` makes the weights of a term independent, and `design` passes over the rows, by way of a `grid`
//! where it can. `normal` solves the problem in the weights, and `dual` the same problem in the rows.

pub(crate) mod design;
pub(crate) mod dual;
mod grid;
pub(crate) mod normal;
pub(crate) mod whitened;

/// What the posterior says of some weights that share a prior variance, or of the residuals. The slope of
/// the log evidence by the log of that variance is `(energy − freedom) / 2`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Balance {
    /// The degrees of freedom that they take: γ for weights (PRML 3.91), and N − γ for residuals.
    pub freedom: f64,
    /// Their sum of squares, over the variance.
    pub energy: f64,
}

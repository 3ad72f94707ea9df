//! The posterior of the coefficients, in each way that it is stored, and of the curve.

pub(crate) mod axes;
pub(crate) mod centred;
pub(crate) mod coefficients;
pub(crate) mod draws;
pub(crate) mod estimate;
pub(crate) mod evaluator;
pub(crate) mod interpolant;
pub(crate) mod mixture;
pub(crate) mod monotone;
pub(crate) mod reading;
pub(crate) mod shared;
pub(crate) mod sparse;
pub(crate) mod spread;
mod sum;
pub(crate) mod unseen;
mod whitened;

//! The rows to fit, as they are given and in order of x.

pub(crate) mod correlation;
pub(crate) mod data;
mod factors;
pub(crate) mod points;
pub(crate) mod sorted;
pub(crate) mod whitening;

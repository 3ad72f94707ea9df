//! The choice of precisions and shapes for a given basis, on either solver.

pub(crate) mod choice;
pub(crate) mod cross_validation;
pub(crate) mod method;
pub(crate) mod reestimation;
mod relevance;
pub(crate) mod route;
mod search;
pub(crate) mod settings;
pub(crate) mod shape;
pub(crate) mod tuning;
pub(crate) mod walk;

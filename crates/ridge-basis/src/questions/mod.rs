//! What can be asked of a model. Every answer is in the user's units.

pub(crate) mod coefficients;
pub(crate) mod curve;
pub(crate) mod diagnostics;
mod grid;
pub(crate) mod interval;
pub(crate) mod peaks;
pub(crate) mod predict;
mod scatter;
mod student;
pub(crate) mod warning;

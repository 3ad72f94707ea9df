//! What can be asked of a model. Every answer is in the user's units.

mod baseline;
mod branches;
mod bridge;
pub(crate) mod coefficients;
pub(crate) mod crossings;
pub(crate) mod curve;
pub(crate) mod diagnostics;
mod effects;
mod grid;
pub(crate) mod interval;
mod line;
pub(crate) mod peaks;
pub(crate) mod predict;
mod profile;
mod scatter;
mod sizes;
mod student;
mod summits;
mod tails;
pub(crate) mod warning;

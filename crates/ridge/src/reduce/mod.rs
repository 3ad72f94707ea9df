//! From rows to a few equations with the same least-squares problem.

pub(crate) mod across;
pub(crate) mod cells;
mod every_row;
mod moments;
pub(crate) mod panel;
pub(crate) mod panels;
pub(crate) mod patches;
pub(crate) mod piece;
pub(crate) mod root;
pub(crate) mod solver;
pub(crate) mod summary;
mod targets;
mod triangle;

//! From rows to a few equations with the same least-squares problem.

mod every_row;
mod moments;
pub(crate) mod panel;
pub(crate) mod panels;
pub(crate) mod patches;
pub(crate) mod piece;
mod root;
pub(crate) mod solver;
pub(crate) mod summary;
mod triangle;

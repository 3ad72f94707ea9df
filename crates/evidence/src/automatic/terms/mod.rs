//! The terms that the automatic fit can propose, each behind the interface of `term`.

pub(super) mod cycle;
pub(super) mod ladder;
mod level;
pub(super) mod line;
pub(super) mod one_width;
pub(super) mod steps;
pub(super) mod term;

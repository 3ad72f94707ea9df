//! Every kind of noise, behind one interface: `part`.
//!
//! Each part turns the rows into working rows under Gaussian noise, which is all that a solver knows.
//! `stack` applies the parts in turn, and `model` is what a fitted noise says of a new observation.

pub(crate) mod correlated;
pub(crate) mod counts;
pub(crate) mod kinds;
pub(crate) mod logarithm;
pub(crate) mod model;
pub(crate) mod part;
pub(crate) mod profile;
pub(crate) mod recipe;
pub(crate) mod robust;
mod shape;
pub(crate) mod signs;
pub(crate) mod stack;
mod student;
pub(crate) mod ties;
pub(crate) mod track;
pub(crate) mod varying;
pub(crate) mod wild;

//! The built-in bases, one a file. `family` lists them all.

pub(crate) mod bump;
mod centres;
pub(crate) mod cycle;
pub(crate) mod factor;
pub(crate) mod family;
pub(crate) mod gaussian;
pub(crate) mod linear;
mod logistic;
pub(crate) mod monomial;
pub(crate) mod multiscale;
pub(crate) mod polynomial;
pub(crate) mod radial;
pub(crate) mod ruler;
pub(crate) mod rung;
pub(crate) mod sigmoid;
pub(crate) mod steps;
pub(crate) mod tabular;
pub(crate) mod trend;
mod wave;

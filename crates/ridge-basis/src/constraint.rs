//! A shape that a curve must have.

/// The way that a curve must go, across the data.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Monotone {
    /// It never falls.
    Increasing,
    /// It never rises.
    Decreasing,
}

ridge_basis_basis::names!(Monotone, "the shape", { Increasing => "increasing", Decreasing => "decreasing" });

/// A shape that a model has been given.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Constraint {
    pub(crate) shape: Monotone,
    /// The squared distance from the free fit, in its standard deviations.
    pub(crate) strain: f64,
}

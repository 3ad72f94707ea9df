#![doc = include_str!("../../../docs/guide.md")]

#[cfg(feature = "io")]
mod analysis;
mod curve;
mod describe;
mod diagnostics;
mod error;
#[cfg(feature = "io")]
mod export;
#[cfg(feature = "plot")]
pub mod figures;
mod fit;
mod interval;
mod model;
mod peaks;
mod plan;
mod predict;
mod regression;
#[cfg(feature = "io")]
mod report;
#[cfg(feature = "serde")]
mod saved;
mod scan;
mod scatter;
mod script;
mod settings;
mod student;
#[cfg(feature = "io")]
mod terms;
mod varying;
mod warning;

#[cfg(feature = "io")]
pub use analysis::{Analysis, Labelled};
pub use describe::Rounded;
pub use diagnostics::Diagnostics;
pub use error::Error;
pub use fit::fit;
pub use interval::{Interval, Level};
pub use model::{Model, Powers};
pub use ndarray;
pub use peaks::Peak;
pub use predict::{Band, Prediction};
pub use regression::Regression;
pub use ridge_basis_basis::{
    Basis, Bias, Bump, Family, Gaussian, Linear, Monomial, Multiscale, Polynomial, Sigmoid, Span,
};
pub use ridge_basis_evidence::{Beta, Noise, Step, Stop, Tuning};
#[cfg(feature = "io")]
pub use ridge_basis_io as io;
#[cfg(feature = "plot")]
pub use ridge_basis_plot as plot;
pub use ridge_basis_ridge::{BACKEND, Data, Estimate, Points, Solver};
pub use scan::{Over, Scan, ScanPoint, Sweep};
pub use script::GaussScript;
pub use settings::{BasisKind, Fit, Select};
pub use warning::Warning;

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;

/// The largest sizes that are accepted. Rows are limited by memory alone.
pub mod limits {
    pub use ridge_basis_basis::{MAX_COLUMNS, MAX_DEGREE, MAX_FUNCTIONS};
    pub use ridge_basis_evidence::MAX_ITERATIONS;
    pub use ridge_basis_ridge::MAX_RANK;

    pub use crate::scan::MAX_SCAN_STEPS;
}

/// The errors of each layer, which [`Error`] wraps.
pub mod errors {
    pub use ridge_basis_basis::Error as BasisError;
    pub use ridge_basis_evidence::Error as MethodError;
    pub use ridge_basis_ridge::Error as DataError;
}

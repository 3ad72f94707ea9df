#![doc = include_str!("../../../docs/guide.md")]

mod constraint;
mod error;
mod model;
mod questions;
mod report;
mod rounded;
#[cfg(feature = "serde")]
mod saved;
mod settings;

pub use constraint::Monotone;
pub use error::{Error, Result};
pub use model::Model;
pub use ndarray;
pub use questions::coefficients::Powers;
pub use questions::crossings::{Crossing, Inverse};
pub use questions::curve::{Band, Curve, Part};
pub use questions::diagnostics::Diagnostics;
pub use questions::interval::{Interval, Level};
pub use questions::peaks::{Extremes, Peak, PeakTable};
pub use questions::predict::Prediction;
pub use questions::warning::Warning;
#[cfg(feature = "io")]
pub use report::analysis::Analysis;
#[cfg(feature = "io")]
pub use report::answer::{Answer, Query, Question};
#[cfg(feature = "io")]
pub use report::batch::Batch;
#[cfg(feature = "plot")]
pub use report::figures;
#[cfg(feature = "io")]
pub use report::labelled::Labelled;
#[cfg(feature = "io")]
pub use report::results::Results;
pub use ridge_basis_basis::{
    Basis, Bias, Bump, Cycle, Edge, Factor, Family, Gaussian, Joined, Linear, Monomial, Multiscale,
    Polynomial, Radial, Rung, Sigmoid, Span, Steps, Tabular, Trend,
};
pub use ridge_basis_evidence::automatic::Period;
pub use ridge_basis_evidence::table::{Influence, Interactions};
pub use ridge_basis_evidence::{Beta, Noise, Noises, Step, Stop, Tuning};
#[cfg(feature = "io")]
pub use ridge_basis_io as io;
#[cfg(feature = "plot")]
pub use ridge_basis_plot as plot;
pub use ridge_basis_ridge::{BACKEND, Data, Estimate, Points, Solver};
#[doc(hidden)]
pub use rounded::Rounded;
pub use settings::builder::{BasisKind, Fit, Select};
pub use settings::run::fit;
pub use settings::scan::{Over, Scan, ScanPoint, Sweep};
#[doc(hidden)]
pub use settings::script::GaussScript;
pub use settings::stream::Regression;

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;

/// The largest sizes that are accepted. Rows are limited by memory alone.
pub mod limits {
    pub use ridge_basis_basis::{
        MAX_CENTRES, MAX_COLUMNS, MAX_DEGREE, MAX_FUNCTIONS, MAX_GAUSSIANS, MAX_HARMONICS, MAX_LEVELS,
    };
    pub use ridge_basis_evidence::MAX_ITERATIONS;
    pub use ridge_basis_evidence::table::MAX_AUTOMATIC_COLUMNS;
    pub use ridge_basis_ridge::MAX_RANK;

    pub use crate::settings::builder::MAX_PERIODS;
    pub use crate::settings::scan::MAX_SCAN_STEPS;
}

/// The errors of each layer, for a `match` on what an [`Error`] wraps.
pub mod errors {
    pub use ridge_basis_basis::Error as BasisError;
    pub use ridge_basis_evidence::Error as MethodError;
    pub use ridge_basis_ridge::Error as DataError;
}

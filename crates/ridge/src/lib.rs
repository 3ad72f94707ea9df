//! Streaming summaries and ridge solvers for [ridge-basis](https://docs.rs/ridge-basis).
//!
//! [`Data`] are read once into a [`Summary`], directly or through [`Patches`]. A [`System`] states
//! the penalised problem on it, whose [`Spectrum`] gives every penalty's [`Terms`] cheaply and a
//! [`Solution`] for the chosen one. A [`Chain`] does the same for thousands of local functions.
//! Either way the result is a [`Posterior`].

mod axes;
mod backend;
mod block;
mod chain;
mod chebyshev;
mod condense;
mod data;
mod error;
mod estimate;
mod householder;
mod jacobi;
mod leave_one_out;
#[doc(hidden)]
pub mod memory;
mod moments;
mod panels;
#[doc(hidden)]
pub mod parallel;
mod patches;
mod plain;
mod points;
mod posterior;
mod refine;
mod sorted;
mod sparse;
mod spectrum;
mod spikes;
mod spread;
mod summary;
mod survey;
mod system;
mod table;

pub use backend::BACKEND;
pub use chain::{Chain, Factored, Smoothed};
pub use data::Data;
pub use error::Error;
pub use estimate::Estimate;
pub use patches::{Patch, Patches};
pub use points::Points;
pub use posterior::Posterior;
pub use refine::Refined;
pub use spectrum::Spectrum;
pub use summary::{MAX_RANK, Solver, Summary};
pub use system::{Solution, System, Terms, Units};
pub use table::Table;

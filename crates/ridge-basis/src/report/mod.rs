//! A fit in words, JSON, tables and figures.

#[cfg(feature = "io")]
pub(crate) mod analysis;
#[cfg(feature = "io")]
pub(crate) mod answer;
#[cfg(feature = "io")]
pub(crate) mod batch;
#[cfg(feature = "io")]
mod columns;
mod describe;
mod equation;
#[cfg(feature = "io")]
mod export;
#[cfg(feature = "plot")]
pub mod figures;
#[cfg(feature = "io")]
pub(crate) mod labelled;
#[cfg(feature = "io")]
mod names;
#[cfg(feature = "io")]
pub(crate) mod results;
#[cfg(feature = "io")]
mod summary;
#[cfg(feature = "io")]
mod terms;
mod trend;

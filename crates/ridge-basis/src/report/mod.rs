//! A fit in words, JSON, tables and figures.

#[cfg(feature = "io")]
pub(crate) mod analysis;
mod describe;
#[cfg(feature = "io")]
mod export;
#[cfg(feature = "plot")]
pub mod figures;
#[cfg(feature = "io")]
mod summary;
#[cfg(feature = "io")]
mod terms;

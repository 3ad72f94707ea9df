//! Arithmetic that knows nothing of bases or rows: vector code, threads and the back end.

pub(crate) mod backend;
pub(crate) mod block;
pub(crate) mod chebyshev;
pub(crate) mod extents;
pub(crate) mod gallop;
pub(crate) mod gram_schmidt;
pub(crate) mod householder;
pub(crate) mod jacobi;
pub(crate) mod least_distance;
pub(crate) mod matrix;
pub mod memory;
pub mod parallel;
pub(crate) mod scaling;
pub(crate) mod tiles;
pub(crate) mod vector;

//! What is sought in a file, and what is found.

use ndarray::Array2;

use crate::{Column, ReadOptions, Source};

/// What the caller is after.
pub(crate) struct Request<'a> {
    pub(crate) options: &'a ReadOptions,
    /// The x columns of a model, if only those are wanted.
    pub(crate) model: Option<&'a [Column]>,
    /// The file's name.
    pub(crate) file: &'a str,
}

/// The chosen columns, in the order x, y, the group, σ.
pub(crate) struct Found {
    pub(crate) x: Array2<f64>,
    /// The y columns, then the group's. Where there are several y, a missing one is NaN.
    pub(crate) y: Array2<f64>,
    pub(crate) sigma: Vec<f64>,
    pub(crate) columns: Vec<Column>,
    pub(crate) source: Source,
}

//! What reading gives.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::{Kind, Source};

/// The chosen columns of a file. There is at least one row, and every value is finite.
#[derive(Clone, Debug)]
pub struct Table {
    /// Rows by x columns, in standard layout.
    pub x: Array2<f64>,
    /// One value a row.
    pub y: Vec<f64>,
    /// Each row's standard deviation, which is positive.
    pub sigma: Option<Vec<f64>>,
    /// What each column of `x` is.
    pub x_columns: Vec<Column>,
    /// What `y` is.
    pub y_column: Column,
    /// What `sigma` is.
    pub sigma_column: Option<Column>,
    /// Where the rows came from.
    pub source: Source,
}

/// The x columns of a file, to predict at.
#[derive(Clone, Debug)]
pub struct Inputs {
    /// Rows by x columns, in standard layout and in the model's order.
    pub x: Array2<f64>,
    /// What each column of `x` is.
    pub x_columns: Vec<Column>,
    /// Where the rows came from.
    pub source: Source,
}

/// A column of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Column {
    /// The header, with its units row folded in; failing that `x`, `y`, `sigma`, or `x` and a position.
    pub name: String,
    /// What its values stand for.
    pub kind: Kind,
    /// Its position in the file, from 1; or 0 for the [row's number](Self::is_row_number) or pooled columns.
    pub position: usize,
    /// The header cell itself, if there is one.
    pub header: Option<String>,
    /// For [`Kind::Level`], each text that the column holds, in order of first appearance. A row's value is
    /// the index of its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<String>,
}

impl Column {
    pub(crate) const ROW: &str = "row";

    /// A column that comes from no file, and that [`read_inputs`](crate::read_inputs) finds by name.
    pub fn named(name: impl Into<String>, kind: Kind, position: usize) -> Self {
        let name = name.into();
        Self { header: Some(name.clone()), name, kind, position, levels: Vec::new() }
    }

    /// Whether it is no column of the file, but the number of each row, as `-x row` gives.
    pub fn is_row_number(&self) -> bool {
        self.position == 0 && self.header.is_none()
    }

    /// Whether `name`, in any case, is what comes before a unit in brackets, as `yield` is of `Yield (%)`.
    pub fn is_called(&self, name: &str) -> bool {
        let stem =
            self.name.strip_suffix([')', ']', '）']).and_then(|rest| rest.split_once(['(', '[', '（']));
        stem.is_some_and(|(stem, _)| {
            !name.is_empty() && stem.trim_end().to_lowercase() == name.to_lowercase()
        })
    }

    pub(crate) fn row_number() -> Self {
        Self { header: None, ..Self::named(Self::ROW, Kind::Number, 0) }
    }
}

//! A quantity over both axes of a panel.

use crate::Axis;

/// Values on a grid, to draw beneath a panel's layers, with a key below it.
///
/// Between the nodes they are interpolated, but for an axis of categories. NaN and infinite values are gaps.
#[derive(Clone, Debug)]
pub struct Map {
    pub(crate) key: Axis,
    pub(crate) nodes: [Vec<f64>; 2],
    pub(crate) values: Vec<f64>,
}

impl Map {
    /// `values` go along `x` for the first `y`, then for the second, and so on. Both of those ascend.
    pub fn new(label: impl Into<String>, x: Vec<f64>, y: Vec<f64>, values: Vec<f64>) -> Self {
        Self { key: Axis::linear(label), nodes: [x, y], values }
    }
}

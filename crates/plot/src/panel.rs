use crate::font::printable;
use crate::layer::Shape;
use crate::{Axis, Layer, Map};

/// A pair of axes and the layers drawn on them. Its legend sits above it, clear of the data.
#[derive(Clone, Debug)]
pub struct Panel<'a> {
    pub(crate) x: Axis,
    pub(crate) y: Axis,
    pub(crate) layers: Vec<Layer<'a>>,
    pub(crate) map: Option<Map>,
    pub(crate) height: f64,
    pub(crate) title: String,
}

impl<'a> Panel<'a> {
    /// An empty panel.
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, layers: Vec::new(), map: None, height: 1.0, title: String::new() }
    }

    /// Adds a layer on top of the others.
    #[must_use]
    pub fn with(mut self, mut layer: Layer<'a>) -> Self {
        // A line or a band needs its rows out of view, as it runs out towards them.
        if matches!(layer.shape, Shape::Points | Shape::ErrorBars) {
            layer.rows = layer.rows.within(self.x.window());
        }
        self.layers.push(layer);
        self
    }

    /// Replaces the x axis.
    #[must_use]
    pub fn along(self, x: Axis) -> Self {
        Self { x, ..self }
    }

    /// Puts a map beneath the layers.
    #[must_use]
    pub fn over(self, map: Map) -> Self {
        Self { map: Some(map), ..self }
    }

    /// Sets the height relative to the figure's other panels; the default is 1.
    ///
    /// No panel is drawn at less than a quarter of the tallest.
    #[must_use]
    pub fn height(self, relative: f64) -> Self {
        Self { height: relative, ..self }
    }

    /// Leaves the layers so far out of the legend.
    #[must_use]
    pub fn without_legend(mut self) -> Self {
        self.layers.iter_mut().for_each(|layer| layer.label.clear());
        self
    }

    /// Sets a heading above the panel.
    #[must_use]
    pub fn title(self, text: impl Into<String>) -> Self {
        Self { title: printable(&text.into()), ..self }
    }
}

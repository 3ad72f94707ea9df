use std::borrow::Cow;

use crate::Color;
use crate::font::printable;
use crate::rows::Rows;

/// One set of marks in a panel.
///
/// NaN and infinite values are gaps. Columns of unequal length end with the shortest.
#[derive(Clone, Debug)]
pub struct Layer<'a> {
    pub(crate) shape: Shape,
    pub(crate) rows: Rows<'a>,
    pub(crate) label: String,
    pub(crate) color: Color,
    pub(crate) dashed: bool,
    pub(crate) faint: bool,
    pub(crate) crossed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
    Points,
    ErrorBars,
    Line,
    Band,
    Stems,
    Vertical(f64),
    Horizontal(f64),
    Mark,
}

impl<'a> Layer<'a> {
    /// A dot for each row, in [`Color::Ink`]. The more rows, the smaller the dots.
    pub fn points(x: impl Into<Cow<'a, [f64]>>, y: impl Into<Cow<'a, [f64]>>) -> Self {
        Self::new(Shape::Points, Rows::at(x.into(), y.into()), Color::Ink)
    }

    /// A cross for each row, in the second series colour, which differs from a dot in grey print too.
    pub fn crosses(x: impl Into<Cow<'a, [f64]>>, y: impl Into<Cow<'a, [f64]>>) -> Self {
        Self { crossed: true, ..Self::points(x, y).color(Color::Series(1)) }
    }

    /// A bar from `y - half_height` to `y + half_height` for each row, in [`Color::Muted`].
    ///
    /// The bars have no dots; add [`Layer::points`] for those.
    pub fn error_bars(
        x: impl Into<Cow<'a, [f64]>>,
        y: impl Into<Cow<'a, [f64]>>,
        half_height: impl Into<Cow<'a, [f64]>>,
    ) -> Self {
        Self::new(Shape::ErrorBars, Rows::around(x.into(), y.into(), half_height.into()), Color::Muted)
    }

    /// A line through the rows in order, in the first series colour.
    pub fn line(x: impl Into<Cow<'a, [f64]>>, y: impl Into<Cow<'a, [f64]>>) -> Self {
        Self::new(Shape::Line, Rows::at(x.into(), y.into()), Color::Series(0))
    }

    /// A translucent area between two curves, in the first series colour. `x` ascends or descends.
    pub fn band(
        x: impl Into<Cow<'a, [f64]>>,
        low: impl Into<Cow<'a, [f64]>>,
        high: impl Into<Cow<'a, [f64]>>,
    ) -> Self {
        Self::new(Shape::Band, Rows::between(x.into(), low.into(), high.into()), Color::Series(0))
    }

    /// A stem from zero to `y` for each row, in the first series colour.
    pub fn stems(x: impl Into<Cow<'a, [f64]>>, y: impl Into<Cow<'a, [f64]>>) -> Self {
        Self::new(Shape::Stems, Rows::up_to(x.into(), y.into()), Color::Series(0))
    }

    /// A reference line at `x` across the panel, in [`Color::Muted`].
    pub fn vertical(x: f64) -> Self {
        Self::new(Shape::Vertical(x), Rows::none(), Color::Muted)
    }

    /// A reference line at `y` across the panel, in [`Color::Muted`].
    pub fn horizontal(y: f64) -> Self {
        Self::new(Shape::Horizontal(y), Rows::none(), Color::Muted)
    }

    /// One ringed point, such as an optimum, in the second series colour.
    pub fn mark(x: f64, y: f64) -> Self {
        Self::new(Shape::Mark, Rows::at(vec![x].into(), vec![y].into()), Color::Series(1))
    }

    /// Names the layer in the legend. Layers with the same label share one entry.
    #[must_use]
    pub fn label(self, text: impl Into<String>) -> Self {
        Self { label: printable(&text.into()), ..self }
    }

    /// Sets the colour.
    #[must_use]
    pub fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// Dashes a line or a reference line.
    #[must_use]
    pub fn dashed(self) -> Self {
        Self { dashed: true, ..self }
    }

    /// Draws the layer paler, and a line thinner too.
    #[must_use]
    pub fn faint(self) -> Self {
        Self { faint: true, ..self }
    }

    fn new(shape: Shape, rows: Rows<'a>, color: Color) -> Self {
        Self { shape, rows, label: String::new(), color, dashed: false, faint: false, crossed: false }
    }
}

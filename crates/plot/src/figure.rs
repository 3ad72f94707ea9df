use crate::font::printable;
use crate::{Panel, Size};

/// Panels arranged on a page. With no [size](Self::size) it is 800 units wide, unless more than two stand side
/// by side, and as tall as they need.
#[derive(Clone, Debug)]
pub struct Figure<'a> {
    pub(crate) panels: Vec<Panel<'a>>,
    pub(crate) columns: usize,
    pub(crate) title: String,
    pub(crate) size: Option<Size>,
}

impl<'a> Figure<'a> {
    /// Panels one above another.
    ///
    /// Those with an equal x axis share its range, and neighbours show it once.
    pub fn stacked(panels: Vec<Panel<'a>>) -> Self {
        Self { panels, columns: 1, title: String::new(), size: None }
    }

    /// Panels from left to right, each with its own axes.
    pub fn side_by_side(panels: Vec<Panel<'a>>) -> Self {
        Self { columns: panels.len().max(1), panels, title: String::new(), size: None }
    }

    /// Panels in rows of so many, each with its own axes.
    pub fn grid(panels: Vec<Panel<'a>>, columns: usize) -> Self {
        Self { columns: columns.clamp(1, panels.len().max(1)), panels, title: String::new(), size: None }
    }

    /// Sets a heading above all panels.
    #[must_use]
    pub fn title(self, text: impl Into<String>) -> Self {
        Self { title: printable(&text.into()), ..self }
    }

    /// Sets the size in print. The panels give way, and the type keeps its [size](Self::type_size).
    #[must_use]
    pub fn size(self, size: Size) -> Self {
        Self { size: Some(size), ..self }
    }
}

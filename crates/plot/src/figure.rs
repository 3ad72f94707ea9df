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
    /// The labels of x and y, if the panels are facets.
    pub(crate) facet_labels: Option<[String; 2]>,
}

impl<'a> Figure<'a> {
    /// Panels one above another.
    ///
    /// Those with an equal x axis share its range, and neighbours show it once.
    pub fn stacked(panels: Vec<Panel<'a>>) -> Self {
        Self::grid(panels, 1)
    }

    /// Panels from left to right, each with its own axes.
    pub fn side_by_side(panels: Vec<Panel<'a>>) -> Self {
        Self::grid(panels, usize::MAX)
    }

    /// Panels in rows of so many, each with its own axes. Neighbours show an axis that is just the same once.
    pub fn grid(panels: Vec<Panel<'a>>, columns: usize) -> Self {
        let columns = columns.clamp(1, panels.len().max(1));
        Self { panels, columns, title: String::new(), size: None, facet_labels: None }
    }

    /// A grid of panels that show the same thing for different subjects.
    ///
    /// A label that they all have is written once. They share the range of x or y unless most would then be
    /// squeezed, and have its ticks only at the edge.
    pub fn facets(mut panels: Vec<Panel<'a>>, columns: usize) -> Self {
        let x = take_common(panels.iter_mut().map(|panel| &mut panel.x.label).collect());
        let y = take_common(panels.iter_mut().map(|panel| &mut panel.y.label).collect());
        Self { facet_labels: Some([x, y]), ..Self::grid(panels, columns) }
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

/// Empties labels that are all the same, and gives their text.
fn take_common(labels: Vec<&mut String>) -> String {
    let is_common = labels.windows(2).all(|pair| pair[0] == pair[1]);
    labels.into_iter().filter(|_| is_common).fold(String::new(), |_, label| std::mem::take(label))
}

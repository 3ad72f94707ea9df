use std::path::Path;

use crate::font::printable;
use crate::{Error, Panel, raster};

/// Panels arranged on a page, 800 units wide unless more than two stand side by side.
#[derive(Clone, Debug)]
pub struct Figure<'a> {
    pub(crate) panels: Vec<Panel<'a>>,
    pub(crate) columns: usize,
    pub(crate) title: String,
}

impl<'a> Figure<'a> {
    /// Panels one above another.
    ///
    /// Those with an equal x axis share its range, and neighbours show it once.
    pub fn stacked(panels: Vec<Panel<'a>>) -> Self {
        Self { panels, columns: 1, title: String::new() }
    }

    /// Panels from left to right, each with its own axes.
    pub fn side_by_side(panels: Vec<Panel<'a>>) -> Self {
        Self { columns: panels.len().max(1), panels, title: String::new() }
    }

    /// Panels in rows of so many, each with its own axes.
    pub fn grid(panels: Vec<Panel<'a>>, columns: usize) -> Self {
        Self { columns: columns.clamp(1, panels.len().max(1)), panels, title: String::new() }
    }

    /// Sets a heading above all panels.
    #[must_use]
    pub fn title(self, text: impl Into<String>) -> Self {
        Self { title: printable(&text.into()), ..self }
    }

    /// The figure as a PNG image, at two pixels a unit.
    ///
    /// Text is set in the bundled DejaVu Sans. Characters that it lacks, such as Japanese, come
    /// from the system's fonts, and are boxes if there is none.
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`] if there are so many panels that the image would exceed 100 megapixels,
    /// and [`Error::Png`] if rasterising or encoding fails.
    pub fn to_png(&self) -> Result<Vec<u8>, Error> {
        raster::png(&self.to_svg())
    }

    /// The contents of a file in the given format.
    ///
    /// # Errors
    ///
    /// Those of [`Figure::to_png`]. SVG cannot fail.
    pub fn render(&self, format: Format) -> Result<Vec<u8>, Error> {
        match format {
            Format::Svg => Ok(self.to_svg().into_bytes()),
            Format::Png => self.to_png(),
        }
    }
}

/// A file format for figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Scalable vector graphics.
    Svg,
    /// A raster image.
    Png,
}

impl Format {
    /// The format that a path's extension names, in any letter case.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownFormat`] unless the extension is `svg` or `png`.
    pub fn of(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("svg") => Ok(Self::Svg),
            Some(extension) if extension.eq_ignore_ascii_case("png") => Ok(Self::Png),
            _ => Err(Error::UnknownFormat(path.to_owned())),
        }
    }
}

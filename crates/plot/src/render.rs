//! A figure in each file format.

use std::path::Path;

use crate::{Error, Figure, layout, pdf, raster};

impl Figure<'_> {
    /// The size of the smallest type, in points. It is 7, or more on a poster, and less only where the panels
    /// would not fit the figure's size otherwise.
    pub fn type_size(&self) -> f64 {
        layout::type_size(self)
    }

    /// The figure as an SVG document, whose labels remain text.
    pub fn to_svg(&self) -> String {
        layout::draw(self).finish()
    }

    /// The figure as a PNG image, at two pixels a unit, or up to 600 an inch if it has a size.
    ///
    /// Text is set in the bundled DejaVu Sans. Characters that it lacks, such as Japanese, come
    /// from the system's fonts, and are boxes if there is none.
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`] if there are so many panels that the image would exceed 100 megapixels,
    /// and [`Error::Png`] if rasterising or encoding fails.
    pub fn to_png(&self) -> Result<Vec<u8>, Error> {
        raster::png(layout::draw(self))
    }

    /// The figure as a PDF of one page, whose labels remain text. It embeds the fonts of [`Figure::to_png`].
    ///
    /// # Errors
    ///
    /// [`Error::Pdf`] if a label needs a system font that cannot be embedded.
    pub fn to_pdf(&self) -> Result<Vec<u8>, Error> {
        pdf::document(layout::draw(self))
    }

    /// The contents of a file in the given format.
    ///
    /// # Errors
    ///
    /// Those of [`Figure::to_png`] and [`Figure::to_pdf`]. SVG cannot fail.
    pub fn render(&self, format: Format) -> Result<Vec<u8>, Error> {
        match format {
            Format::Svg => Ok(self.to_svg().into_bytes()),
            Format::Png => self.to_png(),
            Format::Pdf => self.to_pdf(),
        }
    }
}

/// A file format for figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Scalable vector graphics.
    Svg,
    /// A raster image.
    Png,
    /// Vector graphics with embedded fonts, for print.
    Pdf,
}

impl Format {
    /// The format that a path's extension names, in any letter case.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownFormat`] unless the extension is `svg`, `png` or `pdf`.
    pub fn of(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("svg") => Ok(Self::Svg),
            Some(extension) if extension.eq_ignore_ascii_case("png") => Ok(Self::Png),
            Some(extension) if extension.eq_ignore_ascii_case("pdf") => Ok(Self::Pdf),
            _ => Err(Error::UnknownFormat(path.to_owned())),
        }
    }
}

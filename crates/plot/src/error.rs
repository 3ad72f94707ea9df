use std::path::PathBuf;

/// Why a figure could not be made or shown.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file name does not say which format to write.
    #[error("cannot tell the figure's format from `{}`; end the name in .svg, .png or .pdf", .0.display())]
    UnknownFormat(PathBuf),
    /// The image would take too much memory.
    #[error("the figure is too large for a PNG; draw fewer panels, or write SVG")]
    TooLarge,
    /// The rasteriser or the PNG encoder failed.
    #[error("cannot make the PNG ({0}); write SVG instead")]
    Png(String),
    /// The text could not be set, or a font cannot be embedded.
    #[error("cannot make the PDF ({0}); write SVG instead")]
    Pdf(String),
    /// A size is out of range, or is not written as one.
    #[error("a size is a width and a height of 20 to 1000 millimetres, as in 85x60, not {0:?}")]
    Size(String),
    /// The temporary file could not be written, or no viewer could be started.
    #[error("cannot open the figure in a viewer ({0}); write it to a file instead")]
    Viewer(std::io::Error),
}

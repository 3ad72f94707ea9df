use std::path::PathBuf;

/// Why a figure could not be made or shown.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file name does not say which format to write.
    #[error("cannot tell the figure's format from `{}`; end the name in .svg or .png", .0.display())]
    UnknownFormat(PathBuf),
    /// The image would take too much memory.
    #[error("the figure is too large for a PNG; draw fewer panels, or write SVG")]
    TooLarge,
    /// The rasteriser or the PNG encoder failed.
    #[error("cannot make the PNG ({0}); write SVG instead")]
    Png(String),
    /// The temporary file could not be written, or no viewer could be started.
    #[error("cannot open the figure in a viewer ({0}); write it to a file instead")]
    Viewer(std::io::Error),
}

use std::io::{self, Write};

use crate::{Error, Figure};

/// Opens the figure in the system's image viewer, without waiting for it to close.
///
/// The PNG stays in the temporary directory, as the viewer may outlive this process.
///
/// # Errors
///
/// Those of [`Figure::to_png`], and [`Error::Viewer`] if the file cannot be written or the
/// system's opener cannot be started.
pub fn show(figure: &Figure) -> Result<(), Error> {
    open_png(&figure.to_png()?).map_err(Error::Viewer)
}

fn open_png(png: &[u8]) -> io::Result<()> {
    let mut file = tempfile::Builder::new().prefix("ridge-").suffix(".png").tempfile()?;
    file.write_all(png)?;
    open::that_detached(file.into_temp_path().keep()?)
}

/// Whether there is a screen for [`show`]: always on Windows and macOS, elsewhere under X or Wayland.
pub fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

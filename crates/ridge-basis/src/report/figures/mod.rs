//! Figures of fits, scans and bases. Each is a [`Figure`](crate::plot::Figure) to render as SVG, PNG or PDF, or to show.
//!
//! ```
//! use ridge_basis::figures::{FitFigure, PanelKind, View};
//! use ridge_basis::{Data, Fit};
//!
//! let (x, t) = ([0.0, 1.0, 2.0, 3.0, 4.0, 5.0], [0.1, 0.9, 4.2, 8.8, 16.1, 24.9]);
//! let data = Data::new(&x, &t)?;
//! let model = Fit::polynomial().degree(2).fit_data(&data)?;
//! let figure = FitFigure::new(&model, &data).labels("time (s)", "distance (m)").samples(5, 1);
//! assert!(figure.draw()?.to_svg().contains("distance (m)"));
//!
//! let view = View::new().size("85x80".parse()?).x_range(0.0..=7.0).panels([PanelKind::Fit, PanelKind::Derivative]);
//! assert!(figure.view(view).draw()?.to_pdf()?.starts_with(b"%PDF"));
//! # Ok::<(), ridge_basis::Error>(())
//! ```

#[cfg(feature = "io")]
mod answer;
mod axes;
mod basis;
mod curve;
mod fit;
#[cfg(feature = "io")]
mod overview;
mod panels;
mod scan;
mod table;
mod trace;
mod view;

pub use self::basis::{basis, basis_with};
pub use self::fit::FitFigure;
#[cfg(feature = "io")]
pub use self::overview::{Layout, Overview};
pub use self::view::{AxisScale, PanelKind, View};

/// Writes a figure as SVG, PNG or PDF, by the extension. An earlier file stays whole if that fails.
///
/// # Errors
/// The extension is none of these, or the file cannot be written.
#[cfg(feature = "io")]
pub fn save(figure: &ridge_basis_plot::Figure, path: impl AsRef<std::path::Path>) -> crate::Result<()> {
    let bytes = figure.render(ridge_basis_plot::Format::of(&path)?)?;
    Ok(ridge_basis_io::write_atomically(path.as_ref(), |out| out.write_all(&bytes))?)
}

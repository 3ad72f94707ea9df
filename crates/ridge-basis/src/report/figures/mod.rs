//! Figures of fits, scans and bases. Each is a [`Figure`] to render as SVG, PNG or PDF, or to show.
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
mod curve;
mod fit;
#[cfg(feature = "io")]
mod overview;
mod panels;
mod scan;
mod table;
mod trace;
mod view;

use ndarray::Array2;
use ridge_basis_basis::{Basis, Span};
use ridge_basis_plot::{Axis, Color, Figure, Layer, Panel};
use ridge_basis_ridge::{Data, Points};

pub use self::fit::FitFigure;
use self::fit::MOST_CURVES;
#[cfg(feature = "io")]
pub use self::overview::{Layout, Overview};
pub use self::view::{AxisScale, PanelKind, View};
use crate::error::Error;

/// Writes a figure as SVG, PNG or PDF, by the extension. An earlier file stays whole if that fails.
///
/// # Errors
/// The extension is none of these, or the file cannot be written.
#[cfg(feature = "io")]
pub fn save(figure: &Figure, path: impl AsRef<std::path::Path>) -> Result<(), Error> {
    let bytes = figure.render(ridge_basis_plot::Format::of(&path)?)?;
    Ok(ridge_basis_io::write_atomically(path.as_ref(), |out| out.write_all(&bytes))?)
}

/// The functions of a basis over `span` (PRML figure 3.1). Of very many, an even selection is drawn.
///
/// # Errors
/// The span is empty, or the basis has several x columns.
pub fn basis(basis: &dyn Basis, span: impl Into<Span>) -> Result<Figure<'static>, Error> {
    let span = span.into();
    span.validate()?;
    let grid = span.grid(801);
    Data::check_points(basis, Points::into_rows(&grid))?;
    let mut design = Array2::zeros((grid.len(), basis.count()));
    basis.design(Points::into_rows(&grid), design.view_mut());
    let columns =
        design.columns().into_iter().step_by(basis.count().div_ceil(MOST_CURVES).max(1)).enumerate();
    let lines =
        columns.map(|(index, values)| Layer::line(grid.clone(), values.to_vec()).color(Color::Series(index)));
    Ok(Figure::stacked(vec![lines.fold(Panel::new(Axis::linear("x"), Axis::linear("φ(x)")), Panel::with)]))
}

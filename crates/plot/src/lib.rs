//! Figures as SVG, PNG, PDF and text, with no system library or font.
//!
//! A [`Figure`] arranges [`Panel`]s. A panel has two [`Axis`]es and draws its [`Layer`]s in order,
//! the last on top. Layers borrow their data, and NaN or infinite values are gaps.
//!
//! ```
//! use ridge_basis_plot::{Axis, Figure, Format, Layer, Panel};
//!
//! let x = vec![0.0, 1.0, 2.0, 3.0];
//! let fit = Panel::new(Axis::linear("time (s)"), Axis::linear("height (m)"))
//!     .with(Layer::points(&x, vec![0.1, 0.8, 2.2, 2.9]).label("data"))
//!     .with(Layer::line(&x, &x).label("fit"));
//! let residuals = Panel::new(Axis::linear("time (s)"), Axis::linear("residual"))
//!     .with(Layer::horizontal(0.0))
//!     .with(Layer::points(&x, vec![0.1, -0.2, 0.2, -0.1]))
//!     .height(0.4);
//! println!("{}", fit.to_text(60, 12));
//!
//! let figure = Figure::stacked(vec![fit, residuals]);
//! assert!(figure.to_svg().contains("height (m)"));
//! assert!(figure.render(Format::of("fit.png")?)?.starts_with(b"\x89PNG"));
//! # Ok::<(), ridge_basis_plot::Error>(())
//! ```
//!
//! A layer of more than a few thousand rows is thinned to the pixels that it occupies, so the size
//! of a figure does not grow with the data, and no outlier is lost. So many points or error bars
//! form a solid mass, which is drawn pale and beneath the other layers.

mod axis;
mod bundle;
mod cell;
mod color;
mod contour;
mod error;
mod figure;
mod font;
mod frame;
mod guides;
mod layer;
mod layout;
mod legend;
mod map;
mod marks;
mod panel;
mod pdf;
mod raster;
mod render;
mod rows;
mod scale;
mod shading;
mod size;
mod svg;
mod terminal;
mod thin;
mod ticks;
mod typeset;
mod viewer;

pub use axis::Axis;
pub use color::Color;
pub use error::Error;
pub use figure::Figure;
pub use layer::Layer;
pub use map::Map;
pub use panel::Panel;
pub use render::Format;
pub use size::Size;
pub use viewer::{has_display, show};

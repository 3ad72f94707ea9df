//! Basis functions for [ridge-basis](https://docs.rs/ridge-basis): the [`Basis`] trait, the families of
//! PRML section 3.1 and of the automatic fit, and the [`Warp`] of x.

mod basis;
mod doubled;
mod error;
mod families;
mod names;
#[doc(hidden)]
pub mod simd;
mod span;
mod warp;

pub use basis::{Basis, Bias, Recombined};
#[doc(hidden)]
pub use doubled::Doubled;
pub use error::Error;
pub use families::bump::Bump;
pub use families::cycle::{Cycle, MAX_HARMONICS};
pub use families::factor::{Factor, MAX_LEVELS};
pub use families::family::{Family, Joined};
pub use families::gaussian::{Gaussian, MAX_GAUSSIANS};
pub use families::linear::{Linear, MAX_COLUMNS};
pub use families::monomial::Monomial;
pub use families::multiscale::Multiscale;
pub use families::polynomial::{MAX_DEGREE, Polynomial};
pub use families::radial::{MAX_CENTRES, Radial};
#[doc(hidden)]
pub use families::ruler::Ruler;
pub use families::rung::Rung;
pub use families::sigmoid::{MAX_FUNCTIONS, Sigmoid};
pub use families::steps::{Edge, Steps};
pub use families::tabular::Tabular;
#[doc(hidden)]
pub use families::tabular::Term;
pub use families::trend::Trend;
pub use span::Span;
pub use warp::Warp;

//! Basis functions for [ridge-basis](https://docs.rs/ridge-basis): the [`Basis`] trait, and the
//! families of PRML section 3.1.

mod basis;
mod centres;
mod doubled;
mod error;
mod family;
mod gaussian;
mod linear;
mod monomial;
mod multiscale;
mod polynomial;
mod sigmoid;
#[doc(hidden)]
pub mod simd;
mod span;

pub use basis::{Basis, Bias, MAX_FUNCTIONS, Recombined};
#[doc(hidden)]
pub use doubled::Doubled;
pub use error::Error;
pub use family::Family;
pub use gaussian::{Bump, Gaussian};
pub use linear::{Linear, MAX_COLUMNS};
pub use monomial::Monomial;
pub use multiscale::Multiscale;
pub use polynomial::{MAX_DEGREE, Polynomial};
pub use sigmoid::Sigmoid;
pub use span::Span;

//! Evidence maximisation for [ridge-basis](https://docs.rs/ridge-basis) (PRML section 3.5).
//!
//! A [`Method`] sets α and β for one basis, [`Shape`] chooses the basis, and [`Automatic`] is the
//! fit over Gaussians of several widths that needs no settings at all.

mod automatic;
mod cross_validation;
mod error;
mod method;
mod noise;
mod precisions;
mod reestimation;
mod relevance;
mod search;
mod shape;
mod tuning;
#[cfg(feature = "serde")]
#[doc(hidden)]
pub mod unbounded;

pub use automatic::{Automatic, Component};
pub use error::Error;
pub use method::{Beta, Fitted, Method, Penalty};
pub use noise::{Noise, NoiseField, NoiseProfile};
pub use precisions::Tally;
pub use reestimation::{MAX_ITERATIONS, Reestimation, Step};
pub use shape::Shape;
pub use tuning::{Stop, Tuning};

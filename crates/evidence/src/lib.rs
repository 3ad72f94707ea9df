//! All the statistics of [ridge-basis](https://docs.rs/ridge-basis) (PRML section 3.5).
//!
//! A model is a list of terms and a noise. A given basis is one term, whose precisions a [`Method`] sets
//! and whose size a [`Shape`] chooses. The [automatic fit](automatic::fit) proposes terms, scales and
//! noises, and averages them by evidence. Both use the same solvers and the same [`NoisePart`]s.

pub mod automatic;
mod error;
mod given;
mod noise;
mod outcome;
mod request;
pub mod table;
mod tune;

pub use error::Error;
pub use given::{Given, fit_given};
pub use noise::correlated::Correlated;
pub use noise::kinds::{Noise, Noises};
pub use noise::model::{Link, NoiseModel, Tails};
pub use noise::part::{NoisePart, RowFit, Working};
pub use noise::profile::{Knot, NoiseProfile};
pub use noise::signs::Signs;
pub use noise::stack::{CurveAtRows, NoiseStack};
pub use noise::track::Track;
pub use outcome::{Outcome, SetAside};
pub use request::Request;
pub use tune::cross_validation::left_out_square;
pub use tune::method::{Fitted, PathPoint};
pub use tune::reestimation::{MAX_ITERATIONS, Reestimation};
pub use tune::route::Route;
pub use tune::settings::{Beta, Method, Penalty};
pub use tune::shape::Shape;
pub use tune::tuning::{Step, Stop, Tuning};

//! The linear algebra of [ridge-basis](https://docs.rs/ridge-basis). It holds no statistics.
//!
//! [`Data`] are reduced to a [`Summary`] or to [`Patches`]. A [`System`], [`Dense`] or [`Banded`], states
//! the penalised problem on them. Its [`Path`] gives every penalty's [`Terms`], and its [`Solution`] at the
//! chosen one becomes a [`Posterior`].

mod error;
mod kernel;
mod posterior;
mod reduce;
mod rows;
mod solve;
mod table;

pub use error::{Error, MAX_RANK};
pub use kernel::backend::BACKEND;
pub use kernel::gallop::first_where;
pub use kernel::matrix::are_equal;
pub use kernel::scaling::Frame;
pub use kernel::{memory, parallel};
pub use posterior::axes::Axes;
pub use posterior::centred::Centred;
pub use posterior::coefficients::{Posterior, Storage};
pub use posterior::draws::Draw;
pub use posterior::estimate::Estimate;
pub use posterior::evaluator::{Evaluator, Quantity};
pub use posterior::mixture::{Component, Mixture};
pub use posterior::monotone::Rising;
pub use posterior::reading::{Reading, Shares};
pub use posterior::shared::SharedRows;
pub use posterior::sparse::{Link, Sparse};
pub use posterior::spread::Spread;
pub use posterior::unseen::{Unseen, UnseenBump};
pub use reduce::across::Across;
pub use reduce::cells::Cells;
pub use reduce::panel::{Panel, TERMS};
pub use reduce::patches::{Patch, Patches};
pub use reduce::piece::{Carry, Piece, Point, Stretch};
pub use reduce::solver::Solver;
pub use reduce::summary::Summary;
pub use rows::correlation::{Correlation, Filter, Gain};
pub use rows::data::Data;
pub use rows::points::Points;
pub use rows::sorted::{Rows, Sorted};
pub use rows::whitening::Whitening;
pub use solve::banded::band::{Band, BandSolution, Weight};
pub use solve::banded::system::{Banded, Fitted as FittedEquations};
pub use solve::dense::problem::Dense;
pub use solve::dense::refine::Refined;
pub use solve::system::{Measure, Path, Solution, System, Terms, Units};
pub use table::Balance;
pub use table::design::Design;
pub use table::dual::{Dual, Slopes};
pub use table::normal::{Normal, Solved};
pub use table::whitened::Whitened;

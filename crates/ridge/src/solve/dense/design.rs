//! The matrix of a dense system, and its singular value decomposition, which all its targets share.

use std::sync::OnceLock;

use ndarray::{ArcArray2, Array1, Array2, Axis, s};

use crate::error::Error;
use crate::kernel::backend::{self, Svd};
use crate::kernel::gram_schmidt::low_rank;
use crate::kernel::matrix::{by_rows, combine_rows};
use crate::kernel::parallel::kept;
use crate::kernel::{jacobi, parallel};
use crate::posterior::axes::Axes;
use crate::reduce::solver::{Solver, TRUSTED_CONDITION};

/// A design with more rows and columns than this is first tried for a rank below this share of them. Wide
/// functions have one, and it costs far less than their SVD.
const LARGE: usize = 100;
const LOW_RANK: f64 = 0.4;

/// `A` in `min ‖z − Aw‖² + λ‖w‖²`, scaled to be near 1.
#[derive(Debug)]
pub(super) struct Design {
    /// An upper triangle if it is square and `triangular`.
    pub(super) a: ArcArray2<f64>,
    pub(super) triangular: bool,
    /// For each column, its length, and how much of that may be rounding error.
    pub(super) lengths: Array1<f64>,
    pub(super) rounding: Array1<f64>,
    pub(super) solver: Solver,
    /// How many rows it stands for.
    pub(super) rows: usize,
    pub(super) decomposition: OnceLock<Result<Decomposition, Error>>,
}

/// The directions of a [`Design`] that stand above rounding error.
#[derive(Debug)]
pub(super) struct Decomposition {
    /// The singular values `sᵢ`, largest first.
    pub(super) values: Array1<f64>,
    /// The left singular vectors, then those of the directions that are not resolved, stored by rows. Of a
    /// large design of low rank, they span only its columns.
    pub(super) left: Array2<f64>,
    /// The right singular vectors.
    pub(super) axes: Axes,
    formed: OnceLock<Axes>,
}

impl Decomposition {
    /// A target's projection on each of `left`, and the square of what they leave of it.
    pub(super) fn project(&self, z: &Array1<f64>) -> (Array1<f64>, f64) {
        let projections = combine_rows(self.left.view(), z.view());
        let rest = if self.left.is_square() { 0.0 } else { (self.left.dot(&projections) - z).pow2().sum() };
        (projections, rest)
    }

    /// The axes with `V` itself, which is formed once and which the posteriors of all targets share.
    pub(super) fn formed(&self) -> &Axes {
        kept(&self.formed, || Axes::new(self.axes.columns().reversed_axes()))
    }
}

impl Design {
    /// With more columns than rows, nothing M×M is formed.
    pub(super) fn decomposition(&self) -> Result<&Decomposition, Error> {
        let decompose = || self.through_gram().map_or_else(|| self.through_svd(), Ok);
        kept(&self.decomposition, decompose).as_ref().map_err(Error::clone)
    }

    fn through_svd(&self) -> Result<Decomposition, Error> {
        let Svd { u, values, v } = self.svd()?;
        // A direction is resolved if it exceeds the rounding error of the columns that make it up.
        let growth = 1.0 + (self.rows as f64).sqrt() / 1024.0;
        let floor = |axis: usize| {
            let errors =
                v.column(axis).into_iter().zip(&self.rounding).map(|(share, error)| (share * error).powi(2));
            growth * errors.sum::<f64>().sqrt()
        };
        let clear = growth * self.rounding.fold(0.0, |most, &error| error.max(most));
        let least =
            if self.is_graded() { 1e-70 } else { 4.0 * f64::EPSILON * values.first().unwrap_or(&0.0) };
        let is_resolved =
            |&axis: &usize| values[axis] > least && (values[axis] > clear || values[axis] > floor(axis));
        let resolved: Vec<_> = (0..values.len()).filter(is_resolved).collect();
        let unreached = (0..values.len()).filter(|axis| resolved.binary_search(axis).is_err());
        let order: Vec<_> = resolved.iter().copied().chain(unreached).collect();
        Ok(Decomposition {
            left: by_rows(u.select(Axis(1), &order)),
            axes: Axes::new(v.t().select(Axis(0), &resolved)),
            values: values.select(Axis(0), &resolved),
            formed: OnceLock::new(),
        })
    }

    /// The same from the eigenvectors of `AAᵀ`, several times faster, if the conditioning allows it.
    /// A few weak directions, such as the one that a free bias nearly repeats, get an SVD of their own.
    fn through_gram(&self) -> Option<Decomposition> {
        let (a, (rows, columns)) = (self.a.view(), self.a.dim());
        let allows = |squares: &[f64]| {
            let largest = squares.iter().copied().fold(0.0, f64::max);
            let weak = squares.iter().filter(|&square| square * TRUSTED_CONDITION <= largest).count();
            let floor = (largest / TRUSTED_CONDITION.powi(2)).max(self.rounding.dot(&self.rounding));
            (weak <= rows / 16 && squares.iter().all(|&square| square > floor)).then_some(weak)
        };
        if self.solver == Solver::Svd || a.is_empty() || self.is_graded() {
            return None;
        }
        // A triangle's diagonal bounds its condition from below.
        if self.triangular {
            allows(a.diag().pow2().as_slice()?)?;
        }
        let longest = ((1 << 24) / (rows * rows)).max(rows / 2).max(columns.div_ceil(4));
        let task = |columns| {
            let mut gram = Array2::zeros((rows, rows));
            backend::add_gram(&mut gram, a.t(), columns);
            gram
        };
        let (squares, u) =
            backend::eigen(parallel::reduce(0..columns, longest, &task, &|a, b| a + b).view()).ok()?;
        let strong = rows - allows(squares.as_slice()?)?;
        let mut values: Array1<f64> = squares.iter().rev().map(|square| square.sqrt()).collect();
        let mut u = Array2::from_shape_fn(u.dim(), |(row, axis)| u[[row, rows - 1 - axis]]);
        if strong < rows {
            let weak = backend::svd(backend::multiply(u.slice(s![.., strong..]).t(), a).view()).ok()?;
            let turned = u.slice(s![.., strong..]).dot(&weak.u);
            u.slice_mut(s![.., strong..]).assign(&turned);
            values.slice_mut(s![strong..]).assign(&weak.values);
        }
        Some(Decomposition {
            axes: Axes::mixed(self.a.clone(), &u / &values),
            left: u,
            values,
            formed: OnceLock::new(),
        })
    }

    /// Whether the columns differ so much in size that an ordinary SVD would lose the small ones.
    fn is_graded(&self) -> bool {
        let lengths = || self.lengths.iter().copied().filter(|&length| length > 0.0);
        self.triangular
            && self.a.ncols() <= 256
            && lengths().fold(0.0, f64::max) > 1e6 * lengths().fold(1.0, f64::min)
    }

    /// Its factors `Q` and `R`, if it is large and its rank is low.
    fn low_rank(&self) -> Option<[Array2<f64>; 2]> {
        let size = self.a.nrows().min(self.a.ncols());
        let most = (LOW_RANK * size as f64) as usize;
        // A triangle's diagonal is what each column adds to those before, which spares most attempts in vain.
        let is_new = |&j: &usize| {
            self.triangular && self.a[[j, j]].powi(2) * TRUSTED_CONDITION > self.lengths[j].powi(2)
        };
        let is_tried = size > LARGE && self.solver != Solver::Svd && (0..size).filter(is_new).count() <= most;
        is_tried.then(|| low_rank(self.a.view(), self.rounding.view(), most))?
    }

    fn svd(&self) -> Result<Svd, Error> {
        let a = self.a.view();
        if a.is_empty() {
            let (u, values) = (Array2::eye(a.nrows()), Array1::zeros(a.nrows()));
            return Ok(Svd { u, values, v: Array2::zeros((a.ncols(), a.nrows())) });
        }
        if self.is_graded() {
            return Ok(jacobi::svd(a));
        }
        match self.low_rank() {
            Some([q, r]) if !r.is_empty() => {
                backend::svd(r.view()).map(|svd| Svd { u: backend::multiply(q.view(), svd.u.view()), ..svd })
            }
            _ => backend::svd(a),
        }
    }
}

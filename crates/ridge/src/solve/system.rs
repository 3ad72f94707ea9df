//! What a search needs of a solver. [`Dense`](crate::Dense) and [`Banded`](crate::Banded) provide it.

use ndarray::{Array1, ArrayView1};
use ridge_basis_basis::Basis;

use crate::error::Error;
use crate::posterior::coefficients::Posterior;
use crate::reduce::cells::Cells;
use crate::rows::data::Data;

/// The penalised problem `min ‖t − Φw‖² + λ‖w‖²` for one target, in its own [`Units`].
///
/// A prior precision for each function is the same problem on [`rescaled`](Self::rescaled) columns.
pub trait System: Clone + Sync {
    /// How the uncertainty of a solution is held.
    type Root;
    /// The problem at every λ.
    type Path<'a>: Path<Root = Self::Root>
    where
        Self: 'a;

    /// Its units.
    fn units(&self) -> Units;

    /// How many penalised weights there are.
    fn columns(&self) -> usize;

    /// The same problem with column j multiplied by `factors[j]`, which divides its prior precision by
    /// the square of that. Columns with a factor of zero are dropped.
    #[must_use]
    fn rescaled(&self, factors: ArrayView1<f64>) -> Self;

    /// The ridge solution `(ΦᵀΦ + λI) w = Φᵀt` (PRML 3.28); at λ = 0, the one of least norm.
    ///
    /// # Errors
    /// A decomposition does not converge.
    fn solve(&self, lambda: f64) -> Result<Solution<Self::Root>, Error>;

    /// Prepares for many penalties.
    ///
    /// # Errors
    /// A decomposition does not converge.
    fn path(&self) -> Result<Self::Path<'_>, Error>;

    /// The diagonal of `(ΦᵀΦ + λI)⁻¹`.
    fn variances(&self, solution: &Solution<Self::Root>) -> Array1<f64>;

    /// The posterior (PRML 3.53, 3.54) of a solution, given `1/√β` and `1/√α` in the system's units.
    ///
    /// # Errors
    /// A coefficient is too large for a double.
    fn posterior(
        &self,
        solution: Solution<Self::Root>,
        noise_sd: f64,
        prior_sd: f64,
    ) -> Result<Posterior, Error>;
}

/// A [`System`] as λ goes from zero to infinity, both included.
pub trait Path: Sync {
    /// As the system's.
    type Root;
    /// Whether each penalty costs a factorisation, so that a search should try few.
    const IS_COSTLY: bool;

    /// The system's units.
    fn units(&self) -> Units;

    /// How many independent directions the data reach, a free bias aside.
    fn rank(&self) -> usize;

    /// Bounds on the smallest and largest `sᵢ²`: the penalties between which anything changes much.
    fn extremes(&self) -> Option<(f64, f64)>;

    /// All the terms.
    fn terms(&self, lambda: f64) -> Terms;

    /// The terms, of which `ln_det` may be left at zero to save time.
    fn terms_but_ln_det(&self, lambda: f64) -> Terms {
        self.terms(lambda)
    }

    /// The terms, of which `gamma` may be left at zero to save time.
    fn terms_but_gamma(&self, lambda: f64) -> Terms {
        self.terms(lambda)
    }

    /// The solution.
    fn solve(&self, lambda: f64) -> Solution<Self::Root>;

    /// For each penalty, the sum of `measure` over runs of the rows.
    fn sum_over_rows(&self, basis: &dyn Basis, data: &Data, lambdas: &[f64], measure: Measure) -> Vec<f64>;

    /// Nearly the same, and sooner if each of the rows' `cells` can be taken as one row. That has the length
    /// of their residuals, and their mean leverage.
    fn sum_over_cells(
        &self,
        basis: &dyn Basis,
        data: &Data,
        _cells: &Cells,
        lambdas: &[f64],
        measure: Measure,
    ) -> Vec<f64> {
        self.sum_over_rows(basis, data, lambdas, measure)
    }
}

/// A sum over some rows, given their weighted residuals and one less their leverages. A deleted row has 0 and 1.
pub type Measure = fn(&[f64], &[f64]) -> f64;

/// How a [`System`]'s numbers relate to the user's, and what it knows of its rows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Units {
    /// One unit of the target.
    pub target: f64,
    /// One unit of √λ.
    pub root_lambda: f64,
    /// The σ of a typical row, in the user's units, if it was given as absolute.
    pub known_noise: Option<f64>,
    /// How many rows it stands for.
    pub rows: usize,
    /// Under a free bias, the square of the constant's column: for independent rows, their total weight.
    pub bias_weight: Option<f64>,
    /// The logarithm of the determinant of the rows' correlation matrix.
    pub ln_det: f64,
}

impl Units {
    /// The rows, less one for a free bias.
    pub fn freedom(self) -> f64 {
        (self.rows - usize::from(self.bias_weight.is_some())) as f64
    }
}

/// All that a search needs to know of the solution at one λ.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Terms {
    /// The trace of the hat matrix, a free bias aside: γ (PRML 3.91).
    pub gamma: f64,
    /// The weighted residual sum of squares, `‖t − Φm‖²`.
    pub rss: f64,
    /// `‖m‖²`.
    pub weight_square: f64,
    /// `λ‖m‖²`, which stays finite as λ grows without bound.
    pub penalty: f64,
    /// `ln det A − M ln α`, which is `Σ ln(1 + sᵢ²/λ)`.
    pub ln_det: f64,
}

impl Terms {
    /// What the solution minimises: twice PRML's `E(m)` (3.82), over β.
    pub fn misfit(self) -> f64 {
        self.rss + self.penalty
    }
}

/// The weights at one λ, and the shape of their uncertainty.
#[derive(Debug, Clone)]
pub struct Solution<Root> {
    /// What a search needs.
    pub terms: Terms,
    /// The weights, in the system's units.
    pub weights: Array1<f64>,
    /// How many independent directions the data reach, a free bias aside, if that has been found.
    pub rank: Option<usize>,
    /// A square root of `(ΦᵀΦ + λI)⁻¹`.
    pub(crate) root: Root,
}

use ridge_basis_basis::{Bias, Span};
use ridge_basis_evidence::{Beta, Noises, Reestimation};
use ridge_basis_ridge::Solver;

use crate::constraint::Monotone;

/// The most periods that may be given.
pub const MAX_PERIODS: usize = 8;

/// Which functions a [`Fit`] uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum BasisKind {
    /// A trend, cycles and steps, with their scales and their noise, all found by evidence.
    Auto,
    /// Evenly spaced Gaussians of one width.
    Gaussian,
    /// Evenly spaced logistic steps.
    Sigmoid,
    /// Polynomials that are orthogonal on the range of x.
    Polynomial,
    /// Raw powers of x, as in the book.
    Monomial,
    /// The x columns themselves.
    Linear,
}

ridge_basis_basis::names!(BasisKind, "the basis", {
    Auto => "auto", Gaussian => "gaussian", Sigmoid => "sigmoid", Polynomial => "polynomial", Monomial => "monomial", Linear => "linear",
});

/// What chooses the penalty, and any size or width that was left open.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Select {
    /// The highest evidence.
    Evidence,
    /// The least leave-one-out error.
    LeaveOneOut,
    /// The least generalised cross-validation score.
    Gcv,
}

ridge_basis_basis::names!(Select, "the criterion", { Evidence => "evidence", LeaveOneOut => "loo", Gcv => "gcv" });

/// Periods, in a form that can be copied. There may be more than were kept, which is then an error.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Periods {
    pub(crate) kept: [f64; MAX_PERIODS],
    pub(crate) count: usize,
}

/// The settings of a fit. Whatever is left out is chosen by the evidence.
///
/// The weights `w` minimise `Σ (tₙ − w·φ(xₙ))² + λ‖w‖²`, where `λ = α/β` is the ratio of the prior's
/// precision to the noise's.
///
/// | setting | default |
/// | --- | --- |
/// | basis | `Linear` for several x columns; `Polynomial` with a degree; `Gaussian` with a count, width, scale or any setting of the penalty; else `Auto` |
/// | count, width, scale, degree | by the evidence |
/// | range | that of x |
/// | bias | free |
/// | λ, α, β | at the global maximum of the evidence |
/// | noise, scales of x and y | `Auto` decides by evidence; otherwise constant, and as they are |
/// | periods | `Auto` looks for them |
/// | shape | any |
/// | standardize | on, for `Linear` only |
///
/// A setting that cannot apply is an error when the fit runs, never ignored.
///
/// ```
/// use ridge_basis::{Bias, Fit};
///
/// let (x, t) = ([0.0, 1.0, 2.0, 3.0, 4.0], [0.1, 0.9, 4.2, 8.8, 16.1]);
/// let model = Fit::polynomial().degree(2).bias(Bias::Free).lambda(0.0).fit(&x, &t)?;
/// assert!((model.predict(&[5.0])?.mean[0] - 25.0).abs() < 0.5);
/// # Ok::<(), ridge_basis::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[must_use]
pub struct Fit {
    pub(crate) basis: Option<BasisKind>,
    pub(crate) count: Option<usize>,
    pub(crate) degree: Option<usize>,
    pub(crate) range: Option<Span>,
    pub(crate) width: Option<f64>,
    pub(crate) scale: Option<f64>,
    pub(crate) bias: Bias,
    pub(crate) lambda: Option<f64>,
    pub(crate) select: Option<Select>,
    pub(crate) alpha: Option<f64>,
    pub(crate) beta: Beta,
    pub(crate) reestimation: Option<Reestimation>,
    pub(crate) ard: bool,
    pub(crate) noise: Option<Noises>,
    pub(crate) log_x: Option<bool>,
    pub(crate) log_y: Option<bool>,
    pub(crate) periods: Option<Periods>,
    pub(crate) shape: Option<Monotone>,
    pub(crate) interactions: Option<bool>,
    pub(crate) standardize: Option<bool>,
    pub(crate) solver: Solver,
}

impl Fit {
    /// No settings: the automatic fit for one x column, or a linear one for several.
    pub fn new() -> Self {
        Self::default()
    }

    /// Evenly spaced Gaussians of one width.
    pub fn gaussian() -> Self {
        Self::new().basis(BasisKind::Gaussian)
    }

    /// Evenly spaced logistic steps.
    pub fn sigmoid() -> Self {
        Self::new().basis(BasisKind::Sigmoid)
    }

    /// Polynomials that are orthogonal on the range of x.
    pub fn polynomial() -> Self {
        Self::new().basis(BasisKind::Polynomial)
    }

    /// Raw powers of x, as in the book.
    pub fn monomial() -> Self {
        Self::new().basis(BasisKind::Monomial)
    }

    /// The x columns themselves.
    pub fn linear() -> Self {
        Self::new().basis(BasisKind::Linear)
    }

    /// The kind of basis.
    pub fn basis(self, basis: BasisKind) -> Self {
        Self { basis: Some(basis), ..self }
    }

    /// How many Gaussians or sigmoids.
    pub fn count(self, count: usize) -> Self {
        Self { count: Some(count), ..self }
    }

    /// The highest degree of a polynomial.
    pub fn degree(self, degree: usize) -> Self {
        Self { degree: Some(degree), ..self }
    }

    /// Where the centres lie, or where the polynomials are orthogonal.
    pub fn range(self, range: impl Into<Span>) -> Self {
        Self { range: Some(range.into()), ..self }
    }

    /// The Gaussians' width `w` in `exp(−((x − μ)/w)²)`.
    pub fn width(self, width: f64) -> Self {
        Self { width: Some(width), ..self }
    }

    /// PRML's scale `s`, of Gaussians (`w/√2`) or sigmoids.
    pub fn scale(self, scale: f64) -> Self {
        Self { scale: Some(scale), ..self }
    }

    /// How the constant term is treated.
    pub fn bias(self, bias: Bias) -> Self {
        Self { bias, ..self }
    }

    /// Fixes the penalty. Zero is least squares.
    pub fn lambda(self, lambda: f64) -> Self {
        Self { lambda: Some(lambda), ..self }
    }

    /// What chooses the penalty.
    pub fn select(self, select: Select) -> Self {
        Self { select: Some(select), ..self }
    }

    /// Holds the prior precision α.
    pub fn alpha(self, alpha: f64) -> Self {
        Self { alpha: Some(alpha), ..self }
    }

    /// Holds the noise precision β, at a number or at [`Beta::MaximumLikelihood`].
    pub fn beta(self, beta: impl Into<Beta>) -> Self {
        Self { beta: beta.into(), ..self }
    }

    /// Runs PRML's re-estimation from this α, in place of the global search.
    pub fn start_alpha(mut self, alpha: f64) -> Self {
        self.reestimation.get_or_insert_default().start_alpha = Some(alpha);
        self
    }

    /// Runs PRML's re-estimation from this β, in place of the global search.
    pub fn start_beta(mut self, beta: f64) -> Self {
        self.reestimation.get_or_insert_default().start_beta = Some(beta);
        self
    }

    /// Runs exactly this many steps of PRML's re-estimation, in place of the global search.
    pub fn iterations(mut self, iterations: usize) -> Self {
        self.reestimation.get_or_insert_default().iterations = Some(iterations);
        self
    }

    /// Gives each function its own precision, and drops those that are irrelevant (PRML 7.2).
    pub fn ard(self) -> Self {
        Self { ard: true, ..self }
    }

    /// Exactly these traits of the noise, such as `Noise::Varying | Noise::Robust`.
    /// [`Noise::Constant`](crate::Noise::Constant) alone keeps every row.
    pub fn noise(self, noise: impl Into<Noises>) -> Self {
        Self { noise: Some(noise.into()), ..self }
    }

    /// Fits a curve of ln x, or forbids the automatic fit to change the scale of x. A width or a scale is
    /// then one of ln x. Questions and answers stay in your units.
    pub fn log_x(self, log_x: bool) -> Self {
        Self { log_x: Some(log_x), ..self }
    }

    /// Fits the curve to ln y, or forbids the automatic fit to change the scale of y. The curve that you
    /// get is still the mean of y.
    pub fn log_y(self, log_y: bool) -> Self {
        Self { log_y: Some(log_y), ..self }
    }

    /// Gives the automatic fit cycles of exactly these periods, in units of x. An empty list forbids them.
    pub fn periods(self, periods: &[f64]) -> Self {
        let kept = std::array::from_fn(|index| periods.get(index).copied().unwrap_or(0.0));
        Self { periods: Some(Periods { kept, count: periods.len() }), ..self }
    }

    /// Makes the curve monotone across the data. The automatic fit then looks for no cycles.
    pub fn shape(self, shape: Monotone) -> Self {
        Self { shape: Some(shape), ..self }
    }

    /// Whether the automatic fit of several x columns may add their interactions to their curves, as it does
    /// by default.
    pub fn interactions(self, interactions: bool) -> Self {
        Self { interactions: Some(interactions), ..self }
    }

    /// Whether a linear fit, or one on your own basis, penalises columns scaled to unit variance.
    /// Coefficients are in your units either way.
    pub fn standardize(self, standardize: bool) -> Self {
        Self { standardize: Some(standardize), ..self }
    }

    /// The numerical route.
    pub fn solver(self, solver: Solver) -> Self {
        Self { solver, ..self }
    }
}

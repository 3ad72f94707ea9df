use std::f64::consts::SQRT_2;

use ridge_basis_basis::{Bias, Family, Gaussian, Monomial, Polynomial, Sigmoid, Span};
use ridge_basis_evidence::{Beta, Method, Noise, Penalty, Reestimation, Shape};
use ridge_basis_ridge::Solver;

use crate::Error;

/// Which functions a [`Fit`] uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum BasisKind {
    /// Gaussians of several widths, with everything set by the evidence.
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

/// What chooses the penalty, and any size or width that was left open.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Select {
    /// The highest evidence.
    Evidence,
    /// The least leave-one-out error.
    LeaveOneOut,
    /// The least generalised cross-validation score.
    Gcv,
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
/// | noise | `Auto` decides by itself; otherwise constant |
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
    pub(crate) noise: Option<Noise>,
    pub(crate) standardize: Option<bool>,
    pub(crate) solver: Solver,
}

/// Settings with every default resolved and every conflict ruled out.
pub(crate) enum Plan {
    Automatic { noise_sd: Option<f64> },
    Shaped(Shape, Method),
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

    /// Whether the noise may change along x.
    pub fn noise(self, noise: Noise) -> Self {
        Self { noise: Some(noise), ..self }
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

    /// The basis that these settings describe in full, with no data: on −1…1 unless a range is given.
    ///
    /// # Errors
    /// A size or length is missing or out of range, or a setting is not about the basis.
    pub fn to_basis(&self) -> Result<Family, Error> {
        let Self { basis, count, degree, range, width, scale, .. } = *self;
        if *self != (Self { basis, count, degree, range, width, scale, ..Self::new() }) {
            return Err(Error::NotApplicable {
                setting: self.penalty_setting().unwrap_or("a setting of the bias, noise or solver"),
                basis: "a basis without data",
            });
        }
        let (span, count, degree) =
            (range.unwrap_or((-1.0..=1.0).into()), count.unwrap_or(11), degree.unwrap_or(10));
        let spacing = span.length() / count.saturating_sub(1).max(1) as f64;
        let kind =
            basis.unwrap_or(if self.degree.is_some() { BasisKind::Polynomial } else { BasisKind::Gaussian });
        // Here a range also says where to look, so it applies to raw powers too.
        let settings = Self { range: range.filter(|_| kind != BasisKind::Monomial), ..self.basis(kind) };
        Ok(match settings.plan(1)? {
            Plan::Shaped(Shape::Gaussian { width, .. }, _) => {
                Gaussian::spanning(span, count, width.unwrap_or(SQRT_2 * spacing))?.into()
            }
            Plan::Shaped(Shape::Sigmoid { scale, .. }, _) => {
                Sigmoid::spanning(span, count, scale.unwrap_or(spacing / 2.0))?.into()
            }
            Plan::Shaped(Shape::Polynomial { .. }, _) => Polynomial::spanning(span, degree)?.into(),
            Plan::Shaped(Shape::Monomial { .. }, _) => Monomial::new(degree)?.into(),
            _ => return Err(Error::Missing("a gaussian, sigmoid, polynomial or monomial basis")),
        })
    }

    /// The first setting given that sets the penalty.
    pub(crate) fn penalty_setting(&self) -> Option<&'static str> {
        first_given(&[
            ("lambda", self.lambda.is_some()),
            ("alpha", self.alpha.is_some()),
            ("select", self.select.is_some()),
            ("ard", self.ard),
            ("re-estimation", self.reestimation.is_some()),
        ])
    }

    pub(crate) fn kind(&self, columns: usize) -> BasisKind {
        let is_gaussian = self.count.is_some()
            || self.width.is_some()
            || self.scale.is_some()
            || self.penalty_setting().is_some();
        self.basis.unwrap_or(match () {
            () if columns != 1 => BasisKind::Linear,
            () if self.degree.is_some() => BasisKind::Polynomial,
            () if is_gaussian => BasisKind::Gaussian,
            () => BasisKind::Auto,
        })
    }

    /// Refuses any setting of the shape that is not among `allowed`.
    pub(crate) fn allow(&self, basis: &'static str, allowed: &[&str]) -> Result<(), Error> {
        let given = [
            ("count", self.count.is_some()),
            ("degree", self.degree.is_some()),
            ("range", self.range.is_some()),
            ("width", self.width.is_some()),
            ("scale", self.scale.is_some()),
            ("standardize", self.standardize.is_some()),
        ];
        let refused = first_given(&given.map(|(name, given)| (name, given && !allowed.contains(&name))));
        refused.map_or(Ok(()), |setting| Err(Error::NotApplicable { setting, basis }))
    }

    pub(crate) fn plan(&self, columns: usize) -> Result<Plan, Error> {
        let Self { range, count, degree, scale, .. } = *self;
        let (shape, name, allowed): (_, _, &[_]) = match self.kind(columns) {
            BasisKind::Auto => return self.automatic_plan(),
            BasisKind::Gaussian => {
                let width = match (self.width, scale) {
                    (Some(_), Some(_)) => return Err(Error::conflict("width", "scale")),
                    (_, Some(scale)) => Some(Gaussian::with_scale(0.0..=1.0, 1, scale)?.width()),
                    (width, None) => width,
                };
                (
                    Shape::Gaussian { range, count, width },
                    "a gaussian basis",
                    &["count", "range", "width", "scale"],
                )
            }
            BasisKind::Sigmoid => {
                (Shape::Sigmoid { range, count, scale }, "a sigmoid basis", &["count", "range", "scale"])
            }
            BasisKind::Polynomial => {
                (Shape::Polynomial { range, degree }, "a polynomial basis", &["degree", "range"])
            }
            BasisKind::Monomial => (Shape::Monomial { degree }, "a monomial basis", &["degree"]),
            BasisKind::Linear => (Shape::Linear, "a linear basis", &["standardize"]),
        };
        self.allow(name, allowed)?;
        if columns != 1 && self.noise == Some(Noise::Varying) {
            return Err(Error::NotApplicable { setting: "varying noise", basis: "several x columns" });
        }
        Ok(Plan::Shaped(shape, self.method(shape == Shape::Linear)?))
    }

    fn automatic_plan(&self) -> Result<Plan, Error> {
        const NAME: &str = "the automatic basis; choose another basis";
        self.allow(NAME, &[])?;
        let others = [
            ("bias", self.bias != Bias::Free),
            ("solver", self.solver != Solver::Auto),
            ("beta ml", self.beta == Beta::MaximumLikelihood),
        ];
        if let Some(setting) = self.penalty_setting().or(first_given(&others)) {
            return Err(Error::NotApplicable { setting, basis: NAME });
        }
        self.method(false)?;
        Ok(Plan::Automatic {
            noise_sd: if let Beta::Held(beta) = self.beta { Some(beta.sqrt().recip()) } else { None },
        })
    }

    pub(crate) fn method(&self, standardize_by_default: bool) -> Result<Method, Error> {
        let select = |select| match select {
            Select::Evidence => Penalty::Evidence,
            Select::LeaveOneOut => Penalty::LeaveOneOut,
            Select::Gcv => Penalty::Gcv,
        };
        // Re-estimation and relevance are ways to maximise the evidence, so they may name it.
        let is_implied =
            |select: &Select| *select == Select::Evidence && (self.ard || self.reestimation.is_some());
        let ways = [
            ("lambda", self.lambda.map(Penalty::Fixed)),
            ("select", self.select.filter(|select| !is_implied(select)).map(select)),
            ("ard", self.ard.then_some(Penalty::Relevance)),
            ("re-estimation", self.reestimation.map(Penalty::Reestimated)),
        ];
        let mut given = ways.into_iter().filter_map(|(name, penalty)| Some((name, penalty?)));
        let penalty = match (given.next(), given.next()) {
            (Some((one, _)), Some((other, _))) => return Err(Error::conflict(one, other)),
            (only, _) => only.map_or(Penalty::Evidence, |(_, penalty)| penalty),
        };
        if self.noise == Some(Noise::Varying) && self.beta != Beta::Estimated {
            return Err(Error::conflict("beta", "varying noise"));
        }
        let standardize = self.standardize.unwrap_or(standardize_by_default);
        let method = Method {
            bias: self.bias,
            standardize,
            solver: self.solver,
            penalty,
            alpha: self.alpha,
            beta: self.beta,
        };
        method.validate()?;
        Ok(method)
    }
}

fn first_given(settings: &[(&'static str, bool)]) -> Option<&'static str> {
    settings.iter().find(|(_, given)| *given).map(|(name, _)| *name)
}

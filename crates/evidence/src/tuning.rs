use ridge_basis_ridge::{Terms, Units};

use crate::Step;

/// Why the search for α and β ended where it did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Stop {
    /// The penalty was given, so nothing was searched.
    Given,
    /// At the best value of the criterion.
    Optimum,
    /// Re-estimation reached a fixed point: the maximum nearest its start.
    Converged,
    /// Re-estimation took the steps that were asked for.
    StepsTaken,
    /// An iteration was still moving at its limit of steps.
    StepLimit,
    /// α is infinite: the data look like noise alone.
    NoSignal,
    /// β is infinite: the curve passes through every point, with rows to spare that confirm it.
    NoNoise,
    /// The criterion would interpolate, but no spare rows confirm that there is no noise. The search
    /// stopped where one degree of freedom is left for it, or relevance determination used most of them.
    TooFewRows,
}

/// The precisions that a fit used, and what follows from them, in the user's units.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Tuning {
    /// The ridge penalty α/β; `None` where the functions have precisions of their own.
    #[cfg_attr(feature = "serde", serde(with = "crate::unbounded::optional"))]
    pub lambda: Option<f64>,
    /// The prior precision of the weights; `None` likewise.
    #[cfg_attr(feature = "serde", serde(with = "crate::unbounded::optional"))]
    pub alpha: Option<f64>,
    /// The noise precision; `None` where the noise varies along x. With absolute σ it is 1.
    #[cfg_attr(feature = "serde", serde(with = "crate::unbounded::optional"))]
    pub beta: Option<f64>,
    /// The effective number of parameters (PRML 3.91), a free bias included.
    pub gamma: f64,
    /// `ln p(t | α, β)` (PRML 3.86).
    #[cfg_attr(feature = "serde", serde(with = "crate::unbounded"))]
    pub log_evidence: f64,
    /// `α‖m‖²`, which equals γ less a free bias at a maximum of the evidence (PRML 3.92).
    #[cfg_attr(feature = "serde", serde(with = "crate::unbounded"))]
    pub two_alpha_ew: f64,
    /// The standard deviation of a typical observation about the curve. It is infinite if no degree
    /// of freedom was left to estimate it.
    #[cfg_attr(feature = "serde", serde(with = "crate::unbounded"))]
    pub noise_sd: f64,
    /// Whether that was given, as β or as absolute σ, rather than estimated.
    pub noise_is_given: bool,
    /// The weighted root-mean-square residual.
    #[cfg_attr(feature = "serde", serde(with = "crate::unbounded"))]
    pub rmse: f64,
    /// How many rows were fitted.
    pub rows: usize,
    /// How many independent directions the data reach, a free bias included; `None` for a sparse fit.
    pub rank: Option<usize>,
    /// Why the search ended.
    pub stop: Stop,
    /// Each step of PRML's re-estimation, if it ran.
    pub trace: Vec<Step>,
}

impl Tuning {
    /// The weighted residual sum of squares.
    pub fn rss(&self) -> f64 {
        self.rows as f64 * self.rmse * self.rmse
    }

    /// The generalised cross-validation score, `N·RSS / (N − γ)²`.
    pub fn gcv(&self) -> f64 {
        let spare = 1.0 - self.gamma / self.rows as f64;
        if spare > 1e-12 { (self.rmse / spare).powi(2) } else { f64::INFINITY }
    }
}

/// Precisions that stay fixed during a search, in a system's units.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Held {
    pub(crate) alpha: Option<f64>,
    pub(crate) beta: Option<f64>,
}

/// A choice of precisions, in a system's units. β is zero where the noise is unknown.
#[derive(Debug, Clone)]
pub(crate) struct Choice {
    pub(crate) lambda: f64,
    pub(crate) alpha: f64,
    pub(crate) beta: f64,
    pub(crate) log_evidence: f64,
    pub(crate) terms: Terms,
    pub(crate) stop: Stop,
    pub(crate) trace: Vec<Step>,
}

/// The log evidence (PRML 3.86), from `M ln α − ln det A = −Σ ln(1 + sᵢ²/λ)`.
pub(crate) fn log_evidence(units: Units, terms: Terms, beta: f64) -> f64 {
    match beta {
        _ if units.freedom == 0.0 => 0.0,
        f64::INFINITY => f64::INFINITY,
        _ => {
            (units.freedom * beta.ln() - beta * (terms.rss + terms.penalty) - terms.ln_det) / 2.0
                + units.constant
        }
    }
}

impl Held {
    /// The β that goes with `lambda`: the held one, or else the one of highest evidence.
    pub(crate) fn beta_at(self, lambda: f64, terms: Terms, freedom: f64) -> f64 {
        let best = || if freedom > 0.0 { freedom / (terms.rss + terms.penalty) } else { 0.0 };
        self.beta.or(self.alpha.map(|alpha| alpha / lambda)).unwrap_or_else(best)
    }
}

impl Choice {
    /// The choice of `lambda` with the given β.
    pub(crate) fn new(lambda: f64, beta: f64, terms: Terms, units: Units, stop: Stop) -> Self {
        let alpha = match lambda {
            f64::INFINITY => f64::INFINITY,
            // The limit of PRML 3.92.
            0.0 if stop == Stop::NoNoise => terms.gamma / terms.weight_square,
            0.0 => 0.0,
            _ => lambda * beta,
        };
        Self {
            lambda,
            alpha,
            beta,
            log_evidence: log_evidence(units, terms, beta),
            terms,
            stop,
            trace: Vec::new(),
        }
    }

    /// A penalty that the evidence did not set. Unless β is held, the bands use `(N − γ)/RSS`, which at
    /// λ = 0 gives the classical standard errors.
    pub(crate) fn with_penalty(lambda: f64, held: Held, terms: Terms, units: Units, stop: Stop) -> Self {
        let spare = units.freedom - terms.gamma;
        let beta = held.beta.unwrap_or(if spare > 1e-9 { spare / terms.rss } else { 0.0 });
        let improper = lambda == 0.0 && terms.gamma > 0.0;
        let known_beta = if beta > 0.0 { beta } else { held.beta_at(lambda, terms, units.freedom) };
        let log_evidence = if improper { f64::NEG_INFINITY } else { log_evidence(units, terms, known_beta) };
        Self { log_evidence, ..Self::new(lambda, beta, terms, units, stop) }
    }

    /// `1/√α`, for the directions that the data do not reach. Least squares gives them no spread.
    pub(crate) fn prior_sd(&self) -> f64 {
        if self.alpha > 0.0 { self.alpha.sqrt().recip() } else { 0.0 }
    }

    pub(crate) fn tuning(self, units: Units, rows: usize, rank: Option<usize>) -> Tuning {
        let (scale, bias) = (Scale::new(units), rows - units.freedom as usize);
        let step = |step: Step| Step {
            gamma: step.gamma + bias as f64,
            alpha: scale.alpha.outward(step.alpha),
            beta: scale.beta.outward(step.beta),
        };
        Tuning {
            lambda: Some(scale.lambda.outward(self.lambda)),
            alpha: Some(scale.alpha.outward(self.alpha)),
            beta: Some(scale.beta.outward(self.beta)),
            gamma: self.terms.gamma + bias as f64,
            log_evidence: self.log_evidence,
            two_alpha_ew: if self.terms.weight_square > 0.0 {
                self.alpha * self.terms.weight_square
            } else {
                0.0
            },
            noise_sd: units.target / self.beta.sqrt(),
            noise_is_given: units.known_noise.is_some(),
            rmse: units.target * (self.terms.rss / rows as f64).sqrt(),
            rows,
            rank: rank.map(|rank| rank + bias),
            stop: self.stop,
            trace: self.trace.into_iter().map(step).collect(),
        }
    }
}

/// For each precision, the factor from a system's units to the user's.
pub(crate) struct Scale {
    pub(crate) alpha: Factor,
    pub(crate) beta: Factor,
    pub(crate) lambda: Factor,
}

impl Scale {
    pub(crate) fn new(Units { target, root_lambda, known_noise, .. }: Units) -> Self {
        // In the user's units, absolute σ are not scaled to a mean of 1.
        let sigma = known_noise.unwrap_or(1.0);
        let [alpha, beta, lambda] = [root_lambda / target, sigma / target, root_lambda / sigma]
            .map(|root| Factor { root: root.clamp(f64::MIN_POSITIVE, f64::MAX) });
        Self { alpha, beta, lambda }
    }
}

/// A factor held by its square root, since it may itself overflow.
#[derive(Clone, Copy)]
pub(crate) struct Factor {
    root: f64,
}

impl Factor {
    fn outward(self, value: f64) -> f64 {
        value * self.root * self.root
    }

    /// Precisions beyond these limits act like zero or infinity, but keep every formula finite.
    pub(crate) fn inward(self, value: f64) -> f64 {
        if value == 0.0 { 0.0 } else { (value / self.root / self.root).clamp(1e-150, 1e150) }
    }
}

//! A choice of precisions in a system's units, and its evidence.

use std::f64::consts::TAU;

use ridge_basis_ridge::{Terms, Units};

use super::tuning::{Step, Stop, Tuning};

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
        _ if units.freedom() == 0.0 => 0.0,
        f64::INFINITY => f64::INFINITY,
        _ => {
            // Under a free bias this is the density of the orthonormal contrasts.
            let contrasts = units.bias_weight.map_or(0.0, |weight| (weight / units.rows as f64).ln());
            let determinants = terms.ln_det + units.ln_det + contrasts;
            (units.freedom() * (beta / TAU).ln() - beta * terms.misfit() - determinants) / 2.0
                - units.freedom() * units.target.ln()
        }
    }
}

impl Held {
    /// The β that goes with `lambda`: the held one, or else the one of highest evidence.
    pub(crate) fn beta_at(self, lambda: f64, terms: Terms, freedom: f64) -> f64 {
        let best = || if freedom > 0.0 { freedom / terms.misfit() } else { 0.0 };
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
        let spare = units.freedom() - terms.gamma;
        let beta = held.beta.unwrap_or(if spare > 1e-9 { spare / terms.rss } else { 0.0 });
        let improper = lambda == 0.0 && terms.gamma > 0.0;
        let known_beta = if beta > 0.0 { beta } else { held.beta_at(lambda, terms, units.freedom()) };
        let log_evidence = if improper { f64::NEG_INFINITY } else { log_evidence(units, terms, known_beta) };
        Self { log_evidence, ..Self::new(lambda, beta, terms, units, stop) }
    }

    /// `1/√α`, for the directions that the data do not reach. Least squares gives them no spread.
    pub(crate) fn prior_sd(&self) -> f64 {
        if self.alpha > 0.0 { self.alpha.sqrt().recip() } else { 0.0 }
    }

    pub(crate) fn tuning(self, units: Units, rank: Option<usize>) -> Tuning {
        let rows = units.rows;
        let (scale, bias) = (Scale::new(units), rows - units.freedom() as usize);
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
            two_alpha_ew: Some(if self.terms.weight_square > 0.0 {
                self.alpha * self.terms.weight_square
            } else {
                0.0
            }),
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

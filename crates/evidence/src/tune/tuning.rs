//! What a fit reports of its precisions.

/// One step of re-estimation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Step {
    /// The γ of the old precisions (PRML 3.91), a free bias included.
    pub gamma: f64,
    /// The new α (PRML 3.92).
    pub alpha: f64,
    /// The new β (PRML 3.95).
    pub beta: f64,
}

/// Why the search for α and β ended where it did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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
    /// No search ended anywhere: the automatic fit is an average over many precisions.
    Averaged,
}

ridge_basis_basis::names!(Stop, "the stop", {
    Given => "given", Optimum => "optimum", Converged => "converged", StepsTaken => "steps_taken", StepLimit => "step_limit",
    NoSignal => "no_signal", NoNoise => "no_noise", TooFewRows => "too_few_rows", Averaged => "averaged",
});

/// The precisions that a fit used, and what follows from them, in the user's units.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Tuning {
    /// The ridge penalty α/β; `None` where the functions have precisions of their own.
    pub lambda: Option<f64>,
    /// The prior precision of the weights; `None` likewise.
    pub alpha: Option<f64>,
    /// The noise precision; `None` unless the noise is constant and independent. With absolute σ it is 1.
    pub beta: Option<f64>,
    /// The effective number of parameters (PRML 3.91), a free bias included.
    pub gamma: f64,
    /// `ln p(t | α, β)` (PRML 3.86).
    pub log_evidence: f64,
    /// `α‖m‖²`, which equals γ less a free bias at a maximum of the evidence (PRML 3.92);
    /// `None` for the automatic fit, which has no one α.
    pub two_alpha_ew: Option<f64>,
    /// The standard deviation of a typical observation about the curve. It is infinite if no degree
    /// of freedom was left to estimate it.
    pub noise_sd: f64,
    /// Whether that was given, as β or as absolute σ, rather than estimated.
    pub noise_is_given: bool,
    /// The weighted root-mean-square residual.
    pub rmse: f64,
    /// How many rows were fitted.
    pub rows: usize,
    /// How many independent directions the data reach, a free bias included; `None` for the automatic fit.
    pub rank: Option<usize>,
    /// Why the search ended.
    pub stop: Stop,
    /// Each step of PRML's re-estimation, if it ran.
    pub trace: Vec<Step>,
}

impl Tuning {
    /// The tuning of a model that has no single precision.
    #[doc(hidden)]
    pub fn averaged(rows: usize, gamma: f64, log_evidence: f64, noise_sd: f64) -> Self {
        Self {
            lambda: None,
            alpha: None,
            beta: None,
            gamma,
            log_evidence,
            two_alpha_ew: None,
            noise_sd,
            noise_is_given: false,
            rmse: 0.0,
            rows,
            rank: None,
            stop: Stop::Averaged,
            trace: Vec::new(),
        }
    }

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

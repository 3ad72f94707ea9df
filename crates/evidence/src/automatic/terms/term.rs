//! The interface of a term, and the prior that most terms use.

use ridge_basis_basis::Family;
use ridge_basis_ridge::Weight;

use crate::automatic::constants::LOG_PRECISION_VARIANCE;
use crate::automatic::findings::Findings;
use crate::automatic::residuals::Residuals;
use crate::error::Error;

/// Some functions and the prior on their weights, while the evidence sets that. All numbers are in
/// units in which the targets span about 1.
pub(in crate::automatic) trait Term: Send + Sync {
    /// The functions. Those of finite support are taken for Gaussians, whose tails may be trimmed.
    fn basis(&self) -> Result<Family, Error>;

    /// The prior standard deviation of each one's weight.
    fn prior_sds(&self, noise_sd: f64) -> Vec<f64>;

    /// Re-estimates the prior from what the posterior says of each weight.
    fn reestimate(&mut self, weights: &[Weight]) -> Cost;

    /// Adds, drops or moves functions, by what the fit leaves. That is worked out only if a term asks.
    fn revise<'a>(&mut self, _fit: &dyn Fn() -> &'a Residuals<'a>) -> Revision {
        Revision::Unchanged
    }

    /// Writes down what it has found. `unit` is that of its numbers.
    fn report(&self, _unit: f64, _findings: &mut Findings) {}

    /// A copy.
    fn boxed(&self) -> Box<dyn Term>;
}

/// What a term's freedom costs.
#[derive(Debug, Clone, Copy, Default)]
pub(in crate::automatic) struct Cost {
    /// In log evidence: the Occam factor of whatever was fitted rather than integrated out.
    pub(in crate::automatic) log_evidence: f64,
    /// The effective number of those.
    pub(in crate::automatic) parameters: f64,
}

impl Cost {
    /// That of one log precision, on which the log evidence has this curvature.
    pub(super) fn of_precision(information: f64) -> Self {
        Self {
            log_evidence: (LOG_PRECISION_VARIANCE * information).ln_1p() / 2.0,
            parameters: information / (0.5 + information),
        }
    }
}

impl std::ops::AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.log_evidence += other.log_evidence;
        self.parameters += other.parameters;
    }
}

/// What [`Term::revise`] did. The later of two is the greater change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::automatic) enum Revision {
    Unchanged,
    /// Its basis must be built again.
    Changed,
    /// And it has new functions, whose precisions need time to settle.
    Grown,
}

/// One prior variance for several weights.
#[derive(Debug, Clone, Copy)]
pub(super) struct Variance {
    pub(super) value: f64,
    /// How well the data determined the weights last time, from 0 to 1.
    pub(super) determined: f64,
    /// The least that it may be, over the variance with which the data would measure one weight. The
    /// evidence often asks for zero, but the data can never show that.
    floor: f64,
}

impl Variance {
    pub(super) fn new(value: f64, floor: f64) -> Self {
        Self { value, determined: 0.0, floor }
    }

    /// Goes to the maximum of the evidence for weights that are measured equally well (PRML 7.101). That
    /// has the fixed point of PRML 3.92, and reaches it sooner.
    pub(super) fn reestimate(&mut self, weights: &[Weight]) -> Cost {
        let gamma: f64 = weights.iter().map(|weight| weight.gamma).sum();
        let information = weights.iter().map(|weight| weight.gamma.powi(2)).sum::<f64>() / 2.0;
        if gamma > 1e-9 {
            self.determined = 2.0 * information / gamma;
            let measured = self.value * (1.0 - self.determined) / self.determined;
            let square =
                weights.iter().map(|weight| weight.mean.powi(2)).sum::<f64>() / gamma / self.determined;
            self.value = (square - measured).max(self.floor * measured).clamp(1e-40, 1e4);
        }
        Cost::of_precision(information)
    }
}

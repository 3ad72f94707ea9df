//! Local functions, each with a prior of its own, solved at many such priors.

use std::sync::{Arc, OnceLock};

use ndarray::{Axis, aview1};
use ridge_basis_basis::{Basis, Bias, Joined, Span};

use super::gram::{Factor, Gram};
use super::system::{Banded, Fitted, Root};
use crate::error::Error;
use crate::kernel::parallel::kept;
use crate::kernel::scaling::Frame;
use crate::posterior::coefficients::{Posterior, Storage};
use crate::posterior::evaluator::{Evaluator, Quantity};
use crate::posterior::interpolant::tabulated;
use crate::posterior::mixture::Mixture;
use crate::reduce::patches::Patches;
use crate::solve::system::{Solution, System, Terms, Units};

/// The problem of a basis on [`Patches`], under a free bias. A prior is given as each weight's standard deviation
/// over that of the noise: its gain, which must be positive.
///
/// The normal equations are several times faster than [`Banded`], which takes over where they would lose their
/// digits, as on data with hardly any noise.
#[derive(Debug)]
pub struct Band {
    patches: Arc<Patches>,
    basis: Arc<Joined>,
    gram: Gram,
    /// If its functions are trimmed, a place for the problem in which they are not.
    whole: Option<OnceLock<Arc<Band>>>,
    exact: OnceLock<Banded>,
}

/// A [`Band`] at one prior.
#[derive(Debug)]
pub struct BandSolution {
    /// What a search needs.
    pub terms: Terms,
    /// What the posterior says of each weight.
    pub weights: Vec<Weight>,
    band: Arc<Band>,
    route: Route,
}

/// What the posterior says of one weight.
#[derive(Debug, Clone, Copy, Default)]
pub struct Weight {
    /// Its mean, in the frame of the patches.
    pub mean: f64,
    /// How well the data determine it, from 0 to 1 (PRML 7.89).
    pub gamma: f64,
}

#[derive(Debug)]
enum Route {
    Normal(Factor),
    Exact(Box<(Banded, Solution<Root>)>),
}

impl Band {
    /// States the problem. The basis must be smooth on each patch.
    pub fn new(patches: Arc<Patches>, basis: Arc<Joined>) -> Arc<Self> {
        let gram = Gram::new(&patches, &*basis, |function| basis.support(function));
        Arc::new(Self { patches, basis, gram, whole: None, exact: OnceLock::new() })
    }

    /// The same with each function cut off beyond a shorter `support` than its own, which narrows the band.
    pub fn trimmed(patches: Arc<Patches>, basis: Arc<Joined>, support: impl Fn(usize) -> Span) -> Arc<Self> {
        let gram = Gram::new(&patches, &*basis, support);
        Arc::new(Self { patches, basis, gram, whole: Some(OnceLock::new()), exact: OnceLock::new() })
    }

    /// The problem with its functions whole.
    pub fn untrimmed(self: Arc<Self>) -> Arc<Self> {
        let Some(whole) = &self.whole else { return self };
        Arc::clone(kept(whole, || Self::new(Arc::clone(&self.patches), Arc::clone(&self.basis))))
    }

    /// Its functions.
    pub fn basis(&self) -> &Arc<Joined> {
        &self.basis
    }

    /// Its units.
    pub fn units(&self) -> Units {
        Units {
            target: self.patches.frame().unit,
            root_lambda: 1.0,
            known_noise: None,
            rows: self.patches.rows(),
            bias_weight: Some(self.gram.squares[0]),
            ln_det: self.patches.ln_det(),
        }
    }

    /// The terms that the evidence needs, with the whole misfit in `rss`. No solution is formed.
    pub fn misfit_and_ln_det(&self, gains: &[f64]) -> Terms {
        self.gram
            .eliminate(&self.patches, gains, |_| ())
            .unwrap_or_else(|| self.exact(gains).misfit_and_ln_det())
    }

    /// The solution.
    ///
    /// # Errors
    /// A weight is too large for a double.
    pub fn solve(self: &Arc<Self>, gains: &[f64]) -> Result<BandSolution, Error> {
        let weight = |mean: f64, share_left: f64| Weight { mean, gamma: (1.0 - share_left).clamp(0.0, 1.0) };
        let (terms, weights, route): (_, Vec<_>, _) = match self.gram.factor(&self.patches, gains) {
            Some((terms, factor)) => {
                let moments = || factor.mean.iter().zip(&factor.variances).skip(1).zip(gains);
                let weights: Vec<_> = moments()
                    .map(|((&mean, variance), gain)| weight(mean, variance / (gain * gain)))
                    .collect();
                let penalty: f64 = moments().map(|((mean, _), gain)| (mean / gain).powi(2)).sum();
                let (gamma, rss) =
                    (weights.iter().map(|weight| weight.gamma).sum(), (terms.rss - penalty).max(0.0));
                (
                    Terms { gamma, rss, penalty, weight_square: penalty, ..terms },
                    weights,
                    Route::Normal(factor),
                )
            }
            None => {
                let system = self.exact(gains);
                let solution = system.solve(1.0)?;
                let moments = solution.weights.iter().zip(system.variances(&solution)).zip(gains);
                let weights = moments.map(|((mean, variance), gain)| weight(mean * gain, variance)).collect();
                (solution.terms, weights, Route::Exact(Box::new((system, solution))))
            }
        };
        let is_finite = weights.iter().all(|weight| weight.mean.is_finite());
        is_finite
            .then(|| BandSolution { terms, weights, band: Arc::clone(self), route })
            .ok_or(Error::Overflow)
    }

    fn exact(&self, gains: &[f64]) -> Banded {
        kept(&self.exact, || Banded::new(&self.patches, &*self.basis, Bias::Free, None))
            .rescaled(aview1(gains))
    }
}

impl BandSolution {
    /// How it meets each equation.
    pub fn fitted(&self) -> Fitted {
        let Band { patches, basis, gram, .. } = &*self.band;
        match &self.route {
            Route::Normal(factor) => {
                let met = gram.at_equations(factor, patches, &**basis).into_iter().zip(patches.targets());
                let (residuals, leverages) =
                    met.map(|([value, leverage], target)| (target - value, leverage.max(0.0))).unzip();
                Fitted { residuals, leverages }
            }
            Route::Exact(exact) => exact.0.fitted(&exact.1, patches, &**basis),
        }
    }

    /// The curve at ascending `x`, and its standard deviation over that of the noise.
    ///
    /// # Errors
    /// As [`posterior`](Self::posterior).
    pub fn along(&self, x: &[f64]) -> Result<[Vec<f64>; 2], Error> {
        let (Band { patches, basis, gram, .. }, span) =
            (&*self.band, Span { low: x[0], high: x[x.len() - 1] });
        let Frame { level, unit } = patches.frame();
        let Route::Normal(factor) = &self.route else {
            let curve = Mixture::of(&**basis, self.posterior(1.0)?, unit, vec![span]);
            return Ok(Evaluator::new(&curve, aview1(x).insert_axis(Axis(1)), span, Quantity::Leverage).all());
        };
        let [mut curve, spread] = tabulated(&**basis, x, |x| gram.at(factor, &**basis, x));
        curve.iter_mut().for_each(|value| *value = level + unit * *value);
        Ok([curve, spread])
    }

    /// The posterior, given the noise's standard deviation in the frame of the patches.
    ///
    /// # Errors
    /// A coefficient is too large for a double.
    pub fn posterior(&self, noise_sd: f64) -> Result<Posterior, Error> {
        let factor = match &self.route {
            Route::Normal(factor) => factor,
            Route::Exact(exact) => return exact.0.posterior(exact.1.clone(), noise_sd, 0.0),
        };
        let Frame { level, unit } = self.band.patches.frame();
        let mut mean = &factor.mean * unit;
        mean[0] += level;
        let storage = Storage::Sparse(self.band.gram.sparse(factor));
        Posterior::new(mean, noise_sd.is_finite().then_some(noise_sd * unit), storage)
    }
}

//! The members of the automatic fit's average, and how they become a posterior.

use std::sync::Arc;

use ndarray::aview1;
use rayon::prelude::*;
use ridge_basis_basis::{Bias, Family, Joined};
use ridge_basis_ridge::{Banded, Component, Patches, System};

use crate::error::Error;

/// All that the posterior of an automatic fit is made from. It is far smaller than that, so it is what
/// gets saved.
#[derive(Debug, Clone)]
pub struct Average {
    /// The working rows, reduced.
    pub patches: Arc<Patches>,
    /// The models, most probable first.
    pub members: Vec<Member>,
}

/// One model of an [`Average`].
#[derive(Debug, Clone)]
pub struct Member {
    /// Its probability.
    pub share: f64,
    /// Its terms.
    pub basis: Arc<Joined>,
    /// The prior standard deviation of each weight, over the noise.
    pub gains: Vec<f64>,
    /// The noise, in the frame of the patches.
    pub noise_sd: f64,
}

impl Average {
    /// Each member's posterior, and the mean of their effective numbers of parameters.
    ///
    /// # Errors
    /// A coefficient is too large for a double.
    pub fn solve(&self) -> Result<(Vec<Component<Family>>, f64), Error> {
        // Members that differ only in their precisions share one design.
        let first_like = |member: &Member| {
            self.members.iter().position(|other| other.basis == member.basis).expect("it is like itself")
        };
        let design = |(index, member): (usize, &Member)| {
            (first_like(member) == index)
                .then(|| Banded::new(&self.patches, &*member.basis, Bias::Free, None))
        };
        let systems: Vec<_> = self.members.par_iter().enumerate().map(design).collect();
        let solve = |member: &Member| -> Result<_, Error> {
            let system =
                systems[first_like(member)].as_ref().expect("made above").rescaled(aview1(&member.gains));
            let solution = system.solve(1.0)?;
            let gamma = member.share * (solution.terms.gamma + 1.0);
            let (posterior, noise_sd) = (
                system.posterior(solution, member.noise_sd, 0.0)?,
                member.noise_sd * self.patches.frame().unit,
            );
            Ok((
                Component {
                    share: member.share,
                    basis: Joined::clone(&member.basis).into(),
                    posterior,
                    noise_sd,
                },
                gamma,
            ))
        };
        let (components, gammas): (Vec<_>, Vec<f64>) =
            self.members.par_iter().map(solve).collect::<Result<Vec<_>, _>>()?.into_iter().unzip();
        Ok((components, gammas.iter().sum()))
    }
}

/// A model that competes for a share of the average.
#[derive(Debug, Clone)]
pub(super) struct Candidate {
    pub(super) basis: Arc<Joined>,
    /// See [`Member::gains`].
    pub(super) gains: Vec<f64>,
    pub(super) noise_sd: f64,
    /// The log of its evidence times its prior probability.
    pub(super) log_weight: f64,
    /// How many numbers were fitted rather than averaged over.
    pub(super) parameters: f64,
}

/// The log of the candidates' total weight.
pub(super) fn log_total(candidates: &[Candidate]) -> f64 {
    let top = candidates.iter().map(|candidate| candidate.log_weight).fold(f64::NEG_INFINITY, f64::max);
    top + candidates.iter().map(|candidate| (candidate.log_weight - top).exp()).sum::<f64>().ln()
}

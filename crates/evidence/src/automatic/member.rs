//! The members of the automatic fit's average, and how they become a posterior.

use std::sync::Arc;

use rayon::prelude::*;
use ridge_basis_basis::{Family, Joined};
use ridge_basis_ridge::{Band, Component, Patches};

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
                .then(|| Band::new(Arc::clone(&self.patches), Arc::clone(&member.basis)))
        };
        let designs: Vec<_> = self.members.par_iter().enumerate().map(design).collect();
        self.solve_on(self.members.iter().filter_map(|member| designs[first_like(member)].clone()).collect())
    }

    /// The same, given each member's equations.
    pub(super) fn solve_on(&self, bands: Vec<Arc<Band>>) -> Result<(Vec<Component<Family>>, f64), Error> {
        let solve = |(member, band): (&Member, Arc<Band>)| -> Result<_, Error> {
            let solution = band.untrimmed().solve(&member.gains)?;
            let gamma = member.share * (solution.terms.gamma + 1.0);
            let (posterior, noise_sd) =
                (solution.posterior(member.noise_sd)?, member.noise_sd * self.patches.frame().unit);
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
            self.members.par_iter().zip(bands).map(solve).collect::<Result<Vec<_>, _>>()?.into_iter().unzip();
        Ok((components, gammas.iter().sum()))
    }
}

/// A model that competes for a share of the average.
#[derive(Debug, Clone)]
pub(super) struct Candidate {
    pub(super) band: Arc<Band>,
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

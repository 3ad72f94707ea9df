use ridge_basis_basis::{Bump, Span};

use super::estimate::Estimate;
use super::reading::Reading;

/// A part of the curve that no row has seen: Gaussians beyond the data, whose posterior is their prior.
#[derive(Debug, Clone, Default)]
pub struct Unseen {
    /// The Gaussians.
    pub bumps: Vec<UnseenBump>,
}

/// One Gaussian of [`Unseen`].
#[derive(Debug, Clone, Copy)]
pub struct UnseenBump {
    /// Its shape.
    pub bump: Bump,
    /// The standard deviation of its weight, whose mean is zero.
    pub sd: f64,
}

impl Unseen {
    /// Adds its uncertainty to the estimates at `x`.
    pub(crate) fn widen(&self, x: &[f64], reading: Reading, estimates: &mut [Estimate]) {
        let span = Span::of(x.iter().copied());
        for UnseenBump { bump, sd } in self.bumps.iter().filter(|own| own.bump.support().overlaps(span)) {
            for (row, &x) in x.iter().enumerate().filter(|(_, x)| bump.support().contains(**x)) {
                let own = sd * reading.at(row).apply(false, |order| bump.derivative(order, x));
                estimates[row].sd = Estimate::in_quadrature(estimates[row].sd, own);
            }
        }
    }

    /// The standard deviation of a linear functional, given its value on each Gaussian.
    pub(crate) fn sd_of(&self, functional: impl Fn(Bump) -> f64) -> f64 {
        Estimate::length(self.bumps.iter().map(|own| own.sd * functional(own.bump)))
    }

    /// Adds a draw from it to `curve`, given a source of standard normal numbers.
    pub fn add_draw(&self, x: &[f64], normal: &mut dyn FnMut() -> f64, curve: &mut [f64]) {
        let span = Span::of(x.iter().copied());
        for UnseenBump { bump, sd } in &self.bumps {
            let weight = sd * normal();
            if bump.support().overlaps(span) {
                let reached = x.iter().zip(&mut *curve).filter(|(x, _)| bump.support().contains(**x));
                reached.for_each(|(&x, curve)| *curve += weight * bump.derivative(0, x));
            }
        }
    }
}

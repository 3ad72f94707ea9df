//! Steps, as sigmoids. Gaussians would ring about them.

use ridge_basis_basis::{Bump, Edge, Family, Joined, Multiscale, Steps};
use ridge_basis_ridge::Weight;

use super::term::{Cost, Term, Variance};
use crate::automatic::findings::Findings;
use crate::automatic::jumps::Jump;
use crate::error::Error;

/// The slope of a sigmoid is nearly a Gaussian this many scales wide.
const SLOPE_WIDTH: f64 = 2.2;
/// A change in its scale moves a sigmoid most at about this many scales from its centre.
const SHOULDER: f64 = 1.5;
/// A Gaussian of this share of a gap reaches neither row beside it.
const GAP_WIDTH: f64 = 1.0 / 8.0;
/// A step that the data determine less well than this is not reported.
const SHOWN: f64 = 0.8;

/// Each step has a sigmoid, and Gaussians that stand for the doubt about where it is, and how sharp.
#[derive(Debug, Clone)]
pub(in crate::automatic) struct StepsTerm {
    jumps: Vec<Jump>,
    heights: Vec<Variance>,
    /// The logarithm of the number of places that a step could have had.
    ln_places: f64,
}

impl StepsTerm {
    pub(in crate::automatic) fn new(jumps: Vec<Jump>, places: usize) -> Self {
        let heights = jumps.iter().map(|jump| Variance::new(jump.height.powi(2), 1e-3)).collect();
        Self { jumps, heights, ln_places: (places as f64).ln() }
    }

    /// The Gaussian at a step, and for a soft one a Gaussian on each shoulder.
    fn doubts(jump: &Jump) -> impl Iterator<Item = Bump> {
        let Edge { centre, scale } = jump.edge;
        let width = (SLOPE_WIDTH * scale).max(GAP_WIDTH * jump.gap);
        let offsets = if Self::is_sharp(jump) { &[0.0][..] } else { &[-SHOULDER, 0.0, SHOULDER] };
        offsets.iter().map(move |offset| Bump { centre: centre + offset * scale, width })
    }

    fn is_sharp(jump: &Jump) -> bool {
        SLOPE_WIDTH * jump.edge.scale < GAP_WIDTH * jump.gap
    }
}

impl Term for StepsTerm {
    fn basis(&self) -> Result<Family, Error> {
        let steps = Steps::new(self.jumps.iter().map(|jump| jump.edge).collect())?;
        let doubts = Multiscale::new(self.jumps.iter().flat_map(Self::doubts).collect())?;
        Ok(Joined::new([steps.into(), doubts.into()]).into())
    }

    fn prior_sds(&self, noise_sd: f64) -> Vec<f64> {
        // Between two rows the curve could be at either level. A softer step is placed by its own rows.
        let doubt = |(jump, height): (&Jump, &Variance)| {
            let share =
                if Self::is_sharp(jump) { 0.5 } else { (noise_sd / jump.height.abs() + 0.02).min(0.2) };
            std::iter::repeat_n(share * height.value.sqrt(), Self::doubts(jump).count())
        };
        self.heights
            .iter()
            .map(|height| height.value.sqrt())
            .chain(self.jumps.iter().zip(&self.heights).flat_map(doubt))
            .collect()
    }

    fn reestimate(&mut self, weights: &[Weight]) -> Cost {
        let mut cost = Cost::default();
        for (height, weight) in self.heights.iter_mut().zip(weights.chunks(1)) {
            cost += height.reestimate(weight);
            cost += Cost { log_evidence: self.ln_places, parameters: 1.0 };
        }
        cost
    }

    fn report(&self, _: f64, findings: &mut Findings) {
        let shown = self.jumps.iter().zip(&self.heights).filter(|(_, height)| height.determined > SHOWN);
        findings.steps.extend(shown.map(|(jump, _)| jump.edge.centre));
    }

    fn boxed(&self) -> Box<dyn Term> {
        Box::new(self.clone())
    }
}

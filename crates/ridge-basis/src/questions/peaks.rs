use ridge_basis_basis::{Basis, Span};
use ridge_basis_ridge::Estimate;

use super::curve::{Curve, Part};
use crate::error::Error;
use crate::model::Model;

/// A maximum of the curve.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Peak {
    /// Where it is.
    pub x: f64,
    /// The standard deviation of that: the slope's, over the curvature.
    pub x_sd: f64,
    /// The curve there.
    pub mean: f64,
    /// The standard deviation of the curve there.
    pub sd: f64,
}

impl<B: Basis> Model<B> {
    /// The maxima inside the data whose rise above their surroundings is clear, in order of x: more than
    /// `1 + √(2 ln γ)` standard deviations, and at least three.
    ///
    /// The rise is the prominence: the height above the lowest point that must be passed to reach
    /// higher ground, or an end of the data, on the side where that is least.
    ///
    /// # Errors
    /// The model has several x columns.
    pub fn peaks(&self) -> Result<Vec<Peak>, Error> {
        self.part(Part::Whole).peaks()
    }
}

impl<B: Basis> Curve<'_, B> {
    /// The [peaks](Model::peaks) of this part of the curve.
    ///
    /// # Errors
    /// The model has several x columns.
    pub fn peaks(&self) -> Result<Vec<Peak>, Error> {
        let grid = self.model.fine_grid(self.model.one_column("a search for peaks")?);
        let curve = self.along(&grid, 0);
        let left = valleys(curve.iter().copied(), |other, own| other < own);
        let right = valleys(curve.iter().rev().copied(), |other, own| other <= own);
        // With no noise, the ripple of the approximation itself is larger than its band.
        let heights = Span::of(curve.iter().map(|point| point.mean));
        let rounding = 1e-5 * heights.length() + 1e-13 * heights.high.abs();
        // A curve with more freedom has more chances of a false peak.
        let clearly = (1.0 + (2.0 * self.model.tuning().gamma.max(1.0).ln()).sqrt()).max(3.0);
        let is_peak = |&index: &usize| {
            let clears = |valley: Estimate| {
                curve[index].mean - valley.mean > clearly * curve[index].sd.hypot(valley.sd) + rounding
            };
            let sides = [left[index], right[curve.len() - 1 - index]];
            clears(if sides[0].mean > sides[1].mean { sides[0] } else { sides[1] })
        };
        let mut brackets: Vec<_> = (1..grid.len() - 1)
            .filter(is_peak)
            .map(|index| Span { low: grid[index - 1], high: grid[index + 1] })
            .collect();
        let middles = |brackets: &[Span]| brackets.iter().map(|bracket| bracket.at(0.5)).collect::<Vec<_>>();
        for _ in 0..36 {
            let x = middles(&brackets);
            for ((bracket, slope), &x) in brackets.iter_mut().zip(self.along(&x, 1)).zip(&x) {
                *(if slope.mean > 0.0 { &mut bracket.low } else { &mut bracket.high }) = x;
            }
        }
        let x = middles(&brackets);
        let [height, slope, curvature] = [0, 1, 2].map(|order| self.along(&x, order));
        let x_sd = |k: usize| {
            if slope[k].sd == 0.0 { 0.0 } else { (slope[k].sd / curvature[k].mean.abs()).min(f64::INFINITY) }
        };
        Ok((0..x.len())
            .map(|k| Peak { x: x[k], x_sd: x_sd(k), mean: height[k].mean, sd: height[k].sd })
            .collect())
    }
}

/// For each point, the lowest of it and the run before it that `is_below` it.
fn valleys(points: impl Iterator<Item = Estimate>, is_below: fn(f64, f64) -> bool) -> Vec<Estimate> {
    // The points that nothing later has topped, each with its own valley.
    let mut standing: Vec<(f64, Estimate)> = Vec::new();
    let valley_of = |point: Estimate| {
        let mut valley = point;
        while let Some((_, lower)) = standing.pop_if(|(height, _)| is_below(*height, point.mean)) {
            valley = if lower.mean < valley.mean { lower } else { valley };
        }
        standing.push((point.mean, valley));
        valley
    };
    points.map(valley_of).collect()
}

//! The curve that never falls and is nearest to another, in the metric of their posterior.

use ndarray::{Array1, Axis, aview1, s};
use ridge_basis_basis::{Basis, Doubled, Span};

use super::coefficients::{Posterior, design};
use super::estimate::Estimate;
use super::reading::{Reading, Shares};
use crate::kernel::least_distance::LeastDistance;

/// Each step must rise by this share of its own standard deviation, which leaves the slope no room to turn
/// negative within it. A step that is mended gets twice as much, so that the search ends.
const MARGIN: f64 = 0.01;
/// A fall of this share of the curve's size is rounding error.
const ROUNDING: f64 = 1e-13;
/// Each round mends the worst step of every fall. A few dozen are usual.
const MOST_ROUNDS: usize = 1000;
/// The most numbers that the active constraints may hold. The time grows with their square.
const MOST_ENTRIES: usize = 1 << 22;

/// A posterior whose mean has been moved until it never falls.
#[derive(Debug, Clone)]
pub struct Rising {
    /// It keeps its covariance.
    pub posterior: Posterior,
    /// The squared length of the move, in standard deviations.
    pub strain: f64,
}

impl Posterior {
    /// The most probable curve of which `sign` times never falls from one point of `grid` to the next.
    /// `None` if the basis has none, or the search for it is too large.
    pub fn rising(&self, basis: &dyn Basis, grid: &[f64], sign: f64) -> Option<Rising> {
        let (points, unit) = (aview1(grid).insert_axis(Axis(1)), self.unit().unwrap_or(1.0));
        let margins = self.margins(basis, grid);
        let rises = |mean: &Array1<f64>| {
            // The constant would only cost digits.
            let curve = self.curve_of(basis, |place| if place > 0 { mean[place] } else { 0.0 }, points);
            let rounding = ROUNDING * curve.iter().fold(0.0, |most, value| value.abs().max(most));
            (curve.windows(2).map(|pair| sign * (pair[1] - pair[0])).collect::<Vec<_>>(), rounding)
        };
        let mut mean = self.mean().to_owned();
        let ((first_rises, rounding), mut search) = (rises(&mean), None::<LeastDistance>);
        for _ in 0..MOST_ROUNDS {
            let falls = worst_falls(&rises(&mean).0, &margins, rounding);
            if falls.is_empty() {
                let Some(search) = search else {
                    return Some(Rising { posterior: self.clone(), strain: 0.0 });
                };
                let moved: Vec<_> = mean.iter().map(|&value| Doubled::from(value)).collect();
                let strain = search.point().dot(&search.point());
                return Some(Rising { posterior: self.clone().with_mean(&moved), strain });
            }
            for step in falls {
                let ends = design(basis, points.slice(s![step..step + 2, ..]));
                let rise = sign * (&ends.row(1) - &ends.row(0));
                let normal = self.whiten(rise.insert_axis(Axis(0))).index_axis_move(Axis(0), 0);
                let length = Estimate::length(&normal);
                let bound = (2.0 * margins[step] - first_rises[step]) / unit / length;
                let search = search.get_or_insert_with(|| LeastDistance::new(normal.len()));
                let is_met = bound.is_finite() && search.require((normal / length).view(), bound);
                (is_met && search.active() * mean.len() <= MOST_ENTRIES).then_some(())?;
            }
            let mut point = search.as_ref()?.point().into_iter().copied();
            mean = self.colour(&mut || point.next().unwrap_or(0.0)) * unit + self.mean();
        }
        None
    }

    /// The least rise over each step of `grid`.
    fn margins(&self, basis: &dyn Basis, grid: &[f64]) -> Vec<f64> {
        let middles: Array1<f64> = grid.windows(2).map(|ends| ends[0].midpoint(ends[1])).collect();
        let (slope, span) = (Reading::Even(Shares::derivative(1)), Span::of(grid.iter().copied()));
        let slopes = self.at(basis, middles.view().insert_axis(Axis(1)), slope, span);
        let margin = |(ends, slope): (&[f64], Estimate)| MARGIN * slope.sd * (ends[1] - ends[0]);
        grid.windows(2).zip(slopes).map(margin).map(|own| if own.is_finite() { own } else { 0.0 }).collect()
    }
}

/// The worst step of each run of steps that rise too little, worst first.
fn worst_falls(rises: &[f64], margins: &[f64], rounding: f64) -> Vec<usize> {
    let shortfall = |step: usize| (margins[step] - rises[step]) / (margins[step] + rounding);
    let worse = |one: &usize, other: &usize| shortfall(*other).total_cmp(&shortfall(*one));
    let short: Vec<_> = (0..rises.len()).filter(|&step| rises[step] < margins[step] - rounding).collect();
    let runs = short.chunk_by(|one, next| one + 1 == *next);
    let mut worst: Vec<_> = runs.filter_map(|run| run.iter().copied().min_by(worse)).collect();
    worst.sort_by(worse);
    worst
}

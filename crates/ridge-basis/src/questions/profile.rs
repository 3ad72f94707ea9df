//! What a search along x looks at: the curve or a derivative, either way up, on a grid that follows it.

use rayon::prelude::*;
use ridge_basis_basis::{Basis, Span};
use ridge_basis_ridge::Estimate;

use super::bridge::{Bridge, bridge_over, tails_at};
use super::curve::{Curve, check_order};
use crate::error::Error;

/// Halvings of a step of the grid, after which a straight line is good to about twelve digits.
const HALVINGS: usize = 16;
/// A difference that stands for a derivative spans this share of a step of the grid.
const DIFFERENCE: f64 = 1.0 / 16.0;
/// With no noise, the ripple of the approximation itself is larger than its band: this share of the range.
const RIPPLE: f64 = 1e-5;
/// The rounding error of a value, over its size.
const ROUNDING: f64 = 1e-13;
/// Points of the grid that are worth a thread's task.
const POINTS_A_TASK: usize = 4096;

/// `sign` times a derivative of a curve, across the data.
#[derive(Debug)]
pub(super) struct Profile<'a, B> {
    pub(super) curve: Curve<'a, B>,
    pub(super) order: usize,
    pub(super) sign: f64,
    pub(super) x: Vec<f64>,
    pub(super) y: Vec<Estimate>,
    /// A difference in `y` that means nothing, however small its band.
    pub(super) ripple: f64,
    /// The bridges that have replaced peaks in `y`, layer by layer.
    pub(super) skimmed: Vec<Vec<Bridge>>,
}

impl<'a, B: Basis> Profile<'a, B> {
    /// `job` names the search in an error.
    pub(super) fn new(
        curve: Curve<'a, B>,
        order: usize,
        sign: f64,
        job: &'static str,
    ) -> Result<Self, Error> {
        check_order(order)?;
        let x = curve.model.fine_grid(curve.model.one_column(job)?);
        let blank = Self { curve, order, sign, x, y: Vec::new(), ripple: 0.0, skimmed: Vec::new() };
        let y = blank.at(&blank.x);
        let heights = Span::of(y.iter().map(|point| point.mean));
        let ripple = RIPPLE * heights.length() + ROUNDING * heights.high.abs();
        Ok(Self { y, ripple, ..blank })
    }

    /// What it is, in a sentence.
    pub(super) fn subject(&self) -> &'static str {
        ["the curve", "the first derivative", "the second derivative"][self.order]
    }

    /// Its values, whatever has been skimmed off.
    pub(super) fn at(&self, x: &[f64]) -> Vec<Estimate> {
        self.derivative(x, self.order)
    }

    fn derivative(&self, x: &[f64], order: usize) -> Vec<Estimate> {
        let signed = |at: Estimate| Estimate { mean: self.sign * at.mean, ..at };
        self.curve.along(x, order).into_iter().map(signed).collect()
    }

    /// Puts bridges in place of the peaks over them, and takes away their tails.
    pub(super) fn skim(&mut self, bridges: Vec<Bridge>) {
        let points = self.y.par_iter_mut().zip(&self.x).with_min_len(POINTS_A_TASK);
        points.for_each(|(y, &x)| y.mean = skimmed(&bridges, x, y.mean));
        self.skimmed.push(bridges);
    }

    /// The last bridge that was put in at `x`.
    pub(super) fn skimmed_at(&self, x: f64) -> Option<&Bridge> {
        self.skimmed.iter().rev().find_map(|layer| bridge_over(layer, x))
    }

    /// The values of what is left after skimming.
    pub(super) fn left_at(&self, x: &[f64]) -> Vec<f64> {
        self.at(x).into_iter().zip(x).map(|(whole, &x)| self.left_of(x, whole.mean)).collect()
    }

    /// The same at one `x`, where the value was `whole`.
    pub(super) fn left_of(&self, x: f64, whole: f64) -> f64 {
        self.skimmed.iter().fold(whole, |value, layer| skimmed(layer, x, value))
    }

    /// A weighted sum of those, given as `(x, weight)`.
    pub(super) fn sum(&self, terms: impl IntoIterator<Item = (f64, f64)>) -> Estimate {
        let (mut terms, mut tails) = (Vec::from_iter(terms), 0.0);
        for layer in self.skimmed.iter().rev() {
            for (x, weight) in std::mem::take(&mut terms) {
                tails += weight * tails_at(layer, x);
                match bridge_over(layer, x) {
                    Some(bridge) => {
                        tails += weight * bridge.share.mean * bridge.lift(x);
                        terms.extend(bridge.terms(x, weight));
                    }
                    None => terms.push((x, weight)),
                }
            }
        }
        let sum = self.curve.sum(self.order, terms);
        Estimate { mean: self.sign * sum.mean - tails, ..sum }
    }

    pub(super) fn slopes(&self, x: &[f64]) -> Vec<Estimate> {
        if self.order < 2 {
            return self.derivative(x, self.order + 1);
        }
        let difference = |&x: &f64| {
            let around = self.around(x);
            self.sum([(around.low, -around.length().recip()), (around.high, around.length().recip())])
        };
        x.iter().map(difference).collect()
    }

    /// The turning points beside some points of the grid, which are maxima of `sign` times it. Their
    /// standard deviation is the slope's over the curvature.
    pub(super) fn turns(&self, indices: &[usize], sign: f64) -> Vec<Estimate> {
        let slopes = |x: &[f64]| self.slopes(x).iter().map(|slope| sign * slope.mean).collect::<Vec<_>>();
        let x = zeros(indices.iter().map(|&index| [self.x[index - 1], self.x[index + 1]]).collect(), slopes);
        let (below, above): (Vec<_>, Vec<_>) =
            x.iter().map(|&x| self.around(x)).map(|span| (span.low, span.high)).unzip();
        let (here, before, after) = (self.slopes(&x), slopes(&below), slopes(&above));
        let turn = |k: usize| {
            let sd = here[k].sd / (after[k] - before[k]).abs() * (above[k] - below[k]);
            Estimate { mean: x[k], sd: if here[k].sd == 0.0 { 0.0 } else { sd.min(f64::INFINITY) } }
        };
        (0..x.len()).map(turn).collect()
    }

    /// The point of the grid that is nearest to `x`.
    pub(super) fn index_near(&self, x: f64) -> usize {
        let next = self.next_index(x);
        next - usize::from(x - self.x[next - 1] < self.x[next] - x)
    }

    /// The upper end of the step of the grid that holds `x`, or is nearest to it.
    fn next_index(&self, x: f64) -> usize {
        self.x.partition_point(|&own| own < x).clamp(1, self.x.len() - 1)
    }

    fn around(&self, x: f64) -> Span {
        let next = self.next_index(x);
        Span::around(x, DIFFERENCE * (self.x[next] - self.x[next - 1]) / 2.0)
    }
}

/// What a layer of bridges leaves of a `value` at `x`.
fn skimmed(layer: &[Bridge], x: f64, value: f64) -> f64 {
    bridge_over(layer, x).map_or(value, |bridge| bridge.level(x)) - tails_at(layer, x)
}

/// A zero of a function in each bracket, at whose first end it is positive and at whose second it is not.
/// `values` takes a point for each bracket.
pub(super) fn zeros(mut brackets: Vec<[f64; 2]>, values: impl Fn(&[f64]) -> Vec<f64>) -> Vec<f64> {
    if brackets.is_empty() {
        return Vec::new();
    }
    for _ in 0..HALVINGS {
        let middles: Vec<_> = brackets.iter().map(|&[from, to]| from.midpoint(to)).collect();
        for ((bracket, value), &middle) in brackets.iter_mut().zip(values(&middles)).zip(&middles) {
            bracket[usize::from(value <= 0.0)] = middle;
        }
    }
    let [first, second] =
        [0, 1].map(|end| values(&brackets.iter().map(|ends| ends[end]).collect::<Vec<_>>()));
    let interpolate = |(k, &[from, to]): (usize, &[f64; 2])| {
        let share = first[k] / (first[k] - second[k]);
        from + (to - from) * if share.is_nan() { 0.5 } else { share.clamp(0.0, 1.0) }
    };
    brackets.iter().enumerate().map(interpolate).collect()
}

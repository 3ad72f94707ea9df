//! The normal equations of a [`Design`] under a free bias, with a prior variance for each term.
//!
//! A search over tens of variances solves them hundreds of times. Whitened terms under a proper prior are
//! well enough conditioned for Cholesky's method, at a quarter of the work of the triangle in [`Dense`](crate::Dense).

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView1, Axis, Zip, s};

use super::Balance;
use super::design::Design;
use super::whitened::ranges;
use crate::error::Error;
use crate::kernel::backend;
use crate::kernel::matrix::{by_rows, combine_rows, ln_det, row_squares};
use crate::kernel::scaling::Frame;
use crate::posterior::centred::Centred;
use crate::posterior::coefficients::{Posterior, Storage};
use crate::posterior::spread::Spread;

/// The error that the sums may have, over the total weight, as every term is of a size near 1. Added to the
/// diagonal, it keeps them positive definite.
const ROUNDING: f64 = 1e-11;

/// The sums over the rows that a solution needs.
#[derive(Debug, Clone)]
pub struct Normal {
    /// The weight of each row in the sums.
    weights: Vec<f64>,
    total_weight: f64,
    ranges: Vec<Range<usize>>,
    /// The upper triangle of `ΦᵀWΦ`, about zero.
    gram: Array2<f64>,
    /// The weighted means of the functions and of the target.
    centre: Array1<f64>,
    level: f64,
    /// `ΦᵀWt` and `tᵀWt`, about those.
    moment: Array1<f64>,
    square: f64,
}

/// The solution of [`Normal`] equations at some prior variances.
#[derive(Debug, Clone)]
pub struct Solved {
    /// That of each term's weights, and then that of the residuals, but for the count of the rows: add
    /// it to their freedom. All are as if the noise had a variance of 1.
    pub balances: Vec<Balance>,
    /// `ln det A − Σ ln α`, with the free bias.
    pub ln_det: f64,
    /// The prior standard deviation of each weight, over that of the noise.
    gains: Array1<f64>,
    /// The weights, and an upper triangular root of their covariance, over those gains.
    weights: Array1<f64>,
    root: Array2<f64>,
}

impl Normal {
    /// Reads the rows, of which some have a positive weight.
    pub fn new(design: &Design, targets: &[f64], weights: Vec<f64>) -> Self {
        Self::of_gram(design, design.gram(&weights), targets, weights)
    }

    /// The same for other targets and weights. The costly sums are corrected where weights have changed,
    /// if that is in few rows.
    #[must_use]
    pub fn revised(self, design: &Design, targets: &[f64], weights: Vec<f64>) -> Self {
        let changes: Vec<_> = weights.iter().zip(&self.weights).map(|(new, old)| new - old).collect();
        let gram = match changes.iter().filter(|&&change| change != 0.0).count() {
            0 => self.gram,
            changed if 4 * changed < changes.len() => self.gram + design.gram(&changes),
            _ => design.gram(&weights),
        };
        Self::of_gram(design, gram, targets, weights)
    }

    fn of_gram(design: &Design, gram: Array2<f64>, targets: &[f64], weights: Vec<f64>) -> Self {
        let total_weight: f64 = weights.iter().sum();
        let level = targets.iter().zip(&weights).map(|(t, weight)| t * weight).sum::<f64>() / total_weight;
        let weighted: Vec<_> = targets.iter().zip(&weights).map(|(t, weight)| (t - level) * weight).collect();
        let square = targets.iter().zip(&weighted).map(|(t, weighted)| (t - level) * weighted).sum();
        let [sums, moment] = design.sums([&weights, &weighted]);
        let (ranges, centre) = (design.ranges(), sums / total_weight);
        Self { weights, total_weight, ranges, gram, centre, level, moment, square }
    }

    /// The equations of some of the terms alone, whose indices ascend.
    #[must_use]
    pub fn of_terms(&self, terms: &[usize]) -> Self {
        let functions: Vec<_> = terms.iter().flat_map(|&term| self.ranges[term].clone()).collect();
        let entry = |(i, j): (usize, usize)| self.gram[[functions[i], functions[j]]];
        Self {
            weights: self.weights.clone(),
            ranges: ranges(terms.iter().map(|&term| self.ranges[term].len())),
            gram: Array2::from_shape_fn((functions.len(), functions.len()), entry),
            centre: self.centre.select(Axis(0), &functions),
            moment: self.moment.select(Axis(0), &functions),
            ..*self
        }
    }

    /// The posterior (PRML 3.53, 3.54), given each term's prior variance over that of the noise.
    ///
    /// # Errors
    /// The sums are not finite.
    pub fn solve(&self, ratios: &[f64]) -> Result<Solved, Error> {
        let gain_of = |(range, ratio): (&Range<usize>, &f64)| std::iter::repeat_n(ratio.sqrt(), range.len());
        let gains: Array1<_> = self.ranges.iter().zip(ratios).flat_map(gain_of).collect();
        let mut precision = Array2::zeros(self.gram.dim());
        for (i, mut row) in precision.rows_mut().into_iter().enumerate() {
            let (own_gain, own_sum, right) = (gains[i], self.total_weight * self.centre[i], s![i..]);
            Zip::from(row.slice_mut(right))
                .and(self.gram.row(i).slice(right))
                .and(self.centre.slice(right))
                .and(gains.slice(right))
                .for_each(|out, entry, mean, gain| *out = (entry - own_sum * mean) * own_gain * gain);
            row[i] += 1.0 + ROUNDING * self.total_weight * own_gain * own_gain;
        }
        let factor = backend::cholesky(precision.view()).ok_or(Error::NoConvergence)?;
        let root = backend::invert_upper(factor.view());
        let explained = combine_rows(root.view(), (&self.moment * &gains).view());
        let (weights, variances) = (root.dot(&explained), row_squares(root.view()));

        let of_term = |range: &Range<usize>| Balance {
            freedom: variances
                .slice(s![range.clone()])
                .fold(0.0, |sum, variance| sum + (1.0 - variance).max(0.0)),
            energy: weights.slice(s![range.clone()]).pow2().sum(),
        };
        let mut balances: Vec<_> = self.ranges.iter().map(of_term).collect();
        let gamma = 1.0 + balances.iter().map(|own| own.freedom).sum::<f64>();
        let rss = self.square - explained.dot(&explained) - weights.dot(&weights);
        balances.push(Balance { freedom: -gamma, energy: rss.max(f64::EPSILON * self.square) });
        let ln_det = 2.0 * ln_det(&factor) + self.total_weight.ln();
        Ok(Solved { balances, ln_det, gains, weights, root })
    }

    /// The curve at each row.
    pub fn curve(&self, design: &Design, solved: &Solved) -> Vec<f64> {
        let weights = &solved.weights * &solved.gains;
        design.curve(self.level - self.centre.dot(&weights), weights.view())
    }

    /// The leverage that a row of weight 1 has at each row.
    pub fn leverages(&self, design: &Design, solved: &Solved) -> Vec<f64> {
        let squares = design.squares(self.centre.view(), solved.whitened_root().view());
        squares.into_iter().map(|square| square + self.total_weight.recip()).collect()
    }

    /// The posterior of the terms' own functions, for targets that were in `frame` and had this noise there.
    ///
    /// # Errors
    /// A coefficient is too large for a double.
    pub fn posterior(
        &self,
        design: &Design,
        solved: &Solved,
        noise_sd: f64,
        frame: Frame,
    ) -> Result<Posterior, Error> {
        let whitened = &solved.weights * &solved.gains;
        let weights = design.colour(whitened.view().insert_axis(Axis(1))).remove_axis(Axis(1)) * frame.unit;
        let centre = design.plain_sums(self.centre.view());
        let level = frame.level + self.level * frame.unit;
        let with_bias =
            |bias: f64, rest: ArrayView1<f64>| Array1::from_iter([bias].iter().chain(rest).copied());
        let centred = Centred {
            centre: with_bias(1.0, centre.view()).into(),
            level: Some(level),
            bias_sd: noise_sd / self.total_weight.sqrt(),
            places: (1..=weights.len()).collect(),
            gains: Array1::ones(weights.len()).into(),
            spread: Spread::Dense { root: by_rows(design.colour(solved.whitened_root().view()) * noise_sd) },
        };
        let mean = with_bias(level - centre.dot(&weights), weights.view());
        Posterior::new(mean, Some(frame.unit), Storage::Centred(Box::new(centred)))
    }
}

impl Solved {
    fn whitened_root(&self) -> Array2<f64> {
        &self.root * &self.gains.view().insert_axis(Axis(1))
    }

    /// What some functions add to the log evidence under noise of this variance: the log of their prior
    /// density at zero, over their posterior density there (Savage and Dickey).
    pub fn gain_of(&self, functions: Range<usize>, noise_variance: f64) -> f64 {
        let rows = self.root.slice(s![functions.clone(), functions.start..]);
        let Some(factor) = backend::cholesky(backend::multiply(rows, rows.t()).view()) else {
            return f64::INFINITY;
        };
        let weights = self.weights.slice(s![functions]);
        let distance = combine_rows(backend::invert_upper(factor.view()).view(), weights);
        distance.dot(&distance) / noise_variance / 2.0 + ln_det(&factor)
    }
}

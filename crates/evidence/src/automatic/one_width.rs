//! Gaussians of one width and one precision, over a grid of both.
//!
//! Overlapping this much, they are a Gaussian process with a squared-exponential kernel. Every width
//! down to the spacing of the data is tried, since a short cycle can hide behind widths that gain nothing.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use ridge_basis_basis::{Basis, Multiscale};
use ridge_basis_ridge::Chain;

use super::problem::{Candidate, Problem};
use super::rung::Rung;
use crate::Error;

/// Widths are `WIDEST · 2^(−k / PER_OCTAVE)` times the range.
const WIDEST: f64 = 4.0;
const PER_OCTAVE: i32 = 4;
/// The width in spacings. Very smooth data want Gaussians much wider than their spacing.
const OVERLAP: f64 = 2.0;
/// The prior probability of a ratio of signal to noise above r falls as `r^−TAIL`.
const TAIL: f64 = 0.3;
/// The step in the logarithm of the ratio of signal to noise, as standard deviations.
const RATIO_STEP: f64 = 0.5;
/// Its bounds, in steps: from 1/50 to 10¹⁰.
const RATIOS: std::ops::RangeInclusive<i32> = -8..=46;
/// Models this far below the best in log weight have no share worth keeping.
const NEGLIGIBLE: f64 = 4.0;

/// One width, and the `(log weight, noise variance)` of the ratios tried so far.
struct Column<'a> {
    rung: Rung,
    basis: Arc<Multiscale>,
    chain: Chain<'a>,
    tried: BTreeMap<i32, (f64, f64)>,
}

/// The models that matter, most probable first, given √β for each patch up to a common factor.
pub(super) fn scan(
    problem: &Problem,
    weights: &[f64],
    near: Option<&Candidate>,
) -> Result<Vec<Candidate>, Error> {
    let (length, patches) = (problem.span.length(), problem.patches);
    let longest_patch = patches.list().iter().map(|patch| patch.span.length()).fold(0.0, f64::max);
    let narrowest = problem.spacing.max(longest_patch / 2.0);
    let index_of = |width: f64| f64::from(PER_OCTAVE) * (WIDEST * length / width).log2();
    let last = (index_of(narrowest) + 1e-3) as i32;
    let explore = |(index, start): (i32, i32)| -> Result<_, Error> {
        let width = WIDEST * length * (-f64::from(index) / f64::from(PER_OCTAVE)).exp2();
        let mut column = Column::new(problem, Rung::new(problem.span, width, OVERLAP))?;
        column.climb(problem, weights, start);
        Ok((index, column))
    };

    // First an octave apart. Each width starts from the ratio that suited its neighbour.
    let mut columns = BTreeMap::new();
    let range = near.map_or(0..=last, |near| {
        let index = index_of(near.basis.bumps()[0].width).round() as i32;
        (index - 2 * PER_OCTAVE).max(0)..=(index + PER_OCTAVE).min(last)
    });
    let mut start = 2;
    for index in range.rev().step_by(PER_OCTAVE as usize) {
        let (_, column) = explore((index, start))?;
        start = column.best().0.max(0);
        columns.insert(index, column);
    }
    let top = |columns: &BTreeMap<i32, Column>| {
        columns.values().map(|column| column.best().1).fold(f64::NEG_INFINITY, f64::max)
    };
    // Then between, around those that matter; more finely only if few of them do.
    let mut spacing = PER_OCTAVE;
    while spacing > 1 {
        let floor = top(&columns) - NEGLIGIBLE;
        let good: Vec<_> = columns.iter().filter(|(_, column)| column.best().1 > floor).collect();
        if spacing < PER_OCTAVE && good.len() > 2 {
            break;
        }
        spacing /= 2;
        let around = good.iter().flat_map(|&(index, column)| {
            [index - spacing, index + spacing].map(|index| (index, column.best().0))
        });
        let wanted: BTreeMap<_, _> =
            around.filter(|(index, _)| (0..=last).contains(index) && !columns.contains_key(index)).collect();
        columns.extend(wanted.into_par_iter().map(explore).collect::<Result<Vec<_>, _>>()?);
    }

    let floor = top(&columns) - NEGLIGIBLE;
    let mut good: Vec<_> = columns.into_values().filter(|column| column.best().1 > floor - 2.0).collect();
    good.par_iter_mut().for_each(|column| column.fill(problem, weights, floor));
    // Each stands for its cell of the grid, under a prior that is even in the logarithm of the width.
    let cell = (f64::from(spacing) / f64::from(last + 1) * RATIO_STEP).ln();
    let mut candidates: Vec<_> = good.iter().flat_map(|column| column.candidates(floor, cell)).collect();
    candidates.sort_by(|a, b| b.log_weight.total_cmp(&a.log_weight));
    if candidates.is_empty() { Err(ridge_basis_ridge::Error::Overflow.into()) } else { Ok(candidates) }
}

impl<'a> Column<'a> {
    fn new(problem: &Problem<'a>, rung: Rung) -> Result<Self, Error> {
        let basis = Arc::new(Multiscale::new(rung.bumps(problem.patches.nodes()))?);
        Ok(Self { rung, chain: Chain::new(problem.patches, &*basis), basis, tried: BTreeMap::new() })
    }

    fn root_alpha(&self, ratio: i32) -> Vec<f64> {
        vec![self.rung.gain().sqrt() * (-f64::from(ratio) * RATIO_STEP).exp(); self.basis.count()]
    }

    fn log_weight(&mut self, problem: &Problem, weights: &[f64], ratio: i32) -> f64 {
        if !RATIOS.contains(&ratio) {
            return f64::NEG_INFINITY;
        }
        if !self.tried.contains_key(&ratio) {
            let factored = self.chain.factor(&self.root_alpha(ratio), weights);
            // The prior on the log ratio falls quickly below 1, and slowly above.
            let log_ratio = f64::from(ratio) * RATIO_STEP;
            let log_prior = TAIL.ln() + log_ratio - (1.0 + TAIL) * log_ratio.exp().ln_1p();
            let log_weight = problem.log_evidence(&factored, weights) + log_prior;
            self.tried.insert(ratio, (log_weight, problem.noise_variance(factored.misfit)));
        }
        self.tried[&ratio].0
    }

    /// The best ratio so far, and its log weight.
    fn best(&self) -> (i32, f64) {
        let all = self.tried.iter().map(|(&ratio, &(log_weight, _))| (ratio, log_weight));
        all.max_by(|a, b| a.1.total_cmp(&b.1)).expect("a column is climbed when it is made")
    }

    /// Goes uphill from `ratio` in strides that double while they gain, to within two steps of the top.
    fn climb(&mut self, problem: &Problem, weights: &[f64], mut ratio: i32) {
        let mut stride: i32 = 2;
        loop {
            let here = self.log_weight(problem, weights, ratio);
            match [stride, -stride]
                .into_iter()
                .find(|step| self.log_weight(problem, weights, ratio + step) > here)
            {
                Some(step) => {
                    (ratio, stride) =
                        (ratio + step, if step.abs() < 8 && self.tried.len() > 3 { 2 * step } else { step })
                }
                None if stride.abs() > 2 => stride /= 2,
                None => return,
            }
        }
    }

    /// Tries every ratio whose log weight is above `floor`.
    fn fill(&mut self, problem: &Problem, weights: &[f64], floor: f64) {
        let best = self.best().0;
        for step in [-1, 1] {
            let mut ratio = best + step;
            while self.log_weight(problem, weights, ratio) > floor {
                ratio += step;
            }
        }
    }

    fn candidates(&self, floor: f64, cell: f64) -> impl Iterator<Item = Candidate> {
        self.tried.iter().filter(move |(_, tried)| tried.0 >= floor).map(
            move |(&ratio, &(log_weight, noise_variance))| Candidate {
                basis: Arc::clone(&self.basis),
                root_alpha: self.root_alpha(ratio),
                noise_variance,
                log_weight: log_weight + cell,
                cost: 0.0,
                widening: 1.0,
            },
        )
    }
}

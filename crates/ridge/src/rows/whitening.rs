//! The same rows under several correlations at once. One filter mostly waits on its own last step, so side by side
//! they cost no more.

use std::ops::Range;

use fearless_simd::dispatch;
use ridge_basis_basis::simd::{decays, level};

use super::correlation::{Correlation, Gain};
use crate::kernel::block::LANES;
use crate::kernel::parallel;

/// So many scales are multiplied before their logarithm is taken.
const RUN: usize = 32;
/// The rows that are worth a thread's task.
const TASK: usize = 8192;

/// What whitening by each correlation has made of two columns.
#[derive(Debug, Clone, Copy, Default)]
pub struct Whitening {
    /// The sum of the logarithms of the filter's scales.
    pub ln_scales: [f64; LANES],
    /// Each column's sum of squares.
    pub squares: [[f64; LANES]; 2],
}

impl Whitening {
    /// Of some runs of `[x, a, b]`, each in order of x and independent of the others.
    pub fn of(correlations: [Correlation; LANES], runs: &[Vec<[f64; 3]>]) -> Self {
        let of_runs = |some: Range<usize>| {
            let mut sums = Self::default();
            runs[some].iter().for_each(|rows| dispatch!(level(), _simd => sums.filter(correlations, rows)));
            sums
        };
        let merge = |mut sums: Self, more: Self| {
            let all = sums.ln_scales.iter_mut().chain(sums.squares.as_flattened_mut());
            all.zip(more.ln_scales.iter().chain(more.squares.as_flattened()))
                .for_each(|(sum, more)| *sum += more);
            sums
        };
        let longest = runs.iter().map(Vec::len).fold(1, usize::max);
        parallel::reduce(0..runs.len(), TASK / longest, &of_runs, &merge)
    }

    #[inline(always)]
    fn filter(&mut self, correlations: [Correlation; LANES], rows: &[[f64; 3]]) {
        let (rates, shares) = (correlations.map(|own| own.length.recip()), correlations.map(|own| own.share));
        let (mut last, mut variances, mut states) = (f64::NEG_INFINITY, shares, [[0.0; LANES]; 2]);
        let (mut steps, mut squares) = ([[0.0; LANES]; RUN], self.squares);
        for run in rows.chunks(RUN) {
            for (out, &[x, ..]) in steps.iter_mut().zip(run) {
                let step = x - std::mem::replace(&mut last, x);
                (0..LANES).for_each(|k| out[k] = step * rates[k]);
            }
            decays(steps.as_flattened_mut());
            let mut scales = [1.0; LANES];
            for (decays, &[_, a, b]) in steps.iter().zip(run) {
                for k in 0..LANES {
                    let gain = Gain::next(shares[k], decays[k], &mut variances[k]);
                    scales[k] *= gain.scale;
                    squares[0][k] += gain.whiten(a, &mut states[0][k]).powi(2);
                    squares[1][k] += gain.whiten(b, &mut states[1][k]).powi(2);
                }
            }
            self.ln_scales.iter_mut().zip(scales).for_each(|(sum, scale)| *sum += scale.ln());
        }
        self.squares = squares;
    }
}

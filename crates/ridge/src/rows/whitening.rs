//! The same rows under several correlations at once. One filter mostly waits on its own last step, so side by side
//! they cost no more.

use fearless_simd::dispatch;
use ridge_basis_basis::simd::{decays, level};

use super::correlation::{Correlation, Gain};
use crate::kernel::block::LANES;

/// So many scales are multiplied before their logarithm is taken.
const RUN: usize = 32;

/// What whitening by each correlation has made of two columns so far.
#[derive(Debug, Clone, Copy, Default)]
pub struct Whitening {
    /// The sum of the logarithms of the filter's scales.
    pub ln_scales: [f64; LANES],
    /// Each column's sum of squares.
    pub squares: [[f64; LANES]; 2],
}

impl Whitening {
    /// Adds some rows of `[x, a, b]` in order of x, which are independent of any before them.
    pub fn add(&mut self, correlations: [Correlation; LANES], rows: &[[f64; 3]]) {
        dispatch!(level(), _simd => self.filter(correlations, rows));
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

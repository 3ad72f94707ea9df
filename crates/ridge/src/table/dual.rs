//! The problem in the rows (PRML 6.4.2), for a few hundred of them: `t ~ N(0, C)`, where C is the covariance
//! of some terms, of Gaussians in several columns, and of the noise.
//!
//! It needs no centres, and gives the slope of the evidence by each width (PRML 6.70).

use std::ops::Range;

use fearless_simd::dispatch;
use ndarray::{Array1, Array2, ArrayView2, Zip, aview1, s};
use ridge_basis_basis::simd::{decays, level};
use ridge_basis_basis::{Radial, Ruler};

use super::Balance;
use super::whitened::{Whitened, ranges, side_by_side};
use crate::kernel::backend;
use crate::kernel::matrix::{combine_rows, ln_det};

/// The prior variance of the constant: as good as flat, for targets near 1.
const CONSTANT: f64 = 10.0;
/// The share of its diagonal that is added to C, which keeps it positive definite with no noise.
const JITTER: f64 = 1e-11;

/// Some rows, with the terms at them.
#[derive(Debug, Clone)]
pub struct Dual {
    x: Array2<f64>,
    targets: Array1<f64>,
    /// Each row's variance, over that of the noise.
    variances: Array1<f64>,
    functions: Array2<f64>,
    ranges: Vec<Range<usize>>,
}

/// The evidence of a [`Dual`], and its slopes.
#[derive(Debug, Clone)]
pub struct Slopes {
    /// `ln p(t)` (PRML 6.69), but for a constant.
    pub ln_evidence: f64,
    /// That of each term, of the three scales of the Gaussians, and of the noise.
    pub balances: Vec<Balance>,
    /// The slope by the logarithm of each width.
    pub by_width: Vec<f64>,
}

impl Dual {
    /// Every weight is positive.
    pub fn new(x: Array2<f64>, targets: Array1<f64>, weights: Array1<f64>, terms: &[Whitened]) -> Self {
        let functions = side_by_side(terms, x.view());
        Self {
            x,
            targets,
            variances: weights.recip(),
            functions,
            ranges: ranges(terms.iter().map(Whitened::count)),
        }
    }

    /// `variances` are in the order of [`Slopes::balances`]. `None` if C is not positive definite.
    pub fn slopes(&self, variances: &[f64], rulers: &[Ruler]) -> Option<Slopes> {
        let (of_terms, &[wide, third, ninth, noise]) = variances.split_last_chunk()?;
        let (count, heights) = (self.targets.len(), [wide, third, ninth]);
        let places: Vec<_> = rulers.iter().map(|ruler| ruler.places(self.x.view())).collect();
        let mut functions = self.functions.clone();
        for (range, variance) in self.ranges.iter().zip(of_terms) {
            functions.slice_mut(s![.., range.clone()]).mapv_inplace(|value| value * variance.sqrt());
        }

        let (mut covariance, mut widest) = (Array2::zeros((count, count)), Array2::zeros((count, count)));
        for i in 0..count {
            let widest = right_of(&mut widest, i);
            dispatch!(level(), _simd => add_squares(rulers, &places, i, widest));
            decays(widest);
            dispatch!(level(), _simd => blend(heights, widest, right_of(&mut covariance, i)));
        }
        backend::add_gram(&mut covariance, functions.t(), 0..functions.ncols());
        Zip::from(covariance.diag_mut())
            .and(&self.variances)
            .for_each(|entry, own| *entry += JITTER * *entry + noise * own);
        let factor = backend::cholesky(covariance.view())?;
        let root = backend::invert_upper(factor.view());
        let whitened = combine_rows(root.view(), self.targets.view());
        let ln_evidence = -whitened.dot(&whitened) / 2.0 - ln_det(&factor);

        let (pull, mut precision) = (root.dot(&whitened), covariance);
        precision.fill(0.0);
        backend::add_gram(&mut precision, root.t(), 0..count);
        let (reached, pulled) = (backend::multiply(root.t(), functions.view()), functions.t().dot(&pull));
        let of_term = |range: &Range<usize>| Balance {
            freedom: reached.slice(s![.., range.clone()]).fold(0.0, |sum, entry| sum + entry * entry),
            energy: pulled.slice(s![range.clone()]).pow2().sum(),
        };
        let mut balances: Vec<_> = self.ranges.iter().map(of_term).collect();
        let pairs = Pairs { rulers, places: &places, heights, widest: widest.view(), pull: pull.as_slice()? };
        let (of_scales, by_width) = pairs.sum(precision.view());
        balances.extend(of_scales);
        balances.push(Balance {
            freedom: noise * precision.diag().dot(&self.variances),
            energy: noise * pull.pow2().dot(&self.variances),
        });
        ln_evidence.is_finite().then_some(Slopes { ln_evidence, balances, by_width })
    }
}

/// The Gaussians between every two rows, and `C⁻¹t`.
struct Pairs<'a> {
    rulers: &'a [Ruler],
    places: &'a [Vec<f64>],
    heights: [f64; 3],
    widest: ArrayView2<'a, f64>,
    pull: &'a [f64],
}

impl Pairs<'_> {
    /// The balance of each scale and the slope by each width, given the upper triangle of `C⁻¹`.
    fn sum(&self, precision: ArrayView2<f64>) -> ([Balance; 3], Vec<f64>) {
        let count = self.pull.len();
        let diagonal = Balance { freedom: precision.diag().sum(), energy: aview1(self.pull).pow2().sum() };
        let (mut balances, mut by_width) = ([diagonal; 3], vec![0.0; self.rulers.len()]);
        let mut buffers = [(); 5].map(|()| vec![0.0; count]);
        for i in 0..count {
            let (widest, precision) = (self.widest.slice(s![i, i + 1..]), precision.slice(s![i, i + 1..]));
            let [wide, third, ninth, slopes, squares] = buffers.each_mut().map(|own| &mut own[i + 1..]);
            let (pull, own_pull) = (&self.pull[i + 1..], self.pull[i]);
            let (widest, inverse) =
                (widest.to_slice().expect("by rows"), precision.to_slice().expect("by rows"));
            let [a, b, c] = self.heights;
            dispatch!(level(), _simd => for j in 0..pull.len() {
                [wide[j], third[j], ninth[j]] = Radial::scales(widest[j]);
                slopes[j] = (own_pull * pull[j] - inverse[j]) * (a * wide[j] + 9.0 * b * third[j] + 81.0 * c * ninth[j]);
            });
            for (balance, scale) in balances.iter_mut().zip([wide, third, ninth]) {
                balance.freedom += 2.0 * aview1(scale).dot(&precision);
                balance.energy += 2.0 * own_pull * aview1(scale).dot(&aview1(pull));
            }
            for ((ruler, places), sum) in self.rulers.iter().zip(self.places).zip(&mut by_width) {
                let others = squares.iter_mut().zip(&places[i + 1..]);
                dispatch!(level(), _simd => others.for_each(|(out, &place)| *out = ruler.square(place, places[i])));
                *sum += 2.0 * aview1(squares).dot(&aview1(slopes));
            }
        }
        let scaled = |scale: usize| Balance {
            freedom: balances[scale].freedom * self.heights[scale],
            energy: balances[scale].energy * self.heights[scale],
        };
        (std::array::from_fn(scaled), by_width)
    }
}

/// A row of a square matrix from its diagonal on.
fn right_of(matrix: &mut Array2<f64>, row: usize) -> &mut [f64] {
    matrix.slice_mut(s![row, row..]).into_slice().expect("stored by rows")
}

#[inline(always)]
fn add_squares(rulers: &[Ruler], places: &[Vec<f64>], row: usize, sums: &mut [f64]) {
    for (ruler, places) in rulers.iter().zip(places) {
        let own = places[row];
        sums.iter_mut().zip(&places[row..]).for_each(|(sum, &place)| *sum += ruler.square(place, own));
    }
}

#[inline(always)]
fn blend(heights: [f64; 3], widest: &[f64], out: &mut [f64]) {
    for (out, &widest) in out.iter_mut().zip(widest) {
        let [wide, third, ninth] = Radial::scales(widest);
        *out = CONSTANT + heights[0] * wide + heights[1] * third + heights[2] * ninth;
    }
}

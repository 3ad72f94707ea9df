use ndarray::{Array1, Array2, Axis, s};

use crate::axes::Axes;
use crate::backend::{self, Svd};
use crate::plain::TRUSTED_CONDITION;
use crate::spread::Spread;
use crate::{Error, Solution, Solver, System, Terms, jacobi, parallel};

/// One decomposition of a [`System`], after which every penalty costs O(M).
#[derive(Debug, Clone)]
pub struct Spectrum {
    /// The singular values `sᵢ` that stand above rounding error, largest first.
    pub(crate) values: Array1<f64>,
    /// The target's projection `zᵢ` on each.
    pub(crate) projections: Array1<f64>,
    /// The sum of squares that no weights can fit, `r₀`.
    leftover: f64,
    /// The right singular vectors.
    pub(crate) axes: Axes,
}

impl Spectrum {
    /// Decomposes the system. With more columns than rows, nothing M×M is formed.
    ///
    /// # Errors
    /// The decomposition does not converge.
    pub fn new(system: &System) -> Result<Self, Error> {
        if let Some(spectrum) = Self::through_gram(system) {
            return Ok(spectrum);
        }
        let Svd { u, values, v } = decompose(system)?;
        // A direction is resolved if it exceeds the rounding error of the columns that make it up.
        let growth = 1.0 + (system.rows() as f64).sqrt() / 1024.0;
        let floor = |axis: usize| {
            let errors = v
                .column(axis)
                .into_iter()
                .zip(&system.rounding)
                .map(|(share, error)| (share * error).powi(2));
            growth * errors.sum::<f64>().sqrt()
        };
        let clear = growth * system.rounding.fold(0.0, |most, &error| error.max(most));
        let least =
            if is_graded(system) { 1e-70 } else { 4.0 * f64::EPSILON * values.first().unwrap_or(&0.0) };
        let is_resolved =
            |&axis: &usize| values[axis] > least && (values[axis] > clear || values[axis] > floor(axis));
        let resolved: Vec<_> = (0..values.len()).filter(is_resolved).collect();
        let all = u.t().dot(&system.z);
        let unreached = (0..values.len()).filter(|axis| resolved.binary_search(axis).is_err());
        Ok(Self {
            leftover: system
                .beyond_rounding(system.leftover + unreached.map(|axis| all[axis].powi(2)).sum::<f64>()),
            projections: all.select(Axis(0), &resolved),
            axes: Axes::new(v.t().select(Axis(0), &resolved)),
            values: values.select(Axis(0), &resolved),
        })
    }

    /// The same from the eigenvectors of `AAᵀ`, several times faster, if the conditioning allows it.
    /// A few weak directions, such as the one that a free bias nearly repeats, get an SVD of their own.
    fn through_gram(system: &System) -> Option<Self> {
        let (a, (rows, columns)) = (system.a.view(), system.a.dim());
        let allows = |squares: &[f64]| {
            let largest = squares.iter().copied().fold(0.0, f64::max);
            let weak = squares.iter().filter(|&square| square * TRUSTED_CONDITION <= largest).count();
            let floor = (largest / TRUSTED_CONDITION.powi(2)).max(system.rounding.dot(&system.rounding));
            (weak <= rows / 16 && squares.iter().all(|&square| square > floor)).then_some(weak)
        };
        if system.solver == Solver::Svd || a.is_empty() || is_graded(system) {
            return None;
        }
        // A triangle's diagonal bounds its condition from below.
        if system.triangular {
            allows(a.diag().pow2().as_slice()?)?;
        }
        let longest = ((1 << 24) / (rows * rows)).max(rows / 2).max(columns.div_ceil(4));
        let task = |columns| {
            let mut gram = Array2::zeros((rows, rows));
            backend::add_gram(&mut gram, a.t(), columns);
            gram
        };
        let (squares, u) =
            backend::eigen(parallel::reduce(0..columns, longest, &task, &|a, b| a + b).view()).ok()?;
        let strong = rows - allows(squares.as_slice()?)?;
        let mut values: Array1<f64> = squares.iter().rev().map(|square| square.sqrt()).collect();
        let mut u = Array2::from_shape_fn(u.dim(), |(row, axis)| u[[row, rows - 1 - axis]]);
        if strong < rows {
            let weak = backend::svd(backend::multiply(u.slice(s![.., strong..]).t(), a).view()).ok()?;
            let turned = u.slice(s![.., strong..]).dot(&weak.u);
            u.slice_mut(s![.., strong..]).assign(&turned);
            values.slice_mut(s![strong..]).assign(&weak.values);
        }
        let (projections, leftover) = (system.z.dot(&u), system.beyond_rounding(system.leftover));
        Some(Self { projections, leftover, axes: Axes::mixed(system.a.clone(), u / &values), values })
    }

    /// How many independent directions the data reach, a free bias aside.
    pub fn rank(&self) -> usize {
        self.values.len()
    }

    /// The smallest and largest `sᵢ²`: the penalties between which anything changes much.
    pub fn extremes(&self) -> Option<(f64, f64)> {
        Some((self.values.last()?.powi(2), self.values.first()?.powi(2)))
    }

    /// [`terms`](Self::terms) without the determinant, which is most of the cost.
    pub fn quick_terms(&self, lambda: f64) -> Terms {
        let mut terms = Terms { rss: self.leftover, ..Terms::default() };
        for (s, z) in self.values.iter().zip(&self.projections) {
            let per_sum = (s * s + lambda).recip();
            // Never as 1 − s²/(s² + λ), which cancels to zero and invents a maximum.
            let shrunk = if lambda.is_finite() { lambda * per_sum } else { 1.0 };
            terms.gamma += s * s * per_sum;
            terms.rss += (z * shrunk).powi(2);
            terms.weight_square += (s * z * per_sum).powi(2);
            terms.penalty += z * z * shrunk * (s * s * per_sum);
        }
        terms
    }

    /// What the evidence needs at `lambda`, which may be zero or infinite.
    pub fn terms(&self, lambda: f64) -> Terms {
        Terms {
            ln_det: self.values.iter().map(|s| (s * s / lambda).ln_1p()).sum(),
            ..self.quick_terms(lambda)
        }
    }

    /// The solution at `lambda`; at zero, the one of least norm.
    pub fn solve(self, lambda: f64) -> Solution {
        let (terms, rank) = (self.terms(lambda), self.rank());
        let per_sum = self.values.mapv(|s| (s * s + lambda).recip());
        let weights = self.axes.combine(&(&self.values * &self.projections * &per_sum));
        let sd = per_sum.sqrt();
        let spread = if rank == weights.len() {
            Spread::Dense { root: self.axes.columns() * sd }
        } else {
            Spread::LowRank {
                axes: self.axes,
                sd,
                rest_sd: if lambda > 0.0 { lambda.sqrt().recip() } else { 0.0 },
            }
        };
        Solution { terms, weights, rank, spread }
    }
}

/// Whether the columns differ so much in size that an ordinary SVD would lose the small ones.
fn is_graded(system: &System) -> bool {
    let lengths = || system.lengths.iter().copied().filter(|&length| length > 0.0);
    system.triangular
        && system.columns() <= 256
        && lengths().fold(0.0, f64::max) > 1e6 * lengths().fold(1.0, f64::min)
}

fn decompose(system: &System) -> Result<Svd, Error> {
    let a = system.a.view();
    if a.is_empty() {
        let (u, values) = (Array2::eye(a.nrows()), Array1::zeros(a.nrows()));
        return Ok(Svd { u, values, v: Array2::zeros((a.ncols(), a.nrows())) });
    }
    if is_graded(system) { Ok(jacobi::svd(a)) } else { backend::svd(a) }
}

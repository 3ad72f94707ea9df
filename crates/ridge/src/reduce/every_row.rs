//! The plain route, by QR or the Gram matrix: every function at every row, a block at a time.

use std::ops::Range;

use fearless_simd::dispatch;
use ndarray::{Array1, Array2, ArrayViewMut2, Axis, ShapeBuilder, s};
use ridge_basis_basis::Basis;
use ridge_basis_basis::simd::level;

use super::root::{eliminate_constant, restore};
use super::solver::{Solver, TRUSTED_CONDITION};
use crate::kernel::block::{Block, LANES};
use crate::kernel::householder::{block_rows, fold, merge};
use crate::kernel::scaling::{Frame, column_units};
use crate::kernel::{backend, parallel};
use crate::rows::data::{Data, contiguous};

/// Asked for by name, the Gram matrix is used up to this condition number, which leaves about six digits.
const USABLE_CONDITION: f64 = 1e10;

/// The root of a [`Summary`](crate::Summary). It is not finite if the basis was not.
pub(crate) fn reduce(basis: &dyn Basis, data: &Data, solver: Solver) -> Array2<f64> {
    let columns = basis.count() + 2;
    let rows = Rows::new(basis, data);
    let root = match solver {
        _ if data.rows() < columns => eliminate_constant(rows.all()),
        Solver::Normal => Gram::of(&rows).root(USABLE_CONDITION).unwrap_or_else(|| rows.triangle()),
        Solver::Auto if columns > 16 && data.rows() > 4 * columns => {
            Gram::of(&rows).root(TRUSTED_CONDITION).unwrap_or_else(|| rows.triangle())
        }
        _ => rows.triangle(),
    };
    rows.in_user_units(root, std::slice::from_ref(data))
}

/// The rows of `[1 Φ t]`, shifted and scaled so that no offset costs digits and no square overflows.
pub(super) struct Rows<'a, 'd> {
    basis: &'a dyn Basis,
    data: &'a Data<'d>,
    /// For the functions. The target has its own frame.
    origin: Array1<f64>,
    gain: Array1<f64>,
    /// Whether those change anything.
    is_moved: bool,
}

impl<'a, 'd> Rows<'a, 'd> {
    pub(super) fn new(basis: &'a dyn Basis, data: &'a Data<'d>) -> Self {
        let (count, length) = (basis.count(), data.t().len());
        let kept = |rows: Range<usize>| rows.into_iter().find(|&row| data.root_weight(row) > 0.0);
        let sampled: Vec<_> = parallel::pieces(0..length, length.div_ceil(8)).filter_map(kept).collect();
        let mut sample = Array2::zeros((sampled.len(), count + 2).set_f(basis.inputs() == 1));
        basis.design(data.x().select(Axis(0), &sampled).view(), sample.slice_mut(s![.., 1..=count]));
        // Only a column that keeps away from zero is shifted, so that small entries keep their digits.
        let origin = sample.map_axis(Axis(0), |column| {
            let first = column[0];
            if column.iter().all(|value| (value - first).abs() < first.abs()) { first } else { 0.0 }
        });
        // A sample can miss a local function's peak, so columns of ordinary size are left as they are.
        let ordinary = 1e-70..1e70;
        let gain = column_units(sample.view())
            .mapv_into(|unit| if ordinary.contains(&unit) { 1.0 } else { unit.recip() });
        let is_moved = origin.iter().zip(&gain).any(|pair| pair != (&0.0, &1.0));
        Self { basis, data, origin, gain, is_moved }
    }

    pub(super) fn in_user_units(&self, root: Array2<f64>, targets: &[Data]) -> Array2<f64> {
        let (width, frames) = (self.origin.len() - 1, targets.iter().map(Data::target_frame));
        let origin = self.origin.iter().take(width).copied().chain(frames.clone().map(|frame| frame.level));
        let units =
            self.gain.iter().take(width).map(|gain| gain.recip()).chain(frames.map(|frame| frame.unit));
        restore(root, &origin.collect(), &units.collect())
    }

    pub(super) fn fill(&self, rows: Range<usize>, mut out: ArrayViewMut2<f64>) {
        let count = self.basis.count();
        self.basis.design(self.data.x().slice(s![rows.clone(), ..]), out.slice_mut(s![.., 1..=count]));
        let (mut constants, mut targets) = out.multi_slice_mut((s![.., 0], s![.., count + 1]));
        let Frame { level: level_of_t, unit } = self.data.target_frame();
        let per_unit = unit.recip();
        for (row, t) in contiguous(self.data.t(), rows.clone()).iter().enumerate() {
            (constants[row], targets[row]) = (1.0, (t - level_of_t) * per_unit);
        }
        let weights = self.data.root_weights(rows);
        if self.is_moved || weights.is_some() {
            dispatch!(level(), _simd => self.normalise(out, weights.as_deref()));
        }
    }

    #[inline(always)]
    fn normalise(&self, mut out: ArrayViewMut2<f64>, weights: Option<&[f64]>) {
        // A deleted row may hold anything, and zero times infinity is not zero.
        let weighted = |value: f64, weight: f64| if weight == 0.0 { 0.0 } else { value * weight };
        let (origin, gain) = (self.origin.as_slice().expect("owned"), self.gain.as_slice().expect("owned"));
        if out.strides()[1] == 1 {
            for (index, row) in out.rows_mut().into_iter().enumerate() {
                let weight = weights.map_or(1.0, |weights| weights[index]);
                for ((entry, origin), gain) in
                    row.into_slice().expect("by rows").iter_mut().zip(origin).zip(gain)
                {
                    *entry = weighted((*entry - origin) * gain, weight);
                }
            }
            return;
        }
        for ((column, &origin), &gain) in out.columns_mut().into_iter().zip(origin).zip(gain) {
            let column = column.into_slice().expect("by columns");
            if (origin, gain) != (0.0, 1.0) {
                column.iter_mut().for_each(|entry| *entry = (*entry - origin) * gain);
            }
            for (entry, &weight) in column.iter_mut().zip(weights.unwrap_or_default()) {
                *entry = weighted(*entry, weight);
            }
        }
    }

    fn all(&self) -> Array2<f64> {
        let length = self.data.t().len();
        let mut all = Array2::zeros((self.data.rows(), self.origin.len()));
        if self.data.rows() == length {
            parallel::for_rows(all.view_mut(), |first, out| self.fill(first..first + out.nrows(), out));
        } else {
            let kept = (0..length).filter(|&row| self.data.root_weight(row) > 0.0);
            for (row, out) in kept.zip(all.axis_chunks_iter_mut(Axis(0), 1)) {
                self.fill(row..row + 1, out);
            }
        }
        all
    }

    /// How many rows make a thread's task: worth starting, and long beside the cost of a merge.
    fn task_rows(&self) -> usize {
        let columns = self.origin.len();
        ((1 << 23) / (columns * (columns + 20))).max(8 * columns).max(self.data.t().len().div_ceil(16))
    }

    fn triangle(&self) -> Array2<f64> {
        let columns = self.origin.len();
        let task = |rows| {
            let (mut triangle, mut block) = (Array2::zeros((columns, columns)), Block::default());
            for rows in parallel::pieces(rows, block_rows(columns)) {
                block.reshape(rows.len(), columns);
                self.fill(rows, block.view_mut());
                fold(triangle.as_slice_mut().expect("owned"), &mut block);
            }
            triangle
        };
        parallel::reduce(0..self.data.t().len(), self.task_rows(), &task, &merge)
    }
}

/// The normal equations, scaled to a unit diagonal.
struct Gram {
    correlation: Array2<f64>,
    norms: Array1<f64>,
}

impl Gram {
    fn of(rows: &Rows) -> Self {
        let columns = rows.origin.len();
        let by_columns = rows.basis.inputs() == 1 || !rows.data.x().is_standard_layout();
        let size = if by_columns { columns } else { columns.next_multiple_of(LANES) };
        let task = |range| {
            let (mut gram, mut block) = (Array2::zeros((size, size)), Block::default());
            for range in parallel::pieces(range, if columns < 32 { 120 } else { 248 }) {
                // Rows of x are copied as they lie, to the columns of a block that is then transposed.
                let filled = if by_columns {
                    block.reshape(range.len(), columns);
                    rows.fill(range, block.view_mut());
                    block.padded()
                } else {
                    block.reshape(columns, range.len());
                    rows.fill(range, block.view_mut().reversed_axes());
                    block.padded().reversed_axes()
                };
                backend::add_gram(&mut gram, filled, 0..filled.nrows());
            }
            gram
        };
        let gram = parallel::reduce(0..rows.data.t().len(), rows.task_rows(), &task, &|a, b| a + b);
        let gram = gram.slice(s![..columns, ..columns]);
        let norms = gram.diag().mapv(|square: f64| if square > 0.0 { square.sqrt() } else { 1.0 });
        let per_norm = norms.mapv(f64::recip);
        let correlation =
            Array2::from_shape_fn(gram.dim(), |(i, j)| gram[[i, j]] * per_norm[i] * per_norm[j]);
        Self { correlation, norms }
    }

    /// The Cholesky factor, if its condition is below `most`, so that it kept the digits of the weights
    /// and, through the last column, of the residual.
    fn root(&self, most: f64) -> Option<Array2<f64>> {
        let is_finite = self.correlation.iter().all(|entry| entry.is_finite());
        let factor = is_finite.then(|| backend::cholesky(self.correlation.view()))??;
        let inverse_trace = backend::invert_upper(factor.view()).fold(0.0, |sum, entry| sum + entry * entry);
        (inverse_trace < most).then(|| factor * &self.norms)
    }
}

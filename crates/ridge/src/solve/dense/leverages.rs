//! Residuals and leverages at many penalties, from one more pass over the rows or their cells.

use std::ops::Range;

use fearless_simd::dispatch;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Zip, aview1, s};
use ridge_basis_basis::Basis;
use ridge_basis_basis::simd::level;

use super::design::Decomposition;
use super::problem::Dense;
use crate::kernel::{backend, parallel};
use crate::posterior::coefficients::design;
use crate::posterior::estimate::Estimate;
use crate::posterior::interpolant::{Care, Interpolant};
use crate::reduce::cells::{Cell, Cells};
use crate::reduce::panel::TERMS;
use crate::rows::data::Data;
use crate::solve::system::Measure;

/// The most equations whose design is made at once, in the cache.
const RUN: usize = 248;
/// Above this leverage, one less it has too few digits if it is interpolated.
const INTERPOLATED_LEVERAGE: f64 = 0.01;

/// A residual and its leverage are written as their value at λ = 0 plus terms in `λ / (sᵢ² + λ)`, so that
/// neither cancels when λ is small.
pub(super) struct Leverages<'a> {
    system: &'a Dense,
    basis: &'a dyn Basis,
    projections: &'a Array1<f64>,
    /// Centred rows of `[1 Φ]` times this are rows of `U`.
    to_left: Array2<f64>,
    /// `λ / (sᵢ² + λ)`, with a column for each penalty, and the same times each projection.
    shrinkage: Array2<f64>,
    shrunk_projections: Array2<f64>,
    measure: Measure,
}

impl<'a> Leverages<'a> {
    pub(super) fn new(
        system: &'a Dense,
        Decomposition { values, axes, .. }: &Decomposition,
        projections: &'a Array1<f64>,
        basis: &'a dyn Basis,
        lambdas: &[f64],
        measure: Measure,
    ) -> Self {
        let shrunk = |(i, k): (usize, usize)| (1.0 + values[i].powi(2) / lambdas[k]).recip();
        let shrinkage = Array2::from_shape_fn((values.len(), lambdas.len()), shrunk);
        let shrunk_projections = &shrinkage * &projections.view().insert_axis(Axis(1));
        let mut to_left = Array2::zeros((basis.count() + 1, values.len()));
        for ((&place, &gain), axis) in system.places.iter().zip(&system.gains).zip(axes.columns().rows()) {
            to_left.row_mut(place).assign(&(&axis / values * gain));
        }
        Self { system, basis, projections, to_left, shrinkage, shrunk_projections, measure }
    }

    /// [`Path::sum_over_rows`](crate::Path::sum_over_rows).
    pub(super) fn over_rows(&self, data: &Data) -> Array1<f64> {
        let interpolant = self.interpolant(data);
        self.sum(data.t().len(), 1, |rows| {
            let weights =
                data.root_weights(rows.clone()).map_or_else(|| Array1::ones(rows.len()), Array1::from);
            let (x, t) = (data.x().slice_move(s![rows.clone(), ..]), data.t().slice_move(s![rows]));
            let looked_up = interpolant.as_ref().and_then(|own| self.look_up(own, x, t, &weights));
            looked_up.unwrap_or_else(|| self.of_rows(x, t, &weights))
        })
    }

    /// [`Path::sum_over_cells`](crate::Path::sum_over_cells).
    pub(super) fn over_cells(&self, data: &Data, cells: &Cells) -> Array1<f64> {
        let of_loose = |some: Range<usize>| {
            let rows = &cells.loose[some];
            let (x, t) = (data.x().select(Axis(0), rows), data.t().select(Axis(0), rows));
            self.of_rows(x.view(), t.view(), &rows.iter().map(|&row| data.root_weight(row)).collect())
        };
        self.sum(cells.list.len(), TERMS, |some| self.of_cells(cells, &cells.list[some]))
            + self.sum(cells.loose.len(), 1, of_loose)
    }

    /// The sum over runs of so many items, of so many `equations` each, that stay in the cache.
    fn sum(
        &self,
        items: usize,
        equations: usize,
        of_run: impl Fn(Range<usize>) -> Array1<f64> + Sync,
    ) -> Array1<f64> {
        let count = self.basis.count();
        let length = ((1 << 21) / (count + 1)).clamp(64, RUN) / equations;
        let task = |run| {
            parallel::pieces(run, length)
                .fold(Array1::zeros(self.shrinkage.ncols()), |sum, run| sum + of_run(run))
        };
        parallel::reduce(0..items, ((1 << 17) / (count + 32) / equations).max(length), &task, &|a, b| a + b)
    }

    /// The rows of `U` at `x`, for these root weights.
    fn left(&self, x: ArrayView2<f64>, weights: &Array1<f64>) -> Array2<f64> {
        let mut design = design(self.basis, x);
        for (column, centre) in design.columns_mut().into_iter().zip(&self.system.centre) {
            Zip::from(column)
                .and(weights)
                .for_each(|entry, &w| *entry = if w > 0.0 { (*entry - centre) * w } else { 0.0 });
        }
        backend::multiply(design.view(), self.to_left.view())
    }

    /// The residuals of centred `targets` at λ = 0, and one less the leverages, given their rows of `U` and
    /// of the constant.
    fn unpenalised(
        &self,
        left: &Array2<f64>,
        constant: &Array1<f64>,
        targets: Array1<f64>,
    ) -> [Array1<f64>; 2] {
        let mut residual = targets;
        let mut freedom = 1.0 - constant.pow2() * self.system.bias_variance;
        for (column, &projection) in left.columns().into_iter().zip(self.projections) {
            residual.scaled_add(-projection, &column);
            freedom.zip_mut_with(&column, |freedom, entry| *freedom -= entry * entry);
        }
        [residual, freedom]
    }

    fn centred(&self, t: ArrayView1<f64>) -> Array1<f64> {
        (&t - self.system.level) / self.system.units.target
    }

    fn of_rows(&self, x: ArrayView2<f64>, t: ArrayView1<f64>, weights: &Array1<f64>) -> Array1<f64> {
        let mut left = self.left(x, weights);
        let [mut residual, mut freedom] = self.unpenalised(&left, weights, self.centred(t) * weights);
        let interpolates = self.projections.len() as f64 >= self.system.units.freedom();
        Zip::from(&mut residual).and(&mut freedom).and(weights).for_each(|residual, freedom, &weight| {
            if weight == 0.0 {
                (*residual, *freedom) = (0.0, 1.0);
            } else if interpolates || *freedom < 1e-12 {
                (*residual, *freedom) = (0.0, 0.0);
            }
        });
        let mut residuals = backend::multiply(left.view(), self.shrunk_projections.view());
        left.mapv_inplace(|entry| entry * entry);
        let mut freedoms = backend::multiply(left.view(), self.shrinkage.view());
        Zip::from(residuals.columns_mut()).and(freedoms.columns_mut()).map_collect(
            |mut residuals, mut freedoms| {
                residuals += &residual;
                freedoms += &freedom;
                (self.measure)(
                    residuals.as_slice().expect("stored by columns"),
                    freedoms.as_slice().expect("stored by columns"),
                )
            },
        )
    }

    fn of_cells(&self, Cells { frame, .. }: &Cells, cells: &[Cell]) -> Array1<f64> {
        let nodes: Vec<_> = cells.iter().flat_map(|cell| cell.stretch.nodes()).collect();
        let mut constant = Array1::ones(nodes.len());
        let mut left = self.left(aview1(&nodes).insert_axis(Axis(1)), &constant);
        for column in left.columns_mut().into_iter().chain([constant.view_mut()]) {
            let (values, _) = column.into_slice().expect("stored by columns").as_chunks_mut();
            cells.iter().zip(values).for_each(|(cell, values)| cell.stretch.mix(values, &mut 0.0));
        }
        let (unit, shift) = (frame.unit / self.system.units.target, self.centred(aview1(&[frame.level]))[0]);
        let targets =
            Array1::from_iter(cells.iter().flat_map(|cell| cell.stretch.targets)) * unit + &constant * shift;
        let [residual, freedom] = self.unpenalised(&left, &constant, targets);

        // Here a column holds every penalty, for one equation or one cell.
        let squares = left.columns().into_iter().flat_map(|column| by_cell(column, |entry| entry * entry));
        let squares =
            Array2::from_shape_vec((left.ncols(), cells.len()), squares.collect()).expect("a sum a cell");
        let changes = backend::multiply(self.shrunk_projections.t(), left.t());
        let freed = backend::multiply(self.shrinkage.t(), squares.view());
        let [mut lengths, mut freedoms] = [(); 2].map(|()| Array2::zeros(freed.dim()));
        let mut sums = vec![0.0; freed.nrows()];
        for (index, (cell, leverage)) in
            cells.iter().zip(by_cell(freedom.view(), |own| 1.0 - own)).enumerate()
        {
            sums.fill(cell.leftover * unit * unit);
            dispatch!(level(), _simd => for equation in index * TERMS..(index + 1) * TERMS {
                let (own, changes) = (residual[equation], changes.column(equation).to_slice().expect("by columns"));
                sums.iter_mut().zip(changes).for_each(|(sum, change)| *sum += (own + change).powi(2));
            });
            for (penalty, (sum, freed)) in sums.iter().zip(freed.column(index)).enumerate() {
                lengths[[penalty, index]] = sum.sqrt();
                freedoms[[penalty, index]] = 1.0 - cell.share * (leverage - freed);
            }
        }
        Zip::from(lengths.rows()).and(freedoms.rows()).map_collect(|lengths, freedoms| {
            (self.measure)(lengths.as_slice().expect("by rows"), freedoms.as_slice().expect("by rows"))
        })
    }

    /// For one penalty and many rows of one x column: the centred curve, and the root of the leverage that
    /// a row of weight 1 has.
    fn interpolant(&self, data: &Data) -> Option<Interpolant> {
        (self.shrinkage.ncols() == 1 && data.x().ncols() == 1).then_some(())?;
        let fitted = 1.0 - &self.shrinkage.column(0);
        let of_run = |x: &[f64]| {
            let left = self.left(aview1(x).insert_axis(Axis(1)), &Array1::ones(x.len()));
            let (mut curve, mut leverage) =
                (Array1::zeros(x.len()), Array1::from_elem(x.len(), self.system.bias_variance));
            for ((column, share), projection) in left.columns().into_iter().zip(&fitted).zip(self.projections)
            {
                curve.scaled_add(share * projection, &column);
                leverage.zip_mut_with(&column, |leverage, entry| *leverage += share * entry * entry);
            }
            curve.into_iter().zip(leverage).map(|(mean, leverage)| Estimate { mean, sd: leverage.sqrt() })
        };
        let exact = |x: &[f64]| x.chunks(RUN).flat_map(of_run).collect();
        Interpolant::new(data.span(), data.rows(), Care::EXACT, |span| self.basis.finest_scale(span), exact)
    }

    /// [`of_rows`](Self::of_rows), if the interpolant has them all.
    fn look_up(
        &self,
        interpolant: &Interpolant,
        x: ArrayView2<f64>,
        t: ArrayView1<f64>,
        weights: &Array1<f64>,
    ) -> Option<Array1<f64>> {
        let [mut residuals, mut freedoms] = [[0.0; RUN]; 2];
        let (residuals, freedoms) = (&mut residuals[..t.len()], &mut freedoms[..t.len()]);
        interpolant.look_up(x.as_standard_layout().as_slice()?, residuals, freedoms).then_some(())?;
        let (t, origin, per_unit) =
            (t.as_standard_layout(), self.system.level, self.system.units.target.recip());
        let rows = residuals.iter_mut().zip(freedoms.iter_mut()).zip(t.as_slice()?).zip(weights.as_slice()?);
        let is_sound = dispatch!(level(), _simd => rows.fold(true, |is_sound, (((curve, spread), t), weight)| {
            (*curve, *spread) = (((t - origin) * per_unit - *curve) * weight, 1.0 - (*spread * weight).powi(2));
            is_sound & curve.is_finite() & (*spread > 1.0 - INTERPOLATED_LEVERAGE)
        }));
        is_sound.then(|| Array1::from_elem(1, (self.measure)(residuals, freedoms)))
    }
}

/// The sum of `term` over each cell's equations.
fn by_cell(column: ArrayView1<f64>, term: impl Fn(f64) -> f64) -> impl Iterator<Item = f64> {
    let (cells, _) = column.to_slice().expect("stored by columns").as_chunks::<TERMS>();
    cells.iter().map(move |cell| cell.iter().map(|&entry| term(entry)).sum())
}

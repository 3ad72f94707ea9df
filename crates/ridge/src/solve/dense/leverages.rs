use ndarray::{Array1, Array2, Axis, ShapeBuilder, Zip, s};
use ridge_basis_basis::Basis;

use super::design::Decomposition;
use super::problem::Dense;
use crate::kernel::{backend, parallel};
use crate::rows::data::Data;

/// [`Path::sum_over_rows`](crate::Path::sum_over_rows), from one more pass over the rows.
///
/// A residual and its leverage are written as their value at λ = 0 plus terms in `λ / (sᵢ² + λ)`, so that
/// neither cancels when λ is small.
pub(super) fn sum_over_rows(
    system: &Dense,
    Decomposition { values, axes, .. }: &Decomposition,
    projections: &Array1<f64>,
    basis: &dyn Basis,
    data: &Data,
    lambdas: &[f64],
    measure: fn(&[f64], &[f64]) -> f64,
) -> Vec<f64> {
    let (rank, count) = (values.len(), basis.count());
    let shrinkage =
        Array2::from_shape_fn((rank, lambdas.len()), |(i, k)| (1.0 + values[i].powi(2) / lambdas[k]).recip());
    let shrunk_projections = &shrinkage * &projections.view().insert_axis(Axis(1));
    // Centred rows of [1 Φ] times this are rows of U.
    let mut to_left = Array2::zeros((count + 1, rank));
    for (&place, axis) in system.places.iter().zip(axes.columns().rows()) {
        to_left.row_mut(place).assign(&(&axis / values * system.gains[place]));
    }
    let interpolates = rank as f64 >= system.units.freedom();

    let block = |rows: std::ops::Range<usize>| {
        let weights = data.root_weights(rows.clone()).map_or_else(|| Array1::ones(rows.len()), Array1::from);
        let mut design = Array2::ones((rows.len(), count + 1).f());
        basis.design(data.x().slice(s![rows.clone(), ..]), design.slice_mut(s![.., 1..]));
        for (column, centre) in design.columns_mut().into_iter().zip(&system.centre) {
            Zip::from(column)
                .and(&weights)
                .for_each(|entry, &w| *entry = if w > 0.0 { (*entry - centre) * w } else { 0.0 });
        }
        let mut left = backend::multiply(design.view(), to_left.view());
        let mut residual = (&data.t().slice(s![rows]) - system.level) / system.units.target * &weights;
        let mut freedom = 1.0 - weights.pow2() * system.bias_variance;
        for (column, &projection) in left.columns().into_iter().zip(projections) {
            residual.scaled_add(-projection, &column);
            freedom.zip_mut_with(&column, |freedom, entry| *freedom -= entry * entry);
        }
        Zip::from(&mut residual).and(&mut freedom).and(&weights).for_each(|residual, freedom, &weight| {
            if weight == 0.0 {
                (*residual, *freedom) = (0.0, 1.0);
            } else if interpolates || *freedom < 1e-12 {
                (*residual, *freedom) = (0.0, 0.0);
            }
        });
        let mut residuals = backend::multiply(left.view(), shrunk_projections.view());
        left.mapv_inplace(|entry| entry * entry);
        let mut freedoms = backend::multiply(left.view(), shrinkage.view());
        Zip::from(residuals.columns_mut()).and(freedoms.columns_mut()).map_collect(
            |mut residuals, mut freedoms| {
                residuals += &residual;
                freedoms += &freedom;
                measure(
                    residuals.as_slice().expect("stored by columns"),
                    freedoms.as_slice().expect("stored by columns"),
                )
            },
        )
    };
    let length = ((1 << 21) / (count + 1)).clamp(64, 248);
    let task = |rows| {
        parallel::pieces(rows, length).fold(Array1::zeros(lambdas.len()), |sum, rows| sum + block(rows))
    };
    let sums: Array1<f64> =
        parallel::reduce(0..data.t().len(), ((1 << 17) / (count + 32)).max(length), &task, &|a, b| a + b);
    sums.to_vec()
}

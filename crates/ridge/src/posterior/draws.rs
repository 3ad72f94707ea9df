//! The curves of many drawn coefficients, from one evaluation of each basis.

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, ShapeBuilder};
use rayon::prelude::*;
use ridge_basis_basis::{Basis, Span};

use super::coefficients::{Storage, design};
use super::mixture::{Component, Mixture};
use super::reading::Reading;
use crate::kernel::backend::multiply;

/// Coefficients for one component of a [`Mixture`].
#[derive(Debug)]
pub struct Draw {
    /// Its index.
    pub component: usize,
    /// The bias, then a weight for each of its functions.
    pub coefficients: Array1<f64>,
}

impl<B: Basis> Mixture<B> {
    /// Adds the curve of each draw to its row of `curves`, which has a column for each row of `x`.
    pub fn add_curves(&self, draws: &[Draw], x: ArrayView2<f64>, mut curves: ArrayViewMut2<f64>) {
        for (index, own) in self.components.iter().enumerate() {
            let picked: Vec<_> = (0..draws.len()).filter(|&draw| draws[draw].component == index).collect();
            if picked.is_empty() {
                continue;
            }
            let size = (own.posterior.mean().len(), picked.len());
            let coefficients = Array2::from_shape_fn(size, |(place, k)| draws[picked[k]].coefficients[place]);
            let length = self.task_rows();
            let tasks: Vec<_> = curves
                .axis_chunks_iter_mut(Axis(1), length)
                .zip(x.axis_chunks_iter(Axis(0), length))
                .collect();
            tasks.into_par_iter().for_each(|(mut out, x)| {
                for (&draw, curve) in picked.iter().zip(curves_of(own, &coefficients, x).columns()) {
                    out.row_mut(draw).zip_mut_with(&curve, |out, value| *out += value);
                }
            });
        }
    }
}

/// The curve of each column of `coefficients`, at each row of `x`.
fn curves_of<B: Basis>(own: &Component<B>, coefficients: &Array2<f64>, x: ArrayView2<f64>) -> Array2<f64> {
    let Storage::Sparse(sparse) = own.posterior.storage() else {
        return multiply(design(&own.basis, x).view(), coefficients.view());
    };
    let mut curves = Array2::zeros((x.nrows(), coefficients.ncols()).f());
    sparse.for_each_group(x.column(0), |link, rows, points| {
        let link = &sparse.links()[link];
        let design = link.design(rows, points, Reading::VALUE.columns(&own.basis, Span::ALL));
        let values = multiply(design.view(), coefficients.select(Axis(0), &link.front).view());
        for (mut curve, values) in curves.columns_mut().into_iter().zip(values.columns()) {
            rows.iter().zip(values).for_each(|(&row, &value)| curve[row] = value);
        }
    });
    curves
}

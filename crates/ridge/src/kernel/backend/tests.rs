//! Three faults of faer 0.24's defaults, which no back end may show.

use approx::assert_relative_eq;
use ndarray::{Array1, Array2};
use ridge_basis_basis::{Basis, Bias, Gaussian, Linear};

use super::*;
use crate::{Data, Dense, Solver, Summary, System};

/// An orthogonal matrix: a product of reflections.
fn orthogonal(size: usize, seed: usize) -> Array2<f64> {
    (0..size).fold(Array2::eye(size), |product, k| {
        let v = Array1::from_shape_fn(size, |i| ((i * i + 7 * k * i + seed * (k + i)) as f64).sin());
        let image = product.dot(&v) * (2.0 / v.dot(&v));
        product - Array2::from_shape_fn((size, size), |(i, j)| image[i] * v[j])
    })
}

fn reconstruction_error(a: &Array2<f64>) -> f64 {
    let Svd { u, values, v } = svd(a.view()).unwrap();
    ((u * &values).dot(&v.t()) - a).fold(0.0, |most, entry| entry.abs().max(most)) / values[0]
}

#[test]
fn a_large_svd_with_repeated_values_is_accurate() {
    for size in [130, 200, 260] {
        let values = Array1::from_shape_fn(size, |i| f64::from(i < size / 2));
        assert!(reconstruction_error(&(orthogonal(size, 1) * values).dot(&orthogonal(size, 2))) < 1e-13);
    }
}

#[test]
fn a_tall_ill_conditioned_svd_is_accurate() {
    let x = Array2::from_shape_fn((4000, 1), |(row, _)| row as f64 / 3999.0);
    let mut design = Array2::zeros((4000, 51));
    Gaussian::spanning(0.0..=1.0, 51, 0.3).unwrap().design(x.view(), design.view_mut());
    assert!(reconstruction_error(&design) < 1e-15);
}

#[test]
fn tiny_and_huge_entries_are_solved_like_ordinary_ones() {
    let x = orthogonal(12, 3).slice_move(ndarray::s![.., ..4]);
    let weights = ndarray::array![1.0, -2.0, 3.0, 0.5];
    let t = x.dot(&weights);
    for size in [1e-170, 1e170] {
        let x = &x * size;
        let summary =
            Summary::new(&Linear::new(4).unwrap(), &Data::new(&x, &t).unwrap(), Solver::Svd).unwrap();
        let system = Dense::new(&summary, Bias::None, false, Solver::Svd);
        let posterior = system.posterior(system.solve(0.0).unwrap(), 1.0, 0.0).unwrap();
        for (got, want) in posterior.mean().iter().skip(1).zip(&weights) {
            assert_relative_eq!(got * size, want, max_relative = 1e-13);
        }
    }
}

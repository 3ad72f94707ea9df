//! Inputs, and the textbook formulas by the plainest dense algebra.

use std::f64::consts::TAU;

use ndarray::{Array1, Array2, ArrayView1, Axis, concatenate, s};
use ridge_basis::{Basis, Model, Span};

/// Bishop's ten points (PRML 2006, figure 1.2).
pub(crate) fn prml() -> (Vec<f64>, Vec<f64>) {
    let number = |cell: &str| cell.parse::<f64>().unwrap();
    let rows = include_str!("../../docs/data/prml.csv").lines().skip(1);
    rows.map(|row| row.split_once(',').unwrap()).map(|(x, t)| (number(x), number(t))).unzip()
}

pub(crate) struct Random(pub(crate) fastrand::Rng);

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub(crate) fn normal(&mut self) -> f64 {
        (-2.0 * (1.0 - self.0.f64()).ln()).sqrt() * (TAU * self.0.f64()).cos()
    }

    pub(crate) fn uniform(&mut self, count: usize) -> Vec<f64> {
        (0..count).map(|_| self.0.f64()).collect()
    }

    pub(crate) fn matrix(&mut self, rows: usize, columns: usize) -> Array2<f64> {
        Array2::from_shape_simple_fn((rows, columns), || self.normal())
    }

    pub(crate) fn observe(&mut self, x: &[f64], curve: impl Fn(f64) -> f64, noise: f64) -> Vec<f64> {
        x.iter().map(|&x| curve(x) + noise * self.normal()).collect()
    }
}

pub(crate) fn sine(x: f64) -> f64 {
    (TAU * x).sin()
}

pub(crate) fn grid(count: usize) -> Vec<f64> {
    Span::from(0.0..=1.0).grid(count)
}

pub(crate) fn noisy_sine(count: usize, seed: u64) -> (Vec<f64>, Vec<f64>) {
    (grid(count), Random::new(seed).observe(&grid(count), sine, 0.2))
}

pub(crate) fn design(basis: &dyn Basis, x: &[f64]) -> Array2<f64> {
    Array2::from_shape_fn((x.len(), basis.count()), |(row, function)| basis.value(function, &[x[row]]))
}

pub(crate) fn with_constant(design: &Array2<f64>) -> Array2<f64> {
    concatenate![Axis(1), Array2::ones((design.nrows(), 1)), design.view()]
}

/// The inverse and log determinant of a positive definite matrix, by Gauss–Jordan elimination.
pub(crate) fn invert(matrix: &Array2<f64>) -> (Array2<f64>, f64) {
    let size = matrix.nrows();
    let (mut both, mut ln_det) = (concatenate![Axis(1), matrix.view(), Array2::eye(size)], 0.0);
    for pivot in 0..size {
        ln_det += both[[pivot, pivot]].ln();
        let row = &both.row(pivot) / both[[pivot, pivot]];
        for mut other in both.rows_mut() {
            let share = other[pivot];
            other.scaled_add(-share, &row);
        }
        both.row_mut(pivot).assign(&row);
    }
    (both.slice_move(s![.., size..]), ln_det)
}

/// The log density of `t` under a Gaussian of mean zero.
pub(crate) fn log_density(t: ArrayView1<f64>, covariance: &Array2<f64>) -> f64 {
    let (precision, ln_det) = invert(covariance);
    -(t.dot(&precision.dot(&t)) + ln_det + t.len() as f64 * TAU.ln()) / 2.0
}

/// The mean and covariance of the weights, given each one's α and each row's β (PRML 3.53, 3.54).
pub(crate) fn posterior(
    design: &Array2<f64>,
    t: &[f64],
    alpha: &[f64],
    beta: &[f64],
) -> (Array1<f64>, Array2<f64>) {
    let weighted = &design.t() * &ndarray::aview1(beta);
    let covariance = invert(&(weighted.dot(design) + Array2::from_diag(&ndarray::aview1(alpha)))).0;
    (covariance.dot(&weighted.dot(&ndarray::aview1(t))), covariance)
}

/// Fails unless the two differ by at most `tolerance` times the largest wanted value.
#[track_caller]
pub(crate) fn assert_close<'a>(
    got: impl IntoIterator<Item = &'a f64>,
    want: impl IntoIterator<Item = &'a f64>,
    tolerance: f64,
) {
    let (got, want): (Vec<_>, Vec<_>) = (got.into_iter().collect(), want.into_iter().collect());
    let size = want.iter().fold(0.0, |most, value| value.abs().max(most));
    assert_eq!(got.len(), want.len());
    for (index, (got, want)) in got.into_iter().zip(want).enumerate() {
        assert!(
            got == want || (got - want).abs() <= tolerance * size,
            "entry {index}: got {got:e}, want {want:e}"
        );
    }
}

/// Fails unless two models give the same curve and bands on 0…1.
#[track_caller]
pub(crate) fn assert_same_curve<A: Basis, B: Basis>(got: &Model<A>, want: &Model<B>, tolerance: f64) {
    let (got, want) = (got.predict(&grid(41)).unwrap(), want.predict(&grid(41)).unwrap());
    assert_close(&got.mean, &want.mean, tolerance);
    assert_close(&got.sd, &want.sd, tolerance);
    assert_close(&got.predictive_sd, &want.predictive_sd, tolerance);
}

//! Several x columns and factors, on seeded tables whose truth is known.

mod bad_input;
mod curves;
mod factors;
mod noise;
#[cfg(feature = "serde")]
mod saved;
mod solvers;
mod surfaces;

use std::f64::consts::TAU;

use ridge_basis::ndarray::{Array1, Array2, ArrayView1};
use ridge_basis::{BasisKind, Fit, Level, Model};

struct Random(fastrand::Rng);

impl Random {
    fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// Uniform from 0 to 1.
    fn table(&mut self, rows: usize, columns: usize) -> Array2<f64> {
        Array2::from_shape_simple_fn((rows, columns), || self.0.f64())
    }

    fn normal(&mut self) -> f64 {
        (-2.0 * (1.0 - self.0.f64()).ln()).sqrt() * (TAU * self.0.f64()).cos()
    }

    fn observe(&mut self, x: &Array2<f64>, truth: Truth, sd: f64) -> Array1<f64> {
        truth_at(x, truth).mapv(|mean| mean + sd * self.normal())
    }
}

type Truth = fn(ArrayView1<f64>) -> f64;

fn truth_at(x: &Array2<f64>, truth: Truth) -> Array1<f64> {
    x.rows().into_iter().map(truth).collect()
}

fn sine_and_line(x: ArrayView1<f64>) -> f64 {
    (TAU * x[0]).sin() + 2.0 * x[1]
}

fn saddle(x: ArrayView1<f64>) -> f64 {
    (4.0 * x[0]).sin() * (3.0 * x[1]).cos()
}

fn automatic() -> Fit {
    Fit::new().basis(BasisKind::Auto)
}

fn rms(values: Array1<f64>) -> f64 {
    values.pow2().mean().unwrap().sqrt()
}

/// The error of the curve at new points, and the share of them at which its band holds the truth.
fn judged(model: &Model, truth: Truth) -> (f64, f64) {
    let x = Random::new(99).table(400, model.spans().len());
    let (fit, want) = (model.predict(&x).unwrap(), truth_at(&x, truth));
    let band = fit.interval(Level::default());
    let held = (0..400).filter(|&row| (band.lower[row]..=band.upper[row]).contains(&want[row])).count();
    (rms(&fit.mean - &want), held as f64 / 400.0)
}

#[track_caller]
fn assert_below(got: f64, most: f64) {
    assert!(got < most, "{got} is not below {most}");
}

//! Seeded inputs for the benchmarks.

use std::f64::consts::TAU;

pub(crate) struct Random(fastrand::Rng);

impl Random {
    pub(crate) fn new() -> Self {
        Self(fastrand::Rng::with_seed(7))
    }

    pub(crate) fn uniform(&mut self, count: usize) -> Vec<f64> {
        (0..count).map(|_| self.0.f64()).collect()
    }

    pub(crate) fn normal(&mut self) -> f64 {
        (-2.0 * (1.0 - self.0.f64()).ln()).sqrt() * (TAU * self.0.f64()).cos()
    }

    pub(crate) fn noisy_sine(&mut self, x: &[f64]) -> Vec<f64> {
        x.iter().map(|x| (TAU * x).sin() + 0.2 * self.normal()).collect()
    }
}

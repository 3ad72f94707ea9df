//! The filter and its smoother, against the dense posterior of the same random walk.

use approx::assert_relative_eq;
use ndarray::{Array1, Array2, array};

use super::{Tally, Walk};

fn tallies() -> [Tally; 5] {
    [(4.0, 2.0), (0.5, 1.5), (12.0, 3.0), (2.0, 2.5), (7.0, 0.9)]
        .map(|(freedom, energy)| Tally { freedom, energy })
}

/// The inverse and log determinant of a positive definite matrix, built up one row and column at a time.
fn invert(matrix: &Array2<f64>) -> (Array2<f64>, f64) {
    let (mut inverse, mut ln_det) = (Array2::<f64>::zeros(matrix.dim()), 0.0);
    for (index, column) in matrix.columns().into_iter().enumerate() {
        let mut direction = inverse.dot(&column);
        let pivot = column[index] - column.dot(&direction);
        direction[index] = -1.0;
        inverse += &Array2::from_shape_fn(matrix.dim(), |(i, j)| direction[i] * direction[j] / pivot);
        ln_det += pivot.ln();
    }
    (inverse, ln_det)
}

#[test]
fn a_step_is_the_dense_posterior_of_the_walk() {
    let (start, tallies) = (array![0.1, -0.4, 0.9, 0.3, 1.2], tallies());
    let alone: Array1<f64> = tallies.iter().map(|tally| tally.precision().ln()).collect();
    let slope = |(tally, log): (&Tally, &f64)| (tally.freedom - log.exp() * tally.energy) / 2.0;
    let curvatures = tallies.iter().zip(&start).map(slope).collect::<Array1<f64>>() / (&alone - &start);
    for looseness in [1e-3, 1.0, 1e3] {
        let variances = array![0.3, 1.0, 0.05, 2.0] * looseness;
        let standard_steps = Array2::from_shape_fn((4, 5), |(step, entry)| {
            (f64::from(entry == step + 1) - f64::from(entry == step)) / f64::sqrt(variances[step])
        });
        let (covariance, ln_det) =
            invert(&(Array2::from_diag(&curvatures) + standard_steps.t().dot(&standard_steps)));
        let mean = covariance.dot(&(&curvatures * &alone));
        let energy = standard_steps.dot(&mean).pow2().sum();
        let freedom = 4.0 - standard_steps.dot(&covariance).dot(&standard_steps.t()).diag().sum();
        let cost = (energy + ln_det + variances.ln().sum() - curvatures.sum().ln()) / 2.0;

        let mut logs = start.to_vec();
        let walk = Walk::step(&mut logs, &tallies, |step| variances[step]);
        assert_relative_eq!(logs[..], mean.to_vec()[..], max_relative = 1e-9);
        assert_relative_eq!(walk.variances[..], covariance.diag().to_vec()[..], max_relative = 1e-9);
        assert_relative_eq!(walk.roughness.energy, energy, max_relative = 1e-9);
        assert_relative_eq!(walk.roughness.freedom, freedom, max_relative = 1e-9);
        assert_relative_eq!(walk.cost, cost, max_relative = 1e-9);
        assert_relative_eq!(walk.information, curvatures.sum(), max_relative = 1e-9);
    }
}

#[test]
fn a_stiff_walk_settles_on_one_precision_and_a_loose_one_on_each_alone() {
    let tallies = tallies();
    let shared = tallies.into_iter().sum::<Tally>().precision();
    for (variance, want) in [(1e-12, [shared; 5]), (1e12, tallies.map(Tally::precision))] {
        let mut logs = [0.0; 5];
        for _ in 0..50 {
            Walk::step(&mut logs, &tallies, |_| variance);
        }
        assert_relative_eq!(logs.map(f64::exp)[..], want[..], max_relative = 1e-9);
    }
}

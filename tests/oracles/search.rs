//! The search for α and β, against the Gaussian density of the targets on a grid of penalties.

use std::f64::consts::TAU;

use ndarray::{Array2, ArrayView1, aview1};
use ridge_basis::{Bias, Fit};

use crate::oracle::{Random, design, grid, invert, log_density, sine, with_constant};

/// The log evidence at `λ = α/β`, with the best β for it.
fn best_evidence_at(gram: &Array2<f64>, t: ArrayView1<f64>, lambda: f64) -> f64 {
    let (inverse, ln_det) = invert(&(gram / lambda + Array2::<f64>::eye(t.len())));
    let rows = t.len() as f64;
    -(rows * (TAU * t.dot(&inverse.dot(&t)) / rows).ln() + rows + ln_det) / 2.0
}

#[test]
fn the_search_ends_at_the_highest_density_of_the_targets() {
    let x = grid(40);
    // A faint ripple on a large wave can be signal or noise, so the evidence may have two maxima.
    let curves: [fn(f64) -> f64; 3] = [sine, |x| 5.0 * sine(x) + 0.4 * sine(5.0 * x), |x| 1.0 + x];
    let bases = [
        Fit::gaussian().count(20).width(0.12),
        Fit::sigmoid().count(9).scale(0.1),
        Fit::monomial().degree(4),
    ];
    for (seed, curve) in (0..).zip(curves) {
        let t = Random::new(seed).observe(&x, curve, 0.1);
        for settings in bases {
            let model = settings.bias(Bias::Penalized).fit(&x, &t).unwrap();
            let (design, tuning) = (with_constant(&design(model.basis(), &x)), model.tuning());
            let gram = design.dot(&design.t());
            let covariance =
                &gram / tuning.alpha.unwrap() + Array2::<f64>::eye(x.len()) / tuning.beta.unwrap();
            let found = log_density(aview1(&t), &covariance);
            assert!((tuning.log_evidence - found).abs() < 1e-5, "{} for {found}", tuning.log_evidence);
            for lambda in (-160..=80).map(|step| 10f64.powf(f64::from(step) / 20.0)) {
                let other = best_evidence_at(&gram, aview1(&t), lambda);
                assert!(other < found + 1e-5, "{other} at {lambda} beats {found} at {:?}", tuning.lambda);
            }
        }
    }
}

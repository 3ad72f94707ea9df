//! Derivatives, integrals and peaks.

use std::f64::consts::{PI, TAU};

use ndarray::{Array1, Axis};
use ridge_basis::{Fit, Model};

use crate::oracle::*;

fn models() -> impl Iterator<Item = Model> {
    let x = grid(1500);
    let t = Random::new(1).observe(&x, sine, 0.05);
    let all = [
        Fit::new(),
        Fit::gaussian(),
        Fit::sigmoid(),
        Fit::polynomial().degree(9),
        Fit::monomial().degree(7).lambda(0.0),
    ];
    all.into_iter().map(move |settings| settings.fit(&x, &t).unwrap())
}

#[test]
fn they_match_the_truth_within_their_uncertainty() {
    for model in models() {
        let (slope, curvature) =
            (model.derivative(1, &[0.5]).unwrap(), model.derivative(2, &[0.25]).unwrap());
        let (area, peaks) = (model.integral(0.5, 0.0).unwrap(), model.peaks().unwrap());
        assert_eq!(peaks.len(), 1);
        for (mean, sd, truth) in [
            (slope.mean[0], slope.sd[0], -TAU),
            (curvature.mean[0], curvature.sd[0], -TAU * TAU),
            (area.mean, area.sd, -1.0 / PI),
            (peaks[0].x, peaks[0].x_sd, 0.25),
            (peaks[0].mean, peaks[0].sd, 1.0),
        ] {
            assert!(
                (mean - truth).abs() < 4.0 * sd && sd < 0.1 * truth.abs(),
                "{model}{mean} ± {sd} for {truth}"
            );
        }
    }
}

#[test]
fn their_uncertainties_are_those_of_posterior_samples() {
    let x: Vec<_> = (0..=200).map(|step| f64::from(step) / 400.0).collect();
    for model in models() {
        let samples = model.samples(&x, 3000, 2).unwrap();
        let spread = |values: Array1<f64>| values.std(1.0);
        let trapezoids =
            (samples.sum_axis(Axis(1)) - (&samples.column(0) + &samples.column(200)) / 2.0) / 400.0;
        assert_close(&[model.integral(0.0, 0.5).unwrap().sd], &[spread(trapezoids)], 0.06);
        assert_close(
            &model.derivative(1, &[0.25]).unwrap().sd,
            &[spread((&samples.column(101) - &samples.column(99)) * 200.0)],
            0.06,
        );
    }
}

#[test]
fn noise_and_the_ends_make_no_peaks() {
    for seed in 0..10 {
        let t = Random::new(seed).observe(&grid(300), |x| (x - 0.5).powi(2), 0.05);
        assert_eq!(ridge_basis::fit(&grid(300), &t).unwrap().peaks().unwrap(), []);
    }
}

#[test]
fn an_integral_of_raw_powers_does_not_cancel_far_from_zero() {
    let x = [1.7e9, 1.7e9 + 1.0, 1.7e9 + 2.0];
    let model = Fit::monomial().degree(1).lambda(0.0).fit(&x, &[4.0, 6.0, 8.0]).unwrap();
    assert_close(&[model.integral(x[0], x[1]).unwrap().mean], &[5.0], 1e-6);
}

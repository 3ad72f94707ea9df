//! Logarithmic scales and steps, with every answer in the user's units.

use ridge_basis::{Fit, Model, Noise, Span};

use crate::known::{normal, places};
use crate::{assert_within, fitted, worst_error};

#[test]
fn a_dose_response_is_fitted_on_log_x() {
    let model = fitted(Fit::new(), "dose response");
    assert!(model.log_x().is_some());
    assert_within(worst_error(&model, "dose response"), 0.0, 0.08);
}

#[test]
fn peaks_are_found_when_x_spans_many_decades() {
    for settings in [Fit::new(), Fit::gaussian().count(30).log_x(true)] {
        let peaks = fitted(settings, "two resonances").peaks().unwrap();
        assert_eq!(peaks.len(), 2, "{peaks:?}");
        for (peak, decades) in peaks.iter().zip([1.2, 4.2]) {
            assert_within(peak.x.log10(), decades, 0.05);
            assert_within(peak.mean, 1.0, 0.06);
        }
    }
}

#[test]
fn a_staircase_has_its_steps_and_no_ringing() {
    let model = fitted(Fit::new(), "staircase");
    assert_eq!(model.steps().len(), 3, "{:?}", model.steps());
    for (step, level) in model.steps().into_iter().zip([1.0, 2.0, 3.0]) {
        assert_within(step, level / 3.9, 0.004);
        let beside = model.predict(&[step - 0.01, step + 0.01]).unwrap().mean;
        assert_within(beside[0], level - 1.0, 0.06);
        assert_within(beside[1], level, 0.06);
    }
    assert_eq!(model.peaks().unwrap(), []);
}

/// Checks the derivatives against differences of the curve, and the integral against Simpson's rule.
fn assert_calculus_follows_the_curve(model: &Model, span: Span) {
    for x in [0.0, 0.3, 1.0].map(|share| span.at(share)) {
        let step = 1e-5 * x;
        let near = model.predict(&[x - step, x, x + step]).unwrap().mean;
        let differences =
            [(near[2] - near[0]) / (2.0 * step), (near[2] - 2.0 * near[1] + near[0]) / step / step];
        for (order, want) in (1..).zip(differences) {
            let size = want.abs() + near[1].abs() / x.powi(order as i32);
            assert_within(model.derivative(order, &[x]).unwrap().mean[0], want, 1e-4 * size);
        }
    }
    let curve = model.predict(&span.grid(2001)).unwrap().mean.to_vec();
    let sum: f64 = curve.windows(3).step_by(2).map(|three| three[0] + 4.0 * three[1] + three[2]).sum();
    let want = sum * span.length() / 6000.0;
    assert_within(model.integral(span.low, span.high).unwrap().mean, want, 1e-6 * want.abs());
}

#[test]
fn calculus_on_log_x_follows_the_curve() {
    for settings in [Fit::new(), Fit::gaussian().count(12)] {
        assert_calculus_follows_the_curve(
            &fitted(settings.log_x(true), "dose response"),
            (30.0..=2000.0).into(),
        );
    }
}

#[test]
fn calculus_on_log_y_and_on_counts_follows_the_curve() {
    for name in ["skewed hill", "peak on zero"] {
        let model = fitted(Fit::new(), name);
        assert!(model.log_y(), "{name}");
        assert_calculus_follows_the_curve(&model, (0.25..=0.6).into());
    }
}

#[test]
fn calculus_on_both_logarithms_follows_the_curve() {
    for settings in [Fit::new(), Fit::polynomial().degree(2)] {
        let model = fitted(settings.log_x(true).log_y(true), "power law");
        assert_calculus_follows_the_curve(&model, (30.0..=2000.0).into());
    }
}

/// Subjects 8 and 9 of the theophylline study (Boeckmann, Sheiner and Beal 1994), as R's `Theoph` has them.
#[test]
fn a_drug_level_over_eleven_times_has_its_peak() {
    let subjects = [
        (
            [0.0, 0.25, 0.52, 0.98, 2.02, 3.53, 5.05, 7.15, 9.07, 12.1, 24.12],
            [0.0, 3.05, 3.05, 7.31, 7.56, 6.59, 5.88, 4.73, 4.57, 3.0, 1.25],
            1.0..3.5,
        ),
        (
            [0.0, 0.3, 0.63, 1.05, 2.02, 3.53, 5.02, 7.17, 8.8, 11.6, 24.43],
            [0.0, 7.37, 9.03, 7.14, 6.33, 5.66, 5.67, 4.24, 4.11, 3.16, 1.12],
            0.3..1.1,
        ),
    ];
    for (hours, level, expected) in subjects {
        let peaks = ridge_basis::fit(&hours, &level).unwrap().peaks().unwrap();
        assert!(matches!(&peaks[..], [peak] if expected.contains(&peak.x)), "{peaks:?}");
    }
}

#[test]
fn growth_under_constant_noise_reports_that_noise() {
    let (x, mut random) = (places(100), fastrand::Rng::with_seed(1));
    let t: Vec<_> = x.iter().map(|x| (5.0 * x).exp() + 0.02 * normal(&mut random)).collect();
    let model = ridge_basis::fit(&x, &t).unwrap();
    assert!(model.log_y() && model.noise() == Noise::Constant.into(), "{:?}", model.noise());
    assert_within(model.noise_sd(), 0.02, 0.004);
}

#[test]
fn a_calibration_over_decades_with_relative_noise_has_honest_bands() {
    let x: Vec<_> = [0.2, 1.0, 4.0, 20.0, 100.0, 400.0].into_iter().flat_map(|dose| [dose; 3]).collect();
    let holds = |&seed: &u64| {
        let mut random = fastrand::Rng::with_seed(seed);
        let t: Vec<_> =
            x.iter().map(|x| 70.0 * x * (1.0 + 0.04 * crate::known::normal(&mut random))).collect();
        let band = ridge_basis::fit(&x, &t)
            .unwrap()
            .predict(&[250.0])
            .unwrap()
            .interval(ridge_basis::Level::default());
        (band.lower[0]..band.upper[0]).contains(&(70.0 * 250.0))
    };
    let covered = (0..100).filter(holds).count();
    assert!(covered >= 88, "{covered} of 100");
}

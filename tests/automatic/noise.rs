//! With no settings, the fit finds the kind of noise.

use ridge_basis::{Fit, Level, Noise, fit};

use crate::{assert_within, case, fitted, observed, worst_error};

#[test]
fn clean_rows_get_plain_noise_and_scales() {
    let model = fitted(Fit::new(), "sine");
    assert!(model.is_automatic() && model.noise().is_plain(), "{:?}", model.noise());
    assert!(!model.log_y() && model.log_x().is_none() && model.steps().is_empty());
    assert_within(model.noise_sd(), 0.2, 0.03);
}

#[test]
fn a_line_in_correlated_noise_stays_a_line() {
    let model = fitted(Fit::new(), "line in drift");
    assert!(model.noise().contains(Noise::Correlated));
    assert!(model.tuning().gamma < 8.0, "{}", model.tuning().gamma);
    assert_eq!(model.peaks().unwrap(), []);
    assert_within(worst_error(&model, "line in drift"), 0.0, 0.4);
}

fn assert_set_aside(rows: &[usize], value: f64) {
    let (x, mut t) = observed("sine");
    rows.iter().for_each(|&row| t[row] = value);
    let model = fit(&x, &t).unwrap();
    assert_eq!(model.outliers(), rows);
    assert_within(model.noise_sd(), 0.2, 0.03);
    assert_within(worst_error(&model, "sine"), 0.0, 0.25);
}

#[test]
fn lone_outliers_are_listed() {
    assert_set_aside(&[17, 90, 151], 4.0);
}

#[test]
fn a_run_of_outliers_is_listed() {
    assert_set_aside(&[60, 61, 62], -9999.0);
}

#[test]
fn an_outlier_at_either_end_is_listed() {
    assert_set_aside(&[199], 1e30);
    assert_set_aside(&[0], -50.0);
}

#[test]
fn constant_noise_keeps_every_row() {
    let model = fitted(Fit::new().noise(Noise::Constant), "sine with spikes");
    assert!(model.outliers().is_empty() && model.noise().is_plain());
}

#[test]
fn rows_entered_twice_do_not_collapse_the_noise() {
    let (mut x, mut t) = observed("line");
    let once = fit(&x, &t).unwrap().noise_sd();
    for row in [4, 19] {
        x.push(x[row]);
        t.push(t[row]);
    }
    assert_within(fit(&x, &t).unwrap().noise_sd(), once, 0.1 * once);
}

#[test]
fn counts_on_zero_have_one_peak_and_are_never_negative() {
    let (x, t) = observed("peak on zero");
    let model = fit(&x, &t).unwrap();
    assert!(model.noise().contains(Noise::Counts));
    let peaks = model.peaks().unwrap();
    assert_eq!(peaks.len(), 1);
    assert_within(peaks[0].x, 0.4, 0.01);
    assert!(model.predict(&x).unwrap().interval(Level::default()).lower.iter().all(|&lower| lower >= 0.0));
    let (area, total) = (model.integral(0.0, 1.0).unwrap(), t.iter().sum::<f64>());
    assert_within(area.mean * 299.0, total, total.sqrt());
    assert_within(area.sd * 299.0, total.sqrt(), 0.3 * total.sqrt());
}

#[test]
fn relative_noise_is_fitted_on_log_y() {
    let model = fitted(Fit::new(), "doubling");
    assert!(model.log_y());
    for x in [0.0, 0.5, 1.0] {
        let (curve, truth) = (model.predict(&[x]).unwrap(), (case("doubling").truth)(x));
        assert_within(curve.mean[0] / truth, 1.0, 0.03);
        assert_within(curve.mean[0], truth, 3.0 * curve.sd[0]);
    }
}

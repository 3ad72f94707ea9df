//! Recordings that are long enough to be condensed, or to be glimpsed first.

use std::f64::consts::TAU;

use ridge_basis::{Model, Noise};

use crate::assert_within;
use crate::known::{bump, normal};

/// Fits `truth` at rows 0, 1, 2 … under noise of this size and correlation. Gives the error over the noise too.
fn fit(rows: u32, truth: impl Fn(f64) -> f64, sd: f64, correlation: f64) -> (Model, f64) {
    let (mut random, mut noise) = (fastrand::Rng::with_seed(1), 0.0);
    let x: Vec<_> = (0..rows).map(f64::from).collect();
    let observe = |&x: &f64| {
        noise = correlation * noise + (1.0 - correlation * correlation).sqrt() * normal(&mut random);
        truth(x) + sd * noise
    };
    let model = ridge_basis::fit(&x, &x.iter().map(observe).collect::<Vec<_>>()).unwrap();
    let curve = model.predict(&x).unwrap().mean;
    let square: f64 = x.iter().zip(curve).map(|(&x, mean)| (mean - truth(x)).powi(2)).sum();
    (model, (square / f64::from(rows)).sqrt() / sd)
}

fn chirp(x: f64) -> f64 {
    (TAU * (x / 300.0 + x * x / 200_000.0)).sin()
}

#[test]
fn a_chirp_is_curve_though_its_slow_end_is_condensed() {
    let (model, error) = fit(3500, chirp, 0.2, 0.0);
    assert!(error < 0.5 && !model.noise().contains(Noise::Correlated), "{error}, {:?}", model.noise());
}

#[test]
fn a_correlation_does_not_swallow_a_detailed_curve() {
    let (model, error) = fit(3500, chirp, 0.2, 0.5);
    assert!(error < 0.8 && model.noise().contains(Noise::Correlated), "{error}, {:?}", model.noise());
}

#[test]
fn sharp_lines_are_not_heavy_tails() {
    let line =
        |x: f64, index: f64| (3.0 + index) * bump(x, 250.0 * index + 40.0 * index.sin(), 4.0 + index / 3.0);
    let (model, error) = fit(3500, |x| (1..14).map(|index| line(x, f64::from(index))).sum(), 0.1, 0.0);
    assert!(error < 0.4 && model.noise() == Noise::Constant.into(), "{error}, {:?}", model.noise());
    assert_eq!(model.peaks().unwrap().len(), 13);
}

#[test]
fn a_glimpse_hands_on_its_cycle_and_its_correlation() {
    let (model, error) = fit(10_000, |x| (TAU * x / 61.7).sin() + (x / 3000.0).sin(), 0.3, 0.8);
    assert!(error < 0.25 && model.noise().contains(Noise::Correlated), "{error}, {:?}", model.noise());
    assert_eq!(model.periods().len(), 1);
    assert_within(model.periods()[0].period, 61.7, 0.01);
}

#[test]
fn a_long_random_walk_is_followed_by_a_small_model() {
    let (mut random, mut place) = (fastrand::Rng::with_seed(2), 0.0);
    let step = |_| {
        place += normal(&mut random);
        place
    };
    let walk: Vec<_> = (0..20_000).map(step).collect();
    // It wanders over hundreds of steps' sizes, and the curve keeps within a few.
    let (model, error) = fit(20_000, |x| walk[x as usize], 1.0, 0.0);
    assert!(error < 6.0 && model.tuning().gamma < 1000.0, "{error}, {}", model.tuning().gamma);
}

#[test]
fn a_long_spectrum_is_fitted_as_its_stretch_has_shown() {
    let line = |x: f64, index: f64| {
        (9.0 + 7.0 * index.cos())
            * bump(x, 200.0 * index + 60.0 * index.sin(), 6.0 + 2.5 * (3.0 * index).sin())
    };
    let (model, error) =
        fit(16_000, |x| (-1..=1).map(|next| line(x, (x / 200.0).round() + f64::from(next))).sum(), 0.1, 0.0);
    assert!(error < 0.35 && !model.noise().contains(Noise::Correlated), "{error}, {:?}", model.noise());
}

#[test]
fn a_slow_change_in_a_cycle_gets_a_slow_drift() {
    for rows in [3000, 9000, 20_000] {
        let size = |x: f64| 1.0 + 0.5 * (9.0 * x / f64::from(rows)).sin();
        let (model, _) = fit(rows, |x| size(x) * (x / 6.3).sin(), 0.3, 0.0);
        assert!(model.tuning().gamma < 32.0, "{} on {rows} rows", model.tuning().gamma);
    }
}

//! A saved model of any kind answers as it did.

use ridge_basis::ndarray::Array1;
use ridge_basis::{Fit, Level, Model, Noise, Part};

use crate::{case, fitted};

fn answers(model: &Model, x: &[f64]) -> Vec<Array1<f64>> {
    let (curve, slope) = (model.predict(x).unwrap(), model.part(Part::Trend).derivative(1, x).unwrap());
    let (band, scatter) = (curve.interval(Level::default()), curve.predictive_interval(Level::default()));
    vec![curve.mean, curve.sd, band.lower, band.upper, scatter.lower, scatter.upper, slope.mean, slope.sd]
}

fn assert_survives(settings: Fit, name: &str) {
    let model = fitted(settings, name);
    let loaded: Model = Model::from_json(&model.to_json().unwrap()).unwrap();
    let scales = |model: &Model| (model.is_automatic(), model.noise(), model.log_x(), model.log_y());
    assert_eq!(scales(&loaded), scales(&model), "{name}");
    assert_eq!(
        (loaded.outliers(), loaded.periods(), loaded.steps()),
        (model.outliers(), model.periods(), model.steps())
    );
    let mut x = case(name).x(41);
    x.push(1.1 * x[40]);
    for (got, want) in answers(&loaded, &x).iter().zip(answers(&model, &x)) {
        let rounding = 1e-12 * want.abs().sum();
        for (got, want) in got.iter().zip(&want) {
            assert!((got - want).abs() <= 1e-9 * want.abs() + rounding, "{name}: {got} for {want}");
        }
    }
}

#[test]
fn each_kind_of_automatic_fit_survives() {
    for name in [
        "line in drift",
        "sine with spikes",
        "noise that grows",
        "peak on zero",
        "doubling",
        "dose response",
        "staircase",
        "trend and cycle",
        "seasonal growth",
    ] {
        assert_survives(Fit::new(), name);
    }
}

#[test]
fn each_noise_and_scale_of_a_given_basis_survives() {
    let basis = Fit::gaussian().count(12);
    assert_survives(basis.noise(Noise::Correlated), "line in drift");
    assert_survives(basis.noise(Noise::Robust), "sine with spikes");
    assert_survives(basis.noise(Noise::Varying), "noise that grows");
    assert_survives(basis.noise(Noise::Counts), "peak on zero");
    assert_survives(basis.log_x(true).log_y(true), "power law");
}

#[test]
fn stretches_that_are_alike_are_saved_once() {
    let (mut random, x) = (fastrand::Rng::with_seed(1), (0..6400).map(f64::from).collect::<Vec<_>>());
    let t: Vec<_> = x.iter().map(|x| (x / 2000.0).sin() + 0.2 * crate::known::normal(&mut random)).collect();
    let model = Fit::new().fit(&x, &t).unwrap();
    let json = model.to_json().unwrap();
    // Each of the 64 stretches would take 1,700 bytes.
    assert!(json.len() < 50_000, "{} bytes", json.len());
    let loaded: ridge_basis::Model = ridge_basis::Model::from_json(&json).unwrap();
    let [got, want] = [loaded, model].map(|model| model.predict(&x).unwrap());
    assert_eq!((got.mean, got.sd), (want.mean, want.sd));
}

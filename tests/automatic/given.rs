//! Noises and scales that are asked for: on a given basis, and where they cannot hold.

use ridge_basis::errors::MethodError;
use ridge_basis::ndarray::Array2;
use ridge_basis::{Error, Fit, Noise};

use crate::{assert_within, case, fitted, observed, worst_error};

fn line() -> Fit {
    Fit::polynomial().degree(1)
}

#[test]
fn a_line_under_correlated_noise_has_an_honest_slope() {
    const DRAWS: u64 = 40;
    let mean_square_score = |settings: Fit| {
        let mut sum = 0.0;
        for seed in 0..DRAWS {
            let (x, t) = case("line in drift").observe(seed);
            let slope = settings.fit(&x, &t).unwrap().derivative(1, &[0.5]).unwrap();
            sum += ((slope.mean[0] - 3.0) / slope.sd[0]).powi(2);
        }
        sum / DRAWS as f64
    };
    assert_within(mean_square_score(line().noise(Noise::Correlated)).ln(), 0.0, 2f64.ln());
    assert!(mean_square_score(line()) > 4.0);
}

#[test]
fn a_robust_line_sets_its_spikes_aside() {
    let model = fitted(line().noise(Noise::Robust), "short line with spikes");
    assert!(!model.is_automatic());
    assert_eq!(model.outliers(), [7, 22, 37]);
    assert_within(worst_error(&model, "short line with spikes"), 0.0, 0.1);
}

#[test]
fn a_line_of_counts_is_an_exponential() {
    let model = fitted(line().noise(Noise::Counts), "decay to nothing");
    assert!(model.noise().contains(Noise::Counts));
    let powers = model.powers().unwrap();
    assert_within(powers.coefficients[0], 200f64.ln(), 0.07);
    assert_within(powers.coefficients[1], -9.0, 0.4);
}

#[test]
fn varying_noise_is_followed() {
    let model = fitted(Fit::gaussian().count(12).noise(Noise::Varying), "noise that grows");
    for x in [0.1, 0.5, 0.9] {
        assert_within(model.noise_sd_at(x) / (0.02 + 0.5 * x * x), 1.0, 0.4);
    }
}

#[test]
fn a_line_on_both_logarithms_is_a_power_law() {
    let model = fitted(line().log_x(true).log_y(true), "power law");
    assert_eq!((model.log_x(), model.log_y()), (Some(0.0), true));
    let ends = model.predict(&[1.0, 1e6]).unwrap().mean;
    assert_within(ends[0], 1.0, 0.07);
    assert_within(ends[1].ln(), -9.0, 0.07);
}

#[test]
fn each_of_several_targets_gets_its_own_fit() {
    let [(x, clean), (_, wild)] = ["sine", "sine with spikes"].map(observed);
    let targets = Array2::from_shape_fn((x.len(), 2), |(row, target)| [&clean, &wild][target][row]);
    let given = Fit::gaussian().count(60).width(0.03);
    for settings in [Fit::new(), given, given.noise(Noise::Robust)] {
        let models = settings.fit_targets(&x, &targets).unwrap();
        assert_eq!(models.len(), 2);
        for (model, t) in models.iter().zip(targets.columns()) {
            let alone = settings.fit(&x, t).unwrap();
            assert_eq!(model.outliers(), alone.outliers());
            let difference = model.predict(&x).unwrap().mean - alone.predict(&x).unwrap().mean;
            assert_within(difference.abs().sum(), 0.0, 1e-6);
        }
    }
}

#[test]
fn a_row_that_a_scale_cannot_take_is_named() {
    let (x, mut t) = observed("doubling");
    t[5] = -1.0;
    for basis in [Fit::new(), line()] {
        for (settings, column, want) in
            [(basis.log_y(true), "y", 5), (basis.noise(Noise::Counts), "y", 5), (basis.log_x(true), "x", 0)]
        {
            let error = settings.fit(&x, &t).unwrap_err();
            let Error::Method(MethodError::Unsuited { name, row, .. }) = error else { panic!("{error}") };
            assert_eq!((name, row), (column, want));
        }
    }
}

#[test]
fn settings_that_conflict_are_refused_with_the_reason() {
    let (x, t) = observed("doubling");
    for (settings, reason) in [
        (Fit::new().noise(Noise::Counts).log_y(true), "counts does not go with log-y"),
        (Fit::new().noise(Noise::Constant | Noise::Varying), "constant noise does not go with varying"),
        (Fit::new().noise(Noise::Varying).beta(4.0), "beta does not go with varying"),
        (Fit::new().periods(&[0.0]), "positive"),
        (Fit::new().periods(&[-0.3]), "positive"),
        (Fit::new().periods(&[f64::NAN]), "positive"),
        (Fit::new().periods(&[0.01]), "shorter than these x can show"),
        (Fit::new().periods(&[0.3; 9]), "at most 8"),
        (line().periods(&[0.3]), "period does not apply"),
    ] {
        let message = settings.fit(&x, &t).unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
}

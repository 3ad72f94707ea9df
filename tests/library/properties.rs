//! Seeded property tests.

use ndarray::Array2;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ridge_basis::{Bias, Data, Fit, Model, Noise, Select, Solver};

use crate::oracle::*;

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer or another run.
pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    proptest::test_runner::contextualize_config(ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })
}

/// Settings that carry no units.
fn unitless() -> impl Strategy<Value = Fit> {
    prop::sample::select(vec![
        Fit::new(),
        Fit::gaussian(),
        Fit::sigmoid().count(8),
        Fit::polynomial(),
        Fit::linear(),
    ])
}

fn any_settings() -> impl Strategy<Value = Fit> {
    let shapes = vec![
        Fit::gaussian(),
        Fit::gaussian().count(12),
        Fit::sigmoid().count(5),
        Fit::polynomial(),
        Fit::polynomial().degree(4),
        Fit::monomial().degree(3),
        Fit::linear(),
    ];
    let biases = prop::sample::select(vec![Bias::Free, Bias::Penalized, Bias::None]);
    let shaped =
        (prop::sample::select(shapes), biases, 0..13, magnitude()).prop_map(|(shape, bias, way, size)| {
            let fit = shape.bias(bias);
            [
                fit,
                fit.lambda(0.0),
                fit.lambda(size),
                fit.alpha(size),
                fit.beta(size),
                fit.alpha(size).beta(1.0),
                fit.select(Select::LeaveOneOut),
                fit.select(Select::Gcv),
                fit.ard(),
                fit.start_alpha(size).iterations(30),
                fit.solver(Solver::Normal),
                fit.solver(Solver::Svd).lambda(0.0),
                fit.noise(Noise::Varying),
            ][way as usize]
        });
    prop_oneof![4 => shaped, 1 => Just(Fit::new()), 1 => Just(Fit::new().noise(Noise::Varying))]
}

fn magnitude() -> impl Strategy<Value = f64> {
    prop_oneof![Just(1.0), (-300..=300).prop_map(|power| 10f64.powi(power))]
}

/// Values of one size, with ties and zeros, or of wildly different sizes.
fn awkward(count: usize) -> impl Strategy<Value = Vec<f64>> {
    let entry = prop_oneof![-1.0..1.0, (-2..3).prop_map(f64::from)];
    prop_oneof![
        3 => (prop::collection::vec(entry.clone(), count), magnitude()).prop_map(|(values, size)| values.iter().map(|value| value * size).collect()),
        1 => prop::collection::vec((entry, magnitude()).prop_map(|(value, size)| value * size), count),
    ]
}

/// Every answer of a model is a number or a refusal.
pub(crate) fn assert_no_nan(model: &Model, data: &Data) {
    let tuning = model.tuning();
    let mut all = vec![tuning.gamma, tuning.log_evidence, tuning.noise_sd, tuning.rmse, tuning.gcv()];
    all.extend([tuning.lambda, tuning.alpha, tuning.beta, tuning.two_alpha_ew].into_iter().flatten());
    assert!(!all.iter().any(|value| value.is_nan()), "{tuning:?}");
    all = model.coefficients().into_iter().chain(model.coefficient_sd()).collect();
    assert!(!all.iter().any(|value| value.is_nan()), "coefficients {all:?}");
    all.extend(model.diagnose(data).map(|diagnostics| diagnostics.loo_rmse));
    assert!(!all.iter().any(|value| value.is_nan()), "leave-one-out error");
    all.extend(model.predict(data.x()).into_iter().flat_map(|band| band.predictive_sd));
    all.extend(model.peaks().into_iter().flatten().flat_map(|peak| [peak.x, peak.x_sd, peak.mean, peak.sd]));
    all.extend(model.powers().into_iter().flat_map(|powers| powers.sd));
    assert!(!all.iter().any(|value| value.is_nan()) && !model.to_string().contains("NaN"), "{model}");
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn order_units_and_offsets_change_nothing(
        settings in unitless(), rows in 12..80usize, seed: u64,
        x_power in -250..250, t_power in -250..250, x_zero in -1e3..1e3, t_zero in -1e3..1e3,
    ) {
        let (x, t) = noisy_sine(rows, seed);
        let (x_unit, t_unit) = (10f64.powi(x_power / 2), 10f64.powi(t_power / 2));
        let moved = |values: &[f64], zero: f64, unit: f64| values.iter().rev().map(|value| (value + zero) * unit).collect::<Vec<_>>();
        let want = settings.fit(&x, &t).unwrap().predict(&[0.3]).unwrap();
        let model = settings.fit(&moved(&x, x_zero, x_unit), &moved(&t, t_zero, t_unit)).unwrap();
        let got = model.predict(&moved(&[0.3], x_zero, x_unit)).unwrap();
        let got = [got.mean[0] / t_unit - t_zero, got.sd[0] / t_unit, got.predictive_sd[0] / t_unit];
        assert_close(&got, &[want.mean[0], want.sd[0], want.predictive_sd[0]], 1e-6);
    }

    #[test]
    fn weights_are_relative_precisions_and_zero_deletes_a_row(settings in unitless(), seed: u64, factor in magnitude()) {
        let (mut x, mut t) = noisy_sine(40, seed);
        let sigma: Vec<_> = Random::new(seed).uniform(40).iter().map(|value| 0.5 + value).collect();
        let want = settings.fit_data(&Data::new(&x, &t).unwrap().sigma(&sigma).unwrap()).unwrap();
        let mut weights: Vec<_> = sigma.iter().map(|sigma| factor / (sigma * sigma)).collect();
        for (values, deleted) in [(&mut x, 1e200), (&mut t, -1e300), (&mut weights, 0.0)] {
            values.insert(7, deleted);
        }
        let data = Data::new(&x, &t).unwrap().weights(&weights).unwrap();
        let got = settings.fit_data(&data).unwrap();
        assert_same_curve(&got, &want, 1e-7);
        prop_assert!(got.diagnose(&data).unwrap().loo_rmse < 1.0);
    }

    #[test]
    fn the_solvers_agree_on_a_well_conditioned_design(rows in 3..200usize, columns in 1..40usize, seed: u64) {
        let mut random = Random::new(seed);
        let (x, t) = (random.matrix(rows, columns), random.uniform(rows));
        let fit = |solver| Fit::linear().lambda(0.5).solver(solver).fit(&x, &t).unwrap();
        for solver in [Solver::Auto, Solver::Normal] {
            assert_close(&fit(solver).coefficients(), &fit(Solver::Svd).coefficients(), 1e-10);
            assert_close(&fit(solver).coefficient_sd(), &fit(Solver::Svd).coefficient_sd(), 1e-10);
        }
    }
}

proptest! {
    // A refused input does not count as a case, and the test fails if most are refused.
    #![proptest_config(ProptestConfig { max_global_rejects: seeded(1500).cases, ..seeded(1500) })]

    #[test]
    fn no_finite_input_panics_or_gives_nan(
        settings in any_settings(),
        (x, t, sigma) in (1..24usize).prop_flat_map(|rows| (awkward(rows), awkward(rows), prop::option::weighted(0.3, awkward(rows)))),
        absolute: bool, paired: bool,
    ) {
        let columns = if paired && settings == settings.basis(ridge_basis::BasisKind::Linear) { 3 } else { 1 };
        let x = Array2::from_shape_fn((x.len(), columns), |(row, column)| x[(row * (column + 1)) % x.len()]);
        let sigma = sigma.map(|sigma| sigma.iter().map(|sigma| sigma.abs().max(1e-300)).collect::<Vec<_>>());
        let data = match (Data::new(&x, &t).unwrap(), &sigma) {
            (data, Some(sigma)) if absolute => data.absolute_sigma(sigma),
            (data, Some(sigma)) => data.sigma(sigma),
            (data, None) => Ok(data),
        };
        let Ok(data) = data else { return Err(TestCaseError::reject("the rows are refused")) };
        let Ok(model) = settings.fit_data(&data) else { return Err(TestCaseError::reject("the fit is refused")) };
        assert_no_nan(&model, &data);
        #[cfg(feature = "serde")]
        crate::saved::assert_round_trips(&model, data.x());
    }
}

//! The evidence, the posterior and the errors, against their definitions.

use approx::assert_relative_eq;
use ndarray::{Array2, aview1};
use ridge_basis::{Basis, Bias, Data, Fit, Noise, Over, Select, Stop, Sweep};

use crate::oracle::*;

fn nine() -> Fit {
    Fit::gaussian().range(0.0..=1.0).count(9).width(0.18)
}

/// Helmert's orthonormal contrasts, one a row.
fn contrasts(size: usize) -> Array2<f64> {
    Array2::from_shape_fn((size - 1, size), |(row, column)| {
        let count = (row + 1) as f64;
        (if column <= row { 1.0 } else { -count * f64::from(column == row + 1) })
            / (count * (count + 1.0)).sqrt()
    })
}

#[test]
fn the_evidence_is_the_gaussian_density_of_the_targets() {
    // Five rows are fewer than the functions.
    for rows in [5, 30] {
        let (x, t) = noisy_sine(rows, 1);
        let sigma: Vec<_> = (0..rows).map(|row| 0.1 + 0.1 * (row % 3) as f64).collect();
        let data = Data::new(&x, &t).unwrap().absolute_sigma(&sigma).unwrap();
        for bias in [Bias::None, Bias::Penalized, Bias::Free] {
            let model = nine().bias(bias).alpha(2.0).fit_data(&data).unwrap();
            let plain = design(model.basis(), &x);
            let design = if bias == Bias::Penalized { with_constant(&plain) } else { plain };
            let covariance = design.dot(&design.t()) / 2.0 + Array2::from_diag(&aview1(&sigma).pow2());
            let seen = if bias == Bias::Free { contrasts(rows) } else { Array2::eye(rows) };
            let want = log_density(seen.dot(&aview1(&t)).view(), &seen.dot(&covariance).dot(&seen.t()));
            assert_relative_eq!(model.tuning().log_evidence, want, max_relative = 1e-10);
        }
    }
}

#[test]
fn the_posterior_and_its_bands_are_the_books() {
    for rows in [5, 30] {
        let (x, t) = noisy_sine(rows, 2);
        for (bias, bias_alpha) in [(Bias::Free, 0.0), (Bias::Penalized, 2.0)] {
            let model = nine().bias(bias).alpha(2.0).beta(25.0).fit(&x, &t).unwrap();
            let alpha: Vec<_> = [bias_alpha].into_iter().chain([2.0; 9]).collect();
            let (mean, covariance) =
                posterior(&with_constant(&design(model.basis(), &x)), &t, &alpha, &vec![25.0; rows]);
            assert_close(&model.coefficients(), &mean, 1e-10);
            assert_close(&model.covariance().unwrap(), &covariance, 1e-10);
            assert_close(&model.coefficient_sd(), &covariance.diag().sqrt(), 1e-10);

            let at = [-0.2, 0.33, 0.9];
            let (band, features) = (model.predict(&at).unwrap(), with_constant(&design(model.basis(), &at)));
            let variance = features.dot(&covariance).dot(&features.t()).into_diag();
            assert_close(&band.mean, &features.dot(&mean), 1e-10);
            assert_close(&band.predictive_sd, &(&variance + 0.04).sqrt(), 1e-10);
            assert_close(&band.sd, &variance.sqrt(), 1e-10);
            assert_eq!(band.outside, 1);
        }
    }
}

#[test]
fn no_precisions_beat_the_search() {
    let (x, t) = noisy_sine(30, 3);
    let data = Data::new(&x, &t).unwrap();
    let sweep = Sweep::new(1e-12, 1e8, 400);
    for settings in [
        nine(),
        Fit::monomial().degree(3).bias(Bias::Penalized),
        Fit::sigmoid().count(9).scale(0.1),
        nine().beta(10.0),
    ] {
        let best = settings.fit_data(&data).unwrap().tuning().log_evidence;
        let scanned = settings
            .scan(&data, Over::Lambda, sweep)
            .unwrap()
            .table()
            .column(1)
            .fold(f64::MIN, |a, &b| a.max(b));
        assert!(scanned <= best + 1e-9 && best < scanned + 0.01, "{best} against {scanned}");
    }
    let held = nine().alpha(7.0).fit_data(&data).unwrap().tuning().clone();
    assert_relative_eq!(held.beta.unwrap() * held.rss(), 30.0 - held.gamma, max_relative = 1e-9);
}

#[test]
fn leave_one_out_error_is_that_of_refitting() {
    for rows in [8, 25] {
        let (x, t) = noisy_sine(rows, 4);
        let sigma: Vec<_> = (0..rows).map(|row| [0.5, 1.0, 2.0][row % 3]).collect();
        let fit = |x: &[f64], t: &[f64], sigma: &[f64]| {
            nine().lambda(0.01).fit_data(&Data::new(x, t).unwrap().absolute_sigma(sigma).unwrap()).unwrap()
        };
        let data = Data::new(&x, &t).unwrap().absolute_sigma(&sigma).unwrap();
        let miss = |row: usize| {
            let [other_x, other_t, other_sigma] =
                [&x, &t, &sigma].map(|all| [&all[..row], &all[row + 1..]].concat());
            (t[row] - fit(&other_x, &other_t, &other_sigma).predict(&[x[row]]).unwrap().mean[0])
                * data.root_weight(row)
        };
        let want = ((0..rows).map(|row| miss(row).powi(2)).sum::<f64>() / rows as f64).sqrt();
        assert_relative_eq!(fit(&x, &t, &sigma).diagnose(&data).unwrap().loo_rmse, want, max_relative = 1e-9);
        let path = nine().scan(&data, Over::Lambda, Sweep::new(0.01, 0.01, 1)).unwrap();
        assert_relative_eq!(path.points[0].fit.as_ref().unwrap().1, want, max_relative = 1e-9);
    }
}

#[test]
fn cross_validation_finds_the_least_error_on_the_path() {
    let (x, t) = noisy_sine(40, 5);
    let data = Data::new(&x, &t).unwrap();
    let path = nine().scan(&data, Over::Lambda, Sweep::new(1e-9, 1e5, 500)).unwrap().table();
    let least = |column: usize| path.column(column).fold(f64::MAX, |a, &b| a.min(b));
    let fit = |select| nine().select(select).fit_data(&data).unwrap();
    assert!(fit(Select::LeaveOneOut).diagnose(&data).unwrap().loo_rmse <= least(7) * (1.0 + 1e-9));
    assert!(fit(Select::Gcv).tuning().gcv() <= least(8) * (1.0 + 1e-9));
}

#[test]
fn the_extremes_are_named() {
    let x = grid(30);
    let alternating: Vec<_> = (0..30).map(|row| f64::from(row % 2 * 2 - 1)).collect();
    let flat = nine().fit(&x, &alternating).unwrap();
    assert_eq!((flat.tuning().stop, flat.tuning().alpha), (Stop::NoSignal, Some(f64::INFINITY)));

    let parabola: Vec<_> = x.iter().map(|x| 1.0 + x - 2.0 * x * x).collect();
    let exact = Fit::polynomial().fit(&x, &parabola).unwrap();
    assert_eq!((exact.tuning().stop, exact.basis().count(), exact.noise_sd()), (Stop::NoNoise, 2, 0.0));
    assert_close(&exact.powers().unwrap().coefficients, &[1.0, 1.0, -2.0], 1e-13);

    let unconfirmed = nine().fit(&grid(5), &grid(5)).unwrap();
    assert!(unconfirmed.tuning().stop == Stop::TooFewRows && unconfirmed.noise_sd() > 0.0);
    assert_eq!(
        Fit::polynomial().degree(2).lambda(0.0).fit(&x[..3], &alternating[..3]).unwrap().noise_sd(),
        f64::INFINITY
    );

    for settings in [Fit::new(), Fit::gaussian(), Fit::sigmoid(), Fit::polynomial(), nine().ard()] {
        let band = settings.fit(&x, &[5.0; 30]).unwrap().predict(&[0.4]).unwrap();
        assert_close(&[band.mean[0], band.sd[0], band.predictive_sd[0]], &[5.0, 0.0, 0.0], 1e-15);
    }
}

#[test]
fn raw_powers_of_years_keep_their_small_directions() {
    let x: Vec<_> = (0..40).map(|year| 1980.0 + f64::from(year)).collect();
    let t = Random::new(6).observe(&x, |x| (x - 2000.0).powi(2), 1.0);
    let tuned = Fit::monomial().degree(3).bias(Bias::Penalized).alpha(1e-16).beta(1.0).fit(&x, &t).unwrap();
    let least_squares = Fit::polynomial().degree(3).lambda(0.0).fit(&x, &t).unwrap();
    assert_eq!(tuned.tuning().rank, Some(4));
    assert_close(&tuned.predict(&x).unwrap().mean, &least_squares.predict(&x).unwrap().mean, 1e-3);
}

#[test]
fn an_open_shape_is_found() {
    let x = grid(300);
    let t = Random::new(7).observe(&x, |x| 1.0 - 3.0 * x + 4.0 * x.powi(3), 0.01);
    assert_eq!(Fit::polynomial().fit(&x, &t).unwrap().basis().count(), 3);
    let t = Random::new(7).observe(&x, |x| sine(12.0 * x), 0.1);
    for settings in [Fit::gaussian(), Fit::sigmoid(), Fit::gaussian().count(60), Fit::gaussian().width(0.02)]
    {
        assert_relative_eq!(settings.fit(&x, &t).unwrap().noise_sd(), 0.1, max_relative = 0.15);
    }
}

#[test]
fn noise_can_vary_on_a_fixed_basis() {
    let (x, mut random) = (grid(2000), Random::new(8));
    let t: Vec<_> = x.iter().map(|&x| sine(x) + (0.02 + 0.4 * x) * random.normal()).collect();
    let model = nine().noise(Noise::Varying).fit(&x, &t).unwrap();
    assert_relative_eq!(model.noise_sd_at(0.1), 0.06, max_relative = 0.2);
    assert_relative_eq!(model.noise_sd_at(0.9), 0.38, max_relative = 0.2);
}

#[test]
fn samples_have_the_posteriors_mean_and_spread() {
    let (x, t) = noisy_sine(30, 9);
    for settings in [nine(), Fit::gaussian().count(40).width(0.03), Fit::new()] {
        let (model, at) = (settings.fit(&x, &t).unwrap(), [0.0, 0.31, 0.8]);
        let (samples, band) = (model.samples(&at, 4000, 1).unwrap(), model.predict(&at).unwrap());
        assert_close(&samples.mean_axis(ndarray::Axis(0)).unwrap(), &band.mean, 0.01);
        assert_close(&samples.std_axis(ndarray::Axis(0), 1.0), &band.sd, 0.05);
        assert_eq!(model.samples(&at, 2, 1).unwrap(), samples.slice(ndarray::s![..2, ..]));
    }
}

#[test]
fn functions_that_no_row_reaches_keep_their_prior() {
    for rows in [100, 30_000] {
        let x: Vec<_> = grid(rows).iter().map(|x| 0.2 * x).collect();
        let t = Random::new(10).observe(&x, |x| sine(9.0 * x), 0.1);
        let model = Fit::gaussian()
            .range(0.0..=1.0)
            .count(60)
            .width(0.02)
            .bias(Bias::None)
            .alpha(4.0)
            .fit(&x, &t)
            .unwrap();
        let prior = (design(model.basis(), &[0.7]).pow2().sum() / 4.0).sqrt();
        assert_close(
            &[model.predict(&[0.7]).unwrap().sd[0], model.coefficient_sd()[55]],
            &[prior, 0.5],
            1e-12,
        );
    }
}

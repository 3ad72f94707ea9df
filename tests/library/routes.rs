//! The fast routes, held to Householder QR of every row.

use std::sync::atomic::{AtomicUsize, Ordering};

use ndarray::{Array2, s};
use ridge_basis::{Basis, Bias, Data, Fit, Noise, Over, Select, Solver, Span, Sweep};

use crate::oracle::*;

fn layouts(rows: usize) -> [Vec<f64>; 5] {
    let shuffled = Random::new(1).uniform(rows);
    let map = |f: fn(f64) -> f64| shuffled.iter().map(|&x| f(x)).collect();
    [map(|x| x), grid(rows), map(|x| x.powi(6)), map(|x| (x * 37.0).round() / 37.0), map(|x| 1e-6f64.powf(x))]
}

#[test]
fn panels_give_the_fit_of_dense_qr() {
    for x in layouts(50_000) {
        let mut random = Random::new(2);
        let weights: Vec<_> = x.iter().map(|_| (2.0 * random.normal()).exp()).collect();
        for noise in [0.2, 1e-7] {
            let t = random.observe(&x, sine, noise);
            let plain = Data::new(&x, &t).unwrap();
            for data in [plain.clone(), plain.weights(&weights).unwrap()] {
                for settings in [
                    Fit::gaussian().count(51).width(0.3),
                    Fit::gaussian().count(70).width(0.015).bias(Bias::None),
                    Fit::sigmoid().count(20).scale(0.02).bias(Bias::Penalized),
                    Fit::polynomial().degree(25),
                    Fit::gaussian().count(400).width(0.5),
                    Fit::polynomial().degree(4),
                ] {
                    let [quick, dense] = [Solver::Auto, Solver::Svd]
                        .map(|solver| settings.lambda(1e-6).solver(solver).fit_data(&data).unwrap());
                    let [got, want] = [&quick, &dense]
                        .map(|model| model.predict(ndarray::aview1(&x).slice(s![..;137])).unwrap());
                    assert_close(&got.mean, &want.mean, 1e-10);
                    assert_close(&got.sd, &want.sd, 1e-7);
                    assert_close(&[quick.tuning().rmse], &[dense.tuning().rmse], 1e-7);
                }
            }
        }
    }
}

#[test]
fn cells_choose_as_well_as_leaving_out_every_row() {
    for (x, is_weighted) in layouts(12_000).into_iter().zip([true, false].into_iter().cycle()) {
        let mut random = Random::new(4);
        // The noise varies along x, and does not bear out the weights.
        let t: Vec<_> = x.iter().map(|&x| sine(2.0 * x * x) + (0.02 + x) * random.normal()).collect();
        let weights: Vec<_> =
            x.iter().map(|_| if is_weighted { random.normal().exp() } else { 1.0 }).collect();
        let data = Data::new(&x, &t).unwrap().weights(&weights).unwrap();
        for settings in [Fit::gaussian().count(14).select(Select::LeaveOneOut), Fit::polynomial().lambda(0.0)]
        {
            let error =
                |solver| settings.solver(solver).fit_data(&data).unwrap().diagnose(&data).unwrap().loo_rmse;
            // A tenth of what one idle function would add.
            assert_close(&[error(Solver::Auto)], &[error(Solver::Svd)], 0.05 / 12_000.0);
        }
    }
}

#[test]
fn a_scan_of_many_rows_leaves_out_each_exactly() {
    let x = Random::new(5).uniform(30_000);
    let (t, weights) = (Random::new(6).observe(&x, sine, 0.2), Random::new(7).uniform(30_000));
    let (data, given) =
        (Data::new(&x, &t).unwrap().weights(&weights).unwrap(), Fit::gaussian().count(12).width(0.1));
    // One penalty is interpolated, and two are not.
    let error =
        |steps| given.scan(&data, Over::Lambda, Sweep::new(3.0, 30.0, steps)).unwrap().table()[[0, 7]];
    assert_close(&[error(1)], &[error(2)], 1e-12);
}

#[test]
fn many_wide_functions_are_solved_at_their_low_rank() {
    let (x, t) = noisy_sine(500, 8);
    let wide = Fit::gaussian().count(150).width(0.2);
    for settings in [wide, wide.bias(Bias::None), wide.noise(Noise::Varying), wide.ard()] {
        let [quick, dense] =
            [Solver::Auto, Solver::Svd].map(|solver| settings.solver(solver).fit(&x, &t).unwrap());
        assert_same_curve(&quick, &dense, 1e-6);
        assert_close(&[quick.tuning().log_evidence], &[dense.tuning().log_evidence], 1e-8);
    }
}

#[test]
fn fewer_functions_find_the_width_for_very_many() {
    let x = grid(600);
    let t = Random::new(9).observe(&x, |x| sine(3.0 * x * x), 0.1);
    for many in [Fit::gaussian().count(300), Fit::gaussian().count(300).noise(Noise::Varying)] {
        let chosen = many.fit(&x, &t).unwrap();
        let ridge_basis::Family::Gaussian(basis) = chosen.basis() else { panic!("Gaussians were asked for") };
        for factor in [0.8, 0.9, 1.1, 1.25] {
            let other = many.width(factor * basis.width()).fit(&x, &t).unwrap();
            assert!(other.tuning().log_evidence < chosen.tuning().log_evidence + 0.1, "{factor}");
        }
    }
}

#[test]
fn panels_lose_nothing_to_unix_times() {
    let seconds: Vec<_> = (0..30_000).map(|row| f64::from(row) / 64.0).collect();
    let times: Vec<_> = seconds.iter().map(|second| second + 1.7e9).collect();
    let t = Random::new(3).observe(&seconds, |x| (x / 30.0).sin(), 0.1);
    let fit = |x: &[f64]| {
        Fit::gaussian()
            .range(x[0]..=x[0] + 480.0)
            .count(31)
            .width(20.0)
            .fit(x, &t)
            .unwrap()
            .predict(x)
            .unwrap()
    };
    assert_close(&fit(&times).mean, &fit(&seconds).mean, 1e-11);
}

#[test]
fn tabulated_predictions_are_the_direct_ones() {
    let x = grid(3000);
    let t = Random::new(4).observe(&x, |x| sine(x) + (-((x - 0.4) / 0.004).powi(2)).exp(), 0.02);
    let many: Vec<_> = Random::new(5).uniform(150_000).iter().map(|x| 1.2 * x - 0.1).collect();
    for settings in [
        Fit::gaussian().count(51).width(0.03),
        Fit::sigmoid().count(12).scale(0.05),
        Fit::polynomial().degree(9),
        Fit::new(),
    ] {
        let model = settings.fit(&x, &t).unwrap();
        for order in 0..=2 {
            let (all, few) =
                (model.derivative(order, &many).unwrap(), model.derivative(order, &many[..900]).unwrap());
            // The automatic fit cuts its Gaussians off where they are 1e-7, which a table smooths over.
            let tolerance = if settings == Fit::new() { 1e-6 } else { 1e-11 };
            assert_close(all.mean.slice(s![..900]), &few.mean, tolerance);
            assert_close(all.sd.slice(s![..900]), &few.sd, tolerance.max(1e-9));
        }
    }
}

#[test]
fn the_default_takes_the_gram_matrix_only_where_it_keeps_the_digits() {
    let mut random = Random::new(6);
    for closeness in [1.0, 1e-2, 1e-7] {
        let mut x = random.matrix(600, 30) + 1e3;
        let twin = &x.column(0) + &(closeness * &random.matrix(600, 1).column(0));
        x.column_mut(1).assign(&twin);
        let t = x.sum_axis(ndarray::Axis(1)) + random.matrix(600, 1).column(0);
        let fit = |solver| Fit::linear().lambda(1e-18).solver(solver).fit(&x, &t).unwrap().coefficients();
        assert_close(&fit(Solver::Auto), &fit(Solver::Svd), 1e-7);
    }
}

#[test]
fn a_spectrum_with_a_few_weak_directions_is_accurate() {
    let x = Random::new(7).uniform(3000);
    let t = Random::new(8).observe(&x, |x| sine(9.0 * x), 0.1);
    let fit = |solver| Fit::gaussian().count(150).width(0.01).solver(solver).fit(&x, &t).unwrap();
    assert_same_curve(&fit(Solver::Auto), &fit(Solver::Svd), 1e-9);
}

#[test]
fn strides_and_thread_counts_change_no_bit() {
    let x = Random::new(9).uniform(200_000);
    let t = Random::new(10).observe(&x, sine, 0.2);
    let both = Array2::from_shape_fn((x.len(), 2), |(row, column)| [x[row], t[row]][column]);
    for settings in
        [Fit::gaussian().count(30).width(0.05), Fit::polynomial().degree(3).lambda(0.0), Fit::new()]
    {
        let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let alone = on(1).install(|| settings.fit(&x, &t).unwrap().predict(&x).unwrap());
        let together = on(5).install(|| {
            settings.fit(both.column(0), both.column(1)).unwrap().predict(both.column(0)).unwrap()
        });
        assert!(alone == together);
    }
}

/// Local functions in no order, with the hints that open the fast path.
#[derive(Clone)]
struct Scattered<'a> {
    evaluations: &'a AtomicUsize,
}

impl Scattered<'_> {
    fn centre(function: usize) -> f64 {
        (function * 17 % 40) as f64 / 39.0
    }
}

impl Basis for Scattered<'_> {
    fn count(&self) -> usize {
        40
    }
    fn value(&self, function: usize, x: &[f64]) -> f64 {
        self.evaluations.fetch_add(1, Ordering::Relaxed);
        (-((x[0] - Self::centre(function)) / 0.02).powi(2)).exp()
    }
    fn finest_scale(&self, _: Span) -> Option<f64> {
        Some(0.02)
    }
    fn support(&self, function: usize) -> Span {
        Span::around(Self::centre(function), 0.13)
    }
}

#[test]
fn a_basis_of_ones_own_takes_the_fast_path() {
    let fit = |x: &[f64], t: &[f64]| {
        let evaluations = AtomicUsize::new(0);
        let own =
            Fit::new().fit_basis(Scattered { evaluations: &evaluations }, &Data::new(x, t).unwrap()).unwrap();
        let count = evaluations.load(Ordering::Relaxed);
        assert_same_curve(
            &own,
            &Fit::gaussian().count(40).width(0.02).solver(Solver::Svd).fit(x, t).unwrap(),
            1e-10,
        );
        count
    };
    let [few, many] = [20_000, 100_000].map(|rows| noisy_sine(rows, 11)).map(|(x, t)| fit(&x, &t));
    // Panels evaluate the basis at their own nodes, and never at the rows.
    assert!(few > 0 && many <= few, "{few} evaluations, and {many} at five times the rows");
}

#[test]
fn exact_data_have_no_noise_through_panels_too() {
    let x = Random::new(12).uniform(200_000);
    let t: Vec<_> = x.iter().map(|x| 1.0 + x - 2.0 * x.powi(5)).collect();
    let model = Fit::polynomial().fit(&x, &t).unwrap();
    assert_eq!((model.basis().count(), model.noise_sd()), (5, 0.0));
}

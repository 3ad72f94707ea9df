//! Interactions, and the bands.

use ridge_basis::ndarray::{Array1, Array2, array, s};
use ridge_basis::{Basis, Data, Fit, Radial};

use crate::{Random, Truth, assert_below, automatic, judged, rms, saddle, sine_and_line};

#[test]
fn interactions_are_found_with_the_columns_that_take_part() {
    let mut random = Random::new(1);
    let x = random.table(400, 4);
    let truth: Truth = |x| saddle(x) + x[2];
    let t = random.observe(&x, truth, 0.1);
    let model = automatic().fit(&x, &t).unwrap();
    assert_below(judged(&model, truth).0, 0.04);
    let found: Vec<_> = model.influences().iter().map(|own| (own.matters(), own.interacts)).collect();
    assert_eq!(found, [(true, true), (true, true), (true, false), (false, false)]);
    assert!(judged(&automatic().interactions(false).fit(&x, &t).unwrap(), truth).0 > 0.3);
}

#[test]
fn an_effect_is_the_mean_of_the_predictions_with_that_column_held() {
    // Of many rows, some stand for the rest.
    assert_effect_is_a_mean(200, 1e-6);
    assert_effect_is_a_mean(5_000, 0.01);
}

fn assert_effect_is_a_mean(rows: usize, within: f64) {
    let mut random = Random::new(2);
    let x = random.table(rows, 2);
    let model = automatic().fit(&x, &random.observe(&x, saddle, 0.1)).unwrap();
    let held_at = |value: f64| {
        let mut held = x.clone();
        held.column_mut(1).fill(value);
        model.predict(&held).unwrap().mean.mean().unwrap()
    };
    let effect = model.effect(1, &[0.1, 0.8]).unwrap().mean;
    assert_below((effect[1] - effect[0] - (held_at(0.8) - held_at(0.1))).abs(), within);
}

#[test]
fn of_many_columns_only_those_that_matter_interact() {
    let mut random = Random::new(8);
    let x = random.table(300, 100);
    let truth: Truth = |x| 4.0 * x[0] * x[99];
    let model = automatic().fit(&x, &random.observe(&x, truth, 0.1)).unwrap();
    let interacting: Vec<_> = (0..100).filter(|&column| model.influences()[column].interacts).collect();
    assert_eq!(interacting, [0, 99]);
    assert_below(judged(&model, truth).0, 0.06);
}

#[test]
fn a_narrow_peak_is_a_feature_and_not_wild_rows() {
    let mut random = Random::new(3);
    let x = random.table(900, 2);
    let truth: Truth = |x| (-((x[0] - 0.4).powi(2) + (x[1] - 0.6).powi(2)) / 0.005).exp();
    let model = automatic().fit(&x, &random.observe(&x, truth, 0.02)).unwrap();
    assert_below((model.predict(&array![[0.4, 0.6]]).unwrap().mean[0] - 1.0).abs(), 0.15);
}

#[test]
fn a_surface_with_no_noise_is_followed_closely() {
    let x = Random::new(4).table(300, 3);
    assert_below(judged(&automatic().fit(&x, &crate::truth_at(&x, saddle)).unwrap(), saddle).0, 2e-3);
}

#[test]
fn bands_hold_the_truth_from_thirty_rows_up() {
    for (rows, truth) in [(30, sine_and_line as Truth), (30, saddle), (100, saddle)] {
        let held = |seed| {
            let mut random = Random::new(seed);
            let x = random.table(rows, 3);
            judged(&automatic().fit(&x, &random.observe(&x, truth, 0.2)).unwrap(), truth).1
        };
        let held = (0..30).map(held).sum::<f64>() / 30.0;
        assert!((0.9..0.995).contains(&held), "{rows} rows: {held}");
    }
}

#[test]
fn the_band_widens_in_a_hole_and_stays_wide_far_away() {
    let mut random = Random::new(5);
    let all = random.table(600, 2);
    let outside: Vec<_> =
        (0..600).filter(|&row| (all[[row, 0]] - 0.5).hypot(all[[row, 1]] - 0.5) > 0.3).collect();
    let x = all.select(ridge_basis::ndarray::Axis(0), &outside);
    let truth: Truth = |x| (9.0 * x[0]).sin() * (9.0 * x[1]).cos();
    let model = automatic().fit(&x, &random.observe(&x, truth, 0.05)).unwrap();
    let sd = model.predict(&array![[0.1, 0.5], [0.5, 0.5], [3.0, 3.0], [30.0, -30.0]]).unwrap().sd;
    assert!(sd[1] > 3.0 * sd[0] && sd[2] > 0.5 && sd[3] >= sd[2], "{sd}");
    assert!(model.effect(0, &[5.0]).unwrap().sd[0] > 0.2);
}

#[test]
fn threads_change_no_bit() {
    let mut random = Random::new(6);
    let x = random.table(2_500, 2);
    let t = random.observe(&x, saddle, 0.3);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| automatic().fit(&x, &t).unwrap().coefficients())
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn given_gaussians_are_the_formula_and_least_squares_finds_their_weights() {
    let mut random = Random::new(7);
    let (centres, x, widths) = (random.table(5, 2), random.table(37, 2), [0.3, 0.7]);
    let basis = Radial::new(&centres, &widths).unwrap();
    let want = Array2::from_shape_fn((37, 5), |(row, centre)| {
        (-((&x.row(row) - &centres.row(centre)) / array![0.3, 0.7]).pow2().sum()).exp()
    });
    let mut design = Array2::zeros((37, 5));
    basis.design(x.view(), design.view_mut());
    assert_below((design - &want).abs().sum(), 1e-12);
    assert_eq!(basis.centres(), centres);

    let weights: Array1<f64> = array![1.0, -2.0, 3.0, 0.5, -1.0];
    let t = want.dot(&weights);
    let model = Fit::new().lambda(0.0).fit_basis(basis, &Data::new(&x, &t).unwrap()).unwrap();
    assert_below(rms(&model.coefficients().slice(s![1..]) - &weights), 1e-9);
}

//! A curve for each column.

use std::f64::consts::TAU;

use ridge_basis::ndarray::{Array1, array};
use ridge_basis::{Data, Fit, Warning};

use crate::{Random, assert_below, automatic, judged, rms, sine_and_line};

#[test]
fn each_column_gets_its_own_curve_and_an_idle_one_none() {
    // The larger table is read from a grid.
    for (rows, most) in [(600, 0.05), (20_000, 0.01)] {
        let mut random = Random::new(1);
        let x = random.table(rows, 3);
        let model = automatic().fit(&x, &random.observe(&x, sine_and_line, 0.3)).unwrap();
        let grid = Array1::linspace(0.0, 1.0, 50);
        let truths: [fn(f64) -> f64; 3] = [|x| (TAU * x).sin(), |x| 2.0 * x, |_| 0.0];
        for (column, truth) in truths.into_iter().enumerate() {
            let want = grid.mapv(truth) - x.column(column).mapv(truth).mean().unwrap();
            assert_below(rms(model.effect(column, &grid).unwrap().mean - want), most);
            assert_below(model.effect(column, x.column(column)).unwrap().mean.mean().unwrap().abs(), 1e-4);
        }
        let found: Vec<_> = model.influences().iter().map(|own| (own.matters(), own.is_curved)).collect();
        assert_eq!(found, [(true, true), (true, false), (false, false)]);
        assert_below((model.influences()[0].size - 0.5f64.sqrt()).abs(), 0.03);
        assert!(!model.interactions().unwrap().are_clear());
    }
}

#[test]
fn the_left_out_error_of_many_rows_is_that_of_their_leverages() {
    let mut random = Random::new(7);
    let x = random.table(15_000, 2);
    let t = random.observe(&x, |x| (40.0 * x[0]).sin() + x[1], 0.3);
    let model = automatic().interactions(false).fit(&x, &t).unwrap();
    let fit = model.predict(&x).unwrap();
    let want = rms((&t - &fit.mean) / (1.0 - (fit.sd / model.noise_sd()).pow2()));
    let got = model.diagnose(&Data::new(&x, &t).unwrap()).unwrap().loo_rmse;
    assert_below((got - want).abs(), 0.1 * (want - model.tuning().rmse));
}

#[test]
fn a_column_gets_narrower_gaussians_while_they_are_wanted() {
    let mut random = Random::new(2);
    let x = random.table(5_000, 2);
    let truth: crate::Truth = |x| (25.0 * TAU * x[0]).sin() + x[1];
    let model = automatic().interactions(false).fit(&x, &random.observe(&x, truth, 0.2)).unwrap();
    assert_below(judged(&model, truth).0, 0.05);
    assert_eq!(model.interactions(), None);
}

#[test]
fn a_column_that_spans_decades_is_followed_at_both_ends() {
    let mut random = Random::new(3);
    let mut x = random.table(300, 2);
    let t = random.observe(&x, sine_and_line, 0.1);
    x.column_mut(0).mapv_inplace(|x| 10f64.powf(5.0 * x));
    let model = automatic().fit(&x, &t).unwrap();
    let fit = model.predict(&array![[10f64.powf(1.25), 0.5], [10f64.powf(3.75), 0.5]]).unwrap();
    assert_below(rms(fit.mean - array![2.0, 0.0]), 0.08);
}

#[test]
fn units_and_origins_change_nothing() {
    let mut random = Random::new(4);
    let x = random.table(150, 2);
    let t = random.observe(&x, crate::saddle, 0.1);
    let want = automatic().fit(&x, &t).unwrap().predict(&x).unwrap();
    for (unit, origin) in [(1e-120, 0.0), (1e120, 0.0), (3.0, 1e4)] {
        let moved = x.mapv(|x| origin + unit * x);
        let got = automatic().fit(&moved, &t.mapv(|t| origin + unit * t)).unwrap().predict(&moved).unwrap();
        assert_below(rms((got.mean - origin) / unit - &want.mean), 1e-4);
        assert_below(rms(got.sd / unit - &want.sd), 1e-4);
    }
}

#[test]
fn a_plane_says_when_curves_would_do_far_better() {
    let names_curves = |truth: crate::Truth| {
        let mut random = Random::new(5);
        let x = random.table(300, 4);
        let t = random.observe(&x, truth, 0.1);
        let data = Data::new(&x, &t).unwrap();
        let warnings = Fit::new().fit_data(&data).unwrap().diagnose(&data).unwrap().warnings;
        warnings.iter().any(|warning| matches!(warning, Warning::Curved(_)))
    };
    assert!(names_curves(sine_and_line));
    assert!(names_curves(|x| 6.0 * (x[0] - 0.5) * (x[2] - 0.5)));
    assert!(!names_curves(|x| x[0] - x[3]));

    // The runs of a designed experiment come in cycles.
    let x = ridge_basis::ndarray::Array2::from_shape_fn((336, 2), |(row, column)| {
        [row / 14, row % 14][column] as f64
    });
    let t = Random::new(5).observe(&x, |x| (x[1] / 3.0).exp(), 0.1);
    let data = Data::new(&x, &t).unwrap();
    let warnings = Fit::new().fit_data(&data).unwrap().diagnose(&data).unwrap().warnings;
    assert!(warnings.iter().any(|warning| warning.to_string().contains("--basis auto")));
}

#[test]
fn a_linear_effect_is_the_coefficient_times_the_distance_from_the_mean() {
    let mut random = Random::new(6);
    let x = random.table(40, 3);
    let model = Fit::linear().lambda(0.0).fit(&x, &random.observe(&x, sine_and_line, 0.1)).unwrap();
    let (effect, distance) = (model.effect(1, &[2.0]).unwrap(), 2.0 - x.column(1).mean().unwrap());
    assert_below((effect.mean[0] - model.coefficients()[2] * distance).abs(), 1e-12);
    assert_below((effect.sd[0] - model.coefficient_sd()[2] * distance).abs(), 1e-12);
}

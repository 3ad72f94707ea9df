//! What is refused, and what is odd but has an answer.

use ridge_basis::errors::{DataError, MethodError};
use ridge_basis::limits::{MAX_AUTOMATIC_COLUMNS, MAX_LEVELS};
use ridge_basis::ndarray::{Array1, Array2, array};
use ridge_basis::{Data, Error, Fit, Noise, Radial, Warning};

use crate::{Random, assert_below, automatic, rms};

#[track_caller]
fn assert_refused<T>(result: Result<T, impl std::fmt::Display>, naming: &str) {
    let message = result.err().expect("an error").to_string();
    assert!(message.contains(naming), "{message}");
}

#[test]
fn what_cannot_apply_is_refused() {
    let mut random = Random::new(1);
    let (x, t) = (random.table(20, 2), Array1::linspace(1.0, 2.0, 20));
    assert_refused(automatic().fit(&random.table(20, MAX_AUTOMATIC_COLUMNS + 1), &t), "at most 256");
    assert_refused(automatic().noise(Noise::Correlated).fit(&x, &t), "several x columns");
    assert_refused(automatic().periods(&[1.0]).fit(&x, &t), "period");
    assert_refused(automatic().fit(&Array2::ones((20, 2)), &t), "constant");
    assert_refused(Fit::new().interactions(false).fit(&x, &t), "no-interactions");
    assert_refused(automatic().interactions(false).fit(&t, &t), "one x column");
    assert_refused(automatic().fit(&x, &t).unwrap().effect(2, &[0.0]), "no x column 2");
    assert_refused(automatic().fit(&x, &t).unwrap().effect(0, &[f64::NAN]), "finite");

    assert_refused(Data::new(&x, &t).unwrap().factors(&[0]), "the number of a level");
    assert_refused(Data::new(&x, &t).unwrap().factors(&[2]), "no x column 2");
    assert_refused(Data::new(&[0.0, MAX_LEVELS as f64], &[1.0, 2.0]).unwrap().factors(&[0]), "at most 2000");
    let levels = Data::new(&[0.0, 1.0, 1.0], &[1.0, 2.0, 3.0]).unwrap().factors(&[0]).unwrap();
    assert_refused(Fit::polynomial().fit_data(&levels), "factor");
    assert_refused(Fit::new().log_x(true).fit_data(&levels), "factor");

    assert_refused(Radial::new(&x, &[1.0]), "widths");
    assert_refused(Radial::new(&x, &[1.0, 0.0]), "width");
    assert_refused(Radial::new(&array![[0.0, f64::NAN]], &[1.0, 1.0]), "centre");
    assert_refused(Radial::new(&Array2::zeros((0, 2)), &[1.0, 1.0]), "centres");
}

#[test]
fn a_constant_y_is_its_own_fit_and_noise_has_no_trend() {
    let mut random = Random::new(2);
    let x = random.table(200, 3);
    let model = automatic().fit(&x, &Array1::from_elem(200, 7.5)).unwrap();
    assert_eq!((model.predict(&x).unwrap().mean, model.noise_sd()), (Array1::from_elem(200, 7.5), 0.0));
    let model = automatic().fit(&x, &random.observe(&x, |_| 0.0, 1.0)).unwrap();
    assert!(model.warnings().contains(&Warning::NoTrend));
}

#[test]
fn a_constant_column_and_a_repeated_one_do_no_harm() {
    let mut random = Random::new(3);
    let mut x = random.table(200, 4);
    let first = x.column(0).to_owned();
    x.column_mut(2).assign(&first);
    x.column_mut(3).fill(5.0);
    let model = automatic().fit(&x, &random.observe(&x, crate::sine_and_line, 0.1)).unwrap();
    assert_below(rms(model.predict(&x).unwrap().mean - crate::truth_at(&x, crate::sine_and_line)), 0.04);
    assert!(model.predict(&Array2::zeros((0, 4))).unwrap().mean.is_empty());
    assert_eq!(model.effect(3, &[5.0]).unwrap().mean[0], 0.0);
}

#[test]
fn any_small_table_has_finite_answers_or_an_error() {
    const VALUES: [f64; 9] = [0.0, 1.0, 1.0, 2.0, -3.5, 1e9, 1e-200, 1e300, -1e300];
    const ORDINARY: usize = 6;
    let mut fitted = 0;
    for seed in 0..400 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (rows, columns, kinds) =
            (random.usize(1..14), random.usize(2..5), random.usize(2..=VALUES.len()));
        let x = Array2::from_shape_simple_fn((rows, columns), || VALUES[random.usize(..kinds)]);
        let t = Array1::from_shape_simple_fn(rows, || VALUES[random.usize(..kinds)]);
        let answer = automatic().fit(&x, &t).and_then(|model| Ok((model.predict(&x)?, model)));
        let (fit, model) = match answer {
            Ok(answer) => answer,
            Err(Error::Method(MethodError::ConstantColumns)) => continue,
            Err(Error::Data(DataError::Overflow)) if kinds > ORDINARY => continue,
            Err(error) => panic!("seed {seed}: {error}"),
        };
        assert!(fit.mean.iter().chain(&fit.sd).all(|value| value.is_finite()), "seed {seed}");
        model.diagnose(&Data::new(&x, &t).unwrap()).unwrap();
        fitted += 1;
    }
    assert!(fitted > 300, "{fitted}");
}

//! Each refusal names its cause.

use ndarray::Array2;
use ridge_basis::{Bias, Data, Error, Fit, Noise, Over, Select, Sweep, fit};

use crate::oracle::*;

#[track_caller]
fn assert_says<T>(result: Result<T, impl Into<Error>>, words: &str) {
    let message = result.err().expect("a refusal").into().to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

#[test]
fn bad_rows_are_refused_with_their_place() {
    let (x, mut t) = noisy_sine(300_000, 1);
    t[250_001] = f64::NAN;
    assert_says(fit(&x, &t), "y is NaN at row 250001");
    let mut columns = Array2::zeros((200, 3));
    columns[[133, 2]] = f64::INFINITY;
    assert_says(fit(&columns, &t[..200]), "x is inf at row 133");
    assert_says(fit(&x[..3], &t[..4]), "x has 3 rows but y has 4");
    assert_says(fit(&x[..0], &t[..0]), "no rows");
    assert_says(fit(&Array2::zeros((0, 2)), &t[..0]), "no rows");
    assert_says(fit(&Array2::zeros((2, 0)), &t[..2]), "x columns");
    assert_says(fit(&[2.0; 5], &t[..5]), "every x is 2.0");
    let data = || Data::new(&x[..3], &t[..3]).unwrap();
    assert_says(data().sigma(&[1.0, 0.0, 1.0]), "sigma is 0.0 at row 1");
    assert_says(data().sigma(&[1.0, 1e-16, 1.0]), "sigma is 1e-16 at row 1");
    assert_says(fit(&[&x[..40], &[1e20]].concat(), &t[..41]), "x = 1e20");
    assert_says(data().weights(&[1.0, 1.0, -1.0]), "weight is -1.0 at row 2");
    assert_says(Fit::new().fit_data(&data().weights(&[0.0; 3]).unwrap()), "no rows");
    assert_says(Fit::monomial().degree(9).fit(&[1.0, 1e100, 2.0], &t[..3]), "row 1");
}

#[test]
fn bad_settings_are_refused_by_name() {
    let (x, t) = noisy_sine(30, 2);
    for (settings, words) in [
        (Fit::new().width(0.0), "width"),
        (Fit::sigmoid().scale(-1.0), "scale"),
        (Fit::new().lambda(-1.0), "lambda"),
        (Fit::new().lambda(f64::NAN), "lambda"),
        (Fit::new().beta(0.0), "beta"),
        (Fit::new().count(1_000_000_000), "1000000000"),
        (Fit::new().degree(usize::MAX), "degree"),
        (Fit::new().iterations(usize::MAX), "iterations"),
        (Fit::gaussian().range(1.0..=0.0), "range"),
        (Fit::gaussian().degree(3), "degree does not apply"),
        (Fit::sigmoid().width(0.1), "width does not apply"),
        (Fit::polynomial().standardize(false), "standardize does not apply"),
        (Fit::new().bias(Bias::None), "bias does not apply"),
        (Fit::new().width(0.1).scale(0.1), "width does not go with scale"),
        (Fit::new().lambda(1.0).alpha(1.0), "lambda does not go with alpha"),
        (Fit::new().lambda(1.0).select(Select::Gcv), "lambda does not go with select"),
        (Fit::new().beta(1.0).noise(Noise::Varying), "varying noise"),
    ] {
        let error = settings.fit(&x, &t).unwrap_err();
        assert!(error.is_usage(), "{error}");
        assert_says::<()>(Err(error), words);
    }
    let data = Data::new(&x, &t).unwrap();
    assert_says(Fit::new().degree(3).scan(&data, Over::Degree, Sweep::default()), "degree");
    assert_says(Fit::new().scan(&data, Over::Alpha, Sweep::new(0.0, None, None)), "from");
    assert_says(Fit::new().scan(&data, Over::Count, Sweep::new(None, 1e12, None)), "steps");
}

#[test]
fn bad_questions_are_refused() {
    let (x, t) = noisy_sine(30, 3);
    let model = Fit::polynomial().degree(5).fit(&x, &t).unwrap();
    assert_says(model.predict(&[0.5, f64::NAN]), "row 1");
    assert_says(model.predict(&[1e300]), "too large");
    assert_says(model.predict(&Array2::zeros((1, 2))), "1 x column");
    assert_says(model.derivative(3, &[0.5]), "0, 1 or 2");
    assert_says(fit(&Random::new(4).matrix(30, 2), &t).unwrap().peaks(), "several x columns");
    assert_eq!(model.predict(&x[..0]).unwrap().mean.len(), 0);
}

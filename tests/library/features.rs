//! Many columns, and least squares to the last digit.

use ndarray::{Array1, Array2, Axis, array, concatenate, s};
use ridge_basis::{Bias, Data, Fit, Select};

use crate::oracle::*;

#[test]
fn standardised_ridge_penalises_each_column_by_its_variance() {
    // The second shape has more columns than rows.
    for (rows, columns) in [(50, 4), (12, 40)] {
        let mut random = Random::new(1);
        let x = random.matrix(rows, columns)
            * Array1::from_shape_fn(columns, |column| 10f64.powi(column as i32 % 3))
            + 3.0;
        let t = (&x.column(0) * 2.0 + random.matrix(rows, 1).column(0)).to_vec();
        let model = Fit::linear().alpha(3.0).beta(1.0).fit(&x, &t).unwrap();
        let alpha: Vec<_> = [0.0].into_iter().chain(3.0 * x.var_axis(Axis(0), 0.0)).collect();
        let (mean, covariance) = posterior(&with_constant(&x), &t, &alpha, &vec![1.0; rows]);
        assert_close(&model.coefficients(), &mean, 1e-9);
        assert_close(&model.coefficient_sd(), &covariance.diag().sqrt(), 1e-9);
        let new = with_constant(&random.matrix(3, columns));
        let variance = new.dot(&covariance).dot(&new.t()).into_diag();
        assert_close(&model.predict(new.slice(s![.., 1..])).unwrap().sd, &variance.sqrt(), 1e-9);
    }
}

#[test]
fn constant_and_duplicate_columns_get_the_solution_of_least_norm() {
    let mut random = Random::new(2);
    let x = random.matrix(40, 2);
    let t = x.dot(&array![4.0, -1.0]) + random.matrix(40, 1).column(0);
    let extended = concatenate![Axis(1), x, x.slice(s![.., ..1]), Array2::from_elem((40, 1), 0.1)];
    let [plain, model] = [&x, &extended].map(|x| Fit::linear().lambda(0.0).fit(x, &t).unwrap());
    let want = plain.coefficients();
    assert_close(&model.coefficients(), &[want[0], want[1] / 2.0, want[2], want[1] / 2.0, 0.0], 1e-12);
    assert_close(&[model.noise_sd()], &[plain.noise_sd()], 1e-12);
    assert_eq!(model.tuning().rank, Some(3));
    for settings in [Fit::new(), Fit::new().ard(), Fit::new().select(Select::LeaveOneOut)] {
        let coefficients = settings.fit(&extended, &t).unwrap().coefficients();
        assert!((coefficients[1] + coefficients[3] - 4.0).abs() < 0.5 && coefficients[4] == 0.0);
    }
}

#[test]
fn least_squares_has_the_classical_standard_errors() {
    let (x, t) = noisy_sine(25, 3);
    let model = Fit::polynomial().degree(3).lambda(0.0).fit(&x, &t).unwrap();
    let powers = Array2::from_shape_fn((25, 4), |(row, power)| x[row].powi(power as i32));
    let (mean, unit_covariance) = posterior(&powers, &t, &[0.0; 4], &[1.0; 25]);
    let variance = (powers.dot(&mean) - ndarray::aview1(&t)).pow2().sum() / 21.0;
    assert_close(&model.powers().unwrap().coefficients, &mean, 1e-10);
    assert_close(&model.powers().unwrap().sd, &(&unit_covariance.diag() * variance).sqrt(), 1e-10);
}

/// Sixth differences are orthogonal to every quintic, so adding them leaves the exact answer at 1.
#[test]
fn least_squares_is_exact_under_huge_residuals_and_a_poor_condition() {
    let x: Vec<_> = (0..21).map(|row| f64::from(100 + row)).collect();
    let difference = [1.0, -6.0, 15.0, -20.0, 15.0, -6.0, 1.0];
    let t: Vec<_> = (0..21)
        .map(|row| (0..6).map(|power| x[row].powi(power)).sum::<f64>() + 1e6 * difference[row % 7])
        .collect();
    let powers = Array2::from_shape_fn((21, 5), |(row, column)| x[row].powi(column as i32 + 1));
    for coefficients in [
        Fit::polynomial().degree(5).lambda(0.0).fit(&x, &t).unwrap().powers().unwrap().coefficients,
        Fit::monomial().degree(5).lambda(0.0).fit(&x, &t).unwrap().coefficients(),
        Fit::monomial().degree(5).bias(Bias::Penalized).lambda(0.0).fit(&x, &t).unwrap().coefficients(),
        Fit::linear().lambda(0.0).fit(&powers, &t).unwrap().coefficients(),
    ] {
        assert_close(&coefficients, &[1.0; 6], 1e-13);
    }
}

#[test]
fn an_equation_far_from_zero_is_written_about_the_middle() {
    let x: Vec<_> = (0..30).map(|second| 1.7e9 + f64::from(second)).collect();
    let t: Vec<_> = x.iter().map(|x| (x - 1_700_000_015.0).powi(2)).collect();
    let equation = Fit::polynomial().degree(2).lambda(0.0).fit(&x, &t).unwrap().equation().unwrap();
    assert!(equation.ends_with("+ 1.0*(x - 1700000015.0)^2"), "{equation}");
}

#[test]
fn relevance_drops_idle_columns_exactly_and_ends_at_a_maximum() {
    for (rows, columns) in [(80, 30), (40, 300)] {
        let mut random = Random::new(4);
        let x = random.matrix(rows, columns);
        let t = 3.0 * &x.column(4) - 2.0 * &x.column(17) + 0.1 * &random.matrix(rows, 1).column(0);
        let model = Fit::linear().ard().fit(&x, &t).unwrap();
        let weights = model.coefficients().slice_move(s![1..]);
        assert_close(&[weights[4], weights[17]], &[3.0, -2.0], 0.03);
        assert!(weights.iter().filter(|&&weight| weight == 0.0).count() >= columns / 2);
        assert!(model.tuning().log_evidence > ridge_basis::fit(&x, &t).unwrap().tuning().log_evidence + 20.0);
        assert!(model.diagnose(&Data::new(&x, &t).unwrap()).unwrap().loo_rmse < 0.15);
    }
}

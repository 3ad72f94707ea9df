//! Results that have one right value.

use approx::assert_relative_eq;
use ridge_basis::{Basis, Bias, Data, Fit, Polynomial, Regression, Select, Solver};

use crate::oracle::*;

#[test]
fn with_no_constant_a_polynomial_is_least_squares_through_the_origin() {
    for offset in [0.1, -0.4, 2000.0] {
        let x: Vec<_> = grid(30).iter().map(|x| x + offset).collect();
        let t = Random::new(1).observe(&x, |x| 2.0 + x, 0.1);
        let (settings, data) = (Fit::new().bias(Bias::None).lambda(0.0), Data::new(&x, &t).unwrap());
        let slope = x.iter().zip(&t).map(|(x, t)| x * t).sum::<f64>() / x.iter().map(|x| x * x).sum::<f64>();
        assert_close(
            &settings.degree(1).fit_data(&data).unwrap().powers().unwrap().coefficients,
            &[0.0, slope],
            1e-14,
        );

        let basis = Polynomial::spanning(data.span(), 3).unwrap();
        let mut stream = Regression::new(basis);
        stream.observe_data(&data).unwrap();
        let models = [
            settings.degree(3).fit_data(&data).unwrap(),
            settings.fit_basis(basis, &data).unwrap().into_family(),
            stream.fit(&settings).unwrap().into_family(),
        ];
        for model in models {
            let origin = model.predict(&[0.0]).unwrap();
            assert_eq!(
                (origin.mean[0], origin.sd[0], model.powers().unwrap().coefficients[0]),
                (0.0, 0.0, 0.0)
            );
            // Least squares leaves residuals that are orthogonal to x, x² and x³, and so to these.
            let residuals = model.residuals(&x, &t).unwrap();
            for power in 0..3 {
                let product: f64 =
                    x.iter().zip(&residuals).map(|(x, r)| r * x * (x - offset).powi(power)).sum();
                assert!(product.abs() < 1e-9 * (1.0 + offset * offset), "{product} at {offset}");
            }
        }
    }
}

#[test]
fn polynomials_through_the_origin_have_their_derivatives_and_integrals() {
    let x: Vec<_> = grid(20).iter().map(|x| 1.0 + 2.0 * x).collect();
    let t: Vec<_> = x.iter().map(|x| x * x * x - 2.0 * x).collect();
    let model = Fit::polynomial().bias(Bias::None).fit(&x, &t).unwrap();
    assert_eq!(model.basis().count(), 3);
    assert_close(&[1, 2].map(|order| model.derivative(order, &[2.0]).unwrap().mean[0]), &[10.0, 12.0], 1e-12);
    assert_relative_eq!(model.integral(0.0, 3.0).unwrap().mean, 11.25, max_relative = 1e-12);
}

#[test]
fn the_normal_equations_give_way_where_they_have_lost_their_digits() {
    let (x, t) = noisy_sine(101, 2);
    for settings in [
        Fit::gaussian().count(20),
        Fit::sigmoid(),
        Fit::gaussian().count(40).select(Select::Gcv),
        Fit::gaussian().count(30).width(0.4).lambda(1e-14),
    ] {
        let [normal, svd] =
            [Solver::Normal, Solver::Svd].map(|solver| settings.solver(solver).fit(&x, &t).unwrap());
        assert_same_curve(&normal, &svd, 1e-5);
    }
}

#[test]
fn rows_with_error_bars_can_be_masked_in_either_order() {
    let (x, t) = noisy_sine(30, 3);
    let sigma: Vec<_> = (0..30).map(|row| 0.1 + 0.05 * f64::from(row)).collect();
    let mask: Vec<_> = (0..30).map(|row| 4.0 * f64::from(row < 20)).collect();
    let all = || Data::new(&x, &t).unwrap();
    let kept = Data::new(&x[..20], &t[..20]).unwrap().absolute_sigma(&sigma[..20]).unwrap();
    for settings in [Fit::polynomial().degree(2).lambda(0.0), Fit::gaussian().count(6), Fit::new()] {
        for masked in [
            all().absolute_sigma(&sigma).unwrap().weights(&mask).unwrap(),
            all().weights(&mask).unwrap().absolute_sigma(&sigma).unwrap(),
        ] {
            assert_same_curve(&settings.fit_data(&masked).unwrap(), &settings.fit_data(&kept).unwrap(), 1e-9);
        }
    }
}

#[test]
fn a_borrowed_or_boxed_polynomial_goes_through_the_origin_too() {
    use ridge_basis::{Basis, Bias, Data, Polynomial};
    let (x, t) = noisy_sine(40, 1);
    let (data, settings) = (Data::new(&x, &t).unwrap(), Fit::new().bias(Bias::None));
    let polynomial = Polynomial::spanning(0.2..=1.0, 5).unwrap();
    let owned = settings.fit_basis(polynomial, &data).unwrap();
    assert_same_curve(
        &settings.fit_basis(Box::new(polynomial) as Box<dyn Basis>, &data).unwrap(),
        &owned,
        1e-12,
    );
    let borrowed = settings.fit_basis(&polynomial, &data).unwrap();
    let by_coefficients = with_constant(&design(&polynomial, &x)).dot(&borrowed.coefficients());
    assert_close(&by_coefficients, &owned.predict(&x).unwrap().mean, 1e-12);
}

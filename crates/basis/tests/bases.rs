//! Every built-in basis against its plain formula.

use approx::assert_relative_eq;
use ndarray::{Array2, ShapeBuilder};
use ridge_basis_basis::*;

const SPAN: Span = Span { low: -1.0, high: 3.0 };

fn families() -> Vec<Family> {
    vec![
        Gaussian::spanning(SPAN, 7, 0.4).unwrap().into(),
        Sigmoid::spanning(SPAN, 7, 0.2).unwrap().into(),
        Polynomial::spanning(SPAN, 6).unwrap().into(),
        Monomial::new(4).unwrap().into(),
        Linear::new(1).unwrap().into(),
        Multiscale::new(vec![Bump { centre: 0.0, width: 2.0 }, Bump { centre: 1.0, width: 0.3 }])
            .unwrap()
            .into(),
        Polynomial::spanning(SPAN, 5).unwrap().without_constant().unwrap().basis.into(),
        Cycle::new(1.7, 3).unwrap().about(0.2).into(),
        Joined::new([
            Trend::new(SPAN, false).unwrap().into(),
            Steps::new(vec![Edge { centre: 0.5, scale: 0.2 }]).unwrap().into(),
            Rung::new(1.0, 0.9, 1.3).with_places(vec![-1, 0, 2]).into(),
            Rung::new(1.0, 1.5, 1.3).with_places(vec![-1, 0]).carrying(0.8).into(),
        ])
        .into(),
    ]
}

/// A basis stripped to its values, so that the trait's numerical defaults apply.
struct Bare(Family);

impl Basis for Bare {
    fn count(&self) -> usize {
        self.0.count()
    }
    fn value(&self, function: usize, x: &[f64]) -> f64 {
        self.0.value(function, x)
    }
}

#[test]
fn values_are_the_books() {
    let gaussian = Gaussian::with_scale(0.0..=1.0, 3, 0.1).unwrap();
    assert_relative_eq!(gaussian.value(1, &[0.6]), (-0.5f64).exp(), max_relative = 1e-14);
    let sigmoid = Sigmoid::spanning(0.0..=1.0, 3, 0.1).unwrap();
    assert_relative_eq!(sigmoid.value(2, &[0.9]), 1.0 / (1.0 + 1f64.exp()), max_relative = 1e-14);
    let legendre = Polynomial::spanning(0.0..=4.0, 3).unwrap();
    assert_relative_eq!(legendre.value(2, &[3.0]), (5.0 * 0.125 - 3.0 * 0.5) / 2.0, max_relative = 1e-14);
}

#[test]
fn vector_code_gives_the_plain_values() {
    let x = Array2::from_shape_vec((1003, 1), Span::from(-2.0..=4.0).grid(1003)).unwrap();
    for basis in families() {
        let mut design = Array2::zeros((x.len(), basis.count()).f());
        basis.design(x.view(), design.view_mut());
        for ((row, function), &value) in design.indexed_iter() {
            let plain = basis.value(function, &[x[[row, 0]]]);
            // Near its zeros a wave has the rounding error of its phase.
            let epsilon = if basis.is_cyclic(function) { 1e-14 } else { 1e-16 };
            assert_relative_eq!(value, plain, epsilon = epsilon, max_relative = 1e-14);
        }
    }
}

#[test]
fn derivatives_and_integrals_match_differences_and_quadrature() {
    for basis in families() {
        let bare = Bare(basis.clone());
        for function in 0..basis.count() {
            for order in 0..=2 {
                let [exact, numerical] =
                    [&basis as &dyn Basis, &bare].map(|b| b.derivative(function, order, 0.83, SPAN));
                assert_relative_eq!(exact, numerical, epsilon = 1e-7);
            }
            let span = Span::from(-0.3..=2.2);
            assert_relative_eq!(
                basis.integral(function, span),
                bare.integral(function, span),
                epsilon = 1e-12
            );
        }
    }
}

#[test]
fn bad_shapes_are_refused_by_name() {
    let message = |result: Result<Gaussian, Error>| result.unwrap_err().to_string();
    assert!(message(Gaussian::spanning(0.0..=1.0, 5, 0.0)).contains("width"));
    assert!(message(Gaussian::with_scale(0.0..=1.0, 5, f64::NAN)).contains("scale"));
    assert!(message(Gaussian::spanning(0.0..=1.0, 1 << 30, 1.0)).contains("1073741824"));
    assert!(message(Gaussian::spanning(1.0..=1.0, 5, 1.0)).contains("range"));
}

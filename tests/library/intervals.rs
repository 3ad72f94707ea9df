//! Intervals and summary statistics. The figures for the six standards are those of classical least squares.

use approx::assert_relative_eq;
use ridge_basis::{Beta, Bias, Data, Fit, Interval, Level, Model};

/// R's Formaldehyde.
const X: [f64; 6] = [0.1, 0.3, 0.5, 0.6, 0.7, 0.9];
const T: [f64; 6] = [0.086, 0.269, 0.446, 0.538, 0.626, 0.782];
/// The 97.5% points of Student's t on four degrees of freedom, and of the normal.
const STUDENT: f64 = 2.776_445_105_197_793;
const NORMAL: f64 = 1.959_963_984_540_054;

fn line() -> Fit {
    Fit::polynomial().degree(1).lambda(0.0)
}

/// How many standard deviations the 95% band reaches above the curve.
fn reach(model: &Model) -> f64 {
    let at = model.predict(&[0.2]).unwrap();
    (at.interval(Level::default()).upper[0] - at.mean[0]) / at.sd[0]
}

#[test]
fn six_standards_get_the_classical_intervals() {
    let model = line().fit(&X, &T).unwrap();
    let at = model.predict(&[0.2]).unwrap();
    for (Interval { lower, upper }, want) in [
        (at.interval(Level::default()), [0.164_925_230_132, 0.195_760_484_153]),
        (at.predictive_interval(Level::default()), [0.151_806_738_805, 0.208_878_975_481]),
        (at.interval(Level::new(0.99).unwrap()), [0.154_776_272_983, 0.205_909_441_303]),
    ] {
        assert_relative_eq!(&[lower[0], upper[0]][..], &want[..], max_relative = 1e-10);
    }
    assert_eq!((at.predictive_mean(), model.degrees_of_freedom()), (at.mean.view(), 4.0));
}

#[test]
fn slopes_and_integrals_take_the_same_quantile() {
    let (model, level) = (line().fit(&X, &T).unwrap(), Level::default());
    let (powers, area) = (model.powers().unwrap(), model.integral(0.0, 1.0).unwrap());
    let highest_slope = powers.coefficients[1] + STUDENT * powers.sd[1];
    for got in [
        model.intervals(&powers.coefficients, &powers.sd, level).upper[1],
        model.derivative(1, &[0.4]).unwrap().interval(level).upper[0],
    ] {
        assert_relative_eq!(got, highest_slope, max_relative = 1e-12);
    }
    assert_relative_eq!(
        model.interval(area, level).lower,
        area.mean - STUDENT * area.sd,
        max_relative = 1e-12
    );
}

#[test]
fn only_noise_that_was_given_takes_the_normal_quantile() {
    let (data, sigma) = (Data::new(&X, &T).unwrap(), [0.01; 6]);
    let absolute = data.clone().absolute_sigma(&sigma).unwrap();
    for (settings, data, want) in [
        (line(), &absolute, NORMAL),
        (Fit::new(), &absolute, NORMAL),
        (line().beta(Beta::Held(1e4)), &data, NORMAL),
        (line(), &data.clone().sigma(&sigma).unwrap(), STUDENT),
    ] {
        assert_relative_eq!(reach(&settings.fit_data(data).unwrap()), want, max_relative = 1e-12);
    }
}

#[test]
fn with_no_row_to_spare_an_interval_is_unbounded() {
    let model = line().fit(&X[..2], &T[..2]).unwrap();
    let Interval { lower, upper } = model.predict(&[0.2]).unwrap().interval(Level::default());
    assert_eq!([lower[0], upper[0]], [f64::NEG_INFINITY, f64::INFINITY]);
}

#[test]
fn a_level_is_a_probability() {
    assert!([0.0, 1.0, -0.5, 95.0, f64::NAN].into_iter().all(|level| Level::new(level).is_err()));
    assert_eq!([0.57, 0.999_999].map(|level| Level::new(level).unwrap().to_string()), ["57%", "99.9999%"]);
}

#[test]
fn r_squared_is_weighted_and_without_a_constant_uncentred() {
    let x: Vec<f64> = (0..70_000).map(|row| f64::from(row) / 1e4).collect();
    let t: Vec<f64> = x.iter().map(|x| 5.0 + x + (900.0 * x * x).sin()).collect();
    let uneven: Vec<f64> = x.iter().map(|&x| if x < 1.0 { 0.0 } else { x * x }).collect();
    for (bias, weights) in
        [Bias::Free, Bias::None].into_iter().flat_map(|bias| [(bias, None), (bias, Some(&uneven))])
    {
        let mut data = Data::new(&x, &t).unwrap();
        if let Some(weights) = weights {
            data = data.weights(weights).unwrap();
        }
        let model = Fit::linear().lambda(0.0).bias(bias).fit_data(&data).unwrap();
        let residuals = model.residuals(&x, &t).unwrap();
        let sum = |term: &dyn Fn(usize) -> f64| {
            (0..x.len()).map(|row| weights.map_or(1.0, |weights| weights[row]) * term(row)).sum::<f64>()
        };
        let centre = if bias == Bias::None { 0.0 } else { sum(&|row| t[row]) / sum(&|_| 1.0) };
        let want = 1.0 - sum(&|row| residuals[row].powi(2)) / sum(&|row| (t[row] - centre).powi(2));
        assert_relative_eq!(model.diagnose(&data).unwrap().r_squared.unwrap(), want, max_relative = 1e-10);
    }
}

#[test]
fn r_squared_has_no_units_and_no_value_for_a_constant() {
    let r_squared = |t: [f64; 6]| {
        let data = Data::new(&X, &t).unwrap();
        line().fit_data(&data).unwrap().diagnose(&data).unwrap().r_squared
    };
    for unit in [1.0, 1e-250, 1e250] {
        assert_relative_eq!(r_squared(T.map(|t| t * unit)).unwrap(), 0.999_046_674_806, max_relative = 1e-11);
    }
    assert_eq!(r_squared([2.0; 6]), None);
}

#[test]
fn reduced_chi_squared_needs_absolute_sigma() {
    let (data, sigma) = (Data::new(&X, &T).unwrap(), [0.002, 0.004, 0.01, 0.01, 0.02, 0.03]);
    let absolute = data.clone().absolute_sigma(&sigma).unwrap();
    let model = line().fit_data(&absolute).unwrap();
    let residuals = model.residuals(&X, &T).unwrap();
    let want =
        residuals.iter().zip(sigma).map(|(residual, sigma)| (residual / sigma).powi(2)).sum::<f64>() / 4.0;
    assert_relative_eq!(
        model.diagnose(&absolute).unwrap().reduced_chi_squared.unwrap(),
        want,
        max_relative = 1e-10
    );
    let relative = data.sigma(&sigma).unwrap();
    assert_eq!(line().fit_data(&relative).unwrap().diagnose(&relative).unwrap().reduced_chi_squared, None);
}

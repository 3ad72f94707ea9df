//! Curves that never fall, or never rise.

use ridge_basis::{Basis, Bias, Data, Fit, Model, Monotone, Noise, Warning};

use crate::oracle::*;

fn ramp(x: f64) -> f64 {
    1.0 + 4.0 * (x - 0.6).max(0.0)
}

#[track_caller]
fn assert_never_falls<'a>(values: impl IntoIterator<Item = &'a f64>, sign: f64) {
    assert!(values.into_iter().is_sorted_by(|one, next| sign * (*next - *one) > -1e-11));
}

/// With a weight for each group of rows, the fit is isotonic regression.
struct Stairs;

impl Basis for Stairs {
    fn count(&self) -> usize {
        6
    }
    fn value(&self, function: usize, x: &[f64]) -> f64 {
        f64::from(x[0].round() == function as f64)
    }
    fn derivative(&self, _: usize, _: usize, _: f64, _: ridge_basis::Span) -> f64 {
        0.0
    }
}

#[test]
fn on_stairs_it_pools_adjacent_violators() {
    let x = [0.0, 0.0, 1.0, 2.0, 2.0, 2.0, 3.0, 4.0, 5.0, 5.0];
    let t = [0.9, 1.1, 4.0, 1.9, 2.0, 2.1, 7.0, 6.0, 4.9, 5.1];
    let settings = Fit::new().bias(Bias::None).lambda(0.0).shape(Monotone::Increasing);
    let model = settings.fit_basis(Stairs, &Data::new(&x, &t).unwrap()).unwrap();
    assert_close(&model.coefficients(), &[1.0, 2.5, 2.5, 5.75, 5.75, 5.75], 1e-12);
    let residuals = model.residuals(&x, &t).unwrap();
    assert_close(&[model.tuning().rmse], &[(residuals.dot(&residuals) / 10.0).sqrt()], 1e-12);
    assert!(model.warnings().contains(&Warning::Contradicted(Monotone::Increasing)));
}

#[test]
fn every_basis_and_its_samples_keep_the_shape_between_the_rows() {
    let all = [
        Fit::new(),
        Fit::gaussian(),
        Fit::gaussian().count(400).width(0.006),
        Fit::sigmoid(),
        Fit::polynomial().degree(8).lambda(0.0),
        Fit::monomial().degree(5).bias(Bias::Penalized),
        Fit::gaussian().count(12).log_y(true),
        Fit::gaussian().count(12).noise(Noise::Robust),
    ];
    for (settings, (shape, sign)) in
        all.into_iter().zip([(Monotone::Increasing, 1.0), (Monotone::Decreasing, -1.0)].into_iter().cycle())
    {
        let t = Random::new(3).observe(&grid(600), |x| 4.0 + sign * ramp(x), 0.1);
        let model = settings.shape(shape).fit(&grid(600), &t).unwrap();
        assert_never_falls(&model.predict(&grid(5001)).unwrap().mean, sign);
        model
            .samples(&grid(1001), 2, 1)
            .unwrap()
            .rows()
            .into_iter()
            .for_each(|row| assert_never_falls(row, sign));
    }
}

#[test]
fn the_shape_lowers_the_error_and_the_band_holds_the_truth() {
    let (mut squares, mut covered, settings) = ([0.0; 2], 0, Fit::gaussian().count(15));
    for seed in 0..30 {
        let t = Random::new(seed).observe(&grid(40), ramp, 0.2);
        let fits =
            [settings, settings.shape(Monotone::Increasing)].map(|own| own.fit(&grid(40), &t).unwrap());
        let [free, rising] = fits.map(|model: Model| model.predict(&grid(40)).unwrap());
        let band = rising.interval(Default::default());
        for (row, truth) in grid(40).into_iter().map(ramp).enumerate() {
            squares = [
                squares[0] + (free.mean[row] - truth).powi(2),
                squares[1] + (rising.mean[row] - truth).powi(2),
            ];
            covered += usize::from(band.lower[row] < truth && truth < band.upper[row]);
        }
    }
    assert!(squares[1] < 0.9 * squares[0] && covered > 30 * 40 * 9 / 10, "{squares:?}, {covered}");
}

#[test]
fn rows_that_go_against_the_shape_widen_the_noise_until_it_holds_them() {
    let [t, new] = [6, 7].map(|seed| Random::new(seed).observe(&grid(300), sine, 0.1));
    let given = Fit::gaussian().count(12);
    for settings in [Fit::new(), given, given.noise(Noise::Robust), given.noise(Noise::Correlated)] {
        let model = settings.shape(Monotone::Increasing).fit(&grid(300), &t).unwrap();
        let band = model.predict(&grid(300)).unwrap().predictive_interval(Default::default());
        let held = (0..300).filter(|&row| band.lower[row] < new[row] && new[row] < band.upper[row]).count();
        assert!(held > 270, "{held} under {settings:?}");
    }
    let rising = given.shape(Monotone::Increasing);
    let model = rising.fit(&grid(300), &t).unwrap();
    assert_close(&[model.noise_sd()], &[model.tuning().rmse], 0.02);
    let x = grid(300);
    let told = Data::new(&x, &t).unwrap().absolute_sigma(&[0.1; 300]).unwrap();
    assert_close(&[given.shape(Monotone::Decreasing).fit_data(&told).unwrap().noise_sd()], &[0.1], 1e-12);
}

#[test]
fn only_the_wrong_direction_gets_a_warning() {
    let t = Random::new(4).observe(&grid(200), ramp, 0.1);
    for settings in [Fit::new(), Fit::gaussian(), Fit::sigmoid(), Fit::polynomial()] {
        for shape in [Monotone::Increasing, Monotone::Decreasing] {
            let warnings = settings.shape(shape).fit(&grid(200), &t).unwrap().warnings();
            assert_eq!(
                warnings.contains(&Warning::Contradicted(shape)),
                shape == Monotone::Decreasing,
                "{settings:?}"
            );
        }
    }
}

#[cfg(feature = "serde")]
#[test]
fn a_saved_model_keeps_its_shape() {
    // The second goes against it.
    for (settings, cycles) in
        [Fit::new(), Fit::gaussian()].into_iter().flat_map(|own| [(own, 0.3), (own, 1.0)])
    {
        let t = Random::new(5).observe(&grid(80), |x| sine(cycles * x), 0.05);
        let model = settings.shape(Monotone::Increasing).fit(&grid(80), &t).unwrap();
        let loaded: Model = Model::from_json(&model.to_json().unwrap()).unwrap();
        assert_eq!(loaded.shape(), Some(Monotone::Increasing));
        assert_same_curve(&loaded, &model, 0.0);
    }
}

#[test]
fn a_shape_needs_one_column_and_no_cycle() {
    let (rising, t) = (Fit::new().shape(Monotone::Increasing), grid(30));
    assert!(rising.fit(&Random::new(1).matrix(30, 2), &t).unwrap_err().is_usage());
    assert!(rising.periods(&[0.2]).fit(&t, &t).unwrap_err().is_usage());
}

//! Reading x back from y.

use ridge_basis::{Fit, Level, Part};

use crate::oracle::*;

/// R's six standards of formaldehyde.
const X: [f64; 6] = [0.1, 0.3, 0.5, 0.6, 0.7, 0.9];
const Y: [f64; 6] = [0.086, 0.269, 0.446, 0.538, 0.626, 0.782];
/// Student's 97.5% point on four degrees of freedom.
const T: f64 = 2.776_445_105_197_793;

#[test]
fn a_line_gives_the_textbook_error_and_fiellers_interval() {
    let model = Fit::polynomial().degree(1).lambda(0.0).fit(&X, &Y).unwrap();
    let [x_mean, y_mean] = [X, Y].map(|values| values.iter().sum::<f64>() / 6.0);
    let spread: f64 = X.iter().map(|x| (x - x_mean).powi(2)).sum();
    let slope = X.iter().zip(Y).map(|(x, y)| (x - x_mean) * y).sum::<f64>() / spread;
    let variance =
        X.iter().zip(Y).map(|(x, y)| (y - y_mean - slope * (x - x_mean)).powi(2)).sum::<f64>() / 4.0;
    // The interval of the second reaches beyond the standards.
    for (reading, count) in [(0.35, None), (0.1, Some(1)), (0.6, Some(3))] {
        let inverse = model.part(Part::Whole).inverse(0, Level::default()).unwrap();
        let found = count
            .into_iter()
            .fold(inverse, |own, count| own.readings(count).unwrap())
            .solve(reading)
            .unwrap();
        let (rise, share) = (reading - y_mean, 1.0 / 6.0 + count.map_or(0.0, |count| 1.0 / count as f64));
        let x_sd = (variance * (share + (rise / slope).powi(2) / spread)).sqrt() / slope;
        // The roots in d of (rise − slope·d)² = T²·variance·(share + d²/spread).
        let (a, b, c) =
            (slope * slope - T * T * variance / spread, rise * slope, rise * rise - T * T * variance * share);
        let [lower, upper] = [-1.0, 1.0].map(|sign| x_mean + (b + sign * (b * b - a * c).sqrt()) / a);
        let [got] = found[..] else { panic!("{found:?}") };
        assert_close(
            &[got.x, got.x_sd, got.lower, got.upper],
            &[x_mean + rise / slope, x_sd, lower, upper],
            1e-9,
        );
    }
}

#[test]
fn every_crossing_is_listed_on_every_basis() {
    let x = grid(400);
    let t = Random::new(1).observe(&x, |x| 2.0 + sine(x), 0.05);
    for settings in
        [Fit::new(), Fit::gaussian(), Fit::sigmoid(), Fit::polynomial(), Fit::gaussian().log_y(true)]
    {
        let found = settings.fit(&x, &t).unwrap().solve(2.5, Level::new(0.9999).unwrap()).unwrap();
        assert_eq!(found.len(), 2);
        for (got, truth) in found.iter().zip([1.0 / 12.0, 5.0 / 12.0]) {
            assert!(got.lower < truth && truth < got.upper && got.upper - got.lower < 0.03, "{got:?}");
        }
    }
}

#[test]
fn no_crossing_and_an_open_interval_are_said_in_words() {
    let model = Fit::polynomial().degree(1).lambda(0.0).fit(&X, &[0.3, 0.1, 0.5, 0.2, 0.4, 0.35]).unwrap();
    let inverse = model.part(Part::Whole).inverse(0, Level::default()).unwrap();
    assert_eq!(inverse.solve(9.0).unwrap(), []);
    assert!(inverse.why_none(9.0, |y| format!("{y:.0}")).contains("does not cross 9 inside the data;"));
    let open = inverse.solve(0.3).unwrap()[0];
    assert_eq!([open.lower, open.upper], [f64::NEG_INFINITY, f64::INFINITY]);
    assert!(open.why_open(|x| x.to_string()).unwrap().contains("on either side"));
    assert!(inverse.solve(f64::NAN).is_err() && inverse.readings(0).is_err());
}

#[test]
fn a_grid_is_even_on_the_scale_of_the_fit() {
    let model = Fit::linear().log_x(true).fit(&[1.0, 10.0, 1000.0], &[0.0, 1.1, 2.9]).unwrap();
    assert_close(&model.grid(4).unwrap(), &[1.0, 10.0, 100.0, 1000.0], 1e-14);
}

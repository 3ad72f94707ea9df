//! Columns of levels.

use ridge_basis::ndarray::{Array2, array};
use ridge_basis::{Data, Error, Fit, Over, Sweep};

use crate::{Random, Truth, assert_below, automatic, rms};

/// A factor of three levels, and a column of numbers.
fn table(random: &mut Random, rows: usize) -> Array2<f64> {
    let mut x = random.table(rows, 2);
    x.column_mut(0).indexed_iter_mut().for_each(|(row, level)| *level = (row % 3) as f64);
    x
}

#[test]
fn least_squares_on_one_factor_gives_the_means_of_its_groups() {
    let (x, t) = ([0.0, 1.0, 2.0, 0.0, 1.0, 2.0], [1.0, 10.0, 4.0, 3.0, 14.0, 6.0]);
    let model = Fit::new().lambda(0.0).fit_data(&Data::new(&x, &t).unwrap().factors(&[0]).unwrap()).unwrap();
    assert_below(rms(model.coefficients() - array![2.0, 10.0, 3.0]), 1e-12);
    // The pooled variance is 12/3, and a difference of two means of two rows has all of that.
    assert_below(rms(model.coefficient_sd() - array![2f64.sqrt(), 2.0, 2.0]), 1e-12);
    assert!(model.warnings().is_empty() && model.derivative(1, &[1.0]).is_err());
}

#[test]
fn numbering_the_levels_otherwise_changes_no_fit() {
    let mut random = Random::new(1);
    let x = table(&mut random, 60);
    let t = random.observe(&x, |x| [0.0, 2.0, -1.0][x[0] as usize] + x[1], 0.3);
    let mut renumbered = x.clone();
    renumbered.column_mut(0).mapv_inplace(|level| [7.0, 0.0, 3.0][level as usize]);
    for settings in [Fit::new(), automatic()] {
        let [one, other] = [&x, &renumbered].map(|x| {
            let data = Data::new(x, &t).unwrap().factors(&[0]).unwrap();
            settings.fit_data(&data).unwrap().predict(x).unwrap().mean
        });
        assert_below(rms(one - other), 1e-6);
    }
}

#[test]
fn each_level_may_have_a_curve_of_its_own() {
    let truth: Truth = |x| [(5.0 * x[1]).sin(), 2.0 * x[1], -x[1] * x[1]][x[0] as usize];
    for (rows, most) in [(300, 0.04), (3_000, 0.015)] {
        let mut random = Random::new(2);
        let x = table(&mut random, rows);
        let t = random.observe(&x, truth, 0.1);
        let model = automatic().fit_data(&Data::new(&x, &t).unwrap().factors(&[0]).unwrap()).unwrap();
        assert_below(rms(model.predict(&x).unwrap().mean - crate::truth_at(&x, truth)), most);
    }
}

#[test]
fn a_level_that_was_not_fitted_is_an_error() {
    let mut random = Random::new(3);
    let x = table(&mut random, 30);
    let (t, weights) = (random.observe(&x, |x| x[0], 0.1), x.column(0).mapv(|level| f64::from(level != 1.0)));
    let data = Data::new(&x, &t).unwrap().factors(&[0]).unwrap().weights(&weights).unwrap();
    for model in [Fit::new(), automatic()].map(|settings| settings.fit_data(&data).unwrap()) {
        assert_eq!(model.grid_of(0, 50).unwrap(), [0.0, 2.0]);
        for level in [1.0, 3.0, 0.5, -1.0] {
            assert!(matches!(
                model.predict(&array![[level, 0.5]]),
                Err(Error::UnseenLevel { column: 0, .. })
            ));
            assert!(matches!(model.effect(0, &[level]), Err(Error::UnseenLevel { .. })));
        }
    }
}

#[test]
fn a_scan_sees_the_levels_too() {
    let mut random = Random::new(4);
    let x = table(&mut random, 60);
    let t = random.observe(&x, |x| f64::from(x[0] == 1.0), 0.1);
    let data = Data::new(&x, &t).unwrap().factors(&[0]).unwrap();
    let scan = Fit::new().scan(&data, Over::Lambda, Sweep::new(1.0, 1.0, 1)).unwrap();
    let want = Fit::new().lambda(1.0).fit_data(&data).unwrap().tuning().rmse;
    assert_below((scan.points[0].fit.as_ref().unwrap().0.rmse - want).abs(), 1e-12);
}

//! Many curves at once, and rows that are more than one curve.

use std::f64::consts::TAU;
use std::sync::atomic::{AtomicUsize, Ordering};

use ridge_basis::{Bias, Data, Fit, Monotone, Warning};

use crate::oracle::*;

#[test]
fn each_curve_equals_its_own_fit_and_one_failure_stays_alone() {
    let (x, other_x, same_x) = (grid(60), Random::new(9).uniform(60), [0.5; 60]);
    let targets: Vec<_> = (0..300).map(|seed| Random::new(seed).observe(&x, |x| x * x, 0.1)).collect();
    let mut curves: Vec<_> = targets.iter().map(|t| Data::new(&x, t).unwrap()).collect();
    curves[2] = Data::new(&other_x, &targets[2]).unwrap();
    curves[5] = Data::new(&same_x, &targets[5]).unwrap();
    curves[7] = Data::new(&x, &targets[7]).unwrap().sigma(&other_x).unwrap();
    let given = Fit::gaussian().count(11).width(0.2);
    for (settings, count) in [(given, 300), (given.shape(Monotone::Increasing), 9), (Fit::new(), 9)] {
        let counted = AtomicUsize::new(0);
        let all = settings.fit_each(&curves[..count], |more| _ = counted.fetch_add(more, Ordering::Relaxed));
        assert_eq!((all.len(), counted.into_inner()), (count, count));
        for (index, (got, data)) in all.iter().zip(&curves).enumerate() {
            assert_eq!(got.is_err(), index == 5);
            got.iter().for_each(|got| assert_same_curve(got, &settings.fit_data(data).unwrap(), 1e-8));
        }
    }
}

#[test]
fn a_stack_equals_its_single_fits_however_closely_the_basis_fits_or_its_functions_agree() {
    let (x, gaussians) = (grid(2300), Fit::gaussian().count(12));
    let quartic = Fit::polynomial().degree(4).bias(Bias::Penalized);
    for (settings, noise) in [(gaussians.width(0.1), 0.1), (gaussians.width(2.0), 0.1), (quartic, 1e-7)] {
        let targets: Vec<_> = (0..60).map(|seed| Random::new(seed).observe(&x, |x| x * x, noise)).collect();
        let curves: Vec<_> = targets.iter().map(|t| Data::new(&x, t).unwrap()).collect();
        for (got, data) in settings.fit_each(&curves, |_| ()).into_iter().zip(&curves).take(4) {
            let (got, alone) = (got.unwrap(), settings.fit_data(data).unwrap());
            assert_close(&[got.noise_sd()], &[alone.noise_sd()], 1e-7);
            assert_close(&got.predict(&x).unwrap().mean, &alone.predict(&x).unwrap().mean, 1e-8);
        }
    }
}

#[cfg(feature = "io")]
#[test]
fn a_batch_has_the_diagnostics_of_its_single_fits() {
    use ridge_basis::io::{ReadOptions, read};
    use ridge_basis::{Analysis, Batch};

    let first = read("docs/data/prml.csv", &ReadOptions::default()).unwrap();
    let table = |seed: u64| {
        let mut table = first.clone();
        table.x = ndarray::Array2::from_shape_vec((150, 1), grid(150)).unwrap();
        table.y = Random::new(seed).observe(&grid(150), sine, 0.1);
        table.y[40] += f64::from(seed.is_multiple_of(5));
        table
    };
    let (tables, given): (Vec<_>, _) = ((0..40).map(table).collect(), Fit::gaussian().count(9).width(0.2));
    for settings in [given, given.bias(Bias::Penalized), given.count(40), given.shape(Monotone::Decreasing)] {
        for got in Batch::fit(&tables, &settings, false, |_| ()).unwrap().analyses {
            let alone = Analysis::fit(got.table, &settings).unwrap();
            assert_close(&[got.diagnostics.loo_rmse], &[alone.diagnostics.loo_rmse], 1e-7);
            assert_eq!(got.warnings(), alone.warnings());
        }
    }
}

#[test]
fn targets_share_a_system_under_every_bias_and_at_any_size() {
    let x = grid(40);
    let targets = [1e-9, 1.0, 0.0, 1e12].map(|size| {
        Random::new(3).observe(&x, sine, 0.1).into_iter().map(|t| size * t + size).collect::<Vec<_>>()
    });
    let curves = targets.each_ref().map(|t| Data::new(&x, t).unwrap());
    for bias in [Bias::Free, Bias::Penalized, Bias::None] {
        let settings = Fit::gaussian().count(8).width(0.2).bias(bias);
        for (got, data) in settings.fit_each(&curves, |_| ()).into_iter().zip(&curves) {
            assert_same_curve(&got.unwrap(), &settings.fit_data(data).unwrap(), 1e-8);
        }
    }
}

fn branches(x: &[f64], t: &[f64]) -> Option<Vec<usize>> {
    let data = Data::new(x, t).unwrap();
    let warnings = Fit::new().fit_data(&data).unwrap().diagnose(&data).unwrap().warnings;
    warnings
        .into_iter()
        .find_map(|own| if let Warning::Branches { starts, .. } = own { Some(starts) } else { None })
}

#[test]
fn branches_are_named_only_if_they_differ() {
    let mut random = Random::new(1);
    let around: Vec<_> = grid(201).iter().map(|phase| (TAU * phase).cos()).collect();
    assert_eq!(branches(&around, &random.observe(&grid(201), sine, 0.05)), Some(vec![101]));
    assert_eq!(branches(&around, &random.observe(&around, |x| x * x, 0.05)), None);

    let thrice = grid(30).repeat(3);
    let mut t = random.observe(&thrice, sine, 0.05);
    assert_eq!(branches(&thrice, &t), None);
    t[30..60].iter_mut().for_each(|t| *t += 0.4);
    assert_eq!(branches(&thrice, &t), Some(vec![30, 60]));

    let shuffled = random.uniform(200);
    assert_eq!(branches(&shuffled, &random.observe(&shuffled, sine, 0.05)), None);
}

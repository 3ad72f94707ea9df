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

//! Cycles: found where they are, carried through gaps, and told from the trend.

use ridge_basis::{Fit, Part, fit};

use crate::known::places;
use crate::{assert_within, case, fitted, observed, worst_error};

#[test]
fn a_cycle_is_found_and_fills_a_gap() {
    let (x, t) = observed("trend and cycle");
    let (x, t): (Vec<_>, Vec<_>) = x.into_iter().zip(t).filter(|(x, _)| !(0.4..0.6).contains(x)).unzip();
    let model = fit(&x, &t).unwrap();
    let [cycle] = model.periods() else { panic!("{:?}", model.periods()) };
    assert_within(cycle.period, 1.0 / 16.0, 4.0 * cycle.sd);
    assert_within(cycle.sd, 0.0, 0.005 * cycle.period);
    assert_within(cycle.size, 2.0, 0.15);
    assert_within(worst_error(&model, "trend and cycle"), 0.0, 0.2);
}

#[test]
fn no_cycle_is_invented() {
    for name in ["white noise", "line in drift"] {
        for seed in 0..8 {
            let (x, t) = case(name).observe(seed);
            assert_eq!(fit(&x, &t).unwrap().periods(), [], "{name}, seed {seed}");
        }
    }
}

#[test]
fn cycles_can_be_forbidden() {
    assert_eq!(fitted(Fit::new().periods(&[]), "trend and cycle").periods(), []);
}

#[test]
fn the_trend_and_the_cycle_add_up_to_the_whole() {
    let x = places(37);
    for name in ["trend and cycle", "seasonal growth"] {
        let model = fitted(Fit::new(), name);
        assert_eq!(model.periods().len(), 1, "{name}");
        let parts = [Part::Whole, Part::Trend, Part::Cycle].map(|part| model.part(part));
        for order in 0..=2 {
            let [whole, trend, cycle] = parts.each_ref().map(|part| part.derivative(order, &x).unwrap().mean);
            for (sum, whole) in (trend + cycle).into_iter().zip(whole) {
                assert_within(sum, whole, 1e-8 * whole.abs().max(1.0));
            }
        }
        let [whole, trend, cycle] = parts.map(|part| part.integral(0.1, 0.83).unwrap().mean);
        assert_within(trend + cycle, whole, 1e-8 * whole);
    }
}

#[test]
fn the_trend_leaves_the_cycle_out() {
    let (model, x) = (fitted(Fit::new(), "trend and cycle"), places(37));
    for (trend, x) in model.part(Part::Trend).at(&x).unwrap().mean.into_iter().zip(&x) {
        assert_within(trend, 2.0 * x * x, 0.15);
    }
}

#[test]
fn an_angle_with_its_period_given_closes_on_itself() {
    let (turns, t) = observed("sine");
    let degrees: Vec<_> = turns.iter().map(|turn| 358.0 * turn).collect();
    let model = Fit::new().periods(&[360.0]).fit(&degrees, &t).unwrap();
    assert_eq!((model.periods()[0].period, model.periods()[0].sd), (360.0, 0.0));
    for order in 0..=1 {
        let ends = model.derivative(order, &[0.0, 360.0]).unwrap().mean;
        assert_within(ends[0], ends[1], 1e-9);
    }
}

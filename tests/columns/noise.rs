//! The noises that need no order.

use ridge_basis::ndarray::{Axis, concatenate};
use ridge_basis::{Data, Noise, Warning};

use crate::{Random, Truth, assert_below, automatic, judged, rms, saddle, sine_and_line};

#[test]
fn wild_rows_are_set_aside_unless_the_noise_is_named() {
    let mut random = Random::new(1);
    let x = random.table(300, 3);
    let mut t = random.observe(&x, saddle, 0.1);
    (t[17], t[100], t[211]) = (-999.0, 8.0, -999.0);
    let model = automatic().fit(&x, &t).unwrap();
    assert_eq!(model.outliers(), [17, 100, 211]);
    assert_below(judged(&model, saddle).0, 0.05);
    assert!(automatic().noise(Noise::Constant).fit(&x, &t).unwrap().outliers().is_empty());
}

#[test]
fn heavy_tails_cost_less_than_they_cost_least_squares() {
    let mut random = Random::new(2);
    let x = random.table(1_500, 2);
    let mut student = || random.normal() / (-(1.0 - random.0.f64()).ln()).sqrt();
    let t = crate::truth_at(&x, sine_and_line).mapv(|mean| mean + 0.2 * student());
    let [found, plain] =
        [automatic(), automatic().noise(Noise::Constant)].map(|own| own.fit(&x, &t).unwrap());
    assert_below(judged(&found, sine_and_line).0, 0.8 * judged(&plain, sine_and_line).0);
}

#[test]
fn relative_noise_gets_a_log_link_and_effects_stay_in_units_of_y() {
    let mut random = Random::new(3);
    let x = random.table(400, 2);
    let t = random.observe(&x, |x| 3.0 * x[0] + x[1], 0.2).exp();
    let model = automatic().fit(&x, &t).unwrap();
    assert!(model.log_y() && !automatic().log_y(false).fit(&x, &t).unwrap().log_y());
    let rising = x.column(0).mapv(|x| (3.0 * x).exp());
    let want = (&rising - rising.mean().unwrap()) * x.column(1).exp().mean().unwrap() * 0.02f64.exp();
    assert_below(rms(model.effect(0, x.column(0)).unwrap().mean - &want), 0.05 * rms(want));
}

#[test]
fn counts_are_found() {
    let mut random = Random::new(4);
    let x = random.table(600, 2);
    let truth: Truth = |x| (4.0 * x[0] * x[1] - 1.0).exp();
    let arrivals = |mean: f64| {
        let mut wait = || -(1.0 - random.0.f64()).ln();
        std::iter::successors(Some(wait()), |time| Some(time + wait()))
            .take_while(|&time| time < mean)
            .count() as f64
    };
    let model = automatic().fit(&x, &crate::truth_at(&x, truth).mapv(arrivals)).unwrap();
    assert!(model.noise().contains(Noise::Counts));
    assert_below(judged(&model, truth).0, 0.35);
}

#[test]
fn rows_entered_twice_count_once_and_true_replicates_count() {
    let mut random = Random::new(5);
    let x = random.table(80, 3);
    let [t, again] = [(); 2].map(|()| random.observe(&x, saddle, 0.2));
    let twice = concatenate![Axis(0), x, x];
    let copied = automatic().fit(&twice, &concatenate![Axis(0), t, t]).unwrap();
    assert!(copied.warnings().contains(&Warning::Copies(80)));
    let once = automatic().fit(&x, &t).unwrap();
    assert_below(rms(copied.predict(&x).unwrap().sd - once.predict(&x).unwrap().sd), 1e-3);

    let replicated = automatic().fit(&twice, &concatenate![Axis(0), t, again]).unwrap();
    assert!(replicated.warnings().is_empty());
    assert_below((replicated.noise_sd() / rms((t - again) / 2f64.sqrt()) - 1.0).abs(), 0.1);
}

#[test]
fn error_bars_weigh_the_rows_and_absolute_ones_fix_the_noise() {
    let mut random = Random::new(6);
    let x = random.table(300, 2);
    let sigma: Vec<_> = (0..300).map(|row| if row % 2 == 0 { 0.02 } else { 2.0 }).collect();
    let t: Vec<_> =
        x.rows().into_iter().zip(&sigma).map(|(x, sd)| saddle(x) + sd * random.normal()).collect();
    let model = automatic().fit_data(&Data::new(&x, &t).unwrap().absolute_sigma(&sigma).unwrap()).unwrap();
    assert_below(judged(&model, saddle).0, 0.02);
    assert_below((model.noise_sd() - 0.2).abs(), 1e-9);
}

//! The fit with no settings, on curves whose truth is known.

use approx::assert_relative_eq;
use ridge_basis::{Data, Fit, Model, Noise, Warning, fit};

use crate::oracle::*;

fn error(model: &Model, truth: impl Fn(f64) -> f64, at: &[f64]) -> f64 {
    let mean = model.predict(at).unwrap().mean;
    (at.iter().zip(mean).map(|(&x, mean)| (mean - truth(x)).powi(2)).sum::<f64>() / at.len() as f64).sqrt()
}

#[test]
fn bands_cover_the_truth_on_few_rows_and_on_many() {
    let truth = |x: f64| (-3.0 * x).exp() * (7.0 * x).cos();
    for rows in [12, 150] {
        let covered = |seed| {
            let band = fit(&grid(rows), &Random::new(seed).observe(&grid(rows), truth, 0.1))
                .unwrap()
                .predict(&grid(50))
                .unwrap();
            (0..50).filter(|&k| (band.mean[k] - truth(k as f64 / 49.0)).abs() < 1.96 * band.sd[k]).count()
        };
        let share = (0..40).map(covered).sum::<usize>() as f64 / 2000.0;
        assert!((0.9..=0.99).contains(&share), "{share} at {rows} rows");
    }
}

#[test]
fn a_short_cycle_is_not_taken_for_noise() {
    let (x, truth) = (grid(4000), |x: f64| 5.0 * x * x + 0.5 * sine(230.0 * x));
    let model = fit(&x, &Random::new(1).observe(&x, truth, 0.1)).unwrap();
    assert!(error(&model, truth, &grid(777)) < 0.06);
    assert_relative_eq!(model.noise_sd(), 0.1, max_relative = 0.1);
}

#[test]
fn a_faint_cycle_on_a_strong_trend_is_found_every_time() {
    let (x, truth) = (grid(800), |x: f64| 30.0 * x * x + 0.2 * sine(50.0 * x));
    for seed in 0..8 {
        assert!(error(&fit(&x, &Random::new(seed).observe(&x, truth, 0.2)).unwrap(), truth, &x) < 0.1);
    }
}

#[test]
fn narrow_peaks_are_sharp_and_the_rest_is_calm() {
    let centres = [0.21, 0.215, 0.83];
    let truth =
        |x: f64| x + centres.iter().map(|centre| 1.0 / (1.0 + ((x - centre) / 0.0006).powi(2))).sum::<f64>();
    // So many rows are read through panels, but for those near the peaks.
    let x = Random::new(2).uniform(60_000);
    let model = fit(&x, &Random::new(3).observe(&x, truth, 0.05)).unwrap();
    let (tops, calm) = (error(&model, truth, &centres), error(&model, truth, &grid(101)[35..70]));
    assert!(tops < 0.03 && calm < 0.002, "{tops} at the peaks, {calm} between");
    let peaks = model.peaks().unwrap();
    assert_close(&peaks.iter().map(|peak| peak.x).collect::<Vec<_>>(), &centres, 5e-5);
    assert!(model.coefficients().len() < 4000);
}

#[test]
fn detail_is_found_across_decades_of_x() {
    let x: Vec<_> = grid(600).iter().map(|power| 1e-5f64.powf(*power)).collect();
    let truth = |x: f64| x.ln().sin();
    assert!(error(&fit(&x, &Random::new(4).observe(&x, truth, 0.05)).unwrap(), truth, &x) < 0.03);
}

#[test]
fn the_noise_varies_only_where_the_evidence_or_the_user_says_so() {
    let (x, even) = noisy_sine(600, 5);
    let uneven: Vec<_> =
        x.iter().zip(&even).map(|(&x, t)| sine(x) + (t - sine(x)) * (0.1 + 2.0 * x)).collect();
    let ratio = |settings: Fit, t: &[f64]| {
        settings.fit(&x, t).map(|model| model.noise_sd_at(0.9) / model.noise_sd_at(0.1)).unwrap()
    };
    assert_eq!((ratio(Fit::new(), &even), ratio(Fit::new().noise(Noise::Constant), &uneven)), (1.0, 1.0));
    assert_relative_eq!(ratio(Fit::new(), &uneven), 1.9 / 0.3, max_relative = 0.3);
    assert!(Fit::new().noise(Noise::Varying).fit(&x, &even).unwrap().tuning().beta.is_none());
}

#[test]
fn runs_of_equal_readings_do_not_take_the_noise_to_zero() {
    let (x, mut random) = (grid(400), Random::new(10));
    let hump = |x: f64| 10.0 * sine(x).max(0.0);
    let rain: Vec<_> = x.iter().map(|&x| hump(x) * (1.0 + 0.2 * random.normal())).collect();
    let rounded: Vec<_> = x.iter().map(|&x| hump(x).round()).collect();
    for (t, most) in [(rain, 0.4), (rounded, 0.15)] {
        let model = fit(&x, &t).unwrap();
        assert!(error(&model, hump, &grid(999)) < most && model.tuning().gamma < 60.0, "{model}");
        assert_eq!(model.peaks().unwrap().len(), 1);
    }
}

#[test]
fn one_far_row_leaves_the_rest_alone_and_the_gap_uncertain() {
    let (mut x, mut t) = noisy_sine(200, 11);
    x.push(1000.0);
    t.push(0.3);
    let model = fit(&x, &t).unwrap();
    let gap = model.predict(&[5.0, 100.0, 500.0, 990.0]).unwrap();
    assert!(error(&model, sine, &grid(99)) < 0.07);
    assert!(
        gap.mean.iter().all(|mean| mean.abs() < 2.0) && gap.sd.iter().all(|sd| (0.3..5.0).contains(sd)),
        "{gap:?}"
    );
}

#[test]
fn repeated_beats_are_all_found_and_none_rings() {
    let (x, beats) = (grid(5000), |x: f64| (-(((20.0 * x).fract() - 0.3) / 0.014).powi(2)).exp());
    let model = fit(&x, &Random::new(12).observe(&x, beats, 0.03)).unwrap();
    assert!(error(&model, beats, &grid(19_001)) < 0.01);
    assert_eq!(model.peaks().unwrap().len(), 20);
}

#[test]
fn absolute_error_bars_set_the_noise() {
    let (x, t) = noisy_sine(200, 6);
    let model =
        Fit::new().fit_data(&Data::new(&x, &t).unwrap().absolute_sigma(&[0.6; 200]).unwrap()).unwrap();
    assert_relative_eq!(model.noise_sd(), 0.6, max_relative = 1e-12);
    assert!(matches!(model.warnings()[..], [Warning::NoiseMismatch(ratio)] if (0.25..0.4).contains(&ratio)));
}

#[test]
fn the_band_widens_in_a_gap_and_beyond_the_data() {
    let x: Vec<_> = grid(300).into_iter().filter(|x| !(0.35..0.65).contains(x)).collect();
    let model = fit(&x, &Random::new(7).observe(&x, |x| sine(9.0 * x) + (40.0 * x * x).sin(), 0.05)).unwrap();
    let inside = model.predict(&[0.2, 0.5]).unwrap().sd;
    assert!(inside[1] > 10.0 * inside[0]);
    for (edge, sign) in [(0.0, -1.0), (1.0, 1.0)] {
        let away: Vec<_> = (0..300).map(|step| edge + sign * (1.08f64.powi(step) - 1.0) * 1e-4).collect();
        let sd = model.predict(&away).unwrap().sd.to_vec();
        let mut widest = 0f64;
        for &own in &sd {
            // The Gaussians that keep the prior up ripple a little.
            assert!(own > 0.95 * widest, "{sd:?}");
            widest = widest.max(own);
        }
        let [near, far] = [0.02, 3.0].map(|distance| away.partition_point(|x| (x - edge).abs() < distance));
        assert!(sd[..near].is_sorted() && sd[far..].is_sorted(), "{sd:?}");
    }
}

#[test]
fn failed_assumptions_are_reported() {
    let warnings = |settings: Fit, x: &[f64], t: &[f64]| {
        let data = Data::new(x, t).unwrap();
        settings.fit_data(&data).unwrap().diagnose(&data).unwrap().warnings
    };
    let (x, mut t) = noisy_sine(200, 8);
    assert_eq!(warnings(Fit::new(), &x, &t), []);
    assert!(matches!(warnings(Fit::polynomial().degree(1), &x, &t)[..], [Warning::Correlated(_)]));
    (t[57], t[140]) = (t[57] + 5.0, t[140] - 3.0);
    assert_eq!(warnings(Fit::gaussian(), &x, &t), [Warning::Outliers(vec![57, 140])]);
    assert_eq!(warnings(Fit::new(), &x, &t), [Warning::Spikes(vec![57, 140])]);
    assert!(error(&fit(&x, &t).unwrap(), sine, &grid(333)) < 0.06);
}

#[test]
fn rare_counts_and_peaks_a_few_rows_wide_are_not_spikes() {
    let (x, mut random) = (grid(400), Random::new(9));
    let counts: Vec<_> = random.uniform(400).iter().map(|&chance| f64::from(chance < 0.04)).collect();
    let peak = random.observe(&x, |x| (-((x * 399.0 - 200.0) / 0.85).powi(2)).exp(), 0.005);
    assert_eq!(fit(&x, &counts).unwrap().warnings(), [Warning::NoTrend]);
    let model = fit(&x, &peak).unwrap();
    assert_eq!((model.warnings().len(), model.peaks().unwrap().len()), (0, 1));
}

#[test]
fn a_fill_value_does_not_shape_the_fit() {
    let (x, mut t) = noisy_sine(300, 13);
    t[100] = 9.97e36;
    let model = fit(&x, &t).unwrap();
    assert!(error(&model, sine, &x) < 0.06 && (model.noise_sd() - 0.2).abs() < 0.03);
}

#[test]
fn one_clean_peak_among_zeros_is_not_rounding() {
    let mut t = [0.0; 200];
    t[99..102].copy_from_slice(&[50.0, 100.0, 50.0]);
    let model = fit(&grid(200), &t).unwrap();
    assert_close(&model.predict(&grid(200)).unwrap().mean, &t, 1e-3);
    assert!(model.tuning().gamma <= 200.0);
}

#[test]
fn a_mask_of_weights_leaves_the_noise_free_to_vary() {
    let (x, mut random) = (grid(500), Random::new(14));
    let t: Vec<_> = x.iter().map(|&x| sine(x) + (0.02 + 0.4 * x) * random.normal()).collect();
    let mask: Vec<_> = (0..500).map(|row| f64::from(row > 0)).collect();
    let masked = Fit::new().fit_data(&Data::new(&x, &t).unwrap().weights(&mask).unwrap()).unwrap();
    assert_same_curve(&masked, &fit(&x[1..], &t[1..]).unwrap(), 1e-9);
}

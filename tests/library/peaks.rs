//! The table of peaks, against the formulas of the lines that made the rows.

use std::f64::consts::{LN_2, PI};

use ndarray::Array1;
use ridge_basis::{Extremes, Fit, Model, Part, Peak};

use crate::oracle::*;

/// The centre, the w of `exp(−(x/w)²)` and the height of a Gaussian line.
type Line = (f64, f64, f64);

fn spectrum(lines: &[Line], background: impl Fn(f64) -> f64, seed: u64) -> (Vec<f64>, Vec<f64>) {
    let signal = |x: f64| {
        lines.iter().map(|(centre, w, height)| height * (-((x - centre) / w).powi(2)).exp()).sum::<f64>()
    };
    (grid(700), Random::new(seed).observe(&grid(700), |x| background(x) + signal(x), 0.03))
}

fn fitted(lines: &[Line], background: impl Fn(f64) -> f64) -> Model {
    let (x, t) = spectrum(lines, background, 1);
    ridge_basis::fit(&x, &t).unwrap()
}

#[track_caller]
fn assert_is(peak: &Peak, (centre, w, height): Line) {
    for (got, sd, truth) in [
        (peak.x, peak.x_sd, centre),
        (peak.height, peak.height_sd, height),
        (peak.width, peak.width_sd, 2.0 * w * LN_2.sqrt()),
        (peak.area, peak.area_sd, height * w * PI.sqrt()),
    ] {
        assert!((got - truth).abs() < 4.0 * sd && sd < 0.04 * truth, "{got} ± {sd} for {truth} in {peak:?}");
    }
}

#[test]
fn peaks_and_dips_are_measured_from_a_curved_baseline_on_any_basis_and_scale() {
    let (lines, background) = ([(0.3, 0.02, 3.0), (0.7, 0.03, 2.0)], |x: f64| 2.0 + 3.0 * (-2.0 * x).exp());
    let (x, t) = spectrum(&lines, background, 2);
    for settings in [Fit::new(), Fit::gaussian().count(90), Fit::new().log_y(true)] {
        let model = settings.fit(&x, &t).unwrap();
        let table = model.part(Part::Whole).peak_table(Extremes::Peaks, 0).unwrap();
        assert_eq!(table.peaks().len(), 2);
        table.peaks().iter().zip(lines).for_each(|(peak, line)| assert_is(peak, line));
        let baseline = table.baseline(&grid(21)).unwrap();
        for ((x, mean), sd) in grid(21).into_iter().zip(baseline.mean).zip(baseline.sd) {
            assert!((mean - background(x)).abs() < 4.0 * sd && sd < 0.05, "{mean} ± {sd} at {x}");
        }
    }
    let dips = ridge_basis::fit(&x, &-Array1::from(t)).unwrap().dips().unwrap();
    assert_eq!(dips.len(), 2);
    dips.iter().zip(lines).for_each(|(dip, line)| assert_is(dip, line));
}

#[test]
fn overlapping_peaks_share_their_area_and_sharp_ones_are_skimmed_off_a_broad_one() {
    let pair = [(0.46, 0.025, 3.0), (0.535, 0.025, 2.5)];
    let riders = [(0.3, 0.012, 2.0), (0.5, 0.13, 3.0), (0.62, 0.01, 2.0)];
    for lines in [&pair[..], &riders] {
        let peaks = fitted(lines, |x| 1.0 + x / 10.0).peaks().unwrap();
        assert_eq!(peaks.len(), lines.len());
        peaks.iter().zip(lines).for_each(|(peak, &line)| assert_is(peak, line));
    }
}

#[test]
fn the_errors_are_the_scatter_over_repeated_experiments() {
    let settings = Fit::gaussian().count(40).width(0.04);
    let fit = |seed| {
        let (x, t) = spectrum(&[(0.5, 0.05, 2.0)], |x| x, seed);
        settings.fit(&x, &t).unwrap().peaks().unwrap()[0]
    };
    let peaks: Vec<_> = (0..150).map(fit).collect();
    let sizes =
        |own: &Peak| [(own.height, own.height_sd), (own.width, own.width_sd), (own.area, own.area_sd)];
    for size in 0..3 {
        let (values, sds): (Vec<_>, Vec<_>) = peaks.iter().map(|peak| sizes(peak)[size]).unzip();
        assert_close(&[Array1::from(sds).mean().unwrap()], &[Array1::from(values).std(1.0)], 0.2);
    }
}

#[test]
fn long_tails_count_in_the_area_and_not_in_the_baseline() {
    type Shape = fn(f64) -> f64;
    const HALF_WIDTH: f64 = 0.02;
    let background = |x: f64| 1.0 + (-2.0 * x).exp();
    // Each is a half at 1: a Lorentzian, its mix with a Gaussian, and a line whose tails are only exponential.
    let shapes: [(Shape, f64); 3] = [
        (|u| 1.0 / (1.0 + u * u), PI),
        (|u| (1.0 / (1.0 + u * u) + (-u * u).exp2()) / 2.0, (PI + (PI / LN_2).sqrt()) / 2.0),
        (|u| (u * 1f64.asinh()).cosh().powi(-2), 2.0 / 1f64.asinh()),
    ];
    for (shape, area) in shapes {
        let (truths, mut errors, mut held) = ([3.0 * HALF_WIDTH * area, 3.0, 2.0 * HALF_WIDTH], [0.0; 3], 0);
        for seed in 0..10 {
            let t = Random::new(seed).observe(
                &grid(700),
                |x| background(x) + 3.0 * shape((x - 0.45) / HALF_WIDTH),
                0.03,
            );
            let model = ridge_basis::fit(&grid(700), &t).unwrap();
            let table = model.part(Part::Whole).peak_table(Extremes::Peaks, 0).unwrap();
            // One seed's noise has a run of four standard deviations, which is on the edge of being a peak.
            let lines: Vec<_> = table.peaks().iter().filter(|peak| peak.height > 5.0 * 0.03).collect();
            let &[peak] = &lines[..] else { panic!("{:?}", table.peaks()) };
            let sizes =
                [(peak.area, peak.area_sd), (peak.height, peak.height_sd), (peak.width, peak.width_sd)];
            for (((size, sd), truth), error) in sizes.into_iter().zip(truths).zip(&mut errors) {
                assert!(sd < 0.08 * truth, "{peak:?}");
                *error += (size / truth - 1.0) / 10.0;
                held += usize::from((size - truth).abs() < 2.0 * sd);
            }
            let baseline = table.baseline(&grid(41)).unwrap().mean;
            assert!(grid(41).into_iter().zip(baseline).all(|(x, got)| (got - background(x)).abs() < 0.07));
        }
        assert!(errors.iter().all(|error| error.abs() < 0.03) && held >= 26, "{errors:?}, {held} of 30");
    }
}

#[test]
fn a_peak_that_rises_from_the_start_of_the_data_keeps_its_slow_decline() {
    let assert_is_whole = |x: &[f64], t: &[f64]| {
        let strips = x.windows(2).zip(t.windows(2)).map(|(x, t)| (x[1] - x[0]) * t[0].midpoint(t[1]));
        let above_chord = strips.sum::<f64>() - x[10] * t[0].midpoint(t[10]);
        let peak = ridge_basis::fit(x, t).unwrap().peaks().unwrap()[0];
        assert!((peak.area - above_chord).abs() < 4.0 * peak.area_sd, "{peak:?} for {above_chord}");
    };
    // Subject 9 of R's `Theoph`, and then doses with a fast and a slow phase, seen at the same hours.
    let hours = [0.0, 0.3, 0.63, 1.05, 2.02, 3.53, 5.02, 7.17, 8.8, 11.6, 24.43];
    assert_is_whole(&hours, &[0.0, 7.37, 9.03, 7.14, 6.33, 5.66, 5.67, 4.24, 4.11, 3.16, 1.12]);
    let dose = |x: f64| (1.0 - (-6.0 * x).exp()) * (7.0 * (-x / 12.0).exp() + 4.0 * (-1.5 * x).exp());
    (0..20).for_each(|seed| assert_is_whole(&hours, &Random::new(seed).observe(&hours, dose, 0.3)));
}

#[test]
fn a_line_near_an_end_of_the_data_leaves_out_a_sloping_background() {
    const SLOPE: f64 = 8.0;
    for line @ (centre, w, height) in [(0.05, 0.02, 3.0), (0.95, 0.02, 3.0)] {
        // A peak's position is the top of the curve, which the slope moves uphill.
        let top = centre + SLOPE * w * w / (2.0 * height);
        assert_is(&fitted(&[line], |x| 1.0 + SLOPE * x).peaks().unwrap()[0], (top, w, height));
    }
}

#[test]
fn a_clipped_peak_is_placed_in_the_middle_of_its_top() {
    for seed in 0..5 {
        let t = Random::new(seed).observe(&grid(300), |x| (-((x - 0.4) / 0.12).powi(2)).exp().min(0.5), 0.01);
        let peaks = ridge_basis::fit(&grid(300), &t).unwrap().peaks().unwrap();
        assert!(
            matches!(peaks[..], [peak] if (peak.x - 0.4).abs() < 2.0 * peak.x_sd && peak.x_sd < 0.1),
            "{peaks:?}"
        );
    }
}

#[test]
fn derivatives_show_the_steepest_point_and_a_shoulder() {
    let model = fitted(&[(0.45, 0.06, 3.0), (0.55, 0.06, 2.0)], |_| 0.0);
    assert_eq!(model.peaks().unwrap().len(), 1);
    let bends = model.part(Part::Whole).peak_table(Extremes::Dips, 2).unwrap();
    assert_close(&Vec::from_iter(bends.peaks().iter().map(|bend| bend.x)), &[0.45, 0.55], 0.02);

    let model = fitted(&[(0.5, 0.1, 3.0)], |_| 0.0);
    let steepest = model.part(Part::Whole).peak_table(Extremes::Peaks, 1).unwrap().peaks()[0];
    assert!((steepest.x - (0.5 - 0.1 / 2f64.sqrt())).abs() < 4.0 * steepest.x_sd && steepest.x_sd < 0.005);
}

#[test]
fn an_empty_table_says_why() {
    let why = |model: Model| {
        model.part(Part::Whole).peak_table(Extremes::Peaks, 0).unwrap().why_empty(|x| format!("{x:.1}"))
    };
    assert!(why(fitted(&[], |x| x)).unwrap().contains("highest at their edge, at 1.0"));
    let faint = Fit::polynomial().degree(2).lambda(0.0).fit(&grid(5), &[0.0, 1.0, 0.0, 1.0, 0.0]).unwrap();
    assert!(why(faint).unwrap().contains("at 0.5, stands out by"));
    assert_eq!(why(fitted(&[(0.5, 0.1, 3.0)], |_| 0.0)), None);
}

//! Published values for PRML's ten points.

use approx::assert_relative_eq;
use ridge_basis::{Beta, Bias, Data, Fit, GaussScript, Over, Step, Stop, Sweep};

use crate::oracle::*;

fn quartic() -> Fit {
    Fit::monomial().degree(4).bias(Bias::Penalized).start_alpha(0.005).start_beta(11.1)
}

#[track_caller]
fn assert_step(step: Step, want: [f64; 3]) {
    for (got, want) in [step.gamma, step.alpha, step.beta].into_iter().zip(want) {
        assert_relative_eq!(got, want, max_relative = 1e-9);
    }
}

#[test]
fn reestimation_follows_the_published_traces() {
    let (x, t) = prml();
    let tuning = quartic().iterations(20).fit(&x, &t).unwrap().tuning().clone();
    assert_eq!((tuning.trace.len(), tuning.stop), (20, Stop::StepsTaken));
    assert_step(tuning.trace[0], [4.02295319874, 0.0160029572678, 15.5703330431]);
    assert_step(tuning.trace[19], [3.73491217789, 0.0243001346625, 12.848737196]);

    let gaussians = Fit::gaussian().count(9).scale(0.1).bias(Bias::Penalized).beta(11.1).start_alpha(0.005);
    let trace = gaussians.iterations(20).fit(&x, &t).unwrap().tuning().trace.clone();
    assert_step(trace[0], [8.97526712356, 2.74314585233, 11.1]);
    assert_step(trace[19], [4.97239160015, 6.12278608172, 11.1]);
}

#[test]
fn reestimation_on_raw_powers_ends_on_a_local_maximum() {
    let (x, t) = prml();
    let local = quartic().fit(&x, &t).unwrap();
    let global = Fit::monomial().degree(4).bias(Bias::Penalized).fit(&x, &t).unwrap();
    assert_eq!((local.tuning().stop, global.tuning().stop), (Stop::Converged, Stop::NoSignal));
    assert_relative_eq!(local.tuning().log_evidence, -12.43420016308, max_relative = 1e-9);
    assert!(global.tuning().log_evidence > local.tuning().log_evidence);
}

#[test]
fn at_the_books_precisions_the_evidence_peaks_at_degree_four() {
    let (x, t) = prml();
    let (data, settings) = (Data::new(&x, &t).unwrap(), Fit::monomial().bias(Bias::Penalized).alpha(0.005));
    let scan = settings.beta(11.1).scan(&data, Over::Degree, Sweep::default()).unwrap();
    assert_eq!(scan.best().unwrap().value, 4.0);
    assert_close(scan.table().column(1).iter().skip(3).take(2), &[-13.9341092025, -13.7129353441], 1e-9);

    let scan = settings.beta(Beta::MaximumLikelihood).scan(&data, Over::Degree, Sweep::default()).unwrap();
    assert!(scan.points[8].fit.is_some() && scan.points[9].fit.is_none());
}

#[test]
fn the_scripts_sums_are_the_normal_equations() {
    let (x, t) = prml();
    let script = GaussScript::fit(&Data::new(&x, &t).unwrap(), 6, 0.2, 0.01).unwrap();
    let design = design(script.model.basis(), &x);
    assert_close(&script.sij, &(design.t().dot(&design) + 0.01 * ndarray::Array2::<f64>::eye(6)), 1e-13);
    assert_close(&script.sij.dot(&script.model.coefficients()), &design.t().dot(&ndarray::aview1(&t)), 1e-12);
    assert_close(&script.si, &design.t().dot(&ndarray::aview1(&t)), 1e-13);
}

#[test]
fn the_scripts_singular_defaults_give_the_curve_and_its_rank() {
    let x = grid(101);
    let t = Random::new(1).observe(&x, sine, 0.01);
    let model = GaussScript::fit(&Data::new(&x, &t).unwrap(), 51, 0.3, 0.0).unwrap().model;
    assert_close(
        &design(model.basis(), &x).dot(&model.coefficients()),
        &x.iter().map(|&x| sine(x)).collect::<Vec<_>>(),
        0.03,
    );
    assert!((15..30).contains(&model.tuning().rank.unwrap()));
    assert!(model.warnings()[0].to_string().contains("rank"));
}

//! The λ of least leave-one-out or generalised cross-validation error, with no grid from the user.

use ridge_basis_ridge::{Spectrum, Units};

use crate::Stop;
use crate::search::least_penalty;

/// The global minimum of `errors`, which rates many penalties at a time: each call may be a pass over
/// the rows. Returns λ, its error, and what kind of minimum it is.
pub(crate) fn minimise(
    spectrum: &Spectrum,
    units: Units,
    errors: impl Fn(&[f64]) -> Vec<f64>,
) -> (f64, f64, Stop) {
    let Some((smallest, largest)) = spectrum.extremes() else {
        return (f64::INFINITY, errors(&[f64::INFINITY])[0], Stop::Optimum);
    };
    let least = least_penalty(spectrum, units);
    let (low, high) = (least.map_or(smallest.ln() - 16.0, f64::ln), largest.ln() + 8.0);
    let grid = |low: f64, high: f64, steps: usize| {
        (0..=steps).map(move |step| low + (high - low) * step as f64 / steps as f64)
    };
    let best_of = |points: &[f64]| {
        let errors = errors(&points.iter().map(|ln_lambda| ln_lambda.exp()).collect::<Vec<_>>());
        ((0..points.len()).min_by(|&a, &b| errors[a].total_cmp(&errors[b])).expect("not empty"), errors)
    };

    let coarse: Vec<_> =
        grid(low, high, ((high - low) / 0.4).ceil() as usize).chain([f64::INFINITY]).collect();
    let (best, coarse_errors) = best_of(&coarse);
    if best + 2 >= coarse.len() {
        let stop = if coarse[best].is_finite() { Stop::Optimum } else { Stop::NoSignal };
        return (coarse[best].exp(), coarse_errors[best], stop);
    }
    let fine: Vec<_> = grid(coarse[best.saturating_sub(1)], coarse[best + 1], 32).collect();
    let (best, errors) = best_of(&fine);
    match best.checked_sub(1).and_then(|before| errors.get(before..before + 3)) {
        Some(&[before, at, after]) if before + after > 2.0 * at && (before + after).is_finite() => {
            let vertex = (before - after) / (2.0 * (before - 2.0 * at + after));
            ((fine[best] + vertex * (fine[1] - fine[0])).exp(), at, Stop::Optimum)
        }
        _ if fine[best] == low && least.is_some() => (low.exp(), errors[best], Stop::TooFewRows),
        _ => (fine[best].exp(), errors[best], Stop::Optimum),
    }
}

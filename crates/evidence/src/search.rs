//! The global maximum of the evidence over λ.
//!
//! The evidence can have several maxima, and re-estimation finds the one nearest its start. So the
//! slope is scanned over the whole range that the spectrum sets, and every maximum is compared.

use ridge_basis_ridge::{Spectrum, Units};

use crate::Stop;
use crate::tuning::{Choice, Held};

/// In ln λ. Each direction's share of the slope changes over about two units, so none is stepped over.
const STEP: f64 = 0.7;

pub(crate) fn maximise(spectrum: &Spectrum, held: Held, units: Units) -> Choice {
    let choice = |lambda: f64, stop| {
        let terms = spectrum.terms(lambda);
        let choice = Choice::new(lambda, held.beta_at(lambda, terms, units.freedom), terms, units, stop);
        Choice { alpha: held.alpha.unwrap_or(choice.alpha), ..choice }
    };
    let total = spectrum.quick_terms(f64::INFINITY).rss;
    let is_exact = spectrum.quick_terms(0.0).rss == 0.0 && held.beta.is_none();
    let has_spare_rows = (spectrum.rank() as f64) < units.freedom;
    if is_exact && units.freedom > 0.0 && (has_spare_rows || total == 0.0) {
        return choice(if total == 0.0 && held.alpha.is_none() { f64::INFINITY } else { 0.0 }, Stop::NoNoise);
    }
    let Some((smallest, largest)) = spectrum.extremes() else {
        // No function reaches the data, so α is as it was given or infinite.
        let terms = spectrum.terms(1.0);
        let beta = Held { alpha: None, ..held }.beta_at(1.0, terms, units.freedom);
        let free = Choice::new(f64::INFINITY, beta, terms, units, Stop::Optimum);
        return held.alpha.map_or(free.clone(), |alpha| Choice { alpha, lambda: alpha / free.beta, ..free });
    };

    // Twice the derivative of the log evidence by ln λ. Its zeros are PRML 3.92, or 3.95 if α is held.
    let slope = |ln_lambda: f64| {
        let (lambda, terms) = (ln_lambda.exp(), spectrum.quick_terms(ln_lambda.exp()));
        let beta = held.beta_at(lambda, terms, units.freedom);
        if held.alpha.is_some() {
            beta * terms.rss - (units.freedom - terms.gamma)
        } else {
            terms.gamma - beta * terms.penalty
        }
    };
    // Beyond the spectrum the slope changes sign once at most, so long strides will do there.
    let (mut low, mut high) = (smallest.ln() - 3.0, largest.ln() + 3.0);
    let (inner_low, inner_high) = (low, high);
    let lowest = if is_exact { low - 15.0 } else { -350.0 };
    let highest = if held.alpha.is_some() { 360.0 } else { high + 20.0 };
    while slope(low) <= 0.0 && low > lowest {
        low -= 4.0;
    }
    while slope(high) > 0.0 && high < highest {
        high += 4.0;
    }
    let steps = ((inner_high - inner_low) / STEP).ceil();
    let inner = (0..=steps as usize).map(|step| inner_low + (inner_high - inner_low) * step as f64 / steps);
    let scan: Vec<_> = [low].into_iter().chain(inner).chain([high]).map(|at| (at, slope(at))).collect();

    let maxima = scan.windows(2).filter(|pair| pair[0].1 > 0.0 && pair[1].1 <= 0.0);
    let mut candidates: Vec<_> =
        maxima.map(|pair| choice(root(&slope, pair[0], pair[1]).exp(), Stop::Optimum)).collect();
    if scan[0].1 <= 0.0 {
        candidates.push(choice(least_penalty(spectrum, units).unwrap_or(low.exp()), Stop::TooFewRows));
    }
    if held.alpha.is_none() {
        candidates.push(choice(f64::INFINITY, Stop::NoSignal));
    }
    let best = candidates.into_iter().max_by(|a, b| a.log_evidence.total_cmp(&b.log_evidence));
    best.unwrap_or_else(|| choice(high.exp(), Stop::Optimum))
}

/// If the basis can interpolate, the λ that leaves one degree of freedom to the noise, or half of the
/// only one.
pub(crate) fn least_penalty(spectrum: &Spectrum, units: Units) -> Option<f64> {
    let (smallest, largest) = spectrum.extremes().filter(|_| spectrum.rank() as f64 >= units.freedom)?;
    let most = (units.freedom - 1.0).max(0.5);
    let excess = |ln_lambda: f64| spectrum.quick_terms(ln_lambda.exp()).gamma - most;
    let [low, high] = [smallest.ln() - 15.0, largest.ln() + 15.0].map(|at| (at, excess(at)));
    Some(root(&excess, low, high).exp())
}

/// A zero of `f` between two `(x, f(x))` of opposite sign, by the Illinois method.
fn root(f: &impl Fn(f64) -> f64, (mut a, mut at_a): (f64, f64), (mut b, mut at_b): (f64, f64)) -> f64 {
    for _ in 0..200 {
        if at_b == 0.0 || (b - a).abs() < 1e-12 {
            break;
        }
        let secant = b - at_b * (b - a) / (at_b - at_a);
        // Far apart, the ends can differ by many orders of magnitude, and the secant would crawl.
        let next = if (b - a).abs() < 1.0 && secant.is_finite() { secant } else { (a + b) / 2.0 };
        let at_next = f(next);
        (a, at_a) = if (at_next > 0.0) == (at_b > 0.0) { (a, at_a / 2.0) } else { (b, at_b) };
        (b, at_b) = (next, at_next);
    }
    b
}

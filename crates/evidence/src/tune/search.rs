//! The global maximum of the evidence over λ.
//!
//! The evidence can have several maxima, and re-estimation finds the one nearest its start. So the
//! slope is scanned over the whole range that the spectrum sets, and every maximum is compared.

use rayon::prelude::*;
use ridge_basis_basis::Span;
use ridge_basis_ridge::{Path, Terms};

use super::choice::{Choice, Held, log_evidence};
use super::tuning::Stop;

/// In ln λ. Each direction's share of the slope changes over about two units, so none is stepped over.
const STEP: f64 = 0.7;

pub(crate) fn maximise<P: Path>(path: &P, held: Held) -> Choice {
    let units = path.units();
    let choice = |lambda: f64, stop| {
        let terms = path.terms(lambda);
        let choice = Choice::new(lambda, held.beta_at(lambda, terms, units.freedom()), terms, units, stop);
        Choice { alpha: held.alpha.unwrap_or(choice.alpha), ..choice }
    };
    let total = path.terms_but_ln_det(f64::INFINITY).rss;
    let is_exact = path.terms_but_ln_det(0.0).rss == 0.0 && held.beta.is_none();
    let has_spare_rows = (path.rank() as f64) < units.freedom();
    if is_exact && units.freedom() > 0.0 && (has_spare_rows || total == 0.0) {
        return choice(if total == 0.0 && held.alpha.is_none() { f64::INFINITY } else { 0.0 }, Stop::NoNoise);
    }
    let Some((smallest, largest)) = path.extremes() else {
        // No function reaches the data, so α is as it was given or infinite.
        let terms = path.terms(1.0);
        let beta = Held { alpha: None, ..held }.beta_at(1.0, terms, units.freedom());
        let free = Choice::new(f64::INFINITY, beta, terms, units, Stop::Optimum);
        return held.alpha.map_or(free.clone(), |alpha| Choice { alpha, lambda: alpha / free.beta, ..free });
    };

    // Twice the derivative of the log evidence by ln λ. Its zeros are PRML 3.92, or 3.95 if α is held.
    let slope = |ln_lambda: f64| {
        let (lambda, terms) = (ln_lambda.exp(), path.terms_but_ln_det(ln_lambda.exp()));
        let beta = held.beta_at(lambda, terms, units.freedom());
        if held.alpha.is_some() {
            beta * terms.rss - (units.freedom() - terms.gamma)
        } else {
            terms.gamma - beta * terms.penalty
        }
    };
    // Beyond the spectrum the slope changes sign once at most, so long strides will do there.
    let whole = Span { low: smallest.ln() - 3.0, high: largest.ln() + 3.0 };
    let inner = if P::IS_COSTLY { promising(path, held, whole) } else { whole };
    let Span { mut low, mut high } = inner;
    let lowest = if is_exact { whole.low - 15.0 } else { -350.0 };
    let highest = if held.alpha.is_some() { 360.0 } else { whole.high + 20.0 };
    while slope(low) <= 0.0 && low > lowest {
        low -= 4.0;
    }
    while slope(high) > 0.0 && high < highest {
        high += 4.0;
    }
    let grid = inner.grid((inner.length() / STEP).ceil() as usize + 1);
    let mut places: Vec<_> = [low].into_iter().chain(grid).chain([high]).collect();
    places.dedup();
    let scan: Vec<_> = places.into_iter().map(|at| Probe { at, value: slope(at) }).collect();

    let maxima = scan.windows(2).filter(|pair| pair[0].value > 0.0 && pair[1].value <= 0.0);
    let mut candidates: Vec<_> =
        maxima.map(|pair| choice(root(&slope, pair[0], pair[1]).exp(), Stop::Optimum)).collect();
    if scan[0].value <= 0.0 {
        candidates.push(choice(least_penalty(path).unwrap_or(low.exp()), Stop::TooFewRows));
    }
    if held.alpha.is_none() {
        candidates.push(choice(f64::INFINITY, Stop::NoSignal));
    }
    let best = candidates.into_iter().max_by(|a, b| a.log_evidence.total_cmp(&b.log_evidence));
    best.unwrap_or_else(|| choice(high.exp(), Stop::Optimum))
}

/// The part of `range`, in ln λ, that holds the global maximum: by halving, with few evaluations.
///
/// The misfit rises with λ and the determinant falls, so on any interval the evidence is below what the
/// better end of each would give.
fn promising(path: &impl Path, held: Held, range: Span) -> Span {
    let units = path.units();
    let evidence = |ln_lambda: f64, terms: Terms| {
        log_evidence(units, terms, held.beta_at(ln_lambda.exp(), terms, units.freedom()))
    };
    let bound = |&[(low, at_low), (high, at_high)]: &[(f64, Terms); 2]| {
        let best = Terms { ln_det: at_high.ln_det, ..at_low };
        // A held α ties β to λ, and the best β for this misfit may lie between the ends.
        let between =
            held.alpha.map_or(low, |alpha| (alpha * best.misfit() / units.freedom()).ln().max(low).min(high));
        evidence(between, best)
    };
    let probe = |ln_lambda: f64| (ln_lambda, path.terms_but_gamma(ln_lambda.exp()));
    let (mut intervals, mut best, mut length) =
        (vec![[probe(range.low), probe(range.high)]], f64::NEG_INFINITY, range.length());
    while length > STEP {
        let halve = |[low, high]: [(f64, Terms); 2]| {
            let ((from, _), (to, _)) = (low, high);
            let middle = probe(from.midpoint(to));
            [[low, middle], [middle, high]]
        };
        intervals = intervals.into_par_iter().flat_map_iter(halve).collect();
        best = intervals.iter().flatten().map(|&(at, terms)| evidence(at, terms)).fold(best, f64::max);
        intervals.retain(|interval| bound(interval) >= best - 1e-6 * best.abs());
        length /= 2.0;
    }
    Span::of(intervals.iter().flatten().map(|&(at, _)| at)).meet(range).unwrap_or(range)
}

/// If the basis can interpolate, the λ that leaves one degree of freedom to the noise, or half of the
/// only one.
pub(crate) fn least_penalty(path: &impl Path) -> Option<f64> {
    let units = path.units();
    let (smallest, largest) = path.extremes().filter(|_| path.rank() as f64 >= units.freedom())?;
    let most = (units.freedom() - 1.0).max(0.5);
    let excess = |ln_lambda: f64| path.terms_but_ln_det(ln_lambda.exp()).gamma - most;
    let [low, high] = [smallest.ln() - 15.0, largest.ln() + 15.0].map(|at| Probe { at, value: excess(at) });
    Some(root(&excess, low, high).exp())
}

/// A function's value somewhere.
#[derive(Clone, Copy)]
struct Probe {
    at: f64,
    value: f64,
}

/// A zero of `f` between two probes of opposite sign, by the Illinois method.
fn root(f: &impl Fn(f64) -> f64, one: Probe, other: Probe) -> f64 {
    let (Probe { at: mut a, value: mut at_a }, Probe { at: mut b, value: mut at_b }) = (one, other);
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

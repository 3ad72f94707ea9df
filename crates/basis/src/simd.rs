//! The instruction set in use, and the bases' vector code.

use std::f64::consts::{LOG2_E, TAU};
use std::sync::LazyLock;

use fearless_simd::{Level, dispatch, prelude::*};

/// The best instruction set of this processor, unless `RIDGE_SIMD` is `avx2` or `baseline`.
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| match std::env::var("RIDGE_SIMD").as_deref() {
        Ok("baseline") => Level::baseline(),
        #[cfg(target_arch = "x86_64")]
        Ok("avx2") => Level::new().as_avx2().map_or_else(Level::new, Level::Avx2),
        _ => Level::new(),
    });
    *LEVEL
}

pub(crate) fn gaussian(centre: f64, width: f64, x: &[f64], out: &mut [f64]) {
    dispatch!(level(), simd => evaluate::<_, true>(simd, centre, width, x, out));
}

pub(crate) fn sigmoid(centre: f64, scale: f64, x: &[f64], out: &mut [f64]) {
    dispatch!(level(), simd => evaluate::<_, false>(simd, centre, scale, x, out));
}

/// Replaces each `a ≥ 0` by `exp(−a)`.
pub fn decays(values: &mut [f64]) {
    dispatch!(level(), simd => decay_all(simd, values));
}

#[inline(always)]
fn decay_all<S: Simd>(simd: S, values: &mut [f64]) {
    let mut vectors = values.chunks_exact_mut(S::f64s::LEN);
    for vector in &mut vectors {
        decay(simd, S::f64s::from_slice(simd, vector)).store_slice(vector);
    }
    let rest = vectors.into_remainder();
    let tail = decay(simd, S::f64s::from_fn(simd, |lane| rest.get(lane).copied().unwrap_or(0.0)));
    rest.copy_from_slice(&tail.as_slice()[..rest.len()]);
}

/// Multiplies each of `out` by `cos(2π((x − origin)·frequency − lag))`.
pub(crate) fn modulate(origin: f64, frequency: f64, lag: f64, x: &[f64], out: &mut [f64]) {
    dispatch!(level(), simd => modulate_all(simd, [origin, frequency, lag], x, out));
}

#[inline(always)]
fn modulate_all<S: Simd>(simd: S, [origin, frequency, lag]: [f64; 3], x: &[f64], out: &mut [f64]) {
    let lanes = S::f64s::LEN;
    let whole = x.len() / lanes * lanes;
    for (x, out) in x.chunks_exact(lanes).zip(out.chunks_exact_mut(lanes)) {
        let wave = cosine(simd, (S::f64s::from_slice(simd, x) - origin) * frequency - lag);
        (wave * S::f64s::from_slice(simd, out)).store_slice(out);
    }
    if whole < x.len() {
        let tail = S::f64s::from_fn(simd, |lane| x[(whole + lane).min(x.len() - 1)]);
        let wave = cosine(simd, (tail - origin) * frequency - lag);
        out[whole..x.len()].iter_mut().zip(wave.as_slice()).for_each(|(out, wave)| *out *= wave);
    }
}

/// `cos(2π·turns)`, as the sine of an angle within a quarter turn of zero.
#[inline(always)]
fn cosine<S: Simd>(simd: S, turns: S::f64s) -> S::f64s {
    const TAYLOR: [f64; 11] = {
        let mut terms = [1.0; 11];
        let mut k = 1;
        while k < 11 {
            terms[k] = -terms[k - 1] / (2 * k * (2 * k + 1)) as f64;
            k += 1;
        }
        terms
    };
    let angle = ((turns - turns.round_ties_even()).abs() - 0.25) * -TAU;
    let square = angle * angle;
    angle * polynomial(simd, &TAYLOR[1..], square).mul_add(square, TAYLOR[0])
}

/// The sum of an even number of `terms` times the powers of x. The even and the odd ones do not wait for each other.
#[inline(always)]
fn polynomial<S: Simd>(simd: S, terms: &[f64], x: S::f64s) -> S::f64s {
    let (&[even, odd], lower) = terms.as_chunks().0.split_last().expect("there are terms");
    let (square, mut even, mut odd) = (x * x, S::f64s::splat(simd, even), S::f64s::splat(simd, odd));
    for pair in lower.iter().rev() {
        (even, odd) = (even.mul_add(square, pair[0]), odd.mul_add(square, pair[1]));
    }
    odd.mul_add(x, even)
}

#[inline(always)]
fn evaluate<S: Simd, const BUMP: bool>(simd: S, centre: f64, length: f64, x: &[f64], out: &mut [f64]) {
    let lanes = S::f64s::LEN;
    let whole = x.len() / lanes * lanes;
    let gain = length.recip();
    for (x, out) in x.chunks_exact(lanes).zip(out.chunks_exact_mut(lanes)) {
        shape::<S, BUMP>(simd, (S::f64s::from_slice(simd, x) - centre) * gain).store_slice(out);
    }
    if whole < x.len() {
        let tail = S::f64s::from_fn(simd, |lane| x[(whole + lane).min(x.len() - 1)]);
        let values = shape::<S, BUMP>(simd, (tail - centre) * gain);
        out[whole..x.len()].copy_from_slice(&values.as_slice()[..x.len() - whole]);
    }
}

#[inline(always)]
fn shape<S: Simd, const BUMP: bool>(simd: S, u: S::f64s) -> S::f64s {
    if BUMP {
        return decay(simd, u * u);
    }
    let (one, small) = (S::f64s::splat(simd, 1.0), decay(simd, u.abs()));
    u.simd_lt(0.0).select(small, one) / (one + small)
}

/// `exp(−a)` for `a ≥ 0`, to about one unit in the last place.
///
/// Results below 10⁻⁶⁵ are zero, which keeps their products clear of slow subnormal numbers.
#[inline(always)]
fn decay<S: Simd>(simd: S, a: S::f64s) -> S::f64s {
    const CUTOFF: f64 = 150.0;
    const LN_2_HIGH: f64 = 6.931_471_803_691_238e-1;
    const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
    // Adding this rounds to a whole number k and leaves k + 1023 in the low bits.
    const ROUNDER: f64 = (3u64 << 51) as f64 + 1023.0;
    const TAYLOR: [f64; 14] = {
        let mut terms = [1.0; 14];
        let mut k = 1;
        while k < 14 {
            terms[k] = terms[k - 1] / k as f64;
            k += 1;
        }
        terms
    };

    let rounded = a.mul_add(-LOG2_E, ROUNDER);
    let k = rounded - ROUNDER;
    let rest = k.mul_add(-LN_2_LOW, k.mul_sub(-LN_2_HIGH, a));
    let series = polynomial(simd, &TAYLOR[2..], rest).mul_add(rest, TAYLOR[1]).mul_add(rest, TAYLOR[0]);
    let two_to_k = S::f64s::from_bits(rounded.to_bits() << 52);
    a.simd_lt(CUTOFF).select(series * two_to_k, S::f64s::splat(simd, 0.0))
}

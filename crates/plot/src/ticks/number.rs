//! Ticks at round numbers. Labels are built from integers, so they never show rounding error.

use std::ops::RangeInclusive;

use super::Ticks;

/// Labels that need more significant digits than this give their common part to the axis label.
const MOST_DIGITS: i32 = 6;
/// The powers of ten at which numbers are written out in full.
const PLAIN: RangeInclusive<i32> = -4..=6;

/// 1, 2 or 5 times a power of ten.
#[derive(Clone, Copy)]
pub(super) struct Step {
    digit: i64,
    exponent: i32,
}

impl Step {
    pub(super) fn at_least(least: f64) -> Self {
        let exponent = least.clamp(1e-308, 1e308).log10().floor() as i32;
        let digit = [1, 2, 5].into_iter().find(|&digit| value(digit, exponent) >= least * (1.0 - 1e-9));
        digit.map_or(Self { digit: 1, exponent: (exponent + 1).min(308) }, |digit| Self { digit, exponent })
    }

    pub(super) fn size(self) -> f64 {
        value(self.digit, self.exponent)
    }
}

/// The numbers whose product with `step` lies between `low` and `high`.
pub(super) fn multiples(low: f64, high: f64, step: f64) -> RangeInclusive<i64> {
    (low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64
}

pub(super) fn linear(low: f64, high: f64, steps: f64) -> Ticks {
    evenly(low, high, Step::at_least(high / steps - low / steps))
}

/// `None` if no whole number is in range.
pub(super) fn whole(low: f64, high: f64, steps: f64) -> Option<Ticks> {
    (low.ceil() <= high).then(|| evenly(low, high, Step::at_least((high / steps - low / steps).max(1.0))))
}

/// Ticks between two powers of ten: at decades, at 1, 2 and 5, or evenly, as the range narrows.
pub(super) fn logarithmic(low: f64, high: f64, steps: f64) -> Ticks {
    let (low, high) = (low.clamp(-323.0, 308.0), high.clamp(-323.0, 308.0));
    let decades = high - low;
    if decades < 1.0 {
        let (low, high) = (10_f64.powf(low), 10_f64.powf(high));
        return if high - low > 1e-306 { linear(low, high, steps) } else { Ticks::default() };
    }
    let stride = Step::at_least((decades / steps).max(1.0)).size();
    let digits: &[i64] = if decades < 2.0 || 3.0 * decades <= steps { &[1, 2, 5] } else { &[1] };
    let is_plain = low >= -4.0 && high <= 5.0;
    let exponents = multiples(low.floor(), high, stride).map(|i| i as i32 * stride as i32);
    let tick = |digit, exponent| {
        let text = match digit {
            _ if is_plain => decimal(digit, exponent),
            1 => power(exponent),
            _ => format!("{digit}×{}", power(exponent)),
        };
        (value(digit, exponent), text)
    };
    exponents.flat_map(|exponent| digits.iter().map(move |&digit| tick(digit, exponent))).collect()
}

/// The same where `shift` is added to each value: zero, and then the ticks that are clear of it.
pub(super) fn from_zero(low: f64, high: f64, steps: f64, shift: f64) -> Ticks {
    let [low, high] = [low, high].map(|end| 10_f64.powf(end) - shift);
    if high < 10.0 * shift {
        return linear(low, high, steps);
    }
    let first = low.max(1.5 * shift);
    let mut ticks = logarithmic(first.log10(), high.log10(), steps);
    ticks.marks.retain(|(value, _)| *value >= first * (1.0 - 1e-9));
    ticks.marks.insert(0, (0.0, "0".into()));
    ticks
}

fn evenly(low: f64, high: f64, step: Step) -> Ticks {
    let exponent = step.exponent;
    let units: Vec<i64> = multiples(low, high, step.size()).map(|i| i * step.digit).collect();
    let (Some(&first), Some(&last)) = (units.first(), units.last()) else { return Ticks::default() };
    let offset = common_part(first, last);
    let order = digits((first - offset).abs().max((last - offset).abs())) - 1 + exponent;
    let label = |units| {
        if PLAIN.contains(&order) { decimal(units, exponent) } else { scientific(units, exponent, order) }
    };
    let marks = units.iter().map(|&units| (value(units, exponent), label(units - offset))).collect();
    Ticks { marks, note: offset_note(offset, exponent) }
}

/// A round number to take from labels that would be too long, leaving most of them positive.
fn common_part(first: i64, last: i64) -> i64 {
    if digits(first).max(digits(last)) <= MOST_DIGITS {
        return 0;
    }
    let middle = first.midpoint(last);
    middle - middle.rem_euclid(10_i64.pow(digits(last - first) as u32))
}

/// What has been done to the values to get the labels, as in `− 1700000000`.
fn offset_note(mut units: i64, mut exponent: i32) -> String {
    if units == 0 {
        return String::new();
    }
    while units % 10 == 0 {
        (units, exponent) = (units / 10, exponent + 1);
    }
    let order = digits(units) - 1 + exponent;
    let is_plain = PLAIN.contains(&order) || (order > 0 && exponent <= 5);
    let size =
        if is_plain { decimal(units.abs(), exponent) } else { scientific(units.abs(), exponent, order) };
    format!("{} {size}", if units > 0 { '−' } else { '+' })
}

/// The double nearest to `units × 10^exponent`, which multiplying would miss.
fn value(units: i64, exponent: i32) -> f64 {
    format!("{units}e{exponent}").parse().unwrap_or(f64::NAN)
}

fn digits(units: i64) -> i32 {
    units.unsigned_abs().checked_ilog10().map_or(1, |log| log as i32 + 1)
}

/// `units × 10^exponent` written out.
pub(super) fn decimal(units: i64, exponent: i32) -> String {
    let (sign, size) = (if units < 0 { "−" } else { "" }, units.unsigned_abs());
    let places = exponent.unsigned_abs() as usize;
    if exponent >= 0 {
        return format!("{sign}{size}{}", "0".repeat(if units == 0 { 0 } else { places }));
    }
    let padded = format!("{size:0width$}", width = places + 1);
    let (whole, fraction) = padded.split_at(padded.len() - places);
    format!("{sign}{whole}.{fraction}")
}

/// `units × 10^exponent` as a multiple of `10^order`.
fn scientific(units: i64, exponent: i32, order: i32) -> String {
    if units == 0 {
        "0".to_owned()
    } else {
        format!("{}×{}", decimal(units, exponent - order), power(order))
    }
}

fn power(exponent: i32) -> String {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let raise = |c: char| c.to_digit(10).map_or('⁻', |digit| RAISED[digit as usize]);
    format!("10{}", exponent.to_string().chars().map(raise).collect::<String>())
}

//! The units of time, and the small numbers that dates and clocks are spelt with.

use jiff::civil::Date;

pub(crate) const EPOCH: Date = Date::constant(1970, 1, 1);

pub(crate) const NANOS_A_DAY: i64 = 86_400 * SECOND;

/// The serial number that sheets give to 1970-01-01.
pub(crate) const EPOCH_SERIAL: i64 = 25_569;

pub(super) const SECOND: i64 = 1_000_000_000;

/// The one place where a moment becomes a float, so that equal moments are equal numbers.
pub(crate) fn in_days(days: i64, nanos: i64) -> f64 {
    (days + nanos.div_euclid(NANOS_A_DAY)) as f64 + nanos.rem_euclid(NANOS_A_DAY) as f64 / NANOS_A_DAY as f64
}

/// Whether a bare number may well be a year that somebody has data for.
pub(crate) fn is_year(number: f64) -> bool {
    number.fract() == 0.0 && (1700.0..=2100.0).contains(&number)
}

pub(super) fn integer(text: &str) -> Option<i64> {
    text.parse().ok().filter(|_| text.len() <= 9 && text.as_bytes()[0].is_ascii_digit())
}

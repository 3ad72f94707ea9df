//! Dates, times and durations, counted in days.

mod calendar;
mod clock;
mod units;

pub(crate) use units::{EPOCH, EPOCH_SERIAL, NANOS_A_DAY, in_days, is_year};

use self::units::integer;
use super::value::Value;
use crate::{DateOrder, Kind};

/// Reads a date or period, a date with a time, or a time. `order` matters only where several orders fit.
pub(crate) fn parse(text: &str, order: DateOrder) -> Option<Value> {
    if text.len() > 64 {
        return None;
    }
    let (date, time) = match text.find(':') {
        Some(colon) => text.split_at(text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len()),
        None => (text, ""),
    };
    if matches!(date, "" | "-" | "−") {
        let days = in_days(0, clock::parse(time)?);
        return Some(elapsed(if date.is_empty() { days } else { -days }));
    }
    if let Some(days) = whole_days(date) {
        let nanos = if time.is_empty() { 0 } else { clock::parse(time)? };
        return Some(Value::new(Kind::Duration, in_days(days, nanos)));
    }
    let (date, nanos) = match time {
        "" => (date, 0),
        _ => {
            (date.strip_suffix(['T', 't', ' ', '_'])?.trim_end_matches([' ', ',']), clock::parse_zoned(time)?)
        }
    };
    let (date, clue) = calendar::parse(date, order)?;
    let days = in_days(date.duration_since(EPOCH).as_hours() / 24, nanos);
    Some(Value { clue, ..Value::new(Kind::Date, days) })
}

/// The days of `2 days 06:00:00`. As Python writes `-1 days +22:00:00`, the sign is theirs alone.
fn whole_days(text: &str) -> Option<i64> {
    let (count, unit) = text.split_once(' ')?;
    if !matches!(unit.trim_end_matches([' ', ',', '+']), "day" | "days") {
        return None;
    }
    match count.strip_prefix('-') {
        Some(count) => Some(-integer(count)?),
        None => integer(count),
    }
}

/// A sheet's date or time. `column` is what its column holds, if that is known yet.
pub(crate) fn from_serial(serial: f64, since_1904: bool, column: Option<Kind>) -> Value {
    let days = serial.floor().clamp(-1e9, 1e9) as i64;
    let nanos = nanos_of_serial(serial);
    if column.map_or(serial.abs() < 1.0, Kind::is_clock) {
        return elapsed(in_days(days, nanos));
    }
    // Excel counts a 29 February 1900 that never was. Earlier years come from programs that do not.
    let shift = if since_1904 { 1462 } else { i64::from((0..60).contains(&days)) };
    Value::new(Kind::Date, in_days(days + shift - EPOCH_SERIAL, nanos))
}

/// The time of day in a serial number, in the coarsest unit that agrees with the 15 digits that sheets keep.
fn nanos_of_serial(serial: f64) -> i64 {
    // Half of the 15th digit, and a little for the rounding of the double itself.
    const PRECISION: f64 = 6e-15;
    let nanos = serial.rem_euclid(1.0) * NANOS_A_DAY as f64;
    let magnitude = 10_f64.powf(serial.abs().log10().floor());
    let doubt = PRECISION * magnitude * NANOS_A_DAY as f64;
    let choices = [1e6, 1e3].map(|unit| (nanos / unit).round() * unit);
    choices.into_iter().find(|choice| (choice - nanos).abs() <= doubt).unwrap_or(nanos.round()) as i64
}

fn elapsed(days: f64) -> Value {
    Value::new(if (0.0..1.0).contains(&days) { Kind::Time } else { Kind::Duration }, days)
}

//! Dates, times and durations, counted in days.

use jiff::civil::Date;

use super::{Clue, Value};
use crate::{DateOrder, Kind};

pub(crate) const EPOCH: Date = Date::constant(1970, 1, 1);
pub(crate) const NANOS_A_DAY: i64 = 86_400 * SECOND;
/// The serial number that sheets give to 1970-01-01.
pub(crate) const EPOCH_SERIAL: i64 = 25_569;
const SECOND: i64 = 1_000_000_000;

/// The one place where a moment becomes a float, so that equal moments are equal numbers.
pub(crate) fn in_days(days: i64, nanos: i64) -> f64 {
    (days + nanos.div_euclid(NANOS_A_DAY)) as f64 + nanos.rem_euclid(NANOS_A_DAY) as f64 / NANOS_A_DAY as f64
}

/// Reads a date, a date with a time, or a time. `order` matters only where several orders fit.
pub(crate) fn parse(text: &str, order: DateOrder) -> Option<Value> {
    if text.len() > 64 {
        return None;
    }
    let (date, clock) = match text.find(':') {
        Some(colon) => text.split_at(text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len()),
        None => (text, ""),
    };
    if matches!(date, "" | "-" | "−") {
        let days = in_days(0, parse_clock(clock)?);
        return Some(elapsed(if date.is_empty() { days } else { -days }));
    }
    if let Some((days, "days" | "day" | "days," | "day,")) = date.trim_end().split_once(' ') {
        let number = in_days(integer(days)?, if clock.is_empty() { 0 } else { parse_clock(clock)? });
        return Some(Value { kind: Kind::Duration, number, clue: None });
    }
    let (date, nanos) = match clock {
        "" => (date, 0),
        _ => (date.strip_suffix(['T', ' ', '_'])?.trim_end_matches([' ', ',']), parse_zoned_clock(clock)?),
    };
    let (date, clue) = parse_date(date, order)?;
    Some(Value { kind: Kind::Date, number: in_days(date.duration_since(EPOCH).as_hours() / 24, nanos), clue })
}

/// A sheet's date or time, to the millisecond that sheets keep.
pub(crate) fn from_serial(serial: f64, since_1904: bool, column: Option<Kind>) -> Value {
    let days = serial.floor().clamp(-1e9, 1e9) as i64;
    let nanos = (serial.rem_euclid(1.0) * 86_400_000.0).round() as i64 * 1_000_000;
    if column.map_or(serial < 1.0, Kind::is_clock) {
        return elapsed(in_days(days, nanos));
    }
    // The 1900 system counts a 29 February 1900 that never was.
    let shift = if since_1904 { 1462 } else { i64::from(days < 60) };
    Value { kind: Kind::Date, number: in_days(days + shift - EPOCH_SERIAL, nanos), clue: None }
}

fn elapsed(days: f64) -> Value {
    Value {
        kind: if (0.0..1.0).contains(&days) { Kind::Time } else { Kind::Duration },
        number: days,
        clue: None,
    }
}

fn parse_date(text: &str, order: DateOrder) -> Option<(Date, Option<Clue>)> {
    let mut parts = text.split(['-', '/', '.', ' ', ',', '年', '月', '日']).filter(|part| !part.is_empty());
    let first = parts.next().filter(|first| text.starts_with(first))?;
    let first = if name_index(first, &WEEKDAYS).is_some() { parts.next()? } else { first };
    let (second, third) = (parts.next()?, parts.next());
    if parts.next().is_some() {
        return None;
    }
    let is_name = |part| name_index(part, &MONTHS).is_some();
    let date = match third {
        None if is_name(first) && second.len() == 4 => date(second, first, "1"),
        None if first.len() == 4 && second.len() == 2 && text.contains(['-', '/']) => {
            date(first, second, "1")
        }
        None if text.ends_with('月') => date(first, second, "1"),
        None => None,
        Some(third) if is_name(first) => date(third, first, second),
        Some(third) if is_name(second) && first.len() == 4 => date(first, second, third),
        Some(third) if is_name(second) => date(third, second, first),
        Some(third) if text.contains('年') => date(first, second, third),
        Some(third) => {
            // One separator throughout keeps `1,5 2000` and `1.5-20` from passing as dates.
            let separator = ['-', '/', '.'].into_iter().find(|&c| text.matches(c).count() >= 2)?;
            if first.len() != 4 {
                return parse_unordered([first, second, third], separator, order);
            }
            date(first, second, third)
        }
    };
    Some((date?, None))
}

/// Three numbers that do not start with a four-digit year.
fn parse_unordered([a, b, c]: [&str; 3], separator: char, order: DateOrder) -> Option<(Date, Option<Clue>)> {
    let readings = [date(c, b, a), date(c, a, b), date(a, b, c).filter(|_| separator != '.')];
    let date = readings[order as usize].or(readings.into_iter().flatten().next())?;
    let is_same_either_way = readings[0] == readings[1] && readings[2].is_none_or(|other| other == date);
    let clue = Clue::Orders(readings.map(|reading| reading.is_some()));
    Some((date, (!is_same_either_way || readings[0].is_none()).then_some(clue)))
}

fn date(year: &str, month: &str, day: &str) -> Option<Date> {
    let year = match (year.len(), integer(year)?) {
        (4, year) => year,
        // The POSIX rule.
        (2, year) => year + if year < 69 { 2000 } else { 1900 },
        _ => return None,
    };
    let small = |text: &str| integer(text).filter(|_| text.len() <= 2);
    let month = small(month).or_else(|| Some(name_index(month, &MONTHS)? as i64 + 1))?;
    Date::new(year as i16, month as i8, small(day)? as i8).ok()
}

/// Nanoseconds from midnight UTC.
fn parse_zoned_clock(text: &str) -> Option<i64> {
    let (clock, offset) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
    let clock = ["Z", "UTC", "GMT"].iter().fold(clock.trim_end(), |clock, zone| clock.trim_end_matches(zone));
    let nanos = parse_clock(clock.trim_end()).filter(|&nanos| nanos <= NANOS_A_DAY)?;
    let Some((sign, digits)) = offset.split_at_checked(1) else { return Some(nanos) };
    let (hours, minutes) = digits.split_once(':').or(digits.split_at_checked(2))?;
    let minutes = if minutes.is_empty() { 0 } else { sexagesimal(minutes)? };
    let offset = (integer(hours).filter(|&hours| hours < 24)? * 60 + minutes) * 60 * SECOND;
    Some(if sign == "+" { nanos - offset } else { nanos + offset })
}

/// Nanoseconds in `h:mm`, `h:mm:ss.f` or `m:ss.f`, with AM or PM if any.
fn parse_clock(text: &str) -> Option<i64> {
    let (text, half) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let text = text.trim_end();
    let (text, fraction) =
        text.split_once(['.', ',']).map_or((text, None), |(text, rest)| (text, Some(rest)));
    let mut parts = text.splitn(3, ':');
    let (first, second) = (integer(parts.next()?)?, sexagesimal(parts.next()?)?);
    let (hours, seconds) = match (parts.next(), fraction) {
        (Some(third), _) => (first, 60 * second + sexagesimal(third)?),
        (None, None) => (first, 60 * second),
        (None, Some(_)) => (0, 60 * first + second),
    };
    let hours = match half {
        "" => hours,
        "AM" | "am" | "a.m." if hours <= 12 => hours % 12,
        "PM" | "pm" | "p.m." if hours <= 12 => hours % 12 + 12,
        _ => return None,
    };
    let nanos = match fraction {
        Some(digits) if digits.bytes().all(|b| b.is_ascii_digit()) => {
            let digits = &digits[..digits.len().min(9)];
            integer(digits)? * 10_i64.pow(9 - digits.len() as u32)
        }
        Some(_) => return None,
        None => 0,
    };
    (3600 * hours + seconds).checked_mul(SECOND)?.checked_add(nanos)
}

fn sexagesimal(text: &str) -> Option<i64> {
    integer(text).filter(|&value| text.len() <= 2 && value < 60)
}

fn integer(text: &str) -> Option<i64> {
    text.parse().ok().filter(|_| text.len() <= 9 && text.as_bytes()[0].is_ascii_digit())
}

/// Which name `text` abbreviates, with three letters or more.
fn name_index(text: &str, names: &[&str]) -> Option<usize> {
    if text.len() < 3 || !text.as_bytes()[0].is_ascii_alphabetic() {
        return None;
    }
    names.iter().position(|name| name.get(..text.len()).is_some_and(|start| start.eq_ignore_ascii_case(text)))
}

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

//! Times of day and elapsed times, in nanoseconds.

use super::units::{NANOS_A_DAY, SECOND, integer};

/// Nanoseconds from midnight UTC.
pub(super) fn parse_zoned(text: &str) -> Option<i64> {
    let (clock, offset) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
    let clock = clock.trim_end();
    let clock = ["Z", "z", "UTC", "GMT"].iter().find_map(|zone| clock.strip_suffix(zone)).unwrap_or(clock);
    let nanos = parse(clock.trim_end()).filter(|&nanos| nanos < NANOS_A_DAY + SECOND)?;
    let Some((sign, digits)) = offset.split_at_checked(1) else { return Some(nanos) };
    let (hours, minutes) = digits.split_once(':').or(digits.split_at_checked(2))?;
    let minutes = if minutes.is_empty() { 0 } else { sexagesimal(minutes)? };
    let offset = (integer(hours).filter(|&hours| hours < 24)? * 60 + minutes) * 60 * SECOND;
    Some(if sign == "+" { nanos - offset } else { nanos + offset })
}

/// Nanoseconds in `h:mm`, `h:mm:ss.f` or `m:ss.f`, with AM or PM if any.
pub(super) fn parse(text: &str) -> Option<i64> {
    let (text, half) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let text = text.trim_end();
    let (text, fraction) =
        text.split_once(['.', ',']).map_or((text, None), |(text, rest)| (text, Some(rest)));
    let mut parts = text.splitn(3, ':');
    let (first, second) = (integer(parts.next()?)?, sexagesimal(parts.next()?)?);
    let (hours, seconds) = match (parts.next(), fraction) {
        // A leap second ends a quarter of an hour in every zone. As in Unix time, it is the second after it.
        (Some("60"), _) if second % 15 == 14 => (first, 60 * second + 60),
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

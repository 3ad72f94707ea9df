//! Ticks at round dates and times. Values are in days, and steps in whole microseconds.

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};

use super::Ticks;
use super::number::{self, Step, multiples};

const SECOND: i64 = 1_000_000;
const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
const DAYS_PER_MONTH: f64 = 365.25 / 12.0;

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
const FIRST_MONDAY: f64 = 4.0;

/// `None` beyond the calendar's years ±9999, or over less than a few microseconds.
pub(super) fn dates(low: f64, high: f64, steps: f64) -> Option<Ticks> {
    let (first, last) = (moment(low)?.date(), moment(high)?.date());
    let least = (high - low) / steps;
    if least > 14.0 {
        return Some(months(first, last, least / DAYS_PER_MONTH));
    }
    if least > 0.5 {
        let step = [1.0, 2.0, 4.0, 7.0, 14.0].into_iter().find(|&step| step >= least)?;
        let days =
            multiples(low - FIRST_MONDAY, high - FIRST_MONDAY, step).map(|i| i as f64 * step + FIRST_MONDAY);
        return days.map(|day| Some((day, moment(day)?.date().to_string()))).collect();
    }
    let (step, times) = times(low, high, steps)?;
    let date = |time: i64| Some(moment(time.div_euclid(DAY) as f64)?.date().to_string());
    // Midnight shows its date. If no tick does, the axis label has to.
    let tick = |&time: &i64| match time.rem_euclid(DAY) {
        0 => Some((in_days(time), date(time)?)),
        of_day => Some((in_days(time), reading(of_day, step))),
    };
    let mut ticks: Ticks = times.iter().map(tick).collect::<Option<_>>()?;
    if times.iter().all(|time| time % DAY != 0) {
        ticks.note = format!("({})", date(*times.first()?)?);
    }
    Some(ticks)
}

/// `None` over less than a few microseconds.
pub(super) fn clock(low: f64, high: f64, steps: f64) -> Option<Ticks> {
    // Steps of days, and hours of five digits, read better as plain days.
    if (high - low) / steps > 0.5 || low.abs().max(high.abs()) > 400.0 {
        let ticks = number::linear(low, high, steps);
        return Some(Ticks { note: format!("{} (days)", ticks.note).trim().to_owned(), ..ticks });
    }
    let (step, times) = times(low, high, steps)?;
    Some(times.into_iter().map(|time| (in_days(time), reading(time, step))).collect())
}

fn moment(days: f64) -> Option<DateTime> {
    EPOCH.checked_add(SignedDuration::try_from_secs_f64(days * 86400.0).ok()?).ok()
}

fn in_days(time: i64) -> f64 {
    time as f64 / DAY as f64
}

/// The first days of months or years, at least `least` months apart.
fn months(first: Date, last: Date, least: f64) -> Ticks {
    let within_year = [1.0, 2.0, 3.0, 6.0].into_iter().find(|&step| step >= least);
    let step = within_year.unwrap_or_else(|| 12.0 * Step::at_least((least / 12.0).max(1.0)).size());
    let index = |date: Date| f64::from(date.year()) * 12.0 + f64::from(date.month() - 1);
    let tick = |i: i64| {
        let index = i * step as i64;
        let (year, month) = (index.div_euclid(12), index.rem_euclid(12) + 1);
        let date = Date::new(year as i16, month as i8, 1).ok()?;
        let year = number::decimal(year, 0);
        let text = if within_year.is_some() { format!("{year}-{month:02}") } else { year };
        Some((date.duration_since(EPOCH.date()).as_secs_f64() / 86400.0, text))
    };
    multiples(index(first), index(last), step).filter_map(tick).collect()
}

/// A step that divides the day, and its multiples in range.
fn times(low: f64, high: f64, steps: f64) -> Option<(i64, Vec<i64>)> {
    let (low, high) = (low * DAY as f64, high * DAY as f64);
    let least = (high - low) / steps;
    let step = if least <= SECOND as f64 {
        (least >= 0.5).then(|| Step::at_least(least.max(1.0)).size() as i64)?
    } else {
        let sixtieths = [SECOND, MINUTE].into_iter().flat_map(|unit| [1, 2, 5, 10, 15, 30].map(|n| n * unit));
        sixtieths.chain([1, 2, 3, 6, 12].map(|n| n * HOUR)).find(|&step| step as f64 >= least)?
    };
    Some((step, multiples(low, high, step as f64).map(|i| i * step).collect()))
}

/// Hours and minutes, with as much of the seconds as the step needs.
fn reading(time: i64, step: i64) -> String {
    let (sign, time) = (if time < 0 { "−" } else { "" }, time.abs());
    let mut text = format!("{sign}{:02}:{:02}", time / HOUR, time % HOUR / MINUTE);
    if step < MINUTE {
        text += &format!(":{:02}", time % MINUTE / SECOND);
    }
    if step < SECOND {
        text += &format!(".{:06}", time % SECOND)[..7 - step.ilog10() as usize];
    }
    text
}

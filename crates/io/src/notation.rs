//! How the values of each kind of column are written, and read from a command line.

use std::str::FromStr;

use jiff::SignedDuration;

use crate::cell::date::{self, EPOCH, NANOS_A_DAY};
use crate::cell::{Clue, number};
use crate::options::invalid;
use crate::{DateOrder, Decimal, Error, Kind};

impl Kind {
    /// The shortest text that gives the value back: exactly for numbers, and to the nanosecond for
    /// dates (`2024-01-31 12:30:00`) and times (`36:30:00`).
    pub fn format(self, value: f64) -> String {
        let mut text = String::new();
        self.write(value, false, &mut text);
        text
    }

    /// Reads a value as typed on a command line: a plain number, or a date or time if this is one.
    ///
    /// # Errors
    /// The text is neither, is a date that can be read in two ways, or could be a bare year.
    pub fn parse(self, text: &str) -> Result<f64, Error> {
        let text = text.trim();
        if self == Self::Date && text.parse().is_ok_and(|year: u16| (1500..=2500).contains(&year)) {
            return Err(invalid(
                text,
                "a whole date; write a year as 1990-01-01, or days since 1970 as 1990.0",
            ));
        }
        let plain = number::parse(text, Decimal::Point).filter(|_| !text.contains(','));
        let dated = || date::parse(text, DateOrder::Dmy).filter(|value| value.kind.agrees_with(self));
        let value = plain.or_else(dated).filter(|value| match value.clue {
            Some(Clue::Orders(orders)) => orders.iter().filter(|&&fits| fits).count() == 1,
            _ => true,
        });
        let wanted = match self {
            Self::Number | Self::Level => "a number",
            Self::Date => "a date such as 2024-01-31 or 2024-01-31T12:30, or a number of days since 1970",
            Self::Time | Self::Duration => "a time such as 12:30:00, or a number of days",
        };
        value.map(|value| value.number).ok_or_else(|| invalid(text, wanted))
    }

    /// Appends the value. `with_clock` gives midnight its time too, so that a column has one format.
    pub(crate) fn write(self, value: f64, with_clock: bool, text: &mut String) {
        // Beyond this no calendar applies.
        const MOST_DAYS: f64 = 2.9e6;
        if matches!(self, Self::Number | Self::Level) || !value.is_finite() || value.abs() > MOST_DAYS {
            let mut digits = zmij::Buffer::new();
            let digits = digits.format(value);
            text.push_str(digits.strip_suffix(".0").unwrap_or(digits));
        } else if self == Self::Date {
            let (days, nanos) = days_and_nanos(value);
            text.push_str(&EPOCH.saturating_add(SignedDuration::from_hours(24 * days)).to_string());
            if with_clock || nanos != 0 {
                text.push(' ');
                write_clock(0, nanos, text);
            }
        } else {
            let (days, nanos) = days_and_nanos(value.abs());
            text.push_str(if value < 0.0 { "-" } else { "" });
            write_clock(days, nanos, text);
        }
    }
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.to_lowercase().as_str() {
            "number" => Ok(Self::Number),
            "date" => Ok(Self::Date),
            "time" => Ok(Self::Time),
            "duration" => Ok(Self::Duration),
            "level" => Ok(Self::Level),
            _ => Err(invalid(text, "a kind of column; use number, date, time, duration or level")),
        }
    }
}

/// Whole days and the rest, rounded to the coarsest unit that still gives `value`.
fn days_and_nanos(value: f64) -> (i64, i64) {
    let days = value.floor() as i64;
    let rounded = |unit: i64| (value.rem_euclid(1.0) * (NANOS_A_DAY / unit) as f64).round() as i64 * unit;
    let mut choices = [1_000_000_000, 1_000_000, 1_000].into_iter().map(rounded);
    let nanos = choices.find(|&nanos| date::in_days(days, nanos) == value).unwrap_or_else(|| rounded(1));
    (days + nanos / NANOS_A_DAY, nanos % NANOS_A_DAY)
}

fn write_clock(days: i64, nanos: i64, text: &mut String) {
    let (seconds, fraction) = (nanos / 1_000_000_000, nanos % 1_000_000_000);
    text.push_str(&format!("{:02}:{:02}:{:02}", 24 * days + seconds / 3600, seconds / 60 % 60, seconds % 60));
    if fraction != 0 {
        text.push_str(format!(".{fraction:09}").trim_end_matches('0'));
    }
}

//! Days, and periods by their first day.

use jiff::civil::{Date, ISOWeekDate, Weekday};

use super::units::{integer, is_year};
use crate::DateOrder;
use crate::cell::value::Clue;

/// `order` matters only where several orders fit.
pub(super) fn parse(text: &str, order: DateOrder) -> Option<(Date, Option<Clue>)> {
    parse_day(text, order).or_else(|| parse_period(text))
}

fn parse_day(text: &str, order: DateOrder) -> Option<(Date, Option<Clue>)> {
    let mut parts = text.split(['-', '/', '.', ' ', ',', '年', '月', '日']).filter(|part| !part.is_empty());
    let first = parts.next().filter(|first| text.starts_with(first))?;
    let first = if name_index(first, &WEEKDAYS).is_some() { parts.next()? } else { first };
    let (second, third) = (parts.next()?, parts.next()?);
    if parts.next().is_some() {
        return None;
    }
    let date = if is_month(first) {
        date(third, first, second)
    } else if is_month(second) && first.len() != 4 {
        date(third, second, first)
    } else if is_month(second) || text.contains('年') {
        date(first, second, third)
    } else {
        // One separator throughout keeps `1,5 2000` and `1.5-20` from passing as dates.
        let separator = ['-', '/', '.'].into_iter().find(|&c| text.matches(c).count() >= 2)?;
        if first.len() != 4 {
            return parse_unordered([first, second, third], separator, order);
        }
        date(first, second, third)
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

/// A year, or a part of one that is written before or after it.
fn parse_period(text: &str) -> Option<(Date, Option<Clue>)> {
    const JOINTS: [char; 3] = ['-', '/', ' '];
    if let Some((year, part)) = text.split_once('年') {
        let month = if part.is_empty() { "1" } else { part.strip_suffix('月')?.trim() };
        return Some((date(year, month, "1").filter(|_| year.len() == 4 || !part.is_empty())?, None));
    }
    if let Some((month, year)) =
        text.split_once('-').filter(|(month, year)| is_month(month) && year.len() == 2)
    {
        return Some((date(year, month, "1")?, Some(Clue::MonthAndShortYear)));
    }
    let is_digits = |year: &str| year.bytes().all(|byte| byte.is_ascii_digit());
    let (year, part) = match text.split_at_checked(4) {
        Some((year, part)) if is_digits(year) => (year, part),
        _ => {
            let (part, year) = text.split_at_checked(text.len().checked_sub(4)?)?;
            (year, part)
        }
    };
    let bare = part.trim_matches(JOINTS);
    let start = match bare.split_at_checked(1)? {
        _ if is_month(bare.trim_end_matches(['.', ','])) => {
            date(year, bare.trim_end_matches(['.', ',']), "1")
        }
        _ if bare.len() == 2 && part.contains(['-', '/']) && integer(bare).is_some() => date(year, bare, "1"),
        (number, letter @ "Q") => numbered_period(year, letter, number),
        (letter, number) => numbered_period(year, letter, number),
    };
    Some((start?, None))
}

/// The start of a month, quarter, half or ISO week, as statistics offices code them.
fn numbered_period(year: &str, letter: &str, number: &str) -> Option<Date> {
    // Samples have codes such as `1001S1` too.
    let new_year = date(year, "1", "1").filter(|day| is_year(day.year().into()))?;
    let number = integer(number).filter(|_| number.len() <= 2)?;
    let months_long = match letter {
        "M" | "m" => 1,
        "Q" | "q" => 3,
        "H" | "S" => 6,
        "W" | "w" => {
            return Some(ISOWeekDate::new(new_year.year(), number as i8, Weekday::Monday).ok()?.date());
        }
        _ => return None,
    };
    Date::new(new_year.year(), i8::try_from((number - 1) * months_long + 1).ok()?, 1).ok()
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

fn is_month(text: &str) -> bool {
    name_index(text, &MONTHS).is_some()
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

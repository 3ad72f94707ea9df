//! Numbers as people write them.

use super::value::{Clue, Value};
use crate::{Decimal, Kind};

/// Reads a finite number. `decimal` matters only where the text allows both marks, as `1,286` does.
pub(crate) fn parse(text: &str, decimal: Decimal) -> Option<Value> {
    let (number, clue) = match fast_float2::parse::<f64, _>(text) {
        Ok(number) if !text.contains('.') => (number, None),
        Ok(number) if !may_be_grouped(text.trim_start_matches(['+', '-']).as_bytes()) => {
            (number, Some(Clue::Only(Decimal::Point)))
        }
        _ => parse_spelled(text, decimal)?,
    };
    number.is_finite().then_some(Value { clue, ..Value::new(Kind::Number, number) })
}

/// Grouped thousands, decimal commas, percentages, Fortran exponents and typographic characters.
fn parse_spelled(text: &str, decimal: Decimal) -> Option<(f64, Option<Clue>)> {
    let mut buffer = [0; 96];
    let mut length = 0;
    for c in text.chars() {
        *buffer.get_mut(length)? = plain_byte(c)?;
        length += 1;
    }
    let is_percentage = buffer[..length].ends_with(b"%");
    let text = buffer[..length - usize::from(is_percentage)].trim_ascii_end();
    let (sign, text) = match text {
        [b'+' | b'-', rest @ ..] => (&text[..1], rest),
        // Accounting systems put the minus after the decimals. `12-` is more likely an open range.
        [rest @ .., b'-'] if rest.iter().any(|b| b".,".contains(b)) => (&text[rest.len()..], rest),
        _ => (&text[..0], text),
    };
    let (mantissa, exponent) = text.split_at(text.iter().position(|&b| b == b'e').unwrap_or(text.len()));

    let with_point = split_at_mark(mantissa, b'.');
    let with_comma = split_at_mark(mantissa, b',');
    let ((whole, fraction), clue) = match (with_point, with_comma) {
        (Some(point), Some(comma)) if point == comma => (point, None),
        (Some(point), Some(comma)) => {
            let (mark, plain) =
                if mantissa.contains(&b'.') { (Decimal::Point, point) } else { (Decimal::Comma, comma) };
            match (exponent, decimal) {
                ([_, ..], _) => (plain, Some(Clue::Only(mark))),
                ([], Decimal::Point) => (point, Some(Clue::Either(mark))),
                ([], Decimal::Comma) => (comma, Some(Clue::Either(mark))),
            }
        }
        (Some(point), None) => (point, Some(Clue::Only(Decimal::Point))),
        (None, Some(comma)) => (comma, Some(Clue::Only(Decimal::Comma))),
        (None, None) => return None,
    };

    // A percentage moves the exponent, because dividing by 100 would round a second time.
    let exponent = match (is_percentage, exponent) {
        (true, []) => b"e-2",
        (true, _) => return None,
        (false, _) => exponent,
    };
    let mut plain = [0; 100];
    let digits = whole.iter().filter(|b| b.is_ascii_digit());
    let bytes = sign.iter().chain(digits).chain(b".").chain(fraction).chain(exponent);
    let length = bytes.fold(0, |length, &byte| {
        plain[length] = byte;
        length + 1
    });
    Some((fast_float2::parse(&plain[..length]).ok()?, clue))
}

/// The ASCII form of a character that can be part of a number.
fn plain_byte(c: char) -> Option<u8> {
    match c {
        '0'..='9' | '.' | ',' | '+' | '-' | '%' | ' ' | '\'' => Some(c as u8),
        'e' | 'E' | 'd' | 'D' => Some(b'e'),
        '−' | '–' | '‐' | '‑' | '‒' => Some(b'-'),
        '\u{a0}' | '\u{2009}' | '\u{202f}' => Some(b' '),
        '’' => Some(b'\''),
        // The full-width forms mirror ASCII.
        '！'..='～' => plain_byte(char::from((u32::from(c) - 0xfee0) as u8)),
        _ => None,
    }
}

/// The whole part and the fraction, if `mark` can be the decimal mark.
fn split_at_mark(mantissa: &[u8], mark: u8) -> Option<(&[u8], &[u8])> {
    let mut parts = mantissa.splitn(2, |&b| b == mark);
    let (whole, fraction) = (parts.next()?, parts.next());
    // `1,` is a cell with its delimiter, where `1.` is a number.
    let fraction_fits =
        fraction.is_none_or(|digits| all_digits(digits) && (mark == b'.' || !digits.is_empty()));
    (fraction_fits && (all_digits(whole) || is_grouped(whole))).then(|| (whole, fraction.unwrap_or_default()))
}

/// Groups of three digits, or of two before the last as in India, with one kind of separator.
fn is_grouped(whole: &[u8]) -> bool {
    let Some(&separator) = whole.iter().find(|b| b".,' ".contains(b)) else { return false };
    let groups = || whole.split(move |&b| b == separator);
    let middle_is = |size| groups().skip(1).take(groups().count() - 2).all(|group| group.len() == size);
    groups().all(all_digits)
        && matches!(groups().next(), Some([b'1'..=b'9', rest @ ..]) if rest.len() < 3)
        && groups().next_back().is_some_and(|group| group.len() == 3)
        && (middle_is(3) || (separator == b',' && middle_is(2)))
}

fn may_be_grouped(unsigned: &[u8]) -> bool {
    matches!(unsigned, [whole @ .., b'.', _, _, _] if whole.len() <= 3) && is_grouped(unsigned)
}

fn all_digits(bytes: &[u8]) -> bool {
    bytes.iter().all(u8::is_ascii_digit)
}

//! Amounts with a currency.

use super::number;
use super::value::{Clue, Currency, Value};
use crate::{Decimal, Kind};

/// Signs of currencies whose users group thousands with commas, and seldom write three decimals.
const GROUPED_BY_COMMAS: [&str; 10] = ["$", "£", "¥", "￥", "円", "元", "₹", "₩", "₪", "฿"];
const OTHERS: [&str; 36] = [
    "€", "₽", "₺", "₴", "₫", "₱", "₦", "US$", "A$", "C$", "R$", "HK$", "NZ$", "kr", "kr.", "zł", "Kč", "Ft",
    "USD", "EUR", "GBP", "JPY", "CHF", "CNY", "INR", "CAD", "AUD", "NZD", "SEK", "NOK", "DKK", "PLN", "CZK",
    "BRL", "MXN", "KRW",
];

/// Reads `$1,000.50`, `-£3` or `12,50 €`, and the accountant's `($5)` and `$ -`.
pub(super) fn parse(text: &str, decimal: Decimal) -> Option<Value> {
    let (is_negative, text) = without_minus(text);
    let is_figure = |c: char| c.is_ascii_digit() || "-−(".contains(c);
    let (sign, amount) = match text.find(is_figure)? {
        0 => {
            let amount = text.trim_end_matches(|c| !is_figure(c) && c != ')');
            (text[amount.len()..].trim(), amount)
        }
        start => (text[..start].trim(), &text[start..]),
    };
    let index = GROUPED_BY_COMMAS.iter().chain(&OTHERS).position(|known| *known == sign)?;
    let mut value =
        if amount == "-" { Value::new(Kind::Number, 0.0) } else { parse_amount(amount, decimal)? };
    if index < GROUPED_BY_COMMAS.len() && decimal == Decimal::Point {
        value.clue.take_if(|clue| *clue == Clue::Either(Decimal::Comma));
    }
    let number = if is_negative { -value.number } else { value.number };
    Some(Value { number, currency: Some(Currency(index as u8)), ..value })
}

fn parse_amount(text: &str, decimal: Decimal) -> Option<Value> {
    let (is_negative, digits) = without_minus(text);
    let value = number::parse(digits, decimal)?;
    Some(if is_negative { Value { number: -value.number, ..value } } else { value })
}

/// Whether a minus or brackets make the amount negative, and the rest of it.
fn without_minus(text: &str) -> (bool, &str) {
    let bracketed = || text.strip_prefix('(')?.strip_suffix(')');
    match text.strip_prefix(['-', '−']).or_else(bracketed) {
        Some(rest) => (true, rest.trim()),
        None => (false, text),
    }
}

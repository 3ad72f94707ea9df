//! What a single cell holds.

pub(crate) mod date;
mod money;
pub(crate) mod number;
mod value;

pub(crate) use value::{Clue, Currency, Value};

use crate::row::Raw;
use crate::{DateOrder, Decimal, Kind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Content {
    Value(Value),
    Missing,
    Text,
    Uncalculated,
}

impl Content {
    /// Whether it is a value, or will be one once it is calculated.
    pub(crate) fn is_value(&self) -> bool {
        matches!(self, Self::Value(_) | Self::Uncalculated)
    }
}

/// How to read the cells that allow several readings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Convention {
    pub(crate) decimal: Decimal,
    pub(crate) date_order: DateOrder,
}

#[derive(Clone, Debug)]
pub(crate) struct CellReader<'a> {
    convention: Convention,
    missing_marks: &'a [String],
    pub(crate) missing_numbers: Vec<f64>,
}

impl<'a> CellReader<'a> {
    pub(crate) fn new(convention: Convention, missing_marks: &'a [String]) -> Self {
        let numbers = missing_marks.iter().filter_map(|mark| number::parse(mark.trim(), convention.decimal));
        Self { convention, missing_marks, missing_numbers: numbers.map(|value| value.number).collect() }
    }

    /// `column` is what the cell's column holds, if that is known yet.
    pub(crate) fn read(&self, raw: &Raw, column: Option<Kind>) -> Content {
        let value = match *raw {
            Raw::Uncalculated => return Content::Uncalculated,
            Raw::Value(kind, number) => Value::new(kind, number),
            Raw::Serial { serial, since_1904 } => date::from_serial(serial, since_1904, column),
            Raw::Text(ref text) => {
                if self.missing_marks.iter().any(|mark| mark.trim() == text) {
                    return Content::Missing;
                }
                match self.parse(text).or_else(|| self.parse(text.split_once(" #")?.0.trim_end())) {
                    Some(value) => value,
                    None if is_missing_mark(text) => return Content::Missing,
                    None => return Content::Text,
                }
            }
        };
        if !value.number.is_finite() {
            Content::Text
        } else if value.kind == Kind::Number && self.missing_numbers.contains(&value.number) {
            Content::Missing
        } else {
            Content::Value(value)
        }
    }

    /// Whether a cell of a column of levels names none. Most marks for a missing number, such as `none`
    /// and `-`, are good names.
    pub(crate) fn is_missing_level(&self, raw: &Raw) -> bool {
        let text = raw.shown();
        text == "NA" || is_sheet_error(&text) || self.missing_marks.iter().any(|mark| mark.trim() == text)
    }

    #[inline]
    fn parse(&self, text: &str) -> Option<Value> {
        let Convention { decimal, date_order } = self.convention;
        if is_one_word(text) {
            return None;
        }
        number::parse(text, decimal)
            .or_else(|| date::parse(text, date_order))
            .or_else(|| money::parse(text, decimal))
    }
}

/// Most names and labels are, and no value is, so they need not be tried in each form.
fn is_one_word(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

fn is_one_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn is_missing_mark(text: &str) -> bool {
    const MARKS: &[&str] = &[
        "NA", "N/A", "N.A.", "<NA>", "NaN", "-NaN", "+NaN", "NaT", "ND", "N.D.", "null", "none", "nil",
        "missing", "\\N", "?", ".",
    ];
    is_one_of(text, MARKS) || is_sheet_error(text) || text.chars().all(|c| "-–—−".contains(c))
}

/// `#N/A`, `#DIV/0!` and their like, in any language.
pub(crate) fn is_sheet_error(text: &str) -> bool {
    let Some(name) = text.strip_prefix('#') else { return false };
    let is_shouted = name.ends_with(['!', '?']) && !name.contains(|c: char| c.is_lowercase() || c == ' ');
    (is_shouted && name.len() > 1) || is_one_of(name, &["N/A", "NA", "NV", "N/D", "N/B", "GETTING_DATA"])
}

/// Whether text that is no value was probably meant as one, such as `3.5O1`, `12 V`, `about 1.5` or `inf`.
pub(crate) fn resembles_number(text: &str) -> bool {
    let unsigned = text.trim_start_matches(['+', '-', '−', '.', '<', '>', '~', '(', '$', '€', '£', '¥']);
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    unsigned.starts_with(|c: char| c.is_ascii_digit())
        || (digits > 0 && text.contains(['.', ',']) && text.chars().count() <= digits + 3)
        || text.rsplit(' ').next().is_some_and(|last| last.contains('.') && last.parse::<f64>().is_ok())
        || is_one_of(unsigned, &["inf", "infinity", "∞"])
}

/// Whether a label marks a line that sums up the rows above it.
pub(crate) fn is_summary_label(text: &str) -> bool {
    const LABELS: &[&str] = &[
        "total",
        "totals",
        "grand total",
        "sum",
        "mean",
        "average",
        "avg",
        "median",
        "min",
        "max",
        "std",
        "stdev",
        "count",
        "summe",
        "gesamt",
        "mittelwert",
        "moyenne",
        "合計",
        "計",
        "平均",
    ];
    // Every row is asked, and most start with a number.
    !text.starts_with(|c: char| c.is_ascii_digit()) && is_one_of(text.trim_end_matches([':', ' ']), LABELS)
}

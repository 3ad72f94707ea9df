//! A line of text or a row of a sheet, before anything is known of the table.

use std::borrow::Cow;
use std::fmt;

use crate::Kind;

/// A cell as the file stores it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Raw<'a> {
    /// Trimmed, and not empty.
    Text(Cow<'a, str>),
    Value(Kind, f64),
    /// A sheet's number with a date or time format. Only its column tells which of the two it is.
    Serial {
        serial: f64,
        since_1904: bool,
    },
    /// A formula with no stored result.
    Uncalculated,
}

impl<'a> Raw<'a> {
    /// Trims the text; nothing is left of an empty cell.
    pub(crate) fn text(text: Cow<'a, str>) -> Option<Self> {
        if matches!(text.as_bytes(), [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic())
        {
            return Some(Self::Text(text));
        }
        // A byte-order mark turns up inside files that were joined.
        let is_padding = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\0' | '\x1a');
        let text = match text {
            Cow::Borrowed(text) => Cow::Borrowed(text.trim_matches(is_padding)),
            Cow::Owned(text) => Cow::Owned(text.trim_matches(is_padding).to_owned()),
        };
        (!text.is_empty()).then_some(Self::Text(text))
    }

    /// The cell as a user would see it.
    pub(crate) fn shown(&self) -> Cow<'_, str> {
        match *self {
            Self::Text(ref text) => Cow::Borrowed(text),
            Self::Value(kind, value) => kind.format(value).into(),
            Self::Serial { serial, since_1904 } => {
                let value = crate::cell::date::from_serial(serial, since_1904, None);
                value.kind.format(value.number).into()
            }
            Self::Uncalculated => "=".into(),
        }
    }

    pub(crate) fn to_owned(&self) -> Raw<'static> {
        match *self {
            Self::Text(ref text) => Raw::Text(text.to_string().into()),
            Self::Value(kind, value) => Raw::Value(kind, value),
            Self::Serial { serial, since_1904 } => Raw::Serial { serial, since_1904 },
            Self::Uncalculated => Raw::Uncalculated,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Row<'a> {
    /// From 1.
    pub(crate) line: usize,
    /// The filled cells only, by rising column from 0, so that a far-away cell costs nothing.
    pub(crate) cells: Vec<(usize, Raw<'a>)>,
    /// How many cells there are, empty ones included.
    pub(crate) width: usize,
    /// The line began with `#`, which is not in `cells`. It may still be a header.
    pub(crate) is_comment: bool,
    /// That `#` is hard against the first cell, as in the label `#12`.
    pub(crate) may_be_labelled: bool,
}

impl<'a> Row<'a> {
    /// Empty, or a rule as people, Markdown and database shells draw it.
    pub(crate) fn is_blank(&self) -> bool {
        self.cells.iter().all(|(_, raw)| matches!(raw, Raw::Text(text) if is_rule(text)))
    }

    pub(crate) fn get(&self, column: usize) -> Option<&Raw<'a>> {
        let index = match self.cells.get(column) {
            Some(cell) if cell.0 == column => column,
            _ => self.cells.binary_search_by_key(&column, |cell| cell.0).ok()?,
        };
        Some(&self.cells[index].1)
    }

    pub(crate) fn to_owned(&self) -> Row<'static> {
        let cells = self.cells.iter().map(|(column, raw)| (*column, raw.to_owned())).collect();
        Row { cells, ..*self }
    }

    /// The comment as an ordinary row, if its `#` may be the start of a label.
    pub(crate) fn as_labelled(&self) -> Option<Self> {
        if !self.may_be_labelled {
            return None;
        }
        let label = format!("#{}", self.get(0).map(Raw::shown).unwrap_or_default());
        let mut cells = vec![(0, Raw::Text(label.into()))];
        cells.extend(self.cells.iter().filter(|(column, _)| *column > 0).cloned());
        Some(Row { line: self.line, cells, width: self.width, ..Row::default() })
    }
}

fn is_rule(text: &str) -> bool {
    let is_stroke = |c| matches!(c, '-' | '=' | ':' | '+' | '|' | ' ' | '─' | '═' | '┼');
    // One or two dashes mark a missing value.
    text.chars().all(is_stroke) && (text.len() >= 3 || matches!(text, ":-" | "-:"))
}

/// Where a cell is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// The line or sheet row, from 1.
    pub line: usize,
    /// The column, from 1.
    pub column: usize,
    /// Whether it is shown as a sheet shows it, such as `B6`.
    pub in_sheet: bool,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.in_sheet {
            write!(f, "cell {}{}", letters(self.column), self.line)
        } else {
            write!(f, "line {}, column {}", self.line, self.column)
        }
    }
}

/// A cell's text and place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quote {
    /// The start of the text.
    pub text: String,
    /// Where the cell is.
    pub place: Place,
}

impl fmt::Display for Quote {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\"{}\" at {}", self.text, self.place)
    }
}

/// Short, and safe to print on a terminal.
pub(crate) fn excerpt(text: &str) -> String {
    let mut chars = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = chars.by_ref().take(60).collect();
    if chars.next().is_some() { start + "…" } else { start }
}

/// The sheet letters of a position from 1.
pub(crate) fn letters(position: usize) -> String {
    match position.checked_sub(1) {
        Some(index) => format!("{}{}", letters(index / 26), char::from(b'A' + (index % 26) as u8)),
        None => String::new(),
    }
}

/// The position, from 1, of sheet letters in capitals.
pub(crate) fn position_of_letters(letters: &str) -> Option<usize> {
    let valid = (1..=3).contains(&letters.len()) && letters.bytes().all(|b| b.is_ascii_uppercase());
    valid.then(|| letters.bytes().fold(0, |position, b| 26 * position + usize::from(b - b'A') + 1))
}

//! What the user can say about a file.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::Error;

/// Which part of a file to read, and how. Whatever is left out is found from the file.
///
/// It gains fields over time, so end a literal with `..ReadOptions::default()`.
#[derive(Default, Clone, Debug)]
pub struct ReadOptions {
    /// The x columns. Each entry is a position from 1, a header name, a sheet letter, a range of
    /// positions such as `1-6`, or a comma list of those. `row` is the row's number, unless a column has
    /// that name.
    pub x: Vec<String>,
    /// The y column. [`read_curves`](crate::read_curves) takes a list, as in `x`.
    pub y: Option<String>,
    /// The y columns are replicates, whose rows all go into one curve.
    pub pool: bool,
    /// The column whose text parts the rows into groups, for [`read_curves`](crate::read_curves).
    pub by: Option<String>,
    /// Those of the x columns to read as [levels](crate::Column::levels), whatever their cells hold. One
    /// of text is read so anyway. The entries are as in `x`.
    pub levels: Vec<String>,
    /// The column of each row's standard deviation.
    pub sigma: Option<String>,
    /// The name of a workbook's sheet.
    pub sheet: Option<String>,
    /// The lines or sheet rows to read, counted from 1. A header above them still names the columns.
    pub rows: Option<RangeInclusive<usize>>,
    /// The series lie in rows. Each line is then a column, whose position is the line's number.
    pub transpose: bool,
    /// More marks for a missing value. A number matches however it is spelled.
    pub missing: Vec<String>,
    /// What separates the cells of a text file.
    pub delimiter: Option<Delimiter>,
    /// The decimal mark of numbers written as text.
    pub decimal: Option<Decimal>,
    /// The encoding of a text file with no byte-order mark, such as `shift_jis`; otherwise UTF-8.
    pub encoding: Option<String>,
    /// How to read dates such as `01/02/2024`.
    pub date_order: Option<DateOrder>,
    /// Take the table's first two columns as x and y, even if the first counts the rows.
    pub first_two_columns: bool,
}

/// What separates the cells of a text file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Delimiter {
    /// `,`
    Comma,
    /// `;`
    Semicolon,
    /// One tab.
    Tab,
    /// `|`
    Bar,
    /// Any run of spaces and tabs.
    Spaces,
}

impl Delimiter {
    #[inline]
    pub(crate) fn byte(self) -> u8 {
        match self {
            Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Tab => b'\t',
            Self::Bar => b'|',
            Self::Spaces => b' ',
        }
    }
}

impl fmt::Display for Delimiter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Comma => "comma",
            Self::Semicolon => "semicolon",
            Self::Tab => "tab",
            Self::Bar => "bar",
            Self::Spaces => "space",
        })
    }
}

impl FromStr for Delimiter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.to_lowercase().as_str() {
            "," | "comma" => Ok(Self::Comma),
            ";" | "semicolon" => Ok(Self::Semicolon),
            "\t" | "\\t" | "tab" => Ok(Self::Tab),
            "|" | "bar" | "pipe" => Ok(Self::Bar),
            " " | "space" | "spaces" | "whitespace" => Ok(Self::Spaces),
            _ => Err(invalid(text, "a delimiter; use comma, semicolon, tab, bar or space")),
        }
    }
}

/// The decimal mark. The other of the two may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Point => "point",
            Self::Comma => "comma",
        })
    }
}

impl FromStr for Decimal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.to_lowercase().as_str() {
            "." | "point" | "dot" | "period" => Ok(Self::Point),
            "," | "comma" => Ok(Self::Comma),
            _ => Err(invalid(text, "a decimal mark; use point or comma")),
        }
    }
}

/// The order of the numbers in a date. A leading four-digit year needs none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    /// `31/01/2024`
    Dmy,
    /// `01/31/2024`
    Mdy,
    /// `24/01/31`
    Ymd,
}

impl DateOrder {
    pub(crate) const ALL: [Self; 3] = [Self::Dmy, Self::Mdy, Self::Ymd];
}

impl fmt::Display for DateOrder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Dmy => "dmy",
            Self::Mdy => "mdy",
            Self::Ymd => "ymd",
        })
    }
}

impl FromStr for DateOrder {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.to_lowercase().as_str() {
            "dmy" => Ok(Self::Dmy),
            "mdy" => Ok(Self::Mdy),
            "ymd" => Ok(Self::Ymd),
            _ => Err(invalid(text, "a date order; use dmy (day first), mdy (month first) or ymd")),
        }
    }
}

pub(crate) fn invalid(value: &str, wanted: &'static str) -> Error {
    Error::Invalid { value: value.to_owned(), wanted }
}

//! A cell's value, and what its spelling shows.

use crate::{Decimal, Kind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Value {
    pub(crate) kind: Kind,
    pub(crate) number: f64,
    pub(crate) clue: Option<Clue>,
    pub(crate) currency: Option<Currency>,
}

impl Value {
    pub(crate) fn new(kind: Kind, number: f64) -> Self {
        Self { kind, number, clue: None, currency: None }
    }
}

/// What a cell's spelling shows of the table's conventions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clue {
    /// It is a number with this decimal mark only.
    Only(Decimal),
    /// Its one mark may be the decimal mark or may group thousands, as in `1,286`.
    Either(Decimal),
    /// Which of `DateOrder::ALL` make it a date.
    Orders([bool; 3]),
    /// It is like `Jan-15`, which was read as a month of 2015 but may be a day.
    MonthAndShortYear,
}

/// A currency, by how it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Currency(pub(super) u8);

//! What the cells of one column hold.

use crate::cell::{Content, Currency, Value, resembles_number};
use crate::row::Raw;
use crate::{Kind, Quote};

#[derive(Clone, Default)]
pub(crate) struct Tally {
    pub(super) numbers: usize,
    dates: usize,
    times: usize,
    /// Cells that mark a missing value.
    pub(crate) marks: usize,
    pub(crate) texts: usize,
    /// Texts that resemble numbers.
    pub(crate) near_misses: usize,
    pub(crate) first_text: Option<Box<Quote>>,
    /// Whether some number is not whole, or some date has a time of day.
    pub(crate) has_fraction: bool,
    /// The first currency met, and how many numbers have one.
    currency: Option<Currency>,
    amounts: usize,
}

impl Tally {
    pub(crate) fn values(&self) -> usize {
        self.numbers + self.dates + self.times
    }

    /// Whether it has neither values nor text.
    pub(crate) fn is_empty(&self) -> bool {
        self.values() + self.texts == 0
    }

    /// By majority, so that one typo never moves the choice of columns.
    pub(crate) fn is_numeric(&self) -> bool {
        self.values() > 0 && self.values() + self.near_misses.min(1) > self.texts
    }

    pub(crate) fn kind(&self) -> Kind {
        if self.numbers >= self.dates + self.times {
            Kind::Number
        } else if self.dates >= self.times {
            Kind::Date
        } else {
            Kind::Time
        }
    }

    /// The currency, if most numbers have one.
    pub(crate) fn currency(&self) -> Option<Currency> {
        self.currency.filter(|_| 2 * self.amounts > self.numbers)
    }

    pub(super) fn add(&mut self, raw: &Raw, content: Content, quote: impl FnOnce() -> Quote) {
        match content {
            Content::Value(value) => self.add_value(value),
            Content::Uncalculated => self.numbers += 1,
            Content::Missing => self.marks += 1,
            Content::Text => {
                self.texts += 1;
                self.near_misses += usize::from(resembles_number(&raw.shown()));
                self.first_text.get_or_insert_with(|| Box::new(quote()));
            }
        }
    }

    fn add_value(&mut self, value: Value) {
        match value.kind {
            Kind::Number | Kind::Level => self.numbers += 1,
            Kind::Date => self.dates += 1,
            Kind::Time | Kind::Duration => self.times += 1,
        }
        self.has_fraction |= value.number.fract() != 0.0;
        self.currency = self.currency.or(value.currency);
        self.amounts += usize::from(value.currency.is_some());
    }
}

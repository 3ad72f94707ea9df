use std::ops::RangeInclusive;

use crate::font::printable;

/// What one direction of a panel measures, and how its ticks read.
///
/// Where ticks would share many leading digits, the label takes them, as in `time − 1700000000`.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub(crate) label: String,
    pub(crate) kind: Kind,
    pub(crate) start: Option<f64>,
    pub(crate) end: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    Linear,
    Log,
    Integer,
    Dates,
    Clock,
    Categories(Vec<String>),
}

impl Axis {
    /// Evenly spaced numbers.
    pub fn linear(label: impl Into<String>) -> Self {
        Self::new(label, Kind::Linear)
    }

    /// Evenly spaced powers of ten. Values that are not positive are gaps.
    pub fn log(label: impl Into<String>) -> Self {
        Self::new(label, Kind::Log)
    }

    /// A linear axis with ticks at whole numbers.
    pub fn integer(label: impl Into<String>) -> Self {
        Self::new(label, Kind::Integer)
    }

    /// Dates and times, given in days since 1970-01-01.
    pub fn dates(label: impl Into<String>) -> Self {
        Self::new(label, Kind::Dates)
    }

    /// Times of day or durations, given in days and shown as hours, minutes and seconds.
    pub fn clock(label: impl Into<String>) -> Self {
        Self::new(label, Kind::Clock)
    }

    /// Names at 0, 1, 2 and so on. Where they cannot all fit, evenly spaced ones are shown.
    pub fn categories(label: impl Into<String>, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::new(label, Kind::Categories(names.into_iter().map(Into::into).collect()))
    }

    /// Shows exactly this range, instead of one that holds all the data.
    ///
    /// An end that is not finite still follows the data. A descending range reverses the axis.
    #[must_use]
    pub fn range(self, range: RangeInclusive<f64>) -> Self {
        let usable = |end: f64| (end.is_finite() && (end > 0.0 || !self.is_log())).then_some(end);
        Self { start: usable(*range.start()), end: usable(*range.end()), ..self }
    }

    fn new(label: impl Into<String>, kind: Kind) -> Self {
        Self { label: printable(&label.into()), kind, start: None, end: None }
    }

    pub(crate) fn is_log(&self) -> bool {
        matches!(self.kind, Kind::Log)
    }
}

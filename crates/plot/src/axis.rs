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
    /// What a log axis adds to each value, so that zero has a place.
    pub(crate) shift: f64,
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

    /// A log axis that turns linear below about `knee`, so that zero has a place, as a dose's control needs.
    pub fn log_from_zero(label: impl Into<String>, knee: f64) -> Self {
        Self { shift: if knee.is_normal() { knee.abs() } else { 0.0 }, ..Self::log(label) }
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
    /// On an x axis it zooms: the y axis and the size of the dots follow the rows that are in view.
    #[must_use]
    pub fn range(self, range: RangeInclusive<f64>) -> Self {
        let usable = |end: f64| (end.is_finite() && end > self.floor()).then_some(end);
        Self { start: usable(*range.start()), end: usable(*range.end()), ..self }
    }

    fn new(label: impl Into<String>, kind: Kind) -> Self {
        Self { label: printable(&label.into()), kind, start: None, end: None, shift: 0.0 }
    }

    /// Only values above this have a place.
    pub(crate) fn floor(&self) -> f64 {
        if self.is_log() { -self.shift } else { f64::NEG_INFINITY }
    }

    /// The values that its range lets be seen.
    pub(crate) fn window(&self) -> RangeInclusive<f64> {
        match (self.start, self.end) {
            (Some(start), Some(end)) => start.min(end)..=start.max(end),
            (start, end) => start.unwrap_or(f64::NEG_INFINITY)..=end.unwrap_or(f64::INFINITY),
        }
    }

    pub(crate) fn is_log(&self) -> bool {
        matches!(self.kind, Kind::Log)
    }
}

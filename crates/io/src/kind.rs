//! What a column's values stand for.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What a column's values stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    /// Plain numbers.
    #[default]
    Number,
    /// Days since 1970-01-01. A time with an offset is taken in UTC.
    Date,
    /// The time of day, in days.
    Time,
    /// Elapsed time, in days.
    Duration,
    /// Text, as an index into the column's [`levels`](crate::Column::levels).
    Level,
}

impl Kind {
    /// Times and durations look alike, and may share a column.
    pub(crate) fn agrees_with(self, other: Self) -> bool {
        self == other || (self.is_clock() && other.is_clock())
    }

    pub(crate) fn is_clock(self) -> bool {
        matches!(self, Self::Time | Self::Duration)
    }

    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Number => "a finite number",
            Self::Date => "a date",
            Self::Time | Self::Duration => "a time",
            Self::Level => "a name",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Number => "number",
            Self::Date => "date",
            Self::Time => "time",
            Self::Duration => "duration",
            Self::Level => "level",
        })
    }
}

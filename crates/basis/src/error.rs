/// Why a basis cannot be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A length is zero, negative or not finite.
    #[error("{name} must be a positive, finite number, not {value:?}")]
    NotPositive {
        /// The setting.
        name: &'static str,
        /// What was given.
        value: f64,
    },
    /// A place is NaN or infinite.
    #[error("{name} must be a finite number, not {value:?}")]
    NotFinite {
        /// The setting.
        name: &'static str,
        /// What was given.
        value: f64,
    },
    /// A count or degree is outside its limits.
    #[error("{name} must be from {least} to {most}, not {value}")]
    Size {
        /// The setting.
        name: &'static str,
        /// What was given.
        value: usize,
        /// The smallest allowed.
        least: usize,
        /// The largest allowed.
        most: usize,
    },
    /// A name is not that of any variant of an enum.
    #[error("{what} must be one of {}, not {name:?}", .names.join(", "))]
    UnknownName {
        /// What was being named.
        what: &'static str,
        /// What was given.
        name: String,
        /// The names that there are.
        names: &'static [&'static str],
    },
    /// A range of x is empty, reversed or not finite.
    #[error("the range of x must go from a smaller finite number to a larger one, not {0:?} to {1:?}")]
    Range(f64, f64),
}

pub(crate) fn positive(name: &'static str, value: f64) -> Result<(), Error> {
    let holds = value > 0.0 && value.is_finite() && value.recip().is_finite();
    holds.then_some(()).ok_or(Error::NotPositive { name, value })
}

pub(crate) fn sized(name: &'static str, value: usize, least: usize, most: usize) -> Result<(), Error> {
    (least..=most).contains(&value).then_some(()).ok_or(Error::Size { name, value, least, most })
}

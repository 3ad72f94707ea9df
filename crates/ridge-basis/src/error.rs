use ridge_basis_basis::Error as BasisError;
use ridge_basis_evidence::Error as MethodError;
use ridge_basis_ridge::Error as DataError;

use crate::constraint::Monotone;

/// What every call in this crate gives, or turns into with `?`.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a fit, a prediction or a file failed. Each message says what was wrong.
///
/// It is the only error type that a program needs: `?` turns those of the bases, the rows, the files and
/// the figures into it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A basis cannot be made.
    #[error(transparent)]
    Basis(#[from] BasisError),
    /// The rows are not valid, or cannot be solved.
    #[error(transparent)]
    Data(#[from] DataError),
    /// The settings are out of range, conflict, or cannot be met.
    #[error(transparent)]
    Method(MethodError),
    /// A setting means nothing for this basis.
    #[error("{setting} does not apply to {basis}")]
    NotApplicable {
        /// The setting.
        setting: &'static str,
        /// What it was given for.
        basis: &'static str,
    },
    /// A setting is needed and was not given.
    #[error("{0} must be given")]
    Missing(&'static str),
    /// A scale or a noise cannot take one of the rows of a file.
    #[error("{name} is {value:?} at {place}, but {needs}")]
    Unsuited {
        /// The column.
        name: String,
        /// The line or the sheet's row, in words.
        place: String,
        /// What it holds.
        value: f64,
        /// What was asked for, and what that needs.
        needs: &'static str,
    },
    /// No curve of the shape that was asked for can be found.
    #[error(
        "found no {0} curve near the rows on this basis; check the shape's direction, or choose another basis"
    )]
    Shape(Monotone),
    /// A point has a level of a factor that no fitted row had.
    #[error("{level:?} is not a level that x column {column} (counted from 0) had in the fit")]
    UnseenLevel {
        /// The column, from 0.
        column: usize,
        /// The value.
        level: f64,
    },
    /// The same, where the names are known.
    #[error("{level:?} is not a level that column {column:?} had in the fit")]
    UnseenName {
        /// The column.
        column: String,
        /// The level.
        level: String,
    },
    /// A name is that of neither a part of the curve nor an x column.
    #[error("the part must be whole, trend, cycle or one of the model's x columns, not {0:?}")]
    NoPart(String),
    /// One of many curves failed.
    #[error("curve \"{}\": {cause}", .name.replace(char::is_control, " "))]
    Curve {
        /// Its name.
        name: String,
        /// Why.
        cause: Box<Error>,
    },
    /// A saved model cannot be read.
    #[error("not a ridge-basis model, or a damaged one: {0}")]
    Damaged(String),
    /// A basis of the user's own cannot be serialised.
    #[error("cannot be saved: {0}")]
    Unsavable(String),
    /// A saved model is from a later release.
    #[error("the model has format version {0}, which needs a newer ridge-basis")]
    Version(u64),
    /// Something is wrong with a model file.
    #[error("{}: {reason}", .path.display())]
    ModelFile {
        /// The file.
        path: std::path::PathBuf,
        /// What is wrong.
        reason: String,
    },
    /// A table cannot be read or written.
    #[cfg(feature = "io")]
    #[error(transparent)]
    Io(#[from] ridge_basis_io::Error),
    /// A figure cannot be drawn.
    #[cfg(feature = "plot")]
    #[error(transparent)]
    Plot(#[from] ridge_basis_plot::Error),
}

impl From<MethodError> for Error {
    /// Each cause has one variant, whichever layer met it.
    fn from(error: MethodError) -> Self {
        match error {
            MethodError::Basis(error) => Self::Basis(error),
            MethodError::Ridge(error) => Self::Data(error),
            error => Self::Method(error),
        }
    }
}

impl Error {
    /// Whether the settings are at fault, whatever the data.
    pub fn is_usage(&self) -> bool {
        matches!(
            self,
            Self::Basis(_)
                | Self::NotApplicable { .. }
                | Self::Missing(_)
                | Self::NoPart(_)
                | Self::Method(MethodError::OutOfRange { .. } | MethodError::Conflict(..))
        )
    }

    pub(crate) fn conflict(one: &'static str, other: &'static str) -> Self {
        Self::Method(MethodError::Conflict(one, other))
    }

    /// Refuses a range, ascending or not, whose ends are equal or not finite.
    #[cfg(any(feature = "io", feature = "plot"))]
    pub(crate) fn check_range(name: &'static str, range: &std::ops::RangeInclusive<f64>) -> Result<()> {
        let length = range.end() - range.start();
        length.is_normal().then_some(()).ok_or(Self::out_of_range(
            name,
            "of a finite length above zero",
            length,
        ))
    }

    pub(crate) fn out_of_range(name: &'static str, rule: &'static str, value: f64) -> Self {
        Self::Method(MethodError::OutOfRange { name, rule, value })
    }
}

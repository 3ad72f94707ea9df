/// Why the precisions or the basis cannot be chosen.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A basis cannot be made.
    #[error(transparent)]
    Basis(#[from] ridge_basis_basis::Error),
    /// The rows cannot be summarised or solved.
    #[error(transparent)]
    Ridge(#[from] ridge_basis_ridge::Error),
    /// A setting is outside its range.
    #[error("{name} must be {rule}, not {}", format!("{value:?}").trim_end_matches(".0"))]
    OutOfRange {
        /// The setting.
        name: &'static str,
        /// What it should be.
        rule: &'static str,
        /// What was given.
        value: f64,
    },
    /// Two settings cannot both hold.
    #[error("{0} does not go with {1}")]
    Conflict(&'static str, &'static str),
    /// A curve needs x to vary.
    #[error("every x is {0:?}; a curve needs at least two different values of x")]
    ConstantX(f64),
    /// Double precision cannot hold one curve across so wide a range.
    #[error(
        "x = {0:?} is over 1e12 times further out than the other x are spread; remove it, or fit the logarithm of x"
    )]
    FarX(f64),
    /// A scale or a noise cannot take one of the rows.
    #[error("{name} is {value:?} at row {row} (counted from 0), but {needs}")]
    Unsuited {
        /// `x` or `y`.
        name: &'static str,
        /// The row, from 0.
        row: usize,
        /// What it holds.
        value: f64,
        /// What was asked for, and what that needs.
        needs: &'static str,
    },
    /// The rows are too far apart to show a cycle that was given.
    #[error(
        "a period of {period} is shorter than these x can show; the shortest is {}, twice their spacing",
        *shortest as f32
    )]
    ShortPeriod {
        /// The period.
        period: f64,
        /// The shortest that they can show.
        shortest: f64,
    },
    /// No column of a table varies.
    #[error("every x column is constant; the automatic fit needs one that varies")]
    ConstantColumns,
    /// The automatic fit was given too many x columns.
    #[error(
        "the automatic fit takes at most {most} x columns, not {0}; choose fewer, or the linear basis",
        most = crate::table::constants::MAX_AUTOMATIC_COLUMNS
    )]
    TooManyColumns(usize),
    /// The least-squares fit passes through every point.
    #[error("there is no maximum-likelihood beta, because the least-squares fit leaves no residual")]
    NoResidual,
    /// Leave-one-out error was asked of a summary alone.
    #[error("leave-one-out error needs the rows themselves; on a stream, select by evidence or gcv")]
    NeedsRows,
}

pub(crate) fn positive(name: &'static str, value: Option<f64>) -> Result<(), Error> {
    match value {
        Some(value) if !(value > 0.0 && value.is_finite()) => {
            Err(Error::OutOfRange { name, rule: "a positive, finite number", value })
        }
        _ => Ok(()),
    }
}

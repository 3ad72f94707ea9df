/// The most that the smaller of the row count and the function count may be, unless the functions are local.
pub const MAX_RANK: usize = 10_000;

/// Why data cannot be summarised or solved.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value is NaN or infinite.
    #[error("{name} is {value} at row {row} (counted from 0); every value must be finite")]
    NotFinite {
        /// Which array.
        name: &'static str,
        /// The row, from 0.
        row: usize,
        /// What it holds.
        value: f64,
    },
    /// A σ is not positive, or a weight is negative.
    #[error("{name} is {value:?} at row {row} (counted from 0); it must be {rule}")]
    OutOfRange {
        /// Which array.
        name: &'static str,
        /// The row, from 0.
        row: usize,
        /// What it holds.
        value: f64,
        /// What it should hold.
        rule: &'static str,
    },
    /// Two arrays differ in length.
    #[error("x has {x} rows but {name} has {other}")]
    Lengths {
        /// The rows of x.
        x: usize,
        /// The other array.
        name: &'static str,
        /// Its rows.
        other: usize,
    },
    /// The basis takes another number of x columns.
    #[error("the basis takes {wanted} x column(s), but x has {given}")]
    Columns {
        /// What the basis takes.
        wanted: usize,
        /// What x has.
        given: usize,
    },
    /// An x column was named that does not exist.
    #[error("there is no x column {column} (counted from 0), as x has {columns}")]
    NoColumn {
        /// The column, from 0.
        column: usize,
        /// How many there are.
        columns: usize,
    },
    /// The factors have too many levels.
    #[error("the factors have {0} levels between them; at most {most} are allowed", most = ridge_basis_basis::MAX_LEVELS)]
    TooManyLevels(usize),
    /// There is nothing to fit.
    #[error("there are no rows to fit")]
    NoRows,
    /// A basis function gave NaN or infinity.
    #[error(
        "basis function {function} is not finite at row {row} (counted from 0); rescale x or use fewer functions"
    )]
    BasisNotFinite {
        /// The function, from 0.
        function: usize,
        /// The row, from 0.
        row: usize,
    },
    /// A result does not fit in a double.
    #[error(
        "the numbers are too large or too far apart for double precision, or the basis is not finite there"
    )]
    Overflow,
    /// Rows and functions are both too many.
    #[error(
        "{rows} rows by {functions} functions is too large: more than {MAX_RANK} functions need fewer rows, or must be narrow enough to overlap few others"
    )]
    TooLarge {
        /// The rows.
        rows: usize,
        /// The functions.
        functions: usize,
    },
    /// Summaries of different problems were merged.
    #[error("cannot merge: the {0} differ")]
    Mismatch(&'static str),
    /// A value read from a file is not consistent.
    #[error("the saved {0} is damaged")]
    Damaged(&'static str),
    /// The linear-algebra library gave up.
    #[error("the matrix decomposition did not converge")]
    NoConvergence,
}

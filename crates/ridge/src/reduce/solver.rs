/// How rows are reduced and solved.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Solver {
    /// The fastest route that keeps the digits: panels, a band, the normal equations, or Householder QR.
    #[default]
    Auto,
    /// The Gram matrix and its Cholesky factor. That squares the condition number, so where fewer than
    /// six digits are left the rows are read again by QR.
    Normal,
    /// Householder QR of every row, then a singular value decomposition.
    Svd,
}

ridge_basis_basis::names!(Solver, "the solver", { Auto => "auto", Normal => "normal", Svd => "svd" });

/// A Gram matrix is trusted up to this condition number, which leaves about ten digits.
pub(crate) const TRUSTED_CONDITION: f64 = 1e6;

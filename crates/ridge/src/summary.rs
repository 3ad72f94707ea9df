use ndarray::{Array2, ArrayView2, Axis, concatenate, s};
use ridge_basis_basis::{Basis, Span};

use crate::axes::combine_rows;
use crate::householder::fold_rows;
use crate::survey::{column_extent, column_units};
use crate::{Data, Error, Patches, panels, parallel, plain};

/// The most that the smaller of the row count and the function count may be.
pub const MAX_RANK: usize = 10_000;

/// How rows are reduced and solved.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
pub enum Solver {
    /// The fastest route that keeps the digits: panels, the normal equations, or Householder QR.
    #[default]
    Auto,
    /// The Gram matrix and its Cholesky factor. That squares the condition number, so where fewer than
    /// six digits are left the rows are read again by QR.
    Normal,
    /// Householder QR of every row, then a singular value decomposition.
    Svd,
}

/// All that a fit needs to know of its rows, in memory that does not grow with them.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Summary {
    /// A matrix with the Gram matrix of the weighted `[1 Φ t]`, and zeros below its first entry. It is
    /// the square upper triangle, or has fewer rows if the data or their panels have.
    pub(crate) root: Array2<f64>,
    pub(crate) rows: usize,
    /// The σ that has weight 1 in `root`: the geometric mean.
    pub(crate) typical_sigma: f64,
    pub(crate) absolute: bool,
    spans: Vec<Span>,
}

impl Summary {
    /// Reads the rows once.
    ///
    /// # Errors
    /// There are no rows, or too many for so many functions; the basis takes other columns, or is not
    /// finite at some row.
    pub fn new(basis: &dyn Basis, data: &Data, solver: Solver) -> Result<Self, Error> {
        data.suit(basis)?;
        Self::check_size(data.rows(), basis.count())?;
        let scale = basis.finest_scale(data.span()).filter(|_| solver == Solver::Auto);
        let patches = scale
            .filter(|_| panels::pay_for(basis.count(), data.rows()))
            .and_then(|scale| Patches::panels(data, scale, basis.count()));
        if let Some(summary) = patches.and_then(|patches| Self::of_patches(basis, data, &patches).ok()) {
            return Ok(summary);
        }
        Self::of_root(plain::reduce(basis, data, solver), data)
            .or_else(|error| data.check_finite(basis).and(Err(error)))
    }

    /// The summary of `data`, from patches of it that are fine enough for this basis.
    ///
    /// # Errors
    /// The basis is not finite everywhere on the patches.
    pub fn of_patches(basis: &dyn Basis, data: &Data, patches: &Patches) -> Result<Self, Error> {
        Self::of_root(patches.reduce(basis), data)
    }

    fn of_root(root: Array2<f64>, data: &Data) -> Result<Self, Error> {
        let (rows, spans) = (data.rows(), data.spans().to_vec());
        let summary = Self {
            root,
            rows,
            typical_sigma: data.typical_sigma(),
            absolute: data.known_noise().is_some(),
            spans,
        };
        summary.is_finite().then_some(summary).ok_or(Error::Overflow)
    }

    fn is_finite(&self) -> bool {
        let task = |rows: std::ops::Range<usize>| {
            rows.into_iter().all(|row| column_extent(self.root.row(row)).is_some())
        };
        parallel::reduce(0..self.root.nrows(), (1 << 18) / self.root.ncols().max(1), &task, &|a, b| a && b)
    }

    fn check_size(rows: usize, functions: usize) -> Result<(), Error> {
        match rows {
            0 => Err(Error::NoRows),
            _ if rows.min(functions) > MAX_RANK => Err(Error::TooLarge { rows, functions }),
            _ => Ok(()),
        }
    }

    /// The summary of both sets of rows, which must have been read with the same basis.
    ///
    /// # Errors
    /// The bases differ in size, only one has absolute σ, or together they are too large.
    pub fn merge(&self, other: &Self) -> Result<Self, Error> {
        if self.root.ncols() != other.root.ncols() {
            return Err(Error::Mismatch("bases"));
        }
        if self.absolute != other.absolute {
            return Err(Error::Mismatch("kinds of sigma"));
        }
        let rows = self.rows.checked_add(other.rows).ok_or(Error::Overflow)?;
        Self::check_size(rows, self.functions())?;
        let share = other.rows as f64 / rows as f64;
        let typical_sigma =
            self.typical_sigma * (share * (other.typical_sigma.ln() - self.typical_sigma.ln())).exp();
        let [a, b] = [self, other].map(|part| &part.root * (typical_sigma / part.typical_sigma));
        let root = compress(concatenate![Axis(0), a, b].view());
        let spans = self.spans.iter().zip(&other.spans).map(|(a, &b)| a.join(b)).collect();
        let merged = Self { root, rows, typical_sigma, absolute: self.absolute, spans };
        merged.is_finite().then_some(merged).ok_or(Error::Overflow)
    }

    /// The summary on functions that are these [`shares`](ridge_basis_basis::Recombined::shares) of the old.
    pub fn recombined(&self, shares: &[Vec<(usize, f64)>]) -> Self {
        let mut root = self.root.clone();
        for (function, shares) in shares.iter().enumerate() {
            let mut column = root.column_mut(function + 1);
            column.fill(0.0);
            shares.iter().for_each(|&(place, share)| column.scaled_add(share, &self.root.column(place)));
        }
        Self { root: compress(root.view()), spans: self.spans.clone(), ..*self }
    }

    /// Whether the rows had absolute σ.
    pub fn is_absolute(&self) -> bool {
        self.absolute
    }

    /// How many rows were read.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// How many basis functions there are, the bias aside.
    fn functions(&self) -> usize {
        self.root.ncols() - 2
    }

    /// The smallest and largest value in each x column.
    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    /// The normal equations `ΦᵀΦ` and `Φᵀt`, with no bias.
    pub fn normal_equations(&self) -> (Array2<f64>, ndarray::Array1<f64>) {
        let design = self.root.slice(s![.., 1..=self.functions()]);
        (design.t().dot(&design), design.t().dot(&self.root.slice(s![.., -1])))
    }

    /// Checks a summary that was read from a file.
    ///
    /// # Errors
    /// [`Error::Damaged`] unless it could have come from rows and this basis.
    pub fn validate(&self, basis: &dyn Basis) -> Result<(), Error> {
        let columns = basis.count() + 2;
        let sound = self.rows > 0
            && self.root.ncols() == columns
            && (1..=columns).contains(&self.root.nrows())
            && self.is_finite()
            && self.root[[0, 0]] > 0.0
            && self.typical_sigma > 0.0
            && self.spans.len() == basis.inputs();
        sound.then_some(()).ok_or(Error::Damaged("summary"))
    }
}

/// Rows of `[1 Φ t]` of any size, brought to the form of [`Summary::root`].
fn compress(rows: ArrayView2<f64>) -> Array2<f64> {
    let columns = rows.ncols();
    if rows.nrows() < columns {
        return eliminate_constant(rows.as_standard_layout().into_owned());
    }
    let units = column_units(rows);
    let mut triangle = Array2::zeros((columns, columns));
    fold_rows(&mut triangle, (&rows / &units).view());
    triangle * units
}

/// Reflects the first column onto its first entry, which centres the other columns below that row.
pub(crate) fn eliminate_constant(mut rows: Array2<f64>) -> Array2<f64> {
    let mut reflector = rows.column(0).to_owned();
    let norm = reflector.dot(&reflector).sqrt();
    reflector[0] += norm;
    reflector /= (norm * reflector[0]).sqrt();
    let shadow = combine_rows(rows.view(), reflector.view());
    parallel::for_rows(rows.view_mut(), |first, mut run| {
        (first..).zip(run.rows_mut()).for_each(|(index, mut row)| row.scaled_add(-reflector[index], &shadow));
    });
    rows.row_mut(0).mapv_inplace(|entry| -entry);
    rows.slice_mut(s![1.., 0]).fill(0.0);
    rows
}

use ndarray::{Array2, Axis, concatenate, s};
use ridge_basis_basis::{Basis, Span};

use super::patches::Patches;
use super::root::compress;
use super::solver::Solver;
use super::{every_row, panels, triangle};
use crate::error::{Error, MAX_RANK};
use crate::kernel::extents::column_extent;
use crate::kernel::parallel;
use crate::rows::data::Data;

/// All that a fit needs to know of its rows, in memory that does not grow with them.
#[derive(Debug, Clone, PartialEq)]
pub struct Summary {
    /// A matrix with the Gram matrix of the weighted `[1 Φ t]`, and zeros below its first entry. It is
    /// the square upper triangle, or has fewer rows if the data or their panels have.
    pub root: Array2<f64>,
    /// How many rows were read.
    pub rows: usize,
    /// The σ that has weight 1 in `root`: the geometric mean.
    pub typical_sigma: f64,
    /// Whether the rows had absolute σ.
    pub absolute: bool,
    /// The smallest and largest value in each x column.
    pub spans: Vec<Span>,
    /// The logarithm of the determinant of the rows' correlation matrix.
    pub ln_det: f64,
}

impl Summary {
    /// Reads the rows once.
    ///
    /// # Errors
    /// There are no rows, or too many for so many functions; the basis takes other columns, or is not
    /// finite at some row.
    pub fn new(basis: &dyn Basis, data: &Data, solver: Solver) -> Result<Self, Error> {
        data.suit(basis)?;
        Self::check_size(data.rows(), basis.count(), basis.inputs())?;
        if data.correlation().is_some() {
            return Self::of_patches(basis, data, &Patches::points(data))
                .or_else(|error| data.check_finite(basis).and(Err(error)));
        }
        let scale = basis.finest_scale(data.span()).filter(|_| solver == Solver::Auto);
        let patches = scale
            .filter(|_| panels::pay_for(basis.count(), data.rows()))
            .and_then(|scale| Patches::panels(data, scale, basis.count()));
        if let Some(summary) = patches.and_then(|patches| Self::of_patches(basis, data, &patches).ok()) {
            return Ok(summary);
        }
        Self::of_root(every_row::reduce(basis, data, solver), data)
            .or_else(|error| data.check_finite(basis).and(Err(error)))
    }

    /// The same for `targets`, which are the same independent rows with their own t, and outnumber the
    /// functions by two. Its root has a last column for each, so it serves only to state their systems.
    pub(crate) fn of_targets(basis: &dyn Basis, targets: &[Data]) -> Result<Self, Error> {
        let first = &targets[0];
        first.suit(basis)?;
        Self::check_size(first.rows(), basis.count(), basis.inputs())?;
        Self::of_root(super::targets::reduce(basis, targets), first)
            .or_else(|error| first.check_finite(basis).and(Err(error)))
    }

    /// The summary of `data`, from patches of it that are fine enough for this basis.
    ///
    /// # Errors
    /// The basis is not finite everywhere on the patches.
    pub fn of_patches(basis: &dyn Basis, data: &Data, patches: &Patches) -> Result<Self, Error> {
        Self::check_size(data.rows(), basis.count(), 1)?;
        Ok(Self { ln_det: patches.ln_det(), ..Self::of_root(triangle::reduce(patches, basis), data)? })
    }

    fn of_root(root: Array2<f64>, data: &Data) -> Result<Self, Error> {
        let (rows, spans) = (data.rows(), data.spans().to_vec());
        let summary = Self {
            root,
            rows,
            typical_sigma: data.typical_sigma(),
            absolute: data.known_noise().is_some(),
            spans,
            ln_det: 0.0,
        };
        summary.is_finite().then_some(summary).ok_or(Error::Overflow)
    }

    fn is_finite(&self) -> bool {
        let task = |rows: std::ops::Range<usize>| {
            rows.into_iter().all(|row| column_extent(self.root.row(row)).is_some())
        };
        parallel::reduce(0..self.root.nrows(), (1 << 18) / self.root.ncols().max(1), &task, &|a, b| a && b)
    }

    fn check_size(rows: usize, functions: usize, inputs: usize) -> Result<(), Error> {
        // The design of many columns is no larger than they are, but that of one can be.
        let outgrows_rows =
            inputs == 1 && functions > MAX_RANK && rows.saturating_mul(functions) > MAX_RANK * MAX_RANK;
        match rows {
            0 => Err(Error::NoRows),
            _ if rows.min(functions) > MAX_RANK || outgrows_rows => Err(Error::TooLarge { rows, functions }),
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
        Self::check_size(rows, self.functions(), self.spans.len())?;
        let share = other.rows as f64 / rows as f64;
        let typical_sigma =
            self.typical_sigma * (share * (other.typical_sigma.ln() - self.typical_sigma.ln())).exp();
        let [a, b] = [self, other].map(|part| &part.root * (typical_sigma / part.typical_sigma));
        let root = compress(concatenate![Axis(0), a, b].view());
        let spans = self.spans.iter().zip(&other.spans).map(|(a, &b)| a.join(b)).collect();
        let merged = Self {
            root,
            rows,
            typical_sigma,
            absolute: self.absolute,
            spans,
            ln_det: self.ln_det + other.ln_det,
        };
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

    /// How many basis functions there are, the bias aside.
    fn functions(&self) -> usize {
        self.root.ncols() - 2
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

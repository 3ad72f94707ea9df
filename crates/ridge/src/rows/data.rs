use std::borrow::Cow;
use std::ops::Range;

use ndarray::{ArrayView1, ArrayView2, AsArray, Axis, Zip, s};
use ridge_basis_basis::{Basis, Span};

use super::correlation::Correlation;
use super::points::Points;
use crate::error::Error;
use crate::kernel::extents::extents;
use crate::kernel::parallel;
use crate::kernel::scaling::Frame;

/// Borrowed rows to fit, checked: inputs `x`, targets `t`, and perhaps each row's weight or σ.
///
/// Weights and σ may be given together, in either order. A row's precision is then their product, so
/// weights of 0 and 1 mask rows that have error bars.
#[derive(Debug, Clone)]
pub struct Data<'a> {
    x: ArrayView2<'a, f64>,
    t: ArrayView1<'a, f64>,
    weights: Option<Column<'a>>,
    sigma: Option<Column<'a>>,
    absolute: bool,
    correlation: Option<Correlation>,
    /// The x columns that are factors, ascending.
    pub(super) factors: Vec<usize>,
    rows: usize,
    x_spans: Vec<Span>,
    t_span: Span,
}

/// Weights or σ.
#[derive(Debug, Clone, Copy)]
struct Column<'a> {
    values: ArrayView1<'a, f64>,
    extent: Span,
    /// The geometric mean of σ, or of `1/√weight`, over the rows that are kept.
    typical_sigma: f64,
}

impl<'a> Column<'a> {
    fn reborrow<'b>(self) -> Column<'b>
    where
        'a: 'b,
    {
        Column { values: self.values.reborrow(), extent: self.extent, typical_sigma: self.typical_sigma }
    }
}

impl<'a> Data<'a> {
    /// Rows of equal weight.
    ///
    /// # Errors
    /// The lengths differ, or a value is NaN or infinite.
    pub fn new<'x: 'a, 't: 'a>(x: impl Points<'x>, t: impl AsArray<'t, f64>) -> Result<Self, Error> {
        let (x, t) = (x.into_rows().reborrow(), t.into().reborrow());
        same_length(x.nrows(), "y", t.len())?;
        let (x_spans, t_span) = (extents("x", x)?, extents("y", Points::into_rows(t))?[0]);
        Ok(Self {
            x,
            t,
            weights: None,
            sigma: None,
            absolute: false,
            correlation: None,
            factors: Vec::new(),
            rows: t.len(),
            x_spans,
            t_span,
        })
    }

    /// Gives each row a relative precision `1/σ²`. A common factor changes nothing, and a weight of
    /// zero deletes its row.
    ///
    /// # Errors
    /// The length differs, a weight is negative, not finite, or so large that the others would be lost,
    /// or earlier weights have deleted rows.
    pub fn weights<'w: 'a>(mut self, weights: impl AsArray<'w, f64>) -> Result<Self, Error> {
        if self.rows < self.t.len() {
            return Err(Error::Mismatch("two sets of weights"));
        }
        let values = weights.into().reborrow();
        let extent = self.check("weight", values, |weight| weight >= 0.0, "zero or more")?;
        if extent.low == 0.0 {
            let kept = || (0..values.len()).filter(|&row| values[row] > 0.0);
            self.rows = kept().count();
            self.x_spans = self.x.columns().into_iter().map(|x| Span::of(kept().map(|row| x[row]))).collect();
            self.t_span = Span::of(kept().map(|row| self.t[row]));
        }
        let typical_sigma = (-mean_logarithm(values, self.rows) / 2.0).exp();
        self.weights = Some(Column { values, extent, typical_sigma });
        self.balanced()
    }

    /// Gives each row's standard deviation, up to a common factor that the fit estimates.
    ///
    /// # Errors
    /// The length differs, or a σ is not positive and finite, or so small that the other rows would be lost.
    pub fn sigma<'w: 'a>(self, sigma: impl AsArray<'w, f64>) -> Result<Self, Error> {
        let values = sigma.into().reborrow();
        let extent = self.check("sigma", values, |sigma| sigma > 0.0, "positive")?;
        Self { sigma: Some(Column { values, extent, typical_sigma: 1.0 }), absolute: false, ..self }
            .balanced()
    }

    /// Gives each row's standard deviation exactly, so that the noise is not estimated.
    ///
    /// # Errors
    /// As [`sigma`](Self::sigma).
    pub fn absolute_sigma<'w: 'a>(self, sigma: impl AsArray<'w, f64>) -> Result<Self, Error> {
        Ok(Self { absolute: true, ..self.sigma(sigma)? })
    }

    /// Says that the rows, which have one x column, are correlated.
    #[doc(hidden)]
    #[must_use]
    pub fn correlated(self, correlation: Option<Correlation>) -> Self {
        Self { correlation, ..self }
    }

    /// Their correlation, if they have any.
    #[doc(hidden)]
    pub fn correlation(&self) -> Option<Correlation> {
        self.correlation
    }

    /// Checks weights or σ, and returns their extent.
    fn check(
        &self,
        name: &'static str,
        values: ArrayView1<f64>,
        allowed: fn(f64) -> bool,
        rule: &'static str,
    ) -> Result<Span, Error> {
        same_length(self.t.len(), name, values.len())?;
        let Span { low: least, high: most } = extents(name, Points::into_rows(values))?[0];
        if most / 1e100 > least
            && least >= 0.0
            && let Some(row) = values.iter().position(|&value| value > 0.0 && value < most / 1e100)
        {
            return Err(Error::OutOfRange {
                name,
                row,
                value: values[row],
                rule: "within a factor of 1e100 of the largest",
            });
        }
        if allowed(least) {
            return Ok(Span { low: least, high: most });
        }
        let row = values.iter().position(|&value| !allowed(value)).expect("the least is not allowed");
        Err(Error::OutOfRange { name, row, value: values[row], rule })
    }

    /// Finds the typical σ of the rows that are kept, and refuses a row so heavy that the others would be
    /// lost in its rounding error.
    fn balanced(mut self) -> Result<Self, Error> {
        const HEAVIEST: f64 = 1e10;
        if let Some(sigma) = &mut self.sigma {
            let mean_logarithm = match self.weights.filter(|weights| weights.extent.low == 0.0) {
                Some(mask) => {
                    let kept = Zip::from(sigma.values)
                        .and(mask.values)
                        .map_collect(|&sigma, &weight| if weight > 0.0 { sigma } else { 0.0 });
                    mean_logarithm(kept.view(), self.rows)
                }
                None => mean_logarithm(sigma.values, self.rows),
            };
            sigma.typical_sigma = mean_logarithm.exp();
        }
        let by_weight =
            self.weights.map_or(1.0, |weights| weights.extent.high.sqrt() * weights.typical_sigma);
        let by_sigma = self.sigma.map_or(1.0, |sigma| sigma.typical_sigma / sigma.extent.low);
        let heavy = (by_weight * by_sigma > HEAVIEST)
            .then(|| (0..self.t.len()).find(|&row| self.root_weight(row) > HEAVIEST));
        let (name, column, rule) = match (self.weights, self.sigma) {
            (_, Some(sigma)) if by_sigma >= by_weight => {
                ("sigma", sigma, "at least 1e-10 times their geometric mean")
            }
            (Some(weights), _) => ("weight", weights, "at most 1e20 times their geometric mean"),
            _ => return Ok(self),
        };
        heavy
            .flatten()
            .map_or(Ok(self), |row| Err(Error::OutOfRange { name, row, value: column.values[row], rule }))
    }

    /// The same rows, borrowed for a shorter time. ndarray's views do not shorten by themselves.
    #[doc(hidden)]
    pub fn reborrow(&self) -> Data<'_> {
        let Self { absolute, correlation, rows, t_span, .. } = *self;
        let (x, t, x_spans) = (self.x.reborrow(), self.t.reborrow(), self.x_spans.clone());
        let (weights, sigma) = (self.weights.map(Column::reborrow), self.sigma.map(Column::reborrow));
        Data {
            x,
            t,
            weights,
            sigma,
            absolute,
            correlation,
            factors: self.factors.clone(),
            rows,
            x_spans,
            t_span,
        }
    }

    /// The inputs, a row for each point.
    pub fn x(&self) -> ArrayView2<'a, f64> {
        self.x
    }

    /// The targets.
    pub fn t(&self) -> ArrayView1<'a, f64> {
        self.t
    }

    /// How many rows have a weight above zero.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The smallest and largest x of those rows, in the first column.
    pub fn span(&self) -> Span {
        self.x_spans.first().copied().unwrap_or(Span::EMPTY)
    }

    /// The same for every column.
    pub fn spans(&self) -> &[Span] {
        &self.x_spans
    }

    /// The smallest and largest target.
    pub fn t_span(&self) -> Span {
        self.t_span
    }

    /// Whether rows have their own σ, or weights that do more than delete some.
    #[doc(hidden)]
    pub fn has_own_errors(&self) -> bool {
        let mut kept = self.weights.iter().flat_map(|weights| weights.values).filter(|&&weight| weight > 0.0);
        self.has_sigma() || kept.next().is_some_and(|first| kept.any(|weight| weight != first))
    }

    pub(crate) fn is_weighted(&self) -> bool {
        self.weights.is_some() || self.has_sigma()
    }

    /// Whether rows have their own σ, in the units of the target.
    #[doc(hidden)]
    pub fn has_sigma(&self) -> bool {
        self.sigma.is_some()
    }

    /// The geometric mean of σ, if σ was given as absolute.
    pub fn known_noise(&self) -> Option<f64> {
        self.absolute.then(|| self.typical_sigma())
    }

    /// The typical σ over this row's: the square root of its weight, scaled to a geometric mean of 1.
    #[doc(hidden)]
    #[inline]
    pub fn root_weight(&self, row: usize) -> f64 {
        let by_weight =
            self.weights.map_or(1.0, |weights| weights.values[row].sqrt() * weights.typical_sigma);
        self.sigma.map_or(by_weight, |sigma| by_weight * (sigma.typical_sigma / sigma.values[row]))
    }

    /// The geometric mean of σ, or with no σ of `1/√weight`.
    #[doc(hidden)]
    pub fn typical_sigma(&self) -> f64 {
        self.sigma.or(self.weights).map_or(1.0, |column| column.typical_sigma)
    }

    /// [`root_weight`](Self::root_weight) of several rows, unless all weights are equal.
    #[doc(hidden)]
    pub fn root_weights(&self, rows: Range<usize>) -> Option<Vec<f64>> {
        let typical = self.typical_sigma();
        Some(match (self.weights, self.sigma) {
            (None, None) => return None,
            (Some(weights), None) => {
                contiguous(weights.values, rows).iter().map(|w| w.sqrt() * typical).collect()
            }
            (None, Some(sigma)) => {
                contiguous(sigma.values, rows).iter().map(|sigma| typical / sigma).collect()
            }
            _ => rows.map(|row| self.root_weight(row)).collect(),
        })
    }

    /// The first x column and the targets of some rows, copied only if they are strided.
    #[doc(hidden)]
    pub fn columns(&self, rows: Range<usize>) -> (Cow<'a, [f64]>, Cow<'a, [f64]>) {
        (contiguous(self.x.index_axis_move(Axis(1), 0), rows.clone()), contiguous(self.t, rows))
    }

    /// A level and a unit that bring the targets to about −1…1.
    pub(crate) fn target_frame(&self) -> Frame {
        Frame::of(self.t_span)
    }

    /// Checks that `basis` takes these rows.
    ///
    /// # Errors
    /// It takes another number of columns.
    #[doc(hidden)]
    pub fn suit(&self, basis: &dyn Basis) -> Result<(), Error> {
        suit(basis, self.x)
    }

    /// Checks that `basis` is finite at every row.
    ///
    /// # Errors
    /// The first place where it is not.
    #[doc(hidden)]
    pub fn check_finite(&self, basis: &dyn Basis) -> Result<(), Error> {
        let x = self.x.as_standard_layout();
        for (row, x) in x.rows().into_iter().enumerate().filter(|(row, _)| self.root_weight(*row) > 0.0) {
            let x = x.to_slice().expect("standard layout");
            if let Some(function) = (0..basis.count()).find(|&function| !basis.value(function, x).is_finite())
            {
                return Err(Error::BasisNotFinite { function, row });
            }
        }
        Ok(())
    }

    /// Checks that `x` is finite and has the columns that `basis` takes, and gives their extents.
    ///
    /// # Errors
    /// It has not.
    #[doc(hidden)]
    pub fn check_points(basis: &dyn Basis, x: ArrayView2<f64>) -> Result<Vec<Span>, Error> {
        suit(basis, x).and_then(|()| extents("x", x))
    }
}

fn suit(basis: &dyn Basis, x: ArrayView2<f64>) -> Result<(), Error> {
    let (wanted, given) = (basis.inputs(), x.ncols());
    (wanted == given).then_some(()).ok_or(Error::Columns { wanted, given })
}

fn same_length(x: usize, name: &'static str, other: usize) -> Result<(), Error> {
    (x == other).then_some(()).ok_or(Error::Lengths { x, name, other })
}

pub(crate) fn contiguous(values: ArrayView1<'_, f64>, rows: Range<usize>) -> Cow<'_, [f64]> {
    let values = values.slice_move(s![rows]);
    values.to_slice().map_or_else(|| values.to_vec().into(), Cow::Borrowed)
}

/// The mean logarithm of the `count` positive values, with one `ln` for each eight of ordinary size.
fn mean_logarithm(values: ArrayView1<f64>, count: usize) -> f64 {
    let of_eight = |eight: &[f64]| {
        if eight.iter().all(|value| (1e-30..1e30).contains(value)) {
            eight.iter().product::<f64>().ln()
        } else {
            eight.iter().filter(|&&value| value > 0.0).map(|value| value.ln()).sum()
        }
    };
    let piece = |rows| contiguous(values, rows).chunks(8).map(of_eight).sum::<f64>();
    parallel::reduce(0..values.len(), 1 << 15, &piece, &|a, b| a + b) / count.max(1) as f64
}

use std::borrow::Cow;

use ndarray::{ArrayView2, AsArray};
use ridge_basis_basis::{Basis, Bias, Span};
use ridge_basis_evidence::{Given, Route};
use ridge_basis_ridge::{Data, Error as DataError, Points, Solver, Summary};

use super::builder::Fit;
use crate::error::Error;
use crate::model::Model;

/// Small chunks wait until they hold this many values of x, so that single rows cost no more each.
const WAITING: usize = 1 << 16;

/// Rows summarised on a fixed basis as they arrive, in memory that does not grow with them.
///
/// Observe chunks of any size, merge with other streams, and fit at any time, as often as you like.
/// With the `serde` feature, `to_json` and `from_json` take a stream to another process. The penalty is
/// on the functions as they are, unless [`fit`](Self::fit) is told to [`standardize`](Fit::standardize).
///
/// ```
/// use ridge_basis::{Gaussian, Regression};
///
/// let mut stream = Regression::new(Gaussian::spanning(0.0..=1.0, 9, 0.2)?);
/// stream.observe(&[0.0, 0.2, 0.4], &[0.1, 0.9, 0.6])?;
/// stream.observe(&[0.6, 0.8, 1.0], &[-0.5, -1.0, 0.1])?;
/// let fixed = stream.ridge(1e-3)?;
/// let tuned = stream.evidence()?;
/// assert_eq!((fixed.tuning().lambda, tuned.tuning().rows), (Some(1e-3), 6));
/// # Ok::<(), ridge_basis::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Regression<B> {
    pub(crate) basis: B,
    pub(crate) solver: Solver,
    pub(crate) summary: Option<Summary>,
    waiting: Waiting,
    /// The range of x on which the basis has proved finite.
    seen: Span,
}

/// Rows of small chunks that are not yet in the summary.
#[derive(Debug, Clone, Default)]
struct Waiting {
    x: Vec<f64>,
    t: Vec<f64>,
    sigma: Vec<f64>,
    absolute: bool,
}

impl<B: Basis + Clone> Regression<B> {
    /// A stream with no rows yet.
    pub fn new(basis: B) -> Self {
        Self::with_solver(basis, Solver::Auto)
    }

    /// The same, with a chosen route for reducing the rows.
    pub fn with_solver(basis: B, solver: Solver) -> Self {
        Self { basis, solver, summary: None, waiting: Waiting::default(), seen: Span::EMPTY }
    }

    /// How many rows have been observed.
    pub fn rows(&self) -> usize {
        self.summary.as_ref().map_or(0, |summary| summary.rows) + self.waiting.t.len()
    }

    /// Adds rows of weight 1.
    ///
    /// # Errors
    /// The rows are not valid [`Data`], or as [`observe_data`](Self::observe_data).
    pub fn observe<'x, 't>(&mut self, x: impl Points<'x>, t: impl AsArray<'t, f64>) -> Result<(), Error> {
        self.observe_data(&Data::new(x, t)?)
    }

    /// Adds rows that may have weights or error bars, on one scale for all chunks.
    ///
    /// # Errors
    /// The basis takes other columns or is not finite at some row, or only some chunks have absolute σ.
    /// The stream is then as it was.
    pub fn observe_data(&mut self, data: &Data) -> Result<(), Error> {
        data.suit(&self.basis)?;
        if data.rows() == 0 {
            return Ok(());
        }
        let absolute = data.known_noise().is_some();
        self.check_sigma(absolute)?;
        let kept = || (0..data.t().len()).filter(|&row| data.root_weight(row) > 0.0);
        let sigma = |row: usize| data.typical_sigma() / data.root_weight(row);
        // Rows wait together only if their σ are close enough to be valid as one set.
        let first = self.waiting.sigma.first().copied().unwrap_or(data.typical_sigma());
        if data.x().len() >= WAITING / 4 || kept().any(|row| !(1e-4..1e4).contains(&(sigma(row) / first))) {
            return self.add(Summary::new(&self.basis, data, self.solver)?);
        }
        // A row must be refused now or never. A smooth basis can only fail beyond what it has seen.
        if self.basis.finest_scale(data.span()).is_none() || self.seen.join(data.span()) != self.seen {
            data.check_finite(&self.basis)?;
            self.seen = self.seen.join(data.span());
        }
        if self.waiting.x.len() >= WAITING.max(data.x().ncols().pow(2)) {
            self.summary = self.whole()?.map(Cow::into_owned);
            self.waiting = Waiting::default();
        }
        self.waiting.absolute = absolute;
        for row in kept() {
            self.waiting.x.extend(data.x().row(row));
            self.waiting.t.push(data.t()[row]);
            self.waiting.sigma.push(sigma(row));
        }
        Ok(())
    }

    /// Adds all the rows of another stream.
    ///
    /// # Errors
    /// The bases differ, or only one has absolute σ. The stream is then as it was.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error>
    where
        B: PartialEq,
    {
        if self.basis != other.basis {
            return Err(DataError::Mismatch("bases").into());
        }
        let Some(summary) = other.whole()? else { return Ok(()) };
        self.check_sigma(summary.absolute)?;
        self.add(summary.into_owned())
    }

    /// The fit at a given penalty.
    ///
    /// # Errors
    /// There are no rows, or the penalty is negative or not finite.
    pub fn ridge(&self, lambda: f64) -> Result<Model<B>, Error> {
        self.fit(&Fit::new().lambda(lambda))
    }

    /// The fit at the maximum of the evidence.
    ///
    /// # Errors
    /// There are no rows.
    pub fn evidence(&self) -> Result<Model<B>, Error> {
        self.fit(&Fit::new())
    }

    /// The fit under any settings that describe no basis and need no second look at the rows.
    ///
    /// # Errors
    /// There are no rows, or the settings ask for a basis, leave-one-out selection, another scale, or
    /// any noise but constant.
    pub fn fit(&self, settings: &Fit) -> Result<Model<B>, Error> {
        if !settings.request().is_plain() {
            return Err(Error::NotApplicable {
                setting: "a noise or a scale that needs the rows",
                basis: "a stream",
            });
        }
        if settings.shape.is_some() {
            return Err(Error::NotApplicable { setting: "a shape", basis: "a stream" });
        }
        let mut method = settings.method_for_given_basis()?;
        if method.solver == Solver::Auto {
            method.solver = self.solver;
        }
        let summary = self.whole()?.ok_or(DataError::NoRows)?;
        let (basis, summary) = match self.basis.without_constant().filter(|_| method.bias == Bias::None) {
            Some(stand_in) => (stand_in.basis, Cow::Owned(summary.recombined(&stand_in.shares))),
            None => (method.suited(self.basis.clone())?, summary),
        };
        let fitted = method.fit(&Route::Dense(method.dense(&summary)), None)?;
        Ok(Model::given(Given { basis, fitted }.plain(summary.spans.clone()), method.bias))
    }

    fn check_sigma(&self, absolute: bool) -> Result<(), Error> {
        let before = self.summary.as_ref().map_or(self.waiting.absolute, |summary| summary.absolute);
        if self.rows() > 0 && before != absolute {
            Err(DataError::Mismatch("kinds of sigma").into())
        } else {
            Ok(())
        }
    }

    fn add(&mut self, summary: Summary) -> Result<(), Error> {
        self.summary = Some(self.merged_with(summary)?);
        Ok(())
    }

    fn merged_with(&self, more: Summary) -> Result<Summary, DataError> {
        if let Some(own) = &self.summary { own.merge(&more) } else { Ok(more) }
    }

    /// The summary of every row, those that wait included.
    pub(crate) fn whole(&self) -> Result<Option<Cow<'_, Summary>>, Error> {
        let Waiting { x, t, sigma, absolute } = &self.waiting;
        if t.is_empty() {
            return Ok(self.summary.as_ref().map(Cow::Borrowed));
        }
        let x =
            ArrayView2::from_shape((t.len(), self.basis.inputs()), x).expect("a whole row waits each time");
        let data = match Data::new(x, t)? {
            data if *absolute => data.absolute_sigma(sigma)?,
            data if sigma.iter().all(|&sigma| sigma == 1.0) => data,
            data => data.sigma(sigma)?,
        };
        let fresh = Summary::new(&self.basis, &data, self.solver)?;
        Ok(Some(Cow::Owned(self.merged_with(fresh)?)))
    }
}

//! The figure of one fit and its settings.

use std::borrow::Cow;

use ridge_basis_basis::{Basis, Span};
use ridge_basis_ridge::Data;

use super::axes::{Dimension, Values};
use super::trace::Trace;
use super::view::{AxisScale, View};
use crate::error::Error;
use crate::model::Model;
use crate::questions::interval::Level;

/// The most posterior samples, or basis functions, that one figure draws.
pub(super) const MOST_CURVES: usize = 200;
/// So many curves have a colour of their own, and so a place in the legend.
pub(super) const MOST_COLOURED: usize = 11;

/// The figure of a fit: the rows with the curve and its bands, the residuals, and the trend and the cycle of a
/// fit that has one. With several x columns, the first panel is observed against fitted. The automatic fit of several
/// has a panel for each column's effect, and for two columns maps of the fit and of its uncertainty, or a curve for
/// each level of a factor.
///
/// A [`View`] chooses other panels, and sets the rest.
#[must_use]
pub struct FitFigure<'a, B> {
    pub(super) model: &'a Model<B>,
    pub(super) data: Option<Data<'a>>,
    /// The first x column, or all those that have an effect.
    pub(super) x: Vec<Dimension>,
    pub(super) y: Dimension,
    pub(super) terms: Option<Vec<String>>,
    /// Whether the coefficients trace the curve, as those of local functions do, and so are worth a panel.
    pub(super) has_local_basis: bool,
    pub(super) samples: (usize, u64),
    pub(super) level: Level,
    pub(super) view: View,
    /// What the panel of the fit draws.
    pub(super) trace: Trace,
    /// The x that is drawn unless the view says otherwise.
    pub(super) reach: Span,
}

impl<'a, B: Basis> FitFigure<'a, B> {
    /// The figure of a model and the rows that it was fitted to.
    pub fn new(model: &'a Model<B>, data: &'a Data) -> Self {
        Self { data: Some(data.reborrow()), ..Self::without_rows(model) }
    }

    /// The figure of a model alone, such as a saved one.
    pub fn without_rows(model: &'a Model<B>) -> Self {
        let column = |column: usize| Dimension {
            name: if model.is_curve() { "x".into() } else { format!("x{}", column + 1) },
            values: match model.factor(column).and_then(|factor| factor.levels.last()) {
                Some(&last) => Values::Levels((0..=last).map(|level| level.to_string()).collect()),
                None => Values::Numbers,
            },
        };
        Self {
            model,
            data: None,
            x: (0..model.influences().len().max(1)).map(column).collect(),
            y: Dimension::numbers("y"),
            terms: None,
            has_local_basis: false,
            samples: (0, 0),
            level: Level::default(),
            view: View::new(),
            trace: Trace::CURVE,
            reach: model.spans()[0],
        }
    }

    /// Names x and y.
    pub fn labels(mut self, x: &str, y: &str) -> Self {
        y.clone_into(&mut self.y.name);
        self.columns(&[x])
    }

    /// Names the x columns of an automatic fit of several, in order.
    pub fn columns(mut self, names: &[&str]) -> Self {
        self.x.iter_mut().zip(names).for_each(|(column, &name)| column.name = name.into());
        self
    }

    /// Sets the level of the bands and of the coefficients' bars, which is 95% otherwise.
    pub fn level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// Adds curves drawn from the posterior (PRML figure 3.9).
    pub fn samples(self, count: usize, seed: u64) -> Self {
        Self { samples: (count, seed), ..self }
    }

    /// Sets the words, size, ranges and panels.
    pub fn view(self, view: View) -> Self {
        Self { view, ..self }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        self.view.check()?;
        match self.samples.0 {
            0 => {}
            1..=MOST_CURVES => drop(self.model.one_column("drawing samples")?),
            count => return Err(Error::out_of_range("samples", "at most 200", count as f64)),
        }
        for (view, column) in [(&self.view.x, &self.x[0]), (&self.view.y, &self.y)] {
            if view.scale == Some(AxisScale::Log) && !matches!(column.values, Values::Numbers) {
                return Err(Error::NotApplicable { setting: "a log axis", basis: "dates, times or levels" });
            }
        }
        let (x, y) = (&self.view.x, &self.view.y);
        let of_one_column = [
            ("x-label", x.label.is_some()),
            ("x-range", x.range.is_some()),
            ("y-range", y.range.is_some()),
            ("x-axis", x.scale.is_some()),
            ("y-axis", y.scale.is_some()),
        ];
        let mut given = of_one_column.into_iter().filter(|(_, is_given)| *is_given);
        given.try_for_each(|(setting, _)| self.model.one_column(setting).map(drop))
    }

    pub(super) fn rows(&self, setting: &'static str) -> Result<&Data<'a>, Error> {
        self.data
            .as_ref()
            .ok_or(Error::NotApplicable { setting, basis: "a saved model, which is drawn without rows" })
    }

    /// A value for each row, with gaps at those that were set aside.
    pub(super) fn without_outliers(&self, mut values: Cow<'a, [f64]>) -> Cow<'a, [f64]> {
        let count = values.len();
        self.model
            .outliers()
            .iter()
            .filter(|&&row| row < count)
            .for_each(|&row| values.to_mut()[row] = f64::NAN);
        values
    }
}

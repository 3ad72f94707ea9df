//! Which panels the figure of a fit has, and those that every kind of fit shares.

use ndarray::aview1;
use ridge_basis_basis::{Basis, Bias};
use ridge_basis_plot::{Axis, Figure, Layer, Panel};

use super::axes::Dimension;
use super::fit::FitFigure;
use super::trace::Trace;
use super::view::{AxisView, PanelKind};
use crate::error::Error;
use crate::questions::curve::Part;

/// The height of the panel of the fit over that of the others.
pub(super) const MAIN_HEIGHT: f64 = 2.6;
/// So many coefficients have room for their names, and so many for their error bars.
const MOST_NAMED: usize = 16;
const MOST_BARRED: usize = 60;

impl<'a, B: Basis> FitFigure<'a, B> {
    /// The whole figure.
    ///
    /// # Errors
    /// The rows do not suit the model; a panel or a setting of the view does not apply to it; or there are more
    /// than 200 samples, or several x columns with them.
    #[inline(never)] // Lets programs use the library's own copy, in place of compiling another.
    pub fn draw(&self) -> Result<Figure<'a>, Error> {
        if self.model.effects().is_some() {
            return Ok(self.view.finish(self.table_figure()?));
        }
        let usual = [
            (PanelKind::Fit, true),
            (PanelKind::Residuals, self.data.is_some()),
            (PanelKind::Coefficients, self.has_local_basis),
            (PanelKind::Parts, !self.model.periods().is_empty()),
        ];
        let usual: Vec<_> =
            usual.into_iter().filter_map(|(kind, is_usual)| is_usual.then_some(kind)).collect();
        Ok(self.view.finish(Figure::stacked(self.panels(&self.view.stack_of(&usual), &[])?)))
    }

    /// The lab script's two panels: the data with the curve, and the coefficients against their index.
    ///
    /// # Errors
    /// There are no rows, the view does not apply, or the curve overflows.
    pub fn draw_as_script(&self) -> Result<Figure<'a>, Error> {
        const NAME: &str = "the lab script's figure";
        self.check()?;
        self.view.check_without_panels(NAME)?;
        let data = self.rows(NAME)?;
        let ((x, t), grid) = (data.columns(0..data.t().len()), self.grid()?);
        let curve = self.model.predict(&grid)?.mean.to_vec();
        let x_axis = self.x[0].axis(&self.view.x, self.view.x.knee(self.shown())?);
        let fit = Panel::new(x_axis, self.y.viewed_axis(&self.view.y))
            .with(Layer::points(x, t).label("data"))
            .with(Layer::line(grid, curve).label("fit"));
        let indices: Vec<_> = (0..self.model.coefficients().len()).map(|index| index as f64).collect();
        let stems = Layer::stems(indices, self.model.coefficients().to_vec());
        let coefficients = Panel::new(Axis::integer("i"), Axis::linear("c[i]")).with(stems);
        Ok(self.view.finish(self.view.side_by_side(vec![fit, coefficients])))
    }

    /// The first panel alone, which also makes a small plot for a terminal.
    ///
    /// # Errors
    /// As [`draw`](Self::draw).
    #[inline(never)] // As for `draw`.
    pub fn main_panel(&self) -> Result<Panel<'a>, Error> {
        self.check()?;
        if self.model.is_curve() { self.curve_panel() } else { self.observed_panel() }
    }

    /// The panels of these kinds, with `marks` on that of the fit.
    pub(super) fn panels(&self, kinds: &[PanelKind], marks: &[Layer<'a>]) -> Result<Vec<Panel<'a>>, Error> {
        self.check()?;
        let mut panels = Vec::new();
        for &kind in kinds {
            let view = self.y_view(kinds, panels.len());
            match kind {
                PanelKind::Fit => {
                    panels.push(
                        marks.iter().cloned().fold(self.main_panel()?, Panel::with).height(MAIN_HEIGHT),
                    );
                }
                PanelKind::Residuals => panels.push(self.residual_panel(&view)?),
                PanelKind::Coefficients => panels.push(self.coefficient_panel(&view)?),
                PanelKind::Derivative | PanelKind::Parts => {
                    for trace in self.traces(kind)? {
                        let y =
                            Dimension::numbers(trace.name()).viewed_axis(&self.y_view(kinds, panels.len()));
                        panels.push(self.trace_panel(trace, y)?);
                    }
                }
            }
        }
        Ok(panels)
    }

    /// What is set for the y axis of a panel that is not the fit's, at this `place` among `kinds`.
    pub(super) fn y_view(&self, kinds: &[PanelKind], place: usize) -> AxisView {
        if place == 0 && !kinds.contains(&PanelKind::Fit) { self.view.y.clone() } else { AxisView::default() }
    }

    /// What the panels of the derivative, or else of the parts, draw.
    pub(super) fn traces(&self, kind: PanelKind) -> Result<Vec<Trace>, Error> {
        if kind == PanelKind::Derivative {
            self.model.one_column("a panel of the derivative")?;
            return Ok(vec![Trace { order: 1, ..self.trace }]);
        }
        if !self.model.is_curve() {
            return Err(Error::NotApplicable {
                setting: "a panel of parts",
                basis: "a linear fit; choose the auto basis",
            });
        }
        let has_cycle =
            self.model.bases().any(|(_, own)| (0..own.count()).any(|function| own.is_cyclic(function)));
        let parts = [Part::Trend].into_iter().chain(has_cycle.then_some(Part::Cycle));
        Ok(parts.map(|part| Trace { part, order: 0 }).collect())
    }

    /// Against x, or with several x columns against the fitted values.
    pub(super) fn residuals(&self) -> Result<Layer<'a>, Error> {
        let data = self.rows("a panel of residuals")?;
        let residuals = self.model.residuals(data.x(), data.t())?;
        let (x, t) = data.columns(0..residuals.len());
        let along = if self.model.is_curve() { x } else { (&aview1(&t) - &residuals).to_vec().into() };
        Ok(Layer::points(along, self.without_outliers(residuals.into_raw_vec_and_offset().0.into())))
    }

    pub(super) fn residual_panel(&self, view: &AxisView) -> Result<Panel<'a>, Error> {
        let x = if self.model.is_curve() { self.x_axis()? } else { self.axis_of_y("fitted") };
        let panel = Panel::new(x, Dimension::numbers("residual").viewed_axis(view));
        Ok(panel.with(Layer::horizontal(0.0)).with(self.residuals()?))
    }

    pub(super) fn coefficient_panel(&self, view: &AxisView) -> Result<Panel<'a>, Error> {
        if self.model.is_automatic() {
            let basis = "the automatic fit, whose weights mean nothing one by one; choose a basis";
            return Err(Error::NotApplicable { setting: "a panel of coefficients", basis });
        }
        // The bias is left out: it is mostly the level of y, and would flatten the rest.
        let posterior = &self.model.components()[0].posterior;
        let first = usize::from(self.model.bias() != Bias::Penalized && posterior.mean().len() > 1);
        let upper = self.model.intervals(posterior.mean(), &posterior.sd(), self.level).upper;
        let reach = (upper - posterior.mean()).to_vec().split_off(first);
        let values = posterior.mean().to_vec().split_off(first);
        let (axis, places): (_, Vec<_>) = match &self.terms {
            Some(names) if names.len() <= MOST_NAMED => (
                Axis::categories("", names[names.len() - values.len()..].to_vec()),
                (0..values.len()).map(|k| k as f64).collect(),
            ),
            _ => (Axis::integer("basis function"), (first..first + values.len()).map(|k| k as f64).collect()),
        };
        let panel = Panel::new(axis, Dimension::numbers("coefficient").viewed_axis(view));
        let panel = if values.len() <= MOST_BARRED {
            panel.with(Layer::error_bars(places.clone(), values.clone(), reach))
        } else {
            panel
        };
        Ok(panel.with(Layer::stems(places, values)))
    }
}

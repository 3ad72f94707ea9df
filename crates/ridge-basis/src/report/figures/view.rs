//! What a figure shows, and how.

use std::ops::RangeInclusive;

use ridge_basis_basis::Span;
use ridge_basis_plot::{Axis, Figure, Panel, Size};

use crate::error::Error;

/// The millimetres of height that the first panel needs with its legend and axis, and that each other adds.
const FIRST_PANEL: f64 = 55.0;
const FURTHER_PANEL: f64 = 20.0;
/// The width over the height of a small panel with its labels.
const PANEL_SHAPE: f64 = 1.3;
/// The square millimetres that it needs.
const PANEL_AREA: f64 = 50.0 * 35.0;
/// With no scale of a fit to go by, a log axis that starts from zero shows so wide a ratio above it.
const RATIO_ABOVE_ZERO: f64 = 1000.0;

/// What a panel of a fit's figure shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum PanelKind {
    /// The rows, the curve and its bands. With several x columns, observed against fitted, or for two the maps.
    Fit,
    /// What the curve leaves of each row.
    Residuals,
    /// The weights of a given basis.
    Coefficients,
    /// The slope of the curve.
    Derivative,
    /// The trend, and the cycle if there is one. For the automatic fit of several x columns, the effect of each.
    Parts,
}

ridge_basis_basis::names!(PanelKind, "a panel", {
    Fit => "fit", Residuals => "residuals", Coefficients => "coefficients", Derivative => "derivative", Parts => "parts"
});

/// How an axis is divided.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum AxisScale {
    /// In equal steps.
    Linear,
    /// In equal ratios. A y that is not above zero is a gap.
    Log,
}

ridge_basis_basis::names!(AxisScale, "an axis", { Linear => "linear", Log => "log" });

/// The words, size, ranges and panels of a figure. Whatever is left out follows what is drawn.
///
/// In the figure of a fit, what is set for y applies to the [`PanelKind::Fit`], or to the first panel if there is none.
#[derive(Debug, Clone, Default, PartialEq)]
#[must_use]
pub struct View {
    title: String,
    size: Option<Size>,
    panels: Vec<PanelKind>,
    pub(super) x: AxisView,
    pub(super) y: AxisView,
}

/// What is set for one axis.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct AxisView {
    pub(super) label: Option<String>,
    pub(super) range: Option<RangeInclusive<f64>>,
    pub(super) scale: Option<AxisScale>,
}

impl AxisView {
    /// The range, ascending.
    pub(super) fn span(&self) -> Option<Span> {
        self.range.as_ref().map(|range| Span::of([*range.start(), *range.end()]))
    }

    pub(super) fn label_or<'a>(&'a self, usual: &'a str) -> &'a str {
        self.label.as_deref().unwrap_or(usual)
    }

    pub(super) fn ranged(&self, axis: Axis) -> Axis {
        self.range.clone().into_iter().fold(axis, Axis::range)
    }

    /// If a log axis is asked for, where it turns linear so as to reach an x of zero; or 0, if it need not.
    pub(super) fn knee(&self, shown: Span) -> Result<Option<f64>, Error> {
        match self.scale {
            Some(AxisScale::Log) if shown.low < 0.0 => {
                Err(Error::out_of_range("x on a log axis", "zero or above", shown.low))
            }
            Some(AxisScale::Log) => {
                Ok(Some(if shown.low == 0.0 { shown.high / RATIO_ABOVE_ZERO } else { 0.0 }))
            }
            _ => Ok(None),
        }
    }
}

impl View {
    /// The default figure.
    pub fn new() -> Self {
        Self::default()
    }

    /// A heading above all panels.
    pub fn title(self, text: impl Into<String>) -> Self {
        Self { title: text.into(), ..self }
    }

    /// The size in print. Unless the panels are given, those that have no room are left out.
    pub fn size(self, size: Size) -> Self {
        Self { size: Some(size), ..self }
    }

    /// Exactly these panels, in this order.
    pub fn panels(self, panels: impl IntoIterator<Item = PanelKind>) -> Self {
        Self { panels: panels.into_iter().collect(), ..self }
    }

    /// The label of the x axis.
    pub fn x_label(mut self, text: impl Into<String>) -> Self {
        self.x.label = Some(text.into());
        self
    }

    /// The label of the y axis.
    pub fn y_label(mut self, text: impl Into<String>) -> Self {
        self.y.label = Some(text.into());
        self
    }

    /// The x that is shown: a detail, or a forecast beyond the data. A descending range reverses the axis.
    pub fn x_range(mut self, range: RangeInclusive<f64>) -> Self {
        self.x.range = Some(range);
        self
    }

    /// The y that is shown. A descending range reverses the axis.
    pub fn y_range(mut self, range: RangeInclusive<f64>) -> Self {
        self.y.range = Some(range);
        self
    }

    /// How the x axis is divided.
    pub fn x_axis(mut self, scale: AxisScale) -> Self {
        self.x.scale = Some(scale);
        self
    }

    /// How the y axis is divided.
    pub fn y_axis(mut self, scale: AxisScale) -> Self {
        self.y.scale = Some(scale);
        self
    }

    /// The panels that were asked for, or else the `usual` ones that have room in a stack.
    pub(super) fn stack_of(&self, usual: &[PanelKind]) -> Vec<PanelKind> {
        let mut room = self.size.map_or(f64::INFINITY, |size| size.height() - FIRST_PANEL);
        let fits = |kind: &&PanelKind| {
            room -= match kind {
                PanelKind::Fit => return true,
                PanelKind::Parts => 2.0 * FURTHER_PANEL,
                _ => FURTHER_PANEL,
            };
            room >= 0.0
        };
        self.panels_or(usual.iter().take_while(fits).copied().collect())
    }

    pub(super) fn panels_or(&self, usual: Vec<PanelKind>) -> Vec<PanelKind> {
        if self.panels.is_empty() { usual } else { self.panels.clone() }
    }

    /// How many of some panels go in a row: what suits the size, or else the `usual` number.
    pub(super) fn across(&self, panels: usize, usual: usize) -> usize {
        let across = |size: Size| (panels as f64 * size.width() / size.height() / PANEL_SHAPE).sqrt().round();
        self.size.map_or(usual, |size| across(size) as usize)
    }

    /// Panels side by side, or in rows if the size suits that better.
    pub(super) fn side_by_side<'a>(&self, panels: Vec<Panel<'a>>) -> Figure<'a> {
        let across = self.across(panels.len(), panels.len());
        Figure::grid(panels, across)
    }

    /// Whether a grid of so many panels was asked for, or has room.
    pub(super) fn allows(&self, panels: usize) -> bool {
        let has_room = |size: Size| panels as f64 * PANEL_AREA <= size.width() * size.height();
        !self.panels.is_empty() || self.size.is_none_or(has_room)
    }

    /// Gives a figure the title and the size.
    pub(super) fn finish<'a>(&self, figure: Figure<'a>) -> Figure<'a> {
        let figure = if self.title.is_empty() { figure } else { figure.title(&self.title) };
        self.size.into_iter().fold(figure, Figure::size)
    }

    /// Checks the view of a `figure` that has no choice of panels.
    pub(super) fn check_without_panels(&self, figure: &'static str) -> Result<(), Error> {
        if self.panels.is_empty() {
            self.check()
        } else {
            Err(Error::NotApplicable { setting: "panels", basis: figure })
        }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        self.x.range.iter().try_for_each(|range| Error::check_range("x-range", range))?;
        self.y.range.iter().try_for_each(|range| Error::check_range("y-range", range))?;
        match self.y.span().filter(|span| span.low <= 0.0 && self.y.scale == Some(AxisScale::Log)) {
            Some(span) => Err(Error::out_of_range("y-range", "above zero on a log axis", span.low)),
            None => Ok(()),
        }
    }
}

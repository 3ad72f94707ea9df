//! The panels of a curve of one x column.

use ndarray::Array1;
use ridge_basis_basis::{Basis, Span};
use ridge_basis_plot::{Axis, Color, Layer, Panel};
use ridge_basis_ridge::Data;

use super::axes::{self, Values};
use super::fit::FitFigure;
use super::trace::Trace;
use super::view::AxisScale;
use crate::error::Error;
use crate::questions::interval::Interval;

/// Bands are cut off this many times the rows' range from its middle, and wild rows are drawn at most so far out.
const BAND_REACH: f64 = 1.5;
const WILD_REACH: f64 = 0.8;
/// The same on a log axis, as ratios beyond the ends.
const BAND_RATIO: f64 = 3.0;
const WILD_RATIO: f64 = 2.0;

impl<'a, B: Basis> FitFigure<'a, B> {
    /// The x that is shown.
    pub(super) fn shown(&self) -> Span {
        self.view.x.span().unwrap_or(self.reach)
    }

    pub(super) fn x_axis(&self) -> Result<Axis, Error> {
        Ok(self.x[0].axis(&self.view.x, self.x_knee()?))
    }

    /// If the x axis is logarithmic, where it turns linear so as to reach zero; or 0, if it need not.
    pub(super) fn x_knee(&self) -> Result<Option<f64>, Error> {
        let (shown, origin) = (self.shown(), self.model.log_x());
        let fitted_knee = origin.map(|origin| -origin).filter(|&knee| knee > 0.0 && shown.low == 0.0);
        Ok(match self.view.x.scale {
            Some(AxisScale::Log) => fitted_knee.or(self.view.x.knee(shown)?),
            None if origin.is_some() && axes::exceeds(shown, axes::FITTED_X_RATIO) => Some(0.0),
            None if self.rows_call_for_log_x() => Some(0.0),
            None => fitted_knee.filter(|knee| shown.high > axes::UNFITTED_X_RATIO * knee),
            Some(AxisScale::Linear) => None,
        })
    }

    /// A straight line would look bent on one log axis, so it gets both or neither.
    fn rows_call_for_log_x(&self) -> bool {
        let Some(data) = &self.data else { return false };
        let keeps_line = || match self.view.y.scale {
            Some(scale) => scale == AxisScale::Log,
            None => axes::exceeds(self.view.y.span().unwrap_or(self.kept_span()), axes::FITTED_Y_RATIO),
        };
        axes::exceeds(self.shown(), axes::UNFITTED_X_RATIO)
            && axes::are_geometric(data.x().column(0), data.span())
            && (!self.is_straight() || keeps_line())
    }

    /// Whether it is a given line in x and y themselves.
    fn is_straight(&self) -> bool {
        let model = self.model;
        !model.is_automatic() && model.basis().count() == 1 && model.log_x().is_none() && !model.log_y()
    }

    /// Whether y is drawn on a log axis, given the span of what is shown.
    pub(super) fn has_log_y(&self, span: Span) -> bool {
        let span = self.view.y.span().unwrap_or(span);
        let rows_call_for_it = |data: &Data| {
            axes::exceeds(span, axes::UNFITTED_Y_RATIO) && axes::are_geometric(data.t(), data.t_span())
        };
        let suits = if self.is_straight() {
            span.low > 0.0 && matches!(self.x_knee(), Ok(Some(_)))
        } else {
            self.model.log_y() && axes::exceeds(span, axes::FITTED_Y_RATIO)
                || self.data.as_ref().is_some_and(rows_call_for_it)
        };
        let is_free = self.trace == Trace::CURVE && matches!(self.y.values, Values::Numbers);
        self.view.y.scale.map_or(is_free && suits, |scale| scale == AxisScale::Log)
    }

    /// Points that follow every detail of the curve across what is shown.
    pub(super) fn grid(&self) -> Result<Vec<f64>, Error> {
        self.model.one_column("a figure of curves")?;
        let shown = self.model.reachable(self.shown())?;
        Ok(axes::refined(self.model.fine_grid(shown), shown, self.x_knee()?))
    }

    /// The band and the line, and the span of the line.
    pub(super) fn lines(&self, trace: Trace) -> Result<([Layer<'a>; 2], Span), Error> {
        let grid = self.grid()?;
        let band = self.model.part(trace.part).derivative(trace.order, &grid)?;
        let (interval, mean) = (band.interval(self.level), band.mean.to_vec());
        let span = Span::of_slice(&mean);
        Ok(([band_layer(&grid, &interval), Layer::line(grid, mean)], span))
    }

    /// A panel with nothing but the places where the data end, if it shows more than the data.
    fn empty_panel(&self, y: Axis, label: &str) -> Result<Panel<'a>, Error> {
        let (data, shown) = (self.model.spans()[0], self.shown());
        let ends = [data.low, data.high].into_iter().filter(|&end| shown.low < end && end < shown.high);
        let lines = ends.map(|end| Layer::vertical(end).dashed().label(label));
        Ok(lines.fold(Panel::new(self.x_axis()?, y), Panel::with))
    }

    pub(super) fn trace_panel(&self, trace: Trace, y: Axis) -> Result<Panel<'a>, Error> {
        let zero = (trace.order > 0).then(|| Layer::horizontal(0.0));
        Ok(zero.into_iter().chain(self.lines(trace)?.0).fold(self.empty_panel(y, "")?, Panel::with))
    }

    /// The panel of the fit.
    pub(super) fn curve_panel(&self) -> Result<Panel<'a>, Error> {
        const END: &str = "end of data";
        let of_curve = format!("curve, {}", self.level);
        if self.trace != Trace::CURVE {
            let ([band, line], _) = self.lines(self.trace)?;
            let panel = self.empty_panel(self.trace.of(&self.y).viewed_axis(&self.view.y), END)?;
            return Ok(panel.with(band.label(of_curve)).with(line));
        }
        let grid = self.grid()?;
        let curve = self.model.predict(&grid)?;
        let (predictive, mean) = (curve.predictive_interval(self.level), curve.mean.to_vec());
        let span = self.y_span(&mean, &predictive);
        let mut panel = self
            .empty_panel(self.y_axis(span, &predictive), END)?
            .with(band_layer(&grid, &predictive).label(format!("new observation, {}", self.level)).faint())
            .with(band_layer(&grid, &curve.interval(self.level)).label(of_curve));
        for sample in self.model.samples(&grid, self.samples.0, self.samples.1)?.rows() {
            let line = Layer::line(grid.clone(), sample.to_vec());
            panel = panel.with(line.color(Color::Series(1)).faint().label("posterior samples"));
        }
        if let Some(data) = &self.data {
            let (x, all) = data.columns(0..data.t().len());
            let t = self.without_outliers(all.clone());
            if let Some(weights) = data.root_weights(0..t.len()) {
                let typical = if data.has_sigma() { data.typical_sigma() } else { self.model.noise_sd() };
                let sigma: Vec<_> = weights.into_iter().map(|weight| typical / weight).collect();
                panel = panel.with(Layer::error_bars(x.clone(), t.clone(), sigma).label("data"));
            }
            let outliers = self.outliers(&x, &all, span);
            panel = outliers.into_iter().fold(panel.with(Layer::points(x, t).label("data")), Panel::with);
        }
        Ok(panel.with(Layer::line(grid, mean).label("fit")))
    }

    /// The span of the rows in view that were kept.
    pub(super) fn kept_span(&self) -> Span {
        let Some(data) = &self.data else { return Span::EMPTY };
        if self.model.outliers().is_empty() && self.view.x.range.is_none() {
            return data.t_span();
        }
        let ((x, t), shown) = (data.columns(0..data.t().len()), self.view.x.span().unwrap_or(Span::ALL));
        Span::of(
            x.iter()
                .zip(self.without_outliers(t).iter())
                .filter(|(x, _)| shown.contains(**x))
                .map(|(_, &t)| t),
        )
    }

    /// The y that must be seen: the rows, and the curve if they do not cover what was asked for.
    fn y_span(&self, mean: &[f64], predictive: &Interval<Array1<f64>>) -> Span {
        let rows = self.kept_span();
        if self.data.is_some() && self.shown() == self.model.spans()[0] {
            return rows;
        }
        let widths = &predictive.upper - &predictive.lower;
        let surest = (0..widths.len())
            .filter(|&at| widths[at].is_finite())
            .min_by(|&a, &b| widths[a].total_cmp(&widths[b]));
        let noise = Span::of(surest.into_iter().flat_map(|at| [predictive.lower[at], predictive.upper[at]]));
        rows.join(Span::of_slice(mean)).join(noise)
    }

    /// The rows in view that were set aside, drawn no further out than a little beyond the `kept` ones.
    pub(super) fn outliers(&self, x: &[f64], t: &[f64], kept: Span) -> Option<Layer<'a>> {
        let margin = self.view.y.span().unwrap_or(match self.has_log_y(kept) {
            true => Span { low: kept.low / WILD_RATIO, high: kept.high * WILD_RATIO },
            false => Span::around(kept.at(0.5), WILD_REACH * kept.length()),
        });
        let shown = self.view.x.span().unwrap_or(Span::ALL);
        let rows = self.model.outliers().iter().filter(|&&row| row < t.len() && shown.contains(x[row]));
        let are_inside = rows.clone().all(|&row| margin.contains(t[row]));
        let (x, t): (Vec<_>, Vec<_>) =
            rows.map(|&row| (x[row], t[row].max(margin.low).min(margin.high))).unzip();
        let label = if are_inside { "set aside" } else { "set aside, some off the scale" };
        (!x.is_empty()).then(|| Layer::crosses(x, t).label(label))
    }

    /// An axis that shows the band, unless that would dwarf what must be `seen`.
    fn y_axis(&self, seen: Span, band: &Interval<Array1<f64>>) -> Axis {
        let is_log = self.has_log_y(seen);
        let axis = self.y.axis(&self.view.y, is_log.then_some(0.0));
        if self.view.y.range.is_some() {
            return axis;
        }
        if is_log {
            return axis.range(seen.low / BAND_RATIO..=seen.high * BAND_RATIO);
        }
        let most = Span::around(seen.at(0.5), BAND_REACH * seen.length());
        let end = |values: &Array1<f64>, end: f64| {
            if seen.length() > 0.0 && values.iter().any(|&y| !most.contains(y)) { end } else { f64::NAN }
        };
        axis.range(end(&band.lower, most.low)..=end(&band.upper, most.high))
    }
}

pub(super) fn band_layer(x: &[f64], Interval { lower, upper }: &Interval<Array1<f64>>) -> Layer<'static> {
    Layer::band(x.to_vec(), lower.to_vec(), upper.to_vec())
}

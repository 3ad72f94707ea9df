//! The panels of a fit of several x columns: observed against fitted, each column's effect, and for two the whole fit.

use ndarray::Array2;
use ridge_basis_basis::{Basis, Factor, Span};
use ridge_basis_evidence::table::sample;
use ridge_basis_plot::{Axis, Color, Figure, Layer, Map, Panel};

use super::axes::{Dimension, Values};
use super::curve::band_layer;
use super::fit::{FitFigure, MOST_COLOURED};
use super::view::{AxisView, PanelKind};
use crate::error::Error;
use crate::questions::curve::Band;
use crate::questions::interval::{Interval, Level};

/// The points of an effect's curve, and along each side of a map.
pub(super) const CURVE_POINTS: usize = 201;
const MAP_POINTS: usize = 61;
/// So many panels of effects still fit an image. Those of the largest are drawn.
const MOST_EFFECTS: usize = 96;
/// So many rows show where the data are, and leave the map to be seen.
const MOST_DOTS: usize = 1_000;
/// The height of the other panels beside that of a map.
const BESIDE_MAPS: f64 = 0.7;

impl<'a, B: Basis> FitFigure<'a, B> {
    /// The figure of the automatic fit.
    pub(super) fn table_figure(&self) -> Result<Figure<'a>, Error> {
        use PanelKind::{Fit, Parts, Residuals};
        self.check()?;
        let spans = self.model.spans();
        let has_two = spans.len() == 2 && spans.iter().all(|span| span.length() > 0.0);
        let kinds = self.view.panels_or(match (has_two, self.data.is_some()) {
            (true, true) => vec![Fit, Parts, Residuals],
            (true, false) => vec![Fit, Parts],
            (false, true) => vec![Parts, Fit, Residuals],
            (false, false) => vec![Parts],
        });
        let mut panels = Vec::new();
        for &kind in &kinds {
            let own = match kind {
                Fit if has_two => match self.coloured_factor() {
                    Some((factor, names)) => vec![self.curves_by_level(factor, names)?],
                    None => self.maps()?.into(),
                },
                Fit => vec![self.observed_panel()?],
                Residuals if has_two => {
                    vec![self.observed_panel()?, self.residual_panel(&AxisView::default())?]
                }
                Parts => self.effects()?,
                _ => self.panels(&[kind], &[])?,
            };
            if !panels.is_empty() && !self.view.allows(panels.len() + own.len()) {
                break;
            }
            let height = if kind == Fit && has_two { 1.0 } else { BESIDE_MAPS };
            panels.extend(own.into_iter().map(|panel| panel.height(height)));
        }
        let across = match panels.len() {
            ..=6 => 2,
            7..=15 => 3,
            _ => 4,
        };
        // With its key, a map is as tall as two other panels.
        let maps = if has_two && kinds.contains(&Fit) && self.coloured_factor().is_none() { 2 } else { 0 };
        let across = self.view.across(panels.len() + maps, across);
        let figure = Figure::grid(panels, across);
        Ok(match spans.len() {
            all if all > MOST_EFFECTS && kinds.contains(&Parts) => {
                figure.title(format!("the {MOST_EFFECTS} largest effects of {all}"))
            }
            _ => figure,
        })
    }

    fn y_name(&self) -> &str {
        self.view.y.label_or(&self.y.name)
    }

    pub(super) fn axis_of_y(&self, adjective: &str) -> Axis {
        Dimension { name: format!("{adjective} {}", self.y_name()), ..self.y.clone() }.plain_axis()
    }

    pub(super) fn observed_panel(&self) -> Result<Panel<'a>, Error> {
        let data = self.rows("a panel of observed against fitted")?;
        let (all, kept) = (data.columns(0..data.t().len()).1, self.kept_span());
        let fitted = self.model.predict(data.x())?.mean.to_vec();
        let outliers = self.outliers(&fitted, &all, kept);
        let panel = Panel::new(self.axis_of_y("fitted"), self.axis_of_y("observed"))
            .with(Layer::line(kept.grid(2), kept.grid(2)))
            .with(Layer::points(fitted, self.without_outliers(all)));
        Ok(outliers.into_iter().fold(panel, Panel::with))
    }

    /// All on one scale, so that their sizes compare.
    fn effects(&self) -> Result<Vec<Panel<'a>>, Error> {
        let model = self.model;
        let Some(effects) = model.effects() else { return Ok(Vec::new()) };
        let mut columns = model.ranked_columns();
        columns.truncate(MOST_EFFECTS);
        columns.sort_unstable();
        let effect = |column: usize| {
            let x = model.grid_of(column, CURVE_POINTS)?;
            Ok((column, model.effect_of(effects, column, &x)?, x))
        };
        let all = columns.into_iter().map(effect).collect::<Result<Vec<_>, Error>>()?;
        let intervals = all.iter().map(|(_, band, _)| band.interval(self.level));
        let whole = Span::of(intervals.flat_map(|Interval { lower, upper }| lower.into_iter().chain(upper)));
        let view = Span::around(whole.at(0.5), 0.55 * whole.length());
        let y = effect_on(self.y_name()).plain_axis();
        let y = if view.length() > 0.0 { y.range(view.low..=view.high) } else { y };
        let panel = |(column, band, x): (usize, Band, Vec<f64>)| {
            let panel = Panel::new(self.x[column].plain_axis(), y.clone());
            with_effect(panel, x, &band, self.level, model.factor(column).is_some())
        };
        Ok(all.into_iter().map(panel).collect())
    }

    /// Of two columns, the only one that is a factor and the names of its levels, if each can have a colour.
    fn coloured_factor(&self) -> Option<(&Factor, &[String])> {
        let [factor] = self.model.factors() else { return None };
        let Values::Levels(names) = &self.x[factor.column].values else { return None };
        (factor.levels.len() <= MOST_COLOURED).then_some((factor, names))
    }

    /// The fit along the other of two columns, at each level of a factor.
    fn curves_by_level(&self, factor: &Factor, names: &[String]) -> Result<Panel<'a>, Error> {
        let other = 1 - factor.column;
        let grid = self.model.grid_of(other, CURVE_POINTS)?;
        let mut panel = Panel::new(self.x[other].plain_axis(), self.y.viewed_axis(&self.view.y));
        let (x, all) = self
            .data
            .as_ref()
            .map_or_else(Default::default, |data| (data.x().column(other).to_vec(), data.t().to_vec()));
        let kept = self.without_outliers(all.clone().into());
        for (index, &level) in factor.levels.iter().enumerate() {
            let point =
                |(row, column): (usize, usize)| if column == other { grid[row] } else { level as f64 };
            let fit = self.model.predict(&Array2::from_shape_fn((grid.len(), 2), point))?;
            let rows = self.data.iter().map(|data| {
                let own = (0..x.len()).filter(|&row| data.x()[[row, factor.column]] == level as f64);
                let (x, t): (Vec<_>, Vec<_>) = own.map(|row| (x[row], kept[row])).unzip();
                Layer::points(x, t).faint()
            });
            let (band, line) =
                (band_layer(&grid, &fit.interval(self.level)), Layer::line(grid.clone(), fit.mean.to_vec()));
            let styled = |layer: Layer<'a>| {
                layer.color(Color::Series(index)).label(names.get(level).map_or("", String::as_str))
            };
            panel = [band].into_iter().chain(rows).chain([line]).map(styled).fold(panel, Panel::with);
        }
        Ok(self.outliers(&x, &all, self.kept_span()).into_iter().fold(panel, Panel::with))
    }

    /// The fit and its standard deviation over both columns.
    fn maps(&self) -> Result<[Panel<'a>; 2], Error> {
        let (across, up) = (self.model.grid_of(0, MAP_POINTS)?, self.model.grid_of(1, MAP_POINTS)?);
        let node = |(index, column): (usize, usize)| {
            [across[index % across.len()], up[index / across.len()]][column]
        };
        let fit = self.model.predict(&Array2::from_shape_fn((across.len() * up.len(), 2), node))?;
        let panel = |label: &str, values: Vec<f64>| {
            let map = Map::new(label, across.clone(), up.clone(), values);
            Panel::new(self.x[0].plain_axis(), self.x[1].plain_axis()).over(map)
        };
        let dots = self.data.iter().map(|data| {
            let rows = sample(data.t().len(), MOST_DOTS);
            let [x, y] =
                [0, 1].map(|column| rows.iter().map(|&row| data.x()[[row, column]]).collect::<Vec<_>>());
            Layer::points(x, y).color(Color::Series(1)).label("data")
        });
        let doubt = dots.fold(panel("its standard deviation", fit.sd.to_vec()), Panel::with);
        Ok([panel(&format!("fitted {}", self.y_name()), fit.mean.to_vec()), doubt])
    }
}

pub(super) fn effect_on(y: &str) -> Dimension {
    Dimension::numbers(format!("effect on {y}"))
}

/// Draws an effect as a curve in its band, or that of a factor as a dot and a bar for each level.
pub(super) fn with_effect<'a>(
    panel: Panel<'a>,
    x: Vec<f64>,
    band: &Band,
    level: Level,
    is_factor: bool,
) -> Panel<'a> {
    let (interval, mean) = (band.interval(level), band.mean.to_vec());
    let panel = panel.with(Layer::horizontal(0.0));
    if is_factor {
        let bars = Layer::error_bars(x.clone(), mean.clone(), (interval.upper - &band.mean).to_vec());
        return panel.with(bars.color(Color::Series(0))).with(Layer::points(x, mean).color(Color::Series(0)));
    }
    panel.with(band_layer(&x, &interval)).with(Layer::line(x, mean))
}

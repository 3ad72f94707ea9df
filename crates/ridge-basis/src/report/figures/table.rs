//! The panels of a fit of several x columns: observed against fitted, each column's effect, and for two the maps.

use ndarray::Array2;
use ridge_basis_basis::{Basis, Span};
use ridge_basis_evidence::table::sample;
use ridge_basis_plot::{Axis, Color, Figure, Layer, Map, Panel};

use super::axes::Dimension;
use super::fit::FitFigure;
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
        let has_maps = spans.len() == 2 && spans.iter().all(|span| span.length() > 0.0);
        let kinds = self.view.panels_or(match (has_maps, self.data.is_some()) {
            (true, true) => vec![Fit, Parts, Residuals],
            (true, false) => vec![Fit, Parts],
            (false, true) => vec![Parts, Fit, Residuals],
            (false, false) => vec![Parts],
        });
        let mut panels = Vec::new();
        for &kind in &kinds {
            let own = match kind {
                Fit if has_maps => self.maps()?.into(),
                Fit => vec![self.observed_panel()?],
                Residuals if has_maps => {
                    vec![self.observed_panel()?, self.residual_panel(&AxisView::default())?]
                }
                Parts => self.effects()?,
                _ => self.panels(&[kind], &[])?,
            };
            let height = if kind == Fit && has_maps { 1.0 } else { BESIDE_MAPS };
            panels.extend(own.into_iter().map(|panel| panel.height(height)));
        }
        let across = match panels.len() {
            ..=6 => 2,
            7..=15 => 3,
            _ => 4,
        };
        let figure = self.view.grid(panels, across);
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
        let doubt = match &self.data {
            Some(data) => {
                let rows = sample(data.t().len(), MOST_DOTS);
                let [x, y] =
                    [0, 1].map(|column| rows.iter().map(|&row| data.x()[[row, column]]).collect::<Vec<_>>());
                panel("its standard deviation, and the rows", fit.sd.to_vec())
                    .with(Layer::points(x, y).color(Color::Series(1)))
            }
            None => panel("its standard deviation", fit.sd.to_vec()),
        };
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
    let (Interval { lower, upper }, mean) = (band.interval(level), band.mean.to_vec());
    let panel = panel.with(Layer::horizontal(0.0));
    if is_factor {
        let bars = Layer::error_bars(x.clone(), mean.clone(), (upper - &band.mean).to_vec());
        return panel.with(bars.color(Color::Series(0))).with(Layer::points(x, mean).color(Color::Series(0)));
    }
    panel.with(Layer::band(x.clone(), lower.to_vec(), upper.to_vec())).with(Layer::line(x, mean))
}

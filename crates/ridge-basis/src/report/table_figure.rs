//! The panels of the automatic fit of a table: each column's effect, and for two columns the maps.

use ndarray::Array2;
use ridge_basis_basis::{Basis, Span};
use ridge_basis_plot::{Axis, Color, Figure, Layer, Map, Panel};
use ridge_basis_ridge::Data;

use crate::error::Error;
use crate::model::Model;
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

/// The axes of a table's columns, the name of its y, and the level of its bands.
pub(super) struct Labels<'a> {
    pub(super) columns: &'a [Axis],
    pub(super) y: &'a str,
    pub(super) level: Level,
}

/// The figure, which ends with the `checks` of the fit.
pub(super) fn draw<'a, B: Basis>(
    model: &Model<B>,
    data: &Data,
    labels: &Labels,
    checks: [Panel<'a>; 2],
) -> Result<Figure<'a>, Error> {
    let has_maps = model.spans().len() == 2 && model.spans().iter().all(|span| span.length() > 0.0);
    let mut panels = if has_maps { maps(model, data, labels)?.into() } else { Vec::new() };
    let others = effects(model, labels)?.into_iter().chain(checks);
    panels.extend(others.map(|panel| panel.height(BESIDE_MAPS)));
    let across = match panels.len() {
        ..=6 => 2,
        7..=15 => 3,
        _ => 4,
    };
    let title = match model.spans().len() {
        ..=MOST_EFFECTS => String::new(),
        all => format!("the {MOST_EFFECTS} largest effects of {all}"),
    };
    Ok(Figure::grid(panels, across).title(title))
}

/// All on one scale, so that their sizes compare.
fn effects<B: Basis>(model: &Model<B>, labels: &Labels) -> Result<Vec<Panel<'static>>, Error> {
    let Some(effects) = model.effects() else { return Ok(Vec::new()) };
    let mut columns = model.ranked_columns();
    columns.truncate(MOST_EFFECTS);
    columns.sort_unstable();
    let effect = |column: usize| {
        let x = model.grid_of(column, CURVE_POINTS)?;
        Ok((column, model.effect_of(effects, column, &x)?, x))
    };
    let all = columns.into_iter().map(effect).collect::<Result<Vec<_>, Error>>()?;
    let intervals = all.iter().map(|(_, band, _)| band.interval(labels.level));
    let whole = Span::of(intervals.flat_map(|Interval { lower, upper }| lower.into_iter().chain(upper)));
    let view = Span::around(whole.at(0.5), 0.55 * whole.length());
    let y = effect_axis(labels.y);
    let y = if view.length() > 0.0 { y.range(view.low..=view.high) } else { y };
    let panel = |(column, band, x): (usize, Band, Vec<f64>)| {
        let panel = Panel::new(labels.columns[column].clone(), y.clone());
        with_effect(panel, x, &band, labels.level, model.factor(column).is_some())
    };
    Ok(all.into_iter().map(panel).collect())
}

pub(super) fn effect_axis(y: &str) -> Axis {
    Axis::linear(format!("effect on {y}"))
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

/// The fit and its standard deviation over both columns.
fn maps<B: Basis>(model: &Model<B>, data: &Data, labels: &Labels) -> Result<[Panel<'static>; 2], Error> {
    let (across, up) = (model.grid_of(0, MAP_POINTS)?, model.grid_of(1, MAP_POINTS)?);
    let node =
        |(index, column): (usize, usize)| [across[index % across.len()], up[index / across.len()]][column];
    let fit = model.predict(&Array2::from_shape_fn((across.len() * up.len(), 2), node))?;
    let rows = ridge_basis_evidence::table::sample(data.t().len(), MOST_DOTS);
    let [x, y] = [0, 1].map(|column| rows.iter().map(|&row| data.x()[[row, column]]).collect::<Vec<_>>());
    let panel = |label: String, values: Vec<f64>| {
        Panel::new(labels.columns[0].clone(), labels.columns[1].clone()).over(Map::new(
            label,
            across.clone(),
            up.clone(),
            values,
        ))
    };
    let dots = Layer::points(x, y).color(Color::Series(1));
    Ok([
        panel(format!("fitted {}", labels.y), fit.mean.to_vec()),
        panel("its standard deviation, and the rows".into(), fit.sd.to_vec()).with(dots),
    ])
}

//! A map as bands of colour, with its key.

use crate::axis::Kind;
use crate::frame::Frame;
use crate::guides::{self, Guide};
use crate::scale::{Extent, Scale};
use crate::svg::{Path, Svg};
use crate::{Axis, Map};

/// Even steps along van der Walt and Smith's viridis, which keeps its order in grey and to colour-blind readers.
const SHADES: [&str; 12] = [
    "#440154", "#482173", "#433e85", "#38588c", "#2d708e", "#25858e", "#1e9b8a", "#2ab07f", "#52c569",
    "#86d549", "#c2df23", "#fde725",
];
const KEY_HEIGHT: f64 = 10.0;
const ABOVE_KEY: f64 = 6.0;

impl Map {
    pub(crate) fn draw(&self, svg: &mut Svg, frame: &Frame, axes: [&Axis; 2]) {
        let (scale, [x, y]) = (self.scale(), &self.nodes);
        let across = places(x, axes[0], |x| frame.page_x(x) - frame.left, frame.width);
        let down = places(y, axes[1], |y| frame.page_y(y) - frame.top, frame.height);
        let mut paths = SHADES.map(|_| Path::default());
        for (line, row) in down.iter().enumerate() {
            let shade = |column: &Option<f64>| {
                let share = scale.fraction(self.at((*column)?, (*row)?)?);
                share.is_finite().then(|| ((share * SHADES.len() as f64) as usize).min(SHADES.len() - 1))
            };
            let (shades, mut left): (Vec<_>, _) = (across.iter().map(shade).collect(), frame.left);
            for run in shades.chunk_by(|a, b| a == b) {
                if let Some(shade) = run[0] {
                    paths[shade].rectangle([left, frame.top + line as f64], [run.len() as f64, 1.0]);
                }
                left += run.len() as f64;
            }
        }
        paths.iter().zip(SHADES).for_each(|(path, shade)| svg.tiles(path, shade));
    }

    /// Draws the key from `top` down, as wide as `frame`.
    pub(crate) fn draw_key(&self, svg: &mut Svg, frame: &Frame, top: f64, edge: f64) {
        let bar = Frame { top: top + ABOVE_KEY, height: KEY_HEIGHT, x: self.scale(), ..*frame };
        let width = bar.width / SHADES.len() as f64;
        for (index, shade) in SHADES.into_iter().enumerate() {
            let mut path = Path::default();
            path.rectangle([bar.left + index as f64 * width, bar.top], [width, bar.height]);
            svg.tiles(&path, shade);
        }
        let guide = Guide::horizontal(&self.key, &bar.x, bar.width);
        guides::draw_ticks_below(svg, &bar, &guide);
        guide.draw_below(svg, &bar, edge);
    }

    pub(crate) fn key_height(&self, width: f64) -> f64 {
        ABOVE_KEY + KEY_HEIGHT + Guide::horizontal(&self.key, &self.scale(), width).thickness()
    }

    fn scale(&self) -> Scale {
        Scale::new(&self.key, Extent::of_values(&self.values), 0.0)
    }

    /// The value at a place that is counted in nodes.
    fn at(&self, column: f64, row: f64) -> Option<f64> {
        let value =
            |column: f64, row: f64| self.values.get(row as usize * self.nodes[0].len() + column as usize);
        let along =
            |row: f64| Some(between(*value(column.floor(), row)?, *value(column.ceil(), row)?, column));
        Some(between(along(row.floor())?, along(row.ceil())?, row))
    }
}

fn between(low: f64, high: f64, place: f64) -> f64 {
    low * (1.0 - place.fract()) + high * place.fract()
}

/// Where each unit of an axis of this `length` is, counted in nodes, if the map reaches it.
fn places(nodes: &[f64], axis: &Axis, on_page: impl Fn(f64) -> f64, length: f64) -> Vec<Option<f64>> {
    let share = |from: f64, to: f64, at: f64| {
        Some((at - on_page(from)) / (on_page(to) - on_page(from))).filter(|share| (0.0..=1.0).contains(share))
    };
    let place = |at: f64| match axis.kind {
        Kind::Categories(_) => nodes
            .iter()
            .position(|node| share(node - 0.5, node + 0.5, at).is_some())
            .map(|index| index as f64),
        _ => (0..)
            .zip(nodes.windows(2))
            .find_map(|(index, ends)| Some(f64::from(index) + share(ends[0], ends[1], at)?)),
    };
    (0..length as usize).map(|unit| place(unit as f64 + 0.5)).collect()
}

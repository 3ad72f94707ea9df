//! A map as bands of colour, with its key.

use crate::axis::Kind;
use crate::contour::Grid;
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
    /// Each shade covers all that is at least so high. Shades that only met would show a seam in a PDF.
    pub(crate) fn draw(&self, svg: &mut Svg, frame: &Frame, axes: [&Axis; 2]) {
        let grid = self.on_page(frame, axes);
        for (index, shade) in SHADES.into_iter().enumerate() {
            let mut path = Path::default();
            grid.outlines(start_of(index)).iter().for_each(|outline| path.line(&frame.clip_polygon(outline)));
            svg.fill(&path, shade, 1.0);
        }
    }

    /// Draws the key from `top` down, as wide as `frame`.
    pub(crate) fn draw_key(&self, svg: &mut Svg, frame: &Frame, top: f64, edge: f64) {
        let bar = Frame { top: top + ABOVE_KEY, height: KEY_HEIGHT, x: self.scale(), ..*frame };
        for (index, shade) in SHADES.into_iter().enumerate() {
            let left = bar.left + start_of(index) * bar.width;
            svg.fill(&Path::rectangle([left, bar.top], [bar.right(), bar.bottom()]), shade, 1.0);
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

    /// With each value as a fraction of the key.
    fn on_page(&self, frame: &Frame, axes: [&Axis; 2]) -> Grid {
        let (scale, [x, y]) = (self.scale(), &self.nodes);
        let (columns, across) = places(x, axes[0], |x| frame.page_x(x));
        let (rows, down) = places(y, axes[1], |y| frame.page_y(y));
        let indices = rows.iter().flat_map(|row| columns.iter().map(move |column| row * x.len() + column));
        let values = indices.map(|index| self.values.get(index).map_or(f64::NAN, |&own| scale.fraction(own)));
        Grid { places: [across, down], values: values.collect() }
    }
}

/// The fraction of the key at which a shade starts.
fn start_of(shade: usize) -> f64 {
    shade as f64 / SHADES.len() as f64
}

/// The index of each node, and its place on the page. A category has one at either edge, to be even between them.
fn places(nodes: &[f64], axis: &Axis, on_page: impl Fn(f64) -> f64) -> (Vec<usize>, Vec<f64>) {
    let offsets: &[f64] = if matches!(axis.kind, Kind::Categories(_)) { &[-0.5, 0.5] } else { &[0.0] };
    let edges = |(index, node): (usize, f64)| offsets.iter().map(move |offset| (index, node + offset));
    nodes.iter().copied().enumerate().flat_map(edges).map(|(index, at)| (index, on_page(at))).unzip()
}

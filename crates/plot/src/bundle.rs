//! Lines that run from left to right, and their pixels.
//!
//! The stroke of such a line meets any vertical in one stretch, so it is all that lies between two edges. Filling
//! that takes none of the outlines and sorted crossings that make a general stroke slow where a line is dense.

use std::ops::Range;

use rayon::prelude::*;

use crate::frame::Point;
use crate::scale::Extent;

/// The verticals in a column of pixels, as many as tiny-skia takes for the rest of the figure.
const VERTICALS: usize = 4;

/// The pieces of a line that are inside its frame.
pub(crate) type Pieces = Vec<Vec<Point>>;

/// How much of each pixel of a column is inked, from the row `top` down.
pub(crate) struct Column {
    pub(crate) x: usize,
    pub(crate) top: usize,
    pub(crate) ink: Vec<f32>,
}

/// The ink of lines that a round pen draws one over another, at `scale` pixels a unit each way.
pub(crate) fn ink(lines: &[Pieces], width: f64, opacity: f64, scale: [f64; 2]) -> Vec<Column> {
    let radius = width / 2.0;
    let across =
        lines.iter().flatten().flatten().fold(Extent::EMPTY, |all, &[x, _]| all.union(Extent::at(x)));
    let columns = pixels((across.low - radius) * scale[0], (across.high + radius) * scale[0]);
    let outline = |line| Outline::of(line, radius, &columns, scale[0]);
    let outlines: Vec<_> = lines.par_iter().map(outline).collect();
    let column = |(index, x)| {
        let stretches = || outlines.iter().map(move |outline| outline.column(index, scale[1]));
        let down = stretches().flatten().fold(Extent::EMPTY, Extent::union);
        let rows = pixels(down.low, down.high);
        let mut ink = vec![0.0; rows.len()];
        stretches().for_each(|stretches| add_ink(&mut ink, rows.start, stretches, opacity as f32));
        Column { x, top: rows.start, ink }
    };
    columns.clone().into_par_iter().enumerate().map(column).collect()
}

/// Those that a stretch touches.
fn pixels(low: f64, high: f64) -> Range<usize> {
    low.min(high) as usize..high.ceil() as usize
}

/// Lays a line's stretches over a column that starts at the row `top`.
fn add_ink(ink: &mut [f32], top: usize, stretches: [Extent; VERTICALS], opacity: f32) {
    // An empty stretch has its ends reversed, and is given no length.
    let ends = stretches.map(|Extent { low, high }| [low.min(high), high].map(|y| (y - top as f64) as f32));
    // The cover changes only at the rows that hold an end, so the long runs between them are filled evenly.
    let mut cuts = ends.map(|ends| ends.map(|y| [y, y + 1.0].map(|y| (y as usize).min(ink.len()))));
    let cuts = cuts.as_flattened_mut().as_flattened_mut();
    cuts.sort_unstable();
    for run in cuts.windows(2).filter(|run| run[0] < run[1]) {
        let above = |y: f32| (y - run[0] as f32).clamp(0.0, 1.0);
        let covered: f32 = ends.iter().map(|&[low, high]| above(high) - above(low)).sum();
        let share = opacity * covered / VERTICALS as f32;
        ink[run[0]..run[1]].iter_mut().for_each(|ink| *ink += (1.0 - *ink) * share);
    }
}

/// The stretch of a stroke on each of some evenly spaced verticals.
struct Outline {
    first_x: f64,
    per_unit: f64,
    stretches: Vec<Extent>,
}

impl Outline {
    fn of(line: &Pieces, radius: f64, columns: &Range<usize>, pixels_per_unit: f64) -> Self {
        let per_unit = pixels_per_unit * VERTICALS as f64;
        let first_x = ((columns.start * VERTICALS) as f64 + 0.5) / per_unit;
        let mut outline =
            Self { first_x, per_unit, stretches: vec![Extent::EMPTY; columns.len() * VERTICALS] };
        for piece in line {
            piece.iter().for_each(|&vertex| outline.add_disc(vertex, radius));
            piece.windows(2).for_each(|pair| outline.add_sides(pair[0], pair[1], radius));
        }
        outline
    }

    /// The stretches in one column, in pixels.
    fn column(&self, index: usize, pixels_per_unit: f64) -> [Extent; VERTICALS] {
        std::array::from_fn(|vertical| {
            let Extent { low, high } = self.stretches[index * VERTICALS + vertical];
            Extent { low: low * pixels_per_unit, high: high * pixels_per_unit }
        })
    }

    fn add_disc(&mut self, [x, y]: Point, radius: f64) {
        self.add(x - radius, x + radius, |at| {
            let half = (radius.powi(2) - (at - x).powi(2)).max(0.0).sqrt();
            Extent { low: y - half, high: y + half }
        });
    }

    /// The two edges that join the discs at the ends of a segment. Those of an upright one meet no vertical.
    fn add_sides(&mut self, from: Point, to: Point, radius: f64) {
        let [run, rise] = [to[0] - from[0], to[1] - from[1]];
        if run == 0.0 {
            return;
        }
        let reach = radius / (run.powi(2) + rise.powi(2)).sqrt();
        for side in [-reach, reach] {
            let [x, y] = [from[0] - side * rise, from[1] + side * run];
            let edge = |at: f64| Extent::at(y + rise * ((at - x) / run).clamp(0.0, 1.0));
            self.add(x.min(x + run), x.max(x + run), edge);
        }
    }

    /// Widens the stretches from `left` to `right` to hold those of a shape.
    fn add(&mut self, left: f64, right: f64, shape: impl Fn(f64) -> Extent) {
        let [first, end] = [left, right].map(|x| ((x - self.first_x) * self.per_unit + 1.0) as usize);
        for (index, stretch) in self.stretches.iter_mut().enumerate().take(end).skip(first) {
            *stretch = stretch.union(shape(self.first_x + index as f64 / self.per_unit));
        }
    }
}

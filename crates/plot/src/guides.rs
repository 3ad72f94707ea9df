//! The axes as drawn: the box, grid lines, ticks and labels.

use std::f64::consts::FRAC_1_SQRT_2;

use crate::axis::Kind;
use crate::frame::{Frame, Point};
use crate::scale::Scale;
use crate::svg::{Anchor, Path, Pen, Style, Svg};
use crate::ticks::Ticks;
use crate::{Axis, Color, font};

pub(crate) const TICK_SIZE: f64 = 13.0;
pub(crate) const LABEL_SIZE: f64 = 15.0;
pub(crate) const LABEL_LINE: f64 = 19.0;
const TICK_LENGTH: f64 = 4.0;
/// From the frame to the tick labels, and from those to the axis label.
const GAP: f64 = 7.0;
/// The room for a category's name.
const LONGEST_NAME: f64 = 120.0;
/// The room that x tick labels have beyond the ends of the frame.
pub(crate) const OVERHANG: f64 = 22.0;

const RULE: Pen = Pen { color: Color::Ink, width: 1.0, opacity: 1.0, style: Style::Square };
const GRID: Pen = Pen { opacity: 0.07, ..RULE };

/// The ticks and label of one axis, fitted to its length.
pub(crate) struct Guide {
    ticks: Ticks,
    label: Vec<String>,
    is_slanted: bool,
    /// How far the tick labels reach away from the frame.
    depth: f64,
}

impl Guide {
    pub(crate) fn vertical(axis: &Axis, scale: &Scale, length: f64) -> Self {
        let most = if matches!(axis.kind, Kind::Categories(_)) { length / 16.0 } else { length / 36.0 };
        let mut ticks = Ticks::fitting(axis, scale, most as usize, |_| 15.0 / length);
        if matches!(axis.kind, Kind::Categories(_)) {
            ticks.relabel(|name| font::shorten(name, TICK_SIZE, LONGEST_NAME));
        }
        Self { label: label(axis, &ticks, length + 12.0), depth: widest(&ticks), ticks, is_slanted: false }
    }

    pub(crate) fn horizontal(axis: &Axis, scale: &Scale, length: f64) -> Self {
        let room = |text: &str| (font::width(text, TICK_SIZE) + 14.0) / length;
        let (ticks, is_slanted) = if matches!(axis.kind, Kind::Categories(_)) {
            let mut ticks = Ticks::new(axis, scale, (length / 19.0) as usize);
            ticks.relabel(|name| font::shorten(name, TICK_SIZE, LONGEST_NAME));
            let is_slanted = !ticks.fit(room);
            (ticks, is_slanted)
        } else {
            let spacing = if axis.kind == Kind::Integer { 40.0 } else { 64.0 };
            (Ticks::fitting(axis, scale, (length / spacing) as usize, room), false)
        };
        let depth = if is_slanted { (widest(&ticks) + TICK_SIZE) * FRAC_1_SQRT_2 } else { TICK_SIZE };
        Self { label: label(axis, &ticks, length), ticks, is_slanted, depth }
    }

    /// The room that the guide takes outside the frame.
    pub(crate) fn thickness(&self) -> f64 {
        (2.0 * GAP + self.depth + self.label.len() as f64 * LABEL_LINE).ceil()
    }

    /// Draws a y axis's text, with the label at `edge` so that those of stacked panels line up.
    pub(crate) fn draw_left(&self, svg: &mut Svg, frame: &Frame, edge: f64) {
        for (fraction, text) in &self.ticks.marks {
            svg.text(text, [frame.left - GAP, y_of(frame, *fraction)], TICK_SIZE, Anchor::End);
        }
        draw_y_label(svg, &self.label, [edge, frame.top + frame.height / 2.0]);
    }

    /// Draws an x axis's text, no further left than `edge`.
    pub(crate) fn draw_below(&self, svg: &mut Svg, frame: &Frame, edge: f64) {
        let top = frame.bottom() + GAP;
        for (fraction, text) in &self.ticks.marks {
            let x = x_of(frame, *fraction);
            if self.is_slanted {
                let text = font::shorten(text, TICK_SIZE, (x - edge) / FRAC_1_SQRT_2);
                svg.turned_text(&text, [x, top + 3.0], TICK_SIZE, Anchor::End, 45.0);
            } else {
                let half = font::width(text, TICK_SIZE) / 2.0;
                let x = x.min(frame.right() + OVERHANG - 2.0 - half).max(edge + half);
                svg.text(text, [x, top + TICK_SIZE / 2.0], TICK_SIZE, Anchor::Middle);
            }
        }
        draw_x_label(svg, &self.label, [frame.left + frame.width / 2.0, top + self.depth + GAP]);
    }
}

pub(crate) fn draw_x_label(svg: &mut Svg, lines: &[String], [middle, top]: Point) {
    for (line, text) in lines.iter().enumerate() {
        svg.text(text, [middle, top + (line as f64 + 0.5) * LABEL_LINE], LABEL_SIZE, Anchor::Middle);
    }
}

pub(crate) fn draw_y_label(svg: &mut Svg, lines: &[String], [left, middle]: Point) {
    for (line, text) in lines.iter().enumerate() {
        let at = [left + (line as f64 + 0.5) * LABEL_LINE, middle];
        svg.turned_text(text, at, LABEL_SIZE, Anchor::Middle, 90.0);
    }
}

pub(crate) fn draw_grid(svg: &mut Svg, frame: &Frame, x: &Guide, y: &Guide) {
    svg.stroke(&rules(frame, x, y, [-frame.height, -frame.width]), GRID);
}

pub(crate) fn draw_box(svg: &mut Svg, frame: &Frame, x: &Guide, y: &Guide) {
    let (left, right, top, bottom) = (frame.left, frame.right(), frame.top, frame.bottom());
    let mut path = rules(frame, x, y, [TICK_LENGTH - 0.5; 2]);
    path.line(&[[left, top], [right, top], [right, bottom], [left, bottom], [left, top]]);
    svg.stroke(&path, RULE);
}

/// The ticks of a horizontal guide alone.
pub(crate) fn draw_ticks_below(svg: &mut Svg, frame: &Frame, x: &Guide) {
    let mut path = Path::default();
    for (fraction, _) in &x.ticks.marks {
        path.upright([x_of(frame, *fraction), frame.bottom()], TICK_LENGTH - 0.5);
    }
    svg.stroke(&path, RULE);
}

/// A line at each tick, reaching outwards from the bottom and left edges by the given lengths.
fn rules(frame: &Frame, x: &Guide, y: &Guide, [down, left]: [f64; 2]) -> Path {
    let mut path = Path::default();
    for (fraction, _) in &x.ticks.marks {
        path.upright([x_of(frame, *fraction), frame.bottom()], down);
    }
    for (fraction, _) in &y.ticks.marks {
        let y = y_of(frame, *fraction);
        path.line(&[[frame.left, y], [frame.left - left, y]]);
    }
    path
}

fn x_of(frame: &Frame, fraction: f64) -> f64 {
    on_pixel(frame.left + fraction * frame.width)
}

fn y_of(frame: &Frame, fraction: f64) -> f64 {
    on_pixel(frame.bottom() - fraction * frame.height)
}

/// Rules that fall between the PNG's pixels would blur.
fn on_pixel(coordinate: f64) -> f64 {
    (coordinate * 2.0).round() / 2.0
}

fn widest(ticks: &Ticks) -> f64 {
    ticks.marks.iter().map(|(_, text)| font::width(text, TICK_SIZE)).fold(0.0, f64::max)
}

/// The lines of an axis label. The ticks cannot be read without their note, so it is never cut.
fn label(axis: &Axis, ticks: &Ticks, room: f64) -> Vec<String> {
    let whole = ticks.caption(&axis.label);
    if ticks.note.is_empty() || font::width(&whole, LABEL_SIZE) <= room {
        return font::wrap(&whole, LABEL_SIZE, room);
    }
    let mut lines = font::wrap(&axis.label, LABEL_SIZE, room);
    lines.push(ticks.note.clone());
    lines
}

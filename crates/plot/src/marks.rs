//! How each kind of layer looks, in a panel and in the legend.

use crate::frame::{Frame, Point};
use crate::layer::Shape;
use crate::rows::Span;
use crate::svg::{Path, Pen, Style, Svg};
use crate::thin::{self, FEW};
use crate::{Color, Layer};

pub(crate) const SWATCH_WIDTH: f64 = 24.0;
const SMALLEST_DOT: f64 = 3.0;
/// With more rows than this, caps on error bars and heads on stems run together.
const UNCROWDED: usize = 150;

/// Draws layers in order, except that solid masses of data go beneath what they would hide.
pub(crate) fn draw(svg: &mut Svg, layers: &[Layer], frame: &Frame) {
    let is_mass =
        |layer: &&Layer| matches!(layer.shape, Shape::Points | Shape::ErrorBars) && layer.rows.len() > FEW;
    let (masses, others): (Vec<_>, Vec<_>) = layers.iter().partition(is_mass);
    masses.into_iter().chain(others).for_each(|layer| draw_layer(svg, layer, frame));
}

fn draw_layer(svg: &mut Svg, layer: &Layer, frame: &Frame) {
    let count = layer.rows.len();
    match layer.shape {
        Shape::Line => line(svg, layer, frame),
        Shape::Band => band(svg, layer, frame),
        Shape::Vertical(_) | Shape::Horizontal(_) => {
            polyline(svg, pen(layer), frame, &reference_line(layer.shape, frame));
        }
        Shape::Points | Shape::Mark | Shape::ErrorBars | Shape::Stems if count > FEW => {
            cloud(svg, layer, frame)
        }
        Shape::Points if layer.crossed => crosses(svg, &tips(layer, frame), pen(layer)),
        Shape::Points => dots(svg, &tips(layer, frame), pen(layer)),
        Shape::Mark => tips(layer, frame).into_iter().for_each(|at| ringed_dot(svg, at, pen(layer))),
        Shape::ErrorBars | Shape::Stems => bars(svg, layer, frame),
    }
    if layer.shape == Shape::Stems {
        let thin = Pen { color: Color::Muted, width: 0.5, opacity: 1.0, style: Style::Round };
        polyline(svg, thin, frame, &reference_line(Shape::Horizontal(0.0), frame));
        if count <= UNCROWDED {
            dots(svg, &tips(layer, frame), Pen { width: dot_size(2 * count), ..pen(layer) });
        }
    }
}

/// A sample of the layer for the legend, centred on a point.
pub(crate) fn swatch(svg: &mut Svg, layer: &Layer, [x, y]: Point) {
    let (left, right) = (x - SWATCH_WIDTH / 2.0, x + SWATCH_WIDTH / 2.0);
    let (top, bottom) = (y - 6.0, y + 6.0);
    let pen = pen(layer);
    match layer.shape {
        Shape::Points if layer.crossed => crosses(svg, &[[x, y]], pen),
        Shape::Points => dots(svg, &[[x, y]], Pen { width: pen.width.max(4.0), ..pen }),
        Shape::Mark => ringed_dot(svg, [x, y], pen),
        Shape::ErrorBars | Shape::Stems => svg.stroke(&Path::through(&[[x, top], [x, bottom]]), pen),
        Shape::Line | Shape::Vertical(_) | Shape::Horizontal(_) => {
            svg.stroke(&Path::through(&[[left, y], [right, y]]), pen);
        }
        Shape::Band => svg.fill(&Path::rectangle([left, top], [right, bottom]), pen.color.hex(), pen.opacity),
    }
}

/// The ends of a vertical or horizontal line on the page.
pub(crate) fn reference_line(shape: Shape, frame: &Frame) -> Vec<Point> {
    match shape {
        Shape::Vertical(x) => vec![[frame.page_x(x), frame.top], [frame.page_x(x), frame.bottom()]],
        Shape::Horizontal(y) => vec![[frame.left, frame.page_y(y)], [frame.right(), frame.page_y(y)]],
        _ => Vec::new(),
    }
}

fn pen(layer: &Layer) -> Pen {
    let count = layer.rows.len();
    let crowding = usize::from(count > UNCROWDED) + usize::from(count > FEW / 4);
    let (width, opacity) = match layer.shape {
        Shape::Points => (dot_size(count), [0.9, 0.6, 0.36][crowding]),
        Shape::ErrorBars => (1.0, [1.0, 0.5, 0.22][crowding]),
        Shape::Stems => (if count <= UNCROWDED { 1.5 } else { 1.0 }, 1.0),
        Shape::Line => (if layer.faint { 1.0 } else { 2.0 }, 1.0),
        Shape::Band => (0.0, 0.28),
        Shape::Vertical(_) | Shape::Horizontal(_) => (1.0, 1.0),
        Shape::Mark => (1.5, 1.0),
    };
    let is_line = matches!(layer.shape, Shape::Line | Shape::Vertical(_) | Shape::Horizontal(_));
    let style = if layer.dashed && is_line { Style::Dashed } else { Style::Round };
    Pen { color: layer.color, width, opacity: if layer.faint { opacity * 0.45 } else { opacity }, style }
}

fn dot_size(count: usize) -> f64 {
    (11.0 / (count as f64).powf(0.2)).clamp(SMALLEST_DOT, 6.5)
}

fn tips(layer: &Layer, frame: &Frame) -> Vec<Point> {
    let placed = layer.rows.to_vec().into_iter().map(|span| frame.place(span));
    placed.map(|span| [span.x, span.tip]).filter(|&tip| frame.contains(tip)).collect()
}

fn dots(svg: &mut Svg, centres: &[Point], pen: Pen) {
    let mut path = Path::default();
    centres.iter().for_each(|&centre| path.line(&[centre]));
    svg.stroke(&path, pen);
}

/// Each is as large as the pen's dot.
fn crosses(svg: &mut Svg, centres: &[Point], pen: Pen) {
    let (mut path, arm) = (Path::default(), pen.width / 2.0);
    for &[x, y] in centres {
        path.line(&[[x - arm, y - arm], [x + arm, y + arm]]);
        path.line(&[[x - arm, y + arm], [x + arm, y - arm]]);
    }
    svg.stroke(&path, Pen { width: pen.width / 4.0, ..pen });
}

fn ringed_dot(svg: &mut Svg, at: Point, pen: Pen) {
    svg.ring(at, 5.5, pen);
    dots(svg, &[at], Pen { width: 4.0, ..pen });
}

fn bars(svg: &mut Svg, layer: &Layer, frame: &Frame) {
    let has_caps = layer.shape == Shape::ErrorBars && layer.rows.len() <= UNCROWDED;
    let mut path = Path::default();
    for span in layer.rows.to_vec() {
        let span @ Span { x, base, tip } = frame.place(span);
        let Some((upper, lower)) = frame.clip_span(span) else { continue };
        path.upright([x, upper], lower - upper);
        for end in [base, tip].into_iter().filter(|&end| has_caps && frame.contains([x, end])) {
            path.line(&[[x - 2.0, end], [x + 2.0, end]]);
        }
    }
    svg.stroke(&path, pen(layer));
}

/// Too many rows to draw one by one: the cells that they occupy.
fn cloud(svg: &mut Svg, layer: &Layer, frame: &Frame) {
    // Square ends tile, so that neighbouring columns of bars leave no seams.
    let style = if layer.shape == Shape::Points { Style::Round } else { Style::Square };
    let pen = Pen { style, ..pen(layer) };
    let mut path = Path::default();
    // Runs that the pen would make touch are joined, which shortens the path.
    for run in thin::runs(&layer.rows, frame, pen.width as usize) {
        let start = [frame.left + run.column as f64, frame.top + run.first as f64];
        path.upright(start, (run.last - run.first) as f64);
    }
    svg.stroke(&path, pen);
}

fn line(svg: &mut Svg, layer: &Layer, frame: &Frame) {
    let pen = pen(layer);
    match thin::line(&layer.rows, frame) {
        Some(vertices) if pen.style == Style::Round && thin::is_rightward(&vertices, frame) => {
            svg.stroke_rightward(frame.clip_line(&vertices), pen);
        }
        Some(vertices) => polyline(svg, pen, frame, &vertices),
        None => cloud(svg, layer, frame),
    }
}

fn polyline(svg: &mut Svg, pen: Pen, frame: &Frame, vertices: &[Point]) {
    svg.stroke(&Path::of_pieces(&frame.clip_line(vertices)), pen);
}

fn band(svg: &mut Svg, layer: &Layer, frame: &Frame) {
    let mut path = Path::default();
    for piece in thin::band(&layer.rows, frame).split(|span| !span.is_finite()) {
        let there = piece.iter().map(|span| [span.x, span.tip]);
        let back = piece.iter().rev().map(|span| [span.x, span.base]);
        path.line(&frame.clip_polygon(&there.chain(back).collect::<Vec<_>>()));
    }
    svg.fill(&path, layer.color.hex(), pen(layer).opacity);
}

//! Writing SVG elements.

use std::mem::take;

use crate::bundle::Pieces;
use crate::frame::Point;
use crate::{Color, Size};

/// Verdana, which most systems have, is as wide as the font that the layout measures.
const FONTS: &str = "'DejaVu Sans', Verdana, sans-serif";
/// From the middle of a line of text to its baseline, in ems.
const BASELINE: f64 = 0.36;

#[derive(Default)]
pub(crate) struct Svg {
    pub(crate) width: f64,
    pub(crate) height: f64,
    pub(crate) size: Option<Size>,
    body: String,
    bundles: Vec<Bundle>,
}

/// Lines from left to right that one pen draws in a row. They stay numbers, since a PNG needs no text of them.
pub(crate) struct Bundle {
    /// Its place in the body.
    at: usize,
    pub(crate) pen: Pen,
    pub(crate) lines: Vec<Pieces>,
}

/// The `d` attribute of a path.
#[derive(Default)]
pub(crate) struct Path(String);

impl Path {
    pub(crate) fn through(points: &[Point]) -> Self {
        let mut path = Self::default();
        path.line(points);
        path
    }

    pub(crate) fn of_pieces(pieces: &Pieces) -> Self {
        let mut path = Self::default();
        pieces.iter().for_each(|piece| path.line(piece));
        path
    }

    pub(crate) fn rectangle([left, top]: Point, [right, bottom]: Point) -> Self {
        Self::through(&[[left, top], [right, top], [right, bottom], [left, bottom]])
    }

    /// Adds a piece. A single point shows as a dot under a round pen.
    pub(crate) fn line(&mut self, points: &[Point]) {
        for (i, &[x, y]) in points.iter().enumerate() {
            self.0 += &format!("{}{} {}", if i == 0 { 'M' } else { 'L' }, round(x), round(y));
        }
        if points.len() == 1 {
            self.0 += "v0";
        }
    }

    pub(crate) fn upright(&mut self, [x, y]: Point, length: f64) {
        self.0 += &format!("M{} {}v{}", round(x), round(y), round(length));
    }
}

/// Rounds to far less than a pixel, to print briefly.
fn round(coordinate: f64) -> f64 {
    (coordinate * 100.0).round() / 100.0
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Pen {
    pub(crate) color: Color,
    pub(crate) width: f64,
    pub(crate) opacity: f64,
    pub(crate) style: Style,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Style {
    Round,
    Square,
    Dashed,
}

#[derive(Clone, Copy)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
}

impl Svg {
    pub(crate) fn stroke(&mut self, Path(path): &Path, Pen { color, width, opacity, style }: Pen) {
        if path.is_empty() {
            return;
        }
        let style = match style {
            Style::Round => r#"stroke-linecap="round" stroke-linejoin="round""#,
            Style::Square => r#"stroke-linecap="square""#,
            Style::Dashed => r#"stroke-dasharray="6 4" stroke-linejoin="round""#,
        };
        let (color, width, opacity) = (color.hex(), round(width), round(opacity));
        self.element(&format!(
            r#"<path fill="none" stroke="{color}" stroke-width="{width}" stroke-opacity="{opacity}" {style} d="{path}"/>"#
        ));
    }

    /// Strokes a line that runs from left to right, with a round pen.
    pub(crate) fn stroke_rightward(&mut self, line: Pieces, pen: Pen) {
        let at = self.body.len();
        match self.bundles.last_mut() {
            Some(bundle) if bundle.at == at && bundle.pen == pen => bundle.lines.push(line),
            _ => self.bundles.push(Bundle { at, pen, lines: vec![line] }),
        }
    }

    pub(crate) fn fill(&mut self, Path(path): &Path, color: &str, opacity: f64) {
        if !path.is_empty() {
            let opacity = round(opacity);
            self.element(&format!(r#"<path fill="{color}" fill-opacity="{opacity}" d="{path}"/>"#));
        }
    }

    pub(crate) fn ring(&mut self, [x, y]: Point, radius: f64, Pen { color, width, opacity, .. }: Pen) {
        let (x, y, color) = (round(x), round(y), color.hex());
        self.element(&format!(
            r#"<circle cx="{x}" cy="{y}" r="{radius}" fill="none" stroke="{color}" stroke-width="{width}" stroke-opacity="{opacity}"/>"#
        ));
    }

    /// Text whose middle is level with `at`.
    pub(crate) fn text(&mut self, text: &str, at: Point, size: f64, anchor: Anchor) {
        self.turned_text(text, at, size, anchor, 0.0);
    }

    /// Text turned anticlockwise about `at`.
    pub(crate) fn turned_text(&mut self, text: &str, at: Point, size: f64, anchor: Anchor, degrees: f64) {
        let [x, y] = at.map(round);
        let turn = if degrees == 0.0 {
            String::new()
        } else {
            format!(r#" transform="rotate(-{degrees} {x} {y})""#)
        };
        let anchor = match anchor {
            Anchor::Start => "start",
            Anchor::Middle => "middle",
            Anchor::End => "end",
        };
        let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let y = round(y + BASELINE * size);
        self.element(&format!(
            r#"<text x="{x}" y="{y}" font-size="{size}" text-anchor="{anchor}"{turn}>{text}</text>"#
        ));
    }

    fn element(&mut self, element: &str) {
        self.body += element;
        self.body.push('\n');
    }

    pub(crate) fn finish(mut self) -> String {
        let (body, mut written) = (take(&mut self.body), 0);
        self.paper();
        for Bundle { at, pen, lines } in take(&mut self.bundles) {
            self.body += &body[written..at];
            lines.iter().for_each(|line| self.stroke(&Path::of_pieces(line), pen));
            written = at;
        }
        self.body += &body[written..];
        self.document()
    }

    /// The bundles, and a document of the rest, in units. Its group with the id `n` lies just beneath bundle `n`,
    /// and one more lies over them all.
    pub(crate) fn finish_apart(mut self) -> (String, Vec<Bundle>) {
        let (body, bundles, mut written) = (take(&mut self.body), take(&mut self.bundles), 0);
        self.element(r#"<g id="0">"#);
        self.paper();
        for (index, bundle) in bundles.iter().enumerate() {
            self.body += &body[written..bundle.at];
            self.element(&format!(r#"</g><g id="{}">"#, index + 1));
            written = bundle.at;
        }
        self.body += &body[written..];
        self.element("</g>");
        (Self { size: None, ..self }.document(), bundles)
    }

    fn paper(&mut self) {
        let (width, height) = (self.width, self.height);
        self.element(&format!(
            r#"<rect width="{width}" height="{height}" fill="white" shape-rendering="crispEdges"/>"#
        ));
    }

    fn document(self) -> String {
        let (Self { width, height, size, body, .. }, ink) = (self, Color::Ink.hex());
        let [across, down] = match size {
            Some(size) => [size.width, size.height].map(|side| format!("{side}mm")),
            None => [width, height].map(|side| side.to_string()),
        };
        format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{across}" height="{down}" viewBox="0 0 {width} {height}" font-family="{FONTS}" fill="{ink}">
{body}</svg>
"#
        )
    }
}

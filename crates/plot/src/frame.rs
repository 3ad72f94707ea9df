//! The rectangle that holds a panel's data, and clipping to it.
//!
//! Shapes are clipped here rather than by the SVG, which would rasterise far more slowly.

use crate::rows::Span;
use crate::scale::Scale;

/// A position on the page, x to the right and y downwards.
pub(crate) type Point = [f64; 2];

/// Far enough off the page to keep a line's direction, near enough to clip it accurately.
const FAR: f64 = 1e9;
/// Rounding must not drop a point that lies exactly on an edge.
const SLACK: f64 = 1e-6;

#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub(crate) left: f64,
    pub(crate) top: f64,
    pub(crate) width: f64,
    pub(crate) height: f64,
    pub(crate) x: Scale,
    pub(crate) y: Scale,
}

impl Frame {
    pub(crate) fn right(&self) -> f64 {
        self.left + self.width
    }

    pub(crate) fn bottom(&self) -> f64 {
        self.top + self.height
    }

    #[inline]
    pub(crate) fn page_x(&self, x: f64) -> f64 {
        self.left + self.width * self.x.fraction(x)
    }

    #[inline]
    pub(crate) fn page_y(&self, y: f64) -> f64 {
        self.bottom() - self.height * self.y.fraction(y)
    }

    /// A row in page coordinates, which are not finite for a gap.
    #[inline(always)]
    pub(crate) fn place(&self, span: Span) -> Span {
        let base = self.bottom() - self.height * self.y.base_fraction(span.base);
        Span { x: self.page_x(span.x), base, tip: self.page_y(span.tip) }
    }

    pub(crate) fn contains(&self, [x, y]: Point) -> bool {
        (self.left - SLACK..=self.right() + SLACK).contains(&x)
            && (self.top - SLACK..=self.bottom() + SLACK).contains(&y)
    }

    /// The upper and lower ends of the visible part of a placed row.
    #[inline]
    pub(crate) fn clip_span(&self, span: Span) -> Option<(f64, f64)> {
        let smaller = |a: f64, b: f64| if a < b { a } else { b };
        let larger = |a: f64, b: f64| if a > b { a } else { b };
        let upper = larger(smaller(span.base, span.tip), self.top - SLACK);
        let lower = smaller(larger(span.base, span.tip), self.bottom() + SLACK);
        let is_across = (span.x >= self.left - SLACK) & (span.x <= self.right() + SLACK);
        (is_across & (span.base - span.tip).is_finite() & (upper <= lower)).then_some((upper, lower))
    }

    /// The visible pieces of a line, which breaks at points that are not finite.
    pub(crate) fn clip_line(&self, line: &[Point]) -> Vec<Vec<Point>> {
        let unbroken = line.split(|point| !point.iter().all(|c| c.is_finite()));
        let mut pieces: Vec<Vec<Point>> = unbroken.map(|piece| piece.iter().map(near).collect()).collect();
        for edge in self.edges() {
            pieces = pieces.iter().flat_map(|piece| edge.cut(piece)).collect();
        }
        pieces
    }

    /// The visible part of a polygon with finite corners (Sutherland and Hodgman).
    pub(crate) fn clip_polygon(&self, corners: &[Point]) -> Vec<Point> {
        let mut corners: Vec<Point> = corners.iter().map(near).collect();
        for edge in self.edges() {
            corners.extend(corners.first().copied());
            corners = edge.cut(&corners).concat();
        }
        corners
    }

    fn edges(&self) -> [Edge; 4] {
        [(0, self.left, 1.0), (0, self.right(), -1.0), (1, self.top, 1.0), (1, self.bottom(), -1.0)]
            .map(|(coordinate, at, inward)| Edge { coordinate, at: at - inward * SLACK, inward })
    }
}

fn near(point: &Point) -> Point {
    point.map(|c| c.clamp(-FAR, FAR))
}

struct Edge {
    coordinate: usize,
    at: f64,
    inward: f64,
}

impl Edge {
    /// The pieces of a line that lie on the inner side.
    fn cut(&self, line: &[Point]) -> Vec<Vec<Point>> {
        let depth = |point: Point| (point[self.coordinate] - self.at) * self.inward;
        let (mut pieces, mut piece) = (Vec::new(), Vec::new());
        let mut previous = None;
        for &b in line {
            if let Some(a) = previous.replace(b)
                && (depth(a) >= 0.0) != (depth(b) >= 0.0)
            {
                let share = depth(a) / (depth(a) - depth(b));
                piece.push([0, 1].map(|i| a[i] + share * (b[i] - a[i])));
            }
            if depth(b) >= 0.0 {
                piece.push(b);
            } else if !piece.is_empty() {
                pieces.push(std::mem::take(&mut piece));
            }
        }
        pieces.extend((!piece.is_empty()).then_some(piece));
        pieces
    }
}

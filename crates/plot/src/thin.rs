//! Reducing any number of rows to what the page can show, in one parallel pass.

use crate::frame::{Frame, Point};
use crate::rows::{Rows, Span};
use crate::scale::Extent;

/// Up to this many rows are drawn one by one, at their exact positions.
pub(crate) const FEW: usize = 3000;
/// A line that keeps more vertices than this goes back and forth too often to be followed.
const MOST_VERTICES: usize = 8000;

/// Consecutive occupied cells of one column. Cells are one unit square, counted from the top left.
pub(crate) struct Run {
    pub(crate) column: usize,
    pub(crate) first: usize,
    pub(crate) last: usize,
}

/// Every cell that a row touches. Runs whose ends are at most `bridge` cells apart are joined.
pub(crate) fn runs(rows: &Rows, frame: &Frame, bridge: usize) -> Vec<Run> {
    let (width, height) = (frame.width as usize + 1, frame.height as usize + 1);
    // Each cell holds one past the last cell of the longest span that starts in it, so a span of
    // any length costs one write.
    let add = |ends: &mut Vec<u16>, span| {
        let span = frame.place(span);
        if let Some((upper, lower)) = frame.clip_span(span) {
            let start =
                usize::from(cell(span.x - frame.left)) * height + usize::from(cell(upper - frame.top));
            ends[start] = ends[start].max(cell(lower - frame.top) + 1);
        }
    };
    let merge = |a: Vec<u16>, b: Vec<u16>| a.into_iter().zip(b).map(|(a, b)| a.max(b)).collect();
    let ends = rows.fold(|| vec![0; width * height], add, merge);

    let mut runs: Vec<Run> = Vec::new();
    for (start, &end) in ends.iter().enumerate().filter(|(_, end)| **end > 0) {
        let (column, first, last) = (start / height, start % height, usize::from(end) - 1);
        match runs.last_mut() {
            Some(run) if run.column == column && first <= run.last + bridge => run.last = run.last.max(last),
            _ => runs.push(Run { column, first, last }),
        }
    }
    runs
}

/// Rounds an offset within the frame. Adding 1.5 × 2⁵² leaves the nearest integer in the low
/// bits, at a fraction of the cost of a saturating cast.
#[inline]
fn cell(offset: f64) -> u16 {
    (offset + (3_u64 << 51) as f64).to_bits() as u16
}

/// The column of the page that holds `x`, counting from one; the first and last are off the frame.
#[inline]
fn column(frame: &Frame, x: f64) -> u16 {
    ((x - frame.left + 1.5) as u16).min(frame.width as u16 + 2)
}

/// A line's stay in one column, of which only the ends and extremes can be seen.
#[derive(Clone, Copy)]
struct Visit {
    /// `None` for a gap.
    column: Option<u16>,
    first: Point,
    upper: Point,
    lower: Point,
    last: Point,
}

impl Visit {
    #[inline(always)]
    fn append_to(self, visits: &mut Vec<Self>) {
        let is_full = visits.len() > MOST_VERTICES;
        match visits.last_mut() {
            Some(visit) if visit.column == self.column => {
                visit.last = self.last;
                if self.upper[1] < visit.upper[1] {
                    visit.upper = self.upper;
                }
                if self.lower[1] > visit.lower[1] {
                    visit.lower = self.lower;
                }
            }
            _ if is_full => {}
            _ => visits.push(self),
        }
    }

    fn vertices(self) -> [Point; 4] {
        let Self { first, upper, lower, last, .. } = self;
        if first[1] <= last[1] { [first, upper, lower, last] } else { [first, lower, upper, last] }
    }
}

/// A line's vertices on the page, or `None` if too many remain after thinning.
pub(crate) fn line(rows: &Rows, frame: &Frame) -> Option<Vec<Point>> {
    let place = |span: Span| [frame.page_x(span.x), frame.page_y(span.tip)];
    if rows.len() <= FEW {
        return Some(rows.to_vec().into_iter().map(place).collect());
    }
    let add = |visits: &mut Vec<Visit>, span| {
        let point @ [x, y] = place(span);
        let column = (x.is_finite() & y.is_finite()).then(|| column(frame, x));
        let point = if column.is_some() { point } else { [f64::NAN; 2] };
        Visit { column, first: point, upper: point, lower: point, last: point }.append_to(visits);
    };
    let merge = |mut visits, later: Vec<Visit>| {
        later.into_iter().for_each(|visit| visit.append_to(&mut visits));
        visits
    };
    let mut vertices: Vec<Point> =
        rows.fold(Vec::new, add, merge).into_iter().flat_map(Visit::vertices).collect();
    vertices.dedup();
    (vertices.len() <= MOST_VERTICES).then_some(vertices)
}

/// Whether a line has no gap, and never goes back to an earlier column.
pub(crate) fn is_rightward(vertices: &[Point], frame: &Frame) -> bool {
    vertices.as_flattened().iter().all(|coordinate| coordinate.is_finite())
        && vertices.is_sorted_by_key(|&[x, _]| column(frame, x))
}

/// A band's rows on the page; of many rows, the envelope in each column.
pub(crate) fn band(rows: &Rows, frame: &Frame) -> Vec<Span> {
    if rows.len() <= FEW {
        return rows.to_vec().into_iter().map(|span| frame.place(span)).collect();
    }
    // A column with an x extent and no y extent holds only gaps.
    let last = frame.width as usize + 2;
    let absorb = |index: usize, [x, y]: &mut [Extent; 2], new: [Extent; 2]| {
        if index > 0 && index < last {
            (*x, *y) = (x.union(new[0]), y.union(new[1]));
        } else if (index == 0 && new[0].high > x.high) || (index == last && new[0].low < x.low) {
            // Off the frame only the nearest row matters, as the band runs out towards it.
            [*x, *y] = new;
        }
    };
    let add = |columns: &mut Vec<[Extent; 2]>, span| {
        let span = frame.place(span);
        if span.x.is_finite() {
            let index = usize::from(column(frame, span.x));
            let y = if span.is_finite() {
                Extent::at(span.base).union(Extent::at(span.tip))
            } else {
                Extent::EMPTY
            };
            absorb(index, &mut columns[index], [Extent::at(span.x), y]);
        }
    };
    let merge = |mut columns: Vec<[Extent; 2]>, later: Vec<[Extent; 2]>| {
        later.into_iter().enumerate().for_each(|(index, new)| absorb(index, &mut columns[index], new));
        columns
    };
    let columns = rows.fold(|| vec![[Extent::EMPTY; 2]; last + 1], add, merge);
    let occupied = columns.iter().filter(|[x, _]| !x.is_empty());
    occupied.map(|[x, y]| Span { x: x.low.midpoint(x.high), base: y.high, tip: y.low }).collect()
}

//! Placing a figure's panels on the page. Lengths are in SVG units, and frames lie on whole ones.

use crate::cell::{Cell, cells};
use crate::frame::Frame;
use crate::guides::{self, Guide, LABEL_LINE, LABEL_SIZE, OVERHANG, TICK_SIZE};
use crate::legend::Heading;
use crate::size::POINTS_PER_MM;
use crate::svg::{Anchor, Svg};
use crate::{Figure, Size, font, marks};

const PAGE_WIDTH: f64 = 800.0;
const NARROWEST_COLUMN: f64 = 330.0;
const PADDING: f64 = 12.0;
const BETWEEN_ROWS: f64 = 16.0;
/// Facets have a heading each, which parts them well enough.
const BETWEEN_FACETS: f64 = 8.0;
const TITLE_SIZE: f64 = 17.0;
const TITLE_LINE: f64 = 24.0;
const BELOW_TITLE: f64 = 6.0;

/// In print, ticks and legends are in 7 points and labels in 8, as journals ask.
pub(crate) const UNITS_PER_MM: f64 = TICK_SIZE / 7.0 * POINTS_PER_MM;
/// A figure that is wider than a journal's page is read from further away, so its type grows with it.
const WIDEST_PRINT: f64 = 190.0 * UNITS_PER_MM;
/// The least frame that has room for two ticks each way. The type shrinks in steps until every frame is so large.
const LEAST_WIDTH: f64 = 80.0;
const LEAST_HEIGHT: f64 = 44.0;
const SHRINKING: f64 = 1.05;
/// Thinning keeps a grid of a frame's units, which must stay small whatever the page's shape.
const LONGEST_FRAME: f64 = 6000.0;

/// A panel in its place.
struct Placed<'a> {
    cell: &'a Cell<'a>,
    frame: Frame,
    /// Where its y label and its heading start.
    edge: f64,
    top: f64,
    heading: Heading<'a>,
    x_guide: Guide,
    y_guide: Guide,
}

struct Page<'a> {
    width: f64,
    height: f64,
    title: Vec<String>,
    /// The lines of the labels of x and y that all panels share.
    labels: [Vec<String>; 2],
    panels: Vec<Placed<'a>>,
}

pub(crate) fn draw(figure: &Figure) -> Svg {
    let cells = cells(figure);
    let page = Page::of(figure, &cells);
    let mut svg = Svg::default();
    (svg.width, svg.height, svg.size) = (page.width, page.height, figure.size);
    for (line, text) in page.title.iter().enumerate() {
        let middle = PADDING + line as f64 * TITLE_LINE + TITLE_SIZE / 2.0;
        svg.text(text, [page.width / 2.0, middle], TITLE_SIZE, Anchor::Middle);
    }
    page.panels.iter().for_each(|panel| panel.draw(&mut svg));
    page.draw_labels(&mut svg);
    svg
}

pub(crate) fn type_size(figure: &Figure) -> f64 {
    let units_per_mm =
        figure.size.map_or(UNITS_PER_MM, |size| Page::of(figure, &cells(figure)).width / size.width);
    TICK_SIZE / units_per_mm * POINTS_PER_MM
}

impl<'a> Page<'a> {
    fn of(figure: &Figure, cells: &'a [Cell<'a>]) -> Self {
        let width = PAGE_WIDTH.max(NARROWEST_COLUMN * figure.columns as f64);
        if let Some(size) = figure.size {
            return Self::printed(figure, cells, size, width.max(WIDEST_PRINT));
        }
        // One panel alone gets a pleasant shape; a tall stack still fits a printed page.
        let tallest = match figure.columns {
            1 => (600.0 / shares(figure, cells)).clamp(240.0, 400.0),
            columns if cells.len() > columns && cells.iter().all(|cell| cell.panel.map.is_none()) => 190.0,
            _ => 270.0,
        };
        Self::arranged(figure, cells, width, tallest)
    }

    /// The page of this size with the largest type that fits, starting from at most `widest` units.
    fn printed(figure: &Figure, cells: &'a [Cell<'a>], size: Size, widest: f64) -> Self {
        let mut width = (size.width * UNITS_PER_MM).min(widest);
        loop {
            match Self::filling(figure, cells, width, width * size.height / size.width) {
                Some(page) => return page,
                None => width *= SHRINKING,
            }
        }
    }

    /// Labels wrap as frames shrink, so the frames give up what overflows until nothing does.
    fn filling(figure: &Figure, cells: &'a [Cell<'a>], width: f64, height: f64) -> Option<Self> {
        let mut tallest = height.min(LONGEST_FRAME);
        loop {
            let page = Self::arranged(figure, cells, width, tallest);
            let is_cramped = |own: &Placed| own.frame.width < LEAST_WIDTH || own.frame.height < LEAST_HEIGHT;
            if tallest < LEAST_HEIGHT || page.panels.iter().any(is_cramped) {
                return None;
            }
            if page.height <= height {
                return Some(Self { height, ..page });
            }
            tallest -= ((page.height - height) / shares(figure, cells)).max(1.0);
        }
    }

    /// The page of this width whose `tallest` frame is so high.
    fn arranged(figure: &Figure, cells: &'a [Cell<'a>], width: f64, tallest: f64) -> Self {
        let title = font::wrap(&figure.title, TITLE_SIZE, width - 2.0 * PADDING);
        let height_of = |cell: &Cell| (tallest * cell.share).round().max(1.0);
        let y_guide = |cell: &Cell| Guide::vertical(&cell.panel.y, &cell.y, height_of(cell));
        let [x_label, y_label] = figure.facet_labels.clone().unwrap_or_default();
        let labels = [
            font::wrap(&x_label, LABEL_SIZE, width - 2.0 * PADDING),
            font::wrap(&y_label, LABEL_SIZE, tallest * shares(figure, cells)),
        ];
        let [below, beside] = labels.each_ref().map(|lines| lines.len() as f64 * LABEL_LINE);
        let indent = |column: usize| {
            let labelled = cells.iter().skip(column).step_by(figure.columns).filter(|cell| cell.shows_y);
            labelled.map(|cell| y_guide(cell).thickness()).fold(0.0, f64::max)
        };
        let indents: Vec<_> = (0..figure.columns).map(indent).collect();
        let pitch = ((width - beside - indents.iter().sum::<f64>()) / figure.columns as f64).floor();
        let frame_width = (pitch - PADDING - OVERHANG).clamp(1.0, LONGEST_FRAME);
        let between_rows = if figure.facet_labels.is_some() { BETWEEN_FACETS } else { BETWEEN_ROWS };

        let mut panels = Vec::new();
        let mut top =
            PADDING + title.len() as f64 * TITLE_LINE + if title.is_empty() { 0.0 } else { BELOW_TITLE };
        for row in cells.chunks(figure.columns) {
            let place = |(column, cell): (usize, &'a Cell<'a>)| {
                let edge = beside + PADDING + column as f64 * pitch + indents[..column].iter().sum::<f64>();
                let (left, width, height) = (edge + indents[column], frame_width, height_of(cell));
                let frame = Frame { left, top, width, height, x: cell.x, y: cell.y };
                let (heading, x_guide) =
                    (Heading::new(cell.panel, width), Guide::horizontal(&cell.panel.x, &cell.x, width));
                Placed { cell, frame, edge, top, heading, x_guide, y_guide: y_guide(cell) }
            };
            let mut row: Vec<_> = row.iter().enumerate().map(place).collect();
            // The frames of a row are level, below its tallest heading.
            let frame_top = top + row.iter().map(|own| own.heading.height()).fold(0.0, f64::max);
            row.iter_mut().for_each(|own| own.frame.top = frame_top);
            // Beside a short last row, an axis may hang into the empty place.
            let with_one_below = row.iter().take(cells.len() - panels.len() - row.len());
            top = with_one_below.map(Placed::bottom).fold(top, f64::max) + between_rows;
            panels.extend(row);
        }
        let bottom = panels.iter().map(Placed::bottom).fold(top - between_rows, f64::max);
        Self { width, height: bottom + below + PADDING, title, labels, panels }
    }

    fn draw_labels(&self, svg: &mut Svg) {
        let (Some(first), Some(last)) = (self.panels.first(), self.panels.last()) else { return };
        let bottom = self.panels.iter().map(Placed::bottom).fold(0.0, f64::max);
        let across = first.frame.left.midpoint(self.width - OVERHANG);
        guides::draw_x_label(svg, &self.labels[0], [across, bottom]);
        guides::draw_y_label(svg, &self.labels[1], [PADDING, first.frame.top.midpoint(last.frame.bottom())]);
    }
}

/// The height of all rows of frames together, over that of the tallest.
fn shares(figure: &Figure, cells: &[Cell]) -> f64 {
    cells.chunks(figure.columns).map(|row| row.iter().map(|cell| cell.share).fold(0.0, f64::max)).sum()
}

impl Placed<'_> {
    fn below_axis(&self) -> f64 {
        self.frame.bottom() + if self.cell.shows_x { self.x_guide.thickness() } else { 0.0 }
    }

    fn bottom(&self) -> f64 {
        self.below_axis() + self.cell.panel.map.as_ref().map_or(0.0, |map| map.key_height(self.frame.width))
    }

    fn draw(&self, svg: &mut Svg) {
        let (Self { frame, x_guide, y_guide, .. }, panel) = (self, self.cell.panel);
        guides::draw_grid(svg, frame, x_guide, y_guide);
        panel.map.iter().for_each(|map| map.draw(svg, frame, [&panel.x, &panel.y]));
        marks::draw(svg, &panel.layers, frame);
        guides::draw_box(svg, frame, x_guide, y_guide);
        self.heading.draw(svg, frame.left, self.top, frame.top);
        if self.cell.shows_y {
            y_guide.draw_left(svg, frame, self.edge);
        }
        if self.cell.shows_x {
            x_guide.draw_below(svg, frame, self.edge - PADDING / 2.0);
        }
        panel.map.iter().for_each(|map| map.draw_key(svg, frame, self.below_axis(), self.edge));
    }
}

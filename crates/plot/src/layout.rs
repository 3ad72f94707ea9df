//! Placing a figure's panels on the page. Lengths are in SVG units, and frames lie on whole ones.

use crate::frame::Frame;
use crate::guides::{self, Guide, OVERHANG};
use crate::legend::Heading;
use crate::scale::{Extent, Scale, X_MARGIN, Y_MARGIN};
use crate::svg::{Anchor, Svg};
use crate::{Figure, Panel, font, marks};

const PAGE_WIDTH: f64 = 800.0;
const NARROWEST_COLUMN: f64 = 330.0;
const PADDING: f64 = 12.0;
const BETWEEN_ROWS: f64 = 16.0;
const TITLE_SIZE: f64 = 17.0;
const TITLE_LINE: f64 = 24.0;

/// A panel with everything that does not depend on its place.
struct Cell<'a> {
    panel: &'a Panel<'a>,
    x: Scale,
    y: Scale,
    height: f64,
    y_guide: Guide,
    shows_x: bool,
}

fn draw(figure: &Figure) -> Svg {
    let mut svg = Svg::default();
    svg.width = PAGE_WIDTH.max(NARROWEST_COLUMN * figure.columns as f64);
    let mut top = PADDING;
    for line in font::wrap(&figure.title, TITLE_SIZE, svg.width - 2.0 * PADDING) {
        svg.text(&line, [svg.width / 2.0, top + TITLE_SIZE / 2.0], TITLE_SIZE, Anchor::Middle);
        top += TITLE_LINE;
    }
    if !figure.title.is_empty() {
        top += 6.0;
    }

    let cells = cells(figure);
    let column_width = (svg.width / figure.columns as f64).floor();
    let columns: Vec<Column> = (0..figure.columns)
        .map(|index| {
            let guides =
                cells.iter().skip(index).step_by(figure.columns).map(|cell| cell.y_guide.thickness());
            let start = index as f64 * column_width;
            let left = start + PADDING + guides.fold(0.0, f64::max);
            Column { edge: start + PADDING, left, width: (start + column_width - OVERHANG - left).max(1.0) }
        })
        .collect();
    for (index, row) in cells.chunks(figure.columns).enumerate() {
        top = draw_row(&mut svg, row, &columns, if index == 0 { top } else { top + BETWEEN_ROWS });
    }
    svg.height = top + PADDING;
    svg
}

fn cells<'a>(figure: &'a Figure<'a>) -> Vec<Cell<'a>> {
    let panels = &figure.panels;
    let is_stacked = figure.columns == 1;
    let extents: Vec<_> = panels.iter().map(|panel| Extent::of(panel, &panel.layers)).collect();
    let tallest = panels.iter().map(|panel| panel.height).fold(0.0, f64::max);
    let relative = |panel: &Panel| match panel.height / tallest {
        ratio if ratio.is_nan() => 1.0,
        ratio => ratio.clamp(0.25, 1.0),
    };
    // One panel alone gets a pleasant shape; a tall stack still fits a printed page.
    let full_height = match is_stacked {
        true => (600.0 / panels.iter().map(relative).sum::<f64>()).clamp(240.0, 400.0),
        false if panels.len() > figure.columns && panels.iter().all(|panel| panel.map.is_none()) => 190.0,
        false => 270.0,
    };

    let cell = |(index, panel): (usize, &'a Panel<'a>)| {
        let shares_x = |other: &Panel| is_stacked && other.x == panel.x;
        let sharers = panels.iter().zip(&extents).filter(|(other, _)| shares_x(other));
        let x_extent = sharers.fold(extents[index][0], |extent, (_, [x, _])| extent.union(*x));
        let [x_margin, y_margin] = if panel.map.is_some() { [0.0; 2] } else { [X_MARGIN, Y_MARGIN] };
        let y = Scale::new(&panel.y, extents[index][1], y_margin);
        let height = (full_height * relative(panel)).round();
        Cell {
            panel,
            x: Scale::new(&panel.x, x_extent, x_margin),
            y,
            height,
            y_guide: Guide::vertical(&panel.y, &y, height),
            shows_x: !panels.get(index + 1).is_some_and(shares_x),
        }
    };
    panels.iter().enumerate().map(cell).collect()
}

struct Column {
    /// Where the y labels start.
    edge: f64,
    /// Where the frames start, and their width.
    left: f64,
    width: f64,
}

/// Draws panels with their frames level, and returns where the lowest ends.
fn draw_row(svg: &mut Svg, row: &[Cell], columns: &[Column], top: f64) -> f64 {
    let headings: Vec<_> =
        row.iter().zip(columns).map(|(cell, c)| Heading::new(cell.panel, c.width)).collect();
    let frame_top = top + headings.iter().map(Heading::height).fold(0.0, f64::max);
    let mut bottom = frame_top;
    for ((cell, &Column { edge, left, width }), heading) in row.iter().zip(columns).zip(&headings) {
        let frame = Frame { left, top: frame_top, width, height: cell.height, x: cell.x, y: cell.y };
        let x_guide = Guide::horizontal(&cell.panel.x, &cell.x, width);
        guides::draw_grid(svg, &frame, &x_guide, &cell.y_guide);
        cell.panel.map.iter().for_each(|map| map.draw(svg, &frame, [&cell.panel.x, &cell.panel.y]));
        marks::draw(svg, &cell.panel.layers, &frame);
        guides::draw_box(svg, &frame, &x_guide, &cell.y_guide);
        heading.draw(svg, left, top, frame_top);
        cell.y_guide.draw_left(svg, &frame, edge);
        if cell.shows_x {
            x_guide.draw_below(svg, &frame, edge);
        }
        let end = frame.bottom() + if cell.shows_x { x_guide.thickness() } else { 0.0 };
        bottom = bottom.max(cell.panel.map.as_ref().map_or(end, |map| map.draw_key(svg, &frame, end, edge)));
    }
    bottom
}

impl Figure<'_> {
    /// The figure as an SVG document, whose labels remain text.
    pub fn to_svg(&self) -> String {
        draw(self).finish()
    }
}

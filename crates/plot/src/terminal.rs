//! A panel in characters: lines in braille, two dots by four to a cell, and data as bullets.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::frame::{Frame, Point};
use crate::layer::Shape;
use crate::scale::{Extent, Scale};
use crate::ticks::Ticks;
use crate::{Layer, Panel, font, marks, thin};

/// The y label above the plot; the rule, tick labels and x label below it.
const LINES_OF_TEXT: usize = 4;

fn draw(panel: &Panel, columns: usize, lines: usize) -> String {
    let is_shown = |layer: &&Layer| !layer.faint && !matches!(layer.shape, Shape::Band | Shape::ErrorBars);
    let [x, y] = Extent::of(panel, panel.layers.iter().filter(is_shown));
    let (x, y) = (Scale::new(&panel.x, x, 0.01), Scale::new(&panel.y, y, 0.01));

    let rows = lines - LINES_OF_TEXT;
    let mut y_ticks = Ticks::fitting(&panel.y, &y, rows / 2, |_| 1.5 / rows as f64);
    y_ticks.relabel(|text| shorten(text, columns / 2));
    let margin = y_ticks.marks.iter().map(|(_, text)| text.width()).max().unwrap_or(0);
    let width = columns - margin - 2;

    let mut canvas = Canvas::new(width, rows, x, y);
    panel.layers.iter().filter(is_shown).for_each(|layer| canvas.layer(layer));

    let mut text = vec![caption(&panel.y.label, &y_ticks, columns)];
    for (row, cells) in canvas.cells.chunks(width).enumerate() {
        let tick = y_ticks.marks.iter().find(|(fraction, _)| cell_at(1.0 - fraction, rows, 4) == row);
        let (label, rule) = tick.map_or(("", '│'), |(_, label)| (label, '┤'));
        let cells: String = cells.iter().map(Cell::character).collect();
        text.push(format!("{}{label} {rule}{cells}", " ".repeat(margin - label.width())));
    }
    text.extend(x_axis(panel, &x, margin + 2, width));
    text.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}

fn x_axis(panel: &Panel, scale: &Scale, indent: usize, width: usize) -> [String; 3] {
    let mut ticks =
        Ticks::fitting(&panel.x, scale, width / 9, |text| (text.width() + 3) as f64 / width as f64);
    ticks.marks.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut rule = vec!['─'; width];
    let mut labels = String::new();
    for (fraction, text) in &ticks.marks {
        let column = cell_at(*fraction, width, 2);
        let text = shorten(text, width);
        let start = (indent + column).saturating_sub(text.width() / 2).min(indent + width - text.width());
        if labels.is_empty() || start > labels.width() {
            rule[column] = '┬';
            labels += &format!("{}{text}", " ".repeat(start - labels.width()));
        }
    }
    let caption = caption(&panel.x.label, &ticks, indent + width);
    let caption_start = (indent + width / 2).saturating_sub(caption.width() / 2);
    [
        format!("{}└{}", " ".repeat(indent - 1), String::from_iter(rule)),
        labels,
        format!("{}{caption}", " ".repeat(caption_start.min(indent + width - caption.width()))),
    ]
}

fn caption(label: &str, ticks: &Ticks, columns: usize) -> String {
    let label = shorten(label, columns.saturating_sub(ticks.note.width() + 1));
    shorten(&ticks.caption(&label), columns)
}

fn shorten(text: &str, columns: usize) -> String {
    // A variation selector has no width of its own, but may widen the character before it.
    let width = |c: char| if c == '\u{fe0f}' { 1 } else { c.width().unwrap_or(0) };
    font::shorten_by(text, columns as f64, |c| width(c) as f64)
}

/// The cell that holds the dot at a fraction of the way along `cells` cells.
fn cell_at(fraction: f64, cells: usize, dots_per_cell: usize) -> usize {
    (fraction * (cells * dots_per_cell - 1) as f64).round() as usize / dots_per_cell
}

#[derive(Clone, Default)]
struct Cell {
    braille: u8,
    symbol: Option<char>,
}

impl Cell {
    fn character(&self) -> char {
        let dots = char::from_u32(0x2800 + u32::from(self.braille)).filter(|_| self.braille != 0);
        self.symbol.or(dots).unwrap_or(' ')
    }
}

struct Canvas {
    cells: Vec<Cell>,
    columns: usize,
    /// In braille dots.
    frame: Frame,
    /// Whether data are so many that they would hide a line if they came before it.
    is_crowded: bool,
}

impl Canvas {
    fn new(columns: usize, rows: usize, x: Scale, y: Scale) -> Self {
        let (width, height) = ((2 * columns - 1) as f64, (4 * rows - 1) as f64);
        let frame = Frame { left: 0.0, top: 0.0, width, height, x, y };
        Self { cells: vec![Cell::default(); columns * rows], columns, frame, is_crowded: false }
    }

    fn layer(&mut self, layer: &Layer) {
        match layer.shape {
            Shape::Points => {
                self.is_crowded |= layer.rows.len() > self.columns / 2;
                self.occupied(layer, |canvas, x, y| canvas.cell(x, y).symbol = Some('•'));
            }
            Shape::Mark => self.occupied(layer, |canvas, x, y| canvas.cell(x, y).symbol = Some('◆')),
            Shape::Stems => self.occupied(layer, Self::dot),
            Shape::Line => match thin::line(&layer.rows, &self.frame) {
                Some(vertices) => self.line(&vertices),
                None => self.occupied(layer, Self::dot),
            },
            shape => self.line(&marks::reference_line(shape, &self.frame)),
        }
    }

    fn occupied(&mut self, layer: &Layer, paint: impl Fn(&mut Self, usize, usize)) {
        for run in thin::runs(&layer.rows, &self.frame, 1) {
            (run.first..=run.last).for_each(|y| paint(self, run.column, y));
        }
    }

    fn line(&mut self, vertices: &[Point]) {
        for piece in self.frame.clip_line(vertices) {
            for (a, b) in piece.iter().zip(piece.iter().skip(1).chain(piece.last())) {
                let steps = (b[0] - a[0]).abs().max((b[1] - a[1]).abs()).ceil().max(1.0);
                for step in 0..steps as usize {
                    let [x, y] =
                        [0, 1].map(|i| (a[i] + (b[i] - a[i]) * step as f64 / steps).round() as usize);
                    self.dot(x, y);
                }
            }
        }
    }

    fn dot(&mut self, x: usize, y: usize) {
        const BITS: [[u8; 4]; 2] = [[0x01, 0x02, 0x04, 0x40], [0x08, 0x10, 0x20, 0x80]];
        let is_crowded = self.is_crowded;
        let cell = self.cell(x, y);
        cell.braille |= BITS[x % 2][y % 4];
        cell.symbol.take_if(|_| is_crowded);
    }

    fn cell(&mut self, x: usize, y: usize) -> &mut Cell {
        &mut self.cells[y / 4 * self.columns + x / 2]
    }
}

impl Panel<'_> {
    /// A plot for a terminal, with dots as `•` and lines in braille, and no escape codes.
    ///
    /// It takes at most `columns` by `lines` characters, each kept within 30 to 1000 and 6 to 1000.
    /// Every line ends in a newline. Maps, bands, error bars, faint layers, title and legend are left out.
    pub fn to_text(&self, columns: usize, lines: usize) -> String {
        draw(self, columns.clamp(30, 1000), lines.clamp(6, 1000))
    }
}

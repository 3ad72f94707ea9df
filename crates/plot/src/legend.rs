//! The heading above a panel: its title, then its legend in as many lines as it takes.

use crate::marks::{self, SWATCH_WIDTH};
use crate::svg::{Anchor, Svg};
use crate::{Layer, Panel, font};

const TITLE_SIZE: f64 = 15.0;
const SIZE: f64 = 13.0;
const LINE: f64 = 20.0;
const AFTER_SWATCH: f64 = 6.0;
const BETWEEN_ENTRIES: f64 = 18.0;

pub(crate) struct Heading<'a> {
    title: Vec<String>,
    lines: Vec<Vec<Entry<'a>>>,
}

struct Entry<'a> {
    text: String,
    layers: Vec<&'a Layer<'a>>,
    offset: f64,
}

impl<'a> Heading<'a> {
    pub(crate) fn new(panel: &'a Panel<'a>, width: f64) -> Self {
        let mut groups: Vec<Vec<&Layer>> = Vec::new();
        for layer in panel.layers.iter().filter(|layer| !layer.label.is_empty()) {
            match groups.iter_mut().find(|group| group[0].label == layer.label) {
                None => groups.push(vec![layer]),
                // Pale samples drawn over each other would look darker than any one of them.
                Some(group) if group.iter().any(|other| other.shape == layer.shape) => {}
                Some(group) => group.push(layer),
            }
        }
        let mut lines: Vec<Vec<Entry>> = Vec::new();
        let mut offset = 0.0;
        for layers in groups {
            let text = font::shorten(&layers[0].label, SIZE, width - SWATCH_WIDTH - AFTER_SWATCH);
            let entry_width = SWATCH_WIDTH + AFTER_SWATCH + font::width(&text, SIZE);
            match lines.last_mut() {
                Some(line) if offset + entry_width <= width => line.push(Entry { text, layers, offset }),
                _ => {
                    offset = 0.0;
                    lines.push(vec![Entry { text, layers, offset }]);
                }
            }
            offset += entry_width + BETWEEN_ENTRIES;
        }
        Self { title: font::wrap(&panel.title, TITLE_SIZE, width), lines }
    }

    pub(crate) fn height(&self) -> f64 {
        match self.title.len() + self.lines.len() {
            0 => 0.0,
            lines => lines as f64 * LINE + 4.0,
        }
    }

    /// Draws the heading in the room between `top` and the frame, with the legend next to the frame.
    pub(crate) fn draw(&self, svg: &mut Svg, left: f64, top: f64, frame_top: f64) {
        let middle = |start: f64, line: usize| start + (line as f64 + 0.5) * LINE;
        for (line, text) in self.title.iter().enumerate() {
            svg.text(text, [left, middle(top, line)], TITLE_SIZE, Anchor::Start);
        }
        for (line, entries) in self.lines.iter().enumerate() {
            let y = middle(frame_top - self.height(), self.title.len() + line);
            for Entry { text, layers, offset } in entries {
                let x = left + offset;
                layers.iter().for_each(|layer| marks::swatch(svg, layer, [x + SWATCH_WIDTH / 2.0, y]));
                svg.text(text, [x + SWATCH_WIDTH + AFTER_SWATCH, y], SIZE, Anchor::Start);
            }
        }
    }
}

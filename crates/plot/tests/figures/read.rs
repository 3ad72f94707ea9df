//! Reading a figure as a person would.

use ridge_basis_plot::{Axis, Figure, Layer, Panel};

pub(crate) const BLUE: [u8; 3] = [0x00, 0x72, 0xb2];

pub(crate) fn plain<'a>() -> Panel<'a> {
    Panel::new(Axis::linear("x"), Axis::linear("y"))
}

pub(crate) fn unit_square(layer: Layer) -> Figure {
    alone(Panel::new(Axis::linear("x").range(0.0..=1.0), Axis::linear("y").range(0.0..=1.0)).with(layer))
}

pub(crate) fn alone(panel: Panel) -> Figure {
    Figure::stacked(vec![panel])
}

pub(crate) fn grid(count: usize) -> Vec<f64> {
    (0..count).map(|i| i as f64 / (count - 1) as f64).collect()
}

pub(crate) struct Text {
    pub(crate) content: String,
    pub(crate) x: f64,
    pub(crate) y: f64,
    pub(crate) anchor: String,
}

pub(crate) fn placed_texts(figure: &Figure) -> Vec<Text> {
    let svg = figure.to_svg();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let read = |node: roxmltree::Node| Text {
        content: node.text().unwrap_or_default().to_owned(),
        x: node.attribute("x").unwrap().parse().unwrap(),
        y: node.attribute("y").unwrap().parse().unwrap(),
        anchor: node.attribute("text-anchor").unwrap().to_owned(),
    };
    document.descendants().filter(|node| node.has_tag_name("text")).map(read).collect()
}

pub(crate) fn texts(figure: &Figure) -> Vec<String> {
    placed_texts(figure).into_iter().map(|text| text.content).collect()
}

pub(crate) struct Image {
    pub(crate) width: usize,
    pub(crate) pixels: Vec<[u8; 3]>,
}

impl Image {
    pub(crate) fn of(figure: &Figure) -> Self {
        let png = std::io::Cursor::new(figure.to_png().unwrap());
        let mut reader = png::Decoder::new(png).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut bytes).unwrap();
        let pixels = bytes.chunks(info.color_type.samples()).map(|p| [p[0], p[1], p[2]]).collect();
        Self { width: info.width as usize, pixels }
    }
}

/// The image of a [`unit_square`], addressed through the positions of its tick labels.
pub(crate) struct Square {
    image: Image,
    x: [f64; 2],
    y: [f64; 2],
}

impl Square {
    pub(crate) fn of(layer: Layer) -> Self {
        let figure = unit_square(layer);
        let texts = placed_texts(&figure);
        let find =
            |content, anchor| texts.iter().find(|t| t.content == content && t.anchor == anchor).unwrap();
        let x = ["0.0", "1.0"].map(|label| 2.0 * find(label, "middle").x);
        // A label's baseline lies this far below its tick.
        let y = ["0.0", "1.0"].map(|label| 2.0 * (find(label, "end").y - 4.68));
        Self { image: Image::of(&figure), x, y }
    }

    pub(crate) fn pixel(&self, x: f64, y: f64) -> [u8; 3] {
        let along = |[start, end]: [f64; 2], value: f64| (start + value * (end - start)) as usize;
        self.image.pixels[along(self.y, y) * self.image.width + along(self.x, x)]
    }

    /// Whether there is anything darker than a grid line.
    pub(crate) fn is_marked(&self, x: f64, y: f64) -> bool {
        self.pixel(x, y)[0] < 232
    }
}

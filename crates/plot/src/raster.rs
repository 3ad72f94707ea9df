//! From SVG to PNG.

use resvg::tiny_skia::{IntSize, Pixmap, Transform};
use resvg::usvg::Node;

use crate::bundle::{self, Column};
use crate::size::MM_PER_INCH;
use crate::svg::{Bundle, Svg};
use crate::{Error, typeset};

const MOST_PIXELS: f64 = 1e8;
/// A figure with no size is for a screen. At 300 dots an inch it is as wide as the text of a paper.
const PIXELS_PER_UNIT: f64 = 2.0;
const PIXELS_PER_MM: f64 = 300.0 / MM_PER_INCH;
/// One with a size has what journals ask of line art, but a poster's large type needs no more pixels than theirs.
const PRINT_PIXELS_PER_MM: f64 = 600.0 / MM_PER_INCH;
const MOST_PIXELS_PER_UNIT: f64 = 4.5;

pub(crate) fn png(svg: Svg) -> Result<Vec<u8>, Error> {
    let (per_unit, per_mm) = svg.size.map_or((PIXELS_PER_UNIT, PIXELS_PER_MM), |size| {
        let units_per_mm = svg.width / size.width;
        let per_unit = (PRINT_PIXELS_PER_MM / units_per_mm).min(MOST_PIXELS_PER_UNIT);
        (per_unit, per_unit * units_per_mm)
    });
    let [width, height] = [svg.width, svg.height].map(|side| (side * per_unit).round());
    let mut image = IntSize::from_wh(width as u32, height as u32)
        .filter(|_| width * height <= MOST_PIXELS)
        .and_then(|size| Pixmap::new(size.width(), size.height()))
        .ok_or(Error::TooLarge)?;
    let scale = [width / svg.width, height / svg.height];
    let (document, bundles) = svg.finish_apart();
    let tree = typeset::tree(&document).map_err(|error| Error::Png(error.to_string()))?;
    for index in 0..=bundles.len() {
        if let Some(group) = tree.node_by_id(&index.to_string()) {
            draw_group(&mut image, group, scale);
        }
        if let Some(bundle) = bundles.get(index) {
            draw_bundle(&mut image, bundle, scale);
        }
    }
    encode(&image, (1000.0 * per_mm).round() as u32).map_err(|error| Error::Png(error.to_string()))
}

fn draw_group(image: &mut Pixmap, group: &Node, [across, down]: [f64; 2]) {
    let Some(bounds) = group.abs_layer_bounding_box() else { return };
    // resvg moves a node to the corner, so it is moved back.
    let place = Transform::from_scale(across as f32, down as f32).pre_translate(bounds.x(), bounds.y());
    resvg::render_node(group, place, &mut image.as_mut());
}

fn draw_bundle(image: &mut Pixmap, Bundle { pen, lines, .. }: &Bundle, scale: [f64; 2]) {
    let (width, color) = (image.width() as usize, pen.color.rgb());
    let (pixels, _) = image.data_mut().as_chunks_mut::<4>();
    for Column { x, top, ink } in bundle::ink(lines, pen.width, pen.opacity, scale) {
        for (row, ink) in pixels.chunks_exact_mut(width).skip(top).zip(ink) {
            for (under, over) in row.get_mut(x).into_iter().flatten().zip(color) {
                *under = (f32::from(*under) * (1.0 - ink) + f32::from(over) * ink + 0.5) as u8;
            }
        }
    }
}

fn encode(image: &Pixmap, pixels_per_metre: u32) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.width(), image.height());
    // The page is opaque, so premultiplied pixels are plain RGBA.
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_deflate_compression(png::DeflateCompression::Level(1));
    encoder.set_filter(png::Filter::Up);
    let (xppu, yppu) = (pixels_per_metre, pixels_per_metre);
    encoder.set_pixel_dims(Some(png::PixelDimensions { xppu, yppu, unit: png::Unit::Meter }));
    let mut writer = encoder.write_header()?;
    writer.write_image_data(image.data())?;
    writer.finish()?;
    Ok(bytes)
}

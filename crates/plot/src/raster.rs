//! From SVG to PNG.

use resvg::tiny_skia::{IntSize, Pixmap, Transform};

use crate::size::MM_PER_INCH;
use crate::svg::Svg;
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
    let tree = typeset::tree(&svg.finish()).map_err(|error| Error::Png(error.to_string()))?;
    let scale =
        Transform::from_scale(width as f32 / tree.size().width(), height as f32 / tree.size().height());
    resvg::render(&tree, scale, &mut image.as_mut());
    encode(&image, (1000.0 * per_mm).round() as u32).map_err(|error| Error::Png(error.to_string()))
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

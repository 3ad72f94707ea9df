//! From SVG to PNG.

use std::sync::Arc;

use resvg::tiny_skia::{IntSize, Pixmap, Transform};
use resvg::usvg::{self, fontdb};

use crate::{Error, font};

const PIXELS_PER_UNIT: f32 = 2.0;
const MOST_PIXELS: f32 = 1e8;
/// 300 dots an inch, at which a figure is as wide as the text of a paper.
const PIXELS_PER_METRE: u32 = 11811;

pub(crate) fn png(svg: &str) -> Result<Vec<u8>, Error> {
    let is_bundled = svg.chars().all(|c| c.is_ascii() || font::is_bundled(c));
    let fonts = usvg::FontdbResolver::new(move || fonts(!is_bundled));
    let resolvers = usvg::Resolvers { font: &fonts, ..Default::default() };
    let tree = usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers)
        .map_err(|error| Error::Png(error.to_string()))?;

    let (width, height) = (tree.size().width() * PIXELS_PER_UNIT, tree.size().height() * PIXELS_PER_UNIT);
    let mut image = IntSize::from_wh(width as u32, height as u32)
        .filter(|_| width * height <= MOST_PIXELS)
        .and_then(|size| Pixmap::new(size.width(), size.height()))
        .ok_or(Error::TooLarge)?;
    resvg::render(&tree, Transform::from_scale(PIXELS_PER_UNIT, PIXELS_PER_UNIT), &mut image.as_mut());
    encode(&image).map_err(|error| Error::Png(error.to_string()))
}

fn fonts(with_system: bool) -> fontdb::Database {
    let mut fonts = fontdb::Database::new();
    fonts.load_font_source(fontdb::Source::Binary(Arc::new(dejavu::sans::regular())));
    if with_system {
        let mut system = fontdb::Database::new();
        system.load_system_fonts();
        // A missing glyph comes from the first face that has it, so regular sans faces go first.
        let mut faces: Vec<_> = system.faces().collect();
        faces.sort_by_key(|face| {
            let is_sans = ["Sans", "Gothic"].iter().any(|name| face.post_script_name.contains(name));
            (face.style != fontdb::Style::Normal, face.weight.0.abs_diff(400), !is_sans)
        });
        for face in faces {
            fonts.push_face_info(face.clone());
        }
    }
    fonts
}

fn encode(image: &Pixmap) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.width(), image.height());
    // The page is opaque, so premultiplied pixels are plain RGBA.
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_deflate_compression(png::DeflateCompression::Level(1));
    encoder.set_filter(png::Filter::Up);
    let (xppu, yppu) = (PIXELS_PER_METRE, PIXELS_PER_METRE);
    encoder.set_pixel_dims(Some(png::PixelDimensions { xppu, yppu, unit: png::Unit::Meter }));
    let mut writer = encoder.write_header()?;
    writer.write_image_data(image.data())?;
    writer.finish()?;
    Ok(bytes)
}

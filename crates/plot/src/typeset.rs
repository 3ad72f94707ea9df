//! From SVG to shapes and placed glyphs, which a PNG and a PDF are both made from.

use std::sync::Arc;

use resvg::usvg::{self, fontdb};

use crate::font;

/// What the name of a font with no serifs holds, the surest sign first.
const SANS_NAMES: [&str; 2] = ["Sans", "Gothic"];

pub(crate) fn tree(svg: &str) -> Result<usvg::Tree, usvg::Error> {
    let is_bundled = svg.chars().all(|c| c.is_ascii() || font::is_bundled(c));
    let fonts = usvg::FontdbResolver::new(move || fonts(!is_bundled));
    let resolvers = usvg::Resolvers { font: &fonts, ..Default::default() };
    usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers)
}

fn fonts(with_system: bool) -> fontdb::Database {
    let mut fonts = fontdb::Database::new();
    fonts.load_font_source(fontdb::Source::Binary(Arc::new(dejavu::sans::regular())));
    if with_system {
        let mut system = fontdb::Database::new();
        system.load_system_fonts();
        // A label with a missing glyph is set in the first face that has it, so those most like ours go first.
        let mut faces: Vec<_> = system.faces().collect();
        faces.sort_by_key(|face| {
            let lacks = SANS_NAMES.map(|name| !face.post_script_name.contains(name));
            (face.style != fontdb::Style::Normal, face.weight.0.abs_diff(400), face.monospaced, lacks)
        });
        for face in faces {
            fonts.push_face_info(face.clone());
        }
    }
    fonts
}

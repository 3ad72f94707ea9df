//! From SVG to PDF.
//!
//! Our SVG has only flat colours, paths and text. The converters that take any SVG would each bring a second
//! copy of usvg and its font stack.

mod deflate;
mod fonts;

use pdf_writer::types::{LineCapStyle, LineJoinStyle};
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref, Str};
use resvg::tiny_skia::{PathSegment, Transform};
use resvg::usvg::{Group, LineCap, LineJoin, Node, Paint, Path, Text, Tree};

use self::deflate::deflated;
use self::fonts::Fonts;
use crate::layout::UNITS_PER_MM;
use crate::size::POINTS_PER_MM;
use crate::svg::Svg;
use crate::{Error, typeset};

/// A glyph this near to where the last one ended, in points, follows it in one run of text.
const ADJACENT: f32 = 0.01;

pub(crate) fn document(svg: Svg) -> Result<Vec<u8>, Error> {
    let natural = [svg.width, svg.height].map(|side| side / UNITS_PER_MM);
    let millimetres = svg.size.map_or(natural, |size| [size.width, size.height]);
    let [width, height] = millimetres.map(|side| (side * POINTS_PER_MM) as f32);
    let tree = typeset::tree(&svg.finish()).map_err(|error| Error::Pdf(error.to_string()))?;
    // A PDF's y runs upwards.
    let scale = width / tree.size().width();
    let to_page = Transform::from_row(scale, 0.0, 0.0, -scale, 0.0, height);
    let mut canvas = Canvas {
        tree: &tree,
        to_page,
        content: Content::new(),
        fonts: Fonts::default(),
        opacities: Vec::new(),
    };
    canvas.group(tree.root())?;
    canvas.finish(Rect::new(0.0, 0.0, width, height))
}

struct Canvas<'a> {
    tree: &'a Tree,
    to_page: Transform,
    content: Content,
    fonts: Fonts<'a>,
    /// Those in use, in percent. The page lists each by name.
    opacities: Vec<u8>,
}

impl Canvas<'_> {
    fn group(&mut self, group: &Group) -> Result<(), Error> {
        for node in group.children() {
            self.content.save_state();
            match node {
                Node::Group(group) => self.group(group)?,
                Node::Path(path) => self.path(path),
                Node::Text(text) => self.text(text)?,
                Node::Image(_) => {}
            }
            self.content.restore_state();
        }
        Ok(())
    }

    fn path(&mut self, path: &Path) {
        self.content.transform(matrix(self.to_page.pre_concat(path.abs_transform())));
        if let Some(fill) = path.fill() {
            self.paint(fill.paint(), fill.opacity().get());
            self.outline(path).fill_nonzero();
        }
        if let Some(stroke) = path.stroke() {
            self.paint(stroke.paint(), stroke.opacity().get());
            self.content.set_line_width(stroke.width().get()).set_line_cap(match stroke.linecap() {
                LineCap::Butt => LineCapStyle::ButtCap,
                LineCap::Round => LineCapStyle::RoundCap,
                LineCap::Square => LineCapStyle::ProjectingSquareCap,
            });
            if stroke.linejoin() == LineJoin::Round {
                self.content.set_line_join(LineJoinStyle::RoundJoin);
            }
            self.content.set_dash_pattern(stroke.dasharray().unwrap_or_default().iter().copied(), 0.0);
            self.outline(path).stroke();
        }
    }

    fn outline(&mut self, path: &Path) -> &mut Content {
        for segment in path.data().segments() {
            match segment {
                PathSegment::MoveTo(to) => self.content.move_to(to.x, to.y),
                // Our only curves are circles, which come as cubics.
                PathSegment::LineTo(to) | PathSegment::QuadTo(_, to) => self.content.line_to(to.x, to.y),
                PathSegment::CubicTo(a, b, to) => self.content.cubic_to(a.x, a.y, b.x, b.y, to.x, to.y),
                PathSegment::Close => self.content.close_path(),
            };
        }
        &mut self.content
    }

    fn text(&mut self, text: &Text) -> Result<(), Error> {
        let to_page = self.to_page.pre_concat(text.abs_transform());
        for span in text.layouted() {
            span.fill.iter().for_each(|fill| self.paint(fill.paint(), fill.opacity().get()));
            self.content.begin_text();
            let (mut current_font, mut pen) = (None, None::<Transform>);
            for placed in &span.positioned_glyphs {
                let glyph = self.fonts.add(self.tree, placed)?;
                if current_font.replace(glyph.font) != Some(glyph.font) {
                    self.content.set_font(Name(fonts::name(glyph.font).as_bytes()), 1.0);
                }
                let at = to_page.pre_concat(placed.outline_transform()).pre_scale(glyph.em, glyph.em);
                if pen.is_none_or(|pen| (pen.tx - at.tx).hypot(pen.ty - at.ty) > ADJACENT) {
                    self.content.set_text_matrix(matrix(at));
                    pen = Some(at);
                }
                self.content.show(Str(&glyph.code.to_be_bytes()));
                pen = pen.map(|pen| pen.pre_translate(glyph.advance, 0.0));
            }
            self.content.end_text();
        }
        Ok(())
    }

    fn paint(&mut self, paint: &Paint, opacity: f32) {
        if let Paint::Color(color) = paint {
            let [red, green, blue] = [color.red, color.green, color.blue].map(|part| f32::from(part) / 255.0);
            self.content.set_fill_rgb(red, green, blue).set_stroke_rgb(red, green, blue);
        }
        let percent = (100.0 * opacity).round() as u8;
        if !self.opacities.contains(&percent) {
            self.opacities.push(percent);
        }
        self.content.set_parameters(Name(opacity_name(percent).as_bytes()));
    }

    fn finish(self, bounds: Rect) -> Result<Vec<u8>, Error> {
        let (mut pdf, mut next) = (Pdf::new(), Ref::new(1));
        let [catalog, pages, only, content] = std::array::from_fn(|_| next.bump());
        pdf.catalog(catalog).pages(pages);
        pdf.pages(pages).kids([only]).count(1);
        pdf.stream(content, &deflated(&self.content.finish())).filter(Filter::FlateDecode);
        let fonts = self.fonts.embed(&mut pdf, &mut next)?;

        let mut page = pdf.page(only);
        page.parent(pages).media_box(bounds).contents(content);
        let mut resources = page.resources();
        let mut names = resources.fonts();
        for (index, font) in fonts.into_iter().enumerate() {
            names.pair(Name(fonts::name(index).as_bytes()), font);
        }
        names.finish();
        let mut states = resources.ext_g_states();
        for percent in self.opacities {
            let opacity = f32::from(percent) / 100.0;
            let mut state = states.insert(Name(opacity_name(percent).as_bytes())).dict();
            state.pair(Name(b"CA"), opacity).pair(Name(b"ca"), opacity);
        }
        states.finish();
        resources.finish();
        page.finish();
        Ok(pdf.finish())
    }
}

fn opacity_name(percent: u8) -> String {
    format!("A{percent}")
}

fn matrix(Transform { sx, ky, kx, sy, tx, ty }: Transform) -> [f32; 6] {
    [sx, ky, kx, sy, tx, ty]
}

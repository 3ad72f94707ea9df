//! The glyphs that a PDF uses, embedded with the text that each stands for (ISO 32000, 9.7).

use std::collections::BTreeMap;
use std::fmt::Display;
use std::hash::{DefaultHasher, Hash, Hasher};

use pdf_writer::types::{CidFontType, FontFlags, SystemInfo, UnicodeCmap};
use pdf_writer::{Filter, Finish, Name, Pdf, Rect, Ref, Str};
use resvg::usvg::layout::PositionedGlyph;
use resvg::usvg::{FontData, FontKey, Tree};
use skrifa::instance::{LocationRef, Size};
use skrifa::string::StringId;
use skrifa::{FontRef, GlyphId, MetadataProvider, Tag};
use subsetter::GlyphRemapper;

use super::deflate::deflated;
use crate::Error;

/// A PDF measures glyphs in thousandths of an em.
const EM: f32 = 1000.0;
/// The width of a regular weight's stems. It is required, but only a substitute font would use it.
const STEM: f32 = 80.0;
const IDENTITY: SystemInfo =
    SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };

#[derive(Default)]
pub(super) struct Fonts<'a>(Vec<Font<'a>>);

struct Font<'a> {
    key: FontKey,
    data: &'a FontData,
    face: FontRef<'a>,
    codes: GlyphRemapper,
    texts: BTreeMap<u16, String>,
}

/// A glyph as the page names it.
pub(super) struct Glyph {
    pub(super) font: usize,
    pub(super) code: u16,
    /// The font's own units in an em.
    pub(super) em: f32,
    /// In ems.
    pub(super) advance: f32,
}

pub(super) fn name(font: usize) -> String {
    format!("F{font}")
}

impl<'a> Fonts<'a> {
    pub(super) fn add(&mut self, tree: &'a Tree, glyph: &PositionedGlyph) -> Result<Glyph, Error> {
        let index = self.0.iter().position(|font| font.key == glyph.font).unwrap_or(self.0.len());
        if index == self.0.len() {
            let data = tree.font(glyph.font).ok_or_else(|| unusable("it is missing"))?;
            let face = FontRef::from_index(data.as_bytes(), data.index).map_err(unusable)?;
            self.0.push(Font {
                key: glyph.font,
                data,
                face,
                codes: GlyphRemapper::new(),
                texts: BTreeMap::new(),
            });
        }
        let (font, id) = (&mut self.0[index], u16::try_from(glyph.id.0).map_err(unusable)?);
        let code = font.codes.remap(id);
        // Glyph 0 is the box that stands for every character that no font has.
        if id != 0 && !glyph.text.is_empty() {
            font.texts.entry(code).or_insert_with(|| glyph.text.clone());
        }
        let em = font.face.metrics(Size::unscaled(), LocationRef::default()).units_per_em.into();
        Ok(Glyph { font: index, code, em, advance: font.width(id) / EM })
    }

    /// Writes each font, numbering its objects from `next`.
    pub(super) fn embed(&self, pdf: &mut Pdf, next: &mut Ref) -> Result<Vec<Ref>, Error> {
        self.0.iter().map(|font| font.embed(pdf, next)).collect()
    }
}

impl Font<'_> {
    fn width(&self, id: u16) -> f32 {
        let metrics = self.face.glyph_metrics(Size::new(EM), LocationRef::default());
        metrics.advance_width(GlyphId::from(id)).unwrap_or(0.0)
    }

    /// Its name after six capitals, which keep it apart from the subsets of other figures in one document.
    fn subset_name(&self) -> String {
        let mut hasher = DefaultHasher::new();
        self.texts.hash(&mut hasher);
        let tag = Hasher::finish(&hasher).to_le_bytes().map(|byte| char::from(b'A' + byte % 26));
        let own = self.face.localized_strings(StringId::POSTSCRIPT_NAME).english_or_first();
        format!("{}+{}", String::from_iter(&tag[..6]), own.map_or("Font".into(), |own| own.to_string()))
    }

    fn embed(&self, pdf: &mut Pdf, next: &mut Ref) -> Result<Ref, Error> {
        let [font, glyphs, descriptor, file, texts] = std::array::from_fn(|_| next.bump());
        let (name, is_cff) = (self.subset_name(), self.face.table_data(Tag::new(b"CFF ")).is_some());
        let name = Name(name.as_bytes());
        pdf.type0_font(font)
            .base_font(name)
            .encoding_predefined(Name(b"Identity-H"))
            .descendant_font(glyphs)
            .to_unicode(texts);

        let mut cid = pdf.cid_font(glyphs);
        cid.subtype(if is_cff { CidFontType::Type0 } else { CidFontType::Type2 });
        cid.base_font(name).system_info(IDENTITY).font_descriptor(descriptor);
        cid.widths().consecutive(0, self.codes.remapped_gids().map(|id| self.width(id)));
        if !is_cff {
            cid.cid_to_gid_map_predefined(Name(b"Identity"));
        }
        cid.finish();

        let metrics = self.face.metrics(Size::new(EM), LocationRef::default());
        let bounds = metrics.bounds.unwrap_or_default();
        pdf.font_descriptor(descriptor)
            .name(name)
            .flags(FontFlags::SYMBOLIC)
            .bbox(Rect::new(bounds.x_min, bounds.y_min, bounds.x_max, bounds.y_max))
            .italic_angle(metrics.italic_angle)
            .ascent(metrics.ascent)
            .descent(metrics.descent)
            .cap_height(metrics.cap_height.unwrap_or(metrics.ascent))
            .stem_v(STEM)
            .pair(Name(if is_cff { b"FontFile3" } else { b"FontFile2" }), file);

        let subset =
            subsetter::subset(self.data.as_bytes(), self.data.index, &self.codes).map_err(unusable)?;
        let subset = deflated(&subset);
        let mut stream = pdf.stream(file, &subset);
        stream.filter(Filter::FlateDecode);
        if is_cff {
            stream.pair(Name(b"Subtype"), Name(b"OpenType"));
        }
        stream.finish();

        let mut cmap = UnicodeCmap::new(Name(b"Custom"), IDENTITY);
        self.texts.iter().for_each(|(&code, text)| cmap.pair_with_multiple(code, text.chars()));
        pdf.cmap(texts, &cmap.finish());
        Ok(font)
    }
}

fn unusable(cause: impl Display) -> Error {
    Error::Pdf(format!("a label's font cannot be embedded: {cause}"))
}

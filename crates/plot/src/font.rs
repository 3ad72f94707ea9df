//! Cleaning, measuring and fitting text.

use std::sync::LazyLock;

use skrifa::charmap::Charmap;
use skrifa::instance::{LocationRef, Size};
use skrifa::metrics::GlyphMetrics;
use skrifa::{FontRef, MetadataProvider};

/// More characters than any label has room for.
const LONGEST_LABEL: usize = 600;

static BUNDLED: LazyLock<(Charmap, GlyphMetrics)> = LazyLock::new(|| {
    let font = FontRef::new(dejavu::sans::regular()).expect("the bundled font is valid");
    (font.charmap(), font.glyph_metrics(Size::unscaled(), LocationRef::default()))
});
const UNITS_PER_EM: f64 = 2048.0;

/// One line of text, free of the characters that XML forbids and that terminals obey.
pub(crate) fn printable(text: &str) -> String {
    let is_blank = |c: char| c.is_control() || c.is_whitespace() || matches!(c, '\u{fffe}' | '\u{ffff}');
    let words: Vec<&str> = text.split(is_blank).filter(|word| !word.is_empty()).collect();
    words.join(" ").chars().take(LONGEST_LABEL).collect()
}

pub(crate) fn is_bundled(c: char) -> bool {
    BUNDLED.0.map(c).is_some()
}

/// A character's width in ems. Those of other fonts are taken to be square, as CJK is.
fn advance(c: char) -> f64 {
    let (charmap, metrics) = &*BUNDLED;
    let units = charmap.map(c).and_then(|glyph| metrics.advance_width(glyph));
    units.map_or(1.0, |units| f64::from(units) / UNITS_PER_EM)
}

pub(crate) fn width(text: &str, size: f64) -> f64 {
    size * text.chars().map(advance).sum::<f64>()
}

/// The length in bytes of the longest start of `text` that fits in `room`.
fn fitting(text: &str, room: f64, advance: impl Fn(char) -> f64) -> usize {
    let mut used = 0.0;
    let overflows = |c| {
        used += advance(c);
        used > room
    };
    text.find(overflows).unwrap_or(text.len())
}

/// The text, cut short with an ellipsis if its characters' advances exceed `room`.
pub(crate) fn shorten_by(text: &str, room: f64, advance: impl Fn(char) -> f64) -> String {
    if fitting(text, room, &advance) == text.len() {
        return text.to_owned();
    }
    format!("{}…", text[..fitting(text, room - advance('…'), &advance)].trim_end())
}

pub(crate) fn shorten(text: &str, size: f64, room: f64) -> String {
    shorten_by(text, room / size, advance)
}

/// At most two lines no wider than `room`, broken at a space if there is one.
pub(crate) fn wrap(text: &str, size: f64, room: f64) -> Vec<String> {
    if text.is_empty() {
        return Vec::new();
    }
    let end = fitting(text, room / size, advance);
    if end == text.len() {
        return vec![text.to_owned()];
    }
    let (first, rest) = text.split_at(text[..end].rfind(' ').unwrap_or(end));
    vec![first.to_owned(), shorten(rest.trim_start(), size, room)]
}

//! Cutting text into rows of cells.
//!
//! A CSV library does not do here: preambles hold stray quotes, cells may be parted by runs of spaces,
//! and errors need true line numbers under any line end.

use std::borrow::Cow;

use crate::cell::is_sheet_error;
use crate::find::Visitor;
use crate::row::{Raw, Row};
use crate::{Delimiter, Error, limits};

/// A quote that is not closed within this many bytes is an ordinary character.
pub(super) const LONGEST_QUOTE: usize = 16 << 10;

pub(super) struct Splitter<'a> {
    /// What is left, from the start of a row.
    pub(super) rest: &'a [u8],
    /// The line on which `rest` starts.
    pub(super) line: usize,
    delimiter: Delimiter,
}

impl<'a> Splitter<'a> {
    pub(super) fn new(text: &'a [u8], line: usize, delimiter: Delimiter) -> Self {
        Self { rest: text, line, delimiter }
    }

    /// Shows each row to `visit`, and returns whether it wants more.
    pub(super) fn visit(mut self, visit: &mut Visitor) -> Result<bool, Error> {
        let mut row = Row::default();
        while self.next(&mut row)? {
            if visit(&row).is_break() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Fills `row` with the next row, if there is one.
    pub(super) fn next(&mut self, row: &mut Row<'a>) -> Result<bool, Error> {
        if self.rest.is_empty() {
            return Ok(false);
        }
        row.cells.clear();
        (row.line, row.width) = (self.line, 0);
        let start = self.rest;
        row.is_comment = self.cut_row(|field, is_quoted| {
            if row.width as u64 <= limits::COLUMNS {
                let text =
                    str::from_utf8(field).map_or_else(|_| String::from_utf8_lossy(field), Cow::Borrowed);
                let text =
                    if is_quoted && field.contains(&b'"') { text.replace("\"\"", "\"").into() } else { text };
                row.cells.extend(Raw::text(text).map(|raw| (row.width, raw)));
            }
            row.width += 1;
        });
        row.may_be_labelled = row.is_comment
            && matches!(*start.trim_ascii_start(), [_, next, ..] if next != b'#' && !is_padding(next, self.delimiter));
        limits::check("columns", row.width as u64, limits::COLUMNS).map(|()| true)
    }

    /// Passes each field of one row to `take`, with whether it was quoted. Returns whether the row is a comment.
    pub(super) fn cut_row(&mut self, mut take: impl FnMut(&'a [u8], bool)) -> bool {
        let is_spaced = self.delimiter == Delimiter::Spaces;
        self.skip_padding();
        let is_comment = self.at_comment();
        if is_comment {
            self.skip_while(|byte| byte == b'#');
        }
        loop {
            self.skip_padding();
            if is_spaced && !is_comment && self.at_comment() {
                self.skip_while(|byte| !is_line_end(byte));
            }
            if is_spaced && self.rest.first().is_none_or(|&byte| is_line_end(byte)) {
                break;
            }
            match self.quoted_field(is_comment) {
                Some(field) => take(field, true),
                None => take(self.bare_field(), false),
            }
            match self.rest.split_first() {
                Some(_) if is_spaced => {}
                Some((&byte, rest)) if byte == self.delimiter.byte() => self.rest = rest,
                _ => break,
            }
        }
        self.rest = &self.rest[line_end_length(self.rest).unwrap_or(0)..];
        self.line += 1;
        is_comment
    }

    fn at_comment(&self) -> bool {
        let field = || Self::new(self.rest, 0, self.delimiter).bare_field();
        self.rest.starts_with(b"#")
            && !str::from_utf8(field()).is_ok_and(|text| is_sheet_error(text.trim_end()))
    }

    fn bare_field(&mut self) -> &'a [u8] {
        let delimiter = self.delimiter;
        self.skip_while(|byte| !ends_field(byte, delimiter))
    }

    /// The inside of the quotes, if the field is properly quoted.
    fn quoted_field(&mut self, is_comment: bool) -> Option<&'a [u8]> {
        let inside = self.rest.strip_prefix(b"\"")?;
        let mut end = 0;
        loop {
            end += memchr::memchr(b'"', inside.get(end..inside.len().min(LONGEST_QUOTE))?)?;
            if inside.get(end + 1) != Some(&b'"') {
                break;
            }
            end += 2;
        }
        let (field, mut after) = (&inside[..end], Self::new(&inside[end + 1..], 0, self.delimiter));
        if self.delimiter != Delimiter::Spaces {
            after.skip_padding();
        }
        let line_ends = if field.iter().any(|&byte| is_line_end(byte)) { count_line_ends(field) } else { 0 };
        let is_stray = line_ends > 0 && (is_comment || self.lies_between_dittos(field));
        if is_stray || after.rest.first().is_some_and(|&byte| !ends_field(byte, self.delimiter)) {
            return None;
        }
        self.rest = after.rest;
        self.line += line_ends;
        Some(field)
    }

    /// Whether the quotes around these lines each stand alone in a cell, for "the same as above".
    fn lies_between_dittos(&self, field: &[u8]) -> bool {
        let is_separator = |byte: u8| ends_field(byte, self.delimiter) && !is_line_end(byte);
        let is_filler = |byte: &&u8| is_padding(**byte, self.delimiter) && !is_separator(**byte);
        match (field.first(), field.iter().rfind(|byte| !is_filler(byte))) {
            (Some(&first), Some(&last)) if is_line_end(last) => is_separator(first),
            (Some(&first), Some(&last)) => ends_field(first, self.delimiter) && is_separator(last),
            _ => false,
        }
    }

    fn skip_padding(&mut self) {
        let delimiter = self.delimiter;
        self.skip_while(|byte| is_padding(byte, delimiter));
    }

    fn skip_while(&mut self, skips: impl Fn(u8) -> bool) -> &'a [u8] {
        let length = self.rest.iter().position(|&byte| !skips(byte)).unwrap_or(self.rest.len());
        let (skipped, rest) = self.rest.split_at(length);
        self.rest = rest;
        skipped
    }
}

#[inline]
pub(super) fn is_padding(byte: u8, delimiter: Delimiter) -> bool {
    byte == b' ' || (byte == b'\t' && delimiter != Delimiter::Tab)
}

#[inline]
pub(super) fn ends_field(byte: u8, delimiter: Delimiter) -> bool {
    byte == delimiter.byte() || is_line_end(byte) || (byte == b'\t' && delimiter == Delimiter::Spaces)
}

fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// The length of the line end that `text` starts with, if it does.
#[inline]
pub(super) fn line_end_length(text: &[u8]) -> Option<usize> {
    match text {
        [b'\r', b'\n', ..] => Some(2),
        [b'\n' | b'\r', ..] => Some(1),
        _ => None,
    }
}

pub(super) fn count_line_ends(text: &[u8]) -> usize {
    let feeds = memchr::memchr_iter(b'\n', text).count();
    if memchr::memchr(b'\r', text).is_none() {
        return feeds;
    }
    // Sums of bytes over short chunks are what the compiler vectorises.
    let is_lone_return = |(&byte, &next): (&u8, &u8)| u8::from((byte == b'\r') & (next != b'\n'));
    let chunks = text.chunks(128).zip(text[1..].chunks(128));
    let lone_returns =
        chunks.map(|(bytes, next)| usize::from(bytes.iter().zip(next).map(is_lone_return).sum::<u8>()));
    feeds + lone_returns.sum::<usize>() + usize::from(text.ends_with(b"\r"))
}

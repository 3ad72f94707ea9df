//! Finding what separates the cells.

use std::io::Read;

use super::jcamp;
use super::split::{Splitter, count_line_ends};
use crate::find::{self, Candidate, Grid, Request, Visitor};
use crate::medium::Medium;
use crate::{Decimal, Delimiter, Error, limits};

/// A close call goes to the character that is less likely to be there for another reason.
const PREFERENCES: [(Delimiter, f64); 5] = [
    (Delimiter::Tab, 1.0),
    (Delimiter::Semicolon, 0.95),
    (Delimiter::Bar, 0.9),
    (Delimiter::Comma, 0.85),
    (Delimiter::Spaces, 0.75),
];
/// Rows that show whether a delimiter makes a table.
const ENOUGH_ROWS: usize = 48;
/// No preamble is longer.
const MOST_LINES: usize = 50_000;

/// The delimiter that makes the best table of the text's head, which grows until it shows one.
pub(super) fn find(mut text: impl Read, request: &Request) -> Result<Delimiter, Error> {
    let (mut head, mut more) = (Vec::new(), 8 << 10);
    loop {
        let is_whole = text.by_ref().take(more).read_to_end(&mut head)? < more as usize;
        let lines =
            &head[..if is_whole { head.len() } else { memchr::memrchr2(b'\n', b'\r', &head).unwrap_or(0) }];
        // Enough bytes of any kind hold something that looks like a row.
        if head.iter().take(4096).filter(|byte| matches!(byte, 1..=8 | 14..=25)).count() > 64 {
            return Err(Error::Binary);
        }
        jcamp::check(lines)?;
        let (delimiter, table) = best_for(lines, request)?;
        // Many lines that score little are settings, unless they go on and on.
        let is_sure =
            table.is_some_and(|table| table.is_partial && (table.score >= 4.0 || head.len() > 256 << 10));
        let is_hopeless = head.len() as u64 > limits::LINE_BYTES || count_line_ends(lines) > MOST_LINES;
        if is_sure || is_whole || is_hopeless {
            return Ok(delimiter);
        }
        more = 2 * head.len() as u64;
    }
}

fn best_for(lines: &[u8], request: &Request) -> Result<(Delimiter, Option<Candidate>), Error> {
    let has = |byte| memchr::memchr(byte, lines).is_some();
    let commas_are_decimal = request.options.decimal == Some(Decimal::Comma) && !has(b'"');
    // With no delimiter there is one column, and semicolons leave it whole.
    let fallback = if commas_are_decimal { Delimiter::Semicolon } else { Delimiter::Comma };
    let (mut best, mut best_score) = ((fallback, None), 0.0);
    for (delimiter, preference) in PREFERENCES {
        let is_present = has(delimiter.byte()) || (delimiter == Delimiter::Spaces && has(b'\t'));
        if delimiter != fallback && (!is_present || delimiter == Delimiter::Comma) {
            continue;
        }
        let table = find::survey(&mut Head { lines, delimiter }, request, ENOUGH_ROWS)?;
        let table = table.filter(|table| table.has_two_columns() || !table.is_miscut());
        let score = table.as_ref().map_or(0.0, |table| table.score * preference);
        if score > best_score {
            (best, best_score) = ((delimiter, table), score);
        }
    }
    Ok(best)
}

struct Head<'a> {
    lines: &'a [u8],
    delimiter: Delimiter,
}

impl Grid for Head<'_> {
    fn medium(&self) -> Medium {
        Medium::text(self.delimiter)
    }

    fn visit(&mut self, visit: &mut Visitor) -> Result<(), Error> {
        Splitter::new(self.lines, 1, self.delimiter).visit(visit).map(drop)
    }
}

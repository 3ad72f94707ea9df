//! The fast path: lines of plain numbers, read straight from the bytes.
//!
//! It takes only lines that `Plan::sort` would find to be ordinary data, with the same values, and stops
//! at any other. So every rule about odd lines lives in one place.

use super::digits::Digits;
use super::split::{Splitter, ends_field, is_padding, line_end_length};
use crate::cell::is_summary_label;
use crate::find::{Batch, Plan};
use crate::{Delimiter, Kind};

/// Room is made for this many values at a time, which costs far less than a row at a time.
const SPARE_VALUES: usize = 128;

pub(super) struct PlainReader<'a> {
    plan: &'a Plan<'a>,
    delimiter: Delimiter,
    /// For each cell of a line, its index among the chosen columns.
    slots: Vec<Option<u32>>,
}

impl<'a> PlainReader<'a> {
    /// `None` if no line can be plain.
    pub(super) fn new(plan: &'a Plan, delimiter: Delimiter) -> Option<Self> {
        let mut slots = vec![None; plan.width];
        for (slot, column) in plan.columns.iter().enumerate() {
            let is_plain = column.kind == Kind::Number && !plan.is_surplus(column.position - 1);
            *slots.get_mut(column.position - 1).filter(|_| is_plain)? = Some(slot as u32);
        }
        Some(Self { plan, delimiter, slots })
    }

    /// Moves the plain lines at the start of `lines`, which is what is left of `digits`, to `batch`.
    pub(super) fn read<'t>(&self, digits: &Digits<'t>, lines: &mut Splitter<'t>, batch: &mut Batch) {
        let text = digits.text;
        let allowed = self.plan.plain_lines();
        if !allowed.contains(&lines.line) {
            return;
        }
        let mark = self.plan.plain_mark(lines.line, batch).filter(|&mark| mark != self.delimiter.byte());
        let (width, most_rows) = (self.plan.columns.len(), allowed.end() - lines.line + 1);
        let (mut at, mut rows, mut filled) = (text.len() - lines.rest.len(), 0, batch.values.len());
        while rows < most_rows {
            if filled + width > batch.values.len() {
                batch.values.resize(filled + width.max(SPARE_VALUES), 0.0);
            }
            let values = &mut batch.values[filled..filled + width];
            let Some(after) = self.read_line(digits, at, mark, values).filter(|_| self.are_usable(values))
            else {
                break;
            };
            (at, rows, filled) = (after, rows + 1, filled + width);
        }
        batch.values.truncate(filled);
        if rows > 0 {
            batch.add_rows(lines.line, rows);
            (lines.rest, lines.line) = (&text[at..], lines.line + rows);
        }
    }

    /// Returns where the next line starts.
    #[inline]
    fn read_line(
        &self,
        digits: &Digits,
        mut at: usize,
        mark: Option<u8>,
        values: &mut [f64],
    ) -> Option<usize> {
        let (text, separator) = (digits.text, self.delimiter.byte());
        for (column, slot) in self.slots.iter().enumerate() {
            if column > 0 {
                text.get(at).filter(|&&byte| byte == separator)?;
                at += 1;
            }
            at = self.after_padding(text, at);
            at += match *slot {
                Some(slot) => {
                    let (value, length) =
                        digits.parse_at(at, mark).or_else(|| parse_any_start(&text[at..], mark))?;
                    values[slot as usize] = value;
                    length
                }
                None => self.unchosen_length(&text[at..], column)?,
            };
        }
        if text.get(at) == Some(&b'\n') {
            return Some(at + 1);
        }
        at = self.after_padding(text, at);
        Some(at + line_end_length(&text[at..])?)
    }

    /// The length of a cell that is not chosen, if it cannot change what its line is.
    fn unchosen_length(&self, text: &[u8], column: usize) -> Option<usize> {
        let length = text.iter().position(|&byte| ends_field(byte, self.delimiter))?;
        let is_harmless = match text[..length] {
            [] => self.delimiter != Delimiter::Spaces,
            [b'"' | b'#', ..] => false,
            _ if self.plan.is_surplus(column) => false,
            [b'0'..=b'9' | b'-', ..] => true,
            ref label => !str::from_utf8(label).is_ok_and(is_summary_label),
        };
        is_harmless.then_some(length)
    }

    #[inline]
    fn after_padding(&self, text: &[u8], mut at: usize) -> usize {
        while text.get(at).is_some_and(|&byte| byte <= b' ' && is_padding(byte, self.delimiter)) {
            at += 1;
        }
        at
    }

    #[inline]
    fn are_usable(&self, values: &[f64]) -> bool {
        let is_missing = |number| values.contains(number);
        !self.plan.reader.missing_numbers.iter().any(is_missing)
            && (!self.plan.has_sigma || values[values.len() - 1] > 0.0)
    }
}

#[inline(never)]
fn parse_any_start(text: &[u8], mark: Option<u8>) -> Option<(f64, usize)> {
    let (value, length) = fast_float2::parse_partial::<f64, _>(text).ok()?;
    (value.is_finite() && (mark == Some(b'.') || !text[..length].contains(&b'.'))).then_some((value, length))
}

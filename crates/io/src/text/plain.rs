//! The fast path: lines of plain numbers, read straight from the bytes.
//!
//! It takes only lines that `Plan::sort` would find to be ordinary data, with the same values, and stops
//! at any other. So every rule about odd lines lives in one place.

use super::split::{Splitter, ends_field, is_padding, line_end_length};
use crate::cell::is_summary_label;
use crate::find::{Batch, Plan};
use crate::{Delimiter, Kind};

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

    /// Moves the plain lines at the start of `lines` to `batch`.
    pub(super) fn read(&self, lines: &mut Splitter, batch: &mut Batch) {
        let allowed = self.plan.plain_lines();
        if !allowed.contains(&lines.line) {
            return;
        }
        let takes_points = batch.knows_point(lines.line);
        let (mut rest, mut rows) = (lines.rest, 0);
        while rows <= allowed.end() - lines.line {
            let start = batch.values.len();
            batch.values.resize(start + self.plan.columns.len(), 0.0);
            let values = &mut batch.values[start..];
            match self.read_line(rest, takes_points, values).filter(|_| self.are_usable(values)) {
                Some(after) => (rest, rows) = (after, rows + 1),
                None => {
                    batch.values.truncate(start);
                    break;
                }
            }
        }
        if rows > 0 {
            batch.add_rows(lines.line, rows);
            (lines.rest, lines.line) = (rest, lines.line + rows);
        }
    }

    /// Returns the text after the line.
    #[inline]
    fn read_line<'t>(&self, mut text: &'t [u8], takes_points: bool, values: &mut [f64]) -> Option<&'t [u8]> {
        let separator = self.delimiter.byte();
        for (column, slot) in self.slots.iter().enumerate() {
            if column > 0 {
                text = text.strip_prefix(&[separator])?;
            }
            text = self.after_padding(text);
            let length = match *slot {
                Some(slot) => {
                    let (value, length) = fast_float2::parse_partial::<f64, _>(text).ok()?;
                    if !value.is_finite() || (!takes_points && text[..length].contains(&b'.')) {
                        return None;
                    }
                    values[slot as usize] = value;
                    length
                }
                None => self.unchosen_length(text, column)?,
            };
            text = &text[length..];
        }
        text = self.after_padding(text);
        Some(&text[line_end_length(text)?..])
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
    fn after_padding<'t>(&self, mut text: &'t [u8]) -> &'t [u8] {
        while let [byte @ ..=b' ', rest @ ..] = text
            && is_padding(*byte, self.delimiter)
        {
            text = rest;
        }
        text
    }

    #[inline]
    fn are_usable(&self, values: &[f64]) -> bool {
        let is_missing = |number| values.contains(number);
        !self.plan.reader.missing_numbers.iter().any(is_missing)
            && (!self.plan.has_sigma || values[values.len() - 1] > 0.0)
    }
}

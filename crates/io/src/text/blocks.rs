//! Text in blocks of whole rows, so that memory stays bounded and threads can share a file.

use std::io::{ErrorKind, Read};

use super::split::{LONGEST_QUOTE, Splitter, count_line_ends};
use crate::{Delimiter, Error, limits};

/// Blocks start small, for small files, and grow to what stays in a core's cache.
const FIRST_BYTES: usize = 32 << 10;
const USUAL_BYTES: usize = 256 << 10;

#[derive(Default)]
pub(super) struct Block {
    /// Used again for each block, so that it is zeroed once.
    buffer: Vec<u8>,
    length: usize,
    /// The line on which it starts.
    pub(super) line: usize,
    /// How many blocks come before it.
    pub(super) index: usize,
}

impl Block {
    pub(super) fn text(&self) -> &[u8] {
        &self.buffer[..self.length]
    }
}

pub(super) struct Blocks<R> {
    text: R,
    delimiter: Delimiter,
    last_line: usize,
    /// What was read beyond the last whole row.
    carry: Vec<u8>,
    line: usize,
    index: usize,
    is_done: bool,
}

impl<R: Read> Blocks<R> {
    pub(super) fn new(text: R, delimiter: Delimiter, last_line: usize) -> Self {
        Self { text, delimiter, last_line, carry: Vec::new(), line: 1, index: 0, is_done: false }
    }

    pub(super) fn stop(&mut self) {
        self.is_done = true;
    }

    /// Fills `block` with the next rows, if there are any.
    pub(super) fn next(&mut self, block: &mut Block) -> Result<bool, Error> {
        if self.is_done || self.line > self.last_line {
            return Ok(false);
        }
        self.fill(block).inspect_err(|_| self.stop())?;
        (block.line, block.index) = (self.line, self.index);
        self.line += count_line_ends(block.text());
        self.index += 1;
        limits::check("lines", self.line as u64 - 1, limits::LINES).map(|()| true)
    }

    fn fill(&mut self, block: &mut Block) -> Result<(), Error> {
        let buffer = &mut block.buffer;
        let mut filled = self.carry.len();
        let mut size = filled + USUAL_BYTES.min(FIRST_BYTES << self.index.min(8));
        buffer.resize(size.max(buffer.len()), 0);
        buffer[..filled].copy_from_slice(&self.carry);
        block.length = loop {
            while filled < size && !self.is_done {
                match self.text.read(&mut buffer[filled..size]) {
                    Ok(0) => self.is_done = true,
                    Ok(count) => filled += count,
                    Err(error) if error.kind() == ErrorKind::Interrupted => {}
                    Err(error) => return Err(error.into()),
                }
            }
            match if self.is_done { Some(filled) } else { self.whole_rows(&buffer[..filled]) } {
                Some(length) => break length,
                None => limits::check("bytes in a line", filled as u64, limits::LINE_BYTES)?,
            }
            size += size / 4;
            buffer.resize(size.max(buffer.len()), 0);
        };
        self.carry.clear();
        self.carry.extend_from_slice(&buffer[block.length..filled]);
        Ok(())
    }

    /// The length of the rows in `text` that no later byte can change, if there are any.
    fn whole_rows(&self, text: &[u8]) -> Option<usize> {
        if memchr::memchr(b'"', text).is_none() {
            // A final carriage return may be half of a line end.
            let text = text.strip_suffix(b"\r").unwrap_or(text);
            return memchr::memrchr2(b'\n', b'\r', text).map(|end| end + 1);
        }
        // A line end may lie inside quotes, and a quote near the end may yet be closed.
        let (mut rows, mut length) = (Splitter::new(text, 0, self.delimiter), None);
        loop {
            rows.cut_row(|_, _| {});
            if rows.rest.len() <= LONGEST_QUOTE {
                return length;
            }
            length = Some(text.len() - rows.rest.len());
        }
    }
}

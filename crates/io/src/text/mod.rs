//! Text files.

mod blocks;
mod digits;
mod plain;
mod split;

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::Mutex;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use rayon::prelude::*;

use self::blocks::{Block, Blocks};
use self::digits::Digits;
use self::plain::PlainReader;
use self::split::Splitter;
use crate::find::{Assembly, Batch, Grid, Medium, Plan, Request, Survey, Visitor};
use crate::input::Input;
use crate::options::invalid;
use crate::row::Row;
use crate::{Decimal, Delimiter, Error, limits};

pub(crate) struct TextFile {
    input: Box<dyn Input>,
    encoding: Option<&'static Encoding>,
    delimiter: Delimiter,
}

impl TextFile {
    pub(crate) fn new(input: Box<dyn Input>, request: &Request) -> Result<Self, Error> {
        let encoding = request.options.encoding.as_deref().map(encoding_named).transpose()?;
        let mut file = Self { input, encoding, delimiter: Delimiter::Comma };
        file.delimiter = request.options.delimiter.map_or_else(|| file.find_delimiter(request), Ok)?;
        Ok(file)
    }

    /// The text from its start. Bytes that are not UTF-8 pass through, and can only spoil a label.
    fn text(&mut self) -> Result<impl Read + Send, Error> {
        self.input.rewind()?;
        let mut decoder = DecodeReaderBytesBuilder::new();
        // With pass-through, the decoder would ignore a UTF-8 byte-order mark and keep the encoding given.
        decoder.utf8_passthru(self.encoding.is_none());
        decoder.encoding(self.encoding).bom_override(true).strip_bom(true);
        Ok(decoder.build(&mut self.input))
    }

    /// The delimiter that makes the best table of the file's head, which grows until it shows one.
    fn find_delimiter(&mut self, request: &Request) -> Result<Delimiter, Error> {
        // A close call goes to the character that is less likely to be there for another reason.
        const PREFERENCES: [(Delimiter, f64); 5] = [
            (Delimiter::Tab, 1.0),
            (Delimiter::Semicolon, 0.95),
            (Delimiter::Bar, 0.9),
            (Delimiter::Comma, 0.85),
            (Delimiter::Spaces, 0.75),
        ];
        const ENOUGH_ROWS: usize = 48;
        const MOST_LINES: usize = 50_000;
        let (mut text, mut head, mut more) = (self.text()?, Vec::new(), 8 << 10);
        loop {
            let is_whole = text.by_ref().take(more).read_to_end(&mut head)? < more as usize;
            let lines = &head
                [..if is_whole { head.len() } else { memchr::memrchr2(b'\n', b'\r', &head).unwrap_or(0) }];
            // Enough bytes of any kind hold something that looks like a row.
            if head.iter().take(4096).filter(|byte| matches!(byte, 1..=8 | 14..=25)).count() > 64 {
                return Err(Error::Binary);
            }
            let has = |byte| memchr::memchr(byte, lines).is_some();
            let commas_are_decimal = request.options.decimal == Some(Decimal::Comma) && !has(b'"');
            // With no delimiter there is one column, and semicolons leave it whole.
            let fallback = if commas_are_decimal { Delimiter::Semicolon } else { Delimiter::Comma };
            let (mut best, mut best_score, mut is_sure) = (fallback, 0.0, false);
            for (delimiter, preference) in PREFERENCES {
                let is_present = has(delimiter.byte()) || (delimiter == Delimiter::Spaces && has(b'\t'));
                if delimiter != fallback && (!is_present || delimiter == Delimiter::Comma) {
                    continue;
                }
                let mut survey = Survey::new(request, Medium::Text(delimiter), ENOUGH_ROWS);
                Splitter::new(lines, 1, delimiter).visit(&mut |row| survey.push(row))?;
                if let Some(table) = survey.finish().filter(|table| table.score * preference > best_score) {
                    // Many lines that score little are settings, unless they go on and on.
                    is_sure = table.is_partial && (table.score >= 4.0 || head.len() > 256 << 10);
                    (best, best_score) = (delimiter, table.score * preference);
                }
            }
            let is_hopeless =
                head.len() as u64 > limits::LINE_BYTES || split::count_line_ends(lines) > MOST_LINES;
            if is_sure || is_whole || is_hopeless {
                return Ok(best);
            }
            more = 2 * head.len() as u64;
        }
    }
}

impl Grid for TextFile {
    fn medium(&self) -> Medium<'_> {
        Medium::Text(self.delimiter)
    }

    fn visit(&mut self, visit: &mut Visitor) -> Result<(), Error> {
        let delimiter = self.delimiter;
        let (mut blocks, mut block) = (Blocks::new(self.text()?, delimiter, usize::MAX), Block::default());
        while blocks.next(&mut block)? && Splitter::new(block.text(), block.line, delimiter).visit(visit)? {}
        Ok(())
    }

    /// Each thread reads a block, sorts it while it is still in cache, and hands it in.
    fn scan(&mut self, plan: &Plan, assembly: &mut Assembly) -> Result<(), Error> {
        const BLOCKS_BEFORE_THREADS: usize = 4;
        let delimiter = self.delimiter;
        let plain = PlainReader::new(plan, delimiter);
        let blocks = Mutex::new(Blocks::new(self.text()?, delimiter, *plan.lines.end()));
        let queue = Mutex::new(Queue { assembly, next: 0, early: BTreeMap::new() });
        // Returns whether blocks may be left.
        let work = |most_blocks: usize| -> Result<bool, Error> {
            let (mut block, mut batch) = (Block::default(), Batch::default());
            for _ in 0..most_blocks {
                if !blocks.lock().expect("no thread panics").next(&mut block)? {
                    return Ok(false);
                }
                sort_block(&block, plan, plain.as_ref(), delimiter, &mut batch)
                    .and_then(|()| queue.lock().expect("no thread panics").hand_in(block.index, &mut batch))
                    .inspect_err(|_| blocks.lock().expect("no thread panics").stop())?;
            }
            Ok(true)
        };
        if work(BLOCKS_BEFORE_THREADS)? {
            (0..rayon::current_num_threads()).into_par_iter().try_for_each(|_| work(usize::MAX).map(drop))?;
        }
        Ok(())
    }
}

fn sort_block(
    block: &Block,
    plan: &Plan,
    plain: Option<&PlainReader>,
    delimiter: Delimiter,
    batch: &mut Batch,
) -> Result<(), Error> {
    let (mut lines, mut row) = (Splitter::new(block.text(), block.line, delimiter), Row::default());
    let plain = plain.map(|plain| (plain, Digits::new(block.text())));
    loop {
        if let Some((plain, digits)) = &plain {
            plain.read(digits, &mut lines, batch);
        }
        if !lines.next(&mut row)? {
            return Ok(());
        }
        plan.sort(&row, batch);
    }
}

/// Passes batches to the assembly in the file's order, whichever thread finishes first.
struct Queue<'a> {
    assembly: &'a mut Assembly,
    next: usize,
    early: BTreeMap<usize, Batch>,
}

impl Queue<'_> {
    fn hand_in(&mut self, index: usize, batch: &mut Batch) -> Result<(), Error> {
        if index != self.next {
            self.early.insert(index, std::mem::take(batch));
            return Ok(());
        }
        loop {
            self.assembly.add(batch)?;
            self.next += 1;
            match self.early.remove(&self.next) {
                Some(early) => *batch = early,
                None => return Ok(()),
            }
        }
    }
}

fn encoding_named(label: &str) -> Result<&'static Encoding, Error> {
    let label = match label.to_lowercase().as_str() {
        "cp932" | "shiftjis" => "shift_jis",
        "latin-1" | "latin_1" => "latin1",
        _ => label,
    };
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| invalid(label, "a known --encoding; try utf-8, utf-16le, shift_jis or windows-1252"))
}

//! Text files.

mod blocks;
mod delimiter;
mod digits;
mod jcamp;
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
use crate::find::{Assembly, Batch, Grid, Plan, Request, Visitor};
use crate::input::Input;
use crate::medium::Medium;
use crate::options::invalid;
use crate::row::Row;
use crate::{Delimiter, Error};

pub(crate) struct TextFile {
    input: Box<dyn Input>,
    encoding: Option<&'static Encoding>,
    delimiter: Delimiter,
}

impl TextFile {
    pub(crate) fn new(input: Box<dyn Input>, request: &Request) -> Result<Self, Error> {
        let encoding = request.options.encoding.as_deref().map(encoding_named).transpose()?;
        let mut file = Self { input, encoding, delimiter: Delimiter::Comma };
        file.delimiter = match request.options.delimiter {
            Some(given) => given,
            None => delimiter::find(file.text()?, request)?,
        };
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
}

impl Grid for TextFile {
    fn medium(&self) -> Medium {
        Medium::text(self.delimiter)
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

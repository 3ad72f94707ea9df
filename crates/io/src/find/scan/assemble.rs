//! Putting sorted rows together into stretches of data, parted by words.

use super::batch::{Batch, Oddity, Run, Sorted, Words};
use crate::find::choose::Choice;
use crate::find::convention::Evidence;
use crate::levels::Levels;
use crate::source::LineMap;
use crate::{Error, Kind, Place};

/// Places of skipped rows that are kept for the warning.
const PLACES_SHOWN: usize = 3;
/// A file with more stretches than this is words and data in turns, and no table.
const MOST_STRETCHES: usize = 10_000;

/// The lines of words between two stretches.
#[derive(Clone)]
pub(super) struct Interruption {
    pub(super) first: Words,
    pub(super) last: Words,
    pub(super) last_line: usize,
    /// The line of the last header among them.
    pub(super) header_line: Option<usize>,
    /// Whether one of them has every name by which the caller chose columns.
    pub(super) has_asked_names: bool,
    /// Whether a blank line comes with them.
    pub(super) is_set_apart: bool,
}

#[derive(Default)]
pub(super) struct Skipped {
    pub(super) rows: usize,
    pub(super) places: Vec<Place>,
}

impl Skipped {
    fn add(&mut self, rows: usize, places: impl IntoIterator<Item = Place>) {
        self.rows += rows;
        self.places.extend(places.into_iter().take(PLACES_SHOWN - self.places.len()));
    }
}

/// Lines that are odd in one way.
#[derive(Default)]
pub(super) struct OddLines {
    pub(super) count: usize,
    pub(super) first: Option<usize>,
}

impl OddLines {
    fn add(&mut self, line: usize) {
        self.count += 1;
        self.first.get_or_insert(line);
    }
}

/// Rows of data with no words between them.
#[derive(Default)]
pub(super) struct Stretch {
    pub(super) before: Option<Interruption>,
    /// The words right after it.
    pub(super) after: Option<Words>,
    /// How many rows of data come before it in the file.
    pub(super) offset: usize,
    pub(super) lines: LineMap,
    pub(super) row_numbers: LineMap,
    pub(super) first_line: usize,
    pub(super) last_line: usize,
    pub(super) skipped: Skipped,
    pub(super) flaw: Option<Box<Error>>,
    pub(super) evidence: Evidence,
    /// How many of its last rows are labelled `Total` or the like.
    pub(super) summary_rows: usize,
    pub(super) uneven: OddLines,
    pub(super) hashed: OddLines,
    pub(super) commented_out: OddLines,
}

pub(crate) struct Assembly {
    widths: [usize; 3],
    /// Where in a row the columns of levels are.
    level_places: Vec<usize>,
    pub(super) levels: Levels,
    pub(super) x_kind: Kind,
    /// x, y and σ of every stretch.
    pub(super) values: [Vec<f64>; 3],
    pub(super) stretches: Vec<Stretch>,
    /// The words since the last stretch, which they have closed.
    interruption: Option<Interruption>,
    /// Rows with no chosen value, which count as skipped only if data follow.
    vacant: Skipped,
    rows: usize,
    next_line: usize,
}

impl Assembly {
    pub(super) fn new(choice: &Choice) -> Self {
        Self {
            widths: choice.widths(),
            level_places: (0..choice.columns.len())
                .filter(|&at| choice.columns[at].kind == Kind::Level)
                .collect(),
            levels: Levels::default(),
            x_kind: choice.columns[0].kind,
            values: Default::default(),
            stretches: Vec::new(),
            interruption: None,
            vacant: Skipped::default(),
            rows: 0,
            next_line: 1,
        }
    }

    /// Takes the next batch, leaving it empty for use again.
    pub(crate) fn add(&mut self, batch: &mut Batch) -> Result<(), Error> {
        self.recode(batch);
        self.add_values(&batch.values)?;
        batch.values.clear();
        for (line, sorted) in batch.sorted.drain(..) {
            let follows_blank = line > self.next_line;
            self.next_line = line + 1;
            if let Some(interruption) = &mut self.interruption {
                interruption.is_set_apart |= follows_blank;
            }
            match sorted {
                Sorted::Data(run) => self.add_run(line, run),
                Sorted::Gap { place, has_value: true } => self.stretch_at(line).skipped.add(1, [place]),
                Sorted::Gap { place, has_value: false } => self.vacant.add(1, [place]),
                Sorted::Flaw(flaw) => _ = self.stretch_at(line).flaw.get_or_insert(flaw),
                Sorted::CommentedOut => self.stretch_at(line).commented_out.add(line),
                Sorted::Repeat(_) if self.interruption.is_none() && !self.stretches.is_empty() => {}
                Sorted::Caption(_) if !follows_blank => {}
                Sorted::Words(words) | Sorted::Repeat(words) | Sorted::Caption(words) => {
                    self.add_words(line, words, follows_blank)
                }
            }
        }
        match self.stretches.get(MOST_STRETCHES).and_then(|stretch| stretch.before.as_ref()) {
            Some(words) => Err(Error::BadCell { cell: words.first.cell.clone(), wanted: self.x_kind }),
            None => Ok(()),
        }
    }

    /// Each batch has coded its levels by itself, so that no thread waits for another.
    fn recode(&mut self, batch: &mut Batch) {
        let (codes, width) = (self.levels.absorb(&mut batch.levels), self.widths.iter().sum());
        for &place in &self.level_places {
            batch.values.iter_mut().skip(place).step_by(width).for_each(|code| *code = codes[*code as usize]);
        }
    }

    fn add_values(&mut self, values: &[f64]) -> Result<(), Error> {
        let (rows, mut start) = (values.chunks_exact(self.widths.iter().sum()), 0);
        for (block, width) in self.values.iter_mut().zip(self.widths) {
            grow(block, rows.len() * width)?;
            match width {
                0 => {}
                1 => block.extend(rows.clone().map(|row| row[start])),
                _ => rows.clone().for_each(|row| block.extend_from_slice(&row[start..start + width])),
            }
            start += width;
        }
        Ok(())
    }

    fn add_run(&mut self, line: usize, run: Run) {
        let stretch = self.stretch_at(line);
        stretch.row_numbers.push(stretch.lines.rows + stretch.skipped.rows + 1, run.rows);
        stretch.lines.push(line, run.rows);
        stretch.last_line = line + run.rows - 1;
        stretch.evidence.merge(run.evidence);
        stretch.summary_rows = if run.oddity == Some(Oddity::Summary) { stretch.summary_rows + 1 } else { 0 };
        match run.oddity {
            Some(Oddity::Uneven) => stretch.uneven.add(line),
            Some(Oddity::Hashed) => stretch.hashed.add(line),
            Some(Oddity::Summary) | None => {}
        }
        self.rows += run.rows;
        self.next_line = line + run.rows;
    }

    fn add_words(&mut self, line: usize, words: Words, follows_blank: bool) {
        let header_line = words.is_header.then_some(line);
        self.vacant = Skipped::default();
        if let Some(interruption) = &mut self.interruption {
            interruption.header_line = header_line.or(interruption.header_line);
            interruption.has_asked_names |= words.has_asked_names;
            (interruption.last, interruption.last_line) = (words, line);
            return;
        }
        if let Some(stretch) = self.stretches.last_mut().filter(|_| !follows_blank) {
            stretch.after = Some(words.clone());
        }
        self.interruption = Some(Interruption {
            has_asked_names: words.has_asked_names,
            first: words.clone(),
            last: words,
            last_line: line,
            header_line,
            is_set_apart: follows_blank,
        });
    }

    /// The stretch that a row meant as data belongs to.
    fn stretch_at(&mut self, line: usize) -> &mut Stretch {
        let mut vacant = std::mem::take(&mut self.vacant);
        if self.interruption.is_some() || self.stretches.is_empty() {
            let before = self.interruption.take();
            if before.as_ref().is_none_or(|words| !words.last.is_header) {
                vacant = Skipped::default();
            }
            self.stretches.push(Stretch {
                before,
                offset: self.rows,
                first_line: line,
                ..Stretch::default()
            });
        }
        let stretch = self.stretches.last_mut().expect("one was just pushed if there was none");
        stretch.skipped.add(vacant.rows, vacant.places);
        stretch.last_line = line;
        stretch
    }
}

/// Grows by a quarter, where doubling could ask for twice the memory that the table needs.
fn grow(values: &mut Vec<f64>, more: usize) -> Result<(), Error> {
    if values.capacity() - values.len() >= more {
        return Ok(());
    }
    values.try_reserve_exact(more.max(values.len() / 4)).map_err(|_| Error::OutOfMemory)
}

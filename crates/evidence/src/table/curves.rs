//! A curve for each column: a line, and as many rungs of ever narrower Gaussians as the evidence wants.

use std::ops::Range;

use ridge_basis_ridge::Whitened;

use super::column::Column;
use super::constants::{AGAINST_FINER, FIRST_FUNCTIONS, FIRST_SD, LINES, STEP_SD, TO_BEND, TO_FINER};
use super::draft::{Draft, Piece};
use super::prior::Prior;

/// The terms to start from: every line, its widest rung, and as many others as [`FIRST_FUNCTIONS`] allows.
pub(super) fn first_pieces(columns: &[Column], rows: usize, has_link: bool) -> Option<Vec<Piece>> {
    let size_of =
        |rung: usize| columns.iter().filter_map(|column| column.rung_size(rung, rows)).sum::<usize>();
    let (mut rungs, mut total) = (1, size_of(0));
    while size_of(rungs) > 0 && total + size_of(rungs) <= FIRST_FUNCTIONS && rungs < 4 {
        (rungs, total) = (rungs + 1, total + size_of(rungs));
    }
    let (mut pieces, prior) = (Vec::new(), Prior::shared(LINES / columns.len() as f64, FIRST_SD));
    for column in columns {
        pieces.push(Piece { term: column.first_term(has_link)?, prior, log: prior.expected(None) });
        for rung in (0..rungs).take_while(|&rung| column.rung_size(rung, rows).is_some()) {
            push_rung(&mut pieces, column, rung)?;
        }
    }
    Some(pieces)
}

fn push_rung(pieces: &mut Vec<Piece>, column: &Column, rung: usize) -> Option<()> {
    let prior = Prior::step(if rung == 0 { TO_BEND } else { TO_FINER }, STEP_SD);
    let log = prior.expected(pieces.last().map(|piece| piece.log));
    pieces.push(Piece { term: column.rung(rung)?, prior, log });
    Some(())
}

/// The terms of each column. The interactions, which come last, are in none.
pub(super) fn by_column(terms: &[Whitened]) -> Vec<Range<usize>> {
    let runs = terms.chunk_by(|a, b| a.term().column() == b.term().column());
    let next = |end: &mut usize, run: &[Whitened]| {
        *end += run.len();
        run[0].term().column().map(|_| *end - run.len()..*end)
    };
    runs.scan(0, next).collect()
}

/// The terms with another rung for each column that makes good use of its last, if any does.
pub(super) fn finer_pieces(draft: &Draft, columns: &[Column], most_functions: usize) -> Option<Vec<Piece>> {
    let (old, mut pieces, mut functions) = (draft.pieces(), Vec::new(), draft.design.count());
    for (column, terms) in columns.iter().zip(by_column(draft.design.terms())) {
        pieces.extend_from_slice(&old[terms.clone()]);
        let size = column.rung_size(terms.len() - 1, draft.scale.rows as usize);
        let size = size.filter(|size| functions + size <= most_functions);
        if let Some(size) = size.filter(|_| draft.gain_of(terms.end - 1..terms.end) > AGAINST_FINER) {
            push_rung(&mut pieces, column, terms.len() - 1)?;
            functions += size;
        }
    }
    (pieces.len() > old.len()).then_some(pieces)
}

/// The terms that are left when each column has lost the finest rungs that add nothing, but for `spare` of them.
pub(super) fn wanted_terms(draft: &Draft, spare: usize) -> Vec<usize> {
    /// Rungs with more effective parameters than this stay unless the whole column is idle, as doubt about
    /// them belongs in the band.
    const SLIGHT: f64 = 0.5;
    /// Terms that add nothing one by one may lose this much together, before they count as stand-ins.
    const SLACK: f64 = 1.0;
    let idlest = |terms: Range<usize>| {
        let tails = (terms.start + 1..terms.end).map(|first| first..terms.end);
        let is_idle = draft.gain_of(terms.clone()) < 0.0;
        let slight = tails.filter(|tail| is_idle || draft.gamma_of(tail.clone()) < SLIGHT);
        slight.map(|tail| (draft.gain_of(tail.clone()), tail)).find(|(gain, _)| *gain < 0.0)
    };
    let mut idle: Vec<_> = by_column(draft.design.terms()).into_iter().filter_map(idlest).collect();
    idle.sort_by(|a, b| a.0.total_cmp(&b.0));
    loop {
        let is_idle =
            |term: &usize| idle.iter().any(|(_, tail)| (tail.start + spare..tail.end).contains(term));
        let wanted: Vec<_> = (0..draft.design.terms().len()).filter(|term| !is_idle(term)).collect();
        // Of two columns that say the same, either can go, but not both.
        if idle.len() < 2 || draft.loss_with(&wanted) < SLACK {
            return wanted;
        }
        idle.truncate(idle.len() / 2);
    }
}

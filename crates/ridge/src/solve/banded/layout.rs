//! The x axis cut into links, each of which only a few local functions reach.

use std::ops::Range;

use ridge_basis_basis::Span;

use crate::kernel::gallop::first_where;
use crate::kernel::tiles::TALL;
use crate::posterior::sparse::positions;
use crate::reduce::patches::Patches;

/// A link closes once this many functions have begun in it, and this share of those that it took over. Each
/// link copies the square of its front, so a wide band wants long links.
pub(super) const LINK_SIZE: usize = 16;
const LINK_SHARE: f64 = 0.35;

/// The links. Functions that reach everywhere, such as the constant, are in all: they are the band's dense border.
#[derive(Debug)]
pub(super) struct Layout {
    /// Where each but the last ends.
    pub(super) edges: Vec<f64>,
    pub(super) sections: Vec<Section>,
}

/// What one link holds.
#[derive(Debug)]
pub(super) struct Section {
    pub(super) patches: Range<usize>,
    /// The places of the coefficients that reach it, in order of where they end, then 0 for the bias.
    pub(super) front: Vec<usize>,
    /// How many at the head of the front end here.
    pub(super) ending: usize,
    /// Where the last link's kept coefficients stand in the front, then where its target does.
    pub(super) carried: Vec<usize>,
}

impl Layout {
    /// A link also closes at the first number of `equations` if a few functions have begun in it, and at the second
    /// in any case.
    pub(super) fn new(
        patches: &Patches,
        supports: impl Iterator<Item = Span>,
        equations: [usize; 2],
    ) -> Self {
        let reaches = patches.reaches(supports);
        let ascending = |end: fn(&Span) -> f64| {
            let mut ends: Vec<_> = reaches.iter().map(end).zip(0..).collect();
            ends.sort_by(|a, b| a.0.total_cmp(&b.0));
            ends.into_iter().unzip::<f64, usize, Vec<_>, Vec<_>>()
        };
        let ((starts, by_start), (ends, by_end)) =
            (ascending(|reach| reach.low), ascending(|reach| reach.high));
        // Functions go by their rank in `by_end`, so that a front is in order if its numbers are.
        let mut ranks = vec![0; reaches.len()];
        by_end.iter().enumerate().for_each(|(rank, &function)| ranks[function] = rank);
        let (mut edges, mut sections, mut open) = (Vec::new(), Vec::<Section>::new(), Vec::new());
        let (mut first, mut begun) = (0, 0);
        for Cut { edge, patches: end } in cuts(patches, &starts, &ends, equations) {
            let is_last = edge == f64::INFINITY;
            while begun < starts.len() && (is_last || starts[begun] <= edge) {
                open.push(ranks[by_start[begun]]);
                begun += 1;
            }
            open.sort_unstable();
            let front: Vec<_> = open.iter().map(|&rank| by_end[rank] + 1).chain([0]).collect();
            let ending = if is_last { front.len() } else { open.partition_point(|&rank| ends[rank] <= edge) };
            let mut carried =
                sections.last().map_or_else(Vec::new, |last| positions(&last.front[last.ending..], &front));
            carried.push(front.len());
            open.drain(..ending.min(open.len()));
            sections.push(Section { patches: first..end, front, ending, carried });
            edges.extend((!is_last).then_some(edge));
            first = end;
        }
        Self { edges, sections }
    }
}

impl Section {
    /// The functions in the front.
    pub(super) fn functions(&self) -> Vec<usize> {
        self.front.iter().filter_map(|place| place.checked_sub(1)).collect()
    }
}

/// The end of a link.
struct Cut {
    edge: f64,
    /// How many patches lie before it.
    patches: usize,
}

/// `starts` and `ends` are where the functions begin and end, ascending. A gap in the data, or a stretch beyond them, gets
/// links of its own, so no front grows large.
fn cuts(patches: &Patches, starts: &[f64], ends: &[f64], [enough, most]: [usize; 2]) -> Vec<Cut> {
    let (list, mut cuts) = (patches.list(), Vec::new());
    let begun_by = |x: f64, near: usize| first_where(starts, near, |&start| start > x);
    // Functions that begin in the first few of their widths before the data need no link to themselves.
    let before_data = begun_by(list.first().map_or(f64::INFINITY, |first| first.span.low), 0);
    let mut begun = before_data.min(16 * LINK_SIZE).max(begun_by(f64::NEG_INFINITY, 0));
    let (mut first, mut ended) = (0, 0);
    loop {
        let start_of = |next: usize| starts.get(begun + next).copied().unwrap_or(f64::INFINITY);
        let node_of = |next: usize| {
            patches
                .nodes()
                .get(patches.equations(first..first).start.saturating_add(next))
                .copied()
                .unwrap_or(f64::INFINITY)
        };
        let size = LINK_SIZE.max((LINK_SHARE * begun.saturating_sub(ended) as f64) as usize);
        let wanted = start_of(size).min(start_of(TALL).max(node_of(enough))).min(node_of(most));
        // A cut parts no patch.
        first = first_where(list, first, |patch| patch.span.low > wanted);
        let edge = list[..first].last().map_or(wanted, |last| wanted.max(last.span.high));
        if edge == f64::INFINITY {
            cuts.push(Cut { edge, patches: list.len() });
            return cuts;
        }
        first = first_where(list, first, |patch| patch.span.high > edge);
        cuts.push(Cut { edge, patches: first });
        (begun, ended) = (begun_by(edge, begun), first_where(ends, ended, |&end| end > edge));
    }
}

//! Patches that follow the data: long where the curve is smooth, single rows where it is not.

use ridge_basis_basis::Span;

use crate::block::Block;
use crate::panels::{BUFFER, Panel, TERMS};
use crate::sorted::{Row, sorted};
use crate::spikes::without_spikes;
use crate::survey::frame_of;
use crate::{Data, Patches, parallel};

/// A stretch with fewer rows than this keeps them as they are.
const FEWEST: usize = 3 * TERMS;
/// The rows are cut into at least this many stretches, so that the noise can vary between them.
const STRETCHES: usize = 64;
/// A stretch is smooth if this many of its polynomials leave only noise. The others are a margin.
const SMOOTH_TERMS: usize = 4;

impl Patches {
    /// The rows in order of x, with every stretch on which they show no detail made one patch.
    ///
    /// A patch then serves functions down to about a third of its length, and the data hold nothing finer.
    ///
    /// Lone spikes are left out, and their rows returned.
    pub fn condense(data: &Data) -> (Self, Vec<usize>) {
        let mut values = sorted(data);
        let (rows, spikes) = without_spikes(values.as_chunks_mut().0, data);
        let others = || Span::of(rows.iter().map(|row| row[1]));
        let frame = frame_of(if spikes.is_empty() { data.t_span() } else { others() });
        // A cut moves forward to the end of a run of equal x.
        let cut = |stretch: usize| match rows.len() * stretch / STRETCHES {
            0 => 0,
            at => rows.partition_point(|row| row[0] <= rows[at - 1][0]),
        };
        let divide_all = |stretches: std::ops::Range<usize>| {
            let (mut leaves, mut block) = (Vec::new(), Block::default());
            let runs = stretches
                .map(|stretch| &rows[cut(stretch)..cut(stretch + 1)])
                .filter(|rows| !rows.is_empty());
            runs.for_each(|rows| divide(rows, frame, &mut block, &mut leaves));
            leaves
        };
        let longest = if rows.len() < 1 << 15 { STRETCHES } else { 1 };
        let leaves = parallel::reduce(0..STRETCHES, longest, &divide_all, &|mut leaves, more| {
            leaves.extend(more);
            leaves
        });

        let (mut patches, mut block) = (Self::new(frame), Block::default());
        for (room, (rows, panel)) in rooms(&leaves).into_iter().zip(leaves) {
            patches.push_graded(rows, panel, room, &mut block);
        }
        patches.resolution = resolution(rows) / frame.1;
        (patches, spikes)
    }

    /// Adds smooth rows, halved until no patch is longer than the room on either side.
    fn push_graded(&mut self, rows: &[Row], panel: Option<Box<Panel>>, room: [f64; 2], block: &mut Block) {
        let span = span_of(rows);
        if stay_single(rows) {
            rows.chunk_by(|a, b| a[0] == b[0]).for_each(|rows| self.push_point(rows));
        } else if span.length() <= room[0].min(room[1]) {
            self.push_panel(
                span,
                &panel.unwrap_or_else(|| panel_of(rows, (self.level(), self.unit()), block)),
            );
        } else {
            let (left, right) = halves(rows);
            self.push_graded(left, None, [room[0], room[1] + span_of(right).length()], block);
            self.push_graded(right, None, [room[0] + span_of(left).length(), room[1]], block);
        }
    }
}

/// Some rows, with their panel if they are smooth, or without if they are to stay single.
type Leaf<'a> = (&'a [Row], Option<Box<Panel>>);

fn divide<'a>(rows: &'a [Row], frame: (f64, f64), block: &mut Block, leaves: &mut Vec<Leaf<'a>>) {
    match (!stay_single(rows)).then(|| panel_of(rows, frame, block)) {
        Some(panel) if !is_smooth(rows, span_of(rows), frame, &panel) => {
            let (left, right) = halves(rows);
            divide(left, frame, block, leaves);
            divide(right, frame, block, leaves);
        }
        panel => leaves.push((rows, panel)),
    }
}

/// How long a patch may be at the left and right end of each leaf.
///
/// A function that suits a short patch reaches into the next ones, so lengths may only grow with the
/// distance from it. Beside single rows, where functions can be of any width, they start from zero.
fn rooms(leaves: &[Leaf]) -> Vec<[f64; 2]> {
    let spans: Vec<_> = leaves.iter().map(|leaf| span_of(leaf.0)).collect();
    let beyond = |leaf: usize, room: f64| {
        if leaves[leaf].1.is_some() { spans[leaf].length() + room.min(spans[leaf].length()) } else { 0.0 }
    };
    let mut rooms = vec![[f64::INFINITY; 2]; leaves.len()];
    for (next, back) in (1..leaves.len()).zip((1..leaves.len()).rev()) {
        rooms[next][0] = beyond(next - 1, rooms[next - 1][0]) + (spans[next].low - spans[next - 1].high);
        rooms[back - 1][1] = beyond(back, rooms[back][1]) + (spans[back].low - spans[back - 1].high);
    }
    rooms
}

fn span_of(rows: &[Row]) -> Span {
    Span { low: rows[0][0], high: rows[rows.len() - 1][0] }
}

/// Whether the x are too few for a panel to gain, or so close that rounding would move its nodes.
fn stay_single(rows: &[Row]) -> bool {
    let span = span_of(rows);
    span.length() <= (1e-11 * span.low.abs()).max(1e-300)
        || rows.chunk_by(|a, b| a[0] == b[0]).nth(FEWEST).is_none()
}

fn panel_of(rows: &[Row], frame: (f64, f64), block: &mut Block) -> Box<Panel> {
    let mut panel = Box::new(Panel::EMPTY);
    rows.chunks(BUFFER).for_each(|some| panel.absorb(some, span_of(rows), frame, block));
    panel
}

/// Two runs of about equal length, neither empty, that part no equal x.
fn halves(rows: &[Row]) -> (&[Row], &[Row]) {
    let (middle, last) = (rows[rows.len() / 2][0], rows[rows.len() - 1][0]);
    rows.split_at(rows.partition_point(|row| if middle < last { row[0] <= middle } else { row[0] < middle }))
}

/// The step to which the targets were rounded, if neighbours are often equal and often one step apart;
/// else zero.
fn resolution(rows: &[Row]) -> f64 {
    let steps = || rows.windows(2).map(|pair| (pair[1][1] - pair[0][1]).abs());
    if steps().filter(|&step| step == 0.0).count() <= 2 + rows.len() / 100 {
        return 0.0;
    }
    let least = steps().filter(|&step| step > 0.0).fold(f64::INFINITY, f64::min);
    if steps().filter(|&step| step > 0.0 && step < 1.01 * least).count() >= 6 { least } else { 0.0 }
}

/// Whether the residuals of a cubic look like noise in sums over 1, 2, 4, … neighbouring rows.
fn is_smooth(rows: &[Row], span: Span, (level, unit): (f64, f64), panel: &Panel) -> bool {
    let triangle = &panel.triangle;
    let mut c = [0.0; SMOOTH_TERMS];
    for j in (0..SMOOTH_TERMS).rev() {
        let known: f64 = (j + 1..SMOOTH_TERMS).map(|k| triangle[j][k] * c[k]).sum();
        c[j] = (triangle[j][TERMS] - known) / triangle[j][j];
    }
    let (middle, gain, per_unit) = (span.at(0.5), 2.0 / span.length(), unit.recip());
    let residual = |&[x, t, root_weight]: &Row| {
        let u = (x - middle) * gain;
        let cubic = c[0] + c[1] * u + c[2] * (2.0 * u * u - 1.0) + c[3] * u * (4.0 * u * u - 3.0);
        ((t - level) * per_unit - cubic) * root_weight
    };
    let mut sums: Vec<f64> = rows.iter().map(residual).collect();
    let total: f64 = sums.iter().map(|residual| residual * residual).sum();
    if total <= (1e-10 * triangle[0][0]).powi(2) {
        return true;
    }
    let mut noise = total / (rows.len() - SMOOTH_TERMS) as f64;
    let higher: f64 = triangle[SMOOTH_TERMS..TERMS].iter().map(|row| row[TERMS].powi(2)).sum();
    if !(0.0..30.0).contains(&(higher / (triangle[TERMS][TERMS].powi(2) / (rows.len() - TERMS) as f64))) {
        return false;
    }
    // Among so many sums, pure noise passes both bounds nearly always.
    let loudest = 2.0 * (rows.len() as f64).ln() + 12.0;
    while sums.len() >= 4 {
        let (energy, peak) =
            sums.iter().fold((0.0, 0f64), |(energy, peak), sum| (energy + sum * sum, peak.max(sum * sum)));
        let count = sums.len() as f64;
        if !(energy <= noise * (count + 4.0 * (2.0 * count).sqrt()) && peak <= noise * loudest) {
            return false;
        }
        sums = sums.chunks_exact(2).map(|pair| pair[0] + pair[1]).collect();
        noise *= 2.0;
    }
    true
}

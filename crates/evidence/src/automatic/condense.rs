//! Patches that follow the data: long where the curve is smooth, single rows where it is not.

use ridge_basis_basis::{Basis, Joined, Span};
use ridge_basis_ridge::{Correlation, Filter, Frame, Panel, Patches, Rows, TERMS, parallel};

/// A stretch with no more different x than this keeps its rows as they are.
const FEWEST: usize = 3 * TERMS;
/// The rows are cut into at least this many stretches.
const STRETCHES: usize = 64;
/// A stretch is smooth if this many of its polynomials leave only noise. The others are a margin.
const SMOOTH_TERMS: usize = 4;
/// How long a patch may be beside the finest scale of a function that it must hold.
const HOLDS: f64 = 2.5;
/// Patches limit the functions about them, which is worth it only if at most this share of the rows is left.
const WORTHWHILE: f64 = 0.85;

/// The rows, with every stretch on which they show no detail made one patch.
///
/// A patch then serves functions down to about a third of its length, and the data hold nothing finer.
pub(super) fn condense(
    rows: Rows,
    frame: Frame,
    correlation: Option<Correlation>,
    needed: &dyn Basis,
) -> Patches {
    let mut patches = Patches::new(frame, correlation);
    if rows.count() <= STRETCHES * FEWEST {
        patches.push_points(rows);
        return patches;
    }
    // A cut moves forward to the end of a run of equal x.
    let cut = |stretch: usize| match rows.count() * stretch / STRETCHES {
        0 => 0,
        at => rows.x.partition_point(|&x| x <= rows.x[at - 1]),
    };
    let divider = Divider { frame, correlation, needed };
    let divide_all = |stretches: std::ops::Range<usize>| {
        let mut leaves = Vec::new();
        let runs = stretches.map(|stretch| rows.slice(cut(stretch)..cut(stretch + 1)));
        runs.filter(|run| run.count() > 0).for_each(|run| divider.divide(run, &mut leaves));
        leaves
    };
    let longest = if rows.count() < 1 << 15 { STRETCHES } else { 1 };
    let leaves = parallel::gather(0..STRETCHES, longest, divide_all);
    for (room, leaf) in rooms(&leaves).into_iter().zip(leaves) {
        // One that bends is halved.
        let longest = leaf.rows.span().length() * if leaf.bends { 0.7 } else { 1.0 };
        push_graded(&mut patches, leaf.rows, leaf.panel.as_deref(), room, longest);
    }
    if patches.nodes().len() as f64 > WORTHWHILE * rows.count() as f64 {
        patches = Patches::new(frame, correlation);
        patches.push_points(rows);
    }
    patches
}

/// Whether a cubic leaves only white noise of some rows, at more than [`TERMS`] different x.
pub(super) fn is_smooth(rows: Rows) -> bool {
    let frame = Frame::of(Span::of_slice(rows.t));
    let divider = Divider { frame, correlation: None, needed: &Joined::new([]) };
    divider.is_smooth(rows, &Panel::of(rows, frame))
}

/// Some rows, with their panel if they are smooth, or without if they are to stay single.
struct Leaf<'a> {
    rows: Rows<'a>,
    panel: Option<Box<Panel>>,
    /// Whether a line is not enough. Such a stretch may be a cubic only by chance, amid detail that is finer.
    bends: bool,
}

/// How long a patch may be at each end of a leaf.
#[derive(Clone, Copy)]
struct Room {
    left: f64,
    right: f64,
}

struct Divider<'a> {
    frame: Frame,
    correlation: Option<Correlation>,
    needed: &'a dyn Basis,
}

impl Divider<'_> {
    fn divide<'a>(&self, rows: Rows<'a>, leaves: &mut Vec<Leaf<'a>>) {
        if stay_single(rows) {
            return leaves.push(Leaf { rows, panel: None, bends: false });
        }
        let holds =
            self.needed.finest_scale(rows.span()).is_some_and(|scale| rows.span().length() <= HOLDS * scale);
        match holds.then(|| Panel::of(rows, self.frame)).filter(|panel| self.is_smooth(rows, panel)) {
            Some(panel) => {
                leaves.push(Leaf { rows, bends: self.bends(rows, &panel), panel: Some(Box::new(panel)) })
            }
            None => halves(rows).into_iter().for_each(|half| self.divide(half, leaves)),
        }
    }

    /// Whether the square and the cube of a smooth panel explain more than noise would.
    fn bends(&self, rows: Rows, panel: &Panel) -> bool {
        /// They explain less than this many variances of pure noise, all but once in 1,000.
        const BEND: f64 = 14.0;
        let bend: f64 = panel.triangle[2..SMOOTH_TERMS].iter().map(|row| row[TERMS].powi(2)).sum();
        // Within the length of a correlation, the noise itself bends.
        self.correlation.is_none_or(|correlation| correlation.length < rows.span().length())
            && bend > BEND * panel.leftover() / (rows.count() - TERMS) as f64
    }

    /// The weighted residuals of the panel's cubic, made independent.
    fn residuals(&self, rows: Rows, Panel { triangle, .. }: &Panel) -> Vec<f64> {
        let mut c = [0.0; SMOOTH_TERMS];
        for j in (0..SMOOTH_TERMS).rev() {
            let known: f64 = (j + 1..SMOOTH_TERMS).map(|k| triangle[j][k] * c[k]).sum();
            c[j] = (triangle[j][TERMS] - known) / triangle[j][j];
        }
        let (middle, gain, per_unit) =
            (rows.span().at(0.5), 2.0 / rows.span().length(), self.frame.unit.recip());
        let residual = |(x, t): (&f64, &f64)| {
            let u = (x - middle) * gain;
            (t - self.frame.level) * per_unit
                - (c[0] + c[1] * u + c[2] * (2.0 * u * u - 1.0) + c[3] * u * (4.0 * u * u - 3.0))
        };
        let mut residuals: Vec<_> = rows.x.iter().zip(rows.t).map(residual).collect();
        residuals
            .iter_mut()
            .zip(rows.root_weights.unwrap_or_default())
            .for_each(|(residual, root)| *residual *= root);
        if let Some(mut filter) = self.correlation.map(Filter::new) {
            let mut state = 0.0;
            residuals
                .iter_mut()
                .zip(rows.x)
                .for_each(|(residual, &x)| *residual = filter.advance(x).whiten(*residual, &mut state));
        }
        residuals
    }

    /// Whether the residuals of a cubic look like noise in sums over 1, 2, 4, … neighbouring rows.
    fn is_smooth(&self, rows: Rows, panel: &Panel) -> bool {
        /// Eight more terms explain less than this many variances of pure noise, all but once in 5,000.
        const HIGHER_TERMS: f64 = 30.0;
        let higher: f64 = panel.triangle[SMOOTH_TERMS..TERMS].iter().map(|row| row[TERMS].powi(2)).sum();
        if higher + panel.leftover() <= (1e-10 * panel.triangle[0][0]).powi(2) {
            return true;
        }
        let is_cubic = higher < HIGHER_TERMS * panel.leftover() / (rows.count() - TERMS) as f64;
        if !is_cubic && self.correlation.is_none() {
            return false;
        }
        let mut sums = self.residuals(rows, panel);
        let mut noise =
            ndarray::aview1(&sums).dot(&ndarray::aview1(&sums)) / (rows.count() - SMOOTH_TERMS) as f64;
        // Among so many sums, pure noise passes both bounds nearly always.
        let loudest = 2.0 * (rows.count() as f64).ln() + 12.0;
        while sums.len() >= 4 {
            let (energy, count) = (ndarray::aview1(&sums).dot(&ndarray::aview1(&sums)), sums.len() as f64);
            let is_quiet = sums.iter().fold(true, |is_quiet, sum| is_quiet & (sum * sum <= noise * loudest));
            if !(is_quiet && energy <= noise * (count + 4.0 * (2.0 * count).sqrt())) {
                return false;
            }
            sums = sums.chunks_exact(2).map(|pair| pair[0] + pair[1]).collect();
            noise *= 2.0;
        }
        true
    }
}

/// Adds smooth rows, halved until no patch is longer than `longest`, or than the room on either side.
fn push_graded(patches: &mut Patches, rows: Rows, panel: Option<&Panel>, room: Room, longest: f64) {
    if stay_single(rows) {
        patches.push_points(rows);
    } else if rows.span().length() <= room.left.min(room.right).min(longest) {
        patches.push_stretch(rows, panel);
    } else {
        let [left, right] = halves(rows);
        push_graded(patches, left, None, Room { right: room.right + right.span().length(), ..room }, longest);
        push_graded(patches, right, None, Room { left: room.left + left.span().length(), ..room }, longest);
    }
}

/// A function that suits a short patch reaches into the next ones, so lengths may only grow with the
/// distance from it. Beside single rows, where functions can be of any width, they start from zero.
fn rooms(leaves: &[Leaf]) -> Vec<Room> {
    let spans: Vec<Span> = leaves.iter().map(|leaf| leaf.rows.span()).collect();
    let beyond = |leaf: usize, room: f64| {
        if leaves[leaf].panel.is_some() { spans[leaf].length() + room.min(spans[leaf].length()) } else { 0.0 }
    };
    let mut rooms = vec![Room { left: f64::INFINITY, right: f64::INFINITY }; leaves.len()];
    for (next, back) in (1..leaves.len()).zip((1..leaves.len()).rev()) {
        rooms[next].left = beyond(next - 1, rooms[next - 1].left) + (spans[next].low - spans[next - 1].high);
        rooms[back - 1].right = beyond(back, rooms[back].right) + (spans[back].low - spans[back - 1].high);
    }
    rooms
}

/// Whether the x are too few for a panel to gain, or so close that rounding would move its nodes.
fn stay_single(rows: Rows) -> bool {
    let span = rows.span();
    span.length() <= (1e-11 * span.low.abs()).max(1e-300) || rows.groups().nth(FEWEST).is_none()
}

/// Two runs of about equal length, neither empty, that part no equal x.
fn halves(rows: Rows) -> [Rows; 2] {
    let (middle, last) = (rows.x[rows.count() / 2], rows.span().high);
    let cut = rows.x.partition_point(|&x| if middle < last { x <= middle } else { x < middle });
    [rows.slice(0..cut), rows.slice(cut..rows.count())]
}

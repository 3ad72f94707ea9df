//! The baseline: the curve itself, but for a bridge under each peak or group of overlapping peaks.
//!
//! Every place here is an index into the profile's grid.

use ridge_basis_basis::Basis;

use super::bridge::{Bridge, bridge_for};
use super::profile::Profile;
use super::summits::Summit;

/// A peak's feet are at least so many half widths out, where a Gaussian is down to 0.02% of its height.
const REACH: f64 = 3.5;
/// The half widths and the baseline depend on each other. Those of closely blended peaks settle in five rounds.
const ROUNDS: usize = 8;
/// They start from the widths at this share of the prominence below the top, and grow. So a line on the
/// crest of a hump gets its own feet, if it has that share of their joint height.
const FIRST_DROP: f64 = 0.25;
/// A peak that is so many times sharper than one that it overlaps rides on it.
const SHARPER: f64 = 4.0;
/// A foot follows a tail in strides of this share of its distance from the peak.
const STRIDE: f64 = 0.5;
/// The points that bend a bridge lie this share of its length beyond its feet, and at least half as far,
/// since nearer ones would magnify the curve's errors.
const FLANK: f64 = 0.5;

/// A peak, and the lowest points between it and its neighbours, or the ends of the data.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cell {
    pub(super) top: usize,
    prominence: f64,
    pub(super) limits: [usize; 2],
}

impl Cell {
    /// On each side, the first point before the limit at which `is_down` holds.
    pub(super) fn first_down(self, is_down: impl Fn(usize) -> bool) -> [Option<usize>; 2] {
        let [low, high] = self.limits;
        [
            (low..self.top).rev().find(|&index| is_down(index)),
            (self.top + 1..=high).find(|&index| is_down(index)),
        ]
    }
}

impl<B: Basis> Profile<'_, B> {
    fn cells(&self, peaks: &[Summit]) -> Vec<Cell> {
        let lowest = |pair: &[Summit]| {
            let between = pair[0].index + 1..pair[1].index;
            between.min_by(|&a, &b| self.y[a].mean.total_cmp(&self.y[b].mean)).unwrap_or(pair[0].index)
        };
        let limits: Vec<_> =
            [0].into_iter().chain(peaks.windows(2).map(lowest)).chain([self.x.len() - 1]).collect();
        peaks
            .iter()
            .zip(limits.windows(2))
            .map(|(peak, ends)| Cell {
                top: peak.index,
                prominence: peak.prominence,
                limits: [ends[0], ends[1]],
            })
            .collect()
    }

    fn bridge(&self, feet: [usize; 2], flanks: impl IntoIterator<Item = usize>) -> Bridge {
        let points = feet.into_iter().chain(flanks).map(|index| (self.x[index], self.y[index].mean));
        Bridge::new(feet, points.collect())
    }

    /// The height above a bridge, which is zero beyond its feet.
    pub(super) fn net(&self, bridge: &Bridge, index: usize) -> f64 {
        let [first, last] = bridge.feet;
        if first < index && index < last { self.y[index].mean - bridge.level(self.x[index]) } else { 0.0 }
    }

    /// The next of `peaks` to be measured, with their cells and bridges: those that ride on far broader ones,
    /// or else all.
    pub(super) fn top_layer(&self, peaks: &[Summit]) -> (Vec<Cell>, Vec<Bridge>) {
        let mut cells = self.cells(peaks);
        loop {
            let bridges = self.bridges(&cells);
            let groups = bridges.iter().map(|bridge| self.riders(bridge, tops_within(&cells, bridge.feet)));
            let mut riders: Vec<_> = groups.flatten().collect();
            riders.dedup_by_key(|cell| cell.top);
            if riders.is_empty() || riders.len() == cells.len() {
                return (cells, bridges);
            }
            cells = riders;
        }
    }

    /// The peaks over a bridge that are far sharper than the broadest there. The measure is the half width
    /// of the parabola from the top down to the bridge, which a neighbour can only make larger.
    fn riders(&self, bridge: &Bridge, cells: &[Cell]) -> Vec<Cell> {
        let breadth = |cell: &Cell| {
            let [left, right] = self.half_widths(*cell, self.is_below(*cell, cell.prominence / 2.0));
            left.midpoint(right) * (self.net(bridge, cell.top) / cell.prominence).max(1.0).sqrt()
        };
        let broadest = cells.iter().map(breadth).fold(0.0, f64::max);
        cells.iter().filter(|cell| SHARPER * breadth(cell) < broadest).copied().collect()
    }

    /// Whether a point is so far below the top of a cell.
    fn is_below(&self, cell: Cell, drop: f64) -> impl Fn(usize) -> bool {
        move |index| self.y[index].mean <= self.y[cell.top].mean - drop
    }

    /// The bridges under some peaks, in order of x.
    fn bridges(&self, cells: &[Cell]) -> Vec<Bridge> {
        let mut feet: Vec<_> = cells.iter().map(|&cell| self.first_feet(cell)).collect();
        let mut bridges = self.bridges_between(feet.clone(), cells);
        for _ in 1..ROUNDS {
            let by_height = |cell: &Cell| {
                let bridge = bridge_for(&bridges, cell.top);
                let half = self.net(bridge, cell.top) / 2.0;
                self.feet(*cell, |index| self.net(bridge, index) <= half)
            };
            let next: Vec<_> = cells.iter().map(by_height).collect();
            if next == feet {
                break;
            }
            (bridges, feet) = (self.bridges_between(next.clone(), cells), next);
        }
        bridges
    }

    /// The feet that the rounds start from. To be a line on a hump, a peak needs the hump in view on both sides.
    /// Where the data end within its feet, it starts from half its prominence, as a peak that stands alone.
    fn first_feet(&self, cell: Cell) -> [usize; 2] {
        let at = |share: f64| self.feet(cell, self.is_below(cell, share * cell.prominence));
        let [first, last] = at(FIRST_DROP);
        if first > 0 && last < self.x.len() - 1 { [first, last] } else { at(0.5) }
    }

    /// The distances to where a peak `is_down`. A side that a neighbour hides mirrors the other.
    fn half_widths(&self, cell: Cell, is_down: impl Fn(usize) -> bool) -> [f64; 2] {
        let [left, right] = cell.first_down(is_down);
        let ends = [left.or(right).unwrap_or(cell.limits[0]), right.or(left).unwrap_or(cell.limits[1])];
        ends.map(|end| (self.x[end] - self.x[cell.top]).abs())
    }

    /// A peak's own feet, given where it `is_down` by half.
    fn feet(&self, cell: Cell, is_down: impl Fn(usize) -> bool) -> [usize; 2] {
        let (top, [left, right]) = (self.x[cell.top], self.half_widths(cell, is_down));
        [
            self.index_near(top - REACH * left).min(cell.top - 1),
            self.index_near(top + REACH * right).max(cell.top + 1),
        ]
    }

    fn bridges_between(&self, feet: Vec<[usize; 2]>, cells: &[Cell]) -> Vec<Bridge> {
        let mut groups = merged(feet);
        for group in 0..groups.len() {
            groups[group] =
                self.with_tails(groups[group], self.room(&groups, group), tops_within(cells, groups[group]));
        }
        let (groups, mut bridges) = (merged(groups), Vec::new());
        for (group, &feet) in groups.iter().enumerate() {
            let bent = self.bent(feet, self.room(&groups, group));
            if self.deepest_under(&bent).is_none() {
                bridges.push(bent)
            } else {
                self.add_hull(feet, cells, &mut bridges)
            }
        }
        bridges
    }

    /// How far a group may reach: to its neighbours, or the ends of the data.
    pub(super) fn room(&self, groups: &[[usize; 2]], group: usize) -> [usize; 2] {
        let before = group.checked_sub(1).map_or(0, |before| groups[before][1]);
        [before, groups.get(group + 1).map_or(self.x.len() - 1, |after| after[0])]
    }

    /// Moves each foot out while the profile beyond it sinks below the chord and flattens, as a tail does.
    /// A baseline that bends up does not sink, and one that bends down does not flatten.
    fn with_tails(&self, mut feet: [usize; 2], room: [usize; 2], cells: &[Cell]) -> [usize; 2] {
        let tops = [cells[0].top, cells[cells.len() - 1].top];
        let rise =
            |feet: [usize; 2], index: usize| self.y[index].mean - self.bridge(feet, []).level(self.x[index]);
        let further = |feet: [usize; 2], side: usize| {
            let (foot, stride) = (feet[side], STRIDE * (self.x[feet[side]] - self.x[tops[side]]));
            let [next, beyond] = [1.0, 2.0]
                .map(|strides| self.index_near(self.x[foot] + strides * stride).clamp(room[0], room[1]));
            let sinks = -rise(feet, next) > self.y[next].sd.hypot(self.y[foot].sd) + self.ripple;
            (next != foot && sinks && (next == beyond || rise([foot, next], beyond) > 0.0)).then_some(next)
        };
        while let moved @ ([Some(_), _] | [_, Some(_)]) = [0, 1].map(|side| further(feet, side)) {
            feet = [0, 1].map(|side| moved[side].unwrap_or(feet[side]));
        }
        feet
    }

    /// The bridge that bends as the profile does on each side where there is room to see that.
    pub(super) fn bent(&self, feet: [usize; 2], room: [usize; 2]) -> Bridge {
        let reach = FLANK * (self.x[feet[1]] - self.x[feet[0]]);
        let flank = |(foot, direction): (usize, f64)| {
            let index = self.index_near(self.x[foot] + direction * reach).clamp(room[0], room[1]);
            ((self.x[index] - self.x[foot]).abs() > reach / 2.0).then_some(index)
        };
        self.bridge(feet, feet.into_iter().zip([-1.0, 1.0]).filter_map(flank))
    }

    /// The point that lies furthest below a bridge, of those that clearly do.
    fn deepest_under(&self, bridge: &Bridge) -> Option<usize> {
        let (clearly, [first, last]) = (self.clear_rise(), bridge.feet);
        let doubt = self.y[first].sd.min(self.y[last].sd);
        let nets = (first + 1..last).map(|index| (index, self.net(bridge, index)));
        let under = nets.filter(|&(index, net)| -net > clearly * self.y[index].sd.hypot(doubt) + self.ripple);
        under.min_by(|(_, one), (_, other)| one.total_cmp(other)).map(|(index, _)| index)
    }

    /// Adds the chords of a band that is stretched beneath the profile, where they span a peak.
    fn add_hull(&self, feet: [usize; 2], cells: &[Cell], bridges: &mut Vec<Bridge>) {
        let mut waiting = vec![feet];
        while let Some(feet @ [first, last]) = waiting.pop() {
            if tops_within(cells, feet).is_empty() {
                continue;
            }
            match self.deepest_under(&self.bridge(feet, [])) {
                Some(valley) => waiting.extend([[valley, last], [first, valley]]),
                None => bridges.push(self.bridge(feet, [])),
            }
        }
    }
}

fn tops_within(cells: &[Cell], [first, last]: [usize; 2]) -> &[Cell] {
    &cells[cells.partition_point(|cell| cell.top < first)..cells.partition_point(|cell| cell.top <= last)]
}

/// Joins the stretches that overlap or touch.
fn merged(mut stretches: Vec<[usize; 2]>) -> Vec<[usize; 2]> {
    stretches.sort_unstable();
    stretches.dedup_by(|[first, last], [_, end]| {
        let overlaps = first <= end;
        *end = if overlaps { (*end).max(*last) } else { *end };
        overlaps
    });
    stretches
}

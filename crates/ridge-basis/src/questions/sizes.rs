//! A peak's height, width and area. Each changes linearly with the curve, which gives its uncertainty.

use rayon::prelude::*;
use ridge_basis_basis::{Basis, Span};
use ridge_basis_ridge::Estimate;

use super::baseline::Cell;
use super::bridge::{Bridge, bridge_for};
use super::line::Line;
use super::peaks::Peak;
use super::profile::{Profile, zeros};

/// Five-point quadrature is good to nine digits over so many steps of the grid.
const STEPS_A_RULE: usize = 4;
/// The lines and their tails depend on each other. Each round leaves about a fifth of the error.
const ROUNDS: usize = 3;

/// Where a peak is at half its height, and the slope there of its height above the baseline.
#[derive(Clone, Copy)]
struct Side {
    x: f64,
    slope: f64,
}

impl<B: Basis> Profile<'_, B> {
    /// The peaks at these positions. Their `bridges` are given their tails.
    pub(super) fn measure(
        &self,
        positions: &[Estimate],
        cells: &[Cell],
        bridges: &mut [Bridge],
    ) -> Vec<Peak> {
        let x: Vec<_> = positions.iter().map(|position| position.mean).collect();
        let (tops, left) = (self.at(&x), self.left_at(&x));
        let outline = |bridges: &[Bridge]| {
            let bridges: Vec<_> = cells.iter().map(|cell| bridge_for(bridges, cell.top)).collect();
            let heights: Vec<_> = (0..cells.len()).map(|k| left[k] - bridges[k].level(x[k])).collect();
            let sides = self.sides(cells, &bridges, &heights);
            let line = |k: usize| Line {
                centre: x[k],
                height: heights[k],
                half_width: self.half_width(cells[k], x[k], sides[k]),
            };
            (Vec::from_iter((0..cells.len()).map(line)), sides)
        };
        let (mut lines, mut sides) = outline(bridges);
        for _ in 0..ROUNDS {
            self.fit_tails(&lines, bridges);
            (lines, sides) = outline(bridges);
            if bridges.iter().all(|bridge| bridge.share.mean == 0.0) {
                break;
            }
        }
        let bridges: Vec<_> = cells.iter().map(|cell| bridge_for(bridges, cell.top)).collect();
        let ends = self.ends(cells, &bridges);
        let peak = |k: usize| {
            let (position, bridge) = (positions[k], bridges[k]);
            let height_sd = self.net_sd(bridge, &[(position.mean, 1.0)]);
            let (width, area) =
                (self.width(bridge, position, sides[k]), self.area(bridge, lines[k], ends[k]));
            Peak {
                x: position.mean,
                x_sd: position.sd,
                mean: self.sign * tops[k].mean,
                sd: tops[k].sd,
                height: lines[k].height,
                height_sd,
                width: width.mean,
                width_sd: width.sd,
                area: area.mean,
                area_sd: area.sd,
            }
        };
        (0..cells.len()).into_par_iter().map(peak).collect()
    }

    /// The left and right side of each peak, where no neighbour hides them.
    fn sides(&self, cells: &[Cell], bridges: &[&Bridge], heights: &[f64]) -> Vec<[Option<Side>; 2]> {
        // The peak, the side, and the step of the grid in which it falls through half its height.
        let mut steps = Vec::new();
        for (k, cell) in cells.iter().enumerate() {
            let [left, right] = cell.first_down(|index| self.net(bridges[k], index) <= heights[k] / 2.0);
            steps.extend(left.map(|index| (k, 0, [index + 1, index])));
            steps.extend(right.map(|index| (k, 1, [index - 1, index])));
        }
        let excess = |x: &[f64]| {
            let all = self.left_at(x).into_iter().zip(x).zip(&steps);
            all.map(|((y, &x), &(k, ..))| y - bridges[k].level(x) - heights[k] / 2.0).collect()
        };
        let places = zeros(steps.iter().map(|(.., step)| step.map(|index| self.x[index])).collect(), excess);
        let mut sides = vec![[None; 2]; cells.len()];
        for (&(k, side, [from, to]), x) in steps.iter().zip(places) {
            let slope = (self.net(bridges[k], to) - self.net(bridges[k], from)) / (self.x[to] - self.x[from]);
            sides[k][side] = Some(Side { x, slope });
        }
        sides
    }

    /// Half the width of a peak at `centre`. If both sides are hidden, they are taken to be at the valleys.
    fn half_width(&self, cell: Cell, centre: f64, [left, right]: [Option<Side>; 2]) -> f64 {
        let ends = [(left.or(right), cell.limits[0]), (right.or(left), cell.limits[1])];
        let [left, right] =
            ends.map(|(side, limit)| (side.map_or(self.x[limit], |side| side.x) - centre).abs());
        left.midpoint(right)
    }

    /// The standard deviation of a weighted sum of heights above a bridge, given as `(x, weight)`.
    fn net_sd(&self, bridge: &Bridge, heights: &[(f64, f64)]) -> f64 {
        let sum = self.sum(heights.iter().flat_map(|&(x, weight)| bridge.net_terms(x, weight)));
        bridge.with_tails(sum, heights.iter().map(|&(x, weight)| weight * bridge.lift(x)).sum()).sd
    }

    fn width(&self, bridge: &Bridge, position: Estimate, sides: [Option<Side>; 2]) -> Estimate {
        // A side moves by the change in half the height, less that in its own, over its slope.
        let moved = |side: Side, weight: f64| {
            [(position.mean, weight / (2.0 * side.slope)), (side.x, -weight / side.slope)]
        };
        match sides {
            [Some(left), Some(right)] => Estimate {
                mean: right.x - left.x,
                sd: self.net_sd(bridge, [moved(right, 1.0), moved(left, -1.0)].as_flattened()),
            },
            [Some(only), None] | [None, Some(only)] => {
                let sd = self.net_sd(bridge, &moved(only, 1.0)).hypot(position.sd);
                Estimate { mean: 2.0 * (only.x - position.mean).abs(), sd: 2.0 * sd }
            }
            [None, None] => Estimate { mean: f64::NAN, sd: f64::NAN },
        }
    }

    /// Where each peak's area starts and ends: at a foot, or at the valley beside an overlapping peak.
    fn ends(&self, cells: &[Cell], bridges: &[&Bridge]) -> Vec<[Estimate; 2]> {
        let at_feet = |bridge: &&Bridge| bridge.feet.map(|foot| Estimate { mean: self.x[foot], sd: 0.0 });
        let mut ends: Vec<_> = bridges.iter().map(at_feet).collect();
        let overlapping: Vec<_> =
            (1..cells.len()).filter(|&k| bridges[k - 1].feet == bridges[k].feet).collect();
        let valleys = self.turns(&overlapping.iter().map(|&k| cells[k].limits[0]).collect::<Vec<_>>(), -1.0);
        for (k, valley) in overlapping.into_iter().zip(valleys) {
            // However flat the valley, it is somewhere between the two.
            let anywhere = (self.x[cells[k].top] - self.x[cells[k - 1].top]) / 12f64.sqrt();
            let valley = Estimate { sd: valley.sd.min(anywhere), ..valley };
            (ends[k - 1][1], ends[k][0]) = (valley, valley);
        }
        ends
    }

    fn area(&self, bridge: &Bridge, line: Line, ends: [Estimate; 2]) -> Estimate {
        let whole = Span { low: ends[0].mean, high: ends[1].mean };
        let inner =
            self.x[self.index_near(whole.low)..self.index_near(whole.high)].iter().step_by(STEPS_A_RULE);
        let cuts: Vec<_> =
            [whole.low].into_iter().chain(inner.copied().skip(1)).chain([whole.high]).collect();
        let under_curve = cuts.windows(2).flat_map(|cut| Span { low: cut[0], high: cut[1] }.gauss_legendre());
        let under_bridge =
            whole.gauss_legendre().into_iter().flat_map(|(x, weight)| bridge.terms(x, -weight));
        let beneath: f64 =
            whole.gauss_legendre().into_iter().map(|(x, weight)| weight * bridge.lift(x)).sum();
        let beyond = line.area_beyond(Span::of(bridge.feet.map(|foot| self.x[foot])));
        let Estimate { mean, sd } =
            bridge.with_tails(self.sum(under_curve.chain(under_bridge)), beneath + beyond);
        let traded = ends.map(|end| end.sd * self.net(bridge, self.index_near(end.mean)));
        Estimate { mean, sd: traded.into_iter().fold(sd, f64::hypot) }
    }
}

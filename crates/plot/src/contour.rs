//! The outlines of where values on a grid reach a level, by marching squares.

use std::collections::BTreeSet;

use crate::frame::Point;

/// A column and a row, or a step from one node to the next.
type Node = [isize; 2];

const STEPS: [Node; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];

/// Values at the crossings of some columns and rows. One that is not finite is a gap.
pub(crate) struct Grid {
    /// Where each column is on the page, and each row.
    pub(crate) places: [Vec<f64>; 2],
    /// One row after another.
    pub(crate) values: Vec<f64>,
}

impl Grid {
    /// Closed polygons around the values of at least `level`. Those around holes wind the other way.
    pub(crate) fn outlines(&self, level: f64) -> Vec<Vec<Point>> {
        let is_inside = |node: Node| self.at(node).is_some_and(|(_, value)| value >= level);
        let [columns, rows] = self.places.each_ref().map(|places| places.len() as isize);
        let nodes = (0..columns).flat_map(|column| (0..rows).map(move |row| [column, row]));
        let mut exits: BTreeSet<_> = nodes
            .filter(|&node| is_inside(node))
            .flat_map(|node| STEPS.map(|step| (node, step)))
            .filter(|&(node, step)| !is_inside(after(node, step)))
            .collect();
        let next_exit = |(node, step): (Node, Node)| {
            let along = [-step[1], step[0]];
            let (beside, opposite) = (after(node, along), after(after(node, along), step));
            match (is_inside(beside), is_inside(opposite)) {
                (false, _) => (node, along),
                (true, false) => (beside, step),
                (true, true) => (opposite, along.map(|part| -part)),
            }
        };
        let mut outlines = Vec::new();
        while let Some(&first) = exits.first() {
            let around = std::iter::successors(Some(first), |&exit| Some(next_exit(exit)));
            let unvisited = around.take_while(|exit| exits.remove(exit));
            let mut corners: Vec<_> =
                unvisited.filter_map(|(node, step)| self.crossing(node, step, level)).collect();
            corners.dedup();
            outlines.extend((corners.len() > 2).then_some(corners));
        }
        outlines
    }

    /// Where the values fall to `level` on a step from `node`: at once, if the step leads to a gap.
    fn crossing(&self, node: Node, step: Node, level: f64) -> Option<Point> {
        let (from, high) = self.at(node)?;
        let Some((to, low)) = self.at(after(node, step)) else { return Some(from) };
        let share = (high - level) / (high - low);
        Some([0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis])))
    }

    fn at(&self, [column, row]: Node) -> Option<(Point, f64)> {
        let (column, row) = (usize::try_from(column).ok()?, usize::try_from(row).ok()?);
        let place = [*self.places[0].get(column)?, *self.places[1].get(row)?];
        let value = self.values[row * self.places[0].len() + column];
        (value + place[0] + place[1]).is_finite().then_some((place, value))
    }
}

fn after(node: Node, step: Node) -> Node {
    [node[0] + step[0], node[1] + step[1]]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn area(values: [f64; 9], level: f64) -> f64 {
        let grid = Grid { places: [vec![0.0, 1.0, 2.0], vec![0.0, 1.0, 2.0]], values: values.into() };
        let signed = |corners: &Vec<Point>| -> f64 {
            let sides = corners.iter().zip(corners.iter().cycle().skip(1));
            sides.map(|(a, b)| (a[0] * b[1] - a[1] * b[0]) / 2.0).sum()
        };
        grid.outlines(level).iter().map(signed).sum()
    }

    #[test]
    fn outlines_enclose_what_reaches_the_level_and_no_hole_or_gap() {
        let around = |middle| [1.0, 1.0, 1.0, 1.0, middle, 1.0, 1.0, 1.0, 1.0];
        assert_eq!(area([0.0, 1.0, 2.0, 0.0, 1.0, 2.0, 0.0, 1.0, 2.0], 0.25), 3.5);
        assert_eq!(area(around(2.0), 1.5), 0.5);
        assert_eq!(area(around(0.0), 0.5), 3.5);
        assert_eq!(area(around(f64::NAN), 0.5), 2.0);
        assert_eq!(area(around(1.0), 1.5), 0.0);
    }
}

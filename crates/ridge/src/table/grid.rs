//! Terms of one column each, on many rows: each function is a cubic between evenly spaced nodes.
//!
//! A row then touches four nodes in each column. A pass sums over the nodes, whatever the number of
//! functions, and calls no `exp`.

use fearless_simd::dispatch;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, aview1};
use rayon::prelude::*;
use ridge_basis_basis::simd::level;
use ridge_basis_basis::{Ruler, Span, Term};

use super::whitened::{Whitened, ranges, side_by_side};
use crate::kernel::backend;

/// The nodes in the width of a column's narrowest Gaussians, which the cubics then follow to 5 parts in
/// 10,000. Gaussians three times as wide are followed 80 times as well.
const PER_WIDTH: f64 = 5.0;
/// The fewest intervals in a column. On a bent ruler even a line needs some.
const LEAST_INTERVALS: usize = 32;
/// Rows that are worth a thread's task.
const TASK_ROWS: usize = 1 << 14;

#[derive(Debug, Clone)]
pub(super) struct Grid {
    rows: usize,
    columns: Vec<Column>,
}

#[derive(Debug, Clone)]
struct Column {
    /// Where each row is, in intervals from the second node.
    positions: Vec<f64>,
    /// The column's functions at each node.
    at_nodes: Array2<f64>,
    /// Which functions of the design those are.
    functions: Vec<usize>,
}

/// The first of the four nodes about a position, and Lagrange's weight for each.
#[inline(always)]
fn stencil(position: f64) -> (usize, [f64; 4]) {
    const CUBICS: [[f64; 4]; 4] = [
        [-1.0 / 6.0, 0.5, -0.5, 1.0 / 6.0],
        [0.5, -1.0, 0.5, 0.0],
        [-1.0 / 3.0, -0.5, 1.0, -1.0 / 6.0],
        [0.0, 1.0, 0.0, 0.0],
    ];
    let first = position as u32;
    let within = position - f64::from(first);
    let weight = |node: usize| {
        ((CUBICS[0][node] * within + CUBICS[1][node]) * within + CUBICS[2][node]) * within + CUBICS[3][node]
    };
    (first as usize, [weight(0), weight(1), weight(2), weight(3)])
}

impl Column {
    fn new(x: ArrayView2<f64>, terms: &[Whitened], ruler: Ruler) -> Option<Self> {
        let is_own = |own: &Whitened| own.term().column() == Some(ruler.column);
        let functions: Vec<_> = terms
            .iter()
            .zip(ranges(terms.iter().map(Whitened::count)))
            .filter(|(own, _)| is_own(own))
            .flat_map(|(_, range)| range)
            .collect();
        let terms: Vec<_> = terms.iter().filter(|own| is_own(own)).cloned().collect();
        if terms.is_empty() {
            return None;
        }
        // The nodes of a factor are its levels.
        let ruler =
            if ruler.is_factor { Ruler { is_factor: true, ..Ruler::plain(ruler.column) } } else { ruler };
        let mut positions = ruler.places(x);
        let span = Span::of(positions.iter().copied());
        let wanted = |own: &Whitened| match own.term() {
            Term::Gaussians(radial) => PER_WIDTH * span.length() * ruler.width / radial.rulers()[0].width,
            _ => 0.0,
        };
        let intervals = terms.iter().map(wanted).fold(LEAST_INTERVALS as f64, f64::max).ceil();
        let step = if ruler.is_factor || span.length() == 0.0 { 1.0 } else { span.length() / intervals };
        positions.iter_mut().for_each(|place| *place = (*place - span.low) / step);
        let node = |index: usize| ruler.undo(span.low + (index as f64 - 1.0) * step);
        let nodes = Array2::from_shape_fn(((span.length() / step) as usize + 4, 1), |(index, _)| node(index));
        let at_nodes = side_by_side(&terms, nodes.broadcast((nodes.nrows(), x.ncols())).expect("one column"));
        Some(Self { positions, at_nodes, functions })
    }

    /// The weighted sum over the rows of each function of this column times each of the other.
    fn products(&self, other: &Self, weights: &[f64]) -> Array2<f64> {
        let width = other.at_nodes.nrows();
        let mut table = Array2::zeros((self.at_nodes.nrows(), width));
        let cells = table.as_slice_mut().expect("owned");
        dispatch!(level(), _simd => tabulate(&self.positions, &other.positions, weights, cells, width));
        backend::multiply(self.at_nodes.t(), backend::multiply(table.view(), other.at_nodes.view()).view())
    }
}

#[inline(always)]
fn tabulate(down: &[f64], across: &[f64], weights: &[f64], cells: &mut [f64], width: usize) {
    for ((&down, &across), &weight) in down.iter().zip(across).zip(weights) {
        let ((top, by_row), (left, by_column)) = (stencil(down), stencil(across));
        let by_column = by_column.map(|share| share * weight);
        for (row, share) in (top..).zip(by_row) {
            add(&mut cells[row * width + left..], share, by_column);
        }
    }
}

#[inline(always)]
fn scatter(positions: &[f64], values: &[f64], at_nodes: &mut [f64]) {
    for (&position, &value) in positions.iter().zip(values) {
        let (first, shares) = stencil(position);
        add(&mut at_nodes[first..], value, shares);
    }
}

#[inline(always)]
fn gather(positions: &[f64], at_nodes: &[f64], sums: &mut [f64]) {
    for (sum, &position) in sums.iter_mut().zip(positions) {
        let (first, shares) = stencil(position);
        let near = &at_nodes[first..first + 4];
        *sum += (near[0] * shares[0] + near[1] * shares[1]) + (near[2] * shares[2] + near[3] * shares[3]);
    }
}

#[inline(always)]
fn add(nodes: &mut [f64], value: f64, shares: [f64; 4]) {
    let nodes = &mut nodes[..4];
    for node in 0..4 {
        nodes[node] += value * shares[node];
    }
}

impl Grid {
    pub(super) fn new(x: ArrayView2<f64>, terms: &[Whitened], rulers: &[Ruler]) -> Self {
        let columns = rulers.par_iter().filter_map(|&ruler| Column::new(x, terms, ruler)).collect();
        Self { rows: x.nrows(), columns }
    }

    /// The grid of some of the functions alone, whose indices ascend.
    pub(super) fn of_functions(mut self, functions: &[usize]) -> Self {
        for column in &mut self.columns {
            let places = column.functions.iter().map(|function| functions.binary_search(function).ok());
            let kept: Vec<_>;
            (kept, column.functions) =
                places.enumerate().filter_map(|(own, place)| Some((own, place?))).unzip();
            column.at_nodes = column.at_nodes.select(Axis(1), &kept);
        }
        self
    }

    pub(super) fn gram(&self, weights: &[f64], count: usize) -> Array2<f64> {
        let mut gram = Array2::zeros((count, count));
        let pairs = self
            .columns
            .iter()
            .enumerate()
            .flat_map(|(index, one)| self.columns[index..].iter().map(move |other| (one, other)));
        let pairs: Vec<_> = pairs.collect();
        let blocks: Vec<_> = pairs.par_iter().map(|(one, other)| one.products(other, weights)).collect();
        for ((one, other), block) in pairs.into_iter().zip(blocks) {
            for ((i, j), &entry) in block.indexed_iter() {
                let (i, j) = (one.functions[i], other.functions[j]);
                gram[[i.min(j), i.max(j)]] = entry;
            }
        }
        gram
    }

    pub(super) fn sums(&self, values: &[f64], count: usize) -> Array1<f64> {
        let of_column = |column: &Column| {
            let mut at_nodes = vec![0.0; column.at_nodes.nrows()];
            dispatch!(level(), _simd => scatter(&column.positions, values, &mut at_nodes));
            column.at_nodes.t().dot(&aview1(&at_nodes))
        };
        let (mut sums, by_column) = (Array1::zeros(count), self.columns.par_iter().map(of_column));
        for (column, own) in self.columns.iter().zip(by_column.collect::<Vec<_>>()) {
            column.functions.iter().zip(own).for_each(|(&function, sum)| sums[function] = sum);
        }
        sums
    }

    pub(super) fn curve(&self, constant: f64, weights: ArrayView1<f64>) -> Vec<f64> {
        let at_nodes =
            |column: &Column| column.at_nodes.dot(&weights.select(Axis(0), &column.functions)).to_vec();
        let (curves, mut sums): (Vec<_>, _) =
            (self.columns.iter().map(at_nodes).collect(), vec![constant; self.rows]);
        sums.par_chunks_mut(TASK_ROWS).enumerate().for_each(|(task, sums)| {
            for (column, curve) in self.columns.iter().zip(&curves) {
                dispatch!(level(), _simd => gather(&column.positions[task * TASK_ROWS..], curve, sums));
            }
        });
        sums
    }
}

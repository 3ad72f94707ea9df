//! The posterior of many local functions, as a sparse triangular factor of its precision.
//!
//! The x axis is cut into links. Only a link's front, the functions that reach it, interact there. With
//! the functions in order of where they end, those that end in a link come first in its front, and the
//! factor's rows for them touch nothing else. This is a square-root information filter along x.

use std::sync::OnceLock;

use ndarray::{Array1, Array2, ArrayView1, ShapeBuilder, s};

use super::estimate::Estimate;
use crate::kernel::backend;
use crate::kernel::block::Block;
use crate::kernel::householder::fold;
use crate::kernel::matrix::{combine_rows, row_lengths};

/// So many points are evaluated at a time, in the cache.
const GROUP: usize = 248;

/// The factor, link by link.
#[derive(Debug, Clone)]
pub struct Sparse {
    edges: Vec<f64>,
    links: Vec<Link>,
    /// For each link, an upper triangle `C`, where `CCᵀ` is the covariance of its front.
    roots: OnceLock<Vec<Array2<f64>>>,
}

/// One link of a [`Sparse`] factor.
#[derive(Debug, Clone)]
pub struct Link {
    /// The places of its coefficients, in order of where they end, then 0 for the bias.
    pub front: Vec<usize>,
    /// The factor's rows for the leading coefficients, which end here.
    pub rows: Array2<f64>,
}

/// Fills the entries of a place at some rows, given those and their x.
pub(crate) trait Column: Fn(usize, &[usize], &[f64], &mut [f64]) {}

impl<F: Fn(usize, &[usize], &[f64], &mut [f64])> Column for F {}

impl Link {
    /// The coefficients that go on to the next link.
    pub(crate) fn kept(&self) -> &[usize] {
        &self.front[self.rows.nrows()..]
    }

    /// The entries of its front at some `rows`, which lie at `x`, stored by columns.
    pub(super) fn design(&self, rows: &[usize], x: &[f64], column: impl Column) -> Array2<f64> {
        let mut design = Array2::zeros((x.len(), self.front.len()).f());
        for (&place, out) in self.front.iter().zip(design.columns_mut()) {
            column(place, rows, x, out.into_slice().expect("stored by columns"));
        }
        design
    }
}

/// Where each of `kept` stands in `front`, which holds them all in the same order.
pub(crate) fn positions(kept: &[usize], front: &[usize]) -> Vec<usize> {
    let mut front = front.iter().enumerate();
    kept.iter().map_while(|place| front.find(|(_, other)| *other == place).map(|(at, _)| at)).collect()
}

impl Sparse {
    /// The √α that stands for an infinite one: it holds a coefficient at zero.
    pub(crate) const DROPPED: f64 = 1e70;

    /// `edges` are where each link but the last ends.
    pub fn new(edges: Vec<f64>, links: Vec<Link>) -> Self {
        Self { edges, links, roots: OnceLock::new() }
    }

    /// Where each link but the last ends.
    pub fn edges(&self) -> &[f64] {
        &self.edges
    }

    /// The links, in order of x.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// Solves `R w = values` in place.
    pub(crate) fn back_substitute(&self, values: &mut Array1<f64>) {
        for link in self.links.iter().rev() {
            let mut local: Array1<f64> = link.front.iter().map(|&place| values[place]).collect();
            for (j, row) in link.rows.rows().into_iter().enumerate().rev() {
                local[j] = (local[j] - row.slice(s![j + 1..]).dot(&local.slice(s![j + 1..]))) / row[j];
                values[link.front[j]] = local[j];
            }
        }
    }

    /// Each row times `R⁻¹`.
    pub(crate) fn whiten(&self, mut rows: Array2<f64>) -> Array2<f64> {
        for mut values in rows.rows_mut() {
            for link in &self.links {
                for (j, row) in link.rows.rows().into_iter().enumerate() {
                    let solved = values[link.front[j]] / row[j];
                    link.front
                        .iter()
                        .zip(row)
                        .skip(j + 1)
                        .for_each(|(&place, entry)| values[place] -= entry * solved);
                    values[link.front[j]] = solved;
                }
            }
        }
        rows
    }

    /// `R⁻¹` times successive `values`.
    pub(crate) fn colour(&self, values: &mut dyn FnMut() -> f64) -> Array1<f64> {
        let mut drawn = Array1::from_shape_simple_fn(self.size(), values);
        self.back_substitute(&mut drawn);
        drawn
    }

    fn size(&self) -> usize {
        self.links.iter().map(|link| link.rows.nrows()).sum()
    }

    /// The covariance of each front, from the last link to the first.
    fn sweep_back(&self) -> Vec<Array2<f64>> {
        let (mut roots, mut kept_root, mut block) = (Vec::new(), Array2::zeros((0, 0)), Block::default());
        for (index, link) in self.links.iter().enumerate().rev() {
            let (ending, size) = link.rows.dim();
            let mut root = Array2::zeros((size, size));
            if ending > 0 {
                let inverse = backend::invert_upper(link.rows.slice(s![.., ..ending]));
                let coupled = backend::multiply(kept_root.t(), link.rows.slice(s![.., ending..]).t());
                let through = backend::multiply(coupled.view(), inverse.t());
                root.slice_mut(s![..ending, ..ending]).assign(&inverse);
                root.slice_mut(s![..ending, ending..]).scaled_add(-1.0, &through.t());
            }
            root.slice_mut(s![ending.., ending..]).assign(&kept_root);
            if let Some(before) = index.checked_sub(1) {
                kept_root = marginal(&root, &positions(self.links[before].kept(), &link.front), &mut block);
            }
            roots.push(root);
        }
        roots.reverse();
        roots
    }

    pub(crate) fn roots(&self) -> &[Array2<f64>] {
        self.roots.get_or_init(|| self.sweep_back())
    }

    /// The variance of each coefficient.
    pub(crate) fn diagonal(&self) -> Array1<f64> {
        let mut diagonal = Array1::zeros(self.size());
        for (link, root) in self.links.iter().zip(self.roots()) {
            for ((&place, row), &pivot) in link.front.iter().zip(root.rows()).zip(link.rows.diag()) {
                diagonal[place] = if pivot < Self::DROPPED { row.dot(&row) } else { 0.0 };
            }
        }
        diagonal
    }

    /// The estimate at each x of the functional whose entries for a place `column` gives.
    pub(crate) fn at(&self, mean: ArrayView1<f64>, x: ArrayView1<f64>, column: impl Column) -> Vec<Estimate> {
        let mut estimates = vec![Estimate::default(); x.len()];
        self.for_each_group(x, |link, rows, points| {
            let (front, design) = (&self.links[link].front, self.links[link].design(rows, points, &column));
            let own: Array1<f64> = front.iter().map(|&place| mean[place]).collect();
            let means = combine_rows(design.t(), own.view());
            let lengths = row_lengths(backend::multiply(design.view(), self.roots()[link].view()).view());
            for ((&row, mean), sd) in rows.iter().zip(means).zip(lengths) {
                estimates[row] = Estimate { mean, sd };
            }
        });
        estimates
    }

    /// The same functional of any coefficients.
    pub(crate) fn curve_of(
        &self,
        coefficient: impl Fn(usize) -> f64,
        x: ArrayView1<f64>,
        column: impl Column,
    ) -> Vec<f64> {
        let mut curve = vec![0.0; x.len()];
        self.for_each_group(x, |link, rows, points| {
            let ([mut sums, mut entries], count) = ([[0.0; GROUP]; 2], rows.len());
            for &place in &self.links[link].front {
                let weight = coefficient(place);
                if weight != 0.0 {
                    column(place, rows, points, &mut entries[..count]);
                    sums.iter_mut().zip(&entries[..count]).for_each(|(sum, entry)| *sum += weight * entry);
                }
            }
            rows.iter().zip(sums).for_each(|(&row, sum)| curve[row] = sum);
        });
        curve
    }

    /// Calls `visit` with a link, at most [`GROUP`] rows of `x` that lie in it, and their x.
    pub(super) fn for_each_group(&self, x: ArrayView1<f64>, mut visit: impl FnMut(usize, &[usize], &[f64])) {
        let links: Vec<_> = x.iter().map(|&x| self.edges.partition_point(|&edge| edge < x)).collect();
        let mut order: Vec<_> = (0..x.len()).collect();
        order.sort_by_key(|&row| links[row]);
        for rows in order.chunk_by(|&a, &b| links[a] == links[b]).flat_map(|group| group.chunks(GROUP)) {
            let points: Vec<_> = rows.iter().map(|&row| x[row]).collect();
            visit(links[rows[0]], rows, &points);
        }
    }

    pub(crate) fn is_sound(&self, size: usize) -> bool {
        let link_is_sound = |link: &Link| {
            let (ending, width) = link.rows.dim();
            width == link.front.len()
                && ending <= width
                && link.front.iter().all(|&place| place < size)
                && link.rows.diag().iter().all(|&entry| entry > 0.0)
        };
        self.links.len() == self.edges.len() + 1
            && self.links.iter().all(link_is_sound)
            && self.size() == size
            && self
                .links
                .windows(2)
                .all(|pair| positions(pair[0].kept(), &pair[1].front).len() == pair[0].kept().len())
            && self.links.last().is_some_and(|link| link.kept().is_empty())
    }
}

/// An upper-triangular root of the covariance of the `kept` coefficients alone.
///
/// Their rows of `root` are a triangle but for the other coefficients' columns. Transposed and in
/// reverse order, that is a triangle with some rows to fold in.
fn marginal(root: &Array2<f64>, kept: &[usize], block: &mut Block) -> Array2<f64> {
    let size = kept.len();
    let others: Vec<_> = (0..root.ncols()).filter(|column| kept.binary_search(column).is_err()).collect();
    let mut flipped = vec![0.0; size * size];
    block.reshape(others.len(), size);
    for ((column, &from), extra) in kept.iter().rev().enumerate().zip(block.columns_mut()) {
        let from = root.row(from).to_slice().expect("stored by rows");
        for (entry, &at) in flipped[column..].iter_mut().step_by(size).zip(kept.iter().rev()).take(column + 1)
        {
            *entry = from[at];
        }
        extra.iter_mut().zip(&others).for_each(|(entry, &at)| *entry = from[at]);
    }
    fold(&mut flipped, block);
    flipped.reverse();
    Array2::from_shape_vec((size, size).f(), flipped).expect("square")
}

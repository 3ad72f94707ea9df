//! The posterior of many local functions, as a sparse triangular factor of its precision.
//!
//! The x axis is cut into links. Only a link's front, the functions that reach it, interact there. With
//! the functions in order of where they end, those that end in a link come first in its front, and the
//! factor's rows for them touch nothing else. This is a square-root information filter along x.

use std::sync::OnceLock;

use ndarray::{Array1, Array2, ArrayView1, ShapeBuilder, s};

use crate::block::Block;
use crate::householder::fold;
use crate::spread::row_lengths;
use crate::{Estimate, backend};

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Sparse {
    /// Where each link but the last ends.
    pub(crate) edges: Vec<f64>,
    pub(crate) links: Vec<Link>,
    /// For each link, a square root of its front's covariance.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) roots: OnceLock<Vec<Array2<f64>>>,
}

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Link {
    /// The places of its coefficients, ascending, then 0 for the bias.
    pub(crate) front: Vec<usize>,
    /// The factor's rows for the leading coefficients, which end here.
    pub(crate) rows: Array2<f64>,
}

impl Link {
    /// The coefficients that go on to the next link.
    pub(crate) fn kept(&self) -> &[usize] {
        &self.front[self.rows.nrows()..]
    }
}

/// Where each of `kept` stands in `front`, which holds them all in the same order.
pub(crate) fn positions(kept: &[usize], front: &[usize]) -> Vec<usize> {
    let mut front = front.iter().enumerate();
    kept.iter().map_while(|place| front.find(|(_, other)| *other == place).map(|(at, _)| at)).collect()
}

impl Sparse {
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

    /// Calls `visit` with each link's index and an upper triangle `C`, where `CCᵀ` is the covariance
    /// of its front, from the last link to the first.
    pub(crate) fn sweep_back(&self, mut visit: impl FnMut(usize, &Array2<f64>)) {
        let (mut kept_root, mut block) = (Array2::zeros((0, 0)), Block::default());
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
            visit(index, &root);
            if let Some(before) = index.checked_sub(1) {
                kept_root = marginal(&root, &positions(self.links[before].kept(), &link.front), &mut block);
            }
        }
    }

    fn roots(&self) -> &[Array2<f64>] {
        self.roots.get_or_init(|| {
            let mut roots = vec![Array2::zeros((0, 0)); self.links.len()];
            self.sweep_back(|index, root| roots[index] = root.clone());
            roots
        })
    }

    pub(crate) fn diagonal(&self) -> Array1<f64> {
        let mut diagonal = Array1::zeros(self.size());
        for (link, root) in self.links.iter().zip(self.roots()) {
            link.front.iter().zip(root.rows()).for_each(|(&place, row)| diagonal[place] = row.dot(&row));
        }
        diagonal
    }

    /// The estimate at each x of `constant` times the bias plus the functions that `column` evaluates.
    pub(crate) fn at(
        &self,
        mean: ArrayView1<f64>,
        x: ArrayView1<f64>,
        constant: f64,
        column: impl Fn(usize, &[f64], &mut [f64]),
    ) -> Vec<Estimate> {
        let mut order: Vec<_> = x
            .iter()
            .enumerate()
            .map(|(row, &x)| (self.edges.partition_point(|&edge| edge < x), row))
            .collect();
        order.sort_unstable();
        let mut estimates = vec![Estimate::default(); x.len()];
        for group in order.chunk_by(|a, b| a.0 == b.0).flat_map(|group| group.chunks(248)) {
            let (link, root) = (&self.links[group[0].0], &self.roots()[group[0].0]);
            let points: Vec<_> = group.iter().map(|&(_, row)| x[row]).collect();
            let mut design = Array2::from_elem((points.len(), link.front.len()).f(), constant);
            let mut means = Array1::zeros(points.len());
            for (&place, mut out) in link.front.iter().zip(design.columns_mut()) {
                if let Some(function) = place.checked_sub(1) {
                    column(function, &points, out.as_slice_mut().expect("stored by columns"));
                }
                means.scaled_add(mean[place], &out);
            }
            let lengths = row_lengths(backend::multiply(design.view(), root.view()).view());
            for ((&(_, row), mean), sd) in group.iter().zip(means).zip(lengths) {
                estimates[row] = Estimate { mean, sd };
            }
        }
        estimates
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

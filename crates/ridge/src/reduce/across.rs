//! A design by rows, so that what is done to an equation is done to many functions at once.

use std::ops::Range;
use std::slice::ChunksExact;

use fearless_simd::dispatch;
use ridge_basis_basis::Basis;
use ridge_basis_basis::simd::level;

use super::patches::Patches;
use crate::kernel::block::{Block, LANES};
use crate::kernel::tiles::transpose;

/// Some rows of a design. Each has an entry for some places, where 0 is the constant and the functions follow.
/// Then come the target's, and zeros up to a multiple of eight.
pub struct Across<'a> {
    basis: &'a dyn Basis,
    /// The points, with the last repeated up to a whole vector.
    x: Vec<f64>,
    count: usize,
    /// A few functions' values.
    panel: Block,
    /// Its columns are the design's rows.
    rows: Block,
}

impl<'a> Across<'a> {
    /// No rows yet.
    pub fn new(basis: &'a dyn Basis) -> Self {
        Self { basis, x: Vec::new(), count: 0, panel: Block::default(), rows: Block::default() }
    }

    /// Becomes the values at `x`, with no target.
    pub(crate) fn values(&mut self, x: &[f64], places: &[usize]) -> &Self {
        self.count = x.len();
        self.x.clear();
        self.x.extend_from_slice(x);
        self.x.resize(x.len().max(1).next_multiple_of(LANES), x.last().copied().unwrap_or(0.0));
        self.panel.reshape(self.x.len(), LANES);
        self.rows.reshape((places.len() + 1).next_multiple_of(LANES), self.x.len());
        for first in (0..=places.len()).step_by(LANES) {
            for (at, out) in (first..).zip(self.panel.columns_mut()) {
                match places.get(at) {
                    Some(0) => out.fill(1.0),
                    Some(place) => self.basis.column(place - 1, &self.x, out),
                    None => out.fill(0.0),
                }
            }
            dispatch!(level(), simd => transpose(simd, &self.panel, &mut self.rows, first));
        }
        self
    }

    /// Becomes the equations of a run of patches. `states` are what those before have left of each column, and
    /// may start empty.
    pub fn equations(
        &mut self,
        patches: &Patches,
        run: Range<usize>,
        places: &[usize],
        states: &mut Vec<f64>,
    ) -> &Self {
        let equations = patches.equations(run.clone());
        self.values(&patches.nodes()[equations.clone()], places);
        states.resize(self.rows.stride(), 0.0);
        patches.mix_across(run, self.rows.entries_mut(), states);
        for (row, &target) in self.rows.columns_mut().zip(&patches.targets()[equations]) {
            row[places.len()] = target;
        }
        self
    }

    /// The rows.
    pub fn rows(&self) -> ChunksExact<'_, f64> {
        self.entries(1).chunks_exact(self.rows.stride())
    }

    /// The same end to end, with spare ones up to a `multiple` that divides eight.
    pub(crate) fn entries(&self, multiple: usize) -> &[f64] {
        &self.rows.entries()[..self.count.next_multiple_of(multiple) * self.rows.stride()]
    }
}

//! The fast pass over rows with one x column.
//!
//! On a short enough panel a smooth basis is a polynomial, to rounding error. So the pass keeps, for
//! each panel, only the triangle of `[T₀(u) … T₁₁(u) t]`: Chebyshev polynomials in the panel's own
//! coordinate. Its cost does not depend on the basis, and it calls no `exp`.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};
use ridge_basis_basis::Span;
use ridge_basis_basis::simd::level;

use crate::block::{Block, LANES};
use crate::chebyshev::Grid;
use crate::householder::fold;
use crate::moments::Moments;
use crate::{Data, parallel};

/// How many polynomials stand for the basis on a panel.
pub(crate) const TERMS: usize = 12;
/// With this many panels to a Gaussian's width, the first term left out is 3·10⁻¹⁶.
pub(crate) const PER_SCALE: f64 = 3.0;
const COLUMNS: usize = TERMS + 1;
/// The most rows folded at once: their block fits the first-level cache.
pub(crate) const BUFFER: usize = 248;

/// Whether panels can be faster than the plain route. For a few functions it takes many rows.
pub(crate) fn pay_for(functions: usize, rows: usize) -> bool {
    functions + 4 >= TERMS || (functions >= 4 && rows >= 50_000)
}

/// What is kept of one panel's rows.
#[derive(Clone)]
pub(crate) struct Panel {
    pub(crate) triangle: [[f64; COLUMNS]; COLUMNS],
    pub(crate) rows: usize,
}

impl Panel {
    pub(crate) const EMPTY: Self = Self { triangle: [[0.0; COLUMNS]; COLUMNS], rows: 0 };

    /// Takes in at most [`BUFFER`] rows of `[x, t]` or `[x, t, √weight]` that lie in `span`.
    pub(crate) fn absorb<const N: usize>(
        &mut self,
        rows: &[[f64; N]],
        span: Span,
        frame: (f64, f64),
        block: &mut Block,
    ) {
        block.reshape(rows.len(), COLUMNS);
        dispatch!(level(), simd => expand(simd, rows, span, frame, block));
        fold(self.triangle.as_flattened_mut(), block);
        self.rows += rows.len();
    }

    fn merge(&mut self, other: &Self, block: &mut Block) {
        if other.rows > 0 {
            block.reshape(COLUMNS, COLUMNS);
            block.view_mut().assign(&ndarray::aview2(&other.triangle));
            fold(self.triangle.as_flattened_mut(), block);
            self.rows += other.rows;
        }
    }
}

/// Writes the weighted polynomials and target of each row.
#[inline(always)]
fn expand<S: Simd, const N: usize>(
    simd: S,
    rows: &[[f64; N]],
    span: Span,
    (level, unit): (f64, f64),
    block: &mut Block,
) {
    let (middle, gain, per_unit) = (span.at(0.5), 2.0 / span.length(), unit.recip());
    let (stride, lanes) = (block.stride(), S::f64s::LEN);
    let (polynomials, targets) = block.entries_mut().split_at_mut(TERMS * stride);
    let (weights, rest) = polynomials.split_at_mut(stride);
    for (((row, weight), u), target) in rows.iter().zip(weights).zip(rest).zip(targets) {
        *weight = row.get(2).copied().unwrap_or(1.0);
        *u = (row[0] - middle) * gain;
        *target = (row[1] - level) * per_unit * *weight;
    }
    for at in (0..stride).step_by(lanes) {
        let u = S::f64s::from_slice(simd, &polynomials[stride + at..][..lanes]);
        let mut before = S::f64s::from_slice(simd, &polynomials[at..][..lanes]);
        let (mut last, twice) = (before * u, u + u);
        for term in 1..TERMS {
            last.store_slice(&mut polynomials[term * stride + at..][..lanes]);
            (before, last) = (last, twice.mul_sub(last, before));
        }
    }
}

/// Every panel of `grid`.
///
/// Panels that should be full are read as [`Moments`]. Any that fail their check, because their x are
/// few or bunched or their noise is tiny, are read again by Householder updates.
pub(crate) fn read(data: &Data, grid: Grid) -> Vec<Panel> {
    let (frame, is_full) = (data.target_frame(), data.rows() >= 100 * grid.count);
    // The data stop short of the ends of the grid.
    let is_quick = |panel: usize| is_full && (1..grid.count - 1).contains(&panel);
    let first = pass(data, grid, &|panel| Some(is_quick(panel)), frame);
    let finish = |(index, (panel, moments)): (usize, (Panel, Moments))| {
        if is_quick(index) && moments.rows > 0 { moments.panel() } else { Some(panel) }
    };
    let mut panels: Vec<_> = first.into_iter().enumerate().map(finish).collect();
    if panels.iter().any(Option::is_none) {
        let second = pass(data, grid, &|panel| panels[panel].is_none().then_some(false), frame);
        panels.iter_mut().zip(second).for_each(|(panel, (again, _))| _ = panel.get_or_insert(again));
    }
    panels.into_iter().flatten().collect()
}

/// One pass over the rows. `as_moments` says how each panel is read, or that it is not.
fn pass(
    data: &Data,
    grid: Grid,
    as_moments: &(dyn Fn(usize) -> Option<bool> + Sync),
    frame: (f64, f64),
) -> Vec<(Panel, Moments)> {
    let length = data.t().len();
    let longest = (grid.count * 16 * BUFFER).max(length.div_ceil(32)).min((length / 2 + 1).max(1 << 15));
    let task = |rows| {
        let (mut panels, mut block) =
            (vec![(Panel::EMPTY, Moments::default()); grid.count], Block::default());
        macro_rules! route {
            ($fields:literal) => {
                route::<$fields>(data, grid, rows, &mut |panel, rows| match as_moments(panel) {
                    Some(true) => panels[panel].1.absorb(rows, grid.span(panel), frame),
                    Some(false) => panels[panel].0.absorb(rows, grid.span(panel), frame, &mut block),
                    None => (),
                })
            };
        }
        if data.is_weighted() {
            route!(3)
        } else {
            route!(2)
        }
        panels
    };
    parallel::reduce(0..length, longest, &task, &|mut panels, others| {
        let mut block = Block::default();
        for (own, other) in panels.iter_mut().zip(&others) {
            own.0.merge(&other.0, &mut block);
            own.1.merge(&other.1);
        }
        panels
    })
}

type Flush<'a, const N: usize> = &'a mut dyn FnMut(usize, &[[f64; N]]);

/// Sends each row to its panel's buffer, and flushes a buffer when it fills. Nothing is sorted.
fn route<const N: usize>(data: &Data, grid: Grid, rows: Range<usize>, flush: Flush<N>) {
    // Together the buffers should stay in the second-level cache.
    let capacity =
        ((1 << 17) / (N * grid.count)).min(2 * rows.len() / grid.count).clamp(56, BUFFER) / LANES * LANES;
    let mut buffers = vec![[0.0; N]; grid.count * capacity];
    let mut filled = vec![0u32; grid.count];
    let mut panels = [0; 512];
    for rows in parallel::pieces(rows, panels.len()) {
        let weights = data.root_weights(rows.clone()).unwrap_or_default();
        let (x, t) = data.columns(rows);
        grid.panels_of(&x, &mut panels);
        for (index, ((&x, &t), &panel)) in x.iter().zip(t.iter()).zip(&panels).enumerate() {
            let weight = if N == 3 { weights[index] } else { 1.0 };
            if weight == 0.0 {
                continue;
            }
            let panel = panel as usize;
            let (start, held) = (panel * capacity, filled[panel] as usize);
            buffers[start + held] = std::array::from_fn(|field| [x, t, weight][field]);
            filled[panel] += 1;
            if held + 1 == capacity {
                flush(panel, &buffers[start..][..capacity]);
                filled[panel] = 0;
            }
        }
    }
    for (panel, &held) in filled.iter().enumerate().filter(|(_, held)| **held > 0) {
        flush(panel, &buffers[panel * capacity..][..held as usize]);
    }
}

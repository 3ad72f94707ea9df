//! The fast pass over rows with one x column.
//!
//! On a short enough panel a smooth basis is a polynomial, to rounding error. So the pass keeps, for
//! each panel, only the triangle of `[T₀(u) … T₁₁(u) t]`: Chebyshev polynomials in the panel's own
//! coordinate. Its cost does not depend on the basis, and it calls no `exp`.

use std::ops::Range;

use super::moments::Moments;
use super::panel::{BUFFER, Panel, TERMS};
use crate::kernel::block::{Block, LANES};
use crate::kernel::chebyshev::Grid;
use crate::kernel::parallel;
use crate::kernel::scaling::Frame;
use crate::rows::data::Data;

/// With this many panels to a Gaussian's width, the first term left out is 3·10⁻¹⁶.
pub(crate) const PER_SCALE: f64 = 3.0;

/// Whether panels can be faster than the plain route. For a few functions it takes many rows.
pub(crate) fn pay_for(functions: usize, rows: usize) -> bool {
    functions + 4 >= TERMS || (functions >= 4 && rows >= 50_000)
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
    let finish = |(index, reading): (usize, Reading)| {
        if is_quick(index) && reading.moments.rows > 0 {
            reading.moments.panel()
        } else {
            Some(reading.panel)
        }
    };
    let mut panels: Vec<_> = first.into_iter().enumerate().map(finish).collect();
    if panels.iter().any(Option::is_none) {
        let second = pass(data, grid, &|panel| panels[panel].is_none().then_some(false), frame);
        panels.iter_mut().zip(second).for_each(|(panel, again)| _ = panel.get_or_insert(again.panel));
    }
    panels.into_iter().flatten().collect()
}

/// One panel's rows, read in one of the two ways.
#[derive(Clone)]
struct Reading {
    panel: Panel,
    moments: Moments,
}

/// One pass over the rows. `as_moments` says how each panel is read, or that it is not.
fn pass(
    data: &Data,
    grid: Grid,
    as_moments: &(dyn Fn(usize) -> Option<bool> + Sync),
    frame: Frame,
) -> Vec<Reading> {
    let length = data.t().len();
    let longest = (grid.count * 16 * BUFFER).max(length.div_ceil(32)).min((length / 2 + 1).max(1 << 15));
    let task = |rows| {
        let (mut panels, mut block) = (
            vec![Reading { panel: Panel::EMPTY, moments: Moments::default() }; grid.count],
            Block::default(),
        );
        macro_rules! route {
            ($fields:literal) => {
                route::<$fields>(data, grid, rows, &mut |panel, rows| match as_moments(panel) {
                    Some(true) => panels[panel].moments.absorb(rows, grid.span(panel), frame),
                    Some(false) => panels[panel].panel.absorb(rows, grid.span(panel), frame, &mut block),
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
            own.panel.merge(&other.panel, &mut block);
            own.moments.merge(&other.moments);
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

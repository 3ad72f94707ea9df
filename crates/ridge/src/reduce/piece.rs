//! What is kept of the rows at one x, or on one stretch of it.

use std::ops::{Add, Mul};
use std::sync::LazyLock;

use ridge_basis_basis::Span;

use super::panel::{BUFFER, Panel, TERMS};
use crate::kernel::block::Block;
use crate::kernel::chebyshev::Interpolation;
use crate::kernel::householder::fold;
use crate::kernel::parallel;
use crate::kernel::scaling::Frame;
use crate::rows::correlation::Filter;
use crate::rows::sorted::Rows;

static INTERPOLATION: LazyLock<Interpolation<TERMS>> = LazyLock::new(Interpolation::new);

/// Under correlation, the filter's state takes the column of the last polynomial.
const STATE: usize = TERMS - 1;

/// The source of one or of twelve equations.
#[derive(Debug, Clone)]
pub enum Piece {
    /// One equation.
    Point(Point),
    /// Twelve.
    Stretch(Box<Stretch>),
}

/// The rows at one x.
#[derive(Debug, Clone, Copy)]
pub struct Point {
    /// Where they are.
    pub x: f64,
    /// Their mean target, in its frame.
    pub t: f64,
    /// The square root of their total weight.
    pub root_weight: f64,
}

/// The rows on a stretch where every function is a polynomial.
#[derive(Debug, Clone)]
pub struct Stretch {
    /// Where they are.
    pub span: Span,
    /// Row k is what the value at node k adds to each equation.
    pub shares: [[f64; TERMS]; TERMS],
    /// Each equation's right-hand side.
    pub targets: [f64; TERMS],
    /// Present if the rows are correlated.
    pub carry: Option<Carry>,
}

/// How a [`Filter`]'s state passes through a [`Stretch`].
#[derive(Debug, Clone)]
pub struct Carry {
    /// What the state on entry adds to each equation.
    pub into: [f64; TERMS],
    /// What the value at each node adds to the state on leaving.
    pub from: [f64; TERMS],
    /// What the state on entry adds to it.
    pub memory: f64,
    /// The filter's variance on leaving.
    pub variance: f64,
    /// The target's state on leaving.
    pub target: f64,
}

/// Correlated rows as a [`Stretch`], with what else they add to a fit.
pub(super) struct Whitened {
    pub(super) stretch: Stretch,
    pub(super) leftover: f64,
    /// The sum of the logarithms of the filter's scales.
    pub(super) ln_scale: f64,
}

impl Stretch {
    pub(super) fn new(span: Span, panel: &Panel) -> Self {
        Self::of_terms(span, panel, TERMS)
    }

    fn of_terms(span: Span, Panel { triangle, .. }: &Panel, terms: usize) -> Self {
        let shares = std::array::from_fn(|node| {
            let weights = INTERPOLATION.to_coefficients.map(|row| row[node]);
            std::array::from_fn(|row| (row..terms).map(|term| triangle[row][term] * weights[term]).sum())
        });
        Self { span, shares, targets: std::array::from_fn(|row| triangle[row][TERMS]), carry: None }
    }

    /// Whitens each polynomial from a state of zero, a state of 1 alone, and the target from its own.
    pub(super) fn whitened(rows: Rows, frame: Frame, mut filter: Filter, target_state: f64) -> Whitened {
        let (span, mut panel, mut block, mut ln_scale) = (rows.span(), Panel::EMPTY, Block::default(), 0.0);
        let mut states = [0.0; TERMS + 1];
        (states[STATE], states[TERMS]) = (1.0, target_state);
        for run in parallel::pieces(0..rows.count(), BUFFER) {
            let run = rows.slice(run);
            Panel::expand_rows(run, span, frame, &mut block);
            let stride = block.stride();
            let entries = block.entries_mut();
            entries[STATE * stride..][..stride].fill(0.0);
            let gains: Vec<_> = run.x.iter().map(|&x| filter.advance(x)).collect();
            // No scale is above a thousand, so a product of a few needs one logarithm.
            ln_scale += gains
                .chunks(16)
                .map(|few| few.iter().map(|gain| gain.scale).product::<f64>().ln())
                .sum::<f64>();
            for (row, gain) in gains.iter().enumerate() {
                for (column, state) in states.iter_mut().enumerate() {
                    entries[column * stride + row] = gain.whiten(entries[column * stride + row], state);
                }
            }
            fold(panel.triangle.as_flattened_mut(), &mut block);
        }
        let carry = Carry {
            into: std::array::from_fn(|row| panel.triangle[row][STATE]),
            from: std::array::from_fn(|node| {
                (0..STATE).map(|term| states[term] * INTERPOLATION.to_coefficients[term][node]).sum()
            }),
            memory: states[STATE],
            variance: filter.variance(),
            target: states[TERMS],
        };
        let stretch = Self { carry: Some(carry), ..Self::of_terms(span, &panel, STATE) };
        Whitened { stretch, leftover: panel.leftover(), ln_scale }
    }

    /// The points at which a function is evaluated.
    pub(crate) fn nodes(&self) -> [f64; TERMS] {
        INTERPOLATION.nodes_on(self.span)
    }

    /// Turns a function's values at the nodes into its entries in the equations. A vector holds several functions.
    #[inline(always)]
    pub(crate) fn mix<T: Copy + Add<Output = T> + Mul<f64, Output = T>>(
        &self,
        values: &mut [T; TERMS],
        state: &mut T,
    ) {
        let mut mixed = [values[0] * 0.0; TERMS];
        for (shares, &value) in self.shares.iter().zip(&*values) {
            for (mixed, &share) in mixed.iter_mut().zip(shares) {
                *mixed = *mixed + value * share;
            }
        }
        if let Some(carry) = &self.carry {
            let mut next = *state * carry.memory;
            for k in 0..TERMS {
                (mixed[k], next) = (mixed[k] + *state * carry.into[k], next + values[k] * carry.from[k]);
            }
            *state = next;
        }
        *values = mixed;
    }
}

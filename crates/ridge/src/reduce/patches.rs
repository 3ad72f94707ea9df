use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};
use ndarray::{Axis, aview1, s};
use ridge_basis_basis::simd::level;
use ridge_basis_basis::{Basis, Span};

use super::panel::{Panel, TERMS};
use super::panels::{self, PER_SCALE};
use super::piece::{Piece, Point, Stretch};
use crate::kernel::block::Block;
use crate::kernel::chebyshev::Grid;
use crate::kernel::gallop::first_where;
use crate::kernel::parallel;
use crate::kernel::scaling::Frame;
use crate::rows::correlation::{Correlation, Filter, Gain};
use crate::rows::data::Data;
use crate::rows::sorted::{Rows, Sorted};

/// A filter has forgotten a function once the logarithm of what is left of its state has fallen by this.
const FORGOTTEN: f64 = 18.0;
/// So many rows of a design repay the call for each function, and stay in the cache.
pub(crate) const RUN: usize = 128;

/// Rows with one x column, in order of x, reduced to a few independent equations for each stretch of it.
///
/// For any basis that is smooth on each patch, the equations have the least-squares problem of the
/// rows themselves, with their weights and their correlation. Targets are held in a [`Frame`].
#[derive(Debug, Clone)]
pub struct Patches {
    list: Vec<Patch>,
    /// For each equation, a point at which the basis is evaluated.
    nodes: Vec<f64>,
    /// For each equation, its right-hand side.
    targets: Vec<f64>,
    frame: Frame,
    filter: Option<Filter>,
    target_state: f64,
    rows: usize,
    leftover: f64,
    ln_scale: f64,
    /// Whether each equation is one independent row of weight 1, so that mixing changes nothing.
    is_plain: bool,
}

/// The rows on one stretch of x.
#[derive(Debug, Clone)]
pub struct Patch {
    /// The stretch.
    pub span: Span,
    /// Its place among all the equations.
    pub equations: Range<usize>,
    /// What they are made from.
    pub piece: Piece,
    gain: Gain,
    /// How far the logarithm of a state has fallen, from the first patch to the end of this one.
    forgetting: f64,
}

impl Patches {
    /// No rows yet.
    pub fn new(frame: Frame, correlation: Option<Correlation>) -> Self {
        let (list, nodes, targets, filter) =
            (Vec::new(), Vec::new(), Vec::new(), correlation.map(Filter::new));
        Self {
            list,
            nodes,
            targets,
            frame,
            filter,
            target_state: 0.0,
            rows: 0,
            leftover: 0.0,
            ln_scale: 0.0,
            is_plain: correlation.is_none(),
        }
    }

    /// Equal panels that serve every basis whose finest scale is at least `scale`, from one pass.
    ///
    /// `None` if the rows are correlated, or too few for that to pay with so many functions.
    pub fn panels(data: &Data, scale: f64, functions: usize) -> Option<Self> {
        let rows_each = if functions < 100 { 2 * TERMS } else { TERMS };
        let most = (data.rows().saturating_sub(400) / rows_each).min(1 << 16);
        // The two end panels are read the slow way, so of many rows they should hold few.
        let widest = (scale / PER_SCALE).min(data.span().length() / (data.rows() / 2000).clamp(1, 48) as f64);
        let is_suited = data.x().ncols() == 1 && data.correlation().is_none();
        let grid = Grid::covering(data.span(), widest, most).filter(|_| is_suited)?;
        let mut patches = Self::new(data.target_frame(), None);
        for (index, panel) in panels::read(data, grid).iter().enumerate().filter(|(_, panel)| panel.rows > 0)
        {
            patches.push_panel(grid.span(index), panel);
        }
        Some(patches)
    }

    /// The rows as they are, which serves any basis.
    pub fn points(data: &Data) -> Self {
        let mut patches = Self::new(data.target_frame(), data.correlation());
        patches.push_points(Sorted::new(data).rows());
        patches
    }

    /// Adds an equation for each x, or for each row if they are correlated.
    pub fn push_points(&mut self, rows: Rows) {
        self.rows += rows.count();
        self.list.reserve(rows.count());
        let frame = self.frame;
        let point = |rows: Rows, row: usize| Point {
            x: rows.x[row],
            t: frame.inward(rows.t[row]),
            root_weight: rows.root_weight(row),
        };
        for group in rows.groups() {
            let points = || (0..group.count()).map(|row| point(group, row));
            if group.count() == 1 || self.filter.is_some() {
                points().for_each(|point| self.push(Piece::Point(point)));
                continue;
            }
            let weight: f64 = points().map(|point| point.root_weight.powi(2)).sum();
            let mean: f64 = points().map(|point| point.t * (point.root_weight.powi(2) / weight)).sum();
            self.leftover +=
                points().map(|point| (point.root_weight * (point.t - mean)).powi(2)).sum::<f64>();
            self.push(Piece::Point(Point { x: group.x[0], t: mean, root_weight: weight.sqrt() }));
        }
    }

    /// Adds twelve equations for all of `rows`. Their `panel`, if it is at hand, saves a pass.
    pub fn push_stretch(&mut self, rows: Rows, panel: Option<&Panel>) {
        match (self.filter, panel) {
            (Some(filter), _) => {
                let whitened = Stretch::whitened(rows, self.frame, filter, self.target_state);
                self.rows += rows.count();
                self.leftover += whitened.leftover;
                self.ln_scale += whitened.ln_scale;
                self.push(Piece::Stretch(Box::new(whitened.stretch)));
            }
            (None, Some(panel)) => self.push_panel(rows.span(), panel),
            (None, None) => self.push_panel(rows.span(), &Panel::of(rows, self.frame)),
        }
    }

    fn push_panel(&mut self, span: Span, panel: &Panel) {
        self.rows += panel.rows;
        self.leftover += panel.leftover();
        self.push(Piece::Stretch(Box::new(Stretch::new(span, panel))));
    }

    /// Adds the equations of a piece that lies beyond all the others.
    pub fn push(&mut self, piece: Piece) {
        self.is_plain &= matches!(piece, Piece::Point(Point { root_weight: 1.0, .. }));
        let (first, mut gain) = (self.nodes.len(), Gain::NONE);
        let (span, memory) = match &piece {
            Piece::Point(point) => {
                if let Some(filter) = &mut self.filter {
                    gain = filter.advance(point.x);
                    self.ln_scale += gain.scale.ln();
                }
                self.nodes.push(point.x);
                self.targets.push(gain.whiten(point.root_weight * point.t, &mut self.target_state));
                (Span::around(point.x, 0.0), gain.memory())
            }
            Piece::Stretch(stretch) => {
                if let (Some(filter), Some(carry)) = (&mut self.filter, &stretch.carry) {
                    filter.resume(stretch.span.high, carry.variance);
                    self.target_state = carry.target;
                }
                self.nodes.extend(stretch.nodes());
                self.targets.extend(stretch.targets);
                (stretch.span, stretch.carry.as_ref().map_or(0.0, |carry| carry.memory))
            }
        };
        let forgotten = if memory > 0.0 { (-memory.ln()).clamp(0.0, FORGOTTEN) } else { FORGOTTEN };
        let forgetting = self.list.last().map_or(0.0, |last| last.forgetting) + forgotten;
        self.list.push(Patch { span, equations: first..self.nodes.len(), piece, gain, forgetting });
    }

    /// The patches, in order of x.
    pub fn list(&self) -> &[Patch] {
        &self.list
    }

    /// For each equation, a point of its patch, in order of x.
    pub fn nodes(&self) -> &[f64] {
        &self.nodes
    }

    /// For each equation, its right-hand side.
    pub fn targets(&self) -> &[f64] {
        &self.targets
    }

    /// The frame of the targets.
    pub fn frame(&self) -> Frame {
        self.frame
    }

    /// The rows' correlation, if they have any.
    pub fn correlation(&self) -> Option<Correlation> {
        self.filter.map(|filter| filter.correlation())
    }

    /// How many rows they stand for.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The part of the rows' sum of squares that no smooth curve can fit.
    pub fn leftover(&self) -> f64 {
        self.leftover
    }

    /// The logarithm of the determinant of the rows' correlation matrix.
    pub fn ln_det(&self) -> f64 {
        -2.0 * self.ln_scale
    }

    /// The equations of a run of patches.
    pub fn equations(&self, patches: Range<usize>) -> Range<usize> {
        let start =
            |patch: usize| self.list.get(patch).map_or(self.nodes.len(), |patch| patch.equations.start);
        start(patches.start)..start(patches.end)
    }

    /// Some patches in runs whose equations fit the cache.
    pub fn runs(&self, patches: Range<usize>) -> impl Iterator<Item = Range<usize>> + use<> {
        let equations = self.equations(patches.clone()).len().max(1);
        parallel::pieces(patches.clone(), RUN * patches.len() / equations)
    }

    /// The run of patches that overlap `span`, which is found quickly if it is `near` another.
    pub fn touching_near(&self, span: Span, near: Range<usize>) -> Range<usize> {
        let start = first_where(&self.list, near.start, |patch| patch.span.high >= span.low);
        start..first_where(&self.list, near.end, |patch| patch.span.low > span.high).max(start)
    }

    /// Where functions with these supports reach the equations: further, while a filter remembers them.
    pub(crate) fn reaches(&self, supports: impl Iterator<Item = Span>) -> Vec<Span> {
        let mut near = 0..0;
        let reach = |support: Span| {
            if self.filter.is_some() {
                near = self.touching_near(support, near.clone());
            }
            let Some(last) = near.clone().last() else { return support };
            let (enough, later) = (self.list[last].forgetting + FORGOTTEN, &self.list[last..]);
            let forgets = first_where(later, 0, |patch| patch.forgetting >= enough).min(later.len() - 1);
            // Rows may share an x, so the function must last beyond it.
            Span { high: support.high.max(later[forgets].span.high.next_up()), ..support }
        };
        supports.map(reach).collect()
    }

    /// Turns a function's values at the nodes of a run of patches into its entries in their equations.
    /// `state` is what the patches before have left of it.
    pub fn mix(&self, patches: Range<usize>, values: &mut [f64], state: &mut f64) {
        let patches = &self.list[patches];
        match self.filter {
            Some(_) => dispatch!(level(), _simd => mix_all::<true>(patches, values, state)),
            None if self.is_plain => (),
            None => dispatch!(level(), _simd => mix_all::<false>(patches, values, state)),
        }
    }

    /// The same for many functions, whose values at a node lie side by side in whole vectors, as their `states` do.
    pub(crate) fn mix_across(&self, patches: Range<usize>, values: &mut [f64], states: &mut [f64]) {
        if !self.is_plain {
            dispatch!(level(), simd => mix_across(simd, &self.list[patches], self.filter.is_some(), values, states));
        }
    }
}

/// The design matrix of a basis on [`Patches`], one run of them after another.
pub(crate) struct Designer<'a> {
    patches: &'a Patches,
    basis: &'a dyn Basis,
    /// The filter's state for the constant, then for each function; empty if there is no filter.
    states: Vec<f64>,
}

impl<'a> Designer<'a> {
    pub(crate) fn new(patches: &'a Patches, basis: &'a dyn Basis) -> Self {
        Self { patches, basis, states: vec![0.0; patches.filter.map_or(0, |_| basis.count() + 1)] }
    }

    /// Fills `block` with the equations of a run: a column for each of `functions`, for the constant, and
    /// for each of `targets`. Under correlation, each run must start where the last one ended.
    pub(crate) fn fill(
        &mut self,
        run: Range<usize>,
        functions: &[usize],
        targets: &[&Patches],
        block: &mut Block,
    ) {
        let equations = self.patches.equations(run.clone());
        let (count, rows, nodes) = (functions.len(), equations.len(), &self.patches.nodes[equations.clone()]);
        block.reshape(rows, count + 1 + targets.len());
        if count == self.basis.count() && functions.is_sorted() {
            self.basis
                .design(aview1(nodes).insert_axis(Axis(1)), block.view_mut().slice_move(s![.., ..count]));
        } else {
            for (out, &function) in block.columns_mut().zip(functions) {
                self.basis.column(function, nodes, &mut out[..rows]);
            }
        }
        block.view_mut().column_mut(count).fill(1.0);
        let places = functions.iter().map(|function| function + 1).chain([0]);
        for (column, place) in block.columns_mut().zip(places) {
            self.patches.mix(run.clone(), column, self.states.get_mut(place).unwrap_or(&mut 0.0));
        }
        for (column, own) in block.columns_mut().skip(count + 1).zip(targets) {
            column[..rows].copy_from_slice(&own.targets[equations.clone()]);
        }
    }
}

#[inline(always)]
fn mix_all<const IS_CORRELATED: bool>(patches: &[Patch], mut values: &mut [f64], state: &mut f64) {
    for patch in patches {
        let (own, rest) = values.split_at_mut(patch.equations.len());
        values = rest;
        match &patch.piece {
            Piece::Point(point) if IS_CORRELATED => {
                own[0] = patch.gain.whiten(own[0] * point.root_weight, state)
            }
            Piece::Point(point) => own[0] *= point.root_weight,
            Piece::Stretch(stretch) => {
                stretch.mix(own.try_into().expect("a stretch has TERMS equations"), state)
            }
        }
    }
}

#[inline(always)]
fn mix_across<S: Simd>(
    simd: S,
    patches: &[Patch],
    is_correlated: bool,
    mut values: &mut [f64],
    states: &mut [f64],
) {
    let (lanes, width) = (S::f64s::LEN, states.len());
    for patch in patches {
        let (own, rest) = values.split_at_mut(patch.equations.len() * width);
        values = rest;
        for (vector, out) in states.chunks_exact_mut(lanes).enumerate() {
            let mut state = S::f64s::from_slice(simd, out);
            match &patch.piece {
                Piece::Point(point) => {
                    let own = &mut own[vector * lanes..][..lanes];
                    let value = S::f64s::from_slice(simd, own) * point.root_weight;
                    (if is_correlated { patch.gain.whiten_all::<S>(value, &mut state) } else { value })
                        .store_slice(own);
                }
                Piece::Stretch(stretch) => {
                    let mut column = [state; TERMS];
                    for (node, value) in column.iter_mut().enumerate() {
                        *value = S::f64s::from_slice(simd, &own[node * width + vector * lanes..][..lanes]);
                    }
                    stretch.mix(&mut column, &mut state);
                    for (node, value) in column.iter().enumerate() {
                        value.store_slice(&mut own[node * width + vector * lanes..][..lanes]);
                    }
                }
            }
            state.store_slice(out);
        }
    }
}

use std::ops::Range;
use std::sync::LazyLock;

use fearless_simd::dispatch;
use ndarray::{Array1, Array2, Axis, s};
use ridge_basis_basis::simd::level;
use ridge_basis_basis::{Basis, Span};

use crate::block::Block;
use crate::chebyshev::{Grid, Interpolation};
use crate::householder::{block_rows, fold, fold_rows};
use crate::panels::{self, PER_SCALE, Panel, TERMS};
use crate::plain::restore;
use crate::{Data, parallel};

static INTERPOLATION: LazyLock<Interpolation<TERMS>> = LazyLock::new(Interpolation::new);

/// Rows with one x column, in order of x, reduced to a few equations for each stretch of it.
///
/// For any basis that is smooth on each patch, the equations have the least-squares problem of the
/// rows themselves. Targets are held less [`level`](Self::level) and divided by [`unit`](Self::unit).
#[derive(Debug)]
pub struct Patches {
    list: Vec<Patch>,
    /// For each equation, a point at which the basis is evaluated.
    nodes: Vec<f64>,
    /// For each equation, its right-hand side.
    targets: Vec<f64>,
    frame: (f64, f64),
}

/// The rows on one stretch of x.
#[derive(Debug)]
pub struct Patch {
    /// The stretch.
    pub span: Span,
    /// How many rows it stands for.
    pub rows: usize,
    /// The part of their weighted sum of squares that no smooth curve can fit.
    pub leftover: f64,
    /// Its place among all the equations.
    pub equations: Range<usize>,
    mix: Mix,
}

/// How values at a patch's nodes become its equations.
#[derive(Debug)]
enum Mix {
    /// A single x: the square root of its weight.
    Point(f64),
    /// Row k is what node k adds to each equation.
    Panel(Box<[[f64; TERMS]; TERMS]>),
}

impl Patches {
    /// Equal panels that serve every basis whose finest scale is at least `scale`, from one pass.
    ///
    /// `None` if the rows are too few for that to pay.
    pub fn panels(data: &Data, scale: f64) -> Option<Self> {
        let most = (data.rows().saturating_sub(400) / (2 * TERMS)).min(1 << 16);
        let grid = Grid::covering(data.span(), scale / PER_SCALE, most).filter(|_| data.x().ncols() == 1)?;
        let mut patches = Self::new(data.target_frame());
        for (index, panel) in panels::read(data, grid).iter().enumerate().filter(|(_, panel)| panel.rows > 0)
        {
            patches.push_panel(grid.span(index), panel);
        }
        Some(patches)
    }

    pub(crate) fn new(frame: (f64, f64)) -> Self {
        Self { list: Vec::new(), nodes: Vec::new(), targets: Vec::new(), frame }
    }

    fn push(&mut self, span: Span, rows: usize, leftover: f64, mix: Mix) {
        let first = self.list.last().map_or(0, |patch| patch.equations.end);
        self.list.push(Patch { span, rows, leftover, equations: first..self.nodes.len(), mix });
    }

    pub(crate) fn push_panel(&mut self, span: Span, panel: &Panel) {
        let triangle = &panel.triangle;
        let mix = std::array::from_fn(|node| {
            let weights = INTERPOLATION.to_coefficients.map(|row| row[node]);
            std::array::from_fn(|row| (row..TERMS).map(|term| triangle[row][term] * weights[term]).sum())
        });
        self.nodes.extend(INTERPOLATION.nodes_on(span));
        self.targets.extend(triangle[..TERMS].iter().map(|row| row[TERMS]));
        self.push(span, panel.rows, triangle[TERMS][TERMS].powi(2), Mix::Panel(Box::new(mix)));
    }

    /// Adds rows of `[x, t, √weight]` that share one x.
    pub(crate) fn push_point(&mut self, rows: &[[f64; 3]]) {
        let (level, unit) = self.frame;
        let terms = || rows.iter().map(|&[_, t, root]| ((t - level) / unit, root * root));
        let weight: f64 = terms().map(|(_, weight)| weight).sum();
        let mean = terms().map(|(t, share)| t * (share / weight)).sum::<f64>();
        let leftover = terms().map(|(t, weight)| weight * (t - mean).powi(2)).sum();
        self.nodes.push(rows[0][0]);
        self.targets.push(weight.sqrt() * mean);
        self.push(Span::around(rows[0][0], 0.0), rows.len(), leftover, Mix::Point(weight.sqrt()));
    }

    pub(crate) fn append(mut self, other: Self) -> Self {
        let shift = self.nodes.len();
        let shifted = |patch: Patch| Patch {
            equations: patch.equations.start + shift..patch.equations.end + shift,
            ..patch
        };
        self.list.extend(other.list.into_iter().map(shifted));
        self.nodes.extend(other.nodes);
        self.targets.extend(other.targets);
        self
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

    /// What was subtracted from the targets.
    pub fn level(&self) -> f64 {
        self.frame.0
    }

    /// What the targets were then divided by.
    pub fn unit(&self) -> f64 {
        self.frame.1
    }

    /// The equations of a run of patches.
    pub fn equations(&self, patches: Range<usize>) -> Range<usize> {
        let start =
            |patch: usize| self.list.get(patch).map_or(self.nodes.len(), |patch| patch.equations.start);
        start(patches.start)..start(patches.end)
    }

    /// The run of patches that overlap `span`.
    pub fn touching(&self, span: Span) -> Range<usize> {
        let start = self.list.partition_point(|patch| patch.span.high < span.low);
        start..self.list.partition_point(|patch| patch.span.low <= span.high).max(start)
    }

    /// Turns values at the nodes of a run of patches into its equations.
    pub fn mix(&self, patches: Range<usize>, values: &mut [f64]) {
        dispatch!(level(), _simd => mix_all(&self.list[patches], values));
    }

    /// The equations of a run of patches, with columns for some functions, the constant and t.
    pub(crate) fn design(&self, patches: Range<usize>, basis: &dyn Basis, functions: &[usize]) -> Block {
        let equations = self.equations(patches.clone());
        let (count, rows) = (functions.len(), equations.len());
        let mut block = Block::zeros(rows, count + 2);
        let nodes = &self.nodes[equations.clone()];
        if count == basis.count() {
            basis.design(
                ndarray::aview1(nodes).insert_axis(Axis(1)),
                block.view_mut().slice_move(s![.., ..count]),
            );
        } else {
            block
                .columns_mut()
                .zip(functions)
                .for_each(|(out, &function)| basis.column(function, nodes, &mut out[..rows]));
        }
        block.view_mut().column_mut(count).fill(1.0);
        block.columns_mut().take(count + 1).for_each(|column| self.mix(patches.clone(), column));
        block.view_mut().column_mut(count + 1).assign(&ndarray::aview1(&self.targets[equations]));
        block
    }

    /// The root of a [`Summary`](crate::Summary).
    pub(crate) fn reduce(&self, basis: &dyn Basis) -> Array2<f64> {
        let columns = basis.count() + 2;
        let longest = ((1 << 18) / (columns * columns)).max(columns / 2).max(self.list.len().div_ceil(8));
        let task = |patches| self.triangle(patches, basis);
        let mut triangle = parallel::reduce(0..self.list.len(), longest, &task, &|mut a, b| {
            fold_rows(&mut a, b.view());
            a
        });
        let leftover: f64 = self.list.iter().map(|patch| patch.leftover).sum();
        let last = columns - 1;
        triangle[[last, last]] = triangle[[last, last]].hypot(leftover.sqrt());
        let (mut origin, mut units) = (Array1::zeros(columns), Array1::ones(columns));
        (origin[last], units[last]) = self.frame;
        restore(triangle, &origin, &units)
    }

    /// The triangle of `[1 Φ t]` on a run of patches. Each group of them is first reduced among the
    /// functions that reach it, which for a narrow basis leaves far fewer rows for the whole.
    fn triangle(&self, patches: Range<usize>, basis: &dyn Basis) -> Array2<f64> {
        const GROUP: usize = 64;
        let count = basis.count();
        let mut whole = Array2::zeros((count + 2, count + 2));
        for group in parallel::pieces(patches.clone(), if count < 100 { patches.len() } else { GROUP }) {
            let span = self.list[group.start].span.join(self.list[group.end - 1].span);
            let functions: Vec<_> =
                (0..count).filter(|&function| basis.support(function).overlaps(span)).collect();
            let size = functions.len() + 2;
            let mut local = Array2::zeros((size, size));
            for run in parallel::pieces(group, block_rows(size) / TERMS) {
                fold(local.as_slice_mut().expect("owned"), &mut self.design(run, basis, &functions));
            }
            let mut spread = Array2::zeros((size, count + 2));
            let places = functions.iter().map(|function| function + 1).chain([0, count + 1]);
            places.zip(local.columns()).for_each(|(place, column)| spread.column_mut(place).assign(&column));
            fold_rows(&mut whole, spread.view());
        }
        whole
    }
}

#[inline(always)]
fn mix_all(patches: &[Patch], mut values: &mut [f64]) {
    for patch in patches {
        let (own, rest) = values.split_at_mut(patch.equations.len());
        values = rest;
        match &patch.mix {
            Mix::Point(root_weight) => own[0] *= root_weight,
            Mix::Panel(mix) => {
                let mut mixed = [0.0; TERMS];
                for (shares, value) in mix.iter().zip(&own[..TERMS]) {
                    mixed.iter_mut().zip(shares).for_each(|(mixed, share)| *mixed += share * value);
                }
                own.copy_from_slice(&mixed);
            }
        }
    }
}

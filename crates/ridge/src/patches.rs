use std::ops::Range;
use std::sync::LazyLock;

use fearless_simd::dispatch;
use ndarray::{Array1, Array2, Axis, s};
use ridge_basis_basis::simd::level;
use ridge_basis_basis::{Basis, Span};

use crate::block::Block;
use crate::chebyshev::{Grid, Interpolation};
use crate::householder::{block_rows, fold, merge};
use crate::panels::{self, PER_SCALE, Panel, TERMS};
use crate::plain::restore;
use crate::summary::eliminate_constant;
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
    pub(crate) resolution: f64,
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
    /// `None` if the rows are too few for that to pay, with so many functions.
    pub fn panels(data: &Data, scale: f64, functions: usize) -> Option<Self> {
        let rows_each = if functions < 100 { 2 * TERMS } else { TERMS };
        let most = (data.rows().saturating_sub(400) / rows_each).min(1 << 16);
        // The two end panels are read the slow way, so of many rows they should hold few.
        let widest = (scale / PER_SCALE).min(data.span().length() / (data.rows() / 2000).clamp(1, 48) as f64);
        let grid = Grid::covering(data.span(), widest, most).filter(|_| data.x().ncols() == 1)?;
        let mut patches = Self::new(data.target_frame());
        for (index, panel) in panels::read(data, grid).iter().enumerate().filter(|(_, panel)| panel.rows > 0)
        {
            patches.push_panel(grid.span(index), panel);
        }
        Some(patches)
    }

    pub(crate) fn new(frame: (f64, f64)) -> Self {
        Self { list: Vec::new(), nodes: Vec::new(), targets: Vec::new(), frame, resolution: 0.0 }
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

    /// After [`condense`](Self::condense), the step to which the targets seem rounded, or zero.
    pub fn resolution(&self) -> f64 {
        self.resolution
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
        let (columns, patches) = (basis.count() + 2, self.list.len());
        if self.nodes.len() + 1 < columns {
            return self.trapezoid(basis);
        }
        // A narrow basis gives a band, which costs less to make than two triangles cost to merge.
        let is_banded = columns > 2 && self.touching(basis.support(basis.count() / 2)).len() < patches / 4;
        let longest = if is_banded {
            patches
        } else {
            ((1 << 18) / (columns * columns)).max(columns / 2).max(patches.div_ceil(8))
        };
        let mut triangle =
            parallel::reduce(0..patches, longest, &|patches| self.triangle(patches, basis), &merge);
        let last = columns - 1;
        triangle[[last, last]] = triangle[[last, last]].hypot(self.leftover().sqrt());
        self.in_user_units(with_constant_first(triangle))
    }

    /// With fewer equations than functions, the equations themselves and a row for the leftover.
    fn trapezoid(&self, basis: &dyn Basis) -> Array2<f64> {
        let (rows, count) = (self.nodes.len(), basis.count());
        let design = self.design(0..self.list.len(), basis, &(0..count).collect::<Vec<_>>());
        let mut root = Array2::zeros((rows + 1, count + 2));
        for (place, column) in (1..=count).chain([0, count + 1]).zip(design.columns()) {
            root.slice_mut(s![..rows, place]).assign(&ndarray::aview1(&column[..rows]));
        }
        root[[rows, count + 1]] = self.leftover().sqrt();
        self.in_user_units(eliminate_constant(root))
    }

    fn leftover(&self) -> f64 {
        self.list.iter().map(|patch| patch.leftover).sum()
    }

    fn in_user_units(&self, root: Array2<f64>) -> Array2<f64> {
        let (mut origin, mut units) = (Array1::zeros(root.ncols()), Array1::ones(root.ncols()));
        (origin[root.ncols() - 1], units[root.ncols() - 1]) = self.frame;
        restore(root, &origin, &units)
    }

    /// The triangle of `[Φ 1 t]` on a run of patches. A group of them changes only the part of it from
    /// the first function that reaches the group to the last that has been reached so far.
    fn triangle(&self, patches: Range<usize>, basis: &dyn Basis) -> Array2<f64> {
        const GROUP: usize = 32;
        let count = basis.count();
        let supports: Vec<_> = (0..count).map(|function| basis.support(function)).collect();
        let (mut whole, mut end) = (Array2::zeros((count + 2, count + 2)), 0);
        for group in parallel::pieces(patches, GROUP) {
            let span = self.list[group.start].span.join(self.list[group.end - 1].span);
            end = end
                .max(supports.iter().rposition(|support| support.overlaps(span)).map_or(0, |last| last + 1));
            let start = supports.iter().position(|support| support.overlaps(span)).unwrap_or(end);
            let places: Vec<_> = (start..end).chain([count, count + 1]).collect();
            let fold_group = |triangle: &mut Array2<f64>| {
                for run in parallel::pieces(group, block_rows(places.len()) / TERMS) {
                    fold(
                        triangle.as_slice_mut().expect("owned"),
                        &mut self.design(run, basis, &places[..end - start]),
                    );
                }
            };
            if places.len() == count + 2 {
                fold_group(&mut whole);
            } else {
                let mut part = Array2::from_shape_fn((places.len(), places.len()), |(i, j)| {
                    whole[[places[i], places[j]]]
                });
                fold_group(&mut part);
                part.indexed_iter().for_each(|((i, j), &entry)| whole[[places[i], places[j]]] = entry);
            }
        }
        whole
    }
}

/// The triangle of `[1 Φ t]` from that of `[Φ 1 t]`, by Givens rotations from the bottom up.
fn with_constant_first(mut triangle: Array2<f64>) -> Array2<f64> {
    let size = triangle.ncols();
    let entries = triangle.as_slice_mut().expect("stored by rows");
    entries.chunks_exact_mut(size).for_each(|row| row[..size - 1].rotate_right(1));
    for row in (1..size - 1).rev() {
        let (upper, lower) = entries[(row - 1) * size..][..2 * size].split_at_mut(size);
        let norm = upper[0].hypot(lower[0]);
        let (cosine, sine) = if norm > 0.0 { (upper[0] / norm, lower[0] / norm) } else { (0.0, 1.0) };
        (upper[0], lower[0]) = (norm, 0.0);
        // A reflection, so that the new diagonal entry is not negative.
        for (a, b) in upper[row..].iter_mut().zip(&mut lower[row..]) {
            (*a, *b) = (cosine * *a + sine * *b, sine * *a - cosine * *b);
        }
    }
    triangle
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

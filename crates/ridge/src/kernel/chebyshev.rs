//! Equal panels of x, and polynomial interpolation on one of them.

use fearless_simd::dispatch;
use ndarray::{Array2, s};
use ridge_basis_basis::Span;
use ridge_basis_basis::simd::level;

use super::backend;
use super::householder::fold_rows;
use super::scaling::unit_near;

/// Nodes are multiples of this fraction of half a panel.
const NODE_STEP: f64 = 1.0 / 256.0;

/// Equal panels whose edges and nodes are exact doubles, so that x far from zero, such as Unix
/// times, loses nothing.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Grid {
    first_middle: f64,
    width: f64,
    pub(crate) per_width: f64,
    pub(crate) count: usize,
}

impl Grid {
    /// Panels no wider than `widest` over `span`, unless they are more than `most` or too fine for
    /// the doubles there.
    pub(crate) fn covering(span: Span, widest: f64, most: usize) -> Option<Self> {
        let widest = widest.min(span.length());
        let step = unit_near(widest) / 8.0;
        let width = (widest / step).floor() * step;
        let low = (span.low / step).floor() * step;
        let count = ((span.high - low) / width).ceil();
        let spacing_of_doubles = (span.low.abs().max(span.high.abs()) + width) * f64::EPSILON;
        let usable = width > 1e-300 && count <= most as f64 && step * NODE_STEP / 2.0 >= spacing_of_doubles;
        usable.then(|| Self {
            first_middle: low + width / 2.0,
            width,
            per_width: width.recip(),
            count: count as usize,
        })
    }

    /// The panel that holds each x, or an end panel if none does.
    pub(crate) fn panels_of(&self, x: &[f64], out: &mut [u32]) {
        dispatch!(level(), _simd => self.round(x, out));
    }

    #[inline(always)]
    fn round(self, x: &[f64], out: &mut [u32]) {
        // Adding this leaves the nearest whole number in the low bits, faster than a checked cast.
        const ROUNDER: f64 = (3u64 << 51) as f64;
        for (x, out) in x.iter().zip(out) {
            let nearest = ((x - self.first_middle) * self.per_width + ROUNDER).to_bits() as i32;
            *out = nearest.max(0).min(self.count as i32 - 1) as u32;
        }
    }

    #[inline(always)]
    pub(crate) fn middle(&self, panel: usize) -> f64 {
        self.first_middle + panel as i32 as f64 * self.width
    }

    pub(crate) fn span(&self, panel: usize) -> Span {
        Span::around(self.middle(panel), self.width / 2.0)
    }
}

/// Interpolation at `K` points of −1…1, close to Chebyshev's.
pub(crate) struct Interpolation<const K: usize> {
    nodes: [f64; K],
    /// Row j takes values at the nodes to the coefficient of `Tⱼ`.
    pub(crate) to_coefficients: [[f64; K]; K],
}

impl<const K: usize> Interpolation<K> {
    pub(crate) fn new() -> Self {
        let nodes: [f64; K] = std::array::from_fn(|k| {
            let ideal = -(std::f64::consts::PI * (k as f64 + 0.5) / K as f64).cos();
            (ideal / NODE_STEP).round() * NODE_STEP
        });
        // The triangle of [V I] is [R Qᵀ], and V⁻¹ = R⁻¹Qᵀ.
        let mut system = Array2::zeros((K, 2 * K));
        for (k, &node) in nodes.iter().enumerate() {
            (system[[k, 0]], system[[k, 1]], system[[k, K + k]]) = (1.0, node, 1.0);
            for j in 2..K {
                system[[k, j]] = 2.0 * node * system[[k, j - 1]] - system[[k, j - 2]];
            }
        }
        let mut triangle = Array2::zeros((2 * K, 2 * K));
        fold_rows(&mut triangle, system.view());
        let inverse = backend::invert_upper(triangle.slice(s![..K, ..K])).dot(&triangle.slice(s![..K, K..]));
        Self { nodes, to_coefficients: std::array::from_fn(|j| std::array::from_fn(|k| inverse[[j, k]])) }
    }

    pub(crate) fn nodes_on(&self, span: Span) -> [f64; K] {
        self.nodes.map(|node| span.at(0.5 + node / 2.0))
    }
}

//! From the data's extent to an axis's range, and from values to fractions of that range.

use crate::axis::Kind;
use crate::layer::Shape;
use crate::rows::Span;
use crate::{Axis, Layer, Panel};

/// The share of the data's extent left clear at each end.
pub(crate) const X_MARGIN: f64 = 0.025;
pub(crate) const Y_MARGIN: f64 = 0.07;

/// Values closer than this, relative to their size, differ only by rounding.
const RESOLUTION: f64 = 1e-14;
/// The reciprocal of anything narrower overflows.
const NARROWEST: f64 = 1e-306;

/// Scales are made one only if most of them keep this share of its length.
const LEAST_SHARE: f64 = 1.0 / 3.0;

/// The least and greatest of some values.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub(crate) low: f64,
    pub(crate) high: f64,
}

impl Extent {
    pub(crate) const EMPTY: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };

    /// The x and y extents of some of a panel's layers.
    pub(crate) fn of<'a>(panel: &Panel, layers: impl IntoIterator<Item = &'a Layer<'a>>) -> [Self; 2] {
        let (x_floor, y_floor, window) = (panel.x.floor(), panel.y.floor(), panel.x.window());
        let only = |value: f64, floor| {
            if value > floor && value.is_finite() { Self::at(value) } else { Self::EMPTY }
        };
        let add = |[x, y]: &mut [Self; 2], span: Span| {
            if span.is_finite() && span.x > x_floor && span.tip > y_floor && window.contains(&span.x) {
                let base = if span.base > y_floor { span.base } else { span.tip };
                *x = x.union(Self::at(span.x));
                *y = y.union(Self::at(span.tip).union(Self::at(base)));
            }
        };
        let merge = |a: [Self; 2], b: [Self; 2]| [a[0].union(b[0]), a[1].union(b[1])];
        let extents = layers.into_iter().map(|layer| match layer.shape {
            Shape::Vertical(x) => [only(x, x_floor), Self::EMPTY],
            Shape::Horizontal(y) => [Self::EMPTY, only(y, y_floor)],
            _ => layer.rows.fold(|| [Self::EMPTY; 2], add, merge),
        });
        extents
            .chain(panel.map.iter().map(|map| map.nodes.each_ref().map(|nodes| Self::of_values(nodes))))
            .fold([Self::EMPTY; 2], merge)
    }

    pub(crate) fn of_values(values: &[f64]) -> Self {
        values
            .iter()
            .filter(|value| value.is_finite())
            .map(|&value| Self::at(value))
            .fold(Self::EMPTY, Self::union)
    }

    pub(crate) fn at(value: f64) -> Self {
        Self { low: value, high: value }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        // Plain comparisons compile to one instruction each, unlike `f64::min`.
        Self {
            low: if other.low < self.low { other.low } else { self.low },
            high: if other.high > self.high { other.high } else { self.high },
        }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.low > self.high
    }
}

/// The range that an axis shows. Arithmetic is on halves, so that ±1e308 does not overflow.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Scale {
    /// The ends, as powers of ten on a log axis. They are finite and distinct.
    start: f64,
    end: f64,
    per_half_unit: f64,
    is_log: bool,
    shift: f64,
}

impl Scale {
    pub(crate) fn new(axis: &Axis, mut data: Extent, margin: f64) -> Self {
        let is_log = axis.is_log();
        if let Kind::Categories(names) = &axis.kind {
            data = data.union(Extent { low: -0.4, high: names.len() as f64 - 0.6 });
        }
        let warp = |value: f64| if is_log { (value + axis.shift).log10() } else { value };
        let (low, high) = if data.is_empty() { (0.0, 1.0) } else { (warp(data.low), warp(data.high)) };
        let (low, high) = separate(&axis.kind, low, high);
        let margin = (high / 2.0 - low / 2.0) * (2.0 * margin);
        let (low, high) = ((low - margin).max(f64::MIN), (high + margin).min(f64::MAX));
        let (start, end) = match (axis.start.map(warp), axis.end.map(warp)) {
            (Some(start), Some(end)) => (start, end),
            (Some(start), None) => (start, high.max(start)),
            (None, Some(end)) => (low.min(end), end),
            (None, None) => (low, high),
        };
        let (start, end) = separate(&axis.kind, start, end);
        Self { start, end, per_half_unit: 1.0 / (end / 2.0 - start / 2.0), is_log, shift: axis.shift }
    }

    /// One scale that holds all of these, if they are alike.
    pub(crate) fn common(scales: &[Self]) -> Option<Self> {
        let (first, bounds) = (scales.first()?, scales.iter().map(Self::bounds));
        let (low, high) = bounds.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        let (start, end) = if first.start < first.end { (low, high) } else { (high, low) };
        let common = Self { start, end, per_half_unit: 1.0 / (end / 2.0 - start / 2.0), ..*first };
        let roomy = scales.iter().filter(|own| common.per_half_unit / own.per_half_unit >= LEAST_SHARE);
        let are_alike = scales.iter().all(|own| (own.is_log, own.shift) == (first.is_log, first.shift));
        (are_alike && 2 * roomy.count() > scales.len()).then_some(common)
    }

    /// The ends in ascending order, as powers of ten on a log axis.
    pub(crate) fn bounds(&self) -> (f64, f64) {
        (self.start.min(self.end), self.start.max(self.end))
    }

    /// Zero at the start of the axis and one at its end; not finite for a gap.
    #[inline]
    pub(crate) fn fraction(&self, value: f64) -> f64 {
        let value = if self.is_log { log10(value + self.shift) } else { value };
        (value / 2.0 - self.start / 2.0) * self.per_half_unit
    }

    /// As `fraction`, but a bar that reaches zero runs off the end of a log axis.
    #[inline]
    pub(crate) fn base_fraction(&self, value: f64) -> f64 {
        self.fraction(if self.is_log && value <= -self.shift {
            (-self.shift).next_up().max(f64::MIN_POSITIVE - self.shift)
        } else {
            value
        })
    }
}

/// Out of line, or the compiler computes it on linear axes too and selects afterwards.
#[cold]
#[inline(never)]
fn log10(value: f64) -> f64 {
    value.log10()
}

/// Moves apart two ends that are practically equal.
fn separate(kind: &Kind, start: f64, end: f64) -> (f64, f64) {
    let size = start.abs().max(end.abs());
    let finest = RESOLUTION * if matches!(kind, Kind::Log) { 10.0 * size.max(1.0) } else { size };
    if (end - start).abs() > finest.max(NARROWEST) {
        return (start, end);
    }
    let reach: f64 = match kind {
        Kind::Linear if size > 10.0 * NARROWEST => size / 10.0,
        Kind::Clock => 1.0 / 24.0,
        _ => 1.0,
    };
    let reach = reach.max(10.0 * finest);
    ((start - reach).max(f64::MIN), (start + reach).min(f64::MAX))
}

use std::ops::RangeInclusive;

use crate::error::{Error, positive};

/// A closed interval of x.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Span {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Span {
    /// The whole line.
    pub const ALL: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };
    /// No point at all: joining it to a span gives that span.
    pub const EMPTY: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };

    /// The points within `reach` of `centre`.
    pub fn around(centre: f64, reach: f64) -> Self {
        Self { low: centre - reach, high: centre + reach }
    }

    /// The smallest span that holds all the values.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        values.into_iter().fold(Self::EMPTY, |span, value| span.join(Self::around(value, 0.0)))
    }

    /// The same for a slice, several values at a time.
    #[doc(hidden)]
    pub fn of_slice(values: &[f64]) -> Self {
        let (mut lows, mut highs) = ([f64::INFINITY; 8], [f64::NEG_INFINITY; 8]);
        let (whole, rest) = values.as_chunks::<8>();
        for values in whole {
            for (lane, &value) in values.iter().enumerate() {
                lows[lane] = if value < lows[lane] { value } else { lows[lane] };
                highs[lane] = if value > highs[lane] { value } else { highs[lane] };
            }
        }
        lows.into_iter()
            .zip(highs)
            .fold(Self::of(rest.iter().copied()), |span, (low, high)| span.join(Self { low, high }))
    }

    /// The distance between the ends.
    pub fn length(self) -> f64 {
        self.high - self.low
    }

    /// The point that is `fraction` of the way along, exact at both ends.
    pub fn at(self, fraction: f64) -> f64 {
        if fraction == 1.0 { self.high } else { self.low + fraction * self.length() }
    }

    /// `count` evenly spaced points, both ends included. A single point is the middle.
    pub fn grid(self, count: usize) -> Vec<f64> {
        (0..count).map(|index| self.grid_point(index, count)).collect()
    }

    pub(crate) fn grid_point(self, index: usize, count: usize) -> f64 {
        self.at(if count == 1 { 0.5 } else { index as f64 / (count - 1) as f64 })
    }

    /// Whether `x` is inside, ends included.
    pub fn contains(self, x: f64) -> bool {
        self.low <= x && x <= self.high
    }

    /// Whether the two have a point in common.
    pub fn overlaps(self, other: Self) -> bool {
        self.low <= other.high && other.low <= self.high
    }

    /// The smallest span that holds both.
    pub fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The points that the two have in common, if any.
    pub fn meet(self, other: Self) -> Option<Self> {
        self.overlaps(other).then(|| Self { low: self.low.max(other.low), high: self.high.min(other.high) })
    }

    /// The five `(x, weight)` of Gauss and Legendre, which integrate polynomials up to degree 9.
    #[doc(hidden)]
    pub fn gauss_legendre(self) -> [(f64, f64); 5] {
        const RULE: [(f64, f64); 5] = [
            (-0.906_179_845_938_664, 0.236_926_885_056_189_08),
            (-0.538_469_310_105_683_1, 0.478_628_670_499_366_47),
            (0.0, 128.0 / 225.0),
            (0.538_469_310_105_683_1, 0.478_628_670_499_366_47),
            (0.906_179_845_938_664, 0.236_926_885_056_189_08),
        ];
        RULE.map(|(node, weight)| (self.at(0.5 + node / 2.0), weight * self.length() / 2.0))
    }

    /// Checks that the length is positive and finite.
    ///
    /// # Errors
    /// [`Error::Range`] otherwise.
    pub fn validate(self) -> Result<(), Error> {
        positive("range", self.length()).map_err(|_| Error::Range(self.low, self.high))
    }
}

impl From<RangeInclusive<f64>> for Span {
    fn from(range: RangeInclusive<f64>) -> Self {
        Self { low: *range.start(), high: *range.end() }
    }
}

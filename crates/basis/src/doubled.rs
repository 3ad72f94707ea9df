use std::ops::{Add, Mul, Sub};

/// A number of about 32 digits, held as an unevaluated sum (Dekker 1971).
///
/// Errors are relative to the operands, not the result, which is all that a residual needs. Every
/// operation is branch-free and inlined, so that loops over arrays become vector code.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Doubled {
    /// The nearest double.
    pub high: f64,
    /// What that leaves over.
    pub low: f64,
}

impl Doubled {
    /// Zero.
    pub const ZERO: Self = Self { high: 0.0, low: 0.0 };

    /// Knuth's exact sum of two doubles.
    #[inline(always)]
    fn sum(a: f64, b: f64) -> Self {
        let high = a + b;
        let from_b = high - a;
        Self { high, low: (a - (high - from_b)) + (b - from_b) }
    }
}

impl From<f64> for Doubled {
    #[inline(always)]
    fn from(high: f64) -> Self {
        Self { high, low: 0.0 }
    }
}

impl Add for Doubled {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let sum = Self::sum(self.high, other.high);
        Self::sum(sum.high, sum.low + (self.low + other.low))
    }
}

impl Sub for Doubled {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.add(Self { high: -other.high, low: -other.low })
    }
}

impl<T: Into<Self>> Mul<T> for Doubled {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: T) -> Self {
        let other = other.into();
        let product = self.high * other.high;
        let error = self.high.mul_add(other.high, -product) + (self.high * other.low + self.low * other.high);
        let high = product + error;
        Self { high, low: error - (high - product) }
    }
}

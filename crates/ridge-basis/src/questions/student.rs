//! Quantiles of Student's t, for any degrees of freedom, whole or not.

use special::{Beta, Error};

/// From here on, the expansion about the normal is good to eight digits at levels up to 99.9%, and the
/// beta function grows slow.
const MANY_DEGREES: f64 = 100.0;
/// The largest t whose square is finite, with room to spare. A quantile beyond it is unbounded.
const LARGEST: f64 = 1e150;
/// Halvings that take the logarithm of a quantile, from ±ln [`LARGEST`], to its last digits.
const HALVINGS: usize = 60;

/// Student's t distribution. With infinite freedom it is the normal, and with none it is unbounded.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Student {
    pub(crate) freedom: f64,
}

impl Student {
    /// The t for which −t…t holds this probability.
    pub(crate) fn central_quantile(self, probability: f64) -> f64 {
        if self.freedom >= MANY_DEGREES {
            self.near_normal(std::f64::consts::SQRT_2 * probability.inv_error())
        } else if self.freedom <= 0.0 || self.outside(LARGEST) > 1.0 - probability {
            f64::INFINITY
        } else {
            self.bisect(1.0 - probability)
        }
    }

    /// Fisher's expansion about the normal quantile `z` (Abramowitz and Stegun 26.7.5).
    fn near_normal(self, z: f64) -> f64 {
        let (square, freedom) = (z * z, self.freedom);
        let first = (square + 1.0) / 4.0;
        let second = ((5.0 * square + 16.0) * square + 3.0) / 96.0;
        let third = (((3.0 * square + 19.0) * square + 17.0) * square - 15.0) / 384.0;
        let fourth =
            ((((79.0 * square + 776.0) * square + 1482.0) * square - 1920.0) * square - 945.0) / 92_160.0;
        z * [fourth, third, second, first, 1.0].into_iter().fold(0.0, |higher, term| term + higher / freedom)
    }

    /// The probability beyond ±t (Abramowitz and Stegun 26.7.1).
    fn outside(self, t: f64) -> f64 {
        let half = self.freedom / 2.0;
        (self.freedom / (self.freedom + t * t)).inc_beta(half, 0.5, half.ln_beta(0.5))
    }

    /// The library's own inverse stops at an absolute error, which loses the far tails.
    fn bisect(self, outside: f64) -> f64 {
        let (mut low, mut high) = (LARGEST.recip(), LARGEST);
        for _ in 0..HALVINGS {
            let middle = (low * high).sqrt();
            *(if self.outside(middle) > outside { &mut low } else { &mut high }) = middle;
        }
        high
    }
}

#[cfg(test)]
mod tests {
    use super::Student;

    #[test]
    fn quantiles_are_scipys() {
        for (freedom, probability, want) in [
            (0.3, 0.95, 6582.0356994007525),
            (1.0, 0.95, 12.706204736174694),
            (1.3, 0.999, 153.26589277350288),
            (30.5, 0.5, 0.6826187687672801),
            (99.9, 0.99, 2.625941542728629),
            (100.0, 0.999, 3.3904913111642294),
            (10000000.0, 0.95, 1.959964221767205),
        ] {
            let got = Student { freedom }.central_quantile(probability);
            approx::assert_relative_eq!(got, want, max_relative = 1e-8);
        }
    }

    #[test]
    fn next_to_no_freedom_bounds_nothing() {
        assert_eq!(
            [0.0, 1e-14].map(|freedom| Student { freedom }.central_quantile(0.95)),
            [f64::INFINITY; 2]
        );
    }
}

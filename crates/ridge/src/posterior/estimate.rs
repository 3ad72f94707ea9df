use std::borrow::Borrow;

use fearless_simd::dispatch;
use ridge_basis_basis::simd::level;

/// A value and its standard deviation.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Estimate {
    /// The posterior mean.
    pub mean: f64,
    /// The posterior standard deviation.
    pub sd: f64,
}

impl Estimate {
    /// The mean and standard deviation of a mixture, given each part's share.
    #[doc(hidden)]
    pub fn average(parts: impl Iterator<Item = (f64, Self)> + Clone) -> Self {
        let parts = parts.filter(|(share, _)| *share > 0.0);
        let first = parts.clone().next().map_or(0.0, |(_, part)| part.mean);
        let mean = first + parts.clone().map(|(share, part)| share * (part.mean - first)).sum::<f64>();
        let spread = parts.map(|(share, part)| share.sqrt() * Self::in_quadrature(part.sd, part.mean - mean));
        Self { mean, sd: spread.reduce(Self::in_quadrature).unwrap_or(0.0) }
    }

    /// Replaces each of `sums` by its root sum of squares with the matching one of `others`.
    #[doc(hidden)]
    pub fn add_in_quadrature(sums: &mut [f64], others: &[f64]) {
        dispatch!(level(), _simd => add_in_quadrature(sums, others));
    }

    /// The length of a vector, whatever the size of its entries.
    #[doc(hidden)]
    pub fn length(values: impl IntoIterator<Item = impl Borrow<f64>>) -> f64 {
        values.into_iter().fold(0.0, |length, value| Self::in_quadrature(length, *value.borrow()))
    }

    /// `√(a² + b²)`, with the slow careful function only where the squares need it.
    #[inline]
    #[doc(hidden)]
    pub fn in_quadrature(a: f64, b: f64) -> f64 {
        let square = a * a + b * b;
        if (1e-280..1e280).contains(&square) { square.sqrt() } else { a.hypot(b) }
    }
}

#[inline(always)]
fn add_in_quadrature(sums: &mut [f64], others: &[f64]) {
    let is_ordinary = |(a, b): (&f64, &f64)| (a * a + b * b > 1e-280) & (a * a + b * b < 1e280);
    if sums.iter().zip(others).fold(true, |all, pair| all & is_ordinary(pair)) {
        sums.iter_mut().zip(others).for_each(|(a, b)| *a = (*a * *a + b * b).sqrt());
    } else {
        sums.iter_mut().zip(others).for_each(|(a, &b)| *a = Estimate::in_quadrature(*a, b));
    }
}

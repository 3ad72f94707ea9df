//! Student's distribution with a few wild rows, fitted to residuals.

use super::student::Student;
use super::wild::ln_wild_density;

/// Squares that agree in this many bits after the leading one share a bin. Their sizes then differ by 3% at most,
/// which costs a log likelihood about 10⁻⁴ a row.
const BITS: u32 = 4;
/// So do all that are below this, where every density is flat.
const LEAST_SQUARE: f64 = 1e-5;

/// Residuals of about one size.
pub(super) struct Bin {
    count: f64,
    /// Their root mean square.
    size: f64,
    /// Their density, if they are wild.
    wild: f64,
}

/// A distribution fitted to residuals.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) student: Student,
    pub(super) scale: f64,
    pub(super) ln_likelihood: f64,
}

impl Bin {
    pub(super) fn all(mut residuals: Vec<f64>) -> Vec<Self> {
        let key = |residual: &f64| {
            (residual * residual).max(LEAST_SQUARE).to_bits() >> (f64::MANTISSA_DIGITS - 1 - BITS)
        };
        residuals.sort_unstable_by_key(key);
        let bin = |run: &[f64]| {
            let size =
                (run.iter().map(|residual| residual * residual).sum::<f64>() / run.len() as f64).sqrt();
            Self { count: run.len() as f64, size, wild: ln_wild_density(size).exp() }
        };
        residuals.chunk_by(|a, b| key(a) == key(b)).map(bin).collect()
    }
}

impl Shape {
    /// Fits the scale and the share of wild rows by expectation maximisation.
    pub(super) fn fitted(freedom: f64, mut scale: f64, bins: &[Bin]) -> Self {
        const STEPS: usize = 6;
        let (student, all) = (Student::new(freedom), bins.iter().map(|bin| bin.count).sum::<f64>());
        let (mut wild_share, mut ln_likelihood) = (0.02, 0.0);
        for step in 1..=STEPS {
            let (mut ordinary_count, mut weights, mut square) = (0.0, 0.0, 0.0);
            for &Bin { count, size, wild } in bins {
                let ordinary = (1.0 - wild_share) * student.ln_density(size / scale).exp() / scale;
                let (density, weight) = (ordinary + wild_share * wild, student.weight(size / scale));
                if step == STEPS {
                    ln_likelihood += count * density.ln();
                }
                let ordinary = count * ordinary / density;
                ordinary_count += ordinary;
                weights += ordinary * weight;
                square += ordinary * weight * size * size;
            }
            // Dividing by the weights, not the count, has the same fixed point and is faster (Kent et al. 1994).
            (scale, wild_share) =
                ((square / weights).sqrt().max(1e-3), (1.0 - ordinary_count / all).max(0.1 / all));
        }
        Self { student, scale, ln_likelihood }
    }
}

use ndarray::{ArrayView2, ArrayViewMut2, Axis, Zip};

use crate::error::sized;
use crate::{Basis, Doubled, Error, Span};

/// The highest degree of a polynomial or monomial basis.
pub const MAX_DEGREE: usize = 5_000;

/// Legendre polynomials `P₁ … P_degree`, orthogonal on a span of x. The bias is `P₀`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(tag = "kind", rename = "polynomial")
)]
pub struct Polynomial {
    span: Span,
    degree: usize,
}

impl Polynomial {
    /// Polynomials up to `degree`, with `span` mapped to −1…1.
    ///
    /// # Errors
    /// The span is empty, or the degree is above [`MAX_DEGREE`].
    pub fn spanning(span: impl Into<Span>, degree: usize) -> Result<Self, Error> {
        let basis = Self { span: span.into(), degree };
        basis.validate().map(|()| basis)
    }

    /// The highest degree.
    pub fn degree(&self) -> usize {
        self.degree
    }

    /// The middle of the span, and the factor that takes distances from it to −1…1.
    fn frame(&self) -> (f64, f64) {
        (self.span.at(0.5), 2.0 / self.span.length())
    }

    /// `P₀ … P_degree` in powers of `x − origin`: entry `[k][j]` is the coefficient of power j in `Pₖ`.
    #[doc(hidden)]
    pub fn in_powers(&self, origin: f64) -> Vec<Vec<Doubled>> {
        let (middle, gain) = self.frame();
        let middle = Doubled::from(middle) - origin.into();
        let mut rows = vec![vec![Doubled::ZERO; self.degree + 1]; self.degree + 1];
        rows[0][0] = 1.0.into();
        for k in 0..self.degree {
            let (rise, fall) = bonnet(k);
            for j in 0..=k + 1 {
                let shifted = if j > 0 { rows[k][j - 1] } else { Doubled::ZERO };
                let times_u = (shifted - rows[k][j] * middle) * gain;
                rows[k + 1][j] = times_u * rise - rows[k.saturating_sub(1)][j] * fall;
            }
        }
        rows
    }

    /// Every function at every point in doubled precision, one function after another.
    #[inline(always)]
    pub(crate) fn doubled<const N: usize>(&self, x: [f64; N], out: &mut [[Doubled; N]]) {
        let (middle, gain) = self.frame();
        let u = x.map(|x| (Doubled::from(x) - middle.into()) * gain);
        let (mut before, mut last) = ([Doubled::ZERO; N], [Doubled::from(1.0); N]);
        for (k, out) in out.iter_mut().enumerate() {
            let (rise, fall) = bonnet(k);
            for lane in 0..N {
                out[lane] = u[lane] * last[lane] * rise - before[lane] * fall;
            }
            (before, last) = (last, *out);
        }
    }
}

/// Bonnet's recurrence: `Pₖ₊₁ = rise·u·Pₖ − fall·Pₖ₋₁`.
#[inline(always)]
fn bonnet(k: usize) -> (f64, f64) {
    let k = k as f64;
    ((2.0 * k + 1.0) / (k + 1.0), k / (k + 1.0))
}

/// By Markov's inequality a polynomial is sharpest at the ends, on a scale of `length / degree²`.
pub(crate) fn markov_scale(span: Span, degree: usize) -> f64 {
    span.length() * (12.0 / (degree * degree) as f64).min(1.0)
}

impl Basis for Polynomial {
    fn count(&self) -> usize {
        self.degree
    }

    fn value(&self, function: usize, x: &[f64]) -> f64 {
        self.derivative(function, 0, x[0], self.span)
    }

    fn finest_scale(&self, span: Span) -> Option<f64> {
        Some(markov_scale(span, self.degree))
    }

    fn design(&self, x: ArrayView2<f64>, mut out: ArrayViewMut2<f64>) {
        let (middle, gain) = self.frame();
        let u = x.column(0).mapv(|x| (x - middle) * gain);
        for k in 0..self.degree {
            let (rise, fall) = bonnet(k);
            let (done, mut rest) = out.view_mut().split_at(Axis(1), k);
            let next = Zip::from(rest.column_mut(0)).and(&u);
            match k {
                0 => next.for_each(|next, &u| *next = u),
                1 => next.for_each(|next, &u| *next = rise * (u * u) - fall),
                _ => next.and(done.column(k - 1)).and(done.column(k - 2)).for_each(
                    |next, &u, &last, &before| {
                        *next = rise * (u * last) - fall * before;
                    },
                ),
            }
        }
    }

    fn derivative(&self, function: usize, order: usize, x: f64, _: Span) -> f64 {
        let (middle, gain) = self.frame();
        let u = (x - middle) * gain;
        let (mut before, mut last) = ([0.0; 3], [1.0, 0.0, 0.0]);
        for k in 0..=function {
            let (rise, fall) = bonnet(k);
            let times_u = [u * last[0], u * last[1] + gain * last[0], u * last[2] + 2.0 * gain * last[1]];
            (before, last) = (last, [0, 1, 2].map(|d| rise * times_u[d] - fall * before[d]));
        }
        last[order.min(2)]
    }

    fn integral(&self, function: usize, span: Span) -> f64 {
        // ∫Pₖ = (Pₖ₊₁ − Pₖ₋₁) / (2k + 1), and P₀ cancels between the ends.
        let change = |function| self.value(function, &[span.high]) - self.value(function, &[span.low]);
        let below = function.checked_sub(1).map_or(0.0, change);
        (change(function + 1) - below) / (2 * function + 3) as f64 / self.frame().1
    }

    fn validate(&self) -> Result<(), Error> {
        sized("degree", self.degree, 0, MAX_DEGREE)?;
        self.span.validate()
    }
}

use ndarray::{ArrayView2, ArrayViewMut2, Axis, Zip, s};

use crate::basis::{Basis, Recombined};
use crate::doubled::Doubled;
use crate::error::{Error, sized};
use crate::span::Span;

/// The highest degree of a polynomial or monomial basis.
pub const MAX_DEGREE: usize = 5_000;

/// Legendre polynomials `P₁ … P_degree`, orthogonal on a span of x. The bias is `P₀`.
///
/// A fit with no constant uses `x·P₀ … x·P_degree−1` instead, with x over its largest size on the span.
/// They are zero at x = 0, and stay nearly orthogonal however far away that is.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(tag = "kind", rename = "polynomial")
)]
pub struct Polynomial {
    span: Span,
    degree: usize,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "std::ops::Not::not"))]
    through_origin: bool,
}

impl Polynomial {
    /// Polynomials up to `degree`, with `span` mapped to −1…1.
    ///
    /// # Errors
    /// The span is empty, or the degree is above [`MAX_DEGREE`].
    pub fn spanning(span: impl Into<Span>, degree: usize) -> Result<Self, Error> {
        let basis = Self { span: span.into(), degree, through_origin: false };
        basis.validate().map(|()| basis)
    }

    /// What is left of a basis with no constant, if it is a polynomial that has one.
    #[doc(hidden)]
    pub fn in_place_of(basis: &dyn Basis) -> Option<Recombined<Self>> {
        let (span, degree) = basis.legendre()?;
        let whole = Self { span, degree, through_origin: false };
        let shares = (0..degree).map(|function| whole.in_legendre(function)).collect();
        Some(Recombined { basis: Self { through_origin: true, ..whole }, shares })
    }

    /// The highest degree.
    pub fn degree(&self) -> usize {
        self.degree
    }

    /// The middle of the span, and the factor that takes distances from it to −1…1.
    fn frame(&self) -> (f64, f64) {
        (self.span.at(0.5), 2.0 / self.span.length())
    }

    /// Whether every function is zero at x = 0.
    pub fn is_through_origin(&self) -> bool {
        self.through_origin
    }

    /// What x is multiplied by in a function through the origin.
    fn per_size(&self) -> f64 {
        self.span.low.abs().max(self.span.high.abs()).recip()
    }

    /// The same span and degree, not through the origin.
    fn legendre(&self) -> Self {
        Self { through_origin: false, ..*self }
    }

    /// A function through the origin as `(k, share of Pₖ)`, by Bonnet's recurrence.
    fn in_legendre(&self, function: usize) -> Vec<(usize, f64)> {
        let ((middle, gain), (rise, fall)) = (self.frame(), bonnet(function));
        let above = self.per_size() / gain / rise;
        let below = function.checked_sub(1).map(|k| (k, above * fall));
        below.into_iter().chain([(function, middle * self.per_size()), (function + 1, above)]).collect()
    }

    /// The constant and each function in powers of `x − origin`: entry `[k][j]` is the coefficient of
    /// power j in the kth.
    #[doc(hidden)]
    pub fn in_powers(&self, origin: f64) -> Vec<Vec<Doubled>> {
        let mut rows = self.legendre_in_powers(origin);
        if self.through_origin {
            for k in (1..=self.degree).rev() {
                for j in 0..=k {
                    let shifted = if j > 0 { rows[k - 1][j - 1] } else { Doubled::ZERO };
                    rows[k][j] = (shifted + rows[k - 1][j] * origin) * self.per_size();
                }
            }
        }
        rows
    }

    fn legendre_in_powers(&self, origin: f64) -> Vec<Vec<Doubled>> {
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
        if self.through_origin {
            let factor = x.map(|x| Doubled::from(x) * self.per_size());
            for k in (0..out.len()).rev() {
                out[k] =
                    std::array::from_fn(
                        |lane| if k > 0 { factor[lane] * out[k - 1][lane] } else { factor[lane] },
                    );
            }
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
        if self.through_origin && self.degree > 0 {
            let lower = Self { degree: self.degree - 1, ..self.legendre() };
            out.column_mut(0).fill(1.0);
            lower.design(x, out.slice_mut(s![.., 1..]));
            out *= &(&x * self.per_size());
            return;
        }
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
        for k in 0..function + usize::from(!self.through_origin) {
            let (rise, fall) = bonnet(k);
            let times_u = [u * last[0], u * last[1] + gain * last[0], u * last[2] + 2.0 * gain * last[1]];
            (before, last) = (last, [0, 1, 2].map(|d| rise * times_u[d] - fall * before[d]));
        }
        if self.through_origin {
            last = [x * last[0], x * last[1] + last[0], x * last[2] + 2.0 * last[1]]
                .map(|value| value * self.per_size());
        }
        last[order.min(2)]
    }

    fn integral(&self, function: usize, span: Span) -> f64 {
        if self.through_origin {
            let of_legendre = |k: usize| {
                k.checked_sub(1).map_or(span.length(), |function| self.legendre().integral(function, span))
            };
            return self.in_legendre(function).into_iter().map(|(k, share)| share * of_legendre(k)).sum();
        }
        // ∫Pₖ = (Pₖ₊₁ − Pₖ₋₁) / (2k + 1), and P₀ cancels between the ends.
        let change = |function| self.value(function, &[span.high]) - self.value(function, &[span.low]);
        let below = function.checked_sub(1).map_or(0.0, change);
        (change(function + 1) - below) / (2 * function + 3) as f64 / self.frame().1
    }

    fn without_constant(&self) -> Option<Recombined<Self>> {
        Self::in_place_of(self)
    }

    fn legendre(&self) -> Option<(Span, usize)> {
        (!self.through_origin).then_some((self.span, self.degree))
    }

    fn validate(&self) -> Result<(), Error> {
        sized("degree", self.degree, 0, MAX_DEGREE)?;
        self.span.validate()
    }
}

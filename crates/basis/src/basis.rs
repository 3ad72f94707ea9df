use ndarray::{ArrayView2, ArrayViewMut2, Zip};

use crate::error::Error;
use crate::span::Span;

/// How the constant term is treated.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Bias {
    /// A constant with a flat prior, so that shifting y only shifts the fit.
    #[default]
    Free,
    /// A constant under the same prior as every other weight, as in PRML's figures.
    Penalized,
    /// No constant. A polynomial is then zero at x = 0.
    None,
}

crate::names!(Bias, "the bias", { Free => "free", Penalized => "penalized", None => "none" });

/// A basis made from another and the constant.
#[derive(Debug, Clone)]
pub struct Recombined<B> {
    /// The new functions.
    pub basis: B,
    /// For each, its `(place, share)` of the old ones, where place 0 is the constant.
    pub shares: Vec<Vec<(usize, f64)>>,
}

/// A fixed set of functions φⱼ(x) (PRML 3.2). The constant is not one of them: see [`Bias`].
///
/// Only [`count`](Self::count) and [`value`](Self::value) are required. A smooth basis of one
/// column should also give its [`finest_scale`](Self::finest_scale), which opens the fast path.
///
/// ```
/// use ridge_basis_basis::Basis;
///
/// struct Decays([f64; 3]);
///
/// impl Basis for Decays {
///     fn count(&self) -> usize {
///         self.0.len()
///     }
///     fn value(&self, function: usize, x: &[f64]) -> f64 {
///         (-x[0] / self.0[function]).exp()
///     }
/// }
///
/// assert_eq!(Decays([1.0, 10.0, 100.0]).value(1, &[0.0]), 1.0);
/// ```
pub trait Basis: Send + Sync {
    /// How many functions there are.
    fn count(&self) -> usize;

    /// One function's value at the point `x`, which has [`inputs`](Self::inputs) coordinates.
    fn value(&self, function: usize, x: &[f64]) -> f64;

    /// How many x columns the functions take.
    fn inputs(&self) -> usize {
        1
    }

    /// The width `w` of a Gaussian `exp(−(x/w)²)` that is as sharp as anything the functions do on
    /// `span`. For `sin(ωx)` that is `3/ω`.
    ///
    /// With a scale, many rows are fitted and predicted through polynomials on short panels. Too
    /// large a value costs accuracy. A basis with kinks or steps must keep the default, `None`.
    fn finest_scale(&self, _span: Span) -> Option<f64> {
        None
    }

    /// The interval outside which a function of one column is negligible. Many functions that each
    /// overlap few others are fitted in time and memory linear in their number.
    fn support(&self, _function: usize) -> Span {
        Span::ALL
    }

    /// Whether a function belongs to a cycle, and not to the trend.
    fn is_cyclic(&self, _function: usize) -> bool {
        false
    }

    /// One function of one column at many points.
    fn column(&self, function: usize, x: &[f64], out: &mut [f64]) {
        for (out, &x) in out.iter_mut().zip(x) {
            *out = self.value(function, &[x]);
        }
    }

    /// The design matrix Φ (PRML 3.16): a row of `out` for each row of `x`.
    fn design(&self, x: ArrayView2<f64>, mut out: ArrayViewMut2<f64>) {
        let x = x.as_standard_layout();
        let points = x.as_slice().expect("standard layout is contiguous");
        for (function, mut column) in out.columns_mut().into_iter().enumerate() {
            match column.as_slice_mut() {
                Some(column) if self.inputs() == 1 => self.column(function, points, column),
                _ => Zip::indexed(column).for_each(|row, out| {
                    *out = self.value(function, &points[row * x.ncols()..][..x.ncols()]);
                }),
            }
        }
    }

    /// The first or second derivative of a function of one column. Order 0 is the value.
    ///
    /// The default takes sixth-order central differences, good to about ten digits. Its step comes
    /// from [`finest_scale`](Self::finest_scale) on `span`, the range of the data.
    fn derivative(&self, function: usize, order: usize, x: f64, span: Span) -> f64 {
        let step = (x + self.finest_scale(span).unwrap_or(span.length() / 64.0) / 128.0) - x;
        let at = |steps: f64| self.value(function, &[x + steps * step]);
        let odd = |k: f64| at(k) - at(-k);
        let even = |k: f64| at(k) + at(-k) - 2.0 * at(0.0);
        match order {
            0 => at(0.0),
            1 => (45.0 * odd(1.0) - 9.0 * odd(2.0) + odd(3.0)) / (60.0 * step),
            _ => (270.0 * even(1.0) - 27.0 * even(2.0) + 2.0 * even(3.0)) / (180.0 * step) / step,
        }
    }

    /// The integral of a function of one column over `span`.
    ///
    /// The default is five-point Gauss–Legendre quadrature, on four pieces for each finest scale.
    fn integral(&self, function: usize, span: Span) -> f64 {
        quadrature(self, function, span)
    }

    /// The span and the degree, if the functions are Legendre's. They have a constant in them, which
    /// [`Bias::None`] must take out too.
    #[doc(hidden)]
    fn legendre(&self) -> Option<(Span, usize)> {
        None
    }

    /// The same as a basis of this type, if it can be one.
    #[doc(hidden)]
    fn without_constant(&self) -> Option<Recombined<Self>>
    where
        Self: Sized,
    {
        None
    }

    /// Checks a basis that was read from a file, and so passed no constructor.
    ///
    /// # Errors
    /// Whatever the constructor would have refused.
    fn validate(&self) -> Result<(), Error> {
        Ok(())
    }
}

pub(crate) fn quadrature<B: Basis + ?Sized>(basis: &B, function: usize, span: Span) -> f64 {
    let scales = basis.finest_scale(span).map_or(1024.0, |scale| span.length() / scale);
    let ends = span.grid((4.0 * scales).clamp(16.0, 1e6).ceil() as usize + 1);
    let nodes = ends.windows(2).flat_map(|ends| Span { low: ends[0], high: ends[1] }.gauss_legendre());
    nodes.map(|(x, weight)| weight * basis.value(function, &[x])).sum()
}

/// The methods of [`Basis`] that do not mention `Self`, passed on to `$inner`.
macro_rules! forward {
    ($own:ident => $inner:expr) => {
        $crate::basis::forward! {
            $own => $inner;
            count() -> usize;
            value(function: usize, x: &[f64]) -> f64;
            inputs() -> usize;
            finest_scale(span: Span) -> Option<f64>;
            support(function: usize) -> Span;
            is_cyclic(function: usize) -> bool;
            column(function: usize, x: &[f64], out: &mut [f64]);
            design(x: ndarray::ArrayView2<f64>, out: ndarray::ArrayViewMut2<f64>);
            derivative(function: usize, order: usize, x: f64, span: Span) -> f64;
            integral(function: usize, span: Span) -> f64;
            legendre() -> Option<(Span, usize)>;
            validate() -> Result<(), Error>;
        }
    };
    ($own:ident => $inner:expr; $($method:ident($($name:ident: $kind:ty),*) $(-> $result:ty)?;)*) => {$(
        fn $method(&self $(, $name: $kind)*) $(-> $result)? {
            let $own = self;
            $inner.$method($($name),*)
        }
    )*};
}
pub(crate) use forward;

impl<B: Basis + ?Sized> Basis for &B {
    forward!(own => **own);
}

impl<B: Basis + ?Sized> Basis for Box<B> {
    forward!(own => **own);
}

impl<B: Basis + ?Sized> Basis for std::sync::Arc<B> {
    forward!(own => **own);
}

use ndarray::{ArrayView2, ArrayViewMut2};

use crate::{
    Basis, Doubled, Error, Gaussian, Linear, Monomial, Multiscale, Polynomial, Recombined, Sigmoid, Span,
};

macro_rules! families {
    ($($name:ident),*) => {
        /// Any of the built-in bases, chosen at run time.
        #[derive(Debug, Clone, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(tag = "kind", rename_all = "lowercase"))]
        #[non_exhaustive]
        pub enum Family {
            $(#[doc = concat!("See [`", stringify!($name), "`].")] $name($name),)*
        }

        impl Family {
            fn inner(&self) -> &dyn Basis {
                match self { $(Self::$name(basis) => basis,)* }
            }
        }

        /// Each basis writes its own kind, so one that was saved alone loads as a `Family` too.
        #[cfg(feature = "serde")]
        impl serde::Serialize for Family {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                match self { $(Self::$name(basis) => basis.serialize(serializer),)* }
            }
        }

        $(impl From<$name> for Family {
            fn from(basis: $name) -> Self {
                Self::$name(basis)
            }
        })*
    };
}

families!(Gaussian, Sigmoid, Polynomial, Monomial, Linear, Multiscale);

impl Family {
    /// Whether the functions are sums and products, which can be had beyond double precision.
    #[doc(hidden)]
    pub fn is_algebraic(&self) -> bool {
        matches!(self, Self::Polynomial(_) | Self::Monomial(_) | Self::Linear(_))
    }

    /// Every function at `N` rows of `x`, in doubled precision if the basis is algebraic.
    #[doc(hidden)]
    #[inline(always)]
    pub fn doubled<const N: usize>(&self, x: ArrayView2<f64>, rows: [usize; N], out: &mut [[Doubled; N]]) {
        let first = rows.map(|row| x[[row, 0]]);
        let mut power = [Doubled::from(1.0); N];
        if let Self::Polynomial(basis) = self {
            return basis.doubled(first, out);
        }
        for (function, out) in out.iter_mut().enumerate() {
            for lane in 0..N {
                power[lane] = match self {
                    Self::Monomial(_) => power[lane] * first[lane],
                    Self::Linear(_) => x[[rows[lane], function]].into(),
                    _ => self.value(function, &[first[lane]]).into(),
                };
            }
            *out = power;
        }
    }
}

impl Basis for Family {
    fn count(&self) -> usize {
        self.inner().count()
    }

    fn value(&self, function: usize, x: &[f64]) -> f64 {
        self.inner().value(function, x)
    }

    fn inputs(&self) -> usize {
        self.inner().inputs()
    }

    fn finest_scale(&self, span: Span) -> Option<f64> {
        self.inner().finest_scale(span)
    }

    fn support(&self, function: usize) -> Span {
        self.inner().support(function)
    }

    fn column(&self, function: usize, x: &[f64], out: &mut [f64]) {
        self.inner().column(function, x, out);
    }

    fn design(&self, x: ArrayView2<f64>, out: ArrayViewMut2<f64>) {
        self.inner().design(x, out);
    }

    fn derivative(&self, function: usize, order: usize, x: f64, span: Span) -> f64 {
        self.inner().derivative(function, order, x, span)
    }

    fn integral(&self, function: usize, span: Span) -> f64 {
        self.inner().integral(function, span)
    }

    fn without_constant(&self) -> Option<Recombined<Self>> {
        let Self::Polynomial(polynomial) = self else { return None };
        polynomial
            .without_constant()
            .map(|Recombined { basis, shares }| Recombined { basis: basis.into(), shares })
    }

    fn validate(&self) -> Result<(), Error> {
        self.inner().validate()
    }
}

//! The list of the built-in bases, and several of them side by side.

use ndarray::ArrayView2;

use super::cycle::Cycle;
use super::gaussian::Gaussian;
use super::linear::Linear;
use super::monomial::Monomial;
use super::multiscale::Multiscale;
use super::polynomial::Polynomial;
use super::radial::Radial;
use super::rung::Rung;
use super::sigmoid::Sigmoid;
use super::steps::Steps;
use super::tabular::Tabular;
use super::trend::Trend;
use crate::basis::{Basis, Recombined, forward};
use crate::doubled::Doubled;
use crate::error::{Error, sized};
use crate::span::Span;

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

families!(
    Gaussian, Sigmoid, Polynomial, Monomial, Linear, Multiscale, Cycle, Rung, Steps, Trend, Joined, Radial,
    Tabular
);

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
    forward!(own => own.inner());

    fn without_constant(&self) -> Option<Recombined<Self>> {
        let Self::Polynomial(polynomial) = self else { return None };
        polynomial
            .without_constant()
            .map(|Recombined { basis, shares }| Recombined { basis: basis.into(), shares })
    }
}

/// Several bases of one column side by side: the terms of a model.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(from = "Listed", into = "Listed")
)]
pub struct Joined {
    terms: Vec<Family>,
    /// How many functions there are up to the end of each.
    ends: Vec<usize>,
}

impl Joined {
    /// The functions of each term in turn.
    pub fn new(terms: impl IntoIterator<Item = Family>) -> Self {
        let mut joined = Self { terms: Vec::new(), ends: Vec::new() };
        terms.into_iter().for_each(|term| joined.push(term));
        joined
    }

    fn push(&mut self, term: Family) {
        match term {
            Family::Joined(joined) => joined.terms.into_iter().for_each(|term| self.push(term)),
            // A damaged file may hold any size, which `validate` then refuses.
            term => {
                let count = term.validate().map_or(0, |()| term.count());
                self.ends.push(self.count() + count);
                self.terms.push(term);
            }
        }
    }

    /// The terms.
    pub fn terms(&self) -> &[Family] {
        &self.terms
    }

    /// The term that a function belongs to, and its index there.
    pub fn locate(&self, function: usize) -> (&Family, usize) {
        let term = self.ends.partition_point(|&end| end <= function);
        (&self.terms[term], function - self.ends[..term].last().unwrap_or(&0))
    }
}

impl Basis for Joined {
    fn count(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    fn value(&self, function: usize, x: &[f64]) -> f64 {
        let (term, function) = self.locate(function);
        term.value(function, x)
    }

    fn finest_scale(&self, span: Span) -> Option<f64> {
        self.terms.iter().try_fold(f64::INFINITY, |finest, term| Some(finest.min(term.finest_scale(span)?)))
    }

    fn support(&self, function: usize) -> Span {
        let (term, function) = self.locate(function);
        term.support(function)
    }

    fn is_cyclic(&self, function: usize) -> bool {
        let (term, function) = self.locate(function);
        term.is_cyclic(function)
    }

    fn column(&self, function: usize, x: &[f64], out: &mut [f64]) {
        let (term, function) = self.locate(function);
        term.column(function, x, out);
    }

    fn derivative(&self, function: usize, order: usize, x: f64, span: Span) -> f64 {
        let (term, function) = self.locate(function);
        term.derivative(function, order, x, span)
    }

    fn integral(&self, function: usize, span: Span) -> f64 {
        let (term, function) = self.locate(function);
        term.integral(function, span)
    }

    fn validate(&self) -> Result<(), Error> {
        self.terms
            .iter()
            .try_for_each(|term| term.validate().and(sized("a term's x columns", term.inputs(), 1, 1)))
    }
}

/// A [`Joined`] as it is saved.
#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(tag = "kind", rename = "joined")]
struct Listed {
    terms: Vec<Family>,
}

#[cfg(feature = "serde")]
impl From<Listed> for Joined {
    fn from(listed: Listed) -> Self {
        Self::new(listed.terms)
    }
}

#[cfg(feature = "serde")]
impl From<Joined> for Listed {
    fn from(joined: Joined) -> Self {
        Self { terms: joined.terms }
    }
}

//! The functions of a table: terms that each look at some of its columns, which may be factors.

use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, ShapeBuilder, aview1, s};

use super::factor::{Factor, MAX_LEVELS};
use super::linear::MAX_COLUMNS;
use super::radial::Radial;
use super::ruler::Ruler;
use crate::basis::Basis;
use crate::error::{Error, sized};

/// One term of a [`Tabular`].
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
pub enum Term {
    /// The place of x on a ruler.
    Line(Ruler),
    /// For each of these levels, 1 where a row has it.
    Levels(Factor),
    /// Gaussians in one column or several.
    Gaussians(Radial),
}

impl Term {
    /// How many functions it has.
    pub fn count(&self) -> usize {
        match self {
            Self::Line(_) => 1,
            Self::Levels(factor) => factor.levels.len(),
            Self::Gaussians(radial) => radial.count(),
        }
    }

    /// Its column, unless it has several.
    pub fn column(&self) -> Option<usize> {
        match self {
            Self::Line(Ruler { column, .. }) | Self::Levels(Factor { column, .. }) => Some(*column),
            Self::Gaussians(radial) => (radial.rulers().len() == 1).then(|| radial.rulers()[0].column),
        }
    }

    /// Its functions at each row of a table, stored by columns.
    pub fn at(&self, x: ArrayView2<f64>) -> Array2<f64> {
        let mut out = Array2::zeros((x.nrows(), self.count()).f());
        self.design(x, out.view_mut());
        out
    }

    /// The same for a term of one of so many columns, at each `x` of that.
    pub fn along(&self, x: &[f64], inputs: usize) -> Array2<f64> {
        self.at(aview1(x).insert_axis(Axis(1)).broadcast((x.len(), inputs)).expect("one column"))
    }

    fn design(&self, x: ArrayView2<f64>, mut out: ArrayViewMut2<f64>) {
        match self {
            Self::Line(ruler) => out.column_mut(0).assign(&aview1(&ruler.places(x))),
            Self::Levels(Factor { column, levels }) => {
                for (&level, mut out) in levels.iter().zip(out.columns_mut()) {
                    out.zip_mut_with(&x.column(*column), |out, &x| *out = f64::from(x == level as f64));
                }
            }
            Self::Gaussians(radial) => radial.design(x, out),
        }
    }

    fn validate(&self, inputs: usize) -> Result<(), Error> {
        match self {
            Self::Line(ruler) => ruler.validate(inputs),
            Self::Levels(Factor { column, levels }) => Ruler::plain(*column).validate(inputs).and(sized(
                "the number of levels",
                levels.len(),
                0,
                MAX_LEVELS,
            )),
            Self::Gaussians(radial) => {
                radial.validate().and(sized("a term's x columns", radial.inputs(), inputs, inputs))
            }
        }
    }
}

/// Terms of several x columns side by side: the basis of a linear fit with factors, and of the automatic
/// fit of a table.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(tag = "kind", rename = "tabular")
)]
pub struct Tabular {
    inputs: usize,
    terms: Vec<Term>,
}

impl Tabular {
    /// The functions of each term in turn, on `inputs` x columns.
    #[doc(hidden)]
    pub fn new(inputs: usize, terms: Vec<Term>) -> Self {
        Self { inputs, terms }
    }

    /// The columns themselves, but with an indicator for each level of the `factors` in place of theirs.
    /// With `contrasts` the first level has none, and the constant stands for it.
    #[doc(hidden)]
    pub fn linear(inputs: usize, factors: &[Factor], contrasts: bool) -> Self {
        let term = |column: usize| match factors.iter().find(|factor| factor.column == column) {
            Some(own) => Term::Levels(Factor {
                column,
                levels: own.levels.iter().copied().skip(contrasts.into()).collect(),
            }),
            None => Term::Line(Ruler::plain(column)),
        };
        Self { inputs, terms: (0..inputs).map(term).collect() }
    }

    /// Each term, and which of the functions are its own.
    #[doc(hidden)]
    pub fn terms(&self) -> impl Iterator<Item = (&Term, std::ops::Range<usize>)> {
        self.terms.iter().scan(0, |end, term| {
            *end += term.count();
            Some((term, *end - term.count()..*end))
        })
    }

    /// Each function at each `x` of one column, averaged over what the other columns hold in `rows`. Those
    /// that do not change with the column are left at zero.
    #[doc(hidden)]
    pub fn along(&self, column: usize, x: &[f64], rows: ArrayView2<f64>) -> Array2<f64> {
        let mut out = Array2::zeros((x.len(), self.count()).f());
        for (term, functions) in self.terms() {
            let mut out = out.slice_mut(s![.., functions]);
            match term {
                _ if term.column() == Some(column) => out.assign(&term.along(x, self.inputs)),
                Term::Gaussians(radial) if radial.rulers().iter().any(|ruler| ruler.column == column) => {
                    out.assign(&radial.averaged(column, x, rows));
                }
                _ => {}
            }
        }
        out
    }
}

impl Basis for Tabular {
    fn count(&self) -> usize {
        self.terms.iter().map(Term::count).sum()
    }

    fn value(&self, function: usize, x: &[f64]) -> f64 {
        let (term, own) =
            self.terms().find(|(_, own)| own.contains(&function)).expect("a function of the basis");
        match term {
            Term::Gaussians(radial) => radial.value(function - own.start, x),
            _ => term.at(aview1(x).insert_axis(Axis(0)))[[0, function - own.start]],
        }
    }

    fn inputs(&self) -> usize {
        self.inputs
    }

    fn design(&self, x: ArrayView2<f64>, mut out: ArrayViewMut2<f64>) {
        self.terms().for_each(|(term, functions)| term.design(x, out.slice_mut(s![.., functions])));
    }

    fn validate(&self) -> Result<(), Error> {
        sized("the number of x columns", self.inputs, 1, MAX_COLUMNS)?;
        self.terms.iter().try_for_each(|term| term.validate(self.inputs))
    }
}

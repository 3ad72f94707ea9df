use rayon::prelude::*;
use ridge_basis_basis::{Basis, Family, Gaussian, Linear, Monomial, Polynomial, Sigmoid, Span};
use ridge_basis_ridge::{Cells, Data, Patches, Solver};

use super::cross_validation::Rows;
use super::route::Route;
use super::settings::Method;
use crate::error::Error;

/// The counts that are tried when none is given.
const COUNTS: [usize; 15] = [2, 3, 4, 5, 6, 8, 11, 16, 23, 32, 45, 64, 90, 128, 256];
/// A given count above these is costly to try at many lengths.
const MANY: usize = COUNTS[COUNTS.len() - 1];
/// Functions that are so many natural lengths long, and at least so many, give the prior of any more.
const OVERLAP: f64 = 3.0;
const FEWEST_STANDING_IN: usize = 128;
/// The degrees that are tried when none is given, after every one up to 20.
const HIGH_DEGREES: [usize; 6] = [24, 28, 32, 40, 48, 64];

/// A family of bases, with whatever is left open to be chosen by the evidence.
///
/// A range that is left open is that of the data.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are the arguments of each basis's constructor")]
pub enum Shape {
    /// See [`Gaussian`].
    Gaussian { range: Option<Span>, count: Option<usize>, width: Option<f64> },
    /// See [`Sigmoid`].
    Sigmoid { range: Option<Span>, count: Option<usize>, scale: Option<f64> },
    /// See [`Polynomial`].
    Polynomial { range: Option<Span>, degree: Option<usize> },
    /// See [`Monomial`].
    Monomial { degree: Option<usize> },
    /// See [`Linear`].
    Linear,
}

impl Shape {
    /// Whether nothing is left to choose, so that every target gets the same basis.
    pub fn is_given(self) -> bool {
        match self {
            Self::Gaussian { count, width: length, .. } | Self::Sigmoid { count, scale: length, .. } => {
                count.is_some() && length.is_some()
            }
            Self::Polynomial { degree, .. } | Self::Monomial { degree } => degree.is_some(),
            Self::Linear => true,
        }
    }

    /// Whether choosing takes so long that a basis should be kept while the rows change little.
    pub fn is_slow_to_choose(self) -> bool {
        matches!(self, Self::Gaussian { count: Some(count), width: None, .. } | Self::Sigmoid { count: Some(count), scale: None, .. } if count > MANY)
    }

    /// The best basis of this shape under `method`, and the system of the rows on it.
    ///
    /// An open size stays at or below N − 3. With more, the best of many shapes often interpolates noise.
    ///
    /// # Errors
    /// A given size or length is out of range, x is constant, or no basis can be fitted.
    pub fn choose(self, method: &Method, data: &Data) -> Result<(Family, Route), Error> {
        method.validate()?;
        let sizes = |given: Option<usize>, all: &mut dyn Iterator<Item = usize>, least: usize| match given {
            Some(size) => vec![size],
            None => all.filter(|&size| size <= data.rows().saturating_sub(3).max(least)).collect(),
        };
        let counts = |count| sizes(count, &mut COUNTS.into_iter(), 2);
        let search = Search { method, data };
        match self {
            Self::Gaussian { range, count, width } => {
                let span = span_of(range, data)?;
                search.local(span, &counts(count), width, 1.0, &|count, width| {
                    Ok(Gaussian::spanning(span, count, width)?.into())
                })
            }
            Self::Sigmoid { range, count, scale } => {
                let span = span_of(range, data)?;
                search.local(span, &counts(count), scale, 0.4, &|count, scale| {
                    Ok(Sigmoid::spanning(span, count, scale)?.into())
                })
            }
            Self::Polynomial { range, degree } => {
                let span = span_of(range, data)?;
                let degrees = sizes(degree, &mut (0..=20).chain(HIGH_DEGREES), 0).into_iter();
                search.among(
                    degrees.map(|degree| Ok(method.suited(Polynomial::spanning(span, degree)?)?.into())),
                )
            }
            Self::Monomial { degree } => {
                span_of(None, data)?;
                search.among(
                    sizes(degree, &mut (0..=12), 0)
                        .into_iter()
                        .map(|degree| Ok(Monomial::new(degree)?.into())),
                )
            }
            Self::Linear => {
                if data.x().ncols() == 1 {
                    span_of(None, data)?;
                }
                search.among([Ok(Linear::new(data.x().ncols())?.into())].into_iter())
            }
        }
    }
}

/// The range as given, or else that of the data, which must have one x column that varies.
pub(crate) fn span_of(range: Option<Span>, data: &Data) -> Result<Span, Error> {
    let span = range.unwrap_or(data.span());
    match data.x().ncols() {
        _ if data.rows() == 0 => Err(ridge_basis_ridge::Error::NoRows.into()),
        1 if range.is_none() && span.low == span.high => Err(Error::ConstantX(span.low)),
        1 => Ok(span.validate().map(|()| span)?),
        given => Err(ridge_basis_ridge::Error::Columns { wanted: 1, given }.into()),
    }
}

struct Search<'a, 'd> {
    method: &'a Method,
    data: &'a Data<'d>,
}

/// One pass over the rows that serves every basis down to a finest scale.
struct Pass {
    finest: f64,
    patches: Patches,
}

/// The best of some bases.
struct Best {
    index: usize,
    merit: f64,
}

impl Search<'_, '_> {
    fn among(&self, bases: impl Iterator<Item = Result<Family, Error>>) -> Result<(Family, Route), Error> {
        let mut bases = bases.collect::<Result<Vec<_>, _>>()?;
        let pass = self.pass(&bases);
        let best =
            if bases.len() == 1 { 0 } else { self.best(&bases, &pass, self.cells(&bases).as_ref())?.index };
        let route = self.route(&bases[best], &pass)?;
        Ok((bases.swap_remove(best), route))
    }

    /// Searches counts and lengths of local functions. `natural` is the length, in spacings, below which
    /// they no longer join up smoothly.
    fn local(
        &self,
        span: Span,
        counts: &[usize],
        length: Option<f64>,
        natural: f64,
        make: &dyn Fn(usize, f64) -> Result<Family, Error>,
    ) -> Result<(Family, Route), Error> {
        if let Some(length) = length {
            return self.among(counts.iter().map(|&count| make(count, length)));
        }
        // Many wide functions do no more than fewer would, so they are tried only if the count is given.
        let lengths = |count: usize| {
            let spacing = natural * span.length() / count.saturating_sub(1).max(1) as f64;
            let widest = if counts.len() == 1 {
                4.0 * count as f64
            } else if count <= 16 {
                8.0
            } else {
                2.0
            };
            std::iter::successors(Some(1.0), |ratio| Some(2.0 * ratio))
                .take_while(move |&ratio| ratio <= widest)
                .map(move |ratio| (count, ratio * spacing))
        };
        let stand_in = |count: usize, length: f64| {
            let enough = (OVERLAP * natural * span.length() / length) as usize;
            let may_be_fewer = count > MANY && self.method.is_scale_free();
            make(if may_be_fewer { enough.clamp(FEWEST_STANDING_IN, count) } else { count }, length)
        };
        let mut shapes: Vec<_> = counts.iter().flat_map(|&count| lengths(count)).collect();
        if counts[0] > MANY {
            self.keep_promising(&mut shapes, &stand_in)?;
        }
        let bases =
            shapes.iter().map(|&(count, length)| stand_in(count, length)).collect::<Result<Vec<_>, _>>()?;
        let (pass, mut cells) = (self.pass(&bases), self.cells(&bases));
        let Best { index: best, mut merit } = self.best(&bases, &pass, cells.as_ref())?;
        let (count, mut length) = shapes[best];
        let shortest = [stand_in(count, length / 2.0)?];
        if cells.is_some() && self.finest(&shortest) < self.finest(&bases) {
            cells = self.cells(&shortest);
            merit = self.best(&bases[best..=best], &pass, cells.as_ref())?.merit;
        }
        for halvings in 1..=5 {
            let factor = 0.5f64.powi(halvings).exp2();
            let lengths = [length / factor, length * factor];
            let pair = [stand_in(count, lengths[0])?, stand_in(count, lengths[1])?];
            let Best { index: best, merit: its_merit } = self.best(&pair, &pass, cells.as_ref())?;
            if its_merit > merit + TIE {
                (length, merit) = (lengths[best], its_merit);
            }
        }
        let basis = make(count, length)?;
        let route = self.route(&basis, &pass)?;
        Ok((basis, route))
    }

    /// Of very many functions, narrow ones cost the cube of their number. So the lengths, which ascend,
    /// are tried from the widest, and no further than the first that is clearly worse than the last.
    fn keep_promising(
        &self,
        shapes: &mut Vec<(usize, f64)>,
        make: &dyn Fn(usize, f64) -> Result<Family, Error>,
    ) -> Result<(), Error> {
        let (mut best, mut best_merit) = (shapes[shapes.len() - 1], f64::NEG_INFINITY);
        for &(count, length) in shapes.iter().rev() {
            let basis = [make(count, length)?];
            match self.best(&basis, &None, self.cells(&basis).as_ref()).map(|best| best.merit) {
                // Wide ones may be too many for any solver.
                Err(Error::Ridge(ridge_basis_ridge::Error::TooLarge { .. })) => (),
                Err(error) => return Err(error),
                Ok(merit) if merit > best_merit + TIE => (best, best_merit) = ((count, length), merit),
                Ok(merit) if merit < best_merit - 10.0 => break,
                Ok(_) => (),
            }
        }
        *shapes = vec![best];
        Ok(())
    }

    fn scale(&self, basis: &Family) -> f64 {
        basis.finest_scale(self.data.span()).unwrap_or(0.0)
    }

    fn finest(&self, bases: &[Family]) -> f64 {
        bases.iter().map(|basis| self.scale(basis)).fold(f64::INFINITY, f64::min)
    }

    fn cells(&self, bases: &[Family]) -> Option<Cells> {
        let are_wanted = self.method.ranks_by_leaving_out() && self.method.solver == Solver::Auto;
        are_wanted.then(|| Cells::new(self.data, self.finest(bases)))?
    }

    fn pass(&self, bases: &[Family]) -> Option<Pass> {
        let shared = bases.len() > 1 && self.method.solver == Solver::Auto;
        let finest = self.finest(bases);
        let most = bases.iter().map(Basis::count).max()?;
        shared.then(|| Patches::panels(self.data, finest, most))?.map(|patches| Pass { finest, patches })
    }

    fn route(&self, basis: &Family, pass: &Option<Pass>) -> Result<Route, Error> {
        match pass {
            Some(Pass { finest, patches }) if self.scale(basis) >= *finest => {
                self.method.route_on(patches, basis, self.data)
            }
            _ => self.method.route(basis, self.data),
        }
    }

    /// The best basis that can be fitted; of equals, the first.
    fn best(&self, bases: &[Family], pass: &Option<Pass>, cells: Option<&Cells>) -> Result<Best, Error> {
        let merit = |basis: &Family| {
            self.method.merit(&self.route(basis, pass)?, Rows { basis, data: self.data, cells })
        };
        let merits: Vec<_> = bases.par_iter().map(merit).collect();
        let fitted = merits
            .iter()
            .enumerate()
            .filter_map(|(index, merit)| Some(Best { index, merit: *merit.as_ref().ok()? }));
        let best = fitted.reduce(|best, next| if next.merit > best.merit + TIE { next } else { best });
        best.map_or_else(|| merits[0].clone().map(|merit| Best { index: 0, merit }), Ok)
    }
}

/// A gain in log evidence below this is rounding error, and must not decide.
const TIE: f64 = 1e-6;

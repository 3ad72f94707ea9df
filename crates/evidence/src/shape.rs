use rayon::prelude::*;
use ridge_basis_basis::{Basis, Family, Gaussian, Linear, Monomial, Polynomial, Sigmoid, Span};
use ridge_basis_ridge::{Data, Patches, Solver, Summary};

use crate::{Error, Method};

/// The counts that are tried when none is given.
const COUNTS: [usize; 15] = [2, 3, 4, 5, 6, 8, 11, 16, 23, 32, 45, 64, 90, 128, 256];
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
    /// The best basis of this shape under `method`, and the summary of the rows on it.
    ///
    /// An open size stays at or below N − 3. With more, the best of many shapes often interpolates noise.
    ///
    /// # Errors
    /// A given size or length is out of range, x is constant, or no basis can be fitted.
    pub fn choose(self, method: &Method, data: &Data) -> Result<(Family, Summary), Error> {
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
                    degrees.map(|degree| Ok(method.suited(Polynomial::spanning(span, degree)?).into())),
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
type Pass = Option<(f64, Patches)>;

impl Search<'_, '_> {
    fn among(&self, bases: impl Iterator<Item = Result<Family, Error>>) -> Result<(Family, Summary), Error> {
        let mut bases = bases.collect::<Result<Vec<_>, _>>()?;
        let pass = self.pass(&bases);
        let best = if bases.len() == 1 { 0 } else { self.best(&bases, &pass)?.0 };
        let summary = self.summary(&bases[best], &pass)?;
        Ok((bases.swap_remove(best), summary))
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
    ) -> Result<(Family, Summary), Error> {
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
        let mut shapes: Vec<_> = counts.iter().flat_map(|&count| lengths(count)).collect();
        if counts[0] > COUNTS[COUNTS.len() - 1] {
            self.keep_promising(&mut shapes, make)?;
        }
        let bases =
            shapes.iter().map(|&(count, length)| make(count, length)).collect::<Result<Vec<_>, _>>()?;
        let pass = self.pass(&bases);
        let (best, mut merit) = self.best(&bases, &pass)?;
        let (count, mut length) = shapes[best];
        for halvings in 1..=5 {
            let factor = 0.5f64.powi(halvings).exp2();
            let lengths = [length / factor, length * factor];
            let (best, its_merit) =
                self.best(&[make(count, lengths[0])?, make(count, lengths[1])?], &pass)?;
            if its_merit > merit + TIE {
                (length, merit) = (lengths[best], its_merit);
            }
        }
        let basis = make(count, length)?;
        let summary = self.summary(&basis, &pass)?;
        Ok((basis, summary))
    }

    /// Of very many functions, narrow ones cost the cube of their number. So the lengths, which ascend,
    /// are tried from the widest, and no further than the first that is clearly worse than the last.
    fn keep_promising(
        &self,
        shapes: &mut Vec<(usize, f64)>,
        make: &dyn Fn(usize, f64) -> Result<Family, Error>,
    ) -> Result<(), Error> {
        let mut best = (shapes[shapes.len() - 1], f64::NEG_INFINITY);
        for &(count, length) in shapes.iter().rev() {
            match self.best(&[make(count, length)?], &None)?.1 {
                merit if merit > best.1 + TIE => best = ((count, length), merit),
                merit if merit < best.1 - 10.0 => break,
                _ => (),
            }
        }
        *shapes = vec![best.0];
        Ok(())
    }

    fn scale(&self, basis: &Family) -> f64 {
        basis.finest_scale(self.data.span()).unwrap_or(0.0)
    }

    fn pass(&self, bases: &[Family]) -> Pass {
        let shared = bases.len() > 1 && self.method.solver == Solver::Auto;
        let finest = bases.iter().map(|basis| self.scale(basis)).fold(f64::INFINITY, f64::min);
        let most = bases.iter().map(Basis::count).max()?;
        shared.then(|| Patches::panels(self.data, finest, most))?.map(|patches| (finest, patches))
    }

    fn summary(&self, basis: &Family, pass: &Pass) -> Result<Summary, Error> {
        Ok(match pass {
            Some((finest, patches)) if self.scale(basis) >= *finest => {
                Summary::of_patches(basis, self.data, patches)?
            }
            _ => Summary::new(basis, self.data, self.method.solver)?,
        })
    }

    /// The index and merit of the best basis that can be fitted; of equals, the first.
    fn best(&self, bases: &[Family], pass: &Pass) -> Result<(usize, f64), Error> {
        let merit = |basis: &Family| self.method.merit(&self.summary(basis, pass)?, basis, self.data);
        let merits: Vec<_> = bases.par_iter().map(merit).collect();
        let fitted =
            merits.iter().enumerate().filter_map(|(index, merit)| Some((index, *merit.as_ref().ok()?)));
        let best = fitted.reduce(|best, next| if next.1 > best.1 + TIE { next } else { best });
        best.map_or_else(|| merits[0].clone().map(|merit| (0, merit)), Ok)
    }
}

/// A gain in log evidence below this is rounding error, and must not decide.
const TIE: f64 = 1e-6;

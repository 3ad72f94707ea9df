//! What each column does to the curve.
//!
//! A column's effect at x is the mean of the curve over the rows, had they all that x, less the mean of that
//! over the rows' own x: Friedman's partial dependence. With no interactions it is the column's own curve.
//! Under a log link it is found on that scale, and its [`Lift`] takes it to the units of y.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, Axis, ShapeBuilder, Zip, aview1, s};
use rayon::prelude::*;
use ridge_basis_basis::{Basis, Family, Ruler, Span, Tabular, Term};
use ridge_basis_ridge::{Estimate, Posterior, Storage};

use super::column::Column;
use super::constants::CONVINCING;
use super::missed::Missed;
use super::rows::typical;
use super::search::{Candidate, Gains};
use crate::noise::model::Link;

/// The rows over which the other columns are averaged.
const TYPICAL_ROWS: usize = 512;
/// The pairs of those that show which columns interact.
const PAIRS: usize = 128;
/// A column's values are pooled in so many cells, each of which stands at the mean of its own.
const CELLS: usize = 256;
/// A column takes part in the interactions if its part in them is this many standard deviations, in root mean
/// square. Fitted noise stays below 1.
const STANDS_OUT: f64 = 1.3;

/// How much one x column matters to an automatic fit.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Influence {
    /// The standard deviation of its effect over the rows, in units of y.
    pub size: f64,
    /// The log of the odds that the rows give for its having a curve, beside the curves of the others.
    pub log_odds: f64,
    /// Whether the rows show that its curve bends.
    pub is_curved: bool,
    /// Whether it takes part in interactions that are [clear](Interactions::are_clear).
    pub interacts: bool,
}

impl Influence {
    /// Whether the rows show that the column matters, alone or with others.
    pub fn matters(&self) -> bool {
        self.matters_alone() || self.interacts
    }

    /// Whether they show a curve of its own.
    pub fn matters_alone(&self) -> bool {
        self.log_odds > CONVINCING
    }
}

impl Interactions {
    /// Whether the rows show them clearly. They are kept on weaker evidence too.
    pub fn are_clear(&self) -> bool {
        self.log_odds > CONVINCING
    }
}

/// What the interactions of an automatic fit add to its curves.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interactions {
    /// The root mean square of the change that they make at the rows, in units of y. It
    /// is zero if the evidence did not want them.
    pub size: f64,
    /// The log of the odds that the rows give for them.
    pub log_odds: f64,
}

/// What the fit of a table has beside its [`Outcome`](crate::Outcome).
#[derive(Debug, Clone)]
pub struct Effects {
    /// The basis of the fit.
    pub basis: Tabular,
    /// That of each x column.
    pub influences: Vec<Influence>,
    /// `None` if they were not tried.
    pub interactions: Option<Interactions>,
    /// What each term of Gaussians adds to the band.
    pub missed: Vec<Missed>,
    /// Some of the rows, or none if there are no interactions to average over them.
    pub typical: Array2<f64>,
    /// For each column, the mean over the rows of each function of its effect.
    pub means: Array2<f64>,
    /// For each column, under a log link.
    pub lifts: Vec<Option<Lift>>,
}

/// Takes a column's effect g on ln y to its effect on y: `scale · exp(g) − mean`.
#[derive(Debug, Clone, PartialEq)]
pub struct Lift {
    /// The mean of the curve over the rows, with this column's effect taken out.
    pub scale: f64,
    /// What makes the effect average zero.
    pub mean: f64,
    /// The slope of that by each weight.
    pub slopes: Array1<f64>,
}

impl Lift {
    /// `functions` are those of the `effect` in each cell.
    fn of(effect: &Array1<f64>, functions: ArrayView2<f64>, cells: &Cells) -> Self {
        let scale = cells.levels.dot(&(-effect).exp());
        let parts = &cells.shares * effect.exp() * scale;
        Self { scale, mean: parts.sum(), slopes: functions.t().dot(&parts) }
    }

    fn apply(&self, effect: f64) -> f64 {
        self.scale * effect.exp() - self.mean
    }

    /// The effect on y, given the functions of that on ln y. Its uncertainty is that of its tangent.
    fn estimates(&self, posterior: &Posterior, mut functionals: Array2<f64>) -> Vec<Estimate> {
        let means = functionals.dot(&posterior.mean()).mapv(|effect| self.apply(effect));
        for (mut row, &mean) in functionals.rows_mut().into_iter().zip(&means) {
            let mut tangent = row.slice_mut(s![1..]);
            // Over the scale, so that nothing overflows.
            tangent *= (mean + self.mean) / self.scale;
            tangent.scaled_add(-self.scale.recip(), &self.slopes);
        }
        // The scale is about as well known as the level of the fit.
        let level_sd = match posterior.storage() {
            Storage::Centred(centred) => centred.bias_sd * posterior.unit().unwrap_or(f64::INFINITY),
            Storage::Sparse(_) => 0.0,
        };
        let estimate = |(change, mean): (Estimate, f64)| Estimate {
            mean,
            sd: Estimate::in_quadrature(self.scale * change.sd, mean * level_sd),
        };
        posterior.of(functionals).into_iter().zip(means).map(estimate).collect()
    }
}

impl Effects {
    pub(super) fn of(fit: &Candidate, columns: &[Column], x: ArrayView2<f64>) -> Self {
        let own = &fit.outcome.curve.components[0];
        let Family::Tabular(basis) = &own.basis else { unreachable!("the basis of a table is tabular") };
        let weights = own.posterior.mean().slice_move(s![1..]);
        let typical = match surface_of(basis) {
            Some((Term::Gaussians(radial), _)) => {
                x.select(Axis(0), &typical(x, radial.rulers(), TYPICAL_ROWS))
            }
            _ => Array2::zeros((0, x.ncols())),
        };
        let interactions =
            fit.interaction_gain.map(|log_odds| Interactions { size: fit.interaction_size, log_odds });
        let are_clear = interactions.is_some_and(|own| own.are_clear());
        let measure = |(Column { ruler, .. }, gains): (&Column, &Gains)| {
            let cells = Cells::of(x, *ruler, fit.outcome.spans[ruler.column], &fit.curve);
            let functions = basis.along(ruler.column, &cells.values, typical.view());
            let means = functions.t().dot(&cells.shares);
            let functions = functions - &means;
            let effect = functions.dot(&weights);
            let lift = (fit.outcome.noise.link != Link::Identity)
                .then(|| Lift::of(&effect, functions.view(), &cells));
            let effect =
                effect.mapv(|own| lift.as_ref().map_or(own, |lift| lift.apply(own))) * cells.shares.sqrt();
            let influence = Influence {
                size: Estimate::length(&effect),
                log_odds: gains.whole,
                is_curved: gains.bend > CONVINCING,
                interacts: are_clear && is_entangled(basis, &own.posterior, typical.view(), ruler.column),
            };
            (ruler.column, influence, lift, means)
        };
        let measured: Vec<_> = columns.par_iter().zip(&fit.gains).map(measure).collect();
        let (mut influences, mut means) =
            (vec![Influence::default(); x.ncols()], Array2::zeros((x.ncols(), basis.count())));
        let mut lifts = vec![None; x.ncols()];
        for (column, influence, lift, own) in measured {
            (influences[column], lifts[column]) = (influence, lift);
            means.row_mut(column).assign(&own);
        }
        Self {
            basis: basis.clone(),
            influences,
            interactions,
            missed: fit.missed.clone(),
            typical,
            means,
            lifts,
        }
    }

    /// A column's effect at each of its values `x`, in units of y.
    pub fn at(&self, posterior: &Posterior, column: usize, x: &[f64]) -> Vec<Estimate> {
        let basis = &self.basis;
        let mut functionals = Array2::zeros((x.len(), basis.count() + 1).f());
        functionals
            .slice_mut(s![.., 1..])
            .assign(&(basis.along(column, x, self.typical.view()) - self.means.row(column)));
        let lift = self.lifts[column].as_ref();
        let estimates = match lift {
            Some(lift) => lift.estimates(posterior, functionals),
            None => posterior.of(functionals),
        };
        let mut sd = vec![0.0; x.len()];
        let alone = aview1(x).insert_axis(Axis(1));
        let in_every_column = alone.broadcast((x.len(), basis.inputs())).expect("one column");
        for missed in &self.missed {
            match missed.column() {
                Some(own) if own == column => missed.widen(in_every_column, &mut sd),
                Some(_) => {}
                None => missed.widen_along(column, x, self.typical.view(), &mut sd),
            }
        }
        let widened = |(Estimate { mean, sd }, missed): (Estimate, f64)| Estimate {
            mean,
            sd: Estimate::in_quadrature(sd, missed * lift.map_or(1.0, |lift| mean + lift.mean)),
        };
        estimates.into_iter().zip(sd).map(widened).collect()
    }

    /// Whether its parts fit each other.
    pub fn is_sound(&self) -> bool {
        let (basis, inputs) = (&self.basis, self.basis.inputs());
        [self.influences.len(), self.lifts.len(), self.typical.ncols()] == [inputs; 3]
            && self.lifts.iter().flatten().all(|lift| lift.slopes.len() == basis.count())
            && self.means.dim() == (inputs, basis.count())
            && (surface_of(basis).is_none() || (1..=TYPICAL_ROWS).contains(&self.typical.nrows()))
    }
}

/// Whether the rows show a part of the curve that depends on this column and on others together.
///
/// Swap the column between two rows: the sum of the curve at the two changes only through such a part.
fn is_entangled(basis: &Tabular, posterior: &Posterior, rows: ArrayView2<f64>, column: usize) -> bool {
    let Some((term, own)) = surface_of(basis) else { return false };
    let half = PAIRS.min(rows.nrows() / 2);
    let [mut one, mut other] = [0..half, half..2 * half].map(|pair| rows.slice(s![pair, ..]).to_owned());
    let before = term.at(one.view()) + term.at(other.view());
    Zip::from(one.column_mut(column)).and(other.column_mut(column)).for_each(std::mem::swap);
    let mut functionals = Array2::zeros((half, basis.count() + 1).f());
    let changes = term.at(one.view()) + term.at(other.view()) - before;
    functionals.slice_mut(s![.., own.start + 1..own.end + 1]).assign(&changes);
    let changes = posterior.of(functionals);
    Estimate::length(changes.iter().map(|own| &own.mean))
        > STANDS_OUT * Estimate::length(changes.iter().map(|own| &own.sd))
}

fn surface_of(basis: &Tabular) -> Option<(&Term, Range<usize>)> {
    basis.terms().find(|(term, _)| term.column().is_none())
}

/// A few values that stand for a column's.
struct Cells {
    values: Vec<f64>,
    /// The share of the rows that each has, and their share in the mean of the curve.
    shares: Array1<f64>,
    levels: Array1<f64>,
}

impl Cells {
    fn of(x: ArrayView2<f64>, ruler: Ruler, span: Span, curve: &[f64]) -> Self {
        let (low, high) = (ruler.place(span.low), ruler.place(span.high));
        let per_place = if ruler.is_factor { 1.0 } else { CELLS as f64 / (high - low) };
        let (each, per_length) = ((x.nrows() as f64).recip(), span.length().recip());
        let mut cells = vec![[0.0; 3]; ((high - low) * per_place) as usize + 1];
        for (&value, level) in x.column(ruler.column).iter().zip(curve) {
            let cell = (((ruler.place(value) - low) * per_place) as usize).min(cells.len() - 1);
            let [count, along, total] = &mut cells[cell];
            *count += 1.0;
            *along += (value - span.low) * per_length;
            *total += level * each;
        }
        cells.retain(|[count, ..]| *count > 0.0);
        let values = cells.iter().map(|[count, along, _]| span.at(along / count));
        Self {
            values: values.map(|mean| if ruler.is_factor { mean.round() } else { mean }).collect(),
            shares: cells.iter().map(|[count, ..]| count * each).collect(),
            levels: cells.iter().map(|[.., total]| *total).collect(),
        }
    }
}

//! The curve or a part of it in the user's units, whatever scales it was fitted on.
//!
//! Through a link the curve is not linear in its weights, and its uncertainty is that of its tangent.

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut1, Axis, CowArray, Ix2};
use ridge_basis_basis::{Basis, Span};
use ridge_basis_evidence::{Error as MethodError, Link};
use ridge_basis_ridge::{
    Data, Draw, Error as DataError, Estimate, Evaluator, Points, Quantity, Reading, Shares,
};

use super::student::Student;
use crate::error::Error;
use crate::model::Model;

/// So many drawn curves share an evaluation of the basis. It bounds the memory of their coefficients.
const DRAWS_AT_ONCE: usize = 256;

/// A part of the curve. The trend and the cycle add up to the whole.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// All of it.
    #[default]
    Whole,
    /// The curve without its cycles.
    Trend,
    /// The rest of it.
    Cycle,
}

ridge_basis_basis::names!(Part, "the part", { Whole => "whole", Trend => "trend", Cycle => "cycle" });

/// One [`Part`] of a model's curve, to ask questions of.
#[derive(Debug)]
pub struct Curve<'a, B> {
    pub(super) model: &'a Model<B>,
    pub(super) part: Part,
}

impl<B> Clone for Curve<'_, B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B> Copy for Curve<'_, B> {}

/// A part of the curve or a derivative, and its uncertainty, at some points.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Band {
    /// The posterior mean.
    pub mean: Array1<f64>,
    /// Its standard deviation.
    pub sd: Array1<f64>,
    /// How many of the points lie outside the range of the data.
    pub outside: usize,
    pub(super) errors: Student,
    /// The scale on which its errors are Student's.
    pub(super) link: Link,
}

/// A value, and the shares of the fitted curve's derivatives in a small change of it.
#[derive(Clone, Copy, Default)]
struct Tangent {
    value: f64,
    shares: [f64; 3],
}

/// Whether there is an answer: a finite mean, and a spread that is at worst unbounded.
pub(super) fn is_sound(mean: &[f64], sd: &[f64]) -> bool {
    mean.iter().zip(sd).fold(true, |sound, (mean, sd)| sound & mean.is_finite() & !sd.is_nan())
}

pub(super) fn check_order(order: usize) -> Result<(), Error> {
    if order <= 2 {
        Ok(())
    } else {
        Err(Error::out_of_range("the order of a derivative", "0, 1 or 2", order as f64))
    }
}

impl<B: Basis> Model<B> {
    /// A part of the curve: "is the trend rising?" is `model.part(Part::Trend).derivative(1, x)`.
    pub fn part(&self, part: Part) -> Curve<'_, B> {
        Curve { model: self, part }
    }

    /// The first or second derivative of the curve at each point. Order 0 is the curve.
    ///
    /// # Errors
    /// The order is above 2, the model has several x columns, or as [`predict`](Self::predict).
    pub fn derivative<'a>(&self, order: usize, x: impl Points<'a>) -> Result<Band, Error> {
        self.part(Part::Whole).derivative(order, x)
    }

    /// The integral of the curve from one x to another.
    ///
    /// # Errors
    /// The model has several x columns, an end is not finite, or the result overflows.
    pub fn integral(&self, from: f64, to: f64) -> Result<Estimate, Error> {
        self.part(Part::Whole).integral(from, to)
    }

    /// Curves drawn from the posterior (PRML figure 3.9), one a row, with a column for each point.
    /// The same seed gives the same curves, at whatever points.
    ///
    /// # Errors
    /// As [`predict`](Self::predict), or the noise is unknown, so that the posterior is unbounded.
    pub fn samples<'a>(&self, x: impl Points<'a>, count: usize, seed: u64) -> Result<Array2<f64>, Error> {
        let (u, _) = self.checked(x.into_rows())?;
        let (mut random, mut curves) = (fastrand::Rng::with_seed(seed), Array2::zeros((count, u.nrows())));
        let (mixture, first_column) = (&self.fit.curve, u.column(0).to_vec());
        let mut draw = |curve: ArrayViewMut1<f64>| {
            let component = mixture.pick(random.f64());
            // Box and Muller's transform.
            let mut normal =
                || (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos();
            let own = &mixture.components[component];
            let coefficients = self.in_shape(own, own.posterior.draw(&mut normal))?;
            mixture.unseen.add_draw(&first_column, &mut normal, curve.into_slice().expect("stored by rows"));
            Ok(Draw { component, coefficients })
        };
        for mut some in curves.axis_chunks_iter_mut(Axis(0), DRAWS_AT_ONCE) {
            let draws = some.rows_mut().into_iter().map(&mut draw).collect::<Result<Vec<_>, Error>>()?;
            mixture.add_curves(&draws, u.view(), some);
        }
        curves.mapv_inplace(|value| self.fit.noise.link.mean(value));
        curves.iter().all(|value: &f64| value.is_finite()).then_some(curves).ok_or(DataError::Overflow.into())
    }

    /// The degrees of freedom that are left to estimate the noise: N − γ, of the rows that had a say.
    pub fn degrees_of_freedom(&self) -> f64 {
        let (tuning, set_aside) = (self.tuning(), &self.fit.set_aside);
        (tuning.rows as f64 - set_aside.wild.len() as f64 - set_aside.copies as f64 - tuning.gamma).max(0.0)
    }

    /// The distribution of an estimate's error over its standard deviation.
    pub(super) fn errors(&self) -> Student {
        Student {
            freedom: if self.tuning().noise_is_given { f64::INFINITY } else { self.degrees_of_freedom() },
        }
    }

    /// Checks points, and gives them on the scale of the fit, with their extents as they were.
    pub(super) fn checked<'a>(
        &self,
        x: ArrayView2<'a, f64>,
    ) -> Result<(CowArray<'a, f64, Ix2>, Vec<Span>), Error> {
        let spans = Data::check_points(self.basis(), x)?;
        self.check_levels(x)?;
        Ok((self.warped_points(x)?, spans))
    }

    /// Finite points on the scale of the fit.
    pub(super) fn warped_points<'a>(&self, x: ArrayView2<'a, f64>) -> Result<CowArray<'a, f64, Ix2>, Error> {
        let Some(warp) = self.fit.warp else { return Ok(x.into()) };
        let u = x.mapv(|x| warp.apply(x));
        match u.iter().position(|u| !u.is_finite()) {
            Some(row) => Err(MethodError::Unsuited {
                name: "x",
                row,
                value: x[[row, 0]],
                needs: "the curve is one of ln x",
            }
            .into()),
            None => Ok(u.into()),
        }
    }

    /// How many of the points lie outside the data. Their `extents` mostly settle it at once.
    pub(super) fn count_outside(&self, x: ArrayView2<f64>, extents: &[Span]) -> usize {
        if self.spans().iter().zip(extents).all(|(span, &extent)| span.join(extent) == *span) {
            return 0;
        }
        x.rows()
            .into_iter()
            .filter(|row| row.iter().zip(self.spans()).any(|(&x, span)| !span.contains(x)))
            .count()
    }

    /// Replaces the standard deviations outside the data by those that a model of format 1 gives there.
    pub(super) fn apply_envelope(&self, x: ArrayView2<f64>, sd: &mut [f64]) {
        let Some((envelope, span)) = self.envelope().map(|envelope| (envelope, self.spans()[0])) else {
            return;
        };
        sd.iter_mut()
            .zip(x.column(0))
            .filter(|(_, x)| !span.contains(**x))
            .for_each(|(sd, &x)| *sd = envelope.at(x, span));
    }
}

impl<B: Basis> Curve<'_, B> {
    /// The part at each point.
    ///
    /// # Errors
    /// As [`derivative`](Self::derivative).
    pub fn at<'a>(&self, x: impl Points<'a>) -> Result<Band, Error> {
        self.derivative(0, x)
    }

    /// Its first or second derivative at each point. Order 0 is its value.
    ///
    /// # Errors
    /// The order is above 2, the model has several x columns, or as [`Model::predict`].
    pub fn derivative<'a>(&self, order: usize, x: impl Points<'a>) -> Result<Band, Error> {
        let (model, x) = (self.model, x.into_rows());
        model.one_column(if self.part == Part::Whole { "a derivative" } else { "a part of the curve" })?;
        check_order(order)?;
        let (u, spans) = model.checked(x)?;
        let [mean, mut sd] = if self.is_linear() && (order == 0 || model.fit.warp.is_none()) {
            Evaluator::new(
                &model.fit.curve,
                u.view(),
                model.warped_span(spans[0]),
                Quantity::Curve(self.own(Shares::derivative(order))),
            )
            .all()
        } else {
            let estimates = self.along(&x.column(0).to_vec(), order);
            [estimates.iter().map(|at| at.mean).collect(), estimates.iter().map(|at| at.sd).collect()]
        };
        if order == 0 && self.part != Part::Cycle {
            model.apply_envelope(x, &mut sd);
        }
        let band = |mean: Vec<f64>, sd: Vec<f64>| Band {
            mean: mean.into(),
            sd: sd.into(),
            outside: model.count_outside(x, &spans),
            errors: model.errors(),
            link: self.link(order),
        };
        is_sound(&mean, &sd).then(|| band(mean, sd)).ok_or(DataError::Overflow.into())
    }

    /// Its integral from one x to another.
    ///
    /// # Errors
    /// The model has several x columns, an end is not finite, or the result overflows.
    pub fn integral(&self, from: f64, to: f64) -> Result<Estimate, Error> {
        let (model, ends) = (self.model, [from, to]);
        model.one_column("an integral")?;
        let (_, spans) = model.checked(Points::into_rows(&ends))?;
        let Estimate { mean, sd } = if self.is_linear() && model.fit.warp.is_none() {
            model.fit.curve.integral(spans[0], self.own(Shares::derivative(0)))
        } else {
            self.quadrature(model.warped_span(spans[0]))
        };
        let mean = if from <= to { mean } else { -mean };
        is_sound(&[mean], &[sd]).then_some(Estimate { mean, sd }).ok_or(DataError::Overflow.into())
    }

    /// The integral over a span of the fit's own scale of x.
    fn quadrature(&self, span: Span) -> Estimate {
        let model = self.model;
        let grid = model.warped_grid(span);
        let nodes = grid.windows(2).flat_map(|ends| Span { low: ends[0], high: ends[1] }.gauss_legendre());
        let term = |(u, weight): (f64, f64)| {
            let x = model.unwarped(u);
            let [stretch, _] = self.slopes(x);
            (x, weight / stretch)
        };
        self.sum(0, nodes.map(term).collect())
    }

    /// A weighted sum of a derivative at several points, given as `(x, weight)`.
    pub(super) fn sum(&self, order: usize, mut terms: Vec<(f64, f64)>) -> Estimate {
        terms.sort_by(|(one, _), (other, _)| one.total_cmp(other));
        let (u, slopes): (Vec<_>, Vec<_>) =
            terms.iter().map(|&(x, _)| (self.model.warped(x), self.slopes(x))).unzip();
        let is_direct = self.is_linear() && self.model.fit.warp.is_none();
        let (values, mut shares) = if is_direct {
            (Vec::new(), vec![self.own(Shares::derivative(order)); u.len()])
        } else {
            self.tangents(&u, &slopes, order)
        };
        for (Shares { trend, cycle }, (_, weight)) in shares.iter_mut().zip(&terms) {
            trend.iter_mut().chain(cycle).for_each(|share| *share *= weight);
        }
        let change = self.model.fit.curve.sum(&u, &shares);
        let mean = values.iter().zip(&terms).map(|(value, (_, weight))| value * weight).sum();
        if is_direct { change } else { Estimate { mean, sd: change.sd } }
    }

    /// A derivative at points that have been checked.
    pub(super) fn along(&self, x: &[f64], order: usize) -> Vec<Estimate> {
        let u: Vec<_> = x.iter().map(|&x| self.model.warped(x)).collect();
        let curve = &self.model.fit.curve;
        if self.is_linear() && (order == 0 || self.model.fit.warp.is_none()) {
            return curve.along(&u, Reading::Even(self.own(Shares::derivative(order))));
        }
        let slopes: Vec<_> = x.iter().map(|&x| self.slopes(x)).collect();
        let (values, shares) = self.tangents(&u, &slopes, order);
        curve
            .along(&u, Reading::ByRow(&shares))
            .into_iter()
            .zip(values)
            .map(|(change, mean)| Estimate { mean, sd: change.sd })
            .collect()
    }

    /// The scale on which the errors of a derivative are Student's.
    pub(super) fn link(&self, order: usize) -> Link {
        if order == 0 && self.part != Part::Cycle { self.model.fit.noise.link } else { Link::Identity }
    }

    fn is_linear(&self) -> bool {
        self.model.fit.noise.link == Link::Identity
    }

    /// This part of a reading of the whole curve.
    fn own(&self, whole: Shares) -> Shares {
        match self.part {
            Part::Whole => whole,
            Part::Trend => Shares { cycle: [0.0; 3], ..whole },
            Part::Cycle => Shares { trend: [0.0; 3], ..whole },
        }
    }

    /// The first and second derivative of the fit's scale of x.
    fn slopes(&self, x: f64) -> [f64; 2] {
        let [_, first, second] = self.model.fit.warp.map_or([x, 1.0, 0.0], |warp| warp.derivatives(x));
        [first, second]
    }

    /// A derivative of this part at each point, and the reading that a small change of it is.
    fn tangents(&self, u: &[f64], slopes: &[[f64; 2]], order: usize) -> (Vec<f64>, Vec<Shares>) {
        let of = |part: Part, is_needed: bool| {
            if is_needed {
                self.model.part(part).chain_rule(u, slopes, order)
            } else {
                vec![Tangent::default(); u.len()]
            }
        };
        let (whole, trend) =
            (of(Part::Whole, self.part != Part::Trend), of(Part::Trend, self.part != Part::Whole));
        let sign = if self.part == Part::Cycle { -1.0 } else { 1.0 };
        let combine = |(whole, trend): (Tangent, Tangent)| {
            let shares = std::array::from_fn(|order| whole.shares[order] + sign * trend.shares[order]);
            (whole.value + sign * trend.value, Shares { trend: shares, cycle: whole.shares })
        };
        whole.into_iter().zip(trend).map(combine).unzip()
    }

    /// The same for the whole curve or its trend, as a function of its own fitted derivatives.
    fn chain_rule(&self, u: &[f64], slopes: &[[f64; 2]], order: usize) -> Vec<Tangent> {
        let fitted: Vec<_> = (0..=order)
            .map(|order| self.model.fit.curve.along(u, Reading::Even(self.own(Shares::derivative(order)))))
            .collect();
        let at = |(row, &[first, second]): (usize, &[f64; 2])| {
            let [level, along_u, bend_u] =
                std::array::from_fn(|order| fitted.get(order).map_or(0.0, |own| own[row].mean));
            let (slope, bend) = (along_u * first, bend_u * first * first + along_u * second);
            let mean = self.model.fit.noise.link.mean(level);
            let (value, shares) = match (self.is_linear(), order) {
                (true, 0) => (level, [1.0, 0.0, 0.0]),
                (true, 1) => (slope, [0.0, first, 0.0]),
                (true, _) => (bend, [0.0, second, first * first]),
                (false, 0) => (mean, [mean, 0.0, 0.0]),
                (false, 1) => (mean * slope, [mean * slope, mean * first, 0.0]),
                (false, _) => (
                    mean * (bend + slope * slope),
                    [bend + slope * slope, second + 2.0 * slope * first, first * first]
                        .map(|share| mean * share),
                ),
            };
            Tangent { value, shares }
        };
        slopes.iter().enumerate().map(at).collect()
    }
}

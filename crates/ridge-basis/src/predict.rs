use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, AsArray, Axis, ShapeBuilder, s};
use rayon::prelude::*;
use ridge_basis_basis::{Basis, Span};
use ridge_basis_ridge::{Data, Estimate, Points, Table, memory};

use crate::errors::DataError;
use crate::student::Student;
use crate::{Error, Model};

/// The curve and its uncertainty at some points.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The posterior mean (PRML 3.58).
    pub mean: Array1<f64>,
    /// The standard deviation of the curve.
    pub sd: Array1<f64>,
    /// The standard deviation of a new observation (PRML 3.59), of typical σ if rows had their own.
    pub predictive_sd: Array1<f64>,
    /// How many of the points lie outside the range of the data, where the model is a guess.
    pub outside: usize,
    pub(crate) errors: Student,
}

impl Prediction {
    /// The best guess for a new observation, which `predictive_sd` is about. With independent noise it
    /// is the curve.
    pub fn predictive_mean(&self) -> ArrayView1<'_, f64> {
        self.mean.view()
    }
}

/// A derivative of the curve and its uncertainty at some points.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Band {
    /// The posterior mean.
    pub mean: Array1<f64>,
    /// Its standard deviation.
    pub sd: Array1<f64>,
    /// How many of the points lie outside the range of the data.
    pub outside: usize,
    pub(crate) errors: Student,
}

/// The curve at runs of given rows, through a table where that pays.
pub(crate) struct Evaluator<'a, B> {
    model: &'a Model<B>,
    x: ArrayView2<'a, f64>,
    order: usize,
    table: Option<Table>,
}

impl<'a, B: Basis> Evaluator<'a, B> {
    /// `span` is that of the first column.
    pub(crate) fn new(model: &'a Model<B>, x: ArrayView2<'a, f64>, span: Span, order: usize) -> Self {
        Self { model, x, order, table: model.curve.table(span, x.nrows(), order) }
    }

    /// How many rows are worth a thread's task.
    pub(crate) fn task_rows(&self) -> usize {
        if self.table.is_some() { 1 << 14 } else { self.model.curve.task_rows() }
    }

    pub(crate) fn fill(&self, rows: Range<usize>, mean: &mut [f64], sd: &mut [f64]) {
        let x = self.x.slice(s![rows, ..]);
        let Some(table) = &self.table else {
            for (row, estimate) in self.model.curve.at(x, self.order).into_iter().enumerate() {
                (mean[row], sd[row]) = (estimate.mean, estimate.sd);
            }
            return;
        };
        if !table.look_up(x.as_standard_layout().as_slice().expect("standard layout"), mean, sd) {
            let holes: Vec<_> = (0..x.nrows()).filter(|&row| sd[row].is_nan()).collect();
            for (&row, estimate) in
                holes.iter().zip(self.model.curve.at(x.select(Axis(0), &holes).view(), self.order))
            {
                (mean[row], sd[row]) = (estimate.mean, estimate.sd);
            }
        }
    }
}

/// Runs `fill` on matching pieces of the outputs, with each piece's first row, and sums what it counts.
fn in_pieces<const N: usize>(
    outputs: [&mut [f64]; N],
    length: usize,
    fill: impl Fn(usize, [&mut [f64]; N]) -> Option<usize> + Sync,
) -> Result<usize, Error> {
    let total = if outputs[0].len() <= length {
        fill(0, outputs)
    } else {
        let (count, mut chunks) =
            (outputs[0].len().div_ceil(length), outputs.map(|output| output.chunks_mut(length)));
        let pieces: Vec<_> = (0..count)
            .map(|_| chunks.each_mut().map(|chunks| chunks.next().expect("equal lengths")))
            .collect();
        pieces.into_par_iter().enumerate().map(|(index, piece)| fill(index * length, piece)).sum()
    };
    total.ok_or(DataError::Overflow.into())
}

/// Whether there is an answer: a finite mean, and a spread that is at worst unbounded.
fn is_sound(mean: &[f64], sd: &[f64]) -> bool {
    mean.iter().zip(sd).fold(true, |sound, (mean, sd)| sound & mean.is_finite() & !sd.is_nan())
}

impl<B: Basis> Model<B> {
    /// The curve and its uncertainty at each point.
    ///
    /// # Errors
    /// `x` is not finite or has other columns than the model, or the curve overflows there.
    pub fn predict<'a>(&self, x: impl Points<'a>) -> Result<Prediction, Error> {
        let x = x.into_rows();
        let spans = Data::check_points(self.basis(), x)?;
        let evaluator = Evaluator::new(self, x.view(), spans[0], 0);
        let [mut mean, mut sd, mut predictive_sd] = [(); 3].map(|()| memory::zeros(x.nrows()));
        let outside = in_pieces(
            [&mut mean, &mut sd, &mut predictive_sd],
            evaluator.task_rows(),
            |first, [mean, sd, predictive_sd]| {
                let x = x.slice(s![first..first + mean.len(), ..]);
                evaluator.fill(first..first + mean.len(), mean, sd);
                predictive_sd.fill(self.tuning.noise_sd);
                if self.noise.is_some() {
                    predictive_sd
                        .iter_mut()
                        .zip(x.column(0))
                        .for_each(|(out, &x)| *out = self.noise_sd_at(x));
                }
                Estimate::add_in_quadrature(predictive_sd, sd);
                is_sound(mean, sd).then(|| self.count_outside(x, &spans))
            },
        )?;
        Ok(Prediction {
            mean: mean.into(),
            sd: sd.into(),
            predictive_sd: predictive_sd.into(),
            outside,
            errors: self.errors(),
        })
    }

    /// Each target less the curve.
    ///
    /// # Errors
    /// The rows are not valid [`Data`], or as [`predict`](Self::predict).
    pub fn residuals<'x, 't>(
        &self,
        x: impl Points<'x>,
        t: impl AsArray<'t, f64>,
    ) -> Result<Array1<f64>, Error> {
        let data = Data::new(x, t)?;
        data.suit(self.basis())?;
        let evaluator = Evaluator::new(self, data.x().reborrow(), data.span(), 0);
        let mut residuals = memory::zeros(data.rows());
        in_pieces([&mut residuals], evaluator.task_rows(), |first, [residuals]| {
            let (rows, mut sd) = (first..first + residuals.len(), vec![0.0; residuals.len()]);
            evaluator.fill(rows.clone(), residuals, &mut sd);
            residuals.iter_mut().zip(data.t().slice(s![rows])).for_each(|(out, t)| *out = t - *out);
            is_sound(residuals, &sd).then_some(0)
        })?;
        Ok(residuals.into())
    }

    /// `extents` are those of all the points, which mostly settles it at once.
    fn count_outside(&self, x: ArrayView2<f64>, extents: &[Span]) -> usize {
        if self.spans().iter().zip(extents).all(|(span, &extent)| span.join(extent) == *span) {
            return 0;
        }
        x.rows()
            .into_iter()
            .filter(|row| row.iter().zip(self.spans()).any(|(&x, span)| !span.contains(x)))
            .count()
    }

    /// The first or second derivative of the curve at each point. Order 0 is the curve.
    ///
    /// # Errors
    /// The order is above 2, the model has several x columns, or as [`predict`](Self::predict).
    pub fn derivative<'a>(&self, order: usize, x: impl Points<'a>) -> Result<Band, Error> {
        self.one_column("a derivative")?;
        if order > 2 {
            return Err(Error::out_of_range("the order of a derivative", "0, 1 or 2", order as f64));
        }
        let x = x.into_rows();
        let spans = Data::check_points(self.basis(), x)?;
        let evaluator = Evaluator::new(self, x.view(), spans[0], order);
        let [mut mean, mut sd] = [(); 2].map(|()| memory::zeros(x.nrows()));
        let outside = in_pieces([&mut mean, &mut sd], evaluator.task_rows(), |first, [mean, sd]| {
            let rows = first..first + mean.len();
            evaluator.fill(rows.clone(), mean, sd);
            is_sound(mean, sd).then(|| self.count_outside(x.slice(s![rows, ..]), &spans))
        })?;
        Ok(Band { mean: mean.into(), sd: sd.into(), outside, errors: self.errors() })
    }

    /// The integral of the curve from one x to another.
    ///
    /// # Errors
    /// The model has several x columns, an end is not finite, or the result overflows.
    pub fn integral(&self, from: f64, to: f64) -> Result<Estimate, Error> {
        self.one_column("an integral")?;
        let span = Data::check_points(self.basis(), Points::into_rows(&[from, to]))?[0];
        let Estimate { mean, sd } = self.curve.integral(span);
        let mean = if from <= to { mean } else { -mean };
        is_sound(&[mean], &[sd]).then_some(Estimate { mean, sd }).ok_or(DataError::Overflow.into())
    }

    /// Curves drawn from the posterior (PRML figure 3.9), one a row, with a column for each point.
    /// The same seed gives the same curves, at whatever points.
    ///
    /// # Errors
    /// As [`predict`](Self::predict), or the noise is unknown, so that the posterior is unbounded.
    pub fn samples<'a>(&self, x: impl Points<'a>, count: usize, seed: u64) -> Result<Array2<f64>, Error> {
        let x = x.into_rows();
        Data::check_points(self.basis(), x)?;
        let mut random = fastrand::Rng::with_seed(seed);
        let mut curves = Array2::zeros((count, x.nrows()));
        for mut curve in curves.rows_mut() {
            let mut left = random.f64();
            let is_drawn = |part: &&crate::curve::Part<B>| {
                left -= part.share;
                left < 0.0
            };
            let part = self.curve.parts.iter().find(is_drawn).unwrap_or(&self.curve.parts[0]);
            // Box and Muller's transform.
            let mut normal =
                || (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos();
            let coefficients = part.posterior.draw(&mut normal);
            for (x, mut out) in x.axis_chunks_iter(Axis(0), 64).zip(curve.axis_chunks_iter_mut(Axis(0), 64)) {
                let mut design = Array2::ones((x.nrows(), coefficients.len()).f());
                part.basis.design(x, design.slice_mut(s![.., 1..]));
                design
                    .columns()
                    .into_iter()
                    .zip(&coefficients)
                    .for_each(|(column, &weight)| out.scaled_add(weight, &column));
            }
        }
        curves.iter().all(|value: &f64| value.is_finite()).then_some(curves).ok_or(DataError::Overflow.into())
    }
}

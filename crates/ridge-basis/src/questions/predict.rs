use ndarray::{Array1, ArrayView1, ArrayView2, AsArray, s};
use rayon::prelude::*;
use ridge_basis_basis::Basis;
use ridge_basis_evidence::{Link, Tails};
use ridge_basis_ridge::{
    Data, Error as DataError, Estimate, Evaluator, Points, Quantity, Reading, Shares, memory,
};

use super::curve::is_sound;
use super::student::Student;
use crate::error::Error;
use crate::model::Model;

const VALUE: Quantity = Quantity::Curve(Shares::derivative(0));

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
    /// Present where it is not the curve.
    predictive_mean: Option<Array1<f64>>,
    pub(super) errors: Student,
    pub(super) link: Link,
    pub(super) tails: Option<Tails>,
}

impl Prediction {
    /// The best guess for a new observation, which `predictive_sd` is about. With independent noise it
    /// is the curve. With correlated noise it also follows what the rows nearby show of that.
    pub fn predictive_mean(&self) -> ArrayView1<'_, f64> {
        self.predictive_mean.as_ref().unwrap_or(&self.mean).view()
    }
}

/// Runs `fill` on matching pieces of the outputs, with each piece's first row, and sums what it counts.
/// An output may be empty if it is not wanted.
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
        let pieces: Vec<_> =
            (0..count).map(|_| chunks.each_mut().map(|chunks| chunks.next().unwrap_or_default())).collect();
        pieces.into_par_iter().enumerate().map(|(index, piece)| fill(index * length, piece)).sum()
    };
    total.ok_or(DataError::Overflow.into())
}

impl<B: Basis> Model<B> {
    /// The curve and its uncertainty at each point.
    ///
    /// # Errors
    /// `x` is not finite, has other columns than the model or is not positive under `log_x`, or the curve
    /// overflows there.
    pub fn predict<'a>(&self, x: impl Points<'a>) -> Result<Prediction, Error> {
        let (x, noise) = (x.into_rows(), &self.fit.noise);
        let (u, spans) = self.checked(x)?;
        let evaluator = Evaluator::new(&self.fit.curve, u.view(), self.warped_span(spans[0]), VALUE);
        let [mut mean, mut sd, mut new_sd] = [(); 3].map(|()| memory::zeros(x.nrows()));
        let mut new_mean = memory::zeros(if noise.track.is_some() { x.nrows() } else { 0 });
        let fill = |first: usize, [mean, sd, new_sd, new_mean]: [&mut [f64]; 4]| {
            let rows = first..first + mean.len();
            let x = x.slice(s![rows.clone(), ..]);
            evaluator.fill(rows.clone(), mean, sd);
            self.apply_envelope(x, sd);
            self.add_missed(x, sd);
            if noise.is_plain() {
                new_sd.fill(noise.sd);
                Estimate::add_in_quadrature(new_sd, sd);
            } else {
                self.observe(u.slice(s![rows, ..]), [mean, sd, new_sd, new_mean]);
            }
            (is_sound(mean, sd) && is_sound(mean, new_sd) && is_sound(new_mean, new_sd))
                .then(|| self.count_outside(x, &spans))
        };
        let outside =
            in_pieces([&mut mean, &mut sd, &mut new_sd, &mut new_mean], evaluator.task_rows(), fill)?;
        Ok(Prediction {
            mean: mean.into(),
            sd: sd.into(),
            predictive_sd: new_sd.into(),
            outside,
            predictive_mean: noise.track.is_some().then(|| new_mean.into()),
            errors: self.errors(),
            link: noise.link,
            tails: noise.tails,
        })
    }

    /// Takes the fitted curve at `u` to the units of y, and fills in a new observation.
    fn observe(&self, u: ArrayView2<f64>, [mean, sd, new_sd, new_mean]: [&mut [f64]; 4]) {
        let noise = &self.fit.noise;
        let near = noise
            .track
            .as_ref()
            .map(|track| self.fit.curve.at(u.mapv(|u| track.nearest(u)).view(), Reading::VALUE));
        for (row, &u) in u.column(0).iter().enumerate() {
            let curve = Estimate { mean: mean[row], sd: sd[row] };
            let new = noise.observation(u, curve, near.as_ref().map_or(0.0, |near| near[row].sd));
            new_sd[row] = new.sd;
            if let Some(out) = new_mean.get_mut(row) {
                *out = new.mean;
            }
            if noise.link != Link::Identity {
                mean[row] = noise.link.mean(curve.mean);
                sd[row] *= mean[row];
            }
        }
    }

    /// The standard deviation of a typical observation about the curve at one x, for noise that may vary
    /// along it or with the curve's level. With several x columns it is [`noise_sd`](Self::noise_sd).
    pub fn noise_sd_at(&self, x: f64) -> f64 {
        let (noise, u) = (&self.fit.noise, self.warped(x));
        if noise.is_plain() || !self.is_curve() {
            return self.noise_sd();
        }
        let curve = if self.log_y() { self.fit.curve.along(&[u], Reading::VALUE)[0].mean } else { 0.0 };
        let level = if self.log_y() { noise.link.mean(curve) } else { 1.0 };
        noise.working_sd(u, curve) * noise.tails.map_or(1.0, |tails| tails.spread) * level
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
        let (data, link) = (Data::new(x, t)?, self.fit.noise.link);
        data.suit(self.basis())?;
        let u = self.warped_points(data.x())?;
        let evaluator = Evaluator::new(&self.fit.curve, u.view(), self.warped_span(data.span()), VALUE);
        let mut residuals = memory::zeros(data.rows());
        in_pieces([&mut residuals], evaluator.task_rows(), |first, [residuals]| {
            let (rows, mut sd) = (first..first + residuals.len(), vec![0.0; residuals.len()]);
            evaluator.fill(rows.clone(), residuals, &mut sd);
            residuals
                .iter_mut()
                .zip(data.t().slice(s![rows]))
                .for_each(|(out, t)| *out = t - link.mean(*out));
            is_sound(residuals, &sd).then_some(0)
        })?;
        Ok(residuals.into())
    }
}

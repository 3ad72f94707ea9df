//! Reading back: the x at which the curve has a given value.

use std::cmp::Ordering;

use ridge_basis_basis::{Basis, Span};
use ridge_basis_ridge::Estimate;

use super::curve::{Curve, Part};
use super::interval::Level;
use super::profile::{Profile, zeros};
use crate::error::Error;
use crate::model::Model;
use crate::rounded::Rounded;

/// A place where the curve crosses a value.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Crossing {
    /// The value.
    pub y: f64,
    /// The place.
    pub x: f64,
    /// The standard deviation of that: the one in y, over the slope.
    pub x_sd: f64,
    /// The start of the stretch about `x` on which the band holds `y`. It is infinite if the band still
    /// does so a whole range beyond the data.
    pub lower: f64,
    /// The end of that stretch, which is infinite likewise.
    pub upper: f64,
}

/// Finds where a curve or a derivative has given values.
///
/// ```
/// use ridge_basis::{Fit, Level, Part};
///
/// let (x, t) = ([0.1, 0.3, 0.5, 0.6, 0.7, 0.9], [0.086, 0.269, 0.446, 0.538, 0.626, 0.782]);
/// let standards = Fit::polynomial().degree(1).lambda(0.0).fit(&x, &t)?;
/// let triplicates = standards.part(Part::Whole).inverse(0, Level::default())?.readings(3)?;
/// assert!((triplicates.solve(0.35)?[0].x - 0.3936).abs() < 1e-4);
/// # Ok::<(), ridge_basis::Error>(())
/// ```
#[derive(Debug)]
pub struct Inverse<'a, B> {
    profile: Profile<'a, B>,
    quantile: f64,
    readings: Option<usize>,
    /// The profile's grid and a range more on each side, with the profile there.
    wide: Vec<(f64, Estimate)>,
}

impl<B: Basis> Model<B> {
    /// Every place inside the data where the curve crosses `y`, in order of x. For a `y` that was itself
    /// measured, see [`Inverse::readings`].
    ///
    /// # Errors
    /// `y` is not finite, or the model has several x columns.
    pub fn solve(&self, y: f64, level: Level) -> Result<Vec<Crossing>, Error> {
        self.part(Part::Whole).inverse(0, level)?.solve(y)
    }
}

impl<'a, B: Basis> Curve<'a, B> {
    /// Prepares to read back values of a derivative, with intervals at this level. Order 0 is the curve.
    ///
    /// # Errors
    /// The order is above 2, or the model has several x columns.
    pub fn inverse(&self, order: usize, level: Level) -> Result<Inverse<'a, B>, Error> {
        let (model, profile) = (self.model, Profile::new(*self, order, 1.0, "reading back")?);
        let own = model.warped_span(model.spans()[0]);
        // A model of format 1 has no posterior beyond the data.
        let reach = if model.envelope().is_some() { 0.0 } else { own.length() };
        let beyond = |span: Span| {
            let x: Vec<_> = model.warped_grid(span).into_iter().map(|u| model.unwarped(u)).collect();
            let y = profile.at(&x);
            x.into_iter().zip(y).filter(|&(x, _)| !model.spans()[0].contains(x))
        };
        let wide = beyond(Span { low: own.low - reach, high: own.low })
            .chain(profile.x.iter().copied().zip(profile.y.iter().copied()))
            .chain(beyond(Span { low: own.high, high: own.high + reach }))
            .collect();
        Ok(Inverse {
            profile,
            quantile: model.errors().central_quantile(level.probability()),
            readings: None,
            wide,
        })
    }
}

impl<B: Basis> Inverse<'_, B> {
    /// Takes each value for the mean of so many new observations, as a calibration's unknown is. Otherwise
    /// it is exact, as a threshold is.
    ///
    /// # Errors
    /// The count is zero, or this is a derivative or a part of the curve, which is never observed.
    pub fn readings(self, count: usize) -> Result<Self, Error> {
        match (count, self.profile.order, self.profile.curve.part) {
            (0, ..) => Err(Error::out_of_range("the number of readings", "at least 1", 0.0)),
            (_, 0, Part::Whole) => Ok(Self { readings: Some(count), ..self }),
            _ => Err(Error::conflict("readings", "a derivative or a part of the curve")),
        }
    }

    /// Every place inside the data where the curve crosses `y`, in order of x.
    ///
    /// # Errors
    /// `y` is not finite.
    pub fn solve(&self, y: f64) -> Result<Vec<Crossing>, Error> {
        if !y.is_finite() {
            return Err(Error::out_of_range("a value to read back", "finite", y));
        }
        let x = self.places(y);
        let ([lower, upper], curve, slopes) =
            (self.ends(y, &x), self.profile.at(&x), self.profile.slopes(&x));
        let crossing = |k: usize| {
            let sd = self.with_noise(x[k], curve[k]).sd;
            let x_sd = if sd == 0.0 { 0.0 } else { sd / slopes[k].mean.abs() };
            Crossing { y, x: x[k], x_sd, lower: lower[k], upper: upper[k] }
        };
        Ok((0..x.len()).map(crossing).collect())
    }

    /// Why `y` has no crossing, for a `y` that has none. `value` writes a value of the curve.
    pub fn why_none(&self, y: f64, value: impl Fn(f64) -> String) -> String {
        let Profile { x, y: curve, .. } = &self.profile;
        let Span { low, high } = Span::of(curve.iter().map(|point| point.mean));
        let is_in_band = x.iter().zip(curve).any(|(&x, &curve)| self.margin(y, x, curve) > 0.0);
        let band = if is_in_band { ", though its band holds that value" } else { "" };
        let (subject, [y, low, high]) = (self.profile.subject(), [y, low, high].map(value));
        format!("{subject} does not cross {y} inside the data{band}; it stays between {low} and {high}")
    }

    fn places(&self, y: f64) -> Vec<f64> {
        let Profile { x, y: curve, .. } = &self.profile;
        let side = |index: usize| curve[index].mean.partial_cmp(&y).unwrap_or(Ordering::Equal);
        // A point that is exactly on `y` counts for the step that reaches it, or the first that leaves it.
        let bracket = |index: usize| match (side(index), side(index + 1)) {
            (from, to) if from == to || (from == Ordering::Equal && index > 0) => None,
            (from, to) if from > to => Some([x[index], x[index + 1]]),
            _ => Some([x[index + 1], x[index]]),
        };
        let excess = |x: &[f64]| self.profile.at(x).iter().map(|at| at.mean - y).collect();
        zeros((0..x.len() - 1).filter_map(bracket).collect(), excess)
    }

    /// Where the band lets go of `y`, below and above each of `places`. For a line that is Fieller's interval.
    fn ends(&self, y: f64, places: &[f64]) -> [Vec<f64>; 2] {
        let is_out = |&index: &usize| self.margin(y, self.wide[index].0, self.wide[index].1) < 0.0;
        let out: Vec<_> = (0..self.wide.len()).filter(is_out).collect();
        let x_of = |index: usize| self.wide[index].0;
        let margins =
            |x: &[f64]| x.iter().zip(self.profile.at(x)).map(|(&x, at)| self.margin(y, x, at)).collect();
        [f64::NEG_INFINITY, f64::INFINITY].map(|open| {
            let bracket = |&x: &f64| {
                let next = out.partition_point(|&index| x_of(index) < x);
                if open < 0.0 {
                    next.checked_sub(1).map(|before| {
                        [x_of((out[before] + 1).min(self.wide.len() - 1)).min(x), x_of(out[before])]
                    })
                } else {
                    out.get(next).map(|&after| [x_of(after.saturating_sub(1)).max(x), x_of(after)])
                }
            };
            let brackets: Vec<_> = places.iter().map(bracket).collect();
            let mut closed = zeros(brackets.iter().flatten().copied().collect(), margins).into_iter();
            brackets.iter().map(|bracket| bracket.and_then(|_| closed.next()).unwrap_or(open)).collect()
        })
    }

    /// How far inside the band at `x` the value `y` is.
    fn margin(&self, y: f64, x: f64, curve: Estimate) -> f64 {
        let (link, total) = (self.profile.curve.link(self.profile.order), self.with_noise(x, curve));
        let [lower, upper] = match self.readings {
            Some(_) => link.predictive_interval(total, self.quantile),
            None => link.interval(total, self.quantile),
        };
        (y - lower).min(upper - y)
    }

    /// The curve at `x`, with the noise of the readings added to its own doubt.
    fn with_noise(&self, x: f64, curve: Estimate) -> Estimate {
        let (model, Some(count)) = (self.profile.curve.model, self.readings) else { return curve };
        // Readings at one x share the correlated part of their noise.
        let shared = model.fit.noise.track.as_ref().map_or(0.0, |track| track.correlation.share);
        let noise_sd = model.noise_sd_at(x) * (shared + (1.0 - shared) / count as f64).sqrt();
        Estimate { sd: curve.sd.hypot(noise_sd), ..curve }
    }
}

impl Crossing {
    /// If the interval does not close, that in words. `place` writes a value of x.
    pub fn why_open(&self, place: impl Fn(f64) -> String) -> Option<String> {
        let side = match (self.lower.is_finite(), self.upper.is_finite()) {
            (true, true) => return None,
            (true, false) => "above",
            (false, true) => "below",
            (false, false) => "on either side",
        };
        let (y, x) = (Rounded(self.y, 6), place(self.x));
        Some(format!(
            "the interval for {y} at {x} does not close {side}: the band never lets go of that value"
        ))
    }
}

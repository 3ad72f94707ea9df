//! A fitted noise: what it says of a new observation.

use ridge_basis_ridge::Estimate;

use super::profile::NoiseProfile;
use super::track::Track;

/// How the curve that is fitted becomes the mean of y.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Link {
    /// It is the mean of y.
    #[default]
    Identity,
    /// It is the mean of ln y, and the mean of y is `gain` times its exponential.
    Log {
        /// A little above 1.
        gain: f64,
    },
    /// It is the log of the mean of y, whose variance is proportional to that mean.
    Counts {
        /// The level at which a row has weight 1.
        mean: f64,
    },
}

impl Link {
    /// The mean of y, given the fitted curve.
    #[inline]
    pub fn mean(self, curve: f64) -> f64 {
        match self {
            Self::Identity => curve,
            Self::Log { gain } => gain * curve.exp(),
            Self::Counts { .. } => curve.exp(),
        }
    }

    /// A value of y on the scale of the fitted curve, near `curve`.
    pub fn working_target(self, y: f64, curve: f64) -> f64 {
        match self {
            Self::Identity => y,
            Self::Log { .. } => y.max(f64::MIN_POSITIVE).ln(),
            Self::Counts { .. } => curve + y / curve.exp().max(f64::MIN_POSITIVE) - 1.0,
        }
    }

    /// The ends of an interval about an estimate of the mean of y, given a quantile of its error.
    pub fn interval(self, Estimate { mean, sd }: Estimate, quantile: f64) -> [f64; 2] {
        let reach = if sd == 0.0 { 0.0 } else { quantile * sd };
        match self {
            Self::Log { .. } if mean > 0.0 => [-1.0, 1.0].map(|sign| mean * (sign * reach / mean).exp()),
            // The likelihood of a count's mean is most nearly Gaussian in its cube root. In its logarithm, zeros
            // leave it flat below and steep above.
            Self::Counts { .. } if mean > 0.0 => on_root(3, mean, reach),
            _ => [mean - reach, mean + reach],
        }
    }

    /// The same about a new observation.
    pub fn predictive_interval(self, estimate: Estimate, quantile: f64) -> [f64; 2] {
        match self {
            Self::Log { gain } if estimate.mean > 0.0 => {
                let variance = (estimate.sd / estimate.mean).powi(2).ln_1p();
                // The noise lifts the mean above the median. Doubt about the curve does not.
                let lift = (variance / 2.0).min(gain.ln().max(0.0));
                [-1.0, 1.0].map(|sign| estimate.mean * (sign * quantile * variance.sqrt() - lift).exp())
            }
            // The noise of counts is even in their square root.
            Self::Counts { .. } if estimate.mean > 0.0 && estimate.sd > 0.0 => {
                on_root(2, estimate.mean, quantile * estimate.sd)
            }
            _ => self.interval(estimate, quantile),
        }
    }
}

/// The interval that is symmetric in a root of its values, and to first order within `reach` of `mean`.
fn on_root(degree: i32, mean: f64, reach: f64) -> [f64; 2] {
    [-1.0, 1.0].map(|sign| mean * (1.0 + sign * reach / (f64::from(degree) * mean)).max(0.0).powi(degree))
}

/// Tails that are heavier than Gaussian.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tails {
    /// Student's degrees of freedom.
    pub freedom: f64,
    /// Student's scale, over [`NoiseModel::sd`].
    pub scale: f64,
    /// The root mean square of the rows that were kept, over the same.
    pub spread: f64,
}

/// The noise about a fitted curve, on the scales on which that was fitted.
#[derive(Debug, Clone)]
pub struct NoiseModel {
    /// The standard deviation of a working row of weight 1.
    pub sd: f64,
    /// The scale of y.
    pub link: Link,
    /// How the noise changes along x, if it does.
    pub profile: Option<NoiseProfile>,
    /// Its standard deviation in y, if that is constant and the profile only makes up for the link.
    pub even_sd: Option<f64>,
    /// Its tails, if they are heavy.
    pub tails: Option<Tails>,
    /// What the rows show of it, if it is correlated.
    pub track: Option<Track>,
}

impl NoiseModel {
    /// Constant, independent and Gaussian.
    pub fn plain(sd: f64) -> Self {
        Self { sd, link: Link::Identity, profile: None, even_sd: None, tails: None, track: None }
    }

    /// Whether it is [plain](Self::plain).
    pub fn is_plain(&self) -> bool {
        self.link == Link::Identity && self.profile.is_none() && self.tails.is_none() && self.track.is_none()
    }

    /// The standard deviation of a typical working row at `x`, where the curve is `curve`.
    #[inline]
    pub fn working_sd(&self, x: f64, curve: f64) -> f64 {
        let by_level =
            if let Link::Counts { mean } = self.link { ((mean.ln() - curve) / 2.0).exp() } else { 1.0 };
        self.sd * by_level * self.profile.as_ref().map_or(1.0, |profile| profile.at(x))
    }

    /// A new observation at `x`, in the units of y, given the fitted curve there. Under correlation,
    /// `near_sd` is the curve's standard deviation at the [nearest](Track::nearest) row.
    pub fn observation(&self, x: f64, curve: Estimate, near_sd: f64) -> Estimate {
        let sd = self.working_sd(x, curve.mean);
        let (mut shift, mut doubt, mut variance) =
            (0.0, curve.sd, self.tails.map_or(1.0, |tails| tails.spread.powi(2)));
        if let Some(track) = &self.track {
            let belief = track.at(x);
            // The noise's mean makes up for the error that the curve has at the rows, but not for what it adds here.
            let shared = curve.sd.min(near_sd);
            let added =
                if curve.sd > shared { curve.sd * (1.0 - (shared / curve.sd).powi(2)).sqrt() } else { 0.0 };
            (shift, doubt) = (sd * belief.mean, Estimate::in_quadrature((1.0 - belief.pull) * shared, added));
            variance =
                (variance - track.correlation.share).max(1.0 - track.correlation.share) + belief.variance;
        }
        let total = Estimate::in_quadrature(doubt, sd * variance.sqrt());
        match self.link {
            Link::Identity => Estimate { mean: curve.mean + shift, sd: total },
            Link::Log { gain } => {
                // The gain is for all of the noise, and here only this much of it is unknown.
                let mean = gain.powf(variance.min(1.0)) * (curve.mean + shift).exp();
                Estimate { mean, sd: mean * (total * total).min(700.0).exp_m1().sqrt() }
            }
            Link::Counts { mean: typical } => {
                let level = curve.mean.exp();
                let noise_sd = self.working_sd(x, typical.ln()) * (variance * typical).sqrt() * level.sqrt();
                let shift = if level > 0.0 { level * shift } else { 0.0 };
                Estimate {
                    mean: (level + shift).max(0.0),
                    sd: Estimate::in_quadrature(level * doubt, noise_sd),
                }
            }
        }
    }
}

//! The table of peaks or dips, measured from their baseline.

use rayon::prelude::*;
use ridge_basis_basis::{Basis, Span};
use ridge_basis_ridge::Points;

use super::bridge::Bridge;
use super::curve::{Band, Curve, Part};
use super::profile::Profile;
use super::summits::Summit;
use crate::error::Error;
use crate::model::Model;
use crate::rounded::Rounded;

/// Which way a [`PeakTable`] looks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extremes {
    /// Maxima, above a baseline.
    Peaks,
    /// Minima, below one.
    Dips,
}

ridge_basis_basis::names!(Extremes, "the extremes", { Peaks => "peaks", Dips => "dips" });

/// A maximum or a minimum. A dip's height and area are positive too.
///
/// Standard deviations are those of the curve's posterior, with the baseline's feet held where they are, and
/// the doubt about long tails.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Peak {
    /// Where it is. For a flat or clipped top, that is the middle.
    pub x: f64,
    /// The standard deviation of that: the slope's over the curvature, or that of any place on a flat top.
    pub x_sd: f64,
    /// The curve there.
    pub mean: f64,
    /// The standard deviation of the curve there.
    pub sd: f64,
    /// The distance from the baseline to the curve there.
    pub height: f64,
    /// Its standard deviation.
    pub height_sd: f64,
    /// The full width at half that height. If a neighbour hides one side, it is twice the other's; if both
    /// are hidden, NaN.
    pub width: f64,
    /// Its standard deviation.
    pub width_sd: f64,
    /// The area between the curve and the baseline. Overlapping peaks part at the valley between them, but
    /// a far sharper one is measured from the flank of the other, which keeps what lies beneath it. Long tails
    /// count to any distance.
    pub area: f64,
    /// Its standard deviation.
    pub area_sd: f64,
}

/// The peaks or dips of a curve or a derivative, with their baseline.
///
/// ```
/// use ridge_basis::{Extremes, Part};
///
/// let x: Vec<f64> = (0..200).map(|i| f64::from(i) / 10.0).collect();
/// let t: Vec<f64> = x.iter().map(|x| (x - 8.0).tanh() + 0.01 * (500.0 * x * x).sin()).collect();
/// let model = ridge_basis::fit(&x, &t)?;
/// let steepest = model.part(Part::Whole).peak_table(Extremes::Peaks, 1)?.peaks()[0];
/// assert!((steepest.x - 8.0).abs() < 0.05 && (steepest.mean - 1.0).abs() < 0.05);
/// # Ok::<(), ridge_basis::Error>(())
/// ```
#[derive(Debug)]
pub struct PeakTable<'a, B> {
    profile: Profile<'a, B>,
    peaks: Vec<Peak>,
    /// The clearest maximum, whether or not it is a peak.
    clearest: Option<Summit>,
}

impl<B: Basis> Model<B> {
    /// The maxima inside the data whose rise above their surroundings is clear, in order of x: more than
    /// `1 + √(2 ln γ)` standard deviations, and at least three.
    ///
    /// The rise is the prominence: the height above the lowest point that must be passed to reach
    /// higher ground, or an end of the data, on the side where that is least.
    ///
    /// # Errors
    /// The model has several x columns.
    pub fn peaks(&self) -> Result<Vec<Peak>, Error> {
        self.part(Part::Whole).peaks()
    }

    /// The minima that are as clear as [`peaks`](Self::peaks).
    ///
    /// # Errors
    /// The model has several x columns.
    pub fn dips(&self) -> Result<Vec<Peak>, Error> {
        Ok(self.part(Part::Whole).peak_table(Extremes::Dips, 0)?.peaks)
    }
}

impl<'a, B: Basis> Curve<'a, B> {
    /// The [peaks](Model::peaks) of this part of the curve.
    ///
    /// # Errors
    /// The model has several x columns.
    pub fn peaks(&self) -> Result<Vec<Peak>, Error> {
        Ok(self.peak_table(Extremes::Peaks, 0)?.peaks)
    }

    /// The peaks or dips of a derivative. Order 0 is the curve; the peaks of order 1 are where it rises most
    /// steeply, and the dips of order 2 are its peaks and shoulders.
    ///
    /// # Errors
    /// The order is above 2, or the model has several x columns.
    pub fn peak_table(&self, extremes: Extremes, order: usize) -> Result<PeakTable<'a, B>, Error> {
        let sign = if extremes == Extremes::Peaks { 1.0 } else { -1.0 };
        let mut profile = Profile::new(*self, order, sign, "a search for peaks or dips")?;
        let summits = profile.summits();
        let mut waiting: Vec<_> =
            summits.iter().copied().filter(|own| own.clarity > profile.clear_rise()).collect();
        let (mut positions, mut peaks) = (profile.positions(&waiting, &summits), Vec::new());
        while !waiting.is_empty() {
            let (cells, mut bridges) = profile.top_layer(&waiting);
            let is_next = |(summit, _): &(Summit, _)| {
                cells.binary_search_by_key(&summit.index, |cell| cell.top).is_ok()
            };
            let (next, rest): (Vec<_>, Vec<_>) = waiting.into_iter().zip(positions).partition(is_next);
            peaks.extend(profile.measure(
                &Vec::from_iter(next.into_iter().map(|(_, at)| at)),
                &cells,
                &mut bridges,
            ));
            profile.skim(bridges);
            (waiting, positions) = rest.into_iter().unzip();
        }
        peaks.sort_by(|one, other| one.x.total_cmp(&other.x));
        let clearest = summits.into_iter().max_by(|one, other| one.clarity.total_cmp(&other.clarity));
        Ok(PeakTable { profile, peaks, clearest })
    }
}

impl<B: Basis> PeakTable<'_, B> {
    /// The peaks or dips, in order of x.
    pub fn peaks(&self) -> &[Peak] {
        &self.peaks
    }

    /// The baseline at each point. Away from the peaks it is the curve, less any long tails. Where
    /// a sharp peak rides on a
    /// broad one, this is the baseline of the broad one.
    ///
    /// # Errors
    /// As [`Curve::derivative`].
    pub fn baseline<'x>(&self, x: impl Points<'x>) -> Result<Band, Error> {
        let (profile, x) = (&self.profile, x.into_rows());
        let mut band = profile.curve.derivative(profile.order, x)?;
        let level = |(&x, (mean, sd)): (&f64, (&f64, &f64))| {
            let bridged = |bridge: &Bridge| bridge.with_tails(profile.sum([(x, 1.0)]), bridge.lift(x)).sd;
            (
                profile.sign * profile.left_of(x, profile.sign * mean),
                profile.skimmed_at(x).map_or(*sd, bridged),
            )
        };
        let points: Vec<_> = x.column(0).into_iter().zip(band.mean.iter().zip(&band.sd)).collect();
        let (mean, sd): (Vec<_>, Vec<_>) = points.into_par_iter().map(level).unzip();
        (band.mean, band.sd) = (mean.into(), sd.into());
        Ok(band)
    }

    /// The x and the level of the baseline under the peaks, with NaN between its stretches.
    #[cfg(all(feature = "io", feature = "plot"))]
    pub(crate) fn outline(&self) -> (Vec<f64>, Vec<f64>) {
        let profile = &self.profile;
        let stretches = profile.skimmed.iter().flatten().flat_map(|bridge| {
            let points = profile.x[bridge.feet[0]..=bridge.feet[1]].iter();
            points.map(|&x| (x, profile.sign * bridge.level(x))).chain([(f64::NAN, f64::NAN)])
        });
        stretches.unzip()
    }

    /// If the table is empty, why. `place` writes a value of x.
    pub fn why_empty(&self, place: impl Fn(f64) -> String) -> Option<String> {
        let Profile { x, y, sign, ripple, .. } = &self.profile;
        let (name, turn, most) =
            if *sign > 0.0 { ("peak", "maximum", "highest") } else { ("dip", "minimum", "lowest") };
        let (subject, rise) = (self.profile.subject(), y[y.len() - 1].mean - y[0].mean);
        let reason = match self.clearest {
            _ if !self.peaks.is_empty() => return None,
            _ if y.iter().any(|point| point.sd.is_infinite()) => {
                "the noise is unknown, so nothing stands out of it".into()
            }
            Some(Summit { index, clarity, .. }) => format!(
                "the clearest {turn} of {subject}, at {}, stands out by {} standard deviations, and {} are needed",
                place(x[index]),
                Rounded(clarity, 2),
                Rounded(self.profile.clear_rise(), 2)
            ),
            None if Span::of(y.iter().map(|point| point.mean)).length() <= *ripple => {
                format!("{subject} is flat")
            }
            None => {
                let end = place(if rise > 0.0 { x[x.len() - 1] } else { x[0] });
                format!("{subject} has no {turn} inside the data, and is {most} at their edge, at {end}")
            }
        };
        Some(format!("no {name}: {reason}"))
    }
}

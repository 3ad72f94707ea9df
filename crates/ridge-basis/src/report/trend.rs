//! Which way an automatic fit's trend goes, in words.

use crate::model::Model;
use crate::questions::curve::{Band, Part};
use crate::rounded::Rounded;

/// A rise or a fall is clear if the bands of so many standard deviations at its ends do not meet.
const CLEAR: f64 = 2.0;

/// The trend across the data.
pub(super) struct Course {
    x: Vec<f64>,
    band: Band,
    rises: bool,
    falls: bool,
}

impl Course {
    pub(super) fn of(model: &Model) -> Option<Self> {
        let x = (model.is_automatic() && model.is_curve()).then(|| model.fine_grid(model.spans()[0]))?;
        let band = model.part(Part::Trend).at(&x).ok()?;
        Some(Self { rises: goes(&band, 1.0), falls: goes(&band, -1.0), x, band })
    }

    pub(super) fn name(&self) -> &'static str {
        match (self.rises, self.falls) {
            (true, true) => "a curve that rises and falls",
            (true, false) => "a rising trend",
            (false, true) => "a falling trend",
            (false, false) => "no trend",
        }
    }

    /// Its values at the ends, or at its extremes if it turns. `place` writes a value of x.
    pub(super) fn describe(&self, place: &dyn Fn(f64) -> String) -> String {
        let Band { mean, sd, .. } = &self.band;
        let at = |point: usize| format!("{} at {}", with_doubt(mean[point], sd[point]), place(self.x[point]));
        let by_mean = |a: &usize, b: &usize| mean[*a].total_cmp(&mean[*b]);
        let (points, middle) = (0..mean.len(), mean.len() / 2);
        match (self.rises, self.falls) {
            (true, true) => {
                let [lowest, highest] =
                    [points.clone().min_by(by_mean), points.max_by(by_mean)].map(|own| own.unwrap_or(0));
                format!("lowest {}, highest {}", at(lowest), at(highest))
            }
            (false, false) => format!("level, at {}", with_doubt(mean[middle], sd[middle])),
            _ => format!("from {} to {}", at(0), at(mean.len() - 1)),
        }
    }
}

/// Whether some point is clearly above an earlier one, or below it if the `sign` is negative.
fn goes(band: &Band, sign: f64) -> bool {
    // An exact fit has no band to hide its rounding in.
    let rounding = 1e-12 * band.mean.fold(0.0, |most, mean| mean.abs().max(most));
    let mut least_top = f64::INFINITY;
    band.mean.iter().zip(&band.sd).any(|(mean, sd)| {
        let reach = CLEAR * sd + rounding;
        least_top = least_top.min(sign * mean + reach);
        sign * mean - reach > least_top
    })
}

/// A value to the second digit of its standard deviation, and that.
fn with_doubt(value: f64, sd: f64) -> String {
    let digits = 2.0 + value.abs().log10().floor() - sd.log10().floor();
    match digits {
        ..=12.0 => format!("{} ± {}", Rounded(value, digits.max(1.0) as usize), Rounded(sd, 2)),
        _ => Rounded(value, 12).to_string(),
    }
}

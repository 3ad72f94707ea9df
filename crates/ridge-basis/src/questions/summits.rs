//! Which maxima of a profile are peaks, and where each is.

use ridge_basis_basis::Basis;
use ridge_basis_ridge::Estimate;

use super::profile::Profile;

/// No rise of fewer standard deviations is clear.
const LEAST_CLEAR: f64 = 3.0;

/// A maximum on a profile's grid.
#[derive(Debug, Clone, Copy)]
pub(super) struct Summit {
    pub(super) index: usize,
    /// Its height above the lowest point that must be passed to reach higher ground, or an end of the
    /// data, on the side where that is least.
    pub(super) prominence: f64,
    /// The same in standard deviations.
    pub(super) clarity: f64,
}

impl<B: Basis> Profile<'_, B> {
    /// The standard deviations that make a rise clear. A curve with more freedom has more chances of a
    /// false one.
    pub(super) fn clear_rise(&self) -> f64 {
        (1.0 + (2.0 * self.curve.model.tuning().gamma.max(1.0).ln()).sqrt()).max(LEAST_CLEAR)
    }

    /// Every maximum inside the data, in order of x.
    pub(super) fn summits(&self) -> Vec<Summit> {
        let left = valleys(self.y.iter().copied(), |other, own| other < own);
        let right = valleys(self.y.iter().rev().copied(), |other, own| other <= own);
        let summit = |index: usize| {
            let (top, sides) = (self.y[index], [left[index], right[self.y.len() - 1 - index]]);
            let valley = if sides[0].mean > sides[1].mean { sides[0] } else { sides[1] };
            let prominence = top.mean - valley.mean;
            let clarity = (prominence - self.ripple) / top.sd.hypot(valley.sd);
            (prominence > self.ripple).then_some(Summit { index, prominence, clarity })
        };
        (1..self.y.len() - 1).filter_map(summit).collect()
    }

    /// The x of each of `peaks`. Where the top has lesser `summits` that are not clearly lower, it is flat
    /// or clipped, and noise alone chose the highest. The peak is then anywhere on that top.
    pub(super) fn positions(&self, peaks: &[Summit], summits: &[Summit]) -> Vec<Estimate> {
        let turns = self.turns(&peaks.iter().map(|peak| peak.index).collect::<Vec<_>>(), 1.0);
        let position = |(peak, turn): (&Summit, Estimate)| {
            let highest = self.y[peak.index];
            let is_on_top = |&index: &usize| {
                let doubt = self.clear_rise() * highest.sd.hypot(self.y[index].sd) + self.ripple;
                highest.mean - self.y[index].mean < doubt.min(peak.prominence / 2.0)
            };
            let first = (0..peak.index).rev().take_while(is_on_top).last().unwrap_or(peak.index);
            let last = (peak.index..self.y.len()).take_while(is_on_top).last().unwrap_or(peak.index);
            let up_to = |index: usize| summits.partition_point(|summit| summit.index < index);
            if up_to(last + 1) - up_to(first) < 2 {
                return turn;
            }
            let (low, high) = (self.x[first], self.x[last]);
            Estimate { mean: low.midpoint(high), sd: (high - low) / 12f64.sqrt() }
        };
        peaks.iter().zip(turns).map(position).collect()
    }
}

/// For each point, the valley of it and the run before it that `is_below` it. That is the lowest point once
/// its doubt is added, so that a wide band at an end of the data hides no peak.
fn valleys(points: impl Iterator<Item = Estimate>, is_below: fn(f64, f64) -> bool) -> Vec<Estimate> {
    // The points that nothing later has topped, each with its own valley.
    let mut standing: Vec<(f64, Estimate)> = Vec::new();
    let valley_of = |point: Estimate| {
        let mut valley = point;
        while let Some((_, lower)) = standing.pop_if(|(height, _)| is_below(*height, point.mean)) {
            valley = if lower.mean + lower.sd < valley.mean + valley.sd { lower } else { valley };
        }
        standing.push((point.mean, valley));
        valley
    };
    points.map(valley_of).collect()
}

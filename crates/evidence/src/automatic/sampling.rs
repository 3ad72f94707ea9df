//! How the rows are spaced, and so which cycles they can show.

use crate::noise::wild::median;

/// The spacing of ascending x, of which some differ.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sampling {
    /// The step, if most x are one step apart. Months count as even.
    pub(super) step: Option<f64>,
    /// Twice the step. Uneven x can show a cycle that is as short as their closer pairs.
    pub(super) shortest_period: f64,
    /// How many different x there are.
    pub(super) places: usize,
}

impl Sampling {
    pub(super) fn of(x: &[f64]) -> Self {
        /// A gap within this share of the median is one step, and this share of the gaps must be.
        const SLACK: f64 = 0.12;
        const MOST: f64 = 0.7;
        let all = || x.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0.0);
        let mut gaps: Vec<_> = all().take(1 << 16).collect();
        let usual = median(&mut gaps);
        let steps: Vec<_> = gaps.iter().filter(|&&gap| (gap / usual - 1.0).abs() < SLACK).collect();
        let step = (steps.len() as f64 > MOST * gaps.len() as f64)
            .then(|| steps.iter().copied().sum::<f64>() / steps.len() as f64);
        let tenth = gaps.len() / 10;
        let (_, close, _) = gaps.select_nth_unstable_by(tenth, f64::total_cmp);
        Self { step, shortest_period: 2.0 * step.unwrap_or(*close), places: all().count() + 1 }
    }

    /// How many even steps over this `length` show every cycle that the rows can.
    pub(super) fn cells(self, length: f64) -> usize {
        const MOST: usize = 1 << 22;
        self.step
            .map_or(self.places, |step| ((length / step).round() as usize).min(16 * self.places))
            .min(MOST)
    }
}

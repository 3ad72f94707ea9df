//! The prior of the log variances and log widths: each is Gaussian, alone, about the one before, or with others.

use ndarray::Array1;

use super::climb::Height;
use super::constants::SHARED_SD;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Prior {
    mean: f64,
    sd: f64,
    from: Origin,
}

/// What a [`Prior`]'s mean is counted from.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Origin {
    Zero,
    /// The logarithm before.
    Before,
    /// A shift that all such priors share, and that is itself Gaussian about zero.
    Shared,
}

/// What the freedom of some logarithms has cost.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Cost {
    /// The log of their prior's width over their posterior's: Occam's factor (PRML 3.71).
    pub(super) ln_odds: f64,
    /// How many of them the rows have determined.
    pub(super) freedom: f64,
}

impl Prior {
    pub(super) fn about(value: f64, sd: f64) -> Self {
        Self { mean: value.ln(), sd, from: Origin::Zero }
    }

    pub(super) fn step(mean: f64, sd: f64) -> Self {
        Self { mean, sd, from: Origin::Before }
    }

    pub(super) fn shared(value: f64, sd: f64) -> Self {
        Self { mean: value.ln(), sd, from: Origin::Shared }
    }

    /// The most probable logarithm, given the one before.
    pub(super) fn expected(self, before: Option<f64>) -> f64 {
        self.mean + before.filter(|_| self.from == Origin::Before).unwrap_or(0.0)
    }
}

/// The height of the posterior at `logs`, from that of the evidence, and what the logarithms cost there.
pub(super) fn weigh(priors: &[Prior], logs: &Array1<f64>, evidence: Height) -> (Height, Cost) {
    let (mut height, mut cost) = (evidence.clone(), Cost::default());
    let sharers = || priors.iter().zip(logs).filter(|(prior, _)| prior.from == Origin::Shared);
    let shift = sharers().map(|(prior, log)| (log - prior.mean) / prior.sd.powi(2)).sum::<f64>()
        / (sharers().map(|(prior, _)| prior.sd.powi(-2)).sum::<f64>() + SHARED_SD.powi(-2));
    height.value -= (shift / SHARED_SD).powi(2) / 2.0;
    for (index, prior) in priors.iter().enumerate() {
        let before = index.checked_sub(1).filter(|_| prior.from == Origin::Before);
        let own_shift = if prior.from == Origin::Shared { shift } else { 0.0 };
        let miss = logs[index] - own_shift - prior.expected(before.map(|own| logs[own]));
        let precision = prior.sd.powi(-2);
        height.value -= precision * miss * miss / 2.0;
        height.slopes[index] -= precision * miss;
        height.curvatures[index] += precision;
        if let Some(before) = before {
            height.slopes[before] += precision * miss;
            height.curvatures[before] += precision;
        }
        let narrowing = evidence.curvatures[index] / precision;
        cost.ln_odds += narrowing.ln_1p() / 2.0;
        cost.freedom += narrowing / (1.0 + narrowing);
    }
    (height, cost)
}

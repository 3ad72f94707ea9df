//! Long tails, which go on beneath the feet of a bridge, and so lift it off the true baseline.
//!
//! The lines over a bridge are taken to be Gaussian but for a Lorentzian share, which their shoulders show.

use rayon::prelude::*;
use ridge_basis_basis::Basis;
use ridge_basis_ridge::Estimate;

use super::bridge::Bridge;
use super::line::Line;
use super::profile::Profile;

/// A shoulder lies at the geometric mean of so many half widths, where the shapes part, and of the foot's.
const CORE: f64 = 2.0;
/// A foot that is nearer than so many was stopped by an end of the data or a valley, and shows no tail.
const NEAREST_FOOT: f64 = 3.0;
/// A second look is from feet at least so many out, where a tail that is only exponential has ended.
const FAR_FOOT: f64 = 7.0;
/// What a shoulder shows is off by about this share, since no real line is quite such a mix.
const MISFIT: f64 = 0.05;
/// Tails beyond the feet are extrapolated from a line's width, among its neighbours' tails, and are in doubt by
/// this share of themselves.
const EXTRAPOLATION: f64 = 0.1;
/// The prior: most peaks have no long tails, some are Lorentzian, and the others have any share.
const NONE: f64 = 2.0 / 3.0;
const WHOLE: f64 = 1.0 / 6.0;
/// The chance that a group of lines has the share of the others in its curve.
const ALIKE: f64 = 0.9;
/// The shares that are weighed are 0 to 1, in so many steps.
const STEPS: usize = 100;
/// A share's posterior is far from Gaussian, so its standard deviation is that of the Gaussian which
/// holds this much of it within so many.
const HELD: f64 = 0.95;
const WITHIN: f64 = 1.96;

/// A number for each share.
type ByShare = [f64; STEPS + 1];

impl<B: Basis> Profile<'_, B> {
    /// Gives each bridge the tails of the `lines` over it, which are in order of x.
    pub(super) fn fit_tails(&self, lines: &[Line], bridges: &mut [Bridge]) {
        let over = |bridge: &Bridge| {
            let [first, last] =
                bridge.feet.map(|foot| lines.partition_point(|line| line.centre < self.x[foot]));
            &lines[first..last]
        };
        let groups: Vec<_> = bridges.iter().map(|bridge| bridge.feet).collect();
        let shown = |(group, bridge): (usize, &Bridge)| {
            self.long_share(bridge, over(bridge), self.room(&groups, group))
        };
        let shown: Vec<_> = bridges.par_iter().enumerate().map(shown).collect();
        let mut all = [0.0; STEPS + 1];
        for &own in shown.iter().flatten() {
            all.iter_mut().zip(ln_likelihood(own)).for_each(|(all, own)| *all += own);
        }
        for (bridge, shown) in bridges.iter_mut().zip(shown) {
            let share =
                shown.map_or_else(Estimate::default, |shown| share_given(&ln_likelihood(shown), &all));
            bridge.set_tails(over(bridge).to_vec(), share);
        }
    }

    /// The share that shows both over a bridge and over a longer one, within `room`. Short tails can pass for
    /// it over the first, and a bend of the baseline over the second, so it is the lesser.
    fn long_share(&self, bridge: &Bridge, lines: &[Line], room: [usize; 2]) -> Option<Estimate> {
        let near = self.shown_share(bridge, lines)?;
        let foot = |line: Line, side: f64| {
            self.index_near(line.centre + side * FAR_FOOT * line.half_width).clamp(room[0], room[1])
        };
        let feet =
            [foot(lines[0], -1.0).min(bridge.feet[0]), foot(lines[lines.len() - 1], 1.0).max(bridge.feet[1])];
        let far = self.shown_share(&self.bent(feet, room), lines).unwrap_or(near);
        Some(if far.mean < near.mean { far } else { near })
    }

    /// The Lorentzian share that the two outer shoulders of a group of lines show, if both are in view.
    fn shown_share(&self, bridge: &Bridge, lines: &[Line]) -> Option<Estimate> {
        let shoulder = |line: &Line, foot: usize| {
            let reach = (self.x[foot] - line.centre) / line.half_width;
            let x = line.centre + (CORE * reach.abs()).sqrt().copysign(reach) * line.half_width;
            let net = |shape: fn(Line, f64) -> f64| {
                let of_lines = |x: f64| lines.iter().map(|&line| shape(line, x)).sum::<f64>();
                bridge.net_terms(x, 1.0).map(|(x, weight)| weight * of_lines(x)).sum::<f64>()
            };
            let (gaussian, excess) = (net(Line::gaussian), net(Line::lorentzian) - net(Line::gaussian));
            (reach.abs() > NEAREST_FOOT && excess > 0.0).then_some((x, gaussian, excess))
        };
        let sides = [shoulder(lines.first()?, bridge.feet[0])?, shoulder(lines.last()?, bridge.feet[1])?];
        let combined = |weights: [f64; 2]| {
            let sides = || sides.into_iter().zip(weights);
            let net =
                self.sum(sides().flat_map(|((x, _, excess), weight)| bridge.net_terms(x, weight / excess)));
            let expected: f64 =
                sides().map(|((_, gaussian, excess), weight)| weight * gaussian / excess).sum();
            Estimate { mean: net.mean - expected, ..net }
        };
        let (both, skew) = (combined([0.5, 0.5]), combined([0.5, -0.5]));
        // What one side clearly has beyond the other is no such tail, but a skew or a hidden neighbour.
        let one_sided = (skew.mean.powi(2) - (WITHIN * skew.sd).powi(2)).max(0.0).sqrt();
        let shown = Estimate { mean: both.mean - one_sided, sd: both.sd.hypot(MISFIT) };
        (shown.mean.is_finite() && shown.sd.is_finite()).then_some(shown)
    }
}

fn share_at(step: usize) -> f64 {
    step as f64 / STEPS as f64
}

fn ln_likelihood(shown: Estimate) -> ByShare {
    // One far outside the range is of neither shape, and must not outvote those that are.
    let mean = shown.mean.clamp(-WITHIN * shown.sd, 1.0 + WITHIN * shown.sd);
    std::array::from_fn(|step| -((share_at(step) - mean) / shown.sd).powi(2) / 2.0)
}

fn posterior(prior: &ByShare, ln_likelihood: &ByShare) -> ByShare {
    let most = ln_likelihood.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let joint: ByShare = std::array::from_fn(|step| prior[step] * (ln_likelihood[step] - most).exp());
    let total: f64 = joint.iter().sum();
    joint.map(|own| own / total)
}

/// The median share of a group, given the log likelihoods of its `own` shoulders and of `all`. So a peak gets
/// no tails unless they are more probable than not, though its doubt allows for them.
fn share_given(own: &ByShare, all: &ByShare) -> Estimate {
    let prior = std::array::from_fn(|step| match step {
        0 => NONE,
        STEPS => WHOLE,
        _ => (1.0 - NONE - WHOLE) / (STEPS - 1) as f64,
    });
    let of_others = posterior(&prior, &std::array::from_fn(|step| all[step] - own[step]));
    let chances =
        posterior(&std::array::from_fn(|step| ALIKE * of_others[step] + (1.0 - ALIKE) * prior[step]), own);
    let between = |low: usize, high: usize| chances[low..=high.min(STEPS)].iter().sum::<f64>();
    let median = (0..STEPS).find(|&step| between(0, step) > 0.5).unwrap_or(STEPS);
    let reach = (0..STEPS).find(|&reach| between(median.saturating_sub(reach), median + reach) > HELD);
    let (mean, sd) = (share_at(median), share_at(reach.unwrap_or(STEPS)) / WITHIN);
    Estimate { mean, sd: sd.hypot(EXTRAPOLATION * mean) }
}

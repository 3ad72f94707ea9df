//! The constants of the automatic fit, each with its reason. Those of a noise stand in its own file.

use std::ops::RangeInclusive;

// One width.

/// Widths are `WIDEST · 2^(−k / PER_OCTAVE)` times the range. At four ranges a curve is all but a parabola.
pub(super) const WIDEST: f64 = 4.0;
pub(super) const PER_OCTAVE: i32 = 4;
pub(super) const HALF_OCTAVE: i32 = PER_OCTAVE / 2;
/// A lone width in spacings. Very smooth data want Gaussians much wider than their spacing.
pub(super) const SMOOTH_OVERLAP: f64 = 2.0;
/// The prior probability of a ratio of signal to noise above r falls as `r^−TAIL`: slowly, as data span many.
pub(super) const TAIL: f64 = 0.3;
/// The prior odds of a width fall as this power of its share of the range. Were they even, a curve as rough
/// as the rows would often be taken where the noise is only correlated.
pub(super) const WIDTH_POWER: f64 = 0.5;
/// Under correlated noise a lone width spans at least this many rows, or the two would trade places.
pub(super) const ROWS_ABOVE_NOISE: f64 = 5.0;
/// The step in the logarithm of the ratio of signal to noise, which the evidence seldom fixes more closely.
pub(super) const RATIO_STEP: f64 = 0.5;
/// Its bounds, in steps: from 1/50 to 10¹⁰.
pub(super) const RATIOS: RangeInclusive<i32> = -8..=46;
/// No prior is tried whose curves are so many times as large as the data. A narrower width then does better.
pub(super) const LARGEST_PRIOR: f64 = 300.0;
/// Models this far below the best in log weight have no share worth keeping.
pub(super) const NEGLIGIBLE_WEIGHT: f64 = 4.0;
/// A fit whose noise variance is within this factor of what neighbours differ by has left no finer curve.
pub(super) const NOTHING_FINER: f64 = 1.15;

// Ladders.

/// A rung's width in spacings: the least at which its functions join up smoothly.
pub(super) const OVERLAP: f64 = 1.3;
/// The narrowest rung, in spacings of the data: one row alone.
pub(super) const FINEST: f64 = 0.6;
/// The typical and the greatest variance of the step in ln α from one place to the next.
pub(super) const USUAL_STEP: f64 = 0.5;
pub(super) const LOOSEST_STEP: f64 = 2.0;
/// A ladder of more functions than this is dear. It must have fewer than the equations, and is dropped if it is behind
/// another of half its size.
pub(super) const DEAR: usize = 400;
/// A function with less than this share of a degree of freedom, and of the curve's variance, is dropped.
pub(super) const NEGLIGIBLE_SHARE: f64 = 0.03;
/// A function is tried on the equations within this many widths, which hold all but 10⁻⁵ of its square.
pub(super) const TRIED_WIDTHS: f64 = 2.5;
/// The mean score of overlapping functions on pure noise has this variance, over their number.
pub(super) const SCORE_VARIANCE: f64 = 4.6;

// Re-estimation.

/// The terms are revised, and the noise updated, once in so many steps.
pub(super) const STEPS_A_ROUND: usize = 4;
/// Rounds after which the precisions are taken as they are. More gain evidence but predict no better.
pub(super) const ROUNDS: usize = 3;
/// The noise learns in at most so many of them.
pub(super) const NOISE_ROUNDS: usize = 5;
/// A model that grows gets this many more, up to the last.
pub(super) const ROUNDS_AFTER_GROWTH: usize = 2;
pub(super) const LAST_ROUND: usize = 22;
/// Noise that varies keeps a ladder growing, so after so many rounds it may vary all the same.
pub(super) const ROUNDS_BEFORE_VARYING: usize = 3;
/// A change in log evidence that ends re-estimation, and one that ends the first look at a hypothesis.
pub(super) const SETTLED: f64 = 0.1;
pub(super) const SCOUTED: f64 = 1.0;
/// The change before that one must have been below this.
pub(super) const CALM: f64 = 20.0;
/// Beyond this many rows, those changes grow as their square root, like the sampling error of a log evidence.
pub(super) const TOLERANT_ROWS: f64 = 1000.0;
/// A model that is behind may yet gain so many times what its last round did, and this much more.
pub(super) const GAINS_TO_COME: f64 = 2.0;
pub(super) const SURPRISE: f64 = 5.0;
/// The most rounds of that first look. Counts among zeros need them all.
pub(super) const SCOUT_ROUNDS: usize = 7;
/// One width of no more functions than this is too stiff to stand in for a cycle or a correlation.
pub(super) const STIFF: usize = 20;
/// With a prior any wider beside the noise, the leverages would be rounding error.
pub(super) const MOST_GAIN: f64 = 1e11;
/// The variance of the prior on the logarithm of a precision of its own.
pub(super) const LOG_PRECISION_VARIANCE: f64 = 4.0;

// The average.

/// The least probable models, up to this share in all, are left out of it.
pub(super) const LEFT_OUT: f64 = 0.02;
pub(super) const MOST_MEMBERS: usize = 48;
/// The single widths are thinned to this number over the rows: the more rows, the more alike their curves.
pub(super) const SINGLES_BY_ROWS: usize = 3000;

// Hypotheses: the log of the prior odds against each, beside a smooth curve in white noise.

pub(super) const AGAINST_CORRELATION: f64 = 2.3;
/// Less, down to even odds, where the x themselves are spread evenly on that scale.
pub(super) const AGAINST_WARP: f64 = 2.5;
/// And again for any warp but the first, which is ln x itself where that can be.
pub(super) const AGAINST_SHIFT: f64 = 2.5;
pub(super) const AGAINST_VARYING: f64 = 3.0;
/// For each power of the level in the noise's variance. Too high a power is the worse mistake: it slights
/// the high rows, where the errors are largest.
pub(crate) const AGAINST_POWER: f64 = 2.5;
/// For each cycle, beyond what it costs to pick its period from all that could be.
pub(super) const AGAINST_CYCLE: f64 = 4.5;
/// Correlated noise reaches over at most this share of the range. What is slower is the curve.
pub(super) const LONGEST_NOISE: f64 = 1.0 / 15.0;
/// A random walk often seems to forget within that, but seldom within this. Many rows leave room to be so strict.
pub(super) const LONGEST_NOISE_IN_MANY: f64 = 1.0 / 40.0;
/// Beside a wiggly curve, a correlation is tried again at so many times its length.
pub(super) const SLOWER: f64 = 8.0;
/// A curve that wanders keeps detail down to this share of the range. On more rows, the rest is noise.
pub(super) const FINEST_WANDER: f64 = 1.0 / 1024.0;
/// Residuals call for a correlation if it adds this to their log likelihood. It is about half of its price.
pub(super) const CORRELATED_RESIDUALS: f64 = 2.0;
/// A curve of more effective parameters than this may be correlated noise in disguise.
pub(super) const WIGGLY: f64 = 9.0;
/// It must also have this share of the rows' freedom: a smaller one leaves the correlation in the residuals.
pub(super) const WIGGLY_SHARE: f64 = 0.02;
/// A curve that takes this share of the rows' freedom also hides how their noise changes.
pub(super) const HIDING_SHARE: f64 = 0.25;
/// The scale of y is in question only if its largest value is this many times its least. An offset of
/// ordinary data then changes nothing.
pub(crate) const LEVELS_DIFFER: f64 = 1.8;
/// The scale of x is in question only if this share of the rows, or of the curve's rise and fall, lies
/// in the first tenth of the range.
pub(super) const CROWDED: f64 = 0.28;
/// A hypothesis whose full fit is within this of its first look has no rival worth fitting.
pub(super) const SIMPLE: f64 = 3.0;
/// Ladders may gain so many times more for a rival than they did for the best.
pub(super) const RIVAL_GAIN: f64 = 20.0;

// Long recordings.

/// The fine structure of a recording is sought on so many rows: nearly the most that are never condensed.
pub(super) const GLIMPSE: usize = 2048;
/// A recording is long if it has this many rows, and a problem large if it has as many equations.
pub(super) const LONG: usize = 4 * GLIMPSE;

// Cycles.

pub(super) const MOST_CYCLES: usize = 4;
/// Fewer repeats than this in the range are a smooth curve's rise and fall.
pub(super) const FEWEST_REPEATS: f64 = 2.6;
/// With so many, no row of separate peaks explains the data as well, so none is tried.
pub(super) const MANY_REPEATS: f64 = 12.0;
/// Over fewer repeats than this, a trend cannot be told from a given cycle: x is an angle.
pub(super) const CLOSED_REPEATS: f64 = 1.5;
/// A cycle starts with so many harmonics, and doubles them while the highest are wanted.
pub(super) const FIRST_HARMONICS: usize = 4;
pub(super) const MOST_HARMONICS: usize = 64;
/// Only the first few may drift, as each adds twenty functions to the band.
pub(super) const DRIFTING_HARMONICS: usize = 6;

// Steps.

/// Each is in the border of the band. Further steps are left to the ladder.
pub(super) const MOST_STEPS: usize = 48;

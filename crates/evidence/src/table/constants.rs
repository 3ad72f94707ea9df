//! The constants of the fit of a table, each with its reason. Variances are shares of that of y.

// The prior of the log variances and the log widths. It is weak, and decides only where rows are few.

/// The variance that the columns' lines are expected to have between them.
pub(super) const LINES: f64 = 0.3;
/// The standard deviation of the log variance of a line, a factor or the widest interactions.
pub(super) const FIRST_SD: f64 = 1.5;
/// That of a shift which the lines and factors share. Where most columns are idle, all are suspect.
pub(super) const SHARED_SD: f64 = 1.5;
/// The expected step in log variance from a column's line to its widest Gaussians, which bend only a little
/// over its range.
pub(super) const TO_BEND: f64 = 0.0;
/// The same from Gaussians to those a third as wide: that of a curve with one derivative, nearly.
pub(super) const TO_FINER: f64 = -2.5;
/// The standard deviation of either step.
pub(super) const STEP_SD: f64 = 1.5;
/// The expected variance of the widest interactions.
pub(super) const INTERACTIONS: f64 = 0.1;
/// Their expected width in one column alone, in its standard deviations. Distances, and so widths, grow as
/// the root of the number of columns.
pub(super) const WIDTH: f64 = 1.5;
pub(super) const WIDTH_SD: f64 = 0.8;
/// The expected variance of the noise. Its prior only keeps a few rows from being interpolated.
pub(super) const NOISE: f64 = 0.1;
pub(super) const NOISE_SD: f64 = 3.0;
/// The least variance of the noise that the normal equations can tell from rounding.
pub(super) const LEAST_NOISE: f64 = 1e-11;

// The log of the prior odds against each part of a model.

/// Against heavy tails and wild rows that were not asked for, for each effective parameter of the curve. A
/// loose curve can pass through most rows and disown the rest, and is then too sure.
pub(super) const AGAINST_TAILS: f64 = 0.5;
/// Against a log link, likewise, beside the odds that it has in one column. The exponential magnifies the
/// errors of a loose curve, which the evidence does not feel.
pub(super) const AGAINST_LINK: f64 = 0.25;
/// Against interactions that beat the curves alone only while those may not set rows aside. Such rows are
/// close together and agree, so they are a feature, however dear.
pub(super) const AGAINST_FEATURE: f64 = 20.0;
/// Against a finer rung than has been tried, which costs another pass over the rows.
pub(super) const AGAINST_FINER: f64 = 3.0;

/// The log of the odds at which the rows are said to show something: 20 to 1.
pub(super) const CONVINCING: f64 = 3.0;

// Sizes, which bound the time.

/// The most x columns. Each has at least six functions, and a solution costs the cube of their number.
pub const MAX_AUTOMATIC_COLUMNS: usize = 256;
/// The functions that the curves start with between them. They may add one for every few rows, up to a limit.
pub(super) const FIRST_FUNCTIONS: usize = 600;
pub(super) const ROWS_EACH: usize = 3;
pub(super) const MORE_FUNCTIONS: usize = 1_000;
/// The rungs of a column. The last is 1/81 of its range wide.
pub(super) const MOST_RUNGS: usize = 5;
/// The columns that may interact. A sample cannot tell the widths of more.
pub(super) const MOST_INTERACTING: usize = 32;
/// The rows on which the link is chosen.
pub(super) const LINK_SAMPLE: usize = 512;
/// The rows on which the widths are chosen, and how many of them are solved together.
pub(super) const SAMPLE: usize = 1_024;
pub(super) const BLOCK: usize = 512;
/// The centres of the interactions. Each row costs the square of their number.
pub(super) const MOST_CENTRES: usize = 640;
/// Leverages are found exactly if rows times functions squared is below this, and are else taken as equal.
pub(super) const LEVERAGE_WORK: usize = 1 << 31;
/// The rounds in which the noise and the curve learn from each other.
pub(super) const MOST_ROUNDS: usize = 12;

//! What equal readings mean: that they were rounded, or that one was entered twice.

use ridge_basis_ridge::Rows;

/// At this many ties and as many smallest steps, it is even odds that the readings were rounded. Fewer
/// are what a clean peak or a few stairs give.
const EVEN_ODDS: f64 = 7.0;
/// How steeply those odds rise with the count.
const STEEPNESS: i32 = 10;

/// The lattice on which the readings seem to lie.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Resolution {
    /// The smallest step between neighbours that differ.
    pub(crate) step: f64,
    /// The probability that the readings were rounded to it.
    pub(crate) belief: f64,
    ties: usize,
}

impl Resolution {
    /// Looks at neighbouring targets.
    pub(crate) fn of(t: &[f64]) -> Self {
        let steps = || t.windows(2).map(|pair| (pair[1] - pair[0]).abs());
        let (mut ties, mut step) = (0, f64::INFINITY);
        for own in steps() {
            if own < step {
                (ties, step) = if own == 0.0 { (ties + 1, step) } else { (ties, own) };
            }
        }
        if step.is_infinite() {
            return Self::default();
        }
        let smallest =
            if ties == 0 { 0 } else { steps().filter(|&own| own > 0.0 && own < 1.01 * step).count() };
        let odds = (ties.min(smallest) as f64 / EVEN_ODDS).powi(STEEPNESS);
        Self { step, belief: odds / (1.0 + odds), ties }
    }

    /// Whether any neighbours are equal.
    pub(crate) fn has_ties(self) -> bool {
        self.ties > 0
    }

    /// The width of the interval that a value stands for if others equal it, and if any do.
    pub(crate) fn width_of_ties(self) -> Option<f64> {
        self.has_ties().then(|| self.step * self.belief.max(1e-6))
    }

    /// The standard deviation of the rounding error, below which no noise can be.
    pub(crate) fn least_sd(self) -> f64 {
        self.width_of_ties().map_or(0.0, |width| width / 12f64.sqrt())
    }
}

/// The rows that repeat the one before exactly, if so many ties cannot be chance. They are one reading.
pub(crate) fn copies(rows: Rows, resolution: Resolution) -> Vec<usize> {
    let is_replicate = |row: &usize| rows.x[*row] == rows.x[row - 1];
    let size_of_step = |row: usize| (rows.t[row] - rows.t[row - 1]).abs();
    if !resolution.has_ties() {
        return Vec::new();
    }
    // Zero is no chance value: it is where amounts end.
    let (copies, differing): (Vec<_>, Vec<_>) = (1..rows.count())
        .filter(is_replicate)
        .filter(|&row| rows.t[row] != 0.0)
        .partition(|&row| size_of_step(row) == 0.0);
    let mut steps: Vec<_> = if differing.is_empty() {
        (1..rows.count()).map(size_of_step).filter(|&step| step > 0.0).collect()
    } else {
        differing.into_iter().map(size_of_step).collect()
    };
    if copies.is_empty() || steps.is_empty() {
        return Vec::new();
    }
    let middle = steps.len() / 2;
    let usual_step = *steps.select_nth_unstable_by(middle, f64::total_cmp).1;
    let chance = resolution.step / (resolution.step + 3.0 * usual_step);
    let pairs: f64 = rows.groups().map(|group| (group.count() * (group.count() - 1) / 2) as f64).sum();

    // Against ties by chance stands a rate of copying that is equally likely to be anything.
    let (count, expected) = (copies.len() as f64, pairs * chance);
    let ln_by_chance = count * expected.ln() - expected - libm::lgamma(count + 1.0);
    let is_copying = count > 3.0 * expected && ln_by_chance + (pairs + 1.0).ln() < 0.0;
    if is_copying { copies } else { Vec::new() }
}

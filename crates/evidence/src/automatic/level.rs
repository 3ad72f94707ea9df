//! One rung of a ladder while it is fitted: which of its places have a function, and their precisions.

use ridge_basis_basis::Span;
use ridge_basis_ridge::Smoothed;

use super::problem::Problem;
use super::rung::Rung;
use crate::Tally;
use crate::precisions::Walk;

#[derive(Debug, Clone)]
pub(super) struct Level {
    pub(super) rung: Rung,
    /// In order of place.
    pub(super) functions: Vec<Function>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Function {
    pub(super) place: i64,
    pub(super) ln_alpha: f64,
    /// What the last posterior said of its weight.
    pub(super) tally: Tally,
}

impl Function {
    pub(super) fn new(place: i64, prior_variance: f64) -> Self {
        Self { place, ln_alpha: -prior_variance.ln(), tally: Tally::default() }
    }
}

/// A function that is not in the ladder, fitted alone to the residuals.
struct Trial {
    place: i64,
    equations: std::ops::Range<usize>,
    /// Its weight's square over that weight's variance.
    score: f64,
    variance: f64,
}

/// A posterior and the noise that it was found under.
pub(super) struct Residuals<'a> {
    problem: &'a Problem<'a>,
    smoothed: &'a Smoothed,
    /// Each equation's β over the typical one.
    beta: Vec<f64>,
    noise_variance: f64,
    /// Running sums of half the squared step from each residual to the next.
    jitter: Vec<f64>,
}

impl<'a> Residuals<'a> {
    pub(super) fn new(
        problem: &'a Problem<'a>,
        smoothed: &'a Smoothed,
        weights: &[f64],
        noise_variance: f64,
    ) -> Self {
        let patches = problem.patches.list().iter().zip(weights);
        let beta: Vec<_> = patches
            .flat_map(|(patch, weight)| patch.equations.clone().map(move |_| weight * weight))
            .collect();
        let mut jitter = vec![0.0];
        for (pair, beta) in smoothed.residual.windows(2).zip(beta.windows(2)) {
            jitter.push(
                jitter[jitter.len() - 1] + (pair[1] - pair[0]).powi(2) / (beta[0].recip() + beta[1].recip()),
            );
        }
        Self { problem, smoothed, beta, noise_variance, jitter }
    }

    /// What one more function would do, by its quality and sparsity (PRML 7.98, 7.99). `column` is scratch.
    fn try_out(&self, rung: Rung, place: i64, column: &mut Vec<f64>) -> Option<Trial> {
        let (patches, bump) = (self.problem.patches, rung.bump(place));
        let near = patches.touching(Span::around(bump.centre, 2.5 * bump.width));
        let equations = patches.equations(near.clone());
        if equations.len() < 3 || !self.problem.resolves(bump) {
            return None;
        }
        column.resize(equations.len(), 0.0);
        bump.column(&patches.nodes()[equations.clone()], column);
        patches.mix(near, column);
        let (mut quality, mut sparsity) = (0.0, 0.0);
        for (equation, entry) in equations.clone().zip(&*column) {
            let unexplained = (1.0 - self.beta[equation] * self.smoothed.fitted_variance[equation]).max(0.05);
            quality += self.beta[equation] * entry * self.smoothed.residual[equation];
            sparsity += self.beta[equation] * entry * entry * unexplained;
        }
        let noise = self.noise_near(equations.start.midpoint(equations.end));
        Some(Trial {
            place,
            equations,
            score: quality * quality / (sparsity * noise),
            variance: noise / sparsity,
        })
    }

    /// The noise variance about an equation: the model's, or more where the residuals are jittery.
    /// Smooth misfit hardly adds to that, so a noisy stretch is not mistaken for detail.
    fn noise_near(&self, equation: usize) -> f64 {
        let (first, last) = (equation.saturating_sub(20), (equation + 20).min(self.jitter.len() - 1));
        self.noise_variance.max((self.jitter[last] - self.jitter[first]) / (last - first) as f64)
    }
}

impl Level {
    /// Re-estimates the precisions from the tallies, under a walk with this variance for each place.
    pub(super) fn reestimate(&mut self, step_variance: f64) -> Walk {
        let (mut logs, tallies): (Vec<_>, Vec<_>) =
            self.functions.iter().map(|function| (function.ln_alpha, function.tally)).unzip();
        let gap = |index: usize| (self.functions[index + 1].place - self.functions[index].place) as f64;
        let walk = Walk::step(&mut logs, &tallies, |index| step_variance * gap(index));
        self.functions
            .iter_mut()
            .zip(logs)
            .for_each(|(function, log)| function.ln_alpha = log.clamp(-40.0, 120.0));
        walk
    }

    /// Drops the functions that add nothing to the curve, nor to its uncertainty in a gap or beyond an
    /// end. Says whether there were any.
    pub(super) fn prune(&mut self, fit: &Residuals) -> bool {
        const NEGLIGIBLE: f64 = 0.03;
        let (patches, before) = (fit.problem.patches, self.functions.len());
        let curve_variance = |place: i64| {
            let nearest = patches.touching(Span::around(self.rung.bump(place).centre, 0.0)).start;
            let patch = &patches.list()[nearest.min(patches.list().len() - 1)];
            fit.smoothed.variance_on(patch) * fit.noise_variance / patch.rows as f64
        };
        self.functions.retain(|function| {
            function.tally.freedom > NEGLIGIBLE
                || (-function.ln_alpha).exp() > NEGLIGIBLE * curve_variance(function.place)
        });
        self.functions.len() < before
    }

    /// Adds functions around each place where one would explain more of the residuals than noise could,
    /// or at every place if they would do so together. Says whether there were any.
    ///
    /// `claims` holds, for each equation, the best score of a coarser function just added there. A finer
    /// one must beat it, or a broad misfit would fill every rung below it.
    pub(super) fn grow(&mut self, fit: &Residuals, claims: &mut [f64]) -> bool {
        let (problem, rung) = (fit.problem, self.rung);
        let mut places: Vec<_> = problem.patches.nodes().iter().map(|&x| rung.place_of(x)).collect();
        places.dedup();
        places.retain(|place| self.functions.binary_search_by_key(place, |function| function.place).is_err());
        let mut column = Vec::new();
        let trials: Vec<_> =
            places.into_iter().filter_map(|place| fit.try_out(rung, place, &mut column)).collect();

        // The largest of n squared normal numbers is about 2 ln n.
        let threshold = 2.0 * (problem.patches.nodes().len() as f64).ln() + 2.0;
        let is_unclaimed =
            |trial: &Trial, score: f64| score > claims[trial.equations.start.midpoint(trial.equations.end)];
        // A faint cycle stands out nowhere, but raises the mean score above 1. Neighbours overlap, which
        // makes the variance of that mean 4.6/n, not 2/n.
        let count = trials.len() as f64;
        let mean = trials.iter().map(|trial| trial.score.min(threshold)).sum::<f64>() / count;
        let is_everywhere = mean > (1.0 + 4.0 * (4.6 / count).sqrt()).max(1.2);
        let (mut added, mut scores) = (Vec::new(), Vec::new());
        for trial in trials.iter().filter(|trial| trial.score > threshold && is_unclaimed(trial, trial.score))
        {
            let around =
                (trial.place - 3..=trial.place + 3).filter(|&place| problem.resolves(rung.bump(place)));
            added.extend(around.map(|place| Function::new(place, trial.score * trial.variance / 3.0)));
            scores.push((trial, trial.score));
        }
        for trial in trials.iter().filter(|trial| is_everywhere && is_unclaimed(trial, mean)) {
            added.push(Function::new(trial.place, (mean - 1.0) * trial.variance));
            scores.push((trial, mean));
        }
        for (trial, score) in scores {
            claims[trial.equations.clone()].iter_mut().for_each(|best| *best = best.max(score));
        }
        let grown = !added.is_empty();
        // The sort is stable, so a function that was there keeps its precision.
        self.functions.extend(added);
        self.functions.sort_by_key(|function| function.place);
        self.functions.dedup_by_key(|function| function.place);
        grown
    }
}

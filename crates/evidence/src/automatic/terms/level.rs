//! One rung of a ladder while it is fitted: which of its places have a function, and their precisions.

use ridge_basis_basis::Rung;

use crate::automatic::constants::{NEGLIGIBLE_SHARE, SCORE_VARIANCE};
use crate::automatic::residuals::{Residuals, Trial};
use crate::tune::walk::{Tally, Walk};

/// A function that stands out is added with this many neighbours on each side.
const COMPANIONS: i64 = 3;

#[derive(Debug, Clone)]
pub(super) struct Level {
    pub(super) grid: Rung,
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

impl Level {
    pub(super) fn rung(&self) -> Rung {
        self.grid.with_places(self.functions.iter().map(|function| function.place).collect())
    }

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
        let (before, mut near) = (self.functions.len(), 0..0);
        self.functions.retain(|function| {
            function.tally.freedom > NEGLIGIBLE_SHARE
                || (-function.ln_alpha).exp()
                    > NEGLIGIBLE_SHARE * fit.curve_variance(self.grid.bump(function.place).centre, &mut near)
        });
        self.functions.len() < before
    }

    /// What a function would do at each empty place near a row.
    pub(super) fn trials(&self, fit: &Residuals) -> Vec<(i64, Trial)> {
        let (mut places, mut taken) =
            (fit.problem.places_at_nodes(&self.grid), self.functions.iter().peekable());
        places.retain(|&place| {
            while taken.next_if(|function| function.place < place).is_some() {}
            taken.peek().is_none_or(|function| function.place > place)
                && fit.problem.resolves(self.grid.bump(place))
        });
        fit.try_rung(&self.grid.with_places(places))
    }

    /// Adds functions around each place where one would explain more of the residuals than noise could,
    /// or, if it `may_fill`, at every place if they would do so together. Says whether there were any.
    ///
    /// `claims` holds, for each equation, the best score of a coarser function just added there. A finer
    /// one must beat it, or a broad misfit would fill every rung below it.
    pub(super) fn grow(
        &mut self,
        fit: &Residuals,
        trials: &[(i64, Trial)],
        may_fill: bool,
        claims: &mut [f64],
    ) -> bool {
        // The largest of n squared normal numbers is about 2 ln n.
        let threshold = 2.0 * (claims.len() as f64).ln() + 2.0;
        let is_unclaimed =
            |trial: &Trial, score: f64| score > claims[trial.equations.start.midpoint(trial.equations.end)];
        // A faint roughness stands out nowhere, but raises the mean score above 1.
        let count = trials.len() as f64;
        let mean = trials.iter().map(|(_, trial)| trial.score().min(threshold)).sum::<f64>() / count;
        let is_everywhere = may_fill && mean > (1.0 + 4.0 * (SCORE_VARIANCE / count).sqrt()).max(1.2);
        let (mut added, mut scores) = (Vec::new(), Vec::new());
        for (place, trial) in
            trials.iter().filter(|(_, trial)| trial.score() > threshold && is_unclaimed(trial, trial.score()))
        {
            let is_usable = |&place: &i64| fit.problem.resolves(self.grid.bump(place));
            let around = (place - COMPANIONS..=place + COMPANIONS).filter(is_usable);
            added.extend(around.map(|place| Function::new(place, trial.weight.powi(2) / COMPANIONS as f64)));
            scores.push((trial, trial.score()));
        }
        for (place, trial) in trials.iter().filter(|(_, trial)| is_everywhere && is_unclaimed(trial, mean)) {
            added.push(Function::new(*place, (mean - 1.0) * trial.variance));
            scores.push((trial, mean));
        }
        for (trial, score) in scores {
            claims[trial.equations.clone()].iter_mut().for_each(|best| *best = best.max(score));
        }
        let has_grown = !added.is_empty();
        // The sort is stable, so a function that was there keeps its precision.
        self.functions.extend(added);
        self.functions.sort_by_key(|function| function.place);
        self.functions.dedup_by_key(|function| function.place);
        has_grown
    }
}

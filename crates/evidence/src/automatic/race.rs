//! Drafts of one hypothesis, re-estimated side by side under one noise.

use rayon::prelude::*;

use super::constants::{
    DEAR, LAST_ROUND, NEGLIGIBLE_WEIGHT, NOISE_ROUNDS, ROUNDS, ROUNDS_AFTER_GROWTH, ROUNDS_BEFORE_VARYING,
    SCOUTED, SIMPLE, STEPS_A_ROUND,
};
use super::draft::{Draft, Round, joined};
use super::problem::Problem;
use super::terms::term::Revision;
use crate::error::Error;
use crate::noise::stack::NoiseStack;

/// The log weights by which a race can be cut short.
pub(super) struct Marks {
    /// That of a fit from which the noise has learnt all that it can.
    pub(super) taught: Option<f64>,
    /// That below which the result is of no use.
    pub(super) bar: f64,
}

/// A draft, and how far it has come.
pub(super) struct Runner {
    pub(super) draft: Draft,
    /// Whether its trend is one width, and no ladder.
    pub(super) is_single: bool,
    round: Option<Round>,
    /// The round after which it stops, unless it grows or the noise changes.
    last: usize,
    /// What its last round added to its log weight.
    gain: f64,
}

impl Runner {
    pub(super) fn round(&self) -> &Round {
        self.round.as_ref().expect("every draft runs the first round")
    }

    pub(super) fn log_weight(&self) -> f64 {
        self.round().candidate.log_weight
    }

    fn size(&self) -> usize {
        self.round().candidate.gains.len()
    }

    /// The most that its log weight is likely to reach.
    fn hope(&self, problem: &Problem) -> f64 {
        self.log_weight() + problem.still_to_gain(self.gain)
    }

    /// Whether it can no longer earn a share of the average, beside a model of the `top` log weight.
    fn is_beaten(&self, top: f64, problem: &Problem) -> bool {
        top - self.hope(problem) > NEGLIGIBLE_WEIGHT * tempering(problem)
    }

    fn run(&mut self, problem: &Problem, count: usize) -> Result<(), Error> {
        if count > self.last {
            return Ok(());
        }
        // The last round's posterior is large, and goes before the next is made.
        let before = self.round.take().map_or(f64::NEG_INFINITY, |old| old.candidate.log_weight);
        // One width comes straight from a first look, which has just revised its terms.
        let may_revise = count < self.last && (count > 1 || !self.is_single);
        let round = self.draft.advance(problem, STEPS_A_ROUND, may_revise)?;
        self.last = match round.revision {
            Revision::Grown => self.last.max(count + ROUNDS_AFTER_GROWTH).min(LAST_ROUND),
            _ if round.is_settled => count,
            _ => self.last,
        };
        self.round = Some(round);
        self.gain = self.log_weight() - before;
        Ok(())
    }
}

/// Runs the drafts, one width first, until they settle. The best one's residuals teach the noise, and that
/// noise serves them all.
pub(super) fn race(
    single: Option<Draft>,
    ladders: Vec<Draft>,
    noise: &mut NoiseStack,
    problem: &mut Problem,
    Marks { taught, bar }: Marks,
) -> Result<Vec<Runner>, Error> {
    let runner =
        |is_single| move |draft| Runner { draft, is_single, round: None, last: ROUNDS, gain: f64::INFINITY };
    let mut runners: Vec<_> =
        single.map(runner(true)).into_iter().chain(ladders.into_iter().map(runner(false))).collect();
    let (mut count, mut noise_rounds) = (0, 0);
    while runners.iter().any(|runner| count < runner.last) {
        count += 1;
        runners.par_iter_mut().with_max_len(1).try_for_each(|runner| runner.run(problem, count))?;
        drop_beaten(&mut runners, problem);
        if noise_rounds > 1 && runners.iter().all(|runner| runner.hope(problem) < bar) {
            break;
        }

        let best = best_of(&runners);
        // What the ladders have yet to follow would be taken for noise.
        let has_grown = |runner: &Runner| runner.round().revision == Revision::Grown;
        let all_have =
            runners.len() > 1 && runners.iter().all(|runner| runner.is_single || has_grown(runner));
        let is_growing = (has_grown(best) || all_have) && count < ROUNDS_BEFORE_VARYING;
        let has_learnt =
            noise_rounds == NOISE_ROUNDS || (noise_rounds > 0 && best.gain.abs() < SCOUTED * problem.slack());
        let is_known = taught.is_some_and(|taught| best.log_weight() < taught + SIMPLE * problem.slack());
        if is_growing || has_learnt || (is_known && noise_rounds == 0) || count == LAST_ROUND {
            continue;
        }
        noise_rounds += 1;
        if noise.update(&best.round().at_rows(noise, problem)?, true) {
            *problem = Problem::new(noise, problem.ground, &joined(&best.draft.terms[1..])?);
            for runner in runners.iter_mut() {
                runner.draft.band = None;
                runner.last = runner.last.max(count + 1);
            }
        } else if best.last <= count {
            noise_rounds = NOISE_ROUNDS;
        }
    }
    Ok(runners)
}

/// Drops those that can earn no share of the average, and dear ladders that are behind one of half their size.
fn drop_beaten(runners: &mut Vec<Runner>, problem: &Problem) {
    let (top, ladders) = (best_of(runners).log_weight(), runners.iter().filter(|runner| !runner.is_single));
    let leader = ladders.max_by(|a, b| a.log_weight().total_cmp(&b.log_weight()));
    let most = leader.map_or(usize::MAX, |leader| DEAR.max(2 * leader.size()));
    runners.retain(|runner| !runner.is_beaten(top, problem) && (runner.is_single || runner.size() <= most));
}

pub(super) fn best_of(runners: &[Runner]) -> &Runner {
    runners.iter().max_by(|a, b| a.log_weight().total_cmp(&b.log_weight())).expect("the best is never beaten")
}

/// A ladder's evidence is approximate, and no model is the truth. So its log odds are divided by √N, the
/// size of the sampling error in a difference of log evidences.
pub(super) fn tempering(problem: &Problem) -> f64 {
    problem.freedom().sqrt()
}

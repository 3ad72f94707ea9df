//! The search among hypotheses: one change at a time, kept if the evidence rises.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::constants::LONG;
use super::hypothesis::{Hypothesis, Setting};
use super::rivals::{Change, Standing};
use super::scout::{Scouted, Start};
use crate::error::Error;

/// Where a search starts. It goes back to nothing plainer.
pub(super) struct Outset {
    pub(super) hypothesis: Hypothesis,
    pub(super) start: Start,
    /// The hypotheses that are known to lose.
    pub(super) losers: Vec<Hypothesis>,
    /// Whether the rows are one stretch of a long recording. What is too slow to be noise here may be noise there.
    pub(super) is_stretch: bool,
}

impl Outset {
    /// From what the user asked for, and nothing more.
    pub(super) fn plain(setting: &Setting) -> Self {
        let hypothesis = setting.plainest();
        Self { start: Start::afresh(setting, &hypothesis), hypothesis, losers: Vec::new(), is_stretch: false }
    }
}

/// The likeliest hypothesis at a first look, and how the others fared.
pub(super) fn search<'a>(setting: &'a Setting<'a>, outset: Outset) -> Result<Standing<'a>, Error> {
    let Outset { hypothesis: plainest, start, losers, is_stretch } = outset;
    let best = Scouted::new(setting, plainest.clone(), start, f64::NEG_INFINITY)?;
    let mut standing = Standing { setting, plainest, best, losers, former: Vec::new() };
    let mut agenda: VecDeque<_> =
        Change::ALL.into_iter().chain(is_stretch.then_some(Change::Slower)).collect();
    while !agenda.is_empty() {
        for outcome in attempt_some(&standing, agenda.make_contiguous()) {
            let change = agenda.pop_front().expect("it was attempted");
            standing.losers.extend(outcome.losers);
            if let Some(winner) = outcome.winner {
                standing.losers.push(standing.best.hypothesis.clone());
                standing.former.push(std::mem::replace(&mut standing.best, winner));
                change.follow_up(&mut agenda);
            }
        }
    }
    Ok(standing)
}

/// What came of a change.
#[derive(Default)]
struct Outcome<'a> {
    winner: Option<Scouted<'a>>,
    losers: Vec<Hypothesis>,
}

/// The outcomes of the next changes, up to the first that wins.
///
/// Most lose, so idle threads go on to the later ones. A large problem keeps them busy with one.
fn attempt_some<'a>(standing: &Standing<'a>, agenda: &[Change]) -> Vec<Outcome<'a>> {
    let is_large = standing.best.problem.patches.rows() > LONG;
    // A correlation is tried again only once its first try is known to have lost.
    let again = agenda
        .iter()
        .position(|&change| change == Change::CorrelationAgain)
        .filter(|&again| agenda[..again].contains(&Change::Correlation));
    let last = AtomicUsize::new(if is_large { 0 } else { again.unwrap_or(agenda.len()) - 1 });
    let wanted = agenda.iter().enumerate().take_while(|(index, _)| *index <= last.load(Ordering::Relaxed));
    let attempted = wanted.par_bridge().map(|(index, &change)| {
        let outcome = attempt(standing, change);
        if outcome.winner.is_some() {
            last.fetch_min(index, Ordering::Relaxed);
        }
        (index, outcome)
    });
    let mut outcomes: Vec<_> = attempted.collect();
    outcomes.sort_unstable_by_key(|(index, _)| *index);
    let last = last.into_inner();
    outcomes.into_iter().take_while(|(index, _)| *index <= last).map(|(_, outcome)| outcome).collect()
}

/// Scouts the rivals that a change makes of the best. One that cannot be fitted loses.
fn attempt<'a>(standing: &Standing<'a>, change: Change) -> Outcome<'a> {
    let (bar, mut outcome) = (standing.best.log_weight(), Outcome::default());
    let scout = |(rival, start)| Scouted::new(standing.setting, rival, start, bar).ok();
    for heat in standing.heats(change) {
        let mut scouted: Vec<_> = heat.into_par_iter().filter_map(scout).collect();
        let likeliest = (0..scouted.len())
            .rev()
            .max_by(|&a, &b| scouted[a].log_weight().total_cmp(&scouted[b].log_weight()));
        outcome.winner =
            likeliest.filter(|&index| scouted[index].log_weight() > bar).map(|index| scouted.remove(index));
        outcome.losers.extend(scouted.into_iter().map(|loser| loser.hypothesis));
        if outcome.winner.is_some() {
            break;
        }
    }
    outcome
}

//! The automatic fit of several x columns: a curve for each, and a term for their interactions.
//! `docs/columns.md` gives the reasons for each part.
//!
//! `search` fits the `curves` of each `column` and then their `surface`. Both are a `draft`, whose variances
//! `climb` the evidence under a weak `prior`, on the working rows of the same noises as every other fit.

mod climb;
mod column;
pub(crate) mod constants;
mod curves;
mod draft;
mod effects;
mod hint;
mod missed;
mod prior;
mod rows;
mod search;
mod surface;

pub use constants::MAX_AUTOMATIC_COLUMNS;
pub use effects::{Effects, Influence, Interactions, Lift};
pub use hint::left_by_curves;
pub use missed::Missed;
use rayon::prelude::*;
use ridge_basis_basis::Family;
use ridge_basis_ridge::{Data, Error as RidgeError};
pub use rows::{sample, sample_of};

use self::column::Column;
use self::constants::{AGAINST_LINK, LINK_SAMPLE};
use self::rows::{Kept, without_copies};
use self::search::{Candidate, Search};
use crate::automatic::constants::{AGAINST_POWER, LEVELS_DIFFER};
use crate::error::Error;
use crate::noise::kinds::{Noise, Noises};
use crate::noise::logarithm::Size;
use crate::noise::recipe::Recipe;
use crate::outcome::Outcome;
use crate::request::Request;
use crate::tune::tuning::Stop;

/// Fits a table. Whatever `request` leaves open of the link and the tails is found by evidence.
///
/// # Errors
/// There are no rows or too many columns, every column is constant, the numbers overflow, or as
/// [`Request::check`].
pub fn fit(data: &Data, request: Request, interactions: bool) -> Result<(Outcome<Family>, Effects), Error> {
    check(data, request)?;
    let known_sd = request.noise_sd.or(data.known_noise());
    let mut rows: Vec<_> = (0..data.t().len()).filter(|&row| data.root_weight(row) > 0.0).collect();
    if known_sd.is_none() && request.noise.is_none() {
        rows = without_copies(data, rows);
    }
    let (some, all) = (Kept::new(data, sample_of(&rows, LINK_SAMPLE)), Kept::new(data, rows));
    let factors = data.levels();
    let factor_of = |column: usize| factors.iter().find(|factor| factor.column == column);
    let varying = data.spans().par_iter().enumerate().filter(|(_, span)| span.length() > 0.0);
    let columns: Vec<_> = varying
        .map(|(column, &span)| Column::new(all.x.view(), some.x.view(), column, span, factor_of(column)))
        .collect();
    let search =
        |kept| Search { data, kept, readings: kept.readings(known_sd), columns: &columns, interactions };

    let recipes = recipes(data, request);
    let best = match &recipes[..] {
        [(only, _)] => search(&all).under(only)?,
        _ if some.places.len() == all.places.len() => likeliest(&search(&all), &recipes)?.1,
        _ => search(&all).under(likeliest(&search(&some), &recipes)?.0)?,
    };
    let effects = Effects::of(&best, &columns, all.x.view());
    let mut outcome = best.outcome;
    outcome.set_aside.copies = data.rows() - all.places.len();
    outcome.tuning.stop = if outcome.noise.sd > 0.0 { Stop::Averaged } else { Stop::NoNoise };
    outcome.state_precision(data, known_sd.is_some());
    Ok((outcome, effects))
}

fn check(data: &Data, request: Request) -> Result<(), Error> {
    let (spans, columns) = (data.spans(), data.x().ncols());
    if columns > MAX_AUTOMATIC_COLUMNS {
        return Err(Error::TooManyColumns(columns));
    }
    if data.rows() == 0 || columns == 0 {
        return Err(RidgeError::NoRows.into());
    }
    if spans.iter().all(|span| span.length() == 0.0) {
        return Err(Error::ConstantColumns);
    }
    if spans.iter().any(|span| span.length() > 0.0 && !(1e-300..1e305).contains(&span.length())) {
        return Err(RidgeError::Overflow.into());
    }
    request.check(data)
}

/// The noises that are in question, each with the log of the prior odds against it.
fn recipes(data: &Data, request: Request) -> Vec<(Recipe, f64)> {
    let recipe = |kinds: Noises, is_log: bool| Recipe {
        kinds,
        is_asked: request.noise.is_some(),
        log_y: is_log.then_some(Size::Relative),
        correlated: None,
    };
    let (kinds, targets) = (request.noise.unwrap_or(Noise::Robust.into()), data.t_span());
    let mut recipes = vec![(recipe(kinds, request.log_y == Some(true)), 0.0)];
    let is_open = request.log_y.is_none() && request.noise.is_none() && request.noise_sd.is_none();
    if is_open && !data.has_own_errors() && targets.low >= 0.0 && targets.high > LEVELS_DIFFER * targets.low {
        recipes.push((recipe(kinds | Noise::Counts, false), AGAINST_POWER));
        recipes.extend((targets.low > 0.0).then(|| (recipe(kinds, true), 2.0 * AGAINST_POWER)));
    }
    recipes
}

/// The most probable of the noises, with its fit. Only the first must succeed.
fn likeliest<'r>(search: &Search, recipes: &'r [(Recipe, f64)]) -> Result<(&'r Recipe, Candidate), Error> {
    let fits: Vec<_> = recipes.par_iter().map(|(recipe, _)| search.under(recipe)).collect();
    let mut fits = recipes.iter().zip(fits);
    let ((recipe, _), first) = fits.next().ok_or(RidgeError::NoRows)?;
    let mut best = (recipe, first?);
    let mut highest = best.1.outcome.tuning.log_evidence;
    for ((recipe, against), fit) in fits {
        let Ok(fit) = fit else { continue };
        let tuning = &fit.outcome.tuning;
        let score = tuning.log_evidence - against - AGAINST_LINK * tuning.gamma;
        if score > highest {
            (highest, best) = (score, (recipe, fit));
        }
    }
    Ok(best)
}

//! A look at one stretch of a long recording, before all of it is searched.
//!
//! Short cycles and correlation keep the rows from being condensed, so every hypothesis that lacks them is
//! dear to fit. A few thousand rows in a row show them as clearly as all do.

use std::ops::Range;

use ridge_basis_basis::Span;
use ridge_basis_ridge::{Correlation, Frame, Rows};

use super::condense::is_smooth;
use super::constants::{FEWEST_REPEATS, GLIMPSE, LONG};
use super::finals::finals;
use super::hypothesis::{Hypothesis, Level, Setting, first_verdict, open_levels};
use super::periodogram::{self, is_harmonic};
use super::sampling::Sampling;
use super::search::{Outset, search};
use super::settle::Settled;
use super::widths::Scope;
use crate::noise::recipe::Readings;

/// Where in the rows a stretch is looked at.
const PLACES: [f64; 5] = [0.5, 0.3, 0.7, 0.1, 0.9];
/// A stretch shows all of a correlation that is shorter than this share of it. A longer one may be up to so
/// many times what it seems.
const SHOWN_IN_FULL: f64 = 1.0 / 64.0;
const MOST_HIDDEN: f64 = 3.0;
/// Ladders that gain this much log evidence on a stretch have found features that no one width could follow.
const DETAILED: f64 = 100.0;

/// Where the search of all the rows should start.
pub(super) fn outset(setting: &Setting) -> Outset {
    let stretch = rough_stretch(setting).map(|rows| setting.readings.rows.slice(rows));
    stretch.and_then(|rows| from_stretch(setting, rows)).unwrap_or_else(|| Outset::plain(setting))
}

/// A stretch that holds more than a cubic and white noise, if the recording is long and most of it does.
fn rough_stretch(setting: &Setting) -> Option<Range<usize>> {
    let rows = setting.readings.rows;
    if setting.sampling.places < LONG || setting.request.warp().is_some() {
        return None;
    }
    let stretches = PLACES.map(|place| (place * (rows.count() - GLIMPSE) as f64) as usize);
    let is_rough = |stretch: &Range<usize>| {
        let rows = rows.slice(stretch.clone());
        2 * rows.groups().count() > GLIMPSE && !is_smooth(rows)
    };
    let rough: Vec<_> = stretches.into_iter().map(|first| first..first + GLIMPSE).filter(is_rough).collect();
    (2 * rough.len() > PLACES.len()).then(|| rough[0].clone())
}

fn from_stretch(whole: &Setting, rows: Rows) -> Option<Outset> {
    let length = rows.span().length();
    let fits = |period: &f64| FEWEST_REPEATS * period < length;
    let given: Option<Vec<_>> = whole.periods.map(|periods| periods.iter().copied().filter(fits).collect());
    let first = first_verdict(whole.request, rows, whole.readings.resolution);
    let readings = Readings { rows, first, ..whole.readings };
    let setting = Setting {
        levels: whole.levels.and(open_levels(whole.request, &readings)),
        readings,
        request: whole.request,
        periods: given.as_deref(),
        sampling: Sampling::of(rows.x),
        warps: Vec::new(),
        planner: Default::default(),
    };
    let standing = search(&setting, Outset { is_stretch: true, ..Outset::plain(&setting) }).ok()?;
    let found = finals(standing, true).ok()?;

    let mut outset = Outset::plain(whole);
    // A faint or short correlation is as quickly found in the whole, and there it can still be dropped.
    let is_clear = |own: &Correlation| own.share > 0.5 && own.length > length / GLIMPSE as f64;
    if let Some(own) = found.noise.working().correlation.filter(is_clear) {
        // The stretch's trend has taken the slow part of it, and from so short a start the whole's would.
        outset.start.correlation =
            Some(own.lengthened((own.length / (SHOWN_IN_FULL * length)).clamp(1.0, MOST_HIDDEN)));
        outset.hypothesis.is_correlated = true;
    }
    if given.is_none() && !found.hypothesis.periods.is_empty() {
        let sharper = periods_of(whole);
        let same = |&rough: &f64| {
            sharper.iter().copied().find(|&period| is_harmonic(period, rough, 2.0 * length, 1.0))
        };
        // A cycle that the whole lacks was chance, or the stretch's alone.
        outset.hypothesis.periods = found.hypothesis.periods.iter().filter_map(same).collect();
    }
    let is_typical = given.is_some() || outset.hypothesis.periods.len() == found.hypothesis.periods.len();
    if is_typical && found.detail > DETAILED && found.best.width < SHOWN_IN_FULL * length {
        trust(
            &mut outset,
            &found,
            setting.levels.is_some()
                && (whole.may_take_log() || matches!(found.hypothesis.level, Level::Not | Level::Counts)),
        );
    }
    Some(outset)
}

/// One width is dear on sharp detail, and what it leaves always looks correlated or stepped. But a stretch with so
/// much detail has shown the width and the kind of noise.
fn trust(outset: &mut Outset, found: &Settled, has_shown_link: bool) {
    let (Hypothesis { level, has_steps, .. }, start) = (found.hypothesis.clone(), &mut outset.hypothesis);
    outset.start.widths = Scope::Held(found.best);
    if has_shown_link {
        start.level = level;
        outset.losers.extend([Level::Counts, Level::Log].map(|level| Hypothesis { level, ..start.clone() }));
    }
    outset.losers.extend([Hypothesis { is_correlated: true, ..start.clone() }]);
    outset.losers.extend((!has_steps).then(|| Hypothesis { has_steps: true, ..start.clone() }));
}

/// The periods that all the rows may hold. They fix each far more closely than a stretch does.
fn periods_of(whole: &Setting) -> Vec<f64> {
    let noise = whole.noise(&whole.plainest(), None);
    noise.working().with_kept(|rows| {
        let frame = Frame::of(Span::of_slice(rows.t));
        periodogram::proposals(rows, frame, whole.sampling.cells(rows.span().length()), &whole.planner)
    })
}

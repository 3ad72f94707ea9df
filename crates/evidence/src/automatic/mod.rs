//! The fit that needs no settings. `docs/method.md` gives the reasons for each part.
//!
//! `search` goes through the `rivals` of a hypothesis, which `scout` fits roughly, and `finals` has `settle` fit
//! the best in full. Both re-estimate a `draft`, which is a list of `terms`, on the `problem` that the noise makes
//! of the rows. On a long recording, `glimpse` says where the search should start.

mod beyond;
mod carriers;
mod condense;
pub(crate) mod constants;
mod draft;
mod finals;
mod findings;
mod glimpse;
mod hypothesis;
mod jumps;
mod member;
mod periodogram;
mod problem;
mod race;
mod residuals;
mod rivals;
mod sampling;
mod scout;
mod search;
mod settle;
mod terms;
mod widths;

use std::sync::{Arc, OnceLock};

pub use findings::{Findings, Period};
pub use member::{Average, Member};
use ridge_basis_basis::{Family, Joined, Span, Warp};
use ridge_basis_ridge::{Data, Frame, Mixture, Patches, Sorted, Unseen};

use self::hypothesis::{Setting, Warped, first_verdict, open_levels};
use self::sampling::Sampling;
use self::settle::Settled;
use crate::error::{Error, positive};
use crate::noise::model::NoiseModel;
use crate::noise::recipe::Readings;
use crate::noise::stack::CurveAtRows;
use crate::noise::ties::{Resolution, copies};
use crate::outcome::{Outcome, SetAside};
use crate::request::Request;
use crate::tune::shape::span_of;
use crate::tune::tuning::{Stop, Tuning};

/// What an automatic fit has beside its [`Outcome`].
#[derive(Debug, Clone)]
pub struct Automatic {
    /// What its posterior was made from.
    pub average: Average,
    /// Its cycles and steps.
    pub findings: Findings,
}

/// Fits one x column. Whatever `request` leaves open is found by evidence, and so are the cycles, unless
/// their `periods` are given.
///
/// # Errors
/// There are no rows, x has several columns or is constant, a period is not one that the rows can show,
/// the numbers overflow, or as [`Request::check`].
pub fn fit(
    data: &Data,
    request: Request,
    periods: Option<&[f64]>,
) -> Result<(Outcome<Family>, Automatic), Error> {
    let span = span_of(None, data)?;
    request.check(data)?;
    let mut sorted = Sorted::new(data);
    check_range(&sorted.x, span, request)?;
    let (sampling, resolution) = (Sampling::of(&sorted.x), Resolution::of(&sorted.t));
    check_periods(periods.unwrap_or_default(), sampling, request)?;
    let known_sd = request.noise_sd.or(data.known_noise());
    let copies = if known_sd.is_none() && request.noise.is_none() {
        copies(sorted.rows(), resolution)
    } else {
        Vec::new()
    };
    sorted.remove(&copies);

    let rows = sorted.rows();
    if known_sd.is_none() && data.t_span().length() == 0.0 {
        return constant(data, &sorted);
    }
    let first = first_verdict(request, rows, resolution);
    let readings =
        Readings { rows, ordered: true, has_error_bars: data.has_own_errors(), known_sd, resolution, first };
    let warps = request.warp().map_or_else(|| warps(rows.x), |warp| vec![warp]);
    let setting = Setting {
        levels: open_levels(request, &readings),
        readings,
        request,
        periods,
        sampling,
        warps: warps.into_iter().map(|warp| Warped { warp, x: OnceLock::new() }).collect(),
        planner: Default::default(),
    };
    let Settled { hypothesis, noise, problem, average, bands, findings, log_evidence, .. } =
        // From outside the pool, every hand-over to its threads would put this one to sleep.
        rayon::scope(|_| finals::finals(search::search(&setting, glimpse::outset(&setting))?, false))?;

    let (components, gamma) = average.solve_on(bands)?;
    let noise_sd =
        average.members.iter().map(|member| member.share * member.noise_sd.powi(2)).sum::<f64>().sqrt()
            * problem.ground.frame.unit;
    let noise_sd = noise.working().known_sd.filter(|_| known_sd.is_some()).unwrap_or(noise_sd);
    let unseen = beyond::unseen(&average, problem.ground.span, problem.spacing);
    let curve = Mixture { components, spans: vec![problem.ground.span], unseen };
    let fitted = CurveAtRows::last(&curve, noise.working().x, noise_sd, gamma);
    let mut outcome = Outcome::new(
        curve,
        Tuning::averaged(data.rows(), gamma, log_evidence, noise_sd),
        data,
        rows,
        &noise,
        &fitted,
    );
    outcome.warp = hypothesis.warp.map(|index| setting.warps[index].warp);
    outcome.set_aside = SetAside { copies: copies.len(), ..SetAside::among_sorted(data, rows, &noise) };
    outcome.state_precision(data, known_sd.is_some());
    Ok((outcome, Automatic { average, findings }))
}

/// The fit of targets that are all the same.
fn constant(data: &Data, sorted: &Sorted) -> Result<(Outcome<Family>, Automatic), Error> {
    let mut patches = Patches::new(Frame::of(data.t_span()), None);
    patches.push_points(sorted.rows().slice(0..1));
    let member = Member { share: 1.0, basis: Arc::new(Joined::new([])), gains: Vec::new(), noise_sd: 0.0 };
    let average = Average { patches: Arc::new(patches), members: vec![member] };
    let ((components, gamma), spans) = (average.solve()?, data.spans().to_vec());
    let curve = Mixture { components, spans: spans.clone(), unseen: Unseen::default() };
    let tuning = Tuning {
        stop: Stop::NoNoise,
        beta: Some(f64::INFINITY),
        ..Tuning::averaged(data.rows(), gamma, f64::INFINITY, 0.0)
    };
    let outcome = Outcome {
        curve,
        warp: None,
        noise: NoiseModel::plain(0.0),
        spans,
        tuning,
        set_aside: SetAside::default(),
    };
    Ok((outcome, Automatic { average, findings: Findings::default() }))
}

/// Refuses ascending x over which doubles cannot hold one curve.
fn check_range(x: &[f64], span: Span, request: Request) -> Result<(), Error> {
    if let Some(warp) = request.warp() {
        return Ok(Span { low: warp.apply(span.low), high: warp.apply(span.high) }.validate()?);
    }
    Span::around(span.at(0.5), 32.0 * span.length())
        .validate()
        .map_err(|_| ridge_basis_ridge::Error::Overflow)?;
    let inner = Span { low: x[x.len() / 10], high: x[x.len() - 1 - x.len() / 10] };
    match inner.length() / span.length() {
        share if share > 0.0 && share < 1e-12 => {
            Err(Error::FarX(if inner.low > span.at(0.5) { span.low } else { span.high }))
        }
        _ => Ok(()),
    }
}

fn check_periods(periods: &[f64], sampling: Sampling, request: Request) -> Result<(), Error> {
    for &period in periods {
        positive("period", Some(period))?;
        if request.warp().is_some() {
            return Err(Error::Conflict("period", "log-x"));
        }
        if period < 0.99 * sampling.shortest_period {
            return Err(Error::ShortPeriod { period, shortest: sampling.shortest_period });
        }
    }
    Ok(())
}

/// The scales `ln(x − min + c)` that are worth trying on ascending x.
///
/// c is what makes the first three x a geometric series, which gives ln x for a dilution; the first
/// spacing, and eight times that; and, where x starts close above zero, the c that gives ln x itself.
fn warps(x: &[f64]) -> Vec<Warp> {
    let mut places = x.chunk_by(|a, b| a == b).map(|run| run[0]);
    let (Some(low), Some(second), Some(third)) = (places.next(), places.next(), places.next()) else {
        return Vec::new();
    };
    let (first_gap, second_gap, length) = (second - low, third - second, x[x.len() - 1] - low);
    let geometric = (second_gap > 1.01 * first_gap).then(|| first_gap / (second_gap / first_gap - 1.0));
    let natural = (low > 0.0).then_some(low);
    let mut shifts: Vec<f64> = Vec::new();
    for shift in natural.into_iter().chain(geometric).chain([first_gap, 8.0 * first_gap]) {
        // A scale is new if it differs from the others by more than a factor of 2, and from x itself.
        if shift.is_normal()
            && shift < length / 4.0
            && (length / shift).is_finite()
            && shifts.iter().all(|other| (shift / other).log2().abs() > 1.001)
        {
            shifts.push(shift);
        }
    }
    shifts.into_iter().map(|shift| Warp { low, shift }).collect()
}

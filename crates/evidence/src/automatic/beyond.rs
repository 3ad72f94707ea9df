//! The prior beyond the data, and in gaps far wider than the rungs reach.
//!
//! The rungs stop a few widths from the rows, and the prior's variance would stop with them. Ever wider
//! Gaussians, which reach no row, keep it up. Values, derivatives, integrals and samples all see them.

use ridge_basis_basis::{Basis, Bump, Family, Rung, Span};
use ridge_basis_ridge::{Unseen, UnseenBump};

use super::constants::OVERLAP;
use super::member::{Average, Member};

/// How many ranges the prior is kept up for. By then the line's variance is far greater.
const HORIZON: f64 = 1e3;
/// A gap is looked at if it is this many mean spacings wide.
const WIDE_GAP: f64 = 32.0;
/// A shortfall below this share of the variance at the edge is left.
const NEGLIGIBLE: f64 = 1e-4;

pub(super) fn unseen(average: &Average, span: Span, spacing: f64) -> Unseen {
    let (list, horizon) = (average.patches.list(), HORIZON * span.length());
    let mut bumps = fan(average, span.low, -horizon);
    let gaps = list.windows(2).map(|pair| Span { low: pair[0].span.high, high: pair[1].span.low });
    for gap in gaps.filter(|gap| gap.length() > WIDE_GAP * spacing) {
        bumps.extend(fan(average, gap.low, gap.length() / 2.0));
        bumps.extend(fan(average, gap.high, -gap.length() / 2.0));
    }
    bumps.extend(fan(average, span.high, horizon));
    bumps.retain(|own| own.bump.support().validate().is_ok() && own.sd.is_finite());
    Unseen { bumps }
}

/// The Gaussians from `edge` to as far as `reach`, which is negative towards smaller x.
fn fan(average: &Average, edge: f64, reach: f64) -> Vec<UnseenBump> {
    // Each member keeps the most variance that it has had since the edge.
    let mut kept: Vec<_> = average.members.iter().map(|member| prior_variance(member, edge)).collect();
    let whole: f64 =
        average.members.iter().zip(&kept).map(|(member, variance)| member.share * variance).sum();
    let near = average
        .members
        .iter()
        .flat_map(rungs)
        .filter_map(|(rung, _)| Some(rung.width()).filter(|_| !places_near(rung, edge).is_empty()));
    let first = 1.5 * near.fold(f64::INFINITY, f64::min);
    let distances =
        std::iter::successors(Some(first), |distance| Some(distance * (1.0 + 1.0 / (Bump::REACH * OVERLAP))));
    let gain = Rung::new(0.0, 1.0, OVERLAP).gain();
    let bump = |distance: f64| {
        let centre = edge + distance.copysign(reach);
        let short_of = |(member, kept): (&Member, &mut f64)| {
            let own = prior_variance(member, centre);
            *kept = kept.max(own);
            member.share * (*kept - own + undamped_variance(member, edge, centre))
        };
        let shortfall: f64 = average.members.iter().zip(&mut kept).map(short_of).sum();
        let sd = (shortfall / gain).sqrt() * average.patches.frame().unit;
        (shortfall > NEGLIGIBLE * whole)
            .then_some(UnseenBump { bump: Bump { centre, width: 0.999 * distance / Bump::REACH }, sd })
    };
    distances.take_while(|&distance| distance < reach.abs()).filter_map(bump).collect()
}

/// A member's terms, each with the gains of its functions.
fn terms(member: &Member) -> impl Iterator<Item = (&Family, &[f64])> {
    let mut gains = &member.gains[..];
    member.basis.terms().iter().filter_map(move |term| Some((term, gains.split_off(..term.count())?)))
}

fn rungs(member: &Member) -> impl Iterator<Item = (&Rung, &[f64])> {
    terms(member)
        .filter_map(|(term, gains)| if let Family::Rung(rung) = term { Some((rung, gains)) } else { None })
}

/// A damped line may not level off after all. With this variance at `x`, the band takes in the line that
/// goes straight on from `edge`, up to where that is a whole rise ahead.
fn undamped_variance(member: &Member, edge: f64, x: f64) -> f64 {
    let of_line = |(line, gains): (&Family, &[f64])| {
        let straight = line.value(0, &[edge]) + line.derivative(0, 1, edge, Span::ALL) * (x - edge);
        ((straight - line.value(0, &[x])).abs().min(1.0) * gains[0] * member.noise_sd).powi(2)
    };
    terms(member).filter(|(term, _)| matches!(term, Family::Trend(_))).map(of_line).sum()
}

/// The indices of a rung's places whose Gaussians reach `x`.
fn places_near(rung: &Rung, x: f64) -> std::ops::Range<usize> {
    let places = rung.places();
    places.partition_point(|&place| rung.bump(place).support().high < x)
        ..places.partition_point(|&place| rung.bump(place).support().low <= x)
}

/// The variance that a member's rungs give the curve at `x`, before any row is seen.
fn prior_variance(member: &Member, x: f64) -> f64 {
    let of_rung = |(rung, gains): (&Rung, &[f64])| {
        // The squares of a carrier's cosine and sine add up to 1.
        let each = gains.len() / rung.places().len().max(1);
        places_near(rung, x)
            .map(|index| (gains[index * each] * rung.bump(rung.places()[index]).derivative(0, x)).powi(2))
            .sum::<f64>()
    };
    rungs(member).map(of_rung).sum::<f64>() * member.noise_sd.powi(2)
}

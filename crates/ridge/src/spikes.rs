//! Rows that stand alone, far from neighbours that agree with each other.
//!
//! A basis that can be as sharp as the data would draw each as a peak. A real peak raises the rows
//! beside it too, so it is not among them.

use rayon::prelude::*;

use crate::sorted::Row;
use crate::{Data, parallel};

/// How many rows on each side set the local scale, and the fewest steps that can.
const WINDOW: usize = 32;
const FEWEST_STEPS: usize = 8;

/// The other rows, and the spikes' own numbers in `data`.
pub(crate) fn without_spikes<'a>(rows: &'a mut [Row], data: &Data) -> (&'a [Row], Vec<usize>) {
    let places = find(rows);
    if places.is_empty() {
        return (rows, places);
    }
    let found: Vec<_> = places.iter().map(|&place| rows[place]).collect();
    let is_found = |&row: &usize| {
        let own = [data.x()[[row, 0]], data.t()[row], data.root_weight(row)];
        let same_x = found[found.partition_point(|spike| spike[0] < own[0])..]
            .iter()
            .take_while(|spike| spike[0] == own[0]);
        same_x.copied().any(|spike| spike == own)
    };
    let ends = places.iter().skip(1).copied().chain([rows.len()]);
    for (removed, (place, end)) in places.iter().zip(ends).enumerate() {
        rows.copy_within(place + 1..end, place - removed);
    }
    (&rows[..rows.len() - places.len()], (0..data.t().len()).into_par_iter().filter(is_found).collect())
}

/// The places of the spikes among rows in order of x.
fn find(rows: &[Row]) -> Vec<usize> {
    // Over the usual large step, this is about 7 standard deviations in a hundred rows and 11 in a million, beyond the reach of chance.
    let factor = 2.5 + 0.2 * (rows.len() as f64).ln();
    let is_spike = |&index: &usize| {
        let [a, b, own, c, d] = [0, 1, 2, 3, 4].map(|offset| rows[index + offset - 2][1]);
        let excess = (own - b.max(c)).max(b.min(c) - own);
        // Nearly every row fails this first, cheap test.
        if excess <= 3.0 * (a - b).abs().max((b - c).abs()).max((c - d).abs()) {
            return false;
        }
        let (before, after) = (
            &rows[index.saturating_sub(WINDOW)..index],
            &rows[index + 1..rows.len().min(index + 1 + WINDOW)],
        );
        let steps = || before.windows(2).chain(after.windows(2)).map(|pair| (pair[1][1] - pair[0][1]).abs());
        let count = before.len() + after.len() - 2;
        // A row with a large error bar may stray that much further.
        let bound = excess * (rows[index][2] / rows[index - 1][2].min(rows[index + 1][2])).min(1.0)
            / (factor + 24.0 / count as f64);
        let is_unusual = |size: f64| steps().filter(|&step| step > size).nth(count / 7).is_none();
        let shoulder = ((b - a) * (own - b).signum()).min((c - d) * (own - c).signum());
        let spacing = (after[after.len() - 1][0] - before[0][0]) / (count + 2) as f64;
        count >= FEWEST_STEPS
            && is_unusual(bound)
 && !is_unusual(shoulder / 1.5)
            // Among readings that are mostly equal, one count more is no spike.
            && steps().filter(|&step| step > 0.0).count() > count / 2
            // Alone in a gap, a row is all that is known there.
            && rows[index + 1][0] - rows[index - 1][0] <= 10.0 * spacing
    };
    let inner = 2..rows.len().saturating_sub(2).max(2);
    parallel::reduce(inner, 1 << 16, &|range| range.filter(is_spike).collect(), &|a: Vec<_>, b| {
        [a, b].concat()
    })
}

//! A sum of readings at several points, such as an area or a height above a baseline.

use std::ops::Range;

use ndarray::{Array1, Array2, s};
use ridge_basis_basis::{Basis, Span};

use super::coefficients::Storage;
use super::estimate::Estimate;
use super::mixture::{Component, Mixture};
use super::reading::{Reading, Shares};
use super::sparse::{Sparse, positions};

impl<B: Basis> Mixture<B> {
    /// The sum of the readings `shares` at the points `x`, which ascend.
    pub fn sum(&self, x: &[f64], shares: &[Shares]) -> Estimate {
        let within =
            |span: Span| x.partition_point(|&x| x < span.low)..x.partition_point(|&x| x <= span.high);
        let of_component = |Component { basis, posterior, .. }: &Component<B>| {
            let entry = |place: usize, rows: Range<usize>| {
                let (mut column, indices) = (vec![0.0; rows.len()], Vec::from_iter(rows.clone()));
                Reading::ByRow(shares).column(basis, place, self.spans[0], &indices, &x[rows], &mut column);
                column.iter().sum::<f64>()
            };
            if let Storage::Sparse(sparse) = posterior.storage() {
                let Estimate { mean, sd } = sum_along(sparse, |place| posterior.mean()[place], x, entry);
                return vec![Estimate { mean, sd: posterior.in_user_units(sd) }];
            }
            let support = |place: usize| place.checked_sub(1).map_or(Span::ALL, |own| basis.support(own));
            let size = basis.count() + 1;
            posterior.of(Array2::from_shape_fn((1, size), |(_, place)| entry(place, within(support(place)))))
        };
        let Estimate { mean, sd } = self.mix(of_component)[0];
        let unseen_sd = self.unseen.sd_of(|bump| {
            let reading = |row: usize| shares[row].apply(false, |order| bump.derivative(order, x[row]));
            within(bump.support()).map(reading).sum()
        });
        Estimate { mean, sd: Estimate::in_quadrature(sd, unseen_sd) }
    }
}

/// Visits only the links that `x` spans: it eliminates through all but the last, whose front has a known
/// covariance. `entry` is the sum of a place's entries at some rows.
fn sum_along(
    sparse: &Sparse,
    coefficient: impl Fn(usize) -> f64,
    x: &[f64],
    entry: impl Fn(usize, Range<usize>) -> f64,
) -> Estimate {
    let (edges, mut sum) = (sparse.edges(), Estimate::default());
    let (mut start, mut kept, mut carried) = (0, &[][..], Array1::zeros(0));
    let first = x.first().map_or(edges.len(), |&x| edges.partition_point(|&edge| edge < x));
    for (index, link) in sparse.links().iter().enumerate().skip(first) {
        let end = edges.get(index).map_or(x.len(), |&edge| x.partition_point(|&x| x <= edge));
        let own = |&place: &usize| if start < end { entry(place, start..end) } else { 0.0 };
        let mut entries: Array1<f64> = link.front.iter().map(own).collect();
        sum.mean +=
            link.front.iter().zip(&entries).map(|(&place, own)| own * coefficient(place)).sum::<f64>();
        positions(kept, &link.front)
            .into_iter()
            .zip(carried)
            .for_each(|(at, own): (_, f64)| entries[at] += own);
        if end == x.len() {
            sum.sd = Estimate::in_quadrature(sum.sd, Estimate::length(entries.dot(&sparse.roots()[index])));
            break;
        }
        for (pivot, row) in link.rows.rows().into_iter().enumerate() {
            let solved = entries[pivot] / row[pivot];
            entries.slice_mut(s![pivot + 1..]).scaled_add(-solved, &row.slice(s![pivot + 1..]));
            sum.sd = Estimate::in_quadrature(sum.sd, solved);
        }
        (start, kept, carried) = (end, link.kept(), entries.slice_move(s![link.rows.nrows()..]));
    }
    sum
}

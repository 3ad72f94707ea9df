//! One x column: its scale, and the terms of its curve.

use ndarray::{Array1, ArrayView2, Axis};
use ridge_basis_basis::{Factor, Radial, Ruler, Span, Term};
use ridge_basis_ridge::Whitened;

use super::constants::MOST_RUNGS;

/// The centres in a width. They then carry all but a part in 10,000 of the Gaussians' prior variance.
const PER_WIDTH: usize = 2;
/// A column's values are told apart up to so many, which is more than its last rung has centres.
const MOST_VALUES: usize = 256;
/// What a bent scale must add to the mean log density of the values. Chance adds less among 30 Gaussian ones.
const AGAINST_KNEE: f64 = 0.1;

/// A column that is not constant.
#[derive(Debug, Clone)]
pub(super) struct Column {
    /// The scale on which its curve is smooth, in standard deviations of the rows.
    pub(super) ruler: Ruler,
    /// The same with no knee.
    straight: Ruler,
    /// The places of its rows on `ruler`.
    span: Span,
    /// Its distinct values, ascending, or the first [`MOST_VALUES`] of them.
    values: Vec<f64>,
    factor: Option<Factor>,
    inputs: usize,
}

impl Column {
    /// `span` is that of the column in `x`, and `sample` has some of its rows.
    pub(super) fn new(
        x: ArrayView2<f64>,
        sample: ArrayView2<f64>,
        column: usize,
        span: Span,
        factor: Option<&Factor>,
    ) -> Self {
        let mut seen = sample.column(column).to_vec();
        seen.extend([span.low, span.high]);
        let unit = Ruler { origin: span.low, width: span.length(), ..Ruler::plain(column) };
        let straight = standardised(unit, &seen);
        let ruler = match factor {
            Some(_) => Ruler { is_factor: true, ..Ruler::plain(column) },
            None => standardised(evenest(unit, seen.clone()), &seen),
        };
        let mut values = Vec::new();
        for &value in x.column(column) {
            match values.binary_search_by(|own: &f64| own.total_cmp(&(value + 0.0))) {
                Err(_) if values.len() == MOST_VALUES => break,
                Err(place) => values.insert(place, value + 0.0),
                Ok(_) => {}
            }
        }
        let span = Span { low: ruler.place(span.low), high: ruler.place(span.high) };
        Self { ruler, straight, span, values, factor: factor.cloned(), inputs: x.ncols() }
    }

    /// The line, or a factor's levels. Under a log link a line follows the knee, so that growth does not run
    /// away along a long tail.
    pub(super) fn first_term(&self, has_link: bool) -> Option<Whitened> {
        let line = Term::Line(if has_link { self.ruler } else { self.straight });
        Whitened::new(self.factor.clone().map_or(line, Term::Levels))
    }

    /// How many functions a rung has, if so many rows can show it.
    pub(super) fn rung_size(&self, rung: usize, rows: usize) -> Option<usize> {
        let coarser = rung.checked_sub(1).map_or(2, lattice_size);
        let adds_detail = !self.ruler.is_factor && self.values.len() > coarser && rung < MOST_RUNGS;
        Some(lattice_size(rung).min(self.values.len())).filter(|&size| adds_detail && 2 * size <= rows)
    }

    /// Gaussians that are `3^rung` times narrower than the range: evenly spaced, or at each value if those
    /// are fewer.
    pub(super) fn rung(&self, rung: usize) -> Option<Whitened> {
        let width = self.span.length() / 3f64.powi(rung as i32);
        let on_lattice =
            |index: usize| self.ruler.undo(self.span.low + (index as f64 - 1.0) * width / PER_WIDTH as f64);
        let centres: Array1<_> = match lattice_size(rung) {
            size if size < self.values.len() => (0..size).map(on_lattice).collect(),
            _ => self.values.clone().into(),
        };
        let centres = centres.insert_axis(Axis(1));
        let in_every_column = centres.broadcast((centres.nrows(), self.inputs))?;
        Whitened::new(Term::Gaussians(Radial::on(
            vec![self.ruler.widened(width)],
            [1.0, 0.0, 0.0],
            in_every_column,
        )))
    }
}

/// The centres across the range, and one beyond each end.
fn lattice_size(rung: usize) -> usize {
    PER_WIDTH * 3usize.pow(rung as u32) + 3
}

/// The ruler on which `values` have a standard deviation of 1, and with no knee a mean of 0.
fn standardised(ruler: Ruler, values: &[f64]) -> Ruler {
    let places: Array1<_> = values.iter().map(|&x| ruler.place(x)).collect();
    let origin = if ruler.knee.is_some() { ruler.origin } else { ruler.undo(places.mean().unwrap_or(0.0)) };
    Ruler { origin, ..ruler.widened(places.std(0.0)) }
}

/// The scale on which the distinct `values` are likeliest as draws from a Gaussian: `unit`, on which they go
/// from 0 to 1, or one that draws in a long tail on either side or both.
fn evenest(unit: Ruler, mut values: Vec<f64>) -> Ruler {
    /// So many values show the shape of the rest.
    const ENOUGH: usize = 64;
    values.sort_by(f64::total_cmp);
    values.dedup();
    let (last, count) = (values.len() - 1, values.len().min(ENOUGH));
    let values: Vec<_> = (0..count).map(|index| values[index * last / (count - 1)]).collect();
    let ln_density = |ruler: Ruler| {
        let places: Array1<_> = values.iter().map(|&x| ruler.place(x)).collect();
        let ln_stretch = |&x: &f64| ruler.knee.map_or(ruler.width, |knee| knee.hypot(x - ruler.origin)).ln();
        -places.std(0.0).ln() - values.iter().map(ln_stretch).sum::<f64>() / count as f64
    };
    let mut best = (ln_density(unit) + AGAINST_KNEE, unit);
    for index in [0, count / 2, count - 1] {
        // A knee with no other value inside it would only flatter the one at its origin.
        let neighbours = &values[index.saturating_sub(2)..count.min(index + 3)];
        let least = (neighbours[neighbours.len() - 1] - neighbours[0]) / 2.0;
        let knees = std::iter::successors(Some(least), |knee| Some(2.0 * knee));
        for knee in knees.take(24).filter(|&knee| knee < unit.width && knee > 1e-100 * unit.width) {
            let ruler = Ruler { origin: values[index], knee: Some(knee), width: 1.0, ..unit };
            let density = ln_density(ruler);
            if density > best.0 {
                best = (density, ruler);
            }
        }
    }
    best.1
}

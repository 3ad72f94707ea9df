use ridge_basis_basis::{Basis, Span};

use crate::error::Error;
use crate::model::Model;

/// The grid starts from so many pieces, and halves those that hold fine detail, up to the most.
const PIECES: usize = 256;
const MOST_PIECES: usize = 1 << 17;
/// The points in the finest scale of the curve, and the most in a piece.
const PER_SCALE: f64 = 6.0;
const MOST_POINTS: f64 = 16.0;

impl<B: Basis> Model<B> {
    /// So many points across the data, evenly spaced on the [scale of the fit](Self::log_x).
    ///
    /// # Errors
    /// The model has several x columns.
    pub fn grid(&self, count: usize) -> Result<Vec<f64>, Error> {
        self.grid_across(self.one_column("a grid")?, count)
    }

    /// The same across another span, within the data or beyond them.
    ///
    /// # Errors
    /// The model has several x columns, or an end has no place on its scale of x.
    pub fn grid_across(&self, span: impl Into<Span>, count: usize) -> Result<Vec<f64>, Error> {
        self.one_column("a grid")?;
        let span = self.reachable(span.into())?;
        let mut grid = self.warped_span(span).grid(count);
        grid.iter_mut().for_each(|u| *u = self.unwarped(*u).clamp(span.low, span.high));
        if let [first, .., last] = &mut grid[..] {
            (*first, *last) = (span.low, span.high);
        }
        Ok(grid)
    }

    /// The span between two ends, if both have a place on the scale of the fit.
    pub(crate) fn reachable(&self, Span { low, high }: Span) -> Result<Span, Error> {
        match [low, high].into_iter().find(|&end| !self.warped(end).is_finite()) {
            Some(end) => {
                Err(Error::out_of_range("x-range", "finite, and above zero for a curve of ln x", end))
            }
            None => Ok(Span::of([low, high])),
        }
    }

    /// Values of an x column for its effect: across a `span`, or else its [own](Self::grid_of).
    #[cfg(feature = "io")]
    pub(crate) fn effect_grid(
        &self,
        column: usize,
        span: Option<Span>,
        count: usize,
    ) -> Result<Vec<f64>, Error> {
        match span {
            Some(_) if self.factor(column).is_some() => {
                Err(Error::NotApplicable { setting: "x-range", basis: "a factor" })
            }
            Some(span) => Ok(span.grid(count)),
            None => self.grid_of(column, count),
        }
    }

    /// Points across `span` that are close enough to follow every detail of the curve, and sparse where
    /// it has none.
    pub(crate) fn fine_grid(&self, span: Span) -> Vec<f64> {
        let grid = self.warped_grid(self.warped_span(span));
        let inner = grid[1..grid.len() - 1].iter().map(|&u| self.unwarped(u).clamp(span.low, span.high));
        [span.low].into_iter().chain(inner).chain([span.high]).collect()
    }

    /// The same on the scale of the fit.
    pub(crate) fn warped_grid(&self, span: Span) -> Vec<f64> {
        let curve = &self.fit.curve;
        // A polynomial's scale shrinks with the span that is asked about, but its detail does not.
        let overall = curve.finest_scale(span).unwrap_or(0.0);
        let wanted = |piece: Span| {
            let points = curve
                .finest_scale(piece)
                .map_or(MOST_POINTS, |scale| PER_SCALE * piece.length() / scale.max(overall));
            if piece.length() > 1e-14 * piece.low.abs() { points } else { 0.0 }
        };
        let with_points = |piece: Span| (piece, wanted(piece));
        let mut pieces: Vec<_> = span
            .grid(PIECES + 1)
            .windows(2)
            .map(|ends| with_points(Span { low: ends[0], high: ends[1] }))
            .collect();
        while pieces.len() < MOST_PIECES && pieces.iter().any(|&(_, points)| points > MOST_POINTS) {
            let halves = |piece: Span| {
                [Span { high: piece.at(0.5), ..piece }, Span { low: piece.at(0.5), ..piece }].map(with_points)
            };
            pieces =
                pieces
                    .into_iter()
                    .flat_map(|(piece, points)| {
                        if points > MOST_POINTS { halves(piece).to_vec() } else { vec![(piece, points)] }
                    })
                    .collect();
        }
        let points_of = |(piece, points): (Span, f64)| {
            let count = points.clamp(2.0, MOST_POINTS).ceil();
            (0..count as usize).map(move |index| piece.at(index as f64 / count))
        };
        pieces.into_iter().flat_map(points_of).chain([span.high]).collect()
    }
}

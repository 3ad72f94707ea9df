//! A cycle's waves laid over the residuals, so that slow envelopes can be tried on them without a pass over the rows.

use ridge_basis_basis::{Basis, Bump, Cycle, Span};
use ridge_basis_ridge::Across;

use super::constants::{DRIFTING_HARMONICS, TRIED_WIDTHS};
use super::residuals::{Factors, Residuals, Trial};

/// The cosine and the sine of each harmonic.
const WAVES: usize = 2 * DRIFTING_HARMONICS;

/// What the waves would do on each of many short stretches of x.
pub(super) struct Carriers<'a> {
    fit: &'a Residuals<'a>,
    cells: Vec<Cell>,
}

#[derive(Clone, Copy)]
struct Cell {
    span: Span,
    /// Its first equation.
    equation: usize,
    factors: Factors<WAVES>,
}

impl<'a> Carriers<'a> {
    /// The first waves of a cycle, on cells up to this `length`.
    pub(super) fn new(fit: &'a Residuals<'a>, cycle: &Cycle, length: f64) -> Self {
        let (patches, mut across, mut states) = (&fit.problem.patches, Across::new(cycle), Vec::new());
        // The constant stands in for the waves that the cycle lacks.
        let places: [_; WAVES] = std::array::from_fn(|wave| if wave < cycle.count() { wave + 1 } else { 0 });
        let mut cells: Vec<Cell> = Vec::new();
        for run in patches.runs(0..patches.list().len()) {
            let mut rows = across.equations(patches, run.clone(), &places, &mut states).rows();
            for patch in &patches.list()[run] {
                if cells.last().is_none_or(|last| last.span.join(patch.span).length() >= length) {
                    cells.push(Cell {
                        span: patch.span,
                        equation: patch.equations.start,
                        factors: Factors::NONE,
                    });
                }
                let cell = cells.last_mut().expect("pushed above");
                cell.span.high = patch.span.high;
                fit.gather(&mut cell.factors, patch.equations.clone(), &mut rows);
            }
        }
        Self { fit, cells }
    }

    /// The same on cells up to this long.
    pub(super) fn coarsen(&mut self, length: f64) {
        self.cells.dedup_by(|next, cell| {
            let is_near = next.span.high - cell.span.low < length;
            if is_near {
                cell.span.high = next.span.high;
                cell.factors.add(&next.factors, 1.0);
            }
            is_near
        });
    }

    /// What each wave times a Gaussian would do.
    pub(super) fn try_out(&self, envelope: Bump) -> Vec<Option<Trial>> {
        let Span { low, high } = Span::around(envelope.centre, TRIED_WIDTHS * envelope.width);
        let before = |x: f64| self.cells.partition_point(|cell| cell.span.at(0.5) < x);
        let (cells, mut factors) = (&self.cells[before(low)..before(high)], Factors::NONE);
        let (Some(first), Some(last)) = (cells.first(), cells.last()) else { return Vec::new() };
        cells.iter().for_each(|cell| factors.add(&cell.factors, envelope.derivative(0, cell.span.at(0.5))));
        self.fit.trials(first.equation..last.equation + 1, &factors).collect()
    }
}

//! Which parts a noise has, and in what order. Given bases and the automatic fit both come here.

use ridge_basis_basis::Span;
use ridge_basis_ridge::Rows;

use super::correlated::Correlated;
use super::counts::Counts;
use super::kinds::{Noise, Noises};
use super::logarithm::{Logarithm, Size};
use super::part::{NoisePart, Working};
use super::robust::Robust;
use super::stack::NoiseStack;
use super::ties::Resolution;
use super::varying::Varying;
use super::wild::Verdict;

/// The rows of a fit, with what a first look at them showed.
#[derive(Debug, Clone)]
pub(crate) struct Readings<'a> {
    pub(crate) rows: Rows<'a>,
    /// Whether they are in order of their only x.
    pub(crate) ordered: bool,
    /// Whether their weights do more than delete some.
    pub(crate) has_error_bars: bool,
    /// The standard deviation of a row of weight 1, if it was given.
    pub(crate) known_sd: Option<f64>,
    pub(crate) resolution: Resolution,
    pub(crate) first: Verdict,
}

impl Readings<'_> {
    /// The range of the targets that are not wild.
    pub(crate) fn levels(&self) -> Span {
        let (wild, t) = (&self.first.wild, self.rows.t);
        let starts = [0].into_iter().chain(wild.iter().map(|row| row + 1));
        let runs = starts.zip(wild.iter().copied().chain([t.len()]));
        runs.fold(Span::EMPTY, |span, (start, end)| span.join(Span::of_slice(&t[start..end])))
    }
}

/// A noise to be fitted.
#[derive(Debug, Clone)]
pub(crate) struct Recipe {
    pub(crate) kinds: Noises,
    /// Whether noise that varies does so from the start, and not only as the evidence allows.
    pub(crate) is_asked: bool,
    /// The size of the noise, if y is on a log scale. Error bars overrule it.
    pub(crate) log_y: Option<Size>,
    /// Where a correlation starts.
    pub(crate) correlated: Option<Correlated>,
}

impl Recipe {
    /// The noise on `readings`, whose x have become `x`. The parts that change the scale come first, and
    /// those that judge residuals come after all that change their size.
    pub(crate) fn stack<'a>(self, readings: &Readings<'a>, x: &'a [f64]) -> NoiseStack<'a> {
        let Readings { rows, ordered, resolution, .. } = *readings;
        let mut parts: Vec<Box<dyn NoisePart + 'a>> = Vec::new();
        if let Some(size) = self.log_y {
            parts.push(Box::new(Logarithm::new(
                rows.t,
                if readings.has_error_bars { Size::Given } else { size },
            )));
        }
        if self.kinds.contains(Noise::Counts) {
            parts.push(Box::new(Counts::new(rows.t, &readings.first.wild, resolution, ordered)));
        }
        if self.kinds.contains(Noise::Varying) {
            parts.push(Box::new(Varying::new(x, self.is_asked)));
        }
        if self.kinds.contains(Noise::Robust) {
            parts.push(Box::new(Robust::new(rows.t, readings.first.clone(), ordered)));
        }
        parts.extend(self.correlated.map(|part| Box::new(part) as Box<dyn NoisePart>));
        let observed = Working {
            least_sd: resolution.least_sd(),
            known_sd: readings.known_sd,
            ..Working::new(Rows { x, ..rows })
        };
        NoiseStack::new(observed, parts)
    }
}

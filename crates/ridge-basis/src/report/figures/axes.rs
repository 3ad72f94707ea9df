//! The axis that suits a column: its label, and whether it is logarithmic.

use ndarray::ArrayView1;
use ridge_basis_basis::Span;
use ridge_basis_evidence::table::sample;
use ridge_basis_plot::Axis;

use super::view::{AxisScale, AxisView};

/// A fit's logarithm is shown where its values span this ratio. Below it both axes look much the same.
pub(super) const FITTED_X_RATIO: f64 = 10.0;
pub(super) const FITTED_Y_RATIO: f64 = 100.0;
/// Rows call for a log axis by themselves only over a wider ratio, as it then bends what the fit saw.
pub(super) const UNFITTED_X_RATIO: f64 = 100.0;
pub(super) const UNFITTED_Y_RATIO: f64 = 1000.0;
/// So many points in equal ratios keep a curve smooth at the low end of a log axis.
const GEOMETRIC_POINTS: usize = 257;
/// Enough rows to find their median.
const SAMPLED: usize = 1001;

/// A column as an axis shows it.
#[derive(Clone, PartialEq)]
pub(super) struct Dimension {
    pub(super) name: String,
    pub(super) values: Values,
}

#[derive(Clone, PartialEq)]
#[cfg_attr(not(feature = "io"), expect(dead_code, reason = "only files have dates and times"))]
pub(super) enum Values {
    Numbers,
    Dates,
    Times,
    Levels(Vec<String>),
}

impl Dimension {
    pub(super) fn numbers(name: impl Into<String>) -> Self {
        Self { name: name.into(), values: Values::Numbers }
    }

    #[cfg(feature = "io")]
    pub(super) fn of(column: &ridge_basis_io::Column) -> Self {
        use ridge_basis_io::Kind;
        let values = match column.kind {
            Kind::Number => Values::Numbers,
            Kind::Level => Values::Levels(column.levels.clone()),
            Kind::Date => Values::Dates,
            _ => Values::Times,
        };
        Self { name: column.name.clone(), values }
    }

    /// The axis as `view` sets it. Numbers that have a `knee` are logarithmic above it.
    pub(super) fn axis(&self, view: &AxisView, knee: Option<f64>) -> Axis {
        let label = view.label_or(&self.name);
        view.ranged(match (&self.values, knee) {
            (Values::Numbers, Some(knee)) => Axis::log_from_zero(label, knee),
            (Values::Numbers, None) => Axis::linear(label),
            (Values::Dates, _) => Axis::dates(label),
            (Values::Times, _) => Axis::clock(label),
            (Values::Levels(names), _) => Axis::categories(label, names),
        })
    }

    pub(super) fn plain_axis(&self) -> Axis {
        self.axis(&AxisView::default(), None)
    }

    /// The axis of a quantity that is logarithmic only if `view` says so.
    pub(super) fn viewed_axis(&self, view: &AxisView) -> Axis {
        self.axis(view, (view.scale == Some(AxisScale::Log)).then_some(0.0))
    }
}

/// A grid across `span`, with the further points that it needs if the axis is logarithmic above a `knee`.
pub(super) fn refined(mut grid: Vec<f64>, span: Span, knee: Option<f64>) -> Vec<f64> {
    if let Some(knee) = knee {
        let logs = Span { low: (span.low + knee).ln(), high: (span.high + knee).ln() };
        grid.extend(
            logs.grid(GEOMETRIC_POINTS).iter().map(|log| (log.exp() - knee).clamp(span.low, span.high)),
        );
        grid.sort_unstable_by(f64::total_cmp);
    }
    grid
}

/// Whether `span` is above zero, and its ends differ by over this ratio.
pub(super) fn exceeds(span: Span, ratio: f64) -> bool {
    span.low > 0.0 && span.high > ratio * span.low
}

/// Whether values that lie across `span` have their median in the middle half of its logarithm, as a dilution series
/// has. That of an even grid is above it, and that of peaks on a low baseline is below.
pub(super) fn are_geometric(values: ArrayView1<f64>, span: Span) -> bool {
    let mut some: Vec<_> = sample(values.len(), SAMPLED).into_iter().map(|row| values[row]).collect();
    some.sort_unstable_by(f64::total_cmp);
    let place = |median: &f64| (median / span.low).ln() / (span.high / span.low).ln();
    some.get(some.len() / 2).is_some_and(|median| (0.25..0.75).contains(&place(median)))
}

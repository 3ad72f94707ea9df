//! The figure of a scan.

use ndarray::Array1;
use ridge_basis_basis::Span;
use ridge_basis_plot::{Axis, Color, Figure, Layer, Panel};

use super::axes::Dimension;
use super::view::{AxisScale, AxisView, View};
use crate::error::Error;
use crate::rounded::Rounded;
use crate::settings::builder::Select;
use crate::settings::scan::{Over, Scan};

/// What one panel draws against the swept value.
struct Measure {
    name: &'static str,
    scale: AxisScale,
    curves: Vec<(&'static str, Array1<f64>)>,
    /// Whether the last curve is what chooses the best value.
    chooses: bool,
}

impl Scan {
    /// The log evidence and the errors against the swept value, with the optimum marked. For α and λ,
    /// also γ and 2αE_w, which cross there (PRML figures 3.14 and 3.16).
    pub fn figure(&self) -> Figure<'static> {
        self.drawn(&View::new(), None)
    }

    /// The same as `view` sets it. What is set for y applies to the panel that chooses the optimum. The x of
    /// α or λ is its logarithm, unless the view says how that axis is divided.
    ///
    /// # Errors
    /// The view names panels, or has a range that cannot be shown.
    pub fn figure_with(&self, view: &View) -> Result<Figure<'static>, Error> {
        view.check_without_panels("the figure of a scan")?;
        let shown = view.x.span().unwrap_or(Span::of(self.points.iter().map(|point| point.value)));
        Ok(self.drawn(view, view.x.knee(shown)?))
    }

    fn drawn(&self, view: &View, knee: Option<f64>) -> Figure<'static> {
        let (x, x_axis) = self.abscissa(&view.x, knee);
        let best =
            self.best().and_then(|best| self.points.iter().position(|point| point.value == best.value));
        let panel = |Measure { name, scale, curves, chooses }| {
            let mut y_view = if chooses { view.y.clone() } else { AxisView::default() };
            let reaches_zero = y_view.span().is_some_and(|span| span.low <= 0.0);
            y_view.scale = y_view.scale.or((!reaches_zero).then_some(scale));
            let mut layers = Vec::new();
            for (index, (label, y)) in curves.iter().enumerate() {
                let color = Color::Series(2 * index);
                layers.push(Layer::line(x.clone(), y.to_vec()).color(color).label(*label));
                layers
                    .extend(self.over.is_whole().then(|| Layer::points(x.clone(), y.to_vec()).color(color)));
            }
            if let Some(best) = best {
                let label = format!("best {}: {}", self.over.name(), Rounded(self.points[best].value, 3));
                let chooser = curves.last().filter(|_| chooses);
                layers.push(Layer::vertical(x[best]).dashed());
                layers.extend(chooser.map(|(_, y)| Layer::mark(x[best], y[best]).label(label)));
            }
            let y_axis = Dimension::numbers(name).viewed_axis(&y_view);
            layers.into_iter().fold(Panel::new(x_axis.clone(), y_axis), Panel::with)
        };
        view.finish(view.side_by_side(self.measures().into_iter().map(panel).collect()))
    }

    /// Where each point is along x, and that axis.
    fn abscissa(&self, view: &AxisView, knee: Option<f64>) -> (Vec<f64>, Axis) {
        let values = self.points.iter().map(|point| point.value);
        let name = match self.over {
            Over::Alpha => "α",
            Over::Lambda => "λ",
            over => over.name(),
        };
        let label = view.label_or(name);
        let axis = match (knee, view.scale) {
            (None, None) if self.is_of_penalty() => {
                return (
                    values.map(f64::ln).collect(),
                    Dimension::numbers(format!("ln {name}")).axis(view, None),
                );
            }
            (Some(knee), _) => Axis::log_from_zero(label, knee),
            _ if self.over.is_whole() => Axis::integer(label),
            (None, None) if view.span().is_none_or(|span| span.low > 0.0) => Axis::log(label),
            _ => Axis::linear(label),
        };
        (values.collect(), view.ranged(axis))
    }

    fn is_of_penalty(&self) -> bool {
        matches!(self.over, Over::Alpha | Over::Lambda)
    }

    fn measures(&self) -> Vec<Measure> {
        let (table, names) = (self.table(), self.names());
        let column = |name: &str| {
            let place = names.iter().position(|other| *other == name).expect("a column of the table");
            table.column(place).to_owned()
        };
        let rmse =
            self.points.iter().map(|point| point.fit.as_ref().map_or(f64::NAN, |(tuning, _)| tuning.rmse));
        let held_out = match self.select {
            Select::Gcv => ("√GCV", column("gcv").sqrt()),
            _ => ("left out", column("loo_rmse")),
        };
        let (evidence, by_evidence) = (column("log_evidence"), self.select == Select::Evidence);
        let balance = self.is_of_penalty().then(|| Measure {
            name: "γ and 2αEᴡ",
            scale: AxisScale::Log,
            curves: vec![("γ", column("gamma") - self.bias), ("2αEᴡ", column("two_alpha_ew"))],
            chooses: false,
        });
        let evidence = evidence.iter().any(|evidence| evidence.is_finite()).then(|| Measure {
            name: "log evidence",
            scale: AxisScale::Linear,
            curves: vec![("", evidence)],
            chooses: by_evidence,
        });
        let errors = Measure {
            name: "rms error",
            scale: AxisScale::Log,
            curves: vec![("fitted rows", rmse.collect()), held_out],
            chooses: !by_evidence,
        };
        balance.into_iter().chain(evidence).chain([errors]).collect()
    }
}

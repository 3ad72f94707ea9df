//! The figure of a scan.

use ndarray::Array1;
use ridge_basis_plot::{Axis, Color, Figure, Layer, Panel};

use crate::rounded::Rounded;
use crate::settings::builder::Select;
use crate::settings::scan::{Over, Scan};

impl Scan {
    /// The log evidence and the errors against the swept value, with the optimum marked. For α and λ,
    /// also γ and 2αE_w, which cross there (PRML figures 3.14 and 3.16).
    pub fn figure(&self) -> Figure<'static> {
        let (table, names) = (self.table(), self.names());
        let column = |name: &str| {
            table
                .column(names.iter().position(|other| *other == name).expect("a column of the table"))
                .to_owned()
        };
        let logarithm = matches!(self.over, Over::Alpha | Over::Lambda);
        let x = table.column(0).mapv(|value| if logarithm { value.ln() } else { value }).to_vec();
        let axis = match self.over {
            Over::Alpha => Axis::linear("ln α"),
            Over::Lambda => Axis::linear("ln λ"),
            Over::Width => Axis::log("width"),
            over => Axis::integer(over.name()),
        };
        let best =
            self.best().and_then(|best| self.points.iter().position(|point| point.value == best.value));
        let panel = |y: Axis, curves: &[(&str, Array1<f64>)], marked: Option<usize>| {
            let mut panel = Panel::new(axis.clone(), y);
            for (index, (label, y)) in curves.iter().enumerate() {
                let line = Layer::line(x.clone(), y.to_vec()).color(Color::Series(2 * index));
                panel = panel.with(if curves.len() > 1 { line.label(*label) } else { line });
                if self.over.is_whole() {
                    panel = panel.with(Layer::points(x.clone(), y.to_vec()).color(Color::Series(2 * index)));
                }
            }
            let Some(best) = best else { return panel };
            let mark = marked.map(|curve| {
                Layer::mark(x[best], curves[curve].1[best]).label(format!(
                    "best {}: {}",
                    self.over.name(),
                    Rounded(table[[best, 0]], 3)
                ))
            });
            mark.into_iter().fold(panel.with(Layer::vertical(x[best]).dashed()), Panel::with)
        };
        let by_evidence = self.select == Select::Evidence;
        let rmse = self
            .points
            .iter()
            .map(|point| point.fit.as_ref().map_or(f64::NAN, |(tuning, _)| tuning.rmse))
            .collect();
        let held_out = if self.select == Select::Gcv {
            ("√GCV", column("gcv").sqrt())
        } else {
            ("left out", column("loo_rmse"))
        };
        let mut panels = Vec::new();
        if logarithm {
            panels.push(panel(
                Axis::log("γ and 2αEᴡ"),
                &[("γ", column("gamma") - self.bias), ("2αEᴡ", column("two_alpha_ew"))],
                None,
            ));
        }
        if column("log_evidence").iter().any(|evidence| evidence.is_finite()) {
            panels.push(panel(
                Axis::linear("log evidence"),
                &[("", column("log_evidence"))],
                by_evidence.then_some(0),
            ));
        }
        panels.push(panel(
            Axis::log("rms error"),
            &[("fitted rows", rmse), held_out],
            (!by_evidence).then_some(1),
        ));
        Figure::side_by_side(panels)
    }
}

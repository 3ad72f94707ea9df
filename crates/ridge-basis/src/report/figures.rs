//! Figures of fits, scans and bases. Each is a [`Figure`] to render as SVG or PNG, or to show.
//!
//! ```
//! use ridge_basis::figures::FitFigure;
//! use ridge_basis::{Data, Fit};
//!
//! let (x, t) = ([0.0, 1.0, 2.0, 3.0, 4.0, 5.0], [0.1, 0.9, 4.2, 8.8, 16.1, 24.9]);
//! let data = Data::new(&x, &t)?;
//! let model = Fit::polynomial().degree(2).fit_data(&data)?;
//! let svg = FitFigure::new(&model, &data).labels("time (s)", "distance (m)").samples(5, 1).draw()?.to_svg();
//! assert!(svg.contains("distance (m)"));
//! # Ok::<(), ridge_basis::Error>(())
//! ```

use std::borrow::Cow;

use ndarray::{Array1, Array2, aview1};
use ridge_basis_basis::{Basis, Bias, Span};
use ridge_basis_plot::{Axis, Color, Figure, Layer, Panel};
use ridge_basis_ridge::{Data, Points};

#[cfg(feature = "io")]
pub use super::overview::{Layout, Overview};
use super::table_figure::{self, Labels};
use crate::error::Error;
use crate::model::Model;
use crate::questions::curve::Part;
use crate::questions::interval::{Interval, Level};
use crate::rounded::Rounded;
use crate::settings::builder::Select;
use crate::settings::scan::{Over, Scan};

/// Values that span less than this look much the same on a log axis and a linear one.
const DECADE: f64 = 10.0;
/// The most posterior samples, or basis functions, that one figure draws.
const MOST_CURVES: usize = 200;

/// The figure of a fit: the data with the curve and its bands, the residuals, and the coefficients
/// of a given basis or the trend and the cycle of an automatic fit that has one.
/// With several x columns, the first panel is fitted against observed. The automatic fit of several has a panel
/// for each column's effect before that, and for two columns maps of the fit and of its uncertainty.
#[must_use]
pub struct FitFigure<'a, B> {
    model: &'a Model<B>,
    data: Data<'a>,
    x: Axis,
    /// The axis of every x column.
    columns: Vec<Axis>,
    y: String,
    terms: Option<Vec<String>>,
    samples: (usize, u64),
    level: Level,
}

impl<'a, B: Basis> FitFigure<'a, B> {
    /// The figure of a model and the rows that it was fitted to.
    pub fn new(model: &'a Model<B>, data: &'a Data) -> Self {
        Self {
            model,
            data: data.reborrow(),
            x: x_axis(model, "x"),
            columns: (0..model.influences().len())
                .map(|column| column_axis(model, column, format!("x{}", column + 1)))
                .collect(),
            y: "y".into(),
            terms: None,
            samples: (0, 0),
            level: Level::default(),
        }
    }

    /// Names the axes.
    pub fn labels(self, x: &str, y: &str) -> Self {
        Self { x: x_axis(self.model, x), y: y.into(), ..self }
    }

    /// Names the x columns of an automatic fit of several, in order.
    pub fn columns(mut self, names: &[&str]) -> Self {
        for (column, (axis, name)) in self.columns.iter_mut().zip(names).enumerate() {
            *axis = column_axis(self.model, column, (*name).into());
        }
        self
    }

    /// Sets the level of the bands and of the coefficients' bars, which is 95% otherwise.
    pub fn level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// Adds curves drawn from the posterior (PRML figure 3.9).
    pub fn samples(self, count: usize, seed: u64) -> Self {
        Self { samples: (count, seed), ..self }
    }

    /// The whole figure.
    ///
    /// # Errors
    /// The rows do not suit the model, or there are more than 200 samples or several x columns with them.
    pub fn draw(&self) -> Result<Figure<'a>, Error> {
        let residuals = self.model.residuals(self.data.x(), self.data.t())?;
        let (x, t) = self.data.columns(0..residuals.len());
        let (axis, along) = match self.model.is_curve() {
            true => (self.x.clone(), x),
            false => (Axis::linear(format!("fitted {}", self.y)), (&aview1(&t) - &residuals).to_vec().into()),
        };
        let residuals =
            Layer::points(along, self.without_outliers(residuals.into_raw_vec_and_offset().0.into()));
        let below = Panel::new(axis, Axis::linear("residual")).with(Layer::horizontal(0.0)).with(residuals);
        if self.model.effects().is_some() {
            let labels = Labels { columns: &self.columns, y: &self.y, level: self.level };
            return table_figure::draw(self.model, &self.data, &labels, [self.main_panel()?, below]);
        }
        let mut panels = vec![self.main_panel()?.height(2.6), below];
        if !self.model.is_automatic() {
            panels.push(self.coefficients());
        } else if !self.model.periods().is_empty() {
            panels.extend([self.part(Part::Trend)?, self.part(Part::Cycle)?]);
        }
        Ok(Figure::stacked(panels))
    }

    fn part(&self, part: Part) -> Result<Panel<'a>, Error> {
        let grid = self.model.fine_grid(self.model.spans()[0]);
        let band = self.model.part(part).at(&grid)?;
        let Interval { lower, upper } = band.interval(self.level);
        let panel = Panel::new(self.x.clone(), Axis::linear(part.to_string()));
        Ok(panel
            .with(Layer::band(grid.clone(), lower.to_vec(), upper.to_vec()))
            .with(Layer::line(grid, band.mean.to_vec())))
    }

    /// A value for each row, with gaps at those that were set aside.
    fn without_outliers(&self, mut values: Cow<'a, [f64]>) -> Cow<'a, [f64]> {
        let count = values.len();
        self.model
            .outliers()
            .iter()
            .filter(|&&row| row < count)
            .for_each(|&row| values.to_mut()[row] = f64::NAN);
        values
    }

    /// The rows that were set aside, drawn no further out than a little beyond `view`.
    fn outliers(&self, x: &[f64], t: &[f64], view: Span) -> Option<Layer<'a>> {
        let margin = if self.has_log_y(view) {
            Span { low: view.low / 2.0, high: view.high * 2.0 }
        } else {
            Span::around(view.at(0.5), 0.8 * view.length())
        };
        let rows = self.model.outliers().iter().filter(|&&row| row < t.len());
        let (x, shown): (Vec<_>, Vec<_>) =
            rows.clone().map(|&row| (x[row], t[row].max(margin.low).min(margin.high))).unzip();
        let label = if rows.into_iter().all(|&row| margin.contains(t[row])) {
            "set aside"
        } else {
            "set aside, some off the scale"
        };
        (!x.is_empty()).then(|| Layer::points(x, shown).color(Color::Series(1)).label(label))
    }

    /// Whether y is drawn on a log axis, given the span of the rows that were kept.
    fn has_log_y(&self, view: Span) -> bool {
        self.model.log_y() && view.low > 0.0 && view.high > DECADE * DECADE * view.low
    }

    /// The lab script's two panels: the data with the curve, and the coefficients against their index.
    ///
    /// # Errors
    /// The curve overflows.
    pub fn draw_as_script(&self) -> Result<Figure<'a>, Error> {
        let (x, t) = self.data.columns(0..self.data.t().len());
        let grid = self.model.fine_grid(self.model.spans()[0]);
        let curve = self.model.predict(&grid)?.mean.to_vec();
        let fit = Panel::new(self.x.clone(), Axis::linear(&self.y))
            .with(Layer::points(x, t).label("data"))
            .with(Layer::line(grid, curve).label("fit"));
        let indices: Vec<_> = (0..self.model.coefficients().len()).map(|index| index as f64).collect();
        let stems = Layer::stems(indices, self.model.coefficients().to_vec());
        Ok(Figure::side_by_side(vec![fit, Panel::new(Axis::integer("i"), Axis::linear("c[i]")).with(stems)]))
    }

    /// The first panel alone, which also makes a small plot for a terminal.
    ///
    /// # Errors
    /// As [`draw`](Self::draw).
    pub fn main_panel(&self) -> Result<Panel<'a>, Error> {
        let (x, all) = self.data.columns(0..self.data.t().len());
        let t = self.without_outliers(all.clone());
        let view =
            if self.model.outliers().is_empty() { self.data.t_span() } else { Span::of(t.iter().copied()) };
        let (count, seed) = self.samples;
        if count > MOST_CURVES {
            return Err(Error::out_of_range("samples", "at most 200", count as f64));
        }
        if !self.model.is_curve() && count == 0 {
            let (fitted, ends) = (self.model.predict(self.data.x())?.mean.to_vec(), view.grid(2));
            let panel = Panel::new(
                Axis::linear(format!("fitted {}", self.y)),
                Axis::linear(format!("observed {}", self.y)),
            );
            let outliers = self.outliers(&fitted, &all, view);
            return Ok(outliers.into_iter().fold(
                panel.with(Layer::line(ends.clone(), ends)).with(Layer::points(fitted, t)),
                Panel::with,
            ));
        }
        let grid = self.model.fine_grid(self.model.one_column("drawing samples")?);
        let curve = self.model.predict(&grid)?;
        let predictive = curve.predictive_interval(self.level);
        let band = |Interval { lower, upper }: Interval<Array1<f64>>, of: &str| {
            Layer::band(grid.clone(), lower.to_vec(), upper.to_vec()).label(format!("{of}, {}", self.level))
        };
        let mut panel = Panel::new(self.x.clone(), self.y_axis(view, &predictive))
            .with(band(predictive, "new observation").faint())
            .with(band(curve.interval(self.level), "curve"));
        for sample in self.model.samples(&grid, count, seed)?.rows() {
            panel = panel.with(
                Layer::line(grid.clone(), sample.to_vec())
                    .color(Color::Series(1))
                    .faint()
                    .label("posterior samples"),
            );
        }
        if let Some(weights) = self.data.root_weights(0..t.len()) {
            let typical =
                if self.data.has_sigma() { self.data.typical_sigma() } else { self.model.noise_sd() };
            let sigma: Vec<_> = weights.into_iter().map(|weight| typical / weight).collect();
            panel = panel.with(Layer::error_bars(x.clone(), t.clone(), sigma).label("data"));
        }
        let outliers = self.outliers(&x, &all, view);
        Ok(outliers
            .into_iter()
            .fold(panel.with(Layer::points(x, t).label("data")), Panel::with)
            .with(Layer::line(grid, curve.mean.to_vec()).label("fit")))
    }

    /// An axis that shows the bands, unless they would dwarf the data.
    fn y_axis(&self, data: Span, band: &Interval<Array1<f64>>) -> Axis {
        if self.has_log_y(data) {
            return Axis::log(&self.y).range(data.low / 3.0..=data.high * 3.0);
        }
        let axis = Axis::linear(&self.y);
        let view = Span::around(data.at(0.5), 1.5 * data.length());
        let end = |values: &Array1<f64>, end: f64| {
            if data.length() > 0.0 && values.iter().any(|&y| !view.contains(y)) { end } else { f64::NAN }
        };
        axis.range(end(&band.lower, view.low)..=end(&band.upper, view.high))
    }

    fn coefficients(&self) -> Panel<'a> {
        // The bias is left out: it is mostly the level of y, and would flatten the rest.
        let posterior = &self.model.components()[0].posterior;
        let first = usize::from(self.model.bias() != Bias::Penalized && posterior.mean().len() > 1);
        let upper = self.model.intervals(posterior.mean(), &posterior.sd(), self.level).upper;
        let reach = (upper - posterior.mean()).to_vec().split_off(first);
        let values = posterior.mean().to_vec().split_off(first);
        let (axis, places): (_, Vec<_>) = match &self.terms {
            Some(names) if names.len() <= 16 => (
                Axis::categories("", names[names.len() - values.len()..].to_vec()),
                (0..values.len()).map(|k| k as f64).collect(),
            ),
            _ => (Axis::integer("basis function"), (first..first + values.len()).map(|k| k as f64).collect()),
        };
        let panel = Panel::new(axis, Axis::linear("coefficient"));
        let panel = if values.len() <= 60 {
            panel.with(Layer::error_bars(places.clone(), values.clone(), reach))
        } else {
            panel
        };
        panel.with(Layer::stems(places, values))
    }
}

fn column_axis<B: Basis>(model: &Model<B>, column: usize, label: String) -> Axis {
    match model.factor(column).and_then(|factor| factor.levels.last()) {
        Some(&last) => Axis::categories(label, (0..=last).map(|level| level.to_string())),
        None => Axis::linear(label),
    }
}

/// A log axis, if the fit is on such a scale and every x has a place on it.
fn x_axis<B: Basis>(model: &Model<B>, label: &str) -> Axis {
    let span = model.spans()[0];
    if model.log_x().is_some() && span.low > 0.0 && span.high > DECADE * span.low {
        Axis::log(label)
    } else {
        Axis::linear(label)
    }
}

#[cfg(feature = "io")]
pub(super) fn axis_of(model: &Model, column: &ridge_basis_io::Column) -> Axis {
    match column.kind {
        ridge_basis_io::Kind::Number => x_axis(model, &column.name),
        ridge_basis_io::Kind::Level => Axis::categories(&column.name, &column.levels),
        ridge_basis_io::Kind::Date => Axis::dates(&column.name),
        _ => Axis::clock(&column.name),
    }
}

#[cfg(feature = "io")]
impl super::analysis::Analysis<'_> {
    /// The figure of this fit, labelled from its file.
    pub fn figure(&self) -> FitFigure<'_, ridge_basis_basis::Family> {
        let terms = (!self.model().is_curve()).then(|| self.fitted.coefficient_names());
        let columns = self.table.x_columns.iter().take(self.model().influences().len());
        FitFigure {
            x: axis_of(self.model(), &self.table.x_columns[0]),
            columns: columns.map(|column| axis_of(self.model(), column)).collect(),
            y: self.table.y_column.name.clone(),
            terms,
            level: self.level,
            ..FitFigure::new(self.model(), &self.data)
        }
    }
}

/// Writes a figure as SVG or PNG, by the extension. An earlier file stays whole if that fails.
///
/// # Errors
/// The extension is neither, or the file cannot be written.
#[cfg(feature = "io")]
pub fn save(figure: &Figure, path: impl AsRef<std::path::Path>) -> Result<(), Error> {
    let bytes = figure.render(ridge_basis_plot::Format::of(&path)?)?;
    Ok(ridge_basis_io::write_atomically(path.as_ref(), |out| out.write_all(&bytes))?)
}

/// The functions of a basis over `span` (PRML figure 3.1). Of very many, an even selection is drawn.
///
/// # Errors
/// The span is empty, or the basis has several x columns.
pub fn basis(basis: &dyn Basis, span: impl Into<Span>) -> Result<Figure<'static>, Error> {
    let span = span.into();
    span.validate()?;
    let grid = span.grid(801);
    Data::check_points(basis, Points::into_rows(&grid))?;
    let mut design = Array2::zeros((grid.len(), basis.count()));
    basis.design(Points::into_rows(&grid), design.view_mut());
    let columns =
        design.columns().into_iter().step_by(basis.count().div_ceil(MOST_CURVES).max(1)).enumerate();
    let lines =
        columns.map(|(index, values)| Layer::line(grid.clone(), values.to_vec()).color(Color::Series(index)));
    Ok(Figure::stacked(vec![lines.fold(Panel::new(Axis::linear("x"), Axis::linear("φ(x)")), Panel::with)]))
}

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

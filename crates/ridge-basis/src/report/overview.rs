//! The figure of many curves, or of an answer.

use ridge_basis_basis::Span;
use ridge_basis_plot::{Axis, Color, Figure, Layer, Panel};

use super::analysis::{Analysis, Labelled};
use super::answer::{Query, Question};
use super::batch::Batch;
use super::figures::axis_of;
use super::table_figure::{CURVE_POINTS, effect_axis, with_effect};
use crate::error::Error;
use crate::questions::curve::Part;
use crate::questions::interval::{Interval, Level};

/// So many curves have colours that everyone can tell apart.
const MOST_OVERLAID: usize = 6;
/// So many have a colour of their own, and so a place in the legend. Beyond that only their lines are drawn.
const MOST_NAMED: usize = 11;
/// So many panels can be taken in at a glance, and so many still fit an image.
const MOST_GLANCED: usize = 36;
const MOST_PANELS: usize = 144;
/// Up to so many places are ringed. More would hide the curve, and are dots.
const MOST_RINGED: usize = 40;

/// How an [`Overview`] arranges many curves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// On one pair of axes.
    Overlay,
    /// In a small panel each.
    Panels,
}

ridge_basis_basis::names!(Layout, "the layout", { Overlay => "overlay", Panels => "panels" });

/// One figure of some curves, with the answer to a query marked on each.
#[must_use]
pub struct Overview<'a> {
    curves: Vec<Subject<'a>>,
    query: Option<&'a Query>,
    layout: Option<Layout>,
}

struct Subject<'a> {
    fitted: &'a Labelled,
    /// The rows, and the panel of them with their fit, where they are at hand.
    rows: Option<&'a dyn Rows>,
}

/// An analysis, whatever the lifetime of its table.
trait Rows {
    fn panel(&self) -> Result<Panel<'_>, Error>;
    fn points(&self) -> Layer<'_>;
    fn level(&self) -> Level;
}

impl Rows for Analysis<'_> {
    fn panel(&self) -> Result<Panel<'_>, Error> {
        self.figure().main_panel()
    }

    /// Without those that were set aside.
    fn points(&self) -> Layer<'_> {
        let mut y = self.table.y.clone();
        self.model().outliers().iter().for_each(|&row| y[row] = f64::NAN);
        Layer::points(self.table.x.column(0).to_vec(), y)
    }

    fn level(&self) -> Level {
        self.level
    }
}

impl Batch<'_> {
    /// The figure of the curves with their rows.
    pub fn figure(&self) -> Overview<'_> {
        let curves = self.analyses.iter().map(|own| Subject { fitted: &own.fitted, rows: Some(own) });
        Overview { curves: curves.collect(), query: None, layout: None }
    }
}

impl<'a> Overview<'a> {
    /// The figure of models alone, such as saved ones.
    pub fn new(curves: &[&'a Labelled]) -> Self {
        Self {
            curves: curves.iter().map(|&fitted| Subject { fitted, rows: None }).collect(),
            query: None,
            layout: None,
        }
    }

    /// Draws the part or derivative that `query` is about, and marks its answer.
    pub fn answering(self, query: &'a Query) -> Self {
        Self { query: Some(query), ..self }
    }

    /// Otherwise up to 6 curves are overlaid, up to 36 get panels, and more are overlaid as bare lines.
    pub fn layout(self, layout: Layout) -> Self {
        Self { layout: Some(layout), ..self }
    }

    /// The figure.
    ///
    /// # Errors
    /// There are over 144 panels; or several x columns, which need panels and rows and show no answer.
    pub fn draw(&self) -> Result<Figure<'a>, Error> {
        let count = self.curves.len();
        let has_columns = self.curves.iter().any(|curve| !curve.fitted.model.is_curve());
        let is_effect = self.query.is_some_and(|query| query.effect.is_some());
        let needs_panels =
            has_columns || is_effect || count == 1 || (MOST_OVERLAID + 1..=MOST_GLANCED).contains(&count);
        match self.layout.unwrap_or(if needs_panels { Layout::Panels } else { Layout::Overlay }) {
            Layout::Overlay => Ok(Figure::stacked(Vec::from_iter(self.overlay()?))),
            Layout::Panels if count > MOST_PANELS => {
                Err(Error::out_of_range("the number of panels", "at most 144", count as f64))
            }
            Layout::Panels => {
                let panels = self.curves.iter().map(|curve| self.panel(curve)).collect::<Result<_, _>>()?;
                Ok(Figure::grid(panels, (count as f64).sqrt().ceil() as usize))
            }
        }
    }

    /// Whether the figure is on the scale of the rows.
    fn shows_rows(&self) -> bool {
        self.query.is_none_or(|query| query.derivative == 0 && query.part == Part::Whole)
    }

    fn panel(&self, curve: &Subject<'a>) -> Result<Panel<'a>, Error> {
        if let Some(column) = self.query.and_then(|query| query.effect) {
            return self.effect_panel(curve, column);
        }
        let mut panel = match curve.rows.filter(|_| self.shows_rows()) {
            Some(rows) => rows.panel()?,
            None => {
                let [band, line] = self.lines(curve)?;
                self.axes(curve.fitted).with(band.label(format!("curve, {}", self.level(curve)))).with(line)
            }
        };
        if curve.fitted.model.is_curve() {
            panel = self.marks(curve.fitted, Color::Series(1))?.into_iter().fold(panel, Panel::with);
        }
        let panel = if self.curves.len() > 1 { panel.without_legend() } else { panel };
        Ok(panel.title(curve.fitted.name().unwrap_or_default()))
    }

    fn effect_panel(&self, curve: &Subject, column: usize) -> Result<Panel<'a>, Error> {
        let (fitted, model) = (curve.fitted, &curve.fitted.model);
        let x = model.grid_of(column, CURVE_POINTS)?;
        let (band, is_factor) = (model.effect(column, &x)?, model.factor(column).is_some());
        let panel =
            Panel::new(axis_of(model, &fitted.x_columns()[column]), effect_axis(&fitted.y_column().name));
        Ok(with_effect(panel, x, &band, self.level(curve), is_factor)
            .title(fitted.name().unwrap_or_default()))
    }

    fn overlay(&self) -> Result<Option<Panel<'a>>, Error> {
        let Some(first) = self.curves.first() else { return Ok(None) };
        // A logarithmic axis must suit them all.
        let widest =
            self.curves.iter().find(|curve| curve.fitted.model.spans()[0].low <= 0.0).unwrap_or(first);
        let mut panel = self.axes(widest.fitted);
        for (index, curve) in self.curves.iter().enumerate() {
            let (color, [band, line]) = (Color::Series(index), self.lines(curve)?);
            let layers = if self.curves.len() > MOST_NAMED {
                vec![line.faint()]
            } else {
                let points = curve.rows.filter(|_| self.shows_rows()).map(|rows| rows.points().faint());
                let name = curve.fitted.name().unwrap_or_default();
                [band].into_iter().chain(points).chain([line]).map(|layer| layer.label(name)).collect()
            };
            let layers = layers.into_iter().map(|layer| layer.color(color));
            panel = layers.chain(self.marks(curve.fitted, color)?).fold(panel, Panel::with);
        }
        Ok(Some(panel))
    }

    /// The axes of `fitted`. Overlaid curves of different columns share no name for y.
    fn axes(&self, fitted: &Labelled) -> Panel<'a> {
        let own = &fitted.y_column().name;
        let is_shared = self.curves.iter().all(|curve| curve.fitted.y_column().name == *own);
        let y = if is_shared { own } else { "y" };
        let (order, part) = self.query.map_or((0, Part::Whole), |query| (query.derivative, query.part));
        let y = if part == Part::Whole { y.to_owned() } else { format!("{part} of {y}") };
        let y = match order {
            0 => y,
            1 => format!("slope of {y}"),
            _ => format!("second derivative of {y}"),
        };
        Panel::new(axis_of(&fitted.model, &fitted.x_columns()[0]), Axis::linear(y))
    }

    fn level(&self, curve: &Subject) -> Level {
        self.query.map(|query| query.level).or(curve.rows.map(Rows::level)).unwrap_or_default()
    }

    /// The band and the line.
    fn lines(&self, curve: &Subject) -> Result<[Layer<'a>; 2], Error> {
        let model = &curve.fitted.model;
        let (order, part) = self.query.map_or((0, Part::Whole), |query| (query.derivative, query.part));
        let grid = model.fine_grid(model.one_column("a figure of curves")?);
        let band = model.part(part).derivative(order, &grid)?;
        let Interval { lower, upper } = band.interval(self.level(curve));
        Ok([Layer::band(grid.clone(), lower.to_vec(), upper.to_vec()), Layer::line(grid, band.mean.to_vec())])
    }

    /// What shows the answer on one curve.
    fn marks(&self, fitted: &Labelled, color: Color) -> Result<Vec<Layer<'a>>, Error> {
        let Some(query) = self.query else { return Ok(Vec::new()) };
        let (model, span) = (&fitted.model, fitted.model.spans()[0]);
        let values = |x: &[f64]| fitted.band(x, query).map(|band| band.mean.to_vec());
        let baseline = |x: Vec<f64>, y: Vec<f64>| Layer::line(x, y).dashed().color(color).label("baseline");
        let (mut layers, mut places) = (Vec::new(), Vec::new());
        match query.question {
            Question::At(ref x) => {
                let x = x.column(0).to_vec();
                places.extend(x.iter().copied().zip(values(&x)?));
            }
            Question::Grid(_) if query.baseline.is_some() => {
                let grid = model.fine_grid(span);
                layers.push(baseline(grid.clone(), values(&grid)?));
            }
            Question::Grid(_) => {}
            Question::Integral(from, to) => {
                let grid = model.fine_grid(Span::of([from, to]));
                layers.push(Layer::band(grid.clone(), vec![0.0; grid.len()], values(&grid)?).color(color));
            }
            Question::Solve(ref wanted) => {
                let inverse = fitted.inverse(query)?;
                for &y in wanted {
                    layers.push(Layer::horizontal(y).dashed());
                    for crossing in inverse.solve(y)? {
                        let ends = vec![crossing.lower.max(span.low), crossing.upper.min(span.high)];
                        layers.push(Layer::line(ends, vec![y; 2]).color(color));
                        places.push((crossing.x, y));
                    }
                }
            }
            Question::Extremes(extremes) => {
                let table = model.part(query.part).peak_table(extremes, query.derivative)?;
                let (x, y) = table.outline();
                layers.extend((!x.is_empty()).then(|| baseline(x, y)));
                places.extend(table.peaks().iter().map(|peak| (peak.x, peak.mean)));
            }
        }
        if places.len() * self.curves.len().min(MOST_OVERLAID) > MOST_RINGED {
            let (x, y): (Vec<_>, Vec<_>) = places.into_iter().unzip();
            layers.push(Layer::points(x, y).color(color));
        } else {
            layers.extend(places.into_iter().map(|(x, y)| Layer::mark(x, y).color(color)));
        }
        Ok(layers)
    }
}

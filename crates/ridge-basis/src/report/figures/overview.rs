//! The figure of labelled curves: one or many, with or without an answer.

use ridge_basis_basis::{Family, Span};
use ridge_basis_plot::{Color, Figure, Layer, Panel};

use super::answer;
use super::axes::Dimension;
use super::fit::{FitFigure, MOST_COLOURED};
use super::panels::MAIN_HEIGHT;
use super::table::{CURVE_POINTS, effect_on, with_effect};
use super::trace::Trace;
use super::view::{PanelKind, View};
use crate::error::Error;
use crate::report::analysis::Analysis;
use crate::report::answer::Query;
use crate::report::batch::Batch;
use crate::report::labelled::Labelled;

/// So many curves have colours that everyone can tell apart.
const MOST_OVERLAID: usize = 6;
/// So many panels can be taken in at a glance, and so many still fit an image.
const MOST_GLANCED: usize = 36;
const MOST_PANELS: usize = 144;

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
    figure: FitFigure<'a, Family>,
}

impl Labelled {
    /// The figure of this model alone, labelled from its file.
    pub fn figure(&self) -> FitFigure<'_, Family> {
        let (model, plain) = (&self.model, FitFigure::without_rows(&self.model));
        FitFigure {
            x: self.x_columns().iter().take(plain.x.len()).map(Dimension::of).collect(),
            y: Dimension::of(self.y_column()),
            terms: (!model.is_curve() && !model.is_automatic()).then(|| self.coefficient_names()),
            has_local_basis: matches!(model.basis(), Family::Gaussian(_) | Family::Sigmoid(_)),
            ..plain
        }
    }
}

impl Analysis<'_> {
    /// The figure of this fit, labelled from its file. Given Gaussians or sigmoids also get their coefficients.
    pub fn figure(&self) -> FitFigure<'_, Family> {
        FitFigure { data: Some(self.data.reborrow()), level: self.level, ..self.fitted.figure() }
    }
}

impl Batch<'_> {
    /// The figure of the curves with their rows.
    pub fn figure(&self) -> Overview<'_> {
        Overview::of(
            self.analyses.iter().map(|own| Subject { fitted: &own.fitted, figure: own.figure() }).collect(),
        )
    }
}

impl<'a> Overview<'a> {
    /// The figure of models alone, such as saved ones.
    pub fn new(curves: &[&'a Labelled]) -> Self {
        Self::of(curves.iter().map(|&fitted| Subject { fitted, figure: fitted.figure() }).collect())
    }

    /// Curves of different columns share no name for y, and each has its own in a heading or the legend.
    fn of(mut curves: Vec<Subject<'a>>) -> Self {
        if curves.windows(2).any(|pair| pair[0].figure.y.name != pair[1].figure.y.name) {
            curves.iter_mut().for_each(|curve| curve.figure.y.name = "y".into());
        }
        Self { curves, query: None, layout: None }
    }

    /// Draws the part or derivative that `query` is about, as far as it asks, and marks its answer.
    pub fn answering(mut self, query: &'a Query) -> Self {
        for Subject { figure, .. } in &mut self.curves {
            (figure.trace, figure.level) = (Trace { part: query.part, order: query.derivative }, query.level);
            figure.reach = answer::reach(query, figure.model.spans()[0]);
        }
        Self { query: Some(query), ..self }
    }

    /// Otherwise up to 6 curves are overlaid, up to 36 get panels, and more are overlaid as bare lines.
    pub fn layout(self, layout: Layout) -> Self {
        Self { layout: Some(layout), ..self }
    }

    /// Sets the words, size, ranges and panels. There is only the panel of the fit unless it names others.
    pub fn view(mut self, view: View) -> Self {
        self.curves.iter_mut().for_each(|curve| curve.figure.view = view.clone());
        self
    }

    /// The figure.
    ///
    /// # Errors
    /// There are over 144 panels, or curves of several x columns to overlay; or as [`FitFigure::draw`].
    pub fn draw(&self) -> Result<Figure<'a>, Error> {
        let Some(Subject { figure: first, .. }) = self.curves.first() else {
            return Ok(Figure::stacked(Vec::new()));
        };
        let (count, view) = (self.curves.len(), &first.view);
        let kinds = view.panels_or(vec![PanelKind::Fit]);
        let (has_columns, is_effect) = (self.has_columns(), self.effect().is_some());
        if count == 1 && has_columns && !is_effect {
            return first.draw();
        }
        let is_glanced = count == 1 || (MOST_OVERLAID + 1..=MOST_GLANCED).contains(&count);
        let needs_panels = has_columns || is_effect || is_glanced || kinds.contains(&PanelKind::Coefficients);
        let figure = match self.layout.unwrap_or(if needs_panels { Layout::Panels } else { Layout::Overlay })
        {
            Layout::Overlay => Figure::stacked(self.overlay(&kinds)?),
            Layout::Panels => self.side_by_side(&kinds, view)?,
        };
        Ok(view.finish(figure))
    }

    fn side_by_side(&self, kinds: &[PanelKind], view: &View) -> Result<Figure<'a>, Error> {
        let count = self.curves.len() * kinds.len();
        if count > MOST_PANELS {
            return Err(Error::out_of_range("the number of panels", "at most 144", count as f64));
        }
        let mut rows =
            self.curves.iter().map(|curve| self.panels(curve, kinds)).collect::<Result<Vec<_>, _>>()?;
        if rows.len() == 1 {
            return Ok(Figure::stacked(rows.remove(0)));
        }
        let across = rows.iter().map(Vec::len).max().unwrap_or(1);
        let mut panels: Vec<_> =
            rows.into_iter().flatten().map(|panel| panel.without_legend().height(1.0)).collect();
        if across > 1 {
            return Ok(Figure::grid(panels, across));
        }
        let are_along_x =
            kinds != [PanelKind::Coefficients] && self.effect().is_none() && !self.has_columns();
        if let Some(lowest) = self.lowest().filter(|_| are_along_x) {
            let x = lowest.x_axis()?;
            let along = |(panel, curve): (Panel<'a>, &Subject)| {
                if curve.figure.x[0] == lowest.x[0] { panel.along(x.clone()) } else { panel }
            };
            panels = panels.into_iter().zip(&self.curves).map(along).collect();
        }
        Ok(Figure::facets(panels, view.across(count, (count as f64).sqrt().ceil() as usize)))
    }

    fn effect(&self) -> Option<usize> {
        self.query?.effect
    }

    fn has_columns(&self) -> bool {
        self.curves.iter().any(|curve| !curve.fitted.model.is_curve())
    }

    /// The curve that starts first. Its x axis suits them all, even if it is logarithmic.
    fn lowest(&self) -> Option<&FitFigure<'a, Family>> {
        self.curves.iter().map(|curve| &curve.figure).min_by(|a, b| a.shown().low.total_cmp(&b.shown().low))
    }

    fn panels(&self, curve: &Subject<'a>, kinds: &[PanelKind]) -> Result<Vec<Panel<'a>>, Error> {
        let mut panels = match self.effect() {
            Some(_) if kinds != [PanelKind::Fit] => {
                return Err(Error::NotApplicable { setting: "panels", basis: "a column's effect" });
            }
            Some(column) => vec![curve.effect_panel(column)?],
            None => curve.figure.panels(kinds, &self.marks(curve, Color::Series(1))?)?,
        };
        let first = panels.remove(0).title(curve.fitted.name().unwrap_or_default());
        panels.insert(0, first);
        Ok(panels)
    }

    fn marks(&self, curve: &Subject<'a>, color: Color) -> Result<Vec<Layer<'a>>, Error> {
        let Some(query) = self.query.filter(|_| curve.fitted.model.is_curve()) else { return Ok(Vec::new()) };
        curve.figure.check()?;
        let shown = curve.fitted.model.reachable(curve.figure.shown())?;
        answer::marks(curve.fitted, query, shown, color, self.curves.len().min(MOST_OVERLAID))
    }

    /// A panel of each kind, with every curve on it. The first has the legend.
    fn overlay(&self, kinds: &[PanelKind]) -> Result<Vec<Panel<'a>>, Error> {
        let figures = || self.curves.iter().map(|curve| &curve.figure);
        figures().try_for_each(FitFigure::check)?;
        let Some(lowest) = self.lowest() else { return Ok(Vec::new()) };
        let (x, mut panels) = (lowest.x_axis()?, Vec::new());
        let below = |name: String, place| {
            Panel::new(x.clone(), Dimension::numbers(name).viewed_axis(&lowest.y_view(kinds, place)))
        };
        for &kind in kinds {
            match kind {
                PanelKind::Fit => panels.push(self.overlaid_fits(lowest)?.height(MAIN_HEIGHT)),
                PanelKind::Residuals => {
                    let panel = below("residual".into(), panels.len()).with(Layer::horizontal(0.0));
                    panels.push(self.with_each(panel, |figure| Ok(vec![figure.residuals()?]))?);
                }
                PanelKind::Coefficients => {
                    return Err(Error::NotApplicable {
                        setting: "a panel of coefficients",
                        basis: "overlaid curves",
                    });
                }
                PanelKind::Derivative | PanelKind::Parts => {
                    let all = figures().map(|figure| figure.traces(kind)).collect::<Result<Vec<_>, _>>()?;
                    for trace in all.into_iter().max_by_key(Vec::len).unwrap_or_default() {
                        let panel = below(trace.name(), panels.len());
                        panels.push(
                            self.with_each(panel, |figure| Ok(self.thinned(figure.lines(trace)?.0.into())))?,
                        );
                    }
                }
            }
        }
        let legend_once =
            |(place, panel): (usize, Panel<'a>)| if place == 0 { panel } else { panel.without_legend() };
        Ok(panels.into_iter().enumerate().map(legend_once).collect())
    }

    /// On the axes of `lowest`.
    fn overlaid_fits(&self, lowest: &FitFigure<'a, Family>) -> Result<Panel<'a>, Error> {
        let (mut layers, mut seen) = (Vec::new(), Span::EMPTY);
        for (index, curve @ Subject { figure, .. }) in self.curves.iter().enumerate() {
            let ([band, line], span) = figure.lines(figure.trace)?;
            let (mut own, mut marks) = (vec![band], self.marks(curve, Color::Series(index))?);
            if let Some(data) =
                figure.data.as_ref().filter(|_| figure.trace == Trace::CURVE && self.are_named())
            {
                let (x, t) = data.columns(0..data.t().len());
                marks.extend(
                    figure
                        .outliers(&x, &t, figure.kept_span())
                        .map(|layer| layer.color(Color::Series(index))),
                );
                own.push(Layer::points(x, figure.without_outliers(t)).faint());
            }
            own.push(line);
            layers.extend(self.thinned(own).into_iter().map(|layer| self.styled(layer, index)).chain(marks));
            seen = seen.join(span);
        }
        let y = lowest.trace.of(&lowest.y).axis(&lowest.view.y, lowest.has_log_y(seen).then_some(0.0));
        Ok(layers.into_iter().fold(Panel::new(lowest.x_axis()?, y), Panel::with))
    }

    fn with_each(
        &self,
        mut panel: Panel<'a>,
        layers: impl Fn(&FitFigure<'a, Family>) -> Result<Vec<Layer<'a>>, Error>,
    ) -> Result<Panel<'a>, Error> {
        for (index, curve) in self.curves.iter().enumerate() {
            panel = layers(&curve.figure)?
                .into_iter()
                .map(|layer| self.styled(layer, index))
                .fold(panel, Panel::with);
        }
        Ok(panel)
    }

    fn are_named(&self) -> bool {
        self.curves.len() <= MOST_COLOURED
    }

    /// Of too many curves to name, only the last layer, which is the line.
    fn thinned(&self, mut layers: Vec<Layer<'a>>) -> Vec<Layer<'a>> {
        if self.are_named() { layers } else { Vec::from_iter(layers.pop()) }
    }

    fn styled(&self, layer: Layer<'a>, curve: usize) -> Layer<'a> {
        let layer = layer.color(Color::Series(curve));
        if self.are_named() {
            layer.label(self.curves[curve].fitted.name().unwrap_or_default())
        } else {
            layer.faint()
        }
    }
}

impl<'a> Subject<'a> {
    fn effect_panel(&self, column: usize) -> Result<Panel<'a>, Error> {
        let (model, view) = (&self.fitted.model, &self.figure.view);
        view.check()?;
        let x = model.effect_grid(column, view.x.span(), CURVE_POINTS)?;
        let (band, is_factor) = (model.effect(column, &x)?, model.factor(column).is_some());
        let x_axis = Dimension::of(&self.fitted.x_columns()[column]).viewed_axis(&view.x);
        let panel = Panel::new(x_axis, effect_on(&self.figure.y.name).viewed_axis(&view.y));
        Ok(with_effect(panel, x, &band, self.figure.level, is_factor))
    }
}

//! The flags of a figure, and where it goes.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use ridge_basis::figures::{AxisScale, Layout, Overview, PanelKind, View};
use ridge_basis::io::{Kind, check_output};
use ridge_basis::plot::{Figure, Format, Size};
use ridge_basis::{Labelled, Query};

use crate::console::{busy, warn};
use crate::failure::Failure;
use crate::flags::{COMMON, interval, one_of};

/// The least type that journals take, in points.
const LEGIBLE: f64 = 5.0;

/// What every figure takes.
#[derive(Args)]
#[command(next_help_heading = "Figure", group = ArgGroup::new("figure").multiple(true))]
pub(crate) struct FigureFlags {
    /// Write the figure, as .pdf, .svg or .png
    #[arg(long, value_name = "FILE", group = "figure", help_heading = COMMON)]
    pub(crate) plot: Option<PathBuf>,
    /// Open the figure in the system's viewer
    #[arg(long, group = "figure")]
    show: bool,
    /// Its heading
    #[arg(long, value_name = "TEXT", requires = "figure", allow_hyphen_values = true)]
    title: Option<String>,
    /// Its size in millimetres; a journal's column is 85x60
    #[arg(long, value_name = "WxH", requires = "figure")]
    size: Option<Size>,
}

impl FigureFlags {
    pub(crate) fn is_wanted(&self) -> bool {
        self.plot.is_some() || self.show
    }

    /// Refuses a path that could not take the figure, before any work is done.
    pub(crate) fn check(&self, inputs: &[&Path]) -> Result<(), Failure> {
        if let Some(path) = &self.plot {
            Format::of(path)?;
            check_output(path, inputs)?;
        }
        Ok(())
    }

    /// With its title and size.
    pub(crate) fn dressed<'a>(&self, figure: Figure<'a>) -> Figure<'a> {
        let figure = self.size.into_iter().fold(self.title.iter().fold(figure, Figure::title), Figure::size);
        let points = figure.type_size();
        warn((points < LEGIBLE).then(|| {
            format!("the type is only {points:.1} points; give the figure a larger --size, or fewer panels")
        }));
        figure
    }

    /// Writes the figure and shows it. A missing viewer is only a warning, so that it costs no result.
    pub(crate) fn deliver(&self, figure: Figure) -> Result<(), Failure> {
        let figure = &self.dressed(figure);
        if let Some(path) = &self.plot {
            busy("drawing", || ridge_basis::figures::save(figure, path))?;
        }
        if self.show {
            warn(ridge_basis::plot::show(figure).err());
        }
        Ok(())
    }
}

/// What the figure of a fit or an answer takes too.
#[derive(Args)]
#[command(next_help_heading = "Figure")]
pub(crate) struct ViewFlags {
    /// Any of fit, residuals, coefficients, derivative and parts
    #[arg(long, value_name = "LIST", requires = "figure", value_delimiter = ',', hide_possible_values = true, value_parser = one_of::<PanelKind>(PanelKind::NAMES))]
    panels: Vec<PanelKind>,
    /// The label of x
    #[arg(long, value_name = "TEXT", requires = "figure", allow_hyphen_values = true)]
    x_label: Option<String>,
    /// The label of y
    #[arg(long, value_name = "TEXT", requires = "figure", allow_hyphen_values = true)]
    y_label: Option<String>,
    /// The x that is shown, and that --grid spans: a detail or a forecast
    #[arg(long, value_name = "A:B", allow_hyphen_values = true)]
    pub(crate) x_range: Option<String>,
    /// The y that is shown
    #[arg(long, value_name = "A:B", requires = "figure", allow_hyphen_values = true)]
    y_range: Option<String>,
    /// The x axis
    #[arg(long, value_name = "SCALE", requires = "figure", value_parser = one_of::<AxisScale>(AxisScale::NAMES))]
    x_axis: Option<AxisScale>,
    /// The y axis
    #[arg(long, value_name = "SCALE", requires = "figure", value_parser = one_of::<AxisScale>(AxisScale::NAMES))]
    y_axis: Option<AxisScale>,
    /// How many curves are arranged
    #[arg(long, value_name = "HOW", requires = "figure", value_parser = one_of::<Layout>(Layout::NAMES))]
    pub(crate) layout: Option<Layout>,
}

impl ViewFlags {
    /// `--x-range`, for the columns of `first` or its one `effect`.
    pub(crate) fn x_range(
        &self,
        first: &Labelled,
        effect: Option<usize>,
    ) -> Result<Option<RangeInclusive<f64>>, Failure> {
        let kind = first.columns_asked(effect)[0].kind;
        self.x_range.as_deref().map(|text| interval("--x-range", text, kind)).transpose()
    }

    /// The view of curves with the columns of `first`, in a figure of the size that `figure` sets.
    pub(crate) fn view(
        &self,
        figure: &FigureFlags,
        first: &Labelled,
        query: Option<&Query>,
    ) -> Result<View, Failure> {
        let is_of_y = query.is_none_or(|query| query.derivative == 0 && query.effect.is_none());
        let y_kind = if is_of_y { first.y_column().kind } else { Kind::Number };
        let y_range = self.y_range.as_deref().map(|text| interval("--y-range", text, y_kind)).transpose()?;
        let mut view = View::new().panels(self.panels.iter().copied());
        view = figure.size.into_iter().fold(view, View::size);
        view = self.x_label.iter().fold(view, View::x_label);
        view = self.y_label.iter().fold(view, View::y_label);
        view =
            self.x_range(first, query.and_then(|query| query.effect))?.into_iter().fold(view, View::x_range);
        view = y_range.into_iter().fold(view, View::y_range);
        view = self.x_axis.into_iter().fold(view, View::x_axis);
        Ok(self.y_axis.into_iter().fold(view, View::y_axis))
    }

    /// Delivers the figure of some curves, if one is wanted.
    pub(crate) fn draw(
        &self,
        figure: &FigureFlags,
        overview: Overview,
        first: &Labelled,
        query: Option<&Query>,
    ) -> Result<(), Failure> {
        if !figure.is_wanted() {
            return Ok(());
        }
        let overview =
            self.layout.into_iter().fold(overview.view(self.view(figure, first, query)?), Overview::layout);
        figure.deliver(busy("drawing", || overview.draw())?)
    }
}

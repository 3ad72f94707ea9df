//! The flags of a figure, and where it goes.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use ridge_basis::figures::{AxisScale, View};
use ridge_basis::io::{Kind, check_output};
use ridge_basis::plot::{Figure, Format, Size};

use crate::console::{busy, warn};
use crate::failure::Failure;
use crate::flags::{interval, one_of};

/// The least type that journals take, in points.
const LEGIBLE: f64 = 5.0;

/// What every figure takes.
#[derive(Args)]
#[command(next_help_heading = "Figure", group = ArgGroup::new("figure").multiple(true))]
pub(crate) struct FigureFlags {
    /// Write the figure, as .pdf, .svg or .png
    #[arg(long, value_name = "FILE", group = "figure")]
    pub(crate) plot: Option<PathBuf>,
    /// Open the figure in the system's viewer
    #[arg(long, group = "figure")]
    show: bool,
    /// The figure's heading
    #[arg(long, value_name = "TEXT", requires = "figure", allow_hyphen_values = true)]
    title: Option<String>,
    /// The figure's size in millimetres; a journal's column is 85x60
    #[arg(long, value_name = "WxH", requires = "figure")]
    size: Option<Size>,
    /// The label of x
    #[arg(long, value_name = "TEXT", requires = "figure", allow_hyphen_values = true)]
    x_label: Option<String>,
    /// The label of y
    #[arg(long, value_name = "TEXT", requires = "figure", allow_hyphen_values = true)]
    y_label: Option<String>,
    /// The x that is shown, and that any --grid spans: a detail or a forecast
    #[arg(long, value_name = "A:B", allow_hyphen_values = true)]
    x_range: Option<String>,
    /// The y that is shown
    #[arg(long, value_name = "A:B", requires = "figure", allow_hyphen_values = true)]
    y_range: Option<String>,
    /// The x axis
    #[arg(long, value_name = "SCALE", requires = "figure", value_parser = one_of::<AxisScale>(AxisScale::NAMES))]
    x_axis: Option<AxisScale>,
    /// The y axis
    #[arg(long, value_name = "SCALE", requires = "figure", value_parser = one_of::<AxisScale>(AxisScale::NAMES))]
    y_axis: Option<AxisScale>,
}

impl FigureFlags {
    pub(crate) fn is_wanted(&self) -> bool {
        self.plot.is_some() || self.show
    }

    /// Refuses a range that would set nothing, where no `--grid` takes it.
    pub(crate) fn check_range(&self) -> Result<(), Failure> {
        if self.x_range.is_some() && !self.is_wanted() {
            return Err(Failure::Usage("--x-range applies only to --plot, --show or a --grid".into()));
        }
        Ok(())
    }

    /// Refuses a path that could not take the figure, before any work is done.
    pub(crate) fn check(&self, inputs: &[&Path]) -> Result<(), Failure> {
        if let Some(path) = &self.plot {
            Format::of(path)?;
            check_output(path, inputs)?;
        }
        Ok(())
    }

    /// `--x-range`, for x of this kind.
    pub(crate) fn x_range(&self, kind: Kind) -> Result<Option<RangeInclusive<f64>>, Failure> {
        self.x_range.as_deref().map(|text| interval("--x-range", text, kind)).transpose()
    }

    /// The view, for axes of these kinds.
    pub(crate) fn view(&self, x: Kind, y: Kind) -> Result<View, Failure> {
        let y_range = self.y_range.as_deref().map(|text| interval("--y-range", text, y)).transpose()?;
        let mut view = self.title.iter().fold(View::new(), View::title);
        view = self.size.into_iter().fold(view, View::size);
        view = self.x_label.iter().fold(view, View::x_label);
        view = self.y_label.iter().fold(view, View::y_label);
        view = self.x_range(x)?.into_iter().fold(view, View::x_range);
        view = y_range.into_iter().fold(view, View::y_range);
        view = self.x_axis.into_iter().fold(view, View::x_axis);
        Ok(self.y_axis.into_iter().fold(view, View::y_axis))
    }

    /// Writes the figure and shows it. A missing viewer is only a warning, so that it costs no result.
    pub(crate) fn deliver(&self, figure: &Figure) -> Result<(), Failure> {
        warn_if_illegible(figure);
        if let Some(path) = &self.plot {
            busy("drawing", || ridge_basis::figures::save(figure, path))?;
        }
        if self.show {
            warn(ridge_basis::plot::show(figure).err());
        }
        Ok(())
    }
}

pub(crate) fn warn_if_illegible(figure: &Figure) {
    let points = figure.type_size();
    warn((points < LEGIBLE).then(|| {
        format!("the type is only {points:.1} points; give the figure a larger --size, or fewer panels")
    }));
}

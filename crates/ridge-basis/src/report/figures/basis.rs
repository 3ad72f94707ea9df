//! The figure of a basis.

use ndarray::Array2;
use ridge_basis_basis::{Basis, Span};
use ridge_basis_plot::{Color, Figure, Layer, Panel};
use ridge_basis_ridge::{Data, Points};

use super::axes::{self, Dimension};
use super::fit::MOST_CURVES;
use super::view::View;
use crate::error::Error;

/// About one point for each unit of the page.
const POINTS: usize = 801;

/// The functions of a basis over `span` (PRML figure 3.1). Of very many, an even selection is drawn.
///
/// # Errors
/// The span is empty, or the basis has several x columns.
pub fn basis(basis: &dyn Basis, span: impl Into<Span>) -> Result<Figure<'static>, Error> {
    basis_with(basis, span, &View::new())
}

/// The same as `view` sets it, whose range of x replaces `span`.
///
/// # Errors
/// As [`basis()`], or the view names panels or has a range that cannot be shown.
pub fn basis_with(basis: &dyn Basis, span: impl Into<Span>, view: &View) -> Result<Figure<'static>, Error> {
    view.check_without_panels("the figure of a basis")?;
    let span = view.x.span().unwrap_or(span.into());
    span.validate()?;
    let knee = view.x.knee(span)?;
    let grid = axes::refined(span.grid(POINTS), span, knee);
    Data::check_points(basis, Points::into_rows(&grid))?;
    let mut design = Array2::zeros((grid.len(), basis.count()));
    basis.design(Points::into_rows(&grid), design.view_mut());
    let columns =
        design.columns().into_iter().step_by(basis.count().div_ceil(MOST_CURVES).max(1)).enumerate();
    let lines =
        columns.map(|(index, values)| Layer::line(grid.clone(), values.to_vec()).color(Color::Series(index)));
    let panel = Panel::new(
        Dimension::numbers("x").axis(&view.x, knee),
        Dimension::numbers("φ(x)").viewed_axis(&view.y),
    );
    Ok(view.finish(Figure::stacked(vec![lines.fold(panel, Panel::with)])))
}

//! What a panel's axes span and whether they are labelled, which depends on the other panels but not on the page.

use crate::scale::{Extent, Scale, X_MARGIN, Y_MARGIN};
use crate::{Axis, Figure, Panel};

/// A panel with everything that does not depend on its place.
pub(crate) struct Cell<'a> {
    pub(crate) panel: &'a Panel<'a>,
    pub(crate) x: Scale,
    pub(crate) y: Scale,
    /// Its height over that of the tallest.
    pub(crate) share: f64,
    pub(crate) shows_x: bool,
    pub(crate) shows_y: bool,
}

pub(crate) fn cells<'a>(figure: &'a Figure<'a>) -> Vec<Cell<'a>> {
    let (panels, columns, [x, y]) = (&figure.panels, figure.columns, scales(figure));
    let tallest = panels.iter().map(|panel| panel.height).fold(0.0, f64::max);
    let read_alike = |one: &Axis, other: &Axis| one.label == other.label && one.kind == other.kind;
    let cell = |(index, panel): (usize, &'a Panel<'a>)| {
        let has_same_x = |other: usize| read_alike(&panels[other].x, &panel.x) && x[other] == x[index];
        let has_same_y = |other: usize| {
            read_alike(&panels[other].y, &panel.y)
                && y[other] == y[index]
                && panels[other].height == panel.height
        };
        let ratio = panel.height / tallest;
        Cell {
            panel,
            x: x[index],
            y: y[index],
            share: if ratio.is_nan() { 1.0 } else { ratio.clamp(0.25, 1.0) },
            // A key right below a map would be read as its axis.
            shows_x: panel.map.is_some() || index + columns >= panels.len() || !has_same_x(index + columns),
            shows_y: index % columns == 0 || !has_same_y(index - 1),
        }
    };
    panels.iter().enumerate().map(cell).collect()
}

/// The scale of each panel's x, and of its y.
fn scales(figure: &Figure) -> [Vec<Scale>; 2] {
    let panels = &figure.panels;
    let extents: Vec<_> = panels.iter().map(|panel| Extent::of(panel, &panel.layers)).collect();
    let own = |(panel, &[x, y]): (&Panel, &[Extent; 2])| {
        let sharers =
            panels.iter().zip(&extents).filter(|(other, _)| figure.columns == 1 && other.x == panel.x);
        let x = sharers.fold(x, |extent, (_, [x, _])| extent.union(*x));
        let [x_margin, y_margin] = if panel.map.is_some() { [0.0; 2] } else { [X_MARGIN, Y_MARGIN] };
        (Scale::new(&panel.x, x, x_margin), Scale::new(&panel.y, y, y_margin))
    };
    let (x, y): (Vec<_>, Vec<_>) = panels.iter().zip(&extents).map(own).unzip();
    [x, y].map(|scales| match Scale::common(&scales).filter(|_| figure.facet_labels.is_some()) {
        Some(common) => vec![common; scales.len()],
        None => scales,
    })
}

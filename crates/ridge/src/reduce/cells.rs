//! Many rows with one x column, in cells so short that the rows of one have about the same leverage.

use ndarray::Array1;

use super::panel::Panel;
use super::panels::{self, PER_SCALE};
use super::piece::Stretch;
use crate::kernel::chebyshev::Grid;
use crate::kernel::parallel;
use crate::kernel::scaling::Frame;
use crate::rows::data::Data;

/// A cell stands for its rows if they count for so many of equal weight. Of fewer, one may decide its own fit.
const FEWEST_ROWS: usize = 32;
/// Leverage changes faster than the basis does, above all near the ends of the data. So there are this many
/// cells even for wide functions, if each still gets three times the fewest rows.
const USUAL_CELLS: usize = 512;

/// What a leave-one-out error needs of the rows, for every basis down to a finest scale.
///
/// A cell's equations give the sum of its rows' squared residuals and the sum of their leverages, both
/// exactly. All that is lost is how the leverage changes along the cell.
#[derive(Debug)]
pub struct Cells {
    pub(crate) list: Vec<Cell>,
    pub(crate) frame: Frame,
    /// The rows that no cell stands for.
    pub(crate) loose: Vec<usize>,
}

#[derive(Debug)]
pub(crate) struct Cell {
    pub(crate) stretch: Stretch,
    pub(crate) leftover: f64,
    /// The leverage of its rows, averaged by their squared residuals, over the sum of their leverages.
    pub(crate) share: f64,
}

impl Cells {
    /// `None` if the rows are not independent ones of one x column, or are too few for that to pay.
    pub fn new(data: &Data, finest: f64) -> Option<Self> {
        let (span, most) = (data.span(), data.rows() / FEWEST_ROWS);
        let is_suited = data.x().ncols() == 1 && data.correlation().is_none() && most > USUAL_CELLS / 2;
        let widest = (finest / PER_SCALE).min(span.length() / USUAL_CELLS.min(most / 3) as f64);
        let grid = is_suited.then(|| Grid::covering(span, widest, most))??;
        let panels = panels::read(data, grid);
        let mut sums = vec![[0.0; 2]; grid.count];
        for_each_row(data, grid, |row, panel| {
            let weight = data.root_weight(row).powi(2);
            sums[panel] = [sums[panel][0] + weight, sums[panel][1] + weight * weight];
        });
        let is_full = |panel: usize| sums[panel][0].powi(2) > FEWEST_ROWS as f64 * sums[panel][1];
        let mut loose = Vec::new();
        for_each_row(data, grid, |row, panel| loose.extend((!is_full(panel)).then_some(row)));
        let weights = typical_weights(data, grid, &panels)?;
        let cell = |panel: usize| Cell {
            stretch: Stretch::new(grid.span(panel), &panels[panel]),
            leftover: panels[panel].leftover(),
            share: Some(weights[panel] / sums[panel][0])
                .filter(|share| share.is_normal())
                .unwrap_or(1.0 / panels[panel].rows as f64),
        };
        let list = (0..grid.count).filter(|&panel| is_full(panel)).map(cell).collect();
        Some(Self { list, frame: data.target_frame(), loose })
    }
}

/// Calls `visit` with each row and its panel.
fn for_each_row(data: &Data, grid: Grid, mut visit: impl FnMut(usize, usize)) {
    let mut panels = [0; 512];
    for rows in parallel::pieces(0..data.t().len(), panels.len()) {
        grid.panels_of(&data.columns(rows.clone()).0, &mut panels);
        rows.zip(panels).for_each(|(row, panel)| visit(row, panel as usize));
    }
}

/// The mean weight in each panel, by squared residual. A row's leverage goes as its weight, and the
/// residuals need not bear the weights out.
fn typical_weights(data: &Data, grid: Grid, panels: &[Panel]) -> Option<Vec<f64>> {
    let Some(root_weights) = data.root_weights(0..data.t().len()) else { return Some(vec![1.0; grid.count]) };
    let squares = Array1::from(root_weights).powi(4);
    let twice = panels::read(&Data::new(data.x(), data.t()).ok()?.weights(&squares).ok()?, grid);
    Some(twice.iter().zip(panels).map(|(twice, once)| twice.leftover() / once.leftover()).collect())
}

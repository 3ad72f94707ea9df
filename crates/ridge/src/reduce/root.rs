//! The form in which a summary holds `[1 Φ t]`: a matrix with its Gram matrix, and zeros below the first entry.

use ndarray::{Array1, Array2, ArrayView2, s};

use crate::kernel::block::Block;
use crate::kernel::householder::{fold_leading, fold_rows};
use crate::kernel::matrix::combine_rows;
use crate::kernel::parallel;
use crate::kernel::scaling::column_units;
use crate::kernel::vector::square;

/// The root of `[1 Φ t]`, from that of the same columns less `origin` and divided by `units`.
pub(crate) fn restore(mut root: Array2<f64>, origin: &Array1<f64>, units: &Array1<f64>) -> Array2<f64> {
    for (mut column, &unit) in root.columns_mut().into_iter().zip(units).filter(|(_, unit)| **unit != 1.0) {
        column *= unit;
    }
    let constant = root[[0, 0]];
    root.row_mut(0).scaled_add(constant, origin);
    root
}

/// Rows of `[1 Φ t]` of any size, brought to that form.
pub(super) fn compress(rows: ArrayView2<f64>) -> Array2<f64> {
    let columns = rows.ncols();
    if rows.nrows() < columns {
        return eliminate_constant(rows.as_standard_layout().into_owned());
    }
    let units = column_units(rows);
    let mut triangle = Array2::zeros((columns, columns));
    fold_rows(&mut triangle, (&rows / &units).view());
    triangle * units
}

/// Takes more rows into a triangle that has a last column for each of its targets, and a last row of the
/// lengths that it leaves of them.
pub(crate) fn fold_targets(triangle: &mut Array2<f64>, block: &mut Block) {
    let size = triangle.nrows() - 1;
    fold_leading(triangle.as_slice_mut().expect("stored by rows"), block, size);
    for (length, rest) in triangle.row_mut(size).iter_mut().zip(block.columns()).skip(size) {
        *length = (*length * *length + square(rest)).sqrt();
    }
}

/// Reflects the first column onto its first entry, which centres the other columns below that row.
pub(crate) fn eliminate_constant(mut rows: Array2<f64>) -> Array2<f64> {
    let mut reflector = rows.column(0).to_owned();
    let norm = reflector.dot(&reflector).sqrt();
    reflector[0] += norm;
    reflector /= (norm * reflector[0]).sqrt();
    let shadow = combine_rows(rows.view(), reflector.view());
    parallel::for_rows(rows.view_mut(), |first, mut run| {
        (first..).zip(run.rows_mut()).for_each(|(index, mut row)| row.scaled_add(-reflector[index], &shadow));
    });
    rows.row_mut(0).mapv_inplace(|entry| -entry);
    rows.slice_mut(s![1.., 0]).fill(0.0);
    rows
}

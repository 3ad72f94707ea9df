use ndarray::{Array1, Array2, ArrayView2, Axis, Zip, s};

use super::backend::Svd;
use super::householder::fold_rows;

/// The SVD of a square matrix by one-sided Jacobi rotations.
///
/// Unlike bidiagonalisation, it finds small singular values to full relative accuracy when they come
/// from columns of very different size, as with raw powers of years (Demmel and Veselić 1992).
pub(crate) fn svd(a: ArrayView2<f64>) -> Svd {
    let size = a.ncols();
    // Row j holds column j of A, then column j of V.
    let mut both = ndarray::concatenate![Axis(1), a.t(), Array2::eye(size)].as_standard_layout().into_owned();
    for _sweep in 0..60 {
        let mut settled = true;
        for (p, q) in (0..size).flat_map(|p| (p + 1..size).map(move |q| (p, q))) {
            let (left, right) = both.multi_slice_mut((s![p, ..], s![q, ..]));
            let (l, r) = (left.slice(s![..size]), right.slice(s![..size]));
            let (ll, rr, lr) = (l.dot(&l), r.dot(&r), l.dot(&r));
            if ll.min(rr) > 1e-290 && lr.abs() > 2.0 * f64::EPSILON * ll.sqrt() * rr.sqrt() {
                settled = false;
                let cotangent = (rr - ll) / (2.0 * lr);
                let tangent = cotangent.signum() / (cotangent.abs() + cotangent.hypot(1.0));
                let cosine = tangent.hypot(1.0).recip();
                Zip::from(left)
                    .and(right)
                    .for_each(|l, r| (*l, *r) = (cosine * (*l - tangent * *r), cosine * (*r + tangent * *l)));
            }
        }
        if settled {
            break;
        }
    }
    let lengths: Array1<f64> =
        both.slice(s![.., ..size]).map_axis(Axis(1), |column| column.dot(&column).sqrt());
    let mut order: Vec<_> = (0..size).collect();
    order.sort_by(|&p, &q| lengths[q].total_cmp(&lengths[p]));
    let (both, values) = (both.select(Axis(0), &order).reversed_axes(), lengths.select(Axis(0), &order));
    Svd { u: orthonormal(both.slice(s![..size, ..])), values, v: both.slice(s![size.., ..]).to_owned() }
}

/// The Q of a QR factorisation: the columns normalised, with any that are zero replaced.
fn orthonormal(columns: ArrayView2<f64>) -> Array2<f64> {
    let size = columns.ncols();
    let unit = &columns / &columns.map_axis(Axis(0), |column| column.dot(&column).sqrt().max(1e-145));
    // The triangle of [U I] has Qᵀ in its last columns, spread over the rows that are not zero.
    let mut triangle = Array2::zeros((2 * size, 2 * size));
    fold_rows(&mut triangle, ndarray::concatenate![Axis(1), unit, Array2::eye(size)].view());
    let mut spare = (size..2 * size).filter(|&row| triangle[[row, row]] > 1e-8);
    let rows: Vec<_> = (0..size)
        .map(|row| if triangle[[row, row]] > 0.0 { row } else { spare.next().unwrap_or(row) })
        .collect();
    triangle.slice(s![.., size..]).select(Axis(0), &rows).reversed_axes()
}

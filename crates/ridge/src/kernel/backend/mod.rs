//! The linear-algebra seam: the only place that knows which library does the work.
//!
//! Callers pass finite matrices that are not empty, scaled so that their largest entries are near 1.

#[cfg_attr(feature = "lapack", path = "lapack.rs")]
#[cfg_attr(not(feature = "lapack"), path = "faer.rs")]
mod library;
mod svd;

pub use library::BACKEND;
pub(crate) use library::{add_gram, cholesky, eigen, multiply, svd};
use ndarray::{Array2, ArrayView2};
pub(crate) use svd::Svd;

/// The inverse of an upper triangle with no zero on its diagonal, stored by rows.
pub(crate) fn invert_upper(a: ArrayView2<f64>) -> Array2<f64> {
    let size = a.nrows();
    if size > 48 {
        return library::invert_upper(a);
    }
    // On a small triangle a library's blocking costs more than the arithmetic.
    let mut inverse = vec![0.0; size * size];
    for i in (0..size).rev() {
        let (row, later) = inverse[i * size..].split_at_mut(size);
        row[i] = a[[i, i]].recip();
        for (k, later) in (i + 1..size).zip(later.chunks_exact(size)) {
            let share = a[[i, k]] * row[i];
            row[k..].iter_mut().zip(&later[k..]).for_each(|(entry, later)| *entry -= share * later);
        }
    }
    Array2::from_shape_vec((size, size), inverse).expect("square")
}

#[cfg(test)]
mod tests;

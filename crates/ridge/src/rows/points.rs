use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

/// Anything that holds values of x: one column as a slice, `Vec`, array or 1-D ndarray, or several
/// as a 2-D ndarray or a slice of arrays, with a row for each point. Any strides will do.
pub trait Points<'a> {
    /// A view with a row for each point.
    fn into_rows(self) -> ArrayView2<'a, f64>;
}

macro_rules! one_column {
    ($($(#[$length:ident])? $kind:ty),*) => {$(
        impl<'a $(, const $length: usize)?> Points<'a> for $kind {
            fn into_rows(self) -> ArrayView2<'a, f64> {
                ArrayView1::from(self).insert_axis(Axis(1))
            }
        }
    )*};
}

one_column!(&'a [f64], &'a Vec<f64>, #[N] &'a [f64; N], &'a Array1<f64>);

impl<'a> Points<'a> for ArrayView1<'a, f64> {
    fn into_rows(self) -> ArrayView2<'a, f64> {
        self.insert_axis(Axis(1))
    }
}

impl<'a> Points<'a> for ArrayView2<'a, f64> {
    fn into_rows(self) -> ArrayView2<'a, f64> {
        self
    }
}

impl<'a> Points<'a> for &'a Array2<f64> {
    fn into_rows(self) -> ArrayView2<'a, f64> {
        self.view()
    }
}

impl<'a, const N: usize> Points<'a> for &'a [[f64; N]] {
    fn into_rows(self) -> ArrayView2<'a, f64> {
        ndarray::aview2(self)
    }
}

impl<'a, const N: usize> Points<'a> for &'a Vec<[f64; N]> {
    fn into_rows(self) -> ArrayView2<'a, f64> {
        ndarray::aview2(self)
    }
}

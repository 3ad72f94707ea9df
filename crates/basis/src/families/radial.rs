use fearless_simd::dispatch;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, AsArray, Axis, Ix2, ShapeBuilder, aview1};

use super::linear::MAX_COLUMNS;
use super::ruler::Ruler;
use crate::basis::Basis;
use crate::error::{Error, sized};
use crate::simd::{decays, level};

/// The most centres that a radial basis may have.
pub const MAX_CENTRES: usize = 10_000;

/// Gaussians in several columns, `exp(−Σⱼ ((xⱼ − μⱼ)/wⱼ)²)`: one at each centre μ, with a width for each column.
///
/// ```
/// use ridge_basis_basis::{Basis, Radial};
///
/// let basis = Radial::new(&[[0.0, 0.0], [1.0, 10.0]], &[1.0, 10.0])?;
/// assert!((basis.value(1, &[0.0, 0.0]) - (-2f64).exp()).abs() < 1e-15);
/// # Ok::<(), ridge_basis_basis::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(tag = "kind", rename = "radial")
)]
pub struct Radial {
    inputs: usize,
    rulers: Vec<Ruler>,
    /// The heights of Gaussians of the full widths, of a third and of a ninth, which add up to each function.
    shares: [f64; 3],
    /// For each ruler, the x of every centre.
    centres: Vec<Vec<f64>>,
}

impl Radial {
    /// A Gaussian at each row of `centres`.
    ///
    /// # Errors
    /// There are no centres or more than [`MAX_CENTRES`], one is not finite, or the widths are not one
    /// positive number for each column.
    pub fn new<'a>(centres: impl AsArray<'a, f64, Ix2>, widths: &[f64]) -> Result<Self, Error> {
        let centres = centres.into();
        sized("the number of widths", widths.len(), centres.ncols(), centres.ncols())?;
        sized("the number of centres", centres.nrows(), 1, MAX_CENTRES)?;
        let ruler = |(column, &width)| Ruler { origin: centres[[0, column]], width, ..Ruler::plain(column) };
        let basis = Self::on(widths.iter().enumerate().map(ruler).collect(), [1.0, 0.0, 0.0], centres);
        basis.validate().map(|()| basis)
    }

    /// Sums of three Gaussians, in the columns of `rulers` alone, at each row of `centres`.
    #[doc(hidden)]
    pub fn on(rulers: Vec<Ruler>, shares: [f64; 3], centres: ArrayView2<f64>) -> Self {
        let (inputs, along) = (centres.ncols(), |ruler: &Ruler| centres.column(ruler.column).to_vec());
        Self { inputs, centres: rulers.iter().map(along).collect(), rulers, shares }
    }

    /// The centres, a row each. A column that the functions ignore holds zeros.
    pub fn centres(&self) -> Array2<f64> {
        let mut centres = Array2::zeros((self.count(), self.inputs));
        for (ruler, own) in self.rulers.iter().zip(&self.centres) {
            centres.column_mut(ruler.column).assign(&aview1(own));
        }
        centres
    }

    /// The same shape at other centres.
    #[doc(hidden)]
    #[must_use]
    pub fn moved(&self, centres: ArrayView2<f64>) -> Self {
        Self::on(self.rulers.clone(), self.shares, centres)
    }

    /// How each of its columns is measured.
    #[doc(hidden)]
    pub fn rulers(&self) -> &[Ruler] {
        &self.rulers
    }

    /// A Gaussian's value at a third and a ninth of its widths too, from that at the full widths.
    #[doc(hidden)]
    #[inline(always)]
    pub fn scales(wide: f64) -> [f64; 3] {
        // Smaller values would end as slow subnormal numbers.
        let ninth_power = |value: f64| if value > 1e-7 { value.powi(3).powi(3) } else { 0.0 };
        let third = ninth_power(wide);
        [wide, third, ninth_power(third)]
    }

    /// Each function at each `x` of one column, averaged over what the other columns hold in `rows`.
    #[doc(hidden)]
    pub fn averaged(&self, column: usize, x: &[f64], rows: ArrayView2<f64>) -> Array2<f64> {
        let (mut others, mut own) = (Vec::new(), Vec::new());
        for (index, ruler) in self.rulers.iter().enumerate() {
            if ruler.column == column {
                own.push((index, x.iter().map(|&x| ruler.place(x)).collect()));
            } else {
                others.push((index, ruler.places(rows)));
            }
        }
        let (mut out, mut at_rows) = (Array2::zeros((x.len(), self.count()).f()), vec![0.0; rows.nrows()]);
        for (function, out) in out.columns_mut().into_iter().enumerate() {
            // A Gaussian is a product over the columns, so the others only change its height.
            self.widest(function, &others, &mut at_rows);
            let mut heights = [0.0; 3];
            for scales in at_rows.iter().map(|&wide| Self::scales(wide)) {
                (0..3).for_each(|scale| heights[scale] += scales[scale]);
            }
            let shares =
                std::array::from_fn(|scale| self.shares[scale] * heights[scale] / rows.nrows() as f64);
            let out = out.into_slice().expect("stored by columns");
            self.widest(function, &own, out);
            blend(shares, out);
        }
        out
    }

    /// A function's widest Gaussian at some points, given their places on the rulers of these indices.
    fn widest(&self, function: usize, places: &[(usize, Vec<f64>)], out: &mut [f64]) {
        out.fill(0.0);
        for (index, places) in places {
            let ruler = self.rulers[*index];
            let centre = ruler.place(self.centres[*index][function]);
            dispatch!(level(), _simd => {
                out.iter_mut().zip(places).for_each(|(sum, &place)| *sum += ruler.square(place, centre));
            });
        }
        decays(out);
    }
}

/// Replaces each value of a widest Gaussian by the sum of its three scales.
fn blend(shares: [f64; 3], values: &mut [f64]) {
    dispatch!(level(), _simd => {
        for value in values {
            let [wide, third, ninth] = Radial::scales(*value);
            *value = shares[0] * wide + shares[1] * third + shares[2] * ninth;
        }
    });
}

impl Basis for Radial {
    fn count(&self) -> usize {
        self.centres.first().map_or(0, Vec::len)
    }

    fn value(&self, function: usize, x: &[f64]) -> f64 {
        let x = aview1(x).insert_axis(Axis(0));
        let places: Vec<_> = self.rulers.iter().map(|ruler| ruler.places(x)).enumerate().collect();
        let mut value = [0.0];
        self.widest(function, &places, &mut value);
        blend(self.shares, &mut value);
        value[0]
    }

    fn inputs(&self) -> usize {
        self.inputs
    }

    fn design(&self, x: ArrayView2<f64>, mut out: ArrayViewMut2<f64>) {
        let places: Vec<_> = self.rulers.iter().map(|ruler| ruler.places(x)).enumerate().collect();
        let mut values = vec![0.0; x.nrows()];
        for (function, mut column) in out.columns_mut().into_iter().enumerate() {
            self.widest(function, &places, &mut values);
            blend(self.shares, &mut values);
            column.assign(&aview1(&values));
        }
    }

    fn validate(&self) -> Result<(), Error> {
        sized("the number of x columns", self.inputs, 1, MAX_COLUMNS)?;
        sized("the number of widths", self.rulers.len(), self.centres.len(), self.centres.len())?;
        sized("the number of centres", self.count(), 1, MAX_CENTRES)?;
        for (ruler, centres) in self.rulers.iter().zip(&self.centres) {
            sized("the number of centres", centres.len(), self.count(), self.count())?;
            if let Some(&value) = centres.iter().find(|centre| !centre.is_finite()) {
                return Err(Error::NotFinite { name: "a centre", value });
            }
            ruler.validate(self.inputs)?;
        }
        Ok(())
    }
}

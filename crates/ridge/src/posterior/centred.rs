use std::sync::Arc;

use ndarray::{ArcArray1, Array1, Array2, ArrayView1, ArrayView2, s};

use super::spread::Spread;
use crate::kernel::matrix::by_rows;

/// The curve as `level + (φ − centre)·w`, where the level is independent of the weights. The
/// targets of one design share all that describes it.
#[derive(Debug, Clone)]
pub struct Centred {
    /// The mean of each function over the rows.
    pub centre: ArcArray1<f64>,
    /// Without a free bias the centre is zero, and the level is the bias itself.
    pub level: Option<f64>,
    /// The standard deviation of the level.
    pub bias_sd: f64,
    /// The coefficients that `spread` covers, ascending.
    pub places: Arc<[usize]>,
    /// The factor from each weight of `spread` to its coefficient.
    pub gains: ArcArray1<f64>,
    /// The covariance of the weights.
    pub spread: Spread,
}

impl Centred {
    /// The means of functionals, a row each, and what is left of them for `spread`.
    pub(super) fn apply<'a>(
        &self,
        mean: ArrayView1<f64>,
        rows: &'a mut Array2<f64>,
    ) -> (Array1<f64>, ArrayView2<'a, f64>) {
        let constants = rows.column(0).to_vec();
        if !rows.t().is_standard_layout() {
            *rows = by_rows(std::mem::take(rows).reversed_axes()).reversed_axes();
        }
        let mut means: Vec<_> =
            constants.iter().map(|constant| constant * self.level.unwrap_or(mean[0])).collect();
        // Each column moves left to its index in `spread`, after what stood there has been used.
        let (height, mut kept) = (rows.nrows(), self.places.iter().zip(&self.gains).enumerate().peekable());
        let entries = rows.as_slice_memory_order_mut().expect("functionals are stored by columns");
        for (place, &centre) in self.centre.iter().enumerate() {
            let Some((index, (_, &gain))) = kept.next_if(|(_, (kept, _))| **kept == place) else { continue };
            let weight = if place > 0 { mean[place] } else { 0.0 };
            for ((entry, mean), constant) in
                entries[place * height..][..height].iter_mut().zip(&mut means).zip(&constants)
            {
                let centred = *entry - centre * constant;
                *mean += weight * centred;
                *entry = centred * gain;
            }
            entries.copy_within(place * height..(place + 1) * height, index * height);
        }
        (means.into(), rows.slice(s![.., ..self.places.len()]))
    }

    /// Whether its parts fit each other and so many coefficients.
    pub(super) fn is_sound(&self, size: usize) -> bool {
        self.centre.len() == size
            && self.places.is_sorted_by(|a, b| a < b)
            && self.places.iter().all(|&place| place < size)
            && self.gains.len() == self.places.len()
            && self.gains.iter().all(|&gain| gain >= 0.0 && gain.is_finite())
            && self.spread.is_sound(self.places.len())
    }
}

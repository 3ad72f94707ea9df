//! What the user asks of the noise and the scales, and whether the rows allow it.

use ridge_basis_basis::Warp;
use ridge_basis_ridge::{Data, parallel};

use crate::error::Error;
use crate::noise::kinds::{Noise, Noises};

/// The noise and the scales of a fit. What is `None` is plain for a given basis, and is found by evidence
/// in the automatic fit.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Request {
    /// Exactly these traits of the noise.
    pub noise: Option<Noises>,
    /// Whether the curve is one of ln x.
    pub log_x: Option<bool>,
    /// Whether it is fitted to ln y.
    pub log_y: Option<bool>,
    /// The standard deviation of the noise, if a held β gives it.
    pub noise_sd: Option<f64>,
}

impl Request {
    /// Whether it asks for this trait of the noise.
    pub fn asks(&self, noise: Noise) -> bool {
        self.noise.is_some_and(|noises| noises.contains(noise))
    }

    /// Whether it leaves the rows as they are.
    pub fn is_plain(&self) -> bool {
        self.noise.is_none_or(Noises::is_plain) && self.log_x != Some(true) && self.log_y != Some(true)
    }

    /// The scale of x that it asks for.
    pub fn warp(&self) -> Option<Warp> {
        (self.log_x == Some(true)).then_some(Warp::LOG)
    }

    /// Checks it against itself and the rows.
    ///
    /// # Errors
    /// Two things conflict, or a row has a value that a scale or the noise cannot take.
    pub fn check(&self, data: &Data) -> Result<(), Error> {
        self.noise.map_or(Ok(()), Noises::validate)?;
        let (log_x, log_y, counts) =
            (self.log_x == Some(true), self.log_y == Some(true), self.asks(Noise::Counts));
        let (has_many_columns, is_absolute) = (data.x().ncols() != 1, data.known_noise().is_some());
        let conflicts = [
            (counts && log_y, "counts", "log-y"),
            (counts && data.has_sigma(), "counts", "sigma"),
            (counts && self.noise_sd.is_some(), "counts", "beta"),
            (self.asks(Noise::Varying) && is_absolute, "varying noise", "absolute sigma"),
            (self.asks(Noise::Varying) && has_many_columns, "varying noise", "several x columns"),
            (self.asks(Noise::Correlated) && has_many_columns, "correlated noise", "several x columns"),
            (log_x && has_many_columns, "log-x", "several x columns"),
            (self.noise_sd.is_some() && is_absolute, "beta", "absolute sigma"),
        ];
        if let Some((_, one, other)) = conflicts.into_iter().find(|(holds, ..)| *holds) {
            return Err(Error::Conflict(one, other));
        }
        let refuse = |name, values: ndarray::ArrayView1<f64>, is_wrong: fn(f64) -> bool, needs| {
            let row = (0..values.len()).find(|&row| is_wrong(values[row]) && data.root_weight(row) > 0.0);
            row.map_or(Ok(()), |row| Err(Error::Unsuited { name, row, value: values[row], needs }))
        };
        if log_x {
            refuse("x", data.x().column(0), |x| x <= 0.0, "log-x needs every x above zero")?;
        }
        if log_y {
            refuse("y", data.t(), |t| t <= 0.0, "log-y needs every y above zero; counts noise takes zeros")?;
        }
        if counts {
            refuse("y", data.t(), |t| t < 0.0, "counts cannot be negative")?;
        }
        if counts && data.t_span().high == 0.0 {
            refuse("y", data.t(), |t| t == 0.0, "counts need some y above zero")?;
        }
        Ok(())
    }
}

/// The mean distance between ascending x that differ, with rare wide gaps cut short; `None` if none do.
pub(crate) fn spacing_of(x: &[f64]) -> Option<f64> {
    /// A gap counts up to this many times the upper quartile.
    const WIDEST: f64 = 32.0;
    let (gap, pairs) = (|row: usize| x[row + 1] - x[row], x.len().saturating_sub(1));
    let count = parallel::sum(pairs, |row| f64::from(gap(row) > 0.0)) as usize;
    // Unless most rows repeat an x, the sample needs no pass over them all.
    let (among_rows, among_gaps) =
        if 2 * count > pairs { (pairs.div_ceil(4096), 1) } else { (1, count.div_ceil(4096)) };
    let gaps = (0..pairs).step_by(among_rows).map(gap).filter(|&gap| gap > 0.0);
    let mut sample: Vec<_> = gaps.step_by(among_gaps.max(1)).collect();
    let upper_quartile = sample.len() * 3 / 4;
    let (_, usual, _) =
        (!sample.is_empty()).then(|| sample.select_nth_unstable_by(upper_quartile, f64::total_cmp))?;
    let widest = WIDEST * *usual;
    Some((parallel::sum(pairs, |row| gap(row).min(widest)) / count as f64).max(1e-12 * (x[pairs] - x[0])))
}

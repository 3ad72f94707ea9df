use fearless_simd::{dispatch, f64x4, prelude::*};
use rayon::prelude::*;
use ridge_basis_basis::simd::level;
use ridge_basis_basis::{Basis, Span};

use super::estimate::Estimate;
use crate::kernel::chebyshev::{Grid, Interpolation};
use crate::kernel::memory;
use crate::kernel::parallel::ROWS_A_TASK;
use crate::kernel::scaling::unit_near;

const TERMS: usize = 8;

/// How closely an [`Interpolant`] follows its curve.
#[derive(Clone, Copy)]
pub(crate) struct Care {
    /// The panels to a Gaussian's width.
    per_scale: f64,
    /// The most that the last term of a variance may be, as a share of it.
    tolerance: f64,
}

impl Care {
    /// The first term that is left out of a mean is below 10⁻¹⁶.
    pub(crate) const EXACT: Self = Self { per_scale: 20.0, tolerance: 1e-9 };
    /// It is below 10⁻⁷, which serves for the residuals of rows that have noise.
    const ROUGH: Self = Self { per_scale: 2.0, tolerance: 1e-3 };
}

/// The panels run backwards: a curve's mean and variance as polynomials on each, for many points.
#[derive(Debug)]
pub(crate) struct Interpolant {
    span: Span,
    grid: Grid,
    /// For each panel, the powers' coefficients for the mean and the variance, highest first.
    /// They are NaN where a polynomial would not be accurate.
    panels: Vec<[[f64; 2]; TERMS]>,
    /// The unit of the standard deviation.
    unit: f64,
}

impl Interpolant {
    /// Tabulates `exact` over `span`, or returns `None` if `points` are too few for that to pay.
    ///
    /// `scale_on` gives the curve's finest scale on any part of the span.
    pub(crate) fn new(
        span: Span,
        points: usize,
        Care { per_scale, tolerance }: Care,
        scale_on: impl Fn(Span) -> Option<f64>,
        exact: impl Fn(&[f64]) -> Vec<Estimate>,
    ) -> Option<Self> {
        let most = (points / (4 * TERMS)).min(1 << 17);
        if most < 32 {
            return None;
        }
        // Where there is finer detail than so many panels can follow, there are holes.
        let finest = scale_on(span)? / per_scale;
        let width = finest.max(1.2 * span.length() / most as f64);
        // Many points are worth more panels, as then a hole holds fewer of them.
        let grid = Grid::covering(span, width.min(span.length() / (most / 64).clamp(16, 1024) as f64), most)?;
        let mut usable = Vec::new();
        gather_smooth(
            &grid,
            0..grid.count,
            &|span| scale_on(span).is_some_and(|scale| scale / per_scale >= width),
            &mut usable,
        );
        if usable.len() < grid.count / 2 {
            return None;
        }
        let interpolation = Interpolation::<TERMS>::new();
        let values = exact(
            &usable.iter().flat_map(|&panel| interpolation.nodes_on(grid.span(panel))).collect::<Vec<_>>(),
        );
        let unit = unit_near(values.iter().fold(0.0, |most, value| value.sd.max(most)));
        let mut panels = vec![[[f64::NAN; 2]; TERMS]; grid.count];
        for (&panel, values) in usable.iter().zip(values.chunks_exact(TERMS)) {
            let series = |of: &dyn Fn(&Estimate) -> f64| {
                // Differences from one value keep a large offset out of the higher terms.
                let first = of(&values[0]);
                let mut series = interpolation
                    .to_coefficients
                    .map(|row| row.iter().zip(values).map(|(w, v)| w * (of(v) - first)).sum::<f64>());
                series[0] += first;
                series
            };
            let (mean, variance) = (series(&|value| value.mean), series(&|value| (value.sd / unit).powi(2)));
            if variance[TERMS - 1].abs() <= tolerance * variance[0] {
                let (mean, variance) = (in_powers(mean), in_powers(variance));
                panels[panel] = std::array::from_fn(|k| [mean[TERMS - 1 - k], variance[TERMS - 1 - k]]);
            }
        }
        Some(Self { span, grid, panels, unit })
    }

    /// Looks up points, and says whether it had them all. Where it has not, the standard deviation is NaN.
    pub(crate) fn look_up(&self, x: &[f64], mean: &mut [f64], sd: &mut [f64]) -> bool {
        dispatch!(level(), simd => self.horner(simd, x, mean, sd))
    }

    #[inline(always)]
    fn horner<S: Simd>(&self, simd: S, x: &[f64], mean: &mut [f64], sd: &mut [f64]) -> bool {
        let (gain, mut panels) = (2.0 * self.grid.per_width, [0; 256]);
        for ((x, mean), variance) in x.chunks(256).zip(mean.chunks_mut(256)).zip(sd.chunks_mut(256)) {
            self.grid.panels_of(x, &mut panels);
            for (((&x, &panel), mean), variance) in x.iter().zip(&panels).zip(mean).zip(variance) {
                let u = (x - self.grid.middle(panel as usize)) * gain;
                // The odd and the even powers of both polynomials, side by side.
                let (pairs, square) =
                    (self.panels[panel as usize].as_flattened().as_chunks().0, f64x4::splat(simd, u * u));
                let mut sum = f64x4::load_array(simd, pairs[0]);
                for &pair in &pairs[1..] {
                    sum = sum.mul_add(square, f64x4::load_array(simd, pair));
                }
                let (odd, even) = sum.split();
                [*mean, *variance] = odd.mul_add(u, even).to_array();
            }
        }
        let mut whole = true;
        for (sd, &x) in sd.iter_mut().zip(x) {
            *sd = if (self.span.low <= x) & (x <= self.span.high) { sd.sqrt() * self.unit } else { f64::NAN };
            whole &= !sd.is_nan();
        }
        whole
    }
}

/// The means and the standard deviations of a curve on `basis` at ascending `x`, through an interpolant where that
/// pays. `exact` is asked about ascending points too.
pub(crate) fn tabulated(
    basis: &dyn Basis,
    x: &[f64],
    exact: impl Fn(&[f64]) -> Vec<Estimate>,
) -> [Vec<f64>; 2] {
    let span = Span { low: x[0], high: x[x.len() - 1] };
    let Some(interpolant) =
        Interpolant::new(span, x.len(), Care::ROUGH, |span| basis.finest_scale(span), &exact)
    else {
        return <(_, _)>::from_iter(exact(x).into_iter().map(|estimate| (estimate.mean, estimate.sd))).into();
    };
    let [mut mean, mut sd] = [(); 2].map(|()| memory::zeros(x.len()));
    let runs =
        x.par_chunks(ROWS_A_TASK).zip(mean.par_chunks_mut(ROWS_A_TASK)).zip(sd.par_chunks_mut(ROWS_A_TASK));
    if runs.map(|((x, mean), sd)| interpolant.look_up(x, mean, sd)).filter(|is_whole| !is_whole).count() > 0 {
        let holes: Vec<_> = (0..x.len()).filter(|&row| sd[row].is_nan()).collect();
        for (&row, estimate) in holes.iter().zip(exact(&holes.iter().map(|&row| x[row]).collect::<Vec<_>>()))
        {
            (mean[row], sd[row]) = (estimate.mean, estimate.sd);
        }
    }
    [mean, sd]
}

/// Collects the panels on which `is_smooth` holds, asking of long runs first.
fn gather_smooth(
    grid: &Grid,
    run: std::ops::Range<usize>,
    is_smooth: &dyn Fn(Span) -> bool,
    out: &mut Vec<usize>,
) {
    if is_smooth(grid.span(run.start).join(grid.span(run.end - 1))) {
        out.extend(run);
    } else if run.len() > (grid.count / 512).max(1) {
        let middle = run.start + run.len() / 2;
        gather_smooth(grid, run.start..middle, is_smooth, out);
        gather_smooth(grid, middle..run.end, is_smooth, out);
    }
}

/// A Chebyshev series in powers, constant first. The terms fall so fast that this loses nothing.
fn in_powers(mut series: [f64; TERMS]) -> [f64; TERMS] {
    // Each pass uses Tₖ = 2uTₖ₋₁ − Tₖ₋₂ to take one factor of u out of all but the lowest term.
    for lowest in 0..TERMS - 2 {
        for k in (lowest + 2..TERMS).rev() {
            series[k - 2] -= series[k];
            series[k] *= 2.0;
        }
    }
    series
}

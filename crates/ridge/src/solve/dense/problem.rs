use std::sync::{Arc, OnceLock};

use ndarray::{ArcArray1, Array1, Array2, ArrayRef1, ArrayView1, ArrayView2, Zip, s};
use ridge_basis_basis::{Basis, Bias};

use super::design::Design;
use crate::error::Error;
use crate::kernel::block::Block;
use crate::kernel::householder::fold_rows;
use crate::kernel::matrix::{by_rows, row_lengths};
use crate::kernel::scaling::{ROUNDING, unit_near};
use crate::kernel::{backend, parallel};
use crate::posterior::centred::Centred;
use crate::posterior::coefficients::{Posterior, Storage};
use crate::posterior::spread::Spread;
use crate::reduce::root::fold_targets;
use crate::reduce::solver::Solver;
use crate::reduce::summary::Summary;
use crate::rows::data::Data;
use crate::solve::system::{Solution, Units};

/// The [`System`](crate::System) `min ‖z − Aw‖² + leftover + λ‖w‖²` of a summary, with a free bias removed.
#[derive(Debug, Clone)]
pub struct Dense {
    pub(super) design: Arc<Design>,
    pub(super) z: Array1<f64>,
    pub(super) leftover: f64,
    /// For each column of `A`, its place among the coefficients, where the bias is 0.
    pub(super) places: Arc<[usize]>,
    /// For each, what its function was multiplied by.
    pub(super) gains: ArcArray1<f64>,
    /// A sum of squares at or below this is rounding error.
    exact: f64,
    /// The weighted means of the functions and the target, and `1/Σw`, under a free bias; else zeros.
    pub(super) centre: ArcArray1<f64>,
    pub(super) level: f64,
    pub(super) bias_variance: f64,
    pub(super) units: Units,
}

impl Dense {
    /// States the problem. With `standardize`, the penalty is on columns of unit mean square.
    pub fn new(summary: &Summary, bias: Bias, standardize: bool, solver: Solver) -> Self {
        Self::of_each(summary, 1, bias, standardize, solver).swap_remove(0)
    }

    /// The same for each of `targets`, which are the same independent rows with their own t. They share one
    /// pass over the basis and one decomposition.
    ///
    /// # Errors
    /// As [`Summary::new`].
    pub fn of_targets(
        basis: &dyn Basis,
        targets: &[Data],
        bias: Bias,
        standardize: bool,
        solver: Solver,
    ) -> Result<Vec<Self>, Error> {
        if targets.len() > 1 && targets[0].rows() >= basis.count() + 2 {
            return Ok(Self::of_each(
                &Summary::of_targets(basis, targets)?,
                targets.len(),
                bias,
                standardize,
                solver,
            ));
        }
        let alone = |data| Ok(Self::new(&Summary::new(basis, data, solver)?, bias, standardize, solver));
        targets.iter().map(alone).collect()
    }

    /// The systems of the last so many columns of a summary.
    fn of_each(
        summary: &Summary,
        targets: usize,
        bias: Bias,
        standardize: bool,
        solver: Solver,
    ) -> Vec<Self> {
        let root = &summary.root;
        let (size, free) = (root.ncols() - targets, bias == Bias::Free);
        let (first_row, first, triangular) =
            (usize::from(free), usize::from(bias != Bias::Penalized), root.nrows() == size + 1);
        let (body, count, root_weight) = (root.slice(s![first_row.., first..]), size - first, root[[0, 0]]);

        // A column whose variation is within the rounding error of its mean is constant.
        let lengths = row_lengths(body.t());
        let mean_part = |j: usize| if free { root[[0, j + first]].abs() } else { 0.0 };
        let rounding = Array1::from_shape_fn(lengths.len(), |j| ROUNDING * lengths[j].max(mean_part(j)));
        let varies = |j: usize| lengths[j] > rounding[j].max(1e-307);
        let largest = (0..count).filter(|&j| varies(j)).map(|j| lengths[j]).fold(0.0, f64::max);
        let root_lambda = if standardize { root_weight } else { unit_near(largest) };
        let target_unit = |j: usize| unit_near(lengths[j].max(rounding[j]));
        let factors = Array1::from_shape_fn(lengths.len(), |j| match varies(j) {
            false => 0.0,
            true if j >= count => target_unit(j).recip(),
            true => if standardize { lengths[j] } else { root_lambda }.recip(),
        });
        // A function that the rows do not reach keeps its prior, if there is a scale to give it one.
        let gains = factors
            .slice(s![..count])
            .mapv(|factor| if standardize { factor } else { root_lambda.recip() })
            .into_shared();

        let (a, targets) = if triangular {
            let mut triangle = scale_columns(root.slice(s![first.., first..]), factors.view());
            if bias == Bias::None {
                fold_targets(&mut triangle, &mut Block::of((&body.slice(s![..1, ..]) * &factors).view()));
            }
            split_triangle(&triangle)
        } else {
            let a = scale_columns(body.slice(s![.., ..count]), factors.slice(s![..count]));
            (a, vec![(&body.column(count) * factors[count], 0.0)])
        };
        let means = if free { &root.row(0) / root_weight } else { Array1::zeros(root.ncols()) };
        let total_weight = free.then_some(root_weight * root_weight);
        let design = Arc::new(Design {
            a: a.into(),
            triangular,
            lengths: (&lengths * &factors).slice_move(s![..count]),
            rounding: (&rounding * &factors).slice_move(s![..count]),
            solver,
            rows: summary.rows,
            decomposition: OnceLock::new(),
        });
        let (places, centre) = (Arc::from_iter(first..size), means.slice(s![..size]).to_shared());
        let of_target = |(index, (z, leftover)): (usize, (Array1<f64>, f64))| Self {
            design: Arc::clone(&design),
            z,
            leftover,
            places: Arc::clone(&places),
            gains: gains.clone(),
            exact: (rounding[count + index] / target_unit(count + index)).powi(2),
            centre: centre.clone(),
            level: means[size + index],
            bias_variance: total_weight.map_or(0.0, f64::recip),
            units: Units {
                target: target_unit(count + index),
                root_lambda,
                known_noise: summary.absolute.then_some(summary.typical_sigma),
                rows: summary.rows,
                bias_weight: total_weight,
                ln_det: summary.ln_det,
            },
        };
        targets.into_iter().enumerate().map(of_target).collect()
    }

    pub(super) fn with_columns_scaled(&self, factors: ArrayView1<f64>) -> Self {
        let design = &self.design;
        let kept: Vec<_> = (0..self.places.len()).filter(|&j| factors[j] > 0.0).collect();
        let pick = |values: &ArrayRef1<f64>| Array1::from_iter(kept.iter().map(|&j| values[j] * factors[j]));
        let mut a = Array2::from_shape_fn((design.a.nrows(), kept.len()), |(i, k)| {
            design.a[[i, kept[k]]] * factors[kept[k]]
        });
        let (mut z, mut leftover, mut triangular) = (self.z.clone(), self.leftover, design.triangular);
        // A low rank needs only so many rows, whatever the scaling.
        if let Some(Ok(known)) = design.decomposition.get()
            && !known.left.is_square()
        {
            let (projections, rest) = known.project(&z);
            a = by_rows(backend::multiply(known.left.t(), a.view()));
            (z, leftover, triangular) = (projections, leftover + rest, false);
        }
        if kept.len() < a.nrows() {
            let size = kept.len();
            let mut triangle = Array2::zeros((size + 1, size + 1));
            a.push_column(z.view()).expect("equal heights");
            fold_rows(&mut triangle, a.view());
            let (mut targets, unfitted);
            (a, targets) = split_triangle(&triangle);
            (z, unfitted) = targets.swap_remove(0);
            (leftover, triangular) = (leftover + unfitted, true);
        }
        let gains = pick(&self.gains).into_shared();
        let (places, centre) = (kept.iter().map(|&j| self.places[j]).collect(), self.centre.clone());
        let design = Design {
            a: a.into(),
            triangular,
            lengths: pick(&design.lengths),
            rounding: pick(&design.rounding),
            solver: design.solver,
            rows: design.rows,
            decomposition: OnceLock::new(),
        };
        Self { design: Arc::new(design), z, leftover, places, gains, centre, ..*self }
    }

    pub(crate) fn beyond_rounding(&self, square: f64) -> f64 {
        if square > self.exact { square } else { 0.0 }
    }

    pub(super) fn posterior_of(
        &self,
        solution: Solution<Spread>,
        noise_sd: f64,
        prior_sd: f64,
    ) -> Result<Posterior, Error> {
        let mut mean = Array1::zeros(self.centre.len());
        for ((&place, gain), weight) in self.places.iter().zip(&self.gains).zip(&solution.weights) {
            mean[place] = weight * gain * self.units.target;
        }
        mean[0] += self.level - self.centre.dot(&mean);
        let noise = if noise_sd.is_finite() { noise_sd } else { 1.0 };
        let centred = Centred {
            centre: self.centre.clone(),
            level: (self.bias_variance > 0.0).then_some(self.level),
            bias_sd: self.bias_variance.sqrt() * noise,
            places: Arc::clone(&self.places),
            gains: self.gains.clone(),
            spread: solution.root.scaled(noise, prior_sd),
        };
        Posterior::new(
            mean,
            noise_sd.is_finite().then_some(self.units.target),
            Storage::Centred(Box::new(centred)),
        )
    }
}

/// The matrix with each column multiplied by its factor, stored by rows.
fn scale_columns(matrix: ArrayView2<f64>, factors: ArrayView1<f64>) -> Array2<f64> {
    let mut scaled = Array2::zeros(matrix.dim());
    parallel::for_rows(scaled.view_mut(), |first, mut out| {
        for (row, out) in (first..).zip(out.rows_mut()) {
            Zip::from(out)
                .and(matrix.row(row))
                .and(factors)
                .for_each(|out, entry, factor| *out = entry * factor);
        }
    });
    scaled
}

/// `A`, and each target's `z` and leftover, from such a triangle.
fn split_triangle(triangle: &Array2<f64>) -> (Array2<f64>, Vec<(Array1<f64>, f64)>) {
    let size = triangle.nrows() - 1;
    let a = scale_columns(triangle.slice(s![..size, ..size]), Array1::ones(size).view());
    let split = |target: ArrayView1<f64>| (target.slice(s![..size]).to_owned(), target[size].powi(2));
    (a, triangle.columns().into_iter().skip(size).map(split).collect())
}

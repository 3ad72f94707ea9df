use std::f64::consts::TAU;

use ndarray::{ArcArray2, Array1, Array2, ArrayView1, ArrayView2, Axis, ShapeBuilder, Zip, s};
use ridge_basis_basis::Bias;

use crate::householder::fold_rows;
use crate::posterior::Centred;
use crate::spread::{Spread, row_lengths};
use crate::survey::unit_near;
use crate::{Error, Posterior, Solver, Spectrum, Summary, backend, parallel};

/// What rounding leaves of a column that is exactly fitted, relative to its length.
const ROUNDING: f64 = 32.0 * f64::EPSILON;

/// The penalised problem `min ‖z − Aw‖² + leftover + λ‖w‖²` of a summary, with a free bias removed.
///
/// Everything is scaled to be near 1, so its λ, α and β are in its own [`Units`].
#[derive(Debug, Clone)]
pub struct System {
    /// An upper triangle if it is square and `triangular`.
    pub(crate) a: ArcArray2<f64>,
    pub(crate) z: Array1<f64>,
    pub(crate) leftover: f64,
    pub(crate) triangular: bool,
    /// For each column of `a`, its place among the coefficients, where the bias is 0.
    pub(crate) places: Vec<usize>,
    /// For each coefficient, what its function was multiplied by; zero if it is left out.
    pub(crate) gains: Array1<f64>,
    /// For each column of `a`, its length, and how much of that may be rounding error.
    pub(crate) lengths: Array1<f64>,
    pub(crate) rounding: Array1<f64>,
    /// A sum of squares at or below this is rounding error.
    pub(crate) exact: f64,
    /// The weighted means of the functions and the target, and `1/Σw`, under a free bias; else zeros.
    pub(crate) centre: Array1<f64>,
    pub(crate) level: f64,
    pub(crate) bias_variance: f64,
    pub(crate) solver: Solver,
    rows: usize,
    units: Units,
}

/// How a [`System`]'s numbers relate to the user's, and what else the evidence needs of it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Units {
    /// One unit of the target.
    pub target: f64,
    /// One unit of √λ.
    pub root_lambda: f64,
    /// The σ of a typical row, in the user's units, if it was given as absolute.
    pub known_noise: Option<f64>,
    /// The rows, less one for a free bias.
    pub freedom: f64,
    /// The terms of the log evidence that depend on neither α nor β.
    pub constant: f64,
}

impl Units {
    /// The units of `rows` rows. Under a free bias, `total_weight` is the sum of their weights.
    pub fn new(target: f64, rows: usize, total_weight: Option<f64>, known_noise: Option<f64>) -> Self {
        let freedom = (rows - usize::from(total_weight.is_some())) as f64;
        let contrasts = total_weight.map_or(0.0, |total| (total / rows as f64).ln());
        let constant = -freedom * (TAU.ln() / 2.0 + target.ln()) - contrasts / 2.0;
        Self { target, root_lambda: 1.0, known_noise, freedom, constant }
    }
}

/// All that the evidence needs to know of the solution at one λ.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Terms {
    /// The effective number of penalised parameters, γ (PRML 3.91).
    pub gamma: f64,
    /// The weighted residual sum of squares, `‖t − Φm‖²`.
    pub rss: f64,
    /// `‖m‖²`.
    pub weight_square: f64,
    /// `λ‖m‖²`, which stays finite as λ grows without bound.
    pub penalty: f64,
    /// `ln det A − M ln α`, which is `Σ ln(1 + sᵢ²/λ)`.
    pub ln_det: f64,
}

/// The weights at one λ, and the shape of their uncertainty.
#[derive(Debug, Clone)]
pub struct Solution {
    /// What the evidence needs.
    pub terms: Terms,
    /// The weights, in the system's units.
    pub weights: Array1<f64>,
    /// How many independent directions the data reach, a free bias aside.
    pub rank: usize,
    /// `(AᵀA + λI)⁻¹`.
    pub(crate) spread: Spread,
}

impl Solution {
    /// The diagonal of `(AᵀA + λI)⁻¹`.
    pub fn diagonal(&self) -> Array1<f64> {
        self.spread.diagonal()
    }
}

impl System {
    /// States the problem. With `standardize`, the penalty is on columns of unit mean square.
    pub fn new(summary: &Summary, bias: Bias, standardize: bool, solver: Solver) -> Self {
        let root = &summary.root;
        let (target, free, triangular) = (root.ncols() - 1, bias == Bias::Free, root.is_square());
        let (first_row, first) = (usize::from(free), usize::from(bias != Bias::Penalized));
        let (body, count, root_weight) = (root.slice(s![first_row.., first..]), target - first, root[[0, 0]]);

        // A column whose variation is within the rounding error of its mean is constant.
        let lengths = row_lengths(body.t());
        let mean_part = |j: usize| if free { root[[0, j + first]].abs() } else { 0.0 };
        let rounding = Array1::from_shape_fn(count + 1, |j| ROUNDING * lengths[j].max(mean_part(j)));
        let varies = |j: usize| lengths[j] > rounding[j].max(1e-307);
        let largest = (0..count).filter(|&j| varies(j)).map(|j| lengths[j]).fold(0.0, f64::max);
        let root_lambda = if standardize { root_weight } else { unit_near(largest) };
        let target_unit = unit_near(lengths[count].max(rounding[count]));
        let factors = Array1::from_shape_fn(count + 1, |j| match varies(j) {
            false => 0.0,
            true if j == count => target_unit.recip(),
            true => if standardize { lengths[j] } else { root_lambda }.recip(),
        });
        let mut gains = Array1::zeros(target);
        // A function that the rows do not reach keeps its prior, if there is a scale to give it one.
        gains.slice_mut(s![first..]).assign(
            &factors.slice(s![..count]).mapv(|factor| if standardize { factor } else { root_lambda.recip() }),
        );

        let (a, z, leftover) = if triangular {
            let mut triangle = scale_columns(root.slice(s![first.., first..]), factors.view());
            if bias == Bias::None {
                fold_rows(&mut triangle, (&body.slice(s![..1, ..]) * &factors).view());
            }
            split_triangle(&triangle)
        } else {
            (
                scale_columns(body.slice(s![.., ..count]), factors.slice(s![..count])),
                &body.column(count) * factors[count],
                0.0,
            )
        };
        let means = if free { &root.row(0) / root_weight } else { Array1::zeros(root.ncols()) };
        let total_weight = free.then_some(root_weight * root_weight);
        let units = Units::new(
            target_unit,
            summary.rows,
            total_weight,
            summary.absolute.then_some(summary.typical_sigma),
        );
        Self {
            a: a.into(),
            z,
            leftover,
            triangular,
            places: (first..target).collect(),
            gains,
            exact: (rounding[count] / target_unit).powi(2),
            lengths: (lengths * &factors).slice_move(s![..count]),
            rounding: (rounding * &factors).slice_move(s![..count]),
            centre: means.slice(s![..target]).to_owned(),
            level: means[target],
            bias_variance: total_weight.map_or(0.0, f64::recip),
            solver,
            rows: summary.rows,
            units: Units { root_lambda, ..units },
        }
    }

    /// Its units.
    pub fn units(&self) -> Units {
        self.units
    }

    /// How many rows it stands for.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// How many penalised weights there are.
    pub fn columns(&self) -> usize {
        self.places.len()
    }

    /// The same problem with column j multiplied by `factors[j]`, which divides its prior precision by
    /// the square of that. Columns with a factor of zero are dropped.
    pub fn rescaled(&self, factors: ArrayView1<f64>) -> Self {
        let kept: Vec<_> = (0..self.columns()).filter(|&j| factors[j] > 0.0).collect();
        let pick = |values: &Array1<f64>| kept.iter().map(|&j| values[j] * factors[j]).collect();
        let mut a = Array2::from_shape_fn((self.a.nrows(), kept.len()), |(i, k)| {
            self.a[[i, kept[k]]] * factors[kept[k]]
        });
        let (mut z, mut leftover, mut triangular) = (self.z.clone(), self.leftover, self.triangular);
        if kept.len() < a.nrows() {
            let size = kept.len();
            let mut triangle = Array2::zeros((size + 1, size + 1));
            a.push_column(z.view()).expect("equal heights");
            fold_rows(&mut triangle, a.view());
            let unfitted;
            (a, z, unfitted) = split_triangle(&triangle);
            (leftover, triangular) = (leftover + unfitted, true);
        }
        let mut gains = self.gains.clone();
        self.places.iter().zip(factors).for_each(|(&place, factor)| gains[place] *= factor);
        let (places, centre) = (kept.iter().map(|&j| self.places[j]).collect(), self.centre.clone());
        let (lengths, rounding) = (pick(&self.lengths), pick(&self.rounding));
        Self { a: a.into(), z, leftover, triangular, places, gains, lengths, rounding, centre, ..*self }
    }

    /// The ridge solution `(ΦᵀΦ + λI) w = Φᵀt` (PRML 3.28); at λ = 0, the one of least norm.
    ///
    /// # Errors
    /// The decomposition does not converge.
    pub fn solve(&self, lambda: f64) -> Result<Solution, Error> {
        let ordinary = lambda == 0.0 || (1e-200..1e200).contains(&lambda);
        match (ordinary && self.solver != Solver::Svd).then(|| self.safe_inverse()).flatten() {
            Some(inverse) => Ok(self.back_substitute(lambda, inverse)),
            None => Ok(Spectrum::new(self)?.solve(lambda)),
        }
    }

    /// The triangle's inverse, if that shows it to be of full rank by a wide margin.
    fn safe_inverse(&self) -> Option<Array2<f64>> {
        let invertible =
            self.triangular && !self.a.is_empty() && self.a.diag().iter().all(|&entry| entry > 1e-100);
        let inverse = invertible.then(|| backend::invert_upper(self.a.view()))?;
        let rows = inverse.rows().into_iter().zip(&self.rounding);
        (rows.map(|(row, rounding)| row.dot(&row) * rounding * rounding).sum::<f64>() < 1e-6)
            .then_some(inverse)
    }

    /// Folds `√λ I` into the triangle. This is Cholesky's solution without its squared condition.
    fn back_substitute(&self, lambda: f64, mut inverse: Array2<f64>) -> Solution {
        let size = self.columns();
        let mut triangle = Array2::zeros((size + 1, size + 1));
        triangle.slice_mut(s![..size, ..size]).assign(&self.a);
        triangle.slice_mut(s![..size, size]).assign(&self.z);
        if lambda > 0.0 {
            let mut prior = Array2::zeros((size, size + 1).f());
            prior.diag_mut().fill(lambda.sqrt());
            fold_rows(&mut triangle, prior.view());
            inverse = backend::invert_upper(triangle.slice(s![..size, ..size]));
        }
        let mut weights = triangle.slice(s![..size, size]).to_owned();
        for j in (0..size).rev() {
            let known = triangle.slice(s![j, j + 1..size]).dot(&weights.slice(s![j + 1..]));
            weights[j] = (weights[j] - known) / triangle[[j, j]];
        }
        let misfit = if lambda > 0.0 { (self.a.dot(&weights) - &self.z).pow2().sum() } else { 0.0 };
        let weight_square = weights.dot(&weights);
        let terms = Terms {
            gamma: (size as f64 - lambda * inverse.fold(0.0, |sum, entry| sum + entry * entry)).max(0.0),
            rss: misfit + self.beyond_rounding(self.leftover),
            weight_square,
            penalty: lambda * weight_square,
            ln_det: triangle.diag().iter().take(size).map(|entry| (entry * entry / lambda).ln()).sum(),
        };
        Solution { terms, weights, rank: size, spread: Spread::Dense { root: inverse } }
    }

    pub(crate) fn beyond_rounding(&self, square: f64) -> f64 {
        if square > self.exact { square } else { 0.0 }
    }

    /// The posterior (PRML 3.53, 3.54) of a solution, given `1/√β` and `1/√α` in the system's units.
    ///
    /// # Errors
    /// A coefficient is too large for a double.
    pub fn posterior(&self, solution: Solution, noise_sd: f64, prior_sd: f64) -> Result<Posterior, Error> {
        let mut mean = Array1::zeros(self.gains.len());
        for (&place, weight) in self.places.iter().zip(&solution.weights) {
            mean[place] = weight * self.gains[place] * self.units.target;
        }
        mean[0] += self.level - self.centre.dot(&mean);
        let noise = if noise_sd.is_finite() { noise_sd } else { 1.0 };
        let centred = Centred {
            centre: self.centre.clone(),
            level: (self.bias_variance > 0.0).then_some(self.level),
            bias_sd: self.bias_variance.sqrt() * noise,
            places: self.places.clone(),
            gains: self.gains.select(Axis(0), &self.places),
            spread: solution.spread.scaled(noise, prior_sd),
        };
        Posterior::centred(mean, centred, noise_sd.is_finite().then_some(self.units.target))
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

/// `A`, `z` and the leftover, from the triangle of `[Φ t]`.
fn split_triangle(triangle: &Array2<f64>) -> (Array2<f64>, Array1<f64>, f64) {
    let size = triangle.nrows() - 1;
    let a = scale_columns(triangle.slice(s![..size, ..size]), Array1::ones(size).view());
    (a, triangle.slice(s![..size, size]).to_owned(), triangle[[size, size]].powi(2))
}

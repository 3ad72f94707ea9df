//! The banded solver with its dense border, against the normal equations of the whole design.

use std::sync::Arc;

use ndarray::{Array1, Array2, Axis, aview1, s};
use ridge_basis::{Basis, Bias, Gaussian, Joined, Polynomial, Span};
use ridge_basis_ridge::{
    Band, Banded, Correlation, Frame, Mixture, Patches, Path, Reading, Rows, System, Whitening,
};

use crate::oracle::{Random, design, invert, sine, with_constant};

const LAMBDA: f64 = 0.3;
const FRAME: Frame = Frame { level: 3.0, unit: 2.0 };
const CORRELATION: Correlation = Correlation { length: 0.004, share: 0.7 };
/// The band leaves out the tails of functions, and what the filter has forgotten of them.
const TOLERANCE: f64 = 1e-7;

/// Uneven, weighted rows with a gap, and three targets.
struct Problem {
    x: Vec<f64>,
    root_weights: Vec<f64>,
    targets: Vec<Vec<f64>>,
    correlation: Option<Correlation>,
    basis: Joined,
}

impl Problem {
    fn new(rows: usize, correlation: Option<Correlation>) -> Self {
        let mut random = Random::new(1);
        let mut x = random.uniform(rows);
        x.retain(|x| !(0.4..0.55).contains(x));
        x.sort_by(f64::total_cmp);
        let root_weights = random.uniform(x.len()).iter().map(|share| 0.5 + share).collect();
        let targets =
            [1.0, 3.0, 7.0].map(|turns| random.observe(&x, |x| turns + sine(turns * x), 0.2)).to_vec();
        let band = Gaussian::spanning(0.0..=1.0, 90, 0.015).unwrap();
        let border = Polynomial::spanning(0.0..=1.0, 3).unwrap();
        Self { x, root_weights, targets, correlation, basis: Joined::new([border.into(), band.into()]) }
    }

    fn rows(&self, target: usize) -> Rows<'_> {
        Rows { x: &self.x, t: &self.targets[target], root_weights: Some(&self.root_weights) }
    }

    fn points(&self, target: usize) -> Patches {
        let mut patches = Patches::new(FRAME, self.correlation);
        patches.push_points(self.rows(target));
        patches
    }

    /// The lower Cholesky factor of the rows' correlation matrix.
    fn factor(&self) -> Array2<f64> {
        let mut factor = Array2::<f64>::eye(self.x.len());
        let Some(Correlation { length, share }) = self.correlation else { return factor };
        for row in 0..self.x.len() {
            for column in 0..=row {
                let known = factor.slice(s![row, ..column]).dot(&factor.slice(s![column, ..column]));
                factor[[row, column]] = if row == column {
                    (1.0 - known).sqrt()
                } else {
                    (share * ((self.x[column] - self.x[row]) / length).exp() - known)
                        / factor[[column, column]]
                };
            }
        }
        factor
    }

    /// Weights the rows, and makes them independent.
    fn whiten(&self, columns: Array2<f64>) -> Array2<f64> {
        let (factor, mut white) = (self.factor(), columns * aview1(&self.root_weights).insert_axis(Axis(1)));
        for row in 0..self.x.len() {
            let known = factor.slice(s![row, ..row]).dot(&white.slice(s![..row, ..]));
            let own = (&white.row(row) - known) / factor[[row, row]];
            white.row_mut(row).assign(&own);
        }
        white
    }

    /// Its rows as twenty stretches.
    fn stretches(&self) -> Patches {
        let mut patches = Patches::new(FRAME, self.correlation);
        let first_in = |stretch: u32| self.x.partition_point(|&x| x < f64::from(stretch) / 20.0);
        let runs = (0..20).map(|stretch| first_in(stretch)..first_in(stretch + 1));
        runs.filter(|rows| !rows.is_empty())
            .for_each(|rows| patches.push_stretch(self.rows(0).slice(rows), None));
        patches
    }

    /// Solves densely, with each penalised column multiplied by its factor.
    fn solve(&self, target: usize, bias: Bias, factors: &Array1<f64>) -> Dense {
        let plain = design(&self.basis, &self.x);
        let mut design = self.whiten(if bias == Bias::None { plain } else { with_constant(&plain) });
        let free = usize::from(bias == Bias::Free);
        design.slice_mut(s![.., free..]).zip_mut_with(factors, |entry, factor| *entry *= factor);
        let t = self
            .whiten((&aview1(&self.targets[target]) / FRAME.unit).insert_axis(Axis(1)))
            .remove_axis(Axis(1));
        let mut precision = design.t().dot(&design);
        precision.diag_mut().slice_mut(s![free..]).mapv_inplace(|square| square + LAMBDA);
        let (covariance, ln_det) = invert(&precision);
        let mean = covariance.dot(&design.t().dot(&t));
        let ln_bias_weight = if bias == Bias::Free { precision[[0, 0]].ln() } else { 0.0 };
        let leverages = (design.dot(&covariance) * &design).sum_axis(Axis(1));
        Dense {
            weights: mean.slice(s![free..]).to_owned(),
            variances: covariance.diag().slice(s![free..]).to_owned(),
            residuals: t - design.dot(&mean),
            gamma: leverages.sum() - free as f64,
            leverages,
            ln_det: ln_det - factors.len() as f64 * LAMBDA.ln() - ln_bias_weight,
        }
    }
}

struct Dense {
    weights: Array1<f64>,
    variances: Array1<f64>,
    residuals: Array1<f64>,
    leverages: Array1<f64>,
    gamma: f64,
    ln_det: f64,
}

fn assert_near<'a>(name: &str, got: impl Into<ndarray::ArrayView1<'a, f64>>, want: &Array1<f64>) {
    let got = got.into();
    assert_eq!(got.len(), want.len(), "{name}");
    for (got, want) in got.iter().zip(want) {
        assert!((got - want).abs() < TOLERANCE * want.abs().max(1.0), "{name}: {got} for {want}");
    }
}

fn assert_solves(system: &Banded, want: &Dense) {
    let solution = System::solve(system, LAMBDA).unwrap();
    assert_near("weights", &solution.weights, &want.weights);
    assert_near("variances", &system.variances(&solution), &want.variances);
    let (rss, penalty) = (want.residuals.dot(&want.residuals), LAMBDA * want.weights.dot(&want.weights));
    let (terms, quick) = (solution.terms, system.terms_but_gamma(LAMBDA));
    let got = [terms.gamma, terms.rss, terms.penalty, terms.ln_det, quick.misfit(), quick.ln_det];
    assert_near(
        "terms",
        &got,
        &ndarray::array![want.gamma, rss, penalty, want.ln_det, rss + penalty, want.ln_det],
    );
}

fn assert_solves_each_row(problem: &Problem) {
    let patches = problem.points(0);
    for bias in [Bias::Free, Bias::Penalized, Bias::None] {
        let system = Banded::new(&patches, &problem.basis, bias, None);
        let factors = Array1::from_shape_fn(system.columns(), |column| 0.2 + (column % 5) as f64 / 2.0);
        let (system, want) = (system.rescaled(factors.view()), problem.solve(0, bias, &factors));
        assert_solves(&system, &want);
        let fitted = system.fitted(&System::solve(&system, LAMBDA).unwrap(), &patches, &problem.basis);
        assert_near("residuals", &fitted.residuals, &want.residuals);
        assert_near("leverages", &fitted.leverages, &want.leverages);
        let ln_det = 2.0 * problem.factor().diag().ln().sum();
        assert_near("ln det of the rows", &[system.units().ln_det], &ndarray::array![ln_det]);
    }
}

#[test]
fn independent_rows_are_solved_as_by_dense_algebra() {
    // Fifty rows are fewer than the functions.
    for rows in [50, 400] {
        assert_solves_each_row(&Problem::new(rows, None));
    }
}

#[test]
fn correlated_rows_are_solved_as_by_dense_algebra() {
    for rows in [50, 400] {
        for length in [CORRELATION.length, 0.2] {
            assert_solves_each_row(&Problem::new(rows, Some(Correlation { length, ..CORRELATION })));
        }
    }
}

#[test]
fn targets_that_share_a_design_each_get_their_own_solution() {
    for correlation in [None, Some(CORRELATION)] {
        let problem = Problem::new(400, correlation);
        let patches = [0, 1, 2].map(|target| problem.points(target));
        let systems = Banded::of_targets(&patches.each_ref(), &problem.basis, Bias::Free, None);
        assert_eq!(systems.len(), patches.len());
        for (target, system) in systems.iter().enumerate() {
            assert_solves(system, &problem.solve(target, Bias::Free, &Array1::ones(problem.basis.count())));
        }
    }
}

#[test]
fn stretches_stand_for_their_rows() {
    for correlation in [None, Some(CORRELATION)] {
        let mut problem = Problem::new(600, correlation);
        problem.basis = Joined::new([Gaussian::spanning(0.0..=1.0, 24, 0.1).unwrap().into()]);
        let patches = problem.stretches();
        let system = Banded::new(&patches, &problem.basis, Bias::Free, None);
        assert_solves(&system, &problem.solve(0, Bias::Free, &Array1::ones(problem.basis.count())));
    }
}

/// The normal equations against the filter, which the tests above hold to dense algebra.
fn assert_band_agrees(patches: Patches, basis: &Joined, gain: f64) {
    let factors = Array1::from_shape_fn(basis.count(), |column| gain * (0.2 + (column % 5) as f64 / 2.0));
    let system = Banded::new(&patches, basis, Bias::Free, None).rescaled(factors.view());
    let want = System::solve(&system, 1.0).unwrap();
    let fitted = system.fitted(&want, &patches, basis);
    let (band, gains) = (Band::new(Arc::new(patches), Arc::new(basis.clone())), factors.to_vec());
    let (got, quick) = (band.solve(&gains).unwrap(), band.misfit_and_ln_det(&gains));
    let (means, gammas): (Vec<_>, Vec<_>) =
        got.weights.iter().map(|weight| (weight.mean, weight.gamma)).unzip();
    assert_near("means", &means, &(&want.weights * &factors));
    assert_near("gammas", &gammas, &(1.0 - system.variances(&want)));
    assert_near("residuals", &got.fitted().residuals, &fitted.residuals.into());
    assert_near("leverages", &got.fitted().leverages, &fitted.leverages.into());
    let (ours, theirs) = (got.terms, want.terms);
    assert_near(
        "terms",
        &[ours.gamma, ours.rss, ours.penalty, ours.ln_det, quick.misfit(), quick.ln_det],
        &ndarray::array![
            theirs.gamma,
            theirs.rss,
            theirs.penalty,
            theirs.ln_det,
            theirs.misfit(),
            theirs.ln_det
        ],
    );

    let span = Span::from(0.0..=1.0);
    let posteriors = [system.posterior(want, 1.0, 0.0).unwrap(), got.posterior(1.0).unwrap()];
    let curves = posteriors.map(|posterior| Mixture::of(basis, posterior, FRAME.unit, vec![span]));
    // Many points go through an interpolant, which is rough in the spread by design.
    for (x, tolerance) in [(span.grid(70), TOLERANCE), (span.grid(100_000), 1e-4)] {
        let [mean, spread] = got.along(&x).unwrap();
        for curve in &curves {
            let want = curve.along(&x, Reading::VALUE);
            assert_near("curve", &mean, &want.iter().map(|at| at.mean).collect());
            let mut misses =
                spread.iter().zip(&want).map(|(spread, at)| (spread * FRAME.unit / at.sd - 1.0).abs());
            assert!(misses.all(|miss| miss < tolerance), "spread at {} points", x.len());
        }
    }
}

#[test]
fn the_normal_equations_agree_with_the_filter() {
    for correlation in [None, Some(CORRELATION)] {
        // The most rows make several tasks.
        for rows in [50, 400, 12_000] {
            let problem = Problem::new(rows, correlation);
            assert_band_agrees(problem.points(0), &problem.basis, 1.0);
        }
        let wide = Joined::new([Gaussian::spanning(0.0..=1.0, 24, 0.1).unwrap().into()]);
        assert_band_agrees(Problem::new(600, correlation).stretches(), &wide, 1.0);
        let global = Joined::new([Polynomial::spanning(0.0..=1.0, 5).unwrap().into()]);
        assert_band_agrees(Problem::new(40_000, correlation).points(0), &global, 1.0);
    }
}

#[test]
fn a_prior_too_wide_for_the_normal_equations_is_solved_all_the_same() {
    let wide = Joined::new([Gaussian::spanning(0.0..=1.0, 24, 0.3).unwrap().into()]);
    let (patches, gains) = (Problem::new(400, None).points(0), vec![1e8; wide.count()]);
    let want = Banded::new(&patches, &wide, Bias::Free, None).rescaled(aview1(&gains)).misfit_and_ln_det();
    let got = Band::new(Arc::new(patches), Arc::new(wide)).solve(&gains).unwrap().terms;
    assert_near("terms", &[got.misfit(), got.ln_det], &ndarray::array![want.misfit(), want.ln_det]);
}

#[test]
fn correlations_side_by_side_whiten_as_dense_algebra_does() {
    let correlations =
        std::array::from_fn(|k| Correlation { length: 0.001 * 2f64.powi(k as i32), share: 0.12 * k as f64 });
    let mut problem = Problem::new(100, None);
    problem.root_weights.fill(1.0);
    let rows: Vec<_> = (0..problem.x.len())
        .map(|row| [problem.x[row], problem.targets[0][row], problem.targets[1][row]])
        .collect();
    let got = Whitening::of(correlations, std::slice::from_ref(&rows));
    for (k, correlation) in correlations.into_iter().enumerate() {
        problem.correlation = Some(correlation);
        let squares = problem.whiten(ndarray::aview2(&rows).to_owned()).pow2().sum_axis(Axis(0));
        let want = ndarray::array![-problem.factor().diag().ln().sum(), squares[1], squares[2]];
        assert_near("sums", &[got.ln_scales[k], got.squares[0][k], got.squares[1][k]], &want);
    }
}

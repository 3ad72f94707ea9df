//! The solvers of a table against the Gaussian density of its rows, written out in full.

use ridge_basis::ndarray::{Array1, Array2, Axis, s};
use ridge_basis_basis::{Factor, Radial, Ruler, Term};
use ridge_basis_ridge::{Design, Dual, Normal, Whitened};

use crate::{Random, assert_below, rms, saddle};

/// `ln det C` and `C⁻¹t`, by elimination.
fn eliminated(mut matrix: Array2<f64>, mut t: Array1<f64>) -> (f64, Array1<f64>) {
    for pivot in 0..t.len() {
        for row in (0..t.len()).filter(|&row| row != pivot) {
            let (share, above) =
                (matrix[[row, pivot]] / matrix[[pivot, pivot]], matrix.row(pivot).to_owned());
            matrix.row_mut(row).scaled_add(-share, &above);
            t[row] -= share * t[pivot];
        }
    }
    (matrix.diag().ln().sum(), t / matrix.diag())
}

/// A line in the first column, Gaussians of width 0.3 in the second, and the levels of the third.
fn terms() -> Vec<Whitened> {
    let centres = Array2::from_shape_fn((15, 3), |(index, _)| index as f64 / 10.0 - 0.2);
    let gaussians = Radial::on(vec![Ruler::plain(1).widened(0.3)], [1.0, 0.0, 0.0], centres.view());
    let levels = Factor { column: 2, levels: vec![0, 1] };
    [Term::Line(Ruler::plain(0)), Term::Gaussians(gaussians), Term::Levels(levels)]
        .map(|term| Whitened::new(term).unwrap())
        .into()
}

fn rulers() -> [Ruler; 3] {
    [Ruler::plain(0), Ruler::plain(1), Ruler { is_factor: true, ..Ruler::plain(2) }]
}

/// x, t and weights.
fn rows(count: usize) -> (Array2<f64>, Array1<f64>, Array1<f64>) {
    let mut random = Random::new(1);
    let mut x = random.table(count, 3);
    x.column_mut(2).mapv_inplace(f64::round);
    let t = random.observe(&x, saddle, 0.3);
    (x, t, random.table(count, 1).remove_axis(Axis(1)) + 0.5)
}

/// That of the [`terms`] with these variances, and of noise of the last.
fn covariance(x: &Array2<f64>, weights: &Array1<f64>, [line, bend, level, noise]: [f64; 4]) -> Array2<f64> {
    Array2::from_shape_fn((x.nrows(), x.nrows()), |(i, j)| {
        line * x[[i, 0]] * x[[j, 0]]
            + bend * (-((x[[i, 1]] - x[[j, 1]]) / 0.3).powi(2)).exp()
            + level * f64::from(x[[i, 2]] == x[[j, 2]])
            + f64::from(i == j) * noise / weights[i]
    })
}

#[test]
fn the_normal_equations_give_the_density_and_the_mean_of_the_rows() {
    const FLAT: f64 = 1e6;
    let (x, t, weights) = rows(40);
    let design = Design::new(x.view(), terms(), &rulers());
    let normal = Normal::new(&design, t.as_slice().unwrap(), weights.to_vec());
    let solved = normal.solve(&[2.0, 5.0, 0.5]).unwrap();
    let (ln_det, pull) = eliminated(covariance(&x, &weights, [2.0, 5.0, 0.5, 1.0]) + FLAT, t.clone());
    assert_below((solved.ln_det - (ln_det - FLAT.ln() + weights.ln().sum())).abs(), 1e-4);
    assert_below((solved.balances.iter().map(|own| own.energy).sum::<f64>() - t.dot(&pull)).abs(), 1e-4);
    assert_below(rms(Array1::from(normal.curve(&design, &solved)) - (&t - pull / &weights)), 1e-5);

    let without = normal.of_terms(&[0, 2]).solve(&[2.0, 0.5]).unwrap();
    let cost =
        |own: &ridge_basis_ridge::Solved| own.ln_det + own.balances.iter().map(|own| own.energy).sum::<f64>();
    assert_below((solved.gain_of(1..16, 1.0) - (cost(&without) - cost(&solved)) / 2.0).abs(), 1e-8);
}

#[test]
fn the_grid_agrees_with_every_function_at_every_row() {
    let (x, t, mut weights) = rows(3_000);
    weights.slice_mut(s![1_500..]).fill(0.0);
    let curve = |count: usize| {
        let design = Design::new(x.slice(s![..count, ..]), terms(), &rulers());
        // From other weights, so that the sums are corrected too.
        let (t, mut before) = (&t.as_slice().unwrap()[..count], weights.to_vec());
        (before[3], before[7]) = (0.0, 9.0);
        let normal = Normal::new(&design, t, before[..count].to_vec());
        let normal = normal.revised(&design, t, weights.slice(s![..count]).to_vec());
        Array1::from(normal.curve(&design, &normal.solve(&[2.0, 5.0, 0.5]).unwrap())).slice_move(s![..1_500])
    };
    assert_below(rms(curve(3_000) - curve(1_500)), 1e-4);
}

#[test]
fn the_dual_has_the_density_of_the_rows_and_its_slopes() {
    let (x, t, weights) = rows(30);
    // The variances of the terms, the scales and the noise, and then the widths.
    let point = [2.0, 0.5, 0.3, 1.0, 0.4, 0.2, 0.1, 1.5, 2.0];
    let density = |[line, bend, level, wide, third, ninth, noise, across, between]: [f64; 9]| {
        let surface = Array2::from_shape_fn((30, 30), |(i, j)| {
            let square = ((x[[i, 0]] - x[[j, 0]]) / across).powi(2)
                + f64::from(x[[i, 2]] != x[[j, 2]]) / between.powi(2);
            wide * (-square).exp() + third * (-9.0 * square).exp() + ninth * (-81.0 * square).exp()
        });
        let (ln_det, pull) =
            eliminated(covariance(&x, &weights, [line, bend, level, noise]) + surface + 10.0, t.clone());
        -(ln_det + t.dot(&pull)) / 2.0
    };
    let widened = [rulers()[0].widened(point[7]), rulers()[2].widened(point[8])];
    let got =
        Dual::new(x.clone(), t.clone(), weights.clone(), &terms()).slopes(&point[..7], &widened).unwrap();
    assert_below((got.ln_evidence - density(point)).abs(), 1e-5);
    let slopes = got.balances.iter().map(|own| (own.energy - own.freedom) / 2.0).chain(got.by_width);
    for (index, slope) in slopes.enumerate() {
        let moved = |step: f64| {
            density(std::array::from_fn(|own| point[own] * (step * f64::from(own == index)).exp()))
        };
        assert_below((slope - (moved(1e-4) - moved(-1e-4)) / 2e-4).abs(), 1e-5);
    }
}

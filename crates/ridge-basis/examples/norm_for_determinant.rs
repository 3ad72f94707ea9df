//! PRML's figure 3.14 as it would be with `ln‖A‖` in place of `ln det A`, for `docs/prml.md`:
//! `cargo run --features io,plot --example norm_for_determinant -- FIGURE.svg`.

use ridge_basis::io::{ReadOptions, read};
use ridge_basis::ndarray::Array2;
use ridge_basis::plot::{Axis, Color, Figure, Layer, Panel};
use ridge_basis::{Bias, Error, Fit, figures};

const ALPHA: f64 = 0.005;
const BETA: f64 = 11.1;

/// For each degree from 0 to 9, the log evidence and its variant with the Frobenius norm.
fn curves() -> Result<(Vec<f64>, Vec<f64>), Error> {
    let table = read(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/data/prml.csv"), &ReadOptions::default())?;
    let at_degree = |degree: usize| {
        let model = Fit::monomial()
            .degree(degree)
            .bias(Bias::Penalized)
            .alpha(ALPHA)
            .beta(BETA)
            .fit(&table.x, &table.y)?;
        let (tuning, rows) = (model.tuning(), table.y.len() as f64);
        let design = Array2::from_shape_fn((table.y.len(), degree + 1), |(row, power)| {
            table.x[[row, 0]].powi(power as i32)
        });
        let a = BETA * design.t().dot(&design) + ALPHA * Array2::<f64>::eye(degree + 1);
        let penalty = ALPHA * model.coefficients().iter().map(|weight| weight * weight).sum::<f64>();
        // Equation 3.86, with the norm.
        let precisions = (degree + 1) as f64 * ALPHA.ln() + rows * (BETA / std::f64::consts::TAU).ln();
        let with_norm = (precisions - BETA * tuning.rss() - penalty - a.pow2().sum().sqrt().ln()) / 2.0;
        Ok((tuning.log_evidence, with_norm))
    };
    (0..=9).map(at_degree).collect()
}

fn main() -> Result<(), Error> {
    let (evidence, with_norm) = curves()?;
    println!("ln det A: {evidence:.2?}\nln |A|:   {with_norm:.2?}");
    let degrees: Vec<f64> = (0..=9).map(f64::from).collect();
    let mut panel = Panel::new(Axis::integer("degree"), Axis::linear("log evidence"));
    for (index, (label, values)) in
        [("with ln det A", &evidence), ("with ln ‖A‖", &with_norm)].into_iter().enumerate()
    {
        let color = Color::Series(index);
        panel = panel
            .with(Layer::line(&degrees, values).color(color).label(label))
            .with(Layer::points(&degrees, values).color(color));
    }
    std::env::args().nth(1).map_or(Ok(()), |path| figures::save(&Figure::stacked(vec![panel]), path))
}

#[test]
fn the_norm_moves_the_peak_from_degree_four_to_three() {
    let peak = |values: Vec<f64>| (0..values.len()).max_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap();
    let (evidence, with_norm) = curves().unwrap();
    assert_eq!((peak(evidence), peak(with_norm)), (4, 3));
}

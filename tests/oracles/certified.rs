//! Least squares on the linear regression sets of NIST's Statistical Reference Datasets.
//!
//! The files in `nist/` are a work of the US government, in the public domain:
//! <https://www.itl.nist.gov/div898/strd/lls/lls.shtml>.

use ndarray::{Array1, Array2, s};
use ridge_basis::{Bias, Fit};
use serde::Deserialize;

/// The relative error allowed: ten of the fifteen certified digits.
const TOLERANCE: f64 = 1e-10;

#[derive(Deserialize)]
struct Certified {
    name: String,
    degree: usize,
    intercept: bool,
    coefficients: Vec<f64>,
    coefficient_sd: Vec<f64>,
    residual_sd: f64,
}

fn table(name: &str) -> Array2<f64> {
    let path = format!("{}/tests/oracles/nist/{name}.csv", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path).unwrap();
    let cells = text.lines().skip(1).flat_map(|line| line.split(','));
    let (values, rows): (Vec<f64>, _) =
        (cells.map(|cell| cell.parse().unwrap()).collect(), text.lines().count() - 1);
    Array2::from_shape_vec((rows, values.len() / rows), values).unwrap()
}

fn assert_certified(name: &str, got: &Array1<f64>, want: &[f64]) {
    assert_eq!(got.len(), want.len(), "{name}");
    for (got, &want) in got.iter().zip(want) {
        let size = if want == 0.0 { 1.0 } else { want.abs() };
        assert!((got - want).abs() <= TOLERANCE * size, "{name}: {got} for {want}");
    }
}

#[test]
fn least_squares_gives_the_certified_values() {
    let sets: Vec<Certified> = serde_json::from_str(include_str!("nist/certified.json")).unwrap();
    assert_eq!(sets.len(), 11);
    for set in sets {
        let table = table(&set.name);
        let (x, t) = (table.slice(s![.., ..-1]), table.slice(s![.., -1]));
        let settings = if set.degree == 1 { Fit::linear() } else { Fit::polynomial().degree(set.degree) };
        let bias = if set.intercept { Bias::Free } else { Bias::None };
        let model = settings.bias(bias).lambda(0.0).fit(x, t).unwrap();
        let (coefficients, sd) = match model.powers() {
            Some(powers) => (powers.coefficients, powers.sd),
            None => (model.coefficients(), model.coefficient_sd()),
        };
        assert_certified(&set.name, &coefficients, &set.coefficients);
        assert_certified(&set.name, &sd, &set.coefficient_sd);
        assert_certified(&set.name, &ndarray::array![model.noise_sd()], &[set.residual_sd]);
    }
}

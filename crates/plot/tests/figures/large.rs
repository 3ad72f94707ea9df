use ridge_basis_plot::Layer;

use crate::read::{Square, alone, grid, plain, unit_square};

const ROWS: usize = 400_001;

fn noise(count: usize, seed: u64) -> Vec<f64> {
    let next = |state: &u64| Some(state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407));
    std::iter::successors(next(&seed), next).take(count).map(|state| state as f64 / u64::MAX as f64).collect()
}

#[test]
fn one_outlier_among_many_rows_is_shown() {
    let x = grid(ROWS);
    let mut y: Vec<f64> = noise(ROWS, 1).iter().map(|u| 0.2 * u).collect();
    y[300_000] = 0.85;
    let small = vec![0.02; ROWS];
    for layer in [
        Layer::points(&x, &y),
        Layer::error_bars(&x, &y, &small),
        Layer::stems(&x, &y),
        Layer::line(&x, &y),
        Layer::band(&x, &small, &y),
    ] {
        let square = Square::of(layer);
        let is_near = |x: f64, y| [-0.0007, 0.0, 0.0007].iter().any(|step| square.is_marked(x + step, y));
        assert!(is_near(0.75, 0.849) || is_near(0.75, 0.7));
        assert!(is_near(0.35, 0.11) && !is_near(0.35, 0.849));
    }
}

#[test]
fn an_svg_stays_small_however_the_rows_are_scattered() {
    for count in [3000, 30_000, 90_000, ROWS] {
        let (x, y) = (noise(count, 1), noise(count, 2));
        let small = vec![1e-4; count];
        for layer in [Layer::points(&x, &y), Layer::error_bars(&x, &y, &small), Layer::line(&x, &y)] {
            assert!(alone(plain().with(layer)).to_svg().len() < 1_000_000);
        }
    }
}

#[test]
fn a_thinned_line_keeps_its_gaps_and_turns() {
    let angles = grid(ROWS).into_iter().map(|t| t * std::f64::consts::TAU);
    let (x, y): (Vec<f64>, Vec<f64>) = angles.map(|a| (0.5 + 0.35 * a.cos(), 0.5 + 0.35 * a.sin())).unzip();
    let y: Vec<f64> = y.into_iter().map(|y| if y < 0.2 { f64::NAN } else { y }).collect();
    let square = Square::of(Layer::line(x, y));
    assert!(square.is_marked(0.5, 0.85) && square.is_marked(0.15, 0.5) && square.is_marked(0.85, 0.5));
    assert!(!square.is_marked(0.55, 0.5) && !square.is_marked(0.55, 0.2) && !square.is_marked(0.5, 0.15));
}

#[test]
fn a_thinned_band_crosses_a_view_that_holds_none_of_its_rows() {
    let x: Vec<f64> = (0..ROWS).map(|i| 3.0 * i as f64 - 301.0).collect();
    let high: Vec<f64> = x.iter().map(|x| x.abs().min(1e3) / 4.0).collect();
    let square = Square::of(Layer::band(x, vec![0.0; ROWS], high));
    assert!(square.is_marked(0.55, 0.35) && !square.is_marked(0.55, 0.42));
}

#[test]
fn the_thread_count_does_not_change_a_figure() {
    let (x, y) = (grid(ROWS), noise(ROWS, 3));
    for layer in [Layer::points(&x, &y), Layer::line(&x, &y), Layer::band(&x, &x, &y)] {
        let figure = unit_square(layer);
        let draw = |threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| figure.to_svg())
        };
        assert!(draw(1) == draw(5));
    }
}

//! The automatic fit on curves whose truth is known: `cargo bench --bench accuracy`.
//!
//! For each, the curve's root-mean-square error in units of the noise, and how often its 95% band holds
//! the truth.

#[expect(dead_code, reason = "shared with the benchmarks of speed")]
mod common;

use std::f64::consts::TAU;

use ridge_basis::Span;

type Curve = fn(f64) -> f64;

fn bump(x: f64, centre: f64, width: f64) -> f64 {
    (-((x - centre) / width).powi(2)).exp()
}

fn counts(x: f64) -> f64 {
    50.0 + 5000.0 * bump(x, 0.3, 0.008) + 800.0 * bump(x, 0.6, 0.012)
}

const CASES: [(&str, usize, Curve, Curve); 12] = [
    ("sine", 15, |x| (TAU * x).sin(), |_| 0.2),
    ("sine", 200, |x| (TAU * x).sin(), |_| 0.2),
    ("line", 30, |x| x, |_| 0.1),
    ("steep exponential", 20, |x| (5.0 * x).exp(), |_| 0.02),
    ("one clean peak", 40, |x| bump(x, 0.52, 0.06), |_| 0.003),
    ("kink", 100, |x| (x - 0.37).abs(), |_| 0.01),
    ("step", 200, |x| x + f64::from(x > 0.43), |_| 0.1),
    ("noise that grows", 200, |x| (9.0 * x).sin(), |x| 0.02 + 0.5 * x * x),
    ("chirp", 400, |x| (x * (1.0 - x)).sqrt() * (TAU * 1.05 / (x + 0.1)).sin(), |_| 0.05),
    ("counts with peaks", 500, counts, |x| counts(x).sqrt()),
    ("trend and cycle", 600, |x| 3.0 * x * x + 0.3 * (TAU * 40.0 * x).sin(), |_| 0.2),
    ("faint narrow peak", 1500, |x| x + 0.3 * bump(x, 0.4, 0.005), |_| 0.1),
];

fn main() -> Result<(), ridge_basis::Error> {
    const REPEATS: usize = 40;
    let (mut random, grid) = (common::Random::new(), Span::from(0.0..=1.0).grid(1000));
    println!("| curve | rows | error over noise | covered |\n| --- | --: | --: | --: |");
    for (name, rows, truth, noise) in CASES {
        let (x, mut square, mut covered) = (Span::from(0.0..=1.0).grid(rows), 0.0, 0.0);
        for _ in 0..REPEATS {
            let t: Vec<_> = x.iter().map(|&x| truth(x) + noise(x) * random.normal()).collect();
            let band = ridge_basis::fit(&x, &t)?.predict(&grid)?;
            for ((&x, mean), sd) in grid.iter().zip(band.mean).zip(band.sd) {
                square += ((mean - truth(x)) / noise(x)).powi(2);
                covered += f64::from((mean - truth(x)).abs() < 1.96 * sd);
            }
        }
        let count = (REPEATS * grid.len()) as f64;
        println!("| {name} | {rows} | {:.2} | {:.0}% |", (square / count).sqrt(), 100.0 * covered / count);
    }
    Ok(())
}

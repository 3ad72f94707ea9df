//! A basis of one's own: `cargo run --release --example fourier`.

use std::f64::consts::TAU;

use ridge_basis::{Basis, Data, Error, Fit, Model, Span};

/// A cosine and a sine for each harmonic of a period.
#[derive(Clone)]
struct Fourier {
    period: f64,
    harmonics: usize,
}

impl Basis for Fourier {
    fn count(&self) -> usize {
        2 * self.harmonics
    }

    fn value(&self, function: usize, x: &[f64]) -> f64 {
        let angle = TAU * (function / 2 + 1) as f64 * x[0] / self.period;
        if function.is_multiple_of(2) { angle.cos() } else { angle.sin() }
    }

    /// Optional: with it, the time for many rows no longer depends on the basis.
    fn finest_scale(&self, _: Span) -> Option<f64> {
        Some(3.0 * self.period / (TAU * self.harmonics as f64))
    }
}

fn fit_tides() -> Result<Model<Fourier>, Error> {
    let mut random = fastrand::Rng::with_seed(1);
    let hours: Vec<f64> = (0..100_000).map(|_| 240.0 * random.f64()).collect();
    let level = |hour: &f64| {
        3.0 + 1.5 * (TAU * hour / 12.0).sin() + 0.4 * (TAU * hour / 24.0).cos() + random.f64() - 0.5
    };
    let levels: Vec<f64> = hours.iter().map(level).collect();

    // One precision for each function drops most harmonics that are not there.
    Fit::new().ard().fit_basis(Fourier { period: 24.0, harmonics: 6 }, &Data::new(&hours, &levels)?)
}

fn main() -> Result<(), Error> {
    let model = fit_tides()?;
    println!("coefficients, constant first: {:.3}", model.coefficients());
    println!("rising by {:.3} an hour at midnight", model.derivative(1, &[0.0])?.mean[0]);
    Ok(())
}

#[test]
fn the_two_harmonics_are_recovered() {
    let model = fit_tides().unwrap();
    let truth = [3.0, 0.4, 0.0, 0.0, 1.5].into_iter().chain([0.0; 8]);
    assert!(model.coefficients().iter().zip(truth).all(|(got, want)| (got - want).abs() < 0.005));
    assert!((model.derivative(1, &[0.0]).unwrap().mean[0] - 1.5 * TAU / 12.0).abs() < 0.005);
}

//! The three routes from rows to a fit, over rows and basis sizes: `cargo bench --bench solvers`.
//!
//! Add `--features openblas-system` for the LAPACK back end. Each case also prints how far its curve is
//! from the one of Householder QR and an SVD.

mod common;

use std::time::Duration;

use criterion::{BenchmarkId, Criterion};
use ridge_basis::{BACKEND, Fit, Solver, Span};

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group(BACKEND);
    group.sample_size(10).warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
    let (mut random, grid) = (common::Random::new(), Span::from(0.0..=1.0).grid(201));
    for rows in [1_000, 100_000, 1_000_000] {
        let x = random.uniform(rows);
        let t = random.noisy_sine(&x);
        // Four spacings wide and barely penalised: ill-conditioned enough to tell the routes apart.
        for count in [10, 51, 200] {
            let settings =
                Fit::gaussian().range(0.0..=1.0).count(count).width(4.0 / count as f64).lambda(1e-10);
            let fit = |solver| settings.solver(solver).fit(&x, &t).expect("a valid fit");
            let curve = |solver| fit(solver).predict(&grid).expect("finite points").mean;
            let reference = curve(Solver::Svd);
            for (name, solver) in [("normal", Solver::Normal), ("svd", Solver::Svd), ("auto", Solver::Auto)] {
                let difference = (curve(solver) - &reference).fold(0.0, |most, entry| entry.abs().max(most));
                println!("{name}/{rows}x{count} differs from svd by {difference:.0e}");
                group.bench_function(BenchmarkId::new(name, format!("{rows}x{count}")), |bencher| {
                    bencher.iter(|| fit(solver))
                });
            }
        }
    }
    group.finish();
    criterion.final_summary();
}

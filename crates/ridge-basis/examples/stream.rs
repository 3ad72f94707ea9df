//! Streams chunks on several threads, and merges their serialised summaries:
//! `cargo run --release --features serde --example stream`.

use ridge_basis::{Error, Gaussian, Model, Regression};

/// Summarises a million rows in a few kilobytes, as another machine might.
fn worker(basis: Gaussian, seed: u64) -> Result<String, Error> {
    let (mut stream, mut random) = (Regression::new(basis), fastrand::Rng::with_seed(seed));
    for _chunk in 0..100 {
        let x: Vec<f64> = (0..10_000).map(|_| 10.0 * random.f64()).collect();
        let t: Vec<f64> = x.iter().map(|x| x.sin() + random.f64() - 0.5).collect();
        stream.observe(&x, &t)?;
    }
    stream.to_json()
}

fn fit_all() -> Result<Model<Gaussian>, Error> {
    // The basis is fixed before any row is seen, so the range of x must be known.
    let basis = Gaussian::spanning(-1.0..=11.0, 20, 1.0)?;
    let workers: Vec<_> = (0..4).map(|seed| std::thread::spawn(move || worker(basis, seed))).collect();
    let mut all = Regression::new(basis);
    for worker in workers {
        all.merge(&Regression::from_json(&worker.join().expect("a worker does not panic")?)?)?;
    }
    all.evidence()
}

fn main() -> Result<(), Error> {
    let model = fit_all()?;
    let at = model.predict(&[1.0])?;
    println!("from {} rows, sin 1 = {:.4} ± {:.4}", model.tuning().rows, at.mean[0], at.sd[0]);
    Ok(())
}

#[test]
fn the_merged_fit_has_every_row() {
    let model = fit_all().unwrap();
    assert_eq!(model.tuning().rows, 4_000_000);
    assert!((model.predict(&[1.0]).unwrap().mean[0] - 1f64.sin()).abs() < 0.003);
}

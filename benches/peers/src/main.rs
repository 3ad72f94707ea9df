//! The Rust side of `compare.py`: `peers JOB X Y COLUMNS` times one job on raw little-endian doubles,
//! and prints its best time and its answer as JSON.

use std::error::Error;
use std::time::Instant;

use linfa::prelude::{Dataset, Fit as _};
use ridge_basis::ndarray::{Array1, Array2};
use ridge_basis::{Bias, Data, Fit, Over, Span, Sweep};
use smartcore::linalg::basic::arrays::Array;
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::linear::ridge_regression::{RidgeRegression, RidgeRegressionParameters};

type Outcome<T> = Result<T, Box<dyn Error>>;

fn doubles(path: &str) -> Outcome<Vec<f64>> {
    Ok(std::fs::read(path)?.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect())
}

/// The best time of as many runs as fit in a second, and the last result.
fn best<T, E: Error + 'static>(mut job: impl FnMut() -> Result<T, E>) -> Outcome<(f64, T)> {
    let (start, mut least) = (Instant::now(), f64::INFINITY);
    loop {
        let run = Instant::now();
        let result = job()?;
        least = least.min(run.elapsed().as_secs_f64());
        if start.elapsed().as_secs_f64() > 1.0 {
            return Ok((least, result));
        }
    }
}

fn run(job: &str, x: Array2<f64>, y: Array1<f64>) -> Outcome<(f64, Vec<f64>)> {
    let gaussians = |count: usize| {
        Fit::gaussian().range(0.0..=1.0).count(count).width(1.5 / (count - 1) as f64).bias(Bias::None)
    };
    let raw = Fit::linear().standardize(false);
    let curve = |settings: Fit| -> Outcome<_> {
        let (seconds, model) = best(|| settings.fit(&x, &y))?;
        Ok((seconds, model.predict(&Span::from(0.05..=0.95).grid(19))?.mean.to_vec()))
    };
    let weights = |settings: Fit| {
        best(|| settings.fit(&x, &y))
            .map(|(seconds, model)| (seconds, model.coefficients().to_vec().split_off(1)))
    };
    match job.split_once(':').unwrap_or((job, "")) {
        ("gaussians", count) => curve(gaussians(count.parse()?)),
        ("automatic", _) => curve(Fit::new()),
        ("stack", count) => {
            // Here the one column holds x, and the many hold the curves.
            let (settings, curves) = (gaussians(count.parse()?), x.t().as_standard_layout().into_owned());
            let (seconds, models) = best(|| settings.fit_targets(&y, curves.t()))?;
            Ok((seconds, models[0].predict(&Span::from(0.05..=0.95).grid(19))?.mean.to_vec()))
        }
        ("ridge", lambda) => weights(raw.lambda(lambda.parse()?)),
        ("evidence", _) => weights(raw),
        ("penalty", _) => Ok((0.0, raw.fit(&x, &y)?.tuning().lambda.into_iter().collect())),
        ("predict", count) => {
            let model = gaussians(count.parse()?).fit(&x, &y)?;
            let (seconds, band) = best(|| model.predict(&x))?;
            Ok((
                seconds,
                band.mean.iter().take(50).chain(band.predictive_sd.iter().take(50)).copied().collect(),
            ))
        }
        ("path", _) => {
            let sweep = Sweep::new(1e-3, 1e6, 100);
            let (seconds, scan) = best(|| raw.scan(&Data::new(&x, &y)?, Over::Lambda, sweep))?;
            Ok((seconds, scan.points.iter().filter_map(|point| Some(point.fit.as_ref()?.1)).collect()))
        }
        ("linfa", _) => {
            let x = linfa_ndarray::Array2::from_shape_fn(x.dim(), |index| x[index]);
            let data = Dataset::new(x, linfa_ndarray::Array1::from(y.to_vec()));
            best(|| linfa_linear::LinearRegression::new().fit(&data))
                .map(|(seconds, model)| (seconds, model.params().to_vec()))
        }
        ("smartcore", lambda) => {
            // Without its own standardisation smartcore fits no constant; the data are centred.
            let settings =
                RidgeRegressionParameters::default().with_alpha(lambda.parse::<f64>()?).with_normalize(false);
            let (x, y) =
                (DenseMatrix::new(x.nrows(), x.ncols(), x.t().iter().copied().collect(), true)?, y.to_vec());
            let (seconds, model) = best(|| RidgeRegression::fit(&x, &y, settings.clone()))?;
            Ok((seconds, model.coefficients().iterator(0).copied().collect()))
        }
        _ => Err(format!("no job {job}").into()),
    }
}

fn main() -> Outcome<()> {
    let [_, job, x, y, columns] = <[String; 5]>::try_from(std::env::args().collect::<Vec<_>>())
        .map_err(|_| "usage: peers JOB X Y COLUMNS")?;
    let y = Array1::from(doubles(&y)?);
    let (seconds, answer) = run(&job, Array2::from_shape_vec((y.len(), columns.parse()?), doubles(&x)?)?, y)?;
    println!("{}", serde_json::json!({"seconds": seconds, "answer": answer}));
    Ok(())
}

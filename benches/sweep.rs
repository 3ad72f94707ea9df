//! Every feature of the library on inputs of many shapes, a line each, to find the worst gap:
//! `cargo bench --bench sweep [-- WORD]`.

mod common;

use std::hint::black_box;
use std::time::Instant;

use ndarray::{Array2, aview1, s};
use ridge_basis::{Basis, Data, Fit, Gaussian, Noise, Over, Regression, Select, Span, Sweep};

use crate::common::Random;

/// Prints the best time of as many runs as fit in a third of a second.
fn time<T, E: std::fmt::Debug>(name: String, rows: usize, mut job: impl FnMut() -> Result<T, E>) {
    if std::env::args().skip(1).any(|word| !word.starts_with('-') && !name.contains(&word)) {
        return;
    }
    let (start, mut best) = (Instant::now(), f64::INFINITY);
    while start.elapsed().as_secs_f64() < 0.3 {
        let run = Instant::now();
        black_box(job().expect("a valid job"));
        best = best.min(run.elapsed().as_secs_f64());
    }
    println!("{name:<56}{:>12.3} ms{:>12.1} ns a row", best * 1e3, best * 1e9 / rows as f64);
}

#[derive(Clone)]
struct Fourier(usize);

impl Basis for Fourier {
    fn count(&self) -> usize {
        self.0
    }

    fn value(&self, function: usize, x: &[f64]) -> f64 {
        (std::f64::consts::PI * (function + 1) as f64 * x[0]).cos()
    }

    fn finest_scale(&self, _: Span) -> Option<f64> {
        Some(1.0 / self.0 as f64)
    }
}

fn gaussians(count: usize) -> Fit {
    Fit::gaussian().count(count).width(1.5 / count as f64)
}

fn one_column(rows: usize, random: &mut Random) {
    let x = random.uniform(rows);
    let (t, weights) = (random.noisy_sine(&x), random.uniform(rows));
    let case = |name: &str| format!("{rows} rows, {name}");
    time(case("only reading the arrays"), rows, || Data::new(&x, &t));
    for count in [5, 51, 300, 2000].into_iter().filter(|&count| count <= 300 || rows <= 100_000) {
        time(case(&format!("{count} gaussians")), rows, || gaussians(count).fit(&x, &t));
        time(case(&format!("{count} sigmoids")), rows, || {
            Fit::sigmoid().count(count).scale(0.5 / count as f64).fit(&x, &t)
        });
        time(case(&format!("degree {count}")), rows, || Fit::polynomial().degree(count).fit(&x, &t));
        time(case(&format!("{count} of one's own")), rows, || {
            Fit::new().fit_basis(Fourier(count), &Data::new(&x, &t)?)
        });
    }
    let mut sorted = x.clone();
    sorted.sort_by(f64::total_cmp);
    let clustered = x.iter().map(|x| x.powi(12)).collect();
    let repeated = x.iter().map(|x| (x * 20.0).round() / 20.0).collect();
    for (layout, x) in
        [("shuffled", x.clone()), ("sorted", sorted), ("clustered", clustered), ("repeated", repeated)]
    {
        let t = random.noisy_sine(&x);
        time(case(&format!("{layout}, 51 gaussians")), rows, || gaussians(51).fit(&x, &t));
        time(case(&format!("{layout}, automatic")), rows, || ridge_basis::fit(&x, &t));
    }
    let both = Array2::from_shape_fn((rows, 2), |(row, column)| [x[row], t[row]][column]);
    time(case("strided"), rows, || gaussians(51).fit(both.column(0), both.column(1)));
    time(case("weighted"), rows, || gaussians(51).fit_data(&Data::new(&x, &t)?.weights(&weights)?));
    for (name, settings) in [
        ("open count and width", Fit::gaussian()),
        ("open sigmoids", Fit::sigmoid()),
        ("open degree", Fit::polynomial()),
        ("least-squares quintic", Fit::polynomial().degree(5).lambda(0.0)),
        ("leave one out", gaussians(51).select(Select::LeaveOneOut)),
        ("relevance", gaussians(51).ard()),
        ("varying noise", gaussians(51).noise(Noise::Varying)),
        ("leave one out, open shape", Fit::gaussian().select(Select::LeaveOneOut)),
        ("least squares, open shape", Fit::gaussian().lambda(0.0)),
        ("relevance, 1000 of open width", Fit::gaussian().count(1000).ard()),
        ("varying noise, 1000 of open width", Fit::gaussian().count(1000).noise(Noise::Varying)),
    ] {
        time(case(name), rows, || settings.fit(&x, &t));
    }
    for chunk in [1, 1_000_000] {
        time(case(&format!("stream in chunks of {chunk}")), rows, || {
            let mut stream = Regression::new(Gaussian::spanning(0.0..=1.0, 51, 0.03)?);
            x.chunks(chunk).zip(t.chunks(chunk)).try_for_each(|(x, t)| stream.observe(x, t))?;
            stream.evidence()
        });
    }
    let data = Data::new(&x, &t).expect("finite rows");
    time(case("scan of lambda"), rows, || gaussians(51).scan(&data, Over::Lambda, Sweep::default()));
    time(case("scan of width"), rows, || Fit::gaussian().scan(&data, Over::Width, Sweep::default()));
    for (name, settings) in [("51 gaussians", gaussians(51)), ("automatic", Fit::new())] {
        let model = std::cell::LazyCell::new(|| settings.fit(&x, &t).expect("a valid fit"));
        time(case(&format!("predict, {name}")), rows, || model.predict(&x));
        time(case(&format!("derivative, {name}")), rows, || model.derivative(1, &x));
        time(case(&format!("diagnose, {name}")), rows, || model.diagnose(&data));
        time(case(&format!("peaks, {name}")), rows, || model.peaks());
    }
}

/// Rows whose detail grows with their number.
fn rich_rows(rows: usize, random: &mut Random) {
    let x: Vec<_> = (0..rows).map(|row| row as f64).collect();
    let lines: Vec<_> = random.uniform(rows / 200).into_iter().zip(random.uniform(rows / 200)).collect();
    let line = |x: f64, &(place, size): &(f64, f64)| {
        (1.0 + 19.0 * size) * (-((x - place * rows as f64) / (10.0 - 7.0 * size)).powi(2)).exp()
    };
    let signals: [(_, &dyn Fn(f64) -> f64); 2] = [
        ("two tones", &|x| (x / 4.0).sin() + (x / 31.0).sin()),
        ("many lines", &|x| lines.iter().map(|own| line(x, own)).sum()),
    ];
    for (signal, curve) in signals {
        let t: Vec<_> = x.iter().map(|&x| curve(x) + 0.1 * random.normal()).collect();
        let (case, many) =
            (|name: &str| format!("{rows} rows of {signal}, {name}"), Fit::gaussian().count(1000));
        time(case("200 samples"), rows, || ridge_basis::fit(&x, &t)?.samples(&x, 200, 0));
        time(case("relevance of 1000"), rows, || many.ard().fit(&x, &t));
        time(case("varying noise on 1000"), rows, || many.noise(Noise::Varying).fit(&x, &t));
    }
}

fn many_columns(rows: usize, columns: usize, random: &mut Random) {
    let x = Array2::from_shape_simple_fn((rows, columns), || random.normal());
    let t =
        x.slice(s![.., ..5]).dot(&aview1(&[1.0, -2.0, 3.0, 0.5, 0.1])).mapv(|value| value + random.normal());
    let by_columns = x.t().as_standard_layout().into_owned().reversed_axes();
    let case = |name: &str| format!("{rows} by {columns}, {name}");
    time(case("evidence"), rows, || ridge_basis::fit(&x, &t));
    time(case("evidence, stored by columns"), rows, || ridge_basis::fit(&by_columns, &t));
    for (name, settings) in [
        ("given lambda", Fit::linear().lambda(1.0)),
        ("least squares", Fit::linear().lambda(0.0)),
        ("leave one out", Fit::linear().select(Select::LeaveOneOut)),
        ("relevance", Fit::linear().ard()),
    ] {
        time(case(name), rows, || settings.fit(&x, &t));
    }
    let (data, model) =
        (Data::new(&x, &t).expect("finite rows"), ridge_basis::fit(&x, &t).expect("a valid fit"));
    time(case("predict"), rows, || model.predict(&x));
    time(case("diagnose"), rows, || model.diagnose(&data));
}

fn main() {
    let mut random = Random::new();
    for rows in [10, 1_000, 100_000, 1_000_000, 10_000_000] {
        one_column(rows, &mut random);
    }
    rich_rows(10_000, &mut random);
    for (rows, columns) in [(1_000, 20), (100_000, 200), (200, 10_000), (200, 100_000)] {
        many_columns(rows, columns, &mut random);
    }
}

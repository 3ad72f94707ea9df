//! Curves whose truth is known, seeded observations of them, and the score of the automatic fit on those.

use std::f64::consts::TAU;

use ridge_basis::{Error, Level, Span};

type Function = fn(f64) -> f64;

/// How many sd of the noise a wild row is raised by.
const WILD: f64 = 12.0;
/// The curves are scored at this many points.
const POINTS: usize = 1000;

/// How observations scatter about a curve.
#[derive(Clone, Copy)]
pub(crate) enum Scatter {
    /// Gaussian, with this sd at each place.
    Added(Function),
    /// Lognormal, with this sd of ln y.
    Relative(f64),
    /// Poisson.
    Counts,
}

/// A curve, and how it is observed.
#[derive(Clone, Copy)]
pub(crate) struct Case {
    pub(crate) name: &'static str,
    /// The mean of y at each place from 0 to 1.
    pub(crate) truth: Function,
    /// The x of each place.
    x_at: Function,
    rows: usize,
    scatter: Scatter,
    /// The correlation of each row's noise with the last.
    correlation: f64,
    /// One row in so many is wild.
    wild_every: Option<usize>,
    /// How many peaks it has, if all stand clear of the noise.
    pub(crate) peaks: Option<usize>,
}

/// How the automatic fit does on a case, over several draws of the noise.
#[derive(Debug, Default)]
pub(crate) struct Score {
    /// The root-mean-square error of the curve, in units of the noise.
    pub(crate) error: f64,
    /// How much of the truth the 95% interval holds.
    pub(crate) covered: f64,
    /// The mean number of peaks.
    pub(crate) peaks: f64,
}

pub(crate) fn bump(x: f64, centre: f64, width: f64) -> f64 {
    (-((x - centre) / width).powi(2)).exp()
}

fn logistic(x: f64) -> f64 {
    (1.0 + (-x).exp()).recip()
}

fn turns(x: f64) -> f64 {
    (TAU * x).sin()
}

fn spectrum(x: f64) -> f64 {
    50.0 + 5000.0 * bump(x, 0.3, 0.008) + 800.0 * bump(x, 0.6, 0.012)
}

pub(crate) fn normal(random: &mut fastrand::Rng) -> f64 {
    (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (TAU * random.f64()).cos()
}

/// The number of arrivals, at a rate of one, in a time of `mean`.
fn poisson(random: &mut fastrand::Rng, mean: f64) -> f64 {
    let (mut time, mut count) = (0.0, -1.0);
    while time <= mean {
        time -= (1.0 - random.f64()).ln();
        count += 1.0;
    }
    count
}

const fn case(name: &'static str, rows: usize, truth: Function, scatter: Scatter) -> Case {
    Case { name, truth, x_at: |place| place, rows, scatter, correlation: 0.0, wild_every: None, peaks: None }
}

impl Case {
    const fn correlated(self, correlation: f64) -> Self {
        Self { correlation, ..self }
    }

    const fn wild_every(self, rows: usize) -> Self {
        Self { wild_every: Some(rows), ..self }
    }

    const fn over_six_decades(self) -> Self {
        Self { x_at: |place| 1e6f64.powf(place), ..self }
    }

    const fn peaks(self, peaks: usize) -> Self {
        Self { peaks: Some(peaks), ..self }
    }

    /// The x of so many even places.
    pub(crate) fn x(&self, count: usize) -> Vec<f64> {
        places(count).into_iter().map(self.x_at).collect()
    }

    fn noise_sd(&self, place: f64) -> f64 {
        match self.scatter {
            Scatter::Added(sd) => sd(place),
            Scatter::Relative(sd) => sd * (self.truth)(place),
            // No count shows a level finer than one.
            Scatter::Counts => (self.truth)(place).max(1.0).sqrt(),
        }
    }

    /// The x and y of one draw of the noise.
    pub(crate) fn observe(&self, seed: u64) -> (Vec<f64>, Vec<f64>) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut noise, mut t) = (normal(&mut random), Vec::new());
        for (row, place) in places(self.rows).into_iter().enumerate() {
            noise = self.correlation * noise + (1.0 - self.correlation.powi(2)).sqrt() * normal(&mut random);
            let mean = (self.truth)(place);
            let value = match self.scatter {
                Scatter::Added(sd) => mean + sd(place) * noise,
                Scatter::Relative(sd) => mean * (sd * noise - sd * sd / 2.0).exp(),
                Scatter::Counts => poisson(&mut random, mean),
            };
            let is_wild = self.wild_every.is_some_and(|every| row % every == every / 2);
            t.push(if is_wild { value + (WILD * self.noise_sd(place)).ceil() } else { value });
        }
        (self.x(self.rows), t)
    }

    pub(crate) fn score(&self, draws: u64) -> Result<Score, Error> {
        let (mut sum, grid) = (Score::default(), self.x(POINTS));
        for seed in 0..draws {
            let (x, t) = self.observe(seed);
            let model = ridge_basis::fit(&x, &t)?;
            let curve = model.predict(&grid)?;
            let interval = curve.interval(Level::default());
            for (point, place) in places(POINTS).into_iter().enumerate() {
                let truth = (self.truth)(place);
                sum.error += ((curve.mean[point] - truth) / self.noise_sd(place)).powi(2);
                sum.covered += f64::from((interval.lower[point]..=interval.upper[point]).contains(&truth));
            }
            sum.peaks += model.peaks()?.len() as f64;
        }
        let points = draws as f64 * POINTS as f64;
        Ok(Score {
            error: (sum.error / points).sqrt(),
            covered: sum.covered / points,
            peaks: sum.peaks / draws as f64,
        })
    }
}

pub(crate) fn places(count: usize) -> Vec<f64> {
    Span::from(0.0..=1.0).grid(count)
}

/// Every case, by kind.
#[rustfmt::skip]
pub(crate) const KINDS: &[(&str, &[Case])] = {
    use Scatter::{Added, Counts, Relative};
    &[
        ("clean", &[
            case("sine, few rows", 15, turns, Added(|_| 0.2)),
            case("sine", 200, turns, Added(|_| 0.2)).peaks(1),
            case("white noise", 300, |_| 0.0, Added(|_| 1.0)).peaks(0),
            case("line", 30, |x| x, Added(|_| 0.1)).peaks(0),
            case("steep exponential", 20, |x| (5.0 * x).exp(), Added(|_| 0.02)).peaks(0),
            case("one clean peak", 40, |x| bump(x, 0.52, 0.06), Added(|_| 0.003)).peaks(1),
            case("kink", 100, |x| (x - 0.37).abs(), Added(|_| 0.01)).peaks(0),
            case("noise that grows", 200, |x| (9.0 * x).sin(), Added(|x| 0.02 + 0.5 * x * x)),
            case("chirp", 400, |x| (x * (1.0 - x)).sqrt() * turns(1.05 / (x + 0.1)), Added(|_| 0.05)),
            case("faint narrow peak", 1500, |x| x + 0.3 * bump(x, 0.4, 0.005), Added(|_| 0.1)),
        ]),
        ("correlated", &[
            case("line in drift", 300, |x| 3.0 * x, Added(|_| 0.3)).correlated(0.8).peaks(0),
            case("hill in drift", 400, |x| 4.0 * bump(x, 0.45, 0.15), Added(|_| 0.3)).correlated(0.6).peaks(1),
            case("decay in slow drift", 600, |x| 5.0 * (-3.0 * x).exp(), Added(|_| 0.2)).correlated(0.9).peaks(0),
        ]),
        ("outliers", &[
            case("sine with spikes", 200, turns, Added(|_| 0.15)).wild_every(30).peaks(1),
            case("short line with spikes", 40, |x| 2.0 - x, Added(|_| 0.1)).wild_every(15).peaks(0),
            case("two peaks with spikes", 300, |x| bump(x, 0.3, 0.05) + 2.0 * bump(x, 0.7, 0.08), Added(|_| 0.1))
                .wild_every(14).peaks(2),
        ]),
        ("counts", &[
            case("peak on zero", 300, |x| 0.02 + 30.0 * bump(x, 0.4, 0.06), Counts).peaks(1),
            case("decay to nothing", 200, |x| 200.0 * (-9.0 * x).exp(), Counts).peaks(0),
            case("rare events", 400, |x| 0.3 + 1.5 * x * x, Counts).peaks(0),
            case("spectrum", 500, spectrum, Counts).peaks(2),
        ]),
        ("relative", &[
            case("doubling", 31, |x| (30.0 * x).exp2(), Relative(0.02)).peaks(0),
            case("skewed hill", 300, |x| (4.0 * bump(x, 0.5, 0.2)).exp(), Relative(0.5)).peaks(1),
            case("two rates of decay", 100, |x| 900.0 * (-20.0 * x).exp() + 20.0 * (-3.0 * x).exp(), Relative(0.1))
                .peaks(0),
        ]),
        ("log x", &[
            case("dose response", 28, |x| logistic(14.0 * (x - 0.4)), Added(|_| 0.03)).over_six_decades().peaks(0),
            case("two resonances", 200, |x| bump(x, 0.2, 0.06) + bump(x, 0.7, 0.08), Added(|_| 0.04))
                .over_six_decades().peaks(2),
            case("logarithm", 60, |x| 6.0 * x, Added(|_| 0.2)).over_six_decades().peaks(0),
        ]),
        ("steps", &[
            case("step on a slope", 200, |x| x + f64::from(x > 0.43), Added(|_| 0.1)).peaks(0),
            case("staircase", 300, |x| (3.9 * x).floor(), Added(|_| 0.1)).peaks(0),
            case("pulse", 300, |x| f64::from((0.3..0.55).contains(&x)), Added(|_| 0.1)).peaks(1),
        ]),
        ("cycles", &[
            case("trend and cycle", 400, |x| 2.0 * x * x + turns(16.0 * x), Added(|_| 0.2)).peaks(16),
            case("faint cycle", 600, |x| 3.0 * x * x + 0.3 * turns(40.0 * x), Added(|_| 0.2)),
            case("sharp cycle", 400, |x| (2.0 * turns(12.0 * x)).exp() - x, Added(|_| 0.3)).peaks(12),
            case("two cycles", 600, |x| turns(7.0 * x) + 0.5 * turns(45.5 * x), Added(|_| 0.2)),
        ]),
        ("combined", &[
            case("drift with spikes", 400, |x| 3.0 * turns(x), Added(|_| 0.3)).correlated(0.7).wild_every(40).peaks(1),
            case("cycle in drift", 500, |x| x + turns(20.0 * x), Added(|_| 0.2)).correlated(0.7).peaks(20),
            case("step with spikes", 300, |x| f64::from(x > 0.6), Added(|_| 0.1)).wild_every(35),
            case("seasonal counts", 400, |x| (2.0 + x + turns(10.0 * x)).exp(), Counts).peaks(10),
            case("seasonal growth", 240, |x| (3.0 * x + 0.4 * turns(20.0 * x)).exp(), Relative(0.05)).peaks(20),
            case("power law", 80, |x| (-9.0 * x).exp(), Relative(0.1)).over_six_decades().peaks(0),
        ]),
    ]
};

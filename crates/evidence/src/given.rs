//! A given basis under any noise: fit the working rows, let the noise learn from them, and again.

use ndarray::{Array2, ArrayView2, Axis};
use ridge_basis_basis::{Basis, Span};
use ridge_basis_ridge::{Data, Mixture, Sorted};

use crate::error::Error;
use crate::noise::correlated::Correlated;
use crate::noise::kinds::Noise;
use crate::noise::logarithm::Size;
use crate::noise::model::NoiseModel;
use crate::noise::part::Working;
use crate::noise::recipe::{Readings, Recipe};
use crate::noise::stack::CurveAtRows;
use crate::noise::ties::Resolution;
use crate::noise::wild::Verdict;
use crate::outcome::{Outcome, SetAside};
use crate::request::{Request, spacing_of};
use crate::tune::method::Fitted;

/// Counts on a background of zeros take the longest, as their curve sinks by 1 a round.
const MOST_ROUNDS: usize = 25;
/// A basis that is slow to choose is still chosen anew in these rounds, as the noise changes ever less.
const CHOOSING_ROUNDS: [usize; 2] = [4, 16];
/// A round that moves the curve by less than this, in its own standard deviations, ends all but counts,
/// whose iteration is Newton's and soon exact.
const SETTLED: f64 = 0.01;

/// A basis, and its fit to rows under plain noise.
#[derive(Debug, Clone)]
pub struct Given<B> {
    /// The functions.
    pub basis: B,
    /// Their weights and precisions.
    pub fitted: Fitted,
}

impl<B: Basis> Given<B> {
    /// The outcome for rows that were fitted as they are, and have these `spans`.
    pub fn plain(self, spans: Vec<Span>) -> Outcome<B> {
        let Fitted { posterior, tuning } = self.fitted;
        let (curve, noise) = (
            Mixture::of(self.basis, posterior, tuning.noise_sd, spans.clone()),
            NoiseModel::plain(tuning.noise_sd),
        );
        Outcome { curve, warp: None, noise, spans, tuning, set_aside: SetAside::default() }
    }
}

/// Fits `data` as `request` asks. `fit` is the fit of any rows under plain or correlated noise.
///
/// If its basis `is_slow_to_choose`, it is given the last one to keep in most rounds. A fit ends on a round
/// that chose, unless it runs out of rounds.
///
/// # Errors
/// As [`Request::check`], or as `fit`.
pub fn fit_given<B: Basis>(
    data: &Data,
    request: Request,
    is_slow_to_choose: bool,
    fit: impl Fn(&Data, Option<&B>) -> Result<Given<B>, Error>,
) -> Result<Outcome<B>, Error> {
    request.check(data)?;
    if request.is_plain() || data.rows() == 0 || data.x().ncols() == 0 {
        return Ok(fit(data, None)?.plain(data.spans().to_vec()));
    }
    let Kept { sorted, x, places } = Kept::of(data, request);
    let (rows, ordered, first_column) = (sorted.rows(), places.is_none(), x.column(0).to_vec());
    let resolution = Resolution::of(rows.t);
    let first = if ordered && request.asks(Noise::Robust) {
        Verdict::first(rows, resolution)
    } else {
        Verdict::default()
    };
    let known_sd = request.noise_sd.or(data.known_noise());
    let readings = Readings { rows, ordered, has_error_bars: data.has_sigma(), known_sd, resolution, first };
    let spans = Data::new(&x, rows.t)?.spans().to_vec();
    let spacing = spacing_of(&first_column).filter(|_| request.asks(Noise::Correlated));
    let correlated = spacing.map(|spacing| Correlated::new(spacing, spans[0].length(), None));
    let recipe = Recipe {
        kinds: request.noise.unwrap_or_default(),
        is_asked: true,
        log_y: (request.log_y == Some(true)).then_some(Size::Relative),
        correlated,
    };
    let mut noise = recipe.stack(&readings, &first_column);

    let (mut round, mut last, mut kept) = (0, None::<CurveAtRows>, None);
    let (curve, tuning, fitted) = loop {
        round += 1;
        let absolute = noise.working().known_sd.filter(|_| data.known_noise().is_some());
        let (Given { basis, fitted: Fitted { posterior, mut tuning } }, ln_weight) =
            with_data(noise.working(), x.view(), absolute, |data| fit(data, kept.as_ref()))?;
        let noise_sd = tuning.noise_sd * ln_weight.exp();
        tuning.log_evidence += noise.ln_correction();
        let curve = Mixture::of(basis, posterior, noise_sd, spans.clone());
        let fitted = CurveAtRows::of(&curve, x.view(), noise_sd, tuning.gamma);
        let is_settled =
            round > 3 && !request.asks(Noise::Counts) && last.is_some_and(|last| is_near(&last, &fitted));
        let is_done = is_settled || round == MOST_ROUNDS || !noise.update(&fitted, true);
        if is_done && (kept.is_none() || round == MOST_ROUNDS) {
            break (curve, tuning, fitted);
        }
        let keeps = is_slow_to_choose && !is_done && !CHOOSING_ROUNDS.contains(&(round + 1));
        kept = curve.components.into_iter().next().map(|own| own.basis).filter(|_| keeps);
        last = Some(fitted);
    };
    let set_aside = match places {
        Some(places) => SetAside::new(
            data,
            (0..rows.count())
                .filter(|&row| noise.working().root_weight(row) == 0.0)
                .map(|row| places[row])
                .collect(),
        ),
        None => SetAside::among_sorted(data, rows, &noise),
    };
    Ok(Outcome {
        warp: request.warp(),
        set_aside,
        ..Outcome::new(curve, tuning, data, rows, &noise, &fitted)
    })
}

/// The rows of positive weight: in order of x if that has one column.
struct Kept {
    sorted: Sorted,
    /// Every x column, on the scale of the fit.
    x: Array2<f64>,
    /// With several columns, each row's own number.
    places: Option<Vec<usize>>,
}

impl Kept {
    fn of(data: &Data, request: Request) -> Self {
        if data.x().ncols() == 1 {
            let sorted = Sorted::new(data);
            let x = Array2::from_shape_fn((data.rows(), 1), |(row, _)| {
                request.warp().map_or(sorted.x[row], |warp| warp.apply(sorted.x[row]))
            });
            return Self { sorted, x, places: None };
        }
        let places: Vec<_> = (0..data.t().len()).filter(|&row| data.root_weight(row) > 0.0).collect();
        let x = data.x().select(Axis(0), &places);
        let root_weights = Some(places.iter().map(|&row| data.root_weight(row)).collect());
        let sorted = Sorted {
            x: x.column(0).to_vec(),
            t: places.iter().map(|&row| data.t()[row]).collect(),
            root_weights,
        };
        Self { sorted, x, places: Some(places) }
    }
}

/// Calls `fit` on the working rows as [`Data`], whose weights have a geometric mean of 1. Also gives the
/// mean logarithm of the root weights that this took out.
fn with_data<T>(
    working: &Working,
    x: ArrayView2<f64>,
    absolute: Option<f64>,
    fit: impl Fn(&Data) -> Result<T, Error>,
) -> Result<(T, f64), Error> {
    let mut data = Data::new(x, &*working.targets)?.correlated(working.correlation);
    if working.root_weights.is_none() && absolute.is_none() {
        return Ok((fit(&data)?, 0.0));
    }
    let (unit, root_weights) =
        (absolute.unwrap_or(1.0), || (0..working.count()).map(|row| working.root_weight(row)));
    let sigma: Vec<_> = root_weights().map(|root| if root > 0.0 { unit / root } else { unit }).collect();
    let mask: Vec<_> = root_weights().map(|root| f64::from(root > 0.0)).collect();
    if mask.contains(&0.0) {
        data = data.weights(&mask)?;
    }
    let data = if absolute.is_some() { data.absolute_sigma(&sigma)? } else { data.sigma(&sigma)? };
    Ok((fit(&data)?, (unit / data.typical_sigma()).ln()))
}

fn is_near(last: &CurveAtRows, next: &CurveAtRows) -> bool {
    let is_close =
        |((old, new), spread): ((&f64, &f64), &f64)| (old - new).abs() <= SETTLED * spread * next.noise_sd;
    (next.noise_sd / last.noise_sd - 1.0).abs() < SETTLED
        && last.curve.iter().zip(&next.curve).zip(&next.spread).all(is_close)
}

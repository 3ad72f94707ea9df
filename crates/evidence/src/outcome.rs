//! What any fit ends with.

use ndarray::{Axis, aview1};
use ridge_basis_basis::{Basis, Span, Warp};
use ridge_basis_ridge::{Data, Evaluator, Mixture, Quantity, Rows, parallel};

use crate::noise::model::{Link, NoiseModel};
use crate::noise::stack::{CurveAtRows, NoiseStack};
use crate::tune::tuning::Tuning;

/// A curve and a noise: `t = link(curve(warp(x))) + noise`.
#[derive(Debug, Clone)]
pub struct Outcome<B> {
    /// The curve, on the scales on which it was fitted.
    pub curve: Mixture<B>,
    /// The scale of x, if it is not the user's.
    pub warp: Option<Warp>,
    /// The noise, and the scale of y.
    pub noise: NoiseModel,
    /// The range of each x column, in the user's units.
    pub spans: Vec<Span>,
    /// The precisions and the errors, which are in the user's units.
    pub tuning: Tuning,
    /// The rows that had no say.
    pub set_aside: SetAside,
}

/// The rows that had no say in a fit.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SetAside {
    /// The wild ones, counted from 0, ascending.
    pub wild: Vec<usize>,
    /// The value that most of those share, if they do: a mark for missing data.
    pub mark: Option<f64>,
    /// How many were exact copies of another row.
    pub copies: usize,
}

impl<B> Outcome<B> {
    /// The same on another type of basis.
    pub fn map<C>(self, convert: impl FnMut(B) -> C) -> Outcome<C> {
        let Self { curve, warp, noise, spans, tuning, set_aside } = self;
        Outcome { curve: curve.map(convert), warp, noise, spans, tuning, set_aside }
    }

    /// Records whether an automatic fit's noise was given, and its β if it is plain.
    pub(crate) fn state_precision(&mut self, data: &Data, is_given: bool) {
        let beta = if data.known_noise().is_some() { 1.0 } else { self.noise.sd.powi(-2) };
        self.tuning.noise_is_given = is_given;
        self.tuning.beta = self.noise.is_plain().then_some(beta);
    }

    /// Completes a fit to working rows, whose `tuning` is still in their units. `rows` are the user's.
    pub(crate) fn new(
        curve: Mixture<B>,
        mut tuning: Tuning,
        data: &Data,
        rows: Rows,
        noise: &NoiseStack,
        fitted: &CurveAtRows,
    ) -> Self {
        let (model, working) = (noise.model(fitted), noise.working());
        let (count, unit) = (working.kept().count() as f64, kept_size(rows, noise));
        let square = |row: usize| match working.root_weight(row) {
            0.0 => 0.0,
            _ => (rows.root_weight(row) * (rows.t[row] / unit - model.link.mean(fitted.curve[row]) / unit))
                .powi(2),
        };
        tuning.rmse = unit * (parallel::sum(rows.count(), square) / count).sqrt();
        let typical_level = match model.link {
            Link::Identity => 1.0,
            Link::Log { .. } => model.link.mean(working.kept().map(|row| fitted.curve[row] / count).sum()),
            Link::Counts { mean } => mean,
        };
        tuning.noise_sd =
            model.even_sd.unwrap_or(model.sd * typical_level) * model.tails.map_or(1.0, |tails| tails.spread);
        tuning.rows = data.rows();
        if model.profile.is_some() || model.tails.is_some() || matches!(model.link, Link::Counts { .. }) {
            (tuning.lambda, tuning.beta) = (None, None);
        }
        Self {
            curve,
            warp: None,
            noise: model,
            spans: data.spans().to_vec(),
            tuning,
            set_aside: SetAside::default(),
        }
    }
}

/// The size of the largest target that is kept, or 1 if all are zero.
fn kept_size(rows: Rows, noise: &NoiseStack) -> f64 {
    let working = noise.working();
    let Span { low, high } = match working.root_weights {
        Some(_) => Span::of(working.kept().map(|row| rows.t[row])),
        None => Span::of_slice(rows.t),
    };
    Some(high.max(-low)).filter(|&size| size > 0.0).unwrap_or(1.0)
}

impl SetAside {
    /// The rows of `data` that `noise` has set aside among the sorted `rows`.
    pub(crate) fn among_sorted(data: &Data, rows: Rows, noise: &NoiseStack) -> Self {
        let wild: Vec<_> = (0..rows.count())
            .filter(|&row| noise.working().root_weight(row) == 0.0)
            .map(|row| [rows.x[row], rows.t[row]])
            .collect();
        let is_wild = |&row: &usize| {
            let (x, t) = (data.x()[[row, 0]], data.t()[row]);
            let mut same_x =
                wild[wild.partition_point(|other| other[0] < x)..].iter().take_while(|other| other[0] == x);
            same_x.any(|other| other[1] == t) && data.root_weight(row) > 0.0
        };
        Self::new(data, (0..if wild.is_empty() { 0 } else { data.t().len() }).filter(is_wild).collect())
    }

    pub(crate) fn new(data: &Data, wild: Vec<usize>) -> Self {
        let mut values: Vec<_> = wild.iter().map(|&row| data.t()[row]).collect();
        values.sort_by(f64::total_cmp);
        let longest = values.chunk_by(|a, b| a == b).max_by_key(|run| run.len());
        let mark = longest.filter(|run| run.len() > 1 && 2 * run.len() >= values.len()).map(|run| run[0]);
        Self { wild, mark, copies: 0 }
    }
}

impl CurveAtRows {
    /// A curve at the points `x` of its one column, with no spread, for a fit that the noise has no more to learn from.
    pub(crate) fn last<B: Basis>(curve: &Mixture<B>, x: &[f64], noise_sd: f64, gamma: f64) -> Self {
        let x = aview1(x).insert_axis(Axis(1));
        let [curve, spread] = Evaluator::new(curve, x, curve.spans[0], Quantity::Mean).all();
        Self { curve, spread, noise_sd, gamma }
    }

    pub(crate) fn of<B: Basis>(
        curve: &Mixture<B>,
        x: ndarray::ArrayView2<f64>,
        noise_sd: f64,
        gamma: f64,
    ) -> Self {
        let [curve, spread] = Evaluator::new(curve, x.reborrow(), curve.spans[0], Quantity::Leverage).all();
        Self { curve, spread, noise_sd, gamma }
    }
}

//! The reader of format 1.

use ndarray::{Array1, Array2};
use ridge_basis_basis::{Basis, Bias, Span};
use ridge_basis_evidence::automatic::Findings;
use ridge_basis_evidence::{Knot, NoiseModel, NoiseProfile, Outcome, SetAside, Stop};
use ridge_basis_ridge::{Component, Mixture, Reading, Unseen};
use serde::Deserialize;

use super::posterior::{SavedPosterior, Unpack};
use super::tuning::SavedTuning;
use crate::model::{Automatic, Envelope, Model, Source};

#[derive(Deserialize)]
pub(super) struct SavedModel<B> {
    curve: Curve<B>,
    bias: Bias,
    tuning: SavedTuning,
    noise: Option<Profile>,
    spikes: Vec<usize>,
    low_parts: Vec<f64>,
}

#[derive(Deserialize)]
struct Curve<B> {
    parts: Vec<Part<B>>,
    spans: Vec<Span>,
    /// Only the automatic fit does.
    widens: bool,
}

#[derive(Deserialize)]
struct Part<B> {
    share: f64,
    basis: B,
    posterior: SavedPosterior<Array<1>, Array<2>>,
}

#[derive(Deserialize)]
struct Profile {
    knots: Vec<[f64; 2]>,
}

/// An array of so many dimensions, by rows.
#[derive(Deserialize)]
pub(super) struct Array<const DIMENSIONS: usize> {
    dim: Vec<u32>,
    data: Vec<f64>,
}

impl Unpack<Array1<f64>> for Array<1> {
    fn unpack(self) -> Option<Array1<f64>> {
        Some(self.data.into())
    }
}

impl Unpack<Array2<f64>> for Array<2> {
    fn unpack(self) -> Option<Array2<f64>> {
        let &[rows, columns] = &self.dim[..] else { return None };
        Array2::from_shape_vec((rows as usize, columns as usize), self.data).ok()
    }
}

impl<B: Basis> SavedModel<B> {
    /// `is_sound` must pass the model before anything is asked of it.
    pub(super) fn convert(self, is_sound: impl Fn(&Model<B>) -> bool) -> Option<Model<B>> {
        let (Curve { parts, spans, widens }, mut tuning) = (self.curve, self.tuning.unpack()?);
        let component = |Part { share, basis, posterior }: Part<B>| {
            let posterior = posterior.unpack(&self.low_parts)?;
            let noise_sd = posterior.unit().filter(|_| posterior.is_sparse()).unwrap_or(tuning.noise_sd);
            Some(Component { share, basis, posterior, noise_sd })
        };
        let components = parts.into_iter().map(component).collect::<Option<_>>()?;
        let knots =
            |profile: Profile| profile.knots.into_iter().map(|[x, ln_sd]| Knot { x, ln_sd }).collect();
        let noise = NoiseModel {
            profile: self.noise.map(|profile| NoiseProfile { knots: knots(profile) }),
            ..NoiseModel::plain(tuning.noise_sd)
        };
        if widens {
            tuning.two_alpha_ew = None;
            tuning.stop = if tuning.stop == Stop::Optimum { Stop::Averaged } else { tuning.stop };
        }
        let curve = Mixture { components, spans: spans.clone(), unseen: Unseen::default() };
        let fit = Outcome {
            curve,
            warp: None,
            noise,
            spans,
            tuning,
            set_aside: SetAside { wild: self.spikes, ..SetAside::default() },
        };
        let mut model = Some(Model::given(fit, self.bias))
            .filter(|model| is_sound(model) && (!widens || model.spans().len() == 1))?;
        model.automatic = widens.then(|| {
            Box::new(Automatic {
                findings: Findings::default(),
                source: Source::Factors(envelope(&model.fit.curve)),
            })
        });
        Some(model)
    }
}

/// Beyond the data, the band of format 1 is the widest that it has been on the way out.
fn envelope<B: Basis>(curve: &Mixture<B>) -> Envelope {
    let span = curve.spans[0];
    let distances: Vec<_> = [0.0]
        .into_iter()
        .chain((-120..=32).map(|step| span.length() * (f64::from(step) / 6.0).exp2()))
        .collect();
    let [below, above] = [(span.low, -1.0), (span.high, 1.0)].map(|(edge, sign)| {
        let x: Vec<_> = distances.iter().map(|distance| edge + sign * distance).collect();
        let mut sds: Vec<_> =
            curve.along(&x, Reading::VALUE).into_iter().map(|estimate| estimate.sd).collect();
        (1..sds.len()).for_each(|index| sds[index] = sds[index].max(sds[index - 1]));
        sds
    });
    Envelope { distances, below, above }
}

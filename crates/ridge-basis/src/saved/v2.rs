//! Format 2, which this release writes. Renaming a field here changes the format.

use ridge_basis_basis::{Basis, Bias, Bump, Doubled, Factor, Span, Warp};
use ridge_basis_evidence::automatic::{Findings, Period};
use ridge_basis_evidence::{Knot, Link, NoiseModel, NoiseProfile, Outcome, SetAside, Tails, Track};
use ridge_basis_ridge::{Component, Mixture, Unseen, UnseenBump};
use serde::{Deserialize, Serialize};

use super::average::{SavedAverage, SavedCorrelation};
use super::effects::SavedEffects;
use super::packed::{Matrix, Packed};
use super::posterior::SavedPosterior;
use super::tuning::SavedTuning;
use super::unbounded;
use crate::constraint::Constraint;
use crate::model::{Automatic, Envelope, Model, Source};

pub(super) const VERSION: u64 = 2;

#[derive(Serialize, Deserialize)]
pub(super) struct SavedModel<B> {
    /// It stands here too, for a model that is serialised as part of something else.
    version: u64,
    bias: Bias,
    spans: Vec<Span>,
    /// `[low, shift]` of the scale `ln(x − low + shift)`.
    warp: Option<[f64; 2]>,
    tuning: SavedTuning,
    noise: SavedNoise,
    outliers: Vec<usize>,
    mark: Option<f64>,
    copies: usize,
    /// Empty if there is an `average` to make them from.
    components: Vec<SavedComponent<B>>,
    automatic: Option<SavedAutomatic>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    shape: Option<SavedShape>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    factors: Vec<Factor>,
}

#[derive(Serialize, Deserialize)]
struct SavedShape {
    name: String,
    #[serde(with = "unbounded")]
    strain: f64,
    /// The coefficients of each member of an `average`, whose equations give only the free fit.
    means: Vec<Packed>,
}

#[derive(Serialize, Deserialize)]
struct SavedComponent<B> {
    share: f64,
    basis: B,
    #[serde(with = "unbounded")]
    noise_sd: f64,
    posterior: SavedPosterior<Packed, Matrix>,
    low_parts: Packed,
}

#[derive(Serialize, Deserialize)]
struct SavedAutomatic {
    /// `[period, sd, size]`.
    periods: Vec<[f64; 3]>,
    steps: Vec<f64>,
    /// The centre, width and standard deviation of each Gaussian beyond the data.
    unseen: Packed,
    source: SavedSource,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SavedSource {
    Average(SavedAverage),
    /// Distances, and the standard deviations there below and above the data.
    Envelope([Packed; 3]),
    Table(SavedEffects),
}

#[derive(Serialize, Deserialize)]
struct SavedNoise {
    #[serde(with = "unbounded")]
    sd: f64,
    link: SavedLink,
    /// The x and the log of the relative standard deviation at each knot.
    profile: Option<Packed>,
    even_sd: Option<f64>,
    /// `[freedom, scale, spread]`.
    tails: Option<[f64; 3]>,
    track: Option<SavedTrack>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SavedLink {
    Identity,
    Log { gain: f64 },
    Counts { mean: f64 },
}

#[derive(Serialize, Deserialize)]
struct SavedTrack {
    correlation: SavedCorrelation,
    x: Packed,
    residuals: Packed,
}

impl<'a, B: Basis> From<&'a Model<B>> for SavedModel<&'a B> {
    fn from(model: &'a Model<B>) -> Self {
        let Outcome { curve, warp, noise, spans, tuning, set_aside } = &model.fit;
        let automatic = model.automatic.as_deref().map(|Automatic { findings, source }| SavedAutomatic {
            periods: findings.periods.iter().map(|&Period { period, sd, size }| [period, sd, size]).collect(),
            steps: findings.steps.clone(),
            unseen: curve
                .unseen
                .bumps
                .iter()
                .flat_map(|own| [own.bump.centre, own.bump.width, own.sd])
                .collect(),
            source: match source {
                Source::Table(effects) => SavedSource::Table(effects.into()),
                Source::Average(average) => SavedSource::Average(average.into()),
                Source::Factors(Envelope { distances, below, above }) => {
                    SavedSource::Envelope([distances, below, above].map(|values| Packed(values.clone())))
                }
            },
        });
        let component = |own: &'a Component<B>| SavedComponent {
            share: own.share,
            basis: &own.basis,
            noise_sd: own.noise_sd,
            posterior: (&own.posterior).into(),
            low_parts: Packed(own.posterior.low_parts().to_vec()),
        };
        let has_average = matches!(automatic, Some(SavedAutomatic { source: SavedSource::Average(_), .. }));
        Self {
            version: VERSION,
            bias: model.bias,
            spans: spans.clone(),
            warp: warp.map(|warp| [warp.low, warp.shift]),
            tuning: tuning.into(),
            noise: noise.into(),
            outliers: set_aside.wild.clone(),
            mark: set_aside.mark,
            copies: set_aside.copies,
            components: curve.components.iter().filter(|_| !has_average).map(component).collect(),
            automatic,
            factors: model.factors.clone(),
            shape: model.constraint.map(|Constraint { shape, strain }| {
                let members = curve.components.iter().filter(|_| has_average);
                let means = members.map(|own| Packed(own.posterior.mean().to_vec())).collect();
                SavedShape { name: shape.to_string(), strain, means }
            }),
        }
    }
}

impl From<&NoiseModel> for SavedNoise {
    fn from(noise: &NoiseModel) -> Self {
        let track = |track: &Track| SavedTrack {
            correlation: track.correlation.into(),
            x: Packed(track.x.clone()),
            residuals: Packed(track.residuals.clone()),
        };
        Self {
            sd: noise.sd,
            link: match noise.link {
                Link::Identity => SavedLink::Identity,
                Link::Log { gain } => SavedLink::Log { gain },
                Link::Counts { mean } => SavedLink::Counts { mean },
            },
            profile: noise
                .profile
                .as_ref()
                .map(|profile| profile.knots.iter().flat_map(|knot| [knot.x, knot.ln_sd]).collect()),
            even_sd: noise.even_sd,
            tails: noise.tails.map(|tails| [tails.freedom, tails.scale, tails.spread]),
            track: noise.track.as_ref().map(track),
        }
    }
}

impl SavedNoise {
    fn unpack(self) -> Option<NoiseModel> {
        let link = match self.link {
            SavedLink::Identity => Link::Identity,
            SavedLink::Log { gain } => Link::Log { gain },
            SavedLink::Counts { mean } => Link::Counts { mean },
        };
        let knots = |packed: Packed| {
            packed.into_vec().chunks_exact(2).map(|knot| Knot { x: knot[0], ln_sd: knot[1] }).collect()
        };
        let track = |SavedTrack { correlation, x: Packed(x), residuals: Packed(residuals) }| {
            (x.len() == residuals.len() && x.is_sorted()).then_some(Track::new(
                correlation.unpack()?,
                x,
                residuals,
            ))
        };
        Some(NoiseModel {
            sd: self.sd,
            link,
            profile: self.profile.map(|packed| NoiseProfile { knots: knots(packed) }),
            even_sd: self.even_sd,
            tails: self.tails.map(|[freedom, scale, spread]| Tails { freedom, scale, spread }),
            track: self.track.map_or(Some(None), |saved| track(saved).map(Some))?,
        })
    }
}

impl<'de, B: Basis + Deserialize<'de>> SavedModel<B> {
    pub(super) fn unpack(self) -> Option<Model<B>> {
        let warp = self.warp.map(|[low, shift]| Warp { low, shift });
        let warped = |span: &Span| {
            warp.map_or(*span, |warp| Span { low: warp.apply(span.low), high: warp.apply(span.high) })
        };
        let component = |SavedComponent { share, basis, noise_sd, posterior, low_parts }: SavedComponent<
            B,
        >| {
            Some(Component { share, basis, noise_sd, posterior: posterior.unpack(&low_parts.into_vec())? })
        };
        let components = self.components.into_iter().map(component).collect::<Option<_>>()?;
        let mut curve =
            Mixture { components, spans: self.spans.iter().map(warped).collect(), unseen: Unseen::default() };
        let automatic =
            self.automatic.map_or(Some(None), |saved| saved.unpack(&mut curve).map(Box::new).map(Some))?;
        let constraint = self.shape.map_or(Some(None), |saved| saved.unpack(&mut curve).map(Some))?;
        let set_aside = SetAside { wild: self.outliers, mark: self.mark, copies: self.copies };
        let fit = Outcome {
            curve,
            warp,
            noise: self.noise.unpack()?,
            spans: self.spans,
            tuning: self.tuning.unpack()?,
            set_aside,
        };
        (self.version == VERSION).then_some(Model {
            fit,
            bias: self.bias,
            automatic,
            constraint,
            factors: self.factors,
        })
    }
}

impl SavedShape {
    /// Moves the members of `curve` too.
    fn unpack<B>(self, curve: &mut Mixture<B>) -> Option<Constraint> {
        for (own, Packed(mean)) in curve.components.iter_mut().zip(self.means) {
            let is_sound =
                mean.len() == own.posterior.mean().len() && mean.iter().all(|value| value.is_finite());
            let mean: Vec<_> = is_sound.then_some(mean)?.into_iter().map(Doubled::from).collect();
            own.posterior = own.posterior.clone().with_mean(&mean);
        }
        (curve.spans.len() == 1).then_some(Constraint { shape: self.name.parse().ok()?, strain: self.strain })
    }
}

impl SavedAutomatic {
    /// Completes `curve` too.
    fn unpack<'de, B: Basis + Deserialize<'de>>(self, curve: &mut Mixture<B>) -> Option<Automatic> {
        let bump = |own: &[f64]| UnseenBump { bump: Bump { centre: own[0], width: own[1] }, sd: own[2] };
        curve.unseen.bumps = self.unseen.into_vec().chunks_exact(3).map(bump).collect();
        let source = match self.source {
            SavedSource::Table(saved) => Source::Table(saved.unpack(&curve.components.first()?.basis)?),
            SavedSource::Envelope(arrays) => {
                let [distances, below, above] = arrays.map(Packed::into_vec);
                let is_sound =
                    !distances.is_empty() && below.len() == distances.len() && above.len() == distances.len();
                Source::Factors(is_sound.then_some(Envelope { distances, below, above })?)
            }
            SavedSource::Average(saved) => {
                let average = saved.unpack()?;
                let (components, _) = average.solve().ok()?;
                // The caller's type of basis must be one that can hold these.
                let convert = |Component { share, basis, posterior, noise_sd }| {
                    Some(Component {
                        share,
                        basis: B::deserialize(serde_json::to_value(basis).ok()?).ok()?,
                        posterior,
                        noise_sd,
                    })
                };
                curve.components = components.into_iter().map(convert).collect::<Option<_>>()?;
                Source::Average(average)
            }
        };
        let periods =
            self.periods.into_iter().map(|[period, sd, size]| Period { period, sd, size }).collect();
        (curve.spans.len() == 1 || matches!(source, Source::Table(_)))
            .then_some(Automatic { findings: Findings { periods, steps: self.steps }, source })
    }
}

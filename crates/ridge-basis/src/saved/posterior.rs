//! A posterior as it is saved. The two formats differ only in how they write a vector and a matrix.

use ndarray::{Array1, Array2};
use ridge_basis_basis::Doubled;
use ridge_basis_ridge::{Axes, Centred, Link, Posterior, Sparse, Spread, Storage};
use serde::{Deserialize, Serialize};

use super::packed::{Matrix, Packed};

/// A saved array, which may be damaged.
pub(super) trait Unpack<T> {
    fn unpack(self) -> Option<T>;
}

impl Unpack<Array1<f64>> for Packed {
    fn unpack(self) -> Option<Array1<f64>> {
        Some(self.into_vec().into())
    }
}

impl Unpack<Array2<f64>> for Matrix {
    fn unpack(self) -> Option<Array2<f64>> {
        Self::unpack(self)
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedPosterior<V, M> {
    mean: V,
    unit: Option<f64>,
    storage: SavedStorage<V, M>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SavedStorage<V, M> {
    Centred {
        centre: V,
        level: Option<f64>,
        bias_sd: f64,
        places: Vec<usize>,
        gains: V,
        spread: SavedSpread<V, M>,
    },
    Sparse {
        edges: Vec<f64>,
        links: Vec<SavedLink<M>>,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SavedSpread<V, M> {
    Dense { root: M },
    LowRank { axes: SavedAxes<M>, sd: V, rest_sd: f64 },
}

#[derive(Serialize, Deserialize)]
struct SavedAxes<M> {
    rows: M,
    mix: Option<M>,
}

#[derive(Serialize, Deserialize)]
struct SavedLink<M> {
    front: Vec<usize>,
    rows: M,
}

impl From<&Posterior> for SavedPosterior<Packed, Matrix> {
    fn from(posterior: &Posterior) -> Self {
        let pack = |values: &Array1<f64>| Packed(values.to_vec());
        let storage = match posterior.storage() {
            Storage::Sparse(sparse) => {
                let links = sparse
                    .links()
                    .iter()
                    .map(|link| SavedLink { front: link.front.clone(), rows: link.rows.view().into() });
                SavedStorage::Sparse { edges: sparse.edges().to_vec(), links: links.collect() }
            }
            Storage::Centred(centred) => {
                let spread = match &centred.spread {
                    Spread::Dense { root } => SavedSpread::Dense { root: root.view().into() },
                    Spread::LowRank { axes, sd, rest_sd } => {
                        let axes = SavedAxes {
                            rows: axes.rows.view().into(),
                            mix: axes.mix.as_ref().map(|mix| mix.view().into()),
                        };
                        SavedSpread::LowRank { axes, sd: pack(sd), rest_sd: *rest_sd }
                    }
                };
                let Centred { level, bias_sd, .. } = **centred;
                SavedStorage::Centred {
                    centre: Packed(centred.centre.to_vec()),
                    level,
                    bias_sd,
                    places: centred.places.to_vec(),
                    gains: Packed(centred.gains.to_vec()),
                    spread,
                }
            }
        };
        Self { mean: Packed(posterior.mean().to_vec()), unit: posterior.unit(), storage }
    }
}

impl<V: Unpack<Array1<f64>>, M: Unpack<Array2<f64>>> SavedPosterior<V, M> {
    /// `low_parts` take the mean beyond double precision, if there are any.
    pub(super) fn unpack(self, low_parts: &[f64]) -> Option<Posterior> {
        let storage = match self.storage {
            SavedStorage::Sparse { edges, links } => {
                let links = links
                    .into_iter()
                    .map(|SavedLink { front, rows }| Some(Link { front, rows: rows.unpack()? }));
                Storage::Sparse(Sparse::new(edges, links.collect::<Option<_>>()?))
            }
            SavedStorage::Centred { centre, level, bias_sd, places, gains, spread } => {
                let spread = match spread {
                    SavedSpread::Dense { root } => Spread::Dense { root: root.unpack()? },
                    SavedSpread::LowRank { axes, sd, rest_sd } => {
                        let mix = axes.mix.map_or(Some(None), |mix| mix.unpack().map(Some))?;
                        Spread::LowRank {
                            axes: Axes { rows: axes.rows.unpack()?.into(), mix },
                            sd: sd.unpack()?,
                            rest_sd,
                        }
                    }
                };
                Storage::Centred(Box::new(Centred {
                    centre: centre.unpack()?.into(),
                    level,
                    bias_sd,
                    places: places.into(),
                    gains: gains.unpack()?.into(),
                    spread,
                }))
            }
        };
        let posterior = Posterior::new(self.mean.unpack()?, self.unit, storage).ok()?;
        let refined: Vec<_> =
            posterior.mean().iter().zip(low_parts).map(|(&high, &low)| Doubled { high, low }).collect();
        Some(if refined.len() == posterior.mean().len() { posterior.with_mean(&refined) } else { posterior })
    }
}

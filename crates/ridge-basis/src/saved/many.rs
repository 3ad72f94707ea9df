//! One file for many curves: a list of what the file of each would hold.

use rayon::prelude::*;
use ridge_basis_basis::Family;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::header::{Header, MODELS};
use super::{Saved, from_slice, inconsistent, v2};
use crate::error::Error;
use crate::model::Model;

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedCurves<M, C> {
    #[serde(skip_deserializing)]
    format: &'static str,
    #[serde(skip_deserializing)]
    version: u64,
    curves: Vec<Saved<M, C>>,
}

impl<M, C> SavedCurves<M, C> {
    pub(crate) fn new(curves: Vec<Saved<M, C>>) -> Self {
        Self { format: MODELS, version: v2::VERSION, curves }
    }
}

/// The models in a file of one or of many.
pub(crate) fn parse<C: DeserializeOwned + Send>(json: &[u8]) -> Result<Vec<Saved<Model, C>>, Error> {
    let header: Header = from_slice(json)?;
    if header.format != MODELS {
        return Ok(vec![Saved::parse(json)?]);
    }
    header.check(MODELS)?;
    let SavedCurves::<v2::SavedModel<Family>, C> { curves, .. } = from_slice(json)?;
    let unpack = |Saved { model, columns, .. }: Saved<v2::SavedModel<Family>, C>| {
        Some(Saved::new(model.unpack().filter(Model::is_sound)?, columns))
    };
    let all: Option<Vec<_>> = curves.into_par_iter().map(unpack).collect();
    all.filter(|all| !all.is_empty()).ok_or_else(inconsistent)
}

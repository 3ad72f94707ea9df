//! Models and streams as JSON that carries a format version and every bit of every number.
//!
//! The schemas here are apart from the solvers' own types, which may therefore change freely.

mod average;
mod effects;
mod header;
#[cfg(feature = "io")]
pub(crate) mod many;
mod packed;
mod posterior;
mod stream;
mod tuning;
mod unbounded;
mod v1;
mod v2;

use ridge_basis_basis::Basis;
use serde::de::{DeserializeOwned, Error as _, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use self::header::{Header, MODEL, STREAM};
use crate::error::Error;
use crate::model::Model;
use crate::settings::stream::Regression;

/// A model, and the names of its columns if they are known.
#[derive(Serialize, Deserialize)]
pub(crate) struct Saved<M, C> {
    #[serde(skip_deserializing)]
    format: &'static str,
    #[serde(skip_deserializing)]
    version: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) columns: Option<C>,
    pub(crate) model: M,
}

impl<M, C> Saved<M, C> {
    pub(crate) fn new(model: M, columns: Option<C>) -> Self {
        Self { format: MODEL, version: v2::VERSION, columns, model }
    }
}

impl<B: Basis + DeserializeOwned, C: DeserializeOwned> Saved<Model<B>, C> {
    pub(crate) fn parse(json: &[u8]) -> Result<Self, Error> {
        // The header is read first, since a later version may differ in anything else.
        let (model, columns) = if from_slice::<Header>(json)?.check(MODEL)? == 1 {
            let Saved::<v1::SavedModel<B>, C> { model, columns, .. } = from_slice(json)?;
            (model.convert(Model::is_sound), columns)
        } else {
            let Saved::<v2::SavedModel<B>, C> { model, columns, .. } = from_slice(json)?;
            (model.unpack().filter(Model::is_sound), columns)
        };
        Ok(Self::new(model.ok_or_else(inconsistent)?, columns))
    }
}

fn from_slice<T: DeserializeOwned>(json: &[u8]) -> Result<T, Error> {
    serde_json::from_slice(json).map_err(|error| Error::Damaged(error.to_string()))
}

fn inconsistent() -> Error {
    Error::Damaged("its parts do not fit each other".into())
}

fn unsavable(error: serde_json::Error) -> Error {
    Error::Unsavable(error.to_string())
}

impl<B: Basis> Model<B> {
    /// The model as JSON, in the format that `ridge predict` reads.
    ///
    /// An automatic fit holds the rows themselves where they are few or show detail, and a fit under
    /// correlated noise holds their residuals.
    ///
    /// # Errors
    /// Your own basis fails to serialise.
    pub fn to_json(&self) -> Result<String, Error>
    where
        B: Serialize,
    {
        serde_json::to_string(&Saved::<_, ()>::new(self, None)).map_err(unsavable)
    }

    /// A model from [`to_json`](Self::to_json) or `ridge fit --save`, of this or any earlier release.
    ///
    /// # Errors
    /// The text is not such a model, is damaged, or is from a later release.
    pub fn from_json(json: &str) -> Result<Self, Error>
    where
        B: DeserializeOwned,
    {
        Ok(Saved::<Self, IgnoredAny>::parse(json.as_bytes())?.model)
    }

    fn is_sound(&self) -> bool {
        let (shares, columns) = (|| self.bases().map(|(share, _)| share), self.spans().len());
        let fits = |own: &ridge_basis_ridge::Component<B>| {
            own.basis.validate().is_ok()
                && own.posterior.validate(&own.basis).is_ok()
                && own.basis.inputs() == columns
        };
        let needs_one_column = self.fit.warp.is_some() || self.fit.noise.track.is_some();
        self.components().iter().all(fits)
            && shares().all(|share| share > 0.0)
            && (shares().sum::<f64>() - 1.0).abs() < 1e-9
            && (columns == 1 || (columns > 1 && !needs_one_column))
            && self.spans().iter().chain(&self.fit.curve.spans).all(|span| span.low <= span.high)
            && self.factors.iter().all(|factor| factor.is_sound(columns))
            && self.noise_sd() >= 0.0
            && self.fit.noise.sd >= 0.0
    }
}

impl<B: Basis + Serialize> Serialize for Model<B> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        v2::SavedModel::from(self).serialize(serializer)
    }
}

impl<'de, B: Deserialize<'de> + Basis> Deserialize<'de> for Model<B> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // A model of format 1 that stands alone has no version.
        let fields = serde_json::Value::deserialize(deserializer)?;
        let model = match fields.get("version").and_then(serde_json::Value::as_u64) {
            None => v1::SavedModel::deserialize(fields).map(|saved| saved.convert(Self::is_sound)),
            Some(v2::VERSION) => {
                v2::SavedModel::deserialize(fields).map(|saved| saved.unpack().filter(Self::is_sound))
            }
            Some(version) => return Err(D::Error::custom(Error::Version(version))),
        };
        model.map_err(D::Error::custom)?.ok_or_else(|| D::Error::custom(inconsistent()))
    }
}

impl<B: Basis + Clone> Regression<B> {
    /// The stream as JSON, to keep or to merge elsewhere.
    ///
    /// # Errors
    /// Your own basis fails to serialise.
    pub fn to_json(&self) -> Result<String, Error>
    where
        B: Serialize,
    {
        serde_json::to_string(self).map_err(unsavable)
    }

    /// A stream from [`to_json`](Self::to_json), of this or any earlier release.
    ///
    /// # Errors
    /// The text is not such a stream, is damaged, or is from a later release.
    pub fn from_json(json: &str) -> Result<Self, Error>
    where
        B: DeserializeOwned,
    {
        from_slice::<Header>(json.as_bytes())?.check(STREAM)?;
        from_slice(json.as_bytes())
    }
}

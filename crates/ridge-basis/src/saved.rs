//! Models as JSON that carries a format version and reproduces predictions exactly.

use ridge_basis_basis::Basis;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::errors::DataError;
use crate::{Error, Model};

const FORMAT: &str = "ridge-basis model";
/// Raise this with any change that an earlier release could not read, and keep reading the old ones.
const VERSION: u64 = 1;

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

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
        Self { format: FORMAT, version: VERSION, columns, model }
    }
}

impl<M: DeserializeOwned, C: DeserializeOwned> Saved<M, C> {
    pub(crate) fn parse(json: &[u8]) -> Result<Self, Error> {
        let damaged = |error: serde_json::Error| Error::Damaged(error.to_string());
        match serde_json::from_slice(json).map_err(damaged)? {
            Header { format, .. } if format != FORMAT => {
                Err(Error::Damaged(format!("its format is {format:?}")))
            }
            Header { version: VERSION, .. } => serde_json::from_slice(json).map_err(damaged),
            Header { version, .. } => Err(Error::Version(version)),
        }
    }
}

impl<B: Basis> Model<B> {
    /// The model as JSON, in the format that `ridge predict` reads.
    ///
    /// # Errors
    /// Your own basis fails to serialise.
    pub fn to_json(&self) -> Result<String, serde_json::Error>
    where
        B: Serialize,
    {
        serde_json::to_string(&Saved::<_, ()>::new(self, None))
    }

    /// A model from [`to_json`](Self::to_json) or `ridge fit --save`, of this or any earlier release.
    ///
    /// # Errors
    /// The text is not such a model, is damaged, or is from a later release.
    pub fn from_json(json: &str) -> Result<Self, Error>
    where
        B: DeserializeOwned,
    {
        Ok(Saved::<Self, serde::de::IgnoredAny>::parse(json.as_bytes())?.model)
    }

    fn validate(&self) -> Result<(), Error> {
        for part in &self.curve.parts {
            part.basis.validate()?;
            part.posterior.validate(&part.basis)?;
        }
        let shares = || self.bases().map(|(share, _)| share);
        let sound = shares().all(|share| share > 0.0)
            && (shares().sum::<f64>() - 1.0).abs() < 1e-9
            && self.bases().all(|(_, basis)| basis.inputs() == self.spans().len())
            && !self.spans().is_empty()
            && self.spans().iter().all(|span| span.low <= span.high)
            && self.tuning.noise_sd >= 0.0;
        Ok(sound.then_some(()).ok_or(DataError::Damaged("model"))?)
    }
}

impl<B: Serialize> Serialize for Model<B> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de, B: Deserialize<'de> + Basis> Deserialize<'de> for Model<B> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let model = Self::deserialize(deserializer)?;
        model.validate().map(|()| model).map_err(serde::de::Error::custom)
    }
}

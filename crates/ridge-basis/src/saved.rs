//! Models and streams as JSON that carries a format version and every bit of every number.

use ridge_basis_basis::{Basis, Bias};
use ridge_basis_evidence::{NoiseProfile, Tuning};
use ridge_basis_ridge::{Solver, Summary};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::curve::Curve;
use crate::errors::DataError;
use crate::{Error, Model, Regression};

const MODEL: &str = "ridge-basis model";
const STREAM: &str = "ridge-basis stream";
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
        Self { format: MODEL, version: VERSION, columns, model }
    }
}

impl<M: DeserializeOwned, C: DeserializeOwned> Saved<M, C> {
    pub(crate) fn parse(json: &[u8]) -> Result<Self, Error> {
        parse(json, MODEL)
    }
}

impl Header {
    fn check(self, format: &str) -> Result<(), Error> {
        match self.version {
            _ if self.format != format => Err(Error::Damaged(format!("its format is {:?}", self.format))),
            VERSION => Ok(()),
            version => Err(Error::Version(version)),
        }
    }
}

/// Reads the header first, since a later version may differ in anything else.
fn parse<T: DeserializeOwned>(json: &[u8], format: &str) -> Result<T, Error> {
    let damaged = |error: serde_json::Error| Error::Damaged(error.to_string());
    serde_json::from_slice::<Header>(json).map_err(damaged)?.check(format)?;
    serde_json::from_slice(json).map_err(damaged)
}

fn unsavable(error: serde_json::Error) -> Error {
    Error::Unsavable(error.to_string())
}

impl<B: Basis> Model<B> {
    /// The model as JSON, in the format that `ridge predict` reads.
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

/// A model's fields as they were read.
#[derive(Deserialize)]
struct Unchecked<B> {
    curve: Curve<B>,
    bias: Bias,
    tuning: Tuning,
    noise: Option<NoiseProfile>,
    #[serde(with = "ridge_basis_evidence::unbounded::optional")]
    loo_rmse: Option<f64>,
    spikes: Vec<usize>,
    low_parts: Vec<f64>,
}

impl<'de, B: Deserialize<'de> + Basis> Deserialize<'de> for Model<B> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Unchecked { curve, bias, tuning, noise, loo_rmse, spikes, low_parts } =
            Unchecked::deserialize(deserializer)?;
        let model = Self { curve, bias, tuning, noise, loo_rmse, spikes, low_parts };
        model.validate().map(|()| model).map_err(serde::de::Error::custom)
    }
}

/// A stream as it is saved: with no waiting rows, so its size does not depend on the rows.
#[derive(Serialize, Deserialize)]
struct Stream<B> {
    format: String,
    version: u64,
    basis: B,
    solver: Solver,
    summary: Option<Summary>,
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
        parse(json.as_bytes(), STREAM)
    }
}

impl<B: Serialize + Basis + Clone> Serialize for Regression<B> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let summary = self.whole().map_err(serde::ser::Error::custom)?.map(std::borrow::Cow::into_owned);
        Stream { format: STREAM.into(), version: VERSION, basis: &self.basis, solver: self.solver, summary }
            .serialize(serializer)
    }
}

impl<'de, B: Deserialize<'de> + Basis + Clone> Deserialize<'de> for Regression<B> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stream::<B> { format, version, basis, solver, summary } = Stream::deserialize(deserializer)?;
        let checked = || {
            Header { format, version }.check(STREAM)?;
            basis.validate()?;
            summary.iter().try_for_each(|summary| summary.validate(&basis)).map_err(Error::from)
        };
        checked().map_err(serde::de::Error::custom)?;
        let mut stream = Self::with_solver(basis, solver);
        stream.summary = summary;
        Ok(stream)
    }
}

//! A stream as it is saved: with no waiting rows, so its size does not depend on the rows.

use ndarray::Array2;
use ridge_basis_basis::{Basis, Span};
use ridge_basis_ridge::Summary;
use serde::de::Error as _;
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::header::{Header, STREAM};
use super::packed::Matrix;
use super::posterior::Unpack;
use super::{v1, v2};
use crate::error::Error;
use crate::settings::stream::Regression;

#[derive(Serialize, Deserialize)]
struct SavedStream<B, M> {
    format: String,
    version: u64,
    basis: B,
    solver: String,
    summary: Option<SavedSummary<M>>,
}

#[derive(Serialize, Deserialize)]
struct SavedSummary<M> {
    root: M,
    rows: usize,
    typical_sigma: f64,
    absolute: bool,
    spans: Vec<Span>,
}

/// The two formats differ only in how they write the root.
#[derive(Deserialize)]
#[serde(untagged)]
enum Root {
    Second(Matrix),
    First(v1::Array<2>),
}

impl Root {
    fn unpack(self) -> Option<Array2<f64>> {
        match self {
            Self::Second(root) => root.unpack(),
            Self::First(root) => root.unpack(),
        }
    }
}

impl<B: Serialize + Basis + Clone> Serialize for Regression<B> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let summary = self.whole().map_err(S::Error::custom)?.map(|summary| {
            let Summary { rows, typical_sigma, absolute, .. } = *summary;
            SavedSummary {
                root: Matrix::from(summary.root.view()),
                rows,
                typical_sigma,
                absolute,
                spans: summary.spans.clone(),
            }
        });
        let solver = self.solver.to_string();
        SavedStream { format: STREAM.into(), version: v2::VERSION, basis: &self.basis, solver, summary }
            .serialize(serializer)
    }
}

impl<'de, B: Deserialize<'de> + Basis + Clone> Deserialize<'de> for Regression<B> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        SavedStream::<B, Root>::deserialize(deserializer)?.unpack().map_err(D::Error::custom)
    }
}

impl<B: Basis + Clone> SavedStream<B, Root> {
    fn unpack(self) -> Result<Regression<B>, Error> {
        let damaged = || Error::Damaged("its summary is not whole".into());
        Header { format: self.format, version: self.version }.check(STREAM)?;
        self.basis.validate()?;
        let mut stream = Regression::with_solver(self.basis, self.solver.parse().map_err(|_| damaged())?);
        if let Some(SavedSummary { root, rows, typical_sigma, absolute, spans }) = self.summary {
            let summary = Summary {
                root: root.unpack().ok_or_else(damaged)?,
                rows,
                typical_sigma,
                absolute,
                spans,
                ln_det: 0.0,
            };
            summary.validate(&stream.basis)?;
            stream.summary = Some(summary);
        }
        Ok(stream)
    }
}

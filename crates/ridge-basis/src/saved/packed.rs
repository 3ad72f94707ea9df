//! Arrays of finite doubles as base64 of their little-endian bytes: exact, and half the size of their digits.

use base64::prelude::{BASE64_STANDARD, Engine};
use ndarray::{Array2, ArrayView2};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Debug, Default)]
pub(super) struct Packed(pub(super) Vec<f64>);

impl Packed {
    pub(super) fn into_vec(self) -> Vec<f64> {
        let Self(values) = self;
        values
    }
}

impl FromIterator<f64> for Packed {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        Self(values.into_iter().collect())
    }
}

impl Serialize for Packed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(values) = self;
        serializer.serialize_str(
            &BASE64_STANDARD.encode(values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>()),
        )
    }
}

impl<'de> Deserialize<'de> for Packed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(D::Error::custom)?;
        let (whole, rest) = bytes.as_chunks();
        let values: Vec<_> = whole.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect();
        let is_sound = rest.is_empty() && values.iter().all(|value| value.is_finite());
        is_sound.then_some(Self(values)).ok_or(D::Error::custom("an array is not one of finite numbers"))
    }
}

/// A matrix, by rows.
#[derive(Serialize, Deserialize)]
pub(super) struct Matrix {
    shape: [u32; 2],
    entries: Packed,
}

impl From<ArrayView2<'_, f64>> for Matrix {
    fn from(matrix: ArrayView2<f64>) -> Self {
        Self {
            shape: [matrix.nrows() as u32, matrix.ncols() as u32],
            entries: matrix.iter().copied().collect(),
        }
    }
}

impl Matrix {
    pub(super) fn unpack(self) -> Option<Array2<f64>> {
        Array2::from_shape_vec(self.shape.map(|length| length as usize), self.entries.into_vec()).ok()
    }
}

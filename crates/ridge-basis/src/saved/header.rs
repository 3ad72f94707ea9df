//! The first two fields of every saved file.

use serde::Deserialize;

use super::v2::VERSION;
use crate::error::Error;

pub(super) const MODEL: &str = "ridge-basis model";
#[cfg(feature = "io")]
pub(super) const MODELS: &str = "ridge-basis models";
pub(super) const STREAM: &str = "ridge-basis stream";

#[derive(Deserialize)]
pub(super) struct Header {
    pub(super) format: String,
    pub(super) version: u64,
}

impl Header {
    /// The version, if this release can read it.
    pub(super) fn check(self, format: &str) -> Result<u64, Error> {
        match self.version {
            _ if self.format != format => Err(Error::Damaged(format!("its format is {:?}", self.format))),
            1..=VERSION => Ok(self.version),
            version => Err(Error::Version(version)),
        }
    }
}

//! What to fit and how: the settings, and everything that runs them.

pub(crate) mod builder;
pub(crate) mod many;
pub(crate) mod monotone;
mod plan;
pub(crate) mod run;
pub(crate) mod scan;
pub(crate) mod script;
pub(crate) mod stream;
mod table;

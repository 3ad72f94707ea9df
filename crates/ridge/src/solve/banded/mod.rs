//! Many local functions, in time and memory linear in them and in the rows.
//!
//! `layout` cuts x into links. Along them, `chain` runs a square-root information filter, which has the accuracy
//! of Householder QR, and `gram` factors the normal equations, which is faster. `system` serves a given basis by
//! the first, and `band` the automatic fit by whichever suits its prior.

pub(crate) mod band;
mod chain;
mod front;
mod gram;
mod layout;
pub(crate) mod system;

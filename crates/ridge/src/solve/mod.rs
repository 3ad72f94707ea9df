//! The penalised problem, behind one interface: `system`.

pub(crate) mod banded;
pub(crate) mod dense;
pub(crate) mod system;

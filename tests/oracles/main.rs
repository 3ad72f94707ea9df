//! The solvers and the search against dense algebra, and least squares against certified values.

mod banded;
mod certified;
#[path = "../library/oracle.rs"]
#[expect(dead_code, reason = "shared with the tests of the library")]
mod oracle;
mod search;

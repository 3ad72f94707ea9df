//! The library through its public interface, against oracles that share no code with it.

mod automatic;
mod bad_input;
mod calculus;
mod evidence;
mod exact;
mod features;
mod intervals;
mod oracle;
mod properties;
mod routes;
#[cfg(feature = "serde")]
mod saved;
mod streams;
mod textbook;

//! The library through its public interface, against oracles that share no code with it.

mod automatic;
mod bad_input;
mod calculus;
mod crossings;
mod evidence;
mod exact;
mod features;
mod intervals;
mod many;
mod monotone;
mod oracle;
mod peaks;
mod properties;
mod routes;
#[cfg(feature = "serde")]
mod saved;
mod streams;
mod textbook;

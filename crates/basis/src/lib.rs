//! Basis functions for ridge-basis.

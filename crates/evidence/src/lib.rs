//! Evidence maximisation for ridge-basis.

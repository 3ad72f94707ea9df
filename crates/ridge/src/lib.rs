//! Streaming summaries and ridge solvers for ridge-basis.

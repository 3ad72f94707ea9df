//! Ridge and Bayesian regression.

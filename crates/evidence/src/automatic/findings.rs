//! What the terms of an automatic fit have found, for its report.

/// The cycles and steps of a curve.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Findings {
    /// The cycles, strongest first.
    pub periods: Vec<Period>,
    /// Where the curve steps, ascending, on the scale of x of the fit.
    pub steps: Vec<f64>,
}

/// One cycle of a curve.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Period {
    /// Its length, in units of x.
    pub period: f64,
    /// The standard deviation of that; zero if it was given.
    pub sd: f64,
    /// Its usual rise from trough to crest: in units of y, or of ln y if the fit has that scale.
    pub size: f64,
}

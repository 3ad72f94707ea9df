//! The automatic fit, and each noise and scale on a given basis, on seeded data whose truth is known.

mod accuracy;
mod cycles;
mod given;
#[path = "../../benches/common/known.rs"]
mod known;
mod long;
mod noise;
#[cfg(feature = "serde")]
mod saved;
mod scales;

use known::Case;
use ridge_basis::{Fit, Model};

fn case(name: &str) -> &'static Case {
    known::KINDS.iter().flat_map(|(_, cases)| *cases).find(|case| case.name == name).unwrap()
}

fn observed(name: &str) -> (Vec<f64>, Vec<f64>) {
    case(name).observe(1)
}

fn fitted(settings: Fit, name: &str) -> Model {
    let (x, t) = observed(name);
    settings.fit(&x, &t).unwrap()
}

/// The largest distance of a model from the truth of a case.
fn worst_error(model: &Model, name: &str) -> f64 {
    let curve = model.predict(&case(name).x(200)).unwrap().mean;
    let errors =
        curve.iter().zip(known::places(200)).map(|(mean, place)| (mean - (case(name).truth)(place)).abs());
    errors.fold(0.0, f64::max)
}

#[track_caller]
fn assert_within(got: f64, want: f64, distance: f64) {
    assert!((got - want).abs() <= distance, "{got} is not within {distance} of {want}");
}

//! Saved models: exact, lasting, and safe to load whatever has happened to them.

use std::path::PathBuf;

use ndarray::{Array2, ArrayView2};
use proptest::prelude::*;
use ridge_basis::{Bias, Data, Error, Estimate, Fit, Gaussian, Level, Model, Noise, Points, Regression};
use serde_json::Value;

use crate::oracle::*;
use crate::properties::seeded;

pub(crate) fn assert_round_trips(model: &Model, x: ArrayView2<f64>) {
    let loaded: Model = Model::from_json(&model.to_json().unwrap()).unwrap();
    assert_eq!((loaded.tuning(), loaded.predict(x).ok()), (model.tuning(), model.predict(x).ok()));
}

fn kinds() -> Vec<(&'static str, Model)> {
    first_kinds().into_iter().chain(second_kinds()).collect()
}

/// A model of every noise, scale and term that came with format 2.
fn second_kinds() -> Vec<(&'static str, Model)> {
    let ((x, t), mut random) = (noisy_sine(80, 3), Random::new(4));
    let positive_x: Vec<_> = x.iter().map(|x| 0.1 + 2.0 * x).collect();
    let growing: Vec<_> = t.iter().map(|t| t.exp()).collect();
    let counts: Vec<_> = growing.iter().map(|level| (4.0 * level).round()).collect();
    let cyclic = random.observe(&x, |x| x + sine(5.0 * x), 0.1);
    let stepped = random.observe(&x, |x| f64::from(x > 0.4), 0.05);
    let mut wild = t.clone();
    wild[17] = -9999.0;
    let given = Fit::gaussian().count(7).width(0.2);
    let fits = [
        ("correlated", Fit::linear().noise(Noise::Correlated).fit(&x, &t)),
        ("robust", given.noise(Noise::Robust).fit(&x, &wild)),
        ("counts", given.noise(Noise::Counts).fit(&x, &counts)),
        ("logs", Fit::polynomial().degree(3).log_x(true).log_y(true).fit(&positive_x, &growing)),
        ("cycle", Fit::new().periods(&[0.2]).noise(Noise::Correlated).fit(&x, &cyclic)),
        ("step", Fit::new().fit(&x, &stepped)),
    ];
    fits.into_iter().map(|(name, model)| (name, model.unwrap())).collect()
}

/// A model of every kind of basis and of posterior that format 1 could hold.
fn first_kinds() -> Vec<(&'static str, Model)> {
    let ((x, t), mut random) = (noisy_sine(30, 1), Random::new(2));
    let spiked: Vec<_> = grid(60)
        .iter()
        .map(|&x| (-((x - 0.3) / 0.04).powi(2)).exp() + (0.003 + 0.1 * x * x) * random.normal())
        .collect();
    let curves = [
        ("gaussian", Fit::gaussian().count(7).width(0.2)),
        ("sigmoid", Fit::sigmoid().count(6).scale(0.1).bias(Bias::None).noise(Noise::Varying)),
        ("polynomial", Fit::polynomial().degree(3).lambda(0.0)),
        ("monomial", Fit::monomial().degree(3).bias(Bias::Penalized).iterations(2)),
        ("relevance", Fit::gaussian().count(12).width(0.15).ard()),
        ("rank-deficient", Fit::gaussian().count(22).width(0.6)),
        ("no-signal", Fit::polynomial().degree(0)),
    ];
    let mut kinds: Vec<_> =
        curves.into_iter().map(|(name, settings)| (name, settings.fit(&x, &t).unwrap())).collect();
    kinds.push(("automatic", ridge_basis::fit(&grid(60), &spiked).unwrap()));
    kinds.push(("linear", ridge_basis::fit(&random.matrix(30, 3), &t).unwrap()));
    kinds.push(("wide", Fit::linear().lambda(1.0).fit(&random.matrix(5, 12), &t[..5]).unwrap()));
    kinds
}

fn probe(model: &Model) -> Array2<f64> {
    let first = if model.log_x().is_some() { 0.05 } else { 0.0 };
    Array2::from_shape_fn((6, model.spans().len()), |(row, column)| {
        first + 0.25 * row as f64 - 0.1 * column as f64
    })
}

fn answers(model: &Model) -> Vec<f64> {
    let band = model.predict(&probe(model)).unwrap();
    band.mean.into_iter().chain(band.sd).chain(band.predictive_sd).collect()
}

fn fixtures() -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/saved"].iter().collect()
}

#[test]
fn a_loaded_model_predicts_the_same_bits() {
    for (_, model) in kinds() {
        assert_round_trips(&model, probe(&model).view());
    }
}

/// Every model that a release could save stays in `tests/saved`, beside its predictions, for good.
#[test]
fn models_saved_by_every_release_open_and_predict() {
    let mut opened = 0;
    for version in std::fs::read_dir(fixtures()).unwrap().map(|entry| entry.unwrap().path()) {
        let read = |name: &str| std::fs::read_to_string(version.join(format!("{name}.json"))).unwrap();
        let wanted: std::collections::BTreeMap<String, Vec<f64>> =
            serde_json::from_str(&read("predictions")).unwrap();
        for (name, want) in wanted {
            let model = Model::from_json(&read(&name)).unwrap();
            assert_close(&answers(&model), &want, 1e-10);
            let unit = model.interval(Estimate { mean: 0.0, sd: 1.0 }, Level::default());
            assert!(unit.upper > 1.96 && unit.upper.is_finite(), "{name}: {unit:?}");
            opened += 1;
        }
        let stream: Regression<Gaussian> = Regression::from_json(&read("stream")).unwrap();
        assert_same_curve(
            &stream.evidence().unwrap(),
            &Model::<ridge_basis::Family>::from_json(&read("gaussian")).unwrap(),
            1e-10,
        );
    }
    assert!(opened >= first_kinds().len() + kinds().len());
}

#[test]
#[ignore = "writes the fixtures of a new format version"]
fn write_fixtures() {
    let version = serde_json::from_str::<Value>(&kinds()[0].1.to_json().unwrap()).unwrap()["version"].clone();
    let folder = fixtures().join(format!("v{version}"));
    std::fs::create_dir(&folder).expect("the fixtures of a version are never rewritten");
    let write =
        |name: &str, json: String| std::fs::write(folder.join(format!("{name}.json")), json + "\n").unwrap();
    let predictions: std::collections::BTreeMap<_, _> =
        kinds().iter().map(|(name, model)| (*name, answers(model))).collect();
    write("predictions", serde_json::to_string(&predictions).unwrap());
    kinds().iter().for_each(|(name, model)| write(name, model.to_json().unwrap()));
    let ((x, t), mut stream) =
        (noisy_sine(30, 1), Regression::new(Gaussian::spanning(0.0..=1.0, 7, 0.2).unwrap()));
    stream.observe(&x, &t).unwrap();
    write("stream", stream.to_json().unwrap());
}

#[test]
fn a_model_on_a_given_basis_loads_like_any_other() {
    let ((x, t), mut stream) =
        (noisy_sine(30, 1), Regression::new(Gaussian::spanning(0.0..=1.0, 7, 0.2).unwrap()));
    stream.observe(&x, &t).unwrap();
    let model = stream.evidence().unwrap();
    let loaded: Model = Model::from_json(&model.to_json().unwrap()).unwrap();
    assert_eq!(answers(&loaded), answers(&model.into_family()));
    assert!(Regression::<Gaussian>::from_json(&loaded.to_json().unwrap()).is_err());
}

#[test]
fn other_files_and_later_versions_are_refused() {
    let json = kinds()[0].1.to_json().unwrap();
    let load = |json: &str| Model::<ridge_basis::Family>::from_json(json).unwrap_err();
    assert!(matches!(load(&json.replace("\"version\":2", "\"version\":7")), Error::Version(7)));
    for damaged in ["", "{}", "[1, 2]", &json[..json.len() / 2], &json.replace("\"count\":7", "\"count\":8")]
    {
        assert!(matches!(load(damaged), Error::Damaged(_)));
    }
}

/// Every kind of model as it is saved today, and as format 1 held it.
fn saved_in_each_format() -> Vec<Value> {
    let mut texts: Vec<_> = kinds().iter().map(|(_, model)| model.to_json().unwrap()).collect();
    for (name, _) in first_kinds() {
        texts.push(std::fs::read_to_string(fixtures().join(format!("v1/{name}.json"))).unwrap());
    }
    texts.iter().map(|text| serde_json::from_str(text).unwrap()).collect()
}

/// Walks down from `value`, a choice at each level, and damages what it reaches.
fn damage(value: &mut Value, choices: &[usize], harm: usize) {
    let child = match (&mut *value, choices.first()) {
        (Value::Array(items), Some(choice)) if !items.is_empty() && choice % 7 > 0 => {
            Some(choice % items.len()).map(|index| &mut items[index])
        }
        (Value::Object(fields), Some(choice)) => {
            Some(choice % fields.len()).and_then(|index| fields.values_mut().nth(index))
        }
        _ => None,
    };
    if let Some(child) = child {
        return damage(child, &choices[1..], harm);
    }
    match value {
        Value::Array(items) if harm.is_multiple_of(2) => drop(items.pop()),
        Value::Array(items) => items.extend(items.first().cloned()),
        _ => {
            *value = serde_json::json!([0, 1, 2, -1, 1e308, -1e308, 5e-324, u64::MAX, null, "inf", [], 40])
                [harm % 12]
                .clone()
        }
    }
}

proptest! {
    #![proptest_config(seeded(8000))]

    #[test]
    fn a_damaged_model_is_refused_or_harmless(kind: prop::sample::Index, choices in prop::array::uniform12(0..1000usize), harm in 0..24usize, deep: bool) {
        static SAVED: std::sync::LazyLock<Vec<Value>> = std::sync::LazyLock::new(saved_in_each_format);
        let mut json = kind.get(&SAVED).clone();
        let inner = ["/model/components/0", "/model/automatic/source", "/model/curve/parts/0"];
        let inner = inner.into_iter().find(|path| json.pointer(path).is_some()).unwrap();
        damage(json.pointer_mut(if deep { inner } else { "/model" }).unwrap(), &choices, harm);
        if let Ok(model) = Model::<ridge_basis::Family>::from_json(&json.to_string()) {
            let (x, t) = (probe(&model), grid(6));
            let finite = model.predict(&x).is_ok_and(|band| !band.predictive_sd.iter().any(|sd| sd.is_nan()));
            prop_assert_eq!(finite, model.predict(&x).is_ok());
            let _ = (model.peaks(), model.integral(0.0, 1.0), model.derivative(2, (&x).into_rows()), model.samples(&x, 1, 0));
            let _ = (model.coefficient_sd(), model.covariance(), model.equation(), model.to_string(), model.diagnose(&Data::new(&x, &t).unwrap()));
        }
    }
}

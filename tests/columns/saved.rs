//! Saving and loading.

use ridge_basis::ndarray::{Array2, array};
use ridge_basis::{Data, Fit, Model, Radial};
use serde_json::Value;

use crate::{Random, assert_below, automatic, rms, saddle};

/// Models of a table whose third column is a factor, with points to ask them at.
fn models() -> (Vec<Model>, Array2<f64>) {
    let mut random = Random::new(1);
    let mut x = random.table(60, 3);
    x.column_mut(2).mapv_inplace(f64::round);
    let t = random.observe(&x, saddle, 0.05).exp();
    let data = Data::new(&x, &t).unwrap().factors(&[2]).unwrap();
    let mut models: Vec<_> = [Fit::new(), automatic(), automatic().log_y(true)]
        .iter()
        .map(|own| own.fit_data(&data).unwrap())
        .collect();
    let basis = Radial::new(&random.table(6, 3), &[0.5, 0.5, 1.0]).unwrap();
    models.push(Fit::new().fit_basis(basis, &data).unwrap().into_family());
    x.column_mut(0).mapv_inplace(|x| 3.0 * x);
    (models, x)
}

#[test]
fn a_loaded_model_gives_the_same_bits() {
    let (models, x) = models();
    for model in models {
        let loaded: Model = Model::from_json(&model.to_json().unwrap()).unwrap();
        assert_eq!(loaded.predict(&x).unwrap(), model.predict(&x).unwrap());
        assert_eq!(loaded.effect(0, x.column(0)).ok(), model.effect(0, x.column(0)).ok());
        assert_eq!((loaded.influences(), loaded.factors()), (model.influences(), model.factors()));
    }
}

#[test]
fn a_saved_table_keeps_opening() {
    let model: Model = Model::from_json(include_str!("../saved/v2/table.json")).unwrap();
    let fit = model.predict(&array![[0.5, 0.4], [1.25, 1.15]]).unwrap();
    assert_below(rms(fit.mean - array![0.311_706_807_787, 0.744_222_543_078]), 1e-9);
    // The Gaussians' own matrix is factored again, and is too nearly singular to give more digits everywhere.
    assert_below(rms(fit.sd - array![0.015_697_53, 0.516_211_78]), 1e-5);
    assert_below((model.effect(0, &[0.2]).unwrap().mean[0] - 0.147_111_461_333).abs(), 1e-9);
}

/// The JSON pointer of every number and list, but of a long list only the first entries.
fn places(value: &Value, path: String, found: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, own)| places(own, format!("{path}/{name}"), found))
        }
        Value::Array(entries) => {
            let ends =
                entries.iter().enumerate().filter(|(index, _)| *index < 2 || index + 1 == entries.len());
            ends.for_each(|(index, own)| places(own, format!("{path}/{index}"), found));
            found.push(path);
        }
        Value::Number(_) => found.push(path),
        _ => {}
    }
}

#[test]
fn a_damaged_model_is_refused_or_answers_without_a_panic() {
    let (models, x) = models();
    let (sound, mut all): (Value, _) =
        (serde_json::from_str(&models[2].to_json().unwrap()).unwrap(), Vec::new());
    places(&sound, String::new(), &mut all);
    let mut refused = 0;
    for place in &all {
        for wrong in [Value::from(0), Value::from(1_000), Value::from(-1e300), Value::Array(Vec::new())] {
            let mut damaged = sound.clone();
            *damaged.pointer_mut(place).unwrap() = wrong;
            match Model::<ridge_basis::Family>::from_json(&damaged.to_string()) {
                Ok(model) => drop((model.predict(&x), model.effect(0, &[0.5]), model.to_string())),
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > all.len(), "{refused} of {}", all.len());
}

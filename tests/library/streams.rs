//! Streaming and merging, against one batch.

use ridge_basis::{Data, Fit, Gaussian, Monomial, Regression, Select};

use crate::oracle::*;

fn basis() -> Gaussian {
    Gaussian::spanning(0.0..=1.0, 15, 0.1).unwrap()
}

#[test]
fn chunks_of_any_size_give_the_batch_fit() {
    let x = Random::new(1).uniform(90_000);
    let (t, weights) = (
        Random::new(2).observe(&x, sine, 0.2),
        x.iter().map(|x| (x * 8.0).floor() % 3.0).collect::<Vec<_>>(),
    );
    let batch =
        Fit::new().fit_basis(basis(), &Data::new(&x, &t).unwrap().weights(&weights).unwrap()).unwrap();
    for chunk in [1, 7, 5_000, 40_000] {
        let mut stream = Regression::new(basis());
        for ((x, t), weights) in x.chunks(chunk).zip(t.chunks(chunk)).zip(weights.chunks(chunk)) {
            stream.observe_data(&Data::new(x, t).unwrap().weights(weights).unwrap()).unwrap();
        }
        let model = stream.evidence().unwrap();
        assert_same_curve(&model, &batch, 1e-9);
        assert_close(&[model.tuning().log_evidence], &[batch.tuning().log_evidence], 1e-11);
    }
}

#[test]
fn merging_is_associative_even_with_fewer_rows_than_functions() {
    for rows in [9, 24, 300] {
        let (x, t) = noisy_sine(rows, 3);
        let [a, b, c] = [0, 1, 2].map(|part| {
            let (mut stream, own) = (Regression::new(basis()), part * rows / 3..(part + 1) * rows / 3);
            stream.observe(&x[own.clone()], &t[own]).unwrap();
            stream
        });
        let merged = |first: &Regression<Gaussian>, second: &Regression<Gaussian>| {
            let mut both = Regression::new(basis());
            both.merge(first).and_then(|()| both.merge(second)).map(|()| both).unwrap()
        };
        let batch = Fit::new().lambda(0.01).fit_basis(basis(), &Data::new(&x, &t).unwrap()).unwrap();
        assert_same_curve(&merged(&merged(&a, &b), &c).ridge(0.01).unwrap(), &batch, 1e-11);
        assert_same_curve(&merged(&a, &merged(&c, &b)).ridge(0.01).unwrap(), &batch, 1e-11);
    }
}

#[test]
fn a_refused_chunk_leaves_the_stream_as_it_was() {
    let (x, t) = noisy_sine(20, 4);
    let mut stream = Regression::new(Monomial::new(3).unwrap());
    stream.observe(&x, &t).unwrap();
    let before = stream.ridge(0.1).unwrap();
    assert!(stream.observe(&[0.5, 1e200], &[1.0, 1.0]).unwrap_err().to_string().contains("row 1"));
    assert!(stream.observe(&[f64::NAN], &[1.0]).is_err());
    assert!(
        stream.observe_data(&Data::new(&[0.5], &[1.0]).unwrap().absolute_sigma(&[1.0]).unwrap()).is_err()
    );
    assert!(stream.merge(&Regression::new(Monomial::new(2).unwrap())).is_err());
    assert!(stream.fit(&Fit::new().select(Select::LeaveOneOut)).unwrap_err().to_string().contains("rows"));
    assert_same_curve(&stream.ridge(0.1).unwrap(), &before, 0.0);
}

#[test]
fn chunks_of_very_different_sigma_can_still_be_fitted() {
    let ((x, t), mut stream) = (noisy_sine(40, 5), Regression::new(basis()));
    for sigma in [1e60, 1e-60] {
        stream.observe_data(&Data::new(&x, &t).unwrap().sigma(&[sigma; 40]).unwrap()).unwrap();
    }
    let alone = Fit::new().lambda(0.0).fit_basis(basis(), &Data::new(&x, &t).unwrap()).unwrap();
    assert_close(
        &stream.ridge(0.0).unwrap().predict(&x).unwrap().mean,
        &alone.predict(&x).unwrap().mean,
        1e-9,
    );
}

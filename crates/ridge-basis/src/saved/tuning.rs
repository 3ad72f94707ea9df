//! A fit's tuning, which both formats hold alike.

use ridge_basis_evidence::{Step, Stop, Tuning};
use serde::{Deserialize, Serialize};

use super::unbounded;

#[derive(Serialize, Deserialize)]
pub(super) struct SavedTuning {
    #[serde(with = "unbounded::optional")]
    lambda: Option<f64>,
    #[serde(with = "unbounded::optional")]
    alpha: Option<f64>,
    #[serde(with = "unbounded::optional")]
    beta: Option<f64>,
    gamma: f64,
    #[serde(with = "unbounded")]
    log_evidence: f64,
    #[serde(with = "unbounded::optional")]
    two_alpha_ew: Option<f64>,
    #[serde(with = "unbounded")]
    noise_sd: f64,
    noise_is_given: bool,
    #[serde(with = "unbounded")]
    rmse: f64,
    rows: usize,
    rank: Option<usize>,
    stop: String,
    trace: Vec<SavedStep>,
}

#[derive(Serialize, Deserialize)]
struct SavedStep {
    gamma: f64,
    #[serde(with = "unbounded")]
    alpha: f64,
    #[serde(with = "unbounded")]
    beta: f64,
}

impl From<&Tuning> for SavedTuning {
    fn from(tuning: &Tuning) -> Self {
        let &Tuning {
            lambda,
            alpha,
            beta,
            gamma,
            log_evidence,
            two_alpha_ew,
            noise_sd,
            noise_is_given,
            rmse,
            rows,
            rank,
            stop,
            ..
        } = tuning;
        let trace = tuning
            .trace
            .iter()
            .map(|&Step { gamma, alpha, beta }| SavedStep { gamma, alpha, beta })
            .collect();
        Self {
            lambda,
            alpha,
            beta,
            gamma,
            log_evidence,
            two_alpha_ew,
            noise_sd,
            noise_is_given,
            rmse,
            rows,
            rank,
            stop: stop.to_string(),
            trace,
        }
    }
}

impl SavedTuning {
    pub(super) fn unpack(self) -> Option<Tuning> {
        let mut tuning = Tuning::averaged(self.rows, self.gamma, self.log_evidence, self.noise_sd);
        (tuning.lambda, tuning.alpha, tuning.beta, tuning.two_alpha_ew) =
            (self.lambda, self.alpha, self.beta, self.two_alpha_ew);
        (tuning.noise_is_given, tuning.rmse, tuning.rank) = (self.noise_is_given, self.rmse, self.rank);
        tuning.stop = self.stop.parse::<Stop>().ok()?;
        tuning.trace = self
            .trace
            .into_iter()
            .map(|SavedStep { gamma, alpha, beta }| Step { gamma, alpha, beta })
            .collect();
        Some(tuning)
    }
}

//! Some terms on the working rows of a noise, with their variances at the evidence's maximum.

use std::f64::consts::TAU;

use ndarray::{Array1, ArrayView2};
use ridge_basis_basis::{Ruler, Span};
use ridge_basis_ridge::{Balance, Design, Error as RidgeError, Frame, Normal, Solved, Whitened};

use super::climb::{Height, Summit, climb};
use super::constants::{LEAST_NOISE, LEVERAGE_WORK, MOST_ROUNDS, NOISE, NOISE_SD};
use super::prior::{Cost, Prior, weigh};
use crate::error::Error;
use crate::noise::part::Working;
use crate::noise::stack::{CurveAtRows, NoiseStack};

/// A round is the last if the curve moves by less than this share of its standard deviation, in root mean square.
const SETTLED: f64 = 0.3;

/// A term with the log of its prior variance, and the prior of that.
#[derive(Debug, Clone)]
pub(super) struct Piece {
    pub(super) term: Whitened,
    pub(super) prior: Prior,
    pub(super) log: f64,
}

/// Working rows in the frame in which their targets have a mean of 0 and a variance of 1.
pub(super) struct Targets {
    pub(super) values: Vec<f64>,
    pub(super) weights: Vec<f64>,
    pub(super) scale: Scale,
}

/// That frame, and what is known of the noise in it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Scale {
    pub(super) frame: Frame,
    /// The rows that are not set aside, and the sum of the logs of their root weights.
    pub(super) rows: f64,
    ln_weight: f64,
    least: f64,
    is_known: bool,
}

impl Targets {
    pub(super) fn of(working: &Working) -> Self {
        let rough = Frame::of(Span::of(working.kept().map(|row| working.targets[row])));
        let weights: Vec<_> = (0..working.count()).map(|row| working.root_weight(row).powi(2)).collect();
        let inward = |(&t, &weight): (&f64, &f64)| if weight > 0.0 { rough.inward(t) } else { 0.0 };
        let mut values: Vec<_> = working.targets.iter().zip(&weights).map(inward).collect();
        let total: f64 = weights.iter().sum();
        let average = |of: &dyn Fn(f64) -> f64| {
            values.iter().zip(&weights).map(|(&t, w)| w * of(t)).sum::<f64>() / total
        };
        let mean = average(&|t| t);
        let sd = Some(average(&|t| (t - mean).powi(2)).sqrt()).filter(|&sd| sd > 0.0).unwrap_or(1.0);
        values.iter_mut().for_each(|t| *t = (*t - mean) / sd);
        let frame = Frame { level: rough.level + mean * rough.unit, unit: sd * rough.unit };
        let roots = working.root_weights.iter().flat_map(|roots| roots.iter());
        let scale = Scale {
            frame,
            rows: working.kept().count() as f64,
            ln_weight: roots.filter(|&&root| root > 0.0 && root != 1.0).map(|root| root.ln()).sum(),
            least: (working.known_sd.unwrap_or(working.least_sd) / frame.unit)
                .powi(2)
                .clamp(LEAST_NOISE, 1e100),
            is_known: working.known_sd.is_some(),
        };
        Self { values, weights, scale }
    }
}

impl Scale {
    /// The prior of the log of what the noise's variance has above its least.
    pub(super) fn prior() -> Prior {
        Prior::about(NOISE, NOISE_SD)
    }

    /// The variance of the noise, given that logarithm.
    pub(super) fn noise(self, log: f64) -> f64 {
        self.least + if self.is_known { 0.0 } else { log.exp() }
    }

    /// The balance of that logarithm, from the balance of the whole variance.
    pub(super) fn balance(self, log: f64, whole: Balance) -> Balance {
        let share = 1.0 - self.least / self.noise(log);
        Balance { freedom: share * whole.freedom, energy: share * whole.energy }
    }
}

pub(super) struct Draft<'a> {
    pub(super) design: Design<'a>,
    pub(super) normal: Normal,
    pub(super) scale: Scale,
    /// Of each term, and then of the noise, as are the logarithms of the summit.
    priors: Vec<Prior>,
    pub(super) summit: Summit<(Solved, Cost)>,
}

impl<'a> Draft<'a> {
    /// Climbs from the variances of the `pieces`, and from the noise's logarithm `noise`.
    pub(super) fn new(
        x: ArrayView2<'a, f64>,
        rulers: &[Ruler],
        pieces: Vec<Piece>,
        noise: f64,
        working: &Working,
    ) -> Result<Self, Error> {
        let priors = pieces.iter().map(|piece| piece.prior).chain([Scale::prior()]).collect();
        let logs = pieces.iter().map(|piece| piece.log).chain([noise]).collect();
        let design = Design::new(x, pieces.into_iter().map(|piece| piece.term).collect(), rulers);
        let Targets { values, weights, scale } = Targets::of(working);
        let normal = Normal::new(&design, &values, weights);
        Self::tuned(design, normal, scale, priors, logs)
    }

    fn tuned(
        design: Design<'a>,
        normal: Normal,
        scale: Scale,
        priors: Vec<Prior>,
        logs: Array1<f64>,
    ) -> Result<Self, Error> {
        let measure = |logs: &Array1<f64>| {
            let (height, solved) = evidence(&normal, scale, logs)?;
            let (height, cost) = weigh(&priors, logs, height);
            Some((height, (solved, cost)))
        };
        // Where rounding defeats a start with next to no noise, one with more will do.
        let noisier = |more: f64| {
            Array1::from_shape_fn(logs.len(), |own| logs[own] + more * f64::from(own + 1 == logs.len()))
        };
        let summit = [0.0, 5.0, 15.0].into_iter().find_map(|more| climb(noisier(more), measure));
        let summit = summit.ok_or(RidgeError::Overflow)?;
        Ok(Self { design, normal, scale, priors, summit })
    }

    /// Lets the noise and the curve learn from each other, until neither moves.
    pub(super) fn settled(mut self, noise: &mut NoiseStack) -> Result<Self, Error> {
        let mut last: Option<CurveAtRows> = None;
        for _ in 0..MOST_ROUNDS {
            let fitted = self.at_rows();
            if last.is_some_and(|last| is_near(&last, &fitted, noise.working()))
                || !noise.update(&fitted, true)
            {
                break;
            }
            let logs = self.summit.point.clone();
            self = self.on(noise.working(), logs)?;
            last = Some(fitted);
        }
        Ok(self)
    }

    /// The same terms on other working rows, climbing from `logs`.
    pub(super) fn on(self, working: &Working, logs: Array1<f64>) -> Result<Self, Error> {
        let Targets { values, weights, scale } = Targets::of(working);
        let normal = self.normal.revised(&self.design, &values, weights);
        Self::tuned(self.design, normal, scale, self.priors, logs)
    }

    /// The same with these terms alone, whose indices ascend.
    pub(super) fn of_terms(self, terms: &[usize]) -> Result<Self, Error> {
        if terms.len() == self.design.terms().len() {
            return Ok(self);
        }
        let (logs, normal) = (self.logs_of(terms), self.normal.of_terms(terms));
        let priors = terms.iter().map(|&term| self.priors[term]).chain([Scale::prior()]).collect();
        Self::tuned(self.design.of_terms(terms), normal, self.scale, priors, logs)
    }

    /// What the log evidence would lose with these terms alone, at their present variances.
    pub(super) fn loss_with(&self, terms: &[usize]) -> f64 {
        let of = |normal: &Normal, logs: &Array1<f64>| {
            evidence(normal, self.scale, logs).map(|(height, _)| height.value)
        };
        let fewer = of(&self.normal.of_terms(terms), &self.logs_of(terms));
        fewer.map_or(f64::INFINITY, |fewer| self.ln_evidence_in_frame() - fewer)
    }

    fn ln_evidence_in_frame(&self) -> f64 {
        height_of(self.solved(), self.scale, self.noise_log()).value
    }

    fn logs_of(&self, terms: &[usize]) -> Array1<f64> {
        terms.iter().map(|&term| self.summit.point[term]).chain([self.noise_log()]).collect()
    }

    pub(super) fn pieces(&self) -> Vec<Piece> {
        let piece = |((term, &prior), &log): ((&Whitened, _), _)| Piece { term: term.clone(), prior, log };
        self.design.terms().iter().zip(&self.priors).zip(&self.summit.point).map(piece).collect()
    }

    pub(super) fn solved(&self) -> &Solved {
        &self.summit.solved.0
    }

    pub(super) fn cost(&self) -> Cost {
        self.summit.solved.1
    }

    pub(super) fn noise_log(&self) -> f64 {
        self.summit.point[self.priors.len() - 1]
    }

    /// The variance of the noise, in the frame.
    pub(super) fn noise(&self) -> f64 {
        self.scale.noise(self.noise_log())
    }

    /// Whether the curve leaves nothing but rounding.
    pub(super) fn is_exact(&self) -> bool {
        self.noise() < 100.0 * LEAST_NOISE
    }

    /// The effective number of parameters, with the bias.
    pub(super) fn gamma(&self) -> f64 {
        -self.solved().balances[self.priors.len() - 1].freedom
    }

    /// That of some consecutive terms.
    pub(super) fn gamma_of(&self, terms: std::ops::Range<usize>) -> f64 {
        self.solved().balances[terms].iter().map(|own| own.freedom).sum()
    }

    /// What some consecutive terms add to the log evidence.
    pub(super) fn gain_of(&self, terms: std::ops::Range<usize>) -> f64 {
        let ranges = self.design.ranges();
        self.solved().gain_of(ranges[terms.start].start..ranges[terms.end - 1].end, self.noise())
    }

    /// The log evidence of the working rows in their own units, with the variances integrated out.
    pub(super) fn ln_evidence(&self) -> f64 {
        let Scale { frame, rows, ln_weight, .. } = self.scale;
        self.summit.height.value - self.cost().ln_odds + ln_weight - rows * frame.unit.ln()
    }

    pub(super) fn at_rows(&self) -> CurveAtRows {
        let (frame, gamma) = (self.scale.frame, self.gamma());
        let mut curve = self.normal.curve(&self.design, self.solved());
        curve.iter_mut().for_each(|value| *value = frame.level + frame.unit * *value);
        let spread = match curve.len().saturating_mul(self.design.count().pow(2)) {
            ..=LEVERAGE_WORK => {
                self.normal.leverages(&self.design, self.solved()).into_iter().map(f64::sqrt).collect()
            }
            _ => vec![(gamma / self.scale.rows).sqrt(); curve.len()],
        };
        CurveAtRows { curve, spread, noise_sd: frame.unit * self.noise().sqrt(), gamma }
    }
}

/// The log evidence (PRML 3.86) about the log variances of the terms and the noise.
fn evidence(normal: &Normal, scale: Scale, logs: &Array1<f64>) -> Option<(Height, Solved)> {
    let (&noise_log, of_terms) = logs.as_slice()?.split_last()?;
    let ratios: Vec<_> = of_terms.iter().map(|log| log.exp() / scale.noise(noise_log)).collect();
    let solved = normal.solve(&ratios).ok()?;
    Some((height_of(&solved, scale, noise_log), solved)).filter(|(height, _)| height.value.is_finite())
}

fn height_of(solved: &Solved, scale: Scale, noise_log: f64) -> Height {
    let noise = scale.noise(noise_log);
    let mut balances: Vec<_> =
        solved.balances.iter().map(|own| Balance { energy: own.energy / noise, ..*own }).collect();
    let misfit: f64 = balances.iter().map(|own| own.energy).sum();
    if let Some(residuals) = balances.last_mut() {
        *residuals =
            scale.balance(noise_log, Balance { freedom: scale.rows + residuals.freedom, ..*residuals });
    }
    Height::of(-((scale.rows - 1.0) * (TAU * noise).ln() + solved.ln_det + misfit) / 2.0, &balances)
}

fn is_near(last: &CurveAtRows, next: &CurveAtRows, working: &Working) -> bool {
    let change =
        |row: usize| (working.root_weight(row) * (next.curve[row] - last.curve[row]) / next.noise_sd).powi(2);
    working.kept().map(change).sum::<f64>() < SETTLED.powi(2) * next.gamma
}

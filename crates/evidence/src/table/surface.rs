//! The interactions: Gaussians in several columns together, with a width for each column, and at a third and
//! a ninth of those widths.
//!
//! The widths are found on a sample, which needs no centres. The centres are then spread among the rows.

use std::ops::Range;

use ndarray::{Array1, ArrayView2, Axis, concatenate, s};
use rayon::prelude::*;
use ridge_basis_basis::{Radial, Ruler};
use ridge_basis_ridge::{Balance, Dual, Slopes, Whitened};

use super::climb::{Height, climb};
use super::constants::{BLOCK, FIRST_SD, INTERACTIONS, SAMPLE, STEP_SD, TO_FINER, WIDTH, WIDTH_SD};
use super::curves::by_column;
use super::draft::{Piece, Scale, Targets};
use super::prior::{Cost, Prior, weigh};
use super::rows::sample_of;

/// Centres are picked among so many times as many rows. With more, they would go to the loneliest.
const CANDIDATES: usize = 3;
/// A centre is left out if those before it carry all but this share of the prior variance there.
const CARRIED: f64 = 1e-8;
/// A column's finest rung is dropped if it has fewer effective parameters than this beside the interactions.
const LEAST_GAMMA: f64 = 1.0;

/// The shape of the interactions, and the curves and the noise that go with it.
#[derive(Debug, Clone)]
pub(super) struct Surface {
    /// In standard deviations of each column that may interact.
    rulers: Vec<Ruler>,
    curves: Vec<Piece>,
    /// The log variances of the three scales, the noise's logarithm, and the log of each width.
    logs: Array1<f64>,
    /// The effective number of parameters that the sample gave it.
    pub(super) gamma: f64,
    /// What its widths and its two narrower scales cost.
    pub(super) cost: Cost,
}

impl Surface {
    /// The shape that the prior expects.
    pub(super) fn new(rulers: Vec<Ruler>, curves: Vec<Piece>, noise: f64) -> Self {
        let mut logs = Vec::new();
        priors(rulers.len()).iter().for_each(|prior| logs.push(prior.expected(logs.last().copied())));
        logs[3] = noise;
        Self { rulers, curves, logs: logs.into(), gamma: 0.0, cost: Cost::default() }
    }

    /// The most probable shape on a sample of the rows, from this one.
    pub(super) fn tuned(self, x: ArrayView2<f64>, targets: &Targets) -> Option<Self> {
        let (terms, count): (Vec<_>, _) =
            (self.curves.iter().map(|own| own.term.clone()).collect(), self.curves.len());
        let dual = |rows: &[usize]| {
            let pick = |values: &[f64]| rows.iter().map(|&row| values[row]).collect();
            Dual::new(x.select(Axis(0), rows), pick(&targets.values), pick(&targets.weights), &terms)
        };
        let mut rows = sample_of(&kept(targets), SAMPLE);
        // Neighbours stay in one block, since it is they that show the finest detail.
        let across = self.rulers.iter().find(|ruler| !ruler.is_factor).map_or(0, |ruler| ruler.column);
        rows.sort_by(|&a, &b| x[[a, across]].total_cmp(&x[[b, across]]));
        let blocks: Vec<_> = rows.chunks(rows.len().div_ceil(rows.len().div_ceil(BLOCK))).map(dual).collect();

        let own_priors = priors(self.rulers.len());
        let all_priors: Vec<_> = self.curves.iter().map(|own| own.prior).chain(own_priors.clone()).collect();
        let measure = |logs: &Array1<f64>| {
            let (height, balances) = evidence(&blocks, &self.rulers, targets.scale, logs)?;
            Some((weigh(&all_priors, logs, height.clone()).0, (height, balances)))
        };
        let start = self.curves.iter().map(|own| own.log).chain(self.logs.iter().copied()).collect();
        let summit = climb(start, measure)?;

        let (logs, (height, balances)) = (summit.point.slice(s![count..]).to_owned(), summit.solved);
        let cost = shape_cost(&own_priors, &logs, height.curvatures.slice(s![count..]).to_owned());
        let gamma = balances[count..count + 3].iter().map(|own| own.freedom).sum();
        // The interactions take over much of what the finest rungs stood in for.
        let least = LEAST_GAMMA * (rows.len() as f64 / targets.scale.rows).sqrt();
        let in_use = |terms: Range<usize>| {
            terms.start..=terms.clone().rfind(|&term| balances[term].freedom > least).unwrap_or(terms.start)
        };
        let piece = |term: usize| Piece { log: summit.point[term], ..self.curves[term].clone() };
        let curves = by_column(&terms).into_iter().flat_map(in_use).map(piece).collect();
        Some(Self { rulers: self.rulers, curves, logs, gamma, cost })
    }

    pub(super) fn noise_log(&self) -> f64 {
        self.logs[3]
    }

    /// The curves, and last the interactions on up to `centres` of the rows.
    pub(super) fn pieces(&self, x: ArrayView2<f64>, targets: &Targets, centres: usize) -> Option<Vec<Piece>> {
        let rulers = widened(&self.rulers, self.logs.as_slice()?);
        let candidates = x.select(Axis(0), &sample_of(&kept(targets), CANDIDATES * centres));
        let centres = candidates.select(Axis(0), &spread_out(candidates.view(), &rulers, centres));
        let heights = [0, 1, 2].map(|scale| self.logs[scale].exp());
        let total: f64 = heights.iter().sum();
        let radial = Radial::on(rulers, heights.map(|height| height / total), centres.view());
        let own = Piece { term: Whitened::leading(&radial, CARRIED)?, prior: priors(0)[0], log: total.ln() };
        Some(self.curves.iter().cloned().chain([own]).collect())
    }
}

/// In the order of [`Surface::logs`].
fn priors(columns: usize) -> Vec<Prior> {
    let (finer, width) =
        (Prior::step(TO_FINER, STEP_SD), Prior::about(WIDTH * (columns as f64).sqrt(), WIDTH_SD));
    let variances = [Prior::about(INTERACTIONS, FIRST_SD), finer, finer, Scale::prior()];
    variances.into_iter().chain(std::iter::repeat_n(width, columns)).collect()
}

/// What the logarithms cost that are held from here on: all but the overall variance and the noise's.
fn shape_cost(priors: &[Prior], logs: &Array1<f64>, mut curvatures: Array1<f64>) -> Cost {
    (curvatures[0], curvatures[3]) = (0.0, 0.0);
    let mut logs = logs.clone();
    let shift = priors[0].expected(None) - logs[0];
    logs.slice_mut(s![..3]).mapv_inplace(|log| log + shift);
    logs[3] = priors[3].expected(None);
    let (height, cost) = weigh(
        priors,
        &logs,
        Height { value: 0.0, slopes: Array1::zeros(logs.len()), curvatures, gamma: 0.0 },
    );
    Cost { ln_odds: cost.ln_odds - height.value, ..cost }
}

fn kept(targets: &Targets) -> Vec<usize> {
    (0..targets.weights.len()).filter(|&row| targets.weights[row] > 0.0).collect()
}

/// The rulers at the widths whose logarithms end `logs`.
fn widened(rulers: &[Ruler], logs: &[f64]) -> Vec<Ruler> {
    rulers
        .iter()
        .zip(&logs[logs.len() - rulers.len()..])
        .map(|(ruler, log)| ruler.widened(log.exp()))
        .collect()
}

/// The summed log evidence of the blocks, and the balance of each variance.
fn evidence(
    blocks: &[Dual],
    rulers: &[Ruler],
    scale: Scale,
    logs: &Array1<f64>,
) -> Option<(Height, Vec<Balance>)> {
    let (rulers, noise) = (widened(rulers, logs.as_slice()?), logs.len() - rulers.len() - 1);
    let variances: Vec<_> =
        logs.iter().take(noise).map(|log| log.exp()).chain([scale.noise(logs[noise])]).collect();
    let all: Vec<Slopes> =
        blocks.par_iter().map(|block| block.slopes(&variances, &rulers)).collect::<Option<_>>()?;
    let summed = |index: usize| Balance {
        freedom: all.iter().map(|own| own.balances[index].freedom).sum(),
        energy: all.iter().map(|own| own.balances[index].energy).sum(),
    };
    let mut balances: Vec<_> = (0..=noise).map(summed).collect();
    balances[noise] = scale.balance(logs[noise], balances[noise]);
    let gamma: f64 = balances[noise - 3..noise].iter().map(|own| own.freedom).sum();
    let height = Height::of(all.iter().map(|own| own.ln_evidence).sum(), &balances);
    let by_width =
        Array1::from_shape_fn(rulers.len(), |index| all.iter().map(|own| own.by_width[index]).sum::<f64>());
    // Each effective parameter says about as much of the widths, between them, as it does of a variance.
    let of_widths = by_width.mapv(|slope| slope.abs() + gamma / rulers.len() as f64);
    let slopes = concatenate![Axis(0), height.slopes, by_width];
    let curvatures = concatenate![Axis(0), height.curvatures, of_widths];
    Some((Height { slopes, curvatures, ..height }, balances))
}

/// Up to `most` distinct rows, each as far as can be from those before it (Gonzalez 1985).
fn spread_out(x: ArrayView2<f64>, rulers: &[Ruler], most: usize) -> Vec<usize> {
    let places: Vec<_> = rulers.iter().map(|ruler| ruler.places(x)).collect();
    let (mut gaps, mut squares, mut picked) =
        (vec![f64::INFINITY; x.nrows()], vec![0.0; x.nrows()], Vec::new());
    let mut next = Some(0);
    while let Some(row) = next.filter(|_| picked.len() < most) {
        picked.push(row);
        squares.fill(0.0);
        for (ruler, places) in rulers.iter().zip(&places) {
            squares.iter_mut().zip(places).for_each(|(sum, &place)| *sum += ruler.square(place, places[row]));
        }
        gaps.iter_mut().zip(&squares).for_each(|(gap, &square)| *gap = gap.min(square));
        let widest = gaps.iter().copied().fold(0.0, f64::max);
        next = gaps.iter().position(|&gap| gap >= widest * (1.0 - 1e-9) && gap > 0.0);
    }
    picked
}

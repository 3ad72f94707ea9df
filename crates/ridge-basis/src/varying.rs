//! Noise that changes along x, on any basis: fit, re-estimate the noise from the residuals, and again.

use rayon::prelude::*;
use ridge_basis_basis::Basis;
use ridge_basis_evidence::{NoiseField, Tally};
use ridge_basis_ridge::Data;
use ridge_basis_ridge::parallel::pieces;

use crate::{Error, Model};

const MOST_ROUNDS: usize = 12;

pub(crate) fn fit<B: Basis>(
    data: &Data,
    fit: impl Fn(&Data) -> Result<Model<B>, Error>,
) -> Result<Model<B>, Error> {
    let mut model = fit(data)?;
    model.one_column("varying noise")?;
    let unit = model.tuning.noise_sd;
    if unit == 0.0 || unit.is_infinite() {
        return Ok(model);
    }
    let (all_x, all_t) = data.columns(0..data.t().len());
    let kept = (0..all_x.len())
        .map(|row| [all_x[row], all_t[row], data.root_weight(row)])
        .filter(|row| row[2] > 0.0);
    let mut rows: Vec<_> = kept.collect();
    rows.par_sort_by(|a, b| a[0].total_cmp(&b[0]));
    let [x, t, root_weights] = [0, 1, 2].map(|field| rows.iter().map(|row| row[field]).collect::<Vec<_>>());
    let bins: Vec<_> = pieces(0..x.len(), x.len().div_ceil(NoiseField::MOST_BINS)).collect();
    let mut field = NoiseField::new(bins.iter().map(|bin| x[bin.start.midpoint(bin.end)]).collect(), 1.0);
    for _ in 0..MOST_ROUNDS {
        let band = model.predict(&x)?;
        let tally = |bin: &std::ops::Range<usize>| {
            let mut tally = Tally::default();
            for row in bin.clone() {
                let root_weight = root_weights[row];
                let leverage = (root_weight * band.sd[row] / model.noise_sd_at(x[row])).powi(2);
                tally += Tally {
                    freedom: 1.0 - leverage,
                    energy: (root_weight * (t[row] - band.mean[row]) / unit).powi(2),
                };
            }
            tally
        };
        let change = field.update(&bins.iter().map(tally).collect::<Vec<_>>());
        let profile = field.profile();
        let weights: Vec<_> =
            rows.par_iter().map(|&[x, _, root_weight]| (root_weight / profile.at(x)).powi(2)).collect();
        let weighted = Data::new(&x, &t)?.weights(&weights)?;
        let refitted = fit(&weighted)?;
        if !(f64::MIN_POSITIVE..f64::INFINITY).contains(&refitted.tuning.noise_sd) {
            break;
        }
        model = Model { noise: Some(profile.over(weighted.typical_sigma())), ..refitted };
        if change < 0.02 {
            break;
        }
    }
    // Residuals are reported under the user's weights, not under those of the noise.
    let residuals = model.residuals(&x, &t)?;
    let mean_square = (residuals * ndarray::aview1(&root_weights) / unit).pow2().sum() / rows.len() as f64;
    model.tuning.rmse = unit * mean_square.sqrt();
    (model.tuning.lambda, model.tuning.beta) = (None, None);
    Ok(model)
}

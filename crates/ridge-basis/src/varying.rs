//! Noise that changes along x, on any basis: fit, re-estimate the noise from the residuals, and again.

use ridge_basis_basis::Basis;
use ridge_basis_evidence::{NoiseField, Tally};
use ridge_basis_ridge::Data;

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
    let (x, t) = data.columns(0..data.t().len());
    let mut rows: Vec<_> = (0..x.len()).filter(|&row| data.root_weight(row) > 0.0).collect();
    rows.sort_by(|&a, &b| x[a].total_cmp(&x[b]));
    let bins: Vec<_> = rows.chunks(rows.len().div_ceil(NoiseField::MOST_BINS)).collect();
    let mut field = NoiseField::new(bins.iter().map(|bin| x[bin[bin.len() / 2]]).collect(), 1.0);
    let mut weights = vec![0.0; x.len()];
    for _ in 0..MOST_ROUNDS {
        let band = model.predict(&*x)?;
        let tally = |bin: &&[usize]| {
            let mut tally = Tally::default();
            for &row in *bin {
                let root_weight = data.root_weight(row);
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
        rows.iter().for_each(|&row| weights[row] = (data.root_weight(row) / profile.at(x[row])).powi(2));
        let weighted = Data::new(&*x, &*t)?.weights(&weights)?;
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
    let residuals = model.residuals(&*x, &*t)?;
    let mean_square =
        rows.iter().map(|&row| (residuals[row] * data.root_weight(row) / unit).powi(2)).sum::<f64>()
            / rows.len() as f64;
    model.tuning.rmse = unit * mean_square.sqrt();
    (model.tuning.lambda, model.tuning.beta) = (None, None);
    Ok(model)
}

//! What the automatic fit of a table saves beside its posterior.

use ridge_basis_basis::{Basis, Tabular};
use ridge_basis_evidence::table::{Effects, Influence, Interactions, Lift, Missed};
use serde::{Deserialize, Serialize};

use super::packed::{Matrix, Packed};
use super::unbounded;

#[derive(Serialize, Deserialize)]
pub(super) struct SavedEffects {
    basis: Tabular,
    columns: Vec<SavedColumn>,
    interactions: Option<SavedSize>,
    /// For each term of Gaussians: its index, its prior standard deviation, and the share usually missed.
    missed: Vec<(usize, f64, f64)>,
    typical: Matrix,
    means: Matrix,
}

#[derive(Serialize, Deserialize)]
struct SavedColumn {
    effect: SavedSize,
    is_curved: bool,
    interacts: bool,
    /// Its scale, mean and slopes.
    lift: Option<(f64, f64, Packed)>,
}

#[derive(Serialize, Deserialize)]
struct SavedSize {
    size: f64,
    #[serde(with = "unbounded")]
    log_odds: f64,
}

impl From<&Effects> for SavedEffects {
    fn from(effects: &Effects) -> Self {
        let column = |(own, lift): (&Influence, &Option<Lift>)| SavedColumn {
            effect: SavedSize { size: own.size, log_odds: own.log_odds },
            is_curved: own.is_curved,
            interacts: own.interacts,
            lift: lift.as_ref().map(|own| (own.scale, own.mean, Packed(own.slopes.to_vec()))),
        };
        Self {
            basis: effects.basis.clone(),
            columns: effects.influences.iter().zip(&effects.lifts).map(column).collect(),
            interactions: effects
                .interactions
                .map(|Interactions { size, log_odds }| SavedSize { size, log_odds }),
            missed: effects.missed.iter().map(|own| (own.term, own.sd, own.usual)).collect(),
            typical: effects.typical.view().into(),
            means: effects.means.view().into(),
        }
    }
}

impl SavedEffects {
    /// `fitted` is the basis of the posterior.
    pub(super) fn unpack(self, fitted: &dyn Basis) -> Option<Effects> {
        let basis = self.basis;
        basis.validate().and(fitted.validate()).ok()?;
        let is_alike = (basis.count(), basis.inputs()) == (fitted.count(), fitted.inputs());
        if !is_alike || !self.missed.is_sorted_by(|a, b| a.0 < b.0) {
            return None;
        }
        let influence = |&SavedColumn {
                             effect: SavedSize { size, log_odds }, is_curved, interacts, ..
                         }| { Influence { size, log_odds, is_curved, interacts } };
        let lift = |(scale, mean, Packed(slopes))| Lift { scale, mean, slopes: slopes.into() };
        let missed = self.missed.into_iter().map(|(term, sd, usual)| Missed::new(&basis, term, sd, usual));
        let effects = Effects {
            influences: self.columns.iter().map(influence).collect(),
            lifts: self.columns.into_iter().map(|own| own.lift.map(lift)).collect(),
            interactions: self
                .interactions
                .map(|SavedSize { size, log_odds }| Interactions { size, log_odds }),
            missed: missed.collect::<Option<_>>()?,
            typical: self.typical.unpack()?,
            means: self.means.unpack()?,
            basis,
        };
        effects.is_sound().then_some(effects)
    }
}

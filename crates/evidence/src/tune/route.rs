//! Which solver a basis gets.

use ridge_basis_basis::Basis;
use ridge_basis_ridge::{Banded, Data, Dense, MAX_RANK, Patches, Solver, Summary, System};

use super::choice::Scale;
use super::settings::{Beta, Method, Penalty};
use crate::error::Error;

/// A search factors a band some thirty times, so it is faster than one dense decomposition only if the
/// functions and the rows both exceed its width by this factor.
const BAND_PAYS: usize = 6;
/// The same where every penalty needs a pass over the rows, which the dense solver shares among them.
const BAND_PAYS_ON_ROWS: usize = 50;
/// The most functions that may overlap in a band. Its memory is their square for every few functions.
const WIDEST_BAND: usize = 500;

/// A system of either kind.
#[derive(Debug, Clone)]
pub enum Route {
    /// For any functions.
    Dense(Dense),
    /// For many local ones.
    Banded(Banded),
}

/// Runs `$work` with the system of a [`Route`], whichever it is.
macro_rules! on_system {
    ($route:expr, $system:ident => $work:expr) => {
        match $route {
            Route::Dense($system) => $work,
            Route::Banded($system) => $work,
        }
    };
}
pub(crate) use on_system;

impl Method {
    /// Reads the rows once, for the solver that is faster on this basis.
    ///
    /// # Errors
    /// As [`Summary::new`].
    pub fn route(&self, basis: &dyn Basis, data: &Data) -> Result<Route, Error> {
        Ok(self.routes(basis, std::slice::from_ref(data))?.swap_remove(0))
    }

    /// The same for each of `targets`, which are the same rows with their own t. They share one design.
    ///
    /// # Errors
    /// As [`Summary::new`].
    pub fn routes(&self, basis: &dyn Basis, targets: &[Data]) -> Result<Vec<Route>, Error> {
        if targets.first().is_some_and(|data| self.is_banded(basis, data)) {
            let patches: Vec<_> = targets.iter().map(|data| patches_for(basis, data)).collect();
            let systems = Banded::of_targets(
                &patches.iter().collect::<Vec<_>>(),
                basis,
                self.bias,
                targets[0].known_noise(),
            );
            if self.can_use(&systems[0]) {
                return Ok(systems.into_iter().map(Route::Banded).collect());
            }
        }
        let systems = Dense::of_targets(basis, targets, self.bias, self.standardize, self.solver)?;
        Ok(systems.into_iter().map(Route::Dense).collect())
    }

    /// [`route`](Self::route), from patches of the rows that are fine enough for this basis.
    pub(super) fn route_on(&self, patches: &Patches, basis: &dyn Basis, data: &Data) -> Result<Route, Error> {
        let banded =
            self.is_banded(basis, data).then(|| Banded::new(patches, basis, self.bias, data.known_noise()));
        Ok(match banded.filter(|system| self.can_use(system)) {
            Some(system) => Route::Banded(system),
            None => Route::Dense(self.dense(&Summary::of_patches(basis, data, patches)?)),
        })
    }

    /// The dense system of a summary.
    pub fn dense(&self, summary: &Summary) -> Dense {
        Dense::new(summary, self.bias, self.standardize, self.solver)
    }

    fn is_banded(&self, basis: &dyn Basis, data: &Data) -> bool {
        let factor = if self.penalty == Penalty::LeaveOneOut { BAND_PAYS_ON_ROWS } else { BAND_PAYS };
        // Past the dense solver's limit, few rows no longer make it the cheaper one.
        let size = if basis.count() > MAX_RANK { basis.count() } else { basis.count().min(data.rows()) };
        let is_plain =
            self.solver == Solver::Auto && !self.standardize && basis.inputs() == 1 && data.x().ncols() == 1;
        is_plain
            && data.rows() > 1
            && size > 100
            && Banded::bandwidth(basis) < (size / factor).min(WIDEST_BAND)
    }

    /// Least squares on functions that are not independent needs the dense solver's least norm.
    fn can_use(&self, system: &Banded) -> bool {
        match (self.penalty, self.beta) {
            (_, Beta::MaximumLikelihood) => system.can_solve(0.0),
            (Penalty::Fixed(lambda), _) => system.can_solve(Scale::new(system.units()).lambda.inward(lambda)),
            _ => system.can_solve(f64::INFINITY),
        }
    }
}

fn patches_for(basis: &dyn Basis, data: &Data) -> Patches {
    let panels =
        basis.finest_scale(data.span()).and_then(|scale| Patches::panels(data, scale, basis.count()));
    panels.unwrap_or_else(|| Patches::points(data))
}

//! Many curves under the same settings, on all threads.

use ndarray::{AsArray, Ix2};
use rayon::prelude::*;
use ridge_basis_basis::Family;
use ridge_basis_evidence::{Given, Method, Route};
use ridge_basis_ridge::{Data, Points, are_equal};

use super::builder::Fit;
use super::plan::Plan;
use crate::error::Error;
use crate::model::Model;

/// So many targets share a pass over the basis: enough to hide its cost, and few enough for their sums to stay
/// in the cache.
const TARGETS_AT_ONCE: usize = 1024;

/// The basis and the method of a run of curves, and the system of each.
struct Shared {
    basis: Family,
    method: Method,
    routes: Vec<Route>,
}

impl Fit {
    /// Fits each column of `targets` against the same `x`, as [`fit_each`](Self::fit_each) does.
    ///
    /// ```
    /// use ridge_basis::Fit;
    /// use ridge_basis::ndarray::Array2;
    ///
    /// let x: Vec<f64> = (0..50).map(f64::from).collect();
    /// let targets = Array2::from_shape_fn((50, 3), |(row, curve)| (x[row] / (5.0 + curve as f64)).sin());
    /// assert_eq!(Fit::gaussian().count(12).width(8.0).fit_targets(&x, &targets)?.len(), 3);
    /// # Ok::<(), ridge_basis::Error>(())
    /// ```
    ///
    /// # Errors
    /// The first that [`fit`](Self::fit) would give for any column.
    pub fn fit_targets<'x, 't>(
        &self,
        x: impl Points<'x>,
        targets: impl AsArray<'t, f64, Ix2>,
    ) -> Result<Vec<Model>, Error> {
        let (x, targets) = (x.into_rows(), targets.into());
        let all = (0..targets.ncols()).into_par_iter().map(|column| Data::new(x, targets.column(column)));
        let all = all.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>, _>>()?;
        self.fit_each(&all, |_| ()).into_iter().collect()
    }

    /// Fits each of `curves`, on all threads. Each result equals that of its own
    /// [`fit_data`](Self::fit_data), to rounding. `on_fitted` is told how many more are done, as they are.
    ///
    /// Where the basis is given whole and the noise is plain, neighbours with the same x and no weights
    /// share the reduction of the rows and its decomposition.
    pub fn fit_each(&self, curves: &[Data], on_fitted: impl Fn(usize) + Sync) -> Vec<Result<Model, Error>> {
        let runs = curves.par_chunks(TARGETS_AT_ONCE).flat_map(|some| some.par_chunk_by(have_one_design));
        let runs: Vec<_> = runs.map(|run| (run, self.share(run))).collect();
        let jobs: Vec<_> = runs
            .iter()
            .flat_map(|(run, shared)| run.iter().enumerate().map(move |(index, data)| (data, shared, index)))
            .collect();
        let fit = |(data, shared, index): (&Data, &Option<Shared>, usize)| {
            let together = shared.as_ref().and_then(|shared| self.fit_shared(shared, index, data).ok());
            // A curve that fails is fitted alone, to fail as its own fit does.
            let model = together.map_or_else(|| self.fit_data(data), Ok);
            on_fitted(1);
            model
        };
        // Models are large, and a collection by index writes each once, in its place.
        jobs.into_par_iter().with_max_len(1).map(fit).collect()
    }

    /// What a run of curves with one design can share under these settings.
    fn share(&self, run: &[Data]) -> Option<Shared> {
        let Plan::Shaped(shape, method) = self.plan(run[0].x().ncols()).ok()? else { return None };
        let can_share =
            run.len() > 1 && !run[0].has_factors() && shape.is_given() && self.request().is_plain();
        let basis = can_share.then(|| shape.choose(&method, &run[0]))?.ok()?.0;
        Some(Shared { routes: method.routes(&basis, run).ok()?, basis, method })
    }

    fn fit_shared(
        &self,
        Shared { basis, method, routes }: &Shared,
        index: usize,
        data: &Data,
    ) -> Result<Model, Error> {
        let given = Given { fitted: method.fit_family(&routes[index], basis, data)?, basis: basis.clone() };
        Model::given(given.plain(data.spans().to_vec()), method.bias).shaped(self.shape, data)
    }
}

fn have_one_design(one: &Data, other: &Data) -> bool {
    let is_plain = |data: &Data| data.root_weights(0..0).is_none() && data.correlation().is_none();
    is_plain(one) && is_plain(other) && are_equal(one.x(), other.x())
}

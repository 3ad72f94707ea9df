//! Many curves under the same settings, on all threads.

use ndarray::{ArrayView2, AsArray, Ix2};
use rayon::prelude::*;
use ridge_basis_evidence::{Given, Method, Shape};
use ridge_basis_ridge::{Data, Points};

use super::builder::Fit;
use super::plan::Plan;
use crate::error::Error;
use crate::model::Model;

/// So many targets share a pass over the basis: enough to hide its cost, and few enough for the cache.
const TARGETS_AT_ONCE: usize = 256;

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
        let sharing = |data: &Data| match self.plan(data.x().ncols()) {
            _ if data.has_factors() => None,
            Ok(Plan::Shaped(shape, method)) if shape.is_given() && self.request().is_plain() => {
                Some((shape, method))
            }
            _ => None,
        };
        let fit_run = |run: &[Data]| {
            let shared = sharing(&run[0]).filter(|_| run.len() > 1);
            // After a failure, each is fitted alone to find which it was.
            let models = match shared.and_then(|(shape, method)| self.fit_together(shape, &method, run).ok())
            {
                Some(models) => models.into_iter().map(Ok).collect(),
                None => run.iter().map(|data| self.fit_data(data)).collect::<Vec<_>>(),
            };
            on_fitted(run.len());
            models
        };
        let at_once = if curves.first().and_then(sharing).is_some() { TARGETS_AT_ONCE } else { 1 };
        let fit_some =
            |some: &[Data]| some.par_chunk_by(have_one_design).flat_map_iter(fit_run).collect::<Vec<_>>();
        curves.par_chunks(at_once).with_max_len(1).flat_map_iter(fit_some).collect()
    }

    fn fit_together(&self, shape: Shape, method: &Method, run: &[Data]) -> Result<Vec<Model>, Error> {
        let (basis, _) = shape.choose(method, &run[0])?;
        let fit = |(route, data): (_, &Data)| {
            let given = Given { fitted: method.fit_family(&route, &basis, data)?, basis: basis.clone() };
            Model::given(given.plain(data.spans().to_vec()), method.bias).shaped(self.shape, data)
        };
        method.routes(&basis, run)?.into_par_iter().zip(run).map(fit).collect()
    }
}

fn have_one_design(one: &Data, other: &Data) -> bool {
    let is_plain = |data: &Data| data.root_weights(0..0).is_none() && data.correlation().is_none();
    is_plain(one) && is_plain(other) && are_equal(one.x(), other.x())
}

/// `==`, which costs nothing for two views of one array, and otherwise runs on vectors.
pub(crate) fn are_equal(one: ArrayView2<f64>, other: ArrayView2<f64>) -> bool {
    match (one.to_slice(), other.to_slice()) {
        (Some(left), Some(right)) if one.dim() == other.dim() => {
            std::ptr::eq(left, right) || left.iter().zip(right).fold(true, |all, (a, b)| all & (a == b))
        }
        _ => one == other,
    }
}

//! A fit on a given basis, by any [`Method`] and on either solver.

use ridge_basis_basis::{Basis, Family};
use ridge_basis_ridge::{Data, Dense, Path, Posterior, System, Terms, Units};

use super::choice::{Choice, Held, Scale, log_evidence};
use super::cross_validation::{self, Minimum, Rows};
use super::relevance::{self, Solved};
use super::route::{Route, on_system};
use super::search;
use super::settings::{Beta, Method, Penalty};
use super::tuning::{Stop, Tuning};
use crate::error::Error;

/// The result of a [`Method`].
#[derive(Debug, Clone)]
pub struct Fitted {
    /// The posterior of the coefficients.
    pub posterior: Posterior,
    /// The precisions.
    pub tuning: Tuning,
}

/// One penalty of a [path](Method::path).
#[derive(Debug, Clone)]
pub struct PathPoint {
    /// The precisions.
    pub tuning: Tuning,
    /// The weighted root-mean-square leave-one-out error.
    pub loo_rmse: f64,
}

impl Method {
    /// Fits a system. `rows` are needed for leave-one-out selection only.
    ///
    /// # Errors
    /// The settings are not [valid](Self::validate) or cannot be met on these rows.
    pub fn fit(&self, route: &Route, rows: Option<(&dyn Basis, &Data)>) -> Result<Fitted, Error> {
        let rows = rows.map(|(basis, data)| Rows { basis, data, cells: None });
        on_system!(route, system => self.finish(self.solve(system, rows)?))
    }

    /// [`fit`](Self::fit), where least squares on an algebraic basis is refined to the last digit.
    ///
    /// # Errors
    /// As `fit`.
    pub fn fit_family(&self, route: &Route, basis: &Family, data: &Data) -> Result<Fitted, Error> {
        let is_refinable =
            self.penalty == Penalty::Fixed(0.0) && basis.is_algebraic() && data.correlation().is_none();
        match route {
            Route::Dense(system) if is_refinable => self.fit_refined(system, basis, data),
            _ => self.fit(route, Some((basis, data))),
        }
    }

    fn fit_refined(&self, system: &Dense, basis: &Family, data: &Data) -> Result<Fitted, Error> {
        let mut solved = self.solve(system, None)?;
        let start = system.posterior(solved.solution.clone(), 1.0, 0.0)?.mean().to_vec();
        let Some(refined) = system.refine(&solved.solution, &start, basis, data) else {
            return self.finish(solved);
        };
        if solved.choice.terms.rss > 0.0 {
            let (terms, units) = (Terms { rss: refined.rss, ..solved.choice.terms }, system.units());
            solved.choice =
                Choice::with_penalty(0.0, self.held(units, || Ok(terms.rss))?, terms, units, Stop::Given);
        }
        let Fitted { posterior, tuning } = self.finish(solved)?;
        Ok(Fitted { posterior: posterior.with_mean(&refined.coefficients), tuning })
    }

    fn finish<S: System>(&self, Solved { system, solution, choice }: Solved<S>) -> Result<Fitted, Error> {
        let rank = solution.rank;
        let posterior = system.posterior(solution, choice.beta.sqrt().recip(), choice.prior_sd())?;
        Ok(Fitted { posterior, tuning: self.as_given(choice.tuning(system.units(), rank)) })
    }

    /// What each of `methods` gives, from one decomposition and one more pass over the rows. They must
    /// agree in bias, standardisation and solver.
    ///
    /// # Errors
    /// As [`fit`](Self::fit).
    pub fn path(
        methods: &[Self],
        route: &Route,
        basis: &dyn Basis,
        data: &Data,
    ) -> Result<Vec<PathPoint>, Error> {
        on_system!(route, system => Self::points_on(methods, &system.path()?, Rows { basis, data, cells: None }))
    }

    fn points_on(methods: &[Self], path: &impl Path, rows: Rows) -> Result<Vec<PathPoint>, Error> {
        let choose = |method: &Self| method.choose(path, Some(rows)).map(|(choice, _)| choice);
        let choices = methods.iter().map(choose).collect::<Result<Vec<_>, _>>()?;
        let lambdas: Vec<_> = choices.iter().map(|choice| choice.lambda).collect();
        let (errors, units) = (rows.leave_one_out(path, &lambdas), path.units());
        let point = |((choice, method), error): ((Choice, &Self), f64)| PathPoint {
            tuning: method.as_given(choice.tuning(units, Some(path.rank()))),
            loo_rmse: error * units.target,
        };
        Ok(choices.into_iter().zip(methods).zip(errors).map(point).collect())
    }

    /// How good a basis is, for comparing shapes: its log evidence, or what selects the penalty.
    pub(super) fn merit(&self, route: &Route, rows: Rows) -> Result<f64, Error> {
        on_system!(route, system => self.merit_on(&system.path()?, rows))
    }

    /// Whether that needs the rows again.
    pub(super) fn ranks_by_leaving_out(&self) -> bool {
        matches!(self.penalty, Penalty::LeaveOneOut | Penalty::Fixed(0.0))
    }

    /// Whether it is the same for any common size of the functions, as the penalty makes up for that.
    pub(super) fn is_scale_free(&self) -> bool {
        self.alpha.is_none() && !matches!(self.penalty, Penalty::Fixed(_))
    }

    fn merit_on(&self, path: &impl Path, rows: Rows) -> Result<f64, Error> {
        let units = path.units();
        let ranking = match self.penalty {
            Penalty::Relevance | Penalty::Reestimated(_) => Self { penalty: Penalty::Evidence, ..*self },
            _ => *self,
        };
        let (choice, error) = ranking.choose(path, Some(rows))?;
        let error = match self.penalty {
            Penalty::Fixed(0.0) if choice.terms.rss == 0.0 && choice.beta > 0.0 => Some(0.0),
            // Correlated rows cannot be left out one at a time, but the generalised score holds for them.
            Penalty::Fixed(0.0) if rows.data.correlation().is_some() => Some(gcv_error(path, 0.0)),
            Penalty::Fixed(0.0) => Some(rows.leave_one_out(path, &[0.0])[0]),
            // The evidence at the best β for this λ, not at the one that the bands use.
            Penalty::Fixed(_) => {
                let held = self.held(units, || Ok(path.terms_but_ln_det(0.0).rss))?;
                return Ok(log_evidence(
                    units,
                    choice.terms,
                    held.beta_at(choice.lambda, choice.terms, units.freedom()),
                ));
            }
            _ => error,
        };
        Ok(error.map_or(choice.log_evidence, |error| -units.freedom() * (error * units.target).ln()))
    }

    fn held(&self, units: Units, least_rss: impl FnOnce() -> Result<f64, Error>) -> Result<Held, Error> {
        let scale = Scale::new(units);
        let beta = match (self.beta, units.known_noise) {
            (Beta::Estimated, known) => known.map(|_| scale.beta.inward(1.0)),
            (_, Some(_)) => return Err(Error::Conflict("beta", "absolute sigma")),
            (Beta::Held(beta), None) => Some(scale.beta.inward(beta)),
            (Beta::MaximumLikelihood, None) => Some(
                Some(units.rows as f64 / least_rss()?)
                    .filter(|beta| beta.is_finite())
                    .ok_or(Error::NoResidual)?,
            ),
        };
        Ok(Held { alpha: self.alpha.map(|alpha| scale.alpha.inward(alpha)), beta })
    }

    fn solve<S: System>(&self, system: &S, rows: Option<Rows>) -> Result<Solved<S>, Error> {
        self.validate()?;
        let units = system.units();
        let held = || self.held(units, || Ok(system.solve(0.0)?.terms.rss));
        let (solution, choice) = match self.penalty {
            Penalty::Relevance => return relevance::determine(system, held()?),
            Penalty::Fixed(lambda) => {
                let lambda = Scale::new(units).lambda.inward(lambda);
                let solution = system.solve(lambda)?;
                let choice = Choice::with_penalty(lambda, held()?, solution.terms, units, Stop::Given);
                (solution, choice)
            }
            _ => {
                let path = system.path()?;
                let (choice, _) = self.choose(&path, rows)?;
                (path.solve(choice.lambda), choice)
            }
        };
        Ok(Solved { system: system.clone(), solution, choice })
    }

    /// The precisions, and the cross-validated error if that chose them.
    fn choose(&self, path: &impl Path, rows: Option<Rows>) -> Result<(Choice, Option<f64>), Error> {
        self.validate()?;
        let units = path.units();
        let held = self.held(units, || Ok(path.terms_but_ln_det(0.0).rss))?;
        let penalised = |lambda, stop| Choice::with_penalty(lambda, held, path.terms(lambda), units, stop);
        let Minimum { lambda, error, stop } = match (self.penalty, held) {
            (Penalty::Relevance, _) => return Err(Error::Conflict("ard", "a path of penalties")),
            (Penalty::Fixed(lambda), _) => {
                return Ok((penalised(Scale::new(units).lambda.inward(lambda), Stop::Given), None));
            }
            (Penalty::Reestimated(iteration), _) => return Ok((iteration.run(path, held), None)),
            (Penalty::Evidence, Held { alpha: Some(alpha), beta: Some(beta) }) => {
                return Ok((penalised(alpha / beta, Stop::Given), None));
            }
            (Penalty::Evidence, _) => return Ok((search::maximise(path, held), None)),
            (Penalty::Gcv, _) => cross_validation::minimise(path, |lambdas| {
                lambdas.iter().map(|&lambda| gcv_error(path, lambda)).collect()
            }),
            (Penalty::LeaveOneOut, _) => {
                let rows = rows.ok_or(Error::NeedsRows)?;
                cross_validation::minimise(path, |lambdas| rows.leave_one_out(path, lambdas))
            }
        };
        Ok((penalised(lambda, stop), Some(error)))
    }

    /// Reports what was given as it was given, not after a round trip through the system's units.
    fn as_given(&self, mut tuning: Tuning) -> Tuning {
        tuning.alpha = self.alpha.or(tuning.alpha);
        if let Beta::Held(beta) = self.beta {
            (tuning.beta, tuning.noise_is_given) = (Some(beta), true);
        }
        match self.penalty {
            Penalty::Fixed(lambda) => tuning.lambda = Some(lambda),
            Penalty::Relevance => (tuning.lambda, tuning.alpha) = (None, None),
            _ => (),
        }
        tuning
    }
}

/// The root of the generalised cross-validation score.
fn gcv_error(path: &impl Path, lambda: f64) -> f64 {
    let (terms, units) = (path.terms_but_ln_det(lambda), path.units());
    (terms.rss * units.rows as f64).sqrt() / (units.freedom() - terms.gamma).max(f64::MIN_POSITIVE)
}

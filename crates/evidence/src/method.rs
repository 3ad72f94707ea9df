use ridge_basis_basis::{Basis, Bias, Doubled, Family};
use ridge_basis_ridge::{Data, Posterior, Solution, Solver, Spectrum, Summary, System};

use crate::error::positive;
use crate::tuning::{Choice, Held, Scale, log_evidence};
use crate::{Error, MAX_ITERATIONS, Reestimation, Stop, Tuning, cross_validation, relevance, search};

/// How the penalty λ = α/β is set.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub enum Penalty {
    /// At the global maximum of the evidence.
    #[default]
    Evidence,
    /// By PRML's re-estimation.
    Reestimated(Reestimation),
    /// As given. Zero is least squares.
    Fixed(f64),
    /// At the least leave-one-out error.
    LeaveOneOut,
    /// At the least generalised cross-validation score.
    Gcv,
    /// One precision for each function, by the evidence; irrelevant functions are dropped (PRML 7.2).
    Relevance,
}

/// How the noise precision β is set.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Beta {
    /// Together with the penalty.
    #[default]
    Estimated,
    /// As given.
    Held(f64),
    /// At N/RSS of the least-squares fit (PRML 3.21).
    MaximumLikelihood,
}

impl From<f64> for Beta {
    fn from(beta: f64) -> Self {
        Self::Held(beta)
    }
}

/// Everything about a fit but its basis and its rows.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Method {
    /// The constant term.
    pub bias: Bias,
    /// Whether the penalty is on columns scaled to unit variance.
    pub standardize: bool,
    /// The numerical route.
    pub solver: Solver,
    /// How λ is set.
    pub penalty: Penalty,
    /// A prior precision to hold.
    pub alpha: Option<f64>,
    /// How β is set.
    pub beta: Beta,
}

/// The result of a [`Method`].
#[derive(Debug, Clone)]
pub struct Fitted {
    /// The posterior of the coefficients.
    pub posterior: Posterior,
    /// The precisions.
    pub tuning: Tuning,
    /// The coefficients beyond double precision, where they were refined.
    #[doc(hidden)]
    pub refined: Option<Vec<Doubled>>,
}

/// The basis and rows behind a summary, for what needs a second pass.
type Rows<'a, 'd> = Option<(&'a dyn Basis, &'a Data<'d>)>;

impl Method {
    /// Checks the settings.
    ///
    /// # Errors
    /// One is out of range, or two conflict.
    pub fn validate(&self) -> Result<(), Error> {
        positive("alpha", self.alpha)?;
        if let Beta::Held(beta) = self.beta {
            positive("beta", Some(beta))?;
        }
        match (self.penalty, self.alpha) {
            (Penalty::Fixed(value), _) if !(0.0..f64::INFINITY).contains(&value) => {
                Err(Error::OutOfRange { name: "lambda", rule: "a finite number, zero or more", value })
            }
            (Penalty::Fixed(_), Some(_)) => Err(Error::Conflict("lambda", "alpha")),
            (Penalty::LeaveOneOut | Penalty::Gcv, Some(_)) => {
                Err(Error::Conflict("alpha", "selection by cross-validation"))
            }
            (Penalty::Relevance, Some(_)) => Err(Error::Conflict("alpha", "ard")),
            (Penalty::Reestimated(Reestimation { start_alpha, start_beta, iterations }), _) => {
                positive("start-alpha", start_alpha)?;
                positive("start-beta", start_beta)?;
                match iterations {
                    _ if start_alpha.is_some() && self.alpha.is_some() => {
                        Err(Error::Conflict("start-alpha", "a held alpha"))
                    }
                    _ if start_beta.is_some() && self.beta != Beta::Estimated => {
                        Err(Error::Conflict("start-beta", "a held beta"))
                    }
                    Some(steps) if steps > MAX_ITERATIONS => Err(Error::OutOfRange {
                        name: "iterations",
                        rule: "at most 100000",
                        value: steps as f64,
                    }),
                    _ => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }

    /// The basis that is fitted for this one: with no constant, a polynomial goes through the origin.
    pub fn suited<B: Basis>(&self, basis: B) -> B {
        let stand_in = (self.bias == Bias::None).then(|| basis.without_constant()).flatten();
        stand_in.map_or(basis, |recombined| recombined.basis)
    }

    /// Fits a summary. `rows` are needed for leave-one-out selection only.
    ///
    /// # Errors
    /// The settings are not [valid](Self::validate) or cannot be met on these rows.
    pub fn fit(&self, summary: &Summary, rows: Rows) -> Result<Fitted, Error> {
        self.fit_and_refine(summary, rows, None)
    }

    /// [`fit`](Self::fit), where least squares on an algebraic basis is refined to the last digit.
    ///
    /// # Errors
    /// As `fit`.
    pub fn fit_family(&self, summary: &Summary, basis: &Family, data: &Data) -> Result<Fitted, Error> {
        let refinable = self.penalty == Penalty::Fixed(0.0) && basis.is_algebraic();
        self.fit_and_refine(summary, Some((basis, data)), refinable.then_some((basis, data)))
    }

    fn fit_and_refine(
        &self,
        summary: &Summary,
        rows: Rows,
        exact: Option<(&Family, &Data)>,
    ) -> Result<Fitted, Error> {
        let (system, solution, mut choice) = self.solve(self.system(summary), rows)?;
        let mut refined = None;
        if let Some((basis, data)) = exact {
            let start = system.posterior(solution.clone(), 1.0, 0.0)?.mean().to_vec();
            refined = system.refine(&solution, &start, basis, data);
        }
        if let Some(refined) = refined.as_ref().filter(|_| choice.terms.rss > 0.0) {
            let terms = ridge_basis_ridge::Terms { rss: refined.rss, ..choice.terms };
            choice = Choice::with_penalty(
                0.0,
                self.held(&system, || Ok(terms.rss))?,
                terms,
                system.units(),
                Stop::Given,
            );
        }
        let rank = solution.rank;
        let mut posterior = system.posterior(solution, choice.beta.sqrt().recip(), choice.prior_sd())?;
        if let Some(refined) = &refined {
            posterior = posterior.with_mean(refined.coefficients.iter().map(|value| value.high).collect());
        }
        let tuning = self.as_given(choice.tuning(system.units(), system.rows(), Some(rank)));
        Ok(Fitted { posterior, tuning, refined: refined.map(|refined| refined.coefficients) })
    }

    /// The precisions and leave-one-out error that each of `methods` gives, from one decomposition and
    /// one more pass over the rows. They must agree in bias, standardisation and solver.
    ///
    /// # Errors
    /// As [`fit`](Self::fit).
    pub fn path(
        methods: &[Self],
        summary: &Summary,
        basis: &dyn Basis,
        data: &Data,
    ) -> Result<Vec<(Tuning, f64)>, Error> {
        let Some(system) = methods.first().map(|first| first.system(summary)) else { return Ok(Vec::new()) };
        let (spectrum, units) = (Spectrum::new(&system)?, system.units());
        let choose = |method: &Self| Ok(method.choose(&system, &spectrum, Some((basis, data)))?.0);
        let choices = methods.iter().map(choose).collect::<Result<Vec<_>, Error>>()?;
        let errors = spectrum.leave_one_out(
            &system,
            basis,
            data,
            &choices.iter().map(|choice| choice.lambda).collect::<Vec<_>>(),
        );
        let tunings =
            choices.into_iter().map(|choice| choice.tuning(units, system.rows(), Some(spectrum.rank())));
        Ok(tunings
            .zip(methods)
            .zip(errors)
            .map(|((tuning, method), error)| (method.as_given(tuning), error * units.target))
            .collect())
    }

    /// How good a basis is, for comparing shapes: its log evidence, or what selects the penalty.
    pub(crate) fn merit(&self, summary: &Summary, basis: &dyn Basis, data: &Data) -> Result<f64, Error> {
        let system = self.system(summary);
        let spectrum = Spectrum::new(&system)?;
        let ranking = match self.penalty {
            Penalty::Relevance | Penalty::Reestimated(_) => Self { penalty: Penalty::Evidence, ..*self },
            _ => *self,
        };
        let (choice, error) = ranking.choose(&system, &spectrum, Some((basis, data)))?;
        let error = match self.penalty {
            Penalty::Fixed(0.0) if choice.terms.rss == 0.0 && choice.beta > 0.0 => Some(0.0),
            Penalty::Fixed(0.0) => Some(spectrum.leave_one_out(&system, basis, data, &[0.0])[0]),
            // The evidence at the best β for this λ, not at the one that the bands use.
            Penalty::Fixed(_) => {
                let held = self.held(&system, || Ok(spectrum.quick_terms(0.0).rss))?;
                let beta = held.beta_at(choice.lambda, choice.terms, system.units().freedom);
                return Ok(log_evidence(system.units(), choice.terms, beta));
            }
            _ => error,
        };
        Ok(error.map_or(choice.log_evidence, |error| {
            -system.units().freedom * (error * system.units().target).ln()
        }))
    }

    fn system(&self, summary: &Summary) -> System {
        System::new(summary, self.bias, self.standardize, self.solver)
    }

    fn held(&self, system: &System, least_rss: impl FnOnce() -> Result<f64, Error>) -> Result<Held, Error> {
        let scale = Scale::new(system.units());
        let beta = match (self.beta, system.units().known_noise) {
            (Beta::Estimated, known) => known.map(|_| scale.beta.inward(1.0)),
            (_, Some(_)) => return Err(Error::Conflict("beta", "absolute sigma")),
            (Beta::Held(beta), None) => Some(scale.beta.inward(beta)),
            (Beta::MaximumLikelihood, None) => Some(
                Some(system.rows() as f64 / least_rss()?)
                    .filter(|beta| beta.is_finite())
                    .ok_or(Error::NoResidual)?,
            ),
        };
        Ok(Held { alpha: self.alpha.map(|alpha| scale.alpha.inward(alpha)), beta })
    }

    fn solve(&self, system: System, rows: Rows) -> Result<(System, Solution, Choice), Error> {
        self.validate()?;
        let held = || self.held(&system, || Ok(system.solve(0.0)?.terms.rss));
        match self.penalty {
            Penalty::Relevance => relevance::determine(&system, held()?),
            Penalty::Fixed(lambda) => {
                let lambda = Scale::new(system.units()).lambda.inward(lambda);
                let solution = system.solve(lambda)?;
                let choice =
                    Choice::with_penalty(lambda, held()?, solution.terms, system.units(), Stop::Given);
                Ok((system, solution, choice))
            }
            _ => {
                let spectrum = Spectrum::new(&system)?;
                let (choice, _) = self.choose(&system, &spectrum, rows)?;
                Ok((system, spectrum.solve(choice.lambda), choice))
            }
        }
    }

    /// The precisions, and the cross-validated error if that chose them.
    fn choose(
        &self,
        system: &System,
        spectrum: &Spectrum,
        rows: Rows,
    ) -> Result<(Choice, Option<f64>), Error> {
        self.validate()?;
        let (units, held) = (system.units(), self.held(system, || Ok(spectrum.quick_terms(0.0).rss))?);
        let penalised =
            |lambda, stop| Choice::with_penalty(lambda, held, spectrum.terms(lambda), units, stop);
        let gcv_error = |&lambda: &f64| {
            let terms = spectrum.quick_terms(lambda);
            (terms.rss * system.rows() as f64).sqrt() / (units.freedom - terms.gamma).max(f64::MIN_POSITIVE)
        };
        let (lambda, error, stop) = match (self.penalty, held) {
            (Penalty::Relevance, _) => return Err(Error::Conflict("ard", "a path of penalties")),
            (Penalty::Fixed(lambda), _) => {
                return Ok((penalised(Scale::new(units).lambda.inward(lambda), Stop::Given), None));
            }
            (Penalty::Reestimated(iteration), _) => return Ok((iteration.run(spectrum, held, units), None)),
            (Penalty::Evidence, Held { alpha: Some(alpha), beta: Some(beta) }) => {
                return Ok((penalised(alpha / beta, Stop::Given), None));
            }
            (Penalty::Evidence, _) => return Ok((search::maximise(spectrum, held, units), None)),
            (Penalty::Gcv, _) => {
                cross_validation::minimise(spectrum, units, |lambdas| lambdas.iter().map(gcv_error).collect())
            }
            (Penalty::LeaveOneOut, _) => {
                let (basis, data) = rows.ok_or(Error::NeedsRows)?;
                cross_validation::minimise(spectrum, units, |lambdas| {
                    spectrum.leave_one_out(system, basis, data, lambdas)
                })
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

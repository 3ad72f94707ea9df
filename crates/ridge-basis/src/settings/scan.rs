use rayon::prelude::*;
use ridge_basis_basis::{Bias, Span};
use ridge_basis_evidence::{Error as MethodError, Method, PathPoint, Tuning};
use ridge_basis_ridge::Data;

use super::builder::{BasisKind, Fit, Select};
use super::plan::{Plan, first_given};
use super::table::{basis_with_factors, choose};
use crate::error::Error;

/// The most values that one scan may take.
pub const MAX_SCAN_STEPS: usize = 10_000;

/// The setting that a scan sweeps.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Over {
    /// A polynomial's degree, in whole steps (PRML figure 3.14).
    Degree,
    /// The number of functions, in whole steps.
    Count,
    /// The Gaussians' width or the sigmoids' scale, in logarithmic steps.
    Width,
    /// The prior precision, in logarithmic steps (PRML figure 3.16).
    Alpha,
    /// The penalty, in logarithmic steps: the whole ridge path, from one decomposition.
    Lambda,
}

ridge_basis_basis::names!(Over, "the setting", { Degree => "degree", Count => "count", Width => "width", Alpha => "alpha", Lambda => "lambda" });

impl Over {
    /// Its name as a setting.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub(crate) fn is_whole(self) -> bool {
        matches!(self, Self::Degree | Self::Count)
    }
}

/// The values of a scan. What is left out is chosen to show the optimum.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Sweep {
    /// The first value.
    pub from: Option<f64>,
    /// The last value.
    pub to: Option<f64>,
    /// How many values.
    pub steps: Option<usize>,
}

/// The fit at each value of one setting.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Scan {
    /// What was swept.
    pub over: Over,
    /// The fit at each value.
    pub points: Vec<ScanPoint>,
    pub(crate) select: Select,
    /// What a free bias adds to each γ.
    pub(crate) bias: f64,
}

/// One value of a [`Scan`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ScanPoint {
    /// The value.
    pub value: f64,
    /// The fit's tuning and leave-one-out error; `None` where there is no maximum-likelihood β.
    pub fit: Option<(Tuning, f64)>,
}

impl Fit {
    /// Fits at each value of one setting, with the others as given or chosen.
    ///
    /// # Errors
    /// The swept setting is also given, the sweep is out of range, or as [`fit_data`](Self::fit_data).
    pub fn scan(&self, data: &Data, over: Over, sweep: Sweep) -> Result<Scan, Error> {
        let columns = data.x().ncols();
        let is_given = match over {
            Over::Degree => self.degree.is_some(),
            Over::Count => self.count.is_some(),
            Over::Width => self.width.or(self.scale).is_some(),
            Over::Alpha => self.alpha.is_some(),
            Over::Lambda => self.lambda.is_some(),
        };
        if is_given {
            return Err(Error::conflict(over.name(), "this scan"));
        }
        let request = self.request();
        let refused = [
            ("ard", self.ard),
            ("any noise but constant", request.noise.is_some_and(|noise| !noise.is_plain())),
            ("log-x", request.log_x == Some(true)),
            ("log-y", request.log_y == Some(true)),
            ("a shape", self.shape.is_some()),
        ];
        if let Some(setting) = first_given(&refused) {
            const SCAN: &str = "a scan, which compares plain fits; leave it out, or fit each value in turn";
            return Err(Error::NotApplicable { setting, basis: SCAN });
        }
        let stepped = self.at(over, 1.0).for_factors_of(data)?;
        // Before the basis is filled in, so that an error blames only what was given.
        stepped.plan(columns)?;
        let base = self.basis(stepped.kind(columns));
        let plan = |settings: &Self| match settings.plan(columns)? {
            Plan::Shaped(shape, method) => Ok((shape, method)),
            Plan::Automatic => Err(Error::NotApplicable { setting: "a scan", basis: "the automatic basis" }),
        };
        let (shape, method) = plan(&base.at(over, 1.0))?;
        let given = basis_with_factors(shape, &method, data)?;

        let values;
        let fits: Vec<_> = if matches!(over, Over::Alpha | Over::Lambda) {
            let (shape, method) = plan(&base)?;
            let (basis, route) = choose(given.as_ref(), shape, &method, data)?;
            let best = method.fit(&route, Some((&basis, data)))?.tuning;
            let best = if over == Over::Alpha { best.alpha } else { best.lambda }
                .filter(|best| best.is_normal())
                .unwrap_or(1.0);
            let decade = 10f64.powf(best.log10().round());
            values = sweep.values(over, decade / 1e3, decade * 1e3)?;
            let methods = values
                .iter()
                .map(|&value| Ok(plan(&base.at(over, value))?.1))
                .collect::<Result<Vec<_>, Error>>()?;
            Method::path(&methods, &route, &basis, data)?.into_iter().map(Some).collect()
        } else {
            let (rows, length) = (data.rows() as f64, self.range.unwrap_or(data.span()).length());
            values = match over {
                Over::Degree => sweep.values(over, 0.0, (rows - 1.0).clamp(0.0, 12.0))?,
                Over::Count => sweep.values(over, 2.0, rows.clamp(2.0, 30.0))?,
                _ if length > 0.0 => sweep.values(over, length / 100.0, length)?,
                _ => return Err(MethodError::ConstantX(data.span().low).into()),
            };
            let fit = |&value: &f64| {
                let (shape, method) = plan(&base.at(over, value))?;
                match shape
                    .choose(&method, data)
                    .and_then(|(basis, route)| Method::path(&[method], &route, &basis, data))
                {
                    Err(MethodError::NoResidual) => Ok(None),
                    fitted => Ok(fitted?.pop()),
                }
            };
            values
                .par_iter()
                .map(fit)
                .collect::<Vec<Result<_, Error>>>()
                .into_iter()
                .collect::<Result<_, _>>()?
        };
        let points = values
            .into_iter()
            .zip(fits)
            .map(|(value, fit): (f64, Option<PathPoint>)| ScanPoint {
                value,
                fit: fit.map(|fit| (fit.tuning, fit.loo_rmse)),
            })
            .collect();
        let select = self.select.unwrap_or(if self.lambda == Some(0.0) {
            Select::LeaveOneOut
        } else {
            Select::Evidence
        });
        Ok(Scan { over, points, select, bias: f64::from(self.bias == Bias::Free) })
    }

    fn at(self, over: Over, value: f64) -> Self {
        match over {
            Over::Degree => self.degree(value as usize),
            Over::Count => self.count(value as usize),
            Over::Width if self.basis == Some(BasisKind::Sigmoid) => self.scale(value),
            Over::Width => self.width(value),
            Over::Alpha => self.alpha(value),
            // Here the criterion only says which point to mark.
            Over::Lambda => Self { select: None, ..self.lambda(value) },
        }
    }
}

impl Sweep {
    /// The values `from` one `to` another in so many `steps`. Each may be `None`.
    pub fn new(
        from: impl Into<Option<f64>>,
        to: impl Into<Option<f64>>,
        steps: impl Into<Option<usize>>,
    ) -> Self {
        Self { from: from.into(), to: to.into(), steps: steps.into() }
    }

    fn values(self, over: Over, usual_from: f64, usual_to: f64) -> Result<Vec<f64>, Error> {
        let from = self.from.unwrap_or(usual_from.min(self.to.unwrap_or(f64::INFINITY)));
        let to = self.to.unwrap_or(usual_to.max(from));
        for (name, end) in [("from", from), ("to", to)] {
            match over.is_whole() {
                true if end.fract() != 0.0 || end < 0.0 => {
                    return Err(Error::out_of_range(name, "a whole number", end));
                }
                false if !(end > 0.0 && end.is_finite()) => {
                    return Err(Error::out_of_range(name, "a positive, finite number", end));
                }
                _ => (),
            }
        }
        let steps =
            self.steps.unwrap_or(if over.is_whole() { (to - from).abs().min(1e15) as usize + 1 } else { 61 });
        if !(1..=MAX_SCAN_STEPS).contains(&steps) {
            return Err(Error::out_of_range("the number of steps", "from 1 to 10000", steps as f64));
        }
        let value = |step: usize| match step as f64 / (steps - 1) as f64 {
            _ if step == 0 => from,
            1.0 => to,
            fraction if over.is_whole() => Span { low: from, high: to }.at(fraction).round(),
            fraction => 10f64.powf(Span { low: from.log10(), high: to.log10() }.at(fraction)),
        };
        let mut values: Vec<_> = (0..steps).map(value).collect();
        values.dedup();
        Ok(values)
    }
}

impl Scan {
    /// The names of the columns of [`table`](Self::table).
    pub fn names(&self) -> [&'static str; 9] {
        [self.over.name(), "log_evidence", "alpha", "beta", "gamma", "two_alpha_ew", "rss", "loo_rmse", "gcv"]
    }

    /// A row for each value, with NaN where there is no fit.
    pub fn table(&self) -> ndarray::Array2<f64> {
        let row = |point: &ScanPoint| {
            let Some((fit, loo_rmse)) = &point.fit else {
                return std::array::from_fn(|column| if column == 0 { point.value } else { f64::NAN });
            };
            let (alpha, beta) = (fit.alpha.unwrap_or(f64::NAN), fit.beta.unwrap_or(f64::NAN));
            [
                point.value,
                fit.log_evidence,
                alpha,
                beta,
                fit.gamma,
                fit.two_alpha_ew.unwrap_or(f64::NAN),
                fit.rss(),
                *loo_rmse,
                fit.gcv(),
            ]
        };
        self.points.iter().map(row).collect::<Vec<_>>().into()
    }

    /// The best value by the criterion of the fit: the evidence, unless another was selected.
    pub fn best(&self) -> Option<&ScanPoint> {
        let merit = |point: &ScanPoint| {
            point.fit.as_ref().map(|(tuning, loo_rmse)| match self.select {
                Select::Evidence => tuning.log_evidence,
                Select::LeaveOneOut => -loo_rmse,
                Select::Gcv => -tuning.gcv(),
            })
        };
        self.points
            .iter()
            .filter(|point| point.fit.is_some())
            .reduce(|best, next| if merit(next) > merit(best) { next } else { best })
    }
}

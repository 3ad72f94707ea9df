use ridge_basis_basis::{Basis, Bias, Factor, Family, Span};
use ridge_basis_evidence::automatic::{Average, Findings, Period};
use ridge_basis_evidence::table::Effects;
use ridge_basis_evidence::{Link, Noise, Noises, Outcome, Tuning};
use ridge_basis_ridge::Component;

use crate::constraint::Constraint;
use crate::error::Error;

/// A fitted model: the posterior of a curve, and the noise about it.
#[derive(Debug, Clone)]
pub struct Model<B = Family> {
    pub(crate) fit: Outcome<B>,
    pub(crate) bias: Bias,
    /// Present if this is an automatic fit.
    pub(crate) automatic: Option<Box<Automatic>>,
    pub(crate) constraint: Option<Constraint>,
    pub(crate) factors: Vec<Factor>,
}

#[derive(Debug, Clone)]
pub(crate) struct Automatic {
    pub(crate) findings: Findings,
    pub(crate) source: Source,
}

/// Where an automatic fit's posterior comes from.
#[derive(Debug, Clone)]
#[cfg_attr(not(feature = "serde"), expect(dead_code, reason = "only saving and loading look inside"))]
pub(crate) enum Source {
    /// Its equations and precisions.
    Average(Average),
    /// A file of format 1, which has no prior beyond the data, and gives the band there instead.
    Factors(Envelope),
    /// The fit of a table, which keeps its posterior.
    Table(Effects),
}

/// The standard deviation of the curve beyond the data.
#[derive(Debug, Clone)]
pub(crate) struct Envelope {
    /// From the edge of the data, ascending from zero.
    pub(crate) distances: Vec<f64>,
    pub(crate) below: Vec<f64>,
    pub(crate) above: Vec<f64>,
}

impl Envelope {
    /// The standard deviation at an `x` outside `span`.
    pub(crate) fn at(&self, x: f64, span: Span) -> f64 {
        let (sds, distance) =
            if x < span.low { (&self.below, span.low - x) } else { (&self.above, x - span.high) };
        let next = self.distances.partition_point(|&own| own <= distance).max(1);
        match (self.distances.get(next - 1..=next), sds.get(next - 1..=next)) {
            (Some(&[from, to]), Some(&[low, high])) => low + (high - low) * ((distance - from) / (to - from)),
            _ => sds[sds.len() - 1],
        }
    }
}

impl<B> Model<B> {
    pub(crate) fn given(fit: Outcome<B>, bias: Bias) -> Self {
        Self { fit, bias, automatic: None, constraint: None, factors: Vec::new() }
    }

    /// The same model of one component, with another value to stand for its functions.
    pub(crate) fn on<C>(self, basis: C) -> Model<C> {
        let mut basis = Some(basis);
        self.map(|_| basis.take().expect("a given basis is one component"))
    }

    fn map<C>(self, convert: impl FnMut(B) -> C) -> Model<C> {
        let Self { fit, bias, automatic, constraint, factors } = self;
        Model { fit: fit.map(convert), bias, automatic, constraint, factors }
    }
}

impl<B: Basis> Model<B> {
    /// The precisions that the fit used, its evidence, its residual and why its search stopped.
    pub fn tuning(&self) -> &Tuning {
        &self.fit.tuning
    }

    /// Whether this is the automatic fit: an average of models whose terms, scales and noise were found
    /// by evidence.
    pub fn is_automatic(&self) -> bool {
        self.automatic.is_some()
    }

    /// The basis, which is one of x on the [scale of the fit](Self::log_x). The automatic fit averages
    /// several, and this is the most probable.
    pub fn basis(&self) -> &B {
        &self.components()[0].basis
    }

    /// Every basis with its share of the average, in the order of the coefficients.
    pub fn bases(&self) -> impl Iterator<Item = (f64, &B)> {
        self.components().iter().map(|component| (component.share, &component.basis))
    }

    /// How the constant term was treated.
    pub fn bias(&self) -> Bias {
        self.bias
    }

    /// The smallest and largest value that was fitted, in each x column.
    pub fn spans(&self) -> &[Span] {
        &self.fit.spans
    }

    /// If the curve is one of `ln(x − origin)`, that origin.
    pub fn log_x(&self) -> Option<f64> {
        self.fit.warp.map(|warp| warp.low - warp.shift)
    }

    /// Whether the basis describes the logarithm of y, as it also does for counts.
    pub fn log_y(&self) -> bool {
        self.fit.noise.link != Link::Identity
    }

    /// The traits that the noise was found, or told, to have.
    pub fn noise(&self) -> Noises {
        let noise = &self.fit.noise;
        let varies = noise.profile.is_some() && noise.even_sd.is_none();
        let traits = [
            (!varies, Noise::Constant),
            (varies, Noise::Varying),
            (noise.track.is_some(), Noise::Correlated),
            (noise.tails.is_some() || !self.outliers().is_empty(), Noise::Robust),
            (matches!(noise.link, Link::Counts { .. }), Noise::Counts),
        ];
        traits.into_iter().filter_map(|(holds, noise)| holds.then_some(noise)).collect()
    }

    /// The standard deviation of a typical observation about the curve.
    pub fn noise_sd(&self) -> f64 {
        self.fit.tuning.noise_sd
    }

    /// The rows that were set aside as wild, counted from 0. They have no say in the curve or the errors.
    pub fn outliers(&self) -> &[usize] {
        &self.fit.set_aside.wild
    }

    /// The cycles that were found or given, strongest first.
    pub fn periods(&self) -> &[Period] {
        self.automatic.as_ref().map_or(&[], |automatic| &automatic.findings.periods)
    }

    /// The x at which the automatic fit found steps, ascending.
    pub fn steps(&self) -> Vec<f64> {
        self.automatic
            .iter()
            .flat_map(|automatic| &automatic.findings.steps)
            .map(|&u| self.unwarped(u))
            .collect()
    }

    /// The same model on a [`Family`], which can also describe itself and give a polynomial's powers.
    pub fn into_family(self) -> Model
    where
        B: Into<Family>,
    {
        self.map(B::into)
    }

    /// Whether the coefficients start with a constant. A polynomial through the origin has one where it
    /// is given in Legendre's polynomials.
    pub(crate) fn has_constant(&self) -> bool {
        self.bias != Bias::None || self.components()[0].posterior.mean()[0] != 0.0
    }

    pub(crate) fn components(&self) -> &[Component<B>] {
        &self.fit.curve.components
    }

    pub(crate) fn envelope(&self) -> Option<&Envelope> {
        match &self.automatic.as_ref()?.source {
            Source::Factors(envelope) => Some(envelope),
            _ => None,
        }
    }

    /// An x on the scale of the fit.
    pub(crate) fn warped(&self, x: f64) -> f64 {
        self.fit.warp.map_or(x, |warp| warp.apply(x))
    }

    pub(crate) fn warped_span(&self, span: Span) -> Span {
        Span { low: self.warped(span.low), high: self.warped(span.high) }
    }

    pub(crate) fn unwarped(&self, u: f64) -> f64 {
        self.fit.warp.map_or(u, |warp| warp.undo(u))
    }

    /// Whether it has one x column, of numbers.
    pub(crate) fn is_curve(&self) -> bool {
        self.spans().len() == 1 && self.factors.is_empty()
    }

    pub(crate) fn one_column(&self, setting: &'static str) -> Result<Span, Error> {
        let basis = if self.spans().len() > 1 { "several x columns" } else { "a factor" };
        if self.is_curve() { Ok(self.spans()[0]) } else { Err(Error::NotApplicable { setting, basis }) }
    }
}

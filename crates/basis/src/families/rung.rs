use std::f64::consts::FRAC_PI_2;

use super::bump::Bump;
use super::wave::Wave;
use crate::basis::{Basis, quadrature};
use crate::error::{Error, positive};
use crate::span::Span;

/// Gaussians of one width, at some of the places of an even grid.
///
/// With a carrier, each place has two functions: its Gaussian times a cosine, and times a sine. They
/// make a cycle whose size and phase drift.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(tag = "kind", rename = "rung")
)]
pub struct Rung {
    origin: f64,
    spacing: f64,
    width: f64,
    /// Ascending.
    #[cfg_attr(feature = "serde", serde(with = "runs"))]
    places: Vec<i64>,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    frequency: Option<f64>,
}

impl Rung {
    /// A grid with place 0 at `origin`, and no function yet. `overlap` is the width in spacings.
    pub fn new(origin: f64, width: f64, overlap: f64) -> Self {
        Self { origin, spacing: width / overlap, width, places: Vec::new(), frequency: None }
    }

    /// The same grid with functions at these places, which ascend.
    #[must_use]
    pub fn with_places(&self, places: Vec<i64>) -> Self {
        Self { places, ..*self }
    }

    /// The same with a carrier of so many cycles for each unit of x.
    #[must_use]
    pub fn carrying(self, frequency: f64) -> Self {
        Self { frequency: Some(frequency), ..self }
    }

    /// The Gaussians' width.
    pub fn width(&self) -> f64 {
        self.width
    }

    /// The places that have functions.
    pub fn places(&self) -> &[i64] {
        &self.places
    }

    /// The Gaussian at any place.
    pub fn bump(&self, place: i64) -> Bump {
        Bump { centre: self.origin + place as f64 * self.spacing, width: self.width }
    }

    /// How many spacings `x` is from the origin.
    pub fn place_at(&self, x: f64) -> f64 {
        (x - self.origin) / self.spacing
    }

    /// The place nearest to `x`.
    pub fn nearest(&self, x: f64) -> i64 {
        // Without SSE 4.1, `round` is a call.
        let place = self.place_at(x);
        (place + 0.5f64.copysign(place)) as i64
    }

    /// The prior variance of the curve among full places, if each weight has variance 1.
    pub fn gain(&self) -> f64 {
        self.width / self.spacing * FRAC_PI_2.sqrt()
    }

    fn factors(&self, function: usize) -> (Bump, Option<Wave>) {
        let wave = self.frequency.map(|frequency| Wave {
            origin: self.origin,
            frequency,
            is_sine: function % 2 == 1,
        });
        (self.bump(self.places[if wave.is_some() { function / 2 } else { function }]), wave)
    }
}

impl Basis for Rung {
    fn count(&self) -> usize {
        self.places.len() * if self.frequency.is_some() { 2 } else { 1 }
    }

    fn value(&self, function: usize, x: &[f64]) -> f64 {
        self.derivative(function, 0, x[0], Span::ALL)
    }

    fn finest_scale(&self, span: Span) -> Option<f64> {
        let first = self.places.partition_point(|&place| self.bump(place).support().high < span.low);
        let is_near = self.places.get(first).is_some_and(|&place| self.bump(place).support().overlaps(span));
        let own = self.frequency.map_or(self.width, |frequency| self.width.min(Wave::scale(frequency)));
        Some(if is_near { own } else { f64::INFINITY })
    }

    fn support(&self, function: usize) -> Span {
        let (bump, _) = self.factors(function);
        bump.support()
    }

    fn is_cyclic(&self, _: usize) -> bool {
        self.frequency.is_some()
    }

    fn column(&self, function: usize, x: &[f64], out: &mut [f64]) {
        let (bump, wave) = self.factors(function);
        bump.column(x, out);
        wave.inspect(|wave| wave.modulate(x, out));
    }

    fn derivative(&self, function: usize, order: usize, x: f64, _: Span) -> f64 {
        const BINOMIALS: [&[f64]; 3] = [&[1.0], &[1.0, 1.0], &[1.0, 2.0, 1.0]];
        let (bump, wave) = self.factors(function);
        let Some(wave) = wave else { return bump.derivative(order, x) };
        let leibniz =
            |(k, share): (usize, &f64)| share * wave.derivative(k as i32, x) * bump.derivative(order - k, x);
        BINOMIALS[order.min(2)].iter().enumerate().map(leibniz).sum()
    }

    fn integral(&self, function: usize, span: Span) -> f64 {
        match self.factors(function) {
            (bump, None) => bump.integral(span),
            (bump, Some(_)) => span.meet(bump.support()).map_or(0.0, |span| quadrature(self, function, span)),
        }
    }

    fn validate(&self) -> Result<(), Error> {
        positive("width", self.width)?;
        positive("spacing", self.spacing)?;
        self.frequency.map_or(Ok(()), |frequency| positive("frequency", frequency))?;
        self.places.iter().try_for_each(|&place| self.bump(place).support().validate())
    }
}

/// Places as runs `[first, count]`.
#[cfg(feature = "serde")]
mod runs {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    /// More than the rows that fit in memory could call for.
    const MOST_PLACES: u64 = 1 << 27;

    pub(super) fn serialize<S: Serializer>(places: &[i64], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(places.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0], run.len())))
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<i64>, D::Error> {
        let runs = Vec::<(i64, u32)>::deserialize(deserializer)?;
        if runs.iter().map(|&(_, count)| u64::from(count)).sum::<u64>() > MOST_PLACES {
            return Err(D::Error::custom("a rung has too many places"));
        }
        Ok(runs.into_iter().flat_map(|(first, count)| first..first.saturating_add(count.into())).collect())
    }
}

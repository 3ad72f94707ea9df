//! An automatic fit as format 2 holds it: its equations and its precisions, to be factored on loading.

use std::collections::HashMap;
use std::sync::Arc;

use ridge_basis_basis::{Basis, Family, Joined, Span};
use ridge_basis_evidence::automatic::{Average, Member};
use ridge_basis_ridge::{Carry, Correlation, Frame, Patches, Piece, Point, Stretch, TERMS};
use serde::{Deserialize, Serialize};

use super::packed::Packed;

#[derive(Serialize, Deserialize)]
pub(super) struct SavedAverage {
    /// What was taken from the targets, and what they were then divided by.
    level: f64,
    unit: f64,
    correlation: Option<SavedCorrelation>,
    /// The single equations. The weights are empty if all are 1.
    x: Packed,
    t: Packed,
    root_weights: Packed,
    stretches: Vec<SavedStretch>,
    bases: Vec<Family>,
    members: Vec<SavedMember>,
}

#[derive(Serialize, Deserialize, Clone, Copy)]
pub(super) struct SavedCorrelation {
    length: f64,
    share: f64,
}

impl From<Correlation> for SavedCorrelation {
    fn from(Correlation { length, share }: Correlation) -> Self {
        Self { length, share }
    }
}

impl SavedCorrelation {
    pub(super) fn unpack(self) -> Option<Correlation> {
        let Self { length, share } = self;
        (length > 0.0 && share > 1e-6 && share < 1.0).then_some(Correlation { length, share })
    }
}

/// Twelve equations.
#[derive(Serialize, Deserialize)]
struct SavedStretch {
    /// How many single equations come before it.
    after: usize,
    span: Span,
    /// A row for each node, then the targets; under correlation also the carry's two rows and three numbers.
    numbers: Packed,
    /// An earlier stretch whose rows for the nodes are the same, as they often are on an even grid. They are then left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    like: Option<usize>,
}

#[derive(Serialize, Deserialize)]
struct SavedMember {
    share: f64,
    /// An index into the bases.
    basis: usize,
    noise_sd: f64,
    /// Each gain, and how many functions in a row have it.
    gains: Packed,
    repeats: Vec<u32>,
}

impl From<&Average> for SavedAverage {
    fn from(Average { patches, members }: &Average) -> Self {
        let (mut points, mut stretches, mut first_with) = (Vec::new(), Vec::new(), HashMap::new());
        for patch in patches.list() {
            match &patch.piece {
                Piece::Point(point) => points.push(*point),
                Piece::Stretch(stretch) => {
                    let bits = stretch.shares.map(|row| row.map(f64::to_bits));
                    let first = *first_with.entry(bits).or_insert(stretches.len());
                    stretches.push(SavedStretch::new(
                        points.len(),
                        stretch,
                        Some(first).filter(|&first| first < stretches.len()),
                    ));
                }
            }
        }
        let mut bases: Vec<&Arc<Joined>> = Vec::new();
        let mut saved_members = Vec::new();
        for member in members {
            let basis = bases.iter().position(|basis| **basis == member.basis).unwrap_or_else(|| {
                bases.push(&member.basis);
                bases.len() - 1
            });
            let (gains, repeats) =
                member.gains.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32)).unzip();
            saved_members.push(SavedMember {
                share: member.share,
                basis,
                noise_sd: member.noise_sd,
                gains: Packed(gains),
                repeats,
            });
        }
        let is_weighted = points.iter().any(|point| point.root_weight != 1.0);
        Self {
            level: patches.frame().level,
            unit: patches.frame().unit,
            correlation: patches.correlation().map(Into::into),
            x: points.iter().map(|point| point.x).collect(),
            t: points.iter().map(|point| point.t).collect(),
            root_weights: points.iter().filter(|_| is_weighted).map(|point| point.root_weight).collect(),
            stretches,
            bases: bases.into_iter().map(|basis| Joined::clone(basis).into()).collect(),
            members: saved_members,
        }
    }
}

impl SavedStretch {
    fn new(after: usize, stretch: &Stretch, like: Option<usize>) -> Self {
        let shares = if like.is_some() { &[] } else { stretch.shares.as_flattened() };
        let mut numbers = [shares, &stretch.targets].concat();
        if let Some(Carry { into, from, memory, variance, target }) = &stretch.carry {
            numbers.extend(into.iter().chain(from).chain([memory, variance, target]));
        }
        Self { after, span: stretch.span, numbers: Packed(numbers), like }
    }

    fn unpack(&self, all: &[Self], is_correlated: bool) -> Option<Stretch> {
        let (rows, rest) = self.numbers.0.as_chunks::<TERMS>();
        let (&shares, rows) = match self.like {
            Some(first) => (all.get(first)?.numbers.0.as_chunks().0.first_chunk()?, rows),
            None => rows.split_first_chunk::<TERMS>()?,
        };
        let (targets, carry) = match (rows, rest, is_correlated) {
            (&[targets], [], false) => (targets, None),
            (&[targets, into, from], &[memory, variance, target], true) => {
                (targets, Some(Carry { into, from, memory, variance, target }))
            }
            _ => return None,
        };
        self.span.validate().is_ok().then_some(Stretch { span: self.span, shares, targets, carry })
    }
}

impl SavedAverage {
    pub(super) fn unpack(self) -> Option<Average> {
        let correlation = self.correlation.map_or(Some(None), |saved| saved.unpack().map(Some))?;
        let mut patches = Patches::new(Frame { level: self.level, unit: self.unit }, correlation);
        let [x, t, root_weights] = [self.x, self.t, self.root_weights].map(Packed::into_vec);
        let mut stretches = self.stretches.iter().peekable();
        for row in 0..=x.len() {
            while let Some(stretch) = stretches.next_if(|stretch| stretch.after == row) {
                patches
                    .push(Piece::Stretch(Box::new(stretch.unpack(&self.stretches, correlation.is_some())?)));
            }
            if let Some(&x) = x.get(row) {
                patches.push(Piece::Point(Point {
                    x,
                    t: *t.get(row)?,
                    root_weight: root_weights.get(row).copied().unwrap_or(1.0),
                }));
            }
        }
        let is_ordered =
            patches.list().is_sorted_by(|a, b| a.span.high <= b.span.low) && !patches.list().is_empty();
        let joined = |basis: Family| {
            basis
                .validate()
                .is_ok()
                .then(|| Arc::new(Joined::new([basis])))
                .filter(|basis| basis.validate().is_ok())
        };
        let bases = self.bases.into_iter().map(joined).collect::<Option<Vec<_>>>()?;
        let member = |SavedMember { share, basis, noise_sd, gains, repeats }| {
            let basis = Arc::clone(bases.get(basis)?);
            let is_whole = repeats.iter().map(|&count| count as usize).sum::<usize>() == basis.count();
            let runs = is_whole.then(|| gains.into_vec().into_iter().zip(repeats))?;
            let gains: Vec<_> =
                runs.flat_map(|(gain, count)| std::iter::repeat_n(gain, count as usize)).collect();
            (gains.len() == basis.count() && gains.iter().all(|&gain| gain > 0.0)).then_some(Member {
                share,
                basis,
                gains,
                noise_sd,
            })
        };
        let members = self.members.into_iter().map(member).collect::<Option<_>>()?;
        (is_ordered && stretches.next().is_none() && self.unit > 0.0)
            .then(|| Average { patches: Arc::new(patches), members })
    }
}

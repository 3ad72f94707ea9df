//! The normal equations of many local functions under a free bias, and their Cholesky factor.

use std::ops::Range;

use ndarray::{Array1, Array2};
use rayon::prelude::*;
use ridge_basis_basis::{Basis, Span};

use super::front::{Front, back_substitute};
use super::layout::{Layout, Section};
use crate::kernel::block::LANES;
use crate::kernel::memory;
use crate::kernel::tiles::TALL;
use crate::posterior::estimate::Estimate;
use crate::posterior::sparse::{Link, Sparse};
use crate::reduce::across::Across;
use crate::reduce::patches::{Patches, RUN};
use crate::solve::system::Terms;

/// The most that a column's square may be over its prior precision. The variances then keep about four digits at
/// the worst, and the logarithm of the evidence as many decimals.
const MOST_CONDITION: f64 = 1e12;
/// The entries of the design that are worth a thread's task.
const TASK: usize = 1 << 16;
/// Where the equations far outnumber the functions their own cost rules, so a link closes after one run of them to keep
/// its front small. It never has so many that one front could not give the threads several tasks.
const LINK_EQUATIONS: [usize; 2] = [RUN, 32 * RUN];

/// `[Φ t]ᵀ[Φ t]`, link by link.
#[derive(Debug)]
pub(super) struct Gram {
    layout: Layout,
    tasks: Vec<Task>,
    /// The square of each place's column.
    pub(super) squares: Vec<f64>,
    target_square: f64,
}

/// Some links in a row, which need nothing from the others.
#[derive(Debug)]
struct Task {
    links: Range<usize>,
    /// For each in turn, the rows of the places that end there; for the last, of all its front.
    rows: Vec<f64>,
    /// For each, the state of the filter in each column on entry; none if the rows are independent.
    states: Vec<Vec<f64>>,
}

/// A [`Gram`] at given precisions.
#[derive(Debug)]
pub(super) struct Factor {
    /// The rows of the places that end in each link, with the target's projections beside them.
    rows: Vec<f64>,
    /// Where each link's rows start, and where the last one's end.
    starts: Vec<usize>,
    /// For each task, the covariance of its last front.
    covariances: Vec<Vec<f64>>,
    /// The mean and the variance of each place.
    pub(super) mean: Array1<f64>,
    pub(super) variances: Vec<f64>,
}

impl Gram {
    pub(super) fn new(patches: &Patches, basis: &dyn Basis, support: impl Fn(usize) -> Span) -> Self {
        let layout = Layout::new(patches, (0..basis.count()).map(support), LINK_EQUATIONS);
        let (mut runs, mut start, mut entries) = (Vec::new(), 0, 0);
        for (link, section) in layout.sections.iter().enumerate() {
            entries += (patches.equations(section.patches.clone()).len() + LANES) * section.front.len();
            if entries > TASK || link + 1 == layout.sections.len() {
                runs.push(start..link + 1);
                (start, entries) = (link + 1, 0);
            }
        }
        let sum = |links: Range<usize>, states: &mut [f64]| Task::new(patches, basis, &layout, links, states);
        let tasks: Vec<_> = if patches.correlation().is_some() {
            let mut states = vec![0.0; basis.count() + 1];
            runs.into_iter().map(|links| sum(links, &mut states)).collect()
        } else {
            runs.into_par_iter().map(|links| sum(links, &mut [])).collect()
        };

        let mut gram = Self { layout, tasks, squares: Vec::new(), target_square: 0.0 };
        let (mut squares, mut target_square) = (vec![0.0; basis.count() + 1], 0.0);
        for (section, rows) in gram.links() {
            for (j, entry) in rows.iter().step_by(Front::stride_of(section) + 1).enumerate() {
                *section.front.get(j).map_or(&mut target_square, |&place| &mut squares[place]) += entry;
            }
        }
        (gram.squares, gram.target_square) = (squares, target_square);
        gram
    }

    /// Each link, and what it adds to the leading rows of its front.
    fn links(&self) -> impl Iterator<Item = (&Section, &[f64])> {
        self.tasks.iter().flat_map(move |task| {
            let mut rest = &task.rows[..];
            task.links.clone().map(move |link| {
                let section = &self.layout.sections[link];
                let length = Task::rows_of(section, link + 1 == task.links.end) * Front::stride_of(section);
                (section, rest.split_off(..length).expect("rows for each link"))
            })
        })
    }

    /// The misfit and `ln det A`, given each function's prior standard deviation, unless rounding would spoil
    /// them. `visit` gets each link's rows of the factor.
    pub(super) fn eliminate(
        &self,
        patches: &Patches,
        gains: &[f64],
        mut visit: impl FnMut(&[f64]),
    ) -> Option<Terms> {
        let is_tame = |(gain, square): (&f64, &f64)| gain * gain * square <= MOST_CONDITION;
        if !gains.iter().zip(&self.squares[1..]).all(is_tame) {
            return None;
        }
        let (mut front, mut before, mut ln_det, mut ratio) = (Front::default(), None, 0.0, 1.0);
        for (section, rows) in self.links() {
            match before.replace(section) {
                Some(before) => front.advance(before, section),
                None => front.clear(section),
            }
            let (stride, ending) = (Front::stride_of(section), &section.front[..section.ending]);
            front.add(rows);
            let entries = front.entries_mut();
            for (j, &place) in ending.iter().enumerate().filter(|(_, place)| **place > 0) {
                entries[j * (stride + 1)] += gains[place - 1].powi(-2);
            }
            front.eliminate(section.ending);
            for (&place, pivot) in ending.iter().zip(front.entries().iter().step_by(stride + 1)) {
                ratio *=
                    pivot * place.checked_sub(1).map_or(self.squares[0].sqrt().recip(), |own| gains[own]);
                // No ratio is above 10⁶, so a long product of them needs one logarithm.
                if ratio > 1e200 {
                    ln_det += 2.0 * std::mem::replace(&mut ratio, 1.0).ln();
                }
            }
            visit(&front.entries()[..section.ending * stride]);
        }
        let last = before?;
        let misfit = front.entries()[last.ending * (Front::stride_of(last) + 1)];
        let terms =
            Terms { rss: misfit + patches.leftover(), ln_det: ln_det + 2.0 * ratio.ln(), ..Terms::default() };
        // The target is one more column, whose prior is the noise.
        let keeps_digits = self.target_square * (patches.nodes().len() as f64) < MOST_CONDITION * misfit;
        (keeps_digits && terms.ln_det.is_finite()).then_some(terms)
    }

    /// The same terms, and the whole factor.
    pub(super) fn factor(&self, patches: &Patches, gains: &[f64]) -> Option<(Terms, Factor)> {
        let sections = &self.layout.sections;
        let mut starts = vec![0];
        for section in sections {
            starts.push(starts[starts.len() - 1] + section.ending * Front::stride_of(section));
        }
        let mut rows = memory::room(starts[sections.len()]);
        let terms = self.eliminate(patches, gains, |done| rows.extend_from_slice(done))?;
        let (mean, variances) = (Array1::zeros(self.squares.len()), vec![0.0; self.squares.len()]);
        let mut factor = Factor { rows, starts, covariances: Vec::new(), mean, variances };

        let (mut front, mut mean) = (Front::default(), Vec::new());
        front.clear(&sections[sections.len() - 1]);
        for task in self.tasks.iter().rev() {
            for link in task.links.clone().rev() {
                let section = &sections[link];
                if let Some(after) = sections.get(link + 1) {
                    front.retreat(after, section);
                }
                factor.local_mean(section, &mut mean);
                mean[section.front.len()] = -1.0;
                back_substitute(factor.link(link), &mut mean);
                front.invert(factor.link(link));
                let diagonal = front.entries().iter().step_by(mean.len() + 1);
                for ((&place, &mean), &variance) in
                    section.front.iter().zip(&mean).zip(diagonal).take(section.ending)
                {
                    (factor.mean[place], factor.variances[place]) = (mean, variance);
                }
                if link + 1 == task.links.end {
                    factor.covariances.push(front.entries().to_vec());
                }
            }
        }
        factor.covariances.reverse();
        Some((terms, factor))
    }

    /// The fitted value and the leverage of each equation.
    pub(super) fn at_equations(
        &self,
        factor: &Factor,
        patches: &Patches,
        basis: &dyn Basis,
    ) -> Vec<[f64; 2]> {
        self.meet(factor, basis, |link, task, across, meet| {
            let section = &self.layout.sections[link];
            let mut states = task.states.get(link - task.links.start).cloned().unwrap_or_default();
            for run in patches.runs(section.patches.clone()) {
                meet(across.equations(patches, run, &section.front, &mut states));
            }
        })
    }

    /// The curve at ascending `x`, and its standard deviation over that of the noise.
    pub(super) fn at(&self, factor: &Factor, basis: &dyn Basis, x: &[f64]) -> Vec<Estimate> {
        let end_of = |link: usize| {
            self.layout.edges.get(link).map_or(x.len(), |&edge| x.partition_point(|&x| x <= edge))
        };
        let met = self.meet(factor, basis, |link, _, across, meet| {
            for x in x[link.checked_sub(1).map_or(0, end_of)..end_of(link)].chunks(RUN) {
                meet(across.values(x, &self.layout.sections[link].front));
            }
        });
        met.into_iter().map(|[mean, variance]| Estimate { mean, sd: variance.max(0.0).sqrt() }).collect()
    }

    /// The mean and the variance of the rows that `design` gives for each link, in order of the links.
    fn meet(
        &self,
        factor: &Factor,
        basis: &dyn Basis,
        design: impl Fn(usize, &Task, &mut Across, &mut dyn FnMut(&Across)) + Sync,
    ) -> Vec<[f64; 2]> {
        let sections = &self.layout.sections;
        let of_task = |(task, covariance): (&Task, &Vec<f64>)| {
            let (mut front, mut across, mut mean) = (Front::default(), Across::new(basis), Vec::new());
            let of_link = |link: usize| {
                if link + 1 == task.links.end {
                    front.clear(&sections[link]);
                    front.entries_mut().copy_from_slice(covariance);
                } else {
                    front.retreat(&sections[link + 1], &sections[link]);
                    front.invert(factor.link(link));
                }
                factor.local_mean(&sections[link], &mut mean);
                let mut met = Vec::new();
                design(link, task, &mut across, &mut |design| {
                    let count = met.len() + design.rows().len();
                    front.meet(design.entries(TALL), &mean, &mut met);
                    met.truncate(count);
                });
                met
            };
            let mut backwards: Vec<_> = task.links.clone().rev().map(of_link).collect();
            backwards.reverse();
            backwards
        };
        let met: Vec<_> = self.tasks.par_iter().zip(&factor.covariances).map(of_task).collect();
        met.into_iter().flatten().collect::<Vec<_>>().concat()
    }

    /// The factor as a posterior holds it.
    pub(super) fn sparse(&self, factor: &Factor) -> Sparse {
        let link = |(link, section): (usize, &Section)| {
            let (rows, stride) = (factor.link(link), Front::stride_of(section));
            let upper =
                |(row, column): (usize, usize)| if row <= column { rows[row * stride + column] } else { 0.0 };
            Link {
                front: section.front.clone(),
                rows: Array2::from_shape_fn((section.ending, section.front.len()), upper),
            }
        };
        Sparse::new(self.layout.edges.clone(), self.layout.sections.iter().enumerate().map(link).collect())
    }
}

impl Task {
    /// `states` has the filter's for each place, if there is one.
    fn new(
        patches: &Patches,
        basis: &dyn Basis,
        layout: &Layout,
        links: Range<usize>,
        states: &mut [f64],
    ) -> Self {
        let sections = &layout.sections[links.clone()];
        let length_of = |(index, section): (usize, &Section)| {
            Self::rows_of(section, index + 1 == sections.len()) * Front::stride_of(section)
        };
        let rows = Vec::with_capacity(sections.iter().enumerate().map(length_of).sum());
        let (mut task, mut front, mut across) =
            (Self { links, rows, states: Vec::new() }, Front::default(), Across::new(basis));
        for (index, section) in sections.iter().enumerate() {
            match index.checked_sub(1) {
                Some(before) => front.advance(&sections[before], section),
                None => front.clear(section),
            }
            let mut own: Vec<_> =
                section.front.iter().map_while(|&place| states.get(place).copied()).collect();
            task.states.extend((!states.is_empty()).then(|| own.clone()));
            for run in patches.runs(section.patches.clone()) {
                front.add_squares(across.equations(patches, run, &section.front, &mut own).entries(1));
            }
            if !states.is_empty() {
                section.front.iter().zip(own).for_each(|(&place, state)| states[place] = state);
            }
            task.rows.extend_from_slice(&front.entries()[..length_of((index, section))]);
        }
        task
    }

    fn rows_of(section: &Section, is_last: bool) -> usize {
        if is_last { section.front.len() + 1 } else { section.ending }
    }
}

impl Factor {
    fn link(&self, link: usize) -> &[f64] {
        &self.rows[self.starts[link]..self.starts[link + 1]]
    }

    /// The mean of a front, as a row of its matrix.
    fn local_mean(&self, section: &Section, out: &mut Vec<f64>) {
        out.clear();
        out.extend(section.front.iter().map(|&place| self.mean[place]));
        out.resize(Front::stride_of(section), 0.0);
    }
}

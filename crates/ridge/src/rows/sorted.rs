//! Rows with one x column, in order of x.

use std::cmp::Ordering;
use std::ops::Range;

use rayon::prelude::*;
use ridge_basis_basis::Span;

use super::data::Data;
use crate::kernel::memory;
use crate::kernel::parallel::{self, ROWS_A_TASK};

/// About this many rows are sorted at a time, in the cache.
const BUCKET: usize = 2048;

/// Borrowed rows in order of x, each of positive weight.
#[derive(Debug, Clone, Copy)]
pub struct Rows<'a> {
    /// Ascending.
    pub x: &'a [f64],
    /// The targets.
    pub t: &'a [f64],
    /// The square root of each weight, unless all are 1.
    pub root_weights: Option<&'a [f64]>,
}

impl<'a> Rows<'a> {
    /// How many there are.
    pub fn count(self) -> usize {
        self.x.len()
    }

    /// Some of them.
    #[must_use]
    pub fn slice(self, rows: Range<usize>) -> Self {
        let root_weights = self.root_weights.map(|weights| &weights[rows.clone()]);
        Self { x: &self.x[rows.clone()], t: &self.t[rows], root_weights }
    }

    /// The square root of a row's weight.
    #[inline]
    pub fn root_weight(self, row: usize) -> f64 {
        self.root_weights.map_or(1.0, |weights| weights[row])
    }

    /// From the first x to the last.
    pub fn span(self) -> Span {
        Span { low: self.x[0], high: self.x[self.x.len() - 1] }
    }

    /// The runs that share one x.
    pub fn groups(self) -> impl Iterator<Item = Self> + 'a {
        let mut end = 0;
        self.x.chunk_by(|a, b| a == b).map(move |run| {
            end += run.len();
            self.slice(end - run.len()..end)
        })
    }
}

/// The rows of non-zero weight, copied in order of x.
///
/// Equal x go in an order that looks random, but is the same whatever the order of the file.
#[derive(Debug, Clone)]
pub struct Sorted {
    /// Ascending.
    pub x: Vec<f64>,
    /// The targets.
    pub t: Vec<f64>,
    /// The square root of each weight, unless all are 1.
    pub root_weights: Option<Vec<f64>>,
}

/// `[x, t, √weight]`.
type Row = [f64; 3];

/// One bucket's share of each column.
struct Bucket<'a> {
    x: &'a mut [f64],
    t: &'a mut [f64],
    root_weights: &'a mut [f64],
}

impl Sorted {
    /// Sorts by the first x column: a counting sort into buckets, which then sort in the cache.
    pub fn new(data: &Data) -> Self {
        let count = data.rows();
        let place = placing(data.span(), (count / BUCKET).clamp(1, 1024));
        let buckets = place(f64::INFINITY) + 1;
        let runs: Vec<_> =
            parallel::pieces(0..data.t().len(), data.t().len().div_ceil(4).max(ROWS_A_TASK)).collect();
        let count_in = |run: &Range<usize>| {
            let mut counts = vec![0; buckets];
            for_each_kept(data, run.clone(), |[x, ..]| counts[place(x)] += 1);
            counts
        };
        let counts: Vec<_> = runs.par_iter().map(count_in).collect();

        let (mut x, mut t) = (memory::zeros(count), memory::zeros(count));
        let mut root_weights = memory::zeros(if data.is_weighted() { count } else { 0 });
        // Each run of rows has its own part of every bucket.
        let mut rest = Bucket { x: &mut x, t: &mut t, root_weights: &mut root_weights };
        let mut parts: Vec<Vec<_>> = runs.iter().map(|_| Vec::new()).collect();
        for bucket in 0..buckets {
            parts
                .iter_mut()
                .zip(&counts)
                .for_each(|(parts, counts)| parts.push(rest.split_off(counts[bucket])));
        }
        runs.into_par_iter().zip(parts).for_each(|(run, mut parts)| {
            let mut next = vec![0; buckets];
            for_each_kept(data, run, |row @ [x, ..]| {
                let bucket = place(x);
                parts[bucket].set(next[bucket], row);
                next[bucket] += 1;
            });
        });

        let mut rest = Bucket { x: &mut x, t: &mut t, root_weights: &mut root_weights };
        let whole = |bucket: usize| rest.split_off(counts.iter().map(|counts| counts[bucket]).sum());
        let buckets: Vec<_> = (0..buckets).map(whole).collect();
        buckets.into_par_iter().with_min_len(4).for_each(Bucket::sort);
        Self { x, t, root_weights: root_weights.iter().any(|&root| root != 1.0).then_some(root_weights) }
    }

    /// Takes out some rows, which ascend.
    pub fn remove(&mut self, rows: &[usize]) {
        for column in
            [&mut self.x, &mut self.t].into_iter().chain(&mut self.root_weights).filter(|_| !rows.is_empty())
        {
            let mut numbers = 0..;
            column.retain(|_| numbers.next().is_some_and(|row| rows.binary_search(&row).is_err()));
        }
    }

    /// All the rows.
    pub fn rows(&self) -> Rows<'_> {
        Rows { x: &self.x, t: &self.t, root_weights: self.root_weights.as_deref() }
    }
}

impl Bucket<'_> {
    fn split_off(&mut self, length: usize) -> Self {
        let [x, t, root_weights] = [&mut self.x, &mut self.t, &mut self.root_weights]
            .map(|column| column.split_off_mut(..length).unwrap_or_default());
        Self { x, t, root_weights }
    }

    #[inline]
    fn set(&mut self, at: usize, [x, t, root_weight]: Row) {
        (self.x[at], self.t[at]) = (x, t);
        if let Some(out) = self.root_weights.get_mut(at) {
            *out = root_weight;
        }
    }

    fn sort(self) {
        if self.x.is_sorted_by(|a, b| a < b) {
            return;
        }
        let place = placing(Span::of_slice(self.x), self.x.len());
        let mut counts = vec![0; self.x.len()];
        self.x.iter().for_each(|&x| counts[place(x)] += 1);
        let (mut next, mut rows) = (starts(&counts), vec![[0.0; 3]; self.x.len()]);
        for (row, (&x, &t)) in self.x.iter().zip(&*self.t).enumerate() {
            let next = &mut next[place(x)];
            rows[*next] = [x, t, self.root_weights.get(row).copied().unwrap_or(1.0)];
            *next += 1;
        }
        for (&count, &end) in counts.iter().zip(&next).filter(|(count, _)| **count > 1) {
            rows[end - count..end].sort_unstable_by(by_x);
        }
        for (field, column) in [self.x, self.t, self.root_weights].into_iter().enumerate() {
            column.iter_mut().zip(&rows).for_each(|(out, row)| *out = row[field]);
        }
    }
}

fn for_each_kept(data: &Data, run: Range<usize>, mut visit: impl FnMut(Row)) {
    for rows in parallel::pieces(run, 4096) {
        let (root_weights, (x, t)) = (data.root_weights(rows.clone()), data.columns(rows));
        for (row, (&x, &t)) in x.iter().zip(t.iter()).enumerate() {
            let root_weight = root_weights.as_ref().map_or(1.0, |weights| weights[row]);
            if root_weight > 0.0 {
                visit([x, t, root_weight]);
            }
        }
    }
}

/// Which of `count` equal parts of `span` holds an x.
fn placing(span: Span, count: usize) -> impl Fn(f64) -> usize {
    let gain = (count as f64 / span.length()).clamp(f64::MIN_POSITIVE, f64::MAX);
    move |x| (((x - span.low) * gain) as u32 as usize).min(count - 1)
}

fn starts(counts: &[usize]) -> Vec<usize> {
    let mut total = 0;
    let mut start_of = |count: &usize| {
        total += count;
        total - count
    };
    counts.iter().map(&mut start_of).collect()
}

fn by_x(a: &Row, b: &Row) -> Ordering {
    const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
    let scrambled = |&[_, t, _]: &Row| t.to_bits().wrapping_mul(GOLDEN).rotate_left(29).wrapping_mul(GOLDEN);
    // Adding zero makes −0 and 0 one x.
    (a[0] + 0.0)
        .total_cmp(&(b[0] + 0.0))
        .then_with(|| scrambled(a).cmp(&scrambled(b)))
        .then(a[2].total_cmp(&b[2]))
}

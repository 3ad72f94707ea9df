//! The rows of a table that have a say, and samples of them.

use ndarray::{ArrayView1, ArrayView2, Axis, CowArray, Ix2};
use rayon::prelude::*;
use ridge_basis_basis::Ruler;
use ridge_basis_ridge::{Data, Rows};

use crate::noise::recipe::Readings;
use crate::noise::ties::{Resolution, copies};
use crate::noise::wild::Verdict;

/// Its multiples spread more evenly over 0…1 than those of any other number.
const GOLDEN: f64 = 0.618_033_988_749_895;

pub(super) struct Kept<'a> {
    pub(super) x: CowArray<'a, f64, Ix2>,
    /// Each row's number in the data.
    pub(super) places: Vec<usize>,
    t: Vec<f64>,
    root_weights: Option<Vec<f64>>,
    /// The rows have no order, so the noise is given zeros for their x.
    zeros: Vec<f64>,
}

impl<'a> Kept<'a> {
    /// These rows of `data`, which ascend.
    pub(super) fn new(data: &Data<'a>, places: Vec<usize>) -> Self {
        let is_whole = places.len() == data.t().len();
        let (t, weight) = (data.t(), |&row: &usize| data.root_weight(row));
        Self {
            x: if is_whole { data.x().into() } else { data.x().select(Axis(0), &places).into() },
            t: places.iter().map(|&row| t[row]).collect(),
            root_weights: data.has_own_errors().then(|| places.iter().map(weight).collect()),
            zeros: vec![0.0; places.len()],
            places,
        }
    }

    pub(super) fn rows(&self) -> Rows<'_> {
        Rows { x: &self.zeros, t: &self.t, root_weights: self.root_weights.as_deref() }
    }

    pub(super) fn readings(&self, known_sd: Option<f64>) -> Readings<'_> {
        Readings {
            rows: self.rows(),
            ordered: false,
            has_error_bars: self.root_weights.is_some(),
            known_sd,
            resolution: Resolution::of(&self.t),
            first: Verdict::default(),
        }
    }
}

/// At most `most` of so many `rows`, in order: one from each of as many equal runs. The golden ratio says where in
/// its run, so that no cycle in the file is in step with them.
pub fn sample(rows: usize, most: usize) -> Vec<usize> {
    let count = rows.min(most);
    let pick = |run: usize| {
        let [start, end] = [run, run + 1].map(|run| (run as u64 * rows as u64 / count as u64) as usize);
        start + ((run as f64 * GOLDEN).fract() * (end - start) as f64) as usize
    };
    (0..count).map(pick).collect()
}

/// The same among some rows.
pub fn sample_of(rows: &[usize], most: usize) -> Vec<usize> {
    sample(rows.len(), most).into_iter().map(|index| rows[index]).collect()
}

/// At most `most` rows, in no order, over which a mean is much nearer that over all of `x` than over a sample.
///
/// There is one from each of some boxes of equally many rows, which are small on these `rulers`.
pub(super) fn typical(x: ArrayView2<f64>, rulers: &[Ruler], most: usize) -> Vec<usize> {
    let (each, mut rows): (_, Vec<_>) = (x.nrows().div_ceil(most), (0..x.nrows()).collect());
    arrange(x, rulers, &mut rows, each);
    let scramble = |row: &usize| ((*row as f64 * GOLDEN).fract() * 1e15) as u64;
    let mut picked: Vec<_> =
        rows.chunks(each).filter_map(|own| own.iter().copied().min_by_key(scramble)).collect();
    picked.sort_by_key(scramble);
    picked
}

/// Halves `rows` across their longest side, and again, until each run of so many is a box.
fn arrange(x: ArrayView2<f64>, rulers: &[Ruler], rows: &mut [usize], each: usize) {
    const PROBES: usize = 16;
    let probes = sample_of(rows, PROBES);
    let side = |ruler: &Ruler| {
        let places: Vec<_> = probes.iter().map(|&row| ruler.place(x[[row, ruler.column]])).collect();
        places.iter().flat_map(|&one| places.iter().map(move |&other| ruler.square(one, other))).sum::<f64>()
    };
    let sides =
        rulers.iter().filter(|_| rows.len() > each && each > 1).map(|ruler| (side(ruler), ruler.column));
    let Some((_, column)) = sides.max_by(|a, b| a.0.total_cmp(&b.0)) else { return };
    let middle = rows.len().div_ceil(each) / 2 * each;
    rows.select_nth_unstable_by(middle, |&a, &b| x[[a, column]].total_cmp(&x[[b, column]]));
    let (low, high) = rows.split_at_mut(middle);
    arrange(x, rulers, low, each);
    arrange(x, rulers, high, each);
}

/// `rows` of `data`, less those that are one reading entered again.
pub(super) fn without_copies(data: &Data, mut rows: Vec<usize>) -> Vec<usize> {
    let (x, t) = (data.x(), data.t());
    let mut keys: Vec<_> = rows.par_iter().map(|&row| (hash(x.row(row)), row)).collect();
    keys.par_sort_unstable_by_key(|&(key, _)| key);
    if keys.windows(2).all(|pair| pair[0].0 != pair[1].0) {
        return rows;
    }
    // Equal rows come together, and the other replicates in an order that says nothing of their size.
    keys.par_sort_by_cached_key(|&(key, row)| (key, hash(ndarray::aview1(&[t[row]])), row));
    let runs = keys.chunk_by(|a, b| a.0 == b.0).enumerate();
    let groups: Vec<_> = runs.flat_map(|(group, run)| std::iter::repeat_n(group as f64, run.len())).collect();
    let targets: Vec<_> = keys.iter().map(|&(_, row)| t[row]).collect();
    let repeated = copies(Rows { x: &groups, t: &targets, root_weights: None }, Resolution::of(&targets));
    let mut repeated: Vec<_> = repeated.into_iter().map(|index| keys[index].1).collect();
    repeated.sort_unstable();
    rows.retain(|row| repeated.binary_search(row).is_err());
    rows
}

/// Equal for equal rows, and all but never for others.
fn hash(row: ArrayView1<f64>) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mix = |hash: u64| (hash ^ (hash >> 32)).wrapping_mul(ODD);
    // Adding zero makes −0 the same as 0.
    row.fold(ODD, |hash, value| mix(mix(hash ^ (value + 0.0).to_bits())))
}

use ndarray::s;
use rayon::prelude::*;

use crate::Data;

/// `[x, t, √weight]`.
pub(crate) type Row = [f64; 3];

/// The rows of non-zero weight in order of x: a counting sort into buckets that then sort in cache.
pub(crate) fn sorted(data: &Data) -> Vec<f64> {
    let (x, t) = (data.x().slice_move(s![.., 0]), data.t());
    let kept = || (0..t.len()).map(|row| [x[row], t[row], data.root_weight(row)]).filter(|row| row[2] > 0.0);
    // Equal x go in an order that looks random but is the same whatever the order of the file.
    let scrambled = |row: &Row| {
        row[1]
            .to_bits()
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(29)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
    };
    let by_x = |a: &Row, b: &Row| a[0].total_cmp(&b[0]).then_with(|| scrambled(a).cmp(&scrambled(b)));
    let buckets = (t.len() / 512).min(4096);
    let mut values = vec![0.0; 3 * data.rows()];
    let rows: &mut [Row] = values.as_chunks_mut().0;
    if buckets < 32 || x.iter().is_sorted() {
        rows.iter_mut().zip(kept()).for_each(|(out, row)| *out = row);
        rows.sort_unstable_by(by_x);
        return values;
    }
    let (low, gain) = (data.span().low, buckets as f64 / data.span().length());
    let bucket = |row: &Row| (((row[0] - low) * gain) as usize).min(buckets - 1);
    let mut next = vec![0; buckets];
    kept().for_each(|row| next[bucket(&row)] += 1);
    let mut total = 0;
    next.iter_mut().for_each(|next| (*next, total) = (total, total + *next));
    for row in kept() {
        let next = &mut next[bucket(&row)];
        rows[*next] = row;
        *next += 1;
    }
    let mut rest = rows;
    let lengths = std::iter::once(next[0]).chain(next.windows(2).map(|pair| pair[1] - pair[0]));
    let runs: Vec<_> = lengths.filter_map(|length| rest.split_off_mut(..length)).collect();
    runs.into_par_iter().for_each(|run| run.sort_unstable_by(by_x));
    values
}

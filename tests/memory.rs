//! Working memory. This has a binary of its own, since it counts every allocation of the process.

use peak_alloc::PeakAlloc;
use ridge_basis::ndarray::Array2;
use ridge_basis::{Data, Fit, Solver};

#[global_allocator]
static MEMORY: PeakAlloc = PeakAlloc;

fn extra_bytes(job: impl FnOnce()) -> usize {
    MEMORY.reset_peak_usage();
    let before = MEMORY.current_usage();
    job();
    MEMORY.peak_usage().saturating_sub(before)
}

#[test]
fn memory_does_not_grow_with_rows_and_is_linear_in_columns() {
    let x: Vec<_> = (0..4_000_000).map(|row| (f64::from(row) * 0.618_033_988_75).fract()).collect();
    let t: Vec<_> = x.iter().map(|x| (6.0 * x).sin() + 0.1 * (1e6 * x).sin()).collect();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    for settings in [Fit::gaussian().count(51).width(0.03), Fit::polynomial().degree(3).solver(Solver::Svd)] {
        let [few, many] = [400_000, 4_000_000].map(|rows| {
            extra_bytes(|| {
                let data = Data::new(&x[..rows], &t[..rows]).unwrap();
                pool.install(|| settings.fit_data(&data).unwrap().diagnose(&data).unwrap());
            })
        });
        assert!(many < few + (1 << 20), "{few} bytes, and {many} at ten times the rows");
    }

    let wide =
        Array2::from_shape_fn((20, 50_000), |(row, column)| (((row + 1) * (column + 7)).pow(2) as f64).sin());
    let bytes = extra_bytes(|| drop(ridge_basis::fit(&wide, &t[..20]).unwrap().coefficient_sd()));
    assert!(bytes < 8 * size_of::<f64>() * wide.len(), "{bytes} bytes");
}

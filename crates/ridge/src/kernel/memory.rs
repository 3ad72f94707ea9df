//! Large arrays whose first use is cheap. This is the only `unsafe` code in the project.

/// `length` zeros. On Linux a large array is marked for huge pages, as NumPy marks its own: filling
/// fresh memory a small page at a time takes longer than a prediction does.
pub fn zeros(length: usize) -> Vec<f64> {
    let mut values = vec![0.0; length];
    prefer_huge_pages(&mut values);
    values
}

/// An empty array with such room for `length` numbers.
pub(crate) fn room(length: usize) -> Vec<f64> {
    let mut values = Vec::with_capacity(length);
    prefer_huge_pages(values.spare_capacity_mut());
    values
}

#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "madvise has no safe wrapper for memory that a Vec owns")]
fn prefer_huge_pages<T>(values: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let skipped = values.as_ptr().align_offset(HUGE_PAGE);
    if let Some(aligned) = values.get_mut(skipped..).filter(|aligned| size_of_val(*aligned) >= HUGE_PAGE) {
        // SAFETY: the range starts on a page boundary and lies within a slice that we hold exclusively.
        // The advice changes no contents, and if it is refused the pages merely stay small.
        unsafe {
            libc::madvise(
                aligned.as_mut_ptr().cast(),
                size_of_val(aligned) / HUGE_PAGE * HUGE_PAGE,
                libc::MADV_HUGEPAGE,
            )
        };
    }
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages<T>(_: &mut [T]) {}

#[cfg(test)]
mod tests {
    #[test]
    fn arrays_of_any_size_are_zero_and_writable() {
        for length in [0, 1, 262_143, 262_144, 1_000_003] {
            let mut values = super::zeros(length);
            assert!(values.len() == length && values.iter().all(|&value| value == 0.0));
            values.fill(1.0);
            assert_eq!(values.iter().sum::<f64>(), length as f64);
        }
    }
}

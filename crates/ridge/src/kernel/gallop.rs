//! A search in ordered items that starts from a guess.

/// The index of the first item that `is_past`, as all later ones are too. The time goes as the logarithm of its
/// distance from `near`.
pub fn first_where<T>(items: &[T], near: usize, is_past: impl Fn(&T) -> bool) -> usize {
    let (mut low, mut high, mut stride) = (near.min(items.len()), near.min(items.len()), 1);
    while low > 0 && is_past(&items[low - 1]) {
        (high, low, stride) = (low - 1, low.saturating_sub(stride), 2 * stride);
    }
    while high < items.len() && !is_past(&items[high]) {
        (low, high, stride) = (high + 1, (high + stride).min(items.len()), 2 * stride);
    }
    low + items[low..high].partition_point(|item| !is_past(item))
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_guess_finds_the_same_item() {
        let items: Vec<_> = (0..40).collect();
        for (first, near) in (0..=40).flat_map(|first| (0..45).map(move |near| (first, near))) {
            assert_eq!(super::first_where(&items, near, |&item| item >= first), first);
        }
    }
}

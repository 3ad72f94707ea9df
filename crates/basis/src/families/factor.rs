/// The most levels that the factors of a table may have between them.
pub const MAX_LEVELS: usize = 2_000;

/// An x column whose values number its levels from 0, and some of those levels.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Factor {
    /// The column, from 0.
    pub column: usize,
    /// The levels, ascending.
    pub levels: Vec<usize>,
}

impl Factor {
    /// Whether `x` is one of its levels.
    pub fn has(&self, x: f64) -> bool {
        x == x as usize as f64 && self.levels.binary_search(&(x as usize)).is_ok()
    }

    /// Its levels, as values of x.
    pub fn values(&self) -> Vec<f64> {
        self.levels.iter().map(|&level| level as f64).collect()
    }

    /// Whether it could be one of `inputs` columns.
    #[doc(hidden)]
    pub fn is_sound(&self, inputs: usize) -> bool {
        let is_within = self.levels.last().is_some_and(|&last| last < MAX_LEVELS);
        self.column < inputs && is_within && self.levels.is_sorted_by(|a, b| a < b)
    }
}

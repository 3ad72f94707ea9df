//! Columns whose values name things, and do not measure them.

use ridge_basis_basis::{Factor, MAX_LEVELS};

use super::data::Data;
use crate::error::Error;

impl Data<'_> {
    /// Says that these x columns, counted from 0, are factors: each value is the number of a level, from 0.
    /// The linear and the automatic fit give each level an effect of its own.
    ///
    /// # Errors
    /// There is no such column, a value is not a whole number from 0, or there are more than [`MAX_LEVELS`].
    pub fn factors(mut self, columns: &[usize]) -> Result<Self, Error> {
        let (x, mut total) = (self.x(), 0.0);
        self.factors = (0..x.ncols()).filter(|column| columns.contains(column)).collect();
        if let Some(&column) = columns.iter().find(|&&column| column >= x.ncols()) {
            return Err(Error::NoColumn { column, columns: x.ncols() });
        }
        for values in self.factors.iter().map(|&column| x.column(column)) {
            if let Some(row) = values.iter().position(|value| *value < 0.0 || value.fract() != 0.0) {
                let rule = "the number of a level: 0, 1, 2 and so on";
                return Err(Error::OutOfRange { name: "a factor", row, value: values[row], rule });
            }
            total += 1.0 + values.fold(0.0, |most, &value| value.max(most));
        }
        if total > MAX_LEVELS as f64 { Err(Error::TooManyLevels(total as usize)) } else { Ok(self) }
    }

    /// Whether any column is a factor.
    #[doc(hidden)]
    pub fn has_factors(&self) -> bool {
        !self.factors.is_empty()
    }

    /// Each factor, with the levels of the rows that have a weight.
    #[doc(hidden)]
    pub fn levels(&self) -> Vec<Factor> {
        let factor = |&column: &usize| {
            let mut is_seen = vec![false; MAX_LEVELS];
            for (row, &level) in self.x().column(column).iter().enumerate() {
                is_seen[level as usize] |= self.root_weight(row) > 0.0;
            }
            Factor { column, levels: (0..MAX_LEVELS).filter(|&level| is_seen[level]).collect() }
        };
        self.factors.iter().map(factor).collect()
    }
}

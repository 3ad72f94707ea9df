//! Text as numbers: each distinct text of a column is a level, and its index is its code.

use std::collections::HashMap;

use ndarray::ArrayViewMut1;

/// The texts that have been met, in any column.
#[derive(Default)]
pub(crate) struct Levels {
    names: Vec<String>,
    codes: HashMap<String, usize>,
}

impl Levels {
    pub(crate) fn code(&mut self, name: &str) -> f64 {
        let code = self.codes.get(name).copied().unwrap_or_else(|| {
            self.codes.insert(name.to_owned(), self.names.len());
            self.names.push(name.to_owned());
            self.names.len() - 1
        });
        code as f64
    }

    /// Takes the texts of `other`, which is left empty, and gives the code here for each code there.
    pub(crate) fn absorb(&mut self, other: &mut Self) -> Vec<f64> {
        other.codes.clear();
        other.names.drain(..).map(|name| self.code(&name)).collect()
    }

    /// Gives one column codes of its own, from 0 in order of first appearance, and returns their names.
    pub(crate) fn renumber(&self, codes: ArrayViewMut1<f64>) -> Vec<String> {
        let (mut own_codes, mut names) = (vec![None; self.names.len()], Vec::new());
        for code in codes {
            let shared = *code as usize;
            *code = *own_codes[shared].get_or_insert_with(|| {
                names.push(self.names[shared].clone());
                (names.len() - 1) as f64
            });
        }
        names
    }
}

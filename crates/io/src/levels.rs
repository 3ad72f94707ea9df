//! Text as numbers: each distinct text of a column is a level, and its index is its code.

use std::collections::HashMap;

use ndarray::ArrayViewMut1;

use crate::error::list;
use crate::row::excerpt;
use crate::{Column, Error, Kind, Table};

/// A column with a level of its own for more than this share of the rows names them, and does not group them.
const LABEL: f64 = 0.75;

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

impl Column {
    /// Reads a value as typed on a command line: the name of a level, or as [`Kind::parse`].
    ///
    /// # Errors
    /// It is no value of this column.
    pub fn parse(&self, text: &str) -> Result<f64, Error> {
        if self.kind != Kind::Level {
            return self.kind.parse(text);
        }
        let code = self.levels.iter().position(|level| level == text.trim());
        code.map(|code| code as f64).ok_or_else(|| self.unknown(text))
    }

    fn unknown(&self, level: &str) -> Error {
        let quoted = |text: &str| format!("\"{}\"", excerpt(text));
        let levels = list(self.levels.iter().map(|level| quoted(level)));
        Error::UnknownLevel { column: quoted(&self.name), level: quoted(level), levels }
    }

    /// Takes the levels of `model`, and changes the `codes` of its own to match.
    pub(crate) fn recode(&mut self, mut codes: ArrayViewMut1<f64>, model: &Self) -> Result<(), Error> {
        let new: Vec<_> = self.levels.iter().map(|level| model.parse(level)).collect::<Result<_, _>>()?;
        codes.mapv_inplace(|code| new[code as usize]);
        self.levels.clone_from(&model.levels);
        Ok(())
    }

    /// `first` says where the first of the `rows` is.
    pub(crate) fn refuse_label(&self, rows: usize, first: String) -> Result<(), Error> {
        if self.levels.len() as f64 <= LABEL * rows as f64 {
            return Ok(());
        }
        let (column, cell) = (excerpt(&self.name), excerpt(&self.levels[0]));
        Err(Error::Label { column, cell, levels: self.levels.len(), rows, first })
    }
}

/// Gives the same x column of every table the same codes, so that one point means the same to all their curves.
pub(crate) fn share(tables: &mut [Table]) {
    for index in 0..tables.iter().map(|table| table.x_columns.len()).min().unwrap_or(0) {
        let mut all = Levels::default();
        for table in tables.iter_mut().filter(|table| table.x_columns[index].kind == Kind::Level) {
            let new: Vec<_> = table.x_columns[index].levels.iter().map(|level| all.code(level)).collect();
            table.x.column_mut(index).mapv_inplace(|code| new[code as usize]);
        }
        let columns = tables.iter_mut().map(|table| &mut table.x_columns[index]);
        columns
            .filter(|column| column.kind == Kind::Level)
            .for_each(|column| column.levels.clone_from(&all.names));
    }
}

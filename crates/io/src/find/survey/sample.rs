//! The values in a table's top left corner, whose patterns tell measurements from counters and axes.

use crate::Kind;
use crate::cell::date::is_year;
use crate::cell::{CellReader, Content};
use crate::row::Row;

/// Rows that show what each column holds.
pub(crate) const GLANCE: usize = 256;

/// Values kept from each row. Default columns come from the first few, however wide the table is.
const WIDTH: usize = 32;

#[derive(Default)]
pub(crate) struct Sample {
    /// The first values of each row, with their columns.
    rows: Vec<Vec<(usize, f64)>>,
}

impl Sample {
    pub(super) fn add(&mut self, row: &Row, contents: &[Content]) {
        if self.rows.len() < GLANCE {
            let values = row.cells.iter().zip(contents).filter_map(|((column, _), content)| match content {
                Content::Value(value) => Some((*column, value.number)),
                _ => None,
            });
            self.rows.push(values.take(WIDTH).collect());
        }
    }

    pub(super) fn drop_first_row(&mut self) {
        self.rows.remove(0);
    }

    /// The values of `columns`, in each row that has them all.
    pub(crate) fn rows_of(&self, columns: &[usize]) -> Vec<Vec<f64>> {
        self.rows
            .iter()
            .filter_map(|row| columns.iter().map(|&column| value_in(row, column)).collect())
            .collect()
    }

    pub(crate) fn column(&self, column: usize) -> Vec<f64> {
        self.rows.iter().filter_map(|row| value_in(row, column)).collect()
    }

    /// Whether the column counts 0, 1, 2… or 1, 2, 3…
    pub(crate) fn counts_rows(&self, column: usize) -> bool {
        let values = self.column(column);
        matches!(values[..], [0.0 | 1.0, _, ..]) && steps(&values).all(|step| step == 1.0)
    }
}

fn value_in(row: &[(usize, f64)], wanted: usize) -> Option<f64> {
    row.iter().find(|(column, _)| *column == wanted).map(|&(_, value)| value)
}

pub(crate) fn steps(values: &[f64]) -> impl Iterator<Item = f64> + Clone {
    values.windows(2).map(|pair| pair[1] - pair[0])
}

/// Whether the values never turn back.
pub(crate) fn is_ordered(values: &[f64]) -> bool {
    steps(values).all(|step| step >= 0.0) || steps(values).all(|step| step <= 0.0)
}

pub(crate) fn is_strictly_ordered(values: &[f64]) -> bool {
    steps(values).all(|step| step > 0.0) || steps(values).all(|step| step < 0.0)
}

/// A row whose values are of one kind and rise or fall all along, as years, times and wavelengths do.
pub(crate) struct Axis {
    pub(crate) kind: Kind,
    pub(crate) first_column: usize,
    pub(crate) values: Vec<f64>,
}

impl Axis {
    pub(super) const FEWEST_REGULAR: usize = 5;

    pub(super) fn of(row: &Row, reader: &CellReader) -> Option<Self> {
        let mut axis: Option<Self> = None;
        for (column, raw) in &row.cells {
            let Content::Value(value) = reader.read(raw, None) else { continue };
            let axis =
                axis.get_or_insert(Self { kind: value.kind, first_column: *column, values: Vec::new() });
            axis.values.push(value.number);
            let last_three = &axis.values[axis.values.len().saturating_sub(3)..];
            if !value.kind.agrees_with(axis.kind) || !is_strictly_ordered(last_three) {
                return None;
            }
        }
        axis.filter(|axis| axis.values.len() > 1)
    }

    /// Whether it has too many even steps for chance, allowing for an instrument's jitter.
    pub(crate) fn is_regular(&self) -> bool {
        const JITTER: f64 = 0.05;
        let first = self.values[1] - self.values[0];
        self.values.len() >= Self::FEWEST_REGULAR
            && steps(&self.values).all(|step| (step / first - 1.0).abs() < JITTER)
    }

    /// Whether it is years. Two or three numbers can look like years by chance, unless they are close.
    pub(super) fn is_years(&self) -> bool {
        const DECADE: f64 = 10.0;
        self.values.iter().all(|&value| is_year(value))
            && (self.values.len() > 3 || steps(&self.values).all(|step| step.abs() <= DECADE))
    }
}

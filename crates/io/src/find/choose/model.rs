//! A model's columns, found again in another file.

use super::columns::{Columns, Pick};
use crate::error::list;
use crate::{Column, Error, Kind};

pub(super) fn find(columns: &Columns, model: &[Column]) -> Result<Vec<Pick>, Error> {
    let is_clock_of_date =
        |column: usize| model.len() == 1 && column > 0 && columns.has_clock_beside(column - 1);
    let data: Vec<_> = columns.data_columns().filter(|&column| !is_clock_of_date(column)).collect();
    let lacks_names = model.iter().all(|column| column.header.is_none()) || !columns.table.header.has_names();
    let has_factors = model.iter().any(|column| column.kind == Kind::Level);
    let in_order = if has_factors { (0..columns.table.tallies.len()).collect() } else { data.clone() };
    if lacks_names && in_order.len() == model.len() && !model.iter().any(Column::is_row_number) {
        return Ok(in_order.into_iter().map(Pick::Column).collect());
    }
    let (mut found, mut lacking) = (Vec::new(), Vec::new());
    for wanted in model {
        match find_one(columns, wanted, &data)? {
            Some(pick) => found.push(pick),
            None if wanted.header.is_none() => lacking.push(format!("column {}", wanted.position)),
            None => lacking.push(format!("\"{}\"", wanted.name)),
        }
    }
    match lacking.is_empty() {
        true => Ok(found),
        false => Err(Error::LacksColumns { lacking: list(lacking), columns: columns.listing() }),
    }
}

/// By its name; by its position if it has none, or if several columns have that name.
fn find_one(columns: &Columns, wanted: &Column, data: &[usize]) -> Result<Option<Pick>, Error> {
    if wanted.is_row_number() {
        return columns.row_number().map(Some);
    }
    let in_place = |among: &[usize]| {
        wanted.position.checked_sub(1).filter(|column| among.binary_search(column).is_ok()).map(Pick::Column)
    };
    let Some(bare) = &wanted.header else {
        let all: Vec<_> = (0..columns.table.tallies.len()).collect();
        return Ok(in_place(if wanted.kind == Kind::Level { &all } else { data }));
    };
    // The unit may be left out, but another unit is another column.
    let header = &columns.table.header;
    let has_no_unit = |named: &&Vec<usize>| header.name(named[0]) == header.bare_name(named[0]);
    let named = (columns.named_exactly(&wanted.name))
        .or_else(|| columns.named_exactly(bare).filter(has_no_unit))
        .or_else(|| columns.named_caselessly(&wanted.name));
    match named.map(Vec::as_slice) {
        None => Ok(None),
        Some(&[column]) => Ok(Some(Pick::Column(column))),
        Some(several) => {
            in_place(several).map(Some).ok_or_else(|| Error::AmbiguousName { name: wanted.name.clone() })
        }
    }
}

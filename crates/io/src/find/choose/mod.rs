//! Which columns are x, y and σ: those that the flags name, or a model's, or the defaults.

mod columns;
mod defaults;
mod layout;
mod model;

use std::collections::HashSet;

use self::columns::{Columns, Pick, Picks};
use super::request::Request;
use super::survey::Candidate;
use crate::medium::Medium;
use crate::options::invalid;
use crate::{Column, Error, Kind};

pub(super) struct Choice {
    /// What to scan: the x columns, then those of y, the group and σ where wanted. There is at least one.
    pub(super) columns: Vec<Column>,
    pub(super) x_count: usize,
    pub(super) y_count: usize,
    pub(super) has_sigma: bool,
    /// Where the row's number goes among the x columns.
    pub(super) row_number_at: Option<usize>,
    /// The two x columns are a date and its time of day, to be read as one.
    pub(super) joins_clock: bool,
    /// A column was passed over for being empty, which it may not be further down.
    pub(super) is_provisional: bool,
    pub(super) warnings: Vec<String>,
}

impl Choice {
    /// How many values a row has in each block of the scan: x; y and the group; σ.
    pub(super) fn widths(&self) -> [usize; 3] {
        let sigma = usize::from(self.has_sigma);
        [self.x_count, self.columns.len() - self.x_count - sigma, sigma]
    }
}

pub(super) fn choose(table: &Candidate, request: &Request, medium: Medium) -> Result<Choice, Error> {
    let (columns, options) = (Columns::new(table, medium), request.options);
    let mut picks = Picks::default();
    for entry in &options.x {
        columns.resolve_list(entry, &mut picks.x)?;
    }
    picks.y = columns.resolve_all(options.y.as_slice())?;
    picks.by = options.by.as_deref().map(|name| columns.resolve(name)).transpose()?;
    picks.levels = columns.resolve_all(&options.levels)?;
    picks.sigma = options.sigma.as_deref().map(|name| columns.resolve(name)).transpose()?;
    match request.model {
        Some(model) => take_model(&columns, model, &mut picks)?,
        None if options.first_two_columns => defaults::take_first_two(&columns, &mut picks)?,
        None => defaults::fill(&columns, &mut picks)?,
    }
    if let Some(&column) = picks.levels.iter().find(|&&column| !picks.x.contains(&Pick::Column(column))) {
        return Err(invalid(&columns.label(column), "one of the x columns, so it cannot be read as levels"));
    }
    picks.levels.extend(factors(&columns, &picks, request.model).into_iter().chain(picks.by));
    check(&columns, &picks)?;
    check_kinds(&columns, &picks, request.model.unwrap_or_default())?;
    Ok(describe(&columns, picks))
}

/// The x columns that hold text, or that did when the model was fitted.
fn factors(columns: &Columns, picks: &Picks, model: Option<&[Column]>) -> Vec<usize> {
    let is_text = |column: usize| {
        columns.table.tallies.get(column).is_some_and(|tally| tally.texts > 0 && !tally.is_numeric())
    };
    let factor = |(index, pick): (usize, &Pick)| {
        let Pick::Column(column) = *pick else { return None };
        let is_factor = match model {
            Some(model) => model[index].kind == Kind::Level,
            None => is_text(column) && !columns.lies_in_rows(),
        };
        is_factor.then_some(column)
    };
    picks.x.iter().enumerate().filter_map(factor).collect()
}

fn take_model(columns: &Columns, model: &[Column], picks: &mut Picks) -> Result<(), Error> {
    if picks.x.is_empty() {
        picks.x = model::find(columns, model)?;
    } else if picks.x.len() != model.len() {
        return Err(Error::ColumnCount { given: picks.x.len(), wanted: model.len() });
    }
    // Only a column can show which lines are rows.
    if picks.columns().next().is_none() {
        picks.y.push(columns.data_columns().next().ok_or_else(|| columns.too_few())?);
    }
    Ok(())
}

/// Refuses a column that is chosen twice, or that holds only text.
fn check(columns: &Columns, picks: &Picks) -> Result<(), Error> {
    if picks.x.len() > picks.x_columns().count() + 1 {
        return Err(Error::ChosenTwice { column: Column::ROW.to_owned() });
    }
    let mut taken = HashSet::new();
    for column in picks.columns() {
        if !taken.insert(column) {
            return Err(Error::ChosenTwice { column: columns.label(column) });
        }
        if let Some(tally) = columns.table.tallies.get(column).filter(|tally| tally.values() == 0)
            && let Some(cell) = tally.first_text.as_deref().cloned()
            && !picks.levels.contains(&column)
        {
            return Err(Error::TextColumn { column: columns.label(column), cell, hint: columns.hint() });
        }
    }
    Ok(())
}

fn check_kinds(columns: &Columns, picks: &Picks, model: &[Column]) -> Result<(), Error> {
    for (&pick, wanted) in picks.x.iter().zip(model) {
        let column = match pick {
            Pick::Column(_) if wanted.kind == Kind::Level => continue,
            Pick::Column(column) if !columns.table.kind(column).agrees_with(wanted.kind) => {
                columns.label(column)
            }
            Pick::RowNumber if wanted.kind != Kind::Number => Column::ROW.to_owned(),
            _ => continue,
        };
        return Err(Error::WrongKind { column, wanted: wanted.kind });
    }
    Ok(())
}

fn describe(columns: &Columns, mut picks: Picks) -> Choice {
    let is_one_x = picks.x.len() == 1;
    let clock = picks
        .x_columns()
        .next()
        .filter(|&date| is_one_x && columns.has_clock_beside(date) && !picks.levels.contains(&date))
        .map(|date| date + 1);
    let clock = clock.filter(|&clock| picks.columns().all(|column| column != clock));
    picks.x.extend(clock.map(Pick::Column));

    let x_name = |column: usize| if is_one_x { "x".to_owned() } else { format!("x{}", column + 1) };
    let mut described: Vec<_> =
        picks.x_columns().map(|column| columns.describe(column, x_name(column))).collect();
    let x_count = described.len();
    let y_name = |column: usize| if picks.y.len() == 1 { "y".to_owned() } else { format!("y{}", column + 1) };
    described.extend(picks.y.iter().map(|&column| columns.describe(column, y_name(column))));
    described.extend(picks.by.map(|column| columns.describe(column, "group".to_owned())));
    for column in described.iter_mut().filter(|column| picks.levels.contains(&(column.position - 1))) {
        column.kind = Kind::Level;
    }
    let sigma = picks.sigma.map(|column| columns.describe(column, "sigma".to_owned()));
    described.extend(sigma.map(|sigma| Column { kind: Kind::Number, ..sigma }));
    Choice {
        columns: described,
        x_count,
        y_count: picks.y.len(),
        has_sigma: picks.sigma.is_some(),
        row_number_at: picks.x.iter().position(|&pick| pick == Pick::RowNumber),
        joins_clock: clock.is_some(),
        is_provisional: picks.is_provisional,
        warnings: picks.warnings,
    }
}

//! Which columns are x, y and σ.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::survey::Tally;
use super::{Candidate, Request};
use crate::error::list;
use crate::row::{excerpt, letters, position_of_letters};
use crate::{Column, Error, Kind, ReadOptions};

pub(super) struct Choice {
    /// The x columns, then y and σ where wanted.
    pub(super) columns: Vec<Column>,
    pub(super) x_count: usize,
    /// The two x columns are a date and its time of day, to be read as one.
    pub(super) joins_clock: bool,
    /// A column was passed over for being empty, which it may not be further down.
    pub(super) is_provisional: bool,
    pub(super) warnings: Vec<String>,
}

pub(super) fn choose(table: &Candidate, request: &Request, in_sheet: bool) -> Result<Choice, Error> {
    let chooser = Chooser { table, in_sheet, exact: OnceCell::new(), caseless: OnceCell::new() };
    let options = request.options;
    let mut x = Vec::new();
    for entry in &options.x {
        chooser.resolve_list(entry, &mut x)?;
    }
    let mut y = options.y.as_deref().map(|name| chooser.resolve(name)).transpose()?;
    let sigma = options.sigma.as_deref().map(|name| chooser.resolve(name)).transpose()?;
    let mut last_default = None;
    match request.model {
        Some(model) if x.is_empty() => x = chooser.match_model(model)?,
        Some(model) if x.len() != model.len() => {
            return Err(Error::ColumnCount { given: x.len(), wanted: model.len() });
        }
        Some(_) => {}
        None => last_default = chooser.fill_defaults(&mut x, &mut y, sigma, options)?,
    }

    let mut taken = HashSet::new();
    for &column in x.iter().chain(&y).chain(&sigma) {
        if !taken.insert(column) {
            return Err(Error::ChosenTwice { column: chooser.label(column) });
        }
        if let Some(tally) = table.tallies.get(column).filter(|tally| tally.values() == 0)
            && let Some(cell) = &tally.first_text
        {
            return Err(Error::BadCell { cell: (**cell).clone(), wanted: Kind::Number });
        }
    }
    for (&column, wanted) in x.iter().zip(request.model.unwrap_or_default()) {
        if !chooser.kind(column).agrees_with(wanted.kind) {
            return Err(Error::WrongKind { column: chooser.label(column), wanted: wanted.kind });
        }
    }

    let is_one_x = x.len() == 1;
    let joins_clock = is_one_x && chooser.has_clock_beside(x[0]) && taken.insert(x[0] + 1);
    x.extend(joins_clock.then(|| x[0] + 1));
    let x_name = |column: usize| if is_one_x { "x".to_owned() } else { format!("x{}", column + 1) };
    let mut columns: Vec<_> = x.iter().map(|&column| chooser.describe(column, x_name(column))).collect();
    columns.extend(y.map(|column| chooser.describe(column, "y".to_owned())));
    columns.extend(
        sigma.map(|column| Column { kind: Kind::Number, ..chooser.describe(column, "sigma".to_owned()) }),
    );

    let mut choice =
        Choice { columns, x_count: x.len(), joins_clock, is_provisional: false, warnings: Vec::new() };
    for column in (0..last_default.unwrap_or(0)).filter(|column| !taken.contains(column)) {
        chooser.note_passed_over(column, &mut choice);
    }
    Ok(choice)
}

type Index = HashMap<String, Vec<usize>>;

struct Chooser<'a> {
    table: &'a Candidate,
    in_sheet: bool,
    exact: OnceCell<Index>,
    caseless: OnceCell<Index>,
}

impl Chooser<'_> {
    fn width(&self) -> usize {
        self.table.tallies.len().max(self.table.header.width())
    }

    fn kind(&self, column: usize) -> Kind {
        self.table.tallies.get(column).map_or(Kind::Number, Tally::kind)
    }

    fn is_named(&self, column: usize) -> bool {
        // Pandas gives this name to its index once it has read its own file back.
        self.table.header.bare_name(column).is_some_and(|name| name != "Unnamed: 0")
    }

    /// The columns that hold data, as opposed to labels or a few settings beside the table.
    fn data_columns(&self) -> impl Iterator<Item = usize> {
        self.table.numeric_columns().filter(|&column| {
            let tally = &self.table.tallies[column];
            2 * (tally.values() + tally.marks + tally.texts) >= self.table.rows || self.is_named(column)
        })
    }

    fn has_clock_beside(&self, column: usize) -> bool {
        let is_bare_date = self.kind(column) == Kind::Date && !self.table.tallies[column].has_fraction;
        is_bare_date && self.kind(column + 1) == Kind::Time
    }

    fn named_exactly(&self, name: &str) -> Option<&Vec<usize>> {
        self.exact.get_or_init(|| self.table.header.index(|name| name)).get(name)
    }

    fn named_caselessly(&self, name: &str) -> Option<&Vec<usize>> {
        self.caseless
            .get_or_init(|| self.table.header.index(|name| name.to_lowercase()))
            .get(&name.to_lowercase())
    }

    fn at_position(&self, position: usize) -> Option<usize> {
        position.checked_sub(1).filter(|&column| column < self.width())
    }

    /// A position, a header name or a sheet letter, in that order of precedence.
    fn resolve(&self, name: &str) -> Result<usize, Error> {
        let name = name.trim();
        let by_letter = |letters: &str| self.at_position(position_of_letters(letters)?);
        if let Some(column) = name.parse().ok().and_then(|position| self.at_position(position)) {
            return Ok(column);
        }
        let named = self
            .named_exactly(name)
            .or_else(|| self.named_caselessly(name).filter(|_| by_letter(name).is_none()));
        match named.map(Vec::as_slice) {
            Some(&[column]) => Ok(column),
            Some(_) => Err(Error::AmbiguousName { name: name.to_owned() }),
            None => by_letter(&if self.in_sheet { name.to_uppercase() } else { name.to_owned() })
                .ok_or_else(|| Error::NoSuchColumn { name: name.to_owned(), columns: self.listing() }),
        }
    }

    fn resolve_list(&self, entry: &str, columns: &mut Vec<usize>) -> Result<(), Error> {
        let is_name = |text: &str| self.named_exactly(text.trim()).is_some();
        let items =
            if entry.contains(',') && !is_name(entry) { entry.split(',').collect() } else { vec![entry] };
        for item in items {
            let is_position = |text: &str| text.trim().parse::<usize>().is_ok();
            match item
                .split_once('-')
                .filter(|(first, last)| is_position(first) && is_position(last) && !is_name(item))
            {
                Some((first, last)) => match self.resolve(first)?..=self.resolve(last)? {
                    range if range.is_empty() => {
                        return Err(crate::options::invalid(
                            item,
                            "a range of columns; put the smaller position first",
                        ));
                    }
                    range => columns.extend(range),
                },
                None => columns.push(self.resolve(item)?),
            }
        }
        Ok(())
    }

    /// Gives x and y the first numeric columns that no flag names, and returns the last one given.
    fn fill_defaults(
        &self,
        x: &mut Vec<usize>,
        y: &mut Option<usize>,
        sigma: Option<usize>,
        options: &ReadOptions,
    ) -> Result<Option<usize>, Error> {
        let needed = usize::from(x.is_empty()) + usize::from(y.is_none());
        if needed == 0 {
            return Ok(None);
        }
        let tallies = &self.table.tallies;
        let taken: HashSet<_> = x.iter().chain(&*y).chain(&sigma).copied().collect();
        let mut free: Vec<_> = match options.first_two_columns {
            true => (0..tallies.len())
                .filter(|&column| tallies[column].values() + tallies[column].texts > 0)
                .collect(),
            false => self.data_columns().collect(),
        };
        let leading = free.first().copied();
        free.retain(|column| !taken.contains(column));

        if !options.first_two_columns
            && free.len() > needed
            && leading == Some(free[0])
            && tallies[free[0]].counts_rows()
        {
            if !self.is_named(free[0]) && self.is_named(free[1]) {
                free.remove(0);
            } else if free.len() > 2 || !x.is_empty() {
                return Err(Error::RowCounter { columns: self.listing() });
            }
        }
        let too_few = || Error::TooFewColumns { columns: self.listing() };
        let mut free = free.into_iter();
        let mut last = None;
        if x.is_empty() {
            last = Some(free.next().ok_or_else(too_few)?);
            x.extend(last);
        }
        if y.is_none() {
            // A second column of dates or times is hardly ever what was measured.
            let number =
                free.clone().find(|&column| options.first_two_columns || self.kind(column) == Kind::Number);
            *y = Some(number.or_else(|| free.next()).ok_or_else(too_few)?);
            last = *y;
        }
        Ok(last)
    }

    fn note_passed_over(&self, column: usize, choice: &mut Choice) {
        let tally = &self.table.tallies[column];
        let is_empty = tally.values() + tally.texts == 0;
        let lies_within = choice.columns[0].position <= column;
        choice.is_provisional |= !tally.is_numeric() && is_empty && (lies_within || self.is_named(column));
        let reason = match &tally.first_text {
            Some(cell) if !tally.is_numeric() && 2 * (tally.near_misses + tally.values()) > tally.texts => {
                format!("holds text such as {cell}")
            }
            None if is_empty && self.is_named(column) => "has no values".to_owned(),
            _ => return,
        };
        if choice.warnings.len() < 3 {
            choice
                .warnings
                .push(format!("column {} {reason}, so a later column was used", self.label(column)));
        }
    }

    fn match_model(&self, model: &[Column]) -> Result<Vec<usize>, Error> {
        let header = &self.table.header;
        let is_clock_of_date =
            |column: usize| model.len() == 1 && column > 0 && self.has_clock_beside(column - 1);
        let data: Vec<_> = self.data_columns().filter(|&column| !is_clock_of_date(column)).collect();
        let is_unnamed = model.iter().all(|column| column.header.is_none());
        if (is_unnamed || !header.has_names()) && data.len() == model.len() {
            return Ok(data);
        }
        let (mut found, mut lacking) = (Vec::new(), Vec::new());
        for wanted in model {
            let in_place = wanted.position.checked_sub(1);
            let Some(bare) = &wanted.header else {
                match in_place.filter(|column| data.binary_search(column).is_ok()) {
                    Some(column) => found.push(column),
                    None => lacking.push(format!("column {}", wanted.position)),
                }
                continue;
            };
            // The unit may be left out, but another unit is another column.
            let has_no_unit = |columns: &&Vec<usize>| header.name(columns[0]) == header.bare_name(columns[0]);
            let named = (self.named_exactly(&wanted.name))
                .or_else(|| self.named_exactly(bare).filter(has_no_unit))
                .or_else(|| self.named_caselessly(&wanted.name));
            match named.map(Vec::as_slice) {
                Some(&[column]) => found.push(column),
                Some(columns) => match in_place.filter(|column| columns.binary_search(column).is_ok()) {
                    Some(column) => found.push(column),
                    None => return Err(Error::AmbiguousName { name: wanted.name.clone() }),
                },
                None => lacking.push(format!("\"{}\"", wanted.name)),
            }
        }
        match lacking.is_empty() {
            true => Ok(found),
            false => Err(Error::LacksColumns { lacking: list(lacking), columns: self.listing() }),
        }
    }

    fn describe(&self, column: usize, fallback: String) -> Column {
        let header = &self.table.header;
        let name = header.name(column).unwrap_or(fallback);
        Column { name, kind: self.kind(column), position: column + 1, header: header.bare_name(column) }
    }

    fn label(&self, column: usize) -> String {
        let position = if self.in_sheet { letters(column + 1) } else { (column + 1).to_string() };
        match self.table.header.name(column) {
            Some(name) => format!("{position} \"{}\"", excerpt(&name)),
            None => position,
        }
    }

    /// The columns, for an error message.
    fn listing(&self) -> String {
        list((0..self.width()).filter_map(|column| {
            let remark = match self.table.tallies.get(column) {
                Some(tally) if tally.is_numeric() => String::new(),
                Some(Tally { first_text: Some(cell), .. }) => format!(" (text, such as {cell})"),
                _ if self.is_named(column) => " (empty)".to_owned(),
                _ => return None,
            };
            Some(self.label(column) + &remark)
        }))
    }
}

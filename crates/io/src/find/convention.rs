//! The decimal mark and the date order, each decided once for the table.

use crate::cell::{Clue, Convention};
use crate::medium::Medium;
use crate::{DateOrder, Decimal, Delimiter, Error, Quote, ReadOptions};

/// The first cell that gave each clue.
#[derive(Default)]
pub(crate) struct Evidence(Vec<(Clue, Quote)>);

impl Evidence {
    pub(super) fn note(&mut self, clue: Option<Clue>, quote: impl FnOnce() -> Quote) {
        if let Some(clue) = clue.filter(|&clue| self.cell_with(clue).is_none()) {
            self.0.push((clue, quote()));
        }
    }

    pub(super) fn merge(&mut self, later: Self) {
        for (clue, quote) in later.0 {
            self.note(Some(clue), || quote);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn cell_with(&self, clue: Clue) -> Option<&Quote> {
        self.0.iter().find(|entry| entry.0 == clue).map(|entry| &entry.1)
    }

    /// The first cell that cannot be read with this mark.
    fn against_mark(&self, decimal: Decimal) -> Option<&Quote> {
        self.cell_with(Clue::Only(other(decimal)))
    }

    /// The first cell that cannot be read in this order.
    fn against_order(&self, order: DateOrder) -> Option<&Quote> {
        self.dates().find(|(fits, _)| !fits[order as usize]).map(|(_, cell)| cell)
    }

    fn dates(&self) -> impl Iterator<Item = (&[bool; 3], &Quote)> {
        self.0
            .iter()
            .filter_map(|(clue, cell)| if let Clue::Orders(fits) = clue { Some((fits, cell)) } else { None })
    }

    pub(super) fn sole_mark(&self) -> Option<Decimal> {
        sole([Decimal::Point, Decimal::Comma].into_iter().filter(|&mark| self.against_mark(mark).is_none()))
    }

    fn sole_order(&self) -> Option<DateOrder> {
        sole(DateOrder::ALL.into_iter().filter(|&order| self.against_order(order).is_none()))
    }
}

/// What to assume until every row has been seen.
pub(super) fn guess(evidence: &Evidence, options: &ReadOptions, medium: Medium) -> Convention {
    let usual = if medium.delimiter == Some(Delimiter::Semicolon) { Decimal::Comma } else { Decimal::Point };
    Convention {
        decimal: options.decimal.or(evidence.sole_mark()).unwrap_or(usual),
        date_order: options.date_order.or(evidence.sole_order()).unwrap_or(DateOrder::Dmy),
    }
}

/// The convention that the `chosen` cells follow, with any warning about it. The first rows of `all`
/// the columns decide what those leave open.
pub(super) fn settle(
    chosen: &Evidence,
    all: &Evidence,
    guess: Convention,
    options: &ReadOptions,
    medium: Medium,
) -> Result<(Convention, Option<String>), Error> {
    let date_order = settle_order(chosen, options.date_order)?.unwrap_or(guess.date_order);
    if let Some(decimal) = options.decimal {
        return match chosen.against_mark(decimal) {
            Some(cell) => Err(Error::Contradiction { cell: cell.clone(), flag: "--decimal" }),
            None => Ok((Convention { decimal, date_order }, None)),
        };
    }
    if let (Some(point), Some(comma)) =
        (chosen.against_mark(Decimal::Comma), chosen.against_mark(Decimal::Point))
    {
        return Err(disagreement(point, comma, "--decimal"));
    }
    let shown = chosen.sole_mark().or(all.sole_mark());
    let decimal = shown.unwrap_or(guess.decimal);
    let open = |mark| chosen.cell_with(Clue::Either(mark));
    let warning = match (open(decimal), open(other(decimal))) {
        (_, Some(cell)) if shown.is_none() && decimal == Decimal::Point => {
            return Err(Error::AmbiguousDecimal(cell.clone()));
        }
        (_, Some(cell)) => Some(format!("{cell} was read as grouped thousands; --decimal settles it")),
        (Some(cell), None)
            if shown.is_none() && decimal == Decimal::Point && medium.delimiter != Some(Delimiter::Comma) =>
        {
            Some(format!(
                "{cell} was read with a decimal point; if it groups thousands, give --decimal comma"
            ))
        }
        _ => None,
    };
    Ok((Convention { decimal, date_order }, warning))
}

/// `None` if no date depends on the order.
fn settle_order(evidence: &Evidence, given: Option<DateOrder>) -> Result<Option<DateOrder>, Error> {
    let flag = "--date-order";
    if let Some(cell) = given.and_then(|order| evidence.against_order(order)) {
        return Err(Error::Contradiction { cell: cell.clone(), flag });
    }
    let Some((_, first)) = evidence.dates().next() else { return Ok(given) };
    match (given.or(evidence.sole_order()), DateOrder::ALL.map(|order| evidence.against_order(order))) {
        (Some(order), _) => Ok(Some(order)),
        (None, [Some(a), Some(b), Some(c)]) => Err(disagreement(a, if a == b { c } else { b }, flag)),
        (None, _) => Err(Error::AmbiguousDate(first.clone())),
    }
}

fn disagreement(a: &Quote, b: &Quote, flag: &'static str) -> Error {
    Error::Disagreement { cells: Box::new([a.clone(), b.clone()]), flag }
}

fn other(decimal: Decimal) -> Decimal {
    if decimal == Decimal::Point { Decimal::Comma } else { Decimal::Point }
}

fn sole<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

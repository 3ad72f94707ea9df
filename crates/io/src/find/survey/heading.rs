//! Which rows head a run, and how their cells line up with its columns.

use super::candidate::Candidate;
use super::header::{Header, is_bracketed};
use super::sample::Axis;
use crate::cell::date::is_year;
use crate::cell::{CellReader, Content, resembles_number};
use crate::medium::Medium;
use crate::row::{Raw, Row};
use crate::{Delimiter, Kind};

/// `asked` are names that the caller expects.
pub(super) fn find(run: &Candidate, reader: &CellReader, asked: &[&str], medium: Medium) -> Header {
    let finder =
        Finder { run, reader, asked, delimiter: medium.cut_at(), numeric: run.numeric_columns().collect() };
    let above = finder.above();
    if finder.starts_with_names(above.as_ref()) {
        let Header { mut rows, names, mut others, .. } = above.unwrap_or_default();
        rows.push(run.first_row.clone());
        others.push(names);
        return Header { rows, names: run.first_row.clone(), others, ..Header::default() };
    }
    above.unwrap_or_default()
}

struct Finder<'a> {
    run: &'a Candidate,
    reader: &'a CellReader<'a>,
    asked: &'a [&'a str],
    delimiter: Option<Delimiter>,
    numeric: Vec<usize>,
}

impl Finder<'_> {
    /// A row of names above the run, with perhaps a row of units below it.
    fn above(&self) -> Option<Header> {
        let rows = &self.run.above[..];
        let last = rows.iter().rposition(|row| !self.is_aside(row))?;
        if !self.is_marker(&rows[last]) {
            return self.ending(&rows[..=last]);
        }
        let last = rows[..last].iter().rposition(|row| !self.is_aside(row) && !self.is_marker(row))?;
        let header = self.ending(&rows[..=last])?;
        (!ends_in_setting(&rows[..=last]) || self.is_asked_for(&header.names)).then_some(header)
    }

    /// Remarks and flawed rows of data may come between the header and the first full row.
    fn is_aside(&self, row: &Row<'static>) -> bool {
        let above = &self.run.above;
        let is_remark = row.is_comment
            && (self.names_in(row).is_none()
                || above.iter().any(|row| !row.is_comment && self.names_in(row).is_some()));
        // At the very top, even `2theta,10mM` are names.
        let is_top_text = row.line == above[0].line
            && self.numeric.len() > 1
            && self.numeric.iter().all(|&column| self.is_text(row, column));
        let names_factors = self.numeric.is_empty() && self.is_asked_for(row);
        is_remark || (self.words_in(row) == 0 && !is_top_text && !names_factors)
    }

    /// A line such as `SWEEP` or `[Data]`, too short to name the columns, that says where the data start.
    fn is_marker(&self, row: &Row<'static>) -> bool {
        let is_short =
            row.cells.len() < self.numeric.len() || (row.cells.len() <= 2 && self.lined_up(row).is_none());
        is_short && self.names_in(row).is_none() && (row.width == 1 || !holds_units(row))
    }

    /// The header that the last of `rows` ends.
    fn ending(&self, rows: &[Row<'static>]) -> Option<Header> {
        let (lower, earlier) = rows.split_last()?;
        let adjacent = rows.windows(2).rev().take_while(|pair| pair[0].line + 1 == pair[1].line);
        // The nearest comes first.
        let mut others: Vec<_> = adjacent.map_while(|pair| self.names_in(&pair[0])).collect();
        let upper = earlier.last().filter(|_| !others.is_empty());
        let rows = upper.into_iter().chain([lower]).cloned().collect();
        let (mut names, units) = match upper {
            Some(_) if holds_units(lower) => (others.remove(0), self.lined_up(lower).unwrap_or_default()),
            _ => (self.names_in(lower)?, Row::default()),
        };
        if !self.is_asked_for(&names)
            && let Some(asked) = others.iter_mut().find(|row| self.is_asked_for(row))
        {
            std::mem::swap(asked, &mut names);
        }
        Some(Header { rows, names, units, others })
    }

    /// Whether the run's own first row is a header that holds numbers, such as wavelengths or years.
    fn starts_with_names(&self, above: Option<&Header>) -> bool {
        let (row, axis) = (&self.run.first_row, self.run.axis.as_ref());
        let (Some(&first), Some(&last)) = (self.numeric.first(), self.numeric.last()) else { return false };
        if self.run.rows < 2 {
            return false;
        }
        if above.is_some() {
            // Under other names it takes more than a pair.
            return axis.is_some_and(|axis| axis.values.len() > 2 && self.is_calendar_over_data(axis));
        }
        let values = row.cells.iter().filter(|(_, raw)| self.reader.read(raw, None).is_value()).count();
        let has_corner = self.is_word(row, first) || (first == 0 && row.get(0).is_none());
        let names_target = values >= 3 && self.is_word(row, last);
        ((axis.is_some() || values < 2) && (has_corner || names_target))
            || axis.is_some_and(|axis| self.is_calendar_over_data(axis) || self.is_scale_over_data(axis))
            || self.is_year_over_fractions(last)
            || self.words_in(row) >= 2
            || self.is_asked_for(row)
    }

    /// Whether the axis is years, dates or times, and what lies below it is not.
    fn is_calendar_over_data(&self, axis: &Axis) -> bool {
        if axis.kind != Kind::Number {
            return self.run.kind(axis.first_column) == Kind::Number;
        }
        let column = self.run.sample.column(axis.first_column);
        let below = column.get(1..).unwrap_or_default();
        let is_enough =
            self.run.is_labelled() || axis.values.len() > 2 || (axis.values[1] - axis.values[0]).abs() == 1.0;
        axis.is_years()
            && is_enough
            && 2 * below.iter().filter(|&&value| is_year(value)).count() <= below.len()
    }

    /// Whether the only column beside the labels starts with a year, and goes on with fractions.
    fn is_year_over_fractions(&self, column: usize) -> bool {
        let values = self.run.sample.column(column);
        let Some((&first, below)) = values.split_first() else { return false };
        let is_unlike = |value: &f64| value.fract() != 0.0 && !is_year(value.floor());
        let is_only = self.numeric.len() == 1 && self.run.is_labelled();
        is_only && is_year(first) && 2 * below.iter().filter(|value| is_unlike(value)).count() > below.len()
    }

    /// Whether the axis takes even steps over labelled rows, and the next row does not.
    fn is_scale_over_data(&self, axis: &Axis) -> bool {
        let second_row = || {
            let columns: Vec<_> = self.numeric.iter().copied().take(Axis::FEWEST_REGULAR).collect();
            self.run.sample.rows_of(&columns).into_iter().nth(1)
        };
        self.run.is_labelled()
            && axis.is_regular()
            && second_row().is_some_and(|values| !Axis { values, ..*axis }.is_regular())
    }

    fn is_asked_for(&self, row: &Row) -> bool {
        row.cells.iter().any(|(_, raw)| matches!(raw, Raw::Text(text) if self.asked.contains(&&**text)))
    }

    /// The row as names, if it names most of the numeric columns.
    fn names_in(&self, row: &Row<'static>) -> Option<Row<'static>> {
        let names = self.lined_up(row)?;
        let named = self.numeric.iter().filter(|&&column| self.is_text(&names, column)).count();
        let has_index = self.numeric.first().is_some_and(|&first| names.get(first).is_none());
        // `Time,220` is a header at the top of a file, where `Points,220` is one of many settings.
        let is_alone =
            self.run.above.len() == 1 && self.numeric.iter().all(|&column| names.get(column).is_some());
        let fits = named >= 2
            || (named == 1 && (is_alone || self.numeric.len() == 1 + usize::from(has_index)))
            || self.is_asked_for(&names);
        (fits && !(row.is_comment && names.width != self.run.width())).then_some(names)
    }

    /// The row with each cell over its column, if that can be told.
    fn lined_up(&self, row: &Row<'static>) -> Option<Row<'static>> {
        let width = self.run.width();
        let is_spaced = self.delimiter == Some(Delimiter::Spaces);
        let mut row = if is_spaced && row.width != width { with_units_attached(row) } else { row.clone() };
        if row.width + 1 == width && self.has_row_names() {
            row.cells.iter_mut().for_each(|cell| cell.0 += 1);
            row.width = width;
        }
        (!is_spaced || row.width == width).then_some(row)
    }

    /// Whether the first column may be R's row names, over which it writes no header cell.
    fn has_row_names(&self) -> bool {
        let (tallies, width) = (&self.run.tallies, self.run.width());
        // With commas and whole numbers only, the extra cell is more likely half of a decimal.
        let may_be_split = self.delimiter == Some(Delimiter::Comma) && self.run.evidence.is_empty();
        let is_full_width = self.delimiter.is_some() && width > 2 && tallies.len() == width;
        is_full_width && (tallies[0].values() == 0 || (self.run.sample.counts_rows(0) && !may_be_split))
    }

    fn is_text(&self, row: &Row, column: usize) -> bool {
        row.get(column)
            .is_some_and(|raw| matches!(self.reader.read(raw, None), Content::Text | Content::Missing))
    }

    fn is_word(&self, row: &Row, column: usize) -> bool {
        row.get(column).is_some_and(|raw| {
            self.reader.read(raw, None) == Content::Text && !resembles_number(&raw.shown())
        })
    }

    fn words_in(&self, row: &Row) -> usize {
        self.numeric.iter().filter(|&&column| self.is_word(row, column)).count()
    }
}

/// Mends `Time (s)`, which was cut at its space.
fn with_units_attached(row: &Row) -> Row<'static> {
    let mut names: Vec<String> = Vec::new();
    for (_, raw) in &row.cells {
        match (raw.shown(), names.last_mut()) {
            (unit, Some(name)) if is_bracketed(&unit) => *name += &format!(" {unit}"),
            (name, _) => names.push(name.into_owned()),
        }
    }
    let cells: Vec<_> = names.into_iter().map(|name| Raw::Text(name.into())).enumerate().collect();
    Row { width: cells.len(), cells, ..*row }
}

/// Whether the rows end in pairs such as `YUNITS,counts`, which a marker often follows.
fn ends_in_setting(rows: &[Row]) -> bool {
    let [.., upper, lower] = rows else { return false };
    let are_pairs = upper.cells.len() == 2 && lower.cells.len() == 2 && upper.line + 1 == lower.line;
    are_pairs && !is_unit(&lower.cells[0].1.shown())
}

/// Whether at least half of the cells are units.
fn holds_units(row: &Row) -> bool {
    2 * row.cells.iter().filter(|(_, raw)| is_unit(&raw.shown())).count() >= row.cells.len()
}

fn is_unit(text: &str) -> bool {
    const PREFIXES: [&str; 11] = ["", "p", "n", "u", "µ", "μ", "m", "c", "k", "M", "G"];
    const UNITS: &str = "- # s sec min h d day days yr m g l L mol A V W J N K C F Pa bar Torr Hz eV Oe ohm Ohm Ω \
                         rad deg degC dB ppm ppb rpm psi cps counts a.u. emu";
    let mut symbols = PREFIXES.iter().filter_map(|prefix| text.strip_prefix(prefix));
    is_bracketed(text)
        || (text.len() <= 8 && text.contains(['/', '%', '°', '℃', '^']))
        || symbols.any(|symbol| UNITS.split(' ').any(|unit| unit == symbol))
}

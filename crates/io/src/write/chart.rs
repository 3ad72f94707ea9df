//! A workbook's native chart.

use ndarray::Array1;
use rust_xlsxwriter::{self as xlsx, ChartFormat, ChartLine, ChartMarker, ChartMarkerType};

use super::column::OutColumn;
use super::xlsx::{Workbook, Written, number_format, serial};
use crate::{Error, Kind};

/// The mean length of a year in the Gregorian calendar.
const DAYS_A_YEAR: f64 = 365.2425;
/// On an axis longer than this many days, the ticks' times of day are only clutter.
const MOST_DAYS_WITH_CLOCK: f64 = 10.0;

/// A scatter chart of columns that are already in the workbook.
#[derive(Clone, Copy, Debug)]
pub struct Chart<'a> {
    /// The title of the horizontal axis.
    pub x_title: &'a str,
    /// The title of the vertical axis.
    pub y_title: &'a str,
    /// Drawn in this order.
    pub series: &'a [Series<'a>],
}

/// One column against another, named in the legend by the header of `y`.
#[derive(Clone, Copy, Debug)]
pub struct Series<'a> {
    /// The name given to [`Workbook::add_table`].
    pub sheet: &'a str,
    /// An index into that table's columns.
    pub x: usize,
    /// An index into that table's columns.
    pub y: usize,
    /// How it is drawn.
    pub style: SeriesStyle,
}

/// How a [`Series`] is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SeriesStyle {
    /// Points, for data.
    Markers,
    /// A solid line, for a curve.
    Line,
    /// A thin dashed line, for the edge of a band.
    Dashed,
}

/// The sheet and the cells that a series takes one coordinate from.
type Cells<'a> = (&'a str, u32, u16, u32, u16);

/// The plain numbers that stand in for dates or times that a sheet cannot show.
struct StandIns {
    sheet: String,
    columns: Vec<(String, Array1<f64>)>,
}

impl Workbook {
    /// Puts a chart beside the table on `sheet`.
    ///
    /// A sheet has no dates before March 1900 and no negative times. An axis that needs them counts in
    /// years, hours, minutes or seconds, and those numbers get a sheet of their own.
    ///
    /// # Errors
    /// The chart has no series, or names a sheet or a column that was not added.
    pub fn add_chart(&mut self, sheet: &str, chart: &Chart) -> Result<(), Error> {
        let mut drawn = xlsx::Chart::new(xlsx::ChartType::ScatterStraightWithMarkers);
        let x = Axis::new(self, chart.x_title, chart.series.iter().map(|series| (series.sheet, series.x)))?;
        let y = Axis::new(self, chart.y_title, chart.series.iter().map(|series| (series.sheet, series.y)))?;
        let mut stand_ins = StandIns { sheet: format!("{sheet} chart"), columns: Vec::new() };
        for series in chart.series {
            let table = self.table(series.sheet, series.x.max(series.y))?;
            let added = drawn.add_series().set_name((series.sheet, 0, series.y as u16));
            added.set_categories(x.cells(table, series.x, &mut stand_ins));
            added.set_values(y.cells(table, series.y, &mut stand_ins));
            style(added, series.style);
        }
        x.label(drawn.x_axis());
        y.label(drawn.y_axis());
        drawn.title().set_hidden();
        drawn.legend().set_position(xlsx::ChartLegendPosition::Bottom);
        drawn.set_width(720).set_height(440);
        let beside = self.table(sheet, 0)?.columns.len() as u16 + 1;
        self.book.worksheet_from_name(sheet)?.insert_chart(1, beside, &drawn)?;
        let columns: Vec<_> =
            stand_ins.columns.iter().map(|(name, values)| OutColumn::number(name, values)).collect();
        if columns.is_empty() { Ok(()) } else { self.add_table(&stand_ins.sheet, &columns) }
    }
}

/// One direction of a chart, which all of its series share.
struct Axis<'a> {
    title: &'a str,
    kind: Kind,
    /// The least and the greatest date or time, in days.
    ends: [f64; 2],
    /// What the axis counts in, if a sheet cannot show its dates or times.
    unit: Option<Unit>,
}

impl<'a> Axis<'a> {
    fn new(
        book: &Workbook,
        title: &'a str,
        columns: impl Iterator<Item = (&'a str, usize)>,
    ) -> Result<Self, Error> {
        let (mut kind, mut low, mut high) = (Kind::Number, f64::INFINITY, f64::NEG_INFINITY);
        for (sheet, index) in columns {
            let column = &book.table(sheet, index)?.columns[index];
            for &days in column.days.iter().filter(|days| days.is_finite()) {
                (kind, low, high) = (column.kind, low.min(days), high.max(days));
            }
        }
        let can_show = kind == Kind::Number || [low, high].iter().all(|&end| serial(kind, end).is_some());
        let unit = (!can_show).then(|| Unit::of(kind, high - low));
        Ok(Self { title, kind, ends: [low, high], unit })
    }

    fn cells<'b>(&self, table: &'b Written, index: usize, stand_ins: &'b mut StandIns) -> Cells<'b> {
        let column = &table.columns[index];
        let (sheet, index) = match self.unit {
            Some(unit) if column.kind != Kind::Number => {
                let numbers = column.days.mapv(|days| unit.count(days));
                stand_ins.columns.push((format!("{} ({})", column.name, unit.name), numbers));
                (&stand_ins.sheet, stand_ins.columns.len() - 1)
            }
            _ => (&table.sheet, index),
        };
        (sheet, 1, index as u16, table.rows.max(1) as u32, index as u16)
    }

    fn label(&self, axis: &mut xlsx::ChartAxis) {
        let unit = self.unit.map_or_else(String::new, |unit| format!(" ({})", unit.name));
        // `Sheet1!A1` would be taken as a reference, and cannot be escaped; a full-width mark keeps it text.
        axis.set_name(&(self.title.replace('!', "！") + &unit));
        axis.set_major_gridlines(false).set_label_position(xlsx::ChartAxisLabelPosition::Low);
        let [low, high] = self.ends;
        let shown = if self.unit.is_some() { Kind::Number } else { self.kind };
        axis.set_num_format(number_format(shown, high - low <= MOST_DAYS_WITH_CLOCK));
        // Left to itself, an axis of dates may reach back to its zero, in 1900 or the year 0.
        if self.kind == Kind::Date && high - low > MOST_DAYS_WITH_CLOCK {
            let [low, high] = self.ends.map(|days| match self.unit {
                Some(unit) => unit.count(days),
                None => serial(Kind::Date, days).expect("an axis with no unit can show its ends"),
            });
            let step = 10f64.powf((high - low).log10().floor() - 1.0);
            axis.set_min((low / step).floor() * step).set_max((high / step).ceil() * step);
        }
    }
}

/// A way to count days as plain numbers.
#[derive(Clone, Copy)]
struct Unit {
    name: &'static str,
    per_day: f64,
    at_zero: f64,
}

impl Unit {
    /// Years for dates. For times, the longest unit of which an axis this long holds several.
    fn of(kind: Kind, days: f64) -> Self {
        const SEVERAL: f64 = 3.0;
        let clock = |name, per_day| Self { name, per_day, at_zero: 0.0 };
        if kind == Kind::Date {
            return Self { name: "year", per_day: DAYS_A_YEAR.recip(), at_zero: 1970.0 };
        }
        let long = [clock("hours", 24.0), clock("minutes", 1440.0)];
        long.into_iter().find(|unit| unit.count(days) >= SEVERAL).unwrap_or(clock("seconds", 86_400.0))
    }

    fn count(self, days: f64) -> f64 {
        self.at_zero + days * self.per_day
    }
}

fn style(series: &mut xlsx::ChartSeries, style: SeriesStyle) {
    let (mut line, mut marker) = (ChartLine::new(), ChartMarker::new());
    match style {
        SeriesStyle::Markers => {
            line.set_hidden(true);
            let mut fill = xlsx::ChartSolidFill::new();
            let mut format = ChartFormat::new();
            format.set_no_border().set_solid_fill(fill.set_color("#404040"));
            marker.set_type(ChartMarkerType::Circle).set_size(4).set_format(&mut format);
        }
        SeriesStyle::Line => {
            line.set_color("#0072B2").set_width(2.0);
            marker.set_none();
        }
        SeriesStyle::Dashed => {
            line.set_color("#56B4E9").set_width(1.0).set_dash_type(xlsx::ChartLineDashType::Dash);
            marker.set_none();
        }
    }
    series.set_format(ChartFormat::new().set_line(&line)).set_marker(&marker);
}

//! Dates, times and durations.

use proptest::prelude::*;
use ridge_basis_io::Kind;

use crate::*;

/// 31 January 2024.
const DAY: f64 = 19_753.0;

fn x_of(cells: &[&str], flags: &str) -> (Kind, Vec<f64>) {
    let table = table(cells.iter().map(|cell| format!("\"{cell}\",7\n")).collect::<String>(), flags);
    (table.x_columns[0].kind, table.x.into_iter().collect())
}

#[test]
fn dates_count_days_since_1970() {
    let spellings = [
        "2024-01-31",
        "2024/1/31",
        "31.01.2024",
        "31/01/2024",
        "1/31/2024",
        "1/31/24",
        "31 Jan 2024",
        "31-JAN-24",
        "January 31, 2024",
        "Wed, 31 Jan 2024",
        "2024年1月31日",
    ];
    for spelling in spellings {
        assert_eq!(x_of(&[spelling], ""), (Kind::Date, vec![DAY]), "{spelling}");
    }
    assert_eq!(x_of(&["2024-02", "1969-12-31"], "").1, [DAY + 1.0, -1.0]);
}

#[test]
fn a_time_of_day_is_a_fraction_in_utc() {
    let spellings = [
        "2024-01-31T18:00",
        "2024-01-31 18:00:00.000Z",
        "1/31/2024 6:00 PM",
        "2024-02-01T03:00+09:00",
        "2024-01-31 12:30-0530",
    ];
    assert_eq!(x_of(&spellings, "").1, [DAY + 0.75; 5]);
}

#[test]
fn a_time_column_is_joined_to_the_date_before_it() {
    for text in
        ["date,time,y\n2024-01-31,06:00,1\n2024-01-31,18:00,2\n", "2024-01-31 06:00 1\n2024-01-31 18:00 2\n"]
    {
        assert_eq!(pairs(&table(text, "")), [(DAY + 0.25, 1.0), (DAY + 0.75, 2.0)]);
    }
}

#[test]
fn times_beyond_a_day_are_durations() {
    assert_eq!(x_of(&["06:00", "18:00:00"], ""), (Kind::Time, vec![0.25, 0.75]));
    assert_eq!(x_of(&["06:00", "36:00:00", "2 days 06:00:00"], ""), (Kind::Duration, vec![0.25, 1.5, 2.25]));
    assert_warns(&table("23:00,1\n23:30,2\n00:00,3\n", ""), "midnight");
}

#[test]
fn the_column_or_the_flag_settles_the_date_order() {
    assert_eq!(x_of(&["01/02/2024", "31/01/2024"], "").1, [DAY + 1.0, DAY]);
    assert_eq!(x_of(&["02/01/2024", "01/31/2024"], "").1, [DAY + 1.0, DAY]);
    assert_eq!(x_of(&["02/01/2024"], "--date-order mdy").1, [DAY + 1.0]);
    assert_eq!(x_of(&["24/01/31"], "--date-order ymd").1, [DAY]);
    assert_refused("01/02/2024,1\n02/03/2024,2\n", "", "\"01/02/2024\"");
    assert_refused("24/01/31,1\n24/01/30,2\n", "", "--date-order");
    assert_refused("31/01/2024,1\n01/31/2024,2\n", "", "different ways");
    assert_refused("31/01/2024,1\n", "--date-order mdy", "does not fit");
}

#[test]
fn a_day_that_never_was_is_refused() {
    assert_refused("2023-02-27,1\n2023-02-28,2\n2023-02-29,3\n", "", "2023-02-29");
}

#[test]
fn values_are_shown_briefly() {
    let shown = [
        (Kind::Number, 3.0, "3"),
        (Kind::Number, 1.5e-9, "1.5e-9"),
        (Kind::Date, DAY, "2024-01-31"),
        (Kind::Date, -0.25, "1969-12-31 18:00:00"),
        (Kind::Time, 0.75, "18:00:00"),
        (Kind::Duration, -1.5, "-36:00:00"),
    ];
    for (kind, value, text) in shown {
        assert_eq!((kind.format(value).as_str(), kind.parse(text).unwrap()), (text, value));
    }
}

#[test]
fn a_typed_value_is_never_guessed() {
    assert_eq!(Kind::Date.parse("19753").unwrap(), DAY);
    for (kind, text) in [
        (Kind::Date, "01/02/2024"),
        (Kind::Number, "2024-01-31"),
        (Kind::Number, "1,500"),
        (Kind::Number, "nan"),
    ] {
        assert!(kind.parse(text).is_err(), "{text}");
    }
}

proptest! {
    #[test]
    fn shown_values_read_back_exactly(number in proptest::num::f64::NORMAL, date in 1000.0..1e5_f64) {
        prop_assert_eq!(Kind::Number.parse(&Kind::Number.format(number)).unwrap(), number);
        prop_assert_eq!(Kind::Date.parse(&Kind::Date.format(date)).unwrap(), date);
    }
}

#[test]
fn a_period_is_its_first_day() {
    let spellings = [
        ("2015-01-01", &["2015年", "2015-Q1", "2015M01", "Jan-15", "2015-H1", "2015 JAN"][..]),
        ("2015-04-01", &["2015Q2", "2015 q2", "Q2 2015", "Q2/2015", "2Q2015", "2015-M04", "2015m4"]),
        ("2015-07-01", &["2015-S2", "July 2015", "Jul. 2015", "2015-Jul", "07/2015", "2015/07", "2015年7月"]),
        ("2014-12-29", &["2015-W01", "2015W1"]),
        ("1998-12-01", &["Dec-98"]),
    ];
    for (day, periods) in spellings {
        for period in periods {
            assert_eq!(x_of(&[period], ""), x_of(&[day], ""), "{period}");
        }
    }
    for text in ["2015-Q5", "2015Q0", "2015M13", "2014-W53", "2015-X1", "15年", "2015 07"] {
        assert!(Kind::Date.parse(text).is_err(), "{text}");
    }
}

#[test]
fn days_with_no_year_are_not_taken_for_months() {
    assert_refused("Jan-30,1\nJan-31,2\nFeb-01,3\n", "", "\"Jan-30\" at line 1");
    assert_eq!(x_of(&["Dec-23", "Jan-24", "Feb-24"], "").1, [DAY - 61.0, DAY - 30.0, DAY + 1.0]);
}

#[test]
fn only_the_days_of_a_python_duration_are_negative() {
    let cells = ["-1 days +18:00:00", "-1 day, 12:00:00", "-2 days", "0 days 06:00:00"];
    assert_eq!(x_of(&cells, ""), (Kind::Duration, vec![-0.25, -0.5, -2.0, 0.25]));
}

#[test]
fn rfc_3339_allows_lower_case_and_a_leap_second() {
    let spellings = ["2024-01-31t00:00:00z", "2024-01-30T23:59:60Z", "2024-01-31T05:29:60+05:30"];
    assert_eq!(x_of(&spellings, "").1, [DAY; 3]);
    assert!(Kind::Date.parse("2024-01-30T23:58:60Z").is_err());
}

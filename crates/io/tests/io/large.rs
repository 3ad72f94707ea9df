//! Files of many blocks, which take the threaded fast path.

use std::fmt::Write;

use crate::*;

const COUNT: usize = 60_000;

fn row(index: usize) -> (f64, f64) {
    (index as f64 / 7.0, (index as f64).sin())
}

/// The odd text goes before row `at`, on line `at + 2`.
fn with_odd_line(at: usize, odd: &str) -> String {
    (0..COUNT).fold("x,y\n".to_owned(), |mut text, index| {
        let (x, y) = row(index);
        writeln!(text, "{}{x},{y}", if index == at { odd } else { "" }).unwrap();
        text
    })
}

#[test]
fn every_row_arrives_exactly_and_in_order() {
    let rows: Vec<_> = (0..COUNT).map(row).collect();
    let text = with_odd_line(31_000, "\n# note\nx,y\n5,NA\n");
    let european = text.replace(',', ";").replace('.', ",");
    let quoted = text.replace(',', ",\"two\nlines\",");
    for text in
        [text.replace('\n', "\r\n"), text.replace('\n', "\r"), text.replace(',', "  "), european, text]
    {
        let table = table(text, "");
        assert!(pairs(&table) == rows);
        assert_eq!((table.source.skipped(), table.source.line_of(COUNT - 1)), (1, COUNT + 5));
    }
    assert!(pairs(&table(quoted, "")) == rows);
}

#[test]
fn an_odd_line_is_judged_the_same_wherever_it_falls() {
    let faults = [
        "1,3.5O1\n",
        "1,inf\n",
        "1,1e999\n",
        "stopped\n",
        "1,\"0,5\"\n",
        "1,2,5\n",
        "1,2 3\n",
        "1,-\u{e9}\n",
    ];
    for at in [3, 20_011, COUNT - 2] {
        for fault in faults {
            assert_refused(with_odd_line(at, fault), "", &format!("line {}", at + 2));
        }
        assert_eq!(table(with_odd_line(at, "1,-999.0\n"), "--missing -999").y.len(), COUNT);
    }
    assert_refused(with_odd_line(40_000, "\nField,Moment\n"), "", "--rows 1:40001, --rows 40003:60003");
}

#[test]
fn chosen_rows_hold_deep_in_a_file() {
    let table = table(with_odd_line(50_000, "bad,line\n"), "--rows 20002:45001");
    assert!(pairs(&table) == (20_000..45_000).map(row).collect::<Vec<_>>());
}

#[test]
fn a_late_cell_settles_the_earlier_ones() {
    assert_eq!(table("5\t1.286\n".repeat(COUNT) + "6\t0,5\n", "").y[0], 1286.0);
    assert_eq!(table("5;1.286\n".repeat(COUNT) + "6;0.5\n", "").y[0], 1.286);
    assert_eq!(table("5\t1,286\n".repeat(COUNT) + "6\t0,5\n", "").y[0], 1.286);
    assert_eq!(table("01/02/1970,1\n".repeat(COUNT) + "01/13/1970,2\n", "").x[[0, 0]], 1.0);
}

#[test]
fn a_column_that_starts_late_is_still_y() {
    let table = table(format!("x,y,z\n{}{}", "5,,7\n".repeat(1000), "6,8,7\n".repeat(2000)), "");
    assert_eq!((table.y, table.source.skipped()), (vec![8.0; 2000], 1000));
}

#[test]
fn a_second_column_that_starts_late_is_found() {
    let table = table(format!("x,y\n{}{}", "5\n".repeat(3000), "6,8\n".repeat(10)), "");
    assert_eq!((table.y, table.source.skipped()), (vec![8.0; 10], 3000));
}

#[test]
fn a_hundred_thousand_columns_are_read() {
    let line = |cell: &dyn Fn(usize) -> String| (0..100_001).map(cell).collect::<Vec<_>>().join(",") + "\n";
    let text = line(&|column| format!("c{column}")) + &line(&|column| format!("{column}.5")).repeat(3);
    let table = table(text, "-x 1-100000 -y c100000");
    assert_eq!((table.x.dim(), table.x[[2, 99_999]], table.y[2]), ((3, 100_000), 99_999.5, 100_000.5));
}

#[test]
fn input_past_a_limit_is_refused() {
    assert_refused("1,".repeat(600_000), "", "500000 columns");
    assert_refused(vec![b'x'; 24 << 20], "", "bytes in a line");
}

//! Numbers, missing values and text in single cells.

use crate::*;

#[test]
fn numbers_are_read_however_they_are_spelled() {
    let spellings = [
        ("+1.5", 1.5),
        (".5", 0.5),
        ("5.", 5.0),
        ("1.5D+02", 150.0),
        ("−2.5e−1", -0.25),
        ("2.125-", -2.125),
        ("1.1%", 0.011),
        ("12.5 %", 0.125),
        ("\"1,234,567.5\"", 1_234_567.5),
        ("\"12,34,567.5\"", 1_234_567.5),
        ("1'234.5", 1234.5),
        ("1\u{202f}234.5", 1234.5),
        ("１２．５", 12.5),
        ("2.5 # checked", 2.5),
    ];
    for (spelling, value) in spellings {
        assert_eq!(table(format!("x,y\n{BODY}3.5,{spelling}\n"), "").y[3], value, "{spelling}");
    }
}

#[test]
fn one_unambiguous_cell_decides_the_decimal_mark() {
    assert_eq!(table("x\ty\n1\t1,286\n2\t0,435\n", "").y, [1.286, 0.435]);
    assert_eq!(table("x\ty\n1\t1,286\n2\t1,234.5\n", "").y, [1286.0, 1234.5]);
    assert_eq!(table("x\ty\tz\n5\t1,286\t0,5\n7\t2,435\t1\n", "").y, [1.286, 2.435]);
}

#[test]
fn semicolons_mean_decimal_commas_when_no_cell_decides() {
    assert_eq!(table("x;y\n1;1,286\n2;2,435\n", "").y, [1.286, 2.435]);
    let grouped = table("x;y\n1;1.286\n2;2.435\n", "");
    assert_eq!(grouped.y, [1286.0, 2435.0]);
    assert_warns(&grouped, "--decimal");
}

#[test]
fn an_open_decimal_mark_is_refused_until_given() {
    let text = "x,y\n10,\"1,286\"\n20,\"2,435\"\n";
    assert_refused(text, "", "--decimal");
    assert_eq!(table(text, "--decimal comma").y, [1.286, 2.435]);
    assert_eq!(table(text, "--decimal point").y, [1286.0, 2435.0]);
}

#[test]
fn cells_that_disagree_on_the_decimal_mark_are_refused() {
    assert_refused("x\ty\n1\t0.5\n2\t0,5\n", "", "\"0,5\" at line 3");
    assert_refused("x\ty\n1\t0.5\n2\t0.25\n", "--decimal comma", "\"0.5\" at line 2");
}

#[test]
fn a_number_split_by_an_unquoted_comma_is_refused() {
    for text in [
        "x,y\n0,5,1,25\n1,5,2,5\n3,5,3,75\n",
        "x,y\n0,1,5\n1,2,5\n2,3,25\n",
        "x,y\n0.5,999.5\n1.5,1,234.5\n2.5,7.5\n",
        "x,y,note\n1,2.5,a\n2,3,5,b\n3,4.5,c\n",
        "time\n0,5\n1,25\n2,75\n",
    ] {
        assert_refused(text, "-x 1 -y 2", "split a number");
    }
    assert_eq!(table("counts\n0,5\n1,25\n", "--delimiter comma").y, [5.0, 25.0]);
}

#[test]
fn a_missing_value_skips_its_row_and_is_reported() {
    for mark in ["", "NA", "n/a", "NaN", "#N/A", "#DIV/0!", "-", "null"] {
        let table = table(format!("x,y\n0.1,{mark}\n0.5,1.25\n{mark},7\n1.5,-2.5\n2.5,3.75\n9,{mark}\n"), "");
        assert_eq!((pairs(&table), table.source.skipped()), (ROWS.to_vec(), 3), "{mark}");
        assert_eq!([0, 1, 2].map(|row| table.source.line_of(row)), [3, 5, 6]);
        assert_warns(&table, "line 4, column 1");
    }
}

#[test]
fn a_named_missing_value_matches_in_any_spelling() {
    assert_rows(format!("x,y\n{BODY}3,-999.0\n4,-9.99e2\n5,OVER\n"), "--missing -999 --missing OVER");
}

#[test]
fn other_text_in_the_table_is_quoted_with_its_place() {
    for bad in ["3.5O1", "inf", "1e999", "abc", "(2.5)", "12 V", "2024-01-01"] {
        assert_refused(format!("x,y\n0,{bad}\n{BODY}"), "", &format!("\"{bad}\" at line 2, column 2"));
        assert_refused(format!("x,y\n{BODY}9,{bad}\n"), "", &format!("\"{bad}\" at line 5, column 2"));
        assert_refused(format!("x,y\n{BODY}{bad},9\n{BODY}"), "", &format!("\"{bad}\" at line 5, column 1"));
    }
}

#[test]
fn a_mistyped_x_at_either_end_is_no_header_or_footer() {
    for bad in ["O.5", "0.5x", "about 0.5"] {
        assert_refused(format!("x,y\n{bad},1\n{BODY}"), "", bad);
        assert_refused(format!("{bad},1\n{BODY}"), "", bad);
        assert_refused(format!("x,y\n{BODY}{bad},1\n"), "", bad);
    }
    assert_warns(&table(format!("x,y\n{BODY}last,1\n"), ""), "\"last\" at line 5");
}

#[test]
fn sigma_must_be_positive() {
    assert_eq!(table("x,s,y\n1,0.5,2\n2,0.25,3\n", "--sigma s").sigma.unwrap(), [0.5, 0.25]);
    for sigma in ["0", "-1"] {
        assert_refused(format!("x,y,s\n1,2,0.5\n2,3,0.5\n3,3,{sigma}\n"), "--sigma s", "line 4, column 3");
    }
}

#[test]
fn a_column_of_one_currency_is_numbers() {
    let columns = [
        ["$1,000.50", "-$2.25", "$3"],
        ["$ 1,000.50", "($2.25)", "3"],
        ["£1,000.50", "£-2.25", "£3.00"],
        ["1.000,50 €", "-2,25 €", "3 €"],
        ["CHF 1'000.50", "CHF (2.25)", "CHF 3"],
    ];
    let of = |cells: &[&str]| lines(cells.len(), |n| format!("{n}\t{}", cells[n]));
    for cells in columns {
        assert_eq!(table(of(&cells), "").y, [1000.5, -2.25, 3.0], "{cells:?}");
    }
    assert_eq!(table(of(&["¥1,000", "¥12,500", "¥ -"]), "").y, [1000.0, 12_500.0, 0.0]);
    assert_refused(of(&["$1", "$2", "€3"]), "", "\"€3\" at line 3, column 2 has a currency");
    assert_refused(of(&["1", "2", "$3"]), "", "\"$3\" at line 3, column 2 has a currency");
}

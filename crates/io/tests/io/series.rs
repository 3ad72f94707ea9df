//! Files that do not have one point to a line.

use crate::*;

fn plate(wells: usize, times: &str) -> String {
    format!("Time [s],{times}\n{}", lines(wells, |n| format!("A{},0.3,0.{n}5,0.4,0.2,0.9,0.7", n + 1)))
}

#[test]
fn series_in_rows_are_refused_until_transposed() {
    for wells in [1, 96] {
        for times in
            ["0,900,1800,2700,3600,4500", "0,899.9,1800.2,2700,3600.1,4500", "0:00,0:15,0:30,1:00,2:00,4:00"]
        {
            let text = format!("Plate,7\nMode,Absorbance\n\n{}\nEnd time,12:30\n", plate(wells, times));
            assert_refused(&text, "", "--transpose");
            assert_refused(&text, "-x 1 -y A1", "--transpose");
            let table = table(&text, "--transpose");
            assert_eq!((names(&table), table.source.warnings()), (["Time [s]", "A1"], vec![]));
            assert_eq!(table.y, [0.3, 0.05, 0.4, 0.2, 0.9, 0.7]);
        }
    }
    assert_refused("0 1 2 4 8 16\n5 3 4 2 6 7\n", "", "--transpose");
}

#[test]
fn a_transposed_table_follows_the_same_rules() {
    assert_rows("0.5 1.5 2.5\n1.25 -2.5 3.75\n", "--transpose");
    assert_rows("t;0,5;1,5;2,5\nu;7;7;7\nv;1,25;-2,5;3,75\n", "--transpose -x 1 -y v");
    assert_rows("Time (s) 0.5 1.5 2.5\nlevel 1.25 -2.5 3.75\n", "--transpose -y level");
    assert_rows("t,7,8,9\nv,1,1,1\n\nt,0.5,1.5,2.5\nv,1.25,-2.5,3.75\n", "--transpose --rows 4:5 -y v");
    assert_refused("t,1,2,3,4\nv,5,6,7.O,8\n", "--transpose", "\"7.O\" at line 2, column 4");
    assert_refused("t,1,2,3,4\nv,5,6,7,8\n", "--transpose -y B", "no column \"B\"");
}

#[test]
fn several_points_on_a_line_are_refused() {
    let count = |n: usize| 100 + n * n * 7 % 31;
    let wrapped = |cell: &dyn Fn(usize) -> String, each: usize| {
        lines(8, |line| (0..each).map(|n| cell(line * each + n)).collect::<Vec<_>>().join(" "))
    };
    let texts = [
        wrapped(&|n| format!("{},{}", 20 + 3 * n, count(n)), 4),
        wrapped(&|n| format!("{}.5 {}", 20 + n, count(n)), 3),
        wrapped(&|n| count(n).to_string(), 10),
        format!("5.0 0.02 80.0\n{}", wrapped(&|n| count(n).to_string(), 8)),
        wrapped(&|n| format!("{}.5", count(n)), 6) + "101.5 107.5\n",
        wrapped(&|n| (900 - 11 * n + n % 3 * 20).to_string(), 6) + "371 380\n",
        lines(8, |n| format!("{} 9 8 9 7 9", 500 + 5 * n)),
    ];
    for text in texts {
        assert_refused(&text, "", "each line holds several points");
    }
    let channels = lines(8, |n| format!("{n}.5 {} {n}.51 {}", count(n), count(n + 1)));
    assert_eq!(table(channels, "").y.len(), 8);
}

#[test]
fn jcamp_is_read_only_with_one_plain_point_to_a_line() {
    let jcamp =
        |records: &str, data: &str| format!("##TITLE=sample\n##JCAMP-DX=4.24\n{records}\n{data}##END=\n");
    assert_rows(jcamp("##YFACTOR=1\n##XYPOINTS=(XY..XY)", BODY), "");
    for flags in ["", "-x 1 -y 2"] {
        assert_refused(jcamp("##XYDATA=(X++(Y..Y))", "500 9 8\n502 7 6\n"), flags, "JCAMP-DX, one x");
        assert_refused(jcamp("##XYDATA=(X++(Y..Y))", "500A12J3k\n"), flags, "JCAMP-DX, one x");
        assert_refused(jcamp("##PEAK TABLE=(XY..XY)", "20,944 23,628\n"), flags, "JCAMP-DX, x and y");
        assert_refused(jcamp("##YFACTOR=0.01\n##XYPOINTS=(XY..XY)", BODY), flags, "YFACTOR=0.01");
    }
}

//! Finding the table among whatever else a file holds.

use crate::*;

#[test]
fn titles_and_footers_are_left_out_quietly() {
    let table = table(format!("Sample 7, run 2\nPoints,3\n\nT,R\n{BODY}Total,2.5\n\nElapsed,12.5\n"), "");
    assert_eq!((pairs(&table), table.source.warnings()), (ROWS.to_vec(), vec![]));
    assert!(table.source.to_string().ends_with("lines 5 to 7"));
}

#[test]
fn hundreds_of_settings_do_not_outweigh_a_short_table() {
    for setting in ["Gain N,12.5", "Param N = 3.5", "Range N,1,2", "# N 2", "Step\tN\t4"] {
        let settings: String = (0..600).map(|n| setting.replace('N', &n.to_string()) + "\n").collect();
        assert_rows(format!("{settings}x,y\n{BODY}"), "");
        assert_rows(format!("{settings}\n{BODY}"), "");
        assert_rows(format!("x,y\n{BODY}\n{settings}"), "");
    }
}

#[test]
fn headed_settings_do_not_outweigh_labelled_rows() {
    assert_rows("a,0.5,1.25\nb,1.5,-2.5\nc,2.5,3.75\n\nName,Value\nGain,12\nPoints,3\n", "-x 2 -y 3");
}

#[test]
fn blank_rows_comments_and_repeated_headers_are_no_break() {
    let table = table("x,y\n[s],[V]\n0.5,1.25\n\n,\n# paused\n1.5,-2.5\nx,y\n[s],[V]\n2.5,3.75\n", "");
    assert_eq!((pairs(&table), table.source.skipped()), (ROWS.to_vec(), 0));
}

#[test]
fn a_few_numeric_lines_in_a_preamble_are_no_rival() {
    assert_rows(format!("100,200\n1,2\nx,y\n{BODY}"), "");
    assert_rows(format!("100,200\nXYDATA\n{BODY}"), "");
}

#[test]
fn rival_tables_are_offered_by_their_rows() {
    let text = format!("T,R\n1,2\n3,4\n5,6\n7,8\n\nField,Moment\n{BODY}");
    assert_refused(&text, "", "--rows 1:5, --rows 7:10");
    assert_rows(&text, "--rows 7:10 -x Field");
}

#[test]
fn tables_headed_by_comments_are_rivals_too() {
    let text = format!("# T,R\n1,2\n# paused,briefly\n3,4\n5,6\n\n# H,M\n{BODY}");
    assert_refused(&text, "", "--rows 7:10");
    assert_rows(&text, "--rows 7:10 -x H");
}

#[test]
fn a_rule_under_the_header_is_no_row() {
    let table = table(format!("2theta,10mM\n-----,-----\n{BODY}"), "-y 10mM");
    assert_eq!((pairs(&table), table.source.skipped()), (ROWS.to_vec(), 0));
}

#[test]
fn a_much_shorter_table_is_left_out_with_a_warning() {
    let table = table(format!("x,y\n{}\nPeak,Height\n1,2\n", BODY.repeat(10)), "");
    assert_eq!(table.y.len(), 30);
    assert_warns(&table, "--rows 33:34");
}

#[test]
fn words_between_rows_are_refused_wherever_they_fall() {
    for words in ["sensor error", "OVER,OVER", "lost,1.5"] {
        for (before, after) in [(1, 30), (15, 15), (30, 1)] {
            let text = format!("x,y\n{}{words}\n{}", "1.5,2\n".repeat(before), "2.5,3\n".repeat(after));
            assert_refused(&text, "", &format!("at line {}", before + 2));
            assert_refused(&text, "-x x -y y", &format!("at line {}", before + 2));
        }
    }
}

#[test]
fn a_total_in_a_label_column_is_a_footer() {
    let table = table("name,x,y\na,0.5,1.25\nb,1.5,-2.5\nc,2.5,3.75\nTotal,4.5,2.5\n", "");
    assert_eq!(pairs(&table), ROWS);
    assert_warns(&table, "line 5");
}

#[test]
fn chosen_rows_keep_the_header_above_them() {
    assert_rows(format!("t,v\n7,7\n8,8\n{BODY}9,oops\n"), "--rows 4:6 -x t -y v");
}

#[test]
fn a_marker_between_header_and_data_hides_no_names() {
    for marker in ["SWEEP", "[Data]", "Sweep 1,", "End Comments\n\nBEGIN"] {
        let table = table(format!("Sample,demo\n\nf,z\n[Hz],[ohm]\n{marker}\n{BODY}"), "");
        assert_eq!((pairs(&table), names(&table)), (ROWS.to_vec(), ["f [Hz]", "z [ohm]"]), "{marker}");
    }
    assert_eq!(names(&table(format!("f,z\nDATA\n{BODY}").replace(',', " "), "")), ["f", "z"]);
    assert_eq!(names(&table(format!("XUNITS,nm\nYUNITS,counts\nXYDATA\n{BODY}"), "")), ["x", "y"]);
}

#[test]
fn any_row_of_a_tall_header_names_the_columns() {
    let table = table(format!("Time,Temp\nSeconds,Celsius\nSmp,Avg\n{BODY}"), "-y Temp");
    assert_eq!((pairs(&table), names(&table)), (ROWS.to_vec(), ["Time", "Temp"]));
}

#[test]
fn names_find_their_table_among_others() {
    let rest = format!("t,v\n{}", lines(5000, |n| format!("{n}.5,7")));
    for text in [format!("{rest}t,z\n{BODY}"), format!("t,z\n{BODY}\n{rest}")] {
        assert_rows(&text, "-x t -y z");
        assert_rows(&text, "-y Z");
        assert_eq!(table(&text, "-y v").y.len(), 5000);
    }
    assert_refused(format!("t,z\n{BODY}\nSecond run\nt,z\n{BODY}"), "-x t -y z", "more than one table");
    assert_refused(format!("t,z\n{BODY}sensor,error\n{BODY}"), "-x t -y z", "more than one table");
}

#[test]
fn drawn_rules_are_neither_names_nor_rows() {
    let body = lines(3, |n| format!("| {} | {} |", ROWS[n].0, ROWS[n].1));
    for rule in ["|---|---:|", "| :-: | :- |", "|-----+-----|", "+=====+=====+"] {
        let table = table(format!("| f | z |\n{rule}\n{body}"), "");
        assert_eq!(
            (pairs(&table), names(&table), table.source.skipped()),
            (ROWS.to_vec(), ["f", "z"], 0),
            "{rule}"
        );
    }
}

#[test]
fn a_label_may_start_with_a_hash() {
    let with = |labels: [&str; 3]| {
        format!("id,x,y\n{}", lines(3, |n| format!("{},{},{}", labels[n], ROWS[n].0, ROWS[n].1)))
    };
    let all = table(with(["#1", "#2", "#3"]), "");
    assert_eq!((pairs(&all), all.source.warnings()), (ROWS.to_vec(), vec![]));
    for (labels, line) in [(["#1", "b", "c"], "line 2"), (["a", "b", "#c"], "line 4")] {
        let some = table(with(labels), "");
        assert_eq!(pairs(&some), ROWS);
        assert_warns(&some, line);
    }
    for labels in [["a", "# b", "c"], ["7", "#8", "9"]] {
        let table = table(with(labels), "-x x -y y");
        assert_eq!(table.y, [1.25, 3.75]);
        assert_warns(&table, "line 3 was read as starting a comment");
    }
}

#[test]
fn rows_that_are_commented_out_stay_out() {
    let table = table(format!("x,y,z\n{}{}", "#9,9,9\n".repeat(20), BODY.replace('\n', ",7\n#9,9,9\n")), "");
    assert_eq!((pairs(&table), names(&table), table.source.warnings()), (ROWS.to_vec(), ["x", "y"], vec![]));
}

//! Questions put to `fit`, and many curves in one run.

use calamine::{Data, Reader, open_workbook_auto};

use crate::Folder;

const NAMES: [&str; 3] = ["=a", "b<c>", "d"];

/// Three bumps: in `wide.csv`, in `long.csv`, and each in a file of its own. The second lacks a value.
fn with_bumps() -> Folder {
    let folder = Folder::new();
    let y = |curve: usize, row: f64| {
        let bump = (-((row - 15.0 - 10.0 * curve as f64) / 5.0).powi(2)).exp();
        if (curve, row) == (1, 7.0) {
            "NA".into()
        } else {
            (bump + 0.02 * (row * row + curve as f64).sin()).to_string()
        }
    };
    let header = format!("x,{}", NAMES.join(","));
    folder
        .table("wide.csv", &header, 50, |row, _| format!("{row},{},{},{}", y(0, row), y(1, row), y(2, row)));
    folder.table("long.csv", "kind,x,y", 150, |line, _| {
        let (curve, row) = (line as usize % 3, (line / 3.0).floor());
        format!("{},{row},{}", NAMES[curve], y(curve, row))
    });
    (0..3).for_each(|curve| {
        folder.table(&format!("{curve}.csv"), "x,y", 50, |row, _| format!("{row},{}", y(curve, row)))
    });
    folder
}

#[test]
fn columns_groups_files_and_a_saved_file_all_give_the_single_answers() {
    let folder = with_bumps();
    for question in ["--peaks", "--solve 0.5", "--at 3,20", "--integral 5:40", "--grid 2 --derivative 1"] {
        let rows = |table: String| table.lines().skip(1).map(str::to_owned).collect::<Vec<_>>();
        let alone: Vec<_> =
            (0..3).flat_map(|curve| rows(folder.run(&format!("fit {curve}.csv {question}")).0)).collect();
        for command in [
            "fit wide.csv -y 2-4",
            "fit long.csv --by kind --save all.json",
            "fit 0.csv 1.csv 2.csv",
            "predict all.json",
        ] {
            let table = folder.run(&format!("{command} {question}")).0;
            assert!(table.starts_with("curve,") && !alone.is_empty());
            assert_eq!(
                Vec::from_iter(rows(table).iter().map(|row| row.split_once(',').unwrap().1)),
                alone,
                "{command}"
            );
        }
    }
}

#[test]
fn many_curves_share_a_report_a_workbook_and_a_figure() {
    let folder = with_bumps();
    let reports = folder.json("fit wide.csv -y 2-4 --degree 2 --out all.xlsx --plot all.svg");
    assert_eq!([&reports[1]["curve"], &reports[1]["rows"]], [&serde_json::json!("b<c>"), &49.into()]);
    let mut book = open_workbook_auto(folder.path("all.xlsx")).unwrap();
    assert_eq!(book.sheet_names(), ["Summary", "Fit", "Curve", "Coefficients", "Notes"]);
    let [summary, rows] = ["Summary", "Fit"].map(|sheet| book.worksheet_range(sheet).unwrap());
    assert_eq!((&summary[(1, 0)], rows.height()), (&Data::String("=a".into()), 150));
    assert_eq!(rows.headers().unwrap()[..4], ["curve", "x", "y", "fit"]);
    assert!(folder.text("all.svg").contains("b&lt;c&gt;"));

    let (table, warnings) = folder.run("fit wide.csv -y 2-4 --degree 2");
    assert!(table.lines().next().unwrap().ends_with("x^2,x^2_sd") && table.contains("\n'=a,50,"));
    assert!(warnings.contains("warning: curve \"b<c>\": skipped 1 of its rows"));
}

#[test]
fn an_answer_goes_to_json_a_workbook_and_a_figure() {
    let folder = with_bumps();
    let peaks =
        folder.json("fit long.csv --by kind --peaks --out peaks.xlsx --plot peaks.svg --layout panels");
    let sheet = open_workbook_auto(folder.path("peaks.xlsx")).unwrap().worksheet_range("Answer").unwrap();
    let x = peaks[2]["x"].as_f64().unwrap();
    assert!((x - 35.0).abs() < 0.3 && peaks[2]["curve"] == "d" && sheet[(3, 1)] == x);
    folder.run("fit 0.csv --save m.json --at-file 2.csv --out at.csv");
    assert_eq!(folder.text("at.csv"), folder.run("predict m.json 2.csv").0);
    folder.run("predict m.json --peaks --plot m.svg");
    assert!(folder.text("m.svg").contains("baseline"));
    assert!(folder.run("predict m.json --solve 7").1.contains("does not cross 7"));
}

#[test]
fn curves_that_fail_are_named_and_the_rest_are_delivered() {
    let folder = with_bumps();
    std::fs::write(folder.path("lone.csv"), "x,y\n1,2\n1,3\n").unwrap();
    let output = folder.command("fit absent.csv lone.csv 2.csv --at 3 --save m.json").output().unwrap();
    let [table, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!((output.status.code(), &table), (Some(1), &folder.run("predict m.json --at 3").0));
    assert!(
        table.contains("\n2.csv,3,")
            && errors.contains("error: absent.csv")
            && errors.contains("error: curve \"lone.csv\"")
    );
}

#[test]
fn stacked_series_are_named_with_the_rows_that_part_them() {
    let folder = Folder::new();
    folder.table("two.csv", "x,y", 60, |row, _| {
        format!("{},{}", row % 30.0, (row / 30.0).floor() + 0.1 * (row * row).sin())
    });
    assert!(folder.run("fit two.csv").1.contains("--rows 2:31 and --rows 32:61"));
}

//! The files that the command writes.

use approx::assert_relative_eq;
use calamine::{Data, Reader, open_workbook_auto};

use crate::{Folder, numbers};

#[test]
fn the_table_has_each_rows_fit_and_residual() {
    let folder = Folder::new();
    folder.run("fit sine.csv --out fit.csv --save m.json");
    let (table, predicted) = (folder.text("fit.csv"), folder.run("predict m.json sine.csv").0);
    assert!(table.starts_with("x,y,fit,sd,predictive_sd,residual\n") && table.lines().count() == 61);
    let row = numbers(&table, 9);
    assert_eq!(row[2..5], numbers(&predicted, 9)[1..]);
    assert_relative_eq!(row[5], row[1] - row[2]);
}

#[test]
fn the_workbook_has_the_curve_the_coefficients_and_the_users_text() {
    let folder = Folder::new();
    folder.table("odd.csv", "=1+1,<b>$a$&温度</b>", 30, |row, x| format!("{x},{}", x + 0.1 * row.sin()));
    let report = folder.json("fit odd.csv --basis linear --out fit.xlsx --plot fit.svg");
    let mut book = open_workbook_auto(folder.path("fit.xlsx")).unwrap();
    assert_eq!(book.sheet_names(), ["Fit", "Curve", "Coefficients", "Settings"]);
    let coefficients = book.worksheet_range("Coefficients").unwrap();
    assert_eq!(coefficients[(2, 0)], Data::Float(report["coefficients"][1].as_f64().unwrap()));
    assert_eq!(coefficients[(2, 2)], Data::String("=1+1".into()));
    assert!(book.worksheet_formula("Fit").unwrap().is_empty());
    assert!(folder.text("fit.svg").contains("&lt;b&gt;$a$&amp;温度&lt;/b&gt;"));
}

#[test]
fn a_bad_output_is_refused_before_the_input_is_read() {
    let folder = Folder::new();
    let before = folder.text("sine.csv");
    folder.refuses("fit absent.csv --plot figure.gif", 1, "figure.gif");
    folder.refuses("fit absent.csv --out table.txt", 1, "table.txt");
    folder.refuses("fit absent.csv --save nowhere/m.json", 1, "nowhere");
    folder.refuses("fit sine.csv --out ./sine.csv", 1, "sine.csv");
    folder.refuses("fit sine.csv --save a.csv --out ./a.csv", 2, "two outputs");
    assert_eq!(folder.text("sine.csv"), before);
}

/// A limit on file size ends the process in the middle of a write, or fails the write like a full disk.
#[cfg(unix)]
#[test]
fn a_full_disk_or_an_interruption_leaves_the_earlier_file_whole() {
    let folder = Folder::new();
    for (flag, name) in
        [("--save", "m.json"), ("--out", "fit.csv"), ("--out", "fit.xlsx"), ("--plot", "fit.png")]
    {
        for signal in ["", "trap '' XFSZ;"] {
            std::fs::write(folder.path(name), "earlier").unwrap();
            let script = format!("{signal} ulimit -f 2; exec \"$0\" fit sine.csv {flag} {name}");
            let mut shell = std::process::Command::new("sh");
            let output = shell
                .args(["-c", &script, env!("CARGO_BIN_EXE_ridge")])
                .current_dir(folder.path(""))
                .output()
                .unwrap();
            assert_eq!(
                (output.status.code(), &*folder.text(name)),
                ((!signal.is_empty()).then_some(1), "earlier"),
                "{script}"
            );
        }
    }
}

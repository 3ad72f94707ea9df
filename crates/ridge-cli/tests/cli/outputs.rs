//! The files that the command writes.

use approx::assert_relative_eq;
use calamine::{Data, DataType, Reader, open_workbook_auto};

use crate::{Folder, numbers};

#[test]
fn the_table_has_each_rows_fit_and_residual() {
    let folder = Folder::new();
    folder.run("fit sine.csv --out fit.csv --save m.json");
    let (table, predicted) = (folder.text("fit.csv"), folder.run("predict m.json sine.csv").0);
    assert!(
        table.starts_with("x,y,fit,sd,predictive_sd,residual,lower,upper,") && table.lines().count() == 61
    );
    let row = numbers(&table, 9);
    assert_eq!(row[2..5], numbers(&predicted, 9)[1..4]);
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
fn predict_reads_the_table_whatever_its_header_starts_with() {
    let folder = Folder::new();
    for name in ["-log c", "+x", "=x", "@x", "#x", "-x; y"] {
        folder.table("odd.csv", &format!("y,\"{name}\""), 20, |row, x| format!("{},{x}", row.sin()));
        folder.run("fit odd.csv -x 2 -y 1 --degree 1 --out fit.csv --save m.json");
        assert_eq!(folder.run("predict m.json fit.csv").0, folder.run("predict m.json odd.csv").0, "{name}");
    }
}

#[test]
fn a_polynomials_workbook_has_powers_of_x_with_their_errors() {
    let folder = Folder::new().with_standards();
    folder.run("fit standards.csv --degree 1 --lambda 0 --out fit.xlsx");
    let sheet = open_workbook_auto(folder.path("fit.xlsx")).unwrap().worksheet_range("Coefficients").unwrap();
    assert_eq!(sheet.headers().unwrap(), ["coefficient", "sd", "term", "lower 95%", "upper 95%"]);
    for (row, term, want) in [
        (1, "x^0", [0.00508571428571, 0.0078336792513, -0.0166640661272, 0.0268354946987]),
        (2, "x^1", [0.876285714286, 0.0135345363227, 0.838707817162, 0.91386361141]),
    ] {
        assert_eq!(sheet[(row, 2)], term);
        let got = [0, 1, 3, 4].map(|column| sheet[(row, column)].as_f64().unwrap());
        assert_relative_eq!(&got[..], &want[..], max_relative = 1e-9);
    }
}

#[test]
fn the_workbooks_curve_is_in_dates_when_y_is() {
    let folder = Folder::new();
    folder.table("days.csv", "x,day", 28, |row, _| {
        format!("{},2024-02-{:02}", row + 0.3 * row.sin(), row + 1.0)
    });
    folder.run("fit days.csv --degree 1 --out fit.xlsx");
    let mut book = open_workbook_auto(folder.path("fit.xlsx")).unwrap();
    let [rows, curve] = ["Fit", "Curve"].map(|sheet| book.worksheet_range(sheet).unwrap());
    let serial = |cell: &Data| cell.get_datetime().unwrap().as_f64();
    for column in [1, 4, 5] {
        assert_relative_eq!(serial(&curve[(1, column)]), serial(&rows[(1, 1)]), epsilon = 1.0);
    }
}

/// With no `PATH`, no viewer can be started.
#[cfg(target_os = "linux")]
#[test]
fn a_missing_viewer_costs_no_result() {
    let folder = Folder::new();
    let show = |arguments: &str| {
        let mut command = folder.command(&format!("{arguments} --show"));
        command.env("PATH", folder.path("")).env("TMPDIR", folder.path("")).output().unwrap()
    };
    for arguments in ["fit sine.csv", "scan sine.csv --over degree", "gauss sine.csv 9"] {
        let output = show(arguments);
        assert!(output.status.success() && String::from_utf8(output.stderr).unwrap().contains("viewer"));
        assert_eq!(String::from_utf8(output.stdout).unwrap(), folder.run(arguments).0);
    }
    assert_eq!(show("basis").status.code(), Some(1));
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

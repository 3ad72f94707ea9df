//! What goes to standard output and standard error.

use approx::assert_relative_eq;

use crate::{Folder, numbers};

#[test]
fn the_json_report_has_the_least_squares_line() {
    let folder = Folder::new();
    std::fs::write(folder.path("line.csv"), "t,v\n0,1\n1,3\n2,\n2,4\n3,8\n").unwrap();
    let report = folder.json("fit line.csv --degree 1 --lambda 0 --timings");
    assert_eq!((&report["rows"], &report["skipped"], &report["rank"]), (&4.into(), &1.into(), &2.into()));
    for (got, want) in
        [(&report["powers"][0], 0.7), (&report["powers"][1], 2.2), (&report["noise_sd"], 0.9f64.sqrt())]
    {
        assert_relative_eq!(got.as_f64().unwrap(), want, max_relative = 1e-14);
    }
    assert!(report["log_evidence"].is_null() && report["seconds"]["fit"].is_number());
    assert!(report["warnings"][0].as_str().unwrap().contains("line 4"));
}

#[test]
fn the_level_sets_every_interval_and_label() {
    // Student's t on four degrees of freedom.
    const QUANTILE: f64 = 4.604_094_871_349_992;
    let folder = Folder::new().with_standards();
    let fit = "fit standards.csv --degree 1 --lambda 0 --level 0.99";
    let report = folder.json(&format!("{fit} --save m.json --out fit.csv --plot fit.svg"));
    let number = |pointer| report.pointer(pointer).unwrap().as_f64().unwrap();
    assert_relative_eq!(
        number("/powers_upper/1") - number("/powers/1"),
        QUANTILE * number("/powers_sd/1"),
        max_relative = 1e-10
    );
    assert_relative_eq!(number("/r_squared"), 0.999_046_674_806, max_relative = 1e-11);
    assert!(number("/degrees_of_freedom") == 4.0 && report.get("reduced_chi_squared").is_none());
    let predicted = numbers(&folder.run("predict m.json --at 0.1 --level 0.99").0, 1);
    assert_relative_eq!(predicted[5] - predicted[1], QUANTILE * predicted[2], max_relative = 1e-10);
    assert_eq!(numbers(&folder.text("fit.csv"), 1)[6..], [&predicted[4..], &[0.0]].concat());
    let (figure, words) = (folder.text("fit.svg"), folder.run(fit).0);
    assert!(figure.contains("curve, 99%") && !figure.contains("95%"));
    assert!(words.contains("R² = 0.999047, 4 degrees of freedom") && words.contains("upper 99%"), "{words}");
}

#[test]
fn absolute_sigma_gives_a_reduced_chi_squared() {
    let folder = Folder::new();
    std::fs::write(folder.path("bars.csv"), "x,y,s\n0,1,0.5\n1,3,0.5\n2,4,0.5\n3,8,0.5\n").unwrap();
    let fit = "fit bars.csv --sigma s --sigma-absolute --degree 1 --lambda 0";
    assert_relative_eq!(folder.json(fit)["reduced_chi_squared"].as_f64().unwrap(), 3.6, max_relative = 1e-12);
    assert!(folder.run(fit).0.contains("reduced χ² = 3.6,"));
}

#[test]
fn a_saved_model_answers_every_question() {
    let folder = Folder::new();
    folder.table("parabola.csv", "x,y", 20, |_, x| format!("{x},{}", x * (1.0 - x)));
    folder.run("fit parabola.csv --basis polynomial --save m.json");
    for (question, header, want) in [
        (
            "--at 0.25",
            "x,mean,sd,predictive_sd,lower,upper,predictive_mean,predictive_lower,predictive_upper",
            &[0.25, 0.1875, 0.0, 0.0, 0.1875, 0.1875, 0.1875, 0.1875, 0.1875][..],
        ),
        ("--grid 3 --derivative 1", "x,mean,sd,lower,upper", &[0.0, 1.0, 0.0, 1.0, 1.0]),
        ("--integral 0:1", "from,to,mean,sd,lower,upper", &[0.0, 1.0, 1.0 / 6.0, 0.0, 1.0 / 6.0, 1.0 / 6.0]),
        (
            "--peaks",
            "x,x_sd,mean,sd,height,height_sd,width,width_sd,area,area_sd",
            &[0.5, 0.0, 0.25, 0.0, 0.25, 0.0, 0.5f64.sqrt(), 0.0, 1.0 / 6.0, 0.0],
        ),
        ("--solve 0.1875", "y,x,x_sd,lower,upper", &[0.1875, 0.25, 0.0, 0.25, 0.25]),
        ("--at 0.5 --baseline peaks", "x,mean,sd,lower,upper", &[0.5, 0.0, 0.0, 0.0, 0.0]),
    ] {
        let (printed, warnings) = folder.run(&format!("predict m.json {question}"));
        assert_eq!((printed.lines().next(), &*warnings), (Some(header), ""));
        assert_relative_eq!(&numbers(&printed, 1)[..], want, epsilon = 1e-10);
    }
    assert!(folder.run("predict m.json --at -1,0.5").1.starts_with("warning: outside the data (0 to 1)"));
}

#[test]
fn dates_are_shown_and_accepted_as_dates() {
    let folder = Folder::new();
    folder.table("days.csv", "day,y", 28, |row, _| format!("2024-02-{:02},{}", row + 1.0, 2.0 * row));
    assert!(
        folder.run("fit days.csv --basis linear --save m.json").0.contains("from 2024-02-01 to 2024-02-28")
    );
    let printed = folder.run("predict m.json --at 2024-02-11").0;
    assert!(printed.contains("\n2024-02-11,"));
    assert_relative_eq!(numbers(&printed, 1)[1], 20.0, epsilon = 1e-9);
    assert_relative_eq!(
        numbers(&folder.run("predict m.json --integral 2024-02-01:2024-02-03").0, 1)[2],
        4.0,
        epsilon = 1e-9
    );
    folder.refuses("predict m.json --at 2024", 1, "whole date");
}

#[test]
fn a_new_files_columns_are_matched_by_name() {
    let folder = Folder::new();
    folder.table("old.csv", "a,b,y", 20, |row, x| format!("{x},{},{}", row.sin(), 2.0 * x - row.sin()));
    std::fs::write(folder.path("new.csv"), "b,other,a\n0.5,9,0.75\n").unwrap();
    folder.run("fit old.csv -x a,b -y y --save m.json");
    assert_relative_eq!(
        &numbers(&folder.run("predict m.json new.csv").0, 1)[..3],
        &[0.75, 0.5, 1.0][..],
        epsilon = 1e-9
    );
    folder.refuses("predict m.json sine.csv", 1, "a");
}

#[test]
fn an_outlier_is_named_by_its_line_in_the_file() {
    let folder = Folder::new();
    folder.table("spike.csv", "title\nx,y", 80, |row, x| {
        format!("{x},{}", 0.1 * (row * row).sin() + 9.0 * f64::from(row == 40.0))
    });
    for model in ["", "--degree 2"] {
        assert!(folder.run(&format!("fit spike.csv {model}")).1.contains("a gross outlier at line 43"));
    }
}

#[test]
fn bad_usage_is_status_two_and_bad_input_status_one() {
    let folder = Folder::new();
    folder.run("fit sine.csv --save m.json");
    std::fs::write(folder.path("half.json"), &folder.text("m.json")[..200]).unwrap();
    for (arguments, status, naming) in [
        ("fit sine.csv --basis gaussian --degree 3", 2, "degree"),
        ("fit sine.csv --lambda -1", 2, "lambda"),
        ("fit sine.csv --sigma-absolute", 2, "--sigma"),
        ("fit sine.csv --samples 3", 2, "--plot"),
        ("fit sine.csv --range 1", 2, "A:B"),
        ("predict m.json --at 1 --sheet a", 2, "FILE"),
        ("predict m.json --at 1 --peaks", 2, "--peaks"),
        ("fit sine.csv --level 95", 2, "0.95"),
        ("predict m.json --peaks --level 0.9", 2, "--level"),
        ("fit sine.csv --derivative 1", 2, "--peaks"),
        ("fit sine.csv --at 1 --readings 2", 2, "readings"),
        ("fit sine.csv --solve 0 --readings 2 --derivative 1", 2, "readings"),
        ("fit sine.csv --peaks --baseline dips", 2, "baseline"),
        ("fit sine.csv sine.csv --lambda -1", 2, "lambda"),
        ("fit - -", 2, "standard input"),
        ("scan sine.csv --over degree --noise robust", 2, "any noise but constant does not apply to a scan"),
        ("read sine.csv --by x", 1, "one curve"),
        ("fit sine.csv --save - --out -", 2, "standard output"),
        ("fit sine.csv --save - --json", 2, "--json"),
        ("predict - -", 2, "standard input"),
        ("predict - --at 1", 1, "standard input"),
        ("basis --count 5", 2, "--plot"),
        ("basis --lambda 1 --plot a.svg", 2, "lambda"),
        ("fit absent.csv", 1, "absent.csv"),
        ("fit sine.csv -y z", 1, "z"),
        ("predict half.json --at 1", 1, "half.json"),
        ("gauss", 1, "random-poly-Gauss.xlsx"),
    ] {
        folder.refuses(arguments, status, naming);
    }
}

#[test]
fn instruction_sets_agree() {
    let folder = Folder::new();
    folder.table("many.csv", "x,y", 40_000, |row, x| {
        format!("{x},{}", (6.0 * x).sin() + 0.1 * (row * row).sin())
    });
    for model in [
        "many.csv --count 30 --width 0.05",
        "many.csv --degree 4 --lambda 0",
        "sine.csv --basis sigmoid",
        "sine.csv",
    ] {
        let [best, avx2, baseline] = ["", "avx2", "baseline"].map(|set| {
            assert!(
                folder
                    .command(&format!("fit {model} --out fit.csv"))
                    .env("RIDGE_SIMD", set)
                    .output()
                    .unwrap()
                    .status
                    .success()
            );
            numbers(&folder.text("fit.csv"), 17)
        });
        assert_relative_eq!(&avx2[..], &best[..], max_relative = 1e-8);
        assert_relative_eq!(&baseline[..], &best[..], max_relative = 1e-8);
    }
}
